//! An abstraction, written out. Shared and local states are known by their positions.

use scoopc_flat::{EdgeId, LocationId};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// A set of predicates, by their positions. As a valuation, it holds the true ones.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
#[serde(into = "Vec<usize>", try_from = "Vec<usize>")]
pub struct Bits(pub u128);

impl Bits {
    pub const NONE: Bits = Bits(0);

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn contains(self, index: usize) -> bool {
        self.0 >> index & 1 == 1
    }

    pub fn set(&mut self, index: usize, truth: bool) {
        self.0 = self.0 & !(1 << index) | u128::from(truth) << index;
    }

    pub fn iter(mut self) -> impl Iterator<Item = usize> + Clone {
        std::iter::from_fn(move || {
            let index = (!self.is_empty()).then(|| self.0.trailing_zeros() as usize)?;
            self.0 &= self.0 - 1;
            Some(index)
        })
    }
}

impl FromIterator<usize> for Bits {
    fn from_iter<I: IntoIterator<Item = usize>>(indices: I) -> Bits {
        Bits(indices.into_iter().fold(0, |all, index| all | 1 << index))
    }
}

impl From<Bits> for Vec<usize> {
    fn from(bits: Bits) -> Vec<usize> {
        bits.iter().collect()
    }
}

impl TryFrom<Vec<usize>> for Bits {
    type Error = &'static str;

    fn try_from(indices: Vec<usize>) -> Result<Bits, &'static str> {
        let fits = indices.iter().all(|&index| index < crate::MAX_PREDICATES);
        fits.then(|| indices.into_iter().collect())
            .ok_or("there is no such predicate")
    }
}

impl BitAnd for Bits {
    type Output = Bits;

    fn bitand(self, other: Bits) -> Bits {
        Bits(self.0 & other.0)
    }
}

impl BitOr for Bits {
    type Output = Bits;

    fn bitor(self, other: Bits) -> Bits {
        Bits(self.0 | other.0)
    }
}

impl BitOrAssign for Bits {
    fn bitor_assign(&mut self, other: Bits) {
        self.0 |= other.0;
    }
}

impl Sub for Bits {
    type Output = Bits;

    fn sub(self, other: Bits) -> Bits {
        Bits(self.0 & !other.0)
    }
}

/// The abstract state of a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Local {
    pub location: LocationId,
    pub bits: Bits,
}

/// What a move does to another thread, and what that thread does to the move.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Effect {
    /// The local states that it may be in afterwards. With none, it cannot be there during the
    /// move: the monotone closure then removes it, instead of blocking the move.
    pub destinations: SmallVec<[u32; 2]>,
    /// The inter-thread predicates of the moving thread that may fail towards it afterwards.
    #[serde(rename = "spoils")]
    pub falsifies: Bits,
}

/// One outcome of an edge.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Move {
    pub edge: EdgeId,
    pub shared: u32,
    /// Where the thread goes if no other thread falsifies a predicate.
    pub local: u32,
    pub child: Option<u32>,
    /// By local state. Threads in the others stay there, and falsify nothing.
    pub effects: BTreeMap<u32, Effect>,
}

impl Move {
    /// Each set of predicates that other threads can falsify together.
    pub fn losses(&self) -> BTreeSet<Bits> {
        let mut losses = BTreeSet::from([Bits::NONE]);
        for falsified in self.effects.values().map(|effect| effect.falsifies) {
            if !losses.contains(&falsified) {
                losses.extend(Vec::from_iter(losses.iter().map(|&lost| lost | falsified)));
            }
        }
        losses
    }
}

/// A shared state with a thread in a local state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    pub shared: u32,
    pub local: u32,
    /// The local states that other threads may be in at the same time.
    #[serde(rename = "company")]
    pub co_reachable: Vec<u32>,
    pub moves: Vec<Move>,
}

/// The first shared state and the first local state are the initial ones.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Table {
    pub shared: Vec<Bits>,
    pub locals: Vec<Local>,
    pub states: Vec<State>,
}
