//! Coverability of nets with transfers.
//!
//! [`decide`] is the engine. Its answers stand on [`evidence`], whose checks it has passed; they
//! use nothing of the engine but the tables in `index`. [`explicit`] serves bounded nets.

mod backward;
mod engine;
pub mod evidence;
pub mod explicit;
mod forward;
mod index;
mod prune;
mod reduce;
mod work_counter;

pub use engine::{Method, Options, Outcome, Statistics, decide};
