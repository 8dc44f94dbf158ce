//! Runs programs of threads one schedule at a time, with every check on.
//!
//! A run has one layout of memory, so every value is a number. It finds races by happens-before,
//! interprets cold code, and has `scoopc-jit` compile the rest. A [`World`] is a run that can be
//! steered and copied. Each violation that any engine finds is confirmed, and told, by [`replay`].

mod access;
mod atomics;
mod clock;
mod coverage;
mod evaluate;
mod executable;
mod fault;
mod findings;
mod follow;
mod heap_log;
mod history;
mod inputs;
mod interpret;
mod leaks;
mod lives;
mod locks;
mod memory;
mod narrator;
mod older_writes;
mod replay;
mod run;
mod schedule;
mod sole_run;
mod spinning;
mod switches;
mod waits;
mod world;

pub use coverage::Coverage;
pub use executable::{Executable, Rules, Tier};
pub use findings::{Sightings, later_races};
pub use follow::follow;
pub use narrator::{Landmark, Passage};
pub use replay::{Replayed, replay};
pub use run::run;
pub use schedule::{Outline, Schedule};
pub use sole_run::{SoleRunProof, prove_by_one_run};
pub use switches::with_fewer_switches;
pub use world::World;
