//! The blocks of a run, and their places.
//!
//! Each block starts a page. Its addresses hold a *tag*, the index of a page and an offset. An index
//! comes again with another tag, so no address does, and a stale pointer finds no page.

use scoopc_ir::{BlockId, Storage};
use scoopc_jit::{GRANULE, PAGE, PageInfo, PageTable, Shadow};
use std::collections::VecDeque;

/// A block of up to so many bytes takes its memory at once, and leaves it to the next of its size.
const MAX_SMALL: u32 = 256;
const SMALL_CLASSES: usize = 2 * (1 + MAX_SMALL as usize / GRANULE as usize);
/// So many dead blocks of a class are remembered, so that a report can name them.
const QUARANTINE: usize = 32;
const QUARANTINE_OF_SMALL_HEAP_BLOCKS: usize = 512;
/// An address that is so close to a block, and has its tag, is taken to come from it.
const NEAR: u64 = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub start: u64,
    pub size: u32,
    pub declaration: BlockId,
    /// It counts the blocks on the heap from 1, or those on stacks.
    pub number: u32,
    pub is_alive: bool,
    class: u8,
    /// How many blocks have had its index.
    uses: u16,
}

impl Block {
    fn none() -> Block {
        Block {
            start: 0,
            size: 0,
            declaration: BlockId::from_u32(0),
            number: 0,
            is_alive: false,
            class: 0,
            uses: 0,
        }
    }

    #[inline(always)]
    fn later_pages(&self) -> impl Iterator<Item = u64> + use<> {
        let start = self.start;
        (1..u64::from(self.size).div_ceil(PAGE)).map(move |page| start + page * PAGE)
    }
}

#[derive(Clone, Copy)]
pub enum Tags {
    /// Neighbours have different ones, and so have the blocks that get one index in turn.
    Short,
    /// Each block's is higher by this step than that of the block before. They leave only the top bit clear.
    Unique { step: u32 },
}

#[derive(Clone)]
pub struct Memory {
    pub pages: PageTable,
    /// By the index of their first page.
    blocks: Vec<Block>,
    /// By class: the indices of dead blocks, oldest first, and those that have had every tag.
    dead: Vec<VecDeque<u32>>,
    worn_out: Vec<VecDeque<u32>>,
    index_bits: u32,
    /// A 64-bit address leaves its top 17 bits clear, as programs expect.
    tags: u32,
    tagging: Tags,
    stack_blocks: u32,
    heap_blocks: u32,
    buffer: Vec<[u8; 8]>,
}

impl Memory {
    pub fn new(address_bytes: u32, tagging: Tags) -> Memory {
        let (index_bits, tag_bits) = if address_bytes == 8 {
            (24, 11)
        } else {
            (17, 3)
        };
        Memory {
            pages: PageTable::default(),
            blocks: Vec::new(),
            dead: Vec::new(),
            worn_out: Vec::new(),
            index_bits,
            tags: (1 << tag_bits) - 1,
            tagging,
            stack_blocks: 0,
            heap_blocks: 0,
            buffer: Vec::new(),
        }
    }

    pub fn tag_shift(&self) -> u32 {
        self.index_bits + PAGE.ilog2()
    }

    pub fn size(&self) -> u64 {
        (16 * self.pages.granule_count() + 96 * self.blocks.len()) as u64
    }

    /// The index for a block of so many pages, a power of two.
    #[inline(always)]
    fn find_index(&mut self, class: usize, pages: usize, quarantine: usize) -> Option<u32> {
        match self.dead.get_mut(class) {
            Some(dead) if dead.len() > quarantine => dead.pop_front(),
            _ => self.new_index(class, pages),
        }
    }

    #[inline(never)]
    fn new_index(&mut self, class: usize, pages: usize) -> Option<u32> {
        let index = self.blocks.len().next_multiple_of(pages);
        if index + pages <= 1 << self.index_bits {
            self.blocks.resize(index + pages, Block::none());
            self.pages.reserve(index + pages - 1);
            return Some(index as u32);
        }
        // Only a long run with 32-bit addresses gets here, and gives one of them again.
        let index = [&mut self.dead, &mut self.worn_out]
            .into_iter()
            .find_map(|all| all.get_mut(class)?.pop_front())?;
        self.blocks[index as usize].uses %= self.tags as u16;
        Some(index)
    }

