//! Constants in the x87's 80-bit format, and the rounding of exact numbers to any format.

/// The exponent of the last bit of the least `long double`.
const LEAST_EXPONENT: i32 = -16445;
const TOP_FIELD: u16 = 0x7fff;
/// Past this, any literal of a sensible length is 0 or infinite.
const MAX_LITERAL_EXPONENT: i64 = 40_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extended {
    pub significand: u64,
    pub sign_and_exponent: u16,
}

/// `digits * 2^exponent`. If bits were dropped, there are at least 66 digits and the last is set.
#[derive(Clone, Copy)]
pub struct Unrounded {
    pub is_negative: bool,
    pub digits: u128,
    pub exponent: i32,
}

fn shift_right_sticky(digits: u128, distance: u32) -> u128 {
    let kept = digits.checked_shr(distance).unwrap_or(0);
    kept | u128::from(kept.checked_shl(distance).unwrap_or(0) != digits)
}

impl Extended {
    pub const MIN_POSITIVE: Extended = Extended {
        significand: 1 << 63,
        sign_and_exponent: 1,
    };

    pub fn negated(self) -> Extended {
        Extended {
            sign_and_exponent: self.sign_and_exponent ^ 0x8000,
            ..self
        }
    }

    pub fn of_f64(real: f64) -> Extended {
        let (is_negative, bits) = (real.is_sign_negative(), real.to_bits());
        let (field, fraction) = ((bits >> 52 & 0x7ff) as i32, bits & ((1 << 52) - 1));
        if !real.is_finite() {
            let sign_and_exponent = u16::from(is_negative) << 15 | TOP_FIELD;
            return Extended {
                significand: 1 << 63 | fraction << 11,
                sign_and_exponent,
            };
        }
        let digits = (fraction | u64::from(field > 0) << 52).into();
        Unrounded {
            is_negative,
            digits,
            exponent: field.max(1) - 1075,
        }
        .to_extended()
    }

    /// None if it is infinite or no number.
    pub fn finite(self) -> Option<Unrounded> {
        let field = self.sign_and_exponent & TOP_FIELD;
        (field != TOP_FIELD).then(|| Unrounded {
            is_negative: self.sign_and_exponent > TOP_FIELD,
            digits: self.significand.into(),
            exponent: i32::from(field.max(1)) - 1 + LEAST_EXPONENT,
        })
    }

    /// The nearest `float` or `double`.
    pub fn narrowed(self, is_float: bool) -> f64 {
        match self.finite() {
            Some(exact) if is_float => exact.to_f32().into(),
            Some(exact) => exact.to_f64(),
            None => f64::from_bits(
                u64::from(self.sign_and_exponent >> 15) << 63
                    | 0x7ff << 52
                    | self.significand << 1 >> 12,
            ),
        }
    }
}

