//! What atomic accesses, fences and atomic regions make happen before what, by C11's rules.

use crate::access::{bytes_within, granules_of};
use crate::clock::{Epoch, VectorClock};
use crate::fault::Verb;
use crate::interpret::{Break, Flow, Turn};
use crate::older_writes::{Attempt, Older};
use crate::world::{Obstacle, Thread, World};
use scoopc_ir::*;
use scoopc_jit::Frame;
use scoopc_schedule::Actor;
use smallvec::SmallVec;
use std::ops::Range;

/// What a read of some bytes of a granule acquires: the release sequence that their value is in.
#[derive(Clone)]
struct Sequence {
    bytes: u8,
    /// The thread of the last plain store. Its later ones continue the sequence.
    head: Actor,
    clock: VectorClock,
}

#[derive(Clone, Default)]
pub struct Releases {
    sequences: SmallVec<[Sequence; 1]>,
    /// The threads whose region has read the granule, and could not start.
    waiters: Vec<Actor>,
}

impl Releases {
    fn sequence(&mut self, bytes: u8, head: Actor) -> &mut Sequence {
        let position = self.sequences.iter().position(|it| it.bytes == bytes);
        let position = position.unwrap_or_else(|| {
            self.sequences.push(Sequence {
                bytes,
                head,
                clock: VectorClock::default(),
            });
            self.sequences.len() - 1
        });
        &mut self.sequences[position]
    }
}

/// The atomic region that the running thread is in. Its plain reads acquire, and at its end its
/// plain writes release.
#[derive(Clone, Default)]
pub struct Region {
    depth: u32,
    /// The edges of the run before it.
    pub began_at: u64,
    has_effects: bool,
    read: Vec<u64>,
    written: Vec<Range<u64>>,
    /// The threads that it has started. All of it happens before them.
    pub spawned: Vec<Actor>,
    /// To undo it: the frames that it has changed, innermost first, each with its depth and slots.
    saved_frames: Vec<(usize, Frame)>,
    saved_slots: Vec<u64>,
}

impl Region {
    #[inline]
    pub fn is_open(&self) -> bool {
        self.depth > 0
    }

    #[inline]
    pub fn note_effect(&mut self) {
        self.has_effects = true;
    }

    /// Keeps the thread's last frame, unless that is kept or was made in the region.
    #[inline]
    pub fn save_top(&mut self, thread: &Thread, program: &Program) {
        let depth = thread.frames.len() - 1;
        if self.is_open() && self.saved_frames.last().is_none_or(|saved| depth < saved.0) {
            let top = thread.frames[depth];
            self.saved_frames.push((depth, top));
            self.saved_slots
                .extend(&thread.slots[top.base..top.end(program)]);
        }
    }

    fn undo(&mut self, thread: &mut Thread, program: &Program) {
        while let Some((depth, frame)) = self.saved_frames.pop() {
            let slots = &mut thread.slots[frame.base..frame.end(program)];
            let start = self.saved_slots.len() - slots.len();
            slots.copy_from_slice(&self.saved_slots[start..]);
            self.saved_slots.truncate(start);
            thread.frames.truncate(depth);
            thread.frames.push(frame);
        }
        self.depth = 0;
    }
}

impl World<'_> {
    #[inline]
    fn for_each_sequence(&self, range: &Range<u64>, mut visit: impl FnMut(&VectorClock)) {
        for start in granules_of(range) {
            let (releases, bytes) = (self.releases.get(&start), bytes_within(start, range));
            let sequences = releases.iter().flat_map(|releases| &releases.sequences);
            sequences
                .filter(|sequence| sequence.bytes & bytes != 0)
                .for_each(|sequence| visit(&sequence.clock));
        }
    }
}

