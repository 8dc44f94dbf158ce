//! Parses formulas and never claims.

mod atoms;
mod formulas;
mod never_claim;
mod operators;
mod scanner;

pub use atoms::parse_atom;
pub use formulas::{Logic, parse_formula};
pub use never_claim::parse_never_claim;

use std::{fmt, ops::Range};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    /// In bytes of the text that was parsed.
    pub range: Range<usize>,
    pub message: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ParseError {}

type Parsed<T> = Result<T, ParseError>;
