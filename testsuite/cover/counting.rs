//! Proofs that count hold for any number of threads, so the search must confirm them for a few.

use crate::problems::{assert_certificate_stands, check_briefly, load, query};
use crate::support::{Scratch, seeds};
use fastrand::Rng;
use scoopc::{EngineChoice, Kind, Verdict};

const PRELUDE: &str = "
#include <assert.h>
#include <pthread.h>
void __VERIFIER_atomic_begin(void);
void __VERIFIER_atomic_end(void);
void __VERIFIER_assume(int);
_Bool __VERIFIER_nondet_bool(void);
int __VERIFIER_nondet_int(void);
#define ATOMIC(code) { __VERIFIER_atomic_begin(); code __VERIFIER_atomic_end(); }
int total, readers, writing, x;
";

/// The first choice is the right one.
fn mostly<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    match rng.u8(..6) {
        0 => choices[rng.usize(..choices.len())],
        _ => choices[0],
    }
}

fn sums(rng: &mut Rng) -> String {
    let step = rng.u8(1..3);
    let test = mostly(
        rng,
        &["i < 2", "i <= 2", "i < 2 && __VERIFIER_nondet_bool()"],
    );
    let add = mostly(
        rng,
        &[
            "ATOMIC(total += STEP;)",
            "total += STEP;",
            "ATOMIC(total += i;)",
        ],
    );
    let own = mostly(
        rng,
        &[
            "",
            "ATOMIC(assert(total > i);)",
            "ATOMIC(assert(total <= 3 * STEP);)",
        ],
    );
    let joins = mostly(rng, &["j = 0", "j = 1"]);
    let claim = mostly(
        rng,
        &[
            "total == 2 * STEP * n",
            "total == 2 * STEP",
            "total < 6 * STEP",
        ],
    );
    format!(
        "#define STEP {step}
void *add(void *unused) {{ for (int i = 0; {test}; i++) {{ {add} {own} }} return 0; }}
int main(void) {{ int n = COUNT; __VERIFIER_assume(0 <= n && n < 9999); pthread_t t[n + 1];
  for (int j = 0; j < n; j++) pthread_create(&t[j], 0, add, 0);
  for (int {joins}; j < n; j++) pthread_join(t[j], 0);
  ATOMIC(assert({claim});) }}"
    )
}

fn readers_and_writers(rng: &mut Rng) -> String {
    let enter = mostly(
        rng,
        &[
            "ATOMIC(__VERIFIER_assume(!writing); readers++;)",
            "ATOMIC(readers++;)",
            "ATOMIC(__VERIFIER_assume(!writing); readers = 1;)",
        ],
    );
    let leave = mostly(rng, &["readers--;", "readers = 0;", "readers -= 2;"]);
    let is_free = mostly(
        rng,
        &[
            "readers <= 0 && !writing",
            "readers <= 1 && !writing",
            "!writing",
        ],
    );
    let late = mostly(rng, &["", "assert(x == seen);"]);
    format!(
        "void *read(void *unused) {{ {enter} int seen = x; assert(x == seen); ATOMIC({leave}) {late} return 0; }}
void *write(void *unused) {{ ATOMIC(__VERIFIER_assume({is_free}); writing = 1;) x = !x; ATOMIC(writing = 0;) return 0; }}
int main(void) {{ pthread_t t; int n = COUNT;
  for (int j = 0; j < n; j++)
    if (__VERIFIER_nondet_bool()) pthread_create(&t, 0, read, 0); else pthread_create(&t, 0, write, 0); }}"
    )
}

#[test]
fn the_search_confirms_proofs_that_count() {
    let (mut proved, mut faulty) = ([0; 3], 0);
    for seed in seeds(12) {
        let (mut rng, sort) = (Rng::with_seed(seed), seed as usize % 3);
        let (code, kind) = match sort {
            0 => (sums(&mut rng), Kind::Assertion),
            1 => (readers_and_writers(&mut rng), Kind::Assertion),
            _ => (readers_and_writers(&mut rng), Kind::DataRace),
        };
        let [few, any] = ["2 + __VERIFIER_nondet_bool()", "__VERIFIER_nondet_int()"]
            .map(|count| PRELUDE.to_owned() + &code.replace("COUNT", count));
        let expected = check_briefly(
            &load("few.c", &few),
            &query(&[kind]),
            EngineChoice::Explicit,
        );
        let program = load("any.c", &any);
        let found = check_briefly(&program, &query(&[kind]), EngineChoice::Cover);
        let context = format!("seed {seed}\n{any}\n{expected}\n{found}");
        if found.verdict == Verdict::Safe {
            assert_eq!(expected.verdict, Verdict::Safe, "{context}");
            assert_certificate_stands(&program, &found, &context);
            proved[sort] += 1;
        }
        faulty += usize::from(expected.verdict == Verdict::Violated);
    }
    println!("{proved:?} proved, {faulty} faulty");
    assert!(faulty > 0 && proved != [0; 3]);
}

#[test]
fn the_examples_are_proved_and_so_is_the_export() {
    let scratch = Scratch::new();
    for example in [
        "total.c --property assertion",
        "readers.c --property assertion --property data-race",
    ] {
        let ran = scratch.run(&format!("check examples/counting/{example} --engine cover"));
        assert_eq!(ran.status, 0, "{example}");
    }
    scratch.run("compile examples/counting/readers.c --to mdrp --unpruned -o %/readers.tts");
    assert_eq!(scratch.run("check %/readers.tts").status, 0);
}
