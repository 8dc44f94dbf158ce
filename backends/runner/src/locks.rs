//! Locks and condition variables.

use crate::clock::VectorClock;
use crate::fault::Verb;
use crate::inputs::Question;
use crate::interpret::{Break, Flow, Turn};
use crate::world::Obstacle;
use foldhash::fast::FixedState;
use indexmap::IndexMap;
use scoopc_ir::*;
use scoopc_schedule::Actor;
use smallvec::SmallVec;

#[derive(Clone, Default)]
pub struct Lock {
    owner: Option<Actor>,
    readers: SmallVec<[Actor; 2]>,
    /// What owners have released, and who was the last; what readers have, which no reader acquires.
    released: VectorClock,
    last_owner: Option<Actor>,
    released_by_readers: VectorClock,
    waiters: Vec<Actor>,
}

impl Lock {
    /// The threads that keep another from taking it so.
    #[inline]
    pub fn rivals(&self, mode: LockMode) -> impl Iterator<Item = Actor> {
        let readers = if mode == LockMode::Exclusive {
            &self.readers[..]
        } else {
            &[]
        };
        self.owner.into_iter().chain(readers.iter().copied())
    }

    pub fn is_awaited(&self) -> bool {
        !self.waiters.is_empty()
    }
}

/// By address. The last one that was used is found without hashing.
#[derive(Clone, Default)]
pub struct Locks {
    pub all: IndexMap<u64, Lock, FixedState>,
    last: usize,
}

impl Locks {
    /// The locks at these addresses, which a thread holds, and how it does.
    pub fn with_modes(&self, held: &[u64]) -> Vec<(u64, LockMode)> {
        let mode = |address| match self.all.get(address) {
            Some(Lock {
                owner: None,
                readers,
                ..
            }) if !readers.is_empty() => LockMode::Shared,
            _ => LockMode::Exclusive,
        };
        held.iter().map(|it| (*it, mode(it))).collect()
    }

    #[inline(always)]
    fn at(&mut self, address: u64) -> &mut Lock {
        if self
            .all
            .get_index(self.last)
            .is_none_or(|it| *it.0 != address)
        {
            self.look_up(address);
        }
        &mut self.all[self.last]
    }

    #[inline(never)]
    fn look_up(&mut self, address: u64) {
        let known = self.all.get_index_of(&address);
        self.last = known.unwrap_or_else(|| self.all.insert_full(address, Lock::default()).0);
    }
}

