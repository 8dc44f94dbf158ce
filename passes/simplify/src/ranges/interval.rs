//! The interval domain, on the IR's integers and reals.

use scoopc_ir::{Op, Type, Value};

/// Both bounds are included. A Boolean is an integer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interval {
    Integers(i128, i128),
    /// Finite, and so never NaN.
    Reals(f64, f64),
    Anything,
}

use Interval::{Anything, Integers, Reals};

impl Interval {
    pub const TRUE: Interval = Integers(1, 1);

    pub fn of_type(ty: Type) -> Interval {
        match ty {
            Type::Bool => Integers(0, 1),
            Type::Int(int) => Integers(int.min(), int.max()),
            _ => Anything,
        }
    }

    pub fn of_value(ty: Type, value: &Value) -> Interval {
        match ty {
            Type::Bool => Integers(value.bits().into(), value.bits().into()),
            Type::Int(int) => Integers(int.widen(value.bits()), int.widen(value.bits())),
            Type::F32 | Type::F64 => Interval::reals(ty, &[value.as_real()]),
            _ => Anything,
        }
    }

    /// The hull of exact results, or all of the type if one of them wraps.
    fn integers(ty: Type, corners: &[i128]) -> Interval {
        let low = corners.iter().copied().min().unwrap_or(0);
        let high = corners.iter().copied().max().unwrap_or(0);
        match Interval::of_type(ty) {
            Integers(min, max) if min <= low && high <= max => Integers(low, high),
            whole => whole,
        }
    }

    /// Rounding is monotonic, so the rounded corners bound the rounded results.
    fn reals(ty: Type, corners: &[f64]) -> Interval {
        let round = |&real: &f64| match ty {
            Type::F32 => f64::from(real as f32),
            _ => real,
        };
        let rounded = corners.iter().map(round);
        if !rounded.clone().all(f64::is_finite) {
            return Anything;
        }
        let low = rounded.clone().fold(f64::MAX, f64::min);
        Reals(low, rounded.fold(f64::MIN, f64::max))
    }

    pub fn join(self, other: Interval) -> Interval {
        match (self, other) {
            (Integers(a, b), Integers(c, d)) => Integers(a.min(c), b.max(d)),
            (Reals(a, b), Reals(c, d)) => Reals(a.min(c), b.max(d)),
            _ => Anything,
        }
    }

    /// Takes each bound that `grown` has moved to the end of the type.
    pub fn widen(self, grown: Interval, ty: Type) -> Interval {
        match (self, grown, Interval::of_type(ty)) {
            (Integers(a, b), Integers(c, d), Integers(min, max)) => {
                Integers(if c < a { min } else { a }, if d > b { max } else { b })
            }
            (.., whole) => whole,
        }
    }

    /// The part between two integers; None if that is empty.
    pub fn within(self, least: i128, most: i128) -> Option<Interval> {
        match self {
            Integers(low, high) => {
                let (low, high) = (low.max(least), high.min(most));
                (low <= high).then_some(Integers(low, high))
            }
            other => Some(other),
        }
    }

    /// The results of an operator whose first operand has the type `ty`. None if nothing is known.
    pub fn apply(op: Op, ty: Type, operands: &[Interval]) -> Option<Interval> {
        let truth = |always: bool, never: bool| Integers(always.into(), (!never).into());
        Some(match (op, operands) {
            (Op::If, &[Integers(1, _), only, _] | &[Integers(_, 0), _, only]) => only,
            (Op::If, &[_, one, other]) => one.join(other),
            (Op::Not, &[Integers(a, b)]) if ty == Type::Bool => Integers(1 - b, 1 - a),
            (Op::To(to @ Type::Int(_)), &[Integers(a, b)]) => Interval::integers(to, &[a, b]),
            (Op::To(to @ Type::Int(_)), &[Reals(a, b)]) => {
                Interval::integers(to, &[a as i128, b as i128])
            }
            (Op::To(Type::F32), &[Integers(a, b)]) => {
                // A step outward covers rounding once as well as twice.
                let low = if a == 0 { 0.0 } else { (a as f32).next_down() };
                Reals(low.into(), (b as f32).next_up().into())
            }
            (Op::To(Type::F64), &[Integers(a, b)]) => Reals(a as f64, b as f64),
            (Op::To(to @ (Type::F32 | Type::F64)), &[Reals(a, b)]) => Interval::reals(to, &[a, b]),
            (Op::Floor, &[Reals(a, b)]) => Reals(a.floor(), b.floor()),
            (Op::Neg, &[Integers(a, b)]) => Interval::integers(ty, &[-a, -b]),
            (_, &[Reals(a, b), Reals(c, d)]) => match op {
                Op::Add => Interval::reals(ty, &[a + c, b + d]),
                Op::Sub => Interval::reals(ty, &[a - d, b - c]),
                Op::Mul => Interval::reals(ty, &[a * c, a * d, b * c, b * d]),
                Op::Div if c > 0.0 => Interval::reals(ty, &[a / c, a / d, b / c, b / d]),
                Op::Lt => truth(b < c, a >= d),
                Op::Le => truth(b <= c, a > d),
                _ => return None,
            },
            (_, &[Integers(a, b), Integers(c, d)]) => match op {
                Op::Add => Interval::integers(ty, &[a + c, b + d]),
                Op::Sub => Interval::integers(ty, &[a - d, b - c]),
                Op::Mul => {
                    let corners = [(a, c), (a, d), (b, c), (b, d)];
                    Interval::integers(ty, &corners.map(|(x, y)| x.saturating_mul(y)))
                }
                Op::Div if c > 0 => Interval::integers(ty, &[a / c, a / d, b / c, b / d]),
                Op::Rem if c > 0 => Integers(a.max(1 - d).min(0), b.min(d - 1).max(0)),
                Op::Rem => Integers(a.min(0), b.max(0)),
                Op::And if ty == Type::Bool => Integers(a & c, b & d),
                Op::Or if ty == Type::Bool => Integers(a | c, b | d),
                Op::And if c >= 0 => Integers(0, d),
                Op::Shl if c == d && (0..32).contains(&c) => {
                    Interval::integers(ty, &[a << c, b << c])
                }
                Op::Lt => truth(b < c, a >= d),
                Op::Le => truth(b <= c, a > d),
                Op::Ne => truth(b < c || d < a, false),
                _ => return None,
            },
            _ => return None,
        })
    }
}
