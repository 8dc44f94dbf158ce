//! GCC's conversions between a union and its members.

use super::place::{At, Term};
use super::{Compiler, Operand};
use crate::error::Result;
use crate::layout::Record;
use crate::types::Ty;

impl<'a> Compiler<'a> {
    fn as_union(&self, ty: Ty<'a>) -> Option<&Record<'a>> {
        let Ty::Record(id) = ty else { return None };
        self.layouts.records[id].as_ref().filter(|it| it.is_union)
    }

    /// The type that a transparent union is passed as.
    pub(super) fn transparent_member(&self, ty: Ty<'a>) -> Option<Ty<'a>> {
        let first = self
            .as_union(ty)
            .filter(|it| it.is_transparent)?
            .members
            .first()?;
        Some(first.ty.plain()).filter(|it| it.scalar().is_some())
    }

    /// The scalar of another type that has the same bytes.
    pub(super) fn reinterpret(&mut self, value: Operand<'a>, ty: Ty<'a>) -> Result<Operand<'a>> {
        let at = At::Memory(self.place_for_result(value.ty)?);
        self.store(
            &Term {
                at: at.clone(),
                ty: value.ty,
            },
            value,
        )?;
        self.load(Term { at, ty })
    }

    /// A union that holds the value in the member of its type.
    pub(super) fn cast_to_union(&mut self, value: Operand<'a>, ty: Ty<'a>) -> Result<Operand<'a>> {
        self.complete(ty)?;
        let members = self.as_union(ty).map_or(&[][..], |it| it.members);
        let mut types = members
            .iter()
            .filter(|it| it.bits.is_none())
            .map(|it| it.ty.plain());
        let Some(member) = types
            .find(|it| it.is_compatible(value.ty))
            .or(self.transparent_member(ty))
        else {
            return self.error("this value cannot be converted to the type that is needed");
        };
        let expr = self.place_for_result(ty)?;
        self.store(
            &Term {
                at: At::Memory(expr.clone()),
                ty: member,
            },
            value,
        )?;
        Ok(Operand { expr, ty })
    }
}
