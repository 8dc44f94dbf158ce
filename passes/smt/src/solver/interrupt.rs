//! Stopping solvers from another thread.

use super::session::Canceller;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::ThreadId;
use std::time::Duration;

const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Stops, for good, all the solvers that were made with it or with a clone.
#[derive(Clone, Default)]
pub struct Interrupt {
    is_raised: Arc<AtomicBool>,
    /// The calls of Z3 that are under way, at most one for each thread.
    calls: Arc<Mutex<Vec<(ThreadId, Canceller)>>>,
}

impl Interrupt {
    /// Z3 misses this if it is just starting a query. [`Interrupt::watch`] therefore repeats it.
    pub fn raise(&self) {
        self.is_raised.store(true, Ordering::SeqCst);
        for (_, call) in self.calls().iter() {
            call.cancel();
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

    /// Makes [`Interrupt::raise`] cancel `call`. The canceller does not outlive this function.
    #[cfg(has_z3)]
    pub(super) fn during<T>(&self, canceller: Canceller, call: impl FnOnce() -> T) -> T {
        struct Registration<'i>(&'i Interrupt, ThreadId);

        impl Drop for Registration<'_> {
            fn drop(&mut self) {
                self.0.calls().retain(|(thread, _)| *thread != self.1);
            }
        }

        let registration = Registration(self, std::thread::current().id());
        self.calls().push((registration.1, canceller));
        call()
    }

    fn calls(&self) -> MutexGuard<'_, Vec<(ThreadId, Canceller)>> {
        self.calls.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
