//! `explore`: the whole state space, without partial-order reduction or symmetry.

use crate::check::for_search;
use crate::{Limits, Report, Search, Verdict};
use cranelift_entity::EntityRef;
use indicatif::HumanCount;
use scoopc_emit::dot_string;
use scoopc_ir::{Program, Runtime};
use scoopc_machine::{Machine, Steps, System};
use scoopc_search::{
    Checker, Limit, Monitor, Options, Outcome, Reduce, StateGraph, StateId, Statistics,
    TransitionSystem,
};
use std::fmt;
use std::io::{self, Write};

const MAX_DRAWN_STATES: usize = 500;

pub struct ExploreOptions {
    pub runtime: Runtime,
    /// Slice the program and fuse its steps.
    pub fuses: bool,
    pub max_depth: Option<u64>,
    pub jobs: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GraphFormat {
    Dot,
    /// Aldebaran's `.aut`.
    Aut,
    /// A page that draws it.
    Html,
}

impl ExploreOptions {
    /// Nothing is checked, so a false assertion raises an exception, as in a run.
    fn system<'p>(&self, program: &'p Program) -> System<'p> {
        let steps = if self.fuses {
            Steps::FusedWithoutRetries
        } else {
            Steps::Single
        };
        System::new(Machine::new(program, self.runtime, &[]), steps)
    }

    fn report(
        &self,
        program: &Program,
        statistics: Statistics,
        limit: Option<Limit>,
        limits: &Limits,
    ) -> Report {
        let verdict = if limit.is_none() {
            Verdict::Complete
        } else {
            Verdict::Unknown
        };
        let report = Report::of(vec![Search {
            runtime: self.runtime,
            kinds: Vec::new(),
            verdict,
            statistics,
        }]);
        match limit {
            Some(limit) => report.cut_short(program, &limit, limits),
            None => report,
        }
    }
}

/// Counts states, transitions and final states.
pub fn explore(program: &Program, options: &ExploreOptions, limits: &Limits) -> Report {
    let sliced = for_search(program, options.fuses);
    let system = options.system(&sliced);
    let ExploreOptions {
        max_depth, jobs, ..
    } = *options;
    let mut checker = Checker::new(
        &system,
        Options {
            finds_deadlocks: false,
            reduce: Reduce::Never,
            hunts: false,
            max_depth,
            jobs,
        },
    );
    let limit = match checker.run(limits) {
        Outcome::Incomplete(limit) => Some(limit),
        Outcome::Exhausted | Outcome::Violated(_) => None,
    };
    options.report(program, checker.statistics(), limit, limits)
}

/// [`explore`], and writes the graph if it is complete. State 0 is the initial one.
pub fn write_graph(
    program: &Program,
    options: &ExploreOptions,
    limits: &Limits,
    format: GraphFormat,
    out: &mut dyn Write,
) -> io::Result<Report> {
    let sliced = for_search(program, options.fuses);
    let system = options.system(&sliced);
    let mut graph = StateGraph::new(&system);
    let mut statistics = Statistics::default();
    let limit = expand_all(&mut graph, &mut statistics, options.max_depth, limits).err();
    if limit.is_none() {
        write_edges(&mut graph, |label| label.describe(&sliced), format, out)?;
    }
    Ok(options.report(program, statistics, limit, limits))
}

/// `explore` for a model that has no run-time models to choose from.
pub(crate) fn explore_system<S: TransitionSystem>(
    system: &S,
    describe: impl Fn(&S::Label) -> String,
    options: Options,
    limits: &Limits,
    graph: Option<(GraphFormat, &mut dyn Write)>,
) -> Result<Report, String> {
    let mut statistics = Statistics::default();
    let limit = if let Some((format, out)) = graph {
        let mut graph = StateGraph::new(system);
        let limit = expand_all(&mut graph, &mut statistics, options.max_depth, limits).err();
        if limit.is_none() {
            write_edges(&mut graph, describe, format, out)
                .map_err(|cause| format!("cannot write the graph: {cause}"))?;
        }
        limit
    } else {
        let hunts = false;
        let mut checker = Checker::new(system, Options { hunts, ..options });
        let outcome = checker.run(limits);
        statistics = checker.statistics();
        match outcome {
            Outcome::Incomplete(limit) => Some(limit),
            Outcome::Exhausted | Outcome::Violated(_) => None,
        }
    };
    Ok(Report {
        verdict: (limit.as_ref()).map_or(Verdict::Complete, |_| Verdict::Unknown),
        reason: limit.map(|limit| limits.explain(&limit)),
        states: statistics.states,
        transitions: statistics.transitions,
        final_states: statistics.final_states,
        ..Report::of(Vec::new())
    })
}

