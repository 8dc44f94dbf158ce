//! Trace abstraction with partial-order reduction, after Klumpp, "Partial Order Reduction for Trace
//! Abstraction Refinement", and Heizmann et al., "Refinement of Trace Abstraction".
//!
//! The [`Engine`] builds a Floyd-Hoare automaton from infeasible traces, until that accepts one
//! representative of each class of equivalent traces to an error. Its [`Proof`] can be checked
//! without it.

mod abstraction;
mod automaton;
mod commute;
mod detours;
mod engine;
mod order;
mod persistent;
mod program;
mod proof;
mod reduction;
mod refine;
mod refinement_loop;
mod search;

pub use abstraction::{Abstraction, Test};
pub use engine::{Engine, Options, Outcome, Statistics};
pub use order::Order;
pub use program::Slot;
pub use proof::{Node, Proof};
pub use reduction::Layer;
