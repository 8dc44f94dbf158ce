//! The search of a program's states, in turns with steered runs.

use crate::assumptions::rules;
use crate::coarse::{self, Part};
use crate::replay::{claim, follow};
use crate::runs::{self, Guesses, Runs};
use crate::states::{Ending, Subject};
use crate::weak::{ViewSubject, with_races};
use scoopc_engine::{
    Engine, Input, Job, Limits, Outcome, Query, Reason, Refusal, Silent, ThreadsInput,
};
use scoopc_ir::{Diagnostic, Kind, Program};
use scoopc_runner::{Executable, Outline, Schedule, Tier, World};
use scoopc_search::{Limit, Monitor, Reduce, Statistics};
use scoopc_threads::COULD_TELL_REUSE;
use scoopc_weak::Model;
use std::convert::Infallible;
use std::ops::ControlFlow;

/// In about nanoseconds: the work of the runs after the search's first turn. Like the search's, it
/// doubles with each turn.
const FIRST_WORK: u64 = 2_000_000;
/// After so many turns the runs get a quarter of that.
const EARLY_TURNS: u32 = 7;
/// The plain run of a real program shows more than the search will, so up to this much work it gets
/// a larger share, which grows twice as fast.
const FAVOURED_WORK: u64 = 1_200_000_000;
/// Where the search ends without an answer, the runs get the first of these. They go on up to the
/// second, until they have had some times the work of the plain run.
const LAST_WORK: [u64; 2] = [100_000_000, 3_000_000_000];
const LAST_PLAIN_RUNS: u64 = 16;

/// The exact search has so many turns before one with guesses, which is enough for most small programs.
const EXACT_TURNS: u32 = 4;

pub(crate) enum Answer {
    Proved,
    Found(Schedule),
    Open(Reason),
}

struct Search<'s> {
    /// What is searched, and what its runs are replayed on.
    threads: &'s ThreadsInput,
    original: &'s Program,
    query: &'s Query,
    limits: &'s Limits,
    favoured: &'s [i64],
    runs: Option<Runs<'s>>,
    /// The turns of the search that the runs have had their share for, and all their work.
    turns: u32,
    work: u64,
    /// Whether the next search gives way to one with guesses, unless it ends soon.
    may_guess: bool,
    statistics: Statistics,
    /// What has been proved although there is no answer for all kinds.
    proved: Vec<Kind>,
}

