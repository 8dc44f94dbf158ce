//! Stopping solvers from another thread.

use super::context::Remote;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Stops, for good, all the solvers that were made with it or with a clone.
#[derive(Clone, Default)]
pub struct Interrupt {
    is_raised: Arc<AtomicBool>,
    contexts: Arc<Mutex<Vec<Remote>>>,
}

impl Interrupt {
    /// Z3 misses this if it is just starting a query. [`Interrupt::watch`] therefore repeats it.
    pub fn raise(&self) {
        self.is_raised.store(true, Ordering::SeqCst);
        if let Ok(mut contexts) = self.contexts.lock() {
            contexts.retain(Remote::interrupt);
        }
    }

    pub fn is_raised(&self) -> bool {
        self.is_raised.load(Ordering::SeqCst)
    }

    /// Runs `work`, and raises its interrupt once `should_stop`, which another thread polls.
    pub fn watch<T>(should_stop: impl Fn() -> bool + Send, work: impl FnOnce(&Self) -> T) -> T {
        let interrupt = &Interrupt::default();
        std::thread::scope(|scope| {
            let (_working, ended) = mpsc::channel::<()>();
            scope.spawn(move || {
                while ended.recv_timeout(POLL_INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
                    if interrupt.is_raised() || should_stop() {
                        interrupt.raise();
                    }
                }
            });
            work(interrupt)
        })
    }

    pub(super) fn register(&self, remote: Remote) {
        if let Ok(mut contexts) = self.contexts.lock() {
            contexts.push(remote);
        }
    }
}
