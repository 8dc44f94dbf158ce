//! What the searches for cycles and paths see of a Kripke structure.

use crate::automaton::Promises;
use crate::{Kripke, Step};
use smallvec::SmallVec;

/// How many nodes a search visits between two polls.
pub const POLL_INTERVAL: usize = 4096;

pub type Outcome<T, G> = Result<T, <<G as Graph>::Kripke as Kripke>::Stop>;

/// A graph of dense nodes, each of which stands for a state of a Kripke structure.
pub trait Graph {
    type Kripke: Kripke;

    fn kripke(&mut self) -> &mut Self::Kripke;

    fn state(&self, node: u32) -> u32;

    /// Appends the arcs that leave the node.
    fn arcs(&mut self, node: u32, out: &mut Vec<Arc>) -> Outcome<(), Self>;

    /// The memory in use, beside that of the search.
    fn bytes(&self) -> usize;

    fn poll(&mut self, search_bytes: usize) -> Outcome<(), Self> {
        let bytes = self.bytes() + search_bytes;
        self.kripke().poll(bytes)
    }
}

#[derive(Clone, Copy)]
pub struct Arc {
    pub target: u32,
    /// The index of the Kripke structure's step.
    pub step: u32,
    pub promises: Promises,
    /// None if fairness is not asked for.
    pub neglected: Option<u32>,
}

impl Arc {
    /// The arc for a step alone, which promises nothing.
    pub fn of_step(index: usize, step: Step, fair: bool) -> Arc {
        Arc {
            target: step.target,
            step: index as u32,
            promises: 0,
            neglected: fair.then_some(step.neglected),
        }
    }
}

/// The promises and the actors that all of some arcs put off. A cycle is *good*, that is
/// accepting and fair, if its arcs leave no debt.
#[derive(Clone, Default, PartialEq)]
pub struct Debt {
    promises: Promises,
    /// Sorted.
    actors: SmallVec<[u32; 4]>,
}

impl Debt {
    pub fn of(arc: &Arc, kripke: &impl Kripke) -> Debt {
        Debt {
            promises: arc.promises,
            actors: arc
                .neglected
                .map_or(&[][..], |id| kripke.neglected(id))
                .into(),
        }
    }

    pub fn is_paid(&self) -> bool {
        self.promises == 0 && self.actors.is_empty()
    }

    pub fn intersect(&mut self, other: &Debt) {
        self.promises &= other.promises;
        self.actors
            .retain(|actor| other.actors.binary_search(actor).is_ok());
    }

    pub fn unite(&mut self, other: &Debt) {
        self.promises |= other.promises;
        self.actors.extend_from_slice(&other.actors);
        self.actors.sort_unstable();
        self.actors.dedup();
    }
}

pub fn bytes_of<T>(vector: &Vec<T>) -> usize {
    vector.capacity() * size_of::<T>()
}

/// The entry for a node, in a table that grows as nodes are met.
pub fn entry<T: Default>(table: &mut Vec<T>, node: u32) -> &mut T {
    if table.len() <= node as usize {
        table.resize_with(node as usize + 1, T::default);
    }
    &mut table[node as usize]
}
