//! Numbers strings of bytes.

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use std::hash::{BuildHasher, Hasher};

/// Strings are numbered from 0 in the order they are first seen.
pub struct Strings {
    bytes: Vec<u8>,
    /// Where each starts, and where the last one ends.
    offsets: Vec<usize>,
    numbers: HashTable<u32>,
}

impl Default for Strings {
    fn default() -> Strings {
        Strings {
            bytes: Vec::new(),
            offsets: vec![0],
            numbers: HashTable::new(),
        }
    }
}

impl Strings {
    #[inline]
    pub(crate) fn hash(bytes: &[u8]) -> u64 {
        let mut hasher = FixedState::default().build_hasher();
        hasher.write(bytes);
        hasher.finish()
    }

    pub fn count(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline]
    pub fn get(&self, number: u32) -> &[u8] {
        &self.bytes[self.offsets[number as usize]..self.offsets[number as usize + 1]]
    }

    #[inline]
    pub fn intern(&mut self, string: &[u8]) -> u32 {
        let stored = |&n: &u32| &self.bytes[self.offsets[n as usize]..self.offsets[n as usize + 1]];
        let rehash = |n: &u32| Strings::hash(stored(n));
        match self
            .numbers
            .entry(Strings::hash(string), |n| stored(n) == string, rehash)
        {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(vacant) => {
                let number = *vacant.insert(self.offsets.len() as u32 - 1).get();
                self.bytes.extend_from_slice(string);
                self.offsets.push(self.bytes.len());
                number
            }
        }
    }
}
