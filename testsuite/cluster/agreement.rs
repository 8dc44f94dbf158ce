//! A cluster answers as one process does.

use crate::support::{Scratch, seeds};
use serde_json::Value;

const FORKS: &str = "examples/philosophers -D seats=3 -D one_fork_at_a_time=True";

const COUNTER: &str = "#include <assert.h>
#include <pthread.h>
int total;
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
void *add(void *unused) {
  pthread_mutex_lock(&lock);
  int seen = total;
  if (LETS_GO) { pthread_mutex_unlock(&lock); pthread_mutex_lock(&lock); }
  total = seen + 1;
  pthread_mutex_unlock(&lock);
  return 0;
}
int main(void) {
  pthread_t a, b;
  pthread_create(&a, 0, add, 0);
  pthread_create(&b, 0, add, 0);
  pthread_join(a, 0);
  pthread_join(b, 0);
  assert(total == 2);
}";

const RING: &str = "pl a (9)\ntr s a -> b\ntr t b -> c\ntr u c*2 -> a d\n";

/// With membranes, links that leave them, hyperlinks, a history and a native call.
const GRAPHS: &str = "go. n(1), n(2).
    go :- {p(X), p(Y). q :- r}, end(X), end(Y), h(!A), h(!B), h(!B).
    n(X) :- uniq(X) | n(X), m(X).
    m(X), {$p, @r} :- int(X) | {m(X), q, $p, @r}.
    h(!A), h(!B) :- !A >< !B, g(!A), g(!B).
    m(2) :- same(membrane.eq({a}, {a}, L, R)), nlmem.kill(L), nlmem.kill(R).";

fn inputs() -> Scratch {
    Scratch::with(&[
        ("counter.c", COUNTER),
        ("ring.net", RING),
        ("graphs.lmn", GRAPHS),
        (
            "pair.prs",
            "init: p || p || p\np -> (l || r).e\nl -> ()\nr -> s\ns -> ()\n",
        ),
    ])
}

fn assert_agreement(scratch: &Scratch, line: &str, keys: &[&str]) -> Value {
    let local = scratch.json(line);
    for processes in [1, 2, 4] {
        let spread = scratch.json(&format!("{line} --processes {processes} --timeout 60"));
        for &key in keys {
            assert_eq!(
                spread[key], local[key],
                "{line} on {processes}: {key}\n{spread}"
            );
        }
        assert_eq!(
            spread["cluster"]["states"].as_array().unwrap().len(),
            processes
        );
    }
    local
}

#[test]
fn counts_are_those_of_one_process() {
    let scratch = inputs();
    for input in [
        "examples/philosophers -D seats=2",
        "%/counter.c -D LETS_GO=1",
        "%/ring.net",
        "%/graphs.lmn",
        "%/pair.prs",
        "%/ring.net --depth 5",
        "examples/buffer --depth 9",
    ] {
        let keys = ["verdict", "states", "transitions", "final_states"];
        let local = assert_agreement(&scratch, &format!("explore {input} --no-reduce"), &keys);
        assert!(local["states"].as_u64().unwrap() > 5, "{input}");
    }
}

#[test]
fn verdicts_are_those_of_one_process_and_traces_replay() {
    let scratch = inputs();
    for (input, question, verdict) in [
        (FORKS, "", "violated"),
        ("examples/savages -D diners=6 -D hunger=2", "", "safe"),
        ("examples/smokers", "", "safe"),
        ("%/counter.c -D LETS_GO=0", "", "safe"),
        ("%/counter.c -D LETS_GO=1", "", "violated"),
        ("%/ring.net --target d>=8", "", "violated"),
        ("%/ring.net --target d>=9", "", "safe"),
        ("%/graphs.lmn", "--property deadlock", "violated"),
        ("examples/lmntal/oven.lmn", "--property deadlock", "safe"),
        ("%/pair.prs", "", "violated"),
    ] {
        let line = format!("check {input} {question} --engine explicit --evidence %/e.json");
        let local = assert_agreement(&scratch, &line, &["verdict", "kind", "proved"]);
        assert_eq!(local["verdict"], verdict, "{input}");
        if verdict == "violated" {
            assert!(scratch.read("e.json").contains("format_version"));
            let ran = scratch.run(&format!("validate {input} --evidence %/e.json"));
            assert_eq!(ran.status, 0, "{input}: {}{}", ran.stdout, ran.stderr);
        }
    }
}

#[test]
fn random_graphs_have_the_same_counts() {
    for seed in seeds(6) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut ends = Vec::from_iter((0..8).map(|end| end / 2));
        rng.shuffle(&mut ends);
        let atoms = Vec::from_iter(
            ends.chunks(2)
                .map(|pair| format!("a(L{}, L{})", pair[0], pair[1])),
        );
        let text = format!(
            "{}, {{}}, {{{{}}}}. a(X, Y) :- b(Y, X). b(X, Y), b(Z, W) :- b(X, W), b(Z, Y).
             a(X, Y), {{$p}} :- {{b(X, Y), $p}}.",
            atoms.join(", ")
        );
        let scratch = Scratch::with(&[("random.lmn", &text)]);
        assert_agreement(&scratch, "explore %/random.lmn", &["states", "transitions"]);
    }
}

#[test]
fn states_are_divided_evenly() {
    let scratch = Scratch::with(&[
        ("large.net", &RING.replace("(9)", "(30)")),
        (
            "large.lmn",
            "n(0), m(0). n(X) :- X < 60, Y = X + 1 | n(Y). m(X) :- X < 60, Y = X + 1 | m(Y).",
        ),
    ]);
    for input in [
        "examples/ledger -D clerks=4 -D entries=3",
        "%/large.net",
        "%/large.lmn",
    ] {
        let report = scratch.json(&format!("explore {input} --processes 4"));
        let shares: Vec<u64> = serde_json::from_value(report["cluster"]["states"].clone()).unwrap();
        let all: u64 = shares.iter().sum();
        assert_eq!(report["states"], all);
        assert!(
            shares.iter().all(|share| share * 100 <= all * 35),
            "{input}: {shares:?}"
        );
    }
}
