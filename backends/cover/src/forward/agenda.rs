//! The order of the forward search. Two rankings take turns, since each has nets that mislead it.
//!
//! One prefers markings that are *novel* (Lipovetzky and Geffner): they are the first to mark some
//! place or pair of places. The other follows the optimum of the state inequation.

use crate::reduce::Core;
use scoopc_ir::net::{Count, Marking, OMEGA, Place};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const MAX_PAIR_BITS: usize = 1 << 24;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Novelty {
    None,
    Pair,
    Place,
}

pub struct Agenda {
    /// Then by the number of unbounded places, and oldest first.
    by_novelty: BinaryHeap<(Novelty, u32, Reverse<u32>)>,
    /// By favoured transitions fired, and then by fewest steps since the last.
    by_plan: BinaryHeap<(u32, Reverse<u32>, Novelty, u32)>,
    is_plans_turn: bool,
    /// The most that each place has held.
    records: Vec<Count>,
    /// A Bloom filter of the pairs that have been marked together.
    pairs: Vec<u64>,
    is_favoured: Vec<bool>,
    /// For each node, a Bloom filter of the favoured transitions on its path, and its steps since
    /// the last new one.
    progress: Vec<(u128, u32)>,
}

impl Agenda {
    pub fn new(core: &Core) -> Agenda {
        let pair_bits = (4 * core.place_count.pow(2)).clamp(64, MAX_PAIR_BITS);
        Agenda {
            by_novelty: BinaryHeap::new(),
            by_plan: BinaryHeap::new(),
            is_plans_turn: false,
            records: vec![0; core.place_count],
            pairs: vec![0; pair_bits.next_power_of_two() / 64],
            is_favoured: vec![false; core.transitions.len()],
            progress: Vec::new(),
        }
    }

    pub fn favour(&mut self, transitions: impl Iterator<Item = usize>) {
        transitions.for_each(|index| self.is_favoured[index] = true);
    }

    /// It gives every node, some of them twice.
    pub fn pop(&mut self) -> Option<usize> {
        self.is_plans_turn = !self.is_plans_turn;
        let planned = self.is_plans_turn.then(|| self.by_plan.pop()).flatten();
        let planned = planned.map(|(.., node)| node);
        let node = planned.or_else(|| self.by_novelty.pop().map(|(.., Reverse(node))| node));
        node.map(|node| node as usize)
    }

    /// `step` has the parent, the transition and the parent's marking. Tells the work done.
    pub fn push(
        &mut self,
        node: usize,
        marking: &Marking,
        step: Option<(usize, usize, &Marking)>,
    ) -> u64 {
        let (mut novelty, mut work) = (Novelty::None, 30 + 2 * marking.len() as u64);
        for (place, count) in marking.iter() {
            if step.is_none_or(|(_, _, before)| before.get(place) >= count) {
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
            for other in marking.places() {
                if self.is_new_pair(place, other) {
                    novelty = novelty.max(Novelty::Pair);
                }
            }
            work += marking.len() as u64;
        }
        let unbounded = marking.iter().filter(|&(_, count)| count == OMEGA).count() as u32;
        (self.by_novelty).push((novelty, unbounded, Reverse(node as u32)));
        let (fired, idle) = step.map_or((0, 0), |(parent, transition, _)| {
            let (fired, idle) = self.progress[parent];
            match fired | u128::from(self.is_favoured[transition]) << (transition % 128) {
                more if more != fired => (more, 0),
                _ => (fired, idle + 1),
            }
        });
        self.progress.push((fired, idle));
        if fired != 0 {
            (self.by_plan).push((fired.count_ones(), Reverse(idle), novelty, node as u32));
        }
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
