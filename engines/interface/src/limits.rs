//! Limits of time and memory, and interruption.

use crate::slots::{Prospect, Ticket};
use crate::{Progress, Reason};
use scoopc_search::{Limit, Monitor, Peers, Statistics};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use sysinfo::{MemoryRefreshKind, RefreshKind};

/// Asking the system for the memory in use costs microseconds, so polls do it this often.
const MEMORY_INTERVAL: Duration = Duration::from_millis(5);

type Listener = Arc<dyn Fn(&Statistics) + Send + Sync>;

/// A clone has the same start, and is interrupted with the original.
#[derive(Clone)]
pub struct Limits {
    start: Instant,
    pub time: Option<Duration>,
    /// In bytes, for the whole process.
    pub memory: u64,
    /// Set this to stop.
    pub interrupted: Arc<AtomicBool>,
    pub on_progress: Option<Listener>,
    progress: Arc<Mutex<Progress>>,
    /// The processes that searches of states are spread over.
    pub peers: Option<Arc<dyn Peers>>,
    /// The bytes of address space at which to stop, short of what the system allows.
    address_space: u64,
    /// When to look at the memory next, in microseconds from the start.
    next_look: Arc<AtomicU64>,
    ticket: Option<Arc<Ticket>>,
}

impl Default for Limits {
    /// No limit of time, and three quarters of the memory that is free.
    fn default() -> Limits {
        let allowed = Limits::address_space_limit().unwrap_or(u64::MAX);
        Limits {
            start: Instant::now(),
            time: None,
            memory: free_memory().unwrap_or(u64::MAX).min(allowed) / 4 * 3,
            interrupted: Arc::default(),
            on_progress: None,
            progress: Arc::default(),
            peers: None,
            address_space: allowed / 10 * 9,
            next_look: Arc::default(),
            ticket: None,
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
    /// In bytes, if `ulimit -v` has set one.
    pub fn address_space_limit() -> Option<u64> {
        #[cfg(unix)]
        return rustix::process::getrlimit(rustix::process::Resource::As).current;
        #[cfg(not(unix))]
        None
    }

    /// The size for a stack that should have `wanted` bytes. A stack takes address space even where
    /// it is not used.
    pub fn stack_bytes(wanted: usize) -> usize {
        Limits::address_space_limit().map_or(wanted, |limit| wanted.min((limit / 16) as usize))
    }

    /// In bytes, by the whole process.
    pub fn memory_in_use() -> u64 {
        memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem as u64)
    }

    /// That of the check under these limits, or under any clone of them.
    pub fn progress_so_far(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn elapsed(&self) -> Duration {
        self.start.elapsed()
    }

    /// The same limits, which also end after so much more time.
    pub fn for_at_most(&self, more: Duration) -> Limits {
        let end = self.elapsed() + more;
        Limits {
            time: Some(self.time.map_or(end, |time| time.min(end))),
            ..self.clone()
        }
    }

    /// The same limits, for an engine that shares the jobs with others.
    pub(crate) fn with_ticket(&self, ticket: Ticket) -> Limits {
        Limits {
            ticket: Some(Arc::new(ticket)),
            next_look: Arc::default(),
            ..self.clone()
        }
    }

    /// Says how likely the engine now is to give the answer. That sets its share of the time, if
    /// it has to share.
    pub fn set_prospect(&self, prospect: Prospect) {
        if let Some(ticket) = &self.ticket {
            tracing::info!(?prospect);
            ticket.set_prospect(prospect);
        }
    }

    /// How many of the jobs other engines leave to this one.
    pub fn free_jobs(&self, jobs: usize) -> usize {
        let rivals = self.ticket.as_ref().map_or(0, |ticket| ticket.rivals());
        jobs.saturating_sub(rivals).max(1)
    }

    /// Why a search under these limits has stopped.
    pub fn reason(&self, limit: &Limit) -> Reason {
        match limit {
            Limit::Time => Reason::Time(self.time.unwrap_or_default()),
            Limit::Memory => Reason::Memory(self.memory),
            Limit::Interrupted => Reason::Interrupted,
            Limit::Depth => Reason::Depth,
            Limit::Sampled(clause) => Reason::Sampled(clause.to_string()),
            Limit::Unsupported(clause) if self.peers.iter().any(|peers| peers.check().is_err()) => {
                Reason::Cluster(clause.to_string())
            }
            Limit::Unsupported(clause) => Reason::Unsupported(clause.to_string()),
        }
    }
}

impl Monitor for Limits {
    fn poll(&self) -> Result<(), Limit> {
        if let Some(ticket) = &self.ticket {
            ticket.give_way();
            if ticket.is_dismissed() {
                return Err(Limit::Interrupted);
            }
        }
        if self.interrupted.load(Ordering::Relaxed) {
            return Err(Limit::Interrupted);
        }
        let now = self.elapsed();
        if self.time.is_some_and(|time| now >= time) {
            return Err(Limit::Time);
        }
        if now.as_micros() as u64 >= self.next_look.load(Ordering::Relaxed) {
            let next = (now + MEMORY_INTERVAL).as_micros() as u64;
            self.next_look.store(next, Ordering::Relaxed);
            self.may_allocate(0)?;
        }
        self.peers.iter().try_for_each(|peers| peers.check())
    }

    fn cap_reached(&self, limit: u64, what: &str) {
        scoopc_ir::cap_reached(limit, what);
    }

    fn peers(&self) -> Option<&dyn Peers> {
        self.peers.as_deref()
    }

    fn progress(&self, statistics: &Statistics) {
        if let Some(report) = &self.on_progress {
            report(statistics);
        }
    }

    fn may_allocate(&self, bytes: usize) -> Result<(), Limit> {
        let exceeds = |used: usize, limit: u64| used.saturating_add(bytes) as u64 > limit;
        match memory_stats::memory_stats() {
            Some(used)
                if exceeds(used.physical_mem, self.memory)
                    || exceeds(used.virtual_mem, self.address_space) =>
            {
                Err(Limit::Memory)
            }
            _ => Ok(()),
        }
    }
}
