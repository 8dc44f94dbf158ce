//! On random programs of threads, every analysis and reduction agrees with the search that takes
//! the compiled program edge by edge.

use crate::support::{Scratch, seeds};
use fastrand::Rng;
use scoopc::engine::Engine;
use scoopc::search::Reduce;
use scoopc::{EngineChoice, Input, Kind, Limits, Query, Reason, Request, Sources, Verdict};
use scoopc_runner::{Executable, Rules, Tier, World};
use scoopc_schedule::SteeredRuns;
use scoopc_threads::Specialised;
use std::sync::Arc;
use std::sync::atomic::Ordering;

const DECLARATIONS: &str = "
typedef struct { long words[6]; } mutex;
struct cell { mutex lock; int value; } cells[2];
mutex locks[2], gate, signal;
int x, y, table[2], *shared = &x, *heap;
struct { long words[4]; } tokens;
_Atomic int flag;
unsigned long names[4];
void *malloc(unsigned long);
_Bool __VERIFIER_nondet_bool(void);
void set(int *place, int value) { *place = value; }
";

struct Generator(Rng);

impl Generator {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.0.usize(..choices.len())]
    }

    fn access(&mut self, place: &str) -> String {
        match self.0.u8(..8) {
            0 | 1 => format!("{place} = {};", self.pick(&["1", "2", "local", "!local"])),
            2 => format!("{place}++;"),
            3 => format!("set(&{place}, 1);"),
            4 => format!("if ({place} == {}) reach_error();", self.0.u8(1..3)),
            _ => format!("local = {place} & 1;"),
        }
    }

    /// Most accesses follow a discipline, so that many programs are free of races.
    fn statement(&mut self, depth: u32) -> String {
        let index = self.pick(&["0", "1", "own", "own", "local"]);
        let other = if self.0.u8(..8) == 0 {
            self.pick(&["0", "own"])
        } else {
            index
        };
        let inner = if depth > 0 && self.0.bool() {
            self.statement(depth - 1)
        } else {
            String::new()
        };
        let mut locked = |lock: &str, place: &str| {
            format!(
                "{{ mutex *held = {lock}; pthread_mutex_lock(held); {} {inner} pthread_mutex_unlock(held); }}",
                self.access(place)
            )
        };
        let guarded = [
            locked("locks", "x"),
            locked(
                &format!("&cells[{index}].lock"),
                &format!("cells[{other}].value"),
            ),
            locked(&format!("locks + {index}"), &format!("table[{other}]")),
        ];
        match self.0.usize(..24) {
            choice @ 0..9 => guarded[choice % 3].clone(),
            9 => format!("if (!pthread_mutex_trylock(locks)) {{ {} pthread_mutex_unlock(locks); }} else {{ {inner} }}", self.access("x")),
            10 => format!("pthread_rwlock_{}lock(&gate); {} pthread_rwlock_unlock(&gate);", self.pick(&["rd", "wr"]), self.access("y")),
            11 => format!("sem_wait(&tokens); {} {inner} sem_post(&tokens);", self.access("y")),
            12 => format!("__VERIFIER_atomic_begin(); {} __VERIFIER_atomic_end();", self.access("y")),
            13 => format!("if ({}) {{ {inner} }}", self.pick(&["local", "own", "flag", "__VERIFIER_nondet_bool()"])),
            14 => self.pick(&["flag = 1;", "flag = !flag;", "local = flag & 1;", "while (!flag) {}", "for (unsigned char i = 0; i <= 255; i++) {}"]).to_owned(),
            15 => format!("for (int i = 0; i < 2; i++) {{ {inner} }}"),
            16 => "pthread_mutex_lock(locks); while (!x) pthread_cond_wait(&signal, locks); pthread_mutex_unlock(locks);".to_owned(),
            17 => "pthread_mutex_lock(locks); x = 1; pthread_cond_signal(&signal); pthread_mutex_unlock(locks);".to_owned(),
            18 => self.pick(&["shared = &y;", "shared = table + own;", "shared = heap;", "if (local) free(heap);", "if (local) abort();"]).to_owned(),
            19 => format!("pthread_mutex_lock(locks); {} pthread_mutex_unlock(locks);", self.access("(*shared)")),
            20 => self.access("table[own]"),
            21 => self.access("(*heap)"),
            _ => inner,
        }
    }

    fn statements(&mut self, most: usize) -> String {
        (0..self.0.usize(..=most))
            .map(|_| self.statement(1) + "\n")
            .collect()
    }

    fn program(&mut self) -> String {
        let mut text = DECLARATIONS.to_owned();
        text += &format!(
            "void *first(void *given) {{ int own = (long)given, local = 0;\n{}{}return 0; }}\n",
            self.statement(1),
            self.statements(1)
        );
        let nested = self.pick(&[
            "",
            "",
            "",
            "pthread_create(names + 3, 0, first, 0);",
            "pthread_create(names + 3, 0, first, 0); pthread_join(names[3], 0);",
        ]);
        text += &format!(
            "void *second(void *given) {{ int own = (long)given, local = 0; {nested}\n{}return 0; }}\n",
            self.statements(2)
        );
        let (starts, joins) = match self.0.u8(..3) {
            0 => (
                "for (long i = 0; i < count; i++) pthread_create(names + i, 0, first, (void *)i);",
                self.pick(&[
                    "for (long i = 0; i < count; i++) pthread_join(names[i], 0);",
                    "for (long i = 1; i < count; i++) pthread_join(names[i], 0);",
                ]),
            ),
            1 => (
                "unsigned long a; pthread_create(&a, 0, first, 0); pthread_create(&a, 0, second, (void *)1);",
                "pthread_join(a, 0);",
            ),
            _ => (
                "unsigned long a, b; pthread_create(&a, 0, first, 0); pthread_create(&b, 0, second, (void *)1);",
                "pthread_join(a, 0); pthread_join(b, 0);",
            ),
        };
        let last = self.pick(&["x", "y", "table[0]", "cells[1].value"]);
        let (between, after) = (self.statements(1), self.access(last));
        text + &format!(
            "int main(void) {{ int own = 0, local = 0; long count = 1 + __VERIFIER_nondet_bool(); *(heap = malloc(4)) = 0; sem_init(&tokens, 0, 1); if (count > 2) reach_error();\n{starts}\n{between}{joins}\n{after} }}\n"
        )
    }
}

