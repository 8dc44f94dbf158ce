//! The types of values.

use std::fmt;

/// A two's-complement integer type of 8, 16, 32 or 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntType {
    pub bits: u8,
    pub signed: bool,
}

impl IntType {
    /// The low bits of `number`, extended to 64 by this type's signedness.
    #[inline]
    pub fn wrap(self, number: i64) -> i64 {
        let unused = 64 - u32::from(self.bits);
        if self.signed {
            (number << unused) >> unused
        } else {
            ((number as u64) << unused >> unused) as i64
        }
    }

    /// The number that a value of this type stands for.
    #[inline]
    pub fn widen(self, bits: i64) -> i128 {
        if self.signed {
            bits.into()
        } else {
            (bits as u64).into()
        }
    }

    pub fn min(self) -> i128 {
        if self.signed {
            -(1 << (self.bits - 1))
        } else {
            0
        }
    }

    pub fn max(self) -> i128 {
        (1 << (self.bits - u8::from(self.signed))) - 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Int(IntType),
    F32,
    F64,
    /// An immutable sequence of characters. Operators on it are pure, so text that only
    /// feeds output can be sliced away.
    Text,
    /// Null, or a pointer to an object in any region.
    Ref,
    /// A plain number, or a place in a [`crate::Block`].
    Addr,
}

impl Type {
    pub const I32: Type = Type::int(32, true);
    pub const I64: Type = Type::int(64, true);
    pub const U32: Type = Type::int(32, false);

    pub const fn int(bits: u8, signed: bool) -> Type {
        Type::Int(IntType { bits, signed })
    }

    /// The least and the greatest number. A type without numbers counts as `i64`.
    pub fn bounds(self) -> std::ops::RangeInclusive<i128> {
        match self {
            Type::Bool => 0..=1,
            Type::Int(int) => int.min()..=int.max(),
            _ => i64::MIN.into()..=i64::MAX.into(),
        }
    }

    /// The bytes that memory holds for the bits of a value, the first one lowest.
    #[inline]
    pub fn stored(self, bits: u64) -> u64 {
        match self {
            Type::F32 => (f64::from_bits(bits) as f32).to_bits().into(),
            _ => bits,
        }
    }

    /// The bits of the value that these bytes hold. Those past its size must be zero.
    #[inline]
    pub fn loaded(self, bytes: u64) -> u64 {
        match self {
            Type::Int(int) => int.wrap(bytes as i64) as u64,
            Type::Bool => (bytes != 0).into(),
            Type::F32 => f64::from(f32::from_bits(bytes as u32)).to_bits(),
            _ => bytes,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Bool => f.write_str("bool"),
            Type::Int(IntType { bits, signed: true }) => write!(f, "i{bits}"),
            Type::Int(IntType {
                bits,
                signed: false,
            }) => write!(f, "u{bits}"),
            Type::F32 => f.write_str("f32"),
            Type::F64 => f.write_str("f64"),
            Type::Text => f.write_str("text"),
            Type::Ref => f.write_str("ref"),
            Type::Addr => f.write_str("addr"),
        }
    }
}
