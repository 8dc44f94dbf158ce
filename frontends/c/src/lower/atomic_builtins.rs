//! GCC's `__atomic` and `__sync` builtins, on which `stdatomic.h` rests.

use super::atomics::Atomic;
use super::body::int;
use super::convert::VOID;
use super::intrinsic::Arguments;
use super::place::{At, Term};
use super::{Compiler, Operand};
use crate::error::Result;
use crate::types::*;
use scoopc_ir::*;

fn truth(expr: Expr) -> Operand<'static> {
    Operand { expr, ty: Ty::Bool }
}

/// The order that a `memory_order` names, unless that is known only at run time.
fn order_of(argument: &Operand) -> Option<Order> {
    Some(match argument.expr.constant()?.bits() {
        0 => Order::Relaxed,
        1 | 2 => Order::Acquire,
        3 => Order::Release,
        4 => Order::AcqRel,
        5 => Order::SeqCst,
        _ => return None,
    })
}

impl<'a> Compiler<'a> {
    pub(super) fn atomic_builtin(
        &mut self,
        name: &str,
        arguments: Arguments<'a>,
    ) -> Result<Option<Operand<'a>>> {
        let span = self.body.span;
        let is_sync = name.starts_with("__sync_");
        let name = name
            .trim_start_matches("__sync_")
            .trim_start_matches("__atomic_");
        match name {
            "signal_fence" => return Ok(Some(VOID)),
            "is_lock_free" | "always_lock_free" => return Ok(Some(truth(Expr::bool(true)))),
            _ => {}
        }
        let values = arguments.iter().map(|it| self.value(it));
        let mut values = values.collect::<Result<Vec<_>>>()?;
        self.body.span = span;
        if matches!(name, "synchronize" | "thread_fence") {
            let order = values.first().and_then(order_of).unwrap_or(Order::SeqCst);
            self.body.memory(MemoryAction::Fence(order));
            return Ok(Some(VOID));
        }
        let order_count = match name {
            _ if is_sync => 0,
            "compare_exchange" | "compare_exchange_n" => 2,
            _ => 1,
        };
        let Some(operands @ 1..) = values.len().checked_sub(order_count) else {
            return self.error("this builtin needs more arguments");
        };
        let given = values.split_off(operands);
        let orders = [given.first(), given.last()].map(|argument| match name {
            "lock_test_and_set" => Some(Order::Acquire),
            "lock_release" => Some(Order::Release),
            _ => argument.map_or(Some(Order::SeqCst), order_of),
        });
        if orders != [Some(Order::SeqCst); 2] {
            self.caveat(Caveat::WeakOrder);
        }
        let Operand {
            expr: address,
            ty: Ty::Pointer(ty),
        } = values.remove(0)
        else {
            return self.error("this is not a pointer");
        };
        let ty = match name {
            "test_and_set" | "clear" => BYTE,
            _ => ty.plain(),
        };
        // An order that is not known must cause no false alarm. The caveat forbids a proof.
        let orders = orders.map(|it| it.unwrap_or(Order::SeqCst));
        self.on_object(name, &Atomic { address, ty }, &values, orders)
    }

    fn on_object(
        &mut self,
        name: &str,
        object: &Atomic<'a>,
        values: &[Operand<'a>],
        orders @ [order, _]: [Order; 2],
    ) -> Result<Option<Operand<'a>>> {
        let number = |number| Operand {
            expr: int(Type::I32, number),
            ty: INT,
        };
        Ok(Some(match (name, values) {
            ("load_n", []) => self.atomic_load(object, order)?,
            ("load", [into]) => {
                let old = self.atomic_load(object, order)?;
                self.store_through(into, old)?
            }
            ("store_n", [value]) => self
                .atomic_store(object, value.clone(), order)
                .map(|()| VOID)?,
            ("store", [from]) => {
                let value = self.load_through(from, object.ty)?;
                self.atomic_store(object, value, order).map(|()| VOID)?
            }
            ("clear" | "lock_release", []) => {
                self.atomic_store(object, number(0), order).map(|()| VOID)?
            }
            ("exchange_n" | "lock_test_and_set", [value]) => {
                self.exchange(object, value.clone(), order)?
            }
            ("exchange", [from, into]) => {
                let value = self.load_through(from, object.ty)?;
                let old = self.exchange(object, value, order)?;
                self.store_through(into, old)?
            }
            ("test_and_set", []) => {
                let old = self.exchange(object, number(1), order)?;
                self.convert(old, Ty::Bool)?
            }
            ("val_compare_and_swap", [expected, new]) => {
                self.compare_swap(object, [expected.clone(), new.clone()], orders)?
                    .0
            }
            ("bool_compare_and_swap", [expected, new]) => truth(
                self.compare_swap(object, [expected.clone(), new.clone()], orders)?
                    .1,
            ),
            ("compare_exchange_n", [expected, new, is_weak]) => {
                self.compare_exchange(object, [expected, new, is_weak], orders)?
            }
            ("compare_exchange", [expected, from, is_weak]) => {
                let new = self.load_through(from, object.ty)?;
                self.compare_exchange(object, [expected, &new, is_weak], orders)?
            }
            (_, [value]) => return self.fetch_and_modify(name, object, value.clone(), order),
            _ => return Ok(None),
        }))
    }

    fn load_through(&mut self, pointer: &Operand<'a>, ty: Ty<'a>) -> Result<Operand<'a>> {
        let at = At::Memory(self.exact_as(pointer.clone(), POINTER)?);
        self.load(Term { at, ty })
    }

    fn store_through(&mut self, pointer: &Operand<'a>, value: Operand<'a>) -> Result<Operand<'a>> {
        let at = At::Memory(self.exact_as(pointer.clone(), POINTER)?);
        self.store(&Term { at, ty: value.ty }, value).map(|_| VOID)
    }

    /// C11's form, which stores what it has found through `expected` if it fails.
    fn compare_exchange(
        &mut self,
        object: &Atomic<'a>,
        [expected, new, is_weak]: [&Operand<'a>; 3],
        orders: [Order; 2],
    ) -> Result<Operand<'a>> {
        let wanted = self.load_through(expected, object.ty)?;
        let mut fails = self.exact_as(is_weak.clone(), Ty::Bool)?;
        if fails.truth() != Some(false) {
            let input = self.program.inputs.push(Input {
                description: "whether a weak compare-and-swap fails spuriously".to_owned(),
                kind: InputKind::Spurious,
                ty: Type::Bool,
                range: None,
            });
            let is_spurious = self
                .body
                .compute(Type::Bool, |var| Action::Havoc(Some(var), input));
            fails = self.body.apply(Op::And, [fails, is_spurious]);
        }
        let spurious_failure = self.arm(|this| {
            let old = this.atomic_load(object, orders[1])?;
            this.store_through(expected, old)
                .map(|_| truth(Expr::bool(false)))
        })?;
        let attempt = self.arm(|this| {
            let (old, is_swapped) = this.compare_swap(object, [wanted, new.clone()], orders)?;
            let (end, failure) = (this.body.location(), this.body.location());
            this.body.branch(is_swapped.clone(), end, failure);
            this.body.here = failure;
            this.store_through(expected, old)?;
            this.body.flow_into(end);
            Ok(truth(is_swapped))
        })?;
        self.choose(fails, [spurious_failure, attempt], Ty::Bool)
    }

    fn fetch_and_modify(
        &mut self,
        name: &str,
        object: &Atomic<'a>,
        value: Operand<'a>,
        order: Order,
    ) -> Result<Option<Operand<'a>>> {
        let by_elements = name.strip_suffix("_elements");
        let name = by_elements.unwrap_or(name);
        let before = name
            .strip_prefix("fetch_and_")
            .or(name.strip_prefix("fetch_"));
        let after = name
            .strip_suffix("_and_fetch")
            .or(name.strip_suffix("_fetch"));
        let operator = match before.or(after) {
            Some("add") => "+",
            Some("sub") => "-",
            Some("and") => "&",
            Some("or") => "|",
            Some("xor") => "^",
            Some("nand") => "~&",
            _ => return Ok(None),
        };
        // GCC's builtins move a pointer by bytes, and the standard's functions by elements.
        let ty = match (object.ty, operator) {
            (Ty::Pointer(_), "+" | "-") if by_elements.is_some() => object.ty,
            (Ty::Pointer(_), "+" | "-") => POINTER,
            (Ty::Pointer(_), _) => self.layouts.model.word(false),
            _ => object.ty,
        };
        let address = object.address.clone();
        let [old, new] = self.read_modify_write(&Atomic { address, ty }, operator, value, order)?;
        self.convert(if before.is_some() { old } else { new }, object.ty)
            .map(Some)
    }
}