impl Unrounded {
    /// A literal without its prefix and its suffix.
    pub fn parse(literal: &str, is_hexadecimal: bool) -> Option<Unrounded> {
        let (radix, letter) = if is_hexadecimal { (16, 'p') } else { (10, 'e') };
        let (digits, exponent) = literal.split_once(letter).unwrap_or((literal, "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let mut number = Natural::default();
        for digit in whole.chars().chain(fraction.chars()) {
            number.multiply_add(radix, digit.to_digit(radix)?);
        }
        let fraction_length = fraction.len() as i64 * if is_hexadecimal { 4 } else { 1 };
        let exponent = exponent
            .parse::<i64>()
            .ok()?
            .saturating_sub(fraction_length);
        let exponent = exponent.clamp(-MAX_LITERAL_EXPONENT, MAX_LITERAL_EXPONENT) as i32;
        if is_hexadecimal {
            return Some(number.times_power_of_two(exponent, false));
        } else if exponent >= 0 {
            (0..exponent).for_each(|_| number.multiply_add(5, 0));
            return Some(number.times_power_of_two(exponent, false));
        }
        // Each division by 5 takes less than 3 bits.
        let spare_words = (128 - 3 * exponent) / 32;
        number.0.splice(0..0, (0..spare_words).map(|_| 0));
        let inexact_steps = (exponent..0).filter(|_| number.divide(5) != 0).count();
        Some(number.times_power_of_two(exponent - 32 * spare_words, inexact_steps > 0))
    }

    /// The digits, of at most `precision` bits, and the exponent of the nearest such number.
    fn rounded(self, precision: i32, least_exponent: i32) -> (u64, i32) {
        if self.digits == 0 {
            return (0, least_exponent);
        }
        let length = 128 - self.digits.leading_zeros() as i32;
        let exponent = (self.exponent + length - precision).max(least_exponent);
        // Two more bits tell how the rest compares with a half.
        let guarded = match exponent - 2 - self.exponent {
            distance @ 0.. => shift_right_sticky(self.digits, distance as u32),
            distance => self.digits << -distance,
        };
        let digits = (guarded + 1 + (guarded >> 2 & 1)) >> 2;
        let carry = (digits >> precision) as i32;
        ((digits >> carry) as u64, exponent + carry)
    }

    /// The bits of the magnitude in a format of IEEE 754.
    fn packed(self, precision: i32, least_exponent: i32, infinity: u64) -> u64 {
        let (digits, exponent) = self.rounded(precision, least_exponent);
        let bits = (((exponent - least_exponent) as u128) << (precision - 1)) + u128::from(digits);
        bits.min(infinity.into()) as u64
    }

    pub fn to_f32(self) -> f32 {
        let magnitude = self.packed(24, -149, f32::INFINITY.to_bits().into()) as u32;
        f32::from_bits(u32::from(self.is_negative) << 31 | magnitude)
    }

    pub fn to_f64(self) -> f64 {
        f64::from_bits(
            u64::from(self.is_negative) << 63 | self.packed(53, -1074, f64::INFINITY.to_bits()),
        )
    }

    pub fn to_extended(self) -> Extended {
        let (significand, exponent) = self.rounded(64, LEAST_EXPONENT);
        let field =
            (exponent - LEAST_EXPONENT + (significand >> 63) as i32).min(TOP_FIELD.into()) as u16;
        Extended {
            significand: if field == TOP_FIELD {
                1 << 63
            } else {
                significand
            },
            sign_and_exponent: u16::from(self.is_negative) << 15 | field,
        }
    }

    /// Without its fraction, unless that is too large for any 64-bit integer.
    pub fn truncated(self) -> Option<i128> {
        let size = match self.exponent {
            1.. => return None,
            exponent => self
                .digits
                .checked_shr(exponent.unsigned_abs())
                .unwrap_or(0) as i128,
        };
        Some(if self.is_negative { -size } else { size })
    }

    /// This and the next two take numbers from [`Extended::finite`].
    pub fn sum(self, other: Unrounded) -> Unrounded {
        let exponent = self.exponent.max(other.exponent) - 62;
        let [a, b] = [self, other].map(|it| {
            let size =
                shift_right_sticky(it.digits << 62, (exponent + 62 - it.exponent) as u32) as i128;
            if it.is_negative { -size } else { size }
        });
        let is_negative = a + b < 0 || self.is_negative && other.is_negative;
        Unrounded {
            is_negative,
            digits: (a + b).unsigned_abs(),
            exponent,
        }
    }

    pub fn product(self, other: Unrounded) -> Unrounded {
        Unrounded {
            is_negative: self.is_negative != other.is_negative,
            digits: self.digits * other.digits,
            exponent: self.exponent + other.exponent,
        }
    }

    /// None for a divisor of 0.
    pub fn quotient(self, divisor: Unrounded) -> Option<Unrounded> {
        let shift = (self.digits.leading_zeros() - 4).min(124);
        let dividend = self.digits << shift;
        let (upper, rest) = (
            dividend.checked_div(divisor.digits)?,
            dividend % divisor.digits,
        );
        let more = upper.leading_zeros().min(64);
        let (lower, rest) = (
            (rest << more) / divisor.digits,
            (rest << more) % divisor.digits,
        );
        Some(Unrounded {
            is_negative: self.is_negative != divisor.is_negative,
            digits: upper << more | lower | u128::from(rest != 0),
            exponent: self.exponent - divisor.exponent - (shift + more) as i32,
        })
    }
}

/// A number of any size, with its lowest word first.
#[derive(Default)]
struct Natural(Vec<u32>);

impl Natural {
    fn multiply_add(&mut self, factor: u32, mut carry: u32) {
        for word in &mut self.0 {
            let whole = u64::from(*word) * u64::from(factor) + u64::from(carry);
            (*word, carry) = (whole as u32, (whole >> 32) as u32);
        }
        self.0.extend((carry > 0).then_some(carry));
    }

    /// Gives the remainder.
    fn divide(&mut self, divisor: u64) -> u64 {
        let mut rest = 0;
        for word in self.0.iter_mut().rev() {
            let whole = rest << 32 | u64::from(*word);
            (*word, rest) = ((whole / divisor) as u32, whole % divisor);
        }
        self.0.pop_if(|top| *top == 0);
        rest
    }

    fn times_power_of_two(&self, exponent: i32, is_inexact: bool) -> Unrounded {
        let (dropped, kept) = self.0.split_at(self.0.len().saturating_sub(4));
        let digits = kept
            .iter()
            .rev()
            .fold(0, |sum, &word| sum << 32 | u128::from(word));
        Unrounded {
            is_negative: false,
            digits: digits | u128::from(is_inexact || dropped.iter().any(|&word| word != 0)),
            exponent: exponent + 32 * dropped.len() as i32,
        }
    }
}
