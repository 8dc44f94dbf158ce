//! Deadlocks that show in no single state: a component never progresses while others loop.
//!
//! Once every state is stored, this computes for each the busy components that cannot progress on
//! any path from it. That is a greatest fixpoint, and sweeping from deep to shallow finds it fast.

use super::layout::REVISITED;
use super::visited::Address;
use super::{Breadth, Context};
use crate::reduce::Expansion;
use crate::space::{Fact, MoveResult, Space};
use crate::{Limit, Slot, TransitionSystem};
use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;

/// A bit per stored state and slot, set once the slot is known not to be stuck there.
struct Cleared {
    shards: Vec<FixedBitSet>,
    slots: usize,
}

impl Cleared {
    fn has(&self, (shard, position): Address, slot: Slot) -> bool {
        self.shards[shard].contains(position * self.slots + slot.index())
    }

    /// Clears all slots but the `stuck` ones.
    fn set(&mut self, (shard, position): Address, stuck: &[Slot]) {
        let first = position * self.slots;
        self.shards[shard].insert_range(first..first + self.slots);
        stuck
            .iter()
            .for_each(|slot| self.shards[shard].remove(first + slot.index()));
    }
}

impl Breadth {
    /// The shallowest state in which some components are stuck for ever.
    pub(super) fn starving<S: TransitionSystem>(
        &self,
        context: &Context<S>,
    ) -> Result<Option<(Address, Vec<Slot>)>, Limit> {
        let (space, monitor) = (&*context.space, context.monitor);
        let slots = space.components.slot_count();
        let sizes = self
            .visited
            .shards
            .iter()
            .map(|shard| shard.table.capacity() * slots);
        monitor.may_allocate(sizes.clone().sum::<usize>() / 8)?;
        let mut cleared = Cleared {
            shards: sizes.map(FixedBitSet::with_capacity).collect(),
            slots,
        };
        let levels = self.visited.by_depth(monitor)?;
        let (mut state, mut out, mut stuck) = (Vec::new(), Expansion::default(), Vec::new());
        let mut sweep = |addresses: &mut dyn Iterator<Item = Address>| {
            let (mut open, mut has_changed, mut last) = (Vec::new(), false, None);
            for (count, address) in addresses.enumerate() {
                if count % 1024 == 0 {
                    monitor.poll()?;
                }
                let packed = self.visited.get(address);
                self.visited
                    .layout
                    .unpack(space.components.slots(), packed, &mut state);
                stuck.clear();
                stuck.extend(
                    space
                        .components
                        .busy(&state)
                        .filter(|&slot| !cleared.has(address, slot)),
                );
                let before = stuck.len();
                self.narrow(
                    space,
                    &state,
                    packed[0] & REVISITED != 0,
                    &cleared,
                    &mut out,
                    &mut stuck,
                );
                has_changed |= stuck.len() != before;
                cleared.set(address, &stuck);
                if !stuck.is_empty() {
                    open.push((address.0 as u32, address.1 as u32));
                    last = Some((address, stuck.clone()));
                }
            }
            Ok((open, has_changed, last))
        };
        let mut deepest_first = (0..levels.count())
            .rev()
            .flat_map(|depth| levels.groups(depth))
            .flatten();
        let (mut open, ..) = sweep(&mut deepest_first)?;
        loop {
            let (has_changed, last);
            let mut addresses = open
                .into_iter()
                .map(|(shard, position)| (shard as usize, position as usize));
            (open, has_changed, last) = sweep(&mut addresses)?;
            if !has_changed {
                return Ok(last);
            }
        }
    }

    /// Drops from `stuck` what progresses in one move, or is cleared in a successor.
    fn narrow<S: TransitionSystem>(
        &self,
        space: &Space<S>,
        state: &[Fact],
        whole: bool,
        cleared: &Cleared,
        out: &mut Expansion,
        stuck: &mut Vec<Slot>,
    ) {
        let mut misses = Vec::new();
        let expanded = "the search has taken these moves";
        self.reductions
            .select(space, state, whole, out, &mut misses)
            .expect(expanded);
        let moves: smallvec::SmallVec<[_; 16]> = out
            .leaves
            .iter()
            .flat_map(|&leaf| space.steps.moves(leaf))
            .collect();
        for &id in &moves {
            let goes_on = space.steps[id].result == MoveResult::Write;
            stuck.retain(|slot| goes_on && !space.steps.about(id).progress.contains(slot));
        }
        for &id in &moves {
            if stuck.is_empty() {
                return;
            }
            self.reductions
                .successor(space, state, id, out, &mut misses)
                .expect(expanded);
            let next = self
                .visited
                .find(&space.components, &out.next)
                .expect(expanded);
            stuck.retain(|&slot| !cleared.has(next, out.renamed(slot)));
        }
    }
}
