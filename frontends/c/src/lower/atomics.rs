//! Accesses to atomic objects. An object that is no single integer or address is accessed in
//! words, all in one atomic region.

use super::arithmetic::Excess;
use super::place::{At, Term};
use super::{Compiler, Operand};
use crate::error::Result;
use crate::types::*;
use scoopc_ir::*;

const MAX_WORDS: u64 = 512;

/// The address of an object, and its type without `_Atomic`.
#[derive(Clone)]
pub struct Atomic<'a> {
    pub address: Expr,
    pub ty: Ty<'a>,
}

impl Atomic<'_> {
    pub fn of<'a>(term: &Term<'a>) -> Option<Atomic<'a>> {
        match (&term.at, term.ty.unqualified()) {
            (At::Memory(address), Ty::Atomic(&ty)) => Some(Atomic {
                address: address.clone(),
                ty,
            }),
            _ => None,
        }
    }
}

/// The IR's type, if one action can compare the whole value.
fn single_word(ty: Ty) -> Option<Type> {
    ty.scalar()
        .filter(|it| !matches!(it, Type::F32 | Type::F64))
}

impl<'a> Compiler<'a> {
    /// The address and the type of each word of an object.
    fn words(&mut self, address: &Expr, ty: Ty<'a>) -> Result<Vec<(Expr, Type)>> {
        if let Some(whole) = single_word(ty) {
            return Ok(vec![(address.clone(), whole)]);
        }
        let size = self.measure(ty)?.0;
        let widest = u64::from(self.layouts.model.address_bytes());
        let bytes = 1 << (size | widest).trailing_zeros();
        if size / bytes > MAX_WORDS {
            return self.unsupported(format!("an atomic object of over {MAX_WORDS} words"));
        }
        let word = Type::int(8 * bytes as u8, false);
        let offsets = (0..size).step_by(bytes as usize);
        Ok(offsets
            .map(|offset| (self.body.offset(address.clone(), offset), word))
            .collect())
    }

    fn split(&mut self, value: Operand<'a>, ty: Ty<'a>) -> Result<Vec<Expr>> {
        let mut whole = self.exact_as(value, ty)?;
        if single_word(ty).is_some() {
            return Ok(vec![whole]);
        } else if let Some(real) = ty.scalar() {
            let place = self.place_for_result(ty)?;
            let write = MemoryAction::Write(place.clone(), real, whole, Order::Plain);
            self.body.memory(write);
            whole = place;
        }
        let words = self.words(&whole, ty)?.into_iter();
        Ok(words
            .map(|(address, word)| self.body.read(word, address, Order::Plain))
            .collect())
    }

