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

pub use scoopc_search::Rejection;

pub(crate) fn require(holds: bool, fault: impl FnOnce() -> String) -> Result<(), Rejection> {
    if holds {
        Ok(())
    } else {
        Err(Rejection::Wrong(fault()))
    }
}
