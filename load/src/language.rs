//! The languages of inputs, and how names tell them.

use crate::failure::Failure;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    Eiffel,
    /// Threaded C: .c, .i, a folder of them, or a task .yml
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

impl Language {
    pub const NETS: [Language; 4] = [
        Language::Mdrp,
        Language::Mist,
        Language::Tina,
        Language::Pnml,
    ];

    /// The language that files with this ending belong to.
    pub fn of_ending(path: &Path) -> Option<Language> {
        Some(match path.extension()?.to_ascii_lowercase().to_str()? {
            "e" | "ecf" => Language::Eiffel,
            "c" | "h" | "i" | "yml" | "yaml" => Language::C,
            "ir" => Language::Ir,
            "tts" | "mdrp" => Language::Mdrp,
            "spec" => Language::Mist,
            "net" => Language::Tina,
            "pnml" => Language::Pnml,
            "svc" => Language::Services,
            "prs" => Language::Prs,
            "lmn" => Language::Lmntal,
            _ => return None,
        })
    }

    /// Eiffel takes all that no other language does.
    pub(crate) fn of_inputs(paths: &[PathBuf]) -> Result<Language, Failure> {
        if paths.iter().any(|path| is_standard_input(path)) {
            return Err(Failure::refused("standard input needs `--from FORMAT`"));
        }
        let language = |path: &PathBuf| {
            if !path.is_dir() {
                return Language::of_ending(path);
            } else if !service_files(path).is_empty() {
                return Some(Language::Services);
            }
            // A project in Eiffel may have some C.
            let is_eiffel = |file: PathBuf| Language::of_ending(&file) == Some(Language::Eiffel);
            let is_c =
                !files_below(path).any(is_eiffel) && files_below(path).any(|it| ends_in(&it, "c"));
            is_c.then_some(Language::C)
        };
        let mut named = paths
            .iter()
            .filter_map(|path| Some((path, language(path)?)));
        let Some((first, language)) = named.next() else {
            return Ok(Language::Eiffel);
        };
        match named.find(|&(_, other)| other != language) {
            None => Ok(language),
            Some((other, _)) => Err(Failure::refused(format!(
                "{} and {} are in different languages",
                first.display(),
                other.display()
            ))),
        }
    }
}

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn ends_in(path: &Path, ending: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

/// By name, without those in hidden folders.
fn files_below(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_shown = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let entries = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_shown);
    entries
        .flatten()
        .map(DirEntry::into_path)
        .filter(|path| path.is_file())
}

/// The `.c` files below a folder, or else the path itself.
pub fn c_files(path: &Path) -> Vec<PathBuf> {
    let is_c = |file: &PathBuf| path.is_dir() && ends_in(file, "c");
    match Vec::from_iter(files_below(path).filter(is_c)) {
        files if files.is_empty() => vec![path.to_owned()],
        files => files,
    }
}

/// The `.svc` files in a folder, or else the path itself.
pub fn service_files(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = path.read_dir() else {
        return vec![path.to_owned()];
    };
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| ends_in(path, "svc") && !path.is_dir());
    paths.sort();
    paths
}
