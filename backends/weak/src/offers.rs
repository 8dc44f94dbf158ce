//! Finds the moves of a thread, and the other threads that can bear on them.

use crate::accesses::{AccessId, Location, LocationId};
use crate::explorer::{Explorer, MAX_THREADS, Operation};
use crate::memory::Memory;
use crate::moves::{Entry, Move, Mover, State, bits};
use scoopc_machine::threads::{Alternative, Cell, Lack, Status, StepEnd, StepId, ValueId};
use smallvec::SmallVec;
use std::ops::Range;

/// What one thread can do next.
pub struct Offer {
    pub thread: u32,
    /// Among [`Mover::candidates`].
    pub moves: Range<usize>,
    /// As bits, the other threads that may add to those or change them.
    pub rivals: u64,
    /// A thread that it can be blocked by.
    pub awaited: Option<u32>,
    /// It can be blocked here, or spin. It can work in a loop without changing anything. It can end the run.
    pub may_wait: bool,
    pub is_at_work: bool,
    pub may_end: bool,
}

impl Mover<'_, '_> {
    /// As bits, the threads that wait for one another in a cycle.
    pub fn cycles_of_waits<const N: usize>(&mut self, state: &mut State<N>) -> u64 {
        let mut awaited = [None; MAX_THREADS as usize];
        let running = self.threads_with(&state.objects, Status::Running);
        for thread in bits(running) {
            awaited[thread as usize] = self
                .offer(state, thread, 0)
                .filter(|offer| offer.moves.is_empty())
                .and_then(|offer| offer.awaited);
        }
        let chain = |thread: u32| {
            std::iter::successors(awaited[thread as usize], |&next| awaited[next as usize])
                .take(MAX_THREADS as usize)
        };
        bits(running)
            .filter(|&thread| chain(thread).any(|other| other == thread))
            .fold(0, |all, thread| all | 1 << thread)
    }

    /// A move that commutes with all others, and leaves its thread no choice. `first` is tried first.
    pub fn forced_move<const N: usize>(
        &mut self,
        state: &mut State<N>,
        first: u32,
    ) -> Option<Move> {
        let running = self.threads_with(&state.objects, Status::Running);
        for thread in bits(running & 1 << first).chain(bits(running & !(1 << first))) {
            // This spares most threads a look at their steps.
            let own = self
                .explorer
                .steps
                .store
                .thread_component(&state.objects, thread);
            if self.rivals_by(
                state,
                thread,
                running,
                &self.explorer.futures.likely_accesses[own],
            ) != 0
            {
                continue;
            }
            self.candidates.clear();
            let offer = self
                .offer(state, thread, running)
                .or_else(|| self.offer(state, thread, running))?;
            if offer.rivals == 0
                && !(offer.is_at_work || offer.may_end)
                && let [only @ Move { staleness: 0, .. }] = self.candidates[..]
            {
                return Some(only);
            }
        }
        None
    }

    /// None if an atomic location had to be written back to its block first.
    pub fn offer<const N: usize>(
        &mut self,
        state: &mut State<N>,
        thread: u32,
        running: u64,
    ) -> Option<Offer> {
        while let Err(lack) = self.find_alternatives(state, thread) {
            self.change(|explorer| explorer.steps.supply(&state.objects, thread, lack));
        }
        let own = self
            .explorer
            .steps
            .store
            .thread_component(&state.objects, thread);
        let alternatives = std::mem::take(&mut self.alternatives);
        let mut has_written_back = false;
        for &(step, _) in &alternatives {
            if !self.explorer.has_noted(step) {
                self.change(|explorer| explorer.note(thread, own, step));
            }
            has_written_back |= self.write_back_for(state, step);
        }
        let offer = (!has_written_back).then(|| Offer {
            rivals: self.rivals(state, thread, running, &alternatives),
            ..self.add_candidates(state, thread, &alternatives)
        });
        self.alternatives = alternatives;
        offer
    }

