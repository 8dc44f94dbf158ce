//! Terms over integers, Booleans and arrays, and the solver that decides them.
//!
//! - [`Terms`] hash-conses and simplifies. It prints and [parses](Terms::parse) a text form.
//! - [`Encoder`] says what the IR's operators mean as terms.
//! - [`Solver`] is a live Z3. It starts when the first query needs it.
//! - [`Command`] is a guarded command, and [`check_trace`] decides a sequence of them.

mod command;
mod encode;
mod project;
mod sample;
mod solver;
mod term;
mod text;
mod trace;

pub use command::Command;
pub use encode::{Encoder, Signed, block_start};
pub use sample::Sample;
pub use solver::{Fault, Interrupt, Scope, Solver, Undecided};
pub use term::{BitOp, Bounds, Linear, Node, Operator, Sort, Symbol, Term, Terms};
pub use text::{Listing, SyntaxError};
pub use trace::{Feasibility, Refutation, check_trace};

pub type Map<K, V> = foldhash::HashMap<K, V>;
pub type Set<T> = foldhash::HashSet<T>;
