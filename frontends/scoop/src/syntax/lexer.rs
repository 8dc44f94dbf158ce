//! From characters to tokens.

use super::token::{Lexeme, Token, Word};
use crate::error::{Pos, Result, bail};
use bumpalo::Bump;

pub struct Lexer<'a> {
    pub(super) arena: &'a Bump,
    pub(super) rest: &'a str,
    pub(super) pos: Pos,
}

/// Longest first where one starts another.
const SYMBOLS: [&str; 35] = [
    ":=", "?=", "..", "->", "<<", ">>", "<=", ">=", "/=", "/~", "//", "\\\\", ":", ";", ",", ".",
    "(", ")", "[", "]", "{", "}", "?", "!", "$", "=", "<", ">", "~", "+", "-", "*", "/", "^", "\\",
];

impl<'a> Lexer<'a> {
    pub fn new(arena: &'a Bump, text: &'a str, file: u32) -> Lexer<'a> {
        let pos = Pos {
            file,
            offset: 0,
            line: 1,
            column: 1,
        };
        Lexer {
            arena,
            rest: text,
            pos,
        }
    }

    /// All tokens, and the position of the end.
    pub fn tokens(mut self) -> Result<(Vec<Lexeme<'a>>, Pos)> {
        let mut lexemes = Vec::with_capacity(self.rest.len() / 6);
        loop {
            let previous_end = self.pos;
            self.skip_blanks();
            let Some(first) = self.peek() else {
                return Ok((lexemes, previous_end));
            };
            let (pos, start) = (self.pos, self.rest);
            let token = self.token(first)?;
            // A string is looked at later, since one in a note may have any bytes.
            if !matches!(token, Token::String(_)) {
                refuse_undecoded(&start[..start.len() - self.rest.len()], pos)?;
            }
            lexemes.push(Lexeme {
                token,
                pos,
                starts_line: pos.line != previous_end.line,
            });
        }
    }

    pub(super) fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub(super) fn advance(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        for byte in taken.bytes() {
            if byte == b'\n' {
                self.pos.line += 1;
                self.pos.column = 1;
            } else if byte & 0xC0 != 0x80 {
                self.pos.column += 1;
            }
        }
        self.pos.offset += bytes as u32;
        self.rest = rest;
        taken
    }

    pub(super) fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.advance(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()))
    }

    pub(super) fn eat(&mut self, prefix: &str) -> bool {
        let found = self.rest.starts_with(prefix);
        if found {
            self.advance(prefix.len());
        }
        found
    }

    fn skip_blanks(&mut self) {
        loop {
            self.take_while(|c| c.is_whitespace() || c == '\u{feff}');
            if !self.rest.starts_with("--") {
                return;
            }
            self.take_while(|c| c != '\n');
        }
    }

    fn token(&mut self, first: char) -> Result<Token<'a>> {
        match first {
            '"' => return self.string().map(Token::String),
            '\'' => return self.character().map(Token::Character),
            '0'..='9' => return self.number(),
            '.' if self.rest[1..].starts_with(|c: char| c.is_ascii_digit()) => {
                return self.number();
            }
            '∀' | '∃' | '¦' | '⟳' | '⟲' => {
                return Ok(symbol(self.advance(first.len_utf8())));
            }
            _ if first.is_alphabetic() => return Ok(self.word()),
            _ if "@#|&".contains(first) || !first.is_ascii() => return Ok(self.free_operator()),
            _ => {}
        }
        match SYMBOLS.iter().find(|text| self.rest.starts_with(**text)) {
            Some(text) => Ok(symbol(self.advance(text.len()))),
            None => bail!(self.pos, "unexpected character {first:?}"),
        }
    }

    fn word(&mut self) -> Token<'a> {
        let mut text = self.take_while(|c| c.is_alphanumeric() || c == '_');
        if text.chars().any(char::is_uppercase) {
            text = self.arena.alloc_str(&text.to_lowercase());
        }
        match text {
            "and" | "or" | "xor" | "implies" => Token::Operator(text),
            "not" => Token::Unary(text),
            _ => Word::from_text(text).map_or(Token::Identifier(text), Token::Word),
        }
    }

    fn free_operator(&mut self) -> Token<'a> {
        let continues = |&(index, c): &(usize, char)| {
            let symbolic = !c.is_ascii() && !c.is_alphanumeric() && !c.is_whitespace();
            index == 0
                || !self.rest[index..].starts_with("--")
                    && ("@#|&<>=+-*/\\^~.".contains(c) || symbolic && !"∀∃¦⟳⟲".contains(c))
        };
        let end = self.rest.char_indices().find(|item| !continues(item));
        let text = self.advance(end.map_or(self.rest.len(), |(index, _)| index));
        match canonical_operator(text) {
            "not" => Token::Unary("not"),
            operator => Token::Operator(operator),
        }
    }
}

fn symbol(text: &str) -> Token<'_> {
    Word::from_text(text).map_or(Token::Operator(text), Token::Word)
}

/// The ASCII spelling of a standard operator.
pub fn canonical_operator(operator: &str) -> &str {
    match operator {
        "¬" => "not",
        "∧" => "and",
        "∨" => "or",
        "∧…" => "and then",
        "∨…" => "or else",
        "⊻" => "xor",
        "⇒" => "implies",
        "≤" => "<=",
        "≥" => ">=",
        "≠" => "/=",
        "≁" => "/~",
        "−" => "-",
        "×" => "*",
        "÷" => "/",
        _ => operator,
    }
}

/// Decoding has replaced the bytes that are not UTF-8, so two texts that differ in them are equal.
pub fn refuse_undecoded(text: &str, pos: Pos) -> Result<()> {
    if text.contains(char::REPLACEMENT_CHARACTER) {
        bail!(
            pos,
            "this is not valid UTF-8: convert the file to that encoding"
        );
    }
    Ok(())
}
