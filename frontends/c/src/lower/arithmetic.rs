//! Operators on numbers and pointers, with the checks for what C leaves undefined.

use super::body::{NULL, int};
use super::{Compiler, Operand};
use crate::error::Result;
use crate::types::*;
use scoopc_ir::*;

/// What signed arithmetic does when the result does not fit.
#[derive(Clone, Copy, PartialEq)]
pub enum Excess {
    IsUndefined,
    /// As on atomic objects.
    Wraps,
}

impl<'a> Compiler<'a> {
    pub(super) fn unary(&mut self, operator: &str, operand: Operand<'a>) -> Result<Operand<'a>> {
        if operator == "!" {
            let truth = self.exact_as(operand, Ty::Bool)?;
            return Ok(Operand {
                expr: self.body.apply(Op::Not, [truth]),
                ty: INT,
            });
        }
        let ty = operand.ty.promoted();
        if !(ty.is_integer() || ty.is_arithmetic() && operator != "~") {
            return self.error(format!("`{operator}` does not apply to this operand"));
        }
        let value = self.exact_as(operand, ty)?;
        let expr = match (operator, ty) {
            ("+", _) => value,
            ("~", _) => self.body.apply(Op::Not, [value]),
            (_, Ty::Integer(integer)) => self.checked(
                Op::Sub,
                "-",
                [int(Type::Int(integer.int), 0), value],
                Excess::IsUndefined,
            ),
            _ => self.body.apply(Op::Neg, [value]),
        };
        Ok(Operand { expr, ty })
    }

    pub(super) fn binary(
        &mut self,
        operator: &str,
        left: Operand<'a>,
        right: Operand<'a>,
        excess: Excess,
    ) -> Result<Operand<'a>> {
        let both = |test: fn(Ty<'a>) -> bool| test(left.ty) && test(right.ty);
        let op = match (operator, left.ty, right.ty) {
            ("==" | "!=" | "<" | "<=" | ">" | ">=", ..) => {
                return self.compare(operator, left, right);
            }
            ("+" | "-", Ty::Pointer(_), index) if index.is_integer() => {
                return self.step(left, right, operator == "-");
            }
            ("+", index, Ty::Pointer(_)) if index.is_integer() => {
                return self.step(right, left, false);
            }
            ("-", Ty::Pointer(element), Ty::Pointer(_)) => {
                return self.distance(left.expr, right.expr, *element);
            }
            ("<<" | ">>", ..) if both(Ty::is_integer) => return self.shift(operator, left, right),
            ("+", ..) if both(Ty::is_arithmetic) => Op::Add,
            ("-", ..) if both(Ty::is_arithmetic) => Op::Sub,
            ("*", ..) if both(Ty::is_arithmetic) => Op::Mul,
            ("/", ..) if both(Ty::is_arithmetic) => Op::Div,
            ("%", ..) if both(Ty::is_integer) => Op::Rem,
            ("&", ..) if both(Ty::is_integer) => Op::And,
            ("|", ..) if both(Ty::is_integer) => Op::Or,
            ("^", ..) if both(Ty::is_integer) => Op::Xor,
            _ => return self.error(format!("`{operator}` does not apply to these operands")),
        };
        let ty = left.ty.common(right.ty);
        let operands = [self.exact_as(left, ty)?, self.exact_as(right, ty)?];
        Ok(Operand {
            expr: self.checked(op, operator, operands, excess),
            ty,
        })
    }

    fn checked(&mut self, op: Op, operator: &str, [a, b]: [Expr; 2], excess: Excess) -> Expr {
        let ty @ Type::Int(integer) = self.body.type_of(&a) else {
            return self.body.apply(op, [a, b]);
        };
        if excess == Excess::Wraps && matches!(op, Op::Add | Op::Sub | Op::Mul) {
            return self.wrapping(op, integer, [a, b]);
        } else if matches!(op, Op::Div | Op::Rem) {
            let is_divisor = self.body.apply(Op::Ne, [b.clone(), int(ty, 0)]);
            self.check(is_divisor, Kind::Overflow, "a division by zero");
        }
        let overflows = match op {
            _ if !integer.signed => Expr::bool(false),
            Op::Add => self.body.apply(Op::AddOverflows, [a.clone(), b.clone()]),
            Op::Sub => self.body.apply(Op::SubOverflows, [a.clone(), b.clone()]),
            Op::Mul => self.body.apply(Op::MulOverflows, [a.clone(), b.clone()]),
            Op::Div | Op::Rem => {
                let extremes = [
                    self.body
                        .apply(Op::Eq, [a.clone(), int(ty, integer.min() as i64)]),
                    self.body.apply(Op::Eq, [b.clone(), int(ty, -1)]),
                ];
                self.body.apply(Op::And, extremes)
            }
            _ => Expr::bool(false),
        };
        let fits = self.body.apply(Op::Not, [overflows]);
        self.check(
            fits,
            Kind::Overflow,
            format!("a signed overflow in `{operator}`"),
        );
        self.body.apply(op, [a, b])
    }

    /// Without a sign, since the solvers count on a check before any signed result that does not fit.
    pub(super) fn wrapping(&mut self, op: Op, int: IntType, operands: [Expr; 2]) -> Expr {
        let operands = operands.map(|it| self.coerce(it, Type::int(int.bits, false)));
        let result = self.body.apply(op, operands);
        self.coerce(result, Type::Int(int))
    }

    fn shift(
        &mut self,
        operator: &str,
        left: Operand<'a>,
        right: Operand<'a>,
    ) -> Result<Operand<'a>> {
        let (ty, distance_type) = (left.ty.promoted(), right.ty.promoted());
        let (value, distance) = (
            self.exact_as(left, ty)?,
            self.exact_as(right, distance_type)?,
        );
        let (scalar @ Type::Int(integer), counted) =
            (self.body.type_of(&value), self.body.type_of(&distance))
        else {
            return self.error("only an integer can be shifted");
        };
        let in_range = self.body.between(
            int(counted, 0),
            distance.clone(),
            int(counted, i64::from(integer.bits) - 1),
        );
        self.check(
            in_range,
            Kind::Overflow,
            "a shift by a distance outside the type's width",
        );
        let distance = self.body.to(Type::I32, distance);
        if operator == "<<" && integer.signed {
            let greatest = self.body.apply(
                Op::Shr,
                [int(scalar, integer.max() as i64), distance.clone()],
            );
            let fits = self.body.between(int(scalar, 0), value.clone(), greatest);
            self.check(fits, Kind::Overflow, "a signed overflow in `<<`");
        }
        let op = if operator == "<<" { Op::Shl } else { Op::Shr };
        Ok(Operand {
            expr: self.body.apply(op, [value, distance]),
            ty,
        })
    }

