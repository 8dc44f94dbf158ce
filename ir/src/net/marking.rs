//! Sparse multisets of places.

use super::Place;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub type Count = u32;

/// Any number of tokens. Sums saturate to it, and nothing can be taken from it.
pub const OMEGA: Count = Count::MAX;

/// The largest weight or count that a net may state.
pub const MAX_COUNT: Count = i32::MAX as Count;

/// The places that hold tokens, in ascending order, with their counts.
#[derive(Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "Vec<(Place, Count)>")]
pub struct Marking(SmallVec<[(Place, Count); 3]>);

impl Clone for Marking {
    /// The derived clone copies entry by entry.
    #[inline]
    fn clone(&self) -> Marking {
        Marking(SmallVec::from_slice(&self.0))
    }

    #[inline]
    fn clone_from(&mut self, other: &Marking) {
        self.0.clear();
        self.0.extend_from_slice(&other.0);
    }
}

impl Marking {
    #[inline]
    pub fn entries(&self) -> &[(Place, Count)] {
        &self.0
    }

    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Place, Count)> + Clone + '_ {
        self.0.iter().copied()
    }

    #[inline]
    pub fn places(&self) -> impl DoubleEndedIterator<Item = Place> + Clone + '_ {
        self.0.iter().map(|&(place, _)| place)
    }

    /// The number of places that hold tokens.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn total(&self) -> u64 {
        self.iter().map(|(_, count)| u64::from(count)).sum()
    }

    #[inline]
    fn position(&self, place: Place) -> Result<usize, usize> {
        self.0.binary_search_by_key(&place, |&(place, _)| place)
    }

    #[inline]
    pub fn get(&self, place: Place) -> Count {
        self.position(place).map_or(0, |index| self.0[index].1)
    }

    #[inline]
    fn update(&mut self, place: Place, change: impl FnOnce(Count) -> Count) {
        match self.position(place) {
            Ok(index) => match change(self.0[index].1) {
                0 => drop(self.0.remove(index)),
                count => self.0[index].1 = count,
            },
            Err(index) => match change(0) {
                0 => {}
                count => self.0.insert(index, (place, count)),
            },
        }
    }

    #[inline]
    pub fn set(&mut self, place: Place, count: Count) {
        self.update(place, |_| count);
    }

    #[inline]
    pub fn add(&mut self, place: Place, count: Count) {
        self.update(place, |old| old.saturating_add(count));
    }

    /// Takes as many of `count` tokens as there are.
    #[inline]
    pub fn take(&mut self, place: Place, count: Count) {
        self.update(place, |old| match old {
            OMEGA => OMEGA,
            _ => old.saturating_sub(count),
        });
    }

    #[inline]
    pub fn add_all(&mut self, other: &Marking) {
        other.iter().for_each(|(p, count)| self.add(p, count));
    }

    #[inline]
    pub fn take_all(&mut self, other: &Marking) {
        other.iter().for_each(|(p, count)| self.take(p, count));
    }

    /// Whether it has at least the tokens of `other`.
    #[inline]
    pub fn covers(&self, other: &Marking) -> bool {
        if other.len() * 8 < self.len() {
            return other.iter().all(|(place, count)| self.get(place) >= count);
        }
        let mut own = self.iter();
        other.iter().all(|(place, count)| {
            own.find(|&(p, _)| p >= place)
                .is_some_and(|(p, n)| p == place && n >= count)
        })
    }
}

impl From<Vec<(Place, Count)>> for Marking {
    fn from(entries: Vec<(Place, Count)>) -> Marking {
        entries.into_iter().collect()
    }
}

impl FromIterator<(Place, Count)> for Marking {
    /// Counts of the same place add up.
    #[inline]
    fn from_iter<I: IntoIterator<Item = (Place, Count)>>(entries: I) -> Marking {
        let mut all: SmallVec<[(Place, Count); 3]> =
            entries.into_iter().filter(|entry| entry.1 > 0).collect();
        if !all.is_sorted_by(|a, b| a.0 < b.0) {
            all.sort_unstable();
            all.dedup_by(|later, kept| {
                let is_repeat = later.0 == kept.0;
                if is_repeat {
                    kept.1 = kept.1.saturating_add(later.1);
                }
                is_repeat
            });
        }
        Marking(all)
    }
}
