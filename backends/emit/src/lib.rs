//! Writes programs in the formats of other tools.

mod dot;
pub mod net;
mod prs;

pub use dot::{dot, dot_string};
pub use prs::prs;
