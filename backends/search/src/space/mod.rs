//! A system seen through caches, in which a state is a short vector of numbers.
//!
//! Reading is lock-free: a lookup that the caches cannot answer reports a [`Miss`], and the
//! caller has it resolved while no one reads.

mod branches;
mod components;
mod digest;
mod garbage;
mod pools;
mod steps;

pub(crate) use components::{Components, Fact, Shape};
pub(crate) use garbage::Marks;
pub(crate) use pools::{Pool, Pools};
pub(crate) use steps::{LeafId, MoveId, Node, Question, Result as MoveResult, Steps};

use crate::view::{Record, Source};
use crate::{Component, Moves, Slot, TransitionSystem, View};
use cranelift_entity::EntityRef;
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

/// What interpreting a step costs besides what the system charges.
const STEP_WORK: u64 = 200;

/// Something that the caches lack.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Miss {
    /// The moves of an actor. `at` names the missing branch, so that equal misses can be merged.
    Step { actor: Fact, at: (u32, u32) },
    /// A component with only these ports left.
    Collect(Fact, Vec<u32>),
    /// A component in a slot that it has not been in.
    Place(Slot, Shape),
}

pub(crate) struct Space<'s, S: TransitionSystem> {
    pub system: &'s S,
    pub components: Components<S::Body>,
    pub steps: Steps<S>,
    pub pools: Pools,
    collected: HashMap<(Fact, Vec<u32>), Fact>,
    pub initial: Vec<Fact>,
    /// The effort spent so far, as [`View::charge`] counts it.
    pub work: u64,
    digest: digest::Digest,
}

/// A step that has been interpreted and is not cached yet.
pub(crate) struct Computed<S: TransitionSystem> {
    actor: Fact,
    record: Record,
    pub moves: Moves<S>,
}

impl<'s, S: TransitionSystem> Space<'s, S> {
    pub fn new(system: &'s S) -> Self {
        Self::starting_at(system, system.initial())
    }

    pub fn starting_at(system: &'s S, starts: Vec<Component<S::Body>>) -> Self {
        let mut components = Components::default();
        let slots: Vec<Slot> = starts.iter().map(|_| components.add_slot()).collect();
        let place = |(slot, start)| components.intern(system, slot, start);
        let initial = slots.into_iter().zip(starts).map(place).collect();
        Space {
            system,
            components,
            steps: Default::default(),
            pools: Default::default(),
            collected: Default::default(),
            initial,
            work: 0,
            digest: Default::default(),
        }
    }

    /// Lengthens a state by the slots that have been added since it was made.
    pub fn pad(&self, state: &mut Vec<Fact>) {
        let added = state.len()..self.components.slot_count();
        state.extend(added.map(|slot| self.components.empty(Slot::new(slot))));
    }

    /// The cached moves of an actor in a padded state.
    #[inline(always)]
    pub fn leaf(&self, state: &[Fact], actor: Fact) -> Result<LeafId, Miss> {
        let mut node = self.steps.root(actor);
        while let Node::Read { id, slot } = node {
            node = self
                .steps
                .branch((id, self.components[state[slot.index()]].code));
        }
        match node {
            Node::Leaf(leaf) => Ok(leaf),
            _ => self.rare_leaf(state, actor),
        }
    }

    /// [`Space::leaf`] for moves that allocate or are missing.
    #[cold]
    fn rare_leaf(&self, state: &[Fact], actor: Fact) -> Result<LeafId, Miss> {
        let mut node = self.steps.root(actor);
        let mut at = (u32::MAX, 0);
        let mut taken = Vec::new();
        loop {
            at = match node {
                Node::Leaf(leaf) => return Ok(leaf),
                Node::Read { id, slot } => (id, self.components[state[slot.index()]].code),
                Node::Vacancy { id, pool } => {
                    let pool = self.steps.pool(pool);
                    let slot = self.pools.vacancy(&self.components, state, pool, &taken);
                    taken.extend(slot);
                    (id, slot.map_or(u32::MAX, Slot::as_u32))
                }
                Node::Unknown => return Err(Miss::Step { actor, at }),
            };
            node = self.steps.branch(at);
        }
    }

    /// Interprets an actor's moves. Threads can do this side by side.
    pub fn compute(&self, actor: Fact, source: &mut dyn Source) -> Computed<S> {
        let slot = self.components[actor].slot;
        let record = Record {
            reads: vec![(slot, actor)],
            ..Record::default()
        };
        let mut view = View {
            components: &self.components,
            source,
            record,
        };
        let moves = self.system.moves(slot, &mut view);
        Computed {
            actor,
            record: view.record,
            moves,
        }
    }

