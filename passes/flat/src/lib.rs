//! Programs as thread templates whose edges are guarded commands: what symbolic engines work on.
//!
//! [`flatten_threads`] and [`flatten_regions`] make the [`Model`] of a program. If the program can
//! violate a checked kind, the model can reach an [`Error`]. A [`Path`] there can be
//! [checked](Path::check), and a feasible one is told in the program's terms, to be replayed.

mod accelerate;
mod constants;
mod counting;
mod deadlock_net;
mod fuse;
mod graph;
mod merge;
mod model;
mod path;
mod prologue;
mod regions;
mod slice;
mod threads;

pub use counting::Census;
pub use deadlock_net::DeadlockNet;
pub use graph::{components, loop_heads};
pub use model::{
    Edge, EdgeId, Error, EventKind, Location, LocationId, Mark, Model, Mover, Owner, Spawn,
    Template, TemplateId,
};
pub use path::{Checked, Path, Step, Witness, WitnessEvent};
pub use threads::with_aliases;

use regions::Purpose;
use scoopc_ir::{Kind, Program, Runtime};
use scoopc_smt::Interrupt;

/// The kinds that a model can have errors for.
pub const KINDS: &[Kind] = &[
    Kind::Assertion,
    Kind::DataRace,
    Kind::Overflow,
    Kind::Memory,
    Kind::ExitStatus,
    Kind::Contract,
    Kind::VoidCall,
    Kind::Exception,
];

/// Branches are merged from the inside to this depth.
const MAX_NESTING: usize = 40;

#[derive(Clone)]
pub struct Options {
    /// Those outside [`KINDS`] are ignored.
    pub kinds: Vec<Kind>,
    /// A violation of one of these ends the run whatever the conventions, since another proof rules it out.
    pub assumed: Vec<Kind>,
    /// For regions. What is safe under `qoq` is safe under `rq` too.
    pub runtime: Runtime,
    /// Make one edge of each sequence of actions that Lipton's rule allows. Atomic regions are
    /// fused in any case.
    pub fuses: bool,
    /// Make one edge of all those between two locations. That gives fewer and larger edges.
    pub merges: bool,
    /// Once it is raised, there is no model.
    pub interrupt: Interrupt,
}

/// The model of a program of threads. Any call that is not inlined is an [`Error::Unsupported`].
/// Fails, with a clause, if the model would be too large.
pub fn flatten_threads(
    prepared: &scoopc_threads::Prepared,
    options: &Options,
) -> Result<Model, String> {
    reduce(threads::flatten(prepared, options)?, options)
}

/// As [`flatten_threads`], for a program of regions.
pub fn flatten_regions(program: &Program, options: &Options) -> Result<Model, String> {
    reduce(
        regions::flatten(program, options, Purpose::Safety)?,
        options,
    )
}

/// For a program of regions, under `rq` and `qoq` alike. Fails with a clause.
pub fn deadlock_net(program: &Program, options: &Options) -> Result<DeadlockNet, String> {
    let mut model = regions::flatten(program, options, Purpose::Deadlock)?;
    model.slice();
    model.find_unique_templates();
    deadlock_net::derive(&model, options)
}

fn reduce(mut model: Model, options: &Options) -> Result<Model, String> {
    let _span = tracing::info_span!(
        "reduce",
        locations = model.locations.len(),
        edges = model.edges.len()
    )
    .entered();
    // Merging the innermost branches first keeps formulas as small as the code.
    let merging_rounds = if options.merges { MAX_NESTING } else { 0 };
    for round in 1..=merging_rounds {
        model.slice();
        model.fuse(options, 0);
        model.trim_prologue();
        model.propagate_constants(&options.interrupt);
        if !(model.merge() | model.summarise_fillings()) || options.interrupt.is_raised() {
            break;
        }
        if round == MAX_NESTING {
            scoopc_ir::cap_reached(MAX_NESTING, "nested branches are merged");
        }
    }
    // Fused edges show more constants, and with those gone more edges are movers.
    for _ in 0..3 {
        model.slice();
        model.fuse(options, usize::MAX);
        if options.interrupt.is_raised() {
            return Err("the model was not finished".to_owned());
        }
        model.slice();
        model.propagate_constants(&options.interrupt);
        if options.merges {
            model.merge();
        }
    }
    model.find_unique_templates();
    model.guard_atomic_locations();
    model.slice();
    Ok(model)
}
