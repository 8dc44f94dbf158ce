//! The text at a position.

use codespan_reporting::files::Files;
use scoopc_ir::{Position, Sources};
use std::collections::HashMap;
use std::ops::Range;

pub(crate) struct Quoter<'s> {
    pub sources: &'s Sources,
    ids: HashMap<&'s str, usize>,
}

/// A line without its end.
pub(crate) struct Line<'s> {
    pub file: usize,
    /// In bytes, in the file.
    pub start: usize,
    pub text: &'s str,
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The length of the name that a text starts with, and of the members, indices and arguments after it.
fn operand_length(text: &str) -> usize {
    let mut rest = text.trim_start_matches(['*', '&', '+', '-', '!']);
    loop {
        rest = rest.trim_start_matches(is_in_name);
        if let Some(member) = rest.strip_prefix("->").or(rest.strip_prefix('.')) {
            rest = member;
        } else if rest.starts_with(['(', '[']) {
            let mut depth = 0;
            let close = rest.find(|character| {
                depth += i32::from(matches!(character, '(' | '['))
                    - i32::from(matches!(character, ')' | ']'));
                depth == 0
            });
            rest = close.map_or("", |close| &rest[close + 1..]);
        } else {
            return text.len() - rest.len();
        }
    }
}

impl Line<'_> {
    /// The bytes of the operand at a column: at least one character, unless the line is shorter.
    pub fn operand_at(&self, column: u32) -> Range<usize> {
        let Some((start, first)) = self
            .text
            .char_indices()
            .nth(column.saturating_sub(1) as usize)
        else {
            return self.text.len()..self.text.len();
        };
        start..start + operand_length(&self.text[start..]).max(first.len_utf8())
    }
}

impl<'s> Quoter<'s> {
    pub fn new(sources: &'s Sources) -> Quoter<'s> {
        let ids = (0..).map_while(|id| Some((&sources.get(id).ok()?.name()[..], id)));
        Quoter {
            sources,
            ids: ids.collect(),
        }
    }

    pub fn line(&self, file: &str, number: u32) -> Option<Line<'s>> {
        let file = *self.ids.get(file)?;
        let range = self
            .sources
            .line_range(file, number.checked_sub(1)? as usize)
            .ok();
        let range = range.filter(|range| !range.is_empty())?;
        let text = self.sources.get(file).ok()?.source()[range.clone()].trim_end();
        Some(Line {
            file,
            start: range.start,
            text,
        })
    }

    /// The column after the operand at the position.
    pub fn end_column(&self, position: &Position) -> u32 {
        let line = self.line(&position.file, position.line);
        let length = line.map_or(0, |line| {
            line.text[line.operand_at(position.column)].chars().count()
        });
        position.column.max(1) + length.max(1) as u32
    }
}
