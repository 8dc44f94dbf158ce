//! The choice of a slot for a new component.

use super::{Components, Fact};
use crate::Slot;
use cranelift_entity::{EntityRef, EntitySet};
use hashbrown::HashMap;
use std::hash::Hash;

/// The allocations that draw on one list of slots. Since creators share none, creations
/// commute exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pool {
    pub creator: Slot,
    pub key: u64,
}

#[derive(Default)]
pub(crate) struct Pools {
    slots: HashMap<Pool, Vec<Slot>>,
    contested: EntitySet<Slot>,
}

impl Pools {
    pub fn slots(&self, pool: Pool) -> &[Slot] {
        self.slots.get(&pool).map_or(&[], Vec::as_slice)
    }

    pub fn grow(&mut self, pool: Pool, slot: Slot) {
        self.slots.entry(pool).or_default().push(slot);
    }

    /// Notes that a step took a slot for a pool.
    pub fn record(&mut self, pool: Pool, slot: Slot) {
        if self.slots(pool).first() != Some(&slot) {
            self.contested.insert(slot);
        }
    }

    /// Has the slot gone to a component that gets another in other runs?
    pub fn is_contested(&self, slot: Slot) -> bool {
        self.contested.contains(slot)
    }

    pub fn has_grown(&self, pool: Pool, slots_then: usize) -> bool {
        self.slots(pool)
            .last()
            .is_some_and(|slot| slot.index() >= slots_then)
    }

    /// The pool's first empty slot, or none if it has to grow. Where short-lived components
    /// would open pools without end, any empty slot serves instead. Growth never changes an
    /// answer once given, so a path can be found again.
    pub fn vacancy<Body: Eq + Hash>(
        &self,
        components: &Components<Body>,
        state: &[Fact],
        pool: Pool,
        taken: &[Slot],
    ) -> Option<Slot> {
        let is_free =
            |slot: &Slot| components.is_empty(state[slot.index()]) && !taken.contains(slot);
        let own = self.slots(pool).iter().copied().find(is_free);
        let occupied = state
            .iter()
            .filter(|&&fact| !components.is_empty(fact))
            .count();
        if own.map_or(state.len(), Slot::index) < 4 * (occupied + taken.len()) + 32 {
            own
        } else {
            (0..state.len()).map(Slot::new).find(is_free)
        }
    }
}
