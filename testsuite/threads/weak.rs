//! The search under RC11 against the axioms, and against itself without reductions.

use crate::axioms::{Instruction, LOCATIONS, Litmus, Outcome};
use crate::concurrent::{load_preprocessed, naive, verdict};
use crate::support::seeds;
use fastrand::Rng;
use scoopc::ir::Order;
use scoopc::search::Reduce;
use scoopc::{Input, Kind, Query, Verdict};

const LOADS: &[Order] = &[Order::Relaxed, Order::Acquire, Order::SeqCst];
const STORES: &[Order] = &[Order::Relaxed, Order::Release, Order::SeqCst];
const FENCES: &[Order] = &[Order::Acquire, Order::Release, Order::AcqRel, Order::SeqCst];
const UPDATES: &[Order] = &[
    Order::Relaxed,
    Order::Acquire,
    Order::Release,
    Order::AcqRel,
    Order::SeqCst,
];

fn number_of(order: Order) -> usize {
    [
        Order::Relaxed,
        Order::Plain,
        Order::Acquire,
        Order::Release,
        Order::AcqRel,
        Order::SeqCst,
    ]
    .iter()
    .position(|&other| other == order)
    .unwrap()
}

struct Generator {
    random: Rng,
    /// Of 256 orders, so many are `seq_cst` on top of their share.
    strength: u8,
}

impl Generator {
    fn new(seed: u64) -> Generator {
        Generator {
            random: Rng::with_seed(seed),
            strength: [0, 0, 128, 200][seed as usize % 4],
        }
    }

    fn order(&mut self, orders: &[Order]) -> Order {
        if self.random.u8(..) < self.strength {
            Order::SeqCst
        } else {
            orders[self.random.usize(..orders.len())]
        }
    }

    /// Each thread goes from one location to the next, as in the cycles that tell memory models apart.
    fn litmus(&mut self) -> Litmus {
        let (count, locations) = (self.random.usize(2..5), self.random.usize(2..=LOCATIONS));
        let (mut at, mut threads) = (0, Vec::new());
        for _ in 0..count {
            let mut instructions = Vec::new();
            for index in 0..self
                .random
                .usize(1..=[4, 3, 2][count - 2])
                .max(self.random.usize(1..3))
            {
                if index > 0 && self.random.u8(..4) == 0 {
                    instructions.push(Instruction::Fence(self.order(FENCES)));
                }
                at = (at + usize::from(index > 0 && self.random.u8(..5) > 0)) % locations;
                let value = self.random.u8(1..4);
                instructions.push(match self.random.u8(..8) {
                    0..3 => Instruction::Load(at, self.order(LOADS)),
                    3..7 => Instruction::Store(at, value, self.order(STORES)),
                    _ => Instruction::Swap(
                        at,
                        self.random.bool().then(|| self.random.u8(..3)),
                        value,
                        [self.order(UPDATES), self.order(LOADS)],
                    ),
                });
            }
            threads.push(instructions);
        }
        let stored = threads
            .iter()
            .flatten()
            .find_map(|instruction| match *instruction {
                Instruction::Store(_, value, _) => Some(value),
                _ => None,
            });
        let guard = stored.filter(|_| self.random.bool());
        Litmus { threads, guard }
    }

