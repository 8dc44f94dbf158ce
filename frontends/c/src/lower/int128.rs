//! `__int128`. A value is the address of its 16 bytes, like a record's, and is computed in halves.

use super::arithmetic::Excess;
use super::body::{Body, int};
use super::place::{At, Term};
use super::statics::CONSTANT;
use super::{Compiler, Operand};
use crate::error::Result;
use crate::types::*;
use scoopc_ir::*;

const U64: Type = Type::int(64, false);
const UNSIGNED_HALF: Ty = DataModel::Lp64.integer(Rank::LongLong, false);

/// The low half and the high one, each a `u64`.
type Halves = [Expr; 2];

fn is_signed(ty: Ty) -> bool {
    matches!(ty, Ty::Int128 { signed: true })
}

impl Body<'_> {
    fn on(&mut self, op: Op, a: &Expr, b: &Expr) -> Expr {
        self.apply(op, [a.clone(), b.clone()])
    }

    fn is_negative(&mut self, half: &Expr) -> Expr {
        self.on(Op::Lt, &int(U64, i64::MAX), half)
    }

    fn shift_with_sign(&mut self, half: &Expr, distance: &Expr) -> Expr {
        let signed = self.to(Type::I64, half.clone());
        let shifted = self.on(Op::Shr, &signed, distance);
        self.to(U64, shifted)
    }

    /// `Add` or `Sub`.
    fn sum(&mut self, op: Op, a: &Halves, b: &Halves) -> Halves {
        let (low, high) = (self.on(op, &a[0], &b[0]), self.on(op, &a[1], &b[1]));
        let carries = match op {
            Op::Add => self.on(Op::Lt, &low, &a[0]),
            _ => self.on(Op::Lt, &a[0], &b[0]),
        };
        let carry = self.to(U64, carries);
        [low, self.on(op, &high, &carry)]
    }

    fn product(&mut self, a: &Halves, b: &Halves) -> Halves {
        let (mask, width) = (int(U64, 0xffff_ffff), int(Type::I32, 32));
        let [[a0, a1], [b0, b1]] =
            [&a[0], &b[0]].map(|it| [self.on(Op::And, it, &mask), self.on(Op::Shr, it, &width)]);
        let mut multiply_add = |x: &Expr, y: &Expr, addend: Expr| {
            let product = self.on(Op::Mul, x, y);
            let sum = self.apply(Op::Add, [product, addend]);
            let sum = self.snapshot(sum);
            (
                self.on(Op::And, &sum, &mask),
                self.on(Op::Shr, &sum, &width),
            )
        };
        let (_, carry) = multiply_add(&a0, &b0, int(U64, 0));
        let (middle, first_carry) = multiply_add(&a1, &b0, carry);
        let (_, second_carry) = multiply_add(&a0, &b1, middle);
        let products =
            [(&a1, &b1), (&a[0], &b[1]), (&a[1], &b[0])].map(|(x, y)| self.on(Op::Mul, x, y));
        let high = products
            .into_iter()
            .chain([second_carry])
            .fold(first_carry, |sum, term| self.apply(Op::Add, [sum, term]));
        [self.on(Op::Mul, &a[0], &b[0]), high]
    }

    /// The bits of `moved` that cross over into `kept` as both move `towards` it. The IR's shifts
    /// give 0 for a distance outside the width.
    fn funnel(&mut self, towards: Op, kept: &Expr, moved: &Expr, distance: &Expr) -> Expr {
        let (width, away) = (
            int(Type::I32, 64),
            if towards == Op::Shl { Op::Shr } else { Op::Shl },
        );
        let (rest, beyond) = (
            self.on(Op::Sub, &width, distance),
            self.on(Op::Sub, distance, &width),
        );
        let (stays, crosses) = (
            self.on(towards, kept, distance),
            self.on(away, moved, &rest),
        );
        let (near, far) = (
            self.on(Op::Or, &stays, &crosses),
            self.on(towards, moved, &beyond),
        );
        let is_near = self.on(Op::Lt, distance, &width);
        self.apply(Op::If, [is_near, near, far])
    }

    fn shift_left(&mut self, [low, high]: &Halves, distance: &Expr) -> Halves {
        [
            self.on(Op::Shl, low, distance),
            self.funnel(Op::Shl, high, low, distance),
        ]
    }

    fn shift_right(&mut self, [low, high]: &Halves, distance: &Expr, is_signed: bool) -> Halves {
        let near = self.funnel(Op::Shr, low, high, distance);
        if !is_signed {
            return [near, self.on(Op::Shr, high, distance)];
        }
        let width = int(Type::I32, 64);
        let (is_near, beyond) = (
            self.on(Op::Lt, distance, &width),
            self.on(Op::Sub, distance, &width),
        );
        let far = self.shift_with_sign(high, &beyond);
        [
            self.apply(Op::If, [is_near, near, far]),
            self.shift_with_sign(high, distance),
        ]
    }

    fn are_equal(&mut self, a: &Halves, b: &Halves) -> Expr {
        let both = [0, 1].map(|half| self.on(Op::Eq, &a[half], &b[half]));
        self.apply(Op::And, both)
    }

    fn is_less(&mut self, a: &Halves, b: &Halves, is_signed: bool) -> Expr {
        let highs = [a, b].map(|it| self.to(Type::int(64, is_signed), it[1].clone()));
        let arms = [
            self.on(Op::Eq, &a[1], &b[1]),
            self.on(Op::Lt, &a[0], &b[0]),
            self.apply(Op::Lt, highs),
        ];
        self.apply(Op::If, arms)
    }
}

