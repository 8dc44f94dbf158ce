//! Self-contained HTML pages. Their scripts get all text as data, and never as markup.

use crate::Report;
use codespan_reporting::files::Files;
use scoopc_engine::{LabelledGraph, StateClass};
use scoopc_ir::{Position, Sources};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{self, Write};

const MAX_STATES: usize = 500;
/// A longer trace is drawn by its start and its end.
const FIRST_STEPS: usize = 200;
const LAST_STEPS: usize = 800;
const MAX_WAITS: usize = 200;
/// The lines that are quoted before and after that of a step, and the characters of each.
const CONTEXT: u32 = 7;
const MAX_LINE_LENGTH: usize = 400;

fn write_page(script: &str, data: &Value, out: &mut dyn Write) -> io::Result<()> {
    // Without `<`, nothing can end the element that holds the data.
    let data = data.to_string().replace('<', "\\u003c");
    write!(
        out,
        include_str!("frame.html"),
        style = include_str!("style.css"),
        data = data,
        shared = include_str!("shared.js"),
        script = script
    )
}

pub(crate) fn is_page(text: &str) -> bool {
    text.starts_with("<!") && text.contains("<title>scoopc</title>")
}

pub(crate) fn write_graph(graph: &LabelledGraph, out: &mut dyn Write) -> io::Result<()> {
    let count = graph.states.len();
    if count > MAX_STATES {
        let message =
            format!("the graph has {count} states, and a page draws at most {MAX_STATES}");
        return Err(io::Error::other(message));
    }
    let class = |state: &StateClass| match state {
        StateClass::Inner => "",
        StateClass::Final => "final",
        StateClass::Deadlock => "deadlock",
    };
    let states = Vec::from_iter(graph.states.iter().map(class));
    let data = json!({"states": states, "edges": Vec::from_iter(graph.edges())});
    write_page(include_str!("graph.js"), &data, out)
}

/// The lines around these places, by file and number.
fn excerpts<'p>(
    places: impl Iterator<Item = &'p Position>,
    sources: &Sources,
) -> BTreeMap<&'p str, BTreeMap<u32, String>> {
    let ids: BTreeMap<&str, usize> = (0..)
        .map_while(|id| Some((&sources.get(id).ok()?.name()[..], id)))
        .collect();
    let mut files = BTreeMap::<&str, BTreeMap<u32, String>>::new();
    for place in places {
        let line = |number: u32| {
            let id = *ids.get(&place.file[..])?;
            let range = sources
                .line_range(id, number.checked_sub(1)? as usize)
                .ok()
                .filter(|range| !range.is_empty())?;
            Some((
                number,
                sources.source(id).ok()?[range]
                    .trim_end()
                    .chars()
                    .take(MAX_LINE_LENGTH)
                    .collect(),
            ))
        };
        let numbers = place.line.saturating_sub(CONTEXT)..=place.line.saturating_add(CONTEXT);
        files
            .entry(&place.file)
            .or_default()
            .extend(numbers.filter_map(line));
    }
    files
}

impl Report {
    /// The trace as a sequence diagram, beside the lines of `sources` that it passes.
    pub fn write_html(&self, sources: &Sources, out: &mut dyn Write) -> io::Result<()> {
        let hidden = FIRST_STEPS..self.trace.len().saturating_sub(LAST_STEPS);
        let steps: Vec<_> = self
            .trace
            .iter()
            .enumerate()
            .filter(|&(index, _)| !hidden.contains(&index))
            .collect();
        let waits = &self.waits[..self.waits.len().min(MAX_WAITS)];
        let places = steps
            .iter()
            .map(|(_, step)| &step.position)
            .chain(waits.iter().map(|wait| &wait.position));
        let data = json!({
            "verdict": self.verdict,
            "headline": self.headline(),
            "text": self.to_string(),
            "steps": steps,
            "loopStart": self.loop_start,
            "waits": waits,
            "files": excerpts(places, sources),
        });
        write_page(include_str!("trace.js"), &data, out)
    }
}
