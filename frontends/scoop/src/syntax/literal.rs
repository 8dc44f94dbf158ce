//! The lexing of numbers, characters and strings.

use super::{lexer::Lexer, token::Token};
use crate::error::{Error, Result, bail};

fn is_digit(c: char) -> bool {
    c.is_ascii_digit() || c == '_'
}

fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\r')
}

fn integer(text: &str) -> Option<u64> {
    let digits = text.replace('_', "").to_ascii_lowercase();
    match digits.split_at_checked(2) {
        Some(("0x", rest)) => u64::from_str_radix(rest, 16).ok(),
        Some(("0c", rest)) => u64::from_str_radix(rest, 8).ok(),
        Some(("0b", rest)) => u64::from_str_radix(rest, 2).ok(),
        _ => digits.parse().ok(),
    }
}

impl<'a> Lexer<'a> {
    pub(super) fn number(&mut self) -> Result<Token<'a>> {
        let (start, text) = (self.pos, self.rest);
        self.take_while(is_digit);
        let has_point = self.rest.strip_prefix('.').is_some_and(|after| {
            !after.starts_with(|c: char| c == '.' || c.is_alphabetic()) || has_exponent(after)
        });
        let token = if has_point || has_exponent(self.rest) {
            self.eat(".");
            self.take_while(is_digit);
            if has_exponent(self.rest) {
                self.advance(2);
                self.take_while(is_digit);
            }
            let digits = text[..text.len() - self.rest.len()].replace('_', "");
            digits.parse().ok().map(Token::Real)
        } else {
            self.take_while(|c| c.is_ascii_alphanumeric() || c == '_');
            integer(&text[..text.len() - self.rest.len()]).map(|value| Token::Integer(value.into()))
        };
        token.ok_or_else(|| Error::at(start, "this number is malformed or needs over 64 bits"))
    }

    pub(super) fn character(&mut self) -> Result<char> {
        let start = self.pos;
        self.advance(1);
        let value = match self.peek() {
            Some('%') => Some(self.escape()?),
            Some(c) if c != '\n' => self.advance(c.len_utf8()).chars().next(),
            _ => None,
        };
        match value {
            Some(c) if self.eat("'") => Ok(c),
            _ => bail!(start, "this character constant is not closed"),
        }
    }

    pub(super) fn string(&mut self) -> Result<&'a str> {
        if let Some(text) = self.verbatim_string()? {
            return Ok(text);
        }
        let start = self.pos;
        self.advance(1);
        let mut text = String::new();
        loop {
            text += self.take_while(|c| !matches!(c, '"' | '%' | '\n'));
            if self.eat("\"") {
                return Ok(self.arena.alloc_str(&text));
            }
            let Some(escaped) = self.rest.strip_prefix('%') else {
                bail!(start, "this string is not closed");
            };
            if escaped.trim_start_matches(is_blank).starts_with('\n') {
                self.advance(1);
                self.take_while(char::is_whitespace);
                if !self.eat("%") {
                    bail!(self.pos, "a continued string must resume with `%`");
                }
            } else {
                text.push(self.escape()?);
            }
        }
    }

    fn verbatim_string(&mut self) -> Result<Option<&'a str>> {
        let start = self.pos;
        let after_quote = &self.rest[1..];
        let opener_end = after_quote.find(['"', '\n', '%']);
        let Some(length) = opener_end.filter(|&end| after_quote[end..].starts_with('\n')) else {
            return Ok(None);
        };
        let opener = after_quote[..length].trim_end();
        let (closer, aligned) = match (opener.strip_suffix('['), opener.strip_suffix('{')) {
            (Some(marker), _) => (format!("]{marker}\""), true),
            (_, Some(marker)) => (format!("}}{marker}\""), false),
            _ => return Ok(None),
        };
        self.advance(length + 2);
        let mut lines = Vec::new();
        while !self.rest.trim_start_matches(is_blank).starts_with(&closer) {
            lines.push(self.take_while(|c| c != '\n').trim_end_matches('\r'));
            if !self.eat("\n") {
                bail!(start, "this verbatim string is not closed");
            }
        }
        self.take_while(is_blank);
        self.advance(closer.len());
        if aligned {
            let indent = |line: &str| line.len() - line.trim_start_matches(is_blank).len();
            let filled = lines.iter().filter(|line| !line.trim().is_empty());
            let margin = filled.map(|line| indent(line)).min().unwrap_or(0);
            for line in &mut lines {
                *line = line.get(margin..).unwrap_or("");
            }
        }
        Ok(Some(self.arena.alloc_str(&lines.join("\n"))))
    }

    fn escape(&mut self) -> Result<char> {
        const CODES: &str = "ABCDFHLNQRSTUV%'\"()<>";
        const MEANINGS: &[u8] = b"@\x08^$\x0c\\~\n`\r#\t\0|%'\"[]{}";
        let start = self.pos;
        self.advance(1);
        let value = if self.eat("/") {
            let code = integer(self.take_while(|c| c.is_ascii_alphanumeric() || c == '_'));
            let closed = self.eat("/");
            code.filter(|_| closed)
                .and_then(|code| char::from_u32(code.try_into().ok()?))
        } else {
            let index = self.peek().and_then(|c| CODES.find(c.to_ascii_uppercase()));
            index.map(|index| {
                self.advance(1);
                char::from(MEANINGS[index])
            })
        };
        value.ok_or_else(|| Error::at(start, "unknown special character"))
    }
}

fn has_exponent(text: &str) -> bool {
    text.strip_prefix(['e', 'E']).is_some_and(|rest| {
        let digits = rest.strip_prefix(['+', '-']).unwrap_or(rest);
        digits.starts_with(|c: char| c.is_ascii_digit())
    })
}
