//! The words of the text form.

use super::{SyntaxError, name_length};
use std::ops::Range;

const SIGNS: [&str; 23] = [
    "&&", "||", "==", "!=", "<=", ">=", "<", ">", "!", "+", "-", "*", "/", "%", "?", ":", "(", ")",
    "[", "]", ",", "'", "@",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'t> {
    Number(i128),
    Word(&'t str),
    Quoted(&'t str),
    Sign(&'static str),
    End,
}

pub fn tokens(text: &str) -> Result<Vec<(Token<'_>, Range<usize>)>, SyntaxError> {
    let (mut found, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let error = |message: &str, length| SyntaxError {
            message: message.to_owned(),
            range: start..start + length,
        };
        let (token, length) = if first.is_ascii_digit() {
            let length = rest
                .find(|c: char| !c.is_ascii_alphanumeric())
                .unwrap_or(rest.len());
            let number = match rest[..length].strip_prefix("0x") {
                Some(digits) => i128::from_str_radix(digits, 16),
                None => rest[..length].parse(),
            };
            let number = number.map_err(|_| error("this is no number below 2^127", length))?;
            (Token::Number(number), length)
        } else if first == '`' {
            let end = rest[1..]
                .find('`')
                .ok_or_else(|| error("this quote is not closed", 1))?;
            (Token::Quoted(&rest[1..=end]), end + 2)
        } else if let length @ 1.. = name_length(rest) {
            (Token::Word(&rest[..length]), length)
        } else {
            let sign = SIGNS.into_iter().find(|sign| rest.starts_with(sign));
            let sign = sign.ok_or_else(|| error("unexpected character", first.len_utf8()))?;
            (Token::Sign(sign), sign.len())
        };
        found.push((token, start..start + length));
        rest = rest[length..].trim_start();
    }
    let end = text.trim_end().len();
    found.push((Token::End, end..end));
    Ok(found)
}
