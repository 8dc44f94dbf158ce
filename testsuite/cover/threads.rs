//! C programs.

use crate::problems::{check_briefly, load, query};
use crate::support::seeds;
use crate::{Tally, query_for_cover, random_c};
use fastrand::Rng;
use scoopc::{EngineChoice, Kind, Verdict};

#[test]
fn the_abstraction_has_each_violation_that_the_explicit_search_finds_with_few_threads() {
    let mut tally = Tally::default();
    for seed in seeds(40) {
        let source = random_c::source(&mut Rng::with_seed(seed));
        let kinds = match seed % 3 {
            0 => &[Kind::Assertion, Kind::Memory, Kind::Overflow][..],
            _ => &[Kind::Assertion],
        };
        let few = source.replace("WORKERS", "for (int n = 0; n < 2; n++)");
        let mut program = load("few.c", &few);
        let for_cover = query_for_cover(kinds, seed);
        let expected = check_briefly(&program, &query(kinds), EngineChoice::Explicit);
        tally.compare(seed, &few, &mut program, &for_cover, &expected);
        if expected.verdict == Verdict::Violated && few != source {
            let many = source.replace("WORKERS", "while (__VERIFIER_nondet_bool())");
            tally.compare(
                seed,
                &many,
                &mut load("many.c", &many),
                &for_cover,
                &expected,
            );
        }
    }
    tally.assert_varied();
}

/// The verdict on a program whose `main` starts workers in a loop with this header.
fn verdict(workers: &str, code: &str, kind: Kind) -> Verdict {
    let source = format!(
        "#include <assert.h>\n#include <pthread.h>\n#include <stdlib.h>\n{code}
        int main(void) {{ static pthread_t all[10000]; {workers} pthread_create(&all[i], 0, work, 0); last(); }}"
    );
    let mut limits = scoopc::Limits::default();
    limits.time = Some(std::time::Duration::from_secs(60));
    let input = load("main.c", &source).input;
    let engines = scoopc::engines(EngineChoice::Cover);
    scoopc::check(&input, &query(&[kind]), &engines, &limits)
        .unwrap()
        .verdict
}

#[test]
fn ten_thousand_threads_and_endless_ones_are_decided() {
    let counter = "int count; pthread_mutex_t lock, other;
        void *work(void *_) { pthread_mutex_lock(&lock); count++; count--; pthread_mutex_unlock(&lock); return 0; }
        void last(void) { pthread_mutex_lock(&LOCK); assert(count == 0); pthread_mutex_unlock(&LOCK); }";
    for workers in [
        "for (int i = 0; i < 10000; i++)",
        "for (int i = 0; rand() % 2;)",
    ] {
        assert_eq!(
            verdict(workers, &counter.replace("LOCK", "lock"), Kind::Assertion),
            Verdict::Safe
        );
        assert_eq!(
            verdict(workers, &counter.replace("LOCK", "other"), Kind::Assertion),
            Verdict::Violated
        );
    }
}

/// Fusing must not lose what a thread wrote before it stopped.
#[test]
fn a_write_is_seen_whatever_follows_it() {
    for ending in [
        "for (;;) {}",
        "abort();",
        "pthread_mutex_lock(&lock); pthread_mutex_lock(&lock);",
        "int big = 2147483647; big += flag;",
        "*(int *)0 = 1;",
    ] {
        let code = format!(
            "int flag; pthread_mutex_t lock;
            void *work(void *_) {{ flag = 1; {ending} flag = 0; return 0; }}
            void last(void) {{ assert(!flag); }}"
        );
        assert_eq!(
            verdict("int i = 0;", &code, Kind::Assertion),
            Verdict::Violated,
            "{ending}"
        );
    }
}

#[test]
fn memory_and_overflow_are_checked() {
    for (code, kind, expected) in [
        (
            "int *p = malloc(4); *p = 1; free(p);",
            Kind::Memory,
            Verdict::Safe,
        ),
        (
            "int *p = malloc(4); free(p); *p = 1;",
            Kind::Memory,
            Verdict::Violated,
        ),
        (
            "int *p = malloc(4); free(p); free(p);",
            Kind::Memory,
            Verdict::Violated,
        ),
        (
            "int own; shown = &own; pthread_exit(0);",
            Kind::Memory,
            Verdict::Violated,
        ),
        (
            "int n = rand(); if (n >= 0 && n < 4) row[n] = 1;",
            Kind::Memory,
            Verdict::Safe,
        ),
        (
            "int n = rand(); if (n >= 0 && n <= 4) row[n] = 1;",
            Kind::Memory,
            Verdict::Violated,
        ),
        (
            "int n = row[0]; if (n < 2147483647) row[0] = n + 1;",
            Kind::Overflow,
            Verdict::Safe,
        ),
        ("row[0] = rand() + 1;", Kind::Overflow, Verdict::Violated),
    ] {
        let source = format!(
            "int row[4], *shown; void *work(void *_) {{ {code} return 0; }}
            void last(void) {{ int *p = shown; if (p) *p = 1; }}"
        );
        // That any number of blocks are distinct is beyond the predicates that are learned.
        let workers = if code.contains("malloc") {
            "for (int i = 0; i < 2; i++)"
        } else {
            "for (int i = 0; rand() % 2;)"
        };
        assert_eq!(verdict(workers, &source, kind), expected, "{code}");
    }
}
