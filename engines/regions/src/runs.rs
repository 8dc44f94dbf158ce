//! Runs under one run-time model: one with the console, and steered ones in turns with the search.

use crate::{Ending, RegionsRun, replay, sliced, unobserved};
use scoopc_engine::{Claim, Finding, Job, Limits, Query, Silent};
use scoopc_ir::{Kind, Program, Runtime, Trace};
use scoopc_machine::{Console, Execution, Machine};
use scoopc_schedule::{self as schedule, Execution as _, SteeredRuns};
use scoopc_search::Monitor;
use scoopc_simplify::{Keep, simplify};
use std::collections::HashSet;

/// In about nanoseconds: the work of the first runs. Like the search's, it doubles with each turn.
/// The search has random runs of its own, over steps that it has cached, so these get a sixteenth.
const FIRST_WORK: u64 = 125_000;

pub(crate) struct Runs<'m> {
    steered: SteeredRuns<Execution<'m, ()>>,
    runtime: Runtime,
    pub finding: Option<Finding>,
}

impl<'m> Runs<'m> {
    pub fn new(machine: &'m Machine<'m>, runtime: Runtime) -> Runs<'m> {
        let steered = SteeredRuns::new(Execution::recorded(machine));
        Runs {
            steered,
            runtime,
            finding: None,
        }
    }

    pub fn take_turn(&mut self, turn: usize, jobs: usize, job: &Job) {
        let (query, kinds) = (job.query, job.query.safety_kinds());
        if self.finding.is_some() || !query.runs_at_random || query.max_depth.is_some() {
            return;
        }
        let work = FIRST_WORK << turn.min(20);
        // The processes of a cluster must all find the same.
        let jobs = if job.limits.peers.is_none() { jobs } else { 1 };
        let is_asked = |run: &Execution<()>| violation(run, &kinds).is_some();
        let before = self.steered.runs();
        let found = self
            .steered
            .explore(&is_asked, work, jobs, &|| job.limits.poll().is_err());
        job.limits.progress_so_far().schedules +=
            self.steered.runs() - before + u64::from(turn == 0);
        self.finding = found.and_then(|run| job.confirm(claim(&run, self.runtime, &kinds)).ok());
    }
}

fn violation(run: &Execution<()>, kinds: &[Kind]) -> Option<Kind> {
    match run.ending() {
        Some(&schedule::Ending::Violated(kind)) if kinds.contains(&kind) => Some(kind),
        _ => None,
    }
}

fn claim<C: Console>(run: &Execution<C>, runtime: Runtime, kinds: &[Kind]) -> Claim {
    let (schedule, stuck) = run.schedule();
    let ending = if stuck.is_empty() {
        Ending::Fault
    } else {
        Ending::Deadlock(stuck)
    };
    Claim::new(&RegionsRun {
        runtime,
        kinds: kinds.to_vec(),
        schedule,
        ending,
    })
}

/// Makes many runs, and gives one to `found` for each place where they fail.
pub fn survey(program: &Program, query: &Query, limits: &Limits, found: &mut dyn FnMut(Claim)) {
    let (unobserved, kinds) = (unobserved(program), query.safety_kinds());
    let (sliced, mut seen) = (sliced(&unobserved, query.simplifies), HashSet::new());
    // `qoq` comes last by default, and is the model whose runs are shown.
    for &runtime in query.runtimes.iter().rev() {
        let machine = Machine::new(&sliced, runtime, &kinds);
        let mut visit = |run: &Execution<()>| {
            let is_new = violation(run, &kinds)
                .is_some_and(|kind| seen.insert((kind, run.places_of_violation())));
            if is_new {
                found(claim(run, runtime, &kinds));
            }
            is_new
        };
        let runs = SteeredRuns::new(Execution::recorded(&machine))
            .survey(&mut visit, &|| limits.poll().is_err());
        limits.progress_so_far().schedules += runs;
    }
}

/// One run, with the console as the world outside. The trace has only the violation, if there is one.
pub fn run(
    program: &Program,
    (runtime, seed): (Runtime, u64),
    limits: &Limits,
    console: &mut dyn Console,
) -> (schedule::Ending, Trace) {
    let simplified = simplify(program, Keep::Everything);
    let machine = Machine::new(&simplified, runtime, &[]);
    let mut execution = Execution::new(&machine, console, false);
    let ending = execution.run(seed);
    // The program as it was compiled has the frames that are inlined here, and a replay has the values.
    let retold = match ending {
        schedule::Ending::Violated(kind) if execution.is_recorded() => {
            let claim = claim(&execution, runtime, &[kind]);
            replay(program, &claim, &mut Silent(limits.clone())).ok()
        }
        _ => None,
    };
    let mut trace = execution.into_trace();
    if let Some(retold) = retold {
        (trace.diagnosis, trace.waits) = (retold.trace.diagnosis, retold.trace.waits);
    }
    (ending, trace)
}
