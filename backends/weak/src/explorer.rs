//! What lasts from one pass to the next: the steps that are known, and what has been learnt from them.

use crate::accesses::{Access, AccessId, Accesses, Location, LocationId, Verb};
use crate::futures::{Futures, Transition};
use crate::{Model, Problem, symmetry};
use cranelift_entity::SecondaryMap;
use scoopc_ir::{Kind, LockMode, Order};
use scoopc_machine::threads::*;
use std::collections::BTreeSet;

/// Threads are bits of a word.
pub const MAX_THREADS: u32 = 64;

/// An [`Interaction`], with numbers for what it names.
#[derive(Clone, Copy)]
pub enum Operation {
    /// It has an access if it may race.
    Plain {
        cell: Cell,
        kind: PlainKind,
        access: Option<AccessId>,
    },
    Atomic {
        location: LocationId,
        order: Order,
        reads: bool,
        written: Option<ValueId>,
        access: AccessId,
    },
    /// The writes of a region come at its end.
    InRegion {
        location: LocationId,
        order: Order,
        writes: bool,
        access: AccessId,
    },
    Fence(Order),
    Acquire(LocationId),
    Release(LocationId),
    Spawn(u32),
    Join(u32),
}

/// A step, as the search takes it.
#[derive(Clone)]
pub struct Effect {
    pub operations: Vec<Operation>,
    accesses: Vec<AccessId>,
    /// Those of them that can depend on another thread's.
    pub dependent_accesses: Vec<AccessId>,
    /// The location of its atomic write, and whether that reads too.
    pub write: Option<(LocationId, bool)>,
    /// The cells that it takes from their blocks.
    pub cells: Vec<Cell>,
    /// It synchronises only by fences, and by a load or this store.
    only_loads_or_stores: bool,
    pub store: Option<AccessId>,
    /// It synchronises only by an update that writes what it has read.
    pub rewrites_value: bool,
    /// It only reads, and leaves its thread as it was.
    pub is_idle: bool,
    /// A clause, if RC11 does not cover it.
    pub gap: Option<&'static str>,
}

pub struct Explorer<'e> {
    pub machine: &'e Machine<'e>,
    pub steps: Steps<'e>,
    pub start: Objects,
    pub accesses: Accesses,
    pub futures: Futures,
    effects: SecondaryMap<StepId, Option<Box<Effect>>>,
    first_states: BTreeSet<(u32, ComponentId)>,
    pub symmetric_threads: Vec<Vec<u32>>,
    pub allows_symmetry: bool,
    pub is_weak: bool,
    /// Whether a step has had a `seq_cst` event under RC11.
    pub has_sc: bool,
    pub reduces: bool,
    pub finds_races: bool,
    pub finds_deadlocks: bool,
    /// Whether a store has turned out not to be exclusive, since the futures were last computed.
    pub is_refuted: bool,
    /// The numbers of transitions and of related pairs, and `has_sc`, when last the futures were computed.
    learnt: (usize, usize, bool),
}

