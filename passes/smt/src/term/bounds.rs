//! Intervals of terms, which let comparisons fold and wrapping vanish.

use super::{BitOp, Node, Operator, Terms};
use scoopc_ir::IntType;

/// Inclusive. An end that is missing is infinite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    pub low: Option<i128>,
    pub high: Option<i128>,
}

impl From<IntType> for Bounds {
    fn from(int: IntType) -> Bounds {
        Bounds::between(int.min(), int.max())
    }
}

impl Bounds {
    pub const NONE: Bounds = Bounds {
        low: None,
        high: None,
    };

    pub fn between(low: i128, high: i128) -> Bounds {
        Bounds {
            low: Some(low),
            high: Some(high),
        }
    }

    pub fn is_at_least(self, number: i128) -> bool {
        self.low.is_some_and(|low| low >= number)
    }

    pub fn is_at_most(self, number: i128) -> bool {
        self.high.is_some_and(|high| high <= number)
    }

    pub fn is_within(self, low: i128, high: i128) -> bool {
        self.is_at_least(low) && self.is_at_most(high)
    }

    pub fn excludes(self, number: i128) -> bool {
        self.low.is_some_and(|low| low > number) || self.high.is_some_and(|high| high < number)
    }

    pub fn meet(self, other: Bounds) -> Bounds {
        Bounds {
            low: self.low.max(other.low),
            high: self.high.into_iter().chain(other.high).min(),
        }
    }

    fn join(self, other: Bounds) -> Bounds {
        Bounds {
            low: self.low.min(other.low),
            high: self.high.zip(other.high).map(|(a, b)| a.max(b)),
        }
    }

    pub fn plus(self, other: Bounds) -> Bounds {
        let add = |a: Option<i128>, b: Option<i128>| a?.checked_add(b?);
        Bounds {
            low: add(self.low, other.low),
            high: add(self.high, other.high),
        }
    }

    pub fn scaled(self, factor: i128) -> Bounds {
        let [a, b] = [self.low, self.high].map(|end| end?.checked_mul(factor));
        let (low, high) = if factor < 0 { (b, a) } else { (a, b) };
        Bounds { low, high }
    }

    fn times(self, other: Bounds) -> Bounds {
        match (other.low, other.high) {
            (Some(low), Some(high)) => self.scaled(low).join(self.scaled(high)),
            _ => Bounds::NONE,
        }
    }
}

impl Terms {
    pub(super) fn bounds_of(&self, node: &Node) -> Bounds {
        let (operator, operands) = match node {
            Node::Int(number) => return Bounds::between(*number, *number),
            Node::Sum(summands, constant) => {
                let parts = summands.iter().map(|&(t, n)| self.bounds(t).scaled(n));
                return parts.fold(Bounds::between(*constant, *constant), Bounds::plus);
            }
            Node::Apply(operator, operands) => (operator, operands),
            _ => return Bounds::NONE,
        };
        let of = |index: usize| self.bounds(operands[index]);
        match operator {
            Operator::If => of(1).join(of(2)),
            Operator::Add => of(0).plus(of(1)),
            Operator::Mul => of(0).times(of(1)),
            Operator::Div => match self.as_int(operands[1]) {
                Some(divisor @ 1..) => Bounds {
                    low: of(0).low.map(|low| low.div_euclid(divisor)),
                    high: of(0).high.map(|high| high.div_euclid(divisor)),
                },
                _ => Bounds::NONE,
            },
            Operator::Mod if of(1).is_at_least(1) => Bounds {
                low: Some(0),
                high: of(1).high.map(|high| high - 1),
            },
            Operator::Bits(op, width) => {
                let masks = [of(0), of(1)].into_iter();
                let masks = masks.filter(|mask| *op == BitOp::And && mask.is_at_least(0));
                let highest = masks.filter_map(|mask| mask.high);
                Bounds::between(0, highest.fold((1 << width) - 1, i128::min))
            }
            _ => Bounds::NONE,
        }
    }
}