impl Search<'_> {
    fn run_for(&mut self, work: u64) -> Option<Schedule> {
        self.work += work;
        self.runs.as_mut()?.go_on(work, self.query, self.limits)
    }

    fn plain_work(&self) -> Option<u64> {
        self.runs
            .as_ref()
            .map_or(Some(0), |runs| runs.steered.work_of_plain_run())
    }

    fn run_after_turn(&mut self, turn: u32) -> Option<Schedule> {
        if turn <= self.turns {
            return None;
        }
        self.turns = turn;
        let share = FIRST_WORK << (turn - 1).min(16);
        let favoured = (self.work + (share << (turn + 3).min(8))).min(FAVOURED_WORK);
        let mut found = self.run_for(if turn > EARLY_TURNS { share / 4 } else { share });
        while found.is_none()
            && self.work < favoured
            && self.plain_work().is_none()
            && self.limits.poll().is_ok()
        {
            found = self.run_for(FIRST_WORK);
        }
        found
    }

    fn run_at_last(&mut self) -> Option<Schedule> {
        let ([least, most], start) = (LAST_WORK, self.work);
        let is_done = |search: &Self| {
            let wanted = search
                .plain_work()
                .map_or(most, |plain| (LAST_PLAIN_RUNS * plain).clamp(least, most));
            search.work - start >= wanted || search.limits.poll().is_err()
        };
        while !is_done(self) {
            if let Some(found) = self.run_for(least / 2) {
                return Some(found);
            }
        }
        None
    }

    /// Unless the query simplifies, the program is searched as it was compiled, edge by edge. The slice
    /// keeps what the `kept` kinds need.
    fn search_states(
        &mut self,
        kinds: &[Kind],
        kept: &[Kind],
        tries_fail_spuriously: bool,
    ) -> Answer {
        let (query, limits, threads) = (self.query, self.limits, self.threads);
        let (mut statistics, favoured) = (Statistics::default(), self.favoured);
        let parts = match std::mem::take(&mut self.may_guess)
            && threads.is_sequentially_consistent(query)
        {
            true => coarse::parts(threads.specialised().program(), kinds),
            false => Vec::new(),
        };
        let is_brief = !parts.is_empty();
        if is_brief && query.reduce == Reduce::Always {
            return self
                .search_with_guesses(&parts)
                .unwrap_or_else(|| self.search_states(kinds, kept, false));
        }
        let between_turns = |turn| match self.run_after_turn(turn) {
            None if is_brief && turn >= EXACT_TURNS => Some(None),
            found => found.map(Some),
        };
        let ending = if threads.is_sequentially_consistent(query) {
            let prepared = query
                .simplifies
                .then(|| threads.specialised().sliced_for_search(kept));
            let subject = Subject {
                program: prepared
                    .as_ref()
                    .map_or(threads.program(), |it| &it.program),
                analysis: prepared.as_ref().map(|it| &it.analysis),
                kinds,
                favoured,
                tries_fail_spuriously,
                ignores_waiters: false,
                guesses: None,
            };
            subject.search(query, limits, &mut statistics, between_turns)
        } else {
            let ControlFlow::<Infallible, _>::Continue(specialised) =
                threads.with_atomics(&mut |_| ControlFlow::Continue(()));
            let prepared = &specialised.sliced_with_shared_code(&with_races(kept));
            let subject = ViewSubject {
                prepared,
                kinds,
                model: Model::Rc11,
                favoured,
                reduces: query.simplifies,
                jobs: query.jobs,
                is_eager: query.reduce == Reduce::Always,
            };
            subject.search(limits, &mut statistics, between_turns)
        };
        self.statistics = statistics;
        match ending {
            Ending::Exhausted { has_failed_try: true } if kinds.contains(&Kind::DataRace) && !tries_fail_spuriously => {
                self.search_states(&[Kind::DataRace], kept, true)
            }
            Ending::Exhausted { .. } => Answer::Proved,
            Ending::Open(limit) => Answer::Open(limits.reason(&limit)),
            Ending::Overtaken(Some(schedule)) => Answer::Found(schedule),
            Ending::Overtaken(None) | Ending::Unproved => self.search_with_guesses(&parts).unwrap_or_else(|| self.search_states(kinds, kept, false)),
            Ending::Violated(run) => match follow(self.original, &query.safety_kinds(), &run, &Silent::with_grace(limits).0) {
                Ok(schedule) => Answer::Found(schedule),
                Err(_) if let Err(limit @ (Limit::Time | Limit::Interrupted)) = limits.poll() => Answer::Open(limits.reason(&limit)),
                Err(_) if tries_fail_spuriously => Answer::Open(Reason::Unsupported(
                    "an attempt to take a lock can fail, which orders nothing, and a race across one was not ruled out".to_owned(),
                )),
                Err(why) => Answer::Open(Reason::ReplayFailed(why)),
            },
        }
    }

    /// None if it takes the exact search.
    fn search_with_guesses(&mut self, parts: &[Part]) -> Option<Answer> {
        let (query, limits, specialised) = (self.query, self.limits, self.threads.specialised());
        for part in parts {
            let mut statistics = Statistics::default();
            let ending = part.search(specialised, query, limits, &mut statistics, |turn| {
                self.run_after_turn(turn)
            });
            self.statistics = statistics;
            match ending {
                Ending::Exhausted { has_failed_try }
                    if !(has_failed_try && part.settles.contains(&Kind::DataRace)) =>
                {
                    self.proved.extend(&part.settles)
                }
                Ending::Overtaken(schedule) => return Some(Answer::Found(schedule)),
                Ending::Open(limit) => return Some(Answer::Open(limits.reason(&limit))),
                _ => return None,
            }
        }
        Some(Answer::Proved)
    }

    fn answer(&mut self) -> Answer {
        let kinds = &self.query.safety_kinds();
        let mut answer = self.search_states(kinds, kinds, false);
        if matches!(&answer, Answer::Open(Reason::Unsupported(clause)) if clause.ends_with(COULD_TELL_REUSE))
        {
            self.threads = self.threads.with_reuse();
            answer = self.search_states(kinds, kinds, false);
        }
        // A run may be real only in the slice, which lacks checks that end it. Then those are kept.
        if let Answer::Open(Reason::ReplayFailed(_)) = answer {
            let kept = [kinds, &[Kind::Assertion, Kind::Memory, Kind::Overflow][..]].concat();
            answer = self.search_states(kinds, &kept, false);
        }
        // Waits seldom depend on the inputs, and the engines that can take all their values know no deadlocks.
        if let (Answer::Open(Reason::Sampled(_)), [_, _, ..]) = (&answer, &kinds[..])
            && kinds.contains(&Kind::Deadlock)
            && let Answer::Proved = self.search_states(&[Kind::Deadlock], &[Kind::Deadlock], false)
        {
            self.proved.push(Kind::Deadlock);
        }
        let may_be_missed = matches!(answer, Answer::Open(_));
        let found = may_be_missed.then(|| self.run_at_last()).flatten();
        found.map_or(answer, Answer::Found)
    }
}

