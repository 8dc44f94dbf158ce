//! The search for faults and deadlocks, under several run-time models in turn.

use super::{CheckOptions, Conclusion, Searched};
use crate::{Claim, Evidence, Limits};
use scoopc_ir::{Kind, Runtime};
use scoopc_machine::{ScheduleBuilder, System};
use scoopc_search::{Checker, Options, Outcome, Statistics, Trace, Violation};

/// Once one model has a violation, the others may go on until they have had this many turns:
/// enough to tell whether a small program fails under them too.
const TURNS_FOR_COMPARISON: usize = 5;

pub(super) fn search(systems: &[System], options: &CheckOptions, limits: &Limits) -> Vec<Searched> {
    let settings = Options {
        finds_deadlocks: options.kinds.contains(&Kind::Deadlock),
        reduce: options.reduce,
        hunts: options.hunts,
        max_depth: options.max_depth,
        jobs: options.jobs,
    };
    let unfinished = |&runtime| Searched {
        runtime,
        kinds: options.kinds.clone(),
        statistics: Statistics::default(),
        conclusion: Conclusion::Abandoned,
    };
    let mut searched: Vec<Searched> = options.runtimes.iter().map(unfinished).collect();
    let mut running: Vec<_> = systems
        .iter()
        .map(|system| Checker::new(system, settings))
        .zip(&mut searched)
        .collect();
    let (mut turn, mut has_violation) = (0, false);
    while !running.is_empty() {
        // Hunting and learning use one thread, so models gain more from running side by side.
        let is_side_by_side = turn > 0
            && running.len() > 1
            && options.jobs >= running.len()
            && limits.peers.is_none();
        let jobs = options.jobs / if is_side_by_side { running.len() } else { 1 };
        let take_turn = |(checker, search): &mut (Checker<System>, &mut Searched)| {
            checker.set_jobs(jobs);
            let outcome = checker.take_turn(limits);
            search.statistics = checker.statistics();
            search.conclusion = match outcome {
                None => Conclusion::Abandoned,
                Some(Outcome::Exhausted) => Conclusion::Holds(None),
                Some(Outcome::Incomplete(limit)) => Conclusion::Open(limit),
                Some(Outcome::Violated(trace)) => {
                    Conclusion::Fails(Some(evidence(search.runtime, &options.kinds, trace)))
                }
            };
        };
        std::thread::scope(|threads| {
            for model in &mut running {
                if is_side_by_side {
                    drop(threads.spawn(|| take_turn(model)))
                } else {
                    take_turn(model)
                }
            }
        });
        turn += 1;
        has_violation |= running
            .iter()
            .any(|model| matches!(model.1.conclusion, Conclusion::Fails(_)));
        let is_wanted = !has_violation || turn < TURNS_FOR_COMPARISON;
        let ended: Vec<_>;
        (running, ended) = running
            .into_iter()
            .partition(|model| is_wanted && matches!(model.1.conclusion, Conclusion::Abandoned));
        if options.leaks && running.is_empty() {
            std::mem::forget(ended);
        }
    }
    searched
}

fn evidence(runtime: Runtime, kinds: &[Kind], trace: Trace<System>) -> Evidence {
    let mut schedule_builder = ScheduleBuilder::default();
    schedule_builder.extend(&trace.labels);
    let claim = match trace.violation {
        Violation::Fault(_) => Claim::Fault,
        Violation::Deadlock(stuck) => Claim::Deadlock(
            stuck
                .into_iter()
                .map(|slot| schedule_builder.processor(slot))
                .collect(),
        ),
    };
    Evidence {
        runtime,
        kinds: kinds.to_vec(),
        schedule: schedule_builder.schedule,
        claim,
    }
}