    fn assemble(&mut self, mut values: Vec<Expr>, ty: Ty<'a>) -> Result<Operand<'a>> {
        if single_word(ty).is_some() {
            let expr = values.remove(0);
            return Ok(Operand { expr, ty });
        }
        let place = self.place_for_result(ty)?;
        for ((address, word), value) in self.words(&place, ty)?.into_iter().zip(values) {
            self.body
                .memory(MemoryAction::Write(address, word, value, Order::Plain));
        }
        let at = At::Memory(place);
        self.load(Term { at, ty })
    }

    fn in_region<T>(&mut self, is_needed: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        if !is_needed {
            return work(self);
        }
        self.body.thread(ThreadAction::Begin);
        let result = work(self);
        self.body.thread(ThreadAction::End);
        result
    }

    /// Takes an action on each word at once, with its position, address and type.
    fn on_each_word<T>(
        &mut self,
        object: &Atomic<'a>,
        mut act: impl FnMut(&mut Self, usize, Expr, Type) -> T,
    ) -> Result<Vec<T>> {
        let words = self.words(&object.address, object.ty)?;
        Ok(self.in_region(words.len() > 1, |this| {
            let words = words.into_iter().enumerate();
            words
                .map(|(index, (address, ty))| act(this, index, address, ty))
                .collect()
        }))
    }

    pub(super) fn atomic_load(&mut self, object: &Atomic<'a>, order: Order) -> Result<Operand<'a>> {
        let ty = object.ty;
        if let Some(scalar) = ty.scalar() {
            let expr = self.body.read(scalar, object.address.clone(), order);
            return Ok(Operand { expr, ty });
        }
        let words = self.on_each_word(object, |this, _, address, word| {
            this.body.read(word, address, order)
        })?;
        self.assemble(words, ty)
    }

    pub(super) fn atomic_store(
        &mut self,
        object: &Atomic<'a>,
        value: Operand<'a>,
        order: Order,
    ) -> Result<()> {
        if let Some(scalar) = object.ty.scalar() {
            let (address, value) = (object.address.clone(), self.exact_as(value, object.ty)?);
            self.body
                .memory(MemoryAction::Write(address, scalar, value, order));
            return Ok(());
        }
        let words = self.split(value, object.ty)?;
        self.on_each_word(object, |this, index, address, word| {
            let write = MemoryAction::Write(address, word, words[index].clone(), order);
            this.body.memory(write);
        })
        .map(drop)
    }

    pub(super) fn exchange(
        &mut self,
        object: &Atomic<'a>,
        value: Operand<'a>,
        order: Order,
    ) -> Result<Operand<'a>> {
        let new = self.split(value, object.ty)?;
        let old = self.on_each_word(object, |this, index, address, word| {
            this.fetch(
                UpdateOp::Exchange,
                word,
                [address, new[index].clone()],
                order,
            )
        })?;
        self.assemble(old, object.ty)
    }

    fn fetch(
        &mut self,
        op: UpdateOp,
        ty: Type,
        [address, operand]: [Expr; 2],
        order: Order,
    ) -> Expr {
        self.body.compute(ty, |old| {
            Action::Memory(MemoryAction::Update {
                old,
                op,
                address,
                operand,
                order,
            })
        })
    }

    /// Gives the old value, and whether it was replaced.
    pub(super) fn compare_swap(
        &mut self,
        object: &Atomic<'a>,
        [expected, new]: [Operand<'a>; 2],
        [success, failure]: [Order; 2],
    ) -> Result<(Operand<'a>, Expr)> {
        let (expected, new) = (
            self.split(expected, object.ty)?,
            self.split(new, object.ty)?,
        );
        let words = self.words(&object.address, object.ty)?;
        let all_equal = |this: &mut Self, old: &[Expr]| {
            let pairs = old.iter().cloned().zip(expected.iter().cloned());
            let all = pairs.fold(Expr::bool(true), |all, (old, expected)| {
                let is_equal = this.body.apply(Op::Eq, [old, expected]);
                this.body.apply(Op::And, [all, is_equal])
            });
            this.body.snapshot(all)
        };
        let (old, is_swapped) = if let [(address, ty)] = &words[..] {
            let old = self.body.compute(*ty, |old| {
                Action::Memory(MemoryAction::CompareSwap {
                    old,
                    address: address.clone(),
                    expected: expected[0].clone(),
                    new: new[0].clone(),
                    success,
                    failure,
                })
            });
            let old = vec![old];
            let is_swapped = all_equal(self, &old);
            (old, is_swapped)
        } else {
            self.in_region(true, |this| {
                let reads = words.iter().cloned();
                let old: Vec<Expr> = reads
                    .map(|(address, ty)| this.body.read(ty, address, failure))
                    .collect();
                let is_swapped = all_equal(this, &old);
                let (yes, end) = (this.body.location(), this.body.location());
                this.body.branch(is_swapped.clone(), yes, end);
                for ((address, ty), new) in words.into_iter().zip(new) {
                    this.fetch(UpdateOp::Exchange, ty, [address, new], success);
                }
                this.body.flow_into(end);
                (old, is_swapped)
            })
        };
        if matches!(object.ty, Ty::Pointer(_)) && self.may_free() {
            self.note_use("__scoopc_swaps_addresses");
            self.rule_out_reuse([old[0].clone(), expected[0].clone()])?;
        }
        Ok((self.assemble(old, object.ty)?, is_swapped))
    }

    /// `object operator= value` in one step, where `~&` is the operator of `nand`. Gives the old
    /// value and the new one.
    pub(super) fn read_modify_write(
        &mut self,
        object: &Atomic<'a>,
        operator: &str,
        value: Operand<'a>,
        order: Order,
    ) -> Result<[Operand<'a>; 2]> {
        let op = match operator {
            "+" => Some(UpdateOp::Add),
            "-" => Some(UpdateOp::Sub),
            "&" => Some(UpdateOp::And),
            "|" => Some(UpdateOp::Or),
            "^" => Some(UpdateOp::Xor),
            "~&" => Some(UpdateOp::Nand),
            _ => None,
        };
        let (op, scalar, operand) = match (op.filter(|_| value.ty.is_integer()), object.ty) {
            (Some(op), Ty::Integer(integer)) => {
                (op, Type::Int(integer.int), self.exact_as(value, object.ty)?)
            }
            (Some(op @ (UpdateOp::Add | UpdateOp::Sub)), Ty::Pointer(element)) => {
                let bytes = self.bytes_in(value, *element, op == UpdateOp::Sub)?;
                (UpdateOp::Add, Type::Addr, bytes)
            }
            _ => return self.in_region(true, |this| this.modify(object, operator, value)),
        };
        let operand = self.body.snapshot(operand);
        let old = self.fetch(op, scalar, [object.address.clone(), operand.clone()], order);
        let new = op.result(scalar, old.clone(), operand);
        Ok([old, new].map(|expr| Operand {
            expr,
            ty: object.ty,
        }))
    }

    fn modify(
        &mut self,
        object: &Atomic<'a>,
        operator: &str,
        value: Operand<'a>,
    ) -> Result<[Operand<'a>; 2]> {
        let term = Term {
            at: At::Memory(object.address.clone()),
            ty: object.ty,
        };
        let old = self.load(term.clone()).and_then(|it| self.detach(it))?;
        let mut new = self.binary(
            operator.trim_start_matches('~'),
            old.clone(),
            value,
            Excess::Wraps,
        )?;
        if operator == "~&" {
            new = self.unary("~", new)?;
        }
        let new = self.store(&term, new).and_then(|it| self.detach(it))?;
        Ok([old, new])
    }
}
