//! The successors of a state, under the reductions that have been learnt for a system.

mod classes;
mod diamonds;
mod horizon;
mod learner;
mod pairs;
mod persistent;
mod symmetry;

pub(crate) use learner::Learner;
pub use learner::Reduce;

use crate::space::{Fact, LeafId, Marks, Miss, MoveId, MoveResult, Space};
use crate::{Activity, Slot, TransitionSystem};
use std::collections::BTreeSet;
use symmetry::Symmetry;

/// Fixed for the length of a search, so that its graph can be generated again.
#[derive(Clone, Default, PartialEq, Hash)]
pub(crate) struct Reductions {
    /// The [bits](Activity::bit) of the activities that may go first.
    first_bits: u64,
    /// The sites whose moves commute with all others, in every state.
    confluent: BTreeSet<u64>,
    /// Look for sets of actors that the others cannot reach.
    pub by_links: bool,
    /// Postpone others only for one move that has no alternative, as branching time needs.
    pub single_moves: bool,
    pub symmetry: Symmetry,
    /// Of actors that can change places, move only the first.
    skips_twins: bool,
}

/// Scratch space for one thread, and the result of its last [`Reductions::select`].
#[derive(Default)]
pub(crate) struct Expansion {
    /// The actors to expand. Unless `is_reduced`, these are all that are not idle or twins.
    pub leaves: Vec<LeafId>,
    pub is_reduced: bool,
    /// Each pair has an actor that has been left out, and the one that stands for it.
    pub twins: Vec<(Slot, Slot)>,
    /// The result of the last [`Reductions::successor`].
    pub next: Vec<Fact>,
    actors: Vec<Fact>,
    marks: Marks,
    sorting: symmetry::Sorting,
    links: persistent::Scratch,
}

impl Expansion {
    /// The slot in which the last successor has the component that its move left in `slot`.
    pub fn renamed(&self, slot: Slot) -> Slot {
        self.sorting.renamed(slot)
    }

    /// [`Expansion::renamed`] for every slot, or nothing for the identity.
    pub fn renaming(&self) -> Vec<Slot> {
        self.sorting.destinations.clone()
    }
}

impl Reductions {
    /// What holds for any system, before anything is learnt.
    pub fn basic(single_moves: bool) -> Reductions {
        Reductions {
            first_bits: Activity::Independent.bit(),
            single_moves,
            ..Reductions::default()
        }
    }

    /// For a search that needs no edge for each actor.
    pub fn without_twins(self) -> Reductions {
        Reductions {
            skips_twins: true,
            ..self
        }
    }

    fn set_confluent(&mut self, sites: BTreeSet<u64>) {
        self.first_bits |= sites
            .iter()
            .fold(0, |bits, &site| bits | Activity::Ready { site }.bit());
        self.confluent = sites;
    }

    pub fn uses_partial_order(&self) -> bool {
        self.by_links || !self.confluent.is_empty()
    }

