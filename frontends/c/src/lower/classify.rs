//! The builtins behind `isnan`, `INFINITY` and the other macros of `math.h`.

use super::arithmetic::Excess;
use super::builtins::number;
use super::intrinsic::Arguments;
use super::{Compiler, Operand};
use crate::error::Result;
use crate::extended::Extended;
use crate::types::*;
use scoopc_ir::*;

/// The type that a suffix of a builtin's name stands for.
fn suffix_type(suffix: &str) -> Option<Ty<'static>> {
    match suffix {
        "f" | "f32" => Some(Ty::Float),
        "" | "f64" | "f32x" => Some(Ty::Double),
        "l" | "f64x" => Some(Ty::LongDouble),
        _ => None,
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn real_builtin(
        &mut self,
        name: &str,
        arguments: Arguments<'a>,
    ) -> Result<Option<Operand<'a>>> {
        let typed = |stem| name.strip_prefix(stem).and_then(suffix_type);
        let is_like = |stem| typed(stem).is_some();
        let truth = match (name, arguments) {
            (_, []) if let Some(ty) = typed("inf").or(typed("huge_val")) => {
                return self.real(f64::INFINITY, ty).map(Some);
            }
            (_, [payload])
                if let Some(ty) = typed("nan")
                    && self.literal(Some(payload)).is_some_and(|it| it.is_empty()) =>
            {
                return self.real(f64::NAN, ty).map(Some);
            }
            ("fpclassify", [answers @ .., value]) if answers.len() == 5 => {
                let value = self.value(value)?;
                return self.classify(&value, answers).map(Some);
            }
            ("isinf_sign", [value]) => {
                let value = self.value(value)?;
                let [above, below] = self
                    .infinities(&value)?
                    .map(|expr| Operand { expr, ty: Ty::Bool });
                return self.binary("-", above, below, Excess::Wraps).map(Some);
            }
            (_, [value])
                if [
                    "isnan", "isinf", "isfinite", "finite", "isnormal", "signbit",
                ]
                .into_iter()
                .any(is_like) =>
            {
                let value = self.value(value)?;
                match name {
                    _ if is_like("isnan") => self.holds(&value, "!=", &value)?,
                    _ if is_like("isinf") => self
                        .infinities(&value)
                        .map(|it| self.body.apply(Op::Or, it))?,
                    _ if is_like("signbit") => self.sign_bit(value)?,
                    "isnormal" => self.is_normal(&value)?,
                    _ => self.is_finite(&value)?,
                }
            }
            (_, [a, b]) => {
                let operators: &[&str] = match name {
                    "isgreater" => &[">"],
                    "isgreaterequal" => &[">="],
                    "isless" => &["<"],
                    "islessequal" => &["<="],
                    "islessgreater" => &["<", ">"],
                    "isunordered" => &["<", ">="],
                    _ => return Ok(None),
                };
                let (a, b, mut any) = (self.value(a)?, self.value(b)?, Expr::bool(false));
                for operator in operators {
                    let holds = self.holds(&a, operator, &b)?;
                    any = self.body.apply(Op::Or, [any, holds]);
                }
                if name == "isunordered" {
                    self.body.apply(Op::Not, [any])
                } else {
                    any
                }
            }
            _ => return Ok(None),
        };
        Ok(Some(Operand {
            expr: truth,
            ty: INT,
        }))
    }

    pub(super) fn real(&mut self, real: f64, ty: Ty<'a>) -> Result<Operand<'a>> {
        let expr = Expr::Const(Type::F64, Value::real(real));
        self.convert(
            Operand {
                expr,
                ty: Ty::Double,
            },
            ty,
        )
    }

    fn holds(&mut self, a: &Operand<'a>, operator: &str, b: &Operand<'a>) -> Result<Expr> {
        let result = self.binary(operator, a.clone(), b.clone(), Excess::Wraps)?;
        self.exact_as(result, Ty::Bool)
    }

    /// Is it the positive one, and is it the negative one?
    fn infinities(&mut self, value: &Operand<'a>) -> Result<[Expr; 2]> {
        let [above, below] = [f64::INFINITY, f64::NEG_INFINITY].map(|it| self.real(it, Ty::Double));
        Ok([
            self.holds(value, "==", &above?)?,
            self.holds(value, "==", &below?)?,
        ])
    }

    fn is_smaller(&mut self, value: &Operand<'a>, bound: Operand<'a>) -> Result<Expr> {
        let negated = self.unary("-", bound.clone())?;
        let both = [
            self.holds(&negated, "<", value)?,
            self.holds(value, "<", &bound)?,
        ];
        Ok(self.body.apply(Op::And, both))
    }

    fn is_finite(&mut self, value: &Operand<'a>) -> Result<Expr> {
        let infinity = self.real(f64::INFINITY, Ty::Double)?;
        self.is_smaller(value, infinity)
    }

    fn is_normal(&mut self, value: &Operand<'a>) -> Result<Expr> {
        let least = match value.ty {
            Ty::Float => self.real(f32::MIN_POSITIVE.into(), Ty::Float)?,
            Ty::LongDouble => self.long_double(Extended::MIN_POSITIVE),
            _ => self.real(f64::MIN_POSITIVE, Ty::Double)?,
        };
        let is_tiny = self.is_smaller(value, least)?;
        let both = [self.is_finite(value)?, self.body.apply(Op::Not, [is_tiny])];
        Ok(self.body.apply(Op::And, both))
    }

    /// The answers are for NaN, infinite, normal, subnormal and zero.
    fn classify(&mut self, value: &Operand<'a>, answers: Arguments<'a>) -> Result<Operand<'a>> {
        let tests = [
            (4, self.holds(value, "==", &number(0))?),
            (2, self.is_normal(value)?),
            (
                1,
                self.infinities(value)
                    .map(|it| self.body.apply(Op::Or, it))?,
            ),
            (0, self.holds(value, "!=", value)?),
        ];
        let mut expr = self.value_as(&answers[3], INT)?;
        for (position, holds) in tests {
            let answer = self.value_as(&answers[position], INT)?;
            expr = self.body.apply(Op::If, [holds, answer, expr]);
        }
        Ok(Operand { expr, ty: INT })
    }

    fn sign_bit(&mut self, value: Operand<'a>) -> Result<Expr> {
        let real = self.convert(value, Ty::Double)?;
        if let Some(constant) = real.expr.constant() {
            return Ok(Expr::bool(constant.bits() < 0));
        }
        let bits = self.reinterpret(real, LONG_LONG)?.expr;
        Ok(self.body.apply(Op::Lt, [bits, Expr::zero(Type::I64)]))
    }
}
