//! Bytes that were never written. They hold any value, which is chosen as late as possible.
//!
//! When such bytes are copied, to memory or to a variable, both places come to refer to one hidden
//! block, their *source*. The choice is made there, so the copy equals the original.

use super::block::{Block, Byte};
use super::code::Site;
use super::interpret::{Flow, Host, Interpreter};
use super::object::{Object, Undefined};
use cranelift_entity::EntityRef;
use scoopc_ir::*;
use smallvec::SmallVec;
use std::ops::Range;

/// Of one copy, so many bytes are tied to the original. The others may differ from it, which gives
/// more runs and never fewer.
const MAX_TIED: u32 = 256;

impl<H: Host> Interpreter<'_, H> {
    /// Gives the unset bytes of an access a source.
    pub(super) fn tie(&mut self, object: u32, range: Range<u32>) -> Flow {
        let block = self.host.block(object)?;
        let Some(first) = block.first_unset(range.clone()) else {
            return Ok(());
        };
        let tied = first..range.end.min(first + MAX_TIED);
        let source = Block::new(block.declaration, tied.len() as u32, false);
        let source = self.host.add(Object::Block(source));
        self.host
            .introduce_source(source, self.ticket, first - range.start);
        self.host.block_mut(object)?.tie(tied, source);
        Ok(())
    }

    /// The bytes of an access, with the values that their sources have by now.
    fn bytes(&mut self, object: u32, range: Range<u32>) -> Flow<SmallVec<[Byte; 8]>> {
        let mut bytes = self.host.block(object)?.bytes(range);
        for byte in &mut bytes {
            if let Byte::Tied(source, offset) = *byte
                && let [known @ Byte::Known(_)] =
                    self.host.block(source)?.bytes(offset..offset + 1)[..]
            {
                *byte = known;
            }
        }
        Ok(bytes)
    }

    /// Reads bytes of which some were never written.
    pub(super) fn read_uninitialised(&mut self, var: Var, object: u32, range: Range<u32>) -> Flow {
        let bytes = self.bytes(object, range.clone())?;
        if self.thread.depth == 0 && bytes.iter().all(|it| *it == Byte::Unset) {
            self.tie(object, range.clone())?;
        }
        let bytes = self.bytes(object, range.clone())?;
        if let Byte::Tied(source, offset) = bytes[0]
            && bytes
                .iter()
                .zip(offset..)
                .all(|(byte, at)| *byte == Byte::Tied(source, at))
        {
            self.set_undefined(var, source, offset);
            return Ok(());
        }
        let value = self.settle(object, range, self.proc().vars[var].ty, true)?;
        self.set(var, value);
        Ok(())
    }

    /// Chooses the bytes that have no value yet. `is_event` if the edge reads them.
    fn settle(&mut self, object: u32, range: Range<u32>, ty: Type, is_event: bool) -> Flow<Value> {
        let bytes = self.bytes(object, range.clone())?;
        let mut chosen = [0; 8];
        if !bytes.iter().all(|it| matches!(it, Byte::Known(_))) {
            if let Err(pause) = self.prepare_choice() {
                if is_event {
                    self.host.withdraw(self.ticket);
                }
                return Err(pause);
            }
            let declaration = self.host.block(object)?.declaration;
            let what = format!(
                "the uninitialised contents of {}",
                self.code.program.blocks[declaration].description()
            );
            let value = self.pick(ty, None, &what);
            if is_event {
                self.host.decide(self.ticket, value.bits());
            }
            chosen = ty.stored(value.bits() as u64).to_le_bytes();
        }
        for ((byte, chosen), at) in bytes.into_iter().zip(&mut chosen).zip(range) {
            let (block, offset) = match byte {
                Byte::Known(known) => {
                    *chosen = known;
                    continue;
                }
                Byte::Unset => (object, at),
                Byte::Tied(source, offset) => (source, offset),
            };
            self.host.block_mut(block)?.settle(offset, *chosen);
            self.host.decide_byte(block, offset, *chosen);
        }
        Ok(Value::Bits(ty.loaded(u64::from_le_bytes(chosen)) as i64))
    }

    fn set_undefined(&mut self, var: Var, source: u32, offset: u32) {
        self.set(var, Value::Bits(0));
        let (index, all) = (self.index_of(var), &mut self.thread.undefined);
        let undefined = Undefined {
            index,
            source,
            offset,
        };
        all.insert(all.partition_point(|it| it.index < index), undefined);
    }

    /// The source and the offset there, if the expression is a variable without a value yet.
    pub(super) fn source_of(&self, expr: &Expr) -> Option<(u32, u32)> {
        let Expr::Var(var) = expr else { return None };
        let index = self.index_of(*var);
        let found = self.thread.undefined.iter().find(|it| it.index == index)?;
        Some((found.source, found.offset))
    }

    /// Whether the two have one value, whatever is chosen.
    fn are_twins(&self, a: &Expr, b: &Expr) -> bool {
        match (a, b) {
            (Expr::Apply(op @ Op::To(_), from, a), Expr::Apply(other, other_from, b)) => {
                (op, from) == (other, other_from) && self.are_twins(&a[0], &b[0])
            }
            _ => self.source_of(a).is_some() && self.source_of(a) == self.source_of(b),
        }
    }

    pub(super) fn define_all_in(&mut self, expr: &Expr) -> Flow {
        match expr {
            Expr::Apply(Op::Eq | Op::Ne, Type::Int(_) | Type::Addr, both)
                if self.are_twins(&both[0], &both[1]) => {}
            Expr::Apply(_, _, operands) => {
                operands.iter().try_for_each(|it| self.define_all_in(it))?
            }
            &Expr::Var(var) if let Some((source, offset)) = self.source_of(expr) => {
                let ty = self.proc().vars[var].ty;
                let range = offset..offset + self.code.program.size_of(ty);
                let value = self.settle(source, range, ty, false)?;
                self.set(var, value);
            }
            _ => {}
        }
        Ok(())
    }

    /// Gives values to the variables that the edge does more than copy. Returns whether that has
    /// done the edge's work.
    pub(super) fn define_operands(&mut self, (id, loc): Site) -> Flow<bool> {
        let (proc, liveness) = (self.proc(), self.code.liveness(id));
        let base = self.index_of(Var::new(0));
        self.thread
            .undefined
            .retain(|it| it.index < base || liveness.is_live(loc, Var::from_u32(it.index - base)));
        match proc.locations[loc].edges.first().map(|it| &it.action) {
            Some(Action::Assign(copy, value))
                if let Some((source, offset)) = self.source_of(value) =>
            {
                self.set_undefined(*copy, source, offset);
                return Ok(true);
            }
            Some(Action::Memory(MemoryAction::Write(address, _, Expr::Var(_), Order::Plain))) => {
                self.define_all_in(address)?
            }
            Some(Action::Output(_)) => {}
            Some(action) => action
                .operands()
                .into_iter()
                .try_for_each(|it| self.define_all_in(it))?,
            None => proc
                .result
                .map_or(Ok(()), |var| self.define_all_in(&Expr::Var(var)))?,
        }
        Ok(false)
    }
}
