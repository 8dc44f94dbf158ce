//! The search for faults and deadlocks, under several run-time models in turn.

use crate::engine::record;
use crate::runs::Runs;
use crate::unreached::{share_of_routines, unreached};
use crate::{Ending, RegionsRun, sliced, unobserved};
use scoopc_engine::{Claim, Finding, Job, Outcome};
use scoopc_ir::{Caps, Kind, Program, Runtime};
use scoopc_machine::{Machine, ScheduleBuilder, Steps, System};
use scoopc_search::{self as search, Checker, Options, Statistics, Trace, Violation};

/// Once one model has a violation, the others may go on until they have had this many turns:
/// enough to tell whether a small program fails under them too.
const TURNS_FOR_COMPARISON: usize = 5;
/// For so many turns the search may find a shorter trace than a single run has.
const TURNS_FOR_SHORTER_TRACE: usize = 4;

/// How far the search under one model has come. It has no outcome if another has ended it.
#[derive(Default)]
struct Progress<'p> {
    statistics: Statistics,
    outcome: Option<search::Outcome<System<'p>>>,
    /// That of a single run, where the search has none.
    finding: Option<Finding>,
}

/// The search and the single runs under one model.
struct Running<'r, 'p> {
    checker: Checker<'r, System<'p>>,
    runs: Runs<'p>,
    progress: &'r mut Progress<'p>,
}

impl Running<'_, '_> {
    fn take_turn(&mut self, turn: usize, jobs: usize, job: &Job) {
        self.runs.take_turn(turn, jobs, job);
        if turn >= TURNS_FOR_SHORTER_TRACE && self.runs.finding.is_some() {
            self.progress.finding = self.runs.finding.take();
            return;
        }
        self.checker.set_jobs(jobs);
        self.progress.outcome = self.checker.take_turn(job.limits);
        self.progress.statistics = self.checker.statistics();
        if self.progress.outcome.is_some() {
            self.progress.finding = self.runs.finding.take();
        }
    }

    fn has_violation(&self) -> bool {
        self.progress.finding.is_some()
            || matches!(self.progress.outcome, Some(search::Outcome::Violated(_)))
    }

    fn has_ended(&self) -> bool {
        self.progress.outcome.is_some() || self.progress.finding.is_some()
    }
}

pub(crate) fn search(program: &Program, job: &Job, outcome: &mut Outcome) {
    let (query, kinds) = (job.query, job.query.safety_kinds());
    let unobserved = unobserved(program);
    let sliced = sliced(&unobserved, query.simplifies);
    let steps = if query.simplifies {
        Steps::FusedWithoutRetries
    } else {
        Steps::Single
    };
    let system = |&runtime| System::new(Machine::new(&sliced, runtime, &kinds), steps);
    let systems: Vec<System> = query.runtimes.iter().map(system).collect();
    let machines = Vec::from_iter(
        query
            .runtimes
            .iter()
            .map(|&runtime| Machine::new(&sliced, runtime, &kinds)),
    );
    for (progress, &runtime) in take_turns(program, &systems, &machines, job)
        .into_iter()
        .zip(&query.runtimes)
    {
        let found = match progress.outcome {
            None | Some(search::Outcome::Incomplete(_)) if let Some(finding) = progress.finding => {
                Outcome::of_search(Ok(finding))
            }
            None => Outcome::default(),
            Some(search::Outcome::Exhausted) => Outcome::proved(kinds.clone()),
            Some(search::Outcome::Incomplete(limit)) => Outcome::unknown(job.limits.reason(&limit)),
            Some(search::Outcome::Violated(trace)) => {
                Outcome::of_search(job.confirm(claim(runtime, &kinds, trace)))
            }
        };
        record(outcome, runtime, kinds.clone(), progress.statistics, found);
    }
    outcome.coverage.unreached = unreached(program, &systems);
}

fn take_turns<'p>(
    program: &Program,
    systems: &[System<'p>],
    machines: &'p [Machine<'p>],
    job @ &Job { query, limits, .. }: &Job,
) -> Vec<Progress<'p>> {
    let options = Options {
        finds_deadlocks: query.kinds.contains(&Kind::Deadlock),
        reduce: query.reduce,
        ..query.unreduced_search()
    };
    let mut all: Vec<Progress> = systems.iter().map(|_| Progress::default()).collect();
    let mut running = Vec::new();
    for (index, progress) in all.iter_mut().enumerate() {
        running.push(Running {
            checker: Checker::new(&systems[index], options),
            runs: Runs::new(&machines[index], query.runtimes[index]),
            progress,
        });
    }
    let (mut turn, mut has_violation) = (0, false);
    while !running.is_empty() {
        let jobs = limits.free_jobs(query.jobs);
        // Random runs and learning use one thread, so models gain more from running side by side.
        let is_side_by_side =
            turn > 0 && running.len() > 1 && jobs >= running.len() && limits.peers.is_none();
        let jobs = jobs / if is_side_by_side { running.len() } else { 1 };
        let take_turn = |model: &mut Running| model.take_turn(turn, jobs, job);
        if is_side_by_side && let [own, others @ ..] = &mut running[..] {
            let caps = Caps::current();
            std::thread::scope(|threads| {
                for model in others {
                    // A model that gets no thread has its turn once the first has ended.
                    std::thread::Builder::new()
                        .spawn_scoped(threads, || caps.collect(|| take_turn(model)))
                        .ok();
                }
                take_turn(own);
            });
        } else {
            running.iter_mut().for_each(take_turn);
        }
        turn += 1;
        limits.progress_so_far().routines = Some(share_of_routines(program, systems));
        has_violation |= running.iter().any(Running::has_violation);
        let is_wanted = !has_violation || turn < TURNS_FOR_COMPARISON;
        let ended: Vec<_>;
        (running, ended) = running
            .into_iter()
            .partition(|model| is_wanted && !model.has_ended());
        if query.leaks && running.is_empty() {
            std::mem::forget(ended);
        }
    }
    drop(running);
    all
}

fn claim(runtime: Runtime, kinds: &[Kind], trace: Trace<System>) -> Claim {
    let mut builder = ScheduleBuilder::default();
    builder.extend(&trace.labels);
    let ending = match trace.violation {
        Violation::Fault(_) => Ending::Fault,
        Violation::Deadlock(stuck) => Ending::Deadlock(
            stuck
                .into_iter()
                .map(|slot| builder.processor(slot))
                .collect(),
        ),
    };
    Claim::new(&RegionsRun {
        runtime,
        kinds: kinds.to_vec(),
        schedule: builder.schedule,
        ending,
    })
}
