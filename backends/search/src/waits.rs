//! Deadlocks that show in one state.

use crate::space::{Fact, LeafId, Space};
use crate::{Slot, TransitionSystem};
use cranelift_entity::EntityRef;

/// The components that can never move again, given the leaves of all actors: every busy one
/// if nothing moves, and otherwise those on a cycle of waits or behind one.
#[inline]
pub(crate) fn deadlocked<S: TransitionSystem>(
    space: &Space<S>,
    state: &[Fact],
    leaves: &[LeafId],
    is_final: bool,
) -> Option<Vec<Slot>> {
    let stuck = if is_final {
        space.components.busy(state).collect()
    } else if leaves.iter().any(|&leaf| space.steps[leaf].waits) {
        behind_cycles(space, state.len(), leaves)
    } else {
        return None;
    };
    (!stuck.is_empty()).then_some(stuck)
}

fn behind_cycles<S: TransitionSystem>(
    space: &Space<S>,
    slots: usize,
    leaves: &[LeafId],
) -> Vec<Slot> {
    let waiting = leaves.iter().filter(|&&leaf| space.steps[leaf].waits);
    let mut stuck: smallvec::SmallVec<[_; 16]> =
        waiting.map(|&leaf| space.steps.about_leaf(leaf)).collect();
    let mut is_stuck: smallvec::SmallVec<[bool; 64]> = smallvec::smallvec![false; slots];
    for leaf in stuck.iter() {
        is_stuck[leaf.actor.index()] = true;
    }
    loop {
        let before = stuck.len();
        stuck.retain(|leaf| {
            let stays = leaf.waits_for.iter().any(|other| is_stuck[other.index()]);
            is_stuck[leaf.actor.index()] = stays;
            stays
        });
        if stuck.len() == before {
            return stuck.iter().map(|leaf| leaf.actor).collect();
        }
    }
}
