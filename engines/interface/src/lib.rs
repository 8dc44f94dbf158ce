//! The one interface between the driver and the engines.
//!
//! An [`Engine`] gets a [`Job`]: an [`Input`], a [`Query`] about it, and [`Limits`]. It answers
//! with an [`Outcome`]. `docs/architecture.md` shows how to add one.

mod details;
mod engine;
mod evidence;
mod explore;
mod input;
mod limits;
mod outcome;
mod portfolio;
mod progress;
mod query;
mod reason;
mod run;
mod silent;
mod slots;

pub use details::{Details, counted};
pub use engine::{Engine, Job, Refusal, Replay, Start};
pub use evidence::{Claim, Content, Evidence, PropertyClaim, RELEASE, TextFile};
pub use explore::{Exploration, Extent, LabelledGraph, Picture, StateClass, explore_system};
pub use input::{GraphInput, Input, NetInput, ObservedProgram, PrsInput, ThreadAtom, ThreadsInput};
pub use limits::Limits;
pub use outcome::{Conclusion, Coverage, Finding, Outcome, Replayed, Search, Unreached, Verdict};
pub use portfolio::run_portfolio;
pub use progress::{Progress, Share};
pub use query::{MemoryModel, Query};
pub use reason::Reason;
pub use run::{Run, RunEnd};
pub use scoopc_search::Rejection;
pub use silent::Silent;
pub use slots::Prospect;
