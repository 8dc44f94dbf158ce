//! Tells whether it matters to a program which numbers its threads' names are.
//!
//! If not, the library uses the engines' small numbers, which the analyses can follow to a join.

use super::{Compiler, Operand};
use crate::error::Result;
use crate::syntax::Node;
use crate::types::Ty;

impl<'a> Operand<'a> {
    /// For a use that shows nothing of a thread's name to the program.
    pub(super) fn opaque(self) -> Operand<'a> {
        let ty = self.ty.as_thread_name(false);
        Operand { ty, ..self }
    }
}

impl<'a> Compiler<'a> {
    fn need_real_names(&mut self) {
        if self.program.is_users(self.body.span) && !self.options.is_task {
            self.note_use("__scoopc_real_name");
        }
    }

    /// All arithmetic converts its operands, and a hash of a name's bytes converts its address.
    pub(super) fn note_conversion_of_name(&mut self, from: Ty, to: Ty) {
        let shows_name = match (from, to) {
            (Ty::Pointer(from), Ty::Pointer(to)) => {
                from.plain().is_thread_name() && !to.plain().is_thread_name()
            }
            (_, Ty::Void | Ty::Bool) => false,
            _ => from.is_thread_name() && !to.is_thread_name(),
        };
        if shows_name {
            self.need_real_names();
        }
    }

    /// Whether a variadic function is the user's, and cannot overrun a buffer with what it formats.
    pub(super) fn is_log_function(&mut self, name: Option<&'a str>) -> Result<bool> {
        let Some(name) = name.filter(|_| self.program.is_users(self.body.span)) else {
            return Ok(false);
        };
        Ok(self.users_definition(name)?.is_some() && !self.uses("vsprintf"))
    }

    /// A further argument of such a function.
    pub(super) fn logged(&mut self, node: &'a Node<'a>) -> Result<Operand<'a>> {
        let node = node.without_parentheses();
        if node.kind != "cast_expression" {
            return self.value(node).map(Operand::opaque);
        }
        let ty = self.type_name(node.child("type")?)?;
        let value = self.value(node.child("value")?)?;
        self.convert(value.opaque(), ty).map(Operand::opaque)
    }

    /// An equality can tell that a name has been given again.
    pub(super) fn operands_of_equality(&mut self, operands: [Operand<'a>; 2]) -> [Operand<'a>; 2] {
        if operands.iter().all(|it| it.expr.constant().is_none())
            && operands.iter().any(|it| it.ty.is_thread_name())
        {
            self.need_real_names();
        }
        operands.map(Operand::opaque)
    }
}
