//! Strings and characters with the prefix `L`, `u` or `U`.

use super::body::int;
use super::place::{At, Term};
use super::{Compiler, Operand};
use crate::error::Result;
use crate::syntax::literal;
use crate::syntax::token::Tokens;
use crate::types::*;
use scoopc_ir::*;

impl<'a> Compiler<'a> {
    /// The type and the values of the elements of adjacent literals, without a final zero.
    pub(super) fn code_units(&self, literals: Tokens) -> (Ty<'a>, Vec<u32>) {
        let (model, parts) = (
            self.layouts.model,
            literals.iter().map(|it| literal::parts(it.text)),
        );
        let (ty, bytes) = match parts.clone().map(|it| it.0).find(|it| !it.is_empty()) {
            Some("L") if model == DataModel::Ilp32 => (model.integer(Rank::Long, true), 4),
            Some("L") => (INT, 4),
            Some("U") => (UNSIGNED, 4),
            Some("u") => (model.integer(Rank::Short, false), 2),
            _ => (CHAR, 1),
        };
        (
            ty,
            parts
                .flat_map(|it| literal::code_units(it.1, bytes))
                .collect(),
        )
    }

    pub(super) fn wide_character(&self, literal: Tokens) -> Result<Operand<'a>> {
        let (ty, units) = self.code_units(literal);
        match (units.last(), ty.scalar()) {
            (Some(&unit), Some(scalar)) => Ok(Operand {
                expr: int(scalar, unit.into()),
                ty,
            }),
            _ => self.error("this character is empty"),
        }
    }

    pub(super) fn wide_string(&mut self, literals: Tokens) -> Term<'a> {
        let (element, units) = self.code_units(literals);
        let scalar = element.scalar().unwrap_or(Type::I32);
        let (stride, length) = (self.program.size_of(scalar), units.len() as u64 + 1);
        let initial = (0..).zip(units).filter_map(|(index, unit)| {
            Some((
                index * stride,
                scalar,
                int(scalar, unit.into()).constant()?.clone(),
            ))
        });
        let ty = Ty::Array(self.arena.alloc(element), Length::Known(length));
        let block = self.static_block(
            "a wide string".to_owned(),
            length * u64::from(stride),
            true,
            initial.collect(),
            ty,
        );
        Term {
            at: At::Memory(Expr::Const(Type::Addr, block.address(0))),
            ty,
        }
    }
}
