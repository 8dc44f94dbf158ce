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
        if let Ty::Int128 { .. } = ty {
            return self.unary_int128(operator, operand);
        } else if ty == Ty::LongDouble && operator != "~" {
            return self.unary_long_double(operator, operand);
        } else if !(ty.is_integer() || ty.is_arithmetic() && operator != "~") {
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
        Ok(self.result_of(operator, expr, ty))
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
            (_, Ty::LongDouble, _) | (.., Ty::LongDouble) => {
                return self.binary_long_double(operator, left, right);
            }
            (_, Ty::Int128 { .. }, _) | (.., Ty::Int128 { .. }) => {
                return self.binary_int128(operator, [left, right], excess);
            }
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
        let expr = self.checked(op, operator, operands, excess);
        Ok(self.result_of(operator, expr, ty))
    }

    /// GCC computes with a bit-field of over 32 bits in that width.
    fn result_of(&mut self, operator: &str, expr: Expr, ty: Ty<'a>) -> Operand<'a> {
        let result = self.within_width(Operand {
            expr: expr.clone(),
            ty,
        });
        if matches!(ty, Ty::Integer(own) if own.int.signed && own.width < own.int.bits) {
            let fits = self.body.apply(Op::Eq, [expr, result.expr.clone()]);
            self.check(
                fits,
                Kind::Overflow,
                format!("a signed overflow in `{operator}`"),
            );
        }
        result
    }

    fn checked(&mut self, op: Op, operator: &str, [a, b]: [Expr; 2], excess: Excess) -> Expr {
        let ty @ Type::Int(integer) = self.body.type_of(&a) else {
            return self.body.apply(op, [a, b]);
        };
        let wraps = excess == Excess::Wraps || self.units[self.body.unit].wraps;
        if wraps && matches!(op, Op::Add | Op::Sub | Op::Mul) {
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
        let ty = left.ty.promoted();
        let value = self.exact_as(left, ty)?;
        let scalar @ Type::Int(integer) = self.body.type_of(&value) else {
            return self.error("only an integer can be shifted");
        };
        let distance = self.shift_distance(right, integer.bits)?;
        if operator == "<<" && integer.signed {
            let greatest = self.body.apply(
                Op::Shr,
                [int(scalar, integer.max() as i64), distance.clone()],
            );
            let fits = self.body.between(int(scalar, 0), value.clone(), greatest);
            self.check(fits, Kind::Overflow, "a signed overflow in `<<`");
        }
        let op = if operator == "<<" { Op::Shl } else { Op::Shr };
        let expr = self.body.apply(op, [value, distance]);
        Ok(self.result_of(operator, expr, ty))
    }

    /// The distance as an `i32`, checked against the width of what is shifted.
    pub(super) fn shift_distance(&mut self, distance: Operand<'a>, width: u8) -> Result<Expr> {
        let distance = self.narrow_count(distance)?;
        if !distance.ty.is_integer() {
            return self.error("the distance of a shift is an integer");
        }
        let ty = distance.ty.promoted();
        let distance = self.exact_as(distance, ty)?;
        let counted = self.body.type_of(&distance);
        let last = int(counted, i64::from(width) - 1);
        let in_range = self.body.between(int(counted, 0), distance.clone(), last);
        self.check(
            in_range,
            Kind::Overflow,
            "a shift by a distance outside the type's width",
        );
        Ok(self.body.to(Type::I32, distance))
    }

    /// The bytes that so many elements take, negated if `is_back`.
    pub(super) fn bytes_in(
        &mut self,
        count: Operand<'a>,
        element: Ty<'a>,
        is_back: bool,
    ) -> Result<Expr> {
        let count = self.narrow_count(count)?;
        let is_wide = matches!(count.ty, Ty::Integer(it) if it.int.bits == 64);
        let (count, mut stride) = (self.exact_as(count, LONG_LONG)?, self.size(element)?);
        if is_wide && stride.constant().is_none_or(|it| it.bits() > 1) {
            let operands = [count.clone(), stride.clone()];
            let wraps = self.body.apply(Op::MulOverflows, operands);
            let fits = self.body.apply(Op::Not, [wraps]);
            self.check(fits, Kind::Memory, "an index beyond all memory");
        }
        if is_back {
            stride = self.body.apply(Op::Neg, [stride]);
        }
        Ok(self.body.apply(Op::Mul, [count, stride]))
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
        let bytes = self.bytes_in(index, *element, is_back)?;
        Ok(Operand {
            expr: self.body.apply(Op::Offset, [pointer.expr, bytes]),
            ty: pointer.ty,
        })
    }

    fn distance(&mut self, a: Expr, b: Expr, element: Ty<'a>) -> Result<Operand<'a>> {
        let word = self.layouts.model.word(true);
        let bytes = self.by_block(
            [a, b],
            Type::I64,
            [
                &|this, addresses| {
                    let offsets = addresses.map(|it| this.body.to(Type::I64, it));
                    this.body.apply(Op::Sub, offsets)
                },
                &|this, numbers| {
                    let difference = this.body.apply(Op::Sub, numbers);
                    let signed = this.body.to(word.scalar().unwrap_or(Type::I64), difference);
                    this.body.to(Type::I64, signed)
                },
            ],
        );
        let operands = [bytes, self.size(element)?];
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
            (Ty::Pointer(_), Ty::Pointer(_)) if a.expr == NULL && a.ty == POINTER => b.ty,
            (Ty::Pointer(_), Ty::Pointer(_)) if b.expr == NULL && b.ty == POINTER => a.ty,
            (Ty::Pointer(first), Ty::Pointer(second)) => {
                let both = first.qualifiers().with(second.qualifiers()).standard();
                let target = if second.unqualified() == Ty::Void {
                    second
                } else {
                    first
                };
                self.pointer_to(target.qualified(both, self.arena))
            }
            (Ty::Pointer(_) | Ty::Record(_), _) => a.ty,
            (_, Ty::Pointer(_) | Ty::Record(_)) => b.ty,
            _ if a.ty.is_thread_name() && b.ty.is_thread_name() => a.ty,
            _ => a.ty.common(b.ty),
        }
    }
}
