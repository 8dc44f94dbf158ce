//! From paths to a process rewrite system.

use crate::input::error;
use crate::{Diagnostic, Language, Program, Sources, read_text};
use scoopc_ir::prs::Prs;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Services,
    Rules,
}

fn ends_in(path: &Path, ending: &str) -> bool {
    !path.is_dir() && (path.extension()).is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

/// The file itself, or the `.svc` files in a folder.
fn files(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = path.read_dir() else {
        return vec![path.to_owned()];
    };
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| ends_in(path, "svc"));
    paths.sort();
    paths
}

impl Format {
    /// None for any other input.
    pub fn of(path: &Path, language: Option<Language>) -> Option<Format> {
        match language {
            Some(Language::Services) => Some(Format::Services),
            Some(Language::Prs) => Some(Format::Rules),
            None if ends_in(path, "prs") => Some(Format::Rules),
            None if files(path).iter().any(|file| ends_in(file, "svc")) => Some(Format::Services),
            _ => None,
        }
    }
}

pub struct Model {
    pub prs: Prs,
    /// What services compile to.
    pub program: Option<Program>,
}

/// `language` is needed if the names of the files do not tell it.
pub fn load(
    paths: &[PathBuf],
    language: Option<Language>,
    sources: &mut Sources,
) -> Result<Model, Vec<Diagnostic>> {
    let is_services = |path: &PathBuf| Format::of(path, language) == Some(Format::Services);
    if paths.iter().all(is_services) {
        let read = |path: PathBuf| Ok((path.display().to_string(), read_text(&path)?));
        let texts: Result<Vec<_>, Vec<Diagnostic>> =
            paths.iter().flat_map(|p| files(p)).map(read).collect();
        let system = scoopc_services::compile(&texts?, sources)?;
        return Ok(Model {
            prs: scoopc_derive::derive(&system.program, &system.labels),
            program: Some(system.program),
        });
    }
    let [path] = paths else {
        return Err(error(
            "a system is one `.prs` file, or else only `.svc` files",
        ));
    };
    let (name, text) = (path.display().to_string(), read_text(path)?);
    let read = scoopc_models::prs::read(&name, &text);
    let file = sources.add(name, text.into());
    Ok(Model {
        prs: read.map_err(|error| vec![error.in_file(file)])?,
        program: None,
    })
}
