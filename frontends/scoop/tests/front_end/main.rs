//! The front end, from files in memory to a verified program or to diagnostics.

mod diagnostics;
mod libraries;
mod limits;
mod probes;
mod projects;
mod validity;

use codespan_reporting::files::Files as _;
use scoopc_ir::{Action, Program, Sources};
use scoopc_scoop::{Files, Options};
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

/// Paths with their texts.
struct Memory<'a>(&'a [(&'a str, &'a str)]);

impl Files for Memory<'_> {
    fn read(&self, path: &Path) -> io::Result<String> {
        let file = self.0.iter().find(|&&(name, _)| Path::new(name) == path);
        file.map(|&(_, text)| text.into())
            .ok_or(io::ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let entry = |file: &(&str, &str)| {
            Some(folder.join(Path::new(file.0).strip_prefix(folder).ok()?.iter().next()?))
        };
        Ok(Vec::from_iter(
            self.0.iter().filter_map(entry).collect::<BTreeSet<_>>(),
        ))
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.list(path).is_ok_and(|entries| !entries.is_empty())
    }

    fn variable(&self, name: &str) -> Option<String> {
        (name == "SHARED").then(|| "../shared".into())
    }
}

/// Compiles the folder `app`. Each error is a line, `FILE:LINE:COLUMN: MESSAGE` or `MESSAGE`.
fn compile(files: &[(&str, &str)], options: &Options) -> Result<Program, String> {
    let mut sources = Sources::new();
    let outcome = scoopc_scoop::compile(&["app".into()], &Memory(files), options, &mut sources);
    let program = outcome.map_err(|diagnostics| {
        let lines = diagnostics
            .iter()
            .map(|diagnostic| match diagnostic.labels.first() {
                Some(label) => {
                    let at = sources.location(label.file_id, label.range.start).unwrap();
                    let code = diagnostic.code.iter().map(|code| format!(" [{code}]"));
                    let code = String::from_iter(code);
                    let file = sources.name(label.file_id).unwrap();
                    format!(
                        "{file}:{}:{}: {}{code}",
                        at.line_number, at.column_number, diagnostic.message
                    )
                }
                None => diagnostic.message.clone(),
            });
        lines.collect::<Vec<_>>().join("\n")
    })?;
    scoopc_ir::verify(&program).unwrap();
    Ok(program)
}

fn compile_text(text: &str) -> Result<Program, String> {
    compile(&[("app/a.e", text)], &Options::default())
}

/// A root class whose creation procedure is the given routine text, followed by other features.
fn root(make: &str) -> String {
    format!("class APP create make feature make {make} end")
}

#[track_caller]
fn assert_refused(outcome: Result<Program, String>, expected: &str) {
    match outcome {
        Ok(_) => panic!("accepted, but expected: {expected}"),
        Err(errors) => assert!(
            errors.contains(expected),
            "expected: {expected}\nfound: {errors}"
        ),
    }
}

fn unsupported(program: &Program) -> Vec<&str> {
    let edges = program.procs.values().flat_map(|proc| proc.edges());
    edges
        .filter_map(|(_, edge)| match &edge.action {
            Action::Unsupported(what) => Some(what.as_str()),
            _ => None,
        })
        .collect()
}
