//! What a move does to the memory.

use crate::accesses::{AccessId, Location, LocationId};
use crate::explorer::{Explorer, MAX_THREADS, Operation};
use crate::memory::{Inconsistent, Store};
use crate::moves::{Entry, Move, Mover, State};
use scoopc_ir::{Kind, Order};
use scoopc_machine::threads::{PlainKind, StepEnd, ValueId};
use smallvec::SmallVec;
use std::sync::Arc;

/// Why a move leads to no state.
pub enum DeadEnd {
    Inconsistent,
    Violation(Kind),
    Unsupported(Arc<str>),
}

impl From<Inconsistent> for DeadEnd {
    fn from(_: Inconsistent) -> DeadEnd {
        DeadEnd::Inconsistent
    }
}

impl Mover<'_, '_> {
    /// Returns whether the thread has made progress.
    pub fn take<const N: usize>(
        &mut self,
        state: &mut State<N>,
        taken: Move,
    ) -> Result<bool, DeadEnd> {
        let Move {
            thread,
            step: id,
            staleness,
        } = taken;
        self.log.push(Entry::Step {
            taken,
            predecessor: None,
            begins_history: false,
        });
        self.transitions += 1;
        for index in 0..self.explorer.effect(id).operations.len() {
            let operation = self.explorer.effect(id).operations[index];
            self.operate(state, thread, operation, staleness)?;
        }
        let (step, effect) = (&self.explorer.steps[id], self.explorer.effect(id));
        if self.sampled.is_none() && (step.sampled.is_some() || effect.gap.is_some()) {
            self.sampled = step.sampled.clone().or(effect
                .gap
                .map(|what| format!("the program has {what}").into()));
        }
        match &step.end {
            StepEnd::Violation(kind) => return Err(DeadEnd::Violation(*kind)),
            StepEnd::Unsupported(clause) => return Err(DeadEnd::Unsupported(clause.clone())),
            _ => self.explorer.steps.apply(&mut state.objects, thread, id),
        }
        Ok(!step.may_spin)
    }

    fn operate<const N: usize>(
        &mut self,
        state: &mut State<N>,
        thread: u32,
        operation: Operation,
        staleness: u16,
    ) -> Result<(), DeadEnd> {
        match operation {
            Operation::Plain { cell, kind, access } => {
                access.map_or(Ok(()), |access| self.check_for_race(state, thread, access))?;
                for (id, location) in self.explorer.accesses.locations_in(cell) {
                    match (kind, location) {
                        (PlainKind::End, _) | (PlainKind::Write, Location::Atomic(_)) => {
                            state.memory.close(id)
                        }
                        (PlainKind::Read, Location::Atomic(_)) => {
                            state.memory.note_write_back(state.memory.history(id))
                        }
                        _ => {}
                    }
                }
            }
            Operation::Atomic {
                location,
                order,
                reads,
                written,
                access,
            } => {
                let index = self.open(state, location, false) - usize::from(staleness);
                let label = self.log.len() as u32 - 1;
                if let Some(Entry::Step { predecessor, .. }) = self.log.last_mut() {
                    *predecessor = state.memory.messages[index].label;
                }
                self.check_exclusivity(state, thread, access);
                if reads {
                    state.memory.read(thread, index, order)?;
                }
                self.check_for_race(state, thread, access)?;
                if let Some(value) = written {
                    let continuations = &self.explorer.accesses.uses[location].continuations;
                    let store = Store {
                        value,
                        order,
                        is_update: reads,
                        label: Some(label),
                        may_be_continued: !continuations.is_empty(),
                    };
                    state.memory.write(thread, index, store)?;
                    if !self.explorer.is_weak || self.explorer.accesses.is_exclusive(access) {
                        state.memory.keep_only_latest(location);
                    }
                }
            }
            Operation::InRegion {
                location,
                order,
                writes,
                access,
            } => {
                let index = self.open(state, location, true);
                state.memory.note_write_back(state.memory.history(location));
                self.check_exclusivity(state, thread, access);
                state
                    .memory
                    .read(thread, index, if writes { Order::Relaxed } else { order })?;
                self.check_for_race(state, thread, access)?;
                if writes {
                    let store = Store {
                        value: ValueId::default(),
                        order,
                        is_update: true,
                        label: None,
                        may_be_continued: false,
                    };
                    state.memory.write(thread, index, store)?;
                    let cell = self.explorer.accesses.locations[location].cell();
                    for (other, _) in self.explorer.accesses.locations_in(cell) {
                        if !state.memory.history(other).is_empty() {
                            state.memory.collapse(other);
                        }
                    }
                }
            }
            Operation::Fence(order) => state.memory.fence(thread, order),
            Operation::Acquire(lock) => state.memory.acquire_lock(thread, lock),
            Operation::Release(lock) => state.memory.release_lock(thread, lock),
            Operation::Spawn(MAX_THREADS..) => {
                return Err(DeadEnd::Unsupported(
                    format!("the program starts more than {MAX_THREADS} threads").into(),
                ));
            }
            Operation::Spawn(child) => state.memory.spawn(thread, child),
            Operation::Join(ended) => state.memory.join(thread, ended),
        }
        Ok(())
    }

