//! Readers of nets and process rewrite systems. Each takes a text, and gives its model or a
//! located error.

mod builder;
pub mod conditions;
pub mod constraints;
pub mod contest;
pub mod mdrp;
pub mod mist;
mod names;
pub mod pnml;
pub mod prs;
mod scanner;
pub mod tina;
mod xml;

use scoopc_ir::Diagnostic;
use std::ops::Range;

/// The most places that a net may declare.
pub const MAX_PLACES: u32 = 1 << 24;

/// Decoding has replaced such bytes, so two names that differ in them would be one.
const NOT_UTF8: &str = "this name is not valid UTF-8: convert the file to that encoding";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The bytes of the text that are at fault.
    pub range: Range<usize>,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    fn new(range: Range<usize>, message: impl Into<String>) -> Error {
        let message = message.into();
        Error { range, message }
    }

    /// `file` is the number of the text among the sources.
    pub fn in_file(self, file: usize) -> Diagnostic {
        let label = scoopc_ir::Label::primary(file, self.range);
        let diagnostic = Diagnostic::error().with_message(self.message);
        diagnostic.with_label(label)
    }
}
