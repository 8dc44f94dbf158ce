//! Symmetry reduction. Slots are opaque to a system, so any permutation of them, applied to the
//! links too, gives an equivalent state. Sorting the slots of actors that are alike makes
//! equivalent states equal.

use crate::space::{Components, Fact, Miss, Shape};
use crate::{Link, Slot};
use cranelift_entity::EntityRef;
use foldhash::fast::FixedState;
use std::hash::{BuildHasher, Hash};

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Symmetry {
    /// Slots that are worth permuting among themselves, each class in ascending order.
    classes: Vec<Vec<Slot>>,
    /// Per slot: the first slot of its class, if it is in one.
    leaders: Vec<Option<Slot>>,
}

#[derive(Default)]
pub(super) struct Sorting {
    /// Per slot: where its component goes. Empty for the identity.
    pub destinations: Vec<Slot>,
    colours: Vec<u64>,
    refined: Vec<u64>,
    order: Vec<(u64, Slot)>,
    before: Vec<Fact>,
}

impl Sorting {
    pub fn renamed(&self, slot: Slot) -> Slot {
        self.destinations.get(slot.index()).copied().unwrap_or(slot)
    }
}

impl Symmetry {
    /// Groups the slots that have held actors alike: of one body, and with the same links, except
    /// to helpers that only they refer to. Such helpers are grouped too.
    pub fn among<Body: Eq + Hash>(components: &Components<Body>) -> Symmetry {
        let slots = components.slot_count();
        let owners = sole_owners(components);
        let is_helper = |link: &Link, of: Slot| owners[link.slot.index()] == Some(of);
        let mut leaders: Vec<usize> = (0..slots).collect();
        let mut first_seen = hashbrown::HashMap::new();
        for (fact, info) in components.facts().filter(|(_, info)| info.is_active) {
            let shared = info
                .links
                .iter()
                .map(|link| (!is_helper(link, info.slot)).then_some(*link));
            let key = (
                components.shape(fact).map(|shape| shape.body),
                Vec::from_iter(shared),
            );
            let first = *first_seen.entry(key).or_insert(info);
            let helpers = first
                .links
                .iter()
                .zip(&info.links)
                .map(|(a, b)| (a.slot, b.slot));
            for (a, b) in helpers.chain([(first.slot, info.slot)]) {
                let (a, b) = (find(&mut leaders, a.index()), find(&mut leaders, b.index()));
                leaders[a.max(b)] = a.min(b);
            }
        }
        let mut classes = vec![Vec::new(); slots];
        (0..slots).for_each(|slot| classes[find(&mut leaders, slot)].push(Slot::new(slot)));
        classes.retain(|class| class.len() > 1);
        let mut leaders = Vec::new();
        for (class, slot) in classes
            .iter()
            .flat_map(|class| class.iter().map(move |slot| (class, slot)))
        {
            leaders.resize(leaders.len().max(slot.index() + 1), None);
            leaders[slot.index()] = Some(class[0]);
        }
        Symmetry { classes, leaders }
    }

    #[inline]
    pub fn is_trivial(&self) -> bool {
        self.classes.is_empty()
    }

    #[inline]
    fn leader(&self, slot: Slot) -> Option<Slot> {
        self.leaders.get(slot.index()).copied().flatten()
    }

    /// Sorts each class in a padded state, or returns `None` after adding to `misses`.
    #[inline]
    pub(super) fn canonicalise<Body: Eq + Hash>(
        &self,
        components: &Components<Body>,
        state: &mut [Fact],
        sorting: &mut Sorting,
        misses: &mut Vec<Miss>,
    ) -> Option<()> {
        sorting.destinations.clear();
        if self.is_trivial() {
            return Some(());
        }
        let mut links = state.iter().flat_map(|&fact| &components[fact].links);
        let is_linked = links.any(|link| self.leader(link.slot).is_some());
        if is_linked {
            self.colour(components, state, sorting);
        }
        for class in &self.classes {
            let key = |slot: Slot| match is_linked {
                true => sorting.colours[slot.index()],
                false => components[state[slot.index()]].shape.into(),
            };
            sorting.order.clear();
            sorting
                .order
                .extend(class.iter().map(|&slot| (key(slot), slot)));
            if sorting.order.is_sorted() {
                continue;
            }
            sorting.order.sort_unstable();
            if sorting.destinations.is_empty() {
                sorting.destinations.extend((0..state.len()).map(Slot::new));
            }
            for (&(_, from), &to) in sorting.order.iter().zip(class) {
                sorting.destinations[from.index()] = to;
            }
        }
        permute(components, state, sorting, is_linked, misses)
    }

