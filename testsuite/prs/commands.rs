//! The commands on services.

use crate::support::Scratch;

const PAPER: &str = "examples/services/paper";

#[test]
fn a_report_has_terms_lines_waits_and_a_cactus() {
    let ran = Scratch::new().run("check examples/services/hidden_deadlock.svc --engine prs");
    assert_eq!(ran.status, 1);
    let parts = [
        "hidden_deadlock.svc:7   forks job",
        "waits in report (hidden_deadlock.svc:13) to sync with job",
        "  [ r_job ]\n  └─ [ report_2 ] then r_main\n",
    ];
    for part in parts {
        assert!(ran.stdout.contains(part), "{part}\n{}", ran.stdout);
    }
}

#[test]
fn evidence_replays_and_tampering_shows() {
    let scratch = Scratch::new();
    for question in ["", "--engine explicit", "--target a.q_a4"] {
        let checked = scratch.json(&format!("check {PAPER} {question} --evidence %/e.json"));
        let replayed = scratch.json(&format!("run {PAPER} --replay %/e.json"));
        assert_eq!(replayed["verdict"], "violated");
        assert_eq!(checked["trace"], replayed["trace"]);
        let validate = |input| {
            scratch
                .run(&format!("validate {input} --evidence %/e.json"))
                .status
        };
        assert_eq!(
            [PAPER, "examples/services/crawler.svc"].map(validate),
            [0, 2]
        );
        let mut evidence: serde_json::Value = scratch.read("e.json").parse().unwrap();
        evidence["claims"][0]["content"]["derivation"]
            .as_array_mut()
            .unwrap()
            .pop();
        scratch.write("e.json", &evidence.to_string());
        assert_eq!(validate(PAPER), 1);
    }
}

#[test]
fn exports_are_inputs() {
    let scratch = Scratch::new();
    let formats = [
        ("prs", "prs"),
        ("tina", "net"),
        ("mist", "spec"),
        ("pnml", "pnml"),
        ("mdrp", "tts"),
    ];
    for (format, ending) in formats {
        let line = format!("compile {PAPER} --to {format} --target q_1 -o %/out.{ending}");
        assert_eq!(scratch.run(&line).status, 0, "{format}");
        assert_eq!(
            scratch.json(&format!("check %/out.{ending}"))["verdict"],
            "violated"
        );
    }
    assert!(scratch.read("out.prs").contains("q_a6 || r_b -> r_a\n"));
}

#[test]
fn a_program_is_exported_but_gets_no_verdict_from_its_abstraction() {
    let scratch = Scratch::new();
    let rules = scratch.run("compile examples/philosophers --to prs").stdout;
    assert!(rules.contains("|| ") && rules.contains("i_PHILOSOPHER_"));
    scratch.write("p.prs", &rules);
    assert_eq!(scratch.run("compile %/p.prs --to tina").status, 0);
    assert_eq!(
        scratch
            .run("check examples/philosophers --engine prs")
            .status,
        2
    );
}

#[test]
fn general_rules_are_searched() {
    let finite = "init: (a || b).c.d\nfinal: e\n(a || b).c.d -> e\n";
    let endless = "init: a.b.c\na.b.c -> a.b.c.c\nx -> y\n";
    let scratch = Scratch::with(&[("finite.prs", finite), ("endless.prs", endless)]);
    let answer = |line: &str| {
        let report = scratch.json(line);
        format!("{} {}", report["verdict"], report["engine"]).replace('"', "")
    };
    assert_eq!(answer("check %/finite.prs"), "safe explicit");
    assert_eq!(answer("check %/finite.prs --target e"), "violated explicit");
    assert_eq!(answer("check %/endless.prs"), "unknown explicit");
    assert_eq!(answer("check %/endless.prs --target y"), "safe cover");
    assert_eq!(answer("run %/finite.prs"), "complete run");
    assert_eq!(scratch.json("explore %/finite.prs")["states"], 2);
    assert_eq!(scratch.run("check %/finite.prs --target z").status, 2);
}
