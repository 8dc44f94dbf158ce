//! The invariants of the IR, which every pass and back end may rely on.
//!
//! - Every id is in range, and classes and fields agree on their layout.
//! - Every expression and action is well typed, and every constant is a value of its type.
//! - A call matches the signature that all its possible callees share.
//! - A location has one edge or is a branch. Only the exit and unreachable locations have none.
//! - A program of threads has no regions, and no other program has threads or blocks.
//! - Each reachable location has one depth of reservations, which is 0 at the exit.

mod actions;
mod declarations;
mod flow;
mod shared;

pub use flow::reservation_depths;

use crate::*;
use cranelift_entity::{EntityRef, PrimaryMap};
use std::fmt::{self, Display};

/// A part of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    Entry,
    Class(ClassId),
    Field(FieldId),
    Method(MethodId),
    Global(GlobalId),
    Block(BlockId),
    Routine(RoutineId),
    Check(CheckId),
    Input(InputId),
    Probe(ProbeId),
    Proc(ProcId),
    Location(ProcId, Loc),
}

impl Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Item::Entry => f.write_str("the entry"),
            Item::Class(id) => id.fmt(f),
            Item::Field(id) => id.fmt(f),
            Item::Method(id) => id.fmt(f),
            Item::Global(id) => id.fmt(f),
            Item::Block(id) => id.fmt(f),
            Item::Routine(id) => id.fmt(f),
            Item::Check(id) => id.fmt(f),
            Item::Input(id) => id.fmt(f),
            Item::Probe(id) => id.fmt(f),
            Item::Proc(id) => id.fmt(f),
            Item::Location(proc, loc) => write!(f, "{loc} of {proc}"),
        }
    }
}

/// A broken invariant.
#[derive(Clone, Debug, PartialEq)]
pub struct VerifyError {
    pub item: Item,
    /// The name of the procedure, if the item is one or is in one.
    pub proc_name: Option<String>,
    /// The span of the edge at fault.
    pub span: Option<Span>,
    pub message: String,
}

impl VerifyError {
    fn new(program: &Program, item: Item, message: String) -> VerifyError {
        let (proc, loc) = match item {
            Item::Proc(proc) => (Some(&program.procs[proc]), None),
            Item::Location(proc, loc) => (Some(&program.procs[proc]), Some(loc)),
            _ => (None, None),
        };
        let edge = proc.and_then(|proc| proc.locations[loc?].edges.first());
        VerifyError {
            item,
            proc_name: proc.map(|proc| proc.name.clone()),
            span: edge.map(|edge| edge.span),
            message,
        }
    }
}

impl Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.item)?;
        if let Some(name) = &self.proc_name {
            write!(f, " {name:?}")?;
        }
        if let Some(span) = self.span {
            write!(f, " @{span}")?;
        }
        write!(f, ": {}", self.message)
    }
}

impl std::error::Error for VerifyError {}

/// Finds the first broken invariant, if there is one.
pub fn verify(program: &Program) -> Result<(), VerifyError> {
    let check = || {
        declarations::check(program)?;
        for (id, proc) in &program.procs {
            for (loc, location) in &proc.locations {
                flow::check_shape(proc, loc)
                    .and_then(|()| actions::check(program, proc, &location.edges))
                    .map_err(|message| (Item::Location(id, loc), message))?;
            }
            reservation_depths(proc)
                .map_err(|(loc, message)| (Item::Location(id, loc), message))?;
        }
        Ok(())
    };
    check().map_err(|(item, message)| VerifyError::new(program, item, message))
}

type Checked<T = ()> = Result<T, String>;

fn require(holds: bool, message: &str) -> Checked {
    holds.then_some(()).ok_or_else(|| message.to_owned())
}

fn lookup<K: EntityRef + Display, V>(map: &PrimaryMap<K, V>, id: K) -> Checked<&V> {
    map.get(id).ok_or_else(|| format!("{id} is not declared"))
}

fn check_type(ty: Type) -> Checked {
    match ty {
        Type::Int(int) if !matches!(int.bits, 8 | 16 | 32 | 64) => Err(format!("{ty} is no type")),
        _ => Ok(()),
    }
}

fn check_span(program: &Program, span: Span) -> Checked {
    lookup(&program.files, span.file).map(drop)
}
