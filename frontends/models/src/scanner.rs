//! The tokens that the text formats share.

use crate::{Error, NOT_UTF8, Result};
use scoopc_ir::net::{Count, MAX_COUNT};
use std::borrow::Cow;

/// It always rests at the start of a token, past blanks and `#` comments.
#[derive(Clone)]
pub struct Scanner<'t> {
    text: &'t str,
    position: usize,
    /// Where the last token ended.
    end: usize,
    pub line: u32,
    /// Whether line breaks are tokens rather than blanks.
    keeps_lines: bool,
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str, keeps_lines: bool) -> Scanner<'t> {
        let mut scanner = Scanner {
            text,
            position: 0,
            end: 0,
            line: 1,
            keeps_lines,
        };
        scanner.advance(0);
        scanner
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn rest(&self) -> &'t str {
        &self.text[self.position..]
    }

    #[inline]
    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.position).copied()
    }

    #[inline]
    fn advance(&mut self, length: usize) {
        self.position += length;
        self.end = self.position;
        while let Some(byte) = self.peek() {
            self.position += match byte {
                b' ' | b'\t' => 1,
                b'$'..=b'~' => return,
                _ => match self.rare_blank(byte) {
                    0 => return,
                    length => length,
                },
            };
        }
    }

    /// The length of the comment, line break or unusual blank that is next.
    fn rare_blank(&mut self, byte: u8) -> usize {
        let rest = self.rest();
        match byte {
            b'#' => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            b'\r' if rest.starts_with("\r\n") => 1,
            b'\n' | b'\r' if self.keeps_lines => 0,
            b'\n' | b'\r' => {
                self.line += 1;
                1
            }
            _ => rest
                .chars()
                .next()
                .filter(|&c| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{1a}' | '\0'))
                .map_or(0, char::len_utf8),
        }
    }

    /// Whether the next token is the first of its line.
    pub fn starts_line(&self) -> bool {
        self.end == 0 || self.text[self.end..self.position].contains(['\n', '\r'])
    }

    pub fn is_done(&self) -> bool {
        self.peek().is_none()
    }

    #[inline]
    pub fn at_line_end(&self) -> bool {
        matches!(self.peek(), None | Some(b'\n' | b'\r'))
    }

    /// Skips empty lines, and tells whether anything follows them.
    #[inline]
    pub fn next_line(&mut self) -> bool {
        while matches!(self.peek(), Some(b'\n' | b'\r')) {
            self.line += 1;
            self.advance(1);
        }
        !self.is_done()
    }

    #[inline]
    pub fn eat(&mut self, symbol: &str) -> bool {
        let is_next = self.text.as_bytes()[self.position..].starts_with(symbol.as_bytes());
        if is_next {
            self.advance(symbol.len());
        }
        is_next
    }

    pub fn expect(&mut self, symbol: &str) -> Result<()> {
        if self.eat(symbol) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{symbol}`")))
        }
    }

    pub fn expect_end(&self) -> Result<()> {
        if self.at_line_end() {
            Ok(())
        } else {
            Err(self.expected("nothing more"))
        }
    }

    pub fn expected(&self, what: &str) -> Error {
        let length = self.rest().chars().next().map_or(0, char::len_utf8);
        let length = length.max(self.peek_word().len());
        let range = self.position..self.position + length;
        if self.rest().starts_with(char::REPLACEMENT_CHARACTER) {
            return Error::new(range, NOT_UTF8);
        }
        Error::new(range, format!("expected {what}"))
    }

    /// An error about the tokens from `start` to here.
    pub fn error_since(&self, start: usize, message: impl Into<String>) -> Error {
        Error::new(start..self.end.max(start), message)
    }

    #[inline]
    fn run_of(&self, belongs: impl Fn(u8) -> bool) -> &'t str {
        let rest = self.rest();
        &rest[..rest.bytes().position(|b| !belongs(b)).unwrap_or(rest.len())]
    }

    /// The letters, digits and underscores that are next.
    #[inline]
    pub fn peek_word(&self) -> &'t str {
        self.run_of(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    }

    #[inline]
    pub fn word(&mut self) -> &'t str {
        let word = self.peek_word();
        self.advance(word.len());
        word
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.peek_word() == word && self.eat(word)
    }

    #[inline]
    pub fn at_digit(&self) -> bool {
        self.peek().is_some_and(|byte| byte.is_ascii_digit())
    }

    #[inline]
    pub fn number(&mut self) -> Result<Count> {
        self.scaled_number(&[])
    }

    /// A number that may end in one of the `suffixes`, which multiplies it.
    #[inline]
    pub fn scaled_number(&mut self, suffixes: &[(u8, u64)]) -> Result<Count> {
        let (start, bytes) = (self.position, &self.text.as_bytes()[self.position..]);
        let (mut value, mut length) = (0u64, 0);
        while let Some(digit @ b'0'..=b'9') = bytes.get(length) {
            value = (value * 10 + u64::from(digit - b'0')).min(1 << 32);
            length += 1;
        }
        if length == 0 {
            return Err(self.expected("a number"));
        }
        if let Some((_, factor)) = suffixes
            .iter()
            .find(|(suffix, _)| bytes.get(length) == Some(suffix))
        {
            (value, length) = (value * factor, length + 1);
        }
        self.advance(length);
        if value <= MAX_COUNT.into() {
            Ok(value as Count)
        } else {
            Err(self.error_since(start, format!("numbers are limited to {MAX_COUNT}")))
        }
    }

    /// Any text in braces, as Tina writes it, or a run of letters, digits and `others`.
    pub fn name(&mut self, others: &[u8]) -> Result<Cow<'t, str>> {
        if self.peek() != Some(b'{') {
            let name = self.run_of(|b| b.is_ascii_alphanumeric() || others.contains(&b));
            if name.is_empty() {
                return Err(self.expected("a name"));
            }
            self.advance(name.len());
            return Ok(name.into());
        }
        let mut name = String::new();
        let mut characters = self.rest().char_indices().skip(1);
        while let Some((offset, character)) = characters.next() {
            match character {
                '}' if name.contains(char::REPLACEMENT_CHARACTER) => {
                    return Err(Error::new(
                        self.position..self.position + offset + 1,
                        NOT_UTF8,
                    ));
                }
                '}' => {
                    self.line += name.matches('\n').count() as u32;
                    self.advance(offset + 1);
                    return Ok(name.into());
                }
                '\\' => match characters.next() {
                    Some((_, escaped @ ('{' | '}' | '\\'))) => name.push(escaped),
                    Some((_, other)) => name.extend(['\\', other]),
                    None => break,
                },
                _ => name.push(character),
            }
        }
        Err(self.expected("a `}` to close this name"))
    }
}
