//! A report as SARIF 2.1.0, for code scanning.

use crate::Report;
use indexmap::IndexMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use scoopc_engine::Verdict;
use scoopc_ir::{Kind, Position, Sources};
use serde_json::{Value, json};
use std::path::Path;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');
/// Services for code scanning refuse longer flows. The end of a trace is kept.
const MAX_STEPS: usize = 1_000;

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

fn location(position: &Position, text: &str) -> Value {
    let region = json!({"startLine": position.line.max(1), "startColumn": position.column.max(1)});
    json!({"physicalLocation": {"artifactLocation": {"uri": uri(&position.file)}, "region": region}, "message": message(text)})
}

impl Report {
    /// A violation is a result, with its trace as a code flow. An `unknown` is a notification.
    pub fn to_sarif(&self, sources: &Sources) -> Value {
        let kind = self.kind.filter(|_| self.verdict == Verdict::Violated);
        let rules =
            kind.map(|kind| json!({"id": kind.name(), "shortDescription": message(kind.name())}));
        let notification = (self.verdict == Verdict::Unknown)
            .then(|| json!({"level": "warning", "message": message(&self.headline())}));
        json!({
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {"name": "scoopc", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules)}},
                "invocations": [{
                    "executionSuccessful": notification.is_none(),
                    "toolExecutionNotifications": Vec::from_iter(notification),
                }],
                "results": Vec::from_iter(kind.map(|kind| self.result(kind, sources))),
                "properties": {"verdict": self.verdict, "proved": self.proved},
            }],
        })
    }

    fn result(&self, kind: Kind, sources: &Sources) -> Value {
        let waits = self.waits.iter().map(|wait| {
            (
                &wait.position,
                format!("{} waits {}", wait.processor, wait.waits),
            )
        });
        let last = self.trace.last().filter(|_| self.waits.is_empty());
        let mut places: Vec<_> = waits
            .chain(last.map(|step| {
                (
                    &step.position,
                    format!("{} {}", step.processor, step.action),
                )
            }))
            .take(MAX_STEPS)
            .collect();
        let file = sources
            .get(0)
            .map_or(String::new(), |file| file.name().clone());
        let start = Position {
            file,
            line: 1,
            column: 1,
        };
        if places.is_empty() {
            places.push((&start, "no single run shows it".to_owned()));
        }
        let (position, text) = &places[0];
        let related = places[1..]
            .iter()
            .map(|(position, text)| location(position, text));
        let mut result = json!({
            "ruleId": kind.name(),
            "level": "error",
            "message": message(&format!("{}: {text}", self.headline())),
            "locations": [location(position, text)],
            "relatedLocations": Vec::from_iter(related),
        });
        let mut flows = IndexMap::<&str, Vec<Value>>::new();
        for (order, step) in self
            .trace
            .iter()
            .enumerate()
            .skip(self.trace.len().saturating_sub(MAX_STEPS))
        {
            let visit = json!({"executionOrder": order + 1, "location": location(&step.position, &step.action)});
            flows.entry(&step.processor).or_default().push(visit);
        }
        if !flows.is_empty() {
            let flows = flows
                .into_iter()
                .map(|(name, visits)| json!({"id": name, "locations": visits}));
            result["codeFlows"] = json!([{"threadFlows": Vec::from_iter(flows)}]);
        }
        result
    }
}
