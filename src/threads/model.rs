//! The way from a program to the model that the symbolic engines work on.

use scoopc_flat::{Facts, Model, Options, Target};
use scoopc_ir::{Expr, Loc, ProcId, Program};
use scoopc_threads::{Analysis, Specialised};

struct Known<'a>(&'a Analysis);

impl Facts for Known<'_> {
    fn targets(&self, proc: ProcId, address: &Expr) -> Vec<Target> {
        let targets = self.0.targets(proc, address).into_iter();
        targets
            .map(|it| Target {
                block: it.block,
                start: it.start,
                stride: it.stride,
            })
            .collect()
    }

    fn is_mover(&self, proc: ProcId, loc: Loc) -> bool {
        self.0.is_mover((proc, loc))
    }
}

/// Takes the program as it was compiled.
pub fn flatten(program: &Program, options: &Options) -> Result<Model, String> {
    let prepared = Specialised::of(program).sliced(&options.kinds);
    scoopc_flat::flatten_threads(&prepared.program, &Known(&prepared.analysis), options)
}