/// The line of a report about such a search, if there was one.
pub(crate) fn write_counts(report: &Report, f: &mut fmt::Formatter) -> fmt::Result {
    if report.states == 0 {
        return Ok(());
    }
    let [states, transitions] = [report.states, report.transitions].map(HumanCount);
    write!(f, "  explicit: {states} states, {transitions} transitions")?;
    if report.verdict == Verdict::Complete {
        write!(f, ", {} final", HumanCount(report.final_states))?;
    }
    writeln!(f)
}

pub(crate) fn expand_all<S: TransitionSystem>(
    graph: &mut StateGraph<S>,
    statistics: &mut Statistics,
    max_depth: Option<u64>,
    limits: &Limits,
) -> Result<(), Limit> {
    let (mut next, mut depth_end) = (0, 1);
    while next < graph.state_count() {
        if next == depth_end {
            (statistics.depth, depth_end) = (statistics.depth + 1, graph.state_count());
        }
        limits.poll()?;
        limits.progress(statistics);
        if max_depth.is_some_and(|max| statistics.depth > max) {
            return Err(Limit::Depth);
        }
        let edges = graph.edges(StateId::new(next)).to_vec();
        if let Some(reason) = edges.iter().find_map(|&edge| graph.unsupported(edge)) {
            return Err(Limit::Gap(reason.clone()));
        }
        statistics.states = graph.state_count() as u64;
        statistics.transitions += edges.len() as u64;
        statistics.final_states += u64::from(edges.is_empty());
        next += 1;
    }
    Ok(())
}

pub(crate) fn write_edges<S: TransitionSystem>(
    graph: &mut StateGraph<S>,
    describe: impl Fn(&S::Label) -> String,
    format: GraphFormat,
    out: &mut dyn Write,
) -> io::Result<()> {
    let count = graph.state_count();
    if format == GraphFormat::Html && count > MAX_DRAWN_STATES {
        let message =
            format!("the graph has {count} states, and a page draws at most {MAX_DRAWN_STATES}");
        return Err(io::Error::other(message));
    }
    match format {
        GraphFormat::Dot => writeln!(
            out,
            "digraph states {{\n  node [shape=circle];\n  0 [style=bold];"
        )?,
        GraphFormat::Aut => writeln!(out, "des (0, {}, {count})", graph.edge_count())?,
        GraphFormat::Html => {}
    }
    let (mut classes, mut drawn) = (Vec::new(), Vec::new());
    for source in 0..count {
        let edges = graph.edges(StateId::new(source)).to_vec();
        let (class, colour) = match edges
            .is_empty()
            .then(|| graph.busy(StateId::new(source)).next())
        {
            None => ("", None),
            Some(None) => ("final", Some("")),
            Some(Some(_)) => ("deadlock", Some(", color=red")),
        };
        match (format, colour) {
            (GraphFormat::Dot, Some(colour)) => {
                writeln!(out, "  {source} [shape=doublecircle{colour}];")?
            }
            (GraphFormat::Html, _) => classes.push(class),
            _ => {}
        }
        for (edge, target) in edges
            .iter()
            .filter_map(|&edge| Some((edge, edge.target?.index())))
        {
            let label = describe(graph.label(edge));
            match format {
                GraphFormat::Dot => writeln!(
                    out,
                    "  {source} -> {target} [label={}];",
                    dot_string(&label)
                )?,
                // The format has no escapes.
                GraphFormat::Aut => writeln!(
                    out,
                    "({source}, \"{}\", {target})",
                    label.replace(|c: char| c == '"' || c.is_control(), "'")
                )?,
                GraphFormat::Html => drawn.push((source, label, target)),
            }
        }
    }
    match format {
        GraphFormat::Dot => writeln!(out, "}}"),
        GraphFormat::Aut => Ok(()),
        GraphFormat::Html => crate::report::page::write_graph(&classes, &drawn, out),
    }
}
