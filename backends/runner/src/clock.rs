//! Vector clocks, which say what happens before what.

use smallvec::SmallVec;

const SLOT_BITS: u32 = 20;
/// So many threads can be alive at once.
pub const MAX_SLOTS: u32 = 1 << SLOT_BITS;

/// A stretch of one thread's run, up to a release. A thread has a *slot* in all clocks, which a
/// later thread may take over.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
)]
pub struct Epoch(u64);

impl Epoch {
    /// No thread has its slot. It has "written" the bytes that a sole run must not read.
    pub const UNSET: Epoch = Epoch(2 * MAX_SLOTS as u64 - 1);

    pub fn first(slot: u32) -> Epoch {
        Epoch(slot.into()).next()
    }

    #[inline]
    pub fn next(self) -> Epoch {
        Epoch(self.0 + u64::from(MAX_SLOTS))
    }

    /// In the same slot.
    #[inline]
    pub fn is_at_or_after(self, other: Epoch) -> bool {
        self.slot() == other.slot() && self >= other
    }

    #[inline]
    pub fn slot(self) -> usize {
        (self.0 % u64::from(MAX_SLOTS)) as usize
    }
}

/// The latest epoch of each slot that is known to have happened.
#[derive(Clone, Debug, Default)]
pub struct VectorClock(SmallVec<[Epoch; 2]>);

impl VectorClock {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub fn has(&self, epoch: Epoch) -> bool {
        self.0
            .get(epoch.slot())
            .is_some_and(|&known| known >= epoch)
    }

    #[inline]
    pub fn add(&mut self, epoch: Epoch) {
        if self.0.len() <= epoch.slot() {
            self.0.resize(epoch.slot() + 1, Epoch::default());
        }
        let known = &mut self.0[epoch.slot()];
        *known = epoch.max(*known);
    }

    #[inline]
    pub fn join(&mut self, other: &VectorClock) {
        if self.0.len() < other.0.len() {
            self.0.resize(other.0.len(), Epoch::default());
        }
        for (own, &other) in self.0.as_mut_slice().iter_mut().zip(other.0.as_slice()) {
            *own = other.max(*own);
        }
    }
}

/// A thread's present, and what has happened before it.
#[derive(Clone, Debug, Default)]
pub struct ThreadClock {
    pub epoch: Epoch,
    /// It need not have the thread's own slot.
    pub past: VectorClock,
    /// What its last release fence has published, and what its next acquire fence will take in.
    pub fenced: VectorClock,
    pub seen: VectorClock,
}

impl ThreadClock {
    #[inline]
    pub fn knows(&self, epoch: Epoch) -> bool {
        epoch.slot() == self.epoch.slot() || self.past.has(epoch)
    }

    #[inline]
    pub fn knows_all(&self, clock: &VectorClock) -> bool {
        clock
            .0
            .iter()
            .all(|&epoch| epoch == Epoch::default() || self.knows(epoch))
    }

    /// The thread must then start a new epoch.
    #[inline]
    pub fn publish(&self, into: &mut VectorClock) {
        into.join(&self.past);
        into.add(self.epoch);
    }
}
