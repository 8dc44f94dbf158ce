//! `long double`. A value is the address of its bytes. Constants are folded here, and the library
//! computes the rest.

use super::body::int;
use super::builtins::number;
use super::statics::CONSTANT;
use super::{Compiler, Operand};
use crate::error::Result;
use crate::extended::{Extended, Unrounded};
use crate::types::*;
use scoopc_ir::*;

/// Where an operand is infinite or a divisor is 0, the size of a finite operand does not matter.
fn beyond_finite(operator: &str, operands: [Extended; 2]) -> Option<f64> {
    let [a, b] = operands.map(|it| match it.finite() {
        Some(exact) if exact.digits != 0 => 1_f64.copysign(it.narrowed(false)),
        _ => it.narrowed(false),
    });
    let result = match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        _ => a / b,
    };
    (!a.is_nan() && !b.is_nan()).then_some(result)
}

impl<'a> Compiler<'a> {
    pub(super) fn long_double(&mut self, real: Extended) -> Operand<'a> {
        let initial = vec![
            (
                0,
                Type::int(64, false),
                Value::Bits(real.significand as i64),
            ),
            (
                8,
                Type::int(16, false),
                Value::Bits(real.sign_and_exponent.into()),
            ),
        ];
        let ty = Ty::LongDouble;
        let size = self.layouts.measure(ty).map_or(16, |it| it.0);
        let block = self.static_block(CONSTANT.to_owned(), size, true, initial, ty);
        Operand {
            expr: Expr::Const(Type::Addr, block.address(0)),
            ty,
        }
    }

    /// The operand as a `long double`, if it is a constant.
    fn extended_constant(&mut self, operand: &Operand<'a>) -> Option<Extended> {
        if operand.ty == Ty::LongDouble {
            let [significand, top] = self.wide_constant(&operand.expr)?;
            return Some(Extended {
                significand,
                sign_and_exponent: top as u16,
            });
        }
        let whole = match operand.expr {
            Expr::Const(Type::F32 | Type::F64, ref real) => {
                return Some(Extended::of_f64(real.as_real()));
            }
            Expr::Const(Type::Int(int), Value::Bits(bits)) => int.widen(bits),
            Expr::Const(Type::Bool, Value::Bits(bit)) => bit.into(),
            _ => return None,
        };
        Some(
            Unrounded {
                is_negative: whole < 0,
                digits: whole.unsigned_abs(),
                exponent: 0,
            }
            .to_extended(),
        )
    }

    /// Converts between `long double` and another type of numbers.
    pub(super) fn convert_long_double(
        &mut self,
        operand: Operand<'a>,
        ty: Ty<'a>,
    ) -> Result<Operand<'a>> {
        let constant = self.extended_constant(&operand);
        let whole = constant.and_then(|it| it.finite()?.truncated());
        let (function, arguments) = match (operand.ty, ty) {
            (_, Ty::LongDouble) if let Some(real) = constant => return Ok(self.long_double(real)),
            (_, Ty::Float | Ty::Double) if let Some(real) = constant => {
                return self.real(real.narrowed(ty == Ty::Float), ty);
            }
            (_, Ty::Integer(own))
                if let Some(whole) =
                    whole.filter(|it| (own.int.min()..=own.int.max()).contains(it)) =>
            {
                return Ok(Operand {
                    expr: int(Type::Int(own.int), whole as i64),
                    ty,
                });
            }
            (_, Ty::Bool) => {
                let is_not_zero = self.binary_long_double("!=", operand, number(0))?;
                return self.convert(is_not_zero, ty);
            }
            (Ty::Float | Ty::Double, _) => ("__scoopc_long_double_of_double", vec![operand]),
            (from, Ty::LongDouble) => {
                let is_signed = from != Ty::Int128 { signed: false };
                (
                    "__scoopc_long_double_of_integer",
                    vec![operand, number(is_signed.into())],
                )
            }
            (_, Ty::Float) => ("__scoopc_float_of_long_double", vec![operand]),
            (_, Ty::Double) => ("__scoopc_double_of_long_double", vec![operand]),
            _ => {
                let bits = 8 * self.measure(ty)?.0 as i64;
                let is_signed = matches!(ty, Ty::Integer(it) if it.int.signed)
                    || ty == Ty::Int128 { signed: true };
                (
                    "__scoopc_integer_of_long_double",
                    vec![operand, number(bits), number(is_signed.into())],
                )
            }
        };
        let result = self.call_library(function, arguments)?;
        self.convert(result, ty)
    }

    pub(super) fn unary_long_double(
        &mut self,
        operator: &str,
        operand: Operand<'a>,
    ) -> Result<Operand<'a>> {
        match self.extended_constant(&operand) {
            _ if operator == "+" => Ok(operand),
            Some(real) => Ok(self.long_double(real.negated())),
            None => self.call_library("__scoopc_negate_long_double", vec![operand]),
        }
    }

    pub(super) fn binary_long_double(
        &mut self,
        operator: &str,
        a: Operand<'a>,
        b: Operand<'a>,
    ) -> Result<Operand<'a>> {
        let constants = self.extended_constant(&a).zip(self.extended_constant(&b));
        let finite =
            constants.and_then(|(a, b)| Some([a.finite()?, b.finite()?, b.negated().finite()?]));
        let (function, folded) = match operator {
            "+" => ("__scoopc_add_long_double", finite.map(|[a, b, _]| a.sum(b))),
            "-" => (
                "__scoopc_subtract_long_double",
                finite.map(|[a, _, negated]| a.sum(negated)),
            ),
            "*" => (
                "__scoopc_multiply_long_double",
                finite.map(|[a, b, _]| a.product(b)),
            ),
            "/" => (
                "__scoopc_divide_long_double",
                finite.and_then(|[a, b, _]| a.quotient(b)),
            ),
            "==" | "!=" | "<" | "<=" | ">" | ">=" => {
                let sign = match finite.map(|[a, _, negated]| a.sum(negated)) {
                    Some(Unrounded { digits: 0, .. }) => number(0),
                    Some(difference) => number(if difference.is_negative { -1 } else { 1 }),
                    None => self.call_library("__scoopc_compare_long_double", vec![a, b])?,
                };
                return self.compare(operator, sign, number(0));
            }
            _ => return self.error(format!("`{operator}` does not apply to these operands")),
        };
        match folded {
            Some(exact) => Ok(self.long_double(exact.to_extended())),
            None if let Some(real) =
                constants.and_then(|(a, b)| beyond_finite(operator, [a, b])) =>
            {
                self.real(real, Ty::LongDouble)
            }
            None => self.call_library(function, vec![a, b]),
        }
    }
}
