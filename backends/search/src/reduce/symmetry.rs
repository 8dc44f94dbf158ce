//! Symmetry reduction. Slots are opaque to a system, so any permutation of them, applied to the
//! links too, gives an equivalent state. Sorting the slots of actors that are alike makes
//! equivalent states equal.

use super::classes::Classes;
use crate::space::{Components, Fact, Miss, Shape, Space};
use crate::{Link, Slot, TransitionSystem};
use cranelift_entity::EntityRef;
use foldhash::fast::FixedState;
use std::hash::{BuildHasher, Hash};

#[derive(Clone, Default, PartialEq, Hash)]
pub(crate) struct Symmetry {
    classes: Classes,
    /// Per slot: its class, counting the actors' first.
    membership: Vec<Option<u32>>,
}

#[derive(Default)]
pub(super) struct Sorting {
    /// Per slot: where its component goes. Empty for the identity.
    pub destinations: Vec<Slot>,
    colours: Vec<u64>,
    refined: Vec<u64>,
    ranks: Vec<Option<u32>>,
    order: Vec<((u32, u64), Slot)>,
    before: Vec<Fact>,
    visits: Vec<Slot>,
    /// Per class of passive components: how many are placed.
    placed_counts: Vec<usize>,
    is_placed: Vec<bool>,
    /// For twins: per slot, whether anything links to it; and per class, the last actor that is no twin.
    is_linked: Vec<bool>,
    firsts: Vec<Option<Fact>>,
}

impl Sorting {
    pub fn renamed(&self, slot: Slot) -> Slot {
        self.destinations.get(slot.index()).copied().unwrap_or(slot)
    }
}

impl Symmetry {
    pub fn of<S: TransitionSystem>(space: &Space<S>) -> Symmetry {
        let (classes, mut membership) = (Classes::of(space), Vec::new());
        for (number, class) in (0..).zip(classes.actors.iter().chain(&classes.passive)) {
            for slot in class {
                membership.resize(membership.len().max(slot.index() + 1), None);
                membership[slot.index()] = Some(number);
            }
        }
        Symmetry {
            classes,
            membership,
        }
    }

    #[inline]
    pub fn is_trivial(&self) -> bool {
        self.membership.is_empty()
    }

    #[inline]
    fn class(&self, slot: Slot) -> Option<usize> {
        Some((*self.membership.get(slot.index())?)? as usize)
    }

    fn passive_class(&self, slot: Slot) -> Option<usize> {
        self.class(slot)?.checked_sub(self.classes.actors.len())
    }

