//! Temporal properties, mostly for the languages besides SCOOP.

use crate::support::Scratch;

/// A token can go round for ever, beside a job that ends.
const NET: &str = "pl spin (1)\npl todo (1)\ntr again spin -> spin\ntr finish todo -> done\n";
const GRAPH: &str = "spin, todo.\nagain @@ spin :- spin.\nfinish @@ todo :- done.\n";
const CROSSED: &str = "examples/nets/crossed_locks.net";

fn scratch() -> Scratch {
    Scratch::with(&[
        ("a.net", NET),
        ("net.psym", "Done = done>=1\nSpin = spin>=1\n"),
        ("a.lmn", GRAPH),
        ("lmn.psym", "Done = done\nSpin = spin\n"),
    ])
}

/// Holds a check to its verdict, and its evidence to `validate`.
fn assert_verdict(scratch: &Scratch, input: &str, question: &str, expected: &str) {
    std::fs::remove_file(scratch.path("e.json")).ok();
    let report = scratch.json(&format!("check {input} {question} --evidence %/e.json"));
    assert_eq!(report["verdict"], expected, "{input} {question}");
    if report["trace"] != serde_json::json!([]) || !report["loop_start"].is_null() {
        let validated = scratch.run(&format!("validate {input} --evidence %/e.json"));
        assert_eq!(
            validated.status, 0,
            "{question}: {}{}",
            validated.stdout, validated.stderr
        );
        let replayed = scratch.json(&format!("run {input} --replay %/e.json"));
        assert_eq!(replayed["trace"], report["trace"]);
    }
}

#[test]
fn a_net_and_a_graph_of_the_same_system_agree() {
    let scratch = scratch();
    for (question, expected) in [
        ("--ltl 'F Done'", "violated"),
        ("--ltl 'F Done' --fair", "safe"),
        ("--ltl 'G Spin'", "safe"),
        ("--ltl 'G !Done' --fair", "violated"),
        ("--ltl 'X Done'", "violated"),
        ("--ctl 'AF Done'", "violated"),
        ("--ctl 'AF Done' --fair", "safe"),
        ("--ctl 'EG !Done'", "safe"),
        ("--ctl 'EG !Done' --fair", "violated"),
        ("--ctl 'AG (EF Done && !deadlock)'", "safe"),
    ] {
        assert_verdict(
            &scratch,
            "%/a.net",
            &format!("--psym %/net.psym {question}"),
            expected,
        );
        assert_verdict(
            &scratch,
            "%/a.lmn",
            &format!("--psym %/lmn.psym {question}"),
            expected,
        );
    }
}