impl<'e> Explorer<'e> {
    pub fn new(problem: &Problem<'e>, machine: &'e Machine<'e>) -> Explorer<'e> {
        let (store, start) = Store::new(problem.code, problem.shared_blocks.clone());
        Explorer {
            machine,
            allows_symmetry: problem.reduces && !store.tells_threads_apart(),
            steps: Steps::new(machine, store),
            start,
            accesses: Accesses::default(),
            futures: Futures::default(),
            effects: SecondaryMap::new(),
            first_states: BTreeSet::new(),
            symmetric_threads: Vec::new(),
            is_weak: problem.model == Model::Rc11,
            has_sc: false,
            reduces: problem.reduces,
            finds_races: problem.kinds.contains(&Kind::DataRace),
            finds_deadlocks: problem.kinds.contains(&Kind::Deadlock),
            is_refuted: false,
            learnt: (0, 0, false),
        }
    }

    /// The transitions that the futures do not show yet.
    pub fn news(&self) -> usize {
        self.futures.transitions.len() - self.learnt.0 + usize::from(self.is_refuted)
    }

    /// Takes in the news, and returns whether the pass so far has relied on anything that they refute.
    pub fn learn(&mut self) -> bool {
        let (classes, start) = (
            &self.symmetric_threads,
            self.steps.store.thread_component(&self.start, 0),
        );
        let masks = Vec::from_iter(
            classes
                .iter()
                .map(|class| class.iter().fold(0_u64, |mask, thread| mask | 1 << thread)),
        );
        let alike = |threads| {
            masks
                .iter()
                .filter(|&mask| mask & threads != 0)
                .fold(threads, |all, mask| all | mask)
        };
        let pairs = self.accesses.relate(self.is_weak, alike);
        let old = std::mem::replace(
            &mut self.learnt,
            (self.futures.transitions.len(), pairs, self.has_sc),
        );
        let has_grown = self.futures.update(&self.accesses) | std::mem::take(&mut self.is_refuted)
            || (old.1, old.2) != (pairs, self.has_sc);
        let classes = match self.allows_symmetry {
            true => symmetry::classes(&self.first_states, start, &self.futures, &self.accesses),
            false => Vec::new(),
        };
        if classes == self.symmetric_threads {
            return has_grown;
        }
        self.symmetric_threads = classes;
        self.learn();
        true
    }

    #[inline]
    pub fn effect(&self, id: StepId) -> &Effect {
        self.effects[id]
            .as_ref()
            .expect("a step is noted when it is found")
    }

    /// Whether other threads lose nothing if the step waits until its thread's next.
    pub fn can_wait(&self, id: StepId) -> bool {
        let effect = self.effect(id);
        effect.only_loads_or_stores
            && effect
                .store
                .is_none_or(|store| self.accesses.is_exclusive(store))
    }

    #[inline]
    pub fn has_noted(&self, id: StepId) -> bool {
        self.effects[id].is_some()
    }

    /// The thread can take the step from this state.
    #[cold]
    pub fn note(&mut self, thread: u32, from: ComponentId, id: StepId) {
        if self.has_noted(id) {
            return;
        }
        let effect = Effect {
            operations: Vec::new(),
            accesses: Vec::new(),
            dependent_accesses: Vec::new(),
            only_loads_or_stores: false,
            store: None,
            rewrites_value: false,
            write: None,
            cells: Vec::new(),
            is_idle: false,
            gap: None,
        };
        let interactions = self.steps[id].interactions.clone();
        let mut translation = Translation {
            explorer: self,
            thread,
            effect,
            deferred: Vec::new(),
            is_in_region: false,
        };
        interactions
            .into_iter()
            .for_each(|interaction| translation.add(interaction));
        translation.add(Interaction::EndRegion);
        let (mut effect, step) = (translation.effect, &self.steps[id]);
        let store = &self.steps.store;
        if step.allocates {
            effect
                .accesses
                .push(self.accesses.add(Access::Allocation, thread));
        }
        effect.accesses.sort_unstable();
        effect.accesses.dedup();
        let is_dependent = |&id: &AccessId| matches!(self.accesses.all[id], Access::Memory(_, verb) if !matches!(verb, Verb::Read | Verb::Write | Verb::Continue));
        effect.dependent_accesses = effect
            .accesses
            .iter()
            .copied()
            .filter(is_dependent)
            .collect();
        if self.futures.likely_accesses[from].is_empty() {
            self.futures.likely_accesses[from].clone_from(&effect.dependent_accesses);
        }
        let has_only = |wanted| {
            effect.dependent_accesses.iter().all(
                |&id| matches!(self.accesses.all[id], Access::Memory(_, verb) if verb == wanted),
            ) && !effect
                .operations
                .iter()
                .any(|operation| matches!(operation, Operation::Spawn(_) | Operation::Join(_)))
        };
        let rewrites = |operation: &Operation| matches!(*operation, Operation::Atomic { written: Some(value), .. } if step.loaded() == Some(value));
        (effect.only_loads_or_stores, effect.rewrites_value) = (
            has_only(Verb::Load) || has_only(Verb::Store),
            has_only(Verb::Update) && effect.operations.iter().any(rewrites),
        );
        let only_reads = |operation: &Operation| {
            matches!(
                operation,
                Operation::Atomic { written: None, .. }
                    | Operation::Plain {
                        kind: PlainKind::Read,
                        ..
                    }
            )
        };
        effect.is_idle = matches!(step.written[..], [(_, own)] if own == from)
            && effect.operations.iter().all(only_reads);

        let joined = effect
            .operations
            .iter()
            .find_map(|operation| match *operation {
                Operation::Join(other) => Some(other),
                _ => None,
            });
        let states = step
            .written
            .iter()
            .filter_map(|&(object, state)| Some((store.thread_of(object)?, state)));
        let states = Vec::from_iter(states.filter(|&(other, _)| Some(other) != joined));
        self.first_states.extend(
            states
                .iter()
                .skip(1)
                .filter(|(child, _)| *child < MAX_THREADS),
        );
        let to = states.into_iter().map(|(_, state)| state).collect();
        self.futures.add(Transition {
            thread,
            from,
            to,
            accesses: effect.accesses.clone(),
            joined,
        });
        self.effects[id] = Some(Box::new(effect));
    }
}

struct Translation<'t, 'e> {
    explorer: &'t mut Explorer<'e>,
    thread: u32,
    effect: Effect,
    /// What waits for the end of a region.
    deferred: Vec<Operation>,
    is_in_region: bool,
}

impl Translation<'_, '_> {
    fn access(&mut self, access: Access) -> AccessId {
        let id = self.explorer.accesses.add(access, self.thread);
        self.effect.accesses.push(id);
        id
    }

    fn order(&mut self, order: Order) -> Order {
        self.explorer.has_sc |= self.explorer.is_weak && order == Order::SeqCst;
        if self.explorer.is_weak {
            order
        } else {
            Order::AcqRel
        }
    }

    fn thread_of(&self, object: u32) -> u32 {
        self.explorer
            .steps
            .store
            .thread_of(object)
            .expect("it is a thread")
    }

