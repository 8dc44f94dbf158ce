//! Random threaded C. All values stay small, so the explicit search ends.

use fastrand::Rng;

const PRELUDE: &str = "
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
void __VERIFIER_atomic_begin(void);
void __VERIFIER_atomic_end(void);
_Bool __VERIFIER_nondet_bool(void);
struct pair { int first, second; };
int g, h = 1, row[3], *p = &g;
unsigned char byte = 254;
struct pair pair, spare = {2, 1}, *cell = &pair;
union { int whole; short half[2]; } mixed;
pthread_mutex_t locks[2];
pthread_rwlock_t shared;
";

fn place(rng: &mut Rng) -> &'static str {
    const PLACES: [&str; 16] = [
        "g",
        "g",
        "g",
        "g",
        "h",
        "h",
        "l",
        "l",
        "*p",
        "*own",
        "row[1]",
        "row[l % 3]",
        "pair.first",
        "cell->first",
        "cell->second",
        "mixed.whole",
    ];
    PLACES[rng.usize(..PLACES.len())]
}

fn condition(rng: &mut Rng) -> String {
    let right = if rng.bool() {
        place(rng).to_owned()
    } else {
        rng.u8(..4).to_string()
    };
    format!(
        "{} {} {right}",
        place(rng),
        ["==", "!=", "!=", "<", "<="][rng.usize(..5)]
    )
}

fn block(rng: &mut Rng, depth: u32, is_atomic: bool) -> String {
    Vec::from_iter((0..rng.u8(1..4)).map(|_| statement(rng, depth, is_atomic))).join(" ")
}

fn statement(rng: &mut Rng, depth: u32, is_atomic: bool) -> String {
    let to = place(rng);
    let from = place(rng);
    let n = rng.u8(..4);
    let lock = format!("&locks[{}]", ["0", "0", "0", "1", "l % 2"][rng.usize(..5)]);
    let choices = match (depth, is_atomic) {
        (0, _) => 16,
        (_, true) => 19,
        _ => 30,
    };
    let choice = rng.u8(..choices);
    let mut inner = |is_atomic| block(rng, depth - 1, is_atomic);
    match choice {
        0 | 1 => format!("{to} = {n};"),
        2 | 3 => format!("{to} = ({from} + 1) % 4;"),
        4 => format!("{to} = {from};"),
        5 => format!("{to} = {n}; assert({to} == {n});"),
        6 => format!("assert({from} != 3);"),
        7 => format!("assert({} || {});", condition(rng), condition(rng)),
        8 => format!("if ({}) abort();", condition(rng)),
        9 => format!("p = &{};", ["g", "h", "row[2]", "pair.second"][n as usize]),
        10 => "byte = byte < 9 ? 254 : byte + 1; assert(byte != 0);".to_owned(),
        11 => [
            "pair = spare;",
            "*cell = spare;",
            "spare = pair;",
            "memset(row, 0, sizeof row);",
        ][n as usize]
            .to_owned(),
        12 => format!("mixed.half[0] = {n};"),
        13 => "l = __VERIFIER_nondet_bool();".to_owned(),
        14 if depth > 1 => "cell = calloc(1, sizeof *cell);".to_owned(),
        14 | 15 => format!("l = {from};"),
        16 | 17 => format!("{{ {} }}", inner(is_atomic)).replacen(
            '{',
            &format!("if ({}) {{", condition(rng)),
            1,
        ),
        18 => format!(
            "for (int i = 0; i < 2; i++) {{ {} }}",
            block(rng, 0, is_atomic)
        ),
        19..=22 => format!(
            "{{ pthread_mutex_t *m = {lock}; pthread_mutex_lock(m); {} pthread_mutex_unlock(m); }}",
            inner(false)
        ),
        23..=25 => format!(
            "__VERIFIER_atomic_begin(); {} __VERIFIER_atomic_end();",
            inner(true)
        ),
        26 => format!(
            "if (pthread_mutex_trylock(&locks[1])) {to} = 3; else {{ {} pthread_mutex_unlock(&locks[1]); }}",
            inner(false)
        ),
        27 => format!(
            "pthread_rwlock_{}lock(&shared); {} pthread_rwlock_unlock(&shared);",
            ["rd", "wr"][n as usize % 2],
            block(rng, 0, false)
        ),
        28 => format!("while ({}) {{}}", condition(rng)),
        _ => format!("if ({from} == {n}) for (;;) {{}}"),
    }
}

/// `WORKERS` is the header of the loop that starts workers.
pub fn source(rng: &mut Rng) -> String {
    let mut text = PRELUDE.to_owned();
    for name in ["worker", "helper"] {
        text += &format!(
            "void *{name}(void *arg) {{ int l = 0, *own = arg;\n  {}\n  return arg; }}\n",
            block(rng, 2, false)
        );
    }
    text += "int main(void) { int l = 0, mine = 0, *own = &mine; pthread_t one, any;\n";
    text += &format!(
        "  pthread_create(&one, 0, helper, {});\n",
        ["own", "&g"][rng.usize(..2)]
    );
    if rng.bool() {
        text += &format!(
            "  WORKERS pthread_create(&any, 0, worker, {});\n",
            ["own", "&h"][rng.usize(..2)]
        );
    }
    text += &format!("  {}\n", statement(rng, 1, false));
    text + &format!(
        "  pthread_join(one, 0); {}\n  for (;;) {{}}\n}}\n",
        statement(rng, 1, false)
    )
}
