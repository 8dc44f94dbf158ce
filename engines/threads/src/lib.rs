//! Programs of threads: the thread-modular analysis, the search of states, and the replay of runs.

mod assumptions;
mod explicit;
mod explore;
mod modular;
mod replay;

pub use assumptions::{Obstacle, assumptions, obstacle};
pub use explicit::ThreadSearch;
pub use explore::{explore, with_model};
pub use modular::ModularAnalysis;
pub use replay::{ThreadsRun, digest, is_about, replay};
