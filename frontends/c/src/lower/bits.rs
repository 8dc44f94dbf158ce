//! Builtins that count and reorder bits. They have no branches, so they fold on constants.

use super::body::{Body, int};
use super::{Compiler, Operand};
use crate::error::Result;
use crate::syntax::Node;
use crate::types::*;
use scoopc_ir::*;

/// Each function takes an unsigned integer, and gives one of the same type.
impl Body<'_> {
    fn width_of(&self, value: &Expr) -> i64 {
        match self.type_of(value) {
            Type::Int(int) => int.bits.into(),
            _ => 1,
        }
    }

    fn with_number(&mut self, op: Op, value: &Expr, number: i64) -> Expr {
        let ty = if matches!(op, Op::Shl | Op::Shr) {
            Type::I32
        } else {
            self.type_of(value)
        };
        self.apply(op, [value.clone(), int(ty, number)])
    }

    /// 1, 2, 4 and so on, below the width.
    fn group_sizes(&self, value: &Expr) -> impl Iterator<Item = i64> + use<> {
        (0..self.width_of(value).trailing_zeros()).map(|power| 1 << power)
    }

    /// The lower and the upper of each two groups of bits, both in the place of the lower.
    fn neighbours(&mut self, value: Expr, group: i64) -> [Expr; 2] {
        let (value, mask) = (self.snapshot(value), u64::MAX / ((1 << group) + 1));
        let upper = self.with_number(Op::Shr, &value, group);
        [value, upper].map(|it| self.with_number(Op::And, &it, mask as i64))
    }

    fn count_ones(&mut self, value: Expr) -> Expr {
        self.group_sizes(&value).fold(value, |counts, group| {
            let both = self.neighbours(counts, group);
            self.apply(Op::Add, both)
        })
    }

    pub fn leading_zeros(&mut self, value: Expr) -> Expr {
        let smeared = self.group_sizes(&value).fold(value, |value, group| {
            let value = self.snapshot(value);
            let lower = self.with_number(Op::Shr, &value, group);
            self.apply(Op::Or, [value, lower])
        });
        let zeros = self.apply(Op::Not, [smeared]);
        self.count_ones(zeros)
    }

    pub fn trailing_zeros(&mut self, value: Expr) -> Expr {
        let operands = [
            self.with_number(Op::Sub, &value, 1),
            self.apply(Op::Not, [value]),
        ];
        let zeros = self.apply(Op::And, operands);
        self.count_ones(zeros)
    }

    pub fn swap_bytes(&mut self, value: Expr) -> Expr {
        self.group_sizes(&value)
            .skip(3)
            .fold(value, |value, group| {
                let [lower, upper] = self.neighbours(value, group);
                let raised = self.with_number(Op::Shl, &lower, group);
                self.apply(Op::Or, [raised, upper])
            })
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn bit_builtin(
        &mut self,
        name: &str,
        argument: &'a Node<'a>,
    ) -> Result<Option<Operand<'a>>> {
        let (span, stem) = (self.body.span, name.trim_end_matches('l'));
        let rank = match (stem, &name[stem.len()..]) {
            ("bswap16", "") => Rank::Short,
            ("bswap32", "") => Rank::Int,
            ("bswap64", "") if self.layouts.model == DataModel::Lp64 => Rank::Long,
            ("bswap64", "") => Rank::LongLong,
            ("popcount" | "parity" | "clz" | "ctz" | "ffs" | "clrsb", suffix) => match suffix {
                "" => Rank::Int,
                "l" => Rank::Long,
                _ => Rank::LongLong,
            },
            _ => return Ok(None),
        };
        let ty = self.layouts.model.integer(rank, false);
        let value = self.value_as(argument, ty)?;
        self.body.span = span;
        let is_not_zero = self.body.with_number(Op::Ne, &value, 0);
        if matches!(stem, "clz" | "ctz") {
            self.check(
                is_not_zero.clone(),
                Kind::Overflow,
                format!("`__builtin_{name}` of 0"),
            );
        }
        let body = &mut self.body;
        let expr = match stem {
            "popcount" => body.count_ones(value),
            "parity" => {
                let count = body.count_ones(value);
                body.with_number(Op::And, &count, 1)
            }
            "clz" => body.leading_zeros(value),
            "ctz" => body.trailing_zeros(value),
            "ffs" => {
                let zeros = body.trailing_zeros(value.clone());
                let position = body.with_number(Op::Add, &zeros, 1);
                body.apply(Op::If, [is_not_zero, position, value])
            }
            "clrsb" => {
                let doubled = body.with_number(Op::Shl, &value, 1);
                let changes = body.apply(Op::Xor, [value, doubled]);
                let bounded = body.with_number(Op::Or, &changes, 1);
                body.leading_zeros(bounded)
            }
            _ => {
                return Ok(Some(Operand {
                    expr: body.swap_bytes(value),
                    ty,
                }));
            }
        };
        self.convert(Operand { expr, ty }, INT).map(Some)
    }
}
