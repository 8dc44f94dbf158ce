//! The accesses that a later one may race with.
//!
//! As in FastTrack (Flanagan and Freund, PLDI 2009), an access is forgotten once a later one covers
//! it, so most granules have one or two. They form a list that is never changed, and that granules
//! with the same past share. A [`Shadow`] is a link of that list.

use crate::clock::{Epoch, ThreadClock};
use scoopc_jit::{PageTable, Shadow};

const FIRST_COLLECTION: usize = 1 << 15;
const MEMO_SIZE: usize = 64;

/// An earlier access, with the bytes where it conflicts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rival {
    pub epoch: Epoch,
    pub bytes: u8,
    pub is_write: bool,
}

#[derive(Clone, Copy)]
struct Node {
    /// That of its accesses, or an earlier one that [counts as the same](History::take_back_release).
    epoch: Epoch,
    older: Shadow,
}

#[derive(Clone, Copy)]
struct Memo {
    old: Shadow,
    access: Shadow,
    new: Shadow,
}

#[derive(Clone)]
pub struct History {
    /// The first stands for no access.
    nodes: Vec<Node>,
    /// See [`Shadow`].
    watermark: u32,
    /// The one before, and the lock whose release has raised it, if that was the cause.
    last_watermark: u32,
    released_lock: Option<u64>,
    /// One of the running thread's without an older one, if it is not below the watermark.
    sole_node: u32,
    /// Recent results. In an array, granule after granule has the same.
    memos: Box<[Memo; MEMO_SIZE]>,
    next_collection: usize,
    scratch: Vec<Shadow>,
}

impl Default for History {
    fn default() -> History {
        let (old, new) = (Shadow::NONE, Shadow::NONE);
        History {
            nodes: vec![Node {
                epoch: Epoch::default(),
                older: Shadow::NONE,
            }],
            watermark: 1,
            last_watermark: 1,
            released_lock: None,
            sole_node: 0,
            memos: Box::new(
                [Memo {
                    old,
                    access: old,
                    new,
                }; MEMO_SIZE],
            ),
            next_collection: FIRST_COLLECTION,
            scratch: Vec::new(),
        }
    }
}

impl History {
    #[inline(always)]
    pub fn watermark(&self) -> u32 {
        self.watermark
    }

    /// No access so far counts as one that the running thread may repeat unchecked.
    #[inline(always)]
    pub fn raise_watermark(&mut self) {
        self.last_watermark = std::mem::replace(&mut self.watermark, self.nodes.len() as u32);
        self.released_lock = None;
    }

    /// The watermark has just been raised for an epoch that only this lock knows to have ended.
    #[inline(always)]
    pub fn note_release(&mut self, lock: u64) {
        self.released_lock = Some(lock);
    }

    /// The running thread has taken a lock. If its last release was of the same, nobody will ever
    /// know the epoch before that without the present one, so the accesses of both count as one.
    #[inline(always)]
    pub fn take_back_release(&mut self, lock: u64) {
        if self.released_lock.take_if(|it| *it == lock).is_some() {
            self.watermark = self.last_watermark;
        }
    }

    pub fn size(&self) -> u64 {
        size_of_val(&self.nodes[..]) as u64
    }

    #[inline(always)]
    fn push(&mut self, epoch: Epoch, older: Shadow) -> u32 {
        self.nodes.push(Node { epoch, older });
        self.nodes.len() as u32 - 1
    }

    #[inline(always)]
    fn own_node(&mut self, epoch: Epoch, older: Shadow) -> u32 {
        if older != Shadow::NONE {
            return self.push(epoch, older);
        } else if self.sole_node < self.watermark
            || self.nodes[self.sole_node as usize].epoch > epoch
        {
            self.sole_node = self.push(epoch, older);
        }
        self.sole_node
    }

    /// That of a granule which the running thread has just made.
    #[inline(always)]
    pub fn of_new_granule(&mut self, epoch: Epoch) -> Shadow {
        Shadow::new(self.own_node(epoch, Shadow::NONE), false, u8::MAX, u8::MAX)
    }

    /// The shadow with some bytes [unset](Epoch::UNSET). The watermark must be raised next.
    pub fn with_unset(&mut self, old: Shadow, bytes: u8) -> Shadow {
        Shadow::new(self.push(Epoch::UNSET, old), false, bytes, bytes)
    }

    #[inline(always)]
    fn memo_index(old: Shadow, access: Shadow) -> usize {
        (old.bits()
            .wrapping_add(access.bits() << 8)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            >> (64 - MEMO_SIZE.ilog2())) as usize
    }

