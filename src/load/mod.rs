//! From paths and a request to a problem.

mod c;
mod formulas;
mod loaded;
mod models;
mod preprocess;
mod reader;
mod scoop;

pub use reader::{read_evidence, read_text};

use crate::engines;
use crate::failure::Failure;
use crate::language::Language;
use crate::problem::{Competition, Problem};
use crate::request::Request;
use formulas::Formulas;
use loaded::{Loaded, Loader};
use reader::Reader;
use scoopc_engine::{Evidence, Input, Limits, Query};
use scoopc_engine_symbolic::Predicates;
use scoopc_ir::{Kind, Sources};
use scoopc_search::Reduce;
use std::path::PathBuf;

#[derive(Clone, Copy)]
enum Purpose<'a> {
    Command,
    Evidence(&'a Evidence),
    Model,
}

/// Compiles the inputs. `sources` receives the texts that diagnostics and traces refer to.
pub fn load(
    paths: &[PathBuf],
    request: &Request,
    limits: &Limits,
    sources: &mut Sources,
) -> Result<Problem, Failure> {
    load_for(Purpose::Command, paths, request, limits, sources)
}

/// As [`load`], with the formulas that the evidence was made with.
pub fn load_for_evidence(
    evidence: &Evidence,
    paths: &[PathBuf],
    request: &Request,
    limits: &Limits,
    sources: &mut Sources,
) -> Result<Problem, Failure> {
    load_for(Purpose::Evidence(evidence), paths, request, limits, sources)
}

/// As [`load`], for a checker in LMNtal to [run on](Problem::run). Then propositions can be defined
/// for every language but C.
pub fn load_as_model(
    paths: &[PathBuf],
    request: &Request,
    limits: &Limits,
    sources: &mut Sources,
) -> Result<Problem, Failure> {
    load_for(Purpose::Model, paths, request, limits, sources)
}

fn load_for(
    purpose: Purpose,
    paths: &[PathBuf],
    request: &Request,
    limits: &Limits,
    sources: &mut Sources,
) -> Result<Problem, Failure> {
    let _span = tracing::info_span!("load").entered();
    let language = request
        .language
        .map_or_else(|| Language::of_inputs(paths), Ok)?;
    let mut checked = request.clone();
    if let Purpose::Model = purpose {
        (checked.propositions, checked.arithmetic, checked.runtimes) = Default::default();
    }
    checked.check_against_language(language)?;
    let reader = Reader::default();
    let (formulas, arithmetic) = match purpose {
        Purpose::Evidence(evidence) => (Formulas::of_evidence(evidence), evidence.arithmetic),
        _ => (Formulas::of_request(request, &reader)?, request.arithmetic),
    };
    let mut loader = Loader {
        paths,
        request,
        formulas,
        reader,
        limits,
        sources,
    };
    let loaded = match language {
        Language::Eiffel => scoop::load_eiffel(&mut loader),
        Language::Ir => scoop::load_ir(&mut loader),
        Language::C => c::load(&mut loader),
        Language::Mdrp | Language::Mist | Language::Tina | Language::Pnml => {
            models::load_net(&mut loader, language)
        }
        Language::Services | Language::Prs => models::load_prs(&mut loader, language),
        Language::Lmntal => models::load_lmntal(&mut loader, arithmetic),
    }?;
    checked.check_against_input(&loaded.input)?;
    pose(loaded, loader, arithmetic)
}

/// Adds the query and the engines.
fn pose(loaded: Loaded, loader: Loader, arithmetic: bool) -> Result<Problem, Failure> {
    let Loader {
        request,
        reader,
        sources,
        ..
    } = loader;
    let mut competition = None;
    let mut kinds = match (&request.property_file, &request.kinds[..]) {
        (None, []) => loaded.default_kinds,
        (None, kinds) => kinds.to_vec(),
        (Some(path), []) => {
            let property = scoopc_svcomp::Property::parse(&reader.text(path)?)
                .map_err(|what| Failure::refused(format!("{} is {what}", path.display())))?;
            let inputs = loaded.task_inputs.unwrap_or(loader.paths.to_vec());
            vec![
                competition
                    .insert(Competition { property, inputs })
                    .property
                    .kind,
            ]
        }
        (Some(_), _) => {
            return Err(Failure::refused(
                "give `--property` or `--property-file`, not both",
            ));
        }
    };
    kinds.extend(loaded.properties.iter().map(|property| property.kind()));
    let query = Query {
        properties: loaded.properties,
        probes: loaded.probes,
        fair: loader.formulas.fair,
        ..query(request, kinds)
    };
    let predicates = request
        .predicates
        .as_ref()
        .map(|path| reader.file(path))
        .transpose()?;
    let predicates = predicates.map(|it| Predicates::new(it.file, it.text, sources));
    let has_open_size =
        matches!(loaded.input, Input::Regions(_)) && request.defines.iter().any(|it| it.1 == "any");
    Ok(Problem {
        engines: engines::chosen(request, predicates.clone(), has_open_size)?,
        input: loaded.input,
        query,
        files: reader.into_files(),
        competition,
        propositions: loaded.propositions,
        propositions_file: loader.formulas.propositions,
        arithmetic,
        predicates,
        compares_net: request.compare_net,
        source_digest: loaded.source_digest,
    })
}

fn query(request: &Request, kinds: Vec<Kind>) -> Query {
    let mut query = Query {
        memory_model: request.memory_model,
        points: request.targets.clone(),
        simplifies: !request.no_reduce,
        max_depth: request.depth,
        wants_certificates: request.certificates,
        ..Query::new(&sorted_set(kinds))
    };
    query.jobs = request.jobs.unwrap_or(query.jobs);
    if request.no_reduce {
        query.reduce = Reduce::Never;
    }
    if !request.runtimes.is_empty() {
        query.runtimes = sorted_set(request.runtimes.clone());
    }
    query
}

fn sorted_set<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}
