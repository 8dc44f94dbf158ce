//! The codes of the states that a pass has reached, numbered in that order.

use hashbrown::HashTable;
use std::hash::BuildHasher;

#[derive(Default)]
pub struct Visited {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// A state's number, and enough of its hash to move it.
    table: HashTable<(u32, u32)>,
}

fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Visited {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// About what its next growth takes.
    pub fn next_allocation(&self) -> usize {
        self.table.allocation_size()
    }

    /// The state's number, and whether it is new.
    pub fn insert(&mut self, code: &[u8]) -> (u32, bool) {
        let hash = (foldhash::fast::FixedState::default().hash_one(code) >> 16) as u32;
        let is_it = |&(number, own): &(u32, u32)| {
            let number = number as usize;
            own == hash
                && self.bytes
                    [number.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[number]]
                    == *code
        };
        if let Some(&(number, _)) = self.table.find(spread(hash), is_it) {
            return (number, false);
        }
        let number = self.ends.len() as u32;
        self.bytes.extend_from_slice(code);
        self.ends.push(self.bytes.len());
        self.table
            .insert_unique(spread(hash), (number, hash), |&(_, hash)| spread(hash));
        (number, true)
    }
}