    /// Gives a block of zeroes, unless there is no room. A small one starts with the shadow.
    #[inline]
    pub fn allocate(
        &mut self,
        declaration: BlockId,
        storage: &Storage,
        size: u32,
        shadow: Option<Shadow>,
    ) -> Option<u64> {
        let is_heap = matches!(storage, Storage::Heap);
        let pages = match size {
            0..=MAX_SMALL => 1,
            _ => (size as usize).div_ceil(PAGE as usize).next_power_of_two(),
        };
        let (class, quarantine) = match size {
            0..=MAX_SMALL => (
                2 * size.div_ceil(GRANULE as u32) as usize + usize::from(is_heap),
                if is_heap {
                    QUARANTINE_OF_SMALL_HEAP_BLOCKS
                } else {
                    QUARANTINE
                },
            ),
            _ => (SMALL_CLASSES + pages.ilog2() as usize, QUARANTINE / pages),
        };
        let index = self.find_index(class, pages, quarantine)?;
        let Block { uses, start, .. } = self.blocks[index as usize];
        let tag = match (self.tagging, (start >> self.tag_shift()) as u32) {
            (Tags::Unique { step }, _) => Some(step * (self.heap_blocks + self.stack_blocks + 1))
                .filter(|tag| tag.ilog2() + self.tag_shift() < 63)?,
            // Neighbours start with different tags, so that an overrun does not run into one.
            (_, 0) => 1 + 3 * index % self.tags,
            (_, last) if last == self.tags => 1,
            (_, last) => last + 1,
        };
        let count = if is_heap {
            &mut self.heap_blocks
        } else {
            &mut self.stack_blocks
        };
        *count = count.wrapping_add(1);
        let number = *count;
        let start = u64::from(tag) << self.tag_shift() | (u64::from(index) * PAGE);
        let block = Block {
            start,
            size,
            declaration,
            number,
            is_alive: true,
            class: class as u8,
            uses: uses + 1,
        };
        self.blocks[index as usize] = block;
        let is_read_only = matches!(
            storage,
            Storage::Static {
                read_only: true,
                ..
            }
        );
        let info = |base: u64| PageInfo {
            block: index,
            len: (start + u64::from(size) - base).min(PAGE) as u16,
            is_read_only,
        };
        let shadow = shadow.filter(|_| size <= MAX_SMALL);
        self.pages.map(start, info(start), shadow);
        for base in block.later_pages() {
            self.pages.map(base, info(base), None);
        }
        Some(start)
    }

    #[inline(always)]
    pub fn release(&mut self, block: Block) {
        let (index, class) = (
            self.pages.last_page_near(block.start).block,
            usize::from(block.class),
        );
        self.blocks[index as usize].is_alive = false;
        let is_worn_out = u32::from(block.uses) >= self.tags;
        let keeps_memory = block.size <= MAX_SMALL && !is_worn_out;
        self.pages.unmap(block.start, keeps_memory);
        for base in block.later_pages() {
            self.pages.unmap(base, false);
        }
        let queues = if is_worn_out {
            &mut self.worn_out
        } else {
            &mut self.dead
        };
        if queues.len() <= class {
            queues.resize(class + 1, VecDeque::new());
        }
        queues[class].push_back(index);
    }

    pub fn living_blocks(&self) -> impl Iterator<Item = &Block> {
        self.blocks.iter().filter(|block| block.is_alive)
    }

    /// The living block on whose pages the address is.
    #[inline]
    pub fn living_block(&self, address: u64) -> Option<&Block> {
        Some(&self.blocks[self.pages.page(address)?.block as usize])
    }

    /// The block, living or not long dead, that the address was made from.
    pub fn origin_of(&self, address: u64) -> Option<&Block> {
        let distance = |block: &Block| {
            let end = block.start + u64::from(block.size);
            block.start.saturating_sub(address) + address.saturating_sub(end)
        };
        let has_tag =
            |block: &&Block| block.uses > 0 && (block.start ^ address) >> self.tag_shift() == 0;
        let on_page = self
            .blocks
            .get(self.pages.last_page_near(address).block as usize);
        on_page
            .filter(|it| has_tag(it) && distance(it) < PAGE)
            .or_else(|| {
                let reach = (NEAR / PAGE) as usize;
                let index = (address / PAGE) as usize % (1 << self.index_bits);
                let near = self
                    .blocks
                    .iter()
                    .skip(index.saturating_sub(reach))
                    .take(2 * reach);
                let pages = near.map(|it| self.pages.last_page_near(it.start).block as usize);
                let before = self.pages.last_page_near(address.wrapping_sub(PAGE)).block as usize;
                let blocks = pages
                    .chain([before])
                    .filter_map(|index| self.blocks.get(index));
                blocks
                    .filter(has_tag)
                    .filter(|it| distance(it) < NEAR)
                    .min_by_key(|it| distance(it))
            })
    }

