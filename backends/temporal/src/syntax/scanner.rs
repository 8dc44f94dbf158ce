//! Reads tokens on demand, since an atom can hold raw text of the source language.

use super::{ParseError, Parsed};
use std::ops::Range;

/// The symbols of more than one character, each before its prefixes.
const SYMBOLS: [&str; 13] = [
    "<->", "->", "<>", "[]", "&&", "||", "<=", ">=", "==", "!=", "/=", "::", "/*",
];

pub struct Scanner<'a> {
    text: &'a str,
    /// The next token, which is empty at the end.
    token: Range<usize>,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Scanner<'a> {
        let mut scanner = Scanner { text, token: 0..0 };
        scanner.resume_at(text.len() - text.trim_start_matches('\u{feff}').len());
        scanner
    }

    pub fn peek(&self) -> &'a str {
        &self.text[self.range()]
    }

    /// The token after the next.
    pub fn peek_second(&self) -> &'a str {
        &self.text[token_at(self.text, self.token.end)]
    }

    pub fn range(&self) -> Range<usize> {
        self.token.clone()
    }

    pub fn advance(&mut self) {
        self.resume_at(self.token.end);
    }

    fn resume_at(&mut self, offset: usize) {
        self.token = token_at(self.text, offset);
    }

    pub fn eat(&mut self, spellings: &[&str]) -> bool {
        let found = spellings.contains(&self.peek());
        if found {
            self.advance();
        }
        found
    }

    pub fn error<T>(&self, message: impl Into<String>) -> Parsed<T> {
        let message = match self.peek() {
            "/*" => "this comment is not closed".to_owned(),
            _ => message.into(),
        };
        Err(ParseError {
            range: self.range(),
            message,
        })
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(&[token]) {
            return Ok(());
        }
        self.error(format!("expected `{token}`"))
    }

    pub fn at_name(&self) -> bool {
        self.peek()
            .starts_with(|c: char| c.is_alphabetic() || c == '_')
    }

    pub fn name(&mut self, what: &str) -> Parsed<&'a str> {
        if !self.at_name() {
            return self.error(format!("expected {what}"));
        }
        let name = self.peek();
        self.advance();
        Ok(name)
    }

    /// Reads a `{`, and the text up to the `}` that closes it.
    pub fn braced_text(&mut self) -> Parsed<&'a str> {
        let (start, mut depth) = (self.token.end, 1);
        let closes = |character| {
            depth += i32::from(character == '{') - i32::from(character == '}');
            depth == 0
        };
        match self.text[start..].split_once(closes) {
            None => self.error("the expression after this has no closing `}`"),
            Some((text, _)) if text.trim().is_empty() => {
                self.error("expected an expression after this")
            }
            Some((text, _)) => {
                self.resume_at(start + text.len() + 1);
                Ok(text.trim())
            }
        }
    }

    /// Reads a `:` and the Eiffel expression after it, up to a `)` that the expression did not open.
    pub fn source_expression(&mut self) -> Parsed<&'a str> {
        if self.peek() != ":" {
            return self.error("expected `:` and an expression");
        }
        let start = self.token.end;
        let Some(length) = balanced_length(&self.text[start..]) else {
            return self.error("the expression after this has no closing `)`");
        };
        self.resume_at(start + length);
        match self.text[start..start + length].trim() {
            "" => self.error("expected an expression"),
            expression => Ok(expression),
        }
    }
}

fn token_at(text: &str, offset: usize) -> Range<usize> {
    let mut rest = text[offset..].trim_start();
    while let Some(after) = after_comment(rest) {
        rest = after.trim_start();
    }
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    let length = match rest.chars().next() {
        None => 0,
        Some(first) if in_word(first) => rest.len() - rest.trim_start_matches(in_word).len(),
        Some(first) => {
            let symbol = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol));
            symbol.map_or(first.len_utf8(), |symbol| symbol.len())
        }
    };
    let start = text.len() - rest.len();
    start..start + length
}

fn after_comment(text: &str) -> Option<&str> {
    if text.starts_with("//") {
        return Some(text.trim_start_matches(|c| c != '\n'));
    }
    Some(text.strip_prefix("/*")?.split_once("*/")?.1)
}

fn balanced_length(text: &str) -> Option<usize> {
    let (mut depth, mut quote) = (0usize, None);
    let mut chars = text.char_indices();
    while let Some((at, character)) = chars.next() {
        match (quote, character) {
            (Some(_), '%') => drop(chars.next()),
            (Some(open), _) if character == open => quote = None,
            (None, '"' | '\'') => quote = Some(character),
            (None, '(') => depth += 1,
            (None, ')') if depth == 0 => return Some(at),
            (None, ')') => depth -= 1,
            _ => {}
        }
    }
    None
}
