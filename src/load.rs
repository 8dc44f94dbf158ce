//! From paths and a request to a problem.

use crate::engines;
use crate::problem::Problem;
use scoopc_engine::{Input, Limits};
use scoopc_engine_symbolic::Predicates;
use scoopc_ir::Sources;
use scoopc_load::{Failure, Loaded, Purpose, Request, read_text};
use scoopc_report::{Filter, Subject};
use scoopc_temporal::PropertyText;
use std::path::PathBuf;
use std::sync::Arc;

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
    let mut loaded = scoopc_load::load(purpose, paths, request, limits, sources)?;
    loaded.files.extend(
        request
            .suppressions
            .iter()
            .chain(&request.baseline)
            .cloned(),
    );
    let subject = subject(paths, request, &loaded);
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
        on_finding: None,
        keeps_going: request.keep_going,
        filter: read_filter(request, sources)?,
        subject,
        assumptions: request.assumptions.clone(),
        sources: Arc::new(sources.clone()),
    })
}

fn read_filter(request: &Request, sources: &mut Sources) -> Result<Filter, Failure> {
    let mut filter = Filter::default();
    for path in &request.suppressions {
        let text = read_text(path)?;
        let file = sources.add(path.display().to_string(), text.clone().into());
        filter.add_suppressions(&text, file)?;
    }
    if let Some(path) = &request.baseline {
        let refuse = |cause| {
            Failure::refused(format!(
                "{} is no report of `check --json`: {cause}",
                path.display()
            ))
        };
        filter.add_baseline(&read_text(path)?).map_err(refuse)?;
    }
    Ok(filter)
}

fn subject(paths: &[PathBuf], request: &Request, loaded: &Loaded) -> Subject {
    let sizes = loaded
        .input
        .program()
        .map_or(&[][..], |program| &program.constants);
    // Eiffel's `-D` may leave out the class, and knows no case.
    let is_size = |name: &str| {
        let mut names = sizes.iter().flat_map(|size| {
            [
                &size.name[..],
                size.name.rsplit('.').next().unwrap_or_default(),
            ]
        });
        names.any(|size| size.eq_ignore_ascii_case(name))
    };
    let defines = request
        .defines
        .iter()
        .filter(|(name, value)| value == "any" || !is_size(name));
    let defines = defines.map(|(name, value)| format!("{name}={value}"));
    let formulas = loaded
        .query
        .properties
        .iter()
        .map(|property| match &property.text {
            PropertyText::Ltl(text) | PropertyText::Ctl(text) => text.clone(),
            PropertyText::NeverClaim { file, .. } => format!("the never claim in {file}"),
        });
    Subject {
        paths: paths
            .iter()
            .map(|path| path.display().to_string())
            .collect(),
        constants: defines
            .chain(
                sizes
                    .iter()
                    .map(|size| format!("{}={}", size.name, size.value)),
            )
            .collect(),
        arguments: request.arguments.clone().unwrap_or_default(),
        formulas: formulas.collect(),
        targets: request.targets.clone(),
    }
}