    /// What [`History::record`] has made of the same two in this epoch, if that is still known.
    #[inline(always)]
    pub fn recall(&self, old: Shadow, access: Shadow) -> Option<Shadow> {
        let memo = &self.memos[History::memo_index(old, access)];
        (memo.old == old && memo.access == access && memo.new.node() >= self.watermark)
            .then_some(memo.new)
    }

    /// The shadow with one more access of the running thread's, and an access that this races with.
    #[inline(always)]
    pub fn record(
        &mut self,
        old: Shadow,
        access: Shadow,
        clock: &ThreadClock,
    ) -> (Shadow, Option<Rival>) {
        let (top, mut rival) = (self.nodes[old.node() as usize], None);
        let new = if old.node() >= self.watermark && old.is_atomic() == access.is_atomic() {
            let own = old.with_bytes_of(access);
            match self.pruned(top.older, own, access, clock, &mut rival) {
                older if older == top.older => own,
                older => own.with_node(self.own_node(top.epoch, older)),
            }
        } else if old.with_node(0) == access && top.epoch.slot() == clock.epoch.slot() {
            // The thread has made this same access last, so the others have been checked against it.
            access.with_node(self.own_node(clock.epoch, top.older))
        } else {
            let older = self.pruned(old, access, access, clock, &mut rival);
            access.with_node(self.own_node(clock.epoch, older))
        };
        if rival.is_none() {
            self.memos[History::memo_index(old, access)] = Memo { old, access, new };
        }
        (new, rival)
    }

    /// What is left of one link after the thread's `own` accesses. Notes whether the newest of those
    /// races with it.
    #[inline(always)]
    fn judge(
        &self,
        link: Shadow,
        own: Shadow,
        access: Shadow,
        clock: &ThreadClock,
        rival: &mut Option<Rival>,
    ) -> Shadow {
        let epoch = self.nodes[link.node() as usize].epoch;
        if !clock.knows(epoch) {
            if epoch == Epoch::UNSET && access.written() != 0 {
                let left = link.written() & !access.written();
                return Shadow::new(link.node(), false, left, left);
            }
            let (written, read) = (
                link.written() & access.touched(),
                link.touched() & access.written(),
            );
            if written | read != 0
                && !(access.is_atomic() && link.is_atomic())
                && rival.is_none_or(|it| it.epoch == Epoch::UNSET)
            {
                let is_write = written != 0;
                *rival = Some(Rival {
                    epoch,
                    bytes: if is_write { written } else { read },
                    is_write,
                });
            }
            return link;
        } else if own.is_atomic() && !link.is_atomic() {
            return link;
        }
        let written = link.written() & !own.written();
        Shadow::new(
            link.node(),
            link.is_atomic(),
            link.touched() & !own.touched() | written,
            written,
        )
    }

    /// The list without what the thread's `own` accesses cover. Most have at most two links.
    #[inline(always)]
    fn pruned(
        &mut self,
        list: Shadow,
        own: Shadow,
        access: Shadow,
        clock: &ThreadClock,
        rival: &mut Option<Rival>,
    ) -> Shadow {
        if list.node() == 0 {
            return Shadow::NONE;
        }
        let (first, mut rest) = (
            self.judge(list, own, access, clock, rival),
            self.nodes[list.node() as usize].older,
        );
        if rest.node() != 0 {
            let (second, mut tail) = (
                self.judge(rest, own, access, clock, rival),
                self.nodes[rest.node() as usize].older,
            );
            if tail.node() != 0 {
                tail = self.pruned_tail(tail, own, access, clock, rival);
            }
            rest = self.linked(second, tail);
        }
        self.linked(first, rest)
    }

    #[inline(never)]
    fn pruned_tail(
        &mut self,
        mut link: Shadow,
        own: Shadow,
        access: Shadow,
        clock: &ThreadClock,
        rival: &mut Option<Rival>,
    ) -> Shadow {
        while link.node() != 0 {
            let left = self.judge(link, own, access, clock, rival);
            self.scratch.push(left);
            link = self.nodes[link.node() as usize].older;
        }
        while let Some(newer) = self.scratch.pop() {
            link = self.linked(newer, link);
        }
        link
    }

    /// The link, if it has any bytes, followed by `older`.
    #[inline(always)]
    fn linked(&mut self, link: Shadow, older: Shadow) -> Shadow {
        let node = self.nodes[link.node() as usize];
        match link.touched() {
            0 => older,
            _ if node.older == older => link,
            _ => link.with_node(self.push(node.epoch, older)),
        }
    }

    /// Drops the nodes that no granule leads to, if there are enough to pay for the look at all.
    #[inline(always)]
    pub fn collect_if_due(&mut self, pages: &mut PageTable) {
        if self.nodes.len() >= self.next_collection {
            self.collect(pages);
        }
    }

