//! Splits preprocessed text into tokens, and follows its line markers.

use super::token::{Class, OPEN_MP, Token, classify};
use crate::error::{Fault, Result};
use scoopc_ir::{FileId, Span};

const MAX_BRACKET_NESTING: usize = 1000;
pub const LONG_MARKS: [&str; 22] = [
    "...", "<<=", ">>=", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=",
    "-=", "*=", "/=", "%=", "&=", "|=", "^=",
];

struct Lexer<'a, 'f> {
    text: &'a str,
    at: usize,
    /// The place of `text[counted]`. Columns are counted only when a token needs them.
    span: Span,
    counted: usize,
    packings: Vec<u8>,
    file_named: &'f mut dyn FnMut(&str) -> FileId,
}

pub fn tokenize<'a>(
    text: &'a str,
    file: FileId,
    file_named: &mut dyn FnMut(&str) -> FileId,
) -> Result<Vec<Token<'a>>> {
    let span = Span {
        file,
        line: 1,
        column: 1,
    };
    let mut lexer = Lexer {
        text,
        at: 0,
        span,
        counted: 0,
        packings: vec![0],
        file_named,
    };
    let (mut tokens, mut open) = (Vec::<Token>::with_capacity(text.len() / 5), Vec::new());
    while let Some(token) = lexer.next()? {
        let closed = open.last().copied().filter(|_| token.text == "]");
        match token.text {
            // Outside functions a directive only serves those inside.
            OPEN_MP
                if open
                    .last()
                    .is_none_or(|&start: &usize| tokens[start].text != "{") =>
            {
                continue;
            }
            "(" | "[" | "{" if open.len() == MAX_BRACKET_NESTING => {
                return Err(Fault::error(
                    token.span,
                    format!("brackets nest at most {MAX_BRACKET_NESTING} deep"),
                ));
            }
            "(" | "[" | "{" => open.push(tokens.len()),
            ")" | "]" | "}" => {
                let fits = |&start: &usize| {
                    matches!(
                        (tokens[start].text, token.text),
                        ("(", ")") | ("[", "]") | ("{", "}")
                    )
                };
                let start = open.pop().filter(fits);
                let start = start.ok_or_else(|| {
                    Fault::error(
                        token.span,
                        format!("this `{}` does not match the last open bracket", token.text),
                    )
                })?;
                tokens[start].extent = (tokens.len() + 1 - start) as u32;
            }
            _ => {}
        }
        tokens.push(token);
        if let Some(start) =
            closed.filter(|&start| tokens[start].text == "[" && tokens[start + 1].text == "[")
        {
            let attribute = tokens.split_off(start);
            let follows_brace = tokens.last().is_some_and(|it| it.text == "}");
            tokens.extend(super::c23::as_gnu_attribute(&attribute, follows_brace));
        }
    }
    match open.pop().map(|start| tokens[start]) {
        Some(token) => Err(Fault::error(
            token.span,
            format!("this `{}` is never closed", token.text),
        )),
        None => {
            super::c23::respell(&mut tokens);
            Ok(tokens)
        }
    }
}

pub fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

