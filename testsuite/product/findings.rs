//! What a report says of a finding, of a proof, and of a check without an answer.

use crate::support::Scratch;
use serde_json::{Value, json};

const HEADERS: &str = "#include <assert.h>\n#include <pthread.h>\n#include <stdatomic.h>\n#include <stdlib.h>\n#include <time.h>\n";

/// `a.c`, whose own text starts on line 6.
pub fn program(text: &str) -> Scratch {
    Scratch::with(&[("a.c", &format!("{HEADERS}{text}"))])
}

fn functions(stack: &Value) -> Vec<String> {
    let frame =
        |frame: &Value| format!("{}:{}", frame["function"].as_str().unwrap(), frame["line"]);
    stack.as_array().unwrap().iter().map(frame).collect()
}

const ACCOUNT: &str = "typedef struct { int id, balance; pthread_mutex_t lock; } account;
static void *zalloc(size_t size) { return calloc(1, size); }
static void bump(account *a) { a->balance++; }
static void pay(account *a) { pthread_t unused[2]; (void)&unused; bump(a); }
static void *job(void *p) { pthread_mutex_lock(&((account *)p)->lock); pay(p); pthread_mutex_unlock(&((account *)p)->lock); return p; }
int main(void) {
  account *a = zalloc(sizeof *a); pthread_t t;
  pthread_create(&t, 0, job, a);
  bump(a);
  pthread_join(t, 0);
}
";

#[test]
fn a_race_has_both_stacks_the_locks_and_its_object() {
    let scratch = program(ACCOUNT);
    for command in ["check", "run"] {
        let finding = &scratch.json(&format!("{command} %/a.c"))["findings"][0];
        let mut parties = Vec::from_iter(finding["participants"].as_array().unwrap());
        parties.sort_by_key(|party| party["processor"].to_string());
        assert_eq!(
            functions(&parties[0]["stack"]),
            ["bump:8", "pay:9", "job:10"]
        );
        assert_eq!(functions(&parties[1]["stack"]), ["bump:8", "main:14"]);
        assert_eq!(
            (&parties[0]["locks"], &parties[1]["locks"]),
            (&json!(["account#1.lock"]), &json!([]))
        );
        assert_eq!(finding["object"]["name"], "account#1.balance");
        assert_eq!(
            functions(&finding["object"]["allocated_at"]),
            ["zalloc:7", "main:12"]
        );
    }
    let text = scratch.run("check %/a.c").stdout;
    assert!(
        text.find("a->balance++").unwrap() < text.find("   1. main").unwrap(),
        "{text}"
    );
}

#[test]
fn a_use_after_free_names_the_free() {
    let scratch = program(
        "void drop(int *p) { free(p); }\nint main(void) {\n int *p = malloc(4);\n drop(p);\n return *p; }\n",
    );
    let object = &scratch.json("check %/a.c")["findings"][0]["object"];
    assert_eq!(functions(&object["freed_at"]), ["drop:6", "main:9"]);
}

#[test]
fn a_false_condition_has_its_values() {
    let spinning = "atomic_int turn = 2;\nint main(void) { while (turn != 1) {} }";
    let waiting = "pthread_mutex_t m; pthread_cond_t c; int items = -1;\nint main(void) { pthread_mutex_lock(&m);\n while (items < 0)\n pthread_cond_wait(&c, &m); }";
    for (text, values) in [
        (
            "int x = 3; int twice(int n) { return 2 * n; }\nint main(void) { x++; assert(twice(x) + 1 == 7); }",
            "`x` is 4, `twice(...)` is 8, `9 == 7` is false",
        ),
        (spinning, "where `turn` is 2"),
        (waiting, "where `items` is -1"),
    ] {
        let report = program(text).run("check %/a.c").stdout;
        assert!(report.contains(values), "{report}");
        if text != spinning {
            let report = program(text).run("run %/a.c").stderr;
            assert!(report.contains(values), "{report}");
        }
    }
    let source = "class APP create make feature
        make do outer (5) end
        outer (n: INTEGER) do inner (n + 1) end
        inner (k: INTEGER) require is_small: k < 1e+0 do end
        end";
    let report = Scratch::with(&[("a.e", source)]).json("run %/a.e");
    let failing = &report["findings"][0]["participants"][0];
    assert_eq!(
        functions(&failing["stack"]),
        ["APP.inner:4", "APP.outer:3", "APP.make:2"]
    );
    assert_eq!(failing["values"][0], json!({"name": "k", "value": "6"}));
    let source = "class APP create make feature
        make local g: separate GAUGE do create g; separate g as x do x.raise end; watch (g, 3) end
        watch (x: separate GAUGE; goal: INTEGER) require is_full: x.level = goal do end
        end
        class GAUGE feature level: INTEGER; raise do level := level + 1 end end";
    let report = Scratch::with(&[("a.e", source)]).json("check %/a.e --root APP.make");
    assert_eq!(report["runtime"], "qoq");
    assert_eq!(
        report["waits"][0]["values"],
        json!([{"name": "goal", "value": "3"}, {"name": "x.level", "value": "1"}])
    );
}

