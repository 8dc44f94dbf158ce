//! Programs of threads: the thread-modular analysis, single runs, and the search of states.

mod assumptions;
mod explicit;
mod explore;
mod modular;
mod replay;
mod runs;
mod states;

pub use assumptions::{Obstacle, assumptions, obstacle};
pub use explicit::ThreadSearch;
pub use explore::{explore, with_model};
pub use modular::ModularAnalysis;
pub use replay::{confirm, digest, is_about, landmarks, replay, run};
pub use runs::FirstRuns;
