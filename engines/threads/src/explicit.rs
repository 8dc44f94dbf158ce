//! The search of a program's states, in turns with random runs.

use crate::ThreadsRun;
use scoopc_engine::{Engine, Input, Job, Limits, Outcome, Query, Reason, Refusal, ThreadsInput};
use scoopc_ir::{Action, Diagnostic, Kind, MemoryAction, Program};
use scoopc_machine::threads::{
    Code, Counterexample, Fault, Hunter, Machine, Sharing, Site, System,
};
use scoopc_search::{self as search, Checker, Limit, Reduce, Statistics, Violation};
use scoopc_threads::Analysis;
use std::collections::HashSet;

/// The edges of the first random runs. They double with each turn, as the search's work does.
const FIRST_HUNT: u64 = 50_000;
/// From this turn on they only have a quarter of their share.
const EARLY_TURNS: u32 = 7;
/// A search that ends without an answer is followed by random runs up to this turn.
const LAST_TURN: u32 = 11;

enum Ending {
    Proved,
    Found(Counterexample),
    Open(Limit),
}

/// A program as it is searched.
struct Subject<'p> {
    program: &'p Program,
    /// Without one, nothing is reduced.
    analysis: Option<&'p Analysis>,
    kinds: &'p [Kind],
}

impl Subject<'_> {
    fn sharing(&self, site: Site, exposed: &HashSet<Site>) -> Sharing {
        let action = &self.program.procs[site.0].locations[site.1].edges[0].action;
        // Where races are allowed, a contended variable is likely to have some.
        let is_variable = matches!(action, Action::Memory(MemoryAction::Read(_, address, _) | MemoryAction::Write(address, ..)) if address.constant().is_some());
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

    fn search(&self, query: &Query, limits: &Limits, statistics: &mut Statistics) -> Ending {
        let (code, fuses) = (Code::new(self.program), self.analysis.is_some());
        let finds_races = self.kinds.contains(&Kind::DataRace);
        let for_runs = Machine::new(&code, self.kinds, fuses, &|site| match self
            .sharing(site, &HashSet::new())
        {
            Sharing::Marked if !finds_races => Sharing::Exposed,
            sharing => sharing,
        });
        let (mut hunter, mut exposed, mut turn) = (Hunter::new(&for_runs), HashSet::new(), 0);
        let mut hunt = |turn: &mut u32, statistics: &mut Statistics| {
            *turn += 1;
            let edges = FIRST_HUNT << (*turn).min(16) >> if *turn > EARLY_TURNS { 2 } else { 0 };
            let is_due = *turn > 1 && query.runs_at_random && query.max_depth.is_none();
            let found = if is_due {
                hunter.hunt(edges, limits)
            } else {
                Ok(None)
            };
            statistics.random_runs = hunter.runs;
            found.map_or_else(
                |limit| Some(Ending::Open(limit)),
                |found| found.map(Ending::Found),
            )
        };
        let settings = search::Options {
            finds_deadlocks: self.kinds.contains(&Kind::Deadlock),
            reduce: if fuses { query.reduce } else { Reduce::Never },
            hunts: false,
            max_depth: query.max_depth,
            jobs: 1,
        };
        let limit = 'searches: loop {
            let machine = Machine::new(&code, self.kinds, fuses, &|site| {
                self.sharing(site, &exposed)
            });
            let system = System::new(&machine);
            let mut checker = std::mem::ManuallyDrop::new(Checker::new(&system, settings));
            let mut own_turns = 0;
            let ending = loop {
                checker.set_jobs(if own_turns > 2 {
                    limits.free_jobs(query.jobs)
                } else {
                    1
                });
                let outcome = checker.take_turn(limits);
                *statistics = Statistics {
                    random_runs: statistics.random_runs,
                    ..checker.statistics()
                };
                own_turns += 1;
                match outcome {
                    None if own_turns <= turn => {}
                    None if let Some(ending) = hunt(&mut turn, statistics) => break ending,
                    None => {}
                    Some(search::Outcome::Exhausted) => break Ending::Proved,
                    Some(search::Outcome::Incomplete(limit @ (Limit::Gap(_) | Limit::Memory))) => {
                        drop(std::mem::ManuallyDrop::into_inner(checker));
                        break 'searches limit;
                    }
                    Some(search::Outcome::Incomplete(limit)) => break Ending::Open(limit),
                    Some(search::Outcome::Violated(trace)) => match trace.violation {
                        Violation::Fault(Fault::Conflict(sites)) => {
                            exposed.extend(sites);
                            drop(std::mem::ManuallyDrop::into_inner(checker));
                            continue 'searches;
                        }
                        _ => break Ending::Found(system.counterexample(&trace)),
                    },
                }
            };
            if !query.leaks {
                drop(std::mem::ManuallyDrop::into_inner(checker));
            }
            return ending;
        };
        turn = turn.min(LAST_TURN - 1);
        // After a gap the search has seen nearly all that random runs can.
        let last = if matches!(limit, Limit::Gap(_)) {
            LAST_TURN.min(turn + 4)
        } else {
            LAST_TURN
        };
        while turn < last {
            match hunt(&mut turn, statistics) {
                Some(found @ Ending::Found(_)) => return found,
                Some(_) => break,
                None => {}
            }
        }
        Ending::Open(limit)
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
        Ok(match job.input {
            Input::Threads(threads) => check(threads, job),
            _ => Outcome::default(),
        })
    }
}

/// Unless the query simplifies, the program is searched as it was compiled, edge by edge.
fn check(threads: &ThreadsInput, job: &Job) -> Outcome {
    let (query, limits, kinds) = (job.query, job.limits, &job.query.kinds[..]);
    let (mut statistics, mut outcome) = (Statistics::default(), Outcome::default());
    // A run may be real only in the slice, which lacks checks that end it. Then those are kept.
    for kept in [
        kinds,
        &[kinds, &[Kind::Assertion, Kind::Memory, Kind::Overflow]].concat(),
    ] {
        let prepared = query
            .simplifies
            .then(|| threads.specialised().sliced_for_search(kept));
        let subject = Subject {
            program: prepared
                .as_ref()
                .map_or(threads.program(), |it| &it.program),
            analysis: prepared.as_ref().map(|it| &it.analysis),
            kinds,
        };
        outcome = match subject.search(query, limits, &mut statistics) {
            Ending::Proved => Outcome::proved(kinds.to_vec()),
            Ending::Open(limit) => Outcome::unknown(limits.reason(&limit)),
            Ending::Found(run) => match job.confirm(ThreadsRun::claim(kinds, run)) {
                Err(reason @ Reason::ReplayFailed(_)) => {
                    outcome = Outcome::unknown(reason);
                    continue;
                }
                found => Outcome::of_search(found),
            },
        };
        break;
    }
    outcome.coverage.count(statistics);
    outcome
}
