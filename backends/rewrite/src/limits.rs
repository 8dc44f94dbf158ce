//! Looks at the limits from inside one step, whose matching or labelling can take any time.

use scoopc_search::{Limit, Monitor};
use std::sync::{Arc, OnceLock};

/// The candidates that are tried between two polls.
const INTERVAL: usize = 1 << 14;

#[derive(Clone, Default)]
pub struct LimitPoller {
    monitor: Option<Arc<dyn Monitor + Send>>,
    /// Shared among clones. No answer stands once it is set.
    reached: Arc<OnceLock<Limit>>,
    spent: usize,
}

impl LimitPoller {
    pub fn new(monitor: Arc<dyn Monitor + Send>) -> LimitPoller {
        LimitPoller {
            monitor: Some(monitor),
            ..LimitPoller::default()
        }
    }

    /// Counts some work, and tells whether to cut the rest short.
    #[inline]
    pub fn is_over(&mut self, work: usize) -> bool {
        self.spent = self.spent.saturating_add(work);
        self.spent >= INTERVAL && self.poll(|monitor| monitor.poll())
    }

    /// Whether there is no room for so many bytes more.
    #[inline]
    pub fn lacks_memory(&mut self, bytes: usize) -> bool {
        bytes >= 1 << 20 && self.poll(|monitor| monitor.may_allocate(bytes))
    }

    #[cold]
    fn poll(&mut self, ask: impl FnOnce(&dyn Monitor) -> Result<(), Limit>) -> bool {
        if let (Some(monitor), None) = (&self.monitor, self.reached.get())
            && let Err(limit) = ask(&**monitor)
        {
            self.reached.get_or_init(|| limit);
        }
        let is_over = self.reached.get().is_some();
        self.spent = if is_over { INTERVAL } else { 0 };
        is_over
    }

    pub fn check(&self) -> Result<(), Limit> {
        self.reached.get().cloned().map_or(Ok(()), Err)
    }
}
