//! Finds a stored marking that covers a given one.
//!
//! Markings are kept in blocks of 64. A block has a word for each hashed feature, such as "place 7
//! holds at least 2", with a bit for each of its markings. A query visits only the blocks where
//! its rarest place is marked, and intersects the words of its features there.

use foldhash::HashMap;
use scoopc_ir::net::{Count, Marking, OMEGA, Place};
use smallvec::SmallVec;
use std::cell::Cell;

const FEATURES: usize = 1024;
const LEVELS: [Count; 6] = [1, 2, 3, 5, 9, OMEGA];

#[derive(Default)]
pub struct Supersets {
    markings: Vec<Marking>,
    blocks: Vec<Box<[u64; FEATURES]>>,
    /// For each place, the blocks where it is marked, with the markings that do so.
    marked_in: HashMap<Place, Vec<(u32, u64)>>,
    pub work: Cell<u64>,
}

fn feature(place: Place, level: usize) -> usize {
    (place.index() + level * 397) % FEATURES
}

fn top_level(count: Count) -> usize {
    LEVELS.iter().filter(|&&level| level <= count).count() - 1
}

impl Supersets {
    pub fn markings(&self) -> &[Marking] {
        &self.markings
    }

    pub fn push(&mut self, marking: Marking) -> usize {
        let id = self.markings.len();
        let (block, bit) = (id / 64, 1 << (id % 64));
        if block == self.blocks.len() {
            self.blocks.push(Box::new([0; FEATURES]));
        }
        for (place, count) in marking.iter() {
            for l in 0..=top_level(count) {
                self.blocks[block][feature(place, l)] |= bit;
            }
            let list = self.marked_in.entry(place).or_default();
            match list.last_mut() {
                Some((last, bits)) if *last as usize == block => *bits |= bit,
                _ => list.push((block as u32, bit)),
            }
        }
        self.work.update(|sum| sum + 30 + 4 * marking.len() as u64);
        self.markings.push(marking);
        id
    }

    /// The newest that `accepts`.
    pub fn above(&self, marking: &Marking, accepts: impl Fn(usize) -> bool) -> Option<usize> {
        let mut features: SmallVec<[(u32, u16); 32]> = SmallVec::new();
        let mut rarest: Option<&[(u32, u64)]> = None;
        self.work.update(|sum| sum + 5 + 3 * marking.len() as u64);
        for (place, count) in marking.iter() {
            let list = self.marked_in.get(&place)?;
            if rarest.is_none_or(|rarest| list.len() < rarest.len()) {
                rarest = Some(list);
            }
            features.push((list.len() as u32, feature(place, top_level(count)) as u16));
        }
        let Some(rarest) = rarest else {
            return (0..self.markings.len()).rfind(|&id| accepts(id));
        };
        if rarest.len() > 8 {
            features.sort_unstable();
        }
        let mut work = 0;
        let found = rarest.iter().rev().find_map(|&(block, mut bits)| {
            let words = &self.blocks[block as usize];
            for &(_, feature) in &features {
                bits &= words[feature as usize];
                work += 1;
                if bits == 0 {
                    return None;
                }
            }
            while bits != 0 {
                let highest = bits.ilog2();
                let id = block as usize * 64 + highest as usize;
                work += 4 + marking.len() as u64 / 2;
                if accepts(id) && self.markings[id].covers(marking) {
                    return Some(id);
                }
                bits ^= 1 << highest;
            }
            None
        });
        self.work.update(|sum| sum + work);
        found
    }
}
