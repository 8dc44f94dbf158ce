//! Accesses to memory: whether they are valid, whether they race, and what they do.

use super::block::{Block, Contents, Mark, Touch};
use super::coarse::Transaction;
use super::code::{Sharing, Site};
use super::interaction::{Cell, Interaction};
use super::interpret::{Fault, Flow, Host, Interpreter, Stop, stop};
use super::object::Object;
use scoopc_ir::*;
use std::ops::Range;

const MAX_ALLOCATION: i64 = 1 << 30;
/// A new mark joins one of the last few if it can, so that a loop leaves few.
const RECENT_MARKS: usize = 16;

impl Touch {
    fn ends_life(self) -> bool {
        matches!(self, Touch::Free | Touch::Leave)
    }
}

impl<H: Host> Interpreter<'_, H> {
    /// Takes the thread's marks off their blocks, where they would be in its own way.
    pub(super) fn lift_marks(&mut self) -> Flow {
        for (object, mark) in &self.thread.marks {
            let marks = &mut self.host.block_mut(*object)?.marks;
            marks
                .binary_search(mark)
                .map(|index| marks.remove(index))
                .or_else(|_| stop(Stop::Nonsense))?;
        }
        Ok(())
    }

    pub(super) fn put_marks(&mut self) -> Flow {
        self.leave_traces()?;
        self.thread.marks.sort_by_key(|it| it.1);
        self.thread.marks.dedup();
        for &(object, mark) in &self.thread.marks {
            let marks = &mut self.host.block_mut(object)?.marks;
            marks.insert(marks.partition_point(|it| *it < mark), mark);
        }
        Ok(())
    }

    fn remember(&mut self, object: u32, new: Mark) {
        let mut recent = self.thread.marks.iter_mut().rev().take(RECENT_MARKS);
        let joins = |it: &&mut (u32, Mark)| {
            (it.0, it.1.site, it.1.touch) == (object, new.site, new.touch)
                && it.1.start <= new.end
                && new.start <= it.1.end
        };
        match recent.find(joins) {
            Some((_, old)) => {
                (old.start, old.end) = (old.start.min(new.start), old.end.max(new.end))
            }
            None => self.thread.marks.push((object, new)),
        }
    }

    /// The object and the bytes of an access that is valid, and meets no mark.
    #[inline]
    pub(super) fn reach(
        &mut self,
        address: &Value,
        size: i64,
        touch: Touch,
        site: Site,
        leaves_mark: bool,
    ) -> Flow<(u32, Range<u32>)> {
        let (machine, offset) = (self.machine, address.bits());
        let Some(object) = address.object() else {
            return self.fail(Kind::Memory);
        };
        let (sharing, is_atomic) = (machine.rules[site.0][site.1].0, self.thread.depth > 0);
        let block = self.host.block(object)?;
        let (length, is_alive) = (block.size(), block.is_alive);
        let is_inside = offset >= 0 && size >= 0 && size <= i64::from(length) - offset;
        let (start, end) = if is_inside && !touch.ends_life() {
            (offset as u32, (offset + size) as u32)
        } else {
            (0, u32::MAX)
        };
        let own = Mark {
            site,
            touch,
            start,
            end,
        };
        for other in block
            .marks
            .iter()
            .filter(|it| (is_inside || !is_alive) && own.conflicts(it))
        {
            let is_plain = leaves_mark || other.touch.ends_life();
            if machine.finds_races
                && leaves_mark
                && touch != Touch::Leave
                && other.touch != Touch::Leave
            {
                return stop(Stop::Fault(Fault::Violation(Kind::DataRace)));
            }
            let is_exposed = |site: Site| machine.rules[site.0][site.1].0 == Sharing::Exposed;
            if is_plain
                && !(is_exposed(other.site) && (is_exposed(site) || is_atomic || !leaves_mark))
            {
                return stop(Stop::Fault(Fault::Conflict([site, other.site])));
            }
        }
        if !block.traces.is_empty() {
            self.check_traces(object, own)?;
        }
        let is_read_only = self.code.is_read_only(object);
        if !(is_alive && is_inside) || is_read_only && touch != Touch::Read {
            return self.fail(Kind::Memory);
        }
        let is_watched =
            sharing == Sharing::Marked || sharing == Sharing::Exposed && machine.finds_races;
        if H::IS_DETACHED {
            if leaves_mark && !is_read_only {
                self.tell_access(Cell { object, start, end }, touch, site)?;
            }
        } else if is_watched && leaves_mark && !is_atomic && !is_read_only {
            self.guard_marked(object, touch)?;
            self.remember(object, own);
        } else if machine.guesses.is_some()
            && leaves_mark
            && !is_read_only
            && sharing != Sharing::Safe
        {
            self.guard_unmarked(object, touch)?;
        }
        self.has_written |= touch != Touch::Read;
        Ok((object, start..end))
    }

    pub(super) fn on_memory(&mut self, action: &MemoryAction, site: Site) -> Flow {
        if !action.order().is_atomic() || matches!(action, MemoryAction::Fence(_)) {
            return self.access(action, site);
        } else if H::IS_DETACHED && self.thread.depth == 0 {
            return self.on_detached_cell(action);
        }
        // Under sequential consistency it is an atomic region of its own.
        self.transaction = Transaction::Other;
        self.thread.marks.clear();
        self.thread.depth += 1;
        let result = self.access(action, site);
        self.thread.depth -= 1;
        result
    }

    fn access(&mut self, action: &MemoryAction, site: Site) -> Flow {
        let program = self.code.program;
        let word = program.size_of(Type::Addr);
        match action {
            MemoryAction::Read(var, address, _) => {
                let address = self.eval(address);
                self.read(*var, &address, site, !self.is_result_dead(site))?;
            }
            MemoryAction::Write(address, ty, value, _) => {
                let address = self.eval(address);
                self.write(&address, *ty, value, site)?;
            }
            MemoryAction::Update {
                old,
                op,
                address,
                operand,
                ..
            } => {
                let ty = self.proc().vars[*old].ty;
                let (address, operand) = (self.eval(address), self.frozen(operand));
                self.read(*old, &address, site, true)?;
                let new = op.result(ty, Expr::Var(*old), operand);
                self.require_value(&new)?;
                self.write(&address, ty, &new, site)?;
            }
            MemoryAction::CompareSwap {
                old,
                address,
                expected,
                new,
                ..
            } => {
                let ty = self.proc().vars[*old].ty;
                let (address, expected, new) =
                    (self.eval(address), self.frozen(expected), self.frozen(new));
                self.read(*old, &address, site, true)?;
                let is_expected = Expr::apply(Op::Eq, ty, [Expr::Var(*old), expected]);
                if self.require_value(&is_expected)?.is_true() {
                    self.write(&address, ty, &new, site)?;
                }
            }
            &MemoryAction::Fence(order) => self.tell(|| Interaction::Fence(order)),
            MemoryAction::Expose(var, address) => {
                let number = match self.eval(address) {
                    Value::Bits(bits) => {
                        Value::Bits(program.address_as_integer().loaded(bits as u64) as i64)
                    }
                    address => address,
                };
                self.thread.has_numeric_addresses |= number.object().is_some();
                self.set(*var, number);
            }
            MemoryAction::New {
                result,
                block,
                size,
                zeroed,
            } => {
                let size = self.eval(size).bits();
                if !(0..=MAX_ALLOCATION).contains(&size) {
                    return self.gap(&format!(
                        "an allocation of more than {} MiB",
                        MAX_ALLOCATION >> 20
                    ));
                }
                self.has_interacted |= H::IS_DETACHED;
                let object = self
                    .host
                    .add(Object::Block(Block::new(*block, size as u32, *zeroed)));
                if self.code.has_exits && program.blocks[*block].storage == Storage::Stack {
                    self.thread.stack_blocks.push(object);
                }
                self.set(*result, Value::Address { object, offset: 0 });
            }
            MemoryAction::Free(address) => match self.eval(address) {
                Value::Bits(0) => {}
                address => {
                    let object = self.block_to_free(&address, site)?;
                    self.end_life(object)?;
                }
            },
            MemoryAction::Leave(address) => self
                .eval(address)
                .object()
                .map_or(Ok(()), |object| self.drop_stack_block(object, site))?,
            MemoryAction::Size(var, address) => {
                let object = self.eval(address).object();
                object.inspect(|&object| self.tell(|| Interaction::Probe(object)));
                let size = match object.map(|it| self.host.block(it)).transpose()? {
                    Some(block) if program.blocks[block.declaration].storage != Storage::Heap => 0,
                    Some(block) if block.is_alive => block.size().into(),
                    Some(_) => -1,
                    None => 0,
                };
                self.set(*var, Value::Bits(size));
            }
            MemoryAction::ReadFile {
                result,
                path,
                position,
            } => {
                let word = program
                    .disk
                    .read(self.eval(path).chars(), self.eval(position).bits());
                self.set(*result, Value::Bits(word));
            }
            MemoryAction::Copy { size, .. } | MemoryAction::Fill { size, .. }
                if self.eval(size).bits() == 0 => {}
            MemoryAction::Copy { to, from, size } => {
                let (to, size) = (self.eval(to), self.eval(size).bits());
                let from = self.eval(from);
                let (source, range) = self.reach(&from, size, Touch::Read, site, true)?;
                self.tie(source, range.clone())?;
                let excerpt = self.host.block(source)?.excerpt(range, word);
                let (object, range) = self.reach(&to, size, Touch::Write, site, true)?;
                self.host.block_mut(object)?.paste(range, excerpt, word);
            }
            MemoryAction::Fill { to, byte, size } => {
                let (to, byte) = (self.eval(to), self.eval(byte).bits() as u8);
                let size = self.eval(size).bits();
                let (object, range) = self.reach(&to, size, Touch::Write, site, true)?;
                self.host.block_mut(object)?.fill(range, byte, word);
            }
        }
        Ok(())
    }

    /// The value that the expression has now, as a constant.
    pub(super) fn frozen(&mut self, expr: &Expr) -> Expr {
        Expr::Const(expr.ty(self.proc()), self.eval(expr))
    }

    #[inline]
    fn read(&mut self, var: Var, address: &Value, site: Site, is_needed: bool) -> Flow {
        let (program, ty) = (self.code.program, self.proc().vars[var].ty);
        let (object, range) =
            self.reach(address, program.size_of(ty).into(), Touch::Read, site, true)?;
        self.read_bytes(var, object, range.clone(), is_needed)?;
        self.consume(object, range, site)
    }

    #[inline]
    pub(super) fn read_bytes(
        &mut self,
        var: Var,
        object: u32,
        range: Range<u32>,
        is_needed: bool,
    ) -> Flow {
        let (program, ty) = (self.code.program, self.proc().vars[var].ty);
        let value =
            match self
                .host
                .block(object)?
                .read(range.clone(), ty, program.size_of(Type::Addr))
            {
                Contents::Value(value) => value,
                _ if !is_needed => Value::zero(ty),
                Contents::Opaque => return self.gap(
                    "a read of part of a pointer, which depends on where an object lies in memory",
                ),
                Contents::Stale(consumer) => return self.read_stale(consumer),
                Contents::Unset => return self.read_uninitialised(var, object, range),
            };
        self.thread.has_numeric_addresses |= ty != Type::Addr && value.object().is_some();
        self.set(var, value);
        Ok(())
    }

    #[inline]
    fn write(&mut self, address: &Value, ty: Type, value: &Expr, site: Site) -> Flow {
        let (program, source, value) = (self.code.program, self.source_of(value), self.eval(value));
        let (object, range) = self.reach(
            address,
            program.size_of(ty).into(),
            Touch::Write,
            site,
            true,
        )?;
        let word = program.size_of(Type::Addr);
        let block = self.host.block_mut(object)?;
        match source {
            Some(source) => block.write_tied(range, source, word),
            None => block.write(range, ty, &value, word),
        }
        Ok(())
    }

    /// The value of an expression over what the edge has just read.
    pub(super) fn require_value(&mut self, expr: &Expr) -> Flow<Value> {
        self.define_all_in(expr)?;
        self.exact(expr)
    }

    fn is_result_dead(&self, (proc, loc): Site) -> bool {
        let edge = &self.code.program.procs[proc].locations[loc].edges[0];
        edge.action
            .defined()
            .is_none_or(|var| !self.code.liveness(proc).is_live(edge.target, var))
    }

    fn block_to_free(&mut self, address: &Value, site: Site) -> Flow<u32> {
        if let Some(object) = address.object() {
            let declaration = self.host.block(object)?.declaration;
            if self.code.program.blocks[declaration].storage != Storage::Heap || address.bits() != 0
            {
                return self.fail(Kind::Memory);
            }
        }
        Ok(self.reach(address, 0, Touch::Free, site, true)?.0)
    }

    fn end_life(&mut self, object: u32) -> Flow {
        if !self.host.block(object)?.waiters.is_empty() {
            return self.fail(Kind::Memory);
        }
        self.host.block_mut(object)?.kill();
        Ok(())
    }

    pub(super) fn drop_stack_block(&mut self, object: u32, site: Site) -> Flow {
        if self.host.block(object)?.is_alive {
            self.reach(
                &Value::Address { object, offset: 0 },
                0,
                Touch::Leave,
                site,
                true,
            )?;
            self.end_life(object)?;
        }
        self.thread.stack_blocks.retain(|&it| it != object);
        Ok(())
    }
}
