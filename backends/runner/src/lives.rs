//! The start, the end and the joining of threads.

use crate::clock::{Epoch, MAX_SLOTS, ThreadClock};
use crate::interpret::{Break, Flow, Turn};
use crate::world::{Obstacle, Status, Thread, World};
use scoopc_ir::*;
use scoopc_schedule::Actor;

/// With so many ended threads that a new one is not known to follow, it takes the slot of the oldest.
/// That can hide a race with that thread, and never shows one that is none.
const MAX_FREE_SLOTS: usize = 256;
/// Where races are no violations they only steer runs, and further threads share these slots.
const STEERING_SLOTS: u32 = 32;

impl World<'_> {
    pub(crate) fn add_thread(&mut self, proc: ProcId, args: &[u64], clock: ThreadClock) -> Actor {
        let (program, actor) = (self.executable.program, self.threads.len() as Actor);
        // The library's first procedure gets the user's function before its argument.
        let function = args.first().and_then(|&it| self.memory.living_block(it));
        let function = function
            .filter(|block| block.size == 0)
            .map(|block| block.declaration);
        let mut thread = Thread {
            clock,
            function,
            ..Thread::default()
        };
        let frame = thread.enter(&self.executable.code.image, proc, program.globals.len());
        for (param, &arg) in program.procs[proc].params().zip(args) {
            thread.slots[frame.slot(param)] = arg;
        }
        self.threads.push(thread);
        self.living.insert(actor);
        self.woken.push(actor);
        actor
    }

    /// Has a thread that waits try again.
    pub(crate) fn wake(&mut self, actor: Actor) {
        let status = &mut self.threads[actor as usize].status;
        if let Status::Waiting(_) = status {
            *status = Status::Ready;
            self.woken.push(actor);
        }
    }
}

impl Turn<'_, '_, '_> {
    pub fn wake(&mut self, actor: Actor) {
        self.world.wake(actor);
        self.steering.note_wake();
    }

    fn first_epoch(&mut self) -> Flow<Epoch> {
        let free = &mut self.world.free_slots;
        let known = free.iter().rposition(|&last| self.thread.clock.knows(last));
        let may_hide_race = free.len() >= MAX_FREE_SLOTS && self.world.sole_run.is_none();
        if let Some(position) = known.or(may_hide_race.then_some(0)) {
            return Ok(free.remove(position).next());
        } else if !self.world.finds_races && self.world.slot_count == STEERING_SLOTS {
            return Ok(Epoch::first(
                self.world.threads.len() as u32 % STEERING_SLOTS,
            ));
        } else if self.world.slot_count + 1 == MAX_SLOTS {
            return Err(Break::Unsupported(
                format!("{MAX_SLOTS} threads at once").into(),
            ));
        }
        self.world.slot_count += 1;
        Ok(Epoch::first(self.world.slot_count - 1))
    }

    /// Gives the new thread's name.
    pub fn spawn(&mut self, proc: ProcId, args: &[u64]) -> Flow<u64> {
        let mut clock = ThreadClock {
            epoch: self.first_epoch()?,
            ..ThreadClock::default()
        };
        self.thread.clock.publish(&mut clock.past);
        self.start_epoch();
        self.world.region.note_effect();
        self.world.extra_work += 300;
        self.steering.note_step();
        self.steering.note_wake();
        let child = self.world.add_thread(proc, args, clock);
        if self.world.region.is_open() {
            self.world.region.spawned.push(child);
        }
        Ok(u64::from(child) + 1)
    }

    pub fn exit(&mut self, result: u64) -> Break {
        while let Some(&address) = self.thread.stack_blocks.last() {
            if let Err(reason) = self.leave_block(address) {
                return reason;
            }
        }
        self.end_thread(result)
    }

    pub fn end_thread(&mut self, result: u64) -> Break {
        if self.world.sole_run.is_some() && !self.thread.held_locks.is_empty() {
            return Break::Unsupported("the end of a thread that holds a lock".into());
        }
        self.close_region();
        let Thread {
            clock,
            function,
            joiners,
            ..
        } = std::mem::take(&mut self.thread);
        self.world.free_slots.push(clock.epoch);
        self.world.living.remove(&self.me);
        self.thread = Thread {
            status: Status::Ended(result),
            clock,
            function,
            ..Thread::default()
        };
        joiners.into_iter().for_each(|joiner| self.wake(joiner));
        Break::Ended
    }

    pub fn join(&mut self, name: u64) -> Flow<u64> {
        let other = (name as Actor).wrapping_sub(1);
        match self.world.threads.get_mut(other as usize) {
            Some(thread) if let Status::Ended(result) = thread.status => {
                thread.status = Status::Joined;
                std::mem::take(&mut thread.clock).publish(&mut self.thread.clock.past);
                self.world.region.note_effect();
                Ok(result)
            }
            Some(thread) if thread.status != Status::Joined => {
                thread.joiners.push(self.me);
                Err(Break::Blocked(Obstacle::Thread(other)))
            }
            _ => Err(self.fail(
                Kind::Memory,
                "a join of a thread that was never started, or was joined before",
            )),
        }
    }
}
