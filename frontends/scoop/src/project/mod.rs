//! From the command line's inputs to the classes of a system, its root and its constants.

mod condition;
mod defines;
mod ecf;
mod element;
mod root;
mod target;

pub use defines::apply_defines;
pub use root::{Root, find_root};

use crate::error::{Error, Pos, Result};
use crate::model::{ClassFile, System};
use crate::{Files, Options};
use std::path::{Component, Path, PathBuf};

/// Folders can form cycles through links.
const MAX_FOLDER_DEPTH: usize = 32;

#[derive(Default)]
pub struct Project {
    /// Those of override clusters come first.
    pub class_files: Vec<ClassFile>,
    /// `CLASS.procedure` or `CLASS`, and where an `.ecf` says so.
    pub root: Option<(String, Pos)>,
    /// Is NaN equal to itself, and less than all other reals?
    pub orders_reals: bool,
}

pub fn discover(
    inputs: &[PathBuf],
    files: &dyn Files,
    options: &Options,
    system: &mut System,
) -> Result<Project> {
    let mut project = Project::default();
    if let Some(path) = &options.eiffel_base {
        let ecf = if files.is_folder(path) {
            &path.join("base.ecf")
        } else {
            path
        };
        ecf::read_eiffel_base(ecf, system, &mut project)?;
        if !system.has_eiffel_base() {
            return Err(Error::unlocated(format!(
                "{} is not EiffelBase",
                ecf.display()
            )));
        }
    }
    let (mut has_ecf, mut paths) = (false, Vec::new());
    for input in inputs {
        let ecf = if files.is_folder(input) {
            own_ecf(input, files)?
        } else {
            has_extension(input, "ecf").then(|| input.clone())
        };
        has_ecf |= ecf.is_some();
        match ecf {
            Some(ecf) => ecf::read(&ecf, options.target_name.as_deref(), system, &mut project)?,
            None if files.is_folder(input) => {
                let is_wanted = |path: &str| {
                    !path
                        .split('/')
                        .any(|part| part == "EIFGENs" || part.starts_with('.'))
                };
                collect_classes(input, "", MAX_FOLDER_DEPTH, files, &is_wanted, &mut paths)?;
            }
            None => paths.push(input.clone()),
        }
    }
    if !has_ecf && let Some(name) = &options.target_name {
        return Err(Error::unlocated(format!(
            "there is no .ecf to take the target `{name}` from"
        )));
    }
    let plain = paths.into_iter().map(|path| ClassFile {
        path,
        ..ClassFile::default()
    });
    project.class_files.extend(plain);
    project.class_files.sort_by_key(|file| !file.overrides);
    let mut seen = foldhash::HashSet::default();
    project
        .class_files
        .retain(|file| seen.insert(normalized(&file.path)));
    if project.class_files.is_empty() && project.root.is_none() {
        let names: Vec<String> = inputs
            .iter()
            .map(|input| input.display().to_string())
            .collect();
        return Err(Error::unlocated(format!(
            "no Eiffel classes in {}",
            names.join(", ")
        )));
    }
    Ok(project)
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

fn entries(folder: &Path, files: &dyn Files) -> Result<Vec<PathBuf>> {
    let unreadable = |error| Error::unlocated(format!("cannot read {}: {error}", folder.display()));
    let mut entries = files.list(folder).map_err(unreadable)?;
    entries.sort();
    Ok(entries)
}

/// The folder's only `.ecf`, or the one that is named after it.
fn own_ecf(folder: &Path, files: &dyn Files) -> Result<Option<PathBuf>> {
    let mut found = entries(folder, files)?;
    found.retain(|path| has_extension(path, "ecf"));
    if found.len() > 1 {
        found.retain(|path| path.file_stem() == folder.file_name());
    }
    Ok(found.pop())
}

/// Adds the `.e` files down to `depth` folders below. `is_wanted` is asked about each file and
/// folder, as a path from where the search began that starts with `/`.
fn collect_classes(
    folder: &Path,
    relative: &str,
    depth: usize,
    files: &dyn Files,
    is_wanted: &dyn Fn(&str) -> bool,
    found: &mut Vec<PathBuf>,
) -> Result<()> {
    for entry in entries(folder, files)? {
        let relative = format!(
            "{relative}/{}",
            entry.file_name().unwrap_or_default().display()
        );
        if !is_wanted(&relative) {
            continue;
        }
        if files.is_folder(&entry) {
            if depth > 0 {
                collect_classes(&entry, &relative, depth - 1, files, is_wanted, found)?;
            }
        } else if has_extension(&entry, "e") {
            found.push(entry);
        }
    }
    Ok(())
}

/// Without `.`, and without the `..` that can be taken back.
fn normalized(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if clean.file_name().is_some() => drop(clean.pop()),
            other => clean.push(other),
        }
    }
    if clean.as_os_str().is_empty() {
        ".".into()
    } else {
        clean
    }
}
