//! Plain and steered runs, which find most violations of real programs.

use crate::assumptions::rules;
use crate::replay::claim;
use scoopc_engine::{Engine, Input, Job, Limits, Outcome, Query, Reason, Refusal, Share};
use scoopc_ir::{Diagnostic, Kind};
use scoopc_runner::{Coverage, Executable, Rules, Schedule, Tier, World};
use scoopc_schedule::SteeredRuns;
use scoopc_search::Monitor;
use std::ops::ControlFlow;
use std::sync::OnceLock;

/// In about nanoseconds: the work of the first runs, and what they get for each location that a pass
/// goes over. That is about half of what the pass takes.
const FIRST_WORK: u64 = 300_000;
const WORK_PER_LOCATION: u64 = 3_000;
/// Past so many locations they get a smaller share, so that a large program's proof is not held up.
const FULLY_MATCHED_LOCATIONS: u64 = 40_000;
const LATE_WORK_PER_LOCATION: u64 = 50;
/// In locations: the passes over a small program are not interrupted, and no turn is shorter than this.
const FREE_LOCATIONS: i64 = 15_000;
const LEAST_TURN: i64 = 5_000;

/// Lines are counted again after so much work for each location.
const WORK_PER_COUNT: u64 = 2_000;

pub(crate) fn count_lines(executable: &Executable, limits: &Limits) {
    let Coverage {
        lines: (reached, total),
        unentered,
    } = executable.coverage();
    let mut progress = limits.progress_so_far();
    (progress.unentered)
        .get_or_insert_with(|| unentered.iter().copied().collect())
        .retain(|routine| unentered.contains(routine));
    progress.lines = progress.lines.max(Some(Share { reached, total }));
}

pub(crate) struct Runs<'r> {
    executable: &'r Executable<'r>,
    /// The runs that the check's progress has, and the work until lines are counted again.
    counted_runs: u64,
    work_to_count: u64,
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
            executable,
            counted_runs: 0,
            work_to_count: 0,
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
        self.add_to_progress(work, limits);
        found?.into_schedule()
    }

    /// Brings the list of functions that no run has entered up to date, for the report of a proof.
    pub fn count_lines_if_functions_are_left(&self, limits: &Limits) {
        if (limits.progress_so_far().unentered.as_ref()).is_none_or(|left| !left.is_empty()) {
            count_lines(self.executable, limits);
        }
    }

    fn add_to_progress(&mut self, work: u64, limits: &Limits) {
        self.work_to_count = self.work_to_count.saturating_sub(work);
        if self.work_to_count == 0 {
            self.work_to_count = WORK_PER_COUNT * self.executable.location_count() as u64;
            count_lines(self.executable, limits);
        }
        let (runs, mut progress) = (self.steered.runs(), limits.progress_so_far());
        progress.is_in_first_run = (progress.schedules == 0 || progress.is_in_first_run)
            && self.steered.work_of_plain_run().is_none();
        progress.schedules += runs - std::mem::replace(&mut self.counted_runs, runs);
    }
}

pub(crate) fn are_wanted(query: &Query) -> bool {
    query.runs_at_random && query.max_depth.is_none()
}

/// The runs that a check begins with. They take turns with the passes that other engines need.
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
        let Input::Threads(threads) = job.input else {
            return Ok(Outcome::default());
        };
        let Ok(executable) = Executable::new(threads.streamlined(), Tier::Adaptive) else {
            return Ok(Outcome::default());
        };
        let (rules, guesses) = (rules(threads, job.query), Guesses::default());
        let accepts = |world: &World| guesses.is_real(world);
        let mut runs = Runs::new(&executable, &rules, &accepts);
        let mut run_for = |work| match runs.go_on(work, job.query, job.limits) {
            Some(schedule) => ControlFlow::Break(job.confirm(claim(schedule))),
            None => job.limits.poll().map_or_else(
                |limit| ControlFlow::Break(Err(job.limits.reason(&limit))),
                ControlFlow::Continue,
            ),
        };
        let locations = threads.streamlined().location_count() as u64;
        let mut fully_matched = FULLY_MATCHED_LOCATIONS;
        let mut work_for = |locations: u64| {
            let early = locations.min(fully_matched);
            fully_matched -= early;
            WORK_PER_LOCATION * early + LATE_WORK_PER_LOCATION * (locations - early)
        };
        let mut ending = run_for(FIRST_WORK + work_for(locations));
        if ending.is_continue() && job.query.simplifies {
            let mut owed = -FREE_LOCATIONS;
            let mut take_turn = |locations| {
                owed += locations as i64;
                match owed {
                    LEAST_TURN.. => run_for(work_for(std::mem::take(&mut owed) as u64)),
                    _ => ControlFlow::Continue(()),
                }
            };
            ending = match threads.has_weak_orders(job.query) {
                true => threads.with_atomics(&mut take_turn).map_continue(drop),
                false => threads.specialise(&mut take_turn),
            };
        }
        if ending.is_continue() {
            runs.count_lines_if_functions_are_left(job.limits);
        }
        if let Some(clause) = executable.lost_run.get() {
            threads.lost_run.get_or_init(|| clause.clone());
        }
        Ok(match ending {
            ControlFlow::Break(Ok(finding)) => Outcome::of_search(Ok(finding)),
            ControlFlow::Break(Err(reason)) if reason.is_lack_of_resources() => {
                guesses.unknown(reason, job)
            }
            _ => Outcome::default(),
        })
    }
}

/// Keeps the first violation that lies past a call of a function without a definition, or an approximation.
#[derive(Default)]
pub(crate) struct Guesses(OnceLock<Option<Schedule>>);

impl Guesses {
    /// Whether the violation of this run is certain.
    pub fn is_real(&self, world: &World) -> bool {
        if world.is_guess() {
            self.0.get_or_init(|| world.clone().into_schedule());
        }
        !world.is_guess()
    }

    /// An outcome that shows it, as possible.
    pub fn unknown(&self, reason: Reason, job: &Job) -> Outcome {
        let possible = self.0.get().cloned().flatten();
        Outcome {
            witness: possible.and_then(|schedule| job.replay(claim(schedule)).ok()),
            ..Outcome::unknown(reason)
        }
    }
}