    fn add(&mut self, interaction: Interaction) {
        let operation = match interaction {
            Interaction::Plain {
                cell,
                kind,
                may_race,
            } => {
                let verb = match kind {
                    PlainKind::Read => Verb::Read,
                    PlainKind::Write => Verb::Write,
                    PlainKind::End => Verb::Free,
                };
                if kind == PlainKind::Read {
                    self.explorer.accesses.plainly_read.insert(cell);
                }
                self.effect
                    .cells
                    .extend((kind != PlainKind::End).then_some(cell));
                Operation::Plain {
                    cell,
                    kind,
                    access: may_race.then(|| self.access(Access::Memory(cell, verb))),
                }
            }
            Interaction::Atomic {
                cell,
                order,
                reads,
                written,
            } => {
                let (location, order) = (
                    self.explorer.accesses.add_location(Location::Atomic(cell)),
                    self.order(order),
                );
                let verb = match (reads, &written) {
                    (_, None) => Verb::Load,
                    (false, _) => Verb::Store,
                    (true, _) => Verb::Update,
                };
                if written.is_some() {
                    self.effect.write = Some((location, reads));
                    if !order.releases() {
                        self.access(Access::Memory(cell, Verb::Continue));
                    }
                }
                let written = written.map(|value| self.explorer.steps.store.value_id(value));
                let access = self.access(Access::Memory(cell, verb));
                if verb == Verb::Store {
                    self.effect.store = Some(access);
                    // The order of `seq_cst` events needs its message, and only RC11 gains anything.
                    if order == Order::SeqCst || !self.explorer.is_weak || !self.explorer.reduces {
                        self.explorer.is_refuted |= self.explorer.accesses.note_contention(access);
                    }
                }
                Operation::Atomic {
                    location,
                    order,
                    reads,
                    written,
                    access,
                }
            }
            Interaction::InRegion {
                cell,
                order,
                writes,
            } => return self.add_in_region(cell, order, writes),
            Interaction::EndRegion => {
                self.is_in_region = false;
                self.deferred
                    .sort_by_key(|operation| matches!(operation, Operation::Spawn(_)));
                return self.effect.operations.append(&mut self.deferred);
            }
            Interaction::Fence(order) => {
                if order.acquires() {
                    self.access(Access::AcquireFence);
                }
                Operation::Fence(self.order(order))
            }
            Interaction::Lock(cell, how) => return self.add_use_of_lock(cell, how),
            Interaction::Probe(object) => {
                self.access(Access::Memory(
                    Cell {
                        object,
                        start: 0,
                        end: 1,
                    },
                    Verb::Probe,
                ));
                return;
            }
            Interaction::Spawn(object) => {
                self.access(Access::Allocation);
                if self.is_in_region {
                    return self.deferred.push(Operation::Spawn(self.thread_of(object)));
                }
                Operation::Spawn(self.thread_of(object))
            }
            Interaction::Join(object) => {
                self.access(Access::Join(self.thread_of(object)));
                Operation::Join(self.thread_of(object))
            }
            Interaction::BeginRegion => return self.is_in_region = true,
        };
        self.effect.operations.push(operation);
    }

    fn add_in_region(&mut self, cell: Cell, order: Order, writes: bool) {
        if self.explorer.is_weak && order.is_atomic() && order != Order::SeqCst {
            self.effect.gap = Some(
                "a weak order on an atomic object that is wider than an address, or in an atomic region",
            );
        }
        let order = if order == Order::SeqCst {
            self.order(order)
        } else {
            Order::AcqRel
        };
        let access = self.access(Access::Memory(
            cell,
            if writes {
                Verb::RegionWrite
            } else {
                Verb::RegionRead
            },
        ));
        let location = self.explorer.accesses.add_location(Location::Atomic(cell));
        self.effect.cells.push(cell);
        let list = if writes {
            &mut self.deferred
        } else {
            &mut self.effect.operations
        };
        list.push(Operation::InRegion {
            location,
            order,
            writes,
            access,
        });
    }

    fn add_use_of_lock(&mut self, cell: Cell, how: LockUse) {
        let [lock, readers] = [Location::Lock(cell), Location::Readers(cell)]
            .map(|location| self.explorer.accesses.add_location(location));
        let (verb, operations) = match how {
            LockUse::Take(LockMode::Exclusive) => (
                Verb::Lock,
                vec![Operation::Acquire(lock), Operation::Acquire(readers)],
            ),
            LockUse::Take(LockMode::Shared) => (Verb::Lock, vec![Operation::Acquire(lock)]),
            LockUse::Try(Some(mode)) => {
                self.add_use_of_lock(cell, LockUse::Take(mode));
                (Verb::TryLock, Vec::new())
            }
            LockUse::Try(None) => (Verb::TryLock, Vec::new()),
            LockUse::Release(LockMode::Exclusive) => (Verb::Unlock, vec![Operation::Release(lock)]),
            LockUse::Release(LockMode::Shared) => (Verb::Unlock, vec![Operation::Release(readers)]),
            LockUse::Look => (Verb::Lock, Vec::new()),
        };
        self.access(Access::Memory(cell, verb));
        self.effect.operations.extend(operations);
    }
}
