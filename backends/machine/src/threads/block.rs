//! A block of memory at run time.

use super::coarse::Guard;
use super::code::Site;
use super::pages::{Cell, Pages};
use scoopc_ir::{BlockId, LockMode, Program, Storage, Type, Value};
use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::ops::Range;

/// Flags of a cell, above its byte.
const UNSET: Cell = 0x100;
const IN_POINTER: Cell = 0x200;
/// In place of its byte, the cell has an offset in a [source](super::uninitialised).
const TIED: Cell = 0x400;
/// In place of its byte, the cell has the number of the read that has [consumed](super::coarse) it.
const STALE: Cell = 0x800;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Touch {
    Read,
    Write,
    Free,
    /// Ends the life of a stack block, which is no access.
    Leave,
}

/// Plain accesses of a thread that has not synchronised since.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Mark {
    pub site: Site,
    pub touch: Touch,
    pub start: u32,
    pub end: u32,
}

impl Mark {
    pub fn conflicts(&self, other: &Mark) -> bool {
        self.start < other.end
            && other.start < self.end
            && (self.touch, other.touch) != (Touch::Read, Touch::Read)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    pub declaration: BlockId,
    pub is_alive: bool,
    cells: Pages,
    /// The source of each cell that is tied to one.
    pub sources: BTreeMap<u32, u32>,
    /// The objects of the addresses that start at these offsets.
    pub pointers: BTreeMap<u32, u32>,
    /// Sorted. They belong to threads that are between steps.
    pub marks: Vec<Mark>,
    /// For [guesses](super::coarse): sorted, all that traced accesses have touched; and the lock of its sections.
    pub traces: Vec<Mark>,
    pub guard: Guard,
    /// The offset of a lock, a thread that holds it, and how.
    pub holders: Vec<(u32, u32, LockMode)>,
    /// The offset of a condition variable, and a thread that waits on it.
    pub waiters: Vec<(u32, u32)>,
}

pub enum Contents {
    Value(Value),
    /// Some of the bytes were never written.
    Unset,
    /// Part of an address, or an address where a real is wanted.
    Opaque,
    /// With the number of the read that has consumed one of them.
    Stale(u8),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Byte {
    Known(u8),
    Unset,
    /// To this offset of a source.
    Tied(u32, u32),
}

/// Bytes on their way from one place to another.
pub struct Excerpt {
    cells: SmallVec<[Cell; 8]>,
    pointers: Vec<(u32, u32)>,
    sources: Vec<(u32, u32)>,
}

impl Block {
    pub fn new(declaration: BlockId, size: u32, is_zeroed: bool) -> Block {
        Block {
            declaration,
            is_alive: true,
            cells: Pages::filled(if is_zeroed { 0 } else { UNSET }, size),
            sources: BTreeMap::new(),
            pointers: BTreeMap::new(),
            marks: Vec::new(),
            traces: Vec::new(),
            guard: Guard::None,
            holders: Vec::new(),
            waiters: Vec::new(),
        }
    }

    pub fn of_static(program: &Program, id: BlockId) -> Block {
        let Storage::Static { size, initial, .. } = &program.blocks[id].storage else {
            unreachable!("the verifier allows only static addresses as constants");
        };
        let mut block = Block::new(id, *size, true);
        for (offset, ty, value) in initial {
            block.write(*offset..offset + program.size_of(*ty), *ty, value, 0);
        }
        block
    }

    pub fn size(&self) -> u32 {
        self.cells.len()
    }

    /// Only the marks remain, for the accesses that still come.
    pub fn kill(&mut self) {
        *self = Block {
            is_alive: false,
            marks: std::mem::take(&mut self.marks),
            ..Block::new(self.declaration, 0, true)
        };
    }

    /// An address is `word` bytes long.
    #[inline]
    pub fn read(&self, range: Range<u32>, ty: Type, word: u32) -> Contents {
        let (mut bits, mut flags) = (0_u64, 0);
        for &cell in self.cells.read(range.clone()).iter().rev() {
            (bits, flags) = (bits << 8 | u64::from(cell as u8), flags | cell);
        }
        if flags & STALE != 0 {
            let stale = self
                .cells
                .read(range)
                .into_iter()
                .find(|cell| cell & STALE != 0);
            return Contents::Stale(stale.unwrap_or_default() as u8);
        } else if flags & IN_POINTER != 0 {
            let is_word = range.len() == word as usize && matches!(ty, Type::Addr | Type::Int(_));
            return match self.pointers.get(&range.start) {
                Some(&object) if is_word => Contents::Value(Value::Address {
                    object,
                    offset: Type::int(8 * word as u8, true).loaded(bits) as i64,
                }),
                _ => Contents::Opaque,
            };
        } else if flags & (UNSET | TIED) != 0 {
            return Contents::Unset;
        }
        Contents::Value(Value::Bits(ty.loaded(bits) as i64))
    }

