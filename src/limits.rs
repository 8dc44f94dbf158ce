//! Limits of time and memory, and interruption.

use crate::seats::Seats;
use scoopc_machine::Console;
use scoopc_search::{Limit, Monitor, Peers, Statistics};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};
use sysinfo::{MemoryRefreshKind, RefreshKind};

/// Asking the system for the memory in use costs microseconds, so polls do it this often.
const MEMORY_INTERVAL: Duration = Duration::from_millis(5);

/// How long an engine keeps its seat while another waits for one.
const TURN: Duration = Duration::from_millis(25);

type Progress = Arc<dyn Fn(&Statistics) + Send + Sync>;

pub struct Limits {
    start: Instant,
    pub time: Option<Duration>,
    /// In bytes, for the whole process.
    pub memory: u64,
    /// Set this to stop.
    pub interrupted: Arc<AtomicBool>,
    pub on_progress: Option<Progress>,
    /// The processes that searches of states are [spread](crate::cluster) over.
    pub peers: Option<Arc<dyn Peers>>,
    /// When to look at the memory next, in microseconds from the start.
    next_look: AtomicU64,
    seat: Option<Seat>,
}

struct Seat {
    seats: Arc<Seats>,
    /// Only the engine's own thread can wait for it, and not those that it starts.
    holder: std::thread::ThreadId,
    /// In microseconds from the start.
    end_of_turn: AtomicU64,
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.seats.give_back();
    }
}

impl Default for Limits {
    /// No limit of time, and three quarters of the memory that is free.
    fn default() -> Limits {
        Limits {
            start: Instant::now(),
            time: None,
            memory: free_memory().map_or(u64::MAX, |free| free / 4 * 3),
            interrupted: Arc::default(),
            on_progress: None,
            peers: None,
            next_look: AtomicU64::new(0),
            seat: None,
        }
    }
}

fn free_memory() -> Option<u64> {
    let ram = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let system = sysinfo::System::new_with_specifics(ram).ok()?;
    let container = system
        .cgroup_limits()
        .map(|limits| limits.total_memory.saturating_sub(limits.rss));
    Some(system.available_memory().min(container.unwrap_or(u64::MAX)))
}

impl Limits {
    /// In bytes, by the whole process.
    pub fn memory_in_use() -> u64 {
        memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem as u64)
    }

    pub fn elapsed(&self) -> Duration {
        self.start.elapsed()
    }

    /// Counts time that went by before these limits were made.
    pub fn backdate(&mut self, spent: Duration) {
        self.start -= spent;
    }

    /// The same limits for the calling thread, once it has one of the seats.
    pub(crate) fn seated(&self, seats: Arc<Seats>) -> Limits {
        seats.take();
        let end_of_turn = AtomicU64::new((self.elapsed() + TURN).as_micros() as u64);
        Limits {
            interrupted: self.interrupted.clone(),
            on_progress: self.on_progress.clone(),
            peers: self.peers.clone(),
            next_look: AtomicU64::new(0),
            seat: Some(Seat {
                seats,
                holder: std::thread::current().id(),
                end_of_turn,
            }),
            ..*self
        }
    }

    /// How many of the jobs other engines leave to this one.
    pub(crate) fn free_jobs(&self, jobs: usize) -> usize {
        let others = self.seat.as_ref().map_or(0, |seat| seat.seats.wanted() - 1);
        jobs.saturating_sub(others as usize).max(1)
    }

    /// Why there is no answer, as a clause.
    pub fn explain(&self, limit: &Limit) -> String {
        match limit {
            Limit::Time => format!(
                "the time limit of {} s was reached",
                self.time.unwrap_or_default().as_secs_f64()
            ),
            Limit::Memory => format!(
                "the memory limit of {} was reached",
                bytesize::ByteSize(self.memory)
            ),
            Limit::Interrupted => "the run was interrupted".to_owned(),
            Limit::Depth => "the depth limit was reached".to_owned(),
            Limit::Gap(reason) => reason.to_string(),
        }
    }
}

impl Monitor for Limits {
    fn poll(&self) -> Result<(), Limit> {
        let now = self.elapsed();
        if let Some(Seat {
            seats,
            holder,
            end_of_turn,
        }) = &self.seat
        {
            if now.as_micros() as u64 >= end_of_turn.load(Ordering::Relaxed)
                && *holder == std::thread::current().id()
            {
                seats.give_back();
                seats.take();
                end_of_turn.store(
                    (self.elapsed() + TURN).as_micros() as u64,
                    Ordering::Relaxed,
                );
            }
            if seats.is_dismissed() {
                return Err(Limit::Interrupted);
            }
        }
        if self.interrupted.load(Ordering::Relaxed) {
            return Err(Limit::Interrupted);
        }
        if self.time.is_some_and(|time| now >= time) {
            return Err(Limit::Time);
        }
        if now.as_micros() as u64 >= self.next_look.load(Ordering::Relaxed) {
            self.next_look.store(
                (now + MEMORY_INTERVAL).as_micros() as u64,
                Ordering::Relaxed,
            );
            self.may_allocate(0)?;
        }
        self.peers.iter().try_for_each(|peers| peers.check())
    }

    fn peers(&self) -> Option<&dyn Peers> {
        self.peers.as_deref()
    }

    fn progress(&self, statistics: &Statistics) {
        self.on_progress
            .iter()
            .for_each(|report| report(statistics));
    }

    fn may_allocate(&self, bytes: usize) -> Result<(), Limit> {
        if Limits::memory_in_use() + bytes as u64 > self.memory {
            Err(Limit::Memory)
        } else {
            Ok(())
        }
    }
}

/// A silent console for the replay of a trace that is in hand. It allows a little more time than
/// the search had, since a violation is worth more than a limit kept to the letter.
pub(crate) struct Grace<'a>(pub &'a Limits);

impl Console for Grace<'_> {
    fn interruption(&mut self) -> Option<String> {
        let is_late = |time: Duration| self.0.elapsed() > time + Duration::from_millis(500);
        let limit = self
            .0
            .poll()
            .err()
            .filter(|limit| *limit == Limit::Interrupted || self.0.time.is_some_and(is_late));
        limit.map(|limit| self.0.explain(&limit))
    }
}
