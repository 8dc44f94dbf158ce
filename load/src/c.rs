//! From files of C, or from a task of SV-COMP, to a program.

use crate::c_units::{Units, quotable};
use crate::failure::Failure;
use crate::language::ends_in;
use crate::loader::{Compiled, Loader};
use crate::reader::{Reader, read_text};
use crate::request::Assumption;
use crate::{c_atoms, c_sizes};
use codespan_reporting::files::Files;
use scoopc_c::{Labels, Leaks, Options};
use scoopc_engine::{Input, Limits};
use scoopc_ir::{Diagnostic, Label, Program, Sources};
use scoopc_svcomp::{MEMORY_CLEANUP, MEMORY_SAFETY, Property, Task};
use std::path::Path;

pub fn load(loader: &mut Loader) -> Result<Compiled, Failure> {
    if loader.formulas.propositions.is_some() {
        return Err(Failure::refused(
            "the propositions about C are `deadlock` and `terminated`",
        ));
    }
    let (request, task) = (loader.request, read_task(loader)?);
    let data_model = task.as_ref().and_then(|it| it.data_model.as_ref());
    let data_model = data_model.map(|name| name.parse()).transpose();
    let data_model = data_model.map_err(|cause| not_a_task(&loader.paths[0], cause))?;
    let properties = loader.formulas.parse(None, loader.sources)?;
    let paths = task.as_ref().map_or(loader.paths, |it| &it.inputs);
    let mut units = Units::read(loader, paths, data_model)?;
    let (asked, unknown_properties) = properties_of_competition(loader, task.as_ref())?;
    let asks_for = |name| asked.iter().any(|property| property.name == name);
    let options = Options {
        error_function: asked.iter().find_map(|property| property.function.clone()),
        leaks: match (asks_for(MEMORY_CLEANUP), asks_for(MEMORY_SAFETY)) {
            (true, _) => Leaks::Unfreed,
            (false, true) => Leaks::Lost,
            (false, false) => Leaks::Ignored,
        },
        never_wakes_spuriously: request.assumptions.contains(&Assumption::NoSpuriousWakeups),
        times_out_late: request.assumptions.contains(&Assumption::LateTimeouts),
        data_model: units.data_model,
        arguments: request.arguments.clone(),
        entries: request.entries.clone(),
        stubs: request.stubs.clone(),
        stack_bytes: Some(Limits::stack_bytes(scoopc_c::STACK_BYTES)),
        observers: None,
        is_task: request.property_file.is_some() || task.is_some(),
    };
    let (mut program, _) = compile(&mut units, "", &options, loader.sources)?;
    let disk = loader.disk();
    program.disk = disk.clone();
    for file in program.files.values() {
        if !file.library && !units.is_input(&file.name) {
            let text = quotable(&file.name).unwrap_or_default();
            loader.sources.add(file.name.clone(), text.into());
        }
    }
    let files = (0..).map_while(|id| loader.sources.get(id).ok());
    let texts = Vec::from_iter(
        files
            .filter(|file| !ends_in(Path::new(file.name()), "i"))
            .map(|file| &file.source()[..]),
    );
    program.constants = c_sizes::constants(&texts, units.first_flags());
    let mut compiled = Compiled::of_program(program)?;
    for property in &properties {
        let (names, functions) = c_atoms::functions(property, loader.sources);
        let options = Options {
            observers: Some(names),
            ..options.clone()
        };
        let (mut program, labels) = compile(&mut units, &functions, &options, loader.sources)?;
        program.disk = disk.clone();
        if let Input::Threads(threads) = &mut compiled.input {
            threads
                .observed
                .push(c_atoms::observe(property, program, &labels)?);
        }
    }
    compiled.properties = properties;
    if let Some(task) = task {
        compiled.default_kinds = asked.iter().map(|property| property.kind).collect();
        (compiled.task_inputs, compiled.unknown_properties) =
            (Some(task.inputs), unknown_properties);
    }
    Ok(compiled)
}

/// SV-COMP's properties that are asked for, and the names of those among them that scoopc does not know.
fn properties_of_competition(
    loader: &Loader,
    task: Option<&Task>,
) -> Result<(Vec<Property>, Vec<String>), Failure> {
    if let Some(property) = crate::loaded::read_property(loader.request, &Reader::default())? {
        return Ok((vec![property], Vec::new()));
    }
    let (mut known, mut unknown, request) = (Vec::new(), Vec::new(), loader.request);
    for path in task.iter().flat_map(|task| &task.property_files) {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        // A task is often copied without its property files.
        let property = match read_text(path) {
            Ok(text) => Property::parse(&text).ok(),
            Err(_) => Property::named_by(path),
        };
        match property {
            Some(property) if request.skipped.contains(&property.kind) => {}
            Some(property)
                if request.kinds.is_empty() || request.kinds.contains(&property.kind) =>
            {
                known.push(property)
            }
            // A goal for coverage is no property of the program.
            None if request.kinds.is_empty() && !name.starts_with("coverage-") => {
                unknown.push(name.into_owned())
            }
            _ => {}
        }
    }
    Ok((known, unknown))
}

fn compile(
    units: &mut Units,
    appendix: &str,
    options: &Options,
    sources: &mut Sources,
) -> Result<(Program, Labels), Failure> {
    let inputs = units.of_inputs(appendix)?;
    let result =
        tracing::info_span!("compile").in_scope(|| scoopc_c::compile(inputs, options, units));
    let failure = units.failure.get_mut().ok().and_then(Option::take);
    result.map_err(|error| failure.unwrap_or_else(|| diagnostic(error, sources).into()))
}

fn not_a_task(path: &Path, cause: impl std::fmt::Display) -> Failure {
    Failure::refused(format!("{} is not a task: {cause}", path.display()))
}

/// The task, if the inputs are one.
fn read_task(loader: &Loader) -> Result<Option<Task>, Failure> {
    if !loader
        .paths
        .iter()
        .any(|path| ends_in(path, "yml") || ends_in(path, "yaml"))
    {
        return Ok(None);
    }
    let path = loader.single_path("a task")?;
    let task = Task::parse(path, &loader.reader.text(path)?);
    task.map(Some).map_err(|cause| not_a_task(path, cause))
}

/// Quotes the line, if its file can be read.
fn diagnostic(
    scoopc_c::Error { message, position }: scoopc_c::Error,
    sources: &mut Sources,
) -> Diagnostic {
    let known = (0..)
        .map_while(|id| sources.get(id).ok())
        .position(|file| *file.name() == position.file);
    let file = known
        .or_else(|| Some(sources.add(position.file.clone(), quotable(&position.file)?.into())));
    let label = file.and_then(|file| {
        let line = sources
            .line_range(file, position.line.checked_sub(1)? as usize)
            .ok()?;
        let text = sources.get(file).ok()?.source()[line.clone()].trim_end();
        // An error of the lexer has the preprocessor's column.
        let (column, first) = text
            .char_indices()
            .skip(position.column as usize - 1)
            .find(|it| !it.1.is_whitespace())
            .or(text.char_indices().last())?;
        let word = text[column..]
            .find(|it: char| !it.is_alphanumeric() && it != '_')
            .unwrap_or(text.len() - column);
        Some(Label::primary(
            file,
            line.start + column..line.start + column + word.max(first.len_utf8()),
        ))
    });
    match label {
        Some(label) => Diagnostic::error().with_message(message).with_label(label),
        None => Diagnostic::error().with_message(format!("{position}: {message}")),
    }
}
