//! The formats and rules of SV-COMP. `docs/sv-comp.md` describes them.

mod property;
mod task;
mod witness;

pub use property::{MEMORY_CLEANUP, MEMORY_SAFETY, Property};
pub use task::{Task, without_line_markers};
pub use witness::witness;
