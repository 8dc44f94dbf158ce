//! SV-COMP's task files. Their expected verdicts are not read here.

use crate::input::error;
use crate::{Diagnostic, Kind, read_text};
use scoopc_c::DataModel;
use serde::Deserialize;
use std::path::{Path, PathBuf};

pub struct Task {
    pub inputs: Vec<PathBuf>,
    /// Those of its properties that scoopc knows.
    pub kinds: Vec<Kind>,
    pub data_model: Option<DataModel>,
}

#[derive(Deserialize)]
struct Definition {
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

#[derive(Default, Deserialize)]
struct Settings {
    data_model: Option<String>,
}

impl Task {
    /// The task, if the inputs are one.
    pub fn among(inputs: &[PathBuf]) -> Result<Option<Task>, Vec<Diagnostic>> {
        match inputs {
            [only] if Task::is_named_by(only) => Task::read(only).map(Some),
            _ if inputs.iter().any(|path| Task::is_named_by(path)) => {
                Err(error("a task is a single input"))
            }
            _ => Ok(None),
        }
    }

    pub(super) fn is_named_by(path: &Path) -> bool {
        path.extension().is_some_and(|ending| {
            ending.eq_ignore_ascii_case("yml") || ending.eq_ignore_ascii_case("yaml")
        })
    }

    fn read(path: &Path) -> Result<Task, Vec<Diagnostic>> {
        let fault = |cause: &dyn std::fmt::Display| {
            error(format!("{} is not a task: {cause}", path.display()))
        };
        let definition: Definition =
            serde_saphyr::from_str(&read_text(path)?).map_err(|cause| fault(&cause))?;
        let files = match definition.input_files {
            Files::One(file) => vec![file],
            Files::Several(files) => files,
        };
        Ok(Task {
            inputs: files.iter().map(|file| path.with_file_name(file)).collect(),
            kinds: definition
                .properties
                .iter()
                .filter_map(|it| super::Property::kind_named_by(&it.property_file))
                .collect(),
            data_model: definition
                .options
                .data_model
                .map(|name| name.parse())
                .transpose()
                .map_err(|cause| fault(&cause))?,
        })
    }
}
