//! The order of the forward search. It prefers markings that are *novel* (Lipovetzky and Geffner):
//! they are the first to mark some place, or some pair of places.

use crate::reduce::Core;
use scoopc_ir::net::{Count, Marking, OMEGA, Place};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const MAX_PAIR_BITS: usize = 1 << 24;
/// A step that changes many places has only some of its pairs looked at.
const MAX_PAIR_WORK: u64 = 100_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Novelty {
    None,
    Pair,
    Place,
}

pub struct Frontier {
    /// Then by the number of unbounded places, and oldest first.
    by_novelty: BinaryHeap<(Novelty, u32, Reverse<u32>)>,
    /// The most that each place has held.
    records: Vec<Count>,
    /// A Bloom filter of the pairs that have been marked together.
    pairs: Vec<u64>,
}

impl Frontier {
    pub fn new(core: &Core) -> Frontier {
        let pair_bits = (4 * core.place_count.pow(2)).clamp(64, MAX_PAIR_BITS);
        Frontier {
            by_novelty: BinaryHeap::new(),
            records: vec![0; core.place_count],
            pairs: vec![0; pair_bits.next_power_of_two() / 64],
        }
    }

    pub fn pop(&mut self) -> Option<usize> {
        self.by_novelty
            .pop()
            .map(|(.., Reverse(node))| node as usize)
    }

    /// Tells the work done.
    pub fn push(&mut self, node: usize, marking: &Marking, parent: Option<&Marking>) -> u64 {
        let (mut novelty, mut work) = (Novelty::None, 30 + 2 * marking.len() as u64);
        for (place, count) in marking.iter() {
            if parent.is_none_or(|before| before.get(place) >= count) {
                continue;
            }
            if count > self.records[place.index()] {
                let is_first = std::mem::replace(&mut self.records[place.index()], count) == 0;
                let is_notable = is_first || count == OMEGA;
                novelty = novelty.max(if is_notable {
                    Novelty::Place
                } else {
                    Novelty::Pair
                });
            }
            if work > MAX_PAIR_WORK {
                continue;
            }
            for other in marking.places() {
                if self.is_new_pair(place, other) {
                    novelty = novelty.max(Novelty::Pair);
                }
            }
            work += marking.len() as u64;
        }
        let unbounded = marking.iter().filter(|&(_, count)| count == OMEGA).count() as u32;
        self.by_novelty
            .push((novelty, unbounded, Reverse(node as u32)));
        work
    }

    fn is_new_pair(&mut self, a: Place, b: Place) -> bool {
        let pair = u64::from(a.0.min(b.0)) << 24 | u64::from(a.0.max(b.0));
        let hash = (pair.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 36) as usize;
        let (index, bit) = ((hash / 64) & (self.pairs.len() - 1), 1 << (hash % 64));
        let is_new = self.pairs[index] & bit == 0;
        self.pairs[index] |= bit;
        is_new
    }
}
