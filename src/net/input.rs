//! From a path to a net, with the initial state and the targets of the command line.

use crate::{Diagnostic, Language, Sources, read_text};
use scoopc_ir::net::{Initial, Net, Target};
use scoopc_models::{constraints, mdrp, mist, pnml, tina};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Mdrp,
    Mist,
    Tina,
    Pnml,
}

impl Format {
    /// None for a program.
    pub fn of(path: &Path, language: Option<Language>) -> Option<Format> {
        let ending = path.extension().filter(|_| !path.is_dir());
        let ending = ending.unwrap_or_default().to_ascii_lowercase();
        match (language, ending.to_str()) {
            (Some(Language::Mdrp), _) | (None, Some("tts" | "mdrp")) => Some(Format::Mdrp),
            (Some(Language::Mist), _) | (None, Some("spec")) => Some(Format::Mist),
            (Some(Language::Tina), _) | (None, Some("net")) => Some(Format::Tina),
            (Some(Language::Pnml), _) | (None, Some("pnml")) => Some(Format::Pnml),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// By default, the name of the file tells.
    pub language: Option<Language>,
    pub initial: Option<String>,
    /// They replace those of the file. Each is a target, or the name of a file of targets.
    pub targets: Vec<String>,
}

/// A net, and the name of its file.
pub struct Model {
    pub net: Net,
    pub file: String,
}

/// Reads a text, and leaves it in `sources`.
fn parse<T>(
    name: &str,
    text: String,
    sources: &mut Sources,
    read: impl FnOnce(&str) -> scoopc_models::Result<T>,
) -> Result<T, Vec<Diagnostic>> {
    let result = read(&text);
    let file = sources.add(name.to_owned(), text.into());
    result.map_err(|error| vec![error.in_file(file)])
}

pub fn load(
    path: &Path,
    options: &LoadOptions,
    sources: &mut Sources,
) -> Result<Model, Vec<Diagnostic>> {
    let file = path.display().to_string();
    let Some(format) = Format::of(path, options.language) else {
        return Err(crate::input::error(format!("{file} is not a net")));
    };
    let read = match format {
        Format::Mdrp => mdrp::read,
        Format::Mist => mist::read,
        Format::Tina => tina::read,
        Format::Pnml => pnml::read,
    };
    let mut net = parse(&file, read_text(path)?, sources, read)?;
    if let Some(text) = &options.initial {
        let read = |text: &str| read_initial(text, format, &net);
        net.initial = parse("--init", text.clone(), sources, read)?;
    }
    if !options.targets.is_empty() {
        net.targets.clear();
    }
    for target in &options.targets {
        let (name, text) = match Path::new(target) {
            path if path.exists() || path.extension().is_some_and(|ending| ending == "prop") => {
                (target.as_str(), read_text(path)?)
            }
            _ => ("--target", target.clone()),
        };
        let targets = parse(name, text, sources, |text| read_targets(text, format, &net))?;
        net.targets.extend(targets);
    }
    Ok(Model { net, file })
}

fn read_initial(text: &str, format: Format, net: &Net) -> scoopc_models::Result<Initial> {
    match format {
        Format::Mdrp => mdrp::initial(text, &net.places),
        _ => constraints::initial(text, &net.places, net.initial.clone()),
    }
}

fn read_targets(text: &str, format: Format, net: &Net) -> scoopc_models::Result<Vec<Target>> {
    match format {
        Format::Mdrp => mdrp::targets(text, &net.places),
        _ => constraints::targets(text, &net.places),
    }
}