/// Some programs are too large for single steps. Such are left out.
pub fn verdict(program: &Input, query: &Query) -> Option<Verdict> {
    verdict_of(&scoopc::engines(EngineChoice::Explicit), program, query)
}

fn verdict_of(engines: &[Box<dyn Engine>], program: &Input, query: &Query) -> Option<Verdict> {
    let mut limits = Limits::default();
    let stop = limits.interrupted.clone();
    limits.on_progress = Some(Arc::new(move |seen| {
        _ = stop.fetch_or(seen.states > 30_000, Ordering::Relaxed)
    }));
    let report = scoopc::check(program, query, engines, &limits).unwrap();
    (report.cause != Some(Reason::Interrupted)).then_some(report.verdict)
}

pub fn program(seed: u64) -> String {
    Generator(Rng::with_seed(seed)).program()
}

pub fn load(text: &str) -> Input {
    load_as("random.c", text)
}

pub fn load_preprocessed(text: &str) -> Input {
    load_as("random.i", text)
}

fn load_as(name: &str, text: &str) -> Input {
    let scratch = Scratch::with(&[(name, text)]);
    let (paths, request) = ([scratch.path(name)], Request::default());
    let loaded = scoopc::load(&paths, &request, &Limits::default(), &mut Sources::new());
    loaded
        .unwrap_or_else(|failure| panic!("{text}\n{failure:?}"))
        .input
}

pub fn naive(kind: Kind) -> Query {
    Query {
        simplifies: false,
        runs_at_random: false,
        jobs: 1,
        ..Query::new(&[kind])
    }
}

