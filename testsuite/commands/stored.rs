//! Files that a release has written open in every later one.
//!
//! `version_1/stored` holds them, beside the sources that they were made from. `evidence.json` and
//! `programs.json` list them with what that release said of each. None of these files may change.

use crate::support::Scratch;
use crate::{json, scoopc};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

const FOLDER: &str = "testsuite/commands/version_1";

#[derive(Deserialize)]
struct StoredEvidence {
    name: String,
    /// The input's path, and the options that a replay needs.
    input: String,
    shows: String,
    replay: Option<Replay>,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Replay {
    verdict: Value,
    kind: Value,
    /// The place of the last step, unless the run ends in waits.
    ends_at: Option<String>,
    waits: Vec<String>,
    has_loop: bool,
}

#[derive(Deserialize)]
struct StoredProgram {
    name: String,
    verdict: Value,
    kind: Value,
}

fn listed<T: DeserializeOwned>(list: &str) -> Vec<T> {
    serde_json::from_slice(&std::fs::read(format!("{FOLDER}/{list}")).unwrap()).unwrap()
}

impl Replay {
    fn of(report: &Value) -> Replay {
        let place = |step: &Value| {
            let file = step["file"].as_str().unwrap().rsplit('/').next().unwrap();
            format!("{file}:{}", step["line"])
        };
        let mut waits = Vec::from_iter(report["waits"].as_array().unwrap().iter().map(place));
        waits.sort();
        let last_step = report["trace"].as_array().unwrap().last();
        Replay {
            verdict: report["verdict"].clone(),
            kind: report["kind"].clone(),
            ends_at: last_step.filter(|_| waits.is_empty()).map(place),
            waits,
            has_loop: !report["loop_start"].is_null(),
        }
    }
}

/// Holds the stored evidence whose name has this prefix to its record.
fn assert_evidence_opens(prefix: &str) {
    let mut all: Vec<StoredEvidence> = listed("evidence.json");
    all.retain(|stored| stored.name.starts_with(prefix));
    assert!(!all.is_empty());
    for stored in all {
        let StoredEvidence { name, input, .. } = &stored;
        let file = format!("{FOLDER}/stored/{name}.json");
        let input = format!("{FOLDER}/{input}");
        let validated = scoopc(&format!("validate --evidence {file} {input}"));
        assert_eq!(
            (validated.status, validated.stdout.trim()),
            (0, &*format!("the evidence stands: {}", stored.shows)),
            "{name}: {}",
            validated.stderr
        );
        if let Some(expected) = &stored.replay {
            let replayed = scoopc(&format!("run --json --replay {file} {input}"));
            let report = serde_json::from_str(&replayed.stdout)
                .unwrap_or_else(|_| panic!("{name}: {}", replayed.stderr));
            assert_eq!(Replay::of(&report), *expected, "{name}");
        }
    }
}

#[test]
fn evidence_about_c_opens() {
    assert_evidence_opens("c_");
}

#[test]
fn a_schedule_whose_counts_no_longer_fit_is_found_again() {
    let scratch = Scratch::new();
    let path = scratch.path("run.json");
    let input = "examples/c/transfer.c --evidence %/run.json";
    assert_eq!(scratch.run(&format!("check {input}")).status, 1);
    let mut evidence: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    evidence["claims"][0]["content"]["schedule"]["turns"][0]["edges"] = 1.into();
    let validate = |evidence: &Value| {
        std::fs::write(&path, evidence.to_string()).unwrap();
        scratch.run(&format!("validate {input}")).status
    };
    assert_eq!(validate(&evidence), 1, "this release holds to its counts");
    evidence["claims"][0]["content"]["release"] = "another".into();
    assert_eq!(validate(&evidence), 0);
}

#[test]
fn evidence_about_scoop_opens() {
    assert_evidence_opens("scoop_");
    let line =
        "validate testsuite/scoop/passive_region.e --evidence testsuite/commands/evidence_1.json";
    assert_eq!(scoopc(line).status, 0);
}

#[test]
fn evidence_about_nets_services_and_lmntal_opens() {
    for prefix in ["net_", "services_", "prs_", "lmntal_"] {
        assert_evidence_opens(prefix);
    }
}

#[test]
fn programs_in_text_keep_their_verdicts() {
    for stored in listed::<StoredProgram>("programs.json") {
        let line = format!("check {FOLDER}/stored/{}.ir", stored.name);
        assert_eq!(json(&line)["verdict"], stored.verdict, "{line}");
        // A program may have violations of several kinds, and any of them may be found first.
        if let Some(kind) = stored.kind.as_str() {
            let report = json(&format!("{line} --property {kind}"));
            assert_eq!(report["kind"], kind, "{line}");
        }
    }
    let report = json("check testsuite/commands/program_1.ir");
    assert_eq!(report["kind"], "deadlock");
}
