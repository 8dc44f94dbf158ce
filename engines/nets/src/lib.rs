//! Nets: their engines, their evidence, and what a report says of them.

mod coverability;
mod explicit;
mod replay;
mod stored;
mod temporal;

pub use coverability::Coverability;
pub use explicit::{MarkingSearch, explore};
pub use replay::{describe, replay, shown_by_run};
pub use temporal::with_model;
