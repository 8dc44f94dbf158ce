//! Runs of the system itself, free of the renamings that symmetry applies.

use crate::breadth::Finding;
use crate::space::{Fact, Marks, MoveId, Space};
use crate::{Slot, Trace, TransitionSystem, Violation};
use cranelift_entity::EntityRef;
use serde::{Deserialize, Serialize};

/// An edge between representatives: a move, and where each slot went after it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Hop {
    pub id: MoveId,
    /// Empty for the identity.
    pub renaming: Vec<Slot>,
}

/// An actor, and which of its moves it takes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Choice {
    pub actor: Slot,
    pub rank: usize,
}

pub(crate) struct Path {
    /// Without the move of a fault.
    pub moves: Vec<MoveId>,
    pub finding: Option<Finding>,
}

impl Choice {
    pub fn of<S: TransitionSystem>(space: &Space<S>, id: MoveId) -> Choice {
        Choice {
            actor: space.steps.leaf_of(id).actor,
            rank: space.steps.rank(id),
        }
    }

    /// The move that this choice means in a state, if any.
    pub fn find<S: TransitionSystem>(
        self,
        space: &mut Space<S>,
        state: &mut Vec<Fact>,
    ) -> Option<MoveId> {
        let actor = *state
            .get(self.actor.index())
            .filter(|&&fact| space.components[fact].is_active)?;
        let leaf = space.filled_leaf(state, actor);
        space.steps.moves(leaf).nth(self.rank)
    }
}

impl Path {
    /// The real run that corresponds to hops from `start`, with a finding in their last state.
    pub fn through<S: TransitionSystem>(
        space: &mut Space<S>,
        start: &[Fact],
        hops: &[Hop],
        finding: Option<Finding>,
    ) -> Path {
        let mut state = start.to_vec();
        let mut marks = Marks::default();
        let mut moves = Vec::new();
        // Per slot of the representative: the slot of the real state.
        let mut real: Vec<Slot> = (0..space.components.slot_count()).map(Slot::new).collect();
        let counterpart = |space: &mut Space<S>, state: &mut Vec<Fact>, real: &[Slot], id| {
            let choice = Choice::of(space, id);
            let choice = Choice {
                actor: real[choice.actor.index()],
                ..choice
            };
            choice
                .find(space, state)
                .expect("equivalent states have the same moves")
        };
        for hop in hops {
            let id = counterpart(space, &mut state, &real, hop.id);
            let [theirs, ours] = [hop.id, id].map(|id| &space.steps.leaf_of(id).allocated);
            for (theirs, &ours) in theirs.iter().zip(ours) {
                real[theirs.index()] = ours;
            }
            let before = real.clone();
            for (to, slot) in hop.renaming.iter().zip(before) {
                real[to.index()] = slot;
            }
            space.advance(&mut state, id, &mut marks);
            moves.push(id);
        }
        let finding = finding.map(|finding| match finding {
            Finding::Fault(id) => Finding::Fault(counterpart(space, &mut state, &real, id)),
            Finding::Deadlock(stuck) => {
                Finding::Deadlock(stuck.iter().map(|slot| real[slot.index()]).collect())
            }
        });
        Path { moves, finding }
    }

    pub fn labels<S: TransitionSystem>(&self, space: &Space<S>) -> Vec<S::Label> {
        self.moves
            .iter()
            .map(|&id| space.steps.about(id).label.clone())
            .collect()
    }

    pub fn into_trace<S: TransitionSystem>(self, space: &Space<S>) -> Option<Trace<S>> {
        let mut labels = self.labels(space);
        let violation = match self.finding? {
            Finding::Deadlock(stuck) => Violation::Deadlock(stuck),
            Finding::Fault(id) => {
                labels.push(space.steps.about(id).label.clone());
                Violation::Fault(space.steps.about(id).fault.clone()?)
            }
        };
        Some(Trace { labels, violation })
    }
}
