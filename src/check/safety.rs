//! The search for faults and deadlocks, under several run-time models in turn.

use super::{CheckOptions, Conclusion, Searched};
use crate::{Claim, Evidence, Limits};
use scoopc_ir::{Kind, Runtime};
use scoopc_machine::{Scribe, System};
use scoopc_search::{Checker, Limit, Options, Outcome, Statistics, Trace, Violation};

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
    let mut checkers: Vec<_> = systems
        .iter()
        .map(|system| Some(Checker::new(system, settings)))
        .collect();
    let unfinished = |&runtime| Searched {
        runtime,
        kinds: options.kinds.clone(),
        statistics: Statistics::default(),
        conclusion: Conclusion::Abandoned,
    };
    let mut searched: Vec<Searched> = options.runtimes.iter().map(unfinished).collect();
    let mut has_violation = false;
    for turn in 0.. {
        let mut running_count = checkers.iter().flatten().count();
        for (running, search) in checkers.iter_mut().zip(&mut searched) {
            let is_wanted = !has_violation || turn < TURNS_FOR_COMPARISON;
            let Some(checker) = running.as_mut().filter(|_| is_wanted) else {
                *running = None;
                continue;
            };
            let outcome = checker.take_turn(limits);
            search.statistics = checker.statistics();
            search.conclusion = match outcome {
                None => continue,
                Some(Outcome::Exhausted) => Conclusion::Holds(None),
                Some(Outcome::Incomplete(limit)) => Conclusion::Open(limit),
                Some(Outcome::Violated(trace)) => {
                    has_violation = true;
                    Conclusion::Fails(Some(evidence(search.runtime, &options.kinds, trace)))
                }
            };
            let is_last = running_count == 1
                || matches!(
                    search.conclusion,
                    Conclusion::Open(Limit::Time | Limit::Interrupted)
                );
            running_count -= 1;
            match options.leaks && is_last {
                true => std::mem::forget(running.take()),
                false => *running = None,
            }
        }
        if checkers.iter().all(Option::is_none) {
            break;
        }
    }
    searched
}

fn evidence(runtime: Runtime, kinds: &[Kind], trace: Trace<System>) -> Evidence {
    let mut scribe = Scribe::default();
    scribe.extend(&trace.labels);
    let claim = match trace.violation {
        Violation::Fault(_) => Claim::Fault,
        Violation::Deadlock(stuck) => Claim::Deadlock(
            stuck
                .into_iter()
                .map(|slot| scribe.processor(slot))
                .collect(),
        ),
    };
    Evidence {
        runtime,
        kinds: kinds.to_vec(),
        schedule: scribe.schedule,
        claim,
    }
}