    fn find_alternatives<const N: usize>(
        &mut self,
        State { objects, memory }: &State<N>,
        thread: u32,
    ) -> Result<(), Lack> {
        let Explorer {
            steps,
            accesses,
            is_weak,
            ..
        } = &*self.explorer;
        let visible = |location| {
            if *is_weak {
                memory.visible(thread, location)
            } else {
                latest(memory.history(location))
            }
        };
        let readable = |cell, values: &mut SmallVec<[ValueId; 8]>| {
            if let Some(location) = accesses.location_id(Location::Atomic(cell)) {
                let messages = memory.messages[visible(location)].iter();
                values.extend(messages.rev().map(|message| message.value));
            }
        };
        self.alternatives.clear();
        steps.find(objects, thread, &readable, &mut self.alternatives)
    }

    /// Returns whether the step has read a block that lacks the latest value of an atomic location.
    fn write_back_for<const N: usize>(&mut self, state: &mut State<N>, step: StepId) -> bool {
        let (effect, accesses, mut stale) = (
            self.explorer.effect(step),
            &self.explorer.accesses,
            SmallVec::<[_; 2]>::new(),
        );
        let own = effect
            .operations
            .iter()
            .find_map(|operation| match *operation {
                Operation::Atomic { location, .. } => Some(location),
                _ => None,
            });
        let own_cell = own
            .filter(|&location| accesses.mixed.contains(location))
            .map(|location| accesses.locations[location].cell());
        let plain = effect
            .cells
            .iter()
            .flat_map(|&cell| accesses.locations_in(cell));
        let mixed = own_cell
            .into_iter()
            .flat_map(|cell| accesses.locations_in(cell))
            .filter(|&(id, _)| Some(id) != own);
        for (id, location) in plain.chain(mixed) {
            let is_behind = |id| {
                state.memory.messages[state.memory.history(id)]
                    .last()
                    .is_some_and(|last| last.value != last.in_block)
            };
            stale.extend(is_behind(id).then_some((id, location.cell())));
        }
        stale
            .iter()
            .for_each(|&(location, cell)| self.write_back(state, location, cell));
        !stale.is_empty()
    }

    fn write_back<const N: usize>(
        &mut self,
        state: &mut State<N>,
        location: LocationId,
        cell: Cell,
    ) {
        let history = state.memory.history(location);
        let value = state.memory.messages[history.end - 1].value;
        while !self
            .explorer
            .steps
            .store
            .poke(&mut state.objects, cell, value)
        {
            self.change(|explorer| {
                explorer
                    .steps
                    .store
                    .prepare_poke(&state.objects, cell, value)
            });
        }
        state.memory.note_write_back(history);
        self.log.push(Entry::WriteBack(cell, value));
        // Locations of other sizes have lost their values.
        for (other, _) in self
            .explorer
            .accesses
            .locations_in(cell)
            .filter(|&(other, place)| other != location && matches!(place, Location::Atomic(_)))
        {
            if !state.memory.history(other).is_empty() {
                state.memory.collapse(other);
            }
        }
    }

