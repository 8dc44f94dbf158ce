//! Caps: scoopc's own bounds on sizes and effort, past which an analysis gets coarser or gives up.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

thread_local! {
    static COLLECTING: RefCell<Option<Caps>> = const { RefCell::new(None) };
}

/// Says that a cap was reached. `--verbose` shows that, and a report of `unknown` names it. `what`
/// follows the limit in a clause, as in "at most 32 turns are unrolled".
pub fn cap_reached(limit: impl std::fmt::Display, what: &str) {
    let clause = format!("at most {limit} {what}");
    let caps = Caps::current();
    let mut clauses = caps.clauses();
    if !clauses.contains(&clause) {
        tracing::info!(target: "scoopc::cap", "{clause}");
        clauses.push(clause);
    }
}

/// The caps that some work has reached. Clones share them.
#[derive(Clone, Default)]
pub struct Caps(Arc<Mutex<Vec<String>>>);

impl Caps {
    /// Those that this thread collects into, or else new ones.
    pub fn current() -> Caps {
        COLLECTING.with_borrow(Option::clone).unwrap_or_default()
    }

    /// Adds the caps that this thread reaches during `work`.
    pub fn collect<T>(&self, work: impl FnOnce() -> T) -> T {
        struct Restore(Option<Caps>);

        impl Drop for Restore {
            fn drop(&mut self) {
                COLLECTING.set(self.0.take());
            }
        }

        let _restore = Restore(COLLECTING.replace(Some(self.clone())));
        work()
    }

    /// A clause for each, without repeats.
    pub fn reached(&self) -> Vec<String> {
        self.clauses().clone()
    }

    fn clauses(&self) -> MutexGuard<'_, Vec<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
