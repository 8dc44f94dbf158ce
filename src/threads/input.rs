//! From files of C to a program.

use super::Task;
use super::preprocess::{self, Preprocessor};
use crate::input::error;
use crate::{Diagnostic, Language, Program, Sources, read_text};
use codespan_reporting::files::Files;
use scoopc_c::{DataModel, Unit};
use scoopc_ir::Label;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    pub includes: Vec<PathBuf>,
    pub defines: Vec<(String, String)>,
    /// By default a task's own, and otherwise LP64.
    pub data_model: Option<DataModel>,
    /// The program's arguments, if they are fixed.
    pub arguments: Option<Vec<String>>,
    /// SV-COMP's rules hold, as they do for any task file.
    pub is_task: bool,
}

fn ends_in(path: &Path, wanted: &str) -> bool {
    path.extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case(wanted))
}

pub fn is_c(inputs: &[PathBuf], language: Option<Language>) -> bool {
    let is_named =
        |path: &PathBuf| ends_in(path, "c") || ends_in(path, "i") || Task::is_named_by(path);
    language.map_or(inputs.iter().any(is_named), |it| it == Language::C)
}

pub fn load(
    inputs: &[PathBuf],
    options: &LoadOptions,
    sources: &mut Sources,
) -> Result<Program, Vec<Diagnostic>> {
    let task = Task::among(inputs)?;
    let data_model = options
        .data_model
        .or(task.as_ref().and_then(|it| it.data_model))
        .unwrap_or_default();
    if task.is_some() {
        // No output may replace it.
        sources.add(inputs[0].display().to_string(), "".into());
    }
    let (mut units, mut preprocessor) = (Vec::new(), None);
    for path in task.as_ref().map_or(inputs, |task| &task.inputs) {
        let name = if path == Path::new("-") {
            "<stdin>".to_owned()
        } else {
            path.display().to_string()
        };
        let mut text = read_text(path)?;
        sources.add(name.clone(), text.clone().into());
        if ends_in(path, "i") && options.is_task {
            // A witness counts the lines of the file itself.
            let is_marker = |line: &str| {
                line.strip_prefix('#').is_some_and(|rest| {
                    rest.trim_start()
                        .starts_with(|it: char| it.is_ascii_digit())
                        || rest.starts_with("line")
                })
            };
            text = Vec::from_iter(
                text.lines()
                    .map(|line| if is_marker(line) { "" } else { line }),
            )
            .join("\n");
        } else if !ends_in(path, "i") && preprocess::is_needed(&text, options) {
            let ready = preprocessor.take().map_or_else(Preprocessor::new, Ok);
            let ready = preprocessor.insert(
                ready.map_err(|cause| error(format!("cannot write the headers: {cause}")))?,
            );
            text = ready
                .run(path, &name, &text, options, data_model)
                .map_err(error)?;
        }
        units.push(Unit { name, text });
    }
    let settings = scoopc_c::Options {
        data_model,
        arguments: options.arguments.clone(),
        is_task: options.is_task || task.is_some(),
    };
    let program =
        scoopc_c::compile(&units, &settings).map_err(|fault| vec![diagnostic(fault, sources)])?;
    for file in program
        .files
        .values()
        .filter(|file| !file.library && units.iter().all(|unit| unit.name != file.name))
    {
        sources.add(
            file.name.clone(),
            quotable(&file.name).unwrap_or_default().into(),
        );
    }
    scoopc_ir::verify(&program).map_err(|fault| {
        error(format!(
            "internal error: the compiled program is ill-formed: {fault}"
        ))
    })?;
    Ok(program)
}

/// The text of a header, or of a file that a line marker names. A marker can name any file, and
/// only those of C may end up in a report.
fn quotable(name: &str) -> Option<String> {
    let path = Path::new(name);
    let is_c = path.is_file() && (ends_in(path, "c") || ends_in(path, "h"));
    is_c.then(|| read_text(path).ok())?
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
        // The preprocessor changes the spaces within a line.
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
