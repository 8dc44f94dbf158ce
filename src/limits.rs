//! Limits of time and memory, and interruption.

use scoopc_machine::Console;
use scoopc_search::{Limit, Monitor, Statistics};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};
use sysinfo::{MemoryRefreshKind, RefreshKind};

/// Asking the system for the memory in use costs microseconds, so polls do it this often.
const MEMORY_INTERVAL: Duration = Duration::from_millis(5);

type Progress = Box<dyn Fn(&Statistics) + Send + Sync>;

pub struct Limits {
    start: Instant,
    pub time: Option<Duration>,
    /// In bytes, for the whole process.
    pub memory: u64,
    /// Set this to stop.
    pub interrupted: Arc<AtomicBool>,
    pub on_progress: Option<Progress>,
    /// When to look at the memory next, in microseconds from the start.
    next_look: AtomicU64,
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
            next_look: AtomicU64::new(0),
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
    pub fn elapsed(&self) -> Duration {
        self.start.elapsed()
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
        Ok(())
    }

    fn progress(&self, statistics: &Statistics) {
        self.on_progress
            .iter()
            .for_each(|report| report(statistics));
    }

    fn may_allocate(&self, bytes: usize) -> Result<(), Limit> {
        let used = memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem);
        if (used + bytes) as u64 > self.memory {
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
