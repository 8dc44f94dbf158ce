//! The search of a program's states, in turns with random runs.

use super::{Options, confirm};
use crate::explore::explore_system;
use crate::{GraphFormat, Kind, Limits, Program, Report, Verdict};
use scoopc_ir::{Action, MemoryAction};
use scoopc_machine::threads::{
    Code, Counterexample, Fault, Hunter, Machine, Sharing, Site, System,
};
use scoopc_search::{Checker, Limit, Outcome, Reduce, Statistics, Violation};
use scoopc_threads::{Analysis, Specialised};
use std::collections::HashSet;
use std::io::Write;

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
        let is_variable = matches!(action, Action::Memory(MemoryAction::Read(_, address) | MemoryAction::Write(address, ..)) if address.constant().is_some());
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

    fn search(&self, options: &Options, limits: &Limits, statistics: &mut Statistics) -> Ending {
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
            let is_due = *turn > 1 && options.hunts && options.max_depth.is_none();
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
        let settings = scoopc_search::Options {
            finds_deadlocks: self.kinds.contains(&Kind::Deadlock),
            reduce: if fuses { options.reduce } else { Reduce::Never },
            hunts: false,
            max_depth: options.max_depth,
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
                    limits.free_jobs(options.jobs)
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
                    Some(Outcome::Exhausted) => break Ending::Proved,
                    Some(Outcome::Incomplete(limit @ (Limit::Gap(_) | Limit::Memory))) => {
                        drop(std::mem::ManuallyDrop::into_inner(checker));
                        break 'searches limit;
                    }
                    Some(Outcome::Incomplete(limit)) => break Ending::Open(limit),
                    Some(Outcome::Violated(trace)) => match trace.violation {
                        Violation::Fault(Fault::Conflict(sites)) => {
                            exposed.extend(sites);
                            drop(std::mem::ManuallyDrop::into_inner(checker));
                            continue 'searches;
                        }
                        _ => break Ending::Found(system.counterexample(&trace)),
                    },
                }
            };
            if !options.leaks {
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

/// Without `specialised`, the program is searched as it was compiled, edge by edge.
pub(super) fn check(
    original: &Program,
    specialised: Option<&Specialised>,
    kinds: &[Kind],
    options: &Options,
    limits: &Limits,
) -> Report {
    let (mut statistics, mut report) = (Statistics::default(), Report::of(Vec::new()));
    // A run may be real only in the slice, which lacks checks that end it. Then those are kept.
    for kept in [
        kinds,
        &[kinds, &[Kind::Assertion, Kind::Memory, Kind::Overflow]].concat(),
    ] {
        let prepared = specialised.map(|it| it.sliced_for_search(kept));
        let (program, analysis) = prepared
            .as_ref()
            .map_or((original, None), |it| (&it.program, Some(&it.analysis)));
        let ending = Subject {
            program,
            analysis,
            kinds,
        }
        .search(options, limits, &mut statistics);
        report = match ending {
            Ending::Proved => Report {
                verdict: Verdict::Safe,
                proved: kinds.to_vec(),
                ..Report::of(Vec::new())
            },
            Ending::Open(limit) => Report::of(Vec::new()).cut_short(original, &limit, limits),
            Ending::Found(run) => match confirm(original, kinds, run, limits) {
                Ok(violation) => violation,
                Err(why) => {
                    report.reason =
                        Some(format!("a violation was found that does not replay: {why}"));
                    continue;
                }
            },
        };
        break;
    }
    let Statistics {
        states,
        transitions,
        final_states,
        ..
    } = statistics;
    Report {
        engine: "explicit",
        states,
        transitions,
        final_states,
        shows_counts: true,
        ..report
    }
}

/// Counts the states, with every access that another thread could see as a step of its own.
pub fn explore(
    original: &Program,
    options: &Options,
    limits: &Limits,
    graph: Option<(GraphFormat, &mut dyn Write)>,
) -> Result<Report, String> {
    let prepared = options
        .fuses
        .then(|| Specialised::of(original).into_prepared());
    let program = prepared.as_ref().map_or(original, |it| &it.program);
    let code = Code::new(program);
    let sharing = |site| {
        if prepared
            .as_ref()
            .is_some_and(|it| it.analysis.is_mover(site))
        {
            Sharing::Safe
        } else {
            Sharing::Exposed
        }
    };
    let machine = Machine::new(&code, &[Kind::Deadlock], options.fuses, &sharing);
    let settings = scoopc_search::Options {
        finds_deadlocks: false,
        reduce: Reduce::Never,
        hunts: false,
        max_depth: options.max_depth,
        jobs: options.jobs,
    };
    let describe = |label: &scoopc_machine::threads::Label| {
        format!(
            "{} at {}",
            program.procs[label.function].name,
            program.position(label.span)
        )
    };
    let report = explore_system(&System::new(&machine), describe, settings, limits, graph)?;
    Ok(Report {
        shows_counts: true,
        ..report
    })
}
