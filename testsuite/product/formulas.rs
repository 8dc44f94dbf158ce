//! Temporal properties, for the languages besides SCOOP.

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
