//! Interned components.

use super::garbage::LinkMasks;
use crate::{Activity, Component, Link, Role, Slot, TransitionSystem};
use cranelift_entity::{PrimaryMap, entity_impl};
use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::hash::Hash;
use std::ops::Index;

/// That a slot holds a certain component, or is empty. A state is one fact per slot.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Fact(u32);
entity_impl!(Fact, "fact");

/// A component whose body is interned.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub body: u32,
    pub links: SmallVec<[Link; 2]>,
}

/// What the inner loops ask of a fact, in one place.
pub(crate) struct FactInfo {
    pub slot: Slot,
    /// Its number among the facts of its slot; 0 if the slot is empty.
    pub code: u32,
    /// The number of its shape, whatever the slot; `u32::MAX` if the slot is empty.
    pub shape: u32,
    pub activity: Activity,
    /// See [`Activity::bit`].
    pub activity_bit: u64,
    pub is_active: bool,
    pub is_busy: bool,
    pub is_root: bool,
    /// Its ports, as [`port_bit`] has them.
    pub port_bits: u64,
    pub links: SmallVec<[Link; 2]>,
    pub masks: LinkMasks,
}

/// All ports from 63 up share a bit.
#[inline]
pub(crate) fn port_bit(port: u32) -> u64 {
    1 << port.min(63)
}

pub(crate) struct Components<Body> {
    bodies: IndexMap<Body, Role, FixedState>,
    shapes: IndexSet<Shape, FixedState>,
    placed: hashbrown::HashMap<(Slot, u32), Fact>,
    facts: PrimaryMap<Fact, FactInfo>,
    /// The facts of each slot, by code.
    slots: PrimaryMap<Slot, Vec<Fact>>,
}

impl<Body> Default for Components<Body> {
    fn default() -> Self {
        Components {
            bodies: Default::default(),
            shapes: Default::default(),
            placed: Default::default(),
            facts: Default::default(),
            slots: Default::default(),
        }
    }
}

impl<Body> Index<Fact> for Components<Body> {
    type Output = FactInfo;

    #[inline]
    fn index(&self, fact: Fact) -> &FactInfo {
        &self.facts[fact]
    }
}

impl<Body: Eq + Hash> Components<Body> {
    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    pub fn fact_count(&self) -> usize {
        self.facts.len()
    }

    pub fn facts(&self) -> impl Iterator<Item = (Fact, &FactInfo)> {
        self.facts.iter()
    }

    /// The facts of every slot, by code.
    #[inline]
    pub fn slots(&self) -> &[Vec<Fact>] {
        self.slots.values().as_slice()
    }

    #[inline]
    pub fn facts_of(&self, slot: Slot) -> &[Fact] {
        &self.slots[slot]
    }

    #[inline]
    pub fn empty(&self, slot: Slot) -> Fact {
        self.slots[slot][0]
    }

    #[inline]
    pub fn emptied(&self, fact: Fact) -> Fact {
        self.empty(self.facts[fact].slot)
    }

    #[inline]
    pub fn is_empty(&self, fact: Fact) -> bool {
        self.facts[fact].code == 0
    }

    #[inline]
    pub fn shape(&self, fact: Fact) -> Option<&Shape> {
        self.shapes.get_index(self.facts[fact].shape as usize)
    }

    pub fn body(&self, fact: Fact) -> Option<&Body> {
        Some(self.bodies.get_index(self.shape(fact)?.body as usize)?.0)
    }

    pub fn role(&self, fact: Fact) -> Option<&Role> {
        Some(&self.bodies[self.shape(fact)?.body as usize])
    }

    /// The sum of each observed count over some facts, without trailing zeroes.
    pub fn counts(&self, facts: impl Iterator<Item = Fact>) -> Vec<u32> {
        let mut sums = Vec::new();
        for role in facts.filter_map(|fact| self.role(fact)) {
            sums.resize(sums.len().max(role.counts.len()), 0);
            for (sum, count) in sums.iter_mut().zip(&role.counts) {
                *sum += count;
            }
        }
        sums.truncate(
            sums.iter()
                .rposition(|&sum| sum != 0)
                .map_or(0, |last| last + 1),
        );
        sums
    }

    /// The slots of a state whose components have work to finish.
    pub fn busy<'a>(&'a self, state: &'a [Fact]) -> impl Iterator<Item = Slot> + 'a {
        state
            .iter()
            .map(|&fact| &self[fact])
            .filter(|info| info.is_busy)
            .map(|info| info.slot)
    }

    pub fn add_slot(&mut self) -> Slot {
        let empty = self.facts.push(FactInfo {
            slot: self.slots.next_key(),
            code: 0,
            shape: u32::MAX,
            activity: Activity::Idle,
            activity_bit: 0,
            is_active: false,
            is_busy: false,
            is_root: false,
            port_bits: 0,
            links: SmallVec::new(),
            masks: LinkMasks::default(),
        });
        self.slots.push(vec![empty])
    }

    pub fn intern<S>(&mut self, system: &S, slot: Slot, component: Component<Body>) -> Fact
    where
        S: TransitionSystem<Body = Body>,
    {
        let entry = self.bodies.entry(component.body);
        let body = entry.index() as u32;
        entry.or_insert_with_key(|body| system.role(body));
        self.place(
            slot,
            Shape {
                body,
                links: SmallVec::from_slice(&component.links),
            },
        )
    }

    /// The fact that `slot` holds the shape numbered `shape`, if it has ever held it.
    #[inline]
    pub fn placed(&self, slot: Slot, shape: u32) -> Option<Fact> {
        self.placed.get(&(slot, shape)).copied()
    }

    pub fn shape_number(&self, shape: &Shape) -> Option<u32> {
        self.shapes.get_index_of(shape).map(|number| number as u32)
    }

    pub fn place(&mut self, slot: Slot, shape: Shape) -> Fact {
        let number = self.shapes.insert_full(shape).0;
        *self.placed.entry((slot, number as u32)).or_insert_with(|| {
            let shape = &self.shapes[number];
            let role = &self.bodies[shape.body as usize];
            let is_active = role.activity != Activity::Idle;
            let fact = self.facts.push(FactInfo {
                slot,
                code: self.slots[slot].len() as u32,
                shape: number as u32,
                activity: role.activity,
                activity_bit: role.activity.bit(),
                is_active,
                is_busy: role.busy,
                is_root: role.is_root(),
                port_bits: role
                    .ports
                    .iter()
                    .fold(0, |bits, &port| bits | port_bit(port)),
                links: shape.links.clone(),
                masks: LinkMasks::of(slot, role, &shape.links),
            });
            self.slots[slot].push(fact);
            fact
        })
    }
}
