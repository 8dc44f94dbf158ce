//! Memory that all threads share: blocks of bytes, reached by addresses.
//!
//! A value of [`Type::Addr`] is a plain number, of which 0 is the null pointer, or a block and an
//! offset in bytes. An access outside a living block is a violation of [`crate::Kind::Memory`].
//! Integers are stored with the low byte first.
//!
//! An integer as wide as an address may stand for one: the result of [`MemoryAction::Expose`], an
//! address that is read as an integer, and what is computed from those. Its number depends on the
//! *layout*, the places that blocks have in a run. A proof must hold for every layout.

use crate::{BlockId, Expr, Order, Type, UpdateOp, Value, Var};
use smallvec::{SmallVec, smallvec};
use std::sync::Arc;

/// A variable with an address, or a place in the program that allocates.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub name: String,
    pub storage: Storage,
    pub shape: Arc<Shape>,
    /// In every layout it starts at a multiple of this, a power of two.
    pub alignment: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Storage {
    /// Lives from start to end. Its address is a constant: see [`BlockId::address`]. A function
    /// whose address is taken is one of size 0.
    Static {
        size: u32,
        read_only: bool,
        /// Values at ascending offsets. The rest is zero.
        initial: Vec<(u32, Type, Value)>,
    },
    Stack,
    Heap,
}

/// The parts of a block, so that reports can name them.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Plain,
    /// Elements of this many bytes, at least 1.
    Array(u32, Arc<Shape>),
    /// Members at ascending offsets. One without a name lends its parts to the whole.
    Record(Vec<(u32, String, Arc<Shape>)>),
}

impl Shape {
    /// What follows a variable's name to name the part at `offset`, such as `[2].next`.
    pub fn path(&self, offset: u32) -> String {
        match self {
            Shape::Plain if offset == 0 => String::new(),
            Shape::Plain => format!("+{offset}"),
            Shape::Array(stride, element) => {
                format!("[{}]{}", offset / stride, element.path(offset % stride))
            }
            Shape::Record(members) => match members.iter().rfind(|member| member.0 <= offset) {
                Some((start, name, shape)) => {
                    let dot = if name.is_empty() { "" } else { "." };
                    format!("{dot}{name}{}", shape.path(offset - start))
                }
                None => Shape::Plain.path(offset),
            },
        }
    }
}

impl Block {
    /// As a noun phrase.
    pub fn description(&self) -> String {
        match self.storage {
            Storage::Heap => format!("a block from `{}`", self.name),
            _ => format!("`{}`", self.name),
        }
    }
}

impl BlockId {
    /// An address in a static block.
    pub fn address(self, offset: i64) -> Value {
        Value::Address {
            object: self.as_u32(),
            offset,
        }
    }
}

/// Sizes are of type `i64`, and count bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MemoryAction {
    /// Reads a value of the variable's type. Bytes that were never written hold any value.
    Read(Var, Expr, Order),
    /// Writes at the first operand the value of the second, which has the given type.
    Write(Expr, Type, Expr, Order),
    /// Reads a value of the variable's type and writes a new one, in one atomic step.
    Update {
        old: Var,
        op: UpdateOp,
        address: Expr,
        operand: Expr,
        order: Order,
    },
    /// Reads an integer or an address of the variable's type, and in the same atomic step writes
    /// `new` if it has found `expected`.
    CompareSwap {
        old: Var,
        address: Expr,
        expected: Expr,
        new: Expr,
        success: Order,
        failure: Order,
    },
    Fence(Order),
    /// Gives an address as an unsigned integer of the same width.
    Expose(Var, Expr),
    /// Makes a block on the stack or the heap. It never fails.
    New {
        result: Var,
        block: BlockId,
        size: Expr,
        zeroed: bool,
    },
    /// Ends the life of the heap block that starts at the address, unless that is null. It
    /// races as a write of every byte.
    Free(Expr),
    /// Ends the life of a stack block, unless the address is null.
    Leave(Expr),
    /// The size of the heap block that the address is in: -1 once that is freed, and 0 without one.
    Size(Var, Expr),
    /// Gives an `i64` about the [file](crate::Disk) whose path is a text: its 8 bytes at an `i64`
    /// position, or at -1, -2 and -3 its mode, its size and its time. Without a file it gives 0, and
    /// -1 if the program may not know.
    ReadFile {
        result: Var,
        path: Expr,
        position: Expr,
    },
    /// Copies bytes, with the addresses among them. The ranges may overlap.
    Copy {
        to: Expr,
        from: Expr,
        size: Expr,
    },
    /// Sets bytes to a `u8`.
    Fill {
        to: Expr,
        byte: Expr,
        size: Expr,
    },
}

macro_rules! operands {
    ($action:expr) => {{
        use MemoryAction::*;
        match $action {
            Fence(_) => smallvec![],
            Read(_, a, _) | Free(a) | Leave(a) | Size(_, a) | Expose(_, a) => smallvec![a],
            New { size, .. } => smallvec![size],
            Write(a, _, b, _) => smallvec![a, b],
            ReadFile { path, position, .. } => smallvec![path, position],
            Update {
                address, operand, ..
            } => smallvec![address, operand],
            CompareSwap {
                address,
                expected,
                new,
                ..
            } => smallvec![address, expected, new],
            Copy { to, from: b, size } | Fill { to, byte: b, size } => smallvec![to, b, size],
        }
    }};
}

impl MemoryAction {
    /// For a compare-and-swap, the order on success.
    pub fn order(&self) -> Order {
        use MemoryAction::*;
        match *self {
            Read(.., order) | Write(.., order) | Update { order, .. } | Fence(order) => order,
            CompareSwap { success, .. } => success,
            _ => Order::Plain,
        }
    }

    pub fn is_weak_access(&self) -> bool {
        let is_weak = |order: Order| order.is_atomic() && order != Order::SeqCst;
        match *self {
            MemoryAction::Fence(_) => false,
            MemoryAction::CompareSwap {
                success, failure, ..
            } => is_weak(success) || is_weak(failure),
            _ => is_weak(self.order()),
        }
    }

    pub fn defined(&self) -> Option<Var> {
        use MemoryAction::*;
        match self {
            Read(result, ..) | Size(result, _) | Expose(result, _) | New { result, .. } => {
                Some(*result)
            }
            ReadFile { result, .. } => Some(*result),
            Update { old, .. } | CompareSwap { old, .. } => Some(*old),
            _ => None,
        }
    }

    pub(crate) fn defined_mut(&mut self) -> Option<&mut Var> {
        use MemoryAction::*;
        match self {
            Read(result, ..) | Size(result, _) | Expose(result, _) | New { result, .. } => {
                Some(result)
            }
            ReadFile { result, .. } => Some(result),
            Update { old, .. } | CompareSwap { old, .. } => Some(old),
            _ => None,
        }
    }

    pub(crate) fn operands(&self) -> SmallVec<[&Expr; 4]> {
        operands!(self)
    }

    pub(crate) fn operands_mut(&mut self) -> SmallVec<[&mut Expr; 4]> {
        operands!(self)
    }
}
