//! Conversions between types.

use super::body::NULL;
use super::place::{At, Term};
use super::{Compiler, Operand};
use crate::error::Result;
use crate::syntax::token::{Class, Tokens};
use crate::syntax::{Fragment, Node};
use crate::types::*;
use scoopc_ir::*;

pub const VOID: Operand = Operand {
    expr: NULL,
    ty: Ty::Void,
};

impl<'a> Compiler<'a> {
    /// The expression, with the type that the IR gives to the operand's.
    pub(super) fn exact(&mut self, operand: Operand<'a>) -> Expr {
        operand
            .ty
            .scalar()
            .map_or(operand.expr.clone(), |ty| self.coerce(operand.expr, ty))
    }

    /// Converts between the IR's scalar types.
    pub(super) fn coerce(&mut self, expr: Expr, to: Type) -> Expr {
        let word = Type::int(self.layouts.model.address_bytes() * 8, false);
        match (self.body.type_of(&expr), to) {
            (from, _) if from == to => expr,
            (from, Type::Bool) => self.body.apply(Op::Ne, [expr, Expr::zero(from)]),
            (Type::Addr, _) => {
                let number = self.by_block(
                    [expr, NULL],
                    word,
                    [
                        &|this, [plain, _]| this.body.to(word, plain),
                        &|_, [exposed, _]| exposed,
                    ],
                );
                self.body.to(to, number)
            }
            (_, Type::Addr) => {
                let number = self.body.to(word, expr);
                self.body.to(to, number)
            }
            (from @ (Type::F32 | Type::F64), Type::Int(int)) => {
                let real = |number: i128| Expr::Const(Type::F64, Value::real(number as f64));
                let wide = if from == Type::F64 {
                    expr.clone()
                } else {
                    self.body.to(Type::F64, expr.clone())
                };
                let op = if int.bits == 64 && int.signed {
                    Op::Le
                } else {
                    Op::Lt
                };
                let bounds = [
                    self.body.apply(op, [real(int.min() - 1), wide.clone()]),
                    self.body.apply(Op::Lt, [wide, real(int.max() + 1)]),
                ];
                let fits = self.body.apply(Op::And, bounds);
                self.check(
                    fits,
                    Kind::Overflow,
                    "a real that is too large for its integer type",
                );
                self.body.to(to, expr)
            }
            _ => self.body.to(to, expr),
        }
    }

