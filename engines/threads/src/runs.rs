//! Plain and steered runs, which find most violations of real programs.

use crate::assumptions::rules;
use crate::replay::claim;
use scoopc_engine::{Engine, Input, Job, Limits, Outcome, Query, Refusal};
use scoopc_ir::{Diagnostic, Kind, Program};
use scoopc_runner::{Executable, Rules, Schedule, Tier, World};
use scoopc_schedule::SteeredRuns;
use scoopc_search::Monitor;

/// The first runs take about as long as the passes that follow, in work: this much, and so much more
/// for each location.
const FIRST_WORK: u64 = 300_000;
const FIRST_WORK_PER_LOCATION: u64 = 3_000;

pub(crate) struct Runs<'r> {
    pub steered: SteeredRuns<World<'r>>,
    accepts: &'r (dyn Fn(&World) -> bool + Sync),
}

impl<'r> Runs<'r> {
    pub fn new(
        executable: &'r Executable<'r>,
        rules: &'r Rules,
        accepts: &'r (dyn Fn(&World) -> bool + Sync),
    ) -> Runs<'r> {
        Runs {
            steered: SteeredRuns::new(World::new(executable, rules)),
            accepts,
        }
    }

    /// Goes on for about so many nanoseconds, on the jobs that are free.
    pub fn go_on(&mut self, work: u64, query: &Query, limits: &Limits) -> Option<Schedule> {
        // The processes of a cluster must all find the same.
        let is_parallel = limits.peers.is_none();
        let jobs = if is_parallel {
            limits.free_jobs(query.jobs)
        } else {
            1
        };
        let found = self
            .steered
            .explore(self.accepts, work, jobs, &|| limits.poll().is_err());
        tracing::debug!(runs = self.steered.runs(), work, jobs);
        found?.into_schedule()
    }
}

pub(crate) fn are_wanted(query: &Query) -> bool {
    query.runs_at_random && query.max_depth.is_none()
}

/// The runs that a check begins with, before any analysis.
pub struct FirstRuns;

impl Engine for FirstRuns {
    fn name(&self) -> &'static str {
        "explicit"
    }

    fn can_decide(&self, input: &Input, query: &Query, kind: Kind) -> Result<(), Refusal> {
        match input {
            Input::Threads(_) if are_wanted(query) && input.kinds().contains(&kind) => Ok(()),
            _ => Err(Refusal::OutOfScope),
        }
    }

    fn run(&self, job: &Job) -> Result<Outcome, Vec<Diagnostic>> {
        let found = match job.input {
            Input::Threads(threads) => first_violation(threads.streamlined(), job),
            _ => None,
        };
        let confirmed = found.and_then(|schedule| job.confirm(claim(schedule)).ok());
        Ok(confirmed.map_or(Outcome::default(), |finding| {
            Outcome::of_search(Ok(finding))
        }))
    }
}

fn first_violation(program: &Program, job: &Job) -> Option<Schedule> {
    let (executable, rules) = (
        Executable::new(program, Tier::Adaptive).ok()?,
        rules(job.query),
    );
    let locations: usize = program
        .procs
        .values()
        .map(|proc| proc.locations.len())
        .sum();
    let work = FIRST_WORK + FIRST_WORK_PER_LOCATION * locations as u64;
    Runs::new(&executable, &rules, &|world| !world.is_guess()).go_on(work, job.query, job.limits)
}
