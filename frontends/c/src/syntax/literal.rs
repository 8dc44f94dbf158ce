//! The values of literals.

/// The bytes that the text between a literal's quotes stands for. An escape may exceed a byte.
pub fn unescape(body: &str) -> Vec<u32> {
    let (mut codes, mut rest) = (Vec::new(), body);
    while let Some((plain, escape)) = rest.split_once('\\') {
        codes.extend(plain.bytes().map(u32::from));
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
                codes.extend(character.to_string().bytes().map(u32::from));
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
    codes.extend(rest.bytes().map(u32::from));
    codes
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
    /// A `long double`, or a real in hexadecimal.
    Exotic,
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
        return match literal.strip_suffix('f') {
            _ if radix == 16 || literal.ends_with('l') => Some(Number::Exotic),
            Some(digits) => digits.parse().ok().map(Number::Float),
            None => literal.parse().ok().map(Number::Double),
        };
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
