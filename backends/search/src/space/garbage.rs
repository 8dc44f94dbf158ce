//! Removes the components and ports that no active component can reach.

use super::components::port_bit;
use super::{Components, Fact, Miss, Space};
use crate::TransitionSystem;
use cranelift_entity::EntityRef;
use std::hash::Hash;

/// Scratch space for the collector.
#[derive(Default)]
pub(crate) struct Marks {
    /// Per slot: is it reachable, and through which ports?
    slots: Vec<(bool, u64)>,
    pending: Vec<Fact>,
}

/// Can replacing each old fact by its new one leave garbage in a state that had none?
pub(super) fn may_leave_garbage<Body: Eq + Hash>(
    components: &Components<Body>,
    changes: &[(Fact, Fact)],
) -> bool {
    changes.iter().any(|&(old, new)| {
        let (old, new) = (&components[old], &components[new]);
        (!new.is_root && (old.is_root || old.code == 0))
            || new.port_bits != old.port_bits
            || old.links.iter().any(|link| !new.links.contains(link))
    })
}

impl<S: TransitionSystem> Space<'_, S> {
    pub(super) fn collect_garbage(
        &self,
        state: &mut [Fact],
        marks: &mut Marks,
    ) -> Result<(), Miss> {
        loop {
            self.mark(state, marks);
            let mut lost_links = false;
            for (index, &(is_live, wanted)) in marks.slots.iter().enumerate() {
                let fact = state[index];
                if !is_live {
                    state[index] = self.components.emptied(fact);
                } else if self.components[fact].port_bits & (!wanted | port_bit(u32::MAX)) != 0 {
                    state[index] = self.without_dead_ports(state, marks, fact)?;
                    lost_links |=
                        self.components[state[index]].links != self.components[fact].links;
                }
            }
            if !lost_links {
                return Ok(());
            }
        }
    }

    #[inline]
    fn mark(&self, state: &[Fact], marks: &mut Marks) {
        marks.slots.clear();
        marks
            .slots
            .extend(state.iter().map(|&fact| (self.components[fact].is_root, 0)));
        marks
            .pending
            .extend(state.iter().filter(|&&fact| self.components[fact].is_root));
        while let Some(fact) = marks.pending.pop() {
            for link in &self.components[fact].links {
                let (is_live, wanted) = &mut marks.slots[link.slot.index()];
                *wanted |= link.port.map_or(0, port_bit);
                if !std::mem::replace(is_live, true) {
                    marks.pending.push(state[link.slot.index()]);
                }
            }
        }
    }

    fn without_dead_ports(&self, state: &[Fact], marks: &Marks, fact: Fact) -> Result<Fact, Miss> {
        let slot = self.components[fact].slot;
        let live = state.iter().zip(&marks.slots).filter(|(_, mark)| mark.0);
        let links = live.flat_map(|(&holder, _)| &self.components[holder].links);
        let mut ports: Vec<u32> = links
            .filter(|link| link.slot == slot)
            .filter_map(|link| link.port)
            .collect();
        ports.sort_unstable();
        ports.dedup();
        if self
            .components
            .role(fact)
            .is_some_and(|role| role.ports == ports)
        {
            return Ok(fact);
        }
        let key = (fact, ports);
        self.collected
            .get(&key)
            .copied()
            .ok_or(Miss::Collect(key.0, key.1))
    }
}
