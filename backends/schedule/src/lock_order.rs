//! The orders in which runs have taken locks. A cycle among them is where a deadlock may lie (Joshi
//! and others, "A randomized dynamic program analysis technique for detecting real deadlocks",
//! PLDI 2009).

use foldhash::fast::FixedState;
use petgraph::graphmap::DiGraphMap;
use std::collections::{BTreeSet, HashMap, HashSet};

const MAX_PAIRS: usize = 1 << 14;

#[derive(Clone, Default)]
pub(crate) struct LockOrder {
    /// A lock that was held, one that was then taken, and where.
    pairs: HashSet<(u64, u64, u32), FixedState>,
    /// The sites on cycles, and how many pairs there were when they were found.
    sites: Vec<u32>,
    known_pairs: usize,
}

impl LockOrder {
    pub fn add(&mut self, held: u64, taken: u64, site: u32) {
        if self.pairs.len() < MAX_PAIRS && held != taken {
            self.pairs.insert((held, taken, site));
        }
    }

    /// Where the second lock of a pair on a cycle is taken.
    pub fn sites_on_cycles(&mut self) -> &[u32] {
        // To look again only after some growth keeps the cost in step with that of the runs.
        if self.pairs.len() > self.known_pairs + self.known_pairs / 8 {
            self.known_pairs = self.pairs.len();
            let graph = DiGraphMap::<u64, ()>::from_edges(self.pairs.iter().map(|it| (it.0, it.1)));
            let mut component_of = HashMap::<u64, usize, FixedState>::default();
            for (number, locks) in petgraph::algo::kosaraju_scc(&graph).into_iter().enumerate() {
                component_of.extend(locks.into_iter().map(|lock| (lock, number)));
            }
            let on_cycles = self
                .pairs
                .iter()
                .filter(|it| component_of[&it.0] == component_of[&it.1]);
            self.sites = Vec::from_iter(BTreeSet::from_iter(on_cycles.map(|it| it.2)));
        }
        &self.sites
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_sites_of_a_cycle_are_named() {
        let mut order = super::LockOrder::default();
        order.add(1, 2, 10);
        order.add(2, 3, 20);
        assert_eq!(order.sites_on_cycles(), []);
        order.add(3, 4, 30);
        order.add(3, 1, 40);
        assert_eq!(order.sites_on_cycles(), [10, 20, 40]);
    }
}
