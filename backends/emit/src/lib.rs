//! Writes programs in the formats of other tools.

mod dot;

pub use dot::{dot, dot_string};
