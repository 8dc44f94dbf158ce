//! A run that follows a schedule, and so confirms what a search has claimed.

use super::{Ending, Execution};
use crate::decision::Choice;
use crate::interpret::{Flow, Stop};
use crate::region::{Pause, RegionId};
use crate::{Decided, Decision, ProcessorPath};
use hashbrown::HashMap;
use scoopc_ir::Kind;
use scoopc_schedule::{Console, Scheduler, Strategy};
use std::fmt;

/// The edges that a processor may take before the others have their turn.
const TURN_FUEL: i64 = 20_000;
/// The turns that the others get to end a wait that is said to be endless.
const GRACE_TURNS: usize = 5_000;

/// The program does not do what a schedule says.
#[derive(Debug)]
pub struct Mismatch(String);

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
        neglected.retain(|id| !self.world.progressed.contains(id));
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

    /// Confirms that these processors wait, and that a long random run of the others ends none
    /// of their waits. Returns the kind of violation, which is another if one comes first.
    pub fn confirm_deadlock(&mut self, stuck: &[ProcessorPath]) -> Result<Kind, Mismatch> {
        let has_stopped = |this: &mut Self| {
            let stopped = |path| {
                this.find(path)
                    .filter(|&id| this.pause(id) != Pause::Runnable && this.is_busy(id))
            };
            stuck.iter().map(stopped).collect::<Option<Vec<RegionId>>>()
        };
        let found = self.compute_until(has_stopped)?;
        if let Some(Ending::Violated(kind)) = self.ending {
            return Ok(kind);
        }
        let stuck =
            found.ok_or_else(|| Mismatch("a processor that should wait does not".to_owned()))?;
        let told = self.mark();
        self.world.host.narrator.is_telling = false;
        self.world.host.is_muted = true;
        self.world.progressed.clear();
        let mut waits = HashMap::new();
        self.wake_all();
        let mut scheduler = Scheduler::new(Strategy::BRISK, 0);
        let mut moved = stuck.clone();
        for _ in 0..GRACE_TURNS + 50 * stuck.len() {
            for id in moved.drain(..).filter(|id| stuck.contains(id)) {
                if self.world.progressed.contains(&id) {
                    return Err(Mismatch(format!(
                        "{} gets past its wait",
                        self.world.host.narrator.name(id)
                    )));
                }
                // In a test of a wait condition it may pause for many things. The condition is the
                // cause.
                let is_asleep = matches!(
                    self.world.obstacle(id),
                    Ok(Some(crate::interpret::Obstacle::Asleep))
                );
                if self.pause(id) != Pause::Runnable && (is_asleep || !waits.contains_key(&id)) {
                    waits.extend(self.describe_wait(id).map(|wait| (id, wait)));
                }
            }
            // What befalls the others later is no part of this deadlock.
            moved.extend(scheduler.turn(self));
            if self.ending.is_some() {
                break;
            }
        }
        self.world.host.narrator.steps.truncate(told);
        self.waits.clear();
        self.end_in_deadlock(waits);
        Ok(Kind::Deadlock)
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

    fn find(&self, path: &ProcessorPath) -> Option<RegionId> {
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
    fn compute_until<T>(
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
