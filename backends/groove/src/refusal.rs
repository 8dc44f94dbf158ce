//! Why a program has no grammar.

use codespan_reporting::diagnostic::Label;
use codespan_reporting::files::Files;
use scoopc_ir::{Diagnostic, Position, Sources};

/// A construct that the rules cannot express exactly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// A noun phrase, such as "a division of 32-bit naturals".
    pub construct: String,
    /// In the user's code, if any leads to the construct.
    pub position: Position,
}

impl Refusal {
    pub fn diagnostic(&self, sources: &Sources) -> Diagnostic {
        let Position { file, line, column } = &self.position;
        let message = format!("the GROOVE rules cannot express {}", self.construct);
        let diagnostic = Diagnostic::error().with_message(message);
        match self.label(sources) {
            Some(label) => diagnostic.with_label(label),
            None => diagnostic.with_note(format!("at {file}:{line}:{column}")),
        }
    }

    /// IR can name files that were not read.
    fn label(&self, sources: &Sources) -> Option<Label<usize>> {
        let Position { file, line, column } = &self.position;
        let mut files = (0..).map_while(|id| Some((id, sources.get(id).ok()?)));
        let (id, source) = files.find(|(_, source)| source.name() == file)?;
        let line = sources
            .line_range(id, (*line as usize).checked_sub(1)?)
            .ok()?;
        let mut characters = source.source()[line.clone()].char_indices();
        let start = line.start + characters.nth((*column as usize).checked_sub(1)?)?.0;
        Some(Label::primary(id, start..start))
    }
}
