//! Expressions that may stand for objects, and the ways to read and write those.

use super::atomics::Atomic;
use super::body::int;
use super::{Compiler, Operand};
use crate::error::Result;
use crate::layout::{BitField, Member};
use crate::types::*;
use scoopc_ir::*;

const WIDE_BIT_FIELD: &str = "a bit-field of a 128-bit type";
const U8: Type = Type::int(8, false);
const U64: Type = Type::int(64, false);

#[derive(Clone)]
pub enum At {
    /// No object: see [`Operand`].
    Value(Expr),
    Var(Var),
    Memory(Expr),
    /// By the address of its run of bit-fields.
    Bits(Expr, BitField),
    Function(ProcId),
    /// Only in a symbol. It holds the address.
    ThreadLocal(GlobalId),
}

#[derive(Clone)]
pub struct Term<'a> {
    pub at: At,
    pub ty: Ty<'a>,
}

impl<'a> From<Operand<'a>> for Term<'a> {
    fn from(Operand { expr, ty }: Operand<'a>) -> Term<'a> {
        Term {
            at: At::Value(expr),
            ty,
        }
    }
}

/// The bytes that hold a bit-field, and the first of its run, by which all its neighbours race
/// with it. Each comes with the position of its lowest bit in the field.
fn bytes_of(bits: BitField) -> impl Iterator<Item = (u64, i64)> {
    let own = bits.start / 8..(bits.start + bits.width).div_ceil(8);
    let bytes = (0..own.start.min(1)).chain(own);
    bytes.map(move |byte| (byte.into(), i64::from(byte * 8) - i64::from(bits.start)))
}

impl<'a> Compiler<'a> {
    /// The size in bytes, as an `i64`.
    pub(super) fn size(&mut self, ty: Ty<'a>) -> Result<Expr> {
        self.complete(ty)?;
        let (element, length) = match ty {
            Ty::Array(element, Length::Variable(var)) => (element, Expr::Var(var)),
            Ty::Array(element, Length::Known(length)) if self.layouts.measure(ty).is_none() => {
                (element, int(Type::I64, length as i64))
            }
            _ => return Ok(int(Type::I64, self.measure(ty)?.0 as i64)),
        };
        let stride = self.size(*element)?;
        Ok(self.body.apply(Op::Mul, [length, stride]))
    }

