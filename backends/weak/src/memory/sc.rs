//! RC11's condition on `seq_cst` events: that the relation *psc* has no cycle.
//!
//! A new event has edges back to earlier ones only if it reads or writes before some message. Such an edge from
//! a fence leads to the `seq_cst` writes from that message on, and to the fences that know the message. From an
//! access it leads to those writes, and to the fences that happen after any write from there on. The two columns
//! of the message stand for these two *targets*. The *summary* of some events is the set of targets from which
//! psc leads to one of them. That is all that the future needs of the past: a new edge closes a cycle if its
//! target is in its source's summary.

use super::view::{Column, Facts};
use super::{Inconsistent, Memory};
use crate::accesses::LocationId;

/// The offsets of the two targets in a message's columns.
const FROM_FENCE: Column = 0;
const FROM_ACCESS: Column = 1;

/// The summaries of the events that an access to a later message comes after.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Witnesses<const N: usize> {
    /// The `seq_cst` accesses that have written or read this message.
    pub accesses: Facts<N>,
    /// The fences that happen before its write, and those that happen before one of its reads.
    pub fences_before_write: Facts<N>,
    pub fences_before_reads: Facts<N>,
}

impl<const N: usize> Witnesses<N> {
    pub fn summaries(&mut self) -> [&mut Facts<N>; 3] {
        [
            &mut self.accesses,
            &mut self.fences_before_write,
            &mut self.fences_before_reads,
        ]
    }

    /// Takes over those of the message before.
    pub fn absorb(&mut self, earlier: Self) {
        self.accesses |= earlier.accesses;
        self.fences_before_write |= earlier.fences_before_write | earlier.fences_before_reads;
    }
}

/// Happens-before orders two `seq_cst` accesses only with an event at another location after the first, and
/// one before the second. So a thread's latest accesses to one location stand apart.
#[derive(Clone, Copy, Default)]
pub struct Trail<const N: usize> {
    pub location: Option<LocationId>,
    /// The summary of all the thread's own `seq_cst` accesses.
    pub own: Facts<N>,
    /// [`View::accesses`](super::view::View::accesses) as the thread turned to the location.
    pub settled: Facts<N>,
}

/// A `seq_cst` write, which comes before each such read of its location that happens after it.
#[derive(Clone, Copy)]
pub struct Write<const N: usize> {
    pub location: LocationId,
    pub column: Column,
    pub summary: Facts<N>,
}

impl<const N: usize> Memory<N> {
    #[inline]
    pub(super) fn for_each_summary(&mut self, mut visit: impl FnMut(&mut Facts<N>)) {
        self.for_each_view(|view| view.summaries().into_iter().for_each(&mut visit));
        for viewer in &mut self.viewers {
            [&mut viewer.trail.own, &mut viewer.trail.settled]
                .into_iter()
                .for_each(&mut visit);
        }
        self.messages
            .iter_mut()
            .flat_map(|message| message.witnesses.summaries())
            .for_each(&mut visit);
        self.sc_writes
            .iter_mut()
            .for_each(|write| visit(&mut write.summary));
    }

    /// The thread's next event is at this location, or at none.
    #[inline]
    pub(super) fn turn_to(&mut self, thread: u32, location: Option<LocationId>) {
        let viewer = &mut self.viewers[thread as usize];
        if self.has_sc && (location.is_none() || viewer.trail.location != location) {
            viewer.current.accesses |= viewer.trail.own;
            (viewer.trail.location, viewer.trail.settled) = (location, viewer.current.accesses);
        }
    }

    /// Those of the messages before this one.
    fn witnesses_before(&self, index: usize) -> Witnesses<N> {
        let (location, mut all) = (self.messages[index].location, Witnesses::default());
        let earlier = self.messages[..index]
            .iter()
            .rev()
            .take_while(|message| message.location == location);
        earlier.for_each(|message| all.absorb(message.witnesses));
        all
    }

