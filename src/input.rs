//! From paths to a program.

use scoopc_ir::{Diagnostic, Program, Sources};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// Far above any source file, and small enough to refuse a wrong input at once.
const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    Eiffel,
    /// Threaded C: .c, .i, or a task .yml
    C,
    Ir,
    /// A thread transition system: .tts or .mdrp
    #[value(alias = "tts")]
    Mdrp,
    /// A net for MIST: .spec
    #[value(alias = "spec")]
    Mist,
    /// A net for Tina: .net
    #[value(alias = "net")]
    Tina,
    Pnml,
    /// A system of services: .svc
    #[value(alias = "svc")]
    Services,
    /// A process rewrite system: .prs
    Prs,
    /// Graphs and their rewrite rules: .lmn
    #[value(alias = "lmn")]
    Lmntal,
}

#[derive(Default)]
pub struct LoadOptions {
    /// By default, the ending of a name tells, and Eiffel takes all that no other language does.
    pub language: Option<Language>,
    pub eiffel: scoopc_scoop::Options,
    pub c: crate::threads::LoadOptions,
}

pub(crate) fn read_limited(source: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    if source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {} MiB",
            MAX_FILE_BYTES >> 20
        )));
    }
    Ok(encoding_rs::UTF_8
        .decode(&bytes)
        .0
        .replace("\r\n", "\n")
        .replace('\r', "\n"))
}

struct Disk;

impl scoopc_scoop::Files for Disk {
    fn read(&self, path: &Path) -> io::Result<String> {
        if is_stdin(path) {
            read_limited(io::stdin())
        } else {
            read_limited(std::fs::File::open(path)?)
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut paths = folder
            .read_dir()?
            .map(|entry| Ok(entry?.path()))
            .collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        Ok(paths)
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub(crate) fn error(message: impl std::fmt::Display) -> Vec<Diagnostic> {
    vec![Diagnostic::error().with_message(message)]
}

/// The text of a file, or of standard input for `-`.
pub fn read_text(path: &Path) -> Result<String, Vec<Diagnostic>> {
    scoopc_scoop::Files::read(&Disk, path)
        .map_err(|cause| error(format!("cannot read {}: {cause}", path.display())))
}

/// Compiles the inputs. `sources` receives the texts that diagnostics and traces refer to.
pub fn load(
    inputs: &[PathBuf],
    options: &LoadOptions,
    sources: &mut Sources,
) -> Result<Program, Vec<Diagnostic>> {
    if options.language.is_none() && inputs.iter().any(|path| is_stdin(path)) {
        return Err(error("standard input needs `--from FORMAT`"));
    }
    let is_net = |path: &PathBuf| crate::net::Format::of(path, options.language).is_some();
    if inputs.iter().any(is_net) {
        return Err(error(
            "a net is no program: it can be checked, explored or converted",
        ));
    }
    if crate::threads::is_c(inputs, options.language) {
        return crate::threads::load(inputs, &options.c, sources);
    }
    let is_ir = |path: &PathBuf| {
        path.extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("ir"))
    };
    if options.language == Some(Language::Ir)
        || options.language.is_none() && inputs.iter().any(is_ir)
    {
        return load_ir(inputs, &options.eiffel, sources);
    }
    let program = scoopc_scoop::compile(inputs, &Disk, &options.eiffel, sources)?;
    scoopc_ir::verify(&program).map_err(|fault| {
        error(format!(
            "internal error: the compiled program is ill-formed: {fault}"
        ))
    })?;
    Ok(program)
}

fn load_ir(
    inputs: &[PathBuf],
    options: &scoopc_scoop::Options,
    sources: &mut Sources,
) -> Result<Program, Vec<Diagnostic>> {
    let [path] = inputs else {
        return Err(error("a program in IR is a single input"));
    };
    let scoopc_scoop::Options {
        root,
        target_name,
        defines,
        arguments,
        probes,
    } = options;
    if root.is_some()
        || target_name.is_some()
        || !(defines.is_empty() && arguments.is_empty() && probes.is_empty())
    {
        return Err(error(
            "constants, roots, arguments and atoms are compiled in, so IR cannot be given any",
        ));
    }
    scoopc_ir::parse(&path.display().to_string(), read_text(path)?, sources)
        .map_err(|diagnostic| vec![diagnostic])
}
