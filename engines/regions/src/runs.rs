//! Plain and steered runs under one run-time model, in turns with the search.

use crate::{Ending, RegionsRun};
use scoopc_engine::{Claim, Finding, Job};
use scoopc_ir::{Kind, Runtime};
use scoopc_machine::{Execution, Machine};
use scoopc_schedule::{self as schedule, Execution as _, SteeredRuns};
use scoopc_search::Monitor;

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
        let is_asked = |run: &Execution<()>| matches!(run.ending(), Some(schedule::Ending::Violated(kind)) if kinds.contains(kind));
        let Some(run) = self
            .steered
            .explore(&is_asked, work, jobs, &|| job.limits.poll().is_err())
        else {
            return;
        };
        let is_deadlock = run.ending() == Some(&schedule::Ending::Violated(Kind::Deadlock));
        let (schedule, stuck) = run.into_schedule();
        let ending = if is_deadlock {
            Ending::Deadlock(stuck)
        } else {
            Ending::Fault
        };
        let run = RegionsRun {
            runtime: self.runtime,
            kinds,
            schedule,
            ending,
        };
        self.finding = job.confirm(Claim::new(&run)).ok();
    }
}
