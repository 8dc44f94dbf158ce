//! The definitions of enumerations.

use super::Compiler;
use super::body::int;
use super::place::{At, Term};
use super::scope::Symbol;
use crate::error::Result;
use crate::syntax::Fragment;
use crate::syntax::token::{Tokens, split, text_at};
use crate::types::*;
use scoopc_ir::Type;

impl<'a> Compiler<'a> {
    /// Declares the enumerators, and gives the integer type that stands for the enumeration.
    pub(super) fn enumeration(&mut self, body: Tokens<'a>, is_packed: bool) -> Result<Ty<'a>> {
        let (mut next, mut least, mut greatest) = ((0, INT), 0, 0);
        let mut beyond_int = Vec::new();
        for enumerator in split(body, ",") {
            let (value, mut ty) = match split(enumerator, "=")[..] {
                [_, value] => self.typed_constant(value)?,
                _ => next,
            };
            let name = text_at(enumerator, 0);
            if i32::try_from(value).is_ok() {
                ty = INT;
            } else {
                beyond_int.push((name, value));
            }
            self.declare_enumerator(name, value, ty);
            (next, least, greatest) = ((value + 1, ty), least.min(value), greatest.max(value));
        }
        let ranks = [
            Rank::Byte,
            Rank::Short,
            Rank::Int,
            Rank::Long,
            Rank::LongLong,
        ];
        let ranks = ranks
            .into_iter()
            .filter(|&rank| is_packed || rank >= Rank::Int);
        let mut types = ranks.map(|rank| self.layouts.model.integer(rank, least < 0));
        let fits = |ty: &Ty| matches!(ty, Ty::Integer(it) if it.int.min() <= least && greatest <= it.int.max());
        let ty = types.find(fits).unwrap_or(LONG_LONG);
        for (name, value) in beyond_int {
            self.declare_enumerator(name, value, ty);
        }
        Ok(ty)
    }

    fn typed_constant(&mut self, tokens: Tokens<'a>) -> Result<(i128, Ty<'a>)> {
        let node = self.parse(tokens, Fragment::Expression)?;
        let bits = self.constant(node)?;
        if (0..=i32::MAX.into()).contains(&bits) {
            return Ok((bits.into(), INT));
        }
        Ok(match self.detached(|this| this.value(node))?.ty {
            ty @ Ty::Integer(own) => (own.int.widen(bits), ty),
            _ => (bits.into(), LONG_LONG),
        })
    }

    fn declare_enumerator(&mut self, name: &'a str, value: i128, ty: Ty<'a>) {
        let at = At::Value(int(ty.scalar().unwrap_or(Type::I32), value as i64));
        self.declare(name, Symbol::Term(Term { at, ty }));
    }
}
