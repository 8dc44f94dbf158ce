//! The engines that prove programs with Z3, on a flat model of their threads.
//!
//! [`PredicateAbstraction`] proves for any number of threads, and [`TraceAbstraction`] for a fixed
//! number. [`CounterAbstraction`] proves freedom from deadlock. Each has a certificate that is checked against whichever program it is given with.

mod deadlock;
mod engine;
mod export;
mod predicates;
mod question;
mod traces;
mod witness;

pub use deadlock::CounterAbstraction;
pub use engine::Symbolic;
pub use export::{ExportOptions, export};
pub use predicates::{PredicateAbstraction, Predicates};
pub use scoopc_flat::KINDS;
pub use scoopc_tar::{Layer, Options as Strategy, Order};
pub use traces::TraceAbstraction;
