//! Self-contained HTML pages. Their scripts get all text as data, and never as markup.

use crate::Report;
use crate::quote::Quoter;
use scoopc_engine::{LabelledGraph, Picture, StateClass};
use scoopc_ir::Position;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

pub(crate) const MAX_STATES: usize = 500;
/// A longer trace is drawn by its start and its end.
const FIRST_STEPS: usize = 200;
const LAST_STEPS: usize = 800;
const MAX_WAITS: usize = 1_000;
/// The lines that are quoted before and after each place, and the characters of each.
const CONTEXT: u32 = 40;
const MAX_LINE_LENGTH: usize = 400;

const REPORT_SCRIPTS: &[&str] = &[
    include_str!("source.js"),
    include_str!("waits.js"),
    include_str!("findings.js"),
    include_str!("trace.js"),
];

fn write_page(scripts: &[&str], data: &Value, out: &mut dyn Write) -> io::Result<()> {
    // Without `<`, nothing can end the element that holds the data.
    let data = data.to_string().replace('<', "\\u003c");
    write!(
        out,
        include_str!("frame.html"),
        style = include_str!("style.css"),
        data = data,
        shared = include_str!("shared.js"),
        script = scripts.join("\n")
    )
}

pub(crate) fn is_page(text: &str) -> bool {
    text.starts_with("<!") && text.contains("<title>scoopc</title>")
}

pub(crate) fn write_graph(
    graph: &LabelledGraph,
    report: &Report,
    out: &mut dyn Write,
) -> io::Result<()> {
    let count = graph.states.len();
    if count > MAX_STATES {
        let message =
            format!("the graph has {count} states, and a page draws at most {MAX_STATES}");
        return Err(io::Error::other(message));
    }
    let state = |(index, class): (usize, &StateClass)| {
        let Picture { lines, is_failing } = graph.pictures.get(index).cloned().unwrap_or_default();
        let class = match class {
            _ if is_failing => "failing",
            StateClass::Inner => "",
            StateClass::Final => "final",
            StateClass::Deadlock => "deadlock",
        };
        json!({"class": class, "contents": lines})
    };
    let states = Vec::from_iter(graph.states.iter().enumerate().map(state));
    let data = json!({"text": report.to_string(), "states": states, "edges": Vec::from_iter(graph.edges())});
    write_page(&[include_str!("graph.js")], &data, out)
}

/// The lines around these places, by file and number.
fn excerpts<'p>(
    places: impl Iterator<Item = &'p Position>,
    quoter: &Quoter,
) -> BTreeMap<&'p str, BTreeMap<u32, String>> {
    let mut files = BTreeMap::<&str, BTreeMap<u32, String>>::new();
    for (file, line) in BTreeSet::from_iter(places.map(|place| (&place.file[..], place.line))) {
        let quote = |number| {
            Some((
                number,
                quoter
                    .line(file, number)?
                    .text
                    .chars()
                    .take(MAX_LINE_LENGTH)
                    .collect(),
            ))
        };
        let numbers = line.saturating_sub(CONTEXT)..=line.saturating_add(CONTEXT);
        files
            .entry(file)
            .or_default()
            .extend(numbers.filter_map(quote));
    }
    files
}

impl Report {
    /// The text report, and the trace as a sequence diagram beside the lines that it passes.
    pub fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        let hidden = FIRST_STEPS..self.trace.len().saturating_sub(LAST_STEPS);
        let steps = Vec::from_iter(
            self.trace
                .iter()
                .enumerate()
                .filter(|(index, _)| !hidden.contains(index)),
        );
        let waits = &self.waits[..self.waits.len().min(MAX_WAITS)];
        let mut findings = self.findings.clone();
        findings.retain(|finding| finding.is_diagnosed);
        findings
            .iter_mut()
            .for_each(|finding| finding.participants.truncate(MAX_WAITS));
        let objects = findings.iter().flat_map(|finding| &finding.object);
        let stacks = (findings
            .iter()
            .flat_map(|finding| &finding.participants)
            .flat_map(|party| &party.state.stack))
        .chain(objects.flat_map(|object| object.allocated_at.iter().chain(&object.freed_at)));
        let places = (steps.iter().map(|(_, step)| &step.position))
            .chain(waits.iter().map(|wait| &wait.position))
            .chain(stacks.map(|frame| &frame.position));
        let data = json!({
            "verdict": self.verdict,
            "headline": self.headline(),
            "text": self.to_string(),
            "findings": findings,
            "steps": steps,
            "loopStart": self.loop_start,
            "waits": waits,
            "files": excerpts(places, &Quoter::new(&self.sources)),
        });
        write_page(REPORT_SCRIPTS, &data, out)
    }
}