    /// Loops, locks, plain data and the heap.
    fn statement(&mut self, is_nested: bool) -> String {
        let [load, store, update, fence] =
            [LOADS, STORES, UPDATES, FENCES].map(|orders| number_of(self.order(orders)));
        let (at, value) = (self.random.usize(..2), self.random.u8(..3));
        let read = format!("__atomic_load_n(&cells[{at}], {load})");
        let mut inner = || {
            if is_nested {
                "seen += data;".to_owned()
            } else {
                self.statement(true)
            }
        };
        let (inner, choice) = (inner(), self.random.u8(..14));
        match choice {
            0 | 1 => format!("__atomic_store_n(&cells[{at}], {value}, {store});"),
            2 => format!("seen = seen * 3 + {read};"),
            3 => format!("while ({read} == {value}) {{}}"),
            4 => format!("if ({read} == {value}) {{ {inner} }}"),
            5 => format!(
                "for (int old = {read}; !__atomic_compare_exchange_n(&cells[{at}], &old, (old + 1) % 3, {}, {update}, {load});) {{}}",
                value % 2
            ),
            6 => format!(
                "do while (__atomic_load_n(&flag, 0)) {{}} while (__atomic_exchange_n(&flag, 1, {})); data++; __atomic_store_n(&flag, 0, {store});",
                update.max(2)
            ),
            7 => format!(
                "pthread_mutex_lock(mutex); guarded++; __atomic_store_n(&cells[{at}], guarded % 3, {store}); pthread_mutex_unlock(mutex);"
            ),
            8 => format!("__atomic_thread_fence({fence});"),
            9 => format!(
                "{{ struct node *new = malloc(sizeof *new); new->value = {value}; do __atomic_store_n(&new->next, __atomic_load_n(&top, {load}), 0); while (!__sync_bool_compare_and_swap(&top, __atomic_load_n(&new->next, 0), new)); }}"
            ),
            10 => format!(
                "{{ struct node *old = __atomic_load_n(&top, {load}); if (old) seen += old->value + !__atomic_load_n(&old->next, 0); }}"
            ),
            11 => format!("while ({read} != __atomic_load_n(&cells[1 - {at}], {load})) seen = 1;"),
            12 => "if (!pthread_mutex_trylock(mutex)) { seen += guarded; pthread_mutex_unlock(mutex); }".to_owned(),
            _ => format!(
                "seen += __atomic_fetch_add(&cells[{at}], {}, {update});",
                value % 2
            ),
        }
    }

    fn program(&mut self) -> String {
        let mut text = "int cells[2], flag, data, guarded, total; long mutex[6]; void *malloc(unsigned long);\nstruct node { int value; struct node *next; } *top;\n".to_owned();
        for thread in 0..3 {
            let body = Vec::from_iter((0..self.random.usize(1..4)).map(|_| self.statement(false)))
                .join("\n");
            text += &format!(
                "void *thread{thread}(void *unused) {{ int seen = 0;\n{body}\n__atomic_fetch_add(&total, seen, 0); return 0; }}\n"
            );
        }
        let [last, total] = [self.random.u8(..3), self.random.u8(..5)];
        let starts = format!(
            "pthread_create(&a, 0, thread0, 0); pthread_create(&b, 0, thread1, 0); pthread_create(&c, 0, thread{last}, 0);"
        );
        text + &format!(
            "int main(void) {{ unsigned long a, b, c; {starts}\npthread_join(a, 0); pthread_join(b, 0); pthread_join(c, 0);\nassert(total != {total} || cells[0] != {last}); }}\n"
        )
    }
}

/// A program that asserts the claim of `outcome`, a number with two bits for each of its values.
fn source(litmus: &Litmus, claim: &str) -> String {
    let (mut text, mut count, mut main) = (
        "int cells[3], seen[16], data;\n".to_owned(),
        0,
        String::new(),
    );
    for (thread, instructions) in litmus.threads.iter().enumerate() {
        let (first, mut body) = (
            count,
            String::from_iter(litmus.guard.filter(|_| thread == 0).map(|_| "data = 1;")),
        );
        for &instruction in instructions {
            body += &match instruction {
                Instruction::Load(at, order) => format!(
                    "int r{count} = __atomic_load_n(&cells[{at}], {});\n",
                    number_of(order)
                ),
                Instruction::Store(at, value, order) => format!(
                    "__atomic_store_n(&cells[{at}], {value}, {});\n",
                    number_of(order)
                ),
                Instruction::Swap(at, None, value, [order, _]) => format!(
                    "int r{count} = __atomic_exchange_n(&cells[{at}], {value}, {});\n",
                    number_of(order)
                ),
                Instruction::Swap(at, Some(expected), value, orders) => {
                    let [success, failure] = orders.map(number_of);
                    format!(
                        "int r{count} = {expected}; __atomic_compare_exchange_n(&cells[{at}], &r{count}, {value}, 0, {success}, {failure});\n"
                    )
                }
                Instruction::Fence(order) => {
                    format!("__atomic_thread_fence({});\n", number_of(order))
                }
            };
            count += usize::from(matches!(
                instruction,
                Instruction::Load(..) | Instruction::Swap(..)
            ));
        }
        body.extend((first..count).map(|read| format!("seen[{read}] = r{read};")));
        body.extend(
            litmus
                .guard
                .filter(|_| thread + 1 == litmus.threads.len() && count > first)
                .map(|value| format!("if (r{first} == {value}) data = 2;")),
        );
        text += &format!("void *thread{thread}(void *unused) {{ {body} return 0; }}\n");
        main = format!(
            "unsigned long t{thread}; pthread_create(&t{thread}, 0, thread{thread}, 0); {main} pthread_join(t{thread}, 0);"
        );
    }
    let values = (0..count)
        .map(|read| format!("seen[{read}]"))
        .chain((0..LOCATIONS).map(|at| format!("cells[{at}]")));
    let outcome = values.fold("0u".to_owned(), |all, value| {
        format!("({all} * 4 + {value})")
    });
    text + &format!("int main(void) {{ {main}\nunsigned outcome = {outcome}; assert({claim}); }}\n")
}

