//! Executes the concurrent CFG under SCOOP's run-time models.
//!
//! Regions share no memory, so a run is fixed by its [`Decision`]s: above all, by the order of
//! reservations. All else commutes. One interpreter serves two uses: [`System`] offers the
//! decisions to the search, and an [`Execution`] takes them at random or from a [`Schedule`].

mod code;
mod compact;
mod concrete;
mod decision;
mod interpret;
mod region;
mod runtime;
mod system;
pub mod threads;

pub use code::Machine;
pub use concrete::{Execution, Mismatch};
pub use decision::{Decided, Decision, ProcessorPath, Schedule};
pub use scoopc_schedule::{Console, Ending};
pub use system::{Label, ScheduleBuilder, Steps, System};