    /// Two actors of a sorted state can change places if they have one shape, and nothing links to either.
    pub(super) fn remove_twins<Body: Eq + Hash>(
        &self,
        components: &Components<Body>,
        state: &[Fact],
        actors: &mut Vec<Fact>,
        twins: &mut Vec<(Slot, Slot)>,
        sorting: &mut Sorting,
    ) {
        let Sorting {
            is_linked, firsts, ..
        } = sorting;
        is_linked.clear();
        firsts.clear();
        firsts.resize(self.classes.actors.len(), None);
        actors.retain(|&actor| {
            let own = &components[actor];
            let Some(first) = self.class(own.slot).and_then(|class| firsts.get_mut(class)) else {
                return true;
            };
            let like = first
                .replace(actor)
                .filter(|&other| components[other].shape == own.shape);
            if like.is_some() && is_linked.is_empty() {
                is_linked.resize(state.len(), false);
                state
                    .iter()
                    .flat_map(|&fact| &components[fact].links)
                    .for_each(|link| is_linked[link.slot.index()] = true);
            }
            let twin = like.filter(|&other| {
                !is_linked[components[other].slot.index()] && !is_linked[own.slot.index()]
            });
            *first = twin.or(*first);
            twins.extend(twin.map(|other| (own.slot, components[other].slot)));
            twin.is_none()
        });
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
        let is_linked = self.rank(components, state, sorting);
        let has_links_within_classes =
            is_linked && self.has_links_within_classes(components, state);
        if has_links_within_classes {
            self.colour(components, state, sorting);
        }
        for class in &self.classes.actors {
            let key = |slot: Slot| {
                let shape = components[state[slot.index()]].shape;
                let rank = sorting.ranks[slot.index()].unwrap_or(u32::MAX);
                (
                    rank,
                    if has_links_within_classes {
                        sorting.colours[slot.index()]
                    } else {
                        shape.into()
                    },
                )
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
        if !self.classes.passive.is_empty() {
            self.number_passive(components, state, sorting);
        }
        permute(components, state, sorting, is_linked, misses)
    }

    /// Numbers the links from fixed slots to the others, and gives each of those its first. An
    /// order that the system keeps anyway is then left alone. Returns whether any link at all
    /// leads into a class.
    #[inline]
    fn rank<Body: Eq + Hash>(
        &self,
        components: &Components<Body>,
        state: &[Fact],
        sorting: &mut Sorting,
    ) -> bool {
        sorting.ranks.clear();
        sorting.ranks.resize(state.len(), None);
        let mut count = 0;
        let mut is_linked = false;
        for holder in state.iter().map(|&fact| &components[fact]) {
            for link in holder
                .links
                .iter()
                .filter(|link| self.class(link.slot).is_some())
            {
                is_linked = true;
                if self.class(holder.slot).is_none() {
                    sorting.ranks[link.slot.index()].get_or_insert(count);
                    count += 1;
                }
            }
        }
        is_linked
    }

    /// Do slots that can move link to each other, so that an actor's shape does not tell its place?
    fn has_links_within_classes<Body: Eq + Hash>(
        &self,
        components: &Components<Body>,
        state: &[Fact],
    ) -> bool {
        let members = state
            .iter()
            .map(|&fact| &components[fact])
            .filter(|info| self.class(info.slot).is_some());
        !self.classes.actors.is_empty()
            && members
                .flat_map(|info| &info.links)
                .any(|link| self.class(link.slot).is_some())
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
            let slot = components[fact].slot;
            let body = components.shape(fact).map(|shape| shape.body);
            hash((
                self.class(slot).unwrap_or(!slot.index()) as u64,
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
    }

    /// Numbers passive components in the order that links reach them, from the other slots as
    /// sorted.
    fn number_passive<Body: Eq + Hash>(
        &self,
        components: &Components<Body>,
        state: &[Fact],
        sorting: &mut Sorting,
    ) {
        let Sorting {
            destinations,
            visits,
            placed_counts,
            is_placed,
            ..
        } = sorting;
        destinations.extend((destinations.len()..state.len()).map(Slot::new));
        visits.clear();
        visits.extend(
            (0..state.len())
                .map(Slot::new)
                .filter(|&slot| self.passive_class(slot).is_none()),
        );
        visits.sort_by_key(|slot| destinations[slot.index()]);
        placed_counts.clear();
        placed_counts.resize(self.classes.passive.len(), 0);
        is_placed.clear();
        is_placed.resize(state.len(), false);
        let mut place = |slot: Slot| {
            let class = self
                .passive_class(slot)
                .filter(|_| !std::mem::replace(&mut is_placed[slot.index()], true))?;
            destinations[slot.index()] = self.classes.passive[class][placed_counts[class]];
            placed_counts[class] += 1;
            Some(slot)
        };
        let mut done = 0;
        while let Some(holder) = visits.get(done) {
            let links = &components[state[holder.index()]].links;
            visits.extend(links.iter().filter_map(|link| place(link.slot)));
            done += 1;
        }
        visits.clear();
        visits.extend(
            self.classes
                .passive
                .iter()
                .flatten()
                .filter(|slot| !components.is_empty(state[slot.index()])),
        );
        for &slot in visits.iter().chain(self.classes.passive.iter().flatten()) {
            place(slot);
        }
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
