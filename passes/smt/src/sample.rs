//! States that the solver has found, kept so that other formulas can be tried on them.

use crate::{BitOp, Map, Node, Operator, Sort, Symbol, Term, Terms};
use std::hash::BuildHasher;

/// The values of parts up to this size are not remembered.
const MAX_UNSHARED: u32 = 12;
/// What the solver has said nothing about takes one of so many values.
const SPREAD: i128 = 97;

/// A value for each variable and each cell. Booleans are 0 and 1.
#[derive(Clone, Default)]
pub struct Sample {
    /// By variable, and for an array by index.
    pub(crate) values: Map<(Symbol, i128), i128>,
}

impl Sample {
    /// None if it compares whole arrays, divides by zero, or overflows.
    pub fn value(&self, terms: &Terms, term: Term) -> Option<i128> {
        self.shared(terms, term, &mut Map::default())
    }

    pub fn holds(&self, terms: &Terms, formula: Term) -> Option<bool> {
        Some(self.value(terms, formula)? != 0)
    }

    fn shared(
        &self,
        terms: &Terms,
        term: Term,
        known: &mut Map<Term, Option<i128>>,
    ) -> Option<i128> {
        if terms.size(term) <= MAX_UNSHARED {
            return self.evaluate(terms, term, known);
        } else if let Some(&value) = known.get(&term) {
            return value;
        }
        let value = self.evaluate(terms, term, known);
        known.insert(term, value);
        value
    }

    /// Values that differ by chance refute more than zeroes would.
    fn cell(&self, terms: &Terms, term: Term, key: (Symbol, i128)) -> i128 {
        self.values.get(&key).copied().unwrap_or_else(|| {
            let hash = i128::from(foldhash::fast::FixedState::with_seed(0).hash_one(key) >> 8);
            let bounds = terms.bounds(term);
            let value = match terms.sort(term) {
                Sort::Bool => hash % 2,
                _ => hash % SPREAD - SPREAD / 4,
            };
            value
                .max(bounds.low.unwrap_or(i128::MIN))
                .min(bounds.high.unwrap_or(i128::MAX))
        })
    }

    fn evaluate(
        &self,
        terms: &Terms,
        term: Term,
        known: &mut Map<Term, Option<i128>>,
    ) -> Option<i128> {
        let mut of = |part| self.shared(terms, part, known);
        let (operator, parts) = match terms.node(term) {
            _ if terms.sort(term) == Sort::Array => return None,
            Node::Bool(truth) => return Some(truth.into()),
            Node::Int(number) => return Some(number),
            Node::Var(symbol) => return Some(self.cell(terms, term, (symbol, 0))),
            Node::Sum(summands, constant) => {
                let add = |sum: i128, &(part, factor): &(Term, i128)| {
                    sum.checked_add(of(part)?.checked_mul(factor)?)
                };
                return summands.iter().try_fold(constant, add);
            }
            Node::Apply(operator, parts) => (operator, parts),
        };
        match operator {
            Operator::And | Operator::Or => {
                let (decisive, mut is_known) = (i128::from(operator == Operator::Or), true);
                for value in parts.iter().map(|&part| of(part)) {
                    if value == Some(decisive) {
                        return value;
                    }
                    is_known &= value.is_some();
                }
                is_known.then_some(1 - decisive)
            }
            Operator::Not => Some(1 - of(parts[0])?),
            Operator::If => of(parts[0]).and_then(|test| of(parts[if test != 0 { 1 } else { 2 }])),
            Operator::Select => {
                Some(self.cell(terms, term, (terms.as_symbol(parts[0])?, of(parts[1])?)))
            }
            Operator::Store | Operator::Fill => None,
            Operator::Same | Operator::Equals => Some((of(parts[0])? == of(parts[1])?).into()),
            Operator::AtMost => Some((of(parts[0])? <= of(parts[1])?).into()),
            Operator::Add => of(parts[0])?.checked_add(of(parts[1])?),
            Operator::Mul => of(parts[0])?.checked_mul(of(parts[1])?),
            Operator::Div => of(parts[0])?.checked_div_euclid(of(parts[1])?),
            Operator::Mod => of(parts[0])?.checked_rem_euclid(of(parts[1])?),
            Operator::Bits(op, width) => {
                let (a, b) = (of(parts[0])?, of(parts[1])?);
                let bits = match op {
                    BitOp::And => a & b,
                    BitOp::Or => a | b,
                    BitOp::Xor => a ^ b,
                };
                Some(bits.rem_euclid(1 << width))
            }
        }
    }
}
