//! States, and the moves between them. Those are found in [`crate::offers`], and taken in [`crate::operations`].

use crate::explorer::{Explorer, MAX_THREADS};
use crate::memory::{Label, Memory, Outlook};
use parking_lot::{RwLock, RwLockReadGuard};
use scoopc_machine::threads::{Alternative, Cell, Objects, Status, StepId, ValueId};
use smallvec::SmallVec;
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

/// Finds and takes moves.
pub struct Mover<'m, 'e> {
    /// All jobs read it at once, and [change](Mover::change) it in turn.
    pub explorer: RwLockReadGuard<'m, Explorer<'e>>,
    pub log: Vec<Entry>,
    /// A clause about the first move that stands for more than it does.
    pub sampled: Option<Arc<str>>,
    pub has_permuted: bool,
    pub alternatives: Vec<Alternative>,
    pub candidates: Vec<Move>,
    pub transitions: u64,
    columns: Vec<u16>,
}

impl<'m, 'e> Mover<'m, 'e> {
    pub fn new(explorer: &'m RwLock<Explorer<'e>>) -> Self {
        Mover {
            explorer: explorer.read(),
            log: Vec::new(),
            sampled: None,
            has_permuted: false,
            alternatives: Vec::new(),
            candidates: Vec::new(),
            transitions: 0,
            columns: Vec::new(),
        }
    }

    /// Waits until no other job reads the explorer. Those may change it too.
    #[cold]
    pub fn change<T>(&mut self, change: impl FnOnce(&mut Explorer<'e>) -> T) -> T {
        let shared = RwLockReadGuard::rwlock(&self.explorer);
        RwLockReadGuard::unlocked(&mut self.explorer, || change(&mut shared.write()))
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

pub fn bits(mut set: u64) -> impl Iterator<Item = u32> + Clone {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros());
        set &= set.wrapping_sub(1);
        lowest
    })
}
