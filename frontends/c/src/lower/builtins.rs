//! The compiler's own functions, `__builtin_*`, that have no twin in the library.

use super::convert::VOID;
use super::intrinsic::Arguments;
use super::{Compiler, Operand};
use crate::error::Result;
use crate::types::*;
use scoopc_ir::*;

impl<'a> Compiler<'a> {
    pub(super) fn compiler_builtin(
        &mut self,
        name: &str,
        arguments: Arguments<'a>,
    ) -> Result<Option<Operand<'a>>> {
        Ok(Some(match (name, arguments) {
            ("expect", [value, _]) => {
                let value = self.value(value)?;
                self.convert(value, self.layouts.model.word(true))?
            }
            ("constant_p", [value]) => Operand {
                expr: Expr::bool(self.constant(value).is_ok()),
                ty: INT,
            },
            ("choose_expr", [condition, yes, no]) => {
                let chosen = if self.constant(condition)? != 0 {
                    yes
                } else {
                    no
                };
                self.value(chosen)?
            }
            ("va_end" | "prefetch" | "ia32_pause", _) => VOID,
            ("va_start", [list, ..]) if let Some(further) = self.body.further_arguments => {
                let list = self.term(list)?;
                self.store(
                    &list,
                    Operand {
                        expr: Expr::Var(further),
                        ty: POINTER,
                    },
                )?
            }
            ("va_copy", [to, from]) => {
                let (to, from) = (self.term(to)?, self.value(from)?);
                self.store(&to, from)?
            }
            ("add_overflow" | "sub_overflow" | "mul_overflow", [a, b, result]) => {
                let (a, b, result) = (
                    self.value(a)?,
                    self.value(b)?,
                    self.value(result).and_then(|it| self.dereference(it))?,
                );
                let (Ty::Integer(own), true) = (result.ty, a.ty == result.ty && b.ty == result.ty)
                else {
                    return self.unsupported(format!("`__builtin_{name}` on different types"));
                };
                let ops = [
                    (Op::Add, Op::AddOverflows),
                    (Op::Sub, Op::SubOverflows),
                    (Op::Mul, Op::MulOverflows),
                ];
                let (op, test) = ops["asm".find(&name[..1]).unwrap_or(0)];
                let operands = [a, b].map(|it| self.coerce(it.expr, Type::Int(own.int)));
                let (expr, overflows) = (
                    self.wrapping(op, own.int, operands.clone()),
                    self.body.apply(test, operands),
                );
                self.store(
                    &result,
                    Operand {
                        expr,
                        ty: result.ty,
                    },
                )?;
                Operand {
                    expr: overflows,
                    ty: Ty::Bool,
                }
            }
            _ => return Ok(None),
        }))
    }
}
