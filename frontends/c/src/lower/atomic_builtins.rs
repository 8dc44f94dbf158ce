//! The `__atomic`, `__sync` and `__c11_atomic` builtins, on which `stdatomic.h` rests.

use super::atomics::Atomic;
use super::body::int;
use super::convert::VOID;
use super::intrinsic::Arguments;
use super::place::{At, Term};
use super::{Compiler, Operand};
use crate::error::Result;
use crate::syntax::Node;
use crate::syntax::token::{Class, Tokens, inside, split, text_at};
use crate::types::*;
use scoopc_ir::*;

fn truth(expr: Expr) -> Operand<'static> {
    Operand { expr, ty: Ty::Bool }
}

/// The numbers of `memory_order`.
const ACQUIRE: i64 = 2;
const RELEASE: i64 = 3;
const SEQ_CST: i64 = 5;

type Operation<'a, 'o> =
    &'o mut dyn FnMut(&mut Compiler<'a>, [Order; 2]) -> Result<Option<Operand<'a>>>;

fn order_of(number: i64) -> Order {
    // The higher bits are hints for lock elision.
    match number & 0xffff {
        0 => Order::Relaxed,
        1 | ACQUIRE => Order::Acquire,
        RELEASE => Order::Release,
        4 => Order::AcqRel,
        _ => Order::SeqCst,
    }
}

/// The positions of the arguments that point to a value.
fn indirect_arguments(name: &str) -> &'static [usize] {
    match name {
        "__atomic_load" | "__atomic_store" | "__atomic_compare_exchange_n" => &[1],
        "__c11_atomic_compare_exchange_strong" | "__c11_atomic_compare_exchange_weak" => &[1],
        "__atomic_exchange" | "__atomic_compare_exchange" => &[1, 2],
        _ => &[],
    }
}

/// The index of the `&`, if the tokens are one before a name, in any parentheses.
fn address_of_name(tokens: Tokens) -> Option<usize> {
    let depth = tokens.iter().take_while(|it| it.text == "(").count();
    let fits = tokens.len() == 2 * depth + 2
        && tokens[depth].text == "&"
        && tokens[depth + 1].class == Class::Name;
    fits.then_some(depth)
}

/// The indices of each `&` that only hands a variable to a builtin, which needs no memory for that.
pub fn ampersands_without_effect(tokens: Tokens<'_>) -> impl Iterator<Item = usize> {
    let calls = (0..tokens.len()).filter(|&index| {
        !indirect_arguments(tokens[index].text).is_empty() && text_at(tokens, index + 1) == "("
    });
    calls.flat_map(move |call| {
        let arguments = split(inside(tokens, call + 1), ",");
        indirect_arguments(tokens[call].text)
            .iter()
            .filter_map(move |&position| {
                let ampersand = address_of_name(arguments.get(position)?)?;
                let before: usize = arguments[..position].iter().map(|it| it.len() + 1).sum();
                Some(call + 2 + before + ampersand)
            })
    })
}

/// GCC's `atomic_init` is a relaxed store, with a number where `atomic_store_explicit` has a name.
fn is_initialisation(name: &str, arguments: Arguments) -> bool {
    match (name, arguments) {
        ("__atomic_store", [object, _, order]) => {
            object.first().text == "__atomic_store_ptr"
                && order.tokens().iter().map(|it| it.text).eq(["(", "0", ")"])
        }
        _ => name == "__c11_atomic_init",
    }
}

