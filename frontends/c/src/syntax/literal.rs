//! The values of literals.

use crate::extended::{Extended, Unrounded};

/// The bytes that the text between a literal's quotes stands for. An escape may exceed a byte.
pub fn unescape(body: &str) -> Vec<u32> {
    code_units(body, 1)
}

fn encode(text: &str, unit_bytes: u8, codes: &mut Vec<u32>) {
    match unit_bytes {
        1 => codes.extend(text.bytes().map(u32::from)),
        2 => codes.extend(text.encode_utf16().map(u32::from)),
        _ => codes.extend(text.chars().map(u32::from)),
    }
}

/// As [`unescape`], in UTF-8, UTF-16 or UTF-32.
pub fn code_units(body: &str, unit_bytes: u8) -> Vec<u32> {
    let (mut codes, mut rest) = (Vec::new(), body);
    while let Some((plain, escape)) = rest.split_once('\\') {
        encode(plain, unit_bytes, &mut codes);
        let mut letters = escape.chars();
        let letter = letters.next().unwrap_or('\\');
        rest = letters.as_str();
        let mut number = |text: &'_ str, radix, most| {
            let length = text
                .chars()
                .take(most)
                .take_while(|digit| digit.is_digit(radix))
                .count();
            rest = &body[body.len() - text.len() + length..];
            u32::from_str_radix(&text[..length], radix).unwrap_or(0)
        };
        match letter {
            '0'..='7' => codes.push(number(escape, 8, 3)),
            'x' => codes.push(number(letters.as_str(), 16, usize::MAX)),
            'u' | 'U' => {
                let code = number(letters.as_str(), 16, if letter == 'u' { 4 } else { 8 });
                let character = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
                encode(&character.to_string(), unit_bytes, &mut codes);
            }
            _ => codes.push(
                "abtnvfr"
                    .find(letter)
                    .map_or(if letter == 'e' { 27 } else { letter.into() }, |index| {
                        7 + index as u32
                    }),
            ),
        }
    }
    encode(rest, unit_bytes, &mut codes);
    codes
}

/// A string or character literal's prefix, and the text between its quotes.
pub fn parts(literal: &str) -> (&str, &str) {
    let (prefix, rest) = literal.split_once(['"', '\'']).unwrap_or_default();
    (prefix, &rest[..rest.len().saturating_sub(1)])
}

/// The bytes of a string or character literal, unless it is wide.
pub fn narrow_bytes(literal: &str) -> Option<Vec<u8>> {
    let quoted = literal.strip_prefix("u8").unwrap_or(literal);
    let body = quoted.strip_prefix(['"', '\''])?;
    Some(
        unescape(&body[..body.len() - 1])
            .into_iter()
            .map(|code| code as u8)
            .collect(),
    )
}

pub enum Number {
    Integer {
        value: u64,
        is_decimal: bool,
        is_unsigned: bool,
        longs: u8,
    },
    Float(f32),
    Double(f64),
    LongDouble(Extended),
    /// A real of any other format, or an imaginary number.
    Exotic,
}

fn real(literal: &str, is_hexadecimal: bool) -> Option<Number> {
    let exponent = if is_hexadecimal {
        literal.find('p')?
    } else {
        0
    };
    let length = literal[exponent..]
        .find(['f', 'l', 'd', 'q', 'w', 'i', 'j'])
        .map_or(literal.len(), |it| exponent + it);
    let (digits, suffix) = literal.split_at(length);
    let exact = || Unrounded::parse(digits, is_hexadecimal);
    Some(match suffix {
        "f" | "f32" if is_hexadecimal => Number::Float(exact()?.to_f32()),
        "f" | "f32" => Number::Float(digits.parse().ok()?),
        "" | "d" | "f64" | "f32x" if is_hexadecimal => Number::Double(exact()?.to_f64()),
        "" | "d" | "f64" | "f32x" => Number::Double(digits.parse().ok()?),
        "l" | "w" | "f64x" => Number::LongDouble(exact()?.to_extended()),
        _ => Number::Exotic,
    })
}

pub fn number(literal: &str) -> Option<Number> {
    let literal = literal.to_ascii_lowercase();
    let (radix, rest) = match literal.as_bytes() {
        [b'0', b'x', ..] => (16, &literal[2..]),
        [b'0', b'b', ..] => (2, &literal[2..]),
        [b'0', ..] => (8, &literal[..]),
        _ => (10, &literal[..]),
    };
    if literal.contains(['.', if radix == 16 { 'p' } else { 'e' }]) {
        return real(if radix == 16 { rest } else { &literal }, radix == 16);
    }
    let digits = rest.trim_end_matches(['u', 'l']);
    let suffix = &rest[digits.len()..];
    matches!(suffix, "" | "u" | "l" | "ul" | "lu" | "ll" | "ull" | "llu").then_some(
        Number::Integer {
            value: u64::from_str_radix(digits, radix).ok()?,
            is_decimal: radix == 10,
            is_unsigned: suffix.contains('u'),
            longs: suffix.matches('l').count() as u8,
        },
    )
}
