//! Refutes markings by the state inequation and by traps, and remembers the reasons.

mod simplex;
#[cfg(test)]
mod tests;
mod traps;

use crate::evidence::Constraints;
use crate::reduce::Core;
use crate::work_counter::WorkCounter;
use scoopc_ir::cap_reached;
use scoopc_ir::net::{Count, Marking, OMEGA, Place};
use scoopc_search::Limit;
use simplex::{Answer, Simplex};
use traps::Traps;

/// Every trap slows every later test, so there are only so many.
const MAX_TRAPS: usize = 64;
/// The search for traps gets one part in this many of the work on the inequation.
const TRAP_SHARE: i64 = 8;

pub enum Finding {
    Refuted,
    /// With the firings of the optimum, if they were wanted.
    Open(Option<Vec<(usize, Count)>>),
    /// The turn ended first.
    Paused,
}

pub struct Pruner<'c> {
    core: &'c Core,
    pub constraints: Constraints,
    /// These are built when first needed, since many nets are decided without.
    simplex: Option<Simplex>,
    traps: Option<Traps<'c>>,
    trap_credit: i64,
}

impl<'c> Pruner<'c> {
    pub fn new(core: &'c Core) -> Pruner<'c> {
        Pruner {
            core,
            constraints: Constraints::default(),
            simplex: None,
            traps: None,
            trap_credit: 1,
        }
    }

    /// An estimate of the firings that it takes to cover a marking near the last that was open.
    pub fn distance(&self, marking: &Marking) -> f64 {
        self.simplex
            .as_ref()
            .map_or(0.0, |simplex| simplex.distance(marking))
    }

    fn solve(&mut self, goal: &Marking, work_counter: &mut WorkCounter) -> Result<Answer, Limit> {
        let simplex = self.simplex.get_or_insert_with(|| Simplex::new(self.core));
        let answer = simplex.solve(goal, work_counter)?;
        if let Answer::Refuted(bound) = &answer {
            self.constraints.add(bound.clone());
        }
        Ok(answer)
    }

    /// If it refutes the marking, `constraints` exclude it from now on.
    pub fn examine(
        &mut self,
        goal: &Marking,
        wants_plan: bool,
        work_counter: &mut WorkCounter,
    ) -> Result<Finding, Limit> {
        let start = work_counter.spent();
        let answer = self.solve(goal, work_counter)?;
        self.trap_credit += (work_counter.spent() - start) as i64 / TRAP_SHARE;
        match answer {
            Answer::Refuted(_) => return Ok(Finding::Refuted),
            Answer::Paused => return Ok(Finding::Paused),
            Answer::Abandoned => return Ok(Finding::Open(None)),
            Answer::Feasible => {}
        }
        let plan = self
            .simplex
            .as_ref()
            .filter(|_| wants_plan)
            .map(Simplex::firings);
        if self.trap_credit > 0 && self.constraints.traps.len() < MAX_TRAPS {
            let start = work_counter.spent();
            if let Some(trap) = self.refuting_trap(goal, work_counter)? {
                self.constraints.traps.push(trap);
                if self.constraints.traps.len() == MAX_TRAPS {
                    cap_reached(MAX_TRAPS, "traps of a net");
                }
                return Ok(Finding::Refuted);
            }
            self.trap_credit -= (work_counter.spent() - start) as i64;
        }
        Ok(Finding::Open(plan))
    }

    /// A marked trap, none of whose places can have a token besides those of `goal`. The
    /// inequation has just been solved for `goal`.
    fn refuting_trap(
        &mut self,
        goal: &Marking,
        work_counter: &mut WorkCounter,
    ) -> Result<Option<Vec<Place>>, Limit> {
        let (core, places) = (self.core, (0..self.core.place_count).map(Place::new));
        let is_bounded = |place| core.initial.get(place) != OMEGA;
        let mut inside: Vec<bool> = places.clone().map(is_bounded).collect();
        'shrink: loop {
            for place in self.simplex.iter().flat_map(Simplex::marked) {
                inside[place.index()] = false;
            }
            let traps = self.traps.get_or_insert_with(|| Traps::new(core));
            work_counter.spend(traps.shrink(&mut inside) + 2 * inside.len() as u64)?;
            if !core.initial.places().any(|place| inside[place.index()]) {
                return Ok(None);
            }
            let trap: Vec<Place> = places.clone().filter(|p| inside[p.index()]).collect();
            for &place in &trap {
                let mut extended = goal.clone();
                extended.add(place, 1);
                if self.constraints.breaks_bound(&extended) {
                    continue;
                }
                match self.solve(&extended, work_counter)? {
                    Answer::Refuted(_) => {}
                    Answer::Feasible if !work_counter.is_turn_over() => continue 'shrink,
                    _ => return Ok(None),
                }
            }
            return Ok(Some(trap));
        }
    }
}
