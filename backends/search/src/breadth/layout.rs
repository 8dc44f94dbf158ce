//! Packs a state into words: a bit field per slot, just wide enough for the slot's facts.

use crate::Slot;
use crate::space::{Components, Fact};
use cranelift_entity::EntityRef;
use std::hash::Hash;

/// Set in the first word once a state has been reached again from its own depth or below.
pub(super) const REVISITED: u64 = 1;

#[derive(Clone, Copy)]
struct Field {
    word: u32,
    shift: u32,
    /// Not shifted.
    mask: u64,
}

/// The first word starts with a header: [`REVISITED`], then one more than the state's depth.
/// So a state's first word is never 0.
#[derive(Clone)]
pub(super) struct Layout {
    fields: Vec<Field>,
    pub words: usize,
    pub header_mask: u64,
}

fn bits_for(codes: usize) -> u32 {
    codes.next_power_of_two().ilog2()
}

impl Layout {
    /// A layout with room to grow, since a new one means packing every state again.
    pub fn new(slots: &[Vec<Fact>], depth: u64) -> Layout {
        let header = 2 + bits_for(depth as usize + 2).max(5);
        let mut widths: Vec<u32> = slots
            .iter()
            .map(|facts| bits_for(facts.len()).max(1))
            .collect();
        let tight = Layout::of(header, &widths);
        if slots.len() > 16 {
            let recent = widths.iter().rev().take(8).max().copied().unwrap_or(1);
            for width in widths.iter_mut().rev().take(8) {
                *width = recent;
            }
            widths.resize(slots.len() + slots.len() / 4, recent);
        }
        for width in widths.iter_mut() {
            *width += 1;
        }
        let roomy = Layout::of(header + 2, &widths);
        if roomy.words > tight.words && tight.words <= 2 {
            tight
        } else {
            roomy
        }
    }

    fn of(header: u32, widths: &[u32]) -> Layout {
        let (mut word, mut shift) = (0, header);
        let place = |&width: &u32| {
            if shift + width > 64 {
                (word, shift) = (word + 1, 0);
            }
            shift += width;
            Field {
                word,
                shift: shift - width,
                mask: (1 << width) - 1,
            }
        };
        let fields = widths.iter().map(place).collect();
        Layout {
            fields,
            words: word as usize + 1,
            header_mask: (1 << header) - 1,
        }
    }

    pub fn fits(&self, slots: &[Vec<Fact>], depth: u64) -> bool {
        header(depth) <= self.header_mask
            && slots.len() <= self.fields.len()
            && slots
                .iter()
                .zip(&self.fields)
                .all(|(facts, field)| facts.len() as u64 - 1 <= field.mask)
    }

    /// The bits of each slot's field, counted through all words.
    pub fn bit_ranges(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        self.fields.iter().map(|field| {
            let start = (64 * field.word + field.shift) as usize;
            start..start + field.mask.count_ones() as usize
        })
    }

    pub fn depth(&self, packed: &[u64]) -> u64 {
        ((packed[0] & self.header_mask) >> 1) - 1
    }

    #[inline]
    pub fn set(&self, packed: &mut [u64], slot: Slot, code: u32) {
        let Field { word, shift, mask } = self.fields[slot.index()];
        let word = &mut packed[word as usize];
        *word = *word & !(mask << shift) | u64::from(code) << shift;
    }

    #[inline]
    pub fn set_depth(&self, packed: &mut [u64], depth: u64) {
        packed[0] = packed[0] & !self.header_mask | header(depth);
    }

    #[inline]
    pub fn pack<Body: Eq + Hash>(
        &self,
        components: &Components<Body>,
        state: &[Fact],
        depth: u64,
        packed: &mut [u64],
    ) {
        packed.fill(0);
        packed[0] = header(depth);
        for (&fact, field) in state.iter().zip(&self.fields) {
            packed[field.word as usize] |= u64::from(components[fact].code) << field.shift;
        }
    }

    /// Gives a padded state, even if the layout no longer fits.
    #[inline]
    pub fn unpack(&self, slots: &[Vec<Fact>], packed: &[u64], state: &mut Vec<Fact>) {
        state.clear();
        state.extend(
            slots
                .iter()
                .zip(&self.fields)
                .map(|(facts, field)| facts[field.code(packed)]),
        );
        state.extend(slots[state.len()..].iter().map(|facts| facts[0]));
    }

    /// Writes a state of this layout in a wider one.
    pub fn convert(&self, packed: &[u64], wider: &Layout, converted: &mut [u64]) {
        converted.fill(0);
        converted[0] = packed[0] & self.header_mask;
        for (old, new) in self.fields.iter().zip(&wider.fields) {
            converted[new.word as usize] |= (old.code(packed) as u64) << new.shift;
        }
    }
}

impl Field {
    #[inline]
    fn code(&self, packed: &[u64]) -> usize {
        (packed[self.word as usize] >> self.shift & self.mask) as usize
    }
}

#[inline]
fn header(depth: u64) -> u64 {
    (depth + 1) << 1
}