    /// Hashes each component with its neighbourhood, in a way that no permutation of a class
    /// changes. Ties between components that differ cost states, never soundness.
    fn colour<Body: Eq + Hash>(
        &self,
        components: &Components<Body>,
        state: &[Fact],
        sorting: &mut Sorting,
    ) {
        let hash = |value: (u64, u64)| FixedState::default().hash_one(value);
        let Sorting {
            colours, refined, ..
        } = sorting;
        colours.clear();
        colours.extend(state.iter().map(|&fact| {
            let (slot, body) = (
                components[fact].slot,
                components.shape(fact).map(|shape| shape.body),
            );
            hash((
                self.leader(slot).unwrap_or(slot).as_u32().into(),
                body.unwrap_or(u32::MAX).into(),
            ))
        }));
        for _ in 0..2 {
            refined.clone_from(colours);
            for (holder, &fact) in state.iter().enumerate() {
                for (position, link) in (0..).step_by(2).zip(&components[fact].links) {
                    let target = link.slot.index();
                    refined[holder] =
                        refined[holder].wrapping_add(hash((position, colours[target])));
                    refined[target] =
                        refined[target].wrapping_add(hash((position + 1, colours[holder])));
                }
            }
            std::mem::swap(colours, refined);
        }
        // Helpers that look the same go in the order of the components that hold them.
        refined.clone_from(colours);
        for (holder, &fact) in state.iter().enumerate() {
            let is_member = self.leader(Slot::new(holder)).is_some();
            for link in components[fact].links.iter().filter(|_| is_member) {
                if !components[state[link.slot.index()]].is_active {
                    refined[link.slot.index()] = colours[holder];
                }
            }
        }
        std::mem::swap(colours, refined);
    }
}

fn permute<Body: Eq + Hash>(
    components: &Components<Body>,
    state: &mut [Fact],
    sorting: &mut Sorting,
    is_linked: bool,
    misses: &mut Vec<Miss>,
) -> Option<()> {
    let missed = misses.len();
    sorting.before.clear();
    sorting.before.extend_from_slice(state);
    for (&fact, &to) in sorting.before.iter().zip(&sorting.destinations) {
        let info = &components[fact];
        let is_relinked = is_linked
            && info
                .links
                .iter()
                .any(|link| sorting.renamed(link.slot) != link.slot);
        if info.slot == to && !is_relinked {
            continue;
        }
        let renamed = |shape: &Shape| {
            let links = shape.links.iter().map(|link| Link {
                slot: sorting.renamed(link.slot),
                ..*link
            });
            Shape {
                body: shape.body,
                links: links.collect(),
            }
        };
        let Some(shape) = components.shape(fact) else {
            state[to.index()] = components.empty(to);
            continue;
        };
        let number = if is_relinked {
            components.shape_number(&renamed(shape))
        } else {
            Some(info.shape)
        };
        match number.and_then(|number| components.placed(to, number)) {
            Some(placed) => state[to.index()] = placed,
            None => misses.push(Miss::Place(to, renamed(shape))),
        }
    }
    (misses.len() == missed).then_some(())
}

/// Per slot: the one slot that has linked to its ports, if there is just one and it came first.
fn sole_owners<Body: Eq + Hash>(components: &Components<Body>) -> Vec<Option<Slot>> {
    let mut holders = vec![(None, false); components.slot_count()];
    for (_, info) in components.facts() {
        for link in &info.links {
            let (first, is_shared) = &mut holders[link.slot.index()];
            *is_shared |= *first.get_or_insert(info.slot) != info.slot;
        }
    }
    holders
        .into_iter()
        .map(|(first, is_shared)| first.filter(|_| !is_shared))
        .collect()
}

fn find(leaders: &mut [usize], mut slot: usize) -> usize {
    while leaders[slot] != slot {
        leaders[slot] = leaders[leaders[slot]];
        slot = leaders[slot];
    }
    slot
}
