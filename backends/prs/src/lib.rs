//! Deadlock and reachability in process rewrite systems.
//!
//! [`decide`] summarises stack frames, so it copes with infinitely many terms. [`TermSystem`]
//! presents any system to the search engine. Both answer with a [`Derivation`] that has been
//! replayed. `docs/services.md` says why the method is sound.
//!
//! The question is that of "On Abstraction-Based Deadlock-Analysis in Service-Oriented Systems with
//! Recursion".

mod derivation;
mod starvation;
mod summary;
mod terms;

pub use derivation::{Derivation, Goal, MAX_STEPS};
pub use summary::{Effort, Statistics, decide, is_summarisable};
pub use terms::{TermSystem, is_too_large};

use scoopc_search::Limit;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Unreachable,
    Reached(Derivation),
    Unknown(Limit),
}

fn unsupported(reason: impl Into<String>) -> Limit {
    Limit::Unsupported(reason.into().into())
}