fn code_of(outcome: &Outcome) -> u32 {
    outcome
        .iter()
        .fold(0, |all, &value| all * 4 + u32::from(value))
}

fn query(kinds: &[Kind], simplifies: bool) -> Query {
    Query {
        kinds: kinds.to_vec(),
        simplifies,
        ..naive(kinds[0])
    }
}

#[test]
fn litmus_programs_have_exactly_the_outcomes_of_the_axioms() {
    let (mut weak_outcomes, mut races) = (0, 0);
    for seed in seeds(24) {
        let litmus = Generator::new(seed).litmus();
        let (outcomes, has_race) = litmus.outcomes();
        let check = |claim: &str, query: &Query| {
            verdict(&load_preprocessed(&source(&litmus, claim)), query)
        };
        let (both, shown) = (
            query(&[Kind::Assertion, Kind::DataRace], true),
            source(&litmus, "1"),
        );
        if has_race {
            races += 1;
            assert_eq!(
                check("1", &both),
                Some(Verdict::Violated),
                "seed {seed}\n{shown}"
            );
            continue;
        }
        let any = Vec::from_iter(
            outcomes
                .iter()
                .map(|outcome| format!("outcome == {}", code_of(outcome))),
        )
        .join(" | ");
        let with_runs = Query {
            runs_at_random: true,
            ..both.clone()
        };
        assert_eq!(
            check(&any, &with_runs),
            Some(Verdict::Safe),
            "seed {seed}\n{shown}"
        );
        for outcome in &outcomes {
            let program = load_preprocessed(&source(
                &litmus,
                &format!("outcome != {}", code_of(outcome)),
            ));
            assert_eq!(
                verdict(&program, &both),
                Some(Verdict::Violated),
                "seed {seed}, {outcome:?}\n{shown}"
            );
            let consistent = Query {
                memory_model: Some(scoopc::engine::MemoryModel::Sc),
                ..both.clone()
            };
            weak_outcomes += usize::from(
                weak_outcomes == 0 && verdict(&program, &consistent) == Some(Verdict::Safe),
            );
        }
    }
    assert!(weak_outcomes > 0 && races > 0, "{weak_outcomes}, {races}");
}

#[test]
fn reductions_keep_each_verdict_under_rc11() {
    let mut verdicts = Vec::new();
    for seed in seeds(60) {
        let text = Generator::new(seed).program();
        let program: Input = load_preprocessed(&text);
        for kinds in [
            &[Kind::DataRace][..],
            &[Kind::DataRace, Kind::Deadlock],
            &[Kind::DataRace, Kind::Assertion],
        ] {
            let Some(expected) = verdict(&program, &query(kinds, false)) else {
                break;
            };
            assert_ne!(expected, Verdict::Unknown, "seed {seed}, {kinds:?}\n{text}");
            assert_eq!(
                verdict(&program, &query(kinds, true)),
                Some(expected),
                "seed {seed}, {kinds:?}\n{text}"
            );
            let on_three_jobs = Query {
                jobs: 3,
                reduce: Reduce::Always,
                ..query(kinds, true)
            };
            assert_eq!(
                verdict(&program, &on_three_jobs),
                Some(expected),
                "seed {seed}, {kinds:?}, three jobs\n{text}"
            );
            verdicts.push((kinds.last(), expected));
            if kinds.len() == 1 && expected == Verdict::Violated {
                break;
            }
        }
    }
    for kind in [Kind::DataRace, Kind::Deadlock, Kind::Assertion] {
        assert!(
            [Verdict::Safe, Verdict::Violated]
                .iter()
                .all(|&verdict| verdicts.contains(&(Some(&kind), verdict)))
        );
    }
}
