//! The text form of terms: C's expressions over the integers.
//!
//! `x@2` is a [copy](crate::Terms::copy) of `x`, and `x'` is `x@1`. A name that is no identifier
//! goes in backquotes. The functions are `div`, `mod` (both Euclidean), `min`, `max`, `store`,
//! `fill`, and `and32`, `or8`, `xor64` and their like.

mod listing;
mod parse;
mod print;
mod tokens;

pub use listing::Listing;

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub message: String,
    /// In bytes.
    pub range: Range<usize>,
}

const BIT_OPS: [(&str, crate::BitOp); 3] = [
    ("and", crate::BitOp::And),
    ("or", crate::BitOp::Or),
    ("xor", crate::BitOp::Xor),
];

fn starts_name(character: char) -> bool {
    character.is_alphabetic() || matches!(character, '_' | '$')
}

/// The length of the name at the start of a text. It may have parts, joined by `.` or `::`.
fn name_length(text: &str) -> usize {
    let mut rest = text;
    while rest.starts_with(starts_name) {
        rest = rest.trim_start_matches(|c: char| starts_name(c) || c.is_ascii_digit() || c == '#');
        let next_part = rest.strip_prefix('.').or(rest.strip_prefix("::"));
        rest = next_part
            .filter(|part| part.starts_with(starts_name))
            .unwrap_or(rest);
    }
    text.len() - rest.len()
}
