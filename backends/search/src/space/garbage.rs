//! Removes the components and ports that no active component can reach.

use super::components::port_bit;
use super::{Components, Fact, Miss, Space};
use crate::{Link, Role, Slot, TransitionSystem};
use cranelift_entity::EntityRef;
use std::hash::Hash;

/// Scratch space for the collector.
#[derive(Default)]
pub(crate) struct Marks {
    /// Per slot: is it reachable, and through which ports?
    slots: Vec<(bool, u64)>,
    pending: Vec<Fact>,
}

/// What the collector needs of a component in one of the first 64 slots, as sets of slots.
#[derive(Clone, Copy, Default)]
pub(crate) struct LinkMasks {
    /// Its own slot: always, if it is a root, if it has port 0, and if it has any other port.
    occupied: u64,
    root: u64,
    first_port: u64,
    other_ports: u64,
    linked: u64,
    first_port_linked: u64,
}

impl LinkMasks {
    pub fn of(slot: Slot, role: &Role, links: &[Link]) -> LinkMasks {
        let bit = |slot: Slot, is_set: bool| u64::from(is_set).unbounded_shl(slot.as_u32());
        let targets = |is_wanted: fn(&Link) -> bool| {
            links
                .iter()
                .fold(0, |all, link| all | bit(link.slot, is_wanted(link)))
        };
        LinkMasks {
            occupied: bit(slot, true),
            root: bit(slot, role.is_root()),
            first_port: bit(slot, role.ports.contains(&0)),
            other_ports: bit(slot, role.ports.iter().any(|&port| port != 0)),
            linked: targets(|_| true),
            first_port_linked: targets(|link| link.port == Some(0)),
        }
    }
}

fn members(mut slots: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let next = (slots != 0).then(|| slots.trailing_zeros() as usize);
        slots &= slots.wrapping_sub(1);
        next
    })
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
    #[inline]
    pub(super) fn collect_garbage(
        &self,
        state: &mut [Fact],
        marks: &mut Marks,
    ) -> Result<(), Miss> {
        let Some(dead) = self.only_dead_slots(state) else {
            return self.collect_by_marking(state, marks);
        };
        let expected = cfg!(debug_assertions).then(|| {
            let mut twin = state.to_vec();
            self.collect_by_marking(&mut twin, marks).map(|()| twin)
        });
        for slot in members(dead) {
            state[slot] = self.components.emptied(state[slot]);
        }
        debug_assert_eq!(expected, Some(Ok(state.to_vec())));
        Ok(())
    }

    /// The garbage of a small state, nearly without branches, if no live component loses a port.
    #[inline]
    fn only_dead_slots(&self, state: &[Fact]) -> Option<u64> {
        if state.len() > 64 {
            return None;
        }
        let mut all = LinkMasks::default();
        for masks in state.iter().map(|&fact| &self.components[fact].masks) {
            let if_root = u64::from(masks.root != 0).wrapping_neg();
            all.occupied |= masks.occupied;
            all.root |= masks.root;
            all.first_port |= masks.first_port;
            all.other_ports |= masks.other_ports;
            all.linked |= masks.linked & if_root;
            all.first_port_linked |= masks.first_port_linked & if_root;
        }
        let mut live = all.root;
        while let Some(slot) = members(all.linked & !live).next() {
            let masks = &self.components[state[slot]].masks;
            live |= 1 << slot;
            all.linked |= masks.linked;
            all.first_port_linked |= masks.first_port_linked;
        }
        let depends_on_remote = all.other_ports | all.first_port & !all.first_port_linked;
        (depends_on_remote & live == 0).then_some(all.occupied & !live)
    }

    fn collect_by_marking(&self, state: &mut [Fact], marks: &mut Marks) -> Result<(), Miss> {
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
        let live = state
            .iter()
            .zip(&marks.slots)
            .filter(|&(_, &(is_live, _))| is_live);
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
        match self.collected.get(&key) {
            Some(&collected) => Ok(collected),
            None => {
                let (fact, ports) = key;
                Err(Miss::Collect(fact, ports))
            }
        }
    }
}
