//! Sets of facts, and the views that are made of them.

use std::ops::{BitAnd, BitOr, BitOrAssign};

/// The position of a fact in each set of one state.
pub type Column = u16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Facts<const N: usize>([u64; N]);

impl<const N: usize> Default for Facts<N> {
    fn default() -> Self {
        Facts([0; N])
    }
}

impl<const N: usize> BitOr for Facts<N> {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Facts(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }
}

impl<const N: usize> BitAnd for Facts<N> {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Facts(std::array::from_fn(|index| self.0[index] & other.0[index]))
    }
}

impl<const N: usize> BitOrAssign for Facts<N> {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl<const N: usize> Facts<N> {
    pub const CAPACITY: usize = 64 * N;

    #[inline]
    pub fn has(&self, column: Column) -> bool {
        self.0[usize::from(column) / 64 % N] >> (column % 64) & 1 != 0
    }

    #[inline]
    pub fn insert(&mut self, column: Column) {
        self.0[usize::from(column) / 64 % N] |= 1 << (column % 64);
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    #[inline]
    pub fn without(self, other: Self) -> Self {
        Facts(std::array::from_fn(|index| self.0[index] & !other.0[index]))
    }

    pub fn first(self, columns: usize) -> Self {
        let mask = |index: usize| {
            u64::MAX.unbounded_shr((64 * (index + 1)).saturating_sub(columns) as u32)
        };
        self & Facts(std::array::from_fn(mask))
    }

    /// The facts that are `kept`, each in its new column.
    #[inline]
    pub fn renumber(&mut self, kept: Self, columns: &[Column]) {
        let old = std::mem::take(self) & kept;
        for (index, mut word) in old.0.into_iter().enumerate() {
            while word != 0 {
                self.insert(columns[64 * index + word.trailing_zeros() as usize]);
                word &= word - 1;
            }
        }
    }

    /// Adds the first so many bytes.
    #[inline]
    pub fn encode(&self, bytes: usize, code: &mut Vec<u8>) {
        let end = code.len() + bytes;
        self.0[..bytes.div_ceil(8)]
            .iter()
            .for_each(|word| code.extend(word.to_le_bytes()));
        code.truncate(end);
    }
}

/// What has happened before some point. All but the first part are [summaries](super::sc).
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct View<const N: usize> {
    pub known: Facts<N>,
    /// Of the `seq_cst` fences.
    pub fences: Facts<N>,
    /// Of what the order of `seq_cst` events puts before a fence at this point.
    pub before_fence: Facts<N>,
    /// Of the `seq_cst` accesses after which their thread has turned to another location.
    pub accesses: Facts<N>,
}

impl<const N: usize> BitOrAssign for View<N> {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.known |= other.known;
        self.fences |= other.fences;
        self.before_fence |= other.before_fence;
        self.accesses |= other.accesses;
    }
}

impl<const N: usize> View<N> {
    pub fn summaries(&mut self) -> [&mut Facts<N>; 3] {
        [&mut self.fences, &mut self.before_fence, &mut self.accesses]
    }

    pub fn without(mut self, facts: Facts<N>) -> Self {
        self.known = self.known.without(facts);
        self.summaries()
            .into_iter()
            .for_each(|summary| *summary = summary.without(facts));
        self
    }
}