    fn add_candidates<const N: usize>(
        &mut self,
        state: &State<N>,
        thread: u32,
        alternatives: &[Alternative],
    ) -> Offer {
        let (explorer, memory, start) = (&*self.explorer, &state.memory, self.candidates.len());
        let (mut idle, mut moves_on_latest) = (None, false);
        let mut offer = Offer {
            thread,
            moves: start..start,
            rivals: 0,
            awaited: None,
            may_wait: false,
            is_at_work: false,
            may_end: false,
        };
        for &(id, staleness) in alternatives {
            let (step, effect, candidate) = (
                &explorer.steps[id],
                explorer.effect(id),
                Move {
                    thread,
                    step: id,
                    staleness,
                },
            );
            match (&step.end, effect.write) {
                (StepEnd::Blocked(other), _) => {
                    offer.may_wait = true;
                    offer.awaited = other.and_then(|object| explorer.steps.store.thread_of(object));
                }
                (StepEnd::Discarded, _) => offer.may_end = true,
                _ if effect.is_idle
                    && explorer.reduces
                    && step.sampled.is_none()
                    && !self.may_race_while_idle(memory, thread, id) =>
                {
                    offer.is_at_work |= !step.may_spin;
                    idle = idle.or(Some(candidate).filter(|_| staleness == 0 && step.may_spin));
                }
                (_, Some((location, is_update)))
                    if explorer.is_weak
                        && !effect
                            .store
                            .is_some_and(|store| explorer.accesses.is_exclusive(store)) =>
                {
                    let places = (0..)
                        .zip(memory.visible(thread, location).rev())
                        .filter(|&(_, index)| !memory.is_covered(index));
                    let earlier = places
                        .map(|(staleness, _)| staleness)
                        .filter(|&place| place > 0 && (!is_update || place == staleness));
                    let latest = (staleness == 0).then_some(0);
                    self.candidates
                        .extend(latest.into_iter().chain(earlier).map(|staleness| Move {
                            staleness,
                            ..candidate
                        }));
                    moves_on_latest |= staleness == 0;
                }
                _ => {
                    self.candidates.push(candidate);
                    moves_on_latest |= staleness == 0;
                }
            }
        }
        // A thread that spins learns nothing that lets it do more. But it can lose its way out.
        self.candidates
            .extend(idle.filter(|_| !moves_on_latest && self.candidates.len() > start));
        offer.may_wait |= self.candidates.len() == start;
        Offer {
            moves: start..self.candidates.len(),
            ..offer
        }
    }

    fn may_race_while_idle<const N: usize>(
        &self,
        memory: &Memory<N>,
        thread: u32,
        step: StepId,
    ) -> bool {
        let rivals = |access: AccessId| &self.explorer.accesses.relations[access].races_with;
        self.explorer
            .effect(step)
            .operations
            .iter()
            .any(|operation| match *operation {
                Operation::Plain {
                    access: Some(access),
                    ..
                } => !rivals(access).is_empty(),
                Operation::Atomic { access, .. } => {
                    memory.unordered(thread, rivals(access)).next().is_some()
                }
                _ => false,
            })
    }

    fn rivals<const N: usize>(
        &self,
        state: &State<N>,
        thread: u32,
        running: u64,
        alternatives: &[Alternative],
    ) -> u64 {
        let (steps, mut rivals, mut last) = (&self.explorer.steps, 0, &[][..]);
        for &(id, _) in alternatives {
            if let StepEnd::Blocked(Some(object)) = steps[id].end {
                rivals |= steps
                    .store
                    .thread_of(object)
                    .map_or(0, |joined| 1 << joined);
            }
            let accesses = &self.explorer.effect(id).dependent_accesses[..];
            if std::mem::replace(&mut last, accesses) != accesses {
                rivals |= self.rivals_by(state, thread, running & !rivals, accesses);
            }
        }
        rivals
    }

    /// Those of some threads that may yet do something on which one of these accesses depends.
    #[inline]
    fn rivals_by<const N: usize>(
        &self,
        state: &State<N>,
        thread: u32,
        among: u64,
        own: &[AccessId],
    ) -> u64 {
        let Explorer {
            steps,
            accesses,
            futures,
            ..
        } = &*self.explorer;
        let is_rival = |&other: &u32| {
            let future = futures
                .of(steps.store.thread_component(&state.objects, other))
                .before_joining(thread);
            own.iter()
                .any(|&access| future.has_any(&accesses.relations[access].depends_on))
        };
        if own.is_empty() {
            0
        } else {
            bits(among & !(1 << thread))
                .filter(is_rival)
                .fold(0, |all, other| all | 1 << other)
        }
    }
}

fn latest(history: Range<usize>) -> Range<usize> {
    history.end.saturating_sub(1).max(history.start)..history.end
}
