//! `__builtin_add_overflow` and its kin.

use super::arithmetic::Excess;
use super::builtins::number;
use super::place::At;
use super::{Compiler, Operand};
use crate::error::Result;
use crate::syntax::Node;
use crate::types::*;
use scoopc_ir::*;

/// The least and the greatest value of an integer type of at most 64 bits.
fn range(ty: Ty) -> Option<(i128, i128)> {
    match ty {
        Ty::Bool => Some((0, 1)),
        Ty::Integer(it) => Some((it.int.min(), it.int.max())),
        _ => None,
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn overflow_builtin(
        &mut self,
        name: &str,
        [a, b, result]: [&'a Node<'a>; 3],
    ) -> Result<Option<Operand<'a>>> {
        let span = self.body.span;
        let operators = [("add", "+"), ("sub", "-"), ("mul", "*")];
        let Some((operator, (sign, suffix))) = operators
            .iter()
            .find_map(|it| Some((it.1, name.split_once(it.0)?)))
        else {
            return Ok(None);
        };
        let mut operands = [self.value(a)?, self.value(b)?];
        let only_tests = suffix.ends_with("_p");
        let mut result = match only_tests {
            true => self.term(result)?,
            false => self.value(result).and_then(|it| self.dereference(it))?,
        };
        self.body.span = span;
        if !sign.is_empty() {
            let rank = match suffix {
                "ll_overflow" => Rank::LongLong,
                "l_overflow" => Rank::Long,
                _ => Rank::Int,
            };
            result.ty = self.layouts.model.integer(rank, sign == "s");
            for operand in &mut operands {
                *operand = self.convert(operand.clone(), result.ty)?;
            }
        }
        if matches!(result.at, At::Bits(..)) {
            return self.unsupported(format!("`__builtin_{name}` on a bit-field"));
        }
        let (value, overflows) = self.with_overflow(operator, operands, result.ty.plain())?;
        let expr = self.body.snapshot(overflows);
        if !only_tests {
            self.store(&result, value)?;
        }
        Ok(Some(Operand { expr, ty: Ty::Bool }))
    }

    fn with_int128_overflow(
        &mut self,
        operator: &str,
        [a, b]: [Operand<'a>; 2],
        ty: Ty<'a>,
    ) -> Result<(Operand<'a>, Expr)> {
        if ![a.ty, b.ty, ty]
            .iter()
            .all(|it| it.is_integer() || matches!(it, Ty::Int128 { .. }))
        {
            return self.error("only integers can be tested for overflow");
        }
        let wide = Ty::Int128 { signed: false };
        let (first, second) = (
            self.convert(a.clone(), wide)?,
            self.convert(b.clone(), wide)?,
        );
        let value = self
            .binary(operator, first, second, Excess::Wraps)
            .and_then(|it| self.convert(it, ty))?;
        let mut arguments = vec![number(operator.as_bytes()[0].into())];
        for operand in [a, b, value.clone()] {
            let has_sign = number((operand.ty != wide).into());
            arguments.extend([operand, has_sign]);
        }
        let overflows = self.call_library("__scoopc_is_inexact", arguments)?;
        Ok((value, overflows.expr))
    }

    /// The result, wrapped to the type, and whether that differs from the exact one.
    fn with_overflow(
        &mut self,
        operator: &str,
        [a, b]: [Operand<'a>; 2],
        ty: Ty<'a>,
    ) -> Result<(Operand<'a>, Expr)> {
        let (Ty::Integer(own), Some(first), Some(second)) = (ty, range(a.ty), range(b.ty)) else {
            return self.with_int128_overflow(operator, [a, b], ty);
        };
        let (least, greatest) = (first.0.min(second.0), first.1.max(second.1));
        if own.int.min() <= least && greatest <= own.int.max() {
            let (op, test) = match operator {
                "+" => (Op::Add, Op::AddOverflows),
                "-" => (Op::Sub, Op::SubOverflows),
                _ => (Op::Mul, Op::MulOverflows),
            };
            let operands = [self.exact_as(a, ty)?, self.exact_as(b, ty)?];
            let expr = self.wrapping(op, own.int, operands.clone());
            return Ok((Operand { expr, ty }, self.body.apply(test, operands)));
        }
        // A product that wraps in twice the width is still far outside the result's type.
        let wide = match own.int.bits <= 32 && greatest <= u32::MAX.into() {
            true => LONG_LONG,
            false => Ty::Int128 { signed: true },
        };
        let (a, b) = (self.convert(a, wide)?, self.convert(b, wide)?);
        let exact = self.binary(operator, a, b, Excess::Wraps)?;
        let value = self.convert(exact.clone(), ty)?;
        let differs = self.binary("!=", exact, value.clone(), Excess::Wraps)?;
        Ok((value, self.exact_as(differs, Ty::Bool)?))
    }
}
