//! Process rewrite systems (Mayr, 2000): rules over terms with sequential and parallel composition.
//!
//! A rule applies on both sides of `∥`, and on the left of a dot only.

mod cactus;
mod index;
mod term;

pub use cactus::{Cactus, FrameId, Rewrite};
pub use index::RuleIndex;
pub use term::{Frame, Item, Notation, Term};

use crate::{File, FileId, Position, Span};
use cranelift_entity::{PrimaryMap, entity_impl};
use serde::{Deserialize, Serialize};

/// An atomic process: a program point.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Atom(u32);
entity_impl!(Atom, "q");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RuleId(u32);
entity_impl!(RuleId, "rule");

#[derive(Clone, Debug, PartialEq)]
pub struct Point {
    /// No other point has it.
    pub name: String,
    /// What the source calls it, which need not be unique.
    pub label: Option<String>,
    /// Empty if the system has no procedures.
    pub procedure: String,
    pub span: Span,
    /// What follows "waits" in a report, if a process can be blocked here.
    pub waits: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// Never empty.
    pub left: Term,
    pub right: Term,
    /// The point whose process takes the step.
    pub actor: Atom,
    /// A sentence without its subject, such as "calls a".
    pub action: String,
    pub span: Span,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prs {
    pub files: PrimaryMap<FileId, File>,
    pub points: PrimaryMap<Atom, Point>,
    pub rules: PrimaryMap<RuleId, Rule>,
    pub initial: Term,
    /// A term that is one of these, or is empty, has finished.
    pub finals: Vec<Atom>,
}

impl Prs {
    pub fn is_final(&self, term: &Term) -> bool {
        term.is_empty()
            || term
                .as_atom()
                .is_some_and(|atom| self.finals.contains(&atom))
    }

    /// The points with this name or label, or with this `procedure.label`.
    pub fn points_called(&self, name: &str) -> Vec<Atom> {
        let (procedure, label) = name.rsplit_once('.').unwrap_or(("", name));
        let is_meant = |point: &Point| {
            let is_inside = procedure.is_empty() || point.procedure == procedure;
            point.name == name || is_inside && point.label.as_deref() == Some(label)
        };
        let found = self.points.iter().filter(|(_, point)| is_meant(point));
        found.map(|(atom, _)| atom).collect()
    }

    pub fn position(&self, span: Span) -> Position {
        Position {
            file: self.files[span.file].name.clone(),
            line: span.line,
            column: span.column,
        }
    }

    /// A term as the literature writes it.
    pub fn show(&self, term: &Term) -> String {
        term.write(Notation::Mathematical, &|atom| {
            self.points[atom].name.clone()
        })
    }
}
