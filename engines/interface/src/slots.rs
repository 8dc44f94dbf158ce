//! Shares a number of jobs among more engines, by stride scheduling: a free slot goes to the
//! engine that has had the least time for its weight.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::ThreadId;
use std::time::{Duration, Instant};

/// How long an engine keeps its slot before it offers it to the others.
const TURN: Duration = Duration::from_millis(10);
/// So much of an engine's time is not counted, since most answers come at once or not at all.
const FIRST_TRY: Duration = Duration::from_millis(40);
/// After so much time without an answer, a good prospect is only a fair one.
const ADVANTAGE: Duration = Duration::from_secs(4);
/// An engine that has not given way for so long, as in a hard query to Z3, does not hold up the
/// first engine any longer.
const OVERRUN: Duration = Duration::from_millis(60);

/// How likely an engine is to settle the query before the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Prospect {
    Poor,
    Fair,
    Good,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Activity {
    Waiting,
    Running { since: Instant },
    Ended,
}

struct Contender {
    activity: Activity,
    prospect: Prospect,
    /// The time of its past turns, and the same with each divided by its weight.
    spent: Duration,
    charged: Duration,
}

impl Contender {
    fn weight(&self) -> u32 {
        match self.prospect {
            Prospect::Poor => 1,
            Prospect::Good if self.spent < ADVANTAGE => 16,
            Prospect::Good | Prospect::Fair => 4,
        }
    }

    /// What it will have been charged after a turn of this length.
    fn charged_after(&self, turn: Duration) -> Duration {
        self.charged + turn.saturating_sub(FIRST_TRY.saturating_sub(self.spent)) / self.weight()
    }
}

pub(crate) struct JobSlots {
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

    fn must_wait(&self, contenders: &[Contender], index: usize) -> bool {
        let own = contenders[index].charged;
        let is_running = |rival: &&Contender| matches!(rival.activity, Activity::Running { .. });
        let has_free_slot = contenders.iter().filter(is_running).count() < self.count;
        let is_ahead = |&(other, rival): &(usize, &Contender)| match rival.activity {
            Activity::Running { since } if index == 0 && since.elapsed() > OVERRUN => {
                rival.charged_after(since.elapsed()) < own
            }
            Activity::Running { .. } => true,
            Activity::Waiting => has_free_slot && (rival.charged, other) < (own, index),
            Activity::Ended => false,
        };
        let ahead = contenders.iter().enumerate().filter(is_ahead);
        ahead.count() >= self.count && !self.is_dismissed(index)
    }

    /// Lets a waiting contender run, once its turn has come.
    fn acquire(&self, mut contenders: MutexGuard<'_, Vec<Contender>>, index: usize) {
        while self.must_wait(&contenders, index) {
            let waited = self.has_changed.wait_timeout(contenders, OVERRUN / 2);
            contenders = waited.unwrap_or_else(PoisonError::into_inner).0;
        }
        contenders[index].activity = Activity::Running {
            since: Instant::now(),
        };
    }
}

/// One engine's claim to the slots.
pub(crate) struct Ticket {
    slots: Arc<JobSlots>,
    index: usize,
    best_prospect: Prospect,
    /// Only the engine's own thread can wait for a slot, and not those that it starts.
    holder: ThreadId,
}

impl Ticket {
    /// Waits for a slot. The engine starts with one prospect, and may claim up to the other.
    pub fn new(slots: Arc<JobSlots>, prospect: Prospect, best_prospect: Prospect) -> Ticket {
        let mut contenders = slots.contenders();
        let index = contenders.len();
        contenders.push(Contender {
            activity: Activity::Waiting,
            prospect,
            spent: Duration::ZERO,
            charged: Duration::ZERO,
        });
        slots.acquire(contenders, index);
        Ticket {
            slots,
            index,
            best_prospect,
            holder: std::thread::current().id(),
        }
    }

    pub fn is_dismissed(&self) -> bool {
        self.slots.is_dismissed(self.index)
    }

    pub fn set_prospect(&self, prospect: Prospect) {
        self.slots.contenders()[self.index].prospect = prospect.min(self.best_prospect);
    }

    /// At the end of a turn, waits while engines that have had less time run.
    pub fn give_way(&self) {
        if self.holder != std::thread::current().id() {
            return;
        }
        let mut contenders = self.slots.contenders();
        let own = &mut contenders[self.index];
        if let Activity::Running { since } = own.activity
            && let turn = since.elapsed()
            && turn >= TURN
        {
            own.charged = own.charged_after(turn);
            own.spent += turn;
            own.activity = Activity::Waiting;
            self.slots.has_changed.notify_all();
            self.slots.acquire(contenders, self.index);
        }
    }

    /// How many other engines run or wait.
    pub fn rivals(&self) -> usize {
        let contenders = self.slots.contenders();
        let present = contenders
            .iter()
            .filter(|contender| contender.activity != Activity::Ended);
        present.count() - 1
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.slots.contenders()[self.index].activity = Activity::Ended;
        self.slots.has_changed.notify_all();
    }
}
