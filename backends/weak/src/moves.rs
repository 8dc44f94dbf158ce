//! The moves of a thread, and what each does.

use crate::accesses::{AccessId, Location, LocationId};
use crate::explorer::{Explorer, MAX_THREADS, Operation};
use crate::memory::{Inconsistent, Label, Memory, Outlook, Store};
use scoopc_ir::{Kind, Order};
use scoopc_machine::threads::{
    Alternative, Cell, Objects, PlainKind, Status, StepEnd, StepId, ValueId,
};
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::Arc;

const EDGES_PER_MOVE: u64 = 32;

#[derive(Default)]
pub struct State<const N: usize> {
    pub objects: Objects,
    pub memory: Memory<N>,
}

impl<const N: usize> State<N> {
    pub fn copy_from(&mut self, other: &State<N>) {
        self.objects.0.clone_from(&other.objects.0);
        self.memory.clone_from(&other.memory);
    }
}

#[derive(Clone, Copy)]
pub struct Move {
    pub thread: u32,
    pub step: StepId,
    /// How many later writes its atomic access comes before.
    pub staleness: u16,
}

/// What a run has done, in enough detail to take it again.
#[derive(Clone, Copy)]
pub enum Entry {
    Step {
        taken: Move,
        /// The write that its atomic access reads or follows. None stands for the one that was the latest when the
        /// location's history began.
        predecessor: Label,
        begins_history: bool,
    },
    WriteBack(Cell, ValueId),
}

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

/// Finds and takes moves.
pub struct Mover<'m, 'e> {
    pub explorer: &'m mut Explorer<'e>,
    pub log: Vec<Entry>,
    /// A clause about the first move that stands for more than it does.
    pub sampled: Option<Arc<str>>,
    pub has_permuted: bool,
    alternatives: Vec<Alternative>,
    pub candidates: Vec<Move>,
    pub transitions: u64,
    columns: Vec<u16>,
}

impl<'m, 'e> Mover<'m, 'e> {
    pub fn new(explorer: &'m mut Explorer<'e>) -> Self {
        Mover {
            explorer,
            log: Vec::new(),
            sampled: None,
            has_permuted: false,
            alternatives: Vec::new(),
            candidates: Vec::new(),
            transitions: 0,
            columns: Vec::new(),
        }
    }

    /// In moves, with the edges that have been interpreted for them.
    pub fn work(&self) -> u64 {
        self.transitions + self.explorer.steps.edges / EDGES_PER_MOVE
    }

    pub fn threads_with(&self, objects: &Objects, wanted: Status) -> u64 {
        let store = &self.explorer.steps.store;
        let threads = 0..store.thread_count().min(MAX_THREADS);
        threads.fold(0, |all, thread| {
            all | u64::from(store.status(store.thread_component(objects, thread)) == wanted)
                << thread
        })
    }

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
        let Explorer {
            steps,
            accesses,
            is_weak,
            ..
        } = &mut *self.explorer;
        let memory = &state.memory;
        let visible = |location| {
            if *is_weak {
                memory.visible(thread, location)
            } else {
                latest(memory.history(location))
            }
        };
        let readable = |cell, values: &mut SmallVec<[ValueId; 8]>| {
            if let Some(location) = accesses.location_id(Location::Atomic(cell)) {
                values.extend(
                    memory.messages[visible(location)]
                        .iter()
                        .rev()
                        .map(|message| message.value),
                );
            }
        };
        self.alternatives.clear();
        steps.find(&state.objects, thread, &readable, &mut self.alternatives);
        let own = steps.store.thread_component(&state.objects, thread);
        let alternatives = std::mem::take(&mut self.alternatives);
        let mut has_written_back = false;
        for &(step, _) in &alternatives {
            self.explorer.note(thread, own, step);
            has_written_back |= self.write_back_for(state, step);
        }
        let offer = (!has_written_back).then(|| Offer {
            rivals: self.rivals(state, thread, running, &alternatives),
            ..self.add_candidates(state, thread, &alternatives)
        });
        self.alternatives = alternatives;
        offer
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
        self.explorer
            .steps
            .store
            .poke(&mut state.objects, cell, value);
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
        let effect = self.explorer.effect(id).clone();
        self.log.push(Entry::Step {
            taken,
            predecessor: None,
            begins_history: false,
        });
        self.transitions += 1;
        for &operation in &effect.operations {
            self.operate(state, thread, operation, staleness)?;
        }
        let step = &self.explorer.steps[id];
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
        let Explorer {
            steps,
            accesses,
            is_weak,
            ..
        } = &mut *self.explorer;
        let cell = accesses.locations[location].cell();
        let last = state.memory.open(location, || {
            if let Some(Entry::Step { begins_history, .. }) = self.log.last_mut() {
                *begins_history = true;
            }
            if is_in_region {
                ValueId::default()
            } else {
                steps.store.peek(&state.objects, cell)
            }
        });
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
            self.explorer.is_refuted |= self.explorer.accesses.note_contention(access)
                | self.explorer.accesses.note_contention(other);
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

    /// Forgets what has no future, and sorts the threads that are alike.
    pub fn normalise<const N: usize>(&mut self, state: &mut State<N>) {
        let Explorer {
            steps,
            accesses,
            futures,
            symmetric_threads,
            ..
        } = &*self.explorer;
        let component = |objects: &Objects, thread| steps.store.thread_component(objects, thread);
        let running = bits(self.threads_with(&state.objects, Status::Running));
        let outlook = Outlook {
            accesses,
            futures: running
                .map(|thread| (thread, futures.of(component(&state.objects, thread))))
                .collect(),
        };
        state.memory.normalise(&outlook, &mut self.columns);
        for class in symmetric_threads {
            let named = steps.store.named_threads(&state.objects);
            let is_free = |&thread: &u32| {
                named & 1 << thread == 0
                    && steps.store.status(component(&state.objects, thread)) != Status::Absent
            };
            let members = class.iter().copied().filter(is_free);
            let mut sorted = SmallVec::<[_; 16]>::from_iter(members.clone().map(|thread| {
                (
                    component(&state.objects, thread),
                    state.memory.sort_key(thread),
                    thread,
                )
            }));
            if !sorted.is_sorted() {
                sorted.sort_unstable();
                let pairs = SmallVec::<[_; 16]>::from_iter(
                    members.zip(sorted.iter().map(|&(.., old)| old)),
                );
                pairs
                    .iter()
                    .zip(sorted)
                    .for_each(|(&(thread, _), (own, ..))| {
                        steps
                            .store
                            .set_thread_component(&mut state.objects, thread, own)
                    });
                state.memory.permute(&pairs);
                self.has_permuted = true;
            }
        }
    }
}

fn latest(history: Range<usize>) -> Range<usize> {
    history.end.saturating_sub(1).max(history.start)..history.end
}

pub fn bits(mut set: u64) -> impl Iterator<Item = u32> + Clone {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros());
        set &= set.wrapping_sub(1);
        lowest
    })
}
