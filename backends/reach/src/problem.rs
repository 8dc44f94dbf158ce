//! A reduced net, its methods, and the way from their answers back to the original net.

use crate::indexed::IndexedNet;
use crate::proof::{Argument, Proof};
use crate::reduce::{Lifting, Reducer, Rule};
use crate::search::{Progress, Search};
use crate::simulator::Simulator;
use crate::walk::{Walker, without_cycles};
use scoopc_ir::net::{Goal, Net};
use scoopc_search::{Limit, Monitor};
use serde::Serialize;

/// The longest run that is reported.
pub const MAX_STEPS: usize = 1_000_000;
/// Turns are counted in units of work, each a few nanoseconds, so that answers repeat.
const FIRST_TURN: u64 = 200_000;
const LONGEST_TURN: u64 = 4_000_000;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Apply the structural reductions.
    pub reduces: bool,
    /// Fire only a stubborn set in each marking.
    pub is_stubborn: bool,
    /// Let random walks take turns with the search.
    pub walks: bool,
    /// Keep the markings of a search, as its proof.
    pub keeps_markings: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            reduces: true,
            is_stubborn: true,
            walks: true,
            keeps_markings: false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Transitions of the original net that lead to the goal.
    Reached(Vec<usize>),
    /// A search has a proof only if it keeps its markings, and they are not too many.
    Unreachable(Option<Proof>),
    /// The method has no more to try.
    Inconclusive,
    Unknown(Limit),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Statistics {
    /// The size of the reduced net.
    pub places: usize,
    pub transitions: usize,
    pub markings: usize,
    pub firings: u64,
    pub walks: u64,
    pub lemmas: usize,
}

/// Why these methods do not apply to a net, as a clause.
pub fn obstacle(net: &Net) -> Option<&'static str> {
    if net.initial.least != net.initial.most {
        Some("it has more than one initial marking")
    } else if net.transitions.iter().any(|it| !it.transfers.is_empty()) {
        Some("it has transfers or resets")
    } else {
        None
    }
}

pub struct Problem<'n> {
    net: &'n Net,
    goal: &'n Goal,
    options: Options,
    reduced: IndexedNet,
    rules: Vec<Rule>,
    lifting: Lifting,
}

impl<'n> Problem<'n> {
    pub fn new(
        net: &'n Net,
        goal: &'n Goal,
        options: Options,
        monitor: &dyn Monitor,
    ) -> Result<Problem<'n>, Limit> {
        let mut reducer = Reducer::new(net, goal)?;
        let rules = match options.reduces {
            true => reducer.reduce(monitor)?,
            false => Vec::new(),
        };
        let (reduced, lifting) = reducer.finish();
        tracing::info!(
            places = reduced.initial.len(),
            transitions = reduced.transitions.len(),
            "reduced"
        );
        Ok(Problem {
            net,
            goal,
            options,
            reduced,
            rules,
            lifting,
        })
    }

    /// Random walks, and a search of markings.
    pub fn search(&self, monitor: &dyn Monitor) -> (Outcome, Statistics) {
        self.answer(|statistics| self.take_turns(monitor, statistics))
    }

    /// The state equation, on Z3. A solution that it cannot refute guides some walks.
    pub fn solve(&self, monitor: &dyn Monitor) -> (Outcome, Statistics) {
        use crate::equation::{Answer, decide};
        self.answer(|statistics| {
            Ok(
                match decide(&self.reduced, monitor, &mut statistics.lemmas)? {
                    Answer::Refuted(lemmas) => self.proved(Some(Argument::Lemmas(lemmas))),
                    Answer::Reached(run) => self.lift(run)?,
                    Answer::Open => Outcome::Inconclusive,
                },
            )
        })
    }

    fn answer(
        &self,
        method: impl FnOnce(&mut Statistics) -> Result<Outcome, Limit>,
    ) -> (Outcome, Statistics) {
        let mut statistics = Statistics {
            places: self.reduced.initial.len(),
            transitions: self.reduced.transitions.len(),
            ..Statistics::default()
        };
        let outcome = method(&mut statistics).unwrap_or_else(Outcome::Unknown);
        (outcome, statistics)
    }

    fn take_turns(&self, monitor: &dyn Monitor, count: &mut Statistics) -> Result<Outcome, Limit> {
        let mut search = Search::new(&self.reduced, self.options.is_stubborn, monitor)?;
        let mut walker = Walker::new(&self.reduced);
        let mut turn = FIRST_TURN;
        loop {
            let progress = search.take_turn(turn);
            (count.markings, count.firings) = (search.marking_count(), search.firings);
            match progress? {
                Progress::Paused => {}
                Progress::Reached(run) => return self.lift(run),
                Progress::Exhausted => {
                    let markings = self.options.keeps_markings.then(|| search.markings());
                    return Ok(self.proved(markings.flatten().map(Argument::Markings)));
                }
            }
            if self.options.walks {
                let found = walker.take_turn(2 * turn);
                count.walks = walker.walks;
                if let Some(run) = found {
                    return self.lift(run);
                }
            }
            turn = (turn + turn / 4).min(LONGEST_TURN);
            monitor.poll()?;
            monitor.progress(&scoopc_search::Statistics {
                states: count.markings as u64,
                transitions: count.firings,
                ..Default::default()
            });
        }
    }

    fn proved(&self, argument: Option<Argument>) -> Outcome {
        Outcome::Unreachable(argument.map(|argument| Proof {
            reductions: self.rules.clone(),
            argument,
        }))
    }

    fn lift(&self, run: Vec<usize>) -> Result<Outcome, Limit> {
        let too_long = || {
            let clause = format!("the run that was found has over {MAX_STEPS} steps");
            Limit::Unsupported(clause.into())
        };
        let run = without_cycles(&self.reduced, run);
        let mut run = self.lifting.unfold(&run).ok_or_else(too_long)?;
        if *self.goal == Goal::Deadlock && !self.rules.is_empty() {
            // The transitions that an agglomeration has put off are still enabled.
            let (original, _) = Reducer::new(self.net, self.goal)?.finish();
            let mut simulator = Simulator::new(&original);
            run.iter().for_each(|&step| simulator.fire(step));
            while let Some(&step) = simulator.enabled().last() {
                if run.len() >= MAX_STEPS {
                    return Err(too_long());
                }
                simulator.fire(step);
                run.push(step);
            }
        }
        Ok(Outcome::Reached(run))
    }
}
