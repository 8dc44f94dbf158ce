//! A run in a form that can be stored, and replayed on a graph that is rewritten in place.

use crate::model::truths;
use crate::rewriter;
use scoopc_engine::{Claim, Content, Details, GraphInput, Limits, Query, Rejection, Run, RunEnd};
use scoopc_ir::{Kind, Step, Trace};
use scoopc_rewrite::Execution;
use scoopc_search::Monitor;
use scoopc_temporal::Property;
use serde::{Deserialize, Serialize};
use serde_json::json;

/// A line of a trace shows this many characters of its graph.
const MAX_WIDTH: usize = 400;

#[derive(Serialize, Deserialize)]
pub(crate) struct GraphRun {
    /// Each step, by its number among those that are possible.
    pub choices: Vec<usize>,
    /// The steps from here on repeat for ever. If there are none, the state is final.
    pub loop_start: Option<usize>,
}

impl Content for GraphRun {
    const TYPE: &str = "graph-run";
}

pub fn describe() -> Details {
    Details::default().with_section("lmntal", json!({"graphs": [], "steps": null}))
}

fn abridge(graph: &str) -> String {
    match graph.char_indices().nth(MAX_WIDTH) {
        Some((end, _)) => format!("{} …", &graph[..end]),
        None => graph.to_owned(),
    }
}

fn require(holds: bool, fault: &str) -> Result<(), Rejection> {
    holds
        .then_some(())
        .ok_or_else(|| Rejection::Wrong(fault.to_owned()))
}

pub fn replay(
    input: &GraphInput,
    query: &Query,
    claim: &Claim,
    limits: &Limits,
) -> Result<Run, Rejection> {
    let GraphRun {
        choices,
        loop_start,
    } = claim.read()?;
    let property = query.property_of(claim)?;
    let atoms = property.map_or(&[][..], Property::atoms);
    let mut execution = Execution::start_stepwise(rewriter(input, limits), limits)?;
    let (mut graphs, mut trace) = (vec![execution.show()], Trace::default());
    let (mut word, mut looped) = (Vec::new(), None);
    for (index, &choice) in choices.iter().enumerate() {
        limits.poll()?;
        if loop_start == Some(index) {
            looped = Some(execution.bag());
        }
        word.push(truths(atoms, &execution.valuation()?, false).collect());
        let missing = || Rejection::Wrong(format!("step {} is not possible", index + 1));
        let rule = execution.take(choice)?.ok_or_else(missing)?;
        let graph = execution.show();
        trace.steps.push(Step {
            processor: rule.name,
            position: input.position(rule.place),
            action: format!("⇒ {}", abridge(&graph)),
            ..Step::default()
        });
        graphs.push(graph);
    }
    if let Some(bag) = looped {
        require(execution.bag() == bag, "the cycle does not close")?;
    }
    if property.is_none() || looped.is_none() && loop_start.is_some() {
        require(execution.choices()? == 0, "a rule applies at the end")?;
        word.push(truths(atoms, &execution.valuation()?, true).collect());
    }
    let mut end = RunEnd::Violation(Kind::Deadlock);
    if let Some((property, claimed)) = property.zip(claim.property.as_ref()) {
        let is_admitted = property.admits_run(claimed.holds, &word, loop_start);
        require(is_admitted, "the run does not break the formula")?;
        (end, trace.loop_start) = (claimed.run_end(), loop_start);
    }
    let mut details = Details::default().with_section("lmntal", json!({"graphs": graphs}));
    details.start = Some(abridge(&graphs[0]));
    if let [_, .., last] = &graphs[..] {
        details.remarks.push(format!("The last graph:\n  {last}"));
    }
    Ok(Run {
        details,
        ..Run::new(end, trace)
    })
}
