//! The commands on nets, and `bfc`.

use crate::support::Scratch;
use crate::{json, scoopc};
use serde_json::Value;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

const LOCK: &str = "examples/nets/lock.tts";
const CACHE: &str = "examples/nets/cache.spec";
const CROSSED: &str = "examples/nets/crossed_locks.net";

fn folder_with(name: &str, text: impl AsRef<[u8]>) -> Scratch {
    let folder = Scratch::new();
    std::fs::write(folder.path(name), text).unwrap();
    folder
}

/// The exit status and the output.
fn piped(program: impl AsRef<Path>, arguments: &[&str], input: &str) -> (i32, String) {
    let mut command = Command::new(program.as_ref());
    command.args(arguments).stdin(Stdio::piped());
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    (output.status.code().unwrap(), stdout)
}

#[test]
fn every_answer_has_evidence_that_stands_for_it_alone() {
    let scratch = Scratch::new();
    let run = |line: String| scratch.run(&line).status;
    for (net, safe, violated) in [
        (LOCK, "--target '1|2,2'", "--target '1|1,1,2'"),
        (
            LOCK,
            "--target '1|1' --init single",
            "--target '1|1' --init '0|0,0'",
        ),
        (CACHE, "", "--target 'shared>=3'"),
        (
            CROSSED,
            "--target 'left_works>=1,right_works>=1'",
            "--target left_works=1,a=0",
        ),
    ] {
        for (own, other, status) in [(safe, violated, 0), (violated, safe, 1)] {
            let evidence = "--evidence %/e.json";
            assert_eq!(
                run(format!("check {net} {own} {evidence}")),
                status,
                "{own}"
            );
            assert_eq!(run(format!("validate {net} {own} {evidence}")), 0, "{own}");
            assert_eq!(
                run(format!("validate {net} {other} {evidence}")),
                1,
                "{own}"
            );
        }
    }
}

