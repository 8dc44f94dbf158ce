//! Whether a net can reach a deadlock, or a marking that meets a condition.
//!
//! A [`Problem`] is a reduced net with its goal. [`Problem::search`] and [`Problem::solve`] are two
//! methods for it, which are meant to run side by side. Neither need end on an unbounded net.

mod equation;
mod flows;
mod indexed;
mod problem;
mod proof;
mod reduce;
mod search;
mod simulator;
mod walk;

pub use equation::Lemma;
pub use problem::{MAX_STEPS, Options, Outcome, Problem, Statistics, obstacle};
pub use proof::{Argument, Proof};
pub use reduce::Rule;
