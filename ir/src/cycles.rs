//! The loops of a procedure, and the order of its locations.

use crate::{Loc, Proc};
use cranelift_entity::{EntityRef, EntitySet};
use petgraph::graph::DiGraph;
use smallvec::SmallVec;

impl Proc {
    /// The reachable locations, each before its successors except along edges that close a cycle.
    /// The first side of a branch comes before the second.
    pub fn reverse_postorder(&self) -> Vec<Loc> {
        let successors = |loc| self.successors(loc).collect::<SmallVec<[Loc; 2]>>();
        let mut order = Vec::with_capacity(self.locations.len());
        let mut seen = EntitySet::with_capacity(self.locations.len());
        seen.insert(self.entry);
        let mut path = vec![(self.entry, successors(self.entry))];
        while let Some((loc, rest)) = path.last_mut() {
            match rest.pop() {
                Some(next) if seen.insert(next) => path.push((next, successors(next))),
                Some(_) => {}
                None => {
                    order.push(*loc);
                    path.pop();
                }
            }
        }
        order.reverse();
        order
    }

    /// The sets of locations that lie on cycles through one another.
    pub fn cycles(&self) -> Vec<Vec<Loc>> {
        let arcs = self.locations.keys().flat_map(|loc| {
            self.successors(loc)
                .map(move |next| (loc.as_u32(), next.as_u32()))
        });
        let components = petgraph::algo::kosaraju_scc(&DiGraph::<(), ()>::from_edges(arcs));
        let components = components.into_iter().map(|nodes| {
            nodes
                .iter()
                .map(|node| Loc::new(node.index()))
                .collect::<Vec<_>>()
        });
        components
            .filter(|locs| locs.len() > 1 || self.successors(locs[0]).any(|next| next == locs[0]))
            .collect()
    }

    /// The locations that control can come back to.
    pub fn on_cycles(&self) -> EntitySet<Loc> {
        let mut all = EntitySet::new();
        all.extend(self.cycles().into_iter().flatten());
        all
    }
}
