//! From files of Eiffel or of IR to a program.

use crate::failure::Failure;
use crate::formulas::refuse_expressions;
use crate::loader::{Compiled, Loader};
use scoopc_engine::Input;
use scoopc_ir::{Program, Sources};
use scoopc_scoop::Options;
use scoopc_temporal::{Atom, Property, probes};
use sha2::{Digest, Sha256};

pub fn load_eiffel(loader: &mut Loader) -> Result<Compiled, Failure> {
    let Loader {
        request,
        formulas,
        sources,
        ..
    } = loader;
    let properties = formulas.parse(None, sources)?;
    refuse_expressions(&properties)?;
    let (names, atoms) = formulas.propositions(sources, |text, place| {
        match Atom::parse(&text[place.start..place.end]) {
            Ok(Atom::Expression(_)) => Err(place.error("braces are no atom of SCOOP")),
            parsed => parsed.map_err(|fault| place.error(fault.message)),
        }
    })?;
    let mut options = Options {
        root: request.root.clone(),
        target_name: request.target_name.clone(),
        defines: request.defines.clone(),
        arguments: request.arguments.clone().unwrap_or_default(),
        stubs: request.stubs.clone(),
        eiffel_base: request.eiffel_base.clone(),
        probes: formulas.probes.clone(),
    };
    let mut needed = probes(properties.iter().flat_map(Property::atoms).chain(&atoms));
    needed.retain(|probe| !options.probes.contains(probe));
    options.probes.extend(needed);
    let program = scoopc_scoop::compile(loader.paths, &loader.reader, &options, sources)?;
    Ok(Compiled {
        source_digest: Some(digest(&program, sources, &options)),
        properties,
        probes: options.probes,
        propositions: names.into_iter().zip(atoms).collect(),
        ..Compiled::of_program(program)?
    })
}

pub fn load_ir(loader: &mut Loader) -> Result<Compiled, Failure> {
    let file = loader.reader.file(loader.single_path("a program in IR")?)?;
    let properties = loader.formulas.parse(None, loader.sources)?;
    let is_compiled_in = |atom: &Atom| !matches!(atom, Atom::Deadlock | Atom::Terminated);
    if loader.formulas.propositions.is_some()
        || properties
            .iter()
            .flat_map(Property::atoms)
            .any(is_compiled_in)
    {
        return Err(Failure::refused(
            "atoms are compiled in, so IR cannot be given any",
        ));
    }
    let mut program = scoopc_ir::parse(&file.file, file.text, loader.sources)?;
    program.disk = loader.disk();
    let mut compiled = Compiled::of_program(program)?;
    match &mut compiled.input {
        Input::Threads(threads) => {
            for property in &properties {
                let program = threads.program().clone();
                threads
                    .observed
                    .push(crate::c_atoms::observe(property, program, &Vec::new())?);
            }
        }
        input => {
            compiled.source_digest = input
                .program()
                .map(|program| digest(program, loader.sources, &Options::default()))
        }
    }
    Ok(Compiled {
        properties,
        ..compiled
    })
}

/// A digest of the user's sources and of the options that change the program. Names of files and
/// the white space in them do not count.
fn digest(program: &Program, sources: &Sources, options: &Options) -> String {
    let users = program.files.values().filter(|file| !file.library);
    let names: std::collections::HashSet<&String> = users.map(|file| &file.name).collect();
    let files = (0..)
        .map_while(|id| sources.get(id).ok())
        .filter(|file| names.contains(file.name()));
    let mut parts: Vec<String> = files
        .map(|file| file.source().split_whitespace().collect())
        .collect();
    let defines = options.defines.iter();
    parts.extend(defines.map(|(name, value)| format!("{}={value}", name.to_lowercase())));
    parts.sort();
    parts.extend(
        options
            .root
            .iter()
            .chain(&options.target_name)
            .map(|name| name.to_lowercase()),
    );
    parts.extend_from_slice(&options.arguments);
    parts.extend_from_slice(&program.stubs);
    format!("{:x}", Sha256::digest(parts.join("\0")))
}