    pub fn compute_in(&self, state: &[Fact], actor: Fact) -> Computed<S> {
        self.compute(actor, &mut RealState { space: self, state })
    }

    /// Caches a step. One that ran out of slots only makes its pools grow, unless they have
    /// grown since `slots_then`.
    pub fn install(&mut self, computed: Computed<S>, slots_then: usize) {
        let Computed {
            actor,
            record,
            moves,
        } = computed;
        self.work += STEP_WORK + record.work;
        if record.exhausted.is_empty() {
            for (&(pool, _), &slot) in record.requests.iter().zip(&record.allocated) {
                self.pools.record(pool, slot);
            }
            self.steps
                .insert(self.system, &mut self.components, actor, record, moves);
        } else if !record
            .exhausted
            .iter()
            .any(|pool| self.pools.has_grown(*pool, slots_then))
        {
            for pool in record.exhausted {
                self.pools.grow(pool, self.components.add_slot());
            }
        }
    }

    /// Supplies what a lookup in `state` lacked, or at least gets closer to it.
    pub fn resolve(&mut self, miss: Miss, state: &[Fact]) {
        match miss {
            Miss::Step { actor, .. } => {
                let mut state = state.to_vec();
                self.pad(&mut state);
                self.install(self.compute_in(&state, actor), self.components.slot_count());
            }
            Miss::Collect(fact, ports) => {
                let slot = self.components[fact].slot;
                let links = &self.components[fact].links;
                let body = self.components.body(fact);
                let smaller = body.and_then(|body| self.system.collect(body, links, &ports));
                let smaller = smaller.map(|new| self.components.intern(self.system, slot, new));
                self.collected
                    .insert((fact, ports), smaller.unwrap_or(fact));
                self.work += STEP_WORK;
            }
            Miss::Place(slot, shape) => {
                self.components.place(slot, shape);
            }
        }
    }

    /// Repeats a lookup until the caches can answer it.
    pub fn fill_until<T>(
        &mut self,
        state: &mut Vec<Fact>,
        mut lookup: impl FnMut(&Self, &[Fact], &mut Vec<Miss>) -> Option<T>,
    ) -> T {
        let mut misses = Vec::new();
        loop {
            self.pad(state);
            if let Some(answer) = lookup(self, state, &mut misses) {
                return answer;
            }
            for miss in misses.drain(..) {
                self.resolve(miss, state);
            }
        }
    }

    pub fn filled_leaf(&mut self, state: &mut Vec<Fact>, actor: Fact) -> LeafId {
        self.fill_until(state, |space, state, misses| {
            space
                .leaf(state, actor)
                .map_err(|miss| misses.push(miss))
                .ok()
        })
    }

    /// Takes a move that writes or halts, and collects the garbage that it leaves.
    #[inline]
    pub fn apply(&self, state: &mut [Fact], id: MoveId, marks: &mut Marks) -> Result<(), Miss> {
        let step = &self.steps[id];
        if step.result == MoveResult::Halt {
            for fact in state.iter_mut() {
                *fact = self.components.emptied(*fact);
            }
        }
        for &(slot, fact) in self.steps.writes(id) {
            state[slot.index()] = fact;
        }
        if step.frees {
            self.collect_garbage(state, marks)
        } else {
            Ok(())
        }
    }

    /// [`Space::apply`], resolving what it misses.
    pub fn advance(&mut self, state: &mut Vec<Fact>, id: MoveId, marks: &mut Marks) {
        self.work += 2 + state.len() as u64 / 2;
        *state = self.fill_until(state, |space, state, misses| {
            let mut next = state.to_vec();
            space
                .apply(&mut next, id, marks)
                .map_err(|miss| misses.push(miss))
                .ok()?;
            Some(next)
        });
    }
}

pub(crate) struct RealState<'a, 's, S: TransitionSystem> {
    pub space: &'a Space<'s, S>,
    pub state: &'a [Fact],
}

impl<S: TransitionSystem> Source for RealState<'_, '_, S> {
    fn fact(&mut self, slot: Slot) -> Fact {
        self.state[slot.index()]
    }

    fn vacancy(&mut self, pool: Pool, taken: &[Slot]) -> Option<Slot> {
        self.space
            .pools
            .vacancy(&self.space.components, self.state, pool, taken)
    }

    fn is_hypothetical(&self) -> bool {
        false
    }
}
