//! Linear temporal logic.

use crate::formula::{Formulas, Id, Node};
use crate::syntax::{Logic, parse_formula};
use crate::{Atom, Automaton, Names, ParseError, TooLarge, translate};

#[derive(Clone, Debug)]
pub struct Ltl {
    formulas: Formulas,
    root: Id,
}

impl Ltl {
    pub fn parse(text: &str) -> Result<Ltl, ParseError> {
        Ltl::parse_over(text, None)
    }

    pub fn parse_over(text: &str, names: Names) -> Result<Ltl, ParseError> {
        let (formulas, root) = parse_formula(text, Logic::Linear, names)?;
        Ok(Ltl { formulas, root })
    }

    pub fn atoms(&self) -> &[Atom] {
        &self.formulas.atoms
    }

    /// Is it free of `X`, so that repeating a state cannot change its truth?
    pub fn is_stutter_invariant(&self) -> bool {
        !self.formulas.has_next()
    }

    /// The automaton of the runs on which the formula is false. It has the same atoms.
    pub fn violations(&self) -> Result<Automaton, TooLarge> {
        translate::violations(&self.formulas, self.root)
    }

    /// Evaluates the formula, without any automaton, on `prefix` followed by `cycle` for ever.
    /// Each position gives the truth of every atom.
    ///
    /// # Panics
    ///
    /// If the cycle is empty.
    pub fn holds_on<V: AsRef<[bool]>>(&self, prefix: &[V], cycle: &[V]) -> bool {
        assert!(!cycle.is_empty(), "a run is infinite");
        let length = prefix.len() + cycle.len();
        let after = |at: usize| {
            if at + 1 < length {
                at + 1
            } else {
                prefix.len()
            }
        };
        // The first sweep settles the start of the cycle, and the second all the rest.
        let fixpoint = |start: bool, rule: &dyn Fn(usize, bool) -> bool| {
            let mut truth = vec![start; length];
            for at in (0..length).rev().chain((0..length).rev()) {
                truth[at] = rule(at, truth[after(at)]);
            }
            truth
        };
        let mut truth: Vec<Vec<bool>> = Vec::new();
        for &node in &self.formulas.nodes {
            truth.push(match node {
                Node::True => vec![true; length],
                Node::Atom(atom) => prefix
                    .iter()
                    .chain(cycle)
                    .map(|at| at.as_ref()[atom])
                    .collect(),
                Node::Not(p) => truth[p].iter().map(|holds| !holds).collect(),
                Node::And(p, q) => (0..length).map(|at| truth[p][at] && truth[q][at]).collect(),
                Node::Next(p) => (0..length).map(|at| truth[p][after(at)]).collect(),
                Node::Until(p, q) => {
                    fixpoint(false, &|at, later| truth[q][at] || (truth[p][at] && later))
                }
                Node::Always(p) => fixpoint(true, &|at, later| truth[p][at] && later),
            });
        }
        truth[self.root][0]
    }
}