    /// Chooses the actors to expand in a padded state, or returns `None` after adding to
    /// `misses`. The caller must ask for the `whole` set somewhere on every cycle.
    #[inline(always)]
    pub fn select<S: TransitionSystem>(
        &self,
        space: &Space<S>,
        state: &[Fact],
        whole: bool,
        out: &mut Expansion,
        misses: &mut Vec<Miss>,
    ) -> Option<()> {
        out.leaves.clear();
        out.is_reduced = false;
        // Which slots are active is unpredictable, so they are gathered without branching.
        out.actors.resize(state.len(), Fact::from_u32(0));
        let (mut count, mut bits) = (0, 0);
        for &fact in state {
            out.actors[count] = fact;
            count += usize::from(space.components[fact].is_active);
            bits |= space.components[fact].activity_bit;
        }
        out.twins.clear();
        if self.skips_twins && !self.by_links && !self.symmetry.is_trivial() {
            out.actors.truncate(count);
            self.symmetry.remove_twins(
                &space.components,
                state,
                &mut out.actors,
                &mut out.twins,
                &mut out.sorting,
            );
            count = out.actors.len();
        }
        let actors = || out.actors[..count].iter().copied();
        if !whole && bits & self.first_bits != 0 {
            for actor in actors().filter(|&actor| self.goes_first(space, actor)) {
                let leaf = space
                    .leaf(state, actor)
                    .map_err(|miss| misses.push(miss))
                    .ok()?;
                if self.may_stand_for_all(space, &[leaf]) {
                    out.leaves.push(leaf);
                    out.is_reduced = true;
                    return Some(());
                }
            }
        }
        let missed = misses.len();
        for actor in actors() {
            match space.leaf(state, actor) {
                Ok(leaf) => out.leaves.push(leaf),
                Err(miss) => misses.push(miss),
            }
        }
        if misses.len() > missed {
            return None;
        }
        if !whole && self.by_links {
            out.is_reduced =
                persistent::narrow(self, space, state, &mut out.leaves, &mut out.links);
        }
        Some(())
    }

    #[inline]
    fn goes_first<S: TransitionSystem>(&self, space: &Space<S>, actor: Fact) -> bool {
        match space.components[actor].activity {
            Activity::Independent => true,
            Activity::Ready { site } => self.confluent.contains(&site),
            Activity::Idle | Activity::Waiting => false,
        }
    }

    /// Given that these actors commute with the rest, is it right and useful to take them alone?
    fn may_stand_for_all<S: TransitionSystem>(&self, space: &Space<S>, leaves: &[LeafId]) -> bool {
        let steps = || leaves.iter().flat_map(|&leaf| space.steps.moves(leaf));
        let leads_on = |id: MoveId| match space.steps[id].result {
            MoveResult::Write => !space.steps.writes(id).is_empty(),
            result => result == MoveResult::Fault,
        };
        steps().any(leads_on)
            && steps().all(|id| !space.steps[id].is_visible)
            && (!self.single_moves || steps().count() == 1)
    }

    /// Is the successor simply the state with the move's writes?
    #[inline]
    pub fn only_writes<S: TransitionSystem>(&self, space: &Space<S>, id: MoveId) -> bool {
        let step = &space.steps[id];
        step.result == MoveResult::Write && !step.frees && self.symmetry.is_trivial()
    }

    /// Puts the representative of the state after a write or a halt into `out.next`, or returns
    /// `None` after adding to `misses`.
    #[inline]
    pub fn successor<S: TransitionSystem>(
        &self,
        space: &Space<S>,
        state: &[Fact],
        id: MoveId,
        out: &mut Expansion,
        misses: &mut Vec<Miss>,
    ) -> Option<()> {
        out.next.clear();
        out.next.extend_from_slice(state);
        space
            .apply(&mut out.next, id, &mut out.marks)
            .map_err(|miss| misses.push(miss))
            .ok()?;
        self.symmetry
            .canonicalise(&space.components, &mut out.next, &mut out.sorting, misses)
    }

    /// Each selected move, with its successor if it has one.
    pub fn filled_successors<S: TransitionSystem>(
        &self,
        space: &mut Space<S>,
        state: &mut Vec<Fact>,
        whole: bool,
        out: &mut Expansion,
    ) -> Vec<(MoveId, Option<Vec<Fact>>)> {
        space.fill_until(state, |space, state, misses| {
            self.select(space, state, whole, out, misses)?;
            let mut successors = Vec::new();
            for index in 0..out.leaves.len() {
                for id in space.steps.moves(out.leaves[index]) {
                    if !space.steps[id].has_successor() {
                        successors.push((id, None));
                    } else if self.successor(space, state, id, out, misses).is_some() {
                        successors.push((id, Some(out.next.clone())));
                    }
                }
            }
            misses.is_empty().then_some(successors)
        })
    }
}
