//! Programs of threads: the thread-modular analysis, single runs, and the search of states.

mod assumptions;
mod coarse;
mod explicit;
mod explore;
mod findings;
mod lasso;
mod model;
mod modular;
mod repair;
mod replay;
mod runs;
mod sole_run;
mod states;
mod undefined;
mod unreached;
mod weak;

pub use assumptions::{Obstacle, assumptions, obstacle, stubs};
pub use explicit::ThreadSearch;
pub use explore::{explore, with_model};
pub use findings::{later_races, survey, with_fewer_switches};
pub use lasso::{ThreadFormulas, replay_lasso};
pub use modular::ModularAnalysis;
pub use repair::repair;
pub use replay::{confirm, digest, is_about, landmarks, replay, run};
pub use runs::FirstRuns;
pub use scoopc_runner::{Landmark, Passage};
pub use undefined::undefined_functions;
pub use unreached::unreached;
pub use weak::AddressSearch;
