//! The arguments behind `...`, and the `va_list` that walks them.
//!
//! They lie side by side in memory. As x86-64 passes reals apart from the rest, there they lie
//! downward from the start, and the others upward. So a reader that mistakes one for the other goes
//! wrong as it would natively.

use super::body::int;
use super::convert::VOID;
use super::place::{At, Term};
use super::{Compiler, Operand};
use crate::DataModel;
use crate::error::Result;
use crate::syntax::Node;
use crate::types::*;
use scoopc_ir::*;

const SLOT: u64 = 8;
const CURSOR: Ty = Ty::Pointer(&CHAR);

/// An array of cursors, so a function that is given one moves those of its caller. It has GCC's size.
pub fn list_type(model: DataModel) -> Ty<'static> {
    let length = if model == DataModel::Lp64 { 3 } else { 1 };
    Ty::Array(&CURSOR, Length::Known(length))
}

#[derive(Clone, Copy, PartialEq)]
enum Area {
    General,
    Reals,
}

impl<'a> Compiler<'a> {
    fn areas(&self) -> &'static [Area] {
        match self.layouts.model {
            DataModel::Lp64 => &[Area::General, Area::Reals],
            DataModel::Ilp32 => &[Area::General],
        }
    }

    fn area_for(&self, ty: Ty<'a>) -> Area {
        if ty == Ty::Double && self.areas().contains(&Area::Reals) {
            Area::Reals
        } else {
            Area::General
        }
    }

    fn cursor(&mut self, list: &Expr, area: Area) -> Term<'a> {
        Term {
            at: At::Memory(self.body.offset(list.clone(), area as u64 * SLOT)),
            ty: CURSOR,
        }
    }

    /// Stores the arguments of a call, and gives their start.
    pub(super) fn pack(&mut self, values: Vec<Operand<'a>>) -> Result<Expr> {
        let is_real = |value: &&Operand<'a>| self.area_for(value.ty) == Area::Reals;
        let start = values.iter().filter(is_real).count() as u64 * SLOT;
        let (mut lowest, mut end, mut offsets) = (start, start, Vec::new());
        for value in &values {
            if self.area_for(value.ty) == Area::Reals {
                lowest -= SLOT;
                offsets.push(lowest);
            } else {
                offsets.push(end);
                end += self.measure(value.ty)?.0.next_multiple_of(SLOT);
            }
        }
        let block = self.stack_object("the arguments", Ty::Array(&CHAR, Length::Known(end)))?;
        for (value, offset) in values.into_iter().zip(offsets) {
            let at = At::Memory(self.body.offset(block.clone(), offset));
            self.store(&Term { at, ty: value.ty }, value)?;
        }
        Ok(self.body.offset(block, start))
    }

    /// `va_start`
    pub(super) fn start_list(&mut self, list: &'a Node<'a>, start: Var) -> Result<Operand<'a>> {
        let list = self.value_as(list, POINTER)?;
        for &area in self.areas() {
            let (cursor, expr) = (self.cursor(&list, area), Expr::Var(start));
            self.store(&cursor, Operand { expr, ty: CURSOR })?;
        }
        Ok(VOID)
    }

    /// `va_copy`
    pub(super) fn copy_list(
        &mut self,
        to: &'a Node<'a>,
        from: &'a Node<'a>,
    ) -> Result<Operand<'a>> {
        let (to, from) = (self.value_as(to, POINTER)?, self.value_as(from, POINTER)?);
        for &area in self.areas() {
            let (to, from) = (self.cursor(&to, area), self.cursor(&from, area));
            let position = self.load(from)?;
            self.store(&to, position)?;
        }
        Ok(VOID)
    }

    /// `va_arg`
    pub(super) fn next_argument(&mut self, list: &'a Node<'a>, ty: Ty<'a>) -> Result<Term<'a>> {
        let (list, area) = (self.value_as(list, POINTER)?, self.area_for(ty));
        let size = Operand {
            expr: int(Type::I64, self.measure(ty)?.0.next_multiple_of(SLOT) as i64),
            ty: LONG_LONG,
        };
        let cursor = self.cursor(&list, area);
        let address = match area {
            Area::General => self.update(&cursor, "+", size, true)?,
            Area::Reals => self.update(&cursor, "-", size, false)?,
        };
        Ok(Term {
            at: At::Memory(self.exact_as(address, POINTER)?),
            ty,
        })
    }
}
