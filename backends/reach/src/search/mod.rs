//! The search of markings. It starts breadth first, which gives short runs in small nets. Later it
//! mostly takes the marking that seems nearest to the goal.

mod packing;
mod stubborn;

use crate::flows::flows;
use crate::indexed::{IndexedNet, Vector};
use crate::simulator::Simulator;
use packing::Packing;
use scoopc_search::{Limit, Monitor, Strings};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use stubborn::StubbornSets;

const BREADTH_FIRST: u64 = 500;
/// After that, one marking in so many is the oldest, so that none waits for ever.
const OLDEST_SHARE: u64 = 8;
const MAX_TOKENS: i64 = 1 << 48;
const MAX_MARKINGS: usize = 1 << 31;
/// The most marked places, over all markings, that a proof lists.
const MAX_PROOF_ENTRIES: usize = 2_000_000;
/// So many stubborn sets in a row may be useless before only some markings get one.
const PATIENCE: u64 = 200;

pub enum Progress {
    Paused,
    Reached(Vec<usize>),
    Exhausted,
}

pub struct Search<'n> {
    net: &'n IndexedNet,
    packing: Packing,
    markings: Strings,
    /// For each marking, the one that it was found from, and by which transition.
    origins: Vec<(u32, u32)>,
    is_expanded: Vec<bool>,
    /// All markings before this one are expanded.
    oldest: usize,
    /// By the distance of their origins, and then the newest.
    nearest: BinaryHeap<(Reverse<u32>, u32)>,
    expansions: u64,
    pub firings: u64,
    simulator: Simulator<'n>,
    stubborn_sets: Option<StubbornSets<'n>>,
    useless_sets: u64,
}

impl<'n> Search<'n> {
    pub fn new(
        net: &'n IndexedNet,
        is_stubborn: bool,
        monitor: &dyn Monitor,
    ) -> Result<Search<'n>, Limit> {
        let packing = Packing::new(net, flows(net, monitor)?);
        let (mut markings, mut bytes) = (Strings::default(), Vec::new());
        packing.pack(&net.initial, &mut bytes);
        markings.intern(&bytes);
        Ok(Search {
            net,
            packing,
            markings,
            origins: vec![(0, 0)],
            is_expanded: vec![false],
            oldest: 0,
            nearest: BinaryHeap::new(),
            expansions: 0,
            firings: 0,
            simulator: Simulator::new(net),
            stubborn_sets: is_stubborn.then(|| StubbornSets::new(net)),
            useless_sets: 0,
        })
    }

    pub fn marking_count(&self) -> usize {
        self.origins.len()
    }

    /// None if they are too many for a proof.
    pub fn markings(&self) -> Option<Vec<Vector>> {
        let (mut tokens, mut entries) = (self.net.initial.clone(), 0);
        let marking = |number| {
            self.packing.unpack(self.markings.get(number), &mut tokens);
            let all = self.net.places().zip(tokens.iter().copied());
            let marked = Vec::from_iter(all.filter(|&(_, count)| count != 0));
            entries += marked.len();
            (entries <= MAX_PROOF_ENTRIES).then_some(marked)
        };
        (0..self.origins.len() as u32).map(marking).collect()
    }

    pub fn take_turn(&mut self, work: u64) -> Result<Progress, Limit> {
        let (packing_cost, unpacking_cost) = self.packing.costs();
        let (mut tokens, mut chosen, mut bytes) =
            (self.net.initial.clone(), Vec::new(), Vec::new());
        self.simulator.work = 0;
        while self.simulator.work < work {
            let Some(current) = self.next_marking() else {
                return Ok(Progress::Exhausted);
            };
            self.packing.unpack(self.markings.get(current), &mut tokens);
            self.simulator.move_to(&tokens);
            if self.simulator.is_at_goal() {
                return Ok(Progress::Reached(self.run_to(current)));
            }
            self.choose(&mut chosen);
            let distance = Reverse(self.simulator.distance().try_into().unwrap_or(u32::MAX));
            for &transition in &chosen {
                let effect = &self.net.effects[transition];
                effect.iter().for_each(|&(p, by)| tokens[p.index()] += by);
                let is_huge = effect.iter().any(|(p, _)| tokens[p.index()] > MAX_TOKENS);
                if is_huge || self.origins.len() >= MAX_MARKINGS {
                    let clause = "the search has met over 2^48 tokens in a place, or 2^31 markings";
                    return Err(Limit::Unsupported(clause.into()));
                }
                self.packing.pack(&tokens, &mut bytes);
                effect.iter().for_each(|&(p, by)| tokens[p.index()] -= by);
                let number = self.markings.intern(&bytes);
                if number as usize == self.origins.len() {
                    self.origins.push((current, transition as u32));
                    self.is_expanded.push(false);
                    self.nearest.push((distance, number));
                }
                self.simulator.work += 40 + packing_cost / 2 + 4 * bytes.len() as u64;
            }
            self.firings += chosen.len() as u64;
            self.simulator.work += 40 + unpacking_cost + self.net.gates.len() as u64;
        }
        Ok(Progress::Paused)
    }

    fn next_marking(&mut self) -> Option<u32> {
        while *self.is_expanded.get(self.oldest)? {
            self.oldest += 1;
        }
        self.expansions += 1;
        let mut next = self.oldest as u32;
        if self.expansions > BREADTH_FIRST && !self.expansions.is_multiple_of(OLDEST_SHARE) {
            let mut waiting = std::iter::from_fn(|| self.nearest.pop()).map(|(_, number)| number);
            next = waiting
                .find(|&number| !self.is_expanded[number as usize])
                .unwrap_or(next);
        }
        self.is_expanded[next as usize] = true;
        Some(next)
    }

    fn choose(&mut self, chosen: &mut Vec<usize>) {
        chosen.clear();
        chosen.extend(self.simulator.enabled());
        let all = chosen.len();
        let is_worthwhile = self.useless_sets < PATIENCE || self.expansions.is_multiple_of(17);
        if let Some(sets) = self.stubborn_sets.as_mut().filter(|_| is_worthwhile) {
            sets.narrow(&self.simulator, chosen);
            self.simulator.work += std::mem::take(&mut sets.work);
            match chosen.len() < all {
                true => self.useless_sets = 0,
                false => self.useless_sets += 1,
            }
        }
    }

    fn run_to(&self, mut marking: u32) -> Vec<usize> {
        let mut run = Vec::new();
        while marking != 0 {
            let (origin, transition) = self.origins[marking as usize];
            run.push(transition as usize);
            marking = origin;
        }
        run.reverse();
        run
    }
}
