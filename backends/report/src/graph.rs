//! State graphs, for other tools and for people.

use crate::{Report, page};
use scoopc_emit::dot_string;
use scoopc_engine::{Extent, LabelledGraph, StateClass};
use std::io::{self, Write};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GraphFormat {
    Dot,
    /// Aldebaran's `.aut`.
    Aut,
    /// A page that draws it.
    Html,
}

impl GraphFormat {
    /// What an exploration must keep for it.
    pub fn extent(self) -> Extent {
        match self {
            GraphFormat::Dot | GraphFormat::Aut => Extent::Graph,
            GraphFormat::Html => Extent::Contents(page::MAX_STATES),
        }
    }
    pub fn of_name(path: &Path) -> GraphFormat {
        match path
            .extension()
            .unwrap_or_default()
            .to_ascii_lowercase()
            .to_str()
        {
            Some("aut") => GraphFormat::Aut,
            Some("html" | "htm") => GraphFormat::Html,
            _ => GraphFormat::Dot,
        }
    }
}

/// A page also has the report of the exploration.
pub fn write_graph(
    graph: &LabelledGraph,
    report: &Report,
    format: GraphFormat,
    out: &mut dyn Write,
) -> io::Result<()> {
    match format {
        GraphFormat::Dot => write_dot(graph, out),
        GraphFormat::Aut => write_aut(graph, out),
        GraphFormat::Html => page::write_graph(graph, report, out),
    }
}

fn write_dot(graph: &LabelledGraph, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "digraph states {{\n  node [shape=circle];\n  0 [style=bold];"
    )?;
    for (state, class) in graph.states.iter().enumerate() {
        match class {
            StateClass::Inner => {}
            StateClass::Final => writeln!(out, "  {state} [shape=doublecircle];")?,
            StateClass::Deadlock => writeln!(out, "  {state} [shape=doublecircle, color=red];")?,
        }
    }
    for (source, label, target) in graph.edges() {
        writeln!(out, "  {source} -> {target} [label={}];", dot_string(label))?;
    }
    writeln!(out, "}}")
}

fn write_aut(graph: &LabelledGraph, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "des (0, {}, {})",
        graph.edges().len(),
        graph.states.len()
    )?;
    for (source, label, target) in graph.edges() {
        // The format has no escapes.
        let label = label.replace(
            |character: char| character == '"' || character.is_control(),
            "'",
        );
        writeln!(out, "({source}, \"{label}\", {target})")?;
    }
    Ok(())
}
