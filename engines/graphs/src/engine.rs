//! The search of the reachable graphs.

use crate::model::GraphModel;
use crate::replay::GraphRun;
use crate::rewriter;
use scoopc_engine::{
    Claim, Coverage, Engine, Exploration, Extent, GraphInput, Input, Job, Limits, Outcome, Query,
    Refusal, explore_system,
};
use scoopc_ir::{Diagnostic, Kind};
use scoopc_rewrite::{RuleLabel, Shared, StateSpace, Sweep};
use scoopc_search::{self as search, Checker, Limit, Options, Reduce, Statistics};
use scoopc_temporal::{Model, Property, decide};

/// The search engine's random runs find deep deadlocks. After these turns, about a second, a sweep
/// takes over, which needs a fifth of the memory.
const CHECKER_TURNS: usize = 7;

pub struct GraphSearch;

impl Engine for GraphSearch {
    fn name(&self) -> &'static str {
        "explicit"
    }

    fn can_decide(&self, input: &Input, _: &Query, _: Kind) -> Result<(), Refusal> {
        match input {
            Input::Graph(_) => Ok(()),
            _ => Err(Refusal::OutOfScope),
        }
    }

    fn run(&self, job: &Job) -> Result<Outcome, Vec<Diagnostic>> {
        let (mut outcome, mut coverage) = (Outcome::default(), Coverage::default());
        let Input::Graph(input) = job.input else {
            return Ok(outcome);
        };
        if job.query.kinds.contains(&Kind::Deadlock) {
            outcome = match find_deadlock(input, job, &mut coverage.statistics) {
                Ok(None) => Outcome::proved(vec![Kind::Deadlock]),
                Ok(Some(run)) => Outcome::of_search(job.confirm(run)),
                Err(limit) => Outcome::unknown(job.limits.reason(&limit)),
            };
        }
        if !outcome.is_violated() {
            outcome.merge(
                job.decide_properties(|property| check(input, property, job, &mut coverage)),
            );
        }
        outcome.coverage.merge(coverage);
        Ok(outcome)
    }
}

/// The claim of a path, which is given by its states.
fn claim(
    space: StateSpace,
    states: &[u32],
    loop_start: Option<usize>,
    limits: &Limits,
) -> Result<Claim, Limit> {
    let choices = space.choices_along(states, limits)?;
    Ok(Claim::new(&GraphRun {
        choices,
        loop_start,
    }))
}

fn check(
    input: &GraphInput,
    property: &Property,
    job: &Job,
    coverage: &mut Coverage,
) -> Result<(bool, Option<Claim>), Limit> {
    let mut model = GraphModel::new(input, property.atoms(), job.limits)?;
    let decision = decide(&mut model, property, job.query.fair, job.limits);
    coverage.count(model.statistics());
    let decision = decision?;
    let Some(path) = decision.path else {
        return Ok((decision.holds, None));
    };
    let states = model.states_along(&path)?;
    Ok((
        decision.holds,
        Some(claim(model.space, &states, path.loop_start, job.limits)?),
    ))
}

fn find_deadlock(
    input: &GraphInput,
    job: &Job,
    statistics: &mut Statistics,
) -> Result<Option<Claim>, Limit> {
    let mut space = StateSpace::new(rewriter(input, job.limits), job.limits)?;
    let path = find_final_state(&mut space, job.query.max_depth, statistics, job.limits)?;
    path.map(|states| claim(space, &states, None, job.limits))
        .transpose()
}

fn find_final_state(
    space: &mut StateSpace,
    max_depth: Option<u64>,
    statistics: &mut Statistics,
    limits: &Limits,
) -> Result<Option<Vec<u32>>, Limit> {
    let system = Shared::new(space, limits);
    let options = Options {
        reduce: Reduce::Never,
        max_depth,
        ..Options::default()
    };
    let mut checker = Checker::new(&system, options);
    let turns = if limits.peers.is_some() {
        0
    } else {
        CHECKER_TURNS
    };
    let outcome = (0..turns).find_map(|_| checker.take_turn(limits));
    *statistics = checker.statistics();
    match outcome {
        Some(search::Outcome::Exhausted) => return Ok(None),
        Some(search::Outcome::Violated(trace)) => {
            let targets = trace.labels.iter().map(|&(target, _)| target);
            return Ok(Some([0].into_iter().chain(targets).collect()));
        }
        Some(search::Outcome::Incomplete(_)) | None => drop(checker),
    }
    let stops_at_final = true;
    space.sweep(
        Sweep {
            stops_at_final,
            max_depth,
        },
        statistics,
        limits,
    )
}

pub fn explore(input: &GraphInput, query: &Query, extent: Extent, limits: &Limits) -> Exploration {
    let mut exploration = Exploration::default();
    match (StateSpace::new(rewriter(input, limits), limits), extent) {
        (Err(limit), _) => exploration.limit = Some(limit),
        (Ok(mut space), Extent::Counts) => {
            let sweep = Sweep {
                stops_at_final: false,
                max_depth: query.max_depth,
            };
            exploration.limit = space
                .sweep(sweep, &mut exploration.statistics, limits)
                .err();
        }
        (Ok(mut space), _) => {
            let describe = |(_, rule): &(u32, RuleLabel)| match rule.name.as_str() {
                "" => format!("line {}", input.position(rule.place).line),
                name => name.to_owned(),
            };
            let system = Shared::new(&mut space, limits);
            exploration = explore_system(
                &system,
                describe,
                |graph, state| {
                    String::from_iter(graph.bodies(state).map(|&number| system.show(number))).into()
                },
                query,
                extent,
                limits,
            );
        }
    }
    exploration
}
