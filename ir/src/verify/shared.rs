//! Checks blocks, and the actions on memory and threads.

use super::actions::{Scope, inhabits};
use super::{Checked, check_type, lookup, require};
use crate::*;

pub(super) fn check_block(program: &Program, block: &Block) -> Checked {
    require(
        block.alignment.is_power_of_two(),
        "its alignment is no power of two",
    )?;
    let Storage::Static { size, initial, .. } = &block.storage else {
        return Ok(());
    };
    let mut end = 0;
    for (offset, ty, value) in initial {
        check_type(*ty)?;
        let bytes = u64::from(program.size_of(*ty));
        require(
            bytes > 0 && inhabits(program, value, *ty),
            "an initial value cannot be stored",
        )?;
        require(
            end <= u64::from(*offset),
            "its initial values overlap, or are out of order",
        )?;
        end = u64::from(*offset) + bytes;
    }
    require(end <= u64::from(*size), "an initial value lies outside it")
}

impl Scope<'_> {
    pub fn suits_program(&self, action: &Action) -> Checked {
        let has_threads = matches!(self.program.dialect, Dialect::Threads { .. });
        match action {
            Action::Memory(_) | Action::Thread(_) => {
                require(has_threads, "this needs the declaration `threads`")
            }
            Action::Load(_, Place::Global(_)) | Action::Store(Place::Global(_), _) => Ok(()),
            Action::Call {
                callee: Callee::Direct(_),
                kind: CallKind::Local,
                ..
            } => Ok(()),
            Action::Load(..)
            | Action::Store(..)
            | Action::Call { .. }
            | Action::Allocate { .. }
            | Action::Reserve(_)
            | Action::Release
            | Action::Wait(..)
            | Action::Raise => require(
                !has_threads,
                "a program of threads has no regions, objects or exceptions",
            ),
            _ => Ok(()),
        }
    }

    fn storable(&self, ty: Type) -> Checked {
        require(
            self.program.size_of(ty) > 0,
            "memory cannot hold a value of this type",
        )
    }

    pub fn on_memory(&self, action: &MemoryAction) -> Checked {
        use MemoryAction::*;
        let types: &[Type] = match action {
            Read(var, ..) => self
                .storable(lookup(&self.proc.vars, *var)?.ty)
                .map(|()| &[Type::Addr])?,
            Update { old, op, order, .. } => {
                let ty = lookup(&self.proc.vars, *old)?.ty;
                self.storable(ty)?;
                require(order.is_atomic(), "an update needs an order")?;
                let operand = op.operand_type(ty);
                require(operand.is_some(), "this update does not apply to the type")?;
                &[Type::Addr, operand.unwrap_or(ty)]
            }
            CompareSwap {
                old,
                success,
                failure,
                ..
            } => {
                let ty = lookup(&self.proc.vars, *old)?.ty;
                require(
                    matches!(ty, Type::Bool | Type::Int(_) | Type::Addr),
                    "a compare-and-swap is of an integer or an address",
                )?;
                require(
                    success.is_atomic() && failure.is_atomic(),
                    "a compare-and-swap needs two orders",
                )?;
                &[Type::Addr, ty, ty]
            }
            Fence(order) => require(order.is_atomic(), "a fence needs an order").map(|()| &[])?,
            Expose(var, _) => self
                .assigns(Some(*var), self.program.address_as_integer())
                .map(|()| &[Type::Addr])?,
            Write(_, ty, ..) => {
                self.storable(*ty)?;
                &[Type::Addr, *ty]
            }
            New { result, block, .. } => {
                let is_static = matches!(
                    lookup(&self.program.blocks, *block)?.storage,
                    Storage::Static { .. }
                );
                require(!is_static, "a static block cannot be allocated")?;
                self.assigns(Some(*result), Type::Addr)
                    .map(|()| &[Type::I64])?
            }
            Free(_) | Leave(_) => &[Type::Addr],
            ReadFile { result, .. } => self
                .assigns(Some(*result), Type::I64)
                .map(|()| &[Type::Text, Type::I64])?,
            Size(var, _) => self
                .assigns(Some(*var), Type::I64)
                .map(|()| &[Type::Addr])?,
            Copy { .. } => &[Type::Addr, Type::Addr, Type::I64],
            Fill { .. } => &[Type::Addr, Type::int(8, false), Type::I64],
        };
        let mut operands = action.operands().into_iter().zip(types);
        operands.try_for_each(|(operand, &ty)| self.expect(operand, ty))
    }

    pub fn on_threads(&self, action: &ThreadAction) -> Checked {
        use ThreadAction::*;
        let (operand, result) = match action {
            Spawn { result, proc, args } => {
                let first = lookup(&self.program.procs, *proc)?;
                let params: Vec<Type> = first.params().map(|var| first.vars[var].ty).collect();
                self.expect_all(args, &params)?;
                let gives_address = first
                    .result
                    .is_none_or(|var| first.vars[var].ty == Type::Addr);
                require(gives_address, "a thread's result is an `addr`")?;
                return self.assigns(*result, Type::U32);
            }
            JoinAny(proc) => return lookup(&self.program.procs, *proc).map(drop),
            Meet { barrier, count } => {
                self.expect(barrier, Type::Addr)?;
                return self.expect(count, Type::U32);
            }
            Join { .. } => (Type::U32, Type::Addr),
            Current(_) => (Type::Addr, Type::U32),
            Await(_) => (Type::Bool, Type::Bool),
            _ => (Type::Addr, Type::Bool),
        };
        action
            .operands()
            .iter()
            .try_for_each(|it| self.expect(it, operand))?;
        self.assigns(action.defined(), result)
    }
}
