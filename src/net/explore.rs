//! `explore` for nets.

use super::check::system_of;
use super::{CheckOptions, Model, Summary};
use crate::explore::{expand_all, write_edges};
use crate::{GraphFormat, Limits, Report, Verdict};
use scoopc_cover::evidence::Step;
use scoopc_search::{Checker, Outcome, StateGraph, Statistics};
use std::io::Write;

/// Counts the reachable markings, and writes their graph if it is asked for and complete.
pub fn explore(
    Model { net, .. }: &Model,
    options: &CheckOptions,
    limits: &Limits,
    graph: Option<(GraphFormat, &mut dyn Write)>,
) -> Result<Report, String> {
    let (system, mut statistics) = (system_of(net)?, Statistics::default());
    let limit = if let Some((format, out)) = graph {
        let mut graph = StateGraph::new(&system);
        let limit = expand_all(&mut graph, &mut statistics, options.max_depth, limits).err();
        if limit.is_none() {
            let describe =
                |step: &Option<Step>| step.iter().map(|s| net.label(s.transition)).collect();
            write_edges(&mut graph, describe, format, out)
                .map_err(|cause| format!("cannot write the graph: {cause}"))?;
        }
        limit
    } else {
        let mut checker = Checker::new(&system, options.search(false));
        let outcome = checker.run(limits);
        statistics = checker.statistics();
        match outcome {
            Outcome::Incomplete(limit) => Some(limit),
            Outcome::Exhausted | Outcome::Violated(_) => None,
        }
    };
    Ok(Report {
        verdict: limit
            .as_ref()
            .map_or(Verdict::Complete, |_| Verdict::Unknown),
        reason: limit.map(|limit| limits.explain(&limit)),
        states: statistics.states,
        transitions: statistics.transitions,
        final_states: statistics.final_states,
        net: Some(Summary::of(net)),
        ..Report::of(Vec::new())
    })
}
