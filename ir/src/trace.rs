//! A run, told in the words of the source language.

use serde::Serialize;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Position {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl Position {
    /// Without the folders, which would push a report's text off the screen.
    pub fn short(&self) -> String {
        format!(
            "{}:{}",
            self.file.rsplit(['/', '\\']).next().unwrap_or_default(),
            self.line
        )
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Change {
    pub name: String,
    pub old: String,
    pub new: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Step {
    pub processor: String,
    #[serde(flatten)]
    pub position: Position,
    /// A sentence without its subject, such as "reserves FORK#1".
    pub action: String,
    pub changes: Vec<Change>,
}

/// One party to a deadlock.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Wait {
    pub processor: String,
    #[serde(flatten)]
    pub position: Position,
    pub routine: String,
    /// What follows "waits", such as "to reserve FORK#2".
    pub waits: String,
    /// The processors in its way.
    pub held_by: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    pub steps: Vec<Step>,
    /// The index of the first of the steps that repeat for ever.
    pub loop_start: Option<usize>,
    pub waits: Vec<Wait>,
}
