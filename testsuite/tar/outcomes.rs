//! Random C programs that ask whether one outcome is possible. Often few schedules have it, so a
//! reduction that loses one gives a wrong answer.

use fastrand::Rng;

const PRELUDE: &str = "
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
void __VERIFIER_atomic_begin(void);
void __VERIFIER_atomic_end(void);
_Bool __VERIFIER_nondet_bool(void);
#define ATOMIC(code) { __VERIFIER_atomic_begin(); code __VERIFIER_atomic_end(); }
unsigned y;
int x, z, flag, limit, row[4];
";

fn statement(rng: &mut Rng, may_loop: bool) -> String {
    let mut variable = || ["x", "x", "y", "y", "z", "row[limit]", "row[1]"][rng.usize(..7)];
    let to = variable();
    let from = variable();
    let n = rng.u8(..3);
    match rng.u8(..if may_loop { 15 } else { 12 }) {
        0 | 1 => format!("{to} = {n};"),
        2 => format!("{to} = {from};"),
        3 | 4 => format!("ATOMIC({to}++;)"),
        5 => format!("ATOMIC(if ({to} <= 0) abort(); {to}--;)"),
        6 => format!("ATOMIC({to} = {from} + {n};)"),
        7 => format!("if ({from} == {n}) {to} = 1;"),
        8 => format!("flag = {};", n + 1),
        9 => format!("if (flag > 0) {to} = {n};"),
        10 => format!("ATOMIC(if ({from} > {n}) abort();)"),
        11 => format!("if (__VERIFIER_nondet_bool()) {to} = {n}; else {from} = 1;"),
        12 => "while (!flag) {}".to_owned(),
        _ => format!(
            "for (int i = 0; i < limit; i++) {{ {} }}",
            block(rng, false)
        ),
    }
}

fn block(rng: &mut Rng, may_loop: bool) -> String {
    Vec::from_iter((0..rng.u8(1..3)).map(|_| statement(rng, may_loop))).join(" ")
}

pub fn source(rng: &mut Rng) -> String {
    let [a, b, c] = [(); 3].map(|()| rng.u8(..3));
    let question = format!("ATOMIC(if (x == {a} && y == {b} && z + row[1] == {c}) reach_error();)");
    let (mut text, asker) = (PRELUDE.to_owned(), rng.u8(..8));
    let own = |thread| if thread == asker { &question[..] } else { "" };
    for thread in 0..3 {
        let (code, question) = (block(rng, true), own(thread));
        // The last may have a child of its own.
        let [before, after] = match thread == 2 && rng.bool() {
            true => [
                "pthread_t t; pthread_create(&t, 0, work0, 0);",
                "pthread_join(t, 0);",
            ],
            false => ["", ""],
        };
        text += &format!(
            "void *work{thread}(void *_) {{ {before} {code} {after} {question} return 0; }}\n"
        );
    }
    text += "int main(void) { pthread_t t0, t1, t2; limit = 1 + __VERIFIER_nondet_bool();\n";
    for thread in 0..3 {
        text += &format!("  pthread_create(&t{thread}, 0, work{thread}, 0);\n");
    }
    text += &format!("  {}\n", statement(rng, false));
    for thread in (0..3).filter(|_| rng.u8(..5) > 0) {
        text += &format!("  pthread_join(t{thread}, 0);\n");
    }
    text + if asker > 2 { &question } else { "" } + "\n  pthread_exit(0);\n}\n"
}
