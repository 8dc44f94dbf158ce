//! The analyses that regions and threads share. They know variables, control flow and calls. Each
//! dialect adds its memory, as a [`points_to::MemoryModel`] and as [`slice::Dependences`].

mod call_graph;
mod control_dependence;
mod order;
pub mod points_to;
pub mod slice;

pub use call_graph::{CallGraph, Components, Invocation};
pub use order::{Worklist, reverse_postorder};
