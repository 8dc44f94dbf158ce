//! Which process stores a packed state.
//!
//! The hash gives each bit of each slot's code a fixed random word, and XORs those that are set.
//! So it needs no unpacking, and stays the same when the layout widens.

use super::layout::Layout;
use crate::spread::{Team, owner};

pub(super) struct Owners {
    /// For each word of a state and each byte of that, the hash of each value.
    tables: Vec<[[u32; 256]; 8]>,
    count: usize,
    pub own: usize,
}

impl Owners {
    pub fn new(layout: &Layout, team: Team) -> Owners {
        let (count, own) = (team.count(), team.index());
        let mut tables = Vec::new();
        if count > 1 {
            tables.resize(layout.words, [[0; 256]; 8]);
            for (slot, positions) in layout.bit_ranges().enumerate() {
                let mut random = fastrand::Rng::with_seed(slot as u64);
                for position in positions {
                    let table = &mut tables[position / 64][position % 64 / 8];
                    let word = random.u32(..);
                    let values = (0..256).filter(|value| value >> (position % 8) & 1 == 1);
                    for value in values {
                        table[value] ^= word;
                    }
                }
            }
        }
        Owners { tables, count, own }
    }

    #[inline]
    pub fn of(&self, packed: &[u64]) -> usize {
        let mut hash = 0;
        for (tables, word) in self.tables.iter().zip(packed) {
            for (table, byte) in tables.iter().zip(word.to_le_bytes()) {
                hash ^= table[usize::from(byte)];
            }
        }
        owner(hash.into(), self.count)
    }

    /// Moves the states of other processes from a list into their loads.
    pub fn sort_out(&self, states: &mut Vec<u64>, loads: &mut [Vec<u8>]) {
        let mut kept = 0;
        match self.tables.len() {
            0 => return,
            1 => {
                for index in 0..states.len() {
                    let (word, owner) = (states[index], self.of(&states[index..=index]));
                    // The owner is unpredictable, so the state is written both ways.
                    let (is_own, load) = (usize::from(owner == self.own), &mut loads[owner]);
                    load.extend_from_slice(&word.to_le_bytes());
                    load.truncate(load.len() - is_own * size_of::<u64>());
                    states[kept] = word;
                    kept += is_own;
                }
            }
            words => {
                for start in (0..states.len()).step_by(words) {
                    let owner = self.of(&states[start..start + words]);
                    if owner == self.own {
                        states.copy_within(start..start + words, kept);
                        kept += words;
                    } else {
                        write_state(&states[start..start + words], &mut loads[owner]);
                    }
                }
            }
        }
        states.truncate(kept);
    }
}

pub(super) fn write_state(packed: &[u64], load: &mut Vec<u8>) {
    load.extend(packed.iter().flat_map(|word| word.to_le_bytes()));
}

/// The words of the states in a load.
pub(super) fn read_states(load: &[u8]) -> Vec<u64> {
    (load
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| u64::from_le_bytes(bytes)))
    .collect()
}
