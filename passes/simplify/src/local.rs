//! Tools that work on one procedure, for this pass and for others.

pub use crate::compact::compact;
pub use crate::flow::{bypass, rename, skip, substitute, substituted};

use crate::observed::Observed;
use crate::propagate::{Known, propagate};
use crate::temporaries;
use cranelift_entity::SecondaryMap;
use scoopc_ir::{Dialect, Proc, ProcId, Program};

/// Propagates constants and copies, and removes what that leaves unused.
pub fn clean(proc: &mut Proc, program: &Program) {
    clean_with(proc, program, &SecondaryMap::new(), &Observed::default());
}

/// Returns what is known of the result.
pub(crate) fn clean_with(
    proc: &mut Proc,
    program: &Program,
    results: &SecondaryMap<ProcId, Known>,
    observed: &Observed,
) -> Known {
    let result = propagate(proc, program, results, observed);
    // A trace of threads is told from the program as it was compiled.
    temporaries::remove_dead(proc, program.dialect == Dialect::Regions);
    compact(proc);
    if temporaries::fuse(proc) {
        compact(proc);
    }
    result
}
