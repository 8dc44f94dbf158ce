//! Finds the slots that are worth permuting among themselves.

use crate::space::Space;
use crate::{Link, Slot, TransitionSystem};
use cranelift_entity::EntityRef;
use hashbrown::HashMap;

/// Each class has its slots in ascending order.
#[derive(Clone, Default, PartialEq, Hash)]
pub(super) struct Classes {
    /// Slots that have held actors alike: of one body, and with the same links, except to helpers
    /// that only they refer to. Also such helpers, if they act too.
    pub actors: Vec<Vec<Slot>>,
    /// Slots that have only held idle components: the other helpers, and like components whose
    /// slot depends on the run.
    /// Slots whose components never move by themselves.
    pub passive: Vec<Vec<Slot>>,
}

struct Partition(Vec<usize>);

impl Partition {
    fn find(&mut self, slot: Slot) -> usize {
        let mut index = slot.index();
        while self.0[index] != index {
            self.0[index] = self.0[self.0[index]];
            index = self.0[index];
        }
        index
    }

    fn join(&mut self, a: Slot, b: Slot) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b);
    }
}

impl Classes {
    pub fn of<S: TransitionSystem>(space: &Space<S>) -> Classes {
        let (components, slots) = (&space.components, space.components.slot_count());
        let mut acts = vec![false; slots];
        // Per slot: the first slot that linked to it, and whether another has.
        let mut first_holders = vec![None; slots];
        let mut is_shared = vec![false; slots];
        for (_, info) in components.facts() {
            acts[info.slot.index()] |= info.is_active;
            for link in &info.links {
                let first = *first_holders[link.slot.index()].get_or_insert(info.slot);
                is_shared[link.slot.index()] |= first != info.slot;
            }
        }
        let is_helper = |link: &Link| !is_shared[link.slot.index()];
        let mut partition = Partition((0..slots).collect());
        let (mut actors, mut idle) = (HashMap::new(), HashMap::<u32, Vec<Slot>>::new());
        for (fact, info) in components.facts() {
            let Some(shape) = components.shape(fact) else {
                continue;
            };
            if info.is_active {
                let shared = info
                    .links
                    .iter()
                    .map(|link| (!is_helper(link)).then_some(*link));
                let first = *actors
                    .entry((shape.body, Vec::from_iter(shared)))
                    .or_insert(info);
                partition.join(first.slot, info.slot);
                for (a, b) in first.links.iter().zip(&info.links) {
                    partition.join(a.slot, b.slot);
                }
            } else if !acts[info.slot.index()] {
                idle.entry(shape.body).or_default().push(info.slot);
            }
        }
        for alike in idle
            .values()
            .filter(|alike| alike.iter().any(|&slot| space.pools.is_contested(slot)))
        {
            for &slot in alike.iter() {
                partition.join(alike[0], slot);
            }
        }
        let mut classes = vec![Vec::new(); slots];
        for slot in (0..slots).map(Slot::new) {
            classes[partition.find(slot)].push(slot);
        }
        classes.retain(|class| class.len() > 1);
        let (actors, passive) = classes
            .into_iter()
            .partition(|class| class.iter().any(|slot| acts[slot.index()]));
        Classes { actors, passive }
    }
}
