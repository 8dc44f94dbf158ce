//! Threads that share memory, as a transition system. A state has no layout of memory, and leaves
//! its inputs open, so it stands for many runs. Those are made by `scoopc-runner`.
//!
//! A step of a thread is one action that synchronises, and all the plain accesses up to the next.
//! Those leave *marks* on the bytes they touch, until the thread synchronises again. An access that
//! meets another thread's mark is a race. If no run has one, the plain accesses commute, and such
//! steps lose no behaviour. Where races are not what is asked for, the two accesses are
//! [exposed](Sharing::Exposed), and the search starts again.
//!
//! [`Steps`] takes the same steps for a search that keeps the order between threads itself, as weak
//! memory needs. It leaves no marks, and tells of each [`Interaction`].

mod affine;
mod block;
mod coarse;
mod code;
mod contents;
mod events;
mod inputs;
mod interaction;
mod interpret;
mod memory;
mod numbers;
mod object;
mod observe;
mod pages;
mod steps;
mod store;
mod synchronise;
mod system;
mod uninitialised;

pub use coarse::{Guess, Guesses};
pub use code::{Code, Machine, Sharing, Site};
pub use events::Retelling;
pub use interaction::{Cell, Interaction, LockUse, PlainKind};
pub use interpret::Fault;
pub use steps::{Alternative, Lack, Step, StepEnd, StepId, Steps};
pub use store::{ComponentId, Objects, Status, Store, ValueId};
pub use system::{Label, System};
