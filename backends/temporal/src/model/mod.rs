//! From a state space to the [`Kripke`](crate::Kripke) structure that a property is checked on.
//!
//! [`SystemModel`] makes a [`Model`] of any transition system, and [`decide`] takes any model.

mod decide;
mod system;

pub use decide::{Decision, Path, decide};
pub use system::{Counts, Observer, SystemModel};

use scoopc_search::{Limit, Monitor, Statistics};

/// The reachable states, numbered from the initial one, 0, in the order they are first seen.
pub trait Model {
    /// Appends the targets of a state's moves, in the same order each time. If it also has a move
    /// that is not modelled, gives the reason.
    fn successors(&mut self, state: u32, out: &mut Vec<u32>) -> Result<Option<Limit>, Limit>;

    /// For each of those moves, the sorted actors that could move throughout it and do not.
    fn neglected(&mut self, state: u32) -> Result<Vec<Vec<u32>>, Limit>;

    /// `atom` is an index into the atoms that the model was made for, and is neither `deadlock`
    /// nor `terminated`.
    fn holds(&mut self, state: u32, atom: usize) -> Result<bool, Limit>;

    /// Whether a state without moves is a deadlock.
    fn is_deadlock(&self, _state: u32) -> bool {
        true
    }

    /// Whether it counts as terminated.
    fn has_terminated(&self, _state: u32) -> bool {
        true
    }

    /// Whether those two turn true only one step after the last move. Then they do so after all
    /// else has settled, however many steps a move fuses.
    fn ends_late(&self) -> bool {
        false
    }

    /// Called now and then. If it finds better reductions it numbers the states anew, and says so.
    fn reduce_further(&mut self, _monitor: &dyn Monitor) -> Result<bool, Limit> {
        Ok(false)
    }

    fn statistics(&self) -> Statistics;
}
