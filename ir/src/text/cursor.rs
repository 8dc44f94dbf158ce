//! Reads the tokens of the text form, in which a line break ends an item.

use crate::{FileId, Span};
use cranelift_entity::{EntityRef, packed_option::ReservedValue};
use std::{fmt::Display, ops::Range, str::FromStr};

pub(super) struct SyntaxError {
    pub range: Range<usize>,
    pub message: String,
}

pub(super) type Parsed<T> = Result<T, SyntaxError>;

/// An id, which is written as it is displayed: a prefix and a number.
pub(super) trait Id: EntityRef + ReservedValue + Display {}

impl<T: EntityRef + ReservedValue + Display> Id for T {}

pub(super) struct Cursor<'a> {
    text: &'a str,
    /// The next token. It is empty at the end of a line.
    token: Range<usize>,
    line: u32,
    line_start: usize,
    /// The file that stands for this text in spans, once a span needs it.
    pub own_file: Option<FileId>,
    pub declared_files: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Cursor<'a> {
        let start = text.len() - text.trim_start_matches('\u{feff}').len();
        let mut cursor = Cursor {
            text,
            token: start..start,
            line: 1,
            line_start: 0,
            own_file: None,
            declared_files: 0,
        };
        cursor.advance();
        cursor.skip_empty_lines();
        cursor
    }

    pub fn peek(&self) -> &'a str {
        &self.text[self.token.clone()]
    }

    pub fn range(&self) -> Range<usize> {
        self.token.clone()
    }

    pub fn advance(&mut self) {
        let mut rest = self.text[self.token.end..].trim_start_matches([' ', '\t', '\r']);
        if rest.starts_with("//") {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
        }
        let start = self.text.len() - rest.len();
        self.token = start..start + token_length(rest);
    }

    pub fn at_end(&self) -> bool {
        self.token.start == self.text.len()
    }

    pub fn end_line(&mut self) -> Parsed<()> {
        if !self.token.is_empty() {
            return self.expected("the end of the line");
        }
        self.skip_empty_lines();
        Ok(())
    }

    fn skip_empty_lines(&mut self) {
        while self.token.is_empty() && !self.at_end() {
            self.token.end += 1;
            self.line = self.line.saturating_add(1);
            self.line_start = self.token.end;
            self.advance();
        }
    }

    pub fn error<T>(&self, message: impl Into<String>) -> Parsed<T> {
        Err(SyntaxError {
            range: self.range(),
            message: message.into(),
        })
    }

    pub fn expected<T>(&self, what: impl Display) -> Parsed<T> {
        self.error(format!("expected {what}"))
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) {
            Ok(())
        } else {
            self.expected(format_args!("`{token}`"))
        }
    }

    /// Reads an item if the keyword that introduces it comes next.
    pub fn after<T>(
        &mut self,
        keyword: &str,
        item: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        self.eat(keyword).then(|| item(self)).transpose()
    }

    pub fn eat_one_of<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        let value = table.iter().find(|entry| entry.0 == self.peek())?.1;
        self.advance();
        Some(value)
    }

    /// Reads a token that `T` can be parsed from.
    pub fn word<T: FromStr>(&mut self, what: &str) -> Parsed<T> {
        let value = self.peek().parse().or_else(|_| self.expected(what))?;
        self.advance();
        Ok(value)
    }

    pub fn peek_id<T: Id>(&self) -> Option<T> {
        let token = self.peek();
        let digits = token.trim_start_matches(|c: char| c.is_ascii_lowercase());
        let number = digits
            .parse::<u32>()
            .ok()
            .filter(|&number| number < u32::MAX)?;
        Some(T::new(number as usize)).filter(|id| id.to_string() == token)
    }

    pub fn eat_id<T: Id>(&mut self) -> Option<T> {
        self.peek_id().inspect(|_| self.advance())
    }

    pub fn id<T: Id>(&mut self) -> Parsed<T> {
        match self.eat_id() {
            Some(id) => Ok(id),
            None => self.expected(format_args!("an id such as `{}`", T::new(0))),
        }
    }

    /// Reads the id that a declaration must have, since ids are declared in order.
    pub fn declare(&mut self, next: impl Id) -> Parsed<()> {
        self.expect(&next.to_string())
    }

    /// Reads `(a, b, ...)`.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect("(")?;
        let mut items = Vec::new();
        while !self.eat(")") {
            if !items.is_empty() && !self.eat(",") {
                return self.expected("`,` or `)`");
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn eat_string(&mut self) -> Parsed<Option<String>> {
        let Some(body) = self.peek().strip_prefix('"') else {
            return Ok(None);
        };
        let string = unescape(body).or_else(|message| self.error(message))?;
        self.advance();
        Ok(Some(string))
    }

    pub fn string(&mut self) -> Parsed<String> {
        self.eat_string()?
            .map_or_else(|| self.expected("a string"), Ok)
    }

    /// Reads `@file0:line:column`. Without it, the span is the current line of this text.
    pub fn span(&mut self) -> Parsed<Span> {
        if self.eat("@") {
            let file = self.id()?;
            self.expect(":")?;
            let line = self.word("a line number")?;
            self.expect(":")?;
            let column = self.word("a column number")?;
            return Ok(Span { file, line, column });
        }
        let line = &self.text[self.line_start..];
        let indentation = line.len() - line.trim_start_matches([' ', '\t']).len();
        Ok(Span {
            file: *self
                .own_file
                .get_or_insert(FileId::new(self.declared_files)),
            line: self.line,
            column: indentation as u32 + 1,
        })
    }
}

fn token_length(text: &str) -> usize {
    let Some(first) = text.chars().next().filter(|&c| c != '\n') else {
        return 0;
    };
    if text.starts_with("->") {
        return 2;
    }
    if first == '"' {
        return string_length(text);
    }
    let is_number = first == '-' || first.is_ascii_digit();
    let ends_word = |&(at, c): &(usize, char)| {
        let inside = c.is_ascii_alphanumeric() || c == '_' || c == '-' || (is_number && c == '.');
        !inside || text[at..].starts_with("->")
    };
    let end = text.char_indices().find(ends_word);
    end.map_or(text.len(), |end| end.0).max(first.len_utf8())
}

/// Up to the closing quote, or else the end of the line.
fn string_length(text: &str) -> usize {
    let mut escaped = false;
    for (at, byte) in text.bytes().enumerate().skip(1) {
        match byte {
            b'\n' => return at,
            b'"' if !escaped => return at + 1,
            _ => escaped = byte == b'\\' && !escaped,
        }
    }
    text.len()
}

/// Undoes the `Debug` form of a string, given without its opening quote.
fn unescape(body: &str) -> Result<String, &'static str> {
    const BAD_ESCAPE: &str = r#"the escapes are \n, \r, \t, \0, \\, \" and \u{hex}"#;
    let mut string = String::new();
    let mut chars = body.chars();
    loop {
        string.push(match chars.next().ok_or("this string is not closed")? {
            '"' => return Ok(string),
            '\\' => match chars.next() {
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                Some('0') => '\0',
                Some(literal @ ('\\' | '"')) => literal,
                Some('u') if chars.next() == Some('{') => {
                    let digits: String = chars.by_ref().take_while(|&c| c != '}').collect();
                    let code = u32::from_str_radix(&digits, 16).ok();
                    code.and_then(char::from_u32).ok_or(BAD_ESCAPE)?
                }
                _ => return Err(BAD_ESCAPE),
            },
            plain => plain,
        });
    }
}
