//! Run-time values.

use crate::{ClassId, Type};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The address of an object. It carries the class, so dispatch and type tests read no heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pointer {
    pub region: u32,
    pub object: u32,
    pub class: ClassId,
}

pub type Text = Arc<Vec<char>>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Value {
    /// A Boolean as 0 or 1, an integer as [`crate::IntType::wrap`] leaves it, or a real as the
    /// bits of an `f64`.
    Bits(i64),
    Null,
    Ref(Pointer),
    Text(Text),
    /// Static blocks are the objects with their ids. An address in no block is `Bits`.
    Address {
        object: u32,
        offset: i64,
    },
}

impl Value {
    /// What a variable, field or element holds before its first assignment.
    pub fn zero(ty: Type) -> Value {
        match ty {
            Type::Ref => Value::Null,
            Type::Text => Value::Text(Text::default()),
            _ => Value::Bits(0),
        }
    }

    pub fn bool(truth: bool) -> Value {
        Value::Bits(truth.into())
    }

    pub fn real(number: f64) -> Value {
        Value::Bits(number.to_bits() as i64)
    }

    pub fn text(text: &str) -> Value {
        Value::Text(Arc::new(text.chars().collect()))
    }

    /// The bits of a Boolean or number, or the offset of an address; 0 for any other value.
    #[inline]
    pub fn bits(&self) -> i64 {
        match self {
            Value::Bits(bits) | Value::Address { offset: bits, .. } => *bits,
            _ => 0,
        }
    }

    #[inline]
    pub fn is_true(&self) -> bool {
        self.bits() != 0
    }

    pub fn as_real(&self) -> f64 {
        f64::from_bits(self.bits() as u64)
    }

    #[inline]
    pub fn pointer(&self) -> Option<Pointer> {
        match self {
            Value::Ref(pointer) => Some(*pointer),
            _ => None,
        }
    }

    /// The block that an address is in.
    #[inline]
    pub fn object(&self) -> Option<u32> {
        match self {
            Value::Address { object, .. } => Some(*object),
            _ => None,
        }
    }

    /// The characters of a text; none for any other value.
    pub fn chars(&self) -> &[char] {
        match self {
            Value::Text(text) => text,
            _ => &[],
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_value_is_two_words() {
        assert_eq!(size_of::<super::Value>(), 16);
    }
}
