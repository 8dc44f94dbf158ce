//! Process rewrite systems: their engines, their runs, and what a report says of them.

mod compare;
mod engines;
mod explore;
mod picture;
mod replay;
mod run;

pub use compare::compare_with_net;
pub use engines::{FrameSummaries, NetAbstraction, TermSearch, points};
pub use explore::{explore, with_model};
pub use replay::{describe, digest, replay};
pub use run::run;
