//! The compiler's own functions, `__builtin_*`, that have no twin in the library.

use super::body::int;
use super::convert::VOID;
use super::intrinsic::Arguments;
use super::{Compiler, Operand};
use crate::error::Result;
use crate::syntax::token::Class;
use crate::types::*;
use scoopc_ir::*;

/// A value of type `int`.
pub fn number(number: i64) -> Operand<'static> {
    Operand {
        expr: int(Type::I32, number),
        ty: INT,
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn compiler_builtin(
        &mut self,
        name: &str,
        arguments: Arguments<'a>,
    ) -> Result<Option<Operand<'a>>> {
        Ok(Some(match (name, arguments) {
            ("expect" | "expect_with_probability" | "assume_aligned", [value, hints @ ..]) => {
                let ty = if name == "assume_aligned" {
                    POINTER
                } else {
                    self.layouts.model.integer(Rank::Long, true)
                };
                let value = self.value(value).and_then(|it| self.convert(it, ty))?;
                hints.iter().try_for_each(|it| self.effect(it))?;
                value
            }
            ("constant_p", [value]) => {
                let is_text = value
                    .without_parentheses()
                    .tokens()
                    .iter()
                    .all(|it| it.class == Class::Text);
                let is_number = |this: &mut Self| {
                    let start = this.body.here;
                    let value = this.value(value);
                    this.body.here == start
                        && value.is_ok_and(|it| matches!(it.expr, Expr::Const(_, Value::Bits(_))))
                };
                Operand {
                    expr: Expr::bool(is_text || self.detached(is_number)),
                    ty: INT,
                }
            }
            // The answer for an object that the compiler does not know.
            ("object_size" | "dynamic_object_size", [_, kind]) => {
                let size = if self.constant(kind)? & 2 == 0 { -1 } else { 0 };
                self.convert(number(size), self.layouts.model.word(false))?
            }
            ("classify_type", [value]) => number(
                self.detached(|this| this.value(value))
                    .map(|it| self.class_of(it.ty))?,
            ),
            ("strlen", [text]) if let Some(bytes) = self.literal(Some(text)) => {
                let length = bytes.iter().take_while(|&&byte| byte != 0).count();
                self.convert(number(length as i64), self.layouts.model.word(false))?
            }
            ("LINE", []) => number(self.body.span.line.into()),
            ("ia32_mfence" | "ia32_lfence" | "ia32_sfence", []) => {
                self.x86_fence(&name["ia32_".len()..]);
                VOID
            }
            ("ia32_rdtsc", []) => self.time_stamp(),
            ("ia32_rdtscp", [processor]) => {
                let place = self.value(processor).and_then(|it| self.dereference(it))?;
                let processor = self.processor_number();
                self.store(&place, processor)?;
                self.time_stamp()
            }
            ("FUNCTION", []) => {
                let name = self.string(self.body.proc.name.clone().into_bytes());
                self.load(name)?
            }
            ("choose_expr", [condition, yes, no]) => {
                let chosen = if self.constant(condition)? != 0 {
                    yes
                } else {
                    no
                };
                self.value(chosen)?
            }
            ("va_end" | "ia32_pause", _) => VOID,
            ("prefetch", _) => arguments
                .iter()
                .try_for_each(|it| self.effect(it))
                .map(|()| VOID)?,
            ("va_start" | "c23_va_start", [list, ..])
                if let Some(further) = self.body.further_arguments =>
            {
                self.start_list(list, further)?
            }
            ("va_copy", [to, from]) => self.copy_list(to, from)?,
            (_, [a, b, result]) if name.contains("_overflow") => {
                return self.overflow_builtin(name, [a, b, result]);
            }
            (_, [value]) if let Some(result) = self.bit_builtin(name, value)? => result,
            _ => return self.real_builtin(name, arguments),
        }))
    }

    /// As GCC's `typeclass.h` numbers them.
    fn class_of(&self, ty: Ty<'a>) -> i64 {
        match ty {
            Ty::Void => 0,
            Ty::Pointer(_) => 5,
            Ty::Float | Ty::Double | Ty::LongDouble => 8,
            Ty::Record(id) => {
                12 + i64::from(
                    self.layouts.records[id]
                        .as_ref()
                        .is_some_and(|it| it.is_union),
                )
            }
            _ => 1,
        }
    }

    /// `mfence`, `lfence` or `sfence`.
    pub(super) fn x86_fence(&mut self, name: &str) {
        self.body.memory(MemoryAction::Fence(match name {
            "lfence" => Order::Acquire,
            "sfence" => Order::Release,
            _ => Order::SeqCst,
        }));
    }

    pub(super) fn processor_number(&mut self) -> Operand<'a> {
        Operand {
            expr: self.havoc(Type::U32, "the processor that `rdtscp` names"),
            ty: UNSIGNED,
        }
    }

    /// Any 64 bits. In a run they follow the clock, at about 2 GHz.
    pub(super) fn time_stamp(&mut self) -> Operand<'a> {
        const TICK_BITS: i64 = 21;
        let parts = [
            (InputKind::Clock, 64 - TICK_BITS),
            (InputKind::Arbitrary, TICK_BITS),
        ];
        let [milliseconds, ticks] = parts.map(|(kind, bits)| {
            let input = self.program.inputs.push(Input {
                description: "the time stamp counter".to_owned(),
                kind,
                ty: Type::I64,
                range: Some(0..=(1 << bits) - 1),
            });
            let value = self
                .body
                .compute(Type::I64, |var| Action::Havoc(Some(var), input));
            self.body.to(Type::int(64, false), value)
        });
        let high = self
            .body
            .apply(Op::Shl, [milliseconds, int(Type::I32, TICK_BITS)]);
        Operand {
            expr: self.body.apply(Op::Or, [high, ticks]),
            ty: self.layouts.model.integer(Rank::LongLong, false),
        }
    }
}
