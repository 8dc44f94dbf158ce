//! The analyses that regions and threads share. They know variables, control flow and calls. Each
//! dialect adds its memory, as a [`points_to::MemoryModel`] and as [`slice::Dependences`].

mod control_dependence;
pub mod dataflow;
pub mod points_to;
pub mod slice;
mod worklist;

pub use worklist::Worklist;
