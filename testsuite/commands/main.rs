//! The commands, as a user meets them.

mod nets;
mod stored;
#[path = "../support.rs"]
mod support;

use serde_json::Value;
use support::{Ran, Scratch};

fn scoopc(line: &str) -> Ran {
    Scratch::new().run(line)
}

fn json(line: &str) -> Value {
    Scratch::new().json(line)
}

const ONE_FORK: &str = "examples/philosophers -D one_fork_at_a_time=True";

#[test]
fn the_examples_are_safe() {
    for name in ["buffer", "ledger", "philosophers", "savages", "smokers"] {
        let report = json(&format!("check examples/{name}"));
        assert_eq!(
            (
                &report["verdict"],
                &report["kind"],
                &report["format_version"]
            ),
            (&"safe".into(), &Value::Null, &1.into())
        );
        assert_eq!(
            report["proved"],
            serde_json::json!(["deadlock", "contract", "void-call", "exception"])
        );
    }
}

#[test]
fn a_deadlock_report_has_the_cycle_of_waits() {
    assert_eq!(scoopc(&format!("check {ONE_FORK} --runtime qoq")).status, 0);
    assert_eq!(scoopc(&format!("check {ONE_FORK}")).status, 1);
    for seats in [2, 5, 30] {
        let report = json(&format!("check {ONE_FORK} -D seats={seats}"));
        assert_eq!(
            (&report["kind"], &report["runtime"]),
            (&"deadlock".into(), &"rq".into())
        );
        let waits = report["waits"].as_array().unwrap();
        assert_eq!(waits.len(), seats);
        for (index, wait) in waits.iter().enumerate() {
            assert_eq!(wait["held_by"][0], waits[(index + 1) % seats]["processor"]);
        }
    }
}

#[test]
fn reductions_are_found() {
    for (program, most) in [
        ("philosophers -D seats=20 -D meals=2", 200),
        ("savages -D diners=12 -D hunger=3", 200),
        ("buffer -D pairs=3 -D items=12", 40_000),
    ] {
        for model in ["rq", "qoq"] {
            let report = json(&format!("check examples/{program} --runtime {model}"));
            assert_eq!(report["verdict"], "safe");
            assert!(
                report["states"].as_u64().unwrap() < most,
                "{program}: {report}"
            );
        }
    }
}

#[test]
fn counts_do_not_depend_on_jobs_and_match_the_graph() {
    let scratch = Scratch::new();
    let explore = "explore examples/ledger -D clerks=4 -D entries=4";
    let counts = |report: Value| {
        ["states", "transitions", "final_states"].map(|count| report[count].as_u64().unwrap())
    };
    let [states, transitions, final_states] = counts(json(&format!("{explore} --jobs 1")));
    assert_eq!(
        counts(json(&format!("{explore} --jobs 3"))),
        [states, transitions, final_states]
    );
    assert!(states > 20_000 && final_states == 1);
    assert_eq!(scratch.run(&format!("{explore} --graph %/g.aut")).status, 0);
    let graph = scratch.read("g.aut");
    assert_eq!(
        graph.lines().next().unwrap(),
        format!("des (0, {transitions}, {states})")
    );
    assert_eq!(graph.lines().count() as u64, transitions + 1);
}

#[test]
fn a_graph_marks_deadlocks_and_is_written_whole_or_not_at_all() {
    let scratch = Scratch::new();
    let explore = format!("explore {ONE_FORK} -D seats=2 --runtime rq --graph %/g.dot");
    assert_eq!(scratch.run(&explore).status, 0);
    let graph = scratch.read("g.dot");
    assert!(
        graph.contains("color=red") && graph.contains("PHILOSOPHER.take_left"),
        "{graph}"
    );
    assert_eq!(scratch.run(&format!("{explore} --depth 1")).status, 3);
    assert_eq!(scratch.read("g.dot"), graph);
    assert_eq!(scratch.path("").read_dir().unwrap().count(), 1);
}

