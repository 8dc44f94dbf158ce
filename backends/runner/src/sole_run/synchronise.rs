//! Locks, which order nothing in such a run, and barriers.

use super::SoleRun;
use crate::clock::VectorClock;
use crate::fault::Verb;
use crate::interpret::{Break, Flow, Turn};
use crate::world::Obstacle;
use scoopc_ir::*;
use scoopc_schedule::Actor;

/// No address has this bit. Among a thread's locks, it marks those that are shared.
pub const SHARED: u64 = 1 << 63;

#[derive(Clone, Default)]
pub struct LockUses {
    uses: VectorClock,
    retirements: VectorClock,
}

#[derive(Clone, Default)]
pub struct Barrier {
    waiters: Vec<Actor>,
    /// What all who have come have published, and all who have been let through.
    arrivals: VectorClock,
    passed: VectorClock,
    /// They have yet to go on.
    released: Vec<Actor>,
}

impl SoleRun {
    pub(super) fn has_cycle_of_locks(&self) -> bool {
        let mut locks = indexmap::IndexSet::<u64, foldhash::fast::FixedState>::default();
        let mut node = |lock| locks.insert_full(lock).0 as u32;
        let graph = petgraph::graph::DiGraph::<(), ()>::from_edges(
            self.lock_order
                .iter()
                .map(|&(held, taken)| (node(held), node(taken))),
        );
        petgraph::algo::toposort(&graph, None).is_err()
    }
}

impl Turn<'_, '_, '_> {
    /// None if the action is as in other runs.
    #[inline(never)]
    pub fn in_sole_run(
        &mut self,
        action: &Action,
        ty: Type,
        [address, operand, size]: [u64; 3],
    ) -> Option<Flow<u64>> {
        use {MemoryAction::*, ThreadAction::*};
        Some(match *action {
            Action::Memory(Update { op, order, .. }) => {
                self.accumulate((address, ty), op, operand, order)
            }
            Action::Memory(Size(..)) => self.probe_block(address),
            Action::Memory(Copy { .. }) if size != 0 => {
                self.copy_with_unset(address, operand, size)
            }
            Action::Thread(Lock(_, mode)) => self.hold(address, mode),
            Action::Thread(Unlock(_)) => self.give_up(address),
            Action::Thread(Holds(..)) => self
                .use_lock(address)
                .map(|()| self.thread.held_locks.contains(&address).into()),
            Action::Thread(Retire(_)) => self.retire_lock(address),
            Action::Thread(Meet { .. }) => self.meet(address, operand),
            Action::Thread(Await(_)) if address == 0 => self.doubt("a wait"),
            Action::Thread(Join { .. }) if !self.thread.held_locks.is_empty() => {
                self.doubt("a join under a lock")
            }
            _ => return None,
        })
    }

    fn probe_block(&mut self, address: u64) -> Flow<u64> {
        match self.world.memory.living_block(address).copied() {
            Some(block) if block.size > 0 => self.require_life(block.start)?,
            None if address >> self.image.tag_shift == 0 => {}
            _ => return self.doubt("the size of a block that is dead or empty"),
        }
        Ok(self.heap_size(address) as u64)
    }

    /// The lock must be alive, whatever the schedule.
    #[inline]
    fn use_lock(&mut self, address: u64) -> Flow {
        self.require_lock_at(address)?;
        let (Some(run), clock) = (&mut self.world.sole_run, &self.thread.clock) else {
            return Ok(());
        };
        if std::mem::replace(&mut run.last_use, (address, clock.epoch)) == (address, clock.epoch) {
            return Ok(());
        }
        let lock = run.locks.entry(address).or_default();
        if lock.uses.has(clock.epoch) {
            return Ok(());
        } else if !clock.knows_all(&lock.retirements) {
            return self.doubt("the use of a lock beside its end");
        }
        lock.uses.add(clock.epoch);
        self.require_life(address)
    }

    fn retire_lock(&mut self, address: u64) -> Flow<u64> {
        self.use_lock(address)?;
        let is_held = self
            .thread
            .held_locks
            .iter()
            .any(|held| held & !SHARED == address);
        let (Some(run), clock) = (&mut self.world.sole_run, &self.thread.clock) else {
            return Ok(0);
        };
        let lock = run.locks.entry(address).or_default();
        lock.retirements.add(clock.epoch);
        match is_held || !clock.knows_all(&lock.uses) {
            true => self.doubt("the end of a lock beside its use"),
            false => Ok(0),
        }
    }

    #[inline]
    fn hold(&mut self, address: u64, mode: LockMode) -> Flow<u64> {
        self.use_lock(address)?;
        if let (Some(run), Some(held)) = (&mut self.world.sole_run, self.thread.held_locks.last()) {
            // The earlier ones lead to the last.
            run.lock_order.insert((held & !SHARED, address));
        }
        self.thread
            .held_locks
            .push(address | if mode == LockMode::Shared { SHARED } else { 0 });
        Ok(0)
    }

    #[inline]
    fn give_up(&mut self, address: u64) -> Flow<u64> {
        self.use_lock(address)?;
        let held = &mut self.thread.held_locks;
        match held.iter().rposition(|held| held & !SHARED == address) {
            Some(position) if position + 1 == held.len() => held.truncate(position),
            Some(position) => _ = held.remove(position),
            None => return self.doubt("an unlock by a thread that does not hold the lock"),
        }
        Ok(0)
    }

    /// The same threads meet in every schedule, if each comes only after all who have met before.
    fn meet(&mut self, address: u64, count: u64) -> Flow<u64> {
        self.admit_range(address, 1, Verb::Read)?;
        let (Some(run), clock) = (&mut self.world.sole_run, &mut self.thread.clock) else {
            return Ok(0);
        };
        let barrier = run.barriers.entry(address).or_default();
        let is_last = barrier.waiters.len() as u64 + 1 >= count;
        if let Some(position) = barrier.released.iter().position(|&actor| actor == self.me) {
            barrier.released.swap_remove(position);
            clock.past.join(&barrier.passed);
            return Ok(0);
        } else if barrier.waiters.last() == Some(&self.me) {
            return Err(Break::Blocked(Obstacle::Condition(address)));
        } else if !clock.knows_all(&barrier.passed) || is_last && !barrier.released.is_empty() {
            return self.doubt("a barrier that more threads can reach than it lets through");
        } else if !self.thread.held_locks.is_empty() {
            return self.doubt("a barrier under a lock");
        }
        clock.publish(&mut barrier.arrivals);
        barrier.waiters.push(self.me);
        if is_last {
            barrier.passed.clone_from(&barrier.arrivals);
            barrier.released = std::mem::take(&mut barrier.waiters);
            for actor in barrier.released.clone() {
                self.world.wake(actor);
            }
        }
        self.start_epoch();
        match is_last {
            true => self.meet(address, count),
            false => Err(Break::Blocked(Obstacle::Condition(address))),
        }
    }
}
