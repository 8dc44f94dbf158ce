//! What an edge does.
//!
//! Every object belongs to a region. Code runs in one region at a time, the *current* one, and
//! loads and stores only there. A processor keeps a stack of *reservations*, each a set of
//! regions; a region is *controlled* if it is the processor's own or in one of those sets.

use crate::{
    CheckId, ClassId, Expr, FieldId, GlobalId, InputId, MemoryAction, MethodId, ProcId,
    ThreadAction, Var,
};
use smallvec::{SmallVec, smallvec};

/// A cell of memory in the current region. The front end checks for null and bounds first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// The object is of exactly the field's class.
    Field(Expr, FieldId),
    /// An array of the given class, and an `i32` index counted from 0.
    Element(Expr, ClassId, Expr),
    /// The `i32` length of an array. It cannot be stored to.
    Length(Expr),
    Global(GlobalId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Direct(ProcId),
    /// Dispatches on the class of the first argument, which is not null.
    Method(MethodId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallKind {
    /// Runs at once in the current region.
    Local,
    /// Runs in the controlled region of its first argument, asynchronously unless the run-time
    /// rules (same region, passive region, callback, lock passing) say otherwise.
    Command,
    /// Runs in the controlled region of its first argument, and the caller waits.
    Query,
    /// Runs at once in the region of its first argument, controlled or not. The procedure only
    /// makes objects and fills them, so it disturbs nothing that runs there.
    Plant,
}

/// Where a new object goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Placement {
    Here,
    /// In a new region with a processor. Pushes a reservation of that region.
    Active,
    /// In a new region without a processor. Pushes a reservation of that region.
    Passive,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Skip,
    /// One side of a branch: see [`crate::Location::edges`].
    Assume(Expr),
    Assign(Var, Expr),
    /// Takes any value of the input. Without a variable, the value is known not to matter.
    Havoc(Option<Var>, InputId),
    Load(Var, Place),
    Store(Place, Expr),
    /// Makes an object of zeroes. An array, and nothing else, has an `i32` length of at least 0.
    Allocate {
        result: Var,
        class: ClassId,
        length: Option<Expr>,
        placement: Placement,
    },
    Call {
        result: Option<Var>,
        callee: Callee,
        args: Vec<Expr>,
        kind: CallKind,
    },
    /// If the condition is false: a violation where the check's kind is asked for, and an
    /// exception otherwise.
    Check(Expr, CheckId),
    /// Pushes one reservation of the regions of these objects, taken together. Nulls and
    /// controlled regions are left out, so the reservation may be empty.
    Reserve(Vec<Expr>),
    /// Pops the innermost reservation, which this procedure pushed.
    Release,
    /// A precondition was false. If one of these objects is in a region of the innermost
    /// reservation, pops it and sleeps until another client has used one of its regions; the
    /// edge leads back to the `Reserve`. Otherwise the check fails.
    Wait(Vec<Expr>, CheckId),
    /// Raises an exception, or passes one on at the end of a handler. The target is not reached.
    Raise,
    /// Ends the whole program with an `i32` status. The target is not reached.
    Halt(Expr),
    /// Writes a text to the console.
    Output(Expr),
    /// Lets `i64` nanoseconds of virtual time pass. In an atomic region no other thread runs
    /// meanwhile. It orders nothing in a proof.
    Sleep(Expr),
    /// Stands for a construct without semantics here, so that no proof passes over it. The
    /// target is not reached.
    Unsupported(String),
    Memory(MemoryAction),
    Thread(ThreadAction),
}

/// The body of both [`Action::operands`] and [`Action::operands_mut`].
macro_rules! operands {
    ($action:expr, $same:ident) => {
        match $action {
            Action::Assume(a)
            | Action::Assign(_, a)
            | Action::Load(_, Place::Field(a, _) | Place::Length(a))
            | Action::Store(Place::Global(_), a)
            | Action::Allocate {
                length: Some(a), ..
            }
            | Action::Check(a, _)
            | Action::Halt(a)
            | Action::Output(a)
            | Action::Sleep(a) => smallvec![a],
            Action::Load(_, Place::Element(a, _, b))
            | Action::Store(Place::Field(a, _) | Place::Length(a), b) => smallvec![a, b],
            Action::Store(Place::Element(a, _, b), c) => smallvec![a, b, c],
            Action::Call { args: all, .. } | Action::Reserve(all) | Action::Wait(all, _) => {
                SmallVec::from_iter(all)
            }
            Action::Memory(action) => action.$same(),
            Action::Thread(action) => action.$same(),
            Action::Skip
            | Action::Havoc(..)
            | Action::Load(_, Place::Global(_))
            | Action::Allocate { length: None, .. }
            | Action::Release
            | Action::Raise
            | Action::Unsupported(_) => smallvec![],
        }
    };
}

impl Action {
    /// The variable that the action assigns.
    pub fn defined(&self) -> Option<Var> {
        match self {
            Action::Assign(var, _) | Action::Load(var, _) => Some(*var),
            Action::Allocate { result, .. } => Some(*result),
            Action::Havoc(result, _) | Action::Call { result, .. } => *result,
            Action::Memory(action) => action.defined(),
            Action::Thread(action) => action.defined(),
            _ => None,
        }
    }

    pub fn defined_mut(&mut self) -> Option<&mut Var> {
        match self {
            Action::Assign(var, _) | Action::Load(var, _) => Some(var),
            Action::Allocate { result, .. } => Some(result),
            Action::Havoc(result, _) | Action::Call { result, .. } => result.as_mut(),
            Action::Memory(action) => action.defined_mut(),
            Action::Thread(action) => action.defined_mut(),
            _ => None,
        }
    }

    /// Can control go on to the edge's target?
    pub fn continues(&self) -> bool {
        !matches!(
            self,
            Action::Raise
                | Action::Halt(_)
                | Action::Unsupported(_)
                | Action::Thread(ThreadAction::Exit(_))
        )
    }

    /// Can control go to the location's handler instead?
    pub fn may_raise(&self) -> bool {
        matches!(
            self,
            Action::Call { .. } | Action::Check(..) | Action::Wait(..) | Action::Raise
        )
    }

    /// The expressions that the action evaluates.
    pub fn operands(&self) -> SmallVec<[&Expr; 4]> {
        operands!(self, operands)
    }

    pub fn operands_mut(&mut self) -> SmallVec<[&mut Expr; 4]> {
        operands!(self, operands_mut)
    }
}