    pub(super) fn convert(&mut self, operand: Operand<'a>, to: Ty<'a>) -> Result<Operand<'a>> {
        let (from, ty) = (operand.ty, to.plain());
        self.note_conversion_of_name(from, ty);
        let is_address = self.body.type_of(&operand.expr) == Type::Addr;
        let expr = match (from, ty) {
            (_, Ty::Void) => return Ok(VOID),
            (_, Ty::Opaque { name, .. }) => {
                return self.unsupported(format!("a value of type `{name}`"));
            }
            (Ty::Record(a), Ty::Record(b)) if a == b => operand.expr,
            (_, Ty::Record(_)) => return self.cast_to_union(operand, ty),
            (Ty::Record(_), _) if let Some(member) = self.transparent_member(from) => {
                let first = self.load(Term {
                    at: At::Memory(operand.expr),
                    ty: member,
                })?;
                return self.convert(first, ty);
            }
            (Ty::Void, _) => return self.error("this has no value"),
            (Ty::LongDouble, Ty::LongDouble) => operand.expr,
            (Ty::LongDouble, other) | (other, Ty::LongDouble)
                if other.is_arithmetic() || matches!(other, Ty::Int128 { .. }) =>
            {
                return self.convert_long_double(operand, ty);
            }
            (Ty::Int128 { .. }, other) | (other, Ty::Int128 { .. })
                if other.scalar().is_some() || matches!(other, Ty::Int128 { .. }) =>
            {
                return self.convert_int128(operand, ty);
            }
            (Ty::Pointer(_), Ty::Float | Ty::Double) | (Ty::Float | Ty::Double, Ty::Pointer(_)) => {
                return self.error("a pointer and a real cannot be converted");
            }
            (Ty::Pointer(_), Ty::Pointer(target)) => {
                self.shape_fresh_block(&operand.expr, target.unqualified())?;
                self.note_allocation_type(&operand.expr, target.unqualified());
                operand.expr
            }
            // An address may pass through an integer that is wide enough, on its way back.
            (Ty::Pointer(_) | Ty::Integer(_), Ty::Integer(integer))
                if is_address
                    && operand
                        .expr
                        .constant()
                        .is_none_or(|it| it.object().is_some())
                    && integer.int.bits == self.layouts.model.address_bytes() * 8 =>
            {
                operand.expr
            }
            _ => match (from.scalar(), ty.scalar()) {
                (Some(_), Some(Type::Bool | Type::Addr)) if is_address => {
                    self.coerce(operand.expr, ty.scalar().unwrap_or(Type::Addr))
                }
                (Some(_), Some(scalar)) => {
                    let exact = if from.is_integer() {
                        self.exact(operand)
                    } else {
                        operand.expr
                    };
                    self.coerce(exact, scalar)
                }
                _ => {
                    return self.error("this value cannot be converted to the type that is needed");
                }
            },
        };
        Ok(if from == ty {
            Operand { expr, ty }
        } else {
            self.within_width(Operand { expr, ty })
        })
    }

    fn shape_fresh_block(&mut self, address: &Expr, ty: Ty<'a>) -> Result<()> {
        if let Some((_, block, size)) = self
            .body
            .fresh_block
            .take_if(|it| *address == Expr::Var(it.0) && ty != Ty::Void)
        {
            self.complete(ty)?;
            let is_one = self.layouts.measure(ty).map(|it| it.0 as i64) == size;
            let ty = if is_one {
                ty
            } else {
                Ty::Array(self.arena.alloc(ty), Length::Unknown)
            };
            self.program.blocks[block].shape = self.layouts.shape(ty);
        }
        Ok(())
    }

    /// Lets reports name the members of what a function like `xmalloc` gives.
    fn note_allocation_type(&mut self, address: &Expr, ty: Ty<'a>) {
        let is_result = |&mut (var, _): &mut (Var, _)| *address == Expr::Var(var);
        if let Ty::Record(id) = ty
            && let Some((_, call)) = self.body.untyped_result.take_if(is_result)
            && self.program.is_users(call.span())
            && let Some(record) = &self.layouts.records[id]
        {
            let ty = RecordType {
                name: record.name.to_owned(),
                size: record.size as u32,
                shape: record.shape.clone(),
                has_tail: call
                    .tokens()
                    .windows(2)
                    .any(|pair| pair[0].text == "+" && pair[1].class != Class::Number),
            };
            self.program
                .debug_info
                .allocation_types
                .insert(call.span(), ty);
        }
    }

    pub(super) fn exact_as(&mut self, operand: Operand<'a>, ty: Ty<'a>) -> Result<Expr> {
        self.convert(operand, ty)
            .map(|converted| self.exact(converted))
    }

    pub(super) fn value_as(&mut self, node: &'a Node<'a>, ty: Ty<'a>) -> Result<Expr> {
        self.value(node).and_then(|value| self.exact_as(value, ty))
    }

    /// An argument for which no parameter gives a type.
    pub(super) fn promote_argument(&mut self, operand: Operand<'a>) -> Result<Operand<'a>> {
        let ty = operand.ty.promoted_as_argument();
        self.convert(operand, ty)
    }

    pub(super) fn constant(&mut self, node: &'a Node<'a>) -> Result<i64> {
        let value = self.detached(|this| this.value_as(node, LONG_LONG))?;
        self.body.span = node.span();
        value
            .constant()
            .map_or(self.error("this is not a constant"), |it| Ok(it.bits()))
    }

    pub(super) fn constant_of(&mut self, tokens: Tokens<'a>) -> Result<i64> {
        self.parse(tokens, Fragment::Expression)
            .and_then(|node| self.constant(node))
    }

    /// A constant, or the two ends of `low ... high`.
    pub(super) fn range(&mut self, node: &'a Node<'a>) -> Result<(i64, i64)> {
        let node = node.without_parentheses();
        match node.get("operator") {
            Some(operator) if operator.first().text == "..." => Ok((
                self.constant(node.child("left")?)?,
                self.constant(node.child("right")?)?,
            )),
            _ => self.constant(node).map(|only| (only, only)),
        }
    }
}
