//! Numbers strings of bytes, and packs numbers into them.

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use std::hash::{BuildHasher, Hasher};

/// Strings are numbered from 0 in the order they are first seen.
pub struct Table {
    bytes: Vec<u8>,
    /// Where each starts, and where the last one ends.
    offsets: Vec<usize>,
    numbers: HashTable<u32>,
}

impl Default for Table {
    fn default() -> Table {
        Table {
            bytes: Vec::new(),
            offsets: vec![0],
            numbers: HashTable::new(),
        }
    }
}

#[inline]
fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    hasher.write(bytes);
    hasher.finish()
}

impl Table {
    pub fn count(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline]
    pub fn get(&self, number: u32) -> Reader<'_> {
        Reader(&self.bytes[self.offsets[number as usize]..self.offsets[number as usize + 1]])
    }

    #[inline]
    pub fn intern(&mut self, string: &[u8]) -> u32 {
        let stored = |&n: &u32| &self.bytes[self.offsets[n as usize]..self.offsets[n as usize + 1]];
        match (self.numbers).entry(hash(string), |n| stored(n) == string, |n| hash(stored(n))) {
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

/// Appends a number, seven bits to a byte.
#[inline]
pub fn put(bytes: &mut Vec<u8>, number: impl Into<u64>) {
    let mut number = number.into();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// Gives the numbers in a string.
#[derive(Clone)]
pub struct Reader<'t>(pub &'t [u8]);

impl Reader<'_> {
    /// The next number, or 0 at the end.
    #[inline]
    pub fn read(&mut self) -> u64 {
        self.next().unwrap_or(0)
    }
}

impl Iterator for Reader<'_> {
    type Item = u64;

    #[inline]
    fn next(&mut self) -> Option<u64> {
        let (mut number, mut shift) = (0, 0);
        loop {
            let byte = *self.0.split_off_first()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
            shift += 7;
        }
    }
}