    /// A pointer, moved by a number of elements.
    pub(super) fn step(
        &mut self,
        pointer: Operand<'a>,
        index: Operand<'a>,
        is_back: bool,
    ) -> Result<Operand<'a>> {
        let Ty::Pointer(element) = pointer.ty else {
            return self.error("this is neither a pointer nor an array");
        };
        let (index, stride) = (self.exact_as(index, LONG_LONG)?, self.size(*element)?);
        let stride = if is_back {
            self.body.apply(Op::Neg, [stride])
        } else {
            stride
        };
        let bytes = self.body.apply(Op::Mul, [index, stride]);
        Ok(Operand {
            expr: self.body.apply(Op::Offset, [pointer.expr, bytes]),
            ty: pointer.ty,
        })
    }

    fn distance(&mut self, a: Expr, b: Expr, element: Ty<'a>) -> Result<Operand<'a>> {
        self.require_one_block(&a, &b);
        let offsets = [a, b].map(|it| self.body.to(Type::I64, it));
        let operands = [self.body.apply(Op::Sub, offsets), self.size(element)?];
        let expr = self.body.apply(Op::Div, operands);
        self.convert(
            Operand {
                expr,
                ty: LONG_LONG,
            },
            self.layouts.model.word(true),
        )
    }

    /// The type that both arms of `?:` are converted to.
    pub(super) fn either_type(&self, a: &Operand<'a>, b: &Operand<'a>) -> Ty<'a> {
        match (a.ty, b.ty) {
            (Ty::Void, _) | (_, Ty::Void) => Ty::Void,
            (Ty::Pointer(_), Ty::Pointer(_))
                if a.expr == NULL || b.ty == POINTER && b.expr != NULL =>
            {
                b.ty
            }
            (Ty::Pointer(_) | Ty::Record(_), _) => a.ty,
            (_, Ty::Pointer(_) | Ty::Record(_)) => b.ty,
            _ => a.ty.common(b.ty),
        }
    }
}
