//! A running hash of all that the caches hold, by which processes see that theirs are equal.

use super::{Fact, MoveId, Space};
use crate::TransitionSystem;
use cranelift_entity::EntityRef;
use foldhash::quality::FixedState;
use std::hash::BuildHasher;

#[derive(Default)]
pub(super) struct Digest {
    hash: u64,
    /// How many it covers.
    facts: usize,
    moves: usize,
}

impl<S: TransitionSystem> Space<'_, S> {
    pub fn digest(&mut self) -> u64 {
        let Space {
            components,
            steps,
            digest,
            ..
        } = self;
        let hasher = FixedState::default();
        for fact in (digest.facts..components.fact_count()).map(Fact::new) {
            let info = &components[fact];
            digest.hash =
                hasher.hash_one((digest.hash, info.slot, components.body(fact), &info.links));
        }
        for id in (digest.moves..steps.move_count()).map(MoveId::new) {
            let (reads, result) = (&steps.leaf_of(id).reads, steps[id].result as u8);
            digest.hash = hasher.hash_one((digest.hash, reads, result, steps.writes(id)));
        }
        digest.facts = components.fact_count();
        digest.moves = steps.move_count();
        hasher.hash_one((digest.hash, steps.leaf_count(), self.work))
    }
}