    #[cold]
    fn collect(&mut self, pages: &mut PageTable) {
        let budget = FIRST_COLLECTION + pages.granule_count() / 4 + 3 * pages.page_count();
        if self.nodes.len() < budget {
            self.next_collection = budget;
            return;
        }
        // A node's number is higher than that of its older one, so one pass each way does.
        let mut moved = vec![0_u32; self.nodes.len()];
        pages.for_each_shadow(|shadow| moved[shadow.node() as usize] = 1);
        for (number, node) in self.nodes.iter().enumerate().rev() {
            moved[node.older.node() as usize] |= moved[number];
        }
        let mut kept = 0;
        for number in 0..self.nodes.len() {
            if number == 0 || moved[number] != 0 {
                let Node { epoch, older } = self.nodes[number];
                moved[number] = kept as u32;
                self.nodes[kept] = Node {
                    epoch,
                    older: older.with_node(moved[older.node() as usize]),
                };
                kept += 1;
            }
        }
        self.nodes.truncate(kept);
        pages.for_each_shadow(|shadow| *shadow = shadow.with_node(moved[shadow.node() as usize]));
        (self.next_collection, self.sole_node) = (kept + kept / 2 + budget, 0);
        self.memos
            .iter_mut()
            .for_each(|memo| memo.new = Shadow::NONE);
        self.raise_watermark();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clock::VectorClock;
    use scoopc_jit::{PAGE, PageInfo};

    /// Against a twin that keeps every access. Both stop at the first race.
    #[test]
    fn the_first_race_is_the_one_that_all_pairs_show() {
        let (mut races, mut longest) = (0, 0);
        for seed in 0..3_000 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut clocks = [0, 1, 2, 3].map(|slot| ThreadClock {
                epoch: Epoch::first(slot),
                ..Default::default()
            });
            let (mut history, mut pages, mut locks) = (
                History::default(),
                PageTable::default(),
                [(); 2].map(|()| VectorClock::default()),
            );
            pages.reserve(0);
            pages.map(
                PAGE,
                PageInfo {
                    block: 0,
                    len: 16,
                    is_read_only: false,
                },
                None,
            );
            let (mut all, mut running) = (Vec::<(usize, Shadow, Epoch)>::new(), 0);
            let (write_odds, atomic_odds) = (random.u8(2..20), random.u8(1..6));
            for step in 0..300 {
                let (granule, lock) = (random.usize(..2), &mut locks[random.usize(..2)]);
                match random.u8(..14) {
                    12 | 13 => {
                        // An unlock and the next lock, which keeps what was published from all others.
                        clocks[running].epoch = clocks[running].epoch.next();
                        history.raise_watermark();
                        history.note_release(8);
                        history.take_back_release(8);
                    }
                    0 | 1 => {
                        clocks[running].publish(lock);
                        clocks[running].epoch = clocks[running].epoch.next();
                        running = random.usize(..4);
                        history.raise_watermark();
                    }
                    2..6 => clocks[running].past.join(lock),
                    6 if step % 8 == 0 => {
                        history.nodes.resize(FIRST_COLLECTION + 9, history.nodes[0]);
                        history.collect(&mut pages);
                    }
                    _ => {
                        let size = 1 << random.u8(..4);
                        let bytes = (u8::MAX >> (8 - size)) << (random.u8(..8 / size) * size);
                        let access = Shadow::of_access(
                            bytes,
                            random.u8(..write_odds) == 0,
                            random.u8(..atomic_odds) == 0,
                        );
                        let (clock, shadow) = (
                            &clocks[running],
                            &mut pages.granules_mut(PAGE)[granule].shadow,
                        );
                        let races_with = |&(place, other, epoch): &(usize, Shadow, Epoch)| {
                            place == granule
                                && (other.written() & access.touched())
                                    | (other.touched() & access.written())
                                    != 0
                                && !(other.is_atomic() && access.is_atomic())
                                && !clock.knows(epoch)
                        };
                        let mut rival = None;
                        if access.is_atomic() || !shadow.covers(access, history.watermark) {
                            let known = history.recall(*shadow, access).map(|it| (it, None));
                            (*shadow, rival) =
                                known.unwrap_or_else(|| history.record(*shadow, access, clock));
                        }
                        assert_eq!(
                            rival.is_some(),
                            all.iter().any(races_with),
                            "seed {seed}, step {step}"
                        );
                        if let Some(rival) = rival {
                            let is_named = |epoch: Epoch| epoch.is_at_or_after(rival.epoch);
                            assert!(all.iter().any(|it| races_with(it) && is_named(it.2)));
                            races += 1;
                            break;
                        }
                        all.push((granule, access, clock.epoch));
                    }
                }
            }
            longest = longest.max(all.len());
        }
        assert!(races > 1_000 && longest > 100, "{races}, {longest}");
    }
}
