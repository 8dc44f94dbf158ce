//! The earlier writes to atomic locations, which a run under RC11 may still read.
//!
//! A steered run keeps the order of `seq_cst` events the order of time, which is always allowed: it only appends
//! writes, and reads no older one by `seq_cst` or across a fence. A run that follows a proof may do all that
//! coherence allows, since the proof has checked the rest.

use crate::clock::{Epoch, ThreadClock, VectorClock};
use crate::inputs::Question;
use crate::interpret::Turn;
use foldhash::HashMap;
use scoopc_ir::*;
use scoopc_schedule::Actor;
use smallvec::SmallVec;
use std::collections::VecDeque;
use std::ops::Range;

/// A steered run remembers so many writes to each location, and so many fences.
const MAX_WRITES: usize = 6;
const MAX_FENCES: usize = 32;

/// Who has made a write, where that is told.
#[derive(Clone, Copy)]
pub struct Author {
    pub thread: Actor,
    pub span: Option<Span>,
}

#[derive(Clone)]
struct Write {
    value: u64,
    /// None for what the location held before its first atomic write.
    author: Option<Author>,
    /// The event of the proof that has made it.
    event: Option<u32>,
    is_update: bool,
    /// Whoever happens after one of these has seen it: its own epoch, and the first read by each thread.
    sightings: SmallVec<[Epoch; 2]>,
    /// What a read of it acquires. That of the latest write is with the [releases](crate::atomics::Releases).
    released: VectorClock,
    /// In edges of the run, when a later write was made.
    replaced_at: u64,
}

impl Write {
    fn is_seen_by(&self, clock: &ThreadClock) -> bool {
        self.sightings.iter().any(|&epoch| clock.knows(epoch))
    }
}

#[derive(Clone)]
struct Location {
    size: u32,
    /// In modification order.
    writes: VecDeque<Write>,
}

/// An access that has not come after all writes so far.
#[derive(Clone, Copy)]
pub struct Surprise {
    /// The write that it has read or followed, and the next one with its value.
    pub seen: Option<Author>,
    pub missed: (Option<Author>, u64),
}

#[derive(Clone, Default)]
pub struct OlderWrites {
    locations: HashMap<u64, Location>,
    /// The last `seq_cst` fences, with their times, and the time of the one before those.
    fences: VecDeque<(Epoch, u64)>,
    fenced_at: u64,
    /// For the narrator, that of the last atomic access.
    pub surprise: Option<Surprise>,
    /// The event of the proof that the next atomic access is.
    pub event: Option<u32>,
}

impl OlderWrites {
    pub fn len(&self) -> usize {
        self.locations.len()
    }

    pub fn retain(&mut self, mut is_alive: impl FnMut(u64) -> bool) {
        self.locations.retain(|&address, _| is_alive(address));
    }

    /// After a write in an atomic region.
    pub fn forget(&mut self, bytes: &Range<u64>) {
        match bytes.end - bytes.start > 64 {
            true => self.retain(|address| !bytes.contains(&address)),
            false => bytes
                .clone()
                .for_each(|address| drop(self.locations.remove(&address))),
        }
    }

    pub fn note_fence(&mut self, epoch: Epoch, time: u64) {
        self.fences.push_back((epoch, time));
        if self.fences.len() > MAX_FENCES {
            self.fenced_at = self.fences.pop_front().map_or(0, |(_, time)| time);
        }
    }

    /// How many writes come after that of an event. With none, after the oldest that the access could read or follow.
    pub fn staleness_of(
        &self,
        address: u64,
        event: Option<u32>,
        clock: &ThreadClock,
        writes_too: bool,
    ) -> usize {
        let Some(Location { writes, .. }) = self.locations.get(&address) else {
            return 0;
        };
        let oldest = writes
            .iter()
            .rposition(|write| write.is_seen_by(clock))
            .unwrap_or(0);
        let fits = |&index: &usize| match event {
            Some(_) => writes[index].event == event,
            None => !writes_too || writes.get(index + 1).is_none_or(|next| !next.is_update),
        };
        (oldest..writes.len())
            .find(fits)
            .map_or(0, |index| writes.len() - 1 - index)
    }
}

/// An atomic access, before it is known what it reads.
pub struct Attempt<'a> {
    pub address: u64,
    pub ty: Type,
    /// That which holds where it writes nothing.
    pub order: Order,
    pub writes: &'a dyn Fn(u64) -> bool,
}

/// A write that is not the latest.
pub struct Older {
    index: usize,
    pub value: u64,
    pub released: VectorClock,
}

