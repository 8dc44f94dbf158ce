//! Prints and parses blocks, and the actions on memory and threads.

use super::cursor::{Cursor, Parsed};
use super::print_action::list;
use super::spelling;
use crate::{
    Action, Block, Expr, LockMode, MemoryAction, Order, Proc, Shape, Storage, ThreadAction,
    UpdateOp, Var,
};
use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

const MAX_SHAPE_NESTING: usize = 500;
const MODES: [(&str, LockMode); 2] = [
    ("exclusive", LockMode::Exclusive),
    ("shared", LockMode::Shared),
];

const ORDERS: [(&str, Order); 5] = [
    ("relaxed", Order::Relaxed),
    ("acquire", Order::Acquire),
    ("release", Order::Release),
    ("acq_rel", Order::AcqRel),
    ("seq_cst", Order::SeqCst),
];
const UPDATES: [(&str, UpdateOp); 9] = [
    ("exchange", UpdateOp::Exchange),
    ("add", UpdateOp::Add),
    ("sub", UpdateOp::Sub),
    ("and", UpdateOp::And),
    ("or", UpdateOp::Or),
    ("xor", UpdateOp::Xor),
    ("nand", UpdateOp::Nand),
    ("min", UpdateOp::Min),
    ("max", UpdateOp::Max),
];

impl Display for MemoryAction {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read(..) => f.write_str("read"),
            Self::Write(..) => f.write_str("write"),
            Self::Update { op, .. } => write!(f, "update {}", spelling(&UPDATES, *op)),
            Self::CompareSwap { .. } => f.write_str("compare_swap"),
            Self::Fence(_) => f.write_str("fence"),
            Self::Expose(..) => f.write_str("expose"),
            Self::New {
                block,
                zeroed: false,
                ..
            } => write!(f, "allocate {block}"),
            Self::New {
                block,
                zeroed: true,
                ..
            } => write!(f, "allocate {block} zeroed"),
            Self::Free(_) => f.write_str("free"),
            Self::Leave(_) => f.write_str("leave"),
            Self::Size(..) => f.write_str("size"),
            Self::ReadFile { .. } => f.write_str("read_file"),
            Self::Copy { .. } => f.write_str("copy"),
            Self::Fill { .. } => f.write_str("fill"),
        }?;
        if self.order().is_atomic() {
            write!(f, " {}", spelling(&ORDERS, self.order()))?;
        }
        if let Self::CompareSwap { failure, .. } = self {
            write!(f, " {}", spelling(&ORDERS, *failure))?;
        }
        write!(f, "{}", list(self.operands().iter()))
    }
}

impl Display for Order {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(
            ORDERS
                .iter()
                .find(|(_, order)| order == self)
                .map_or("plain", |(name, _)| name),
        )
    }
}

impl Display for ThreadAction {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Spawn { proc, .. } => write!(f, "spawn {proc}"),
            Self::Join { .. } => f.write_str("join"),
            Self::JoinAny(proc) => write!(f, "join_any {proc}"),
            Self::Current(_) => f.write_str("current"),
            Self::Exit(_) => f.write_str("exit"),
            Self::Begin => f.write_str("begin"),
            Self::End => f.write_str("end"),
            Self::Await(_) => f.write_str("await"),
            Self::Lock(_, mode) => write!(f, "lock {}", spelling(&MODES, *mode)),
            Self::TryLock(_, _, mode) => write!(f, "try_lock {}", spelling(&MODES, *mode)),
            Self::Unlock(_) => f.write_str("unlock"),
            Self::Holds(..) => f.write_str("holds"),
            Self::Enlist(_) => f.write_str("enlist"),
            Self::Park(_) => f.write_str("park"),
            Self::Withdraw(_) => f.write_str("withdraw"),
            Self::Retire(_) => f.write_str("retire"),
            Self::Meet { .. } => f.write_str("meet"),
            Self::Progress => f.write_str("progress"),
            Self::Notify { all: false, .. } => f.write_str("notify"),
            Self::Notify { all: true, .. } => f.write_str("notify_all"),
        }?;
        write!(f, "{}", list(self.operands().iter()))
    }
}

impl Display for Shape {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Shape::Plain => f.write_str("plain"),
            Shape::Array(stride, element) => write!(f, "array {stride} {element}"),
            Shape::Record(members) => {
                let members = members.iter();
                let members = members.map(|(at, name, shape)| format!("{at}: {name:?} {shape}"));
                write!(f, "record {}", list(members))
            }
        }
    }
}

