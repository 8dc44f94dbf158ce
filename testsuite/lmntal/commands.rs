//! The commands on LMNtal programs.

use crate::support::Scratch;

const OVEN: &str = "examples/lmntal/oven.lmn";
const NAMES: &str = "--psym examples/lmntal/oven.psym";
const STUCK: &str = "n(0). up @@ n(X) :- X < 3, Y = X + 1 | n(Y). n(1) :- n(0).";

#[test]
fn a_final_state_is_an_error_only_if_asked_for() {
    let scratch = Scratch::with(&[("stuck.lmn", STUCK)]);
    let without_property = scratch.run("check %/stuck.lmn");
    assert_eq!(without_property.status, 2);
    assert!(without_property.stderr.contains("nothing to check"));
    let report = scratch.json("check %/stuck.lmn --property deadlock");
    assert_eq!(report["kind"], "deadlock");
    assert_eq!(report["trace"].as_array().unwrap().len(), 3);
    assert_eq!(report["trace"][2]["processor"], "up");
    assert_eq!(
        scratch
            .run(&format!("check {OVEN} --property deadlock"))
            .status,
        0
    );
    assert_eq!(
        scratch
            .run("check %/stuck.lmn --property deadlock --depth 2")
            .status,
        3
    );
}

#[test]
fn evidence_replays_and_tampering_shows() {
    let claim = "never { T0: if :: (1) -> goto T0 :: (Heat) -> goto accept_1 fi;
        accept_1: if :: (Heat) -> goto accept_1 fi; }";
    let scratch = Scratch::with(&[("hot.nc", claim), ("stuck.lmn", STUCK)]);
    for question in [
        "--nc %/hot.nc",
        "--ltl 'G (Start -> F Heat)'",
        "--ctl 'AG !Error'",
    ] {
        let checked = scratch.json(&format!(
            "check {OVEN} {NAMES} {question} --evidence %/e.json"
        ));
        let replayed = scratch.json(&format!("run {OVEN} --replay %/e.json"));
        assert_eq!(replayed["verdict"], "violated");
        assert_eq!(checked["trace"], replayed["trace"]);
        let validate = |input| {
            scratch
                .run(&format!("validate {input} --evidence %/e.json"))
                .status
        };
        assert_eq!([OVEN, "%/stuck.lmn"].map(validate), [0, 2]);
        let mut evidence: serde_json::Value = scratch.read("e.json").parse().unwrap();
        evidence["claims"][0]["content"]["choices"][0] = 99.into();
        scratch.write("e.json", &evidence.to_string());
        assert_eq!(validate(OVEN), 1);
    }
}

#[test]
fn explore_counts_alike_with_and_without_a_graph() {
    let scratch = Scratch::with(&[("sum.lmn", "r = (1 + 2) * (3 + 4).")]);
    for graph in ["", "--graph %/g.aut"] {
        let report = scratch.json(&format!("explore %/sum.lmn --use-builtin-rule {graph}"));
        assert_eq!(
            ["states", "transitions", "final_states"].map(|key| report[key].clone()),
            [5, 5, 1]
        );
    }
    assert!(scratch.read("g.aut").starts_with("des (0, 5, 5)"));
    assert_eq!(
        scratch.run("run %/sum.lmn --use-builtin-rule").stdout,
        "r(21).\n"
    );
}

#[test]
fn endless_programs_are_unknown() {
    let scratch = Scratch::with(&[("endless.lmn", "n(0). n(X) :- Y = X + 1 | n(Y).")]);
    for command in [
        "run",
        "explore",
        "check --property deadlock",
        "check --ltl 'G !deadlock'",
    ] {
        assert_eq!(
            scratch
                .run(&format!("{command} %/endless.lmn --timeout 0.2"))
                .status,
            3,
            "{command}"
        );
    }
}

#[test]
fn limits_hold_within_one_step() {
    let ring = (0..3_000).map(|at| format!("{{+L{at}, +L{}}}. ", (at + 1) % 3_000));
    let join =
        "n(integer.set(1, 300)). n(A), n(B), n(C), n(D), n(E) :- A + B + C + D + E < 0 | bad.";
    let scratch = Scratch::with(&[
        (
            "ring.lmn",
            &format!(
                "{}a. a :- b. {{$p}} :- {{marked, $p}}.",
                String::from_iter(ring)
            ),
        ),
        ("join.lmn", join),
        ("double.lmn", "t(a). t(X) :- ground(X) | t(f(X, X))."),
    ]);
    for (line, reason) in [
        ("explore %/ring.lmn --timeout 0.3", "time limit"),
        ("explore %/join.lmn --timeout 0.3", "time limit"),
        ("run %/join.lmn --timeout 0.3", "time limit"),
        ("run %/double.lmn --max-memory 100M", "memory limit"),
    ] {
        assert!(
            scratch.json(line)["reason"]
                .as_str()
                .unwrap()
                .contains(reason),
            "{line}"
        );
    }
}

#[test]
fn errors_name_their_place() {
    let scratch = Scratch::with(&[("bad.lmn", "a.\nb(X) :- c."), ("bad.psym", "p = a\nq = (")]);
    for (line, expected) in [
        ("run %/bad.lmn".to_owned(), "bad.lmn:2"),
        (
            format!("check {OVEN} --psym %/bad.psym --ltl 'G p'"),
            "bad.psym:2",
        ),
        (
            format!("check {OVEN} {NAMES} --ltl 'G Cold'"),
            "`Cold` is not defined",
        ),
        (format!("check examples/savages {NAMES}"), "for LMNtal"),
    ] {
        let ran = scratch.run(&line);
        assert!(
            ran.status == 2 && ran.stderr.contains(expected),
            "{line}: {}",
            ran.stderr
        );
    }
}

#[test]
fn no_text_is_dropped() {
    let scratch = Scratch::with(&[
        ("mac.lmn", "% a comment\ra.\ra :- b.\r"),
        ("java.lmn", "a.\n[:/*inline*/ System.exit(1); :]."),
    ]);
    assert!(scratch.run("run %/mac.lmn").stdout.starts_with("b."));
    let ran = scratch.run("run %/java.lmn");
    assert!(ran.stderr.contains("inline Java") && ran.stderr.contains("java.lmn:2:1"));
}
