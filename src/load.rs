//! From paths and a request to a problem.

use crate::engines;
use crate::problem::Problem;
use scoopc_engine::{Input, Limits};
use scoopc_engine_symbolic::Predicates;
use scoopc_ir::Sources;
use scoopc_load::{Failure, Purpose, Request};
use std::path::PathBuf;

/// Compiles the inputs. `sources` receives the texts that diagnostics and traces refer to.
pub fn load(
    paths: &[PathBuf],
    request: &Request,
    limits: &Limits,
    sources: &mut Sources,
) -> Result<Problem, Failure> {
    load_for(Purpose::Command, paths, request, limits, sources)
}

/// As [`load`], for the replay of evidence or for a checker in LMNtal.
pub fn load_for(
    purpose: Purpose,
    paths: &[PathBuf],
    request: &Request,
    limits: &Limits,
    sources: &mut Sources,
) -> Result<Problem, Failure> {
    let loaded = scoopc_load::load(purpose, paths, request, limits, sources)?;
    if let Input::Graph(input) = &loaded.input {
        scoopc_engine_graphs::compile(input)?;
    }
    let predicates = loaded
        .predicates
        .map(|source| Predicates::new(source.file, source.text, sources));
    Ok(Problem {
        engines: engines::chosen(request, &loaded.input, predicates.clone())?,
        input: loaded.input,
        query: loaded.query,
        files: loaded.files,
        competition: loaded.competition,
        propositions: loaded.propositions,
        propositions_file: loaded.propositions_file,
        arithmetic: loaded.arithmetic,
        predicates,
        compares_net: request.compare_net,
        source_digest: loaded.source_digest,
    })
}