impl<'a> Compiler<'a> {
    fn halves(&mut self, operand: Operand<'a>) -> Result<Halves> {
        if !matches!(operand.ty, Ty::Int128 { .. }) {
            let has_sign = matches!(operand.ty, Ty::Integer(it) if it.int.signed);
            let low = self.exact_as(operand, UNSIGNED_HALF)?;
            let high = match has_sign {
                true => self.body.shift_with_sign(&low, &int(Type::I32, 63)),
                false => int(U64, 0),
            };
            return Ok([low, high]);
        }
        if let Some(halves) = self.wide_constant(&operand.expr) {
            return Ok(halves.map(|half| int(U64, half as i64)));
        }
        Ok([0, 8].map(|offset| {
            let address = self.body.offset(operand.expr.clone(), offset);
            self.body.read(U64, address, Order::Plain)
        }))
    }

    /// The two parts of a 128-bit integer or a `long double`, if it is a constant.
    pub(super) fn wide_constant(&self, address: &Expr) -> Option<[u64; 2]> {
        let block = &self.program.blocks[BlockId::from_u32(address.constant()?.object()?)];
        match &block.storage {
            Storage::Static { initial, .. } if block.name == CONSTANT => {
                Some([0, 1].map(|part| initial[part].2.bits() as u64))
            }
            _ => None,
        }
    }

    fn int128(&mut self, halves: Halves, ty: Ty<'a>) -> Result<Operand<'a>> {
        if let [Some(low), Some(high)] = halves.each_ref().map(Expr::constant) {
            let initial = vec![(0, U64, low.clone()), (8, U64, high.clone())];
            let block = self.static_block(CONSTANT.to_owned(), 16, true, initial, ty);
            let expr = Expr::Const(Type::Addr, block.address(0));
            return Ok(Operand { expr, ty });
        }
        let expr = self.place_for_result(ty)?;
        for (offset, half) in [0, 8].into_iter().zip(halves) {
            let address = self.body.offset(expr.clone(), offset);
            self.body
                .memory(MemoryAction::Write(address, U64, half, Order::Plain));
        }
        Ok(Operand { expr, ty })
    }

    /// The value that the operand has now, whatever is assigned later.
    pub(super) fn detach(&mut self, operand: Operand<'a>) -> Result<Operand<'a>> {
        match operand.ty {
            ty @ Ty::Int128 { .. } => self.halves(operand).and_then(|it| self.int128(it, ty)),
            Ty::LongDouble => {
                let at = At::Memory(self.place_for_result(operand.ty)?);
                self.store(&Term { at, ty: operand.ty }, operand)
            }
            _ => Ok(operand),
        }
    }

    /// Converts to or from a 128-bit integer.
    pub(super) fn convert_int128(
        &mut self,
        operand: Operand<'a>,
        ty: Ty<'a>,
    ) -> Result<Operand<'a>> {
        let has_sign = Operand {
            expr: Expr::bool(is_signed(operand.ty) || is_signed(ty)),
            ty: Ty::Bool,
        };
        let result = match (operand.ty, ty) {
            (Ty::Int128 { .. }, Ty::Int128 { .. }) => return Ok(Operand { ty, ..operand }),
            (Ty::Float | Ty::Double, _) => {
                self.call_library("__scoopc_int128_of_real", vec![operand, has_sign])?
            }
            (_, Ty::Float) => {
                self.call_library("__scoopc_float_of_int128", vec![operand, has_sign])?
            }
            (_, Ty::Double) => {
                self.call_library("__scoopc_double_of_int128", vec![operand, has_sign])?
            }
            (_, Ty::Int128 { .. }) => {
                return self.halves(operand).and_then(|it| self.int128(it, ty));
            }
            (_, Ty::Bool) => {
                let halves = self.halves(operand)?;
                let is_zero = self.body.are_equal(&halves, &[int(U64, 0), int(U64, 0)]);
                let expr = self.body.apply(Op::Not, [is_zero]);
                Operand { expr, ty }
            }
            _ => {
                let [expr, _] = self.halves(operand)?;
                Operand {
                    expr,
                    ty: UNSIGNED_HALF,
                }
            }
        };
        self.convert(result, ty)
    }

    pub(super) fn unary_int128(
        &mut self,
        operator: &str,
        operand: Operand<'a>,
    ) -> Result<Operand<'a>> {
        let (operator, number) = match operator {
            "~" => ("^", -1),
            sign => (sign, 0),
        };
        let left = Operand {
            expr: int(Type::I32, number),
            ty: INT,
        };
        self.binary(operator, left, operand, Excess::IsUndefined)
    }

