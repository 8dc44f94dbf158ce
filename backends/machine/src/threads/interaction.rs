//! What a step does that other threads can notice, for a host that keeps atomic locations and the
//! order between threads itself.

use super::block::Touch;
use super::code::{Sharing, Site};
use super::interpret::{Flow, Host, Interpreter, Stop, stop};
use super::object::{Object, Phase};
use scoopc_ir::*;
use std::ops::Range;

/// Some bytes of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cell {
    pub object: u32,
    pub start: u32,
    pub end: u32,
}

impl Cell {
    #[inline]
    pub fn overlaps(self, other: Cell) -> bool {
        self.object == other.object && self.start < other.end && other.start < self.end
    }

    pub(super) fn range(self) -> Range<u32> {
        self.start..self.end
    }

    /// The type that holds its bytes, whatever they mean.
    pub(super) fn raw_type(self) -> Type {
        Type::int(8 * (self.end - self.start) as u8, false)
    }

    fn lock(object: u32, offset: u32) -> Cell {
        Cell {
            object,
            start: offset,
            end: offset + 1,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum PlainKind {
    Read,
    Write,
    /// The end of a block's life.
    End,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LockUse {
    Take(LockMode),
    Try(Option<LockMode>),
    Release(LockMode),
    /// It waits for the lock, looks at its holders, or uses a condition variable. That orders nothing.
    Look,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Interaction {
    /// It `may_race` unless an analysis has shown otherwise.
    Plain {
        cell: Cell,
        kind: PlainKind,
        may_race: bool,
    },
    /// It reads, writes, or does both at once.
    Atomic {
        cell: Cell,
        order: Order,
        reads: bool,
        written: Option<Value>,
    },
    /// An access in an atomic region, to the latest value.
    InRegion {
        cell: Cell,
        order: Order,
        writes: bool,
    },
    BeginRegion,
    EndRegion,
    Fence(Order),
    Lock(Cell, LockUse),
    /// It asks whether the block is alive.
    Probe(u32),
    /// With the thread's object.
    Spawn(u32),
    Join(u32),
}

impl<H: Host> Interpreter<'_, H> {
    #[inline]
    pub(super) fn tell(&mut self, interaction: impl FnOnce() -> Interaction) {
        if H::IS_DETACHED {
            self.has_interacted = true;
            self.host.tell(interaction());
        }
    }

    pub(super) fn tell_lock(&mut self, (object, offset): (u32, u32), how: LockUse) {
        self.tell(|| Interaction::Lock(Cell::lock(object, offset), how));
    }

    /// An access that the block itself serves.
    pub(super) fn tell_access(&mut self, cell: Cell, touch: Touch, (proc, loc): Site) -> Flow {
        if let Some((own, value)) = self.atomic_write.take_if(|(own, _)| own.overlaps(cell)) {
            let word = self.code.program.size_of(Type::Addr);
            self.host
                .block_mut(own.object)?
                .write(own.range(), own.raw_type(), &value, word);
        }
        let kind = match touch {
            Touch::Read => PlainKind::Read,
            Touch::Write => PlainKind::Write,
            Touch::Free | Touch::Leave => PlainKind::End,
        };
        let may_race = self.machine.rules[proc][loc].0 != Sharing::Safe;
        let order = match self.code.program.procs[proc].action(loc) {
            Action::Memory(action) => action.order(),
            _ => Order::Plain,
        };
        match self.thread.depth > 0 && kind != PlainKind::End {
            true => self.tell(|| Interaction::InRegion {
                cell,
                order,
                writes: kind == PlainKind::Write,
            }),
            false => self.tell(|| Interaction::Plain {
                cell,
                kind,
                may_race,
            }),
        }
        Ok(())
    }

    /// An atomic access whose value the host gives or takes. The block keeps its old bytes.
    pub(super) fn on_detached_cell(&mut self, action: &MemoryAction) -> Flow {
        use MemoryAction::*;
        let (address, result, ty) = match action {
            Write(address, ty, ..) => (address, None, *ty),
            Read(old, address, _)
            | Update { old, address, .. }
            | CompareSwap { old, address, .. } => (address, Some(*old), self.proc().vars[*old].ty),
            _ => unreachable!("no other access has an order"),
        };
        let (address, size) = (self.eval(address), self.code.program.size_of(ty));
        let Some(object) = address.object() else {
            return self.fail(Kind::Memory);
        };
        let last = i64::from(self.host.living_size(object)?) - i64::from(size);
        if !(0..=last).contains(&address.bits())
            || self.code.is_read_only(object) && !matches!(action, Read(..))
        {
            return self.fail(Kind::Memory);
        }
        let start = address.bits() as u32;
        let cell = Cell {
            object,
            start,
            end: start + size,
        };
        let operands = match action {
            Update { operand, .. } => vec![self.frozen(operand)],
            CompareSwap { expected, new, .. } => vec![self.frozen(expected), self.frozen(new)],
            _ => Vec::new(),
        };
        let read = |order| Interaction::Atomic {
            cell,
            order,
            reads: true,
            written: None,
        };
        if let Some(var) = result {
            match self.host.load(cell)? {
                Some(Value::Bits(bytes)) => {
                    self.set(var, Value::Bits(ty.loaded(bytes as u64) as i64))
                }
                Some(address) => {
                    self.thread.has_numeric_addresses |= ty != Type::Addr;
                    self.set(var, address);
                }
                None => self.read_bytes(var, object, cell.range(), true)?,
            }
        }
        let new = match (action, &operands[..]) {
            (Write(_, _, value, _), _) => self.eval(value),
            (Update { old, op, .. }, [operand]) => {
                self.require_value(&op.result(ty, Expr::Var(*old), operand.clone()))?
            }
            (&CompareSwap { old, failure, .. }, [expected, new]) => {
                if !self
                    .require_value(&Expr::apply(Op::Eq, ty, [Expr::Var(old), expected.clone()]))?
                    .is_true()
                {
                    self.tell(|| read(failure));
                    return Ok(());
                }
                self.eval(new)
            }
            _ => {
                self.tell(|| read(action.order()));
                return Ok(());
            }
        };
        let new = match new {
            Value::Bits(bits) => Value::Bits(cell.raw_type().loaded(ty.stored(bits as u64)) as i64),
            address => address,
        };
        self.atomic_write = Some((cell, new.clone()));
        self.tell(|| Interaction::Atomic {
            cell,
            order: action.order(),
            reads: result.is_some(),
            written: Some(new),
        });
        Ok(())
    }

    /// A join, where a thread that has ended keeps its own result.
    pub(super) fn join_detached(&mut self, name: usize) -> Flow<Value> {
        let Some(object) = self.host.thread_named(name) else {
            return self.fail(Kind::Memory);
        };
        let result = match self.host.get(object)? {
            _ if object == self.me => return stop(Stop::Blocked(Vec::new())),
            Object::Thread(thread) if thread.phase == Phase::Ended => thread.globals[0].clone(),
            Object::Thread(_) => return self.wait_for(vec![object]),
            _ => return self.fail(Kind::Memory),
        };
        *self.host.get_mut(object)? = Object::Root;
        self.tell(|| Interaction::Join(object));
        Ok(result)
    }
}