impl Turn<'_, '_, '_> {
    /// What follows does not happen before whoever acquires what the thread has published.
    #[inline]
    pub fn start_epoch(&mut self) -> Epoch {
        self.world
            .history
            .collect_if_due(&mut self.world.memory.pages);
        self.world.history.raise_watermark();
        let next = self.thread.clock.epoch.next();
        std::mem::replace(&mut self.thread.clock.epoch, next)
    }

    fn effective(&self, order: Order) -> Order {
        if self.world.rules.is_sequentially_consistent {
            Order::SeqCst
        } else {
            order
        }
    }

    /// Reads, and writes what `update` gives, if anything. Of the two orders the second holds where
    /// nothing is written. A write that is no `is_update` does not read.
    #[inline]
    pub fn atomically(
        &mut self,
        address: u64,
        ty: Type,
        orders: [Order; 2],
        is_update: bool,
        update: impl Fn(u64) -> Option<u64>,
    ) -> Flow<u64> {
        let size = self.program.size_of(ty);
        let may_write = is_update || update(0).is_some();
        self.require_valid(
            address,
            size.into(),
            if may_write { Verb::Write } else { Verb::Read },
        )?;
        let latest = self.world.memory.load(address, size);
        if self.world.older_writes.is_some() && !self.world.region.is_open() {
            let attempt = Attempt {
                address,
                ty,
                order: orders[1],
                writes: &|old| update(old).is_some(),
            };
            if let Some(older) = self.choose_older_write(attempt, latest) {
                return self.after_older_write((address, ty), older, orders, is_update, &update);
            }
        }
        let old = ty.loaded(latest);
        let new = update(old);
        let (order, range) = (
            self.effective(orders[usize::from(new.is_none())]),
            address..address + u64::from(size),
        );
        if is_update || new.is_none() {
            self.acquire(&range, order.acquires());
        }
        self.record(
            address,
            size.into(),
            if new.is_some() {
                Verb::Write
            } else {
                Verb::Read
            },
            true,
        )?;
        if let Some(new) = new {
            if self.world.older_writes.is_some() && !self.world.region.is_open() {
                let released = self.released_at(&range);
                self.note_latest_write(
                    (address, size),
                    [latest, ty.stored(new) & u64::MAX >> (64 - 8 * size)],
                    is_update,
                    released,
                );
            }
            self.world.memory.store(address, size, ty.stored(new));
            self.world.region.note_effect();
            self.release(&range, order.releases(), is_update);
            if order.releases() {
                self.start_epoch();
            }
        }
        match new {
            Some(new) if new != old => self.steering.note_progress(),
            _ => self.steering.note_poll(),
        }
        Ok(old)
    }

    /// The same, where the access comes before the latest write.
    #[cold]
    fn after_older_write(
        &mut self,
        (address, ty): (u64, Type),
        older: Older,
        orders: [Order; 2],
        is_update: bool,
        update: &dyn Fn(u64) -> Option<u64>,
    ) -> Flow<u64> {
        let (old, size) = (ty.loaded(older.value), self.program.size_of(ty));
        let (new, clock) = (update(old), &mut self.thread.clock);
        let order = orders[usize::from(new.is_none())];
        if is_update || new.is_none() {
            (if order.acquires() {
                &mut clock.past
            } else {
                &mut clock.seen
            })
            .join(&older.released);
        }
        self.record(
            address,
            size.into(),
            if new.is_some() {
                Verb::Write
            } else {
                Verb::Read
            },
            true,
        )?;
        if let Some(new) = new {
            let mut released = self.thread.clock.fenced.clone();
            if order.releases() {
                self.thread.clock.publish(&mut released);
            }
            if !self.insert_write(address, &older, ty.stored(new), is_update, released) {
                return Err(Break::Unsupported(
                    "a write between an update and what that has read".into(),
                ));
            } else if order.releases() {
                self.start_epoch();
            }
        }
        self.steering.note_poll();
        Ok(old)
    }

    /// What a read of the latest write acquires.
    fn released_at(&self, range: &Range<u64>) -> VectorClock {
        let mut released = VectorClock::default();
        self.world
            .for_each_sequence(range, |clock| released.join(clock));
        released
    }

    /// A read that is not `at_once` leaves it to the next fence.
    #[inline]
    fn acquire(&mut self, range: &Range<u64>, at_once: bool) {
        let clock = &mut self.thread.clock;
        let into = if at_once {
            &mut clock.past
        } else {
            &mut clock.seen
        };
        self.world
            .for_each_sequence(range, |clock| into.join(clock));
    }

    /// A write that is not `by_itself` releases what the last fence has published.
    #[inline]
    fn release(&mut self, range: &Range<u64>, by_itself: bool, continues: bool) {
        for start in granules_of(range) {
            self.world.sweep_if_due();
            let (clock, bytes) = (&self.thread.clock, bytes_within(start, range));
            let releases = match by_itself || !clock.fenced.is_empty() {
                true => Some(self.world.releases.entry(start).or_default()),
                false => self.world.releases.get_mut(&start),
            };
            let Some(releases) = releases else { continue };
            let sequence = releases.sequence(bytes, self.me);
            if !continues && std::mem::replace(&mut sequence.head, self.me) != self.me {
                sequence.clock.clear();
            }
            match by_itself {
                true => clock.publish(&mut sequence.clock),
                false => sequence.clock.join(&clock.fenced),
            }
            if continues && by_itself {
                sequence.head = self.me;
            }
            for waiter in std::mem::take(&mut releases.waiters) {
                self.wake(waiter);
            }
        }
    }

    pub fn fence(&mut self, order: Order) {
        let (order, clock) = (self.effective(order), &mut self.thread.clock);
        if order.acquires() {
            clock.past.join(&clock.seen);
            clock.seen.clear();
        }
        if order.releases() {
            let mut fenced = std::mem::take(&mut clock.fenced);
            clock.publish(&mut fenced);
            clock.fenced = fenced;
            if let Some(writes) = self
                .world
                .older_writes
                .as_mut()
                .filter(|_| order == Order::SeqCst)
            {
                writes.note_fence(clock.epoch, self.world.edges);
            }
            self.start_epoch();
        }
    }

    pub fn begin_region(&mut self) {
        let region = &mut self.world.region;
        region.depth += 1;
        if region.depth == 1 {
            (region.began_at, region.has_effects) = (self.world.edges, false);
            region.read.clear();
            region.written.clear();
            region.saved_frames.clear();
            region.saved_slots.clear();
            region.save_top(&self.thread, self.program);
        }
    }

    pub fn synchronise_in_region(&mut self, range: Range<u64>, is_write: bool) {
        let region = &mut self.world.region;
        if is_write {
            region.note_effect();
            region.written.push(range);
        } else {
            region.read.extend(granules_of(&range));
            self.acquire(&range, true);
        }
    }

    pub fn end_region(&mut self) {
        match self.world.region.depth {
            1 => self.close_region(),
            depth => self.world.region.depth = depth.saturating_sub(1),
        }
    }

    pub fn close_region(&mut self) {
        if std::mem::take(&mut self.world.region.depth) == 0 {
            return;
        } else if self.world.region.written.is_empty() && self.world.region.spawned.is_empty() {
            return self.steering.note_poll();
        }
        for child in self.world.region.spawned.drain(..) {
            let past = &mut self.world.threads[child as usize].clock.past;
            self.thread.clock.publish(past);
        }
        while let Some(range) = self.world.region.written.pop() {
            self.release(&range, true, true);
            self.world
                .older_writes
                .iter_mut()
                .for_each(|writes| writes.forget(&range));
        }
        self.start_epoch();
        self.steering.note_progress();
    }

    /// A region that would wait does not start. An assumption that fails in one is how SV-COMP's
    /// programs wait.
    #[cold]
    pub fn abandon_region(&mut self, reason: Break) -> Break {
        let (is_open, has_effects) = (self.world.region.is_open(), self.world.region.has_effects);
        let obstacle = match reason {
            Break::Blocked(_) if is_open && has_effects => {
                return Break::Unsupported(
                    "a wait in an atomic region that has had effects".into(),
                );
            }
            Break::Blocked(obstacle) if is_open => obstacle,
            Break::Halt(_) if is_open && !has_effects && !self.world.checks(Kind::Deadlock) => {
                Obstacle::Region
            }
            _ => return reason,
        };
        self.world.region.undo(&mut self.thread, self.program);
        for &granule in &self.world.region.read {
            let waiters = &mut self.world.releases.entry(granule).or_default().waiters;
            waiters.extend((!waiters.contains(&self.me)).then_some(self.me));
        }
        Break::Blocked(obstacle)
    }
}
