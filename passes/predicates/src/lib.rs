//! Predicate abstraction for any number of threads, after Kaiser, Kroening and Wahl, "Lost in
//! Abstraction: Monotonicity in Multi-threaded Programs" (CONCUR 2014).
//!
//! An abstract state is a valuation of the shared predicates, and for each thread a location and
//! a valuation of the other predicates. An [`Explorer`] finds the reachable ones and makes a
//! [`Table`], which can be [checked](Table::check) and turned into a [net](Table::net). From a
//! spurious path, a [`Learner`] gets more predicates.

mod check;
mod explore;
mod file;
mod learn;
mod moves;
mod net;
mod short_paths;
mod table;
mod vocabulary;

pub use explore::Explorer;
pub use file::parse_predicates;
pub use learn::Learner;
pub use moves::Cache;
pub use net::AbstractNet;
pub use table::{Bits, Effect, Local, Move, State, Table};
pub use vocabulary::{Class, MAX_PREDICATES, Vocabulary};