#[test]
fn reductions_keep_each_verdict() {
    let mut verdicts = Vec::new();
    for seed in seeds(150) {
        let text = self::program(seed);
        let program = load(&text);
        for kind in program
            .kinds()
            .iter()
            .copied()
            .filter(|&kind| kind != Kind::Overflow)
        {
            let Some(expected) = verdict(&program, &naive(kind)) else {
                continue;
            };
            let reduced = Query {
                simplifies: true,
                reduce: Reduce::Always,
                runs_at_random: seed % 3 == 0,
                ..naive(kind)
            };
            assert_ne!(expected, Verdict::Unknown, "seed {seed}, {kind}\n{text}");
            assert_eq!(
                verdict(&program, &reduced),
                Some(expected),
                "seed {seed}, {kind}\n{text}"
            );
            // This search gives up on a race that is not asked for.
            let by_address = verdict_of(
                &[Box::new(scoopc_engine_threads::AddressSearch)],
                &program,
                &reduced,
            );
            assert!(
                by_address == Some(expected)
                    || kind != Kind::DataRace && by_address == Some(Verdict::Unknown),
                "seed {seed}, {kind}: {by_address:?}\n{text}"
            );
            verdicts.push((kind, expected));
        }
    }
    for kind in [Kind::Deadlock, Kind::Assertion, Kind::DataRace] {
        let count = |verdict| verdicts.iter().filter(|it| **it == (kind, verdict)).count();
        println!(
            "{kind}: {} safe, {} violated",
            count(Verdict::Safe),
            count(Verdict::Violated)
        );
        assert!(count(Verdict::Safe) > 0 && count(Verdict::Violated) > 0);
    }
}

/// Happens-before finds a race in just the programs where two accesses can stand side by side.
#[test]
fn runs_find_most_violations_and_no_others() {
    let (mut violated, mut found) = (0, 0);
    for seed in seeds(150) {
        let text = self::program(seed);
        let input = load(&text);
        let executable = Executable::new(input.program().unwrap(), Tier::Adaptive).unwrap();
        for kind in [
            Kind::Deadlock,
            Kind::Assertion,
            Kind::DataRace,
            Kind::Memory,
        ] {
            let Some(expected) = verdict(&input, &naive(kind)) else {
                continue;
            };
            let rules = Rules {
                kinds: vec![kind],
                is_sequentially_consistent: false,
                reads_older_writes: false,
            };
            let run = SteeredRuns::new(World::new(&executable, &rules)).explore(
                &|_| true,
                2_000_000,
                1,
                &|| false,
            );
            let replayed = run
                .and_then(World::into_schedule)
                .map(|it| scoopc_runner::replay(&executable, &it, &mut ()).map(drop));
            assert!(
                replayed.is_none() || (expected, &replayed) == (Verdict::Violated, &Some(Ok(()))),
                "seed {seed}, {kind}: {replayed:?}\n{text}"
            );
            violated += usize::from(expected == Verdict::Violated);
            found += usize::from(replayed.is_some());
        }
    }
    assert!(10 * found >= 8 * violated, "{found} of {violated}");
}

/// The search is the twin here, of the checks that stand for races in the symbolic engines.
#[test]
fn a_check_can_fail_where_there_is_a_race() {
    for seed in seeds(150) {
        let text = self::program(seed);
        let program = load(&text);
        let Some(expected) = verdict(&program, &naive(Kind::DataRace)) else {
            continue;
        };
        let mut watched = Specialised::of(program.program().unwrap())
            .sliced(&[Kind::DataRace])
            .program;
        for check in watched.checks.values_mut() {
            check.kind = if check.kind == Kind::DataRace {
                Kind::Assertion
            } else {
                Kind::Overflow
            };
        }
        watched
            .procs
            .values_mut()
            .flat_map(|proc| proc.locations.values_mut())
            .for_each(|at| at.origin = None);
        let found = verdict(
            &Input::of_program(watched),
            &Query {
                simplifies: true,
                ..naive(Kind::Assertion)
            },
        );
        assert!(
            expected == Verdict::Safe || found != Some(Verdict::Safe),
            "seed {seed}\n{text}"
        );
    }
}

#[test]
fn the_text_form_parses_to_the_same_program() {
    for seed in seeds(10) {
        let text = load(&program(seed)).program().unwrap().to_string();
        let parsed = scoopc::ir::parse("random.ir", text.clone(), &mut Sources::new()).unwrap();
        assert_eq!(parsed.to_string(), text);
    }
}
