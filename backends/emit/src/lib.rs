//! Writes programs in the formats of other tools.

mod dot;
pub mod net;

pub use dot::{dot, dot_string};
