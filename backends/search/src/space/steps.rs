//! The step cache: for each actor, a decision tree over the components that its moves read.

use super::branches::Branches;
use super::{Components, Fact, Pool};
use crate::Limit;
use crate::view::Record;
use crate::{Effect, Move, Moves, Slot, TransitionSystem};
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use serde::{Deserialize, Serialize};
use std::ops::{Index, Range};

/// All the moves of one actor, among components that it cannot tell apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct LeafId(u32);
entity_impl!(LeafId, "leaf");

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct MoveId(u32);
entity_impl!(MoveId, "move");

#[derive(Clone, Copy, Debug)]
pub(crate) enum Question {
    Read(Slot),
    Vacancy(Pool),
}

#[derive(Clone, Copy, Default)]
pub(crate) enum Node {
    #[default]
    Unknown,
    /// Branches on the code of the fact in a slot.
    Read {
        id: u32,
        slot: Slot,
    },
    /// Branches on the slot that a pool gives.
    Vacancy {
        id: u32,
        pool: u32,
    },
    Leaf(LeafId),
}

/// An [`Effect`] without its data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Result {
    Write,
    Halt,
    Fault,
    Unsupported,
}

/// What the inner loop needs of a leaf. The rest is in [`LeafDetail`], out of its cache lines.
pub(crate) struct Leaf {
    moves: Range<u32>,
    pub waits: bool,
    /// The slots below 64 that it reads.
    pub read_bits: u64,
}

pub(crate) struct LeafDetail {
    pub actor: Slot,
    /// The actor first.
    pub reads: Box<[(Slot, Fact)]>,
    pub allocated: Box<[Slot]>,
    pub waits_for: Box<[Slot]>,
    pub locks: Box<[u64]>,
}

impl LeafDetail {
    pub fn read(&self, slot: Slot) -> Option<Fact> {
        self.reads
            .iter()
            .find(|&&(read, _)| read == slot)
            .map(|&(_, fact)| fact)
    }
}

pub(crate) struct Step {
    writes: Range<u32>,
    pub result: Result,
    /// It may leave garbage.
    pub frees: bool,
    /// It changes an observed count.
    pub is_visible: bool,
}

impl Step {
    #[inline]
    pub fn has_successor(&self) -> bool {
        matches!(self.result, Result::Write | Result::Halt)
    }
}

pub(crate) struct StepDetail<S: TransitionSystem> {
    pub leaf: LeafId,
    pub label: S::Label,
    pub progress: Box<[Slot]>,
    pub fault: Option<S::Fault>,
    pub unsupported: Option<Limit>,
}

pub(crate) struct Steps<S: TransitionSystem> {
    roots: Vec<Node>,
    branches: Branches,
    pools: Vec<Pool>,
    leaves: PrimaryMap<LeafId, Leaf>,
    leaf_details: PrimaryMap<LeafId, LeafDetail>,
    steps: PrimaryMap<MoveId, Step>,
    step_details: PrimaryMap<MoveId, StepDetail<S>>,
    writes: Vec<(Slot, Fact)>,
}

impl<S: TransitionSystem> Default for Steps<S> {
    fn default() -> Self {
        Steps {
            roots: Default::default(),
            branches: Default::default(),
            pools: Default::default(),
            leaves: Default::default(),
            leaf_details: Default::default(),
            steps: Default::default(),
            step_details: Default::default(),
            writes: Default::default(),
        }
    }
}

impl<S: TransitionSystem> Index<LeafId> for Steps<S> {
    type Output = Leaf;

    #[inline]
    fn index(&self, leaf: LeafId) -> &Leaf {
        &self.leaves[leaf]
    }
}

impl<S: TransitionSystem> Index<MoveId> for Steps<S> {
    type Output = Step;

    #[inline]
    fn index(&self, id: MoveId) -> &Step {
        &self.steps[id]
    }
}

impl<S: TransitionSystem> Steps<S> {
    #[inline]
    pub fn root(&self, actor: Fact) -> Node {
        self.roots.get(actor.index()).copied().unwrap_or_default()
    }

    /// The child of a node, by its id and an answer to its question.
    #[inline]
    pub fn branch(&self, at: (u32, u32)) -> Node {
        self.branches.get(at)
    }

    pub fn leaf_count(&self) -> usize {
        self.leaves.len()
    }

    pub fn move_count(&self) -> usize {
        self.steps.len()
    }

    pub fn pool(&self, pool: u32) -> Pool {
        self.pools[pool as usize]
    }

    #[inline]
    pub fn moves(&self, leaf: LeafId) -> impl ExactSizeIterator<Item = MoveId> + Clone + use<S> {
        self.leaves[leaf].moves.clone().map(MoveId::from_u32)
    }

