//! From files to a net, a process rewrite system or an LMNtal program.

use crate::failure::Failure;
use crate::formulas::{expressions, refuse_expressions};
use crate::language::{Language, service_files};
use crate::loader::{Compiled, Loader};
use scoopc_engine::{GraphInput, Input, NetInput, PrsInput, TextFile};
use scoopc_ir::net::Condition;
use scoopc_ir::{Kind, Sources};
use scoopc_models::{conditions, constraints, contest, mdrp, mist, pnml, tina};
use scoopc_temporal::Atom;
use sha2::{Digest, Sha256};
use std::path::{Path, PathBuf};

/// Reads a text, and leaves it in `sources`.
fn parse<T>(
    name: &str,
    text: &str,
    sources: &mut Sources,
    read: impl FnOnce(&str) -> scoopc_models::Result<T>,
) -> Result<T, Failure> {
    let file = sources.add(name.to_owned(), text.to_owned().into());
    read(text).map_err(|error| error.in_file(file).into())
}

pub fn load_net(loader: &mut Loader, language: Language) -> Result<Compiled, Failure> {
    let TextFile { file, text } = loader.reader.file(loader.single_path("a net")?)?;
    let Loader {
        request,
        formulas,
        reader,
        sources,
        ..
    } = loader;
    let read = match language {
        Language::Mdrp => mdrp::read,
        Language::Mist => mist::read,
        Language::Tina => tina::read,
        _ => pnml::read,
    };
    let mut net = parse(&file, &text, sources, read)?;
    if let Some(text) = &request.initial {
        net.initial = parse("--init", text, sources, |text| match language {
            Language::Mdrp => mdrp::initial(text, &net.places),
            _ => constraints::initial(text, &net),
        })?;
    }
    if !request.targets.is_empty() {
        net.targets.clear();
    }
    let mut alternatives = Vec::new();
    for target in &request.targets {
        let path = Path::new(target);
        let (name, text) =
            if path.exists() || path.extension().is_some_and(|ending| ending == "prop") {
                (target.as_str(), reader.text(path)?)
            } else {
                ("--target", target.clone())
            };
        if language == Language::Mdrp {
            let read = |text: &str| mdrp::targets(text, &net.places);
            net.targets.extend(parse(name, &text, sources, read)?);
        } else {
            alternatives.push(parse(name, &text, sources, |text| {
                conditions::read(text, &net)
            })?);
        }
    }
    let mut condition = (!alternatives.is_empty()).then(|| Condition::any(alternatives));
    if let Some(targets) = condition.as_ref().and_then(Condition::to_targets) {
        (net.targets, condition) = (targets, None);
    }
    let mut contest_formulas = Vec::new();
    if let Some(path) = &request.property_file {
        if !request.kinds.is_empty() || !request.targets.is_empty() || request.has_formula() {
            return Err(Failure::refused(
                "`--property-file` goes with no `--property`, `--target` or formula",
            ));
        }
        let TextFile { file, text } = reader.file(path)?;
        contest_formulas = parse(&file, &text, sources, |text| contest::read(text, &net))?;
    }
    let (names, meanings) = formulas.propositions(sources, |text, place| {
        let condition = conditions::read(&text[place.start..place.end], &net);
        condition.map_err(|fault| place.error(fault.message))
    })?;
    let properties = formulas.parse(Some(&names), sources)?;
    let mut propositions: indexmap::IndexMap<_, _> = (0..).map(Atom::Named).zip(meanings).collect();
    for text in expressions(&properties) {
        let meaning = parse("the formula", text, sources, |text| {
            conditions::read(text, &net)
        })?;
        propositions.insert(Atom::Expression(text.clone()), meaning);
    }
    let input = NetInput {
        net,
        file,
        condition,
        formulas: contest_formulas,
        propositions,
    };
    // With a formula, a net need not have a target.
    let has_question = input.has_target() || properties.is_empty();
    let kinds = Vec::from_iter(has_question.then_some(Kind::Covered));
    let compiled = Compiled::new(Input::Net(input), kinds);
    Ok(Compiled {
        properties,
        ..compiled.with_names(names)
    })
}

fn read_all(
    loader: &Loader,
    paths: impl Iterator<Item = PathBuf>,
) -> Result<Vec<(String, String)>, Failure> {
    paths
        .map(|path| loader.reader.file(&path).map(|file| (file.file, file.text)))
        .collect()
}

pub fn load_prs(loader: &mut Loader, language: Language) -> Result<Compiled, Failure> {
    if !loader.formulas.texts.is_empty() {
        return Err(Failure::refused(
            "formulas do not apply to a process rewrite system",
        ));
    }
    let (prs, program) = if language == Language::Services {
        let files = read_all(
            loader,
            loader.paths.iter().flat_map(|path| service_files(path)),
        )?;
        let system = scoopc_services::compile(&files, loader.sources)?;
        (
            scoopc_derive::derive(&system.program, &system.labels),
            Some(system.program),
        )
    } else {
        let TextFile { file, text } = loader.reader.file(loader.single_path("a `.prs` file")?)?;
        let read = |text: &str| scoopc_models::prs::read(&file, text);
        (parse(&file, &text, loader.sources, read)?, None)
    };
    let (names, propositions) = loader
        .formulas
        .propositions(loader.sources, |text, place| {
            let name = text[place.start..place.end].trim();
            let points = Some(prs.points_called(name)).filter(|points| !points.is_empty());
            points.ok_or_else(|| place.error(format!("the system has no program point `{name}`")))
        })?;
    let kind = match loader.request.targets[..] {
        [] => Kind::Deadlock,
        _ => Kind::Covered,
    };
    let input = Input::Prs(PrsInput {
        prs,
        program,
        propositions,
    });
    Ok(Compiled::new(input, vec![kind]).with_names(names))
}

/// The files together are one program.
pub fn load_lmntal(loader: &mut Loader, arithmetic: bool) -> Result<Compiled, Failure> {
    if let Some(folder) = loader.paths.iter().find(|path| path.is_dir()) {
        return Err(Failure::refused(format!(
            "{} is no LMNtal file",
            folder.display()
        )));
    }
    let files = read_all(loader, loader.paths.iter().cloned())?;
    let Loader {
        formulas, sources, ..
    } = loader;
    let program = scoopc_lmntal::compile(&files, arithmetic, sources)?;
    let (names, propositions) = formulas.propositions(sources, scoopc_lmntal::proposition)?;
    let input = GraphInput {
        program,
        propositions,
        sources: sources.clone(),
    };
    let properties = formulas.parse(Some(&names), sources)?;
    refuse_expressions(&properties)?;
    let words: String = files
        .iter()
        .flat_map(|(_, text)| text.split_whitespace())
        .collect();
    Ok(Compiled {
        properties,
        source_digest: Some(format!("{:x}", Sha256::digest(words))),
        ..Compiled::new(Input::Graph(input), Vec::new()).with_names(names)
    })
}
