//! Caps: scoopc's own bounds on sizes and effort, past which an analysis gets coarser or gives up.

/// The target of the `tracing` events that say that a cap was reached.
pub const CAP: &str = "scoopc::cap";

/// Says that a cap was reached. `--verbose` shows that, and a report of `unknown` names it. `what`
/// follows the limit in a clause, as in "at most 32 turns are unrolled".
pub fn cap_reached(limit: impl std::fmt::Display, what: &str) {
    tracing::info!(target: CAP, "at most {limit} {what}");
}