/// What follows the block's id.
impl Display for Block {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} ", self.name)?;
        match &self.storage {
            Storage::Stack => f.write_str("stack"),
            Storage::Heap => f.write_str("heap"),
            Storage::Static {
                size,
                read_only,
                initial,
            } => {
                let word = if *read_only { "constant" } else { "static" };
                let values = initial.iter();
                let values = values
                    .map(|(at, ty, value)| format!("{at}: {}", Expr::Const(*ty, value.clone())));
                write!(f, "{word} {size} {}", list(values))
            }
        }?;
        if self.alignment > 1 {
            write!(f, " align {}", self.alignment)?;
        }
        match *self.shape {
            Shape::Plain => Ok(()),
            _ => write!(f, " as {}", self.shape),
        }
    }
}

impl Cursor<'_> {
    pub fn block(&mut self, name: String) -> Parsed<Block> {
        let storage =
            if let Some(read_only) = self.eat_one_of(&[("static", false), ("constant", true)]) {
                let no_variables = Proc::new(String::new());
                Storage::Static {
                    read_only,
                    size: self.word("a size in bytes")?,
                    initial: self.list(|cursor| {
                        match (cursor.offset()?, cursor.expr(&no_variables)?) {
                            (at, Expr::Const(ty, value)) => Ok((at, ty, value)),
                            _ => cursor.error("an initial value is a constant"),
                        }
                    })?,
                }
            } else if self.eat("stack") {
                Storage::Stack
            } else if self.eat("heap") {
                Storage::Heap
            } else {
                return self.expected("`static`, `constant`, `stack` or `heap`");
            };
        let alignment = self.after("align", |cursor| cursor.word("an alignment"))?;
        let shape = self.after("as", |cursor| cursor.shape(0))?;
        Ok(Block {
            name,
            storage,
            shape: shape.unwrap_or(Arc::new(Shape::Plain)),
            alignment: alignment.unwrap_or(1),
        })
    }

    fn offset(&mut self) -> Parsed<u32> {
        let offset = self.word("an offset")?;
        self.expect(":").map(|()| offset)
    }

    fn shape(&mut self, depth: usize) -> Parsed<Arc<Shape>> {
        if depth > MAX_SHAPE_NESTING {
            return self.error(format!("shapes nest at most {MAX_SHAPE_NESTING} deep"));
        }
        Ok(Arc::new(if self.eat("array") {
            let stride: std::num::NonZeroU32 = self.word("a size above 0")?;
            Shape::Array(stride.get(), self.shape(depth + 1)?)
        } else if self.eat("record") {
            Shape::Record(self.list(|cursor| {
                Ok((cursor.offset()?, cursor.string()?, cursor.shape(depth + 1)?))
            })?)
        } else {
            self.expect("plain").map(|()| Shape::Plain)?
        }))
    }

    fn operands<const N: usize>(&mut self, proc: &Proc) -> Parsed<[Expr; N]> {
        let operands = self.list(|cursor| cursor.expr(proc))?;
        operands
            .try_into()
            .or_else(|_| self.expected(format_args!("{N} operands before this")))
    }

    fn operand(&mut self, proc: &Proc) -> Parsed<Expr> {
        self.operands(proc).map(|[operand]| operand)
    }

    fn mode(&mut self) -> LockMode {
        self.eat_one_of(&MODES).unwrap_or(LockMode::Exclusive)
    }

    fn order(&mut self) -> Order {
        self.eat_one_of(&ORDERS).unwrap_or(Order::Plain)
    }

    fn update(&mut self, proc: &Proc, old: Var) -> Parsed<MemoryAction> {
        let Some(op) = self.eat_one_of(&UPDATES) else {
            return self.expected("an operator such as `exchange` or `add`");
        };
        let (order, [address, operand]) = (self.order(), self.operands(proc)?);
        Ok(MemoryAction::Update {
            old,
            op,
            address,
            operand,
            order,
        })
    }

    fn compare_swap(&mut self, proc: &Proc, old: Var) -> Parsed<MemoryAction> {
        let (success, failure) = (self.order(), self.order());
        let [address, expected, new] = self.operands(proc)?;
        Ok(MemoryAction::CompareSwap {
            old,
            address,
            expected,
            new,
            success,
            failure,
        })
    }

    /// Reads an action on memory or threads, if one comes next.
    pub fn eat_shared_action(
        &mut self,
        proc: &Proc,
        result: Option<Var>,
    ) -> Parsed<Option<Action>> {
        use {MemoryAction::*, ThreadAction::*};
        let mut eat = |word| self.eat(word);
        Ok(Some(match result {
            _ if eat("spawn") => Action::Thread(Spawn {
                result,
                proc: self.id()?,
                args: self.list(|cursor| cursor.expr(proc))?,
            }),
            _ if eat("join") => Action::Thread(Join {
                result,
                thread: self.operand(proc)?,
            }),
            Some(var) if eat("read") => {
                let order = self.order();
                Action::Memory(Read(var, self.operand(proc)?, order))
            }
            Some(old) if eat("update") => Action::Memory(self.update(proc, old)?),
            Some(old) if eat("compare_swap") => Action::Memory(self.compare_swap(proc, old)?),
            Some(var) if eat("expose") => Action::Memory(Expose(var, self.operand(proc)?)),
            Some(var) if eat("size") => Action::Memory(Size(var, self.operand(proc)?)),
            Some(result) if eat("read_file") => {
                let [path, position] = self.operands(proc)?;
                Action::Memory(ReadFile {
                    result,
                    path,
                    position,
                })
            }
            Some(result) if eat("allocate") => Action::Memory(New {
                result,
                block: self.id()?,
                zeroed: self.eat("zeroed"),
                size: self.operand(proc)?,
            }),
            Some(var) if eat("current") => {
                Action::Thread(self.operands(proc).map(|[]| Current(var))?)
            }
            Some(var) if eat("holds") => Action::Thread(Holds(var, self.operand(proc)?)),
            Some(var) if eat("try_lock") => {
                let mode = self.mode();
                Action::Thread(TryLock(var, self.operand(proc)?, mode))
            }
            Some(_) => return Ok(None),
            None if eat("write") => {
                let (order, [address, value]) = (self.order(), self.operands(proc)?);
                Action::Memory(Write(address, value.ty(proc), value, order))
            }
            None if eat("fence") => {
                let order = self.order();
                Action::Memory(self.operands(proc).map(|[]| Fence(order))?)
            }
            None if eat("free") => Action::Memory(Free(self.operand(proc)?)),
            None if eat("leave") => Action::Memory(Leave(self.operand(proc)?)),
            None if eat("copy") => {
                Action::Memory(self.operands(proc).map(|[to, from, size]| Copy {
                    to,
                    from,
                    size,
                })?)
            }
            None if eat("fill") => {
                Action::Memory(self.operands(proc).map(|[to, byte, size]| Fill {
                    to,
                    byte,
                    size,
                })?)
            }
            None if eat("join_any") => {
                let spawned = self.id()?;
                Action::Thread(self.operands(proc).map(|[]| JoinAny(spawned))?)
            }
            None if eat("exit") => Action::Thread(Exit(self.operand(proc)?)),
            None if eat("begin") => Action::Thread(self.operands(proc).map(|[]| Begin)?),
            None if eat("end") => Action::Thread(self.operands(proc).map(|[]| End)?),
            None if eat("await") => Action::Thread(Await(self.operand(proc)?)),
            None if eat("lock") => {
                let mode = self.mode();
                Action::Thread(Lock(self.operand(proc)?, mode))
            }
            None if eat("unlock") => Action::Thread(Unlock(self.operand(proc)?)),
            None if eat("enlist") => Action::Thread(Enlist(self.operand(proc)?)),
            None if eat("park") => Action::Thread(Park(self.operand(proc)?)),
            None if eat("withdraw") => Action::Thread(Withdraw(self.operand(proc)?)),
            None if eat("retire") => Action::Thread(Retire(self.operand(proc)?)),
            None if eat("meet") => Action::Thread(
                self.operands(proc)
                    .map(|[barrier, count]| Meet { barrier, count })?,
            ),
            None if eat("progress") => Action::Thread(self.operands(proc).map(|[]| Progress)?),
            None if eat("notify") => Action::Thread(Notify {
                condition: self.operand(proc)?,
                all: false,
            }),
            None if eat("notify_all") => Action::Thread(Notify {
                condition: self.operand(proc)?,
                all: true,
            }),
            None => return Ok(None),
        }))
    }
}