#[test]
fn a_finding_names_its_cause() {
    let main = "int main(void) { pthread_t t; pthread_create(&t, 0, job, 0); job(&t); pthread_join(t, 0); }";
    let wait = "pthread_mutex_t m; pthread_cond_t c; int n;
        void *job(void *p) { pthread_mutex_lock(&m); n++;\n while (n < 3) pthread_cond_wait(&c, &m); return p; }";
    for (text, flags, cause) in [
        (wait, "--assume no-spurious-wakeups", "for a signal on c\n    where `n` is 2"),
        (
            "pthread_rwlock_t rw; int n;
            void *job(void *p) { pthread_rwlock_rdlock(&rw); n++; pthread_rwlock_unlock(&rw); return p; }",
            "",
            "holding rw for reading",
        ),
        (
            "pthread_mutex_t m; void *job(void *p) { if (p) pthread_join(*(pthread_t *)p, 0); pthread_mutex_lock(&m); return p; }",
            "--property deadlock",
            "to lock m, which job#1 has left locked at its end",
        ),
        (
            "#include <semaphore.h>\nsem_t full; void *job(void *p) { if (p) sem_init(&full, 0, 0), sem_wait(&full); return p; }",
            "",
            "in `sem_wait` on full",
        ),
        (
            "enum { GOAL = 40 }; atomic_int n; void *job(void *p) { if (p) assert(n == GOAL); return p; }",
            "",
            "`0 == 40` is false",
        ),
    ] {
        let report = program(&format!("{text}\n{main}")).run(&format!("check %/a.c {flags}"));
        assert!(report.stdout.contains(cause), "{}", report.stdout);
    }
}

#[test]
fn a_byte_that_is_not_utf_8_is_one_column() {
    let scratch = Scratch::with(&[]);
    let source = b"#include <assert.h>\nint main(void) { /* \xe9\xe0 */ assert(0); }\n";
    std::fs::write(scratch.path("a.c"), source).unwrap();
    let report = scratch.json("check %/a.c");
    assert_eq!(report["findings"][0]["participants"][0]["column"], 27);
}

#[test]
fn a_long_trace_is_folded_and_has_few_switches() {
    let scratch = program(
        "pthread_mutex_t m; int count, flag;
        static void work(void) { for (int i = 0; i < 20; i++) {
          pthread_mutex_lock(&m);
          count++;
          pthread_mutex_unlock(&m); } }
        static void *job(void *p) { work(); return p; }
        int main(void) { pthread_t a, b; pthread_create(&a, 0, job, 0); pthread_create(&b, 0, job, 0);
          pthread_join(a, 0); pthread_join(b, 0);
          assert(count == 0); }",
    );
    let report = scratch.json("check %/a.c --evidence %/a.json");
    let steps = report["trace"].as_array().unwrap();
    let turns = steps
        .chunk_by(|a, b| a["processor"] == b["processor"])
        .count();
    assert!(steps.len() > 100 && turns <= 5, "{turns} turns");
    assert_eq!(
        scratch.json("run %/a.c --replay %/a.json")["trace"],
        report["trace"]
    );
    let text = scratch.run("check %/a.c").stdout;
    assert!(
        text.lines().count() <= 40 && text.contains("count: 39 -> 40"),
        "{text}"
    );
}

#[test]
fn columns_are_those_before_preprocessing() {
    let line = "int main(void) { assert(ONE);   /* é */ assert(ONE == 2); }";
    let scratch = program(&format!("#define ONE (0 + 0 + 0 + 0 + 1)\n{line}\n"));
    scratch.run("check %/a.c --sarif %/a.sarif");
    let log: Value = serde_json::from_str(&scratch.read("a.sarif")).unwrap();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    let region = &result["locations"][0]["physicalLocation"]["region"];
    let [start, end] =
        ["startColumn", "endColumn"].map(|key| region[key].as_u64().unwrap() as usize - 1);
    assert_eq!(
        String::from_iter(line.chars().take(end).skip(start)),
        "assert(ONE == 2)"
    );
    assert_eq!(run["columnKind"], "unicodeCodePoints");
    assert!(
        log["$schema"].is_string() && run["tool"]["driver"]["rules"][0]["help"]["text"].is_string()
    );
    assert!(result["partialFingerprints"]["primaryLocationLineHash"].is_string());
}

#[test]
fn a_witness_names_calls_by_their_ends_and_else_statements() {
    let source =
        "extern int __VERIFIER_nondet_int(void); void reach_error(void) {}\nint main(void) {
  int a = __VERIFIER_nondet_int(), b = __VERIFIER_nondet_int(\n);
  if (a == 1 && b == 2) a = (0,\n reach_error(), 1);\n}\n";
    let scratch = Scratch::with(&[
        ("a.c", source),
        (
            "a.prp",
            "CHECK( init(main()), LTL(G ! call(reach_error())) )",
        ),
    ]);
    scratch.run("check %/a.c --property-file %/a.prp --witness %/a.yml");
    let witness: Value = serde_json::from_str(&scratch.read("a.yml")).unwrap();
    let places = witness[0]["content"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["segment"][0]["waypoint"]["location"]);
    assert_eq!(
        Vec::from_iter(places.map(|it| format!("{}:{}", it["line"], it["column"]))),
        ["3:33", "4:1", "5:25"]
    );
}

