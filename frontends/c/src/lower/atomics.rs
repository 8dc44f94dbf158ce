//! GCC's `__atomic` and `__sync` builtins, on which `stdatomic.h` rests.

use super::arithmetic::Excess;
use super::body::int;
use super::convert::VOID;
use super::intrinsic::Arguments;
use super::place::Term;
use super::{Compiler, Operand};
use crate::error::Result;
use crate::types::*;
use scoopc_ir::*;

const SEQUENTIALLY_CONSISTENT: i64 = 5;
const OPERATIONS: [(&str, &str); 6] = [
    ("add", "+"),
    ("sub", "-"),
    ("and", "&"),
    ("or", "|"),
    ("xor", "^"),
    ("nand", "&"),
];

impl<'a> Compiler<'a> {
    pub(super) fn atomic_builtin(
        &mut self,
        name: &str,
        arguments: Arguments<'a>,
    ) -> Result<Option<Operand<'a>>> {
        let span = self.body.span;
        let (is_sync, name) = (
            name.starts_with("__sync_"),
            name.trim_start_matches("__sync_")
                .trim_start_matches("__atomic_"),
        );
        match name {
            // A fence only adds order.
            "synchronize" | "thread_fence" | "signal_fence" => return Ok(Some(VOID)),
            "is_lock_free" | "always_lock_free" => {
                return Ok(Some(Operand {
                    expr: Expr::bool(true),
                    ty: Ty::Bool,
                }));
            }
            _ => {}
        }
        let mut values = arguments
            .iter()
            .map(|it| self.value(it))
            .collect::<Result<Vec<_>>>()?;
        self.body.span = span;
        let orders = if is_sync {
            0
        } else {
            1 + usize::from(name.starts_with("compare"))
        };
        let Some(operands @ 1..) = values.len().checked_sub(orders) else {
            return self.error("this builtin needs more arguments");
        };
        let is_weak = |order: &Operand| {
            order
                .expr
                .constant()
                .is_none_or(|it| it.bits() != SEQUENTIALLY_CONSISTENT)
        };
        if values.split_off(operands).iter().any(is_weak) || name.starts_with("lock_") {
            self.caveat(Caveat::WeakOrder);
        }
        let mut object = self.dereference(values.remove(0))?;
        object.ty = if matches!(name, "test_and_set" | "clear") {
            BYTE
        } else {
            object.ty.plain()
        };
        if object.ty.scalar().is_none() {
            return self.unsupported("an atomic record");
        }
        let number = |number| Operand {
            expr: int(Type::I32, number),
            ty: INT,
        };
        let pointee = |this: &mut Self, pointer: &Operand<'a>| {
            this.exact_as(pointer.clone(), POINTER).map(|at| Term {
                at: super::place::At::Memory(at),
                ty: object.ty,
            })
        };
        let fetched =
            |this: &mut Self, pointer| pointee(this, pointer).and_then(|it| this.load(it));
        let stored = |this: &mut Self, pointer, value| {
            pointee(this, pointer)
                .and_then(|it| this.store(&it, value))
                .map(|_| VOID)
        };
        Ok(Some(match (name, &values[..]) {
            ("load_n", []) => self.exchange(&object, None)?,
            ("load", [into]) => self
                .exchange(&object, None)
                .and_then(|old| stored(self, into, old))?,
            ("store_n", [value]) => self.overwrite(&object, value.clone())?,
            ("store", [from]) => {
                fetched(self, from).and_then(|value| self.overwrite(&object, value))?
            }
            ("clear" | "lock_release", []) => self.overwrite(&object, number(0))?,
            ("exchange_n" | "lock_test_and_set", [value]) => {
                self.exchange(&object, Some(value.clone()))?
            }
            ("exchange", [from, into]) => {
                let old =
                    fetched(self, from).and_then(|value| self.exchange(&object, Some(value)))?;
                stored(self, into, old)?
            }
            ("test_and_set", []) => self
                .exchange(&object, Some(number(1)))
                .and_then(|old| self.convert(old, Ty::Bool))?,
            ("val_compare_and_swap", [expected, new]) => {
                self.swap_if(&object, expected.clone(), new.clone(), Expr::bool(true))?
                    .0
            }
            ("bool_compare_and_swap", [expected, new]) => {
                self.swap_if(&object, expected.clone(), new.clone(), Expr::bool(true))?
                    .1
            }
            ("compare_exchange_n" | "compare_exchange", [expected, new, is_weak]) => {
                let new = if name.ends_with("_n") {
                    new.clone()
                } else {
                    fetched(self, new)?
                };
                let (wanted, is_weak) = (
                    fetched(self, expected)?,
                    self.exact_as(is_weak.clone(), Ty::Bool)?,
                );
                let mut fails = Expr::bool(false);
                if is_weak.truth() != Some(false) {
                    let spurious = self.havoc(
                        Type::Bool,
                        "whether a weak compare-and-swap fails spuriously",
                    );
                    fails = self.body.apply(Op::And, [is_weak, spurious]);
                }
                let may_succeed = self.body.apply(Op::Not, [fails]);
                let (old, success) = self.swap_if(&object, wanted, new, may_succeed)?;
                let failure = self.body.apply(Op::Not, [success.expr.clone()]);
                self.only_if(failure, |this| stored(this, expected, old))?;
                success
            }
            (_, [value]) => return self.read_modify_write(name, &object, value.clone()),
            _ => return Ok(None),
        }))
    }

    fn atomically<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.atomically_for(Ty::Atomic(&INT), work)
    }

    fn only_if(
        &mut self,
        condition: Expr,
        work: impl FnOnce(&mut Self) -> Result<Operand<'a>>,
    ) -> Result<()> {
        let (yes, end) = (self.body.location(), self.body.location());
        self.body.branch(condition, yes, end);
        work(self).map(|_| self.body.flow_into(end))
    }

    fn overwrite(&mut self, object: &Term<'a>, value: Operand<'a>) -> Result<Operand<'a>> {
        self.atomically(|this| this.store(object, value))
            .map(|_| VOID)
    }

    fn exchange(&mut self, object: &Term<'a>, new: Option<Operand<'a>>) -> Result<Operand<'a>> {
        self.atomically(|this| {
            let old = this.load(object.clone())?;
            new.map(|new| this.store(object, new))
                .transpose()
                .map(|_| old)
        })
    }

    /// Gives the old value, and whether it was replaced.
    fn swap_if(
        &mut self,
        object: &Term<'a>,
        expected: Operand<'a>,
        new: Operand<'a>,
        is_allowed: Expr,
    ) -> Result<(Operand<'a>, Operand<'a>)> {
        let expected = self.exact_as(expected, object.ty)?;
        self.atomically(|this| {
            let old = this.load(object.clone())?;
            if matches!(object.ty, Ty::Pointer(_))
                && (this.mentions("free") || this.mentions("realloc"))
            {
                let expected = Operand {
                    expr: expected.clone(),
                    ty: POINTER,
                };
                this.call_library("__scoopc_rule_out_reuse", vec![old.clone(), expected])?;
            }
            let is_expected = this.body.apply(Op::Eq, [old.expr.clone(), expected]);
            let success = this.body.apply(Op::And, [is_allowed, is_expected]);
            let success = this.body.snapshot(success);
            this.only_if(success.clone(), |this| this.store(object, new))?;
            Ok((
                old,
                Operand {
                    expr: success,
                    ty: Ty::Bool,
                },
            ))
        })
    }

    fn read_modify_write(
        &mut self,
        name: &str,
        object: &Term<'a>,
        value: Operand<'a>,
    ) -> Result<Option<Operand<'a>>> {
        let by_elements = name.strip_suffix("_elements");
        let name = by_elements.unwrap_or(name);
        let gives_old = name.starts_with("fetch_");
        let prefixed = name
            .strip_prefix("fetch_and_")
            .or(name.strip_prefix("fetch_"));
        let operation = prefixed
            .or(name.strip_suffix("_and_fetch"))
            .or(name.strip_suffix("_fetch"));
        let Some(&(operation, operator)) = OPERATIONS.iter().find(|it| Some(it.0) == operation)
        else {
            return Ok(None);
        };
        self.atomically(|this| {
            let old = this.load(object.clone())?;
            // GCC's builtins move a pointer by bytes, and the standard's functions by elements.
            let ty = if matches!(old.ty, Ty::Pointer(_)) && by_elements.is_none() {
                POINTER
            } else {
                old.ty
            };
            let mut new = this.binary(
                operator,
                Operand { ty, ..old.clone() },
                value,
                Excess::Wraps,
            )?;
            if operation == "nand" {
                new = this.unary("~", new)?;
            }
            this.store(object, new)
                .map(|new| Some(if gives_old { old } else { new }))
        })
    }
}
