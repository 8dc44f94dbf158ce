//! Schedules single runs in virtual time, and steers many towards a violation.
//!
//! It knows a run only as an [`Execution`], whose actors are threads or SCOOP's processors. A
//! [`Scheduler`] gives them turns by a [`Strategy`], and [`SteeredRuns`] tries many strategies from
//! snapshots, on several jobs.

mod execution;
mod lock_order;
mod scheduler;
mod steered;
mod steering;
mod strategy;

pub use execution::{Actor, Console, Ending, Execution, Snapshot, Stop};
pub use scheduler::{NANOSECONDS_PER_EDGE, Scheduler};
pub use steered::SteeredRuns;
pub use steering::Steering;
pub use strategy::Strategy;
