//! Which process stores a packed state.
//!
//! The hash gives each bit of each slot's code a fixed random word, and XORs those that are set.
//! So it needs no unpacking, and stays the same when the layout widens.

use super::layout::Layout;
use crate::spread::{Team, owner};

/// The table of recent states fits a core's own cache.
const MAX_RECENT_BITS: u32 = 15;

pub(super) struct Owners {
    /// For each word of a state and each byte of that, the hash of each value.
    tables: Vec<[[u32; 256]; 8]>,
    count: usize,
    pub own: usize,
    /// The last one-word state of each hash in a list. Most states are reached by several moves.
    recent: Vec<u64>,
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
        Owners {
            tables,
            count,
            own,
            recent: Vec::new(),
        }
    }

    #[inline]
    pub fn of(&self, packed: &[u64]) -> usize {
        let mut hash = 0;
        for (tables, &word) in self.tables.iter().zip(packed) {
            hash ^= hash_of_word(tables, word);
        }
        owner(hash.into(), self.count)
    }

    /// A repeat costs less to find here than to encrypt, send and look up.
    fn drop_most_repeats(&mut self, states: &mut Vec<u64>) {
        let bits = (2 * states.len())
            .next_power_of_two()
            .ilog2()
            .clamp(1, MAX_RECENT_BITS);
        // No state is 0.
        self.recent.clear();
        self.recent.resize(1 << bits, 0);
        let mut kept = 0;
        for index in 0..states.len() {
            let word = states[index];
            let hash = word.wrapping_mul(0xd6e8_feb8_6659_fd93) >> (u64::BITS - bits);
            let earlier = std::mem::replace(&mut self.recent[hash as usize], word);
            states[kept] = word;
            kept += usize::from(earlier != word);
        }
        states.truncate(kept);
    }

    /// Moves the states of other processes from a list into their loads.
    pub fn sort_out(&mut self, states: &mut Vec<u64>, loads: &mut [Vec<u8>]) {
        let mut kept = 0;
        match self.tables.len() {
            0 => return,
            1 => {
                self.drop_most_repeats(states);
                for index in 0..states.len() {
                    let word = states[index];
                    let owner = owner(hash_of_word(&self.tables[0], word).into(), self.count);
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

#[inline]
fn hash_of_word(tables: &[[u32; 256]; 8], word: u64) -> u32 {
    let mut hash = 0;
    for (index, table) in tables.iter().enumerate() {
        hash ^= table[usize::from((word >> (8 * index)) as u8)];
    }
    hash
}

pub(super) fn write_state(packed: &[u64], load: &mut Vec<u8>) {
    load.extend(packed.iter().flat_map(|word| word.to_le_bytes()));
}

/// The words of the states in a load.
pub(super) fn read_states(load: &[u8]) -> Vec<u64> {
    let (words, _) = load.as_chunks();
    words
        .iter()
        .map(|&bytes| u64::from_le_bytes(bytes))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_repeats_are_dropped() {
        let mut owners = Owners::new(&Layout::new(&[], 0), Team::ALONE);
        let mut random = fastrand::Rng::with_seed(0);
        // The same states twice, since a list must not lose those of the last one.
        for length in [0, 1, 100, 100, 100_000_u64] {
            let all = Vec::from_iter((0..length).map(|_| random.u64(1..=length.div_ceil(4))));
            let mut kept = all.clone();
            owners.drop_most_repeats(&mut kept);
            assert!(kept.len() <= all.len().div_ceil(2));
            let distinct = std::collections::BTreeSet::from_iter;
            assert_eq!(distinct(kept), distinct(all));
        }
    }
}
