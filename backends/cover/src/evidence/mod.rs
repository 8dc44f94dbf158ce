//! What an answer rests on, and the checks of it. They search nothing, and use only integers.

mod constraints;
mod fuse;
mod invariant;
mod projection;
mod run;
mod states;

pub use constraints::Bound;
pub(crate) use constraints::{Constraints, keeps_marked};
pub(crate) use fuse::Fused;
pub use invariant::{Cover, Invariant};
pub(crate) use projection::{project, project_marking};
pub use run::{Run, Step};
pub use states::{Hazard, States};

use scoopc_search::Limit;

/// Why evidence was not accepted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rejection {
    Wrong(String),
    Unfinished(Limit),
}

impl Rejection {
    /// Why an engine gives no answer when its own evidence is not accepted.
    pub fn into_limit(self) -> Limit {
        match self {
            Rejection::Unfinished(limit) => limit,
            Rejection::Wrong(fault) => {
                Limit::Gap(format!("internal error: the evidence does not stand: {fault}").into())
            }
        }
    }
}

impl From<Limit> for Rejection {
    fn from(limit: Limit) -> Rejection {
        Rejection::Unfinished(limit)
    }
}

pub(crate) fn require(holds: bool, fault: impl FnOnce() -> String) -> Result<(), Rejection> {
    if holds {
        Ok(())
    } else {
        Err(Rejection::Wrong(fault()))
    }
}
