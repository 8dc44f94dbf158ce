//! Runs the searches side by side, and checks what they find.

use crate::backward::{Backward, Shared, Strategy};
use crate::evidence::{Fused, Hazard, Invariant, Rejection, Run};
use crate::forward::Forward;
use crate::index::Producers;
use crate::prune::Pruner;
use crate::reduce::{MAX_STEPS, Reduction};
use crate::work_counter::WorkCounter;
use scoopc_ir::net::Net;
use scoopc_search::{Limit, Monitor};
use serde::Serialize;

/// Turns grow from about 20 microseconds to about 10 milliseconds.
const FIRST_TURN: u64 = 5_000;
const LONGEST_TURN: u64 = 2_500_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// Forward search with acceleration. With transfers it may not end.
    Forward,
    /// Backward search pruned by the state inequation and traps. It always ends.
    Pruning,
    /// Backward search with target set widening.
    Widening,
}

#[derive(Clone, Debug)]
pub struct Options {
    /// They take turns in this order. There must be at least one.
    pub methods: Vec<Method>,
    /// Drop the places that can be filled at will, or that no target depends on.
    pub slices: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            methods: vec![Method::Forward, Method::Pruning, Method::Widening],
            slices: true,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// With an invariant that has been checked.
    Safe(Invariant),
    /// With a run that has been replayed.
    Covered(Run),
    Unknown(Limit),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Statistics {
    /// The size of the reduced net.
    pub places: usize,
    pub transitions: usize,
    pub forward_markings: usize,
    pub backward_markings: usize,
    pub bounds: usize,
    pub traps: usize,
    /// The method that had the last turn.
    pub method: Option<Method>,
}

/// Whether the net can cover one of its targets. The answer is exact for a
/// [monotone](Net::is_monotone) net, given time and memory.
pub fn decide(net: &Net, options: &Options, monitor: &dyn Monitor) -> (Outcome, Statistics) {
    let _span = tracing::info_span!(
        "coverability",
        places = net.places.len(),
        transitions = net.transitions.len()
    )
    .entered();
    let mut statistics = Statistics::default();
    let outcome = checked_answer(net, options, monitor, &mut statistics);
    tracing::info!(
        statistics.places,
        statistics.transitions,
        statistics.forward_markings,
        statistics.backward_markings
    );
    (outcome.unwrap_or_else(Outcome::Unknown), statistics)
}

fn unsupported(reason: impl Into<String>) -> Limit {
    Limit::Unsupported(reason.into().into())
}

fn checked_answer(
    net: &Net,
    options: &Options,
    monitor: &dyn Monitor,
    statistics: &mut Statistics,
) -> Result<Outcome, Limit> {
    net.verify().map_err(unsupported)?;
    let fused = Fused::new(net);
    let reduction = Reduction::new(net, &fused, options.slices);
    let outcome = search(&reduction, &options.methods, monitor, statistics)?;
    let checked = match &outcome {
        Outcome::Safe(invariant) => invariant.check_fused(net, &fused, monitor),
        Outcome::Covered(run) => run.check(net, Hazard::Target),
        Outcome::Unknown(_) => Ok(()),
    };
    match checked {
        Ok(()) => Ok(outcome),
        Err(Rejection::Wrong(_))
            if !net.is_monotone() && matches!(outcome, Outcome::Covered(_)) =>
        {
            Err(unsupported(
                "a target can be covered if the upper bounds in guards and targets are ignored, \
             but the run that was found breaks one",
            ))
        }
        Err(rejection) => Err(rejection.into_limit()),
    }
}

fn search(
    reduction: &Reduction,
    methods: &[Method],
    monitor: &dyn Monitor,
    statistics: &mut Statistics,
) -> Result<Outcome, Limit> {
    let core = &reduction.core;
    statistics.places = core.place_count;
    statistics.transitions = core.transitions.len();
    if core.targets.is_empty() {
        return Ok(Outcome::Safe(
            reduction.lift_invariant(Invariant::default()),
        ));
    }
    let producers = Producers::new(core.transitions.iter(), core.shared_count);
    let [mut pruning, mut widening] =
        [Strategy::Pruning, Strategy::Widening].map(|way| Backward::new(core, &producers, way));
    let mut shared = Shared {
        forward: &mut Forward::new(core),
        pruner: &mut Pruner::new(core),
        work_counter: &mut WorkCounter::new(monitor),
    };
    let mut turn = FIRST_TURN;
    for (index, &method) in methods.iter().enumerate().cycle() {
        if index == 0 {
            turn = (turn + turn / 4).min(LONGEST_TURN);
        }
        shared.work_counter.start_turn(turn);
        let proof = match method {
            Method::Forward => shared.forward.take_turn(shared.work_counter),
            Method::Pruning => pruning.take_turn(&mut shared),
            Method::Widening => widening.take_turn(&mut shared),
        };

        *statistics = Statistics {
            forward_markings: shared.forward.node_count(),
            backward_markings: pruning.goal_count() + widening.goal_count(),
            bounds: shared.pruner.constraints.bounds.len(),
            traps: shared.pruner.constraints.traps.len(),
            method: Some(method),
            ..*statistics
        };
        if let Some((node, target)) = shared.forward.hit() {
            let steps = shared.forward.unroll(node, &core.targets[target]);
            let run = steps.and_then(|steps| reduction.lift_run(target, steps));
            return run.map(Outcome::Covered).ok_or_else(|| {
                unsupported(format!(
                    "a target seems coverable, but the run to it has over {MAX_STEPS} steps"
                ))
            });
        }
        if let Some(invariant) = proof? {
            return Ok(Outcome::Safe(reduction.lift_invariant(invariant)));
        }
        monitor.poll()?;
        monitor.progress(&scoopc_search::Statistics {
            states: (statistics.forward_markings + statistics.backward_markings) as u64,
            ..Default::default()
        });
    }
    Err(unsupported("no method was chosen"))
}
