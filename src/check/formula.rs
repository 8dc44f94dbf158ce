//! Temporal formulas, as the user gives them.

use scoopc_ir::{Diagnostic, Kind, ProbeRequest, Sources};
use scoopc_temporal::{Atom, Automaton, Ctl, Ltl, Names, ParseError};

pub enum Formula {
    /// The runs that must not happen.
    Linear(Automaton),
    Branching(Ctl),
}

type Parsed<T> = Result<T, Vec<Diagnostic>>;

/// Parses a text that diagnostics call `name`.
fn parse<T>(
    name: &str,
    text: &str,
    sources: &mut Sources,
    names: Names,
    parser: fn(&str, Names) -> Result<T, ParseError>,
) -> Parsed<T> {
    let file = sources.add(name.to_owned(), text.to_owned().into());
    parser(text, names).map_err(|ParseError { range, message }| {
        let label = codespan_reporting::diagnostic::Label::primary(file, range);
        vec![Diagnostic::error().with_message(message).with_label(label)]
    })
}

impl Formula {
    pub fn ltl(text: &str, sources: &mut Sources) -> Parsed<Formula> {
        Formula::ltl_over(text, None, sources)
    }

    pub fn never_claim(name: &str, text: &str, sources: &mut Sources) -> Parsed<Formula> {
        Formula::never_claim_over(name, text, None, sources)
    }

    pub fn ctl(text: &str, sources: &mut Sources) -> Parsed<Formula> {
        Formula::ctl_over(text, None, sources)
    }

    pub(crate) fn ltl_over(text: &str, names: Names, sources: &mut Sources) -> Parsed<Formula> {
        parse("--ltl", text, sources, names, Ltl::parse_over)?
            .violations()
            .map(Formula::Linear)
            .map_err(crate::input::error)
    }

    pub(crate) fn never_claim_over(
        name: &str,
        text: &str,
        names: Names,
        sources: &mut Sources,
    ) -> Parsed<Formula> {
        parse(name, text, sources, names, Automaton::from_never_claim_over).map(Formula::Linear)
    }

    pub(crate) fn ctl_over(text: &str, names: Names, sources: &mut Sources) -> Parsed<Formula> {
        parse("--ctl", text, sources, names, Ctl::parse_over).map(Formula::Branching)
    }

    pub fn kind(&self) -> Kind {
        match self {
            Formula::Linear(_) => Kind::Ltl,
            Formula::Branching(_) => Kind::Ctl,
        }
    }

    /// What a front end must compile for these formulas, in order.
    pub fn probes(formulas: &[Formula]) -> Vec<ProbeRequest> {
        Formula::probes_of(formulas.iter().flat_map(Formula::atoms))
    }

    pub(crate) fn probes_of<'a>(atoms: impl Iterator<Item = &'a Atom>) -> Vec<ProbeRequest> {
        let probes = atoms.filter_map(|atom| match atom {
            Atom::Count { probe, .. } => Some(probe.clone()),
            Atom::Deadlock | Atom::Terminated | Atom::Named(_) => None,
        });
        indexmap::IndexSet::<ProbeRequest>::from_iter(probes)
            .into_iter()
            .collect()
    }

    pub(crate) fn atoms(&self) -> &[Atom] {
        match self {
            Formula::Linear(automaton) => automaton.atoms(),
            Formula::Branching(formula) => formula.atoms(),
        }
    }

    pub(super) fn is_stutter_invariant(&self) -> bool {
        match self {
            Formula::Linear(automaton) => automaton.is_stutter_invariant(),
            Formula::Branching(formula) => formula.is_stutter_invariant(),
        }
    }
}