pub(crate) struct Searched {
    pub answer: Answer,
    /// Where the answer is open.
    proved: Vec<Kind>,
    statistics: Statistics,
}

/// With an outline, the runs look for one that ends as that does.
pub(crate) fn search(
    threads: &ThreadsInput,
    query: &Query,
    limits: &Limits,
    outline: Option<&Outline>,
    guesses: &Guesses,
) -> Searched {
    let mut executable = match Executable::new(threads.streamlined(), Tier::Adaptive) {
        Ok(executable) => executable,
        Err(clause) => {
            return Searched {
                answer: Answer::Open(Reason::Cap(clause)),
                proved: Vec::new(),
                statistics: Statistics::default(),
            };
        }
    };
    let (rules, favoured) = (
        rules(threads, query),
        outline.map_or(&[][..], |it| &it.values),
    );
    executable.favour(favoured);
    let accepts =
        |world: &World| guesses.is_real(world) && outline.is_none_or(|it| it.matches(world));
    let mut search = Search {
        threads,
        original: threads.program(),
        query,
        limits,
        favoured,
        runs: runs::are_wanted(query).then(|| Runs::new(&executable, &rules, &accepts)),
        may_guess: query.simplifies
            && query.max_depth.is_none()
            && query.reduce != Reduce::Never
            && limits.peers.is_none()
            && outline.is_none(),
        turns: 0,
        work: 0,
        statistics: Statistics::default(),
        proved: Vec::new(),
    };
    let found = outline.and_then(|_| search.run_for(LAST_WORK[0]));
    let answer = found.map_or_else(|| search.answer(), Answer::Found);
    if let Some(runs) = &search.runs {
        runs.count_lines_if_functions_are_left(limits);
    }
    Searched {
        answer,
        proved: search.proved,
        statistics: search.statistics,
    }
}

pub struct ThreadSearch;

impl Engine for ThreadSearch {
    fn name(&self) -> &'static str {
        "explicit"
    }

    fn can_decide(&self, input: &Input, _: &Query, kind: Kind) -> Result<(), Refusal> {
        match input {
            Input::Threads(_) if input.kinds().contains(&kind) => Ok(()),
            _ => Err(Refusal::OutOfScope),
        }
    }

    fn run(&self, job: &Job) -> Result<Outcome, Vec<Diagnostic>> {
        let Input::Threads(threads) = job.input else {
            return Ok(Outcome::default());
        };
        let guesses = Guesses::default();
        let Searched {
            answer,
            proved,
            statistics,
        } = search(threads, job.query, job.limits, None, &guesses);
        let mut outcome = match answer {
            Answer::Proved => Outcome::proved(job.query.safety_kinds()),
            Answer::Found(schedule) => Outcome::of_search(job.confirm(claim(schedule))),
            Answer::Open(reason) => Outcome {
                proved,
                ..guesses.unknown(reason, job)
            },
        };
        outcome.coverage.count(statistics);
        Ok(outcome)
    }
}
