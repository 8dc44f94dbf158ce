//! Nets: their engines, their evidence, and what a report says of them.

mod contest;
mod coverability;
mod explicit;
mod inquiry;
mod reach;
mod replay;
mod stored;
mod temporal;

pub use contest::answer_formulas;
pub use coverability::Coverability;
pub use explicit::{MarkingSearch, explore};
pub use inquiry::{Answer, decide};
pub use reach::{StateEquation, StubbornSearch};
pub use replay::{describe, replay, shown_by_run};
pub use temporal::with_model;