#[test]
fn a_net_has_targets_as_atoms() {
    let scratch = scratch();
    for (question, expected) in [
        ("--ltl 'G !{left_works>=1, right_works>=1}'", "safe"),
        ("--ltl 'G !deadlock'", "violated"),
        ("--ltl 'G (deadlock -> {a=0, {b}=0})'", "safe"),
        ("--ctl 'AG (!deadlock -> EX true) && EF deadlock'", "safe"),
        ("--ctl 'AG EF {left_idle>=1}'", "violated"),
        // The right worker can be disabled again and again, so weak fairness owes it nothing.
        (
            "--ltl 'G !deadlock -> G F {right_works>=1}' --fair",
            "violated",
        ),
    ] {
        assert_verdict(&scratch, CROSSED, question, expected);
    }
    for (question, culprit) in [
        ("G {nowhere>=1}", "nowhere"),
        ("G {a>=1", "closing"),
        ("G p", "--psym"),
    ] {
        let ran = scratch.run(&format!("check {CROSSED} --ltl '{question}'"));
        assert!(
            ran.status == 2 && ran.stderr.contains(culprit),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn a_lasso_stands_only_for_what_it_shows() {
    let scratch = scratch();
    scratch.run("check %/a.net --ltl 'F {done>=1}' --evidence %/e.json");
    let stored = scratch.read("e.json");
    for (old, new) in [
        ("done>=1", "spin>=1"),
        ("\"fair\":false", "\"fair\":true"),
        ("\"loop_start\":0", "\"loop_start\":1"),
    ] {
        assert!(stored.contains(old), "{stored}");
        scratch.write("e.json", &stored.replace(old, new));
        assert_eq!(
            scratch.run("validate %/a.net --evidence %/e.json").status,
            1,
            "{new}"
        );
    }
}

#[test]
fn the_replay_of_a_scoop_lasso_checks_that_it_is_fair() {
    let source = "class APP create make feature
        make local a, b: separate JOB do create a; create b; start (a, b) end
        start (a, b: separate JOB) do a.spin; b.finish end end
        class JOB feature
        spin do from until False loop turn end end
        turn do end
        finish do end end";
    let (app, job) = source.split_at(source.find("class JOB").unwrap());
    let scratch = Scratch::with(&[("app.e", app), ("job.e", job)]);
    let input = "%/app.e %/job.e";
    let finishes = "--ltl 'F in(JOB.finish) || F G !in(JOB.turn)'";
    assert_verdict(&scratch, input, &format!("{finishes} --fair"), "safe");
    assert_verdict(
        &scratch,
        input,
        "--ltl 'F G !in(JOB.turn)' --fair",
        "violated",
    );
    assert_verdict(&scratch, input, finishes, "violated");
    let called_fair = scratch
        .read("e.json")
        .replace("\"fair\":false", "\"fair\":true");
    scratch.write("e.json", &called_fair);
    let validated = scratch.run(&format!("validate {input} --evidence %/e.json"));
    assert_eq!(validated.status, 1);
    assert!(
        validated.stdout.contains("not fair"),
        "{}{}",
        validated.stdout,
        validated.stderr
    );
}

#[test]
fn petersons_lock_excludes_and_under_fairness_lets_no_one_starve() {
    let source = std::fs::read_to_string("examples/c/peterson.c").unwrap();
    let scratch = Scratch::with(&[
        ("a.c", &source),
        ("rude.c", &source.replace("turn = other", "turn = me")),
    ]);
    let exclusion = "--ltl 'G count(at(worker.critical)) <= 1'";
    let progress = "--ltl 'G ({wants[0]} -> F !{wants[0]})'";
    assert_verdict(&scratch, "%/a.c", exclusion, "safe");
    assert_verdict(&scratch, "%/rude.c", exclusion, "violated");
    assert_verdict(&scratch, "%/a.c", progress, "violated");
    assert_verdict(&scratch, "%/a.c", &format!("{progress} --fair"), "safe");
    assert_verdict(
        &scratch,
        "%/a.c",
        "--ctl 'AG EF at(critical) && EF count(at(waiting)) = 2'",
        "safe",
    );
    assert_verdict(
        &scratch,
        "%/a.c",
        "--ctl 'AG count(in(worker)) < 2'",
        "violated",
    );
}

#[test]
fn a_formula_about_c_sees_every_state_that_a_run_passes() {
    let scratch = Scratch::new();
    let spawn = "pthread_t t; pthread_create(&t, 0, work, 0);";
    for (code, question, expected) in [
        (
            "int main(void) { x = 1; x = 0; }",
            "--ltl 'G {x == 0}'",
            "violated",
        ),
        (
            "int main(void) { int *p = &x; *p = TWO; }",
            "--ltl 'F G (terminated && {x == TWO})'",
            "safe",
        ),
        (
            "void f(void) {} int main(void) { f(); }",
            "--ltl 'G !in(f)'",
            "violated",
        ),
        (
            "void f(void) {} int main(void) { f(); x = 1; }",
            "--ltl 'G !(in(f) && {x}) && F G !in(main)'",
            "safe",
        ),
        (
            "void f(int n) { assert(n); } int main(void) { f(0); }",
            "--ltl 'G !in(f)'",
            "violated",
        ),
        (
            "void f(void) { abort(); } int main(void) { f(); }",
            "--ltl 'G !in(f)'",
            "violated",
        ),
        (
            "int main(void) { goto b; a: x = 1; b: ; }",
            "--ltl 'G !at(a) && F at(b)'",
            "safe",
        ),
        (
            "int main(void) { a: { x = 1; x = 0; } y = 1; }",
            "--ltl 'G ({x} -> at(a)) && G ({y} -> !at(a))'",
            "safe",
        ),
        (
            "void *work(void *_) { x = 1; return 0; } int main(void) { SPAWN pthread_exit(0); }",
            "--ltl 'F G {x}'",
            "safe",
        ),
        (
            "void *work(void *_) { x = 1; return 0; } int main(void) { SPAWN }",
            "--ctl 'EF {x} && EG !{x}'",
            "safe",
        ),
        (
            "void *work(void *_) { x = 1; return 0; } int main(void) { SPAWN while (!x); }",
            "--ltl 'F terminated'",
            "violated",
        ),
        (
            "void *work(void *_) { x = 1; return 0; } int main(void) { SPAWN while (!x); }",
            "--ltl 'F terminated' --fair",
            "safe",
        ),
        (
            "int main(void) { pthread_mutex_lock(&m); a: pthread_mutex_lock(&m); }",
            "--ltl 'F G (deadlock && at(a))'",
            "safe",
        ),
        (
            "int main(void) { _Bool b = __VERIFIER_nondet_bool(); x = 1; if (b) y = 1; }",
            "--ctl 'AG ({x} && !terminated -> EF {y})'",
            "violated",
        ),
        (
            "int main(void) { _Bool b = __VERIFIER_nondet_bool(); x = 1; if (b) y = 1; }",
            "--ctl 'AG !({x} && EF {y} && EG !{y})'",
            "safe",
        ),
        (
            "int main(void) { if (rand() == 77) x = 1; }",
            "--ltl 'G !{x}'",
            "violated",
        ),
        (
            "int main(void) { p = calloc(1, 4); *p = 3; }",
            "--ltl 'F {p && *p == 3}'",
            "safe",
        ),
        (
            "int main(void) { p = &x; }",
            "--ltl 'G {*p == 0}'",
            "unknown",
        ),
        ("int main(void) {}", "--ltl 'G {++x}'", "unknown"),
        (
            "void *work(void *_) { x = 1; pthread_exit(0); } int main(void) { SPAWN pthread_exit(0); }",
            "--ltl 'F ({x} && in(work))'",
            "safe",
        ),
        (
            "void f(void) {} void (*g)(void) = f; int main(void) { g(); }",
            "--ltl 'G !in(f)'",
            "violated",
        ),
        (
            "_Atomic int a; int main(void) { a += 1; a -= 1; }",
            "--ltl 'G {a == 0}'",
            "violated",
        ),
        (
            "int main(void) { x = 1; x = 2; x = 3; }",
            "--ltl 'F ({x == 1} && X {x == 2} && X X {x == 3})'",
            "safe",
        ),
        (
            "#include <errno.h>\nint main(void) { errno = 1; x = 1; }",
            "--ltl 'G {errno == 0}'",
            "unknown",
        ),
        (
            "_Thread_local int own; int main(void) { own = 1; x = 1; }",
            "--ltl 'G {own == 0}'",
            "unknown",
        ),
    ] {
        let header = "#include <assert.h>\n#include <pthread.h>\n#include <stdlib.h>\n#define TWO 2\n\
            _Bool __VERIFIER_nondet_bool(void); static int x, y, *p; pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;\n";
        scratch.write("a.c", &format!("{header}{}", code.replace("SPAWN", spawn)));
        println!("{code}");
        assert_verdict(
            &scratch,
            "%/a.c",
            &format!("--property {} {question}", &question[2..5]),
            expected,
        );
    }
}

#[test]
fn an_atom_that_c_lacks_is_an_error() {
    for (atom, culprit) in [
        ("{missing > 0}", "missing > 0"),
        ("in(absent)", "in(absent)"),
        ("at(main.none)", "at(main.none)"),
        ("some(A: b)", "no atom of C"),
    ] {
        let ran = scratch().run(&format!("check examples/c/peterson.c --ltl 'G {atom}'"));
        assert!(
            ran.status == 2 && ran.stderr.contains(culprit),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn a_fault_that_is_found_beside_a_formula_replays_without_it() {
    assert_verdict(
        &scratch(),
        "examples/c/transfer.c",
        "--ltl 'G {1}'",
        "violated",
    );
}
