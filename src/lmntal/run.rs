//! `run` and `explore` for LMNtal programs, and what a report says of one.

use super::{Model, Subject};
use crate::explore::{explore_system, write_counts};
use crate::{Diagnostic, GraphFormat, Limits, Report, Sources, Verdict};
use scoopc_rewrite::{Execution, RuleLabel, Shared, StateSpace, Sweep};
use scoopc_search::{Limit, Monitor, Options, Statistics};
use serde::Serialize;
use std::fmt::{self, Formatter};
use std::io::Write;

/// A line of a trace shows this many characters of its graph.
const MAX_WIDTH: usize = 400;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Summary {
    /// The initial graph and that after each step of the trace; after a run, only the last.
    pub graphs: Vec<String>,
    /// The rules that a run has applied.
    pub steps: Option<u64>,
}

impl Summary {
    pub(super) fn abridge(graph: &str) -> String {
        match graph.char_indices().nth(MAX_WIDTH) {
            Some((end, _)) => format!("{} …", &graph[..end]),
            None => graph.to_owned(),
        }
    }

    pub(crate) fn write_start(&self, f: &mut Formatter) -> fmt::Result {
        let first = self.graphs.first().filter(|_| self.steps.is_none());
        first.map_or(Ok(()), |graph| {
            writeln!(f, "\nFrom {}", Summary::abridge(graph))
        })
    }

    pub(crate) fn write_end(&self, report: &Report, f: &mut Formatter) -> fmt::Result {
        if let [_, .., last] = &self.graphs[..] {
            writeln!(f, "\nThe last graph:\n  {last}")?;
        }
        if report.states > 0 {
            writeln!(f)?;
        }
        write_counts(report, f)
    }
}

fn report(limit: Option<Limit>, summary: Summary, limits: &Limits) -> Report {
    Report {
        verdict: limit
            .as_ref()
            .map_or(Verdict::Complete, |_| Verdict::Unknown),
        reason: limit.map(|limit| limits.explain(&limit)),
        lmntal: Some(summary),
        ..Report::of(Vec::new())
    }
}

/// Counts the reachable graphs, and writes the state graph if it is asked for and complete.
pub fn explore(
    model: &Model,
    max_depth: Option<u64>,
    limits: &Limits,
    graph: Option<(GraphFormat, &mut dyn Write)>,
) -> Result<Report, String> {
    let mut space = match StateSpace::new(model.rewriter(limits), limits) {
        Ok(space) => space,
        Err(limit) => return Ok(report(Some(limit), Summary::default(), limits)),
    };
    if graph.is_some() {
        let describe = |(_, rule): &(u32, RuleLabel)| match rule.name.as_str() {
            "" => format!("line {}", model.position(rule.place).line),
            name => name.to_owned(),
        };
        let options = Options {
            max_depth,
            ..Options::default()
        };
        let explored = explore_system(
            &Shared::new(&mut space, limits),
            describe,
            options,
            limits,
            graph,
        );
        let lmntal = Some(Summary::default());
        return explored.map(|report| Report { lmntal, ..report });
    }
    let (mut statistics, stops_at_final) = (Statistics::default(), false);
    let swept = space.sweep(
        Sweep {
            stops_at_final,
            max_depth,
        },
        &mut statistics,
        limits,
    );
    Ok(Report {
        states: statistics.states,
        transitions: statistics.transitions,
        final_states: statistics.final_states,
        ..report(swept.err(), Summary::default(), limits)
    })
}

/// Rewrites until no rule applies. Seed 0 takes the rules in order, and any other picks each step
/// at random. `subject` is what the module `input` gives access to.
pub fn run(
    model: &Model,
    seed: u64,
    subject: Option<&Subject>,
    limits: &Limits,
    sources: &mut Sources,
) -> Result<Report, Vec<Diagnostic>> {
    let rewriter = match subject {
        Some(Subject::Lmntal(guest)) => guest
            .rewriter(limits)
            .host(&model.program, limits)
            .map_err(|e| vec![*e])?,
        _ => Ok(model.rewriter(limits)),
    };
    let start = if seed == 0 {
        Execution::start
    } else {
        Execution::start_stepwise
    };
    let mut summary = Summary {
        steps: Some(0),
        ..Summary::default()
    };
    let ending = match rewriter.and_then(|rewriter| start(rewriter, limits)) {
        Err(limit) => Err(limit),
        Ok(mut execution) => {
            let ending = match subject {
                _ if seed != 0 => wander(&mut execution, seed, limits),
                None => execution.run(None, limits),
                Some(subject) => subject.serve(limits, sources, |source| {
                    execution.run(Some(source), limits)
                })?,
            };
            summary.steps = Some(execution.steps);
            // A graph that has filled the memory is too large to print.
            summary
                .graphs
                .extend(ending.is_ok().then(|| execution.show()));
            ending
        }
    };
    Ok(Report {
        engine: "run",
        ..report(ending.err(), summary, limits)
    })
}

fn wander(execution: &mut Execution, seed: u64, limits: &Limits) -> Result<(), Limit> {
    let mut random = fastrand::Rng::with_seed(seed);
    while let count @ 1.. = execution.choices()? {
        limits.poll()?;
        execution.take(random.usize(..count))?;
    }
    Ok(())
}
