//! Explicit-state search, for anything that implements [`TransitionSystem`].
//!
//! [`Checker`] looks for faults and deadlocks, and finds its reductions by itself.
//! [`StateGraph`] numbers states on demand, for temporal logic and for checkers of your own:
//! `examples/own_checker.rs` has one.

mod breadth;
mod checker;
mod graph;
mod outcome;
mod path;
mod random_runs;
mod reduce;
mod shorten;
mod space;
mod spread;
mod strings;
mod system;
mod view;
mod waits;
mod workers;

pub use checker::{Checker, Options};
pub use graph::{Edge, Preserve, StateGraph, StateId};
pub use outcome::{Limit, Monitor, Outcome, Rejection, Statistics, Trace, Violation};
pub use reduce::Reduce;
pub use spread::{Codec, Peers, Post, Share, sweep};
pub use strings::Strings;
pub use system::{Activity, Component, Effect, Link, Move, Moves, Role, Slot, TransitionSystem};
pub use view::View;
