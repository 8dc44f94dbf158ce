//! Threads that share memory: the interpreter, as a transition system and for single runs.
//!
//! A step of a thread is one action that synchronises, and all the plain accesses up to the next.
//! Those leave *marks* on the bytes they touch, until the thread synchronises again. An access that
//! meets another thread's mark is a race. If no run has one, the plain accesses commute, and such
//! steps lose no behaviour. Where races are not what is asked for, the two accesses are
//! [exposed](Sharing::Exposed), and the search starts again.

mod block;
mod code;
mod hunt;
mod inputs;
mod interpret;
mod memory;
mod narrator;
mod numbers;
mod object;
mod pages;
mod replay;
mod run;
mod synchronise;
mod system;
mod uninitialised;
mod world;

pub use code::{Code, Machine, Sharing, Site};
pub use hunt::Hunter;
pub use interpret::Fault;
pub use narrator::{Landmark, Passage};
pub use replay::{Counterexample, landmarks, replay};
pub use run::run;
pub use system::{Label, System};
