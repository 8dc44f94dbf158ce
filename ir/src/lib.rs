//! The concurrent control-flow graph, and the vocabulary that every stage shares.

mod action;
mod atomic;
mod call_graph;
mod cap;
mod cycles;
mod debug_info;
mod disk;
mod entities;
mod eval;
mod expr;
mod fold;
mod format;
pub mod graph;
mod liveness;
mod memory;
pub mod net;
mod persistent_map;
mod procedure;
mod program;
mod property;
pub mod prs;
mod source;
mod text;
mod threads;
mod trace;
mod types;
mod typing;
mod value;
mod verify;

pub use action::{Action, CallKind, Callee, Place, Placement};
pub use atomic::{Order, UpdateOp};
pub use call_graph::{CallGraph, Components, Invocation};
pub use cap::{Caps, cap_reached};
pub use debug_info::{DebugInfo, RecordType};
pub use disk::{Disk, DiskEntry, FileSystem};
pub use entities::*;
pub use expr::{Expr, Op};
pub use format::FORMAT_FLAGS;
pub use liveness::{Liveness, Predecessors};
pub use memory::{Block, MemoryAction, Shape, Storage};
pub use persistent_map::PersistentMap;
pub use procedure::{Edge, Handler, Location, Proc, Variable};
pub use program::{
    Caveat, Check, Class, Constant, Conventions, Dialect, Field, Global, Input, InputKind, Method,
    Probe, Program, Routine, Site,
};
pub use property::{Kind, ProbeRequest, Runtime};
pub use source::{Diagnostic, File, Label, Sources, Span};
pub use text::parse;
pub use threads::{
    CodeRange, Counterexample, Event, LockMode, Origin, ThreadAction, UninitialisedByte,
};
pub use trace::{
    Change, Diagnosis, MemoryObject, NamedValue, Participant, Position, ProcessorState, StackFrame,
    Step, Trace, Wait,
};
pub use types::{IntType, Type};
pub use value::{Pointer, Text, Value};
pub use verify::{Item, VerifyError, reservation_depths, verify};
