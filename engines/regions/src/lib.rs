//! Programs of regions: the search of their states, and the replay of their runs.

mod engine;
mod explore;
mod replay;
mod runs;
mod safety;
mod temporal;
mod unreached;

pub use engine::RegionSearch;
pub use explore::{explore, with_model};
pub use replay::{Ending, RegionsRun, replay};
pub use runs::{run, survey};

use scoopc_ir::Program;
use scoopc_simplify::{Keep, simplify};
use std::borrow::Cow;

fn sliced(program: &Program, simplifies: bool) -> Cow<'_, Program> {
    if !simplifies {
        return Cow::Borrowed(program);
    }
    let _span = tracing::info_span!("simplify").entered();
    Cow::Owned(simplify(program, Keep::Verdict))
}

/// The program without its probes. A step that a probe can see is a decision, so a schedule fits
/// only one of the two.
pub fn unobserved(program: &Program) -> Cow<'_, Program> {
    let mut unobserved = Cow::Borrowed(program);
    if !program.probes.is_empty() {
        unobserved.to_mut().probes.clear();
    }
    unobserved
}