    pub fn bytes(&self, range: Range<u32>) -> SmallVec<[Byte; 8]> {
        let cells = self.cells.read(range.clone()).into_iter().zip(range);
        cells
            .map(|(cell, at)| match self.sources.get(&at) {
                Some(&source) => Byte::Tied(source, (cell as u8).into()),
                None if cell == UNSET => Byte::Unset,
                None => Byte::Known(cell as u8),
            })
            .collect()
    }

    #[inline]
    fn overwrite(&mut self, range: Range<u32>, cells: impl IntoIterator<Item = Cell>, word: u32) {
        if !self.pointers.is_empty() && !range.is_empty() {
            let overlapping = (range.start + 1).saturating_sub(word.max(1))..range.end;
            self.pointers
                .extract_if(overlapping, |_, _| true)
                .for_each(drop);
        }
        if !self.sources.is_empty() {
            self.sources
                .extract_if(range.clone(), |_, _| true)
                .for_each(drop);
        }
        self.cells.write(range, cells);
    }

    #[inline]
    pub fn write(&mut self, range: Range<u32>, ty: Type, value: &Value, word: u32) {
        let flag = value.object().map_or(0, |_| IN_POINTER);
        let bytes = ty.stored(value.bits() as u64).to_le_bytes();
        self.overwrite(
            range.clone(),
            bytes.map(|byte| flag | Cell::from(byte)),
            word,
        );
        self.pointers
            .extend(value.object().map(|object| (range.start, object)));
    }

    /// Writes the bytes of a source from this offset on, whatever they will be.
    pub fn write_tied(&mut self, range: Range<u32>, (source, offset): (u32, u32), word: u32) {
        self.overwrite(range.clone(), (offset..).map(|at| TIED | at as Cell), word);
        self.sources.extend(range.map(|at| (at, source)));
    }

    pub fn first_unset(&self, range: Range<u32>) -> Option<u32> {
        let position = self
            .cells
            .read(range.clone())
            .iter()
            .position(|&it| it == UNSET)?;
        Some(range.start + position as u32)
    }

    /// Ties the unset bytes to a source that is as long as the range.
    pub fn tie(&mut self, range: Range<u32>, source: u32) {
        for (cell, at) in self
            .cells
            .read(range.clone())
            .into_iter()
            .zip(range.clone())
        {
            if cell == UNSET {
                self.write_tied(at..at + 1, (source, at - range.start), 1);
            }
        }
    }

    /// Gives an unset byte its value.
    pub fn settle(&mut self, offset: u32, byte: u8) {
        self.cells.write(offset..offset + 1, [byte.into()]);
    }

    pub fn make_stale(&mut self, range: Range<u32>, consumer: u8, word: u32) {
        self.overwrite(range, std::iter::repeat(STALE | Cell::from(consumer)), word);
    }

    pub fn fill(&mut self, range: Range<u32>, byte: u8, word: u32) {
        self.overwrite(range, std::iter::repeat(byte.into()), word);
    }

    pub fn excerpt(&self, range: Range<u32>, word: u32) -> Excerpt {
        let relative = |(offset, &object): (&u32, &u32)| (offset - range.start, object);
        let whole = self
            .pointers
            .range(range.clone())
            .filter(|it| it.0 + word <= range.end);
        Excerpt {
            cells: self.cells.read(range.clone()),
            pointers: whole.map(relative).collect(),
            sources: self.sources.range(range.clone()).map(relative).collect(),
        }
    }

    pub fn paste(&mut self, range: Range<u32>, excerpt: Excerpt, word: u32) {
        let placed = |(offset, object)| (range.start + offset, object);
        self.overwrite(range.clone(), excerpt.cells, word);
        self.pointers
            .extend(excerpt.pointers.into_iter().map(placed));
        self.sources.extend(excerpt.sources.into_iter().map(placed));
    }
}
