//! The search with views, which decides programs under RC11, and helps with those whose threads share little.

use crate::replay::{claim, follow};
use crate::states::Ending;
use scoopc_engine::{
    Engine, Input, Job, Limits, Outcome, Prospect, Query, Reason, Refusal, Silent, Start,
};
use scoopc_ir::{Diagnostic, Kind};
use scoopc_machine::threads::Code;
use scoopc_search::{Monitor, Reduce, Statistics};
use scoopc_threads::Prepared;
use scoopc_weak::{Model, Problem};
use std::ops::ControlFlow;
use std::time::Duration;

/// The polls of the search's first turn. Each further turn has twice as many.
const FIRST_TURN: u32 = 10;
/// A pass of fewer moves is not worth a second job.
const HEAD_START: u64 = 20_000;
/// Under sequential consistency the other search has a head start, which is enough for most small programs.
const DELAY: Duration = Duration::from_millis(20);

/// A program that has kept its atomics, as it is searched.
pub(crate) struct ViewSubject<'p> {
    pub prepared: &'p Prepared,
    pub kinds: &'p [Kind],
    pub model: Model,
    /// The values that inputs are tried with first.
    pub favoured: &'p [i64],
    pub reduces: bool,
    pub jobs: usize,
    /// Whether the jobs all start at once, however small the program.
    pub is_eager: bool,
}

impl ViewSubject<'_> {
    /// `between_turns` is told how many turns the search has had.
    pub fn search<T>(
        &self,
        limits: &Limits,
        statistics: &mut Statistics,
        mut between_turns: impl FnMut(u32) -> Option<T>,
    ) -> Ending<T> {
        let Prepared { program, analysis } = self.prepared;
        let mut code = Code::new(program);
        code.favour(self.favoured);
        let problem = Problem {
            code: &code,
            kinds: self.kinds,
            model: self.model,
            is_ordered: &|site| self.reduces && analysis.is_mover(site),
            shared_blocks: analysis.escaped(program).clone(),
            reduces: self.reduces,
            head_start: if self.is_eager { 0 } else { HEAD_START },
        };
        let (mut polls, mut turns) = (0, 0);
        let mut poll = |statistics: &Statistics, bytes| {
            limits.progress(statistics);
            if let Err(limit) = limits.poll().and_then(|()| limits.may_allocate(bytes)) {
                return ControlFlow::Break(Ending::Open(limit));
            }
            polls += 1;
            let jobs = ControlFlow::Continue(limits.free_jobs(self.jobs));
            if polls < u64::from(FIRST_TURN) << turns {
                return jobs;
            }
            (polls, turns) = (0, turns + 1);
            between_turns(turns).map_or(jobs, |found| ControlFlow::Break(Ending::Overtaken(found)))
        };
        match scoopc_weak::search(&problem, statistics, &mut poll) {
            scoopc_weak::Ending::Exhausted => Ending::Exhausted {
                has_failed_try: false,
            },
            scoopc_weak::Ending::Violated(run) => Ending::Violated(run),
            scoopc_weak::Ending::Open(limit) => Ending::Open(limit),
            scoopc_weak::Ending::Stopped(ending) => ending,
        }
    }
}

/// For threads that share little: first a proof by one run, and then the search with views under sequential consistency,
/// which needs no order of threads that touch different addresses.
pub struct AddressSearch;

impl Engine for AddressSearch {
    fn name(&self) -> &'static str {
        "explicit"
    }

    fn can_decide(&self, input: &Input, query: &Query, kind: Kind) -> Result<(), Refusal> {
        let suits = query.simplifies && query.max_depth.is_none();
        match input {
            Input::Threads(_) if suits && input.kinds().contains(&kind) => Ok(()),
            _ => Err(Refusal::OutOfScope),
        }
    }

    fn start(&self, _: &Input, _: &Query) -> Start {
        Start::Beside(DELAY)
    }

    fn run(&self, job: &Job) -> Result<Outcome, Vec<Diagnostic>> {
        let (Input::Threads(threads), limits) = (job.input, job.limits) else {
            return Ok(Outcome::default());
        };
        // The processes of a cluster must all end together.
        if limits.peers.is_some() {
            return Ok(Outcome::default());
        }
        limits.set_prospect(Prospect::Good);
        let specialised = match threads.with_atomics(&mut |_| {
            limits
                .poll()
                .map_or_else(ControlFlow::Break, ControlFlow::Continue)
        }) {
            ControlFlow::Continue(specialised) => specialised,
            ControlFlow::Break(limit) => return Ok(Outcome::unknown(limits.reason(&limit))),
        };
        // Threads that wait for one another share much.
        let pays = job.query.reduce == Reduce::Always
            || !crate::coarse::has_waiters(specialised.program());
        match crate::sole_run::prove(threads, specialised, job) {
            ControlFlow::Continue(Some(proof)) => return Ok(proof),
            ControlFlow::Continue(None)
                if pays && threads.is_sequentially_consistent(job.query) =>
            {
                limits.set_prospect(Prospect::Fair)
            }
            ControlFlow::Continue(None) => return Ok(Outcome::default()),
            ControlFlow::Break(limit) => return Ok(Outcome::unknown(limits.reason(&limit))),
        }
        let (kinds, mut statistics) = (&job.query.safety_kinds(), Statistics::default());
        let prepared = &specialised.sliced_with_shared_code(&with_races(kinds));
        let subject = ViewSubject {
            prepared,
            kinds,
            model: Model::Sc,
            favoured: &[],
            reduces: true,
            jobs: job.query.jobs,
            is_eager: job.query.reduce == Reduce::Always,
        };
        let mut outcome = match subject.search(limits, &mut statistics, |_| None::<()>) {
            Ending::Exhausted { .. } => Outcome::proved(kinds.clone()),
            Ending::Violated(run) => {
                let schedule = follow(
                    threads.program(),
                    kinds,
                    &run,
                    &Silent::with_grace(limits).0,
                );
                Outcome::of_search(
                    schedule
                        .map_err(Reason::ReplayFailed)
                        .and_then(|schedule| job.confirm(claim(schedule))),
                )
            }
            Ending::Open(limit) => Outcome::unknown(limits.reason(&limit)),
            Ending::Unproved | Ending::Overtaken(()) => Outcome::default(),
        };
        outcome.coverage.count(statistics);
        Ok(outcome)
    }
}

/// This search is exact only without races, so a slice must keep them.
pub(crate) fn with_races(kinds: &[Kind]) -> Vec<Kind> {
    [kinds, &[Kind::DataRace]].concat()
}
