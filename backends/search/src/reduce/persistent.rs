//! Persistent sets from links: actors that cannot reach what a set reads cannot disturb it.

use super::Reductions;
use crate::space::{Fact, LeafId, Space};
use crate::{Activity, Slot, TransitionSystem};
use cranelift_entity::EntityRef;

#[derive(Default)]
pub(super) struct Scratch {
    /// Per slot: the slots that link to it.
    holders: Vec<Vec<Slot>>,
    /// Per slot: its leaf, if it may ever move of its own accord.
    actors: Vec<Option<LeafId>>,
    is_inside: Vec<bool>,
    pending: Vec<Slot>,
    set: Vec<LeafId>,
}

/// Replaces the leaves of all actors by the smallest persistent set found. Returns whether that
/// leaves out any move.
pub(super) fn narrow<S: TransitionSystem>(
    reductions: &Reductions,
    space: &Space<S>,
    state: &[Fact],
    leaves: &mut Vec<LeafId>,
    scratch: &mut Scratch,
) -> bool {
    let is_enabled = |leaf: &LeafId| space.steps.moves(*leaf).len() > 0;
    let tally = |(count, common): (usize, u64), leaf: &LeafId| {
        (count + 1, common & space.steps[*leaf].read_bits)
    };
    let (mut smallest, read_by_all) = leaves
        .iter()
        .filter(|leaf| is_enabled(leaf))
        .fold((0, u64::MAX), tally);
    if smallest < 2 || read_by_all != 0 {
        return false;
    }
    scratch.index(space, state, leaves);
    let mut is_reduced = false;
    // Actors that read one slot draw each other in, so one of them stands for all.
    let mut was_read = vec![false; state.len()];
    for start in 0..state.len() {
        let Some(leaf) = scratch.actors[start].filter(|leaf| smallest > 1 && is_enabled(leaf))
        else {
            continue;
        };
        let reads = space.steps.about_leaf(leaf).reads.iter();
        if reads
            .filter(|&&(slot, _)| std::mem::replace(&mut was_read[slot.index()], true))
            .count()
            > 0
        {
            continue;
        }
        scratch.close(space, Slot::new(start));
        scratch.set.retain(is_enabled);
        if scratch.set.len() < smallest && reductions.may_stand_for_all(space, &scratch.set) {
            smallest = scratch.set.len();
            leaves.clone_from(&scratch.set);
            is_reduced = true;
        }
    }
    is_reduced
}

impl Scratch {
    fn index<S: TransitionSystem>(&mut self, space: &Space<S>, state: &[Fact], leaves: &[LeafId]) {
        self.holders.resize_with(state.len(), Vec::new);
        self.holders.iter_mut().for_each(Vec::clear);
        for info in state.iter().map(|&fact| &space.components[fact]) {
            for link in info.links.iter() {
                self.holders[link.slot.index()].push(info.slot);
            }
        }
        self.actors.clear();
        self.actors.resize(state.len(), None);
        for &leaf in leaves {
            let actor = space.steps.about_leaf(leaf).actor.index();
            if space.components[state[actor]].activity != Activity::Waiting {
                self.actors[actor] = Some(leaf);
            }
        }
    }

    /// Collects `start` and every actor that can reach what a collected one reads.
    fn close<S: TransitionSystem>(&mut self, space: &Space<S>, start: Slot) {
        self.is_inside.clear();
        self.is_inside.resize(self.actors.len(), false);
        self.set.clear();
        self.pending.push(start);
        while let Some(slot) = self.pending.pop() {
            if std::mem::replace(&mut self.is_inside[slot.index()], true) {
                continue;
            }
            self.pending.extend(&self.holders[slot.index()]);
            if let Some(leaf) = self.actors[slot.index()] {
                self.set.push(leaf);
                self.pending.extend(
                    space
                        .steps
                        .about_leaf(leaf)
                        .reads
                        .iter()
                        .map(|&(slot, _)| slot),
                );
            }
        }
    }
}
