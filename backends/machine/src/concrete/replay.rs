//! A run that follows a schedule, and so confirms what a search has claimed.

use super::{Ending, Execution};
use crate::decision::Choice;
use crate::interpret::{Flow, Stop};
use crate::region::{Pause, RegionId};
use crate::{Decided, Decision, ProcessorPath};
use hashbrown::HashMap;
use scoopc_ir::Kind;
use scoopc_schedule::Console;
use std::fmt;

/// The edges that a processor may take before the others have their turn.
const TURN_FUEL: i64 = 20_000;

/// The program does not do what a schedule says.
#[derive(Debug)]
pub struct Mismatch(pub(super) String);

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Mismatch {}

impl<C: Console> Execution<'_, C> {
    /// Takes the decisions in order, unless the run ends before.
    pub fn follow(&mut self, schedule: &[Decided]) -> Result<(), Mismatch> {
        self.follow_watching(schedule, |_, _| ())
    }

    /// Follows one turn of a cycle, and confirms that it is weakly fair: no processor could decide
    /// throughout it and stays where it is. One that needs a lock cannot while another takes that.
    pub fn follow_fairly(&mut self, cycle: &[Decided]) -> Result<(), Mismatch> {
        let mut neglected: Vec<RegionId> = self.processors().collect();
        neglected.retain(|&id| self.locks_of_open_decision(id).is_some());
        self.world.progressed.clear();
        self.follow_watching(cycle, |this, mover| {
            let taken = this.locks_of_open_decision(mover).unwrap_or_default();
            neglected.retain(|&id| match this.locks_of_open_decision(id) {
                Some(needed) => id != mover && !needed.iter().any(|lock| taken.contains(lock)),
                None => false,
            });
        })?;
        neglected.retain(|&id| self.world.progress_of(id).is_none());
        match neglected.first() {
            Some(&id) if self.ending.is_none() => Err(Mismatch(format!(
                "the cycle is not fair to {}",
                self.world.host.narrator.name(id)
            ))),
            _ => Ok(()),
        }
    }

    /// `watch` is told of each processor that is about to decide.
    fn follow_watching(
        &mut self,
        schedule: &[Decided],
        mut watch: impl FnMut(&mut Self, RegionId),
    ) -> Result<(), Mismatch> {
        for (index, decided) in schedule.iter().enumerate() {
            let found = self.compute_until(|this| {
                let id = this.find(&decided.processor)?;
                this.is_open(id, &decided.decision).then_some(id)
            })?;
            if self.ending.is_some() {
                break;
            }
            let id =
                found.ok_or_else(|| Mismatch(format!("decision {} cannot be taken", index + 1)))?;
            watch(self, id);
            self.take(id, decided.decision.clone());
        }
        Ok(())
    }

    /// None if the processor has no decision that it could take now.
    fn locks_of_open_decision(&mut self, id: RegionId) -> Option<Vec<u64>> {
        let Pause::Deciding(choice) = self.pause(id) else {
            return None;
        };
        let options = self.world.options(id, choice).ok()?;
        (!options.decisions.is_empty()).then_some(options.locks)
    }

    /// Lets all that needs no decision happen, as far as one round of turns goes.
    pub fn settle(&mut self) {
        self.give_turns();
    }

    /// Runs on, without decisions, to a violation.
    pub fn confirm_fault(&mut self) -> Result<Kind, Mismatch> {
        self.compute_until(|_| None::<()>)?;
        match &self.ending {
            Some(Ending::Violated(kind)) => Ok(*kind),
            _ => Err(Mismatch("the run has no violation".to_owned())),
        }
    }

    /// Confirms the counts that the probes have had, leaving out repeats.
    pub fn confirm_counts(&mut self, expected: &[Vec<u32>]) -> Result<(), Mismatch> {
        self.observations.dedup();
        if self.observations == expected {
            Ok(())
        } else {
            Err(Mismatch("the formula's atoms take other values".to_owned()))
        }
    }

    pub(super) fn find(&self, path: &ProcessorPath) -> Option<RegionId> {
        let children = &self.world.host.children;
        path.iter().try_fold(0, |parent: RegionId, &nth| {
            children[parent as usize].get(nth as usize).copied()
        })
    }

    fn is_open(&mut self, id: RegionId, decision: &Decision) -> bool {
        match (self.pause(id), decision) {
            (
                Pause::Deciding(Choice::Input(_)),
                Decision::Number(_) | Decision::Text(_) | Decision::AnyInput,
            ) => true,
            (Pause::Deciding(choice), _) => self.world.options(id, choice).is_ok_and(|options| {
                // Slicing can make requests equal that are not, and so leave their positions out.
                let is_request = |open: &Decision| {
                    matches!((open, decision), (Decision::Serve(_), Decision::Serve(_)))
                };
                options
                    .decisions
                    .iter()
                    .any(|open| open == decision || is_request(open))
            }),
            _ => false,
        }
    }

    /// Lets processors compute, without decisions, until `goal` has an answer. Gives none if the
    /// run ends or comes to rest before.
    pub(super) fn compute_until<T>(
        &mut self,
        mut goal: impl FnMut(&mut Self) -> Option<T>,
    ) -> Result<Option<T>, Mismatch> {
        loop {
            self.give_turns();
            let answer = goal(self);
            if answer.is_some() || self.ending.is_some() || self.world.woken.is_empty() {
                return Ok(answer);
            }
            if let Some(reason) = self.world.host.console.interruption() {
                return Err(Mismatch(reason));
            }
        }
    }

    /// Runs the woken processors and those that they wake. Each that is not done after its
    /// share of fuel waits for the next round.
    fn give_turns(&mut self) {
        let (mut fuel, mut unfinished) = (HashMap::<RegionId, i64>::new(), Vec::new());
        while self.ending.is_none() && fuel.len() < 1000 && !self.world.woken.is_empty() {
            let id = self.world.woken.remove(0);
            let left = fuel.entry(id).or_insert(TURN_FUEL);
            let pause = self.advance(id, None, *left);
            *left = self.world.fuel - 1;
            if self.absorb(pause) == Pause::Runnable {
                unfinished.push(id);
            }
        }
        self.world.woken.append(&mut unfinished);
    }

    fn take(&mut self, id: RegionId, decision: Decision) {
        let is_visible = matches!(decision, Decision::Observe | Decision::Halt);
        let pause = self.advance(id, Some(decision), TURN_FUEL);
        if self.absorb(pause) == Pause::Runnable {
            self.world.woken.push(id);
        }
        if is_visible {
            self.observe();
        }
    }

    /// A processor that meets something unsupported just stays there: the search may have
    /// reached its violation before.
    fn absorb(&mut self, pause: Flow<Pause>) -> Pause {
        pause.unwrap_or_else(|stop| {
            if !matches!(*stop, Stop::Unsupported(_)) {
                self.end(*stop);
            }
            Pause::Dormant
        })
    }

    fn observe(&mut self) {
        let mut sums = vec![0; self.world.machine.program.probes.len()];
        let is_running = self.ending.is_none();
        for id in self.processors().filter(|_| is_running) {
            let counts = self.world.counts(id).unwrap_or_default();
            for (sum, count) in sums.iter_mut().zip(counts) {
                *sum += count;
            }
        }
        self.observations.push(sums);
    }
}
