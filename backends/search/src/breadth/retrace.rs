//! Finds the way to a state again. States keep their depth and no parent: a parent is a
//! shallower state that has this one among its successors.

use super::visited::Address;
use super::{Breadth, Context, Finding};
use crate::path::{Hop, Path};
use crate::reduce::Expansion;
use crate::space::{Fact, Space};
use crate::{Limit, TransitionSystem};

impl Breadth {
    pub(super) fn retrace<S: TransitionSystem>(
        &self,
        context: &mut Context<S>,
        packed: &[u64],
        finding: Finding,
    ) -> Result<Path, Limit> {
        // A bug in hand is worth more than a limit kept to the letter.
        let levels = self.visited.by_depth(&())?;
        let (space, mut hops) = (&*context.space, Vec::new());
        let mut state = self.unpack(space, packed);
        for depth in (0..self.visited.layout.depth(packed) as usize).rev() {
            let mut groups: Vec<_> = levels.groups(depth).collect();
            let is_big = self.visited.len() > 1 << 16;
            let found = context.workers.find_first(&mut groups, is_big, |group| {
                self.parent_among(space, group, &state)
            });
            // A state that was expanded a second time has children several depths down.
            if let Some((parent, hop)) = context.team.gather(found)?.into_iter().flatten().next() {
                state = parent;
                hops.push(hop);
            }
        }
        hops.reverse();
        Ok(Path::through(
            context.space,
            &self.start,
            &hops,
            Some(finding),
        ))
    }

    fn parent_among<S: TransitionSystem>(
        &self,
        space: &Space<S>,
        candidates: &mut dyn Iterator<Item = Address>,
        child: &[Fact],
    ) -> Option<(Vec<Fact>, Hop)> {
        let mut state = Vec::new();
        let mut out = Expansion::default();
        let mut misses = Vec::new();
        for packed in candidates.map(|address| self.visited.get(address)) {
            self.visited
                .layout
                .unpack(space.components.slots(), packed, &mut state);
            // What misses the cache was not taken by the search either.
            misses.clear();
            for actor in state
                .iter()
                .filter(|&&fact| space.components[fact].is_active)
            {
                let moves = space
                    .leaf(&state, *actor)
                    .into_iter()
                    .flat_map(|leaf| space.steps.moves(leaf));
                for id in moves.filter(|&id| space.steps[id].has_successor()) {
                    let found = self
                        .reductions
                        .successor(space, &state, id, &mut out, &mut misses);
                    if found.is_some() && out.next == child {
                        return Some((
                            state.clone(),
                            Hop {
                                id,
                                renaming: out.renaming(),
                            },
                        ));
                    }
                }
            }
        }
        None
    }
}