impl Turn<'_, '_, '_> {
    /// Picks the write that the access reads or follows. None stands for the latest, whose bytes these are.
    pub fn choose_older_write(&mut self, attempt: Attempt, latest: u64) -> Option<Older> {
        let (size, is_free) = (
            self.program.size_of(attempt.ty),
            self.world.is_for_any_layout,
        );
        let (all, clock) = (self.world.older_writes.as_mut()?, &self.thread.clock);
        all.surprise = None;
        let location = all.locations.get_mut(&attempt.address)?;
        if location.size != size || location.writes.back()?.value != latest {
            // A plain write has come in between.
            all.locations.remove(&attempt.address);
            return None;
        }
        let writes = &location.writes;
        let mut oldest = writes
            .iter()
            .rposition(|write| write.is_seen_by(clock))
            .unwrap_or(0);
        if !is_free && oldest + 1 < writes.len() {
            let fence = all.fences.iter().rfind(|&&(epoch, _)| clock.knows(epoch));
            let fenced_at = fence.map_or(all.fenced_at, |&(_, time)| time);
            let is_readable = |write: &Write| {
                attempt.order != Order::SeqCst
                    && write.replaced_at > fenced_at
                    && !(attempt.writes)(attempt.ty.loaded(write.value))
            };
            oldest = (oldest..writes.len() - 1)
                .rfind(|&index| !is_readable(&writes[index]))
                .map_or(oldest, |index| index + 1);
        }
        let (count, last) = (writes.len() - oldest, writes.len() - 1);
        let index = last
            - if count > 1 {
                (self.choose(Question::OlderWrite(count)) as usize).min(count - 1)
            } else {
                0
            };
        let (all, epoch) = (self.world.older_writes.as_mut()?, self.thread.clock.epoch);
        let writes = &mut all.locations.get_mut(&attempt.address)?.writes;
        if !writes[index]
            .sightings
            .iter()
            .any(|&earlier| epoch.is_at_or_after(earlier))
        {
            writes[index].sightings.push(epoch);
        }
        let (seen, next) = (&writes[index], writes.get(index + 1)?);
        all.surprise = Some(Surprise {
            seen: seen.author,
            missed: (next.author, attempt.ty.loaded(next.value)),
        });
        Some(Older {
            index,
            value: seen.value,
            released: seen.released.clone(),
        })
    }

    fn new_write(&self, value: u64, is_update: bool, released: VectorClock) -> Write {
        let span = self
            .compiled_site
            .is_none()
            .then(|| self.thread.place(self.program).1);
        Write {
            value,
            author: Some(Author {
                thread: self.me,
                span,
            }),
            event: self.world.older_writes.as_ref().and_then(|all| all.event),
            is_update,
            sightings: SmallVec::from_elem(self.thread.clock.epoch, 1),
            released,
            replaced_at: self.world.edges,
        }
    }

    /// Comes before the latest write is replaced. `released` is what a read of that acquires.
    pub fn note_latest_write(
        &mut self,
        (address, size): (u64, u32),
        [old, new]: [u64; 2],
        is_update: bool,
        released: VectorClock,
    ) {
        let (write, time) = (
            self.new_write(new, is_update, VectorClock::default()),
            self.world.edges,
        );
        let Some(all) = &mut self.world.older_writes else {
            return;
        };
        let first = || Write {
            value: old,
            author: None,
            event: None,
            is_update: false,
            sightings: SmallVec::new(),
            ..write.clone()
        };
        let Location { writes, .. } = all.locations.entry(address).or_insert_with(|| Location {
            size,
            writes: [first()].into(),
        });
        if let Some(last) = writes.back_mut() {
            (last.released, last.replaced_at) = (released, time);
        }
        writes.push_back(write);
        if writes.len() > MAX_WRITES && !self.world.is_for_any_layout {
            writes.pop_front();
        }
    }

    /// Puts a write directly after an older one. Returns whether there was room.
    pub fn insert_write(
        &mut self,
        address: u64,
        after: &Older,
        value: u64,
        is_update: bool,
        mut released: VectorClock,
    ) -> bool {
        let mut write = self.new_write(value, is_update, VectorClock::default());
        let Some(Location { writes, .. }) = self
            .world
            .older_writes
            .as_mut()
            .and_then(|all| all.locations.get_mut(&address))
        else {
            return false;
        };
        let is_own = |earlier: &&Write| {
            earlier
                .author
                .is_some_and(|author| author.thread == self.me)
                && !earlier.is_update
        };
        writes
            .range(..=after.index)
            .filter(is_own)
            .for_each(|head| released.join(&head.released));
        if is_update {
            released.join(&after.released);
        }
        write.released = released;
        let has_room = !writes[after.index + 1].is_update;
        writes.insert(after.index + 1, write);
        has_room
    }
}
