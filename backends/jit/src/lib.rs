//! Compiles the hot code of a program of threads with Cranelift, with its checks inline.
//!
//! Compiled code never fails and never waits. Where an edge would, or is too rare to compile, the
//! code leaves its frames as an interpreter would have them before that edge, and returns.
//!
//! It reaches only the slots that it is given and the pages of a [`PageTable`], and calls only the
//! three functions of `calls`. All `unsafe` code is in that module, `code` and `pages`.

mod calls;
mod code;
mod image;
mod pages;
mod translate;

pub use calls::{Access, Operation, Runtime};
pub use code::{Code, Unit};
pub use image::{Frame, Image, Site, addresses_of_offsets, is_step};
pub use pages::{GRANULE, Granule, PAGE, PageInfo, PageTable, Shadow};
