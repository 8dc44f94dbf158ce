//! The spelling of operators.

use crate::Op;
use std::fmt;

/// Every operator but `to` and `is`, which take a type and a class.
pub(super) const PLAIN_OPERATORS: [(&str, Op); 38] = [
    ("add", Op::Add),
    ("sub", Op::Sub),
    ("mul", Op::Mul),
    ("div", Op::Div),
    ("rem", Op::Rem),
    ("neg", Op::Neg),
    ("and", Op::And),
    ("or", Op::Or),
    ("xor", Op::Xor),
    ("not", Op::Not),
    ("shl", Op::Shl),
    ("shr", Op::Shr),
    ("eq", Op::Eq),
    ("ne", Op::Ne),
    ("lt", Op::Lt),
    ("le", Op::Le),
    ("select", Op::If),
    ("pow", Op::Pow),
    ("floor", Op::Floor),
    ("sqrt", Op::Sqrt),
    ("exp", Op::Exp),
    ("log", Op::Log),
    ("sin", Op::Sin),
    ("cos", Op::Cos),
    ("asin", Op::Asin),
    ("acos", Op::Acos),
    ("atan", Op::Atan),
    ("length", Op::Length),
    ("char_at", Op::CharAt),
    ("slice", Op::Slice),
    ("from_char", Op::FromChar),
    ("same_region", Op::SameRegion),
    ("format", Op::Format),
    ("offset", Op::Offset),
    ("same_block", Op::SameBlock),
    ("add_overflows", Op::AddOverflows),
    ("sub_overflows", Op::SubOverflows),
    ("mul_overflows", Op::MulOverflows),
];

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Op::To(ty) => write!(f, "to {ty}"),
            Op::Is(class) => write!(f, "is {class}"),
            _ => f.write_str(super::spelling(&PLAIN_OPERATORS, *self)),
        }
    }
}