impl<'a> Lexer<'a, '_> {
    fn place(&mut self) -> Span {
        for &byte in &self.text.as_bytes()[self.counted..self.at] {
            match byte {
                b'\n' => (self.span.line, self.span.column) = (self.span.line.wrapping_add(1), 1),
                0x80..0xc0 => {}
                _ => self.span.column += 1,
            }
        }
        self.counted = self.at;
        self.span
    }

    fn next(&mut self) -> Result<Option<Token<'a>>> {
        loop {
            let rest = &self.text[self.at..];
            let line = || rest.find('\n').unwrap_or(rest.len());
            self.at += match rest.as_bytes() {
                [] => return Ok(None),
                [b' ' | b'\t'..=b'\r', ..] => 1,
                [b'/', b'/', ..] => line(),
                [b'/', b'*', ..] => match rest[2..].find("*/") {
                    Some(length) => length + 4,
                    None => return Err(Fault::error(self.place(), "this comment is never closed")),
                },
                [b'#', ..]
                    if rest[1..line()]
                        .split_whitespace()
                        .take(2)
                        .eq(["pragma", "omp"]) =>
                {
                    let span = self.place();
                    self.at += line();
                    return Ok(Some(Token {
                        text: OPEN_MP,
                        class: Class::Keyword,
                        span,
                        extent: 1,
                        packing: 0,
                    }));
                }
                [b'#', ..] => self.directive(&rest[1..line()]).map(|()| line())?,
                _ => return self.token(rest).map(Some),
            };
        }
    }

    fn directive(&mut self, line: &str) -> Result<()> {
        let span = self.place();
        let line = line.trim_start();
        let marker = line.strip_prefix("line").unwrap_or(line).trim_start();
        let (number, name) = marker.split_once('"').unwrap_or((marker, ""));
        if let Ok(number) = number.trim().parse::<u32>() {
            self.span.line = number.wrapping_sub(1);
            if let Some((name, _)) = name.rsplit_once('"') {
                let name = super::literal::unescape(name)
                    .into_iter()
                    .map(|code| code as u8);
                self.span.file =
                    (self.file_named)(&String::from_utf8_lossy(&name.collect::<Vec<u8>>()));
            }
        } else if let Some(pragma) = line.strip_prefix("pragma") {
            pragma
                .trim_start()
                .strip_prefix("pack")
                .inspect(|it| self.pack(it));
        } else if !(line.is_empty() || line.starts_with("ident")) {
            return Err(Fault::error(
                span,
                "a preprocessed file cannot hold this directive",
            ));
        }
        Ok(())
    }

    fn pack(&mut self, arguments: &str) {
        let size = arguments
            .trim_matches(|c: char| !c.is_ascii_digit())
            .parse()
            .ok();
        let current = self.packings.pop().unwrap_or(0);
        if arguments.contains("push") {
            self.packings.extend([current, size.unwrap_or(current)]);
        } else if !arguments.contains("pop") {
            self.packings.push(size.unwrap_or(0));
        }
    }

    fn token(&mut self, rest: &'a str) -> Result<Token<'a>> {
        let (span, bytes) = (self.place(), rest.as_bytes());
        // The preprocessor writes a letter beyond ASCII as an escape.
        let goes_on =
            |&at: &usize| is_in_name(bytes[at]) || matches!(bytes[at..], [b'\\', b'u' | b'U', ..]);
        let word = (0..bytes.len()).take_while(goes_on).count();
        let (length, class) = match (bytes, bytes.get(word)) {
            ([b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..], _) => {
                (number_length(bytes), Class::Number)
            }
            (_, Some(&quote @ (b'"' | b'\'')))
                if matches!(&rest[..word], "" | "L" | "u" | "U" | "u8") =>
            {
                let length = quoted_length(&bytes[word..])
                    .ok_or_else(|| Fault::error(span, "this quote is never closed"))?;
                (
                    word + length,
                    if quote == b'"' {
                        Class::Text
                    } else {
                        Class::Character
                    },
                )
            }
            _ if word > 0 => (word, Class::Name),
            (
                [
                    b'(' | b')' | b',' | b';' | b'[' | b']' | b'{' | b'}' | b'~' | b'?' | b':',
                    ..,
                ],
                _,
            ) => (1, Class::Mark),
            ([first, ..], _) if b"+-*/%&|^!=<>.".contains(first) => {
                let long = LONG_MARKS.iter().find(|&mark| rest.starts_with(mark));
                (long.map_or(1, |mark| mark.len()), Class::Mark)
            }
            _ => return Err(Fault::error(span, "this character has no meaning in C")),
        };
        self.at += length;
        let (text, class) = match class {
            Class::Name => classify(&rest[..length]),
            _ => (&rest[..length], class),
        };
        let packing = self.packings.last().copied().unwrap_or(0);
        Ok(Token {
            text,
            class,
            span,
            extent: 1,
            packing,
        })
    }
}

pub fn number_length(bytes: &[u8]) -> usize {
    let goes_on = |pair: &&[u8]| {
        matches!(pair, [b'e' | b'E' | b'p' | b'P', b'+' | b'-'] | [_, b'.']) || is_in_name(pair[1])
    };
    1 + bytes.windows(2).take_while(goes_on).count()
}

pub fn quoted_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += match *bytes.get(at)? {
            b'\n' => return None,
            b'\\' => 2,
            byte if byte == bytes[0] => return Some(at + 1),
            _ => 1,
        };
    }
}
