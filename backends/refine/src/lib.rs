//! Proofs for any number of threads: abstract, decide coverability, and refine until the answer
//! holds of the model.

mod engine;
mod proof;

pub use engine::{Options, Outcome, Refiner, Statistics};
pub use proof::{Proof, limit, rejection};
