//! A temporal property, in any of the three notations.

use crate::{Atom, Automaton, Ctl, Ltl, Names, ParseError};
use indexmap::IndexSet;
use scoopc_ir::{Kind, ProbeRequest};
use serde::{Deserialize, Serialize};

/// A property as the user has written it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PropertyText {
    Ltl(String),
    Ctl(String),
    NeverClaim { file: String, text: String },
}

impl PropertyText {
    pub fn kind(&self) -> Kind {
        match self {
            PropertyText::Ltl(_) | PropertyText::NeverClaim { .. } => Kind::Ltl,
            PropertyText::Ctl(_) => Kind::Ctl,
        }
    }

    /// The name that diagnostics give it, and the text.
    pub fn source(&self) -> (&str, &str) {
        match self {
            PropertyText::Ltl(text) => ("--ltl", text),
            PropertyText::Ctl(text) => ("--ctl", text),
            PropertyText::NeverClaim { file, text } => (file, text),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// The runs that must not happen.
    Linear(Automaton),
    Branching(Ctl),
}

#[derive(Clone, Debug)]
pub struct Property {
    pub text: PropertyText,
    pub(crate) form: Form,
}

impl Property {
    pub fn parse(text: PropertyText, names: Names) -> Result<Property, ParseError> {
        let form = match &text {
            PropertyText::Ltl(text) => {
                let bad_runs = Ltl::parse_over(text, names)?.violations();
                Form::Linear(bad_runs.map_err(|too_large| ParseError {
                    range: 0..text.len(),
                    message: too_large.to_string(),
                })?)
            }
            PropertyText::Ctl(text) => Form::Branching(Ctl::parse_over(text, names)?),
            PropertyText::NeverClaim { text, .. } => {
                Form::Linear(Automaton::from_never_claim_over(text, names)?)
            }
        };
        Ok(Property { text, form })
    }

    pub fn kind(&self) -> Kind {
        self.text.kind()
    }

    pub fn atoms(&self) -> &[Atom] {
        match &self.form {
            Form::Linear(automaton) => automaton.atoms(),
            Form::Branching(formula) => formula.atoms(),
        }
    }

    pub fn is_stutter_invariant(&self) -> bool {
        match &self.form {
            Form::Linear(automaton) => automaton.is_stutter_invariant(),
            Form::Branching(formula) => formula.is_stutter_invariant(),
        }
    }

    /// Whether a run can stand for the claim that the property `holds`, or that it does not.
    /// `word` has the truth of every atom at each position, and repeats from `loop_start` on. One
    /// run says too little of a CTL formula to be refused.
    pub fn admits_run(&self, holds: bool, word: &[Vec<bool>], loop_start: Option<usize>) -> bool {
        match (&self.form, loop_start) {
            (Form::Branching(_), _) => true,
            (Form::Linear(bad_runs), Some(start)) if !holds && start < word.len() => {
                bad_runs.accepts(&word[..start], &word[start..])
            }
            (Form::Linear(_), _) => false,
        }
    }
}

/// What a front end must compile for these atoms, in order.
pub fn probes<'a>(atoms: impl IntoIterator<Item = &'a Atom>) -> Vec<ProbeRequest> {
    let probes = atoms.into_iter().filter_map(|atom| match atom {
        Atom::Count { probe, .. } => Some(probe.clone()),
        Atom::Deadlock | Atom::Terminated | Atom::Named(_) | Atom::Expression(_) => None,
    });
    IndexSet::<ProbeRequest>::from_iter(probes)
        .into_iter()
        .collect()
}
