//! Translates LTL to automata. A state is a set of formulas that the rest of the run must satisfy.

mod expand;
mod normal_form;
mod reduce;

use crate::automaton::{Automaton, Cube, Edge, Promises};
use crate::formula::{Formulas, Id};
use expand::Expander;
use indexmap::IndexSet;
use normal_form::NormalForms;
use std::fmt;

const MAX_STATES: usize = 10_000;

/// The limit that a formula's automaton would exceed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TooLarge {
    States,
    Eventualities,
    Effort,
}

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the formula is too large: its automaton has ")?;
        match self {
            TooLarge::States => write!(f, "more than {MAX_STATES} states"),
            TooLarge::Eventualities => write!(f, "more than {} acceptance sets", Promises::BITS),
            TooLarge::Effort => f.write_str("too many edges to build"),
        }
    }
}

impl std::error::Error for TooLarge {}

pub fn violations(formulas: &Formulas, root: Id) -> Result<Automaton, TooLarge> {
    let mut expander = Expander::new(NormalForms::of(formulas));
    let start = expander
        .forms
        .conjuncts(expander.forms.of_node(root, false));
    let mut obligations = IndexSet::from([expander.obligations(start)]);
    let mut states = Vec::new();
    while let Some(conjuncts) = obligations.get_index(states.len()) {
        let edges = expander
            .expand_all(conjuncts)?
            .into_iter()
            .map(|term| Edge {
                target: obligations.insert_full(term.next).0 as u32,
                promises: term.promises,
                guard: term.guard,
            });
        states.push(edges.collect());
        if obligations.len() > MAX_STATES {
            return Err(TooLarge::States);
        }
    }
    let automaton = Automaton {
        atoms: formulas.atoms.clone(),
        states,
        kept_when: expander.kept_when,
        is_free_of_next: !formulas.has_next(),
    };
    Ok(automaton.trimmed().merged())
}

/// Turns formulas without temporal operators into disjunctions of cubes.
pub struct Guards(Expander);

impl Guards {
    pub fn new(formulas: &Formulas) -> Guards {
        Guards(Expander::new(NormalForms::of(formulas)))
    }

    pub fn cubes(&mut self, condition: Id) -> Result<Vec<Cube>, TooLarge> {
        let terms = self
            .0
            .expand_all(&[self.0.forms.of_node(condition, true)])?;
        Ok(terms.iter().map(|term| term.guard).collect())
    }
}
