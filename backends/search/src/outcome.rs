//! How a search ends, and how it is watched.

use crate::{Peers, Slot, TransitionSystem};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Statistics {
    pub states: u64,
    pub transitions: u64,
    pub final_states: u64,
    /// Every state within this many steps of the start has been stored.
    pub depth: u64,
    pub random_runs: u64,
    pub partial_order: bool,
    pub symmetry: bool,
}

/// Why a search proved nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Limit {
    Time,
    Memory,
    Interrupted,
    Depth,
    /// A move with [`crate::Effect::Unsupported`] is reachable.
    Unsupported(Arc<str>),
    /// A move with [`crate::Effect::Sampled`] is reachable.
    Sampled(Arc<str>),
}

/// Why evidence was not accepted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rejection {
    /// It cannot be read, or is about another sort of input.
    Malformed(String),
    Wrong(String),
    Unfinished(Limit),
}

impl Rejection {
    /// Why an engine gives no answer when its own evidence is not accepted.
    pub fn into_limit(self) -> Limit {
        match self {
            Rejection::Unfinished(limit) => limit,
            Rejection::Malformed(fault) | Rejection::Wrong(fault) => Limit::Unsupported(
                format!("internal error: the evidence does not stand: {fault}").into(),
            ),
        }
    }
}

impl From<Limit> for Rejection {
    fn from(limit: Limit) -> Rejection {
        Rejection::Unfinished(limit)
    }
}

/// Receives progress and enforces limits. `()` does neither.
pub trait Monitor: Sync {
    /// Called often, so it should be cheap.
    fn poll(&self) -> Result<(), Limit> {
        Ok(())
    }

    fn progress(&self, _statistics: &Statistics) {}

    /// The search has done without a reduction or a shorter trace, since it allows at most `limit` of
    /// `what`.
    fn cap_reached(&self, _limit: u64, _what: &str) {}

    /// Called before a large allocation.
    fn may_allocate(&self, _bytes: usize) -> Result<(), Limit> {
        Ok(())
    }

    /// The processes that a [`Checker`](crate::Checker) shares its search with. All must make the
    /// same calls, one at a time.
    fn peers(&self) -> Option<&dyn Peers> {
        None
    }
}

impl Monitor for () {}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Violation<Fault> {
    /// The last move of the trace has this fault.
    Fault(Fault),
    /// After the trace, these components never progress again.
    Deadlock(Vec<Slot>),
}

/// The labels along a run. A component keeps its slot for as long as it lives.
pub struct Trace<S: TransitionSystem> {
    pub labels: Vec<S::Label>,
    pub violation: Violation<S::Fault>,
}

pub enum Outcome<S: TransitionSystem> {
    /// No violation is reachable.
    Exhausted,
    Violated(Trace<S>),
    Incomplete(Limit),
}
