//! Hyperlinks: classes of unary atoms, which can be merged.

use super::Graph;
use crate::symbols::{Datum, Functor};

#[derive(Clone, Copy)]
pub struct Hyperlink {
    merged_into: u32,
    rank: u32,
    pub members: u32,
    /// [`Functor::GONE`] if it has none.
    pub attribute: Functor,
}

impl Graph {
    /// What its members are made from.
    pub fn add_hyperlink(&mut self, attribute: Functor) -> Datum {
        let number = self.hyperlinks.len() as u32;
        self.hyperlinks.push(Hyperlink {
            merged_into: number,
            rank: 0,
            members: 0,
            attribute,
        });
        Datum::new(Functor::HYPERLINK, number)
    }

    pub(super) fn representative(&self, mut number: u32) -> u32 {
        while self.hyperlinks[number as usize].merged_into != number {
            number = self.hyperlinks[number as usize].merged_into;
        }
        number
    }

    pub fn hyperlink(&self, datum: Datum) -> Hyperlink {
        self.hyperlinks[self.representative(datum.value as u32) as usize]
    }

    fn hyperlink_mut(&mut self, number: u32) -> &mut Hyperlink {
        let hyperlink = &mut self.hyperlinks[number as usize];
        if self.undo_log.is_on {
            self.undo_log.hyperlinks.push((number, *hyperlink));
        }
        hyperlink
    }

    pub(super) fn count_member(&mut self, number: u32, change: i32) {
        let hyperlink = self.hyperlink_mut(self.representative(number));
        hyperlink.members = hyperlink.members.wrapping_add_signed(change);
    }

    /// The attribute of the first prevails.
    pub fn merge_hyperlinks(&mut self, first: Datum, second: Datum) {
        let [a, b] = [first, second].map(|datum| self.representative(datum.value as u32));
        let [x, y] = [first, second].map(|datum| self.hyperlink(datum));
        if a != b {
            let (kept, merged) = if x.rank < y.rank { (b, a) } else { (a, b) };
            self.hyperlink_mut(merged).merged_into = kept;
            *self.hyperlink_mut(kept) = Hyperlink {
                merged_into: kept,
                rank: x.rank.max(y.rank) + u32::from(x.rank == y.rank),
                members: x.members + y.members,
                attribute: if x.attribute == Functor::GONE { y } else { x }.attribute,
            };
        }
    }
}