    /// Whether the bytes, at least one, are all in one living block that allows the access.
    #[inline]
    pub fn allows(&self, address: u64, size: u64, is_write: bool) -> bool {
        let Some(page) = self
            .pages
            .page(address)
            .filter(|it| !(is_write && it.is_read_only))
        else {
            return false;
        };
        let fits =
            |offset: u64, length: u64| offset.checked_add(size).is_some_and(|end| end <= length);
        fits(address % PAGE, page.len.into()) || {
            let block = &self.blocks[page.block as usize];
            fits(address - block.start, block.size.into())
        }
    }

    /// Reads up to 8 bytes that are valid, the first one lowest.
    #[inline]
    pub fn load(&self, address: u64, size: u32) -> u64 {
        let word = |at: u64| {
            let granule = self.pages.granules(at).get((at % PAGE / GRANULE) as usize);
            granule.map_or(0, |it| u64::from_le_bytes(it.bytes))
        };
        let skipped = (address % GRANULE) as u32;
        let mut bytes = word(address) >> (8 * skipped);
        if skipped + size > GRANULE as u32 {
            bytes |= word(address + GRANULE) << (64 - 8 * skipped);
        }
        bytes & u64::MAX >> (64 - 8 * size)
    }

    #[inline]
    pub fn store(&mut self, address: u64, size: u32, bytes: u64) {
        let mut merge = |at: u64, mask: u64, bytes: u64| {
            let word = &mut self.pages.granules_mut(at)[(at % PAGE / GRANULE) as usize].bytes;
            *word = (u64::from_le_bytes(*word) & !mask | bytes & mask).to_le_bytes();
        };
        let (skipped, mask) = ((address % GRANULE) as u32, u64::MAX >> (64 - 8 * size));
        merge(address, mask << (8 * skipped), bytes << (8 * skipped));
        if skipped + size > GRANULE as u32 {
            merge(
                address + GRANULE,
                mask >> (64 - 8 * skipped),
                bytes >> (64 - 8 * skipped),
            );
        }
    }

    /// Copies at most a page's worth by way of the buffer.
    #[inline]
    fn copy_part(&mut self, to: u64, from: u64, size: u64) {
        let mut buffer = std::mem::take(&mut self.buffer);
        buffer.clear();
        let (mut at, end) = (from / GRANULE * GRANULE, from + size);
        while at < end {
            let count = (end.min((at / PAGE + 1) * PAGE) - at).div_ceil(GRANULE) as usize;
            match self
                .pages
                .granules(at)
                .get((at % PAGE / GRANULE) as usize..)
            {
                Some(granules @ [_, ..]) => {
                    buffer.extend(granules[..count].iter().map(|it| it.bytes))
                }
                _ => buffer.resize(buffer.len() + count, [0; 8]),
            }
            at += count as u64 * GRANULE;
        }
        let bytes = &buffer.as_flattened()[(from % GRANULE) as usize..][..size as usize];
        self.write(to, size, |offset, count| {
            match bytes[offset..].first_chunk() {
                Some(&word) => u64::from_le_bytes(word),
                None => bytes[offset..offset + count]
                    .iter()
                    .rfold(0, |word, &byte| word << 8 | u64::from(byte)),
            }
        });
        self.buffer = buffer;
    }

    /// `source` gives so many bytes from an offset on, and may give more.
    #[inline]
    fn write(&mut self, to: u64, size: u64, source: impl Fn(usize, usize) -> u64) {
        let mut offset = 0;
        while offset < size {
            let (at, left) = (to + offset, size - offset);
            if !at.is_multiple_of(GRANULE) || left < GRANULE {
                let count = left.min(GRANULE - at % GRANULE);
                self.store(at, count as u32, source(offset as usize, count as usize));
                offset += count;
                continue;
            }
            let granules = &mut self.pages.granules_mut(at)[(at % PAGE / GRANULE) as usize..];
            for granule in granules.iter_mut().take((left / GRANULE) as usize) {
                granule.bytes = source(offset as usize, 8).to_le_bytes();
                offset += GRANULE;
            }
        }
    }

    /// The ranges are valid, and may overlap.
    #[inline]
    pub fn copy(&mut self, to: u64, from: u64, size: u64) {
        if size <= GRANULE {
            return self.store(to, size as u32, self.load(from, size as u32));
        }
        let (parts, goes_down) = (size.div_ceil(PAGE), to.wrapping_sub(from) < size);
        for part in 0..parts {
            let offset = PAGE * if goes_down { parts - 1 - part } else { part };
            self.copy_part(to + offset, from + offset, (size - offset).min(PAGE));
        }
    }

    pub fn fill(&mut self, to: u64, byte: u8, size: u64) {
        self.write(to, size, |_, _| u64::from_le_bytes([byte; 8]));
    }
}
