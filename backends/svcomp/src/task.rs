//! SV-COMP's task files. Their expected verdicts are not read here.

use serde::{Deserialize, de::IgnoredAny};
use std::path::{Path, PathBuf};

pub struct Task {
    pub inputs: Vec<PathBuf>,
    pub property_files: Vec<PathBuf>,
    pub data_model: Option<String>,
}

/// A key that is misspelt must not leave a default in force. Those with an underscore bear on no verdict.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Definition {
    #[serde(rename = "format_version")]
    _format_version: Option<IgnoredAny>,
    #[serde(rename = "required_files")]
    _required_files: Option<IgnoredAny>,
    #[serde(rename = "additional_information")]
    _additional_information: Option<IgnoredAny>,
    input_files: Files,
    #[serde(default)]
    properties: Vec<Property>,
    #[serde(default)]
    options: Settings,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Files {
    One(PathBuf),
    Several(Vec<PathBuf>),
}

#[derive(Deserialize)]
struct Property {
    property_file: PathBuf,
}

#[derive(Deserialize)]
enum Language {
    C,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    #[serde(rename = "language")]
    _language: Option<Language>,
    data_model: Option<String>,
}

impl Task {
    /// `path` is the task's own, which those of its files are relative to.
    pub fn parse(path: &Path, text: &str) -> Result<Task, String> {
        let definition: Definition =
            serde_saphyr::from_str(text).map_err(|cause| cause.to_string())?;
        let files = match definition.input_files {
            Files::One(file) => vec![file],
            Files::Several(files) => files,
        };
        let properties = definition.properties.iter();
        Ok(Task {
            inputs: files.iter().map(|file| path.with_file_name(file)).collect(),
            property_files: properties
                .map(|property| path.with_file_name(&property.property_file))
                .collect(),
            data_model: definition.options.data_model,
        })
    }
}

/// Blanks the line markers of preprocessed C, since a witness counts the lines of the file itself.
pub fn without_line_markers(text: &str) -> String {
    let is_marker = |line: &str| {
        line.strip_prefix('#').is_some_and(|rest| {
            rest.trim_start()
                .starts_with(|first: char| first.is_ascii_digit())
                || rest.starts_with("line")
        })
    };
    Vec::from_iter(
        text.lines()
            .map(|line| if is_marker(line) { "" } else { line }),
    )
    .join("\n")
}
