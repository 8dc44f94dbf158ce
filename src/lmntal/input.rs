//! From paths to an LMNtal program, and from a `.psym` file to propositions.

use crate::input::error;
use crate::{Diagnostic, Language, Limits, Sources, read_text};
use codespan_reporting::files::Files;
use scoopc_ir::Position;
use scoopc_ir::graph::{Place, Program, Rule};
use scoopc_rewrite::Rewriter;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::path::{Path, PathBuf};

pub fn is_lmntal(path: &Path, language: Option<Language>) -> bool {
    let has_ending = || (path.extension()).is_some_and(|ending| ending.eq_ignore_ascii_case("lmn"));
    language.map_or_else(has_ending, |language| language == Language::Lmntal)
}

/// A file whose lines are `name = meaning`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Propositions {
    pub file: String,
    pub text: String,
}

impl Propositions {
    pub fn read(path: &Path) -> Result<Propositions, Vec<Diagnostic>> {
        Ok(Propositions {
            file: path.display().to_string(),
            text: read_text(path)?,
        })
    }

    /// Each name, with what `parse` makes of the whole text and the place of its meaning.
    pub(super) fn parse<T>(
        &self,
        sources: &mut Sources,
        parse: impl Fn(&str, Place) -> Result<T, Box<Diagnostic>>,
    ) -> Result<Vec<(String, T)>, Vec<Diagnostic>> {
        let mut place = Place {
            end: 0,
            ..scoopc_lmntal::register(&self.file, &self.text, sources)
        };
        let mut all: Vec<(String, T)> = Vec::new();
        for line in self.text.split_inclusive('\n') {
            (place.start, place.end) = (place.end, place.end + line.len());
            let content = line.trim();
            if content.is_empty() || ["%", "#", "//"].iter().any(|c| content.starts_with(c)) {
                continue;
            }
            let (before, _) = line.split_once('=').unwrap_or_default();
            let (name, start) = (before.trim(), place.start + before.len() + 1);
            if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || c == '_') {
                return Err(vec![*place.error("expected `name = meaning`")]);
            } else if all.iter().any(|known| known.0 == name) {
                return Err(vec![*place.error(format!("`{name}` is defined twice"))]);
            }
            let meaning = parse(&self.text, Place { start, ..place }).map_err(|e| vec![*e])?;
            all.push((name.to_owned(), meaning));
        }
        Ok(all)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LoadOptions {
    /// Operators on numbers reduce outside guards too.
    pub arithmetic: bool,
    pub propositions: Propositions,
}

/// A program that compiles.
pub struct Model {
    pub program: Program,
    pub options: LoadOptions,
    pub(super) names: Vec<String>,
    patterns: Vec<Rule>,
    /// A digest of the program's text, without its white space.
    pub(super) fingerprint: String,
    sources: Sources,
}

/// The files together are one program.
pub fn load(
    paths: &[PathBuf],
    options: &LoadOptions,
    sources: &mut Sources,
) -> Result<Model, Vec<Diagnostic>> {
    if let Some(other) = (paths.iter()).find(|path| path.is_dir()) {
        return Err(error(format!("{} is no LMNtal file", other.display())));
    }
    let read = |path: &PathBuf| Ok((path.display().to_string(), read_text(path)?));
    let files: Vec<(String, String)> = (paths.iter().map(read)).collect::<Result<_, Vec<_>>>()?;
    let program =
        scoopc_lmntal::compile(&files, options.arithmetic, sources).map_err(|e| vec![*e])?;
    let propositions = options
        .propositions
        .parse(sources, scoopc_lmntal::proposition)?;
    let (names, patterns) = propositions.into_iter().unzip();
    let words: String = files
        .iter()
        .flat_map(|file| file.1.split_whitespace())
        .collect();
    let model = Model {
        program,
        options: options.clone(),
        names,
        patterns,
        fingerprint: format!("{:x}", Sha256::digest(words)),
        sources: sources.clone(),
    };
    model.compile().map_err(|e| vec![*e])?;
    Ok(model)
}

impl Model {
    fn compile(&self) -> scoopc_rewrite::Compiled<Rewriter> {
        let mut rewriter = Rewriter::new(&self.program)?;
        (self.patterns.iter()).try_for_each(|pattern| rewriter.add_proposition(pattern))?;
        Ok(rewriter)
    }

    pub fn rewriter(&self, limits: &Limits) -> Rewriter {
        // The rewriter outlives the borrow, so it gets a copy.
        let mut copy = Limits::default();
        copy.backdate(limits.elapsed());
        (copy.time, copy.memory) = (limits.time, limits.memory);
        (copy.interrupted, copy.peers) = (limits.interrupted.clone(), limits.peers.clone());
        let mut rewriter = self.compile().expect("it has compiled before");
        rewriter.watch(std::sync::Arc::new(copy));
        rewriter
    }

    pub(super) fn position(&self, place: Place) -> Position {
        let location = self.sources.location(place.source, place.start).ok();
        Position {
            file: self.sources.name(place.source).unwrap_or_default(),
            line: location.map_or(0, |at| at.line_number as u32),
            column: location.map_or(0, |at| at.column_number as u32),
        }
    }
}
