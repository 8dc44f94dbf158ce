//! For states of one word: the successor of an actor's only move, as bits to flip.

use super::layout::Layout;
use crate::TransitionSystem;
use crate::reduce::Reductions;
use crate::space::{LeafId, Space};
use cranelift_entity::EntityRef;

/// Per leaf; 0 where it has no shortcut. They hold for one layout.
#[derive(Default)]
pub(super) struct Shortcuts(Vec<u64>);

impl Shortcuts {
    /// Adds those of the leaves that are new.
    pub fn update<S: TransitionSystem>(
        &mut self,
        space: &Space<S>,
        reductions: &Reductions,
        layout: &Layout,
    ) {
        let Space {
            steps, components, ..
        } = space;
        let flips = |leaf| {
            let mut moves = steps.moves(leaf);
            let only = moves
                .next()
                .filter(|&id| moves.len() == 0 && reductions.only_writes(space, id))?;
            let mut bits = [0];
            for &(slot, new) in steps.writes(only) {
                let old = steps
                    .about_leaf(leaf)
                    .read(slot)
                    .map_or(0, |old| components[old].code);
                layout.set(&mut bits, slot, old ^ components[new].code);
            }
            Some(bits[0])
        };
        if layout.words == 1 {
            self.0.extend(
                (self.0.len()..steps.leaf_count())
                    .map(|leaf| flips(LeafId::new(leaf)).unwrap_or(0)),
            );
        }
    }

    #[inline]
    pub fn get(&self, leaf: LeafId) -> Option<u64> {
        self.0.get(leaf.index()).copied().filter(|&bits| bits != 0)
    }
}
