//! Numbers strings of bytes, and packs numbers into them.

use scoopc_search::Strings;

/// Strings of numbers, themselves numbered from 0 in the order they are first seen.
#[derive(Default)]
pub struct Table(Strings);

impl Table {
    pub fn count(&self) -> usize {
        self.0.count()
    }

    #[inline]
    pub fn get(&self, number: u32) -> Reader<'_> {
        Reader(self.0.get(number))
    }

    #[inline]
    pub fn intern(&mut self, string: &[u8]) -> u32 {
        self.0.intern(string)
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
