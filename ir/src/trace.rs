//! A run, told in the words of the source language.

use serde::Serialize;
use std::fmt;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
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

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Step {
    pub processor: String,
    #[serde(flatten)]
    pub position: Position,
    /// A sentence without its subject, such as "reserves FORK#1".
    pub action: String,
    pub changes: Vec<Change>,
    /// The other processors that it starts, joins, wakes, reserves or races with.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub partners: Vec<String>,
    /// Whether it touches what the violation is about, so that a short trace keeps it.
    #[serde(skip)]
    pub is_key: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct StackFrame {
    pub function: String,
    #[serde(flatten)]
    pub position: Position,
}

/// A part of a condition, with its value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct NamedValue {
    pub name: String,
    pub value: String,
}

/// What a debugger would show of a processor.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ProcessorState {
    /// The user's frames, from the innermost.
    pub stack: Vec<StackFrame>,
    /// The locks or the regions that it holds.
    pub locks: Vec<String>,
    /// Those of the condition that has failed, or that it waits for.
    pub values: Vec<NamedValue>,
}

/// A processor's part in a violation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Participant {
    pub processor: String,
    #[serde(flatten)]
    pub position: Position,
    /// A sentence without its subject.
    pub action: String,
    #[serde(flatten)]
    pub state: ProcessorState,
}

/// The memory that a race or an invalid access is about.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct MemoryObject {
    /// With the path to the member, such as `account#1.balance`.
    pub name: String,
    /// Call stacks, which only a block on the heap has.
    pub allocated_at: Vec<StackFrame>,
    pub freed_at: Vec<StackFrame>,
}

/// The fault that a run ends in.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnosis {
    /// A noun phrase.
    pub message: String,
    /// The one that fails comes first.
    pub participants: Vec<Participant>,
    pub object: Option<MemoryObject>,
}

/// One party to a deadlock.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Wait {
    pub processor: String,
    #[serde(flatten)]
    pub position: Position,
    pub routine: String,
    /// What follows "waits", such as "to reserve FORK#2".
    pub waits: String,
    /// The processors in its way.
    pub held_by: Vec<String>,
    /// Whether they are threads that have ended without unlocking.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_holder_ended: bool,
    /// Those, and any that it waits for directly, as in a join.
    pub waits_for: Vec<String>,
    #[serde(flatten)]
    pub state: ProcessorState,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    pub steps: Vec<Step>,
    /// The index of the first of the steps that repeat for ever.
    pub loop_start: Option<usize>,
    pub waits: Vec<Wait>,
    pub diagnosis: Option<Diagnosis>,
}