    /// The position of a move among those of its actor.
    pub fn rank(&self, id: MoveId) -> usize {
        (id.as_u32() - self.leaves[self.step_details[id].leaf].moves.start) as usize
    }

    #[inline]
    pub fn writes(&self, id: MoveId) -> &[(Slot, Fact)] {
        let Range { start, end } = self.steps[id].writes;
        &self.writes[start as usize..end as usize]
    }

    pub fn about_leaf(&self, leaf: LeafId) -> &LeafDetail {
        &self.leaf_details[leaf]
    }

    pub fn about(&self, id: MoveId) -> &StepDetail<S> {
        &self.step_details[id]
    }

    pub fn leaf_of(&self, id: MoveId) -> &LeafDetail {
        &self.leaf_details[self.step_details[id].leaf]
    }

    pub(super) fn insert(
        &mut self,
        system: &S,
        components: &mut Components<S::Body>,
        actor: Fact,
        record: Record,
        moves: Moves<S>,
    ) {
        if self.roots.len() <= actor.index() {
            self.roots.resize(components.fact_count(), Node::Unknown);
        }
        let mut fresh = self.branches.node_count();
        let mut node = &mut self.roots[actor.index()];
        for &(question, answer) in &record.questions {
            let id = match *node {
                Node::Read { id, .. } | Node::Vacancy { id, .. } => id,
                Node::Leaf(_) => unreachable!("`moves` is a function of what it reads"),
                Node::Unknown => {
                    let id = fresh;
                    *node = match question {
                        Question::Read(slot) => Node::Read { id, slot },
                        Question::Vacancy(pool) => {
                            self.pools.push(pool);
                            Node::Vacancy {
                                id,
                                pool: self.pools.len() as u32 - 1,
                            }
                        }
                    };
                    id
                }
            };
            fresh = fresh.max(id + 1);
            node = self.branches.entry((id, answer));
        }
        if !matches!(node, Node::Unknown) {
            return;
        }
        *node = Node::Leaf(self.leaves.next_key());
        let first = self.steps.len() as u32;
        for step in moves.moves {
            self.push_move(system, components, &record, step);
        }
        let waits = !moves.waits_for.is_empty();
        let bits = record
            .reads
            .iter()
            .filter_map(|&(slot, _)| 1_u64.checked_shl(slot.as_u32()));
        let read_bits = bits.fold(0, |all, bit| all | bit);
        self.leaves.push(Leaf {
            moves: first..self.steps.len() as u32,
            waits,
            read_bits,
        });
        self.leaf_details.push(LeafDetail {
            actor: components[actor].slot,
            reads: record.reads.into(),
            allocated: record.allocated.into(),
            waits_for: moves.waits_for.into(),
            locks: moves.locks.into(),
        });
    }

    fn push_move(
        &mut self,
        system: &S,
        components: &mut Components<S::Body>,
        record: &Record,
        step: Move<S>,
    ) {
        let (result, writes, fault, unsupported) = match step.effect {
            Effect::Write(writes) => (Result::Write, writes, None, None),
            Effect::Halt => (Result::Halt, Vec::new(), None, None),
            Effect::Fault(fault) => (Result::Fault, Vec::new(), Some(fault), None),
            Effect::Unsupported(clause) => (
                Result::Unsupported,
                Vec::new(),
                None,
                Some(Limit::Unsupported(clause)),
            ),
            Effect::Sampled(clause) => (
                Result::Unsupported,
                Vec::new(),
                None,
                Some(Limit::Sampled(clause)),
            ),
        };
        let mut changes = Vec::new();
        for (slot, component) in writes {
            let read = record
                .reads
                .iter()
                .find(|&&(read, _)| read == slot)
                .map(|&(_, fact)| fact);
            assert!(
                read.is_some() || record.allocated.contains(&slot),
                "{slot} was not read"
            );
            let old = read.unwrap_or(components.empty(slot));
            changes.push((old, components.intern(system, slot, component)));
        }
        changes.retain(|(old, new)| old != new);
        let start = self.writes.len() as u32;
        self.writes
            .extend(changes.iter().map(|&(_, new)| (components[new].slot, new)));
        let counts_before = components.counts(changes.iter().map(|&(before, _)| before));
        let counts_after = components.counts(changes.iter().map(|&(_, after)| after));
        self.steps.push(Step {
            writes: start..self.writes.len() as u32,
            result,
            frees: super::garbage::may_leave_garbage(components, &changes),
            is_visible: result == Result::Halt || counts_before != counts_after,
        });
        let (leaf, progress) = (self.leaves.next_key(), step.progress.into());
        self.step_details.push(StepDetail {
            leaf,
            label: step.label,
            progress,
            fault,
            unsupported,
        });
    }
}
