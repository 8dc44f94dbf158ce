//! Chooses the front end, and puts the query together.

use crate::failure::Failure;
use crate::formulas::Formulas;
use crate::language::Language;
use crate::loader::{Compiled, Loader};
use crate::reader::Reader;
use crate::request::Request;
use crate::{c, models, scoop};
use scoopc_engine::{Evidence, Input, Limits, Query, TextFile};
use scoopc_ir::{Kind, Sources};
use scoopc_search::Reduce;
use scoopc_svcomp::Property;
use scoopc_temporal::Atom;
use std::path::PathBuf;

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    Command,
    /// Its formulas stand in the place of the request's.
    Evidence(&'a Evidence),
    /// A checker in LMNtal runs on the input. Then every language but C can have propositions.
    Model,
}

pub struct Loaded {
    pub input: Input,
    pub query: Query,
    /// All that was read, with `-` for standard input.
    pub files: Vec<PathBuf>,
    pub competition: Option<Competition>,
    /// The names that `--psym` defines, and its file.
    pub propositions: Vec<(String, Atom)>,
    pub propositions_file: Option<TextFile>,
    pub arithmetic: bool,
    pub predicates: Option<TextFile>,
    /// For SCOOP and LMNtal, whose evidence is bound to the text of the sources.
    pub source_digest: Option<String>,
}

/// What a property file of SV-COMP asks for.
pub struct Competition {
    pub property: Property,
    /// The program's own files.
    pub inputs: Vec<PathBuf>,
}

/// `sources` receives the texts that diagnostics and traces refer to.
pub fn load(
    purpose: Purpose,
    paths: &[PathBuf],
    request: &Request,
    limits: &Limits,
    sources: &mut Sources,
) -> Result<Loaded, Failure> {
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
    let compiled = match language {
        Language::Eiffel => scoop::load_eiffel(&mut loader),
        Language::Ir => scoop::load_ir(&mut loader),
        Language::C => c::load(&mut loader),
        Language::Mdrp | Language::Mist | Language::Tina | Language::Pnml => {
            models::load_net(&mut loader, language)
        }
        Language::Services | Language::Prs => models::load_prs(&mut loader, language),
        Language::Lmntal => models::load_lmntal(&mut loader, arithmetic),
    }?;
    checked.check_against_input(&compiled.input)?;
    with_query(compiled, loader, arithmetic)
}

fn with_query(compiled: Compiled, loader: Loader, arithmetic: bool) -> Result<Loaded, Failure> {
    let (request, reader) = (loader.request, loader.reader);
    let property = match compiled.input {
        Input::Net(_) => None,
        _ => read_property(request, &reader)?,
    };
    let mut kinds = match (&property, &request.kinds[..]) {
        (Some(property), _) => vec![property.kind],
        (None, []) => compiled.default_kinds,
        (None, kinds) => kinds.to_vec(),
    };
    kinds.extend(compiled.properties.iter().map(|property| property.kind()));
    let count = kinds.len();
    kinds.retain(|kind| !request.skipped.contains(kind));
    if kinds.is_empty() && count > 0 {
        return Err(Failure::refused("`--skip` leaves nothing to check"));
    }
    // SV-COMP's memory is sequentially consistent.
    let is_task = property.is_some() || compiled.task_inputs.is_some();
    let inputs = compiled.task_inputs.unwrap_or(loader.paths.to_vec());
    let predicates = request.predicates.as_ref().map(|path| reader.file(path));
    Ok(Loaded {
        input: compiled.input,
        query: Query {
            properties: compiled.properties,
            probes: compiled.probes,
            fair: loader.formulas.fair,
            unknown_properties: compiled.unknown_properties,
            memory_model: request
                .memory_model
                .or(is_task.then_some(scoopc_engine::MemoryModel::Sc)),
            ..query(request, kinds)
        },
        predicates: predicates.transpose()?,
        files: reader.into_files(),
        competition: property.map(|property| Competition { property, inputs }),
        propositions: compiled.propositions,
        propositions_file: loader.formulas.propositions,
        arithmetic,
        source_digest: compiled.source_digest,
    })
}

pub(crate) fn read_property(
    request: &Request,
    reader: &Reader,
) -> Result<Option<Property>, Failure> {
    let Some(path) = &request.property_file else {
        return Ok(None);
    };
    if !request.kinds.is_empty() {
        return Err(Failure::refused(
            "give `--property` or `--property-file`, not both",
        ));
    }
    let property = Property::parse(&reader.text(path)?).map(Some);
    property.map_err(|what| Failure::refused(format!("{} is {what}", path.display())))
}

fn query(request: &Request, kinds: Vec<Kind>) -> Query {
    let mut query = Query {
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
