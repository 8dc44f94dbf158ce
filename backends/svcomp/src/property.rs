//! SV-COMP's property files and result words.

use scoopc_engine::Verdict;
use scoopc_ir::Kind;
use scoopc_report::Report;
use std::path::Path;

/// The name that SV-COMP gives a property, its kind, and its formulas without spaces. A `*` stands for a name.
const PROPERTIES: [(&str, Kind, &[&str]); 6] = [
    ("unreach-call", Kind::Assertion, &["G!call(*())"]),
    ("no-data-race", Kind::DataRace, &["G!data-race"]),
    ("no-overflow", Kind::Overflow, &["G!overflow"]),
    ("no-deadlock", Kind::Deadlock, &["G!deadlock"]),
    (
        MEMORY_SAFETY,
        Kind::Memory,
        &["Gvalid-deref", "Gvalid-free", "Gvalid-memtrack"],
    ),
    (MEMORY_CLEANUP, Kind::Memory, &["Gvalid-memcleanup"]),
];
pub const MEMORY_SAFETY: &str = "valid-memsafety";
pub const MEMORY_CLEANUP: &str = "valid-memcleanup";

pub struct Property {
    pub name: &'static str,
    pub kind: Kind,
    /// The function that `unreach-call` names.
    pub function: Option<String>,
    /// The text of its file.
    pub specification: String,
}

impl Property {
    /// The property that a file of this name has by custom.
    pub fn named_by(path: &Path) -> Option<Property> {
        let &(name, kind, _) = PROPERTIES
            .iter()
            .find(|(name, ..)| path.file_stem() == Some(name.as_ref()))?;
        Some(Property {
            name,
            kind,
            function: None,
            specification: String::new(),
        })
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
        let mut function = None;
        if let [formula] = &mut formulas[..]
            && let Some(name) = formula
                .strip_prefix("G!call(")
                .and_then(|rest| rest.strip_suffix("())"))
        {
            (function, *formula) = (Some(name.to_owned()), "G!call(*())");
        }
        match PROPERTIES.iter().find(|&&(.., known)| known == formulas) {
            Some(&(name, kind, _)) => Ok(Property {
                name,
                kind,
                function,
                specification,
            }),
            None => Err(
                "none of unreach-call, no-data-race, no-overflow, no-deadlock, valid-memsafety and valid-memcleanup, from `main`",
            ),
        }
    }

    /// `true`, `false(PROPERTY)` or `unknown`. scoopc's kinds `memory` and `overflow` have faults
    /// that SV-COMP does not count.
    pub fn result(&self, report: &Report) -> String {
        let failure = report.trace.last().map_or("", |step| &step.action);
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| failure.contains(phrase));
        let broken = match (report.verdict, self.kind) {
            (Verdict::Safe, _) => return "true".to_owned(),
            (Verdict::Violated, _) if self.name == MEMORY_CLEANUP => {
                says(&["not freed"]).then_some(self.name)
            }
            (Verdict::Violated, Kind::Memory) if says(&["nothing points to"]) => {
                Some("valid-memtrack")
            }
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
