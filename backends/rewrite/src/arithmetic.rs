//! The operators of guards. Integers wrap at 64 bits.

use crate::symbols::Datum;
use std::cmp::Ordering;

#[derive(Clone, Copy)]
pub enum Function {
    Int(fn(i64, i64) -> Option<i64>),
    Float(fn(f64, f64) -> f64),
    ToInt,
    ToFloat,
    /// Of a hyperlink.
    Members,
    Attribute,
    /// Of a set, a hash or a state map.
    Class,
}

#[derive(Clone, Copy)]
pub struct Relation {
    on_floats: bool,
    comparison: Comparison,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Comparison {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

impl Function {
    /// One with a single operand ignores its second.
    pub fn named(name: &str, operands: usize) -> Option<Function> {
        use Function::*;
        Some(match (name, operands) {
            ("+", 2) => Int(|a, b| Some(a.wrapping_add(b))),
            ("-", 2) => Int(|a, b| Some(a.wrapping_sub(b))),
            ("*", 2) => Int(|a, b| Some(a.wrapping_mul(b))),
            ("/", 2) => Int(|a, b| (b != 0).then(|| a.wrapping_div(b))),
            ("mod", 2) => Int(|a, b| (b != 0).then(|| a.wrapping_rem(b))),
            ("logand", 2) => Int(|a, b| Some(a & b)),
            ("logior", 2) => Int(|a, b| Some(a | b)),
            ("logxor", 2) => Int(|a, b| Some(a ^ b)),
            ("ash", 2) => Int(|a, b| match b.unsigned_abs().min(64) as u32 {
                places if b < 0 => Some(a.unbounded_shr(places)),
                places => Some(a.unbounded_shl(places)),
            }),
            ("+", 1) => Int(|a, _| Some(a)),
            ("-", 1) => Int(|a, _| Some(a.wrapping_neg())),
            ("abs", 1) => Int(|a, _| Some(a.wrapping_abs())),
            ("lognot", 1) => Int(|a, _| Some(!a)),
            ("+.", 2) => Float(|a, b| a + b),
            ("-.", 2) => Float(|a, b| a - b),
            ("*.", 2) => Float(|a, b| a * b),
            ("/.", 2) => Float(|a, b| a / b),
            ("+.", 1) => Float(|a, _| a),
            ("-.", 1) => Float(|a, _| -a),
            ("int", 1) => ToInt,
            ("float", 1) => ToFloat,
            ("num", 1) => Members,
            ("hlink", 1) => Attribute,
            ("class", 1) => Class,
            _ => return None,
        })
    }
}

impl Relation {
    pub fn named(name: &str) -> Option<Relation> {
        let comparison = match name.strip_suffix('.').unwrap_or(name) {
            "<" => Comparison::Less,
            "=<" => Comparison::AtMost,
            "=:=" => Comparison::Equal,
            "=\\=" => Comparison::Unequal,
            ">=" => Comparison::AtLeast,
            ">" => Comparison::Greater,
            _ => return None,
        };
        let on_floats = name.ends_with('.');
        Some(Relation {
            on_floats,
            comparison,
        })
    }

    /// None if an operand has the wrong type.
    #[inline]
    pub fn holds(self, a: Datum, b: Datum) -> Option<bool> {
        let order = if self.on_floats {
            a.as_float()?.partial_cmp(&b.as_float()?)
        } else {
            Some(a.as_int()?.cmp(&b.as_int()?))
        };
        Some(match self.comparison {
            Comparison::Less => order.is_some_and(Ordering::is_lt),
            Comparison::AtMost => order.is_some_and(Ordering::is_le),
            Comparison::Equal => order.is_some_and(Ordering::is_eq),
            Comparison::Unequal => order.is_none_or(Ordering::is_ne),
            Comparison::AtLeast => order.is_some_and(Ordering::is_ge),
            Comparison::Greater => order.is_some_and(Ordering::is_gt),
        })
    }
}
