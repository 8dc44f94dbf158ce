//! The loops of a procedure.

use crate::{Loc, Proc};
use cranelift_entity::{EntityRef, EntitySet};
use petgraph::graph::DiGraph;

impl Proc {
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
