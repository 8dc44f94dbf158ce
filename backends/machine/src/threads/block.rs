//! A block of memory at run time.

use super::code::Site;
use scoopc_ir::{BlockId, LockMode, Program, Storage, Type, Value};
use smallvec::{SmallVec, smallvec};
use std::collections::BTreeMap;
use std::ops::Range;

/// Flags of a cell, above its byte.
const UNSET: u16 = 0x100;
const IN_POINTER: u16 = 0x200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Touch {
    Read,
    Write,
    /// Ends the block's life.
    Free,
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
    cells: SmallVec<[u16; 8]>,
    /// The objects of the addresses that start at these offsets.
    pub pointers: BTreeMap<u32, u32>,
    /// Sorted. They belong to threads that are between steps.
    pub marks: Vec<Mark>,
    /// The offset of a lock, a thread that holds it, and how.
    pub holders: Vec<(u32, u32, LockMode)>,
    /// The offset of a condition variable, and a thread that waits on it.
    pub waiters: Vec<(u32, u32)>,
}

pub enum Contents {
    Value(Value),
    /// Some of the bytes were never written.
    Unset,
    /// Part of an address, or an address where a number is wanted.
    Opaque,
}

/// Bytes on their way from one place to another.
pub struct Excerpt {
    cells: SmallVec<[u16; 8]>,
    pointers: Vec<(u32, u32)>,
}

impl Block {
    pub fn new(declaration: BlockId, size: u32, is_zeroed: bool) -> Block {
        Block {
            declaration,
            is_alive: true,
            cells: smallvec![if is_zeroed { 0 } else { UNSET }; size as usize],
            pointers: BTreeMap::new(),
            marks: Vec::new(),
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
        self.cells.len() as u32
    }

    /// Only the marks remain, for the accesses that still come.
    pub fn kill(&mut self) {
        *self = Block {
            is_alive: false,
            marks: std::mem::take(&mut self.marks),
            ..Block::new(self.declaration, 0, true)
        };
    }

    fn cells(&self, range: &Range<u32>) -> &[u16] {
        &self.cells[range.start as usize..range.end as usize]
    }

    #[inline]
    pub fn read(&self, range: Range<u32>, ty: Type) -> Contents {
        let (mut bits, mut flags) = (0_u64, 0);
        for &cell in self.cells(&range).iter().rev() {
            (bits, flags) = (bits << 8 | u64::from(cell as u8), flags | cell);
        }
        let bits = bits as i64;
        if flags & IN_POINTER != 0 {
            let unused = 64 - 8 * range.len();
            return match self.pointers.get(&range.start) {
                Some(&object) if ty == Type::Addr => Contents::Value(Value::Address {
                    object,
                    offset: bits << unused >> unused,
                }),
                _ => Contents::Opaque,
            };
        } else if flags & UNSET != 0 {
            return Contents::Unset;
        }
        Contents::Value(match ty {
            Type::Int(int) => Value::Bits(int.wrap(bits)),
            Type::Bool => Value::bool(bits != 0),
            Type::F32 => Value::real(f32::from_bits(bits as u32).into()),
            _ => Value::Bits(bits),
        })
    }

    /// The cells, which are about to be overwritten. An address is `word` bytes long.
    #[inline]
    fn overwrite(&mut self, range: &Range<u32>, word: u32) -> &mut [u16] {
        if !self.pointers.is_empty() && !range.is_empty() {
            let overlapping = (range.start + 1).saturating_sub(word.max(1))..range.end;
            self.pointers
                .extract_if(overlapping, |_, _| true)
                .for_each(drop);
        }
        &mut self.cells[range.start as usize..range.end as usize]
    }

    #[inline]
    pub fn write(&mut self, range: Range<u32>, ty: Type, value: &Value, word: u32) {
        let flag = if value.object().is_some() {
            IN_POINTER
        } else {
            0
        };
        for (cell, byte) in self
            .overwrite(&range, word)
            .iter_mut()
            .zip(bytes_of(ty, value))
        {
            *cell = flag | u16::from(byte);
        }
        self.pointers
            .extend(value.object().map(|object| (range.start, object)));
    }

    /// Gives the bytes that were never written those of the value.
    pub fn settle(&mut self, range: Range<u32>, ty: Type, value: &Value) {
        let cells = self.cells[range.start as usize..range.end as usize].iter_mut();
        cells
            .zip(bytes_of(ty, value))
            .filter(|it| *it.0 == UNSET)
            .for_each(|(cell, byte)| *cell = byte.into());
    }

    pub fn fill(&mut self, range: Range<u32>, byte: u8, word: u32) {
        self.overwrite(&range, word).fill(byte.into());
    }

    pub fn excerpt(&self, range: Range<u32>, word: u32) -> Excerpt {
        let whole = self
            .pointers
            .range(range.clone())
            .filter(|it| it.0 + word <= range.end);
        Excerpt {
            cells: self.cells(&range).into(),
            pointers: whole
                .map(|(offset, &object)| (offset - range.start, object))
                .collect(),
        }
    }

    pub fn paste(&mut self, range: Range<u32>, excerpt: Excerpt, word: u32) {
        self.overwrite(&range, word).copy_from_slice(&excerpt.cells);
        self.pointers.extend(
            excerpt
                .pointers
                .into_iter()
                .map(|(offset, object)| (range.start + offset, object)),
        );
    }
}

fn bytes_of(ty: Type, value: &Value) -> [u8; 8] {
    let bits = if ty == Type::F32 {
        (value.as_real() as f32).to_bits().into()
    } else {
        value.bits()
    };
    bits.to_le_bytes()
}
