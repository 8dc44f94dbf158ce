//! The search of a program's states, which gives way to other work after each turn.

use scoopc_engine::{Limits, Prospect, Query};
use scoopc_ir::{Action, Counterexample, Kind, MemoryAction, Program};
use scoopc_machine::threads::{Code, Fault, Guesses, Machine, Sharing, Site, System};
use scoopc_search::{self as search, Checker, Limit, Reduce, Statistics, Violation};
use scoopc_threads::Analysis;
use std::collections::HashSet;
use std::mem::ManuallyDrop;
use std::sync::atomic::Ordering;

const MAX_WRONG_GUESSES: u32 = 64;

pub(crate) enum Ending<T> {
    Exhausted {
        /// Whether an attempt to take a lock can fail.
        has_failed_try: bool,
    },
    Violated(Counterexample),
    Open(Limit),
    /// A search with guesses has met what only an exact one can judge.
    Unproved,
    /// The other work has found this.
    Overtaken(T),
}

/// A program as it is searched.
pub(crate) struct Subject<'p> {
    pub program: &'p Program,
    /// Without one, nothing is reduced.
    pub analysis: Option<&'p Analysis>,
    pub kinds: &'p [Kind],
    /// The values that inputs are tried with first.
    pub favoured: &'p [i64],
    /// See [`Machine::tries_fail_spuriously`].
    pub tries_fail_spuriously: bool,
    pub ignores_waiters: bool,
    /// With these it ends at the first sign that there will be no proof, and a violation has no run.
    pub guesses: Option<Guesses>,
}

impl Subject<'_> {
    fn sharing(&self, site: Site, exposed: &HashSet<Site>) -> Sharing {
        use MemoryAction::{Read, Write};
        let action = &self.program.procs[site.0].locations[site.1].edges[0].action;
        // Where races are allowed, a contended variable is likely to have some.
        let is_variable = matches!(action, Action::Memory(Read(_, address, _) | Write(address, ..)) if address.constant().is_some());
        match self.analysis {
            Some(analysis) if analysis.is_mover(site) => Sharing::Safe,
            Some(_)
                if !exposed.contains(&site)
                    && (self.kinds.contains(&Kind::DataRace) || !is_variable) =>
            {
                Sharing::Marked
            }
            _ => Sharing::Exposed,
        }
    }

    /// `between_turns` is told how many turns the search has had since it last started again.
    pub fn search<T>(
        &self,
        query: &Query,
        limits: &Limits,
        statistics: &mut Statistics,
        mut between_turns: impl FnMut(u32) -> Option<T>,
    ) -> Ending<T> {
        let (mut code, fuses) = (Code::new(self.program), self.analysis.is_some());
        code.favour(self.favoured);
        let settings = search::Options {
            finds_deadlocks: self.kinds.contains(&Kind::Deadlock),
            reduce: if fuses { query.reduce } else { Reduce::Never },
            // They show most wrong guesses long before the search does.
            runs_at_random: self.guesses.is_some(),
            max_depth: query.max_depth,
            jobs: 1,
        };
        let (mut exposed, mut guesses, mut wrong_guesses) =
            (HashSet::new(), self.guesses.clone(), 0);
        let tracks_waiters = !self.ignores_waiters
            && self
                .kinds
                .iter()
                .any(|kind| matches!(kind, Kind::Deadlock | Kind::Memory));
        loop {
            let mut machine =
                Machine::with_waiters(&code, self.kinds, fuses, tracks_waiters, &|site| {
                    self.sharing(site, &exposed)
                });
            machine.tries_fail_spuriously = self.tries_fail_spuriously;
            guesses
                .iter()
                .for_each(|guesses| machine.guess(guesses.clone()));
            let system = System::new(&machine);
            let (mut checker, mut turns) = (ManuallyDrop::new(Checker::new(&system, settings)), 0);
            let ending = loop {
                checker.set_jobs(if turns > 2 {
                    limits.free_jobs(query.jobs)
                } else {
                    1
                });
                let outcome = checker.take_turn(limits);
                (*statistics, turns) = (checker.statistics(), turns + 1);
                let may_prove = outcome.is_none() && checker.may_prove();
                limits.set_prospect(if may_prove {
                    Prospect::Good
                } else {
                    Prospect::Fair
                });
                break match outcome {
                    None if let Some(found) = between_turns(turns) => {
                        Some(Ending::Overtaken(found))
                    }
                    None if guesses.is_some() && !may_prove => Some(Ending::Unproved),
                    None => continue,
                    Some(search::Outcome::Exhausted) => Some(Ending::Exhausted {
                        has_failed_try: machine.has_failed_try.load(Ordering::Relaxed),
                    }),
                    Some(search::Outcome::Incomplete(
                        Limit::Unsupported(_) | Limit::Sampled(_),
                    )) if guesses.is_some() => Some(Ending::Unproved),
                    Some(search::Outcome::Incomplete(limit)) => Some(Ending::Open(limit)),
                    Some(search::Outcome::Violated(trace)) => match trace.violation {
                        Violation::Fault(Fault::Conflict(sites)) => {
                            exposed.extend(sites);
                            None
                        }
                        Violation::Fault(Fault::WrongGuess(guess))
                            if let Some(guesses) = &mut guesses =>
                        {
                            tracing::info!(?guess, "wrong");
                            guesses.withdraw(guess);
                            wrong_guesses += 1;
                            (wrong_guesses > MAX_WRONG_GUESSES).then_some(Ending::Unproved)
                        }
                        _ if let Some(guesses) = &mut guesses => {
                            (!std::mem::take(&mut guesses.joins_any)).then_some(Ending::Unproved)
                        }
                        _ => Some(Ending::Violated(system.counterexample(&trace))),
                    },
                };
            };
            let is_last = !matches!(
                ending,
                None | Some(Ending::Open(
                    Limit::Unsupported(_) | Limit::Sampled(_) | Limit::Memory
                ))
            );
            if !(query.leaks && is_last && guesses.is_none()) {
                drop(ManuallyDrop::into_inner(checker));
            }
            if let Some(ending) = ending {
                return ending;
            }
        }
    }
}