#[test]
fn evidence_replays_on_its_own_program_only() {
    let scratch = Scratch::new();
    let scoopc = |line: &str| scratch.run(line);
    let report = scoopc(&format!("check {ONE_FORK} --evidence %/e.json")).stdout;
    let replayed = scoopc(
        report
            .lines()
            .last()
            .unwrap()
            .trim()
            .strip_prefix("scoopc ")
            .unwrap(),
    );
    assert!(
        replayed.status == 1 && replayed.stderr.contains("violated: deadlock"),
        "{}",
        replayed.stderr
    );
    let validate = format!("validate {ONE_FORK} --evidence %/e.json");
    assert_eq!(scoopc(&validate).status, 0);
    assert_eq!(scoopc(&format!("{validate} -D seats=4")).status, 2);
    let path = scratch.path("e.json");
    let mut evidence: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    evidence["claims"][0]["content"]["schedule"]
        .as_array_mut()
        .unwrap()
        .pop();
    std::fs::write(&path, evidence.to_string()).unwrap();
    assert_eq!(scoopc(&validate).status, 1);
}

#[test]
fn a_never_claim_is_checked() {
    let scratch = Scratch::new();
    let claim = "#define crowd (count(in(PHILOSOPHER.eat)) > 2)\n\
        never { start: do :: crowd -> goto accept_seen :: true od; accept_seen: do :: true od }";
    scratch.write("claim", claim);
    for (model, status) in [("rq", 0), ("qoq", 1)] {
        let line = format!("check examples/philosophers -D seats=3 --nc %/claim --runtime {model}");
        assert_eq!(scratch.run(&line).status, status);
    }
}

#[test]
fn compiled_ir_gives_the_same_answers() {
    let scratch = Scratch::new();
    let scoopc = |line: &str| scratch.run(line);
    assert_eq!(
        scoopc(&format!("compile {ONE_FORK} --to ir -o %/p.ir")).status,
        0
    );
    let [stored, source] =
        ["%/p.ir", ONE_FORK].map(|input| scratch.json(&format!("check {input}")));
    // The other fields name the input or depend on its text.
    for field in ["verdict", "kind", "runtime", "trace", "waits", "states"] {
        assert!(!source[field].is_null(), "{field}");
        assert_eq!(stored[field], source[field], "{field}");
    }
    assert!(
        scoopc("compile %/p.ir --to dot")
            .stdout
            .starts_with("digraph")
    );
    assert!(
        scoopc("compile %/p.ir --to dot -o %/p.ir")
            .stderr
            .contains("it is an input")
    );
}

#[test]
fn a_seed_fixes_a_run() {
    let output = |seed: u32| {
        scoopc(&format!(
            "run examples/philosophers -D meals=3 --seed {seed}"
        ))
        .stdout
    };
    assert_eq!(output(1), output(1));
    assert_eq!(output(1).lines().count(), 15);
    assert!((2..10).any(|seed| output(seed) != output(1)));
    assert_eq!(
        json("run examples/philosophers -D meals=3 --seed 1")["output"],
        output(1)
    );
}

#[test]
fn bad_input_is_located_and_exits_with_2() {
    let scratch = Scratch::new();
    let with_body = |body: &str| {
        let text =
            format!("class APP create make feature\nother: separate APP\nmake do\n{body}\nend end");
        scratch.write("app.e", &text);
        scratch.run("check %/")
    };
    let empty = scratch.run("check %/");
    assert!(
        empty.status == 2 && empty.stderr.contains(scratch.path("").to_str().unwrap()),
        "{}",
        empty.stderr
    );
    for body in ["if then", "other := 1 + True", "other.make"] {
        let ran = with_body(body);
        assert!(
            ran.status == 2 && ran.stderr.contains("app.e:4:"),
            "{body}: {}",
            ran.stderr
        );
    }
    for (line, culprit) in [
        ("check no/such.e", "no/such.e"),
        ("check examples/ledger -D clerk=2", "clerk"),
        ("check -", "--from"),
    ] {
        let ran = scoopc(line);
        assert!(
            ran.status == 2 && ran.stderr.contains(culprit) && ran.stdout.is_empty(),
            "{line}: {}",
            ran.stderr
        );
    }
}