    /// Adds the edges from some events to a target of the message after this one.
    fn go_before_successor(
        &mut self,
        index: usize,
        sources: Facts<N>,
        offset: Column,
    ) -> Result<(), Inconsistent> {
        let Some(target) = self
            .successor(index)
            .map(|next| next.column + offset)
            .filter(|_| !sources.is_empty())
        else {
            return Ok(());
        };
        if sources.has(target) {
            return Err(Inconsistent);
        }
        self.for_each_summary(|summary| {
            if summary.has(target) {
                *summary |= sources;
            }
        });
        // The target also has the fences that are yet to come.
        self.for_each_view(|view| {
            if view.known.has(target) {
                view.before_fence |= sources;
            }
        });
        Ok(())
    }

    /// Adds a `seq_cst` access that comes after these events too, and gives its summary.
    fn order_access(
        &mut self,
        thread: u32,
        index: usize,
        earlier: Facts<N>,
    ) -> Result<Facts<N>, Inconsistent> {
        let viewer = &self.viewers[thread as usize];
        let summary = earlier | viewer.trail.own | viewer.trail.settled | viewer.current.fences;
        self.go_before_successor(index, summary, FROM_ACCESS)?;
        let viewer = &mut self.viewers[thread as usize];
        viewer.trail.own |= summary;
        viewer.current.before_fence |= summary;
        self.messages[index].witnesses.accesses |= summary;
        Ok(summary)
    }

    /// The thread has acquired what the read gives it.
    pub(super) fn order_read(
        &mut self,
        thread: u32,
        index: usize,
        is_sc: bool,
    ) -> Result<(), Inconsistent> {
        self.go_before_successor(
            index,
            self.viewers[thread as usize].current.fences,
            FROM_FENCE,
        )?;
        let fences = self.witnesses_before(index).fences_before_write
            | self.messages[index].witnesses.fences_before_write;
        let (view, message) = (
            &mut self.viewers[thread as usize].current,
            &mut self.messages[index],
        );
        view.before_fence |= fences;
        message.witnesses.fences_before_reads |= view.fences;
        if is_sc {
            let writes = self
                .sc_writes
                .iter()
                .filter(|write| write.location == message.location && view.known.has(write.column));
            let earlier = writes.fold(Facts::default(), |all, write| all | write.summary);
            self.order_access(thread, index, earlier)?;
        }
        Ok(())
    }

    /// The message is in its place, and has no view yet.
    pub(super) fn order_write(
        &mut self,
        thread: u32,
        index: usize,
        is_sc: bool,
    ) -> Result<(), Inconsistent> {
        self.go_before_successor(
            index,
            self.viewers[thread as usize].current.fences,
            FROM_FENCE,
        )?;
        let (before, written) = (
            self.witnesses_before(index),
            self.facts_up_to(index, FROM_ACCESS),
        );
        let (earlier, view) = (
            before.accesses | before.fences_before_write,
            &mut self.viewers[thread as usize].current,
        );
        view.known |= written;
        view.before_fence |= earlier;
        self.messages[index].witnesses.fences_before_write = view.fences;
        if is_sc {
            let summary = self.order_access(
                thread,
                index,
                earlier | written | self.facts_up_to(index, FROM_FENCE),
            )?;
            let (location, column) = (self.messages[index].location, self.new_columns(1));
            self.viewers[thread as usize].current.known.insert(column);
            self.sc_writes.push(Write {
                location,
                column,
                summary,
            });
        }
        Ok(())
    }

    pub(super) fn order_fence(&mut self, thread: u32) {
        let mut targets = Facts::default();
        for pair in self
            .messages
            .windows(2)
            .filter(|pair| pair[0].location == pair[1].location)
        {
            targets.insert(pair[1].column + FROM_FENCE);
            targets.insert(pair[1].column + FROM_ACCESS);
        }
        let view = &mut self.viewers[thread as usize].current;
        view.fences |= view.before_fence | view.known & targets;
        view.before_fence = view.fences;
    }
}
