//! Shares a number of jobs among more engines, by stride scheduling: a free slot goes to the
//! engine that has had the least time for its weight.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::ThreadId;
use std::time::{Duration, Instant};

/// How long an engine keeps its slot before it offers it to the others.
const TURN: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Activity {
    Waiting,
    Running { since: Instant },
    Ended,
}

struct Contender {
    activity: Activity,
    weight: u32,
    /// The time that it has had, divided by its weight.
    used: Duration,
}

pub struct JobSlots {
    count: usize,
    contenders: Mutex<Vec<Contender>>,
    has_changed: Condvar,
    /// The contenders from this one on have been told to stop.
    first_dismissed: AtomicUsize,
}

impl JobSlots {
    pub fn new(count: usize) -> Arc<JobSlots> {
        Arc::new(JobSlots {
            count: count.max(1),
            contenders: Mutex::default(),
            has_changed: Condvar::new(),
            first_dismissed: AtomicUsize::new(usize::MAX),
        })
    }

    /// Tells all engines to stop, but for so many that came first.
    pub fn dismiss_all_but(&self, kept: usize) {
        let _contenders = self.contenders();
        self.first_dismissed.fetch_min(kept, Ordering::Relaxed);
        self.has_changed.notify_all();
    }

    fn is_dismissed(&self, index: usize) -> bool {
        index >= self.first_dismissed.load(Ordering::Relaxed)
    }

    fn contenders(&self) -> MutexGuard<'_, Vec<Contender>> {
        self.contenders
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Lets a waiting contender run, once its turn has come.
    fn acquire(&self, contenders: MutexGuard<'_, Vec<Contender>>, index: usize) {
        let must_wait = |all: &mut Vec<Contender>| {
            let is_ahead = |(other, it): &(usize, &Contender)| match it.activity {
                Activity::Running { .. } => true,
                Activity::Waiting => (it.used, *other) < (all[index].used, index),
                Activity::Ended => false,
            };
            all.iter().enumerate().filter(is_ahead).count() >= self.count
                && !self.is_dismissed(index)
        };
        let waited = self.has_changed.wait_while(contenders, must_wait);
        let since = Instant::now();
        waited.unwrap_or_else(PoisonError::into_inner)[index].activity =
            Activity::Running { since };
    }
}

/// One engine's claim to the slots.
pub(crate) struct Ticket {
    slots: Arc<JobSlots>,
    index: usize,
    /// Only the engine's own thread can wait for a slot, and not those that it starts.
    holder: ThreadId,
}

impl Ticket {
    /// Waits for a slot.
    pub fn new(slots: Arc<JobSlots>, weight: u32) -> Ticket {
        let mut contenders = slots.contenders();
        let index = contenders.len();
        contenders.push(Contender {
            activity: Activity::Waiting,
            weight,
            used: Duration::ZERO,
        });
        slots.acquire(contenders, index);
        Ticket {
            slots,
            index,
            holder: std::thread::current().id(),
        }
    }

    pub fn is_dismissed(&self) -> bool {
        self.slots.is_dismissed(self.index)
    }

    /// At the end of a turn, waits while engines that have had less time run.
    pub fn give_way(&self) {
        if self.holder != std::thread::current().id() {
            return;
        }
        let mut contenders = self.slots.contenders();
        let own = &mut contenders[self.index];
        if let Activity::Running { since } = own.activity
            && since.elapsed() >= TURN
        {
            own.used += since.elapsed() / own.weight;
            own.activity = Activity::Waiting;
            self.slots.has_changed.notify_all();
            self.slots.acquire(contenders, self.index);
        }
    }

    /// How many other engines run or wait.
    pub fn rivals(&self) -> usize {
        let contenders = self.slots.contenders();
        contenders
            .iter()
            .filter(|it| it.activity != Activity::Ended)
            .count()
            - 1
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.slots.contenders()[self.index].activity = Activity::Ended;
        self.slots.has_changed.notify_all();
    }
}