    /// The position of the location's last message, which passes on what those of other sizes have released.
    fn open<const N: usize>(
        &mut self,
        state: &mut State<N>,
        location: LocationId,
        is_in_region: bool,
    ) -> usize {
        let cell = self.explorer.accesses.locations[location].cell();
        let last = state.memory.open(location, || {
            if let Some(Entry::Step { begins_history, .. }) = self.log.last_mut() {
                *begins_history = true;
            }
            if is_in_region {
                return ValueId::default();
            }
            let known = self.explorer.steps.store.known_peek(&state.objects, cell);
            known.unwrap_or_else(|| {
                self.change(|explorer| explorer.steps.store.peek(&state.objects, cell))
            })
        });
        let Explorer {
            accesses, is_weak, ..
        } = &*self.explorer;
        if !accesses.mixed.contains(location) {
            return last;
        }
        for (other, _) in accesses
            .locations_in(cell)
            .filter(|&(other, place)| other != location && matches!(place, Location::Atomic(_)))
        {
            if *is_weak && !is_in_region && accesses.has_atomic_access(other) {
                self.sampled.get_or_insert_with(|| "the program has atomic accesses of different sizes to the same bytes, for which C11 has no rules".into());
            }
            if let Some(theirs) = state.memory.history(other).last() {
                state.memory.include(last, theirs);
            }
        }
        last
    }

    /// What an atomic access itself acquires comes too late to make a store exclusive.
    #[inline]
    fn check_exclusivity<const N: usize>(
        &mut self,
        state: &State<N>,
        thread: u32,
        access: AccessId,
    ) {
        let accesses = &self.explorer.accesses;
        let unordered = state
            .memory
            .unordered(thread, &accesses.relations[access].races_with);
        for other in
            SmallVec::<[_; 2]>::from_iter(unordered.filter(|&other| !accesses.is_plain(other)))
        {
            if [access, other]
                .iter()
                .any(|&id| self.explorer.accesses.is_exclusive(id))
            {
                self.change(
                    |Explorer {
                         accesses,
                         is_refuted,
                         ..
                     }| {
                        *is_refuted |=
                            accesses.note_contention(access) | accesses.note_contention(other)
                    },
                );
            }
        }
    }

    #[inline]
    fn check_for_race<const N: usize>(
        &self,
        state: &mut State<N>,
        thread: u32,
        access: AccessId,
    ) -> Result<(), DeadEnd> {
        let Explorer {
            steps,
            accesses,
            futures,
            ..
        } = &*self.explorer;
        let rivals = &accesses.relations[access].races_with;
        if rivals.is_empty() {
            return Ok(());
        } else if state
            .memory
            .unordered(thread, rivals)
            .any(|other| accesses.is_plain(access) || accesses.is_plain(other))
        {
            return Err(DeadEnd::Violation(Kind::DataRace));
        }
        // The step may have started a thread, whose future is part of this one's.
        let may_race = |other| {
            let future = futures.of(steps.store.thread_component(&state.objects, other));
            match other == thread {
                true => self.has_spawned() && future.all.has_any(rivals),
                false => future.before_joining(thread).has_any(rivals),
            }
        };
        if (0..steps.store.thread_count().min(MAX_THREADS)).any(may_race) {
            state
                .memory
                .add_token(thread, access, |earlier| accesses.covers(access, earlier));
        }
        Ok(())
    }

    /// Whether the step that is being taken starts a thread.
    fn has_spawned(&self) -> bool {
        let spawns = |step| {
            self.explorer
                .effect(step)
                .operations
                .iter()
                .any(|operation| matches!(operation, Operation::Spawn(_)))
        };
        matches!(self.log.last(), Some(&Entry::Step { taken, .. }) if spawns(taken.step))
    }
}