#[test]
fn stored_evidence_stands_until_it_is_tampered_with() {
    let stored = include_str!("net_evidence_1.json");
    let validate = |text: &str| {
        let line = format!("validate {LOCK} --evidence %/e.json");
        folder_with("e.json", text).run(&line).status
    };
    assert_eq!(validate(stored), 0);
    for (old, new) in [
        (r#""limit":1"#, r#""limit":0"#),
        (r#""l2":1"#, r#""l1":1"#),
        (r#","l2"]"#, "]"),
    ] {
        assert_eq!(validate(&stored.replace(old, new)), 1, "{new}");
    }
    assert_eq!(validate(r#"{"format_version":1,"claims":[]}"#), 2);
}

#[test]
fn a_run_is_told_in_lines_of_the_input_with_its_threads() {
    let report = json(&format!("check {LOCK} --target '1|1,1,2'"));
    assert_eq!(
        (&report["kind"], &report["engine"]),
        (&"covered".into(), &"cover".into())
    );
    assert_eq!(report["net"]["threads"], 3);
    let steps = report["trace"].as_array().unwrap();
    let entering = |step: &&Value| step["line"] == 7 && step["action"] == "fires 0 1 -> 1 2";
    assert_eq!((steps.len(), steps.iter().filter(entering).count()), (4, 1));
}

#[test]
fn a_report_ends_with_a_command_that_replays_it() {
    let scratch = Scratch::new();
    let line = format!("check {LOCK} --init '0|0,1' --target '1|1,2' --evidence %/e.json");
    let report = scratch.run(&line).stdout;
    let replay = report
        .lines()
        .last()
        .unwrap()
        .strip_prefix("  scoopc ")
        .unwrap();
    let replayed = scoopc(replay).stdout;
    assert!(
        replayed.starts_with("violated: covered") && replayed.contains("   1. "),
        "{replayed}"
    );
}

#[test]
fn bad_targets_and_misplaced_options_are_errors() {
    for (line, message) in [
        (format!("check {LOCK} --target '2|0'"), "no shared state 2"),
        (format!("check {LOCK} --target '0|3'"), "no local state 3"),
        (format!("check {LOCK} --target '0|1,'"), "expected a number"),
        (format!("check {LOCK} --target ''"), "expected a number"),
        (format!("check {LOCK} --target 0/1"), "expected `|`"),
        (format!("check {LOCK} --target none.prop"), "cannot read"),
        (format!("check {LOCK} --init 0/9"), "no local state 9"),
        (format!("check {CROSSED}"), "no target"),
        (format!("check {CROSSED} --target 'c>=1'"), "no place `c`"),
        (format!("check {CROSSED} --target 'a~1'"), "expected `>=`"),
        (
            format!("check {CROSSED} --property contract"),
            "not for `contract`",
        ),
        (format!("explore {LOCK}"), "single initial marking"),
        (format!("compile {CACHE} --to pnml"), "has a transfer"),
        (format!("run {LOCK}"), "give `--replay FILE`"),
        (
            "check examples/buffer --target 'a>=1'".to_owned(),
            "for nets",
        ),
    ] {
        let ran = scoopc(&line);
        assert!(
            ran.status == 2 && ran.stderr.contains(message),
            "{line}: {}",
            ran.stderr
        );
    }
}

#[test]
fn bounded_nets_are_explored_and_checked_for_deadlock() {
    let report = json(&format!("explore {CROSSED}"));
    assert_eq!(
        ["states", "transitions", "final_states"].map(|key| &report[key]),
        [6, 8, 1]
    );
    let report = json(&format!("check {CROSSED} --property deadlock"));
    assert_eq!(
        (&report["kind"], report["trace"].as_array().unwrap().len()),
        (&"deadlock".into(), 2)
    );

    let scratch = Scratch::new();
    let run = |line: String| scratch.run(&line).status;
    assert_eq!(run(format!("explore {CROSSED} --graph %/g.aut")), 0);
    let graph = scratch.read("g.aut");
    assert!(graph.starts_with("des (0, 8, 6)") && graph.contains("left_ends"));
    let alone = format!("{CROSSED} --init right_idle=0 --evidence %/e.json");
    assert_eq!(run(format!("check {alone} --property deadlock")), 0);
    assert_eq!(run(format!("validate {alone}")), 0);
}

#[test]
fn upper_bounds_give_only_answers_that_hold() {
    let scratch = folder_with("n.net", "pl a (1)\npl b (1)\ntr t a b?-1 -> c\n");
    let run = |flags: &str| scratch.run(&format!("check %/n.net {flags}")).status;
    assert_eq!(run("--target c>=1"), 0);
    assert_eq!(run("--target c>=1 --init b=0"), 1);
    assert_eq!(run("--target c>=1 --init a>=1"), 3);
    assert_eq!(run("--target c>=1 --engine cover"), 3);
}

#[test]
fn conversions_go_through_pipes() {
    let program = env!("CARGO_BIN_EXE_scoopc");
    for (target, status) in [("1|2,2", 0), ("1|1,2", 1)] {
        let mut text = scoopc(&format!("compile {LOCK} --target '{target}' --to mist")).stdout;
        for [from, to] in [["mist", "tina"], ["tina", "pnml"], ["pnml", "mdrp"]] {
            text = piped(
                program,
                &["compile", "-", "--from", from, "--to", to],
                &text,
            )
            .1;
        }
        assert_eq!(
            piped(program, &["check", "-", "--from", "mdrp"], &text).0,
            status
        );
    }
}

#[test]
fn files_as_people_save_them_give_the_same_net() {
    for path in [LOCK, CACHE, CROSSED] {
        let clean = std::fs::read_to_string(path).unwrap();
        let name = &path["examples/nets/".len()..];
        let spaced = clean.replace(' ', "\t ").replace('\n', " \r\n\r\n");
        let messy = [b"\xef\xbb\xbf# caf\xe9\r\n", spaced.trim_end().as_bytes()].concat();
        let written = |text: &[u8]| {
            let line = format!("compile %/{name} --to mdrp");
            folder_with(name, text).run(&line).stdout
        };
        assert!(written(&messy).contains("->"));
        assert_eq!(written(&messy), written(clean.as_bytes()));
    }
}

#[test]
fn bfc_has_its_own_result_lines_and_exit_codes() {
    let scratch = folder_with("main.prop", "1|1,2\r\n");
    for (flags, status, line) in [
        (
            "--target '1|2,2' -t 10 -m 500",
            0,
            "VERIFICATION SUCCESSFUL",
        ),
        ("-a %/main.prop --init 0/0", 10, "VERIFICATION FAILED"),
        ("-a 1B1,2 -i single", 0, "VERIFICATION SUCCESSFUL"),
        ("-a 1B1,2 --initial 0U0", 10, "VERIFICATION FAILED"),
        ("-a '7|0'", 1, "VERIFICATION UNKNOWN"),
    ] {
        let ran = scratch.run(&format!("bfc {flags} {LOCK}"));
        assert_eq!(
            (ran.status, ran.stdout.lines().last()),
            (status, Some(line)),
            "{flags}"
        );
    }
    assert_eq!(scoopc("bfc --no-such-flag").status, 1);
}

#[cfg(unix)]
#[test]
fn a_link_named_bfc_is_bfc() {
    let scratch = Scratch::new();
    let link = scratch.path("bfc");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_scoopc"), &link).unwrap();
    let (status, output) = piped(&link, &["-a", "1|1,1"], "2 2\n0 0 +> 1 1 0 ~> 1\n");
    assert!(
        status == 10 && output.ends_with("VERIFICATION FAILED\n"),
        "{output}"
    );
    assert_eq!(piped(&link, &[], "2 2\n0 0 -> 1 1\n").0, 1);
}

const PRODUCER: &str =
    "pl idle (1)\ntr make idle -> busy shelf\ntr rest busy -> idle\ntr sell shelf*2 ->\n";

#[test]
fn sums_and_deadlocks_have_evidence_even_in_an_unbounded_net() {
    let scratch = folder_with("n.net", PRODUCER);
    let run = |verb: &str, flags: &str| {
        let line = format!("{verb} %/n.net {flags} --evidence %/e.json --timeout 60");
        scratch.run(&line).status
    };
    for (own, other, status) in [
        ("--target 'idle+busy!=1'", "--target 'idle+shelf!=1'", 0),
        (
            "--target 'shelf-busy>=9,!enabled(make)'",
            "--target 'shelf<0'",
            1,
        ),
    ] {
        assert_eq!(run("check", own), status, "{own}");
        assert_eq!(
            (run("validate", own), run("validate", other)),
            (0, 1),
            "{own}"
        );
    }
    for flags in ["", "--no-reduce"] {
        assert_eq!(run("check", &format!("--property deadlock {flags}")), 0);
        assert_eq!(
            (run("validate", ""), run("validate", "--init idle=0")),
            (0, 1)
        );
    }
    assert_eq!(run("check", "--target 'idle+busy>=2' --engine cover"), 2);
    assert_eq!(
        scratch
            .run("compile %/n.net --target 'idle+busy>=2' --to tina")
            .status,
        2
    );
}

#[test]
fn an_invariant_for_bounds_says_nothing_of_a_sum() {
    let scratch = folder_with("n.net", PRODUCER);
    let run = |line: &str| scratch.run(&format!("{line} --evidence %/e.json")).status;
    assert_eq!(run("check %/n.net --target 'idle>=2'"), 0);
    assert_eq!(run("validate %/n.net --target 'idle+shelf>=2'"), 1);
}

#[test]
fn a_property_file_gets_the_contest_s_lines() {
    let line = format!("check {CROSSED} --property-file examples/nets/crossed_locks.xml");
    for flags in ["", "--engine explicit"] {
        let output = scoopc(&format!("{line} {flags}"));
        let lines = output
            .stdout
            .lines()
            .filter_map(|it| it.strip_prefix("FORMULA "));
        let answers = Vec::from_iter(lines.filter_map(|it| Some(it.split_once(" TECHNIQUES")?.0)));
        assert_eq!(
            answers,
            [
                "can-deadlock TRUE",
                "one-works TRUE",
                "both-end FALSE",
                "most-locks 2"
            ]
        );
        assert!(output.status == 0 && !output.stdout.contains("result:"));
    }
    let report = json(&format!("{line} --engine cover"));
    assert_eq!(
        (&report["verdict"], &report["formulas"][0]["cause"]),
        (&"unknown".into(), &"no-engine".into())
    );
    assert_eq!(scoopc(&format!("{line} --property deadlock")).status, 2);
}

#[test]
fn the_library_decides_a_net_of_its_caller_s() {
    use scoopc::ir::net::Goal;
    use scoopc::net::{Answer, decide};
    let ask = |text: &str| {
        let net = scoopc_models::tina::read(text).unwrap();
        decide(
            &net,
            &Goal::Deadlock,
            &scoopc::Query::new(&[]),
            &Default::default(),
        )
    };
    assert_eq!(ask(PRODUCER), Answer::Unreachable);
    assert!(matches!(ask("pl a (3)\ntr t a ->\n"), Answer::Reached(run) if run.steps.len() == 3));
}
