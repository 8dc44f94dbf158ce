//! Lets so many engines work at once, in the order in which they ask.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex};

pub(crate) struct Seats {
    count: u64,
    /// How many seats have been asked for, and how many given back.
    queue: Mutex<(u64, u64)>,
    has_changed: Condvar,
    is_dismissed: AtomicBool,
}

impl Seats {
    pub fn new(count: usize) -> Seats {
        Seats {
            count: count as u64,
            queue: Mutex::default(),
            has_changed: Condvar::new(),
            is_dismissed: AtomicBool::new(false),
        }
    }

    /// Tells all engines to stop.
    pub fn dismiss(&self) {
        let _queue = self.queue();
        self.is_dismissed.store(true, Ordering::Relaxed);
        self.has_changed.notify_all();
    }

    fn queue(&self) -> std::sync::MutexGuard<'_, (u64, u64)> {
        self.queue
            .lock()
            .unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    pub fn is_dismissed(&self) -> bool {
        self.is_dismissed.load(Ordering::Relaxed)
    }

    /// How many engines work or wait.
    pub fn wanted(&self) -> u64 {
        let (asked, returned) = *self.queue();
        asked - returned
    }

    pub fn take(&self) {
        let mut queue = self.queue();
        queue.0 += 1;
        let ticket = queue.0;
        drop(self.has_changed.wait_while(queue, |queue| {
            ticket > queue.1 + self.count && !self.is_dismissed()
        }));
    }

    pub fn give_back(&self) {
        self.queue().1 += 1;
        self.has_changed.notify_all();
    }
}
