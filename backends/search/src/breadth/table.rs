//! One shard of the visited set: packed states, whole, in an open-addressing table.

use super::layout::{Layout, REVISITED};
use crate::{Limit, Monitor};
use memmap2::MmapMut;

/// How many probes are in flight. A probe alone waits for memory twenty times as long.
const GROUP: usize = 32;
/// The words in a cache line.
const LINE: usize = 8;
const FIRST_CAPACITY: usize = 64;

/// The words per state. The common case is a constant, so that loops over words vanish.
pub(super) trait Width: Copy {
    fn get(self) -> usize;
}

#[derive(Clone, Copy)]
pub(super) struct One;

impl Width for One {
    #[inline]
    fn get(self) -> usize {
        1
    }
}

impl Width for usize {
    #[inline]
    fn get(self) -> usize {
        self
    }
}

/// The top bits choose the shard, and the middle ones the position in it.
#[inline]
pub(super) fn hash(packed: &[u64], header_mask: u64) -> u64 {
    let mix = |value: u64| {
        let product = u128::from(value) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    packed[1..]
        .iter()
        .fold(mix(packed[0] | header_mask), |hash, &word| mix(hash ^ word))
}

pub(super) struct Table {
    /// A mapping of its own can have huge pages, and is given back whole when it grows.
    memory: MmapMut,
    words: usize,
    header_mask: u64,
    capacity: usize,
    pub len: usize,
}

impl Table {
    pub fn new(layout: &Layout, states: usize, monitor: &dyn Monitor) -> Result<Table, Limit> {
        let capacity = (states + states / 3)
            .next_power_of_two()
            .max(FIRST_CAPACITY);
        let bytes = capacity * layout.words * size_of::<u64>();
        if bytes >= 1 << 16 {
            monitor.may_allocate(bytes)?;
        }
        let memory = MmapMut::map_anon(bytes).map_err(|_| Limit::Memory)?;
        #[cfg(target_os = "linux")]
        if bytes >= 1 << 21 {
            // Only a hint: without it the table is slower, not wrong.
            memory.advise(memmap2::Advice::HugePage).ok();
        }
        Ok(Table {
            memory,
            words: layout.words,
            header_mask: layout.header_mask,
            capacity,
            len: 0,
        })
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn get(&self, position: usize) -> &[u64] {
        &bytemuck::cast_slice(&self.memory)[position * self.words..][..self.words]
    }

    /// Every state, with its position.
    pub fn entries(&self) -> impl Iterator<Item = (usize, &[u64])> {
        let all = bytemuck::cast_slice::<_, u64>(&self.memory).chunks_exact(self.words);
        all.enumerate().filter(|(_, entry)| entry[0] != 0)
    }

    pub fn position(&self, packed: &[u64]) -> Option<usize> {
        let entries = bytemuck::cast_slice(&self.memory);
        let position = probe(entries, self.capacity, self.header_mask, packed);
        (entries[position * self.words] != 0).then_some(position)
    }

    /// Makes room for a sixteenth of the capacity.
    pub fn reserve(&mut self, layout: &Layout, monitor: &dyn Monitor) -> Result<(), Limit> {
        if self.len >= self.capacity * 3 / 4 {
            let mut larger = Table::new(layout, self.capacity, monitor)?;
            for (_, entry) in self.entries() {
                larger.insert_absent(entry);
            }
            *self = larger;
        }
        Ok(())
    }

    /// Adds a batch of states. New ones are appended to `fresh`. An older one that is reached
    /// from its own depth or below is marked, and the first time appended to `revisited`.
    pub fn insert(
        &mut self,
        layout: &Layout,
        mut batch: &[u64],
        fresh: &mut Vec<u64>,
        revisited: &mut Vec<u64>,
        monitor: &dyn Monitor,
    ) -> Result<(), Limit> {
        while !batch.is_empty() {
            self.reserve(layout, monitor)?;
            let room = (self.capacity * 13 / 16 - self.len) * self.words;
            let now;
            (now, batch) = batch.split_at(room.min(batch.len()));
            match self.words {
                1 => self.insert_within_capacity(One, now, fresh, revisited),
                words => self.insert_within_capacity(words, now, fresh, revisited),
            }
        }
        Ok(())
    }

    fn insert_within_capacity(
        &mut self,
        width: impl Width,
        batch: &[u64],
        fresh: &mut Vec<u64>,
        revisited: &mut Vec<u64>,
    ) {
        let words = width.get();
        let header_mask = self.header_mask;
        let capacity = self.capacity;
        let entries: &mut [u64] = bytemuck::cast_slice_mut(&mut self.memory);
        let fresh_before = fresh.len();
        // Each pass asks for the memory that the next one needs, so none waits for it.
        let mut groups = batch.chunks(GROUP * words).peekable();
        let (mut spilled, mut earlier) = (Vec::<&[u64]>::new(), Vec::<&[u64]>::new());
        while let Some(group) = groups.next() {
            let mut ahead = groups
                .peek()
                .copied()
                .unwrap_or_default()
                .chunks_exact(words);
            for packed in group.chunks_exact(words) {
                if let Some(later) = ahead.next() {
                    prefetch(&entries[home(capacity, header_mask, later) * words]);
                }
                let start = home(capacity, header_mask, packed);
                match probe_once(entries, start, header_mask, packed) {
                    Ok(position) => {
                        settle(entries, position, header_mask, packed, fresh, revisited)
                    }
                    Err(next) => {
                        prefetch(&entries[(next & (capacity - 1)) * words]);
                        spilled.push(packed);
                    }
                }
            }
            if groups.peek().is_none() {
                earlier.append(&mut spilled);
            }
            for packed in earlier.drain(..) {
                let packed = &packed[..words];
                let position = probe(entries, capacity, header_mask, packed);
                settle(entries, position, header_mask, packed, fresh, revisited);
            }
            std::mem::swap(&mut spilled, &mut earlier);
        }
        self.len += (fresh.len() - fresh_before) / words;
    }

    /// Adds a state that is not there, to a table with room for it.
    #[inline]
    pub fn insert_absent(&mut self, packed: &[u64]) {
        let entries: &mut [u64] = bytemuck::cast_slice_mut(&mut self.memory);
        let mut position = home(self.capacity, self.header_mask, packed);
        while entries[position * self.words] != 0 {
            position = (position + 1) & (self.capacity - 1);
        }
        match packed {
            &[word] => entries[position] = word,
            _ => entries[position * self.words..][..self.words].copy_from_slice(packed),
        }
        self.len += 1;
    }
}

/// Stores a state at the position that probing has given, or marks the one that is there.
#[inline(always)]
fn settle(
    entries: &mut [u64],
    position: usize,
    header_mask: u64,
    packed: &[u64],
    fresh: &mut Vec<u64>,
    revisited: &mut Vec<u64>,
) {
    let entry = &mut entries[position * packed.len()..][..packed.len()];
    if entry[0] == 0 {
        entry.copy_from_slice(packed);
        fresh.extend(packed.iter().copied());
    } else if entry[0] & header_mask < packed[0] & header_mask && entry[0] & REVISITED == 0 {
        entry[0] |= REVISITED;
        revisited.extend_from_slice(entry);
    }
}

/// Where the search for a state starts. One-word states start at a cache line.
#[inline]
fn home(capacity: usize, header_mask: u64, packed: &[u64]) -> usize {
    (hash(packed, header_mask) >> 20) as usize
        & (capacity - if packed.len() == 1 { LINE } else { 1 })
}

/// The position of a state, or the empty one where it belongs.
#[inline(always)]
fn probe(entries: &[u64], capacity: usize, header_mask: u64, packed: &[u64]) -> usize {
    let mut position = home(capacity, header_mask, packed);
    loop {
        match probe_once(entries, position, header_mask, packed) {
            Ok(found) => return found,
            Err(next) => position = next & (capacity - 1),
        }
    }
}

/// [`probe`] within one line or one entry. Failing that, gives the position after it.
#[inline(always)]
fn probe_once(
    entries: &[u64],
    position: usize,
    header_mask: u64,
    packed: &[u64],
) -> Result<usize, usize> {
    let may_end = |first: u64| ((first ^ packed[0]) & !header_mask == 0) | (first == 0);
    if packed.len() == 1 {
        // Testing a whole line without branches is cheaper than one mispredicted.
        let line = entries[position..][..LINE].iter().rev();
        let ends = line.fold(0_u32, |ends, &entry| ends << 1 | u32::from(may_end(entry)));
        return if ends == 0 {
            Err(position + LINE)
        } else {
            Ok(position + ends.trailing_zeros() as usize)
        };
    }
    let entry = &entries[position * packed.len()..][..packed.len()];
    let is_end = may_end(entry[0]) && (entry[0] == 0 || entry[1..] == packed[1..]);
    if is_end {
        Ok(position)
    } else {
        Err(position + 1)
    }
}

#[inline]
fn prefetch(word: &u64) {
    #[cfg(target_arch = "x86_64")]
    #[expect(unsafe_code, reason = "the standard library has no safe prefetch")]
    // SAFETY: a prefetch has no effect but on the cache, and SSE is part of x86-64.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(word).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    std::hint::black_box(*word);
}