impl Turn<'_, '_, '_> {
    #[inline]
    pub fn on_threads(&mut self, action: &ThreadAction, operand: u64) -> Flow<u64> {
        use ThreadAction::*;
        match *action {
            Lock(_, mode) => self.lock(operand, mode)?,
            TryLock(_, _, mode) => return self.try_lock(operand, mode).map(u64::from),
            Unlock(_) => self.unlock(operand)?,
            Holds(..) => {
                self.admit_range(operand, 1, Verb::Read)?;
                let owner = self.world.locks.at(operand).owner;
                return Ok((owner == Some(self.me)).into());
            }
            Enlist(_) => self.enlist(operand)?,
            Park(_) if self.thread.is_enlisted => {
                return Err(Break::Blocked(Obstacle::Condition(operand)));
            }
            Park(_) => {}
            Withdraw(_) => {
                self.thread.is_enlisted = false;
                if let Some(waiters) = self.world.conditions.get_mut(&operand) {
                    waiters.retain(|&waiter| waiter != self.me);
                }
            }
            Notify { all, .. } => self.notify(operand, all)?,
            Retire(_) => self.retire(operand)?,
            Progress => {}
            Begin => self.begin_region(),
            End => self.end_region(),
            Await(_) if operand == 0 => return Err(Break::Blocked(Obstacle::Region)),
            Await(_) => {}
            Current(_) => return Ok(u64::from(self.me) + 1),
            Join { .. } => return self.join(operand),
            Exit(_) => return Err(self.exit(operand)),
            JoinAny(_) => {
                return Err(Break::Unsupported(
                    "a wait for any child, which only `--engine prs` decides".into(),
                ));
            }
            Meet { .. } => {
                return Err(Break::Unsupported(
                    "a barrier that only a sole run knows".into(),
                ));
            }
            Spawn { .. } => unreachable!("it has more operands"),
        }
        Ok(0)
    }

    #[inline(always)]
    pub fn require_lock_at(&mut self, address: u64) -> Flow {
        if self.world.memory.allows(address, 1, true) {
            return Ok(());
        }
        self.refuse_lock_at(address)
    }

    #[cold]
    fn refuse_lock_at(&mut self, address: u64) -> Flow {
        self.require_valid(address, 1, Verb::Read)?;
        Err(self.fail(Kind::Memory, "the use of a constant as a lock"))
    }

    /// Takes the lock, if it is free, and else acquires nothing.
    #[inline]
    fn take_lock(&mut self, address: u64, mode: LockMode) -> Flow<bool> {
        self.require_lock_at(address)?;
        self.world.sweep_if_due();
        let (lock, clock) = (self.world.locks.at(address), &mut self.thread.clock);
        if lock.rivals(mode).next().is_some() {
            return Ok(false);
        } else if lock.last_owner != Some(self.me) {
            clock.past.join(&lock.released);
        }
        if mode == LockMode::Shared {
            lock.readers.push(self.me);
        } else {
            lock.owner = Some(self.me);
            clock.past.join(&lock.released_by_readers);
            // Only a write that is looked at counts as progress.
            if !self.steering.may_be_spinning() {
                self.world.history.take_back_release(address);
            }
        }
        self.thread.held_locks.push(address);
        self.world.region.note_effect();
        Ok(true)
    }

    #[inline]
    fn try_lock(&mut self, address: u64, mode: LockMode) -> Flow<bool> {
        let is_taken = self.take_lock(address, mode)?;
        self.steering.note_poll();
        // The region may wait for that to change.
        if !is_taken && self.world.region.is_open() {
            self.await_lock(address);
        }
        Ok(is_taken)
    }

    fn await_lock(&mut self, address: u64) {
        let waiters = &mut self.world.locks.at(address).waiters;
        waiters.extend((waiters.last() != Some(&self.me)).then_some(self.me));
    }

    #[inline]
    fn lock(&mut self, address: u64, mode: LockMode) -> Flow {
        if let Some(&held) = self
            .thread
            .held_locks
            .last()
            .filter(|_| self.world.log.is_some())
        {
            self.steering.note_nested_lock(held, address, self.site());
        }
        if self.take_lock(address, mode)? {
            self.steering.note_poll();
            return Ok(());
        }
        self.await_lock(address);
        Err(Break::Blocked(Obstacle::Lock(address, mode)))
    }

    #[inline]
    fn unlock(&mut self, address: u64) -> Flow {
        self.require_lock_at(address)?;
        let position = self.thread.held_locks.iter().rposition(|&it| it == address);
        let Some(position) = position else {
            return Err(self.fail(
                Kind::Memory,
                "an unlock by a thread that does not hold the lock",
            ));
        };
        match position + 1 == self.thread.held_locks.len() {
            true => self.thread.held_locks.truncate(position),
            false => _ = self.thread.held_locks.remove(position),
        }
        let lock = self.world.locks.at(address);
        let was_owner = lock.owner.take().is_some();
        if was_owner {
            self.thread.clock.publish(&mut lock.released);
            lock.last_owner = Some(self.me);
        } else if let Some(position) = lock.readers.iter().position(|&it| it == self.me) {
            self.thread.clock.publish(&mut lock.released_by_readers);
            lock.readers.swap_remove(position);
        }
        if lock.is_awaited() && lock.readers.is_empty() {
            for waiter in std::mem::take(&mut lock.waiters) {
                self.wake(waiter);
            }
        }
        self.world.region.note_effect();
        self.start_epoch();
        if was_owner {
            self.world.history.note_release(address);
        }
        Ok(())
    }

    fn retire(&mut self, address: u64) -> Flow {
        self.require_lock_at(address)?;
        let lock = self.world.locks.all.get(&address);
        if lock.is_some_and(|it| it.rivals(LockMode::Exclusive).next().is_some()) {
            return Err(self.fail(Kind::Memory, "the end of a lock that a thread holds"));
        }
        self.require_no_waiters(address..address + 1)
    }

    fn enlist(&mut self, address: u64) -> Flow {
        self.require_lock_at(address)?;
        if self.choose(Question::WakesSpuriously) == 0 {
            self.world.sweep_if_due();
            self.world
                .conditions
                .entry(address)
                .or_default()
                .push_back(self.me);
            self.thread.is_enlisted = true;
        }
        Ok(())
    }

    /// Fails if a condition variable among these bytes has waiters.
    #[inline]
    pub fn require_no_waiters(&mut self, bytes: std::ops::Range<u64>) -> Flow {
        if self.world.conditions.is_empty() {
            return Ok(());
        }
        let mut within = self.world.conditions.range(bytes);
        if within.any(|(_, waiters)| !waiters.is_empty()) {
            return Err(self.fail(
                Kind::Memory,
                "the end of a condition variable that a thread waits on",
            ));
        }
        Ok(())
    }

    fn notify(&mut self, address: u64, all: bool) -> Flow {
        self.require_lock_at(address)?;
        let count = self
            .world
            .conditions
            .get(&address)
            .map_or(0, |waiters| waiters.len());
        let first = if all || count < 2 {
            0
        } else {
            (self.choose(Question::Waiter(count)) as usize).min(count - 1)
        };
        for _ in 0..if all { count } else { count.min(1) } {
            match self
                .world
                .conditions
                .get_mut(&address)
                .and_then(|waiters| waiters.remove(first))
            {
                Some(waiter) if waiter != self.me => {
                    self.world.threads[waiter as usize].is_enlisted = false;
                    self.wake(waiter);
                }
                _ => self.thread.is_enlisted = false,
            }
        }
        Ok(())
    }
}
