//! SV-COMP's property files and result words.

use scoopc_engine::Verdict;
use scoopc_ir::{Action, Kind, MemoryAction, Program, Storage};
use scoopc_report::Report;
use std::path::Path;

/// The name that SV-COMP gives a property, its kind, and its formulas without spaces.
const PROPERTIES: [(&str, Kind, &[&str]); 6] = [
    ("unreach-call", Kind::Assertion, &["G!call(reach_error())"]),
    (
        "unreach-call",
        Kind::Assertion,
        &["G!call(__VERIFIER_error())"],
    ),
    ("no-data-race", Kind::DataRace, &["G!data-race"]),
    ("no-overflow", Kind::Overflow, &["G!overflow"]),
    ("no-deadlock", Kind::Deadlock, &["G!deadlock"]),
    (
        "valid-memsafety",
        Kind::Memory,
        &["Gvalid-deref", "Gvalid-free", "Gvalid-memtrack"],
    ),
];

pub struct Property {
    name: &'static str,
    pub kind: Kind,
    /// The text of its file.
    pub specification: String,
}

impl Property {
    /// The kind that a property file of this name asks for.
    pub fn kind_named_by(path: &Path) -> Option<Kind> {
        PROPERTIES
            .iter()
            .find(|(name, ..)| path.file_stem() == Some(name.as_ref()))
            .map(|&(_, kind, _)| kind)
    }

    /// Fails with what the file is not.
    pub fn parse(text: &str) -> Result<Property, &'static str> {
        let specification = text.trim().to_owned();
        let squeezed: String = specification.split_whitespace().collect();
        let checks = squeezed.split("CHECK").filter(|check| !check.is_empty());
        let formulas: Option<Vec<&str>> = checks
            .map(|check| check.strip_prefix("(init(main()),LTL(")?.strip_suffix("))"))
            .collect();
        let mut formulas = formulas.unwrap_or_default();
        formulas.sort_unstable();
        match PROPERTIES.iter().find(|&&(.., known)| known == formulas) {
            Some(&(name, kind, _)) => Ok(Property {
                name,
                kind,
                specification,
            }),
            None => Err(
                "none of unreach-call, no-data-race, no-overflow, no-deadlock and valid-memsafety, from `main`",
            ),
        }
    }

    /// `true`, `false(PROPERTY)` or `unknown`. scoopc's kinds `memory` and `overflow` have faults
    /// that SV-COMP does not count, and lack leaks.
    pub fn result(&self, program: &Program, report: &Report) -> String {
        let failure = report.trace.last().map_or("", |step| &step.action);
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| failure.contains(phrase));
        let broken = match (report.verdict, self.kind) {
            (Verdict::Safe, Kind::Memory) if allocates(program) => None,
            (Verdict::Safe, _) => return "true".to_owned(),
            (Verdict::Violated, Kind::Memory) if says(&["a free ", "a second free "]) => {
                Some("valid-free")
            }
            (Verdict::Violated, Kind::Memory) => {
                says(&["a read ", "a write "]).then_some("valid-deref")
            }
            (Verdict::Violated, Kind::Overflow) => {
                says(&["a signed overflow"]).then_some(self.name)
            }
            (Verdict::Violated, _) => Some(self.name),
            _ => None,
        };
        broken.map_or("unknown".to_owned(), |name| format!("false({name})"))
    }
}

fn allocates(program: &Program) -> bool {
    program.procs.values().flat_map(|proc| proc.edges()).any(|(_, edge)| {
        matches!(edge.action, Action::Memory(MemoryAction::New { block, .. }) if program.blocks[block].storage == Storage::Heap)
    })
}
