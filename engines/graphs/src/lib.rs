//! LMNtal programs: the search of their graphs, their runs, and what a report says of them.

mod engine;
mod model;
mod replay;
mod run;
mod source;

pub use engine::{GraphSearch, explore};
pub use model::with_model;
pub use replay::{describe, replay};
pub use run::run;
pub use source::Guest;

use scoopc_engine::{GraphInput, Limits};
use scoopc_rewrite::{Compiled, Rewriter};
use std::sync::Arc;

/// Fails if the rules or the propositions are ill-formed.
pub fn compile(input: &GraphInput) -> Compiled<Rewriter> {
    let mut rewriter = Rewriter::new(&input.program)?;
    for pattern in &input.propositions {
        rewriter.add_proposition(pattern)?;
    }
    Ok(rewriter)
}

fn rewriter(input: &GraphInput, limits: &Limits) -> Rewriter {
    let mut rewriter = compile(input).expect("an input is known to compile");
    rewriter.watch(Arc::new(limits.clone()));
    rewriter
}