#[test]
fn a_proof_names_its_input_and_what_it_leaves_out() {
    let scratch = program(
        "#ifndef N\n#define N 2\n#endif\n#ifndef M\n#define M 4\n#endif\nvoid unused(void) {}\nvoid disabled(void) {}\nint main(void) { free(malloc(N)); if (M < 0) disabled(); }\n",
    );
    let report = scratch.json("check %/a.c -D N=3 -D FAST");
    assert_eq!(
        report["input"]["constants"],
        json!(["FAST=1", "N=3", "M=4"])
    );
    assert_eq!(report["assumptions"], json!(["Allocation succeeds."]));
    let unreached = report["unreached"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["what"]);
    assert_eq!(
        Vec::from_iter(unreached),
        ["function unused", "function disabled"]
    );
}

#[test]
fn a_proof_names_the_functions_that_its_runs_have_not_entered() {
    let scratch = program(
        "int size, capacity = 4;
        static void grow(int *limit) { *limit *= 2; }
        static void count(int *n) { ++*n; }
        static void complain(void) { exit(0); }
        int main(void) { int n = 0; count(&n); size += n; if (size > capacity) grow(&capacity); if (!size) complain(); }",
    );
    let report = scratch.json("check %/a.c");
    let names = report["not_run"].as_array().unwrap().iter();
    assert_eq!(
        Vec::from_iter(names.map(|it| &it["what"])),
        ["function grow", "function complain"]
    );
}

#[test]
fn an_unknown_says_what_was_covered() {
    let scratch = program(
        "int x; void missing(void);\nint main(void) {\n if (x)\n  x = 2;\n missing();\n}\n",
    );
    let coverage = &scratch.json("check %/a.c --engine explicit")["coverage"];
    let lines = |key| coverage["lines"][key].as_u64().unwrap();
    assert!(
        coverage["schedules"].as_u64() > Some(1) && lines("reached") + 1 == lines("total"),
        "{coverage}"
    );
}

fn waiter(wait: &str, signal: &str) -> Scratch {
    program(&format!(
        "pthread_mutex_t m; pthread_cond_t c; int ready; struct timespec deadline;
        static void *job(void *p) {{ pthread_mutex_lock(&m); ready = 1; {signal} pthread_mutex_unlock(&m); return p; }}
        int main(void) {{ pthread_t t; pthread_mutex_lock(&m); pthread_create(&t, 0, job, 0); {wait};
          assert(ready); pthread_mutex_unlock(&m); pthread_join(t, 0); }}"
    ))
}

#[test]
fn an_assumption_leaves_out_only_its_own_runs() {
    const SIGNAL: &str = "pthread_cond_signal(&c);";
    let verdict = |scratch: &Scratch, flags: &str| {
        let report = scratch.json(&format!("check %/a.c --engine explicit {flags}"));
        assert_eq!(
            report["assumptions"].to_string().contains("--assume"),
            flags.contains("--assume")
        );
        report["kind"]
            .as_str()
            .or(report["verdict"].as_str())
            .unwrap()
            .to_owned()
    };
    let (no_spurious, late) = ("--assume no-spurious-wakeups", "--assume late-timeouts");
    let untimed = "pthread_cond_wait(&c, &m)";
    assert_eq!(verdict(&waiter(untimed, SIGNAL), ""), "assertion");
    assert_eq!(verdict(&waiter(untimed, SIGNAL), no_spurious), "safe");
    assert_eq!(verdict(&waiter(untimed, ""), no_spurious), "deadlock");
    let timed = "while (!ready && !pthread_cond_timedwait(&c, &m, &deadline)) {}";
    assert_eq!(verdict(&waiter(timed, SIGNAL), no_spurious), "assertion");
    assert_eq!(verdict(&waiter(timed, SIGNAL), late), "safe");
    let locker = program(
        "pthread_mutex_t m; void *hold(void *p) { pthread_mutex_lock(&m); pthread_mutex_unlock(&m); return p; }
        int main(void) { pthread_t t; struct timespec deadline = {time(0) + 9}; pthread_create(&t, 0, hold, 0);
          assert(!pthread_mutex_timedlock(&m, &deadline)); pthread_mutex_unlock(&m); pthread_join(t, 0); }",
    );
    assert_eq!(
        [verdict(&locker, ""), verdict(&locker, late)],
        ["assertion", "safe"]
    );
    // What follows a time-out that does come is not checked, so there is no proof.
    let failing = waiter(
        "while (!pthread_cond_timedwait(&c, &m, &deadline)) {} abort()",
        "",
    );
    assert_eq!(verdict(&failing, late), "unknown");
    assert_eq!(
        verdict(&failing, &format!("{late} --skip deadlock")),
        "unknown"
    );
}
