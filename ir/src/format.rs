//! Numbers as C's `printf` writes them: the meaning of [`crate::Op::Format`].

use crate::{Type, Value};

/// The flags of a conversion. Flag `i` is bit `8 + i` of its code, above the letter.
pub const FORMAT_FLAGS: &str = "-+ #0";
/// A wider field, or a greater precision, is cut to this.
const MAX_WIDTH: usize = 4096;

pub(crate) fn format(value: &Value, ty: Type, code: i64, width: i64, precision: i64) -> String {
    let has = |flag| {
        FORMAT_FLAGS
            .bytes()
            .position(|it| char::from(it) == flag)
            .is_some_and(|index| code >> (8 + index) & 1 == 1)
    };
    let letter = char::from(code as u8);
    let precision = usize::try_from(precision).ok().map(|it| it.min(MAX_WIDTH));
    let (is_negative, prefix, digits, takes_zeros) = match ty {
        Type::Int(int) => {
            let number = int.widen(value.bits());
            let (prefix, digits) = integer(number.unsigned_abs(), letter, precision, has('#'));
            (number < 0, prefix, digits, precision.is_none())
        }
        _ => {
            let number = value.as_real();
            let digits = real(number.abs(), letter, precision.unwrap_or(6), has('#'));
            (number.is_sign_negative(), "", digits, number.is_finite())
        }
    };
    let is_signed = !"ouxXpc".contains(letter);
    let sign = [(is_negative, "-"), (has('+'), "+"), (has(' '), " ")];
    let sign = sign
        .iter()
        .find(|it| is_signed && it.0)
        .map_or("", |it| it.1);
    let length = sign.len() + prefix.len() + digits.chars().count();
    let gap = (width.unsigned_abs() as usize)
        .min(MAX_WIDTH)
        .saturating_sub(length);
    let text = if gap == 0 {
        [sign, prefix, &digits].concat()
    } else if has('-') || width < 0 {
        format!("{sign}{prefix}{digits}{:gap$}", "")
    } else if has('0') && takes_zeros {
        format!("{sign}{prefix}{:0>gap$}{digits}", "")
    } else {
        format!("{:gap$}{sign}{prefix}{digits}", "")
    };
    if letter.is_ascii_uppercase() {
        text.to_ascii_uppercase()
    } else {
        text
    }
}

fn integer(
    size: u128,
    letter: char,
    precision: Option<usize>,
    is_marked: bool,
) -> (&'static str, String) {
    let least = precision.unwrap_or(1);
    let digits = match letter {
        'c' => char::from(size as u8).to_string(),
        _ if size == 0 => "0".repeat(least),
        'o' => format!("{size:0least$o}"),
        'x' | 'X' | 'p' => format!("{size:0least$x}"),
        _ => format!("{size:0least$}"),
    };
    let prefix = match letter {
        'p' => "0x",
        'x' | 'X' if is_marked && size != 0 => "0x",
        'o' if is_marked && !digits.starts_with('0') => "0",
        _ => "",
    };
    (prefix, digits)
}

fn real(size: f64, letter: char, precision: usize, is_marked: bool) -> String {
    if !size.is_finite() {
        return size.to_string().to_lowercase();
    }
    let scientific = |precision: usize| {
        let text = format!("{size:.precision$e}");
        let (digits, exponent) = text.split_once('e').unwrap_or_default();
        (digits.to_owned(), exponent.parse::<i32>().ok())
    };
    let fixed = |precision: usize| (format!("{size:.precision$}"), None);
    let (mut digits, exponent) = match letter.to_ascii_lowercase() {
        'f' => fixed(precision),
        'e' => scientific(precision),
        _ => {
            let last = precision.max(1) as i32 - 1;
            let (mut digits, exponent) = match scientific(last as usize) {
                (_, Some(exponent)) if (-4..=last).contains(&exponent) => {
                    fixed((last - exponent) as usize)
                }
                scientific => scientific,
            };
            if digits.contains('.') && !is_marked {
                digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
            }
            (digits, exponent)
        }
    };
    if is_marked && !digits.contains('.') {
        digits.push('.');
    }
    digits + &exponent.map_or(String::new(), |exponent| format!("e{exponent:+03}"))
}