impl<'a> Compiler<'a> {
    /// The object that an argument points to.
    fn pointee(&mut self, node: &'a Node<'a>) -> Result<Term<'a>> {
        match address_of_name(node.tokens()) {
            Some(_) => self.term(node.without_parentheses().child("argument")?),
            None => self.value(node).and_then(|it| self.dereference(it)),
        }
    }

    fn is_lock_free(&mut self, size: &'a Node<'a>, is_always: bool) -> Result<Operand<'a>> {
        match self.constant(size) {
            Ok(1 | 2 | 4 | 8) => Ok(truth(Expr::bool(true))),
            Ok(_) if is_always => Ok(truth(Expr::bool(false))),
            _ => self.unsupported("whether an atomic object of this size is free of locks"),
        }
    }

    pub(super) fn atomic_builtin(
        &mut self,
        full_name: &str,
        arguments: Arguments<'a>,
    ) -> Result<Option<Operand<'a>>> {
        let span = self.body.span;
        let is_sync = full_name.starts_with("__sync_");
        let c11_name = full_name.strip_prefix("__c11_atomic_");
        let name = match c11_name {
            Some("load") => "load_n",
            Some("store" | "init") => "store_n",
            Some("exchange") => "exchange_n",
            Some("fetch_add") => "fetch_add_elements",
            Some("fetch_sub") => "fetch_sub_elements",
            Some(name) => name,
            None => full_name
                .trim_start_matches("__sync_")
                .trim_start_matches("__atomic_"),
        };
        match (name, arguments) {
            ("signal_fence", _) => return Ok(Some(VOID)),
            ("is_lock_free" | "always_lock_free", [size, ..]) => {
                return self
                    .is_lock_free(size, name == "always_lock_free")
                    .map(Some);
            }
            _ => {}
        }
        let (mut values, mut places) = (Vec::new(), Vec::new());
        for (position, argument) in arguments.iter().enumerate() {
            if indirect_arguments(full_name).contains(&position) {
                places.push(self.pointee(argument)?);
            } else {
                values.push(self.value(argument)?);
            }
        }
        self.body.span = span;
        if matches!(name, "synchronize" | "thread_fence") {
            let given = values
                .first()
                .map_or(int(Type::I32, SEQ_CST), |order| order.expr.clone());
            return self.with_orders([given.clone(), given], &mut |this, [order, _]| {
                if order != Order::Relaxed {
                    this.body.memory(MemoryAction::Fence(order));
                }
                Ok(Some(VOID))
            });
        }
        let order_count = match name {
            _ if is_sync || c11_name == Some("init") => 0,
            _ if name.starts_with("compare_exchange") => 2,
            _ => 1,
        };
        let Some(operands @ 1..) = values.len().checked_sub(order_count) else {
            return self.error("this builtin needs more arguments");
        };
        let given = values.split_off(operands);
        let orders = [given.first(), given.last()].map(|argument| match name {
            "lock_test_and_set" => int(Type::I32, ACQUIRE),
            "lock_release" => int(Type::I32, RELEASE),
            _ => argument.map_or(int(Type::I32, SEQ_CST), |order| order.expr.clone()),
        });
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
        let places = places
            .into_iter()
            .map(|it| self.as_holder_of(it, ty))
            .collect::<Result<Vec<_>>>()?;
        let object = &Atomic { address, ty };
        if is_initialisation(full_name, arguments) {
            return self.on_object(name, object, &values, &places, [Order::Plain; 2]);
        }
        // GCC's manual makes these full barriers.
        let is_barrier = is_sync && !name.starts_with("lock_");
        self.between_fences(is_barrier, |this| {
            this.with_orders(orders, &mut |this, orders| {
                this.on_object(name, object, &values, &places, orders)
            })
        })
    }

    pub(super) fn between_fences<T>(
        &mut self,
        is_wanted: bool,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let fence = is_wanted.then_some(MemoryAction::Fence(Order::SeqCst));
        fence
            .iter()
            .for_each(|fence| self.body.memory(fence.clone()));
        let result = work(self);
        fence.into_iter().for_each(|fence| self.body.memory(fence));
        result
    }

    /// Translates an operation once for each value that its orders may have.
    fn with_orders(
        &mut self,
        orders: [Expr; 2],
        operation: Operation<'a, '_>,
    ) -> Result<Option<Operand<'a>>> {
        match orders.iter().find(|order| order.constant().is_none()) {
            Some(open) => self.with_order_from(0, &open.clone(), orders, operation),
            None => operation(
                self,
                orders.map(|order| order_of(order.constant().map_or(SEQ_CST, Value::bits))),
            ),
        }
    }

    /// The same, where one of them is not known, but is at least this number.
    fn with_order_from(
        &mut self,
        number: i64,
        open: &Expr,
        orders: [Expr; 2],
        operation: Operation<'a, '_>,
    ) -> Result<Option<Operand<'a>>> {
        let known = orders.clone().map(|order| {
            if order == *open {
                int(Type::I32, number)
            } else {
                order
            }
        });
        if number == SEQ_CST {
            return self.with_orders(known, operation);
        }
        let given = self.body.to(Type::I32, open.clone());
        let is_it = self.body.apply(Op::Eq, [given, int(Type::I32, number)]);
        let mut ty = Ty::Void;
        let yes = self.arm(|this| {
            Ok(this
                .with_orders(known, operation)?
                .inspect(|value| ty = value.ty)
                .unwrap_or(VOID))
        })?;
        let no = self.arm(|this| {
            Ok(this
                .with_order_from(number + 1, open, orders, operation)?
                .unwrap_or(VOID))
        })?;
        self.choose(is_it, [yes, no], ty).map(Some)
    }

    /// The builtins copy bytes, whatever the type of the place is.
    fn as_holder_of(&mut self, place: Term<'a>, ty: Ty<'a>) -> Result<Term<'a>> {
        let is_exact = |it: Ty| matches!(it.plain(), Ty::Integer(_) | Ty::Pointer(_));
        match place.at {
            At::Var(_) if place.ty.scalar() == ty.scalar() => Ok(place),
            At::Var(_)
                if is_exact(place.ty)
                    && is_exact(ty)
                    && self.measure(place.ty)?.0 == self.measure(ty)?.0 =>
            {
                Ok(place)
            }
            At::Memory(_) => Ok(Term { ty, ..place }),
            _ => self.unsupported("an atomic access through a variable of another type"),
        }
    }

    fn on_object(
        &mut self,
        name: &str,
        object: &Atomic<'a>,
        values: &[Operand<'a>],
        places: &[Term<'a>],
        orders @ [order, _]: [Order; 2],
    ) -> Result<Option<Operand<'a>>> {
        let number = |number| Operand {
            expr: int(Type::I32, number),
            ty: INT,
        };
        Ok(Some(match (name, places, values) {
            ("load_n", [], []) => self.atomic_load(object, order)?,
            ("load", [into], []) => {
                let old = self.atomic_load(object, order)?;
                self.store(into, old).map(|_| VOID)?
            }
            ("store_n", [], [value]) => self
                .atomic_store(object, value.clone(), order)
                .map(|()| VOID)?,
            ("store", [from], []) => {
                let value = self.load(from.clone())?;
                self.atomic_store(object, value, order).map(|()| VOID)?
            }
            ("clear" | "lock_release", [], []) => {
                self.atomic_store(object, number(0), order).map(|()| VOID)?
            }
            ("exchange_n" | "lock_test_and_set", [], [value]) => {
                self.exchange(object, value.clone(), order)?
            }
            ("exchange", [from, into], []) => {
                let value = self.load(from.clone())?;
                let old = self.exchange(object, value, order)?;
                self.store(into, old).map(|_| VOID)?
            }
            ("test_and_set", [], []) => {
                let old = self.exchange(object, number(1), order)?;
                self.convert(old, Ty::Bool)?
            }
            ("val_compare_and_swap", [], [expected, new]) => {
                self.compare_swap(object, [expected.clone(), new.clone()], orders)?
                    .0
            }
            ("bool_compare_and_swap", [], [expected, new]) => truth(
                self.compare_swap(object, [expected.clone(), new.clone()], orders)?
                    .1,
            ),
            ("compare_exchange_n", [expected], [new, is_weak]) => {
                self.compare_exchange(object, expected, [new, is_weak], orders)?
            }
            ("compare_exchange_strong" | "compare_exchange_weak", [expected], [new]) => {
                let is_weak = number(name.ends_with("weak").into());
                self.compare_exchange(object, expected, [new, &is_weak], orders)?
            }
            ("compare_exchange", [expected, from], [is_weak]) => {
                let new = self.load(from.clone())?;
                self.compare_exchange(object, expected, [&new, is_weak], orders)?
            }
            (_, [], [value])
                if let Some(result) =
                    self.fetch_and_modify(name, object, value.clone(), order)? =>
            {
                result
            }
            _ => return self.unsupported("this atomic builtin"),
        }))
    }

    /// C11's form, which stores what it has found through `expected` if it fails.
    fn compare_exchange(
        &mut self,
        object: &Atomic<'a>,
        expected: &Term<'a>,
        [new, is_weak]: [&Operand<'a>; 2],
        orders: [Order; 2],
    ) -> Result<Operand<'a>> {
        let wanted = self.load(expected.clone())?;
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
            this.store(expected, old).map(|_| truth(Expr::bool(false)))
        })?;
        let attempt = self.arm(|this| {
            let (old, is_swapped) = this.compare_swap(object, [wanted, new.clone()], orders)?;
            let (end, failure) = (this.body.location(), this.body.location());
            this.body.branch(is_swapped.clone(), end, failure);
            this.body.here = failure;
            this.store(expected, old)?;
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
