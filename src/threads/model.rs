//! The way from a program to the model that the symbolic engines work on.

use scoopc_flat::{Model, Options};
use scoopc_ir::Program;
use scoopc_threads::Specialised;

/// Takes the program as it was compiled.
pub fn flatten(program: &Program, options: &Options) -> Result<Model, String> {
    let specialised = Specialised::of(&scoopc_flat::with_aliases(program));
    scoopc_flat::flatten_threads(&specialised.sliced(&options.kinds), options)
}
