//! The checkers that are written in LMNtal agree with the native ones.

use crate::naive::{Graph, RULES};
use crate::support::{Scratch, seeds};
use crate::{counts, result};
use fastrand::Rng;

const OVEN: &str = "examples/lmntal/oven.lmn --psym examples/lmntal/oven.psym";

/// The first word of what a call gives, with the arguments after `--model`.
fn verdict(call: &str, model: &str) -> String {
    let scratch = Scratch::with(&[("call.lmn", &format!("r = {call}."))]);
    let ran = scratch.run(&format!("run %/call.lmn --model {model}"));
    let inside = ran.stdout.strip_prefix("r(");
    let inside = inside.unwrap_or_else(|| panic!("{call}: {}{}", ran.stdout, ran.stderr));
    inside.split(['(', ')']).next().unwrap().to_owned()
}

fn native(arguments: &str) -> String {
    let report = Scratch::new().json(&format!("check {arguments}"));
    report["verdict"].as_str().unwrap().to_owned()
}

#[test]
fn the_interpreter_builds_the_native_state_space() {
    for seed in seeds(25) {
        let rng = &mut Rng::with_seed(seed);
        let size = [rng.usize(..3), rng.usize(1..4), 2 * rng.usize(..2)];
        let start = format!("start :- {}. {RULES}", Graph::random(rng, size).text(rng));
        let [states, transitions, finals] = counts(&format!("start. {start}"));
        let found = result(&format!(
            "r = interpreter.count(model.of({{{start}}}, {{start}}, []))."
        ));
        let expected = format!("r(counts({states},{transitions},{finals})).");
        assert!(found.starts_with(&expected), "{start}\n{found}");
    }
}

#[test]
fn ctl_on_the_oven() {
    for (formula, term, expected) in [
        ("AG EF Init", "ag(ef('Init'))", "safe"),
        (
            "AG (Start -> AF Heat)",
            "ag(implies('Start', af('Heat')))",
            "violated",
        ),
        ("A[!Heat U Close]", "au(not('Heat'), 'Close')", "safe"),
        ("EF EG Heat", "ef(eg('Heat'))", "safe"),
        (
            "AG (Error -> AX Error)",
            "ag(implies('Error', ax('Error')))",
            "violated",
        ),
        (
            "E[!Error U Heat] & EX Error",
            "and(eu(not('Error'), 'Heat'), ex('Error'))",
            "safe",
        ),
    ] {
        let own = verdict(&format!("ctl.check(model.input, {term})"), OVEN);
        assert_eq!(
            [own, native(&format!("{OVEN} --ctl '{formula}'"))],
            [expected; 2],
            "{formula}"
        );
    }
}

/// The automaton for the runs on which `first` holds at some time, and `ever` from then on.
fn sometime(first: &str, ever: &str) -> String {
    format!(
        "[edge(start, true, start), edge(start, and({first}, {ever}), accept(bad)),
          edge(accept(bad), {ever}, accept(bad))]"
    )
}

#[test]
fn ltl_on_the_oven() {
    let once = |bad: &str| {
        format!(
            "[edge(start, true, start), edge(start, {bad}, accept(bad)), edge(accept(bad), true, accept(bad))]"
        )
    };
    for (formula, edges, expected) in [
        (
            "G (Start -> F Heat)",
            sometime("'Start'", "not('Heat')"),
            "violated",
        ),
        ("G F Close", sometime("true", "not('Close')"), "safe"),
        ("G F Init", sometime("true", "not('Init')"), "violated"),
        (
            "G (Heat -> Close)",
            once("and('Heat', not('Close'))"),
            "safe",
        ),
        ("G !Error", once("'Error'"), "violated"),
        ("G !(Heat & Error)", once("and('Heat', 'Error')"), "safe"),
    ] {
        let own = verdict(&format!("ltl.check(model.input, {edges})"), OVEN);
        assert_eq!(
            [own, native(&format!("{OVEN} --ltl '{formula}'"))],
            [expected; 2],
            "{formula}"
        );
    }
}

#[test]
fn a_checker_takes_its_states_from_any_input() {
    let scratch = Scratch::with(&[
        ("two.net", "pl p (2)\ntr t p -> q\n"),
        ("net.psym", "both = q>=2"),
        ("two.prs", "init: a\na -> b || c\nb -> ()\n"),
        ("prs.psym", "forked = c"),
        (
            "two.c",
            "#include <pthread.h>\nint x;\nvoid *f(void *a) { x = 1; return 0; }\n\
          int main(void) { pthread_t t; pthread_create(&t, 0, f, 0); x = 2; pthread_join(t, 0); }",
        ),
        ("count.lmn", "r = interpreter.count(model.input)."),
        ("both.lmn", "r = ctl.check(model.input, af(both))."),
        ("forked.lmn", "r = ctl.check(model.input, ag(forked))."),
    ]);
    for model in [
        "%/two.net",
        "%/two.prs",
        "%/two.c",
        "examples/philosophers -D seats=2",
    ] {
        let found = scratch.run(&format!("run %/count.lmn --model {model}"));
        let states = &scratch.json(&format!("explore {model}"))["states"];
        let expected = format!("r(counts({states},");
        assert!(
            found.stdout.starts_with(&expected),
            "{model}: {}{}",
            found.stdout,
            found.stderr
        );
    }
    for (line, expected) in [
        ("%/both.lmn --model %/two.net --psym %/net.psym", "r(safe)"),
        (
            "%/forked.lmn --model %/two.prs --psym %/prs.psym",
            "r(violated)",
        ),
    ] {
        assert!(
            scratch
                .run(&format!("run {line}"))
                .stdout
                .starts_with(expected),
            "{line}"
        );
    }
    let savages = "examples/savages --psym examples/lmntal/savages.psym";
    for (formula, term) in [("EF", "ef(empty)"), ("AG", "ag(empty)")] {
        assert_eq!(
            verdict(&format!("ctl.check(model.input, {term})"), savages),
            native(&format!(
                "examples/savages --ctl '{formula} some(POT: is_empty)'"
            ))
        );
    }
}

#[test]
fn the_timed_checker_finds_the_best_crossing() {
    let line = "run %earliest.lmn --model %bridge.lmn --psym %bridge.psym";
    let ran = Scratch::new().run(&line.replace('%', "examples/lmntal/"));
    assert!(ran.stdout.starts_with("result(at(17,"), "{}", ran.stdout);
}
