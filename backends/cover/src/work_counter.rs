//! Counts work, so that turns and answers do not depend on the clock.

use scoopc_search::{Limit, Monitor};

/// A unit of work is a few nanoseconds.
const POLL_INTERVAL: u64 = 20_000;

pub struct WorkCounter<'m> {
    monitor: &'m dyn Monitor,
    spent: u64,
    next_poll: u64,
    turn_end: u64,
}

impl<'m> WorkCounter<'m> {
    pub fn new(monitor: &'m dyn Monitor) -> WorkCounter<'m> {
        WorkCounter {
            monitor,
            spent: 0,
            next_poll: POLL_INTERVAL,
            turn_end: 0,
        }
    }

    #[inline]
    pub fn spend(&mut self, work: u64) -> Result<(), Limit> {
        self.spent += work;
        if self.spent < self.next_poll {
            return Ok(());
        }
        self.next_poll = self.spent + POLL_INTERVAL;
        self.monitor.poll()
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    pub fn start_turn(&mut self, work: u64) {
        self.turn_end = self.spent + work;
    }

    pub fn is_turn_long_over(&self) -> bool {
        self.spent >= self.turn_end + 50 * POLL_INTERVAL
    }

    pub fn is_turn_over(&self) -> bool {
        self.spent >= self.turn_end
    }
}