    pub(super) fn member(&mut self, ty: Ty<'a>, name: &str) -> Result<Member<'a>> {
        self.complete(ty)?;
        let found = self.layouts.member(ty.plain(), name);
        let Some(member) = found else {
            return self.error(format!("there is no member `{name}` here"));
        };
        Ok(Member {
            ty: member.ty.qualified(ty.qualifiers().standard(), self.arena),
            ..member
        })
    }

    pub(super) fn member_at(&mut self, record: Expr, member: &Member) -> At {
        let address = self.body.offset(record, member.offset);
        match member.bits {
            Some(bits) => At::Bits(address, bits),
            None => At::Memory(address),
        }
    }

    pub(super) fn address(&mut self, term: Term<'a>) -> Result<Operand<'a>> {
        let expr = match term.at {
            At::Memory(address) => address,
            At::Function(proc) => self.function_address(proc),
            _ => return self.error("this has no address"),
        };
        Ok(Operand {
            expr,
            ty: self.pointer_to(term.ty),
        })
    }

    pub(super) fn load(&mut self, term: Term<'a>) -> Result<Operand<'a>> {
        let ty = term.ty.plain();
        if let Some(object) = Atomic::of(&term) {
            return self.atomic_load(&object, Order::SeqCst);
        }
        let expr = match (term.at.clone(), ty) {
            (_, Ty::Opaque { name, .. }) => {
                return self.unsupported(format!("a value of type `{name}`"));
            }
            (At::Value(expr), _) => expr,
            (At::Var(var), _) => Expr::Var(var),
            (At::Memory(expr), Ty::Array(element, _)) => {
                return Ok(Operand {
                    expr,
                    ty: Ty::Pointer(element),
                });
            }
            (At::Bits(..), Ty::Int128 { .. }) => return self.unsupported(WIDE_BIT_FIELD),
            (At::Bits(run, bits), _) => return Ok(self.load_bits(run, bits, ty)),
            (At::Memory(address), _) if ty == Ty::Void || ty.is_indirect() => address,
            (At::Memory(address), _) if let Some(scalar) = ty.scalar() => {
                let constant = self.read_constant(&address, scalar)?;
                constant.unwrap_or_else(|| self.body.read(scalar, address, Order::Plain))
            }
            _ => return self.address(term),
        };
        Ok(Operand { expr, ty })
    }

    /// Converts the value and stores it. Gives what the object then holds.
    pub(super) fn store(&mut self, term: &Term<'a>, value: Operand<'a>) -> Result<Operand<'a>> {
        let value = self.convert(value, term.ty)?;
        if let Some(object) = Atomic::of(term) {
            return self
                .atomic_store(&object, value.clone(), Order::SeqCst)
                .map(|()| value);
        }
        let (ty, expr) = (value.ty, self.exact(value));
        match (term.at.clone(), ty.scalar()) {
            (At::Var(var), _) => {
                self.body.emit(Action::Assign(var, expr));
                return Ok(Operand {
                    expr: Expr::Var(var),
                    ty,
                });
            }
            (At::Bits(..), None) => return self.unsupported(WIDE_BIT_FIELD),
            (At::Bits(run, bits), _) => return Ok(self.store_bits(run, bits, ty, expr)),
            (At::Memory(address), Some(scalar)) => {
                self.body.memory(MemoryAction::Write(
                    address,
                    scalar,
                    expr.clone(),
                    Order::Plain,
                ));
            }
            (At::Memory(to), None) if ty.is_indirect() => {
                let size = self.size(ty)?;
                self.note_copy_of(ty);
                self.body.memory(MemoryAction::Copy {
                    to: to.clone(),
                    from: expr,
                    size,
                });
                return Ok(Operand { expr: to, ty });
            }
            _ => return self.error("this cannot be assigned to"),
        }
        Ok(Operand { expr, ty })
    }

    fn shifted(&mut self, value: Expr, left: i64) -> Expr {
        let op = if left < 0 { Op::Shr } else { Op::Shl };
        self.body.apply(op, [value, int(Type::I32, left.abs())])
    }

    /// The value of a bit-field whose bits are the lowest of a `u64`.
    fn bit_field_value(&mut self, raw: Expr, bits: BitField, ty: Ty<'a>) -> Operand<'a> {
        let is_signed = matches!(ty, Ty::Integer(integer) if integer.int.signed);
        let spare = 64 - i64::from(bits.width);
        let topmost = self.shifted(raw, spare);
        let topmost = self.body.to(Type::int(64, is_signed), topmost);
        let value = self.shifted(topmost, -spare);
        let ty = match (ty, bits.width) {
            (Ty::Integer(own), 33..) => Ty::Integer(Integer {
                width: bits.width as u8,
                ..own
            }),
            (_, 32) if !is_signed => UNSIGNED,
            _ => INT,
        };
        Operand {
            expr: self.body.to(ty.scalar().unwrap_or(U64), value),
            ty,
        }
    }

    /// Wraps a value to the width of its type, if that is a wide bit-field's.
    pub(super) fn within_width(&mut self, value: Operand<'a>) -> Operand<'a> {
        match value.ty {
            Ty::Integer(own) if own.width < own.int.bits => {
                let raw = self.coerce(value.expr, U64);
                self.bit_field_value(
                    raw,
                    BitField {
                        start: 0,
                        width: own.width.into(),
                    },
                    value.ty,
                )
            }
            _ => value,
        }
    }

    fn load_bits(&mut self, run: Expr, bits: BitField, ty: Ty<'a>) -> Operand<'a> {
        let mut raw = int(U64, 0);
        for (byte, position) in bytes_of(bits) {
            let address = self.body.offset(run.clone(), byte);
            let part = self.body.read(U8, address, Order::Plain);
            let part = self.body.to(U64, part);
            let part = self.shifted(part, position);
            raw = self.body.apply(Op::Or, [raw, part]);
        }
        self.bit_field_value(raw, bits, ty)
    }

    fn store_bits(&mut self, run: Expr, bits: BitField, ty: Ty<'a>, value: Expr) -> Operand<'a> {
        let mask = int(U64, (u64::MAX >> (64 - bits.width)) as i64);
        let raw = self.body.to(U64, value);
        let raw = self.body.apply(Op::And, [raw, mask.clone()]);
        for (byte, position) in bytes_of(bits) {
            let address = self.body.offset(run.clone(), byte);
            let [new, changed] = [raw.clone(), mask.clone()].map(|it| {
                let moved = self.shifted(it, -position);
                self.body.to(U8, moved)
            });
            let (old, kept) = (
                self.body.read(U8, address.clone(), Order::Plain),
                self.body.apply(Op::Not, [changed]),
            );
            let kept = self.body.apply(Op::And, [old, kept]);
            let both = self.body.apply(Op::Or, [kept, new]);
            self.body
                .memory(MemoryAction::Write(address, U8, both, Order::Plain));
        }
        self.bit_field_value(raw, bits, ty)
    }
}
