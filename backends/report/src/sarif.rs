//! A report as SARIF 2.1.0, for code scanning.

use crate::quote::Quoter;
use crate::rules::rule;
use crate::snippet::capitalised;
use crate::{Finding, Report};
use indexmap::{IndexMap, IndexSet};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use scoopc_engine::Verdict;
use scoopc_ir::{Kind, Position, StackFrame};
use serde_json::{Value, json};
use std::path::Path;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');
/// Services for code scanning refuse longer flows. The end of a trace is kept.
const MAX_STEPS: usize = 1_000;
const MAX_PARTICIPANTS: usize = 100;

pub(crate) fn is_log(text: &str) -> bool {
    serde_json::from_str(text)
        .is_ok_and(|log: Value| log["runs"][0]["tool"]["driver"]["name"] == "scoopc")
}

/// Relative where the file is in the working folder, which is how scanners match it.
fn uri(file: &str) -> String {
    let folder = std::env::current_dir().unwrap_or_default();
    let path = Path::new(file)
        .strip_prefix(folder)
        .unwrap_or(Path::new(file));
    let scheme = if path.is_absolute() { "file://" } else { "" };
    format!(
        "{scheme}{}",
        utf8_percent_encode(&path.to_string_lossy(), RESERVED)
    )
}

/// In SARIF's messages, brackets make links and braces placeholders.
fn message(text: &str) -> Value {
    let escaped = text
        .replace('[', "\\[")
        .replace(']', "\\]")
        .replace('{', "{{")
        .replace('}', "}}");
    json!({"text": escaped})
}

fn location(position: &Position, text: &str, quoter: &Quoter) -> Value {
    let line = position.line.max(1);
    let region = json!({
        "startLine": line, "startColumn": position.column.max(1), "endLine": line, "endColumn": quoter.end_column(position),
    });
    json!({"physicalLocation": {"artifactLocation": {"uri": uri(&position.file)}, "region": region}, "message": message(text)})
}

fn describe_rule(kind: Kind) -> Value {
    let rule = rule(kind);
    let (_article, title) = rule
        .title
        .split_once(' ')
        .filter(|it| matches!(it.0, "a" | "an"))
        .unwrap_or(("", rule.title));
    json!({
        "id": kind.name(),
        "shortDescription": {"text": capitalised(title)},
        "fullDescription": {"text": rule.description},
        "help": {"text": rule.help},
        "defaultConfiguration": {"level": "error"},
        "properties": {"precision": "very-high"},
    })
}

fn stack(title: &str, frames: &[StackFrame], quoter: &Quoter) -> Value {
    let frames = frames
        .iter()
        .map(|frame| json!({"location": location(&frame.position, &frame.function, quoter)}));
    json!({"message": message(title), "frames": Vec::from_iter(frames)})
}

fn result(finding: &Finding, rule_index: Option<usize>, quoter: &Quoter) -> Value {
    let mut places = IndexSet::<(&Position, String)>::new();
    let parties = finding
        .principals()
        .into_iter()
        .chain(&finding.participants);
    places.extend(
        parties
            .take(MAX_PARTICIPANTS)
            .map(|party| (&party.position, finding.describe(party))),
    );
    let mut sentences = vec![capitalised(&finding.message) + "."];
    sentences.extend(
        places
            .iter()
            .take(4)
            .map(|(position, text)| format!("{}: {text}", position.short())),
    );
    let text = [sentences, finding.notes()].concat().join("\n");
    let first_file = quoter
        .sources
        .get(0)
        .map_or(String::new(), |file| file.name().clone());
    let start = Position {
        file: first_file,
        line: 1,
        column: 1,
    };
    if places.is_empty() {
        places.insert((&start, "no single run shows it".to_owned()));
    }
    let mut stacks = IndexMap::<&str, &[StackFrame]>::new();
    stacks.extend(
        finding
            .participants
            .iter()
            .take(MAX_PARTICIPANTS)
            .map(|party| (&party.processor[..], &party.state.stack[..])),
    );
    if let Some(object) = &finding.object {
        for (event, frames) in [
            ("the block is allocated", &object.allocated_at),
            ("the block is freed", &object.freed_at),
        ] {
            places.extend(
                frames
                    .first()
                    .map(|frame| (&frame.position, event.to_owned())),
            );
            stacks.insert(event, frames);
        }
    }
    stacks.retain(|_, frames| !frames.is_empty());
    let mut locations = places
        .iter()
        .map(|(position, text)| location(position, text, quoter));
    json!({
        "ruleId": finding.kind.name(),
        "ruleIndex": rule_index,
        "level": "error",
        "message": message(&text),
        "locations": Vec::from_iter(locations.next()),
        "relatedLocations": Vec::from_iter(locations),
        "stacks": Vec::from_iter(stacks.iter().map(|(title, frames)| stack(title, frames, quoter))),
        // GitHub matches alerts by this key alone.
        "partialFingerprints": {"primaryLocationLineHash": format!("{}:1", finding.fingerprint)},
    })
}

impl Report {
    /// Each finding is a result, and the first has the trace as a code flow. An `unknown` is a
    /// notification.
    pub fn to_sarif(&self) -> Value {
        let quoter = &Quoter::new(&self.sources);
        let kinds = IndexSet::<Kind>::from_iter(self.findings.iter().map(|finding| finding.kind));
        let mut results = Vec::from_iter(
            self.findings
                .iter()
                .map(|it| result(it, kinds.get_index_of(&it.kind), quoter)),
        );
        if let Some(first) = results.first_mut().filter(|_| !self.trace.is_empty()) {
            first["codeFlows"] = json!([{"threadFlows": self.thread_flows(quoter)}]);
        }
        let notification = (self.verdict == Verdict::Unknown)
            .then(|| json!({"level": "warning", "message": message(&self.headline())}));
        let rules = Vec::from_iter(kinds.into_iter().map(describe_rule));
        json!({
            "$schema": SCHEMA,
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {"name": "scoopc", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
                "invocations": [{
                    "executionSuccessful": notification.is_none(),
                    "toolExecutionNotifications": Vec::from_iter(notification),
                }],
                "columnKind": "unicodeCodePoints",
                "results": results,
                "properties": {
                    "verdict": self.verdict, "proved": self.proved, "input": self.input, "assumptions": self.assumptions,
                    "unreached": self.unreached, "notRun": self.not_run,
                    "coverage": self.coverage, "advice": self.advice, "setAside": self.set_aside.len(),
                },
            }],
        })
    }

    fn thread_flows(&self, quoter: &Quoter) -> Vec<Value> {
        let mut flows = IndexMap::<&str, Vec<Value>>::new();
        for (order, step) in self
            .trace
            .iter()
            .enumerate()
            .skip(self.trace.len().saturating_sub(MAX_STEPS))
        {
            let visit = json!({"executionOrder": order + 1, "location": location(&step.position, &step.action, quoter)});
            flows.entry(&step.processor).or_default().push(visit);
        }
        flows
            .into_iter()
            .map(|(name, visits)| json!({"id": name, "locations": visits}))
            .collect()
    }
}