    /// An index or the distance of a shift, in at most 64 bits. One that does not fit stays too large.
    pub(super) fn narrow_count(&mut self, count: Operand<'a>) -> Result<Operand<'a>> {
        if !matches!(count.ty, Ty::Int128 { .. }) {
            return Ok(count);
        }
        let [low, high] = self.halves(count)?;
        let sign = self.body.shift_with_sign(&low, &int(Type::I32, 63));
        let (fits, low) = (
            self.body.on(Op::Eq, &high, &sign),
            self.body.to(Type::I64, low),
        );
        let expr = self
            .body
            .apply(Op::If, [fits, low, int(Type::I64, 1 << 62)]);
        Ok(Operand {
            expr,
            ty: LONG_LONG,
        })
    }

    /// An operator with at least one 128-bit operand.
    pub(super) fn binary_int128(
        &mut self,
        operator: &str,
        operands: [Operand<'a>; 2],
        excess: Excess,
    ) -> Result<Operand<'a>> {
        let [left, right] = operands.each_ref().map(|it| it.ty);
        let is_shift = matches!(operator, "<<" | ">>");
        let ty = if is_shift { left } else { left.common(right) };
        let is_pointer = matches!(left, Ty::Pointer(_)) || matches!(right, Ty::Pointer(_));
        let [a, b] = operands;
        if is_pointer || !matches!(ty, Ty::Int128 { .. }) {
            let mut narrow = |it: Operand<'a>| match it.ty {
                Ty::Int128 { .. } if is_pointer || is_shift => self.narrow_count(it),
                Ty::Int128 { .. } => self.convert(it, ty),
                _ => Ok(it),
            };
            let (a, b) = (narrow(a)?, narrow(b)?);
            return self.binary(operator, a, b, excess);
        } else if is_shift {
            return self.shift_int128(operator, a, b);
        }
        let signed = is_signed(ty);
        let may_overflow = signed && excess == Excess::IsUndefined;
        let with_flag = |flag: bool| {
            vec![
                a.clone(),
                b.clone(),
                Operand {
                    expr: Expr::bool(flag),
                    ty: Ty::Bool,
                },
            ]
        };
        if let "/" | "%" = operator {
            let name = if signed {
                "__scoopc_divide_int128"
            } else {
                "__scoopc_divide_uint128"
            };
            return self.call_library(name, with_flag(operator == "%"));
        } else if operator == "*"
            && may_overflow
            && a.expr.constant().zip(b.expr.constant()).is_none()
        {
            self.call_library("__scoopc_require_product_fits", vec![a.clone(), b.clone()])?;
        }
        let (a, b) = (self.halves(a)?, self.halves(b)?);
        let bitwise = |body: &mut Body, op| [0, 1].map(|half| body.on(op, &a[half], &b[half]));
        let halves = match operator {
            "+" | "-" => {
                let op = if operator == "+" { Op::Add } else { Op::Sub };
                let sum = self.body.sum(op, &a, &b);
                if may_overflow {
                    let [first, second, result] =
                        [&a, &b, &sum].map(|it| self.body.is_negative(&it[1]));
                    let offsets =
                        self.body
                            .on(if op == Op::Add { Op::Ne } else { Op::Eq }, &first, &second);
                    let keeps_sign = self.body.on(Op::Eq, &first, &result);
                    let fits = self.body.apply(Op::Or, [offsets, keeps_sign]);
                    self.check(
                        fits,
                        Kind::Overflow,
                        format!("a signed overflow in `{operator}`"),
                    );
                }
                sum
            }
            "*" => self.body.product(&a, &b),
            "&" => bitwise(&mut self.body, Op::And),
            "|" => bitwise(&mut self.body, Op::Or),
            "^" => bitwise(&mut self.body, Op::Xor),
            _ => {
                let mut expr = match operator {
                    "==" | "!=" => self.body.are_equal(&a, &b),
                    "<" | ">=" => self.body.is_less(&a, &b, signed),
                    _ => self.body.is_less(&b, &a, signed),
                };
                if matches!(operator, "!=" | ">=" | "<=") {
                    expr = self.body.apply(Op::Not, [expr]);
                }
                return Ok(Operand { expr, ty: INT });
            }
        };
        self.int128(halves, ty)
    }

    fn shift_int128(
        &mut self,
        operator: &str,
        value: Operand<'a>,
        distance: Operand<'a>,
    ) -> Result<Operand<'a>> {
        let (ty, halves) = (value.ty, self.halves(value)?);
        let distance = self.shift_distance(distance, 128)?;
        if operator == ">>" {
            let shifted = self.body.shift_right(&halves, &distance, is_signed(ty));
            return self.int128(shifted, ty);
        } else if is_signed(ty) {
            let greatest = [int(U64, -1), int(U64, i64::MAX)];
            let greatest = self.body.shift_right(&greatest, &distance, false);
            let overflows = self.body.is_less(&greatest, &halves, false);
            let fits = self.body.apply(Op::Not, [overflows]);
            self.check(fits, Kind::Overflow, "a signed overflow in `<<`");
        }
        let shifted = self.body.shift_left(&halves, &distance);
        self.int128(shifted, ty)
    }
}
