//! Computation tree logic.

use crate::formula::{Formulas, Id};
use crate::syntax::{Logic, parse_formula};
use crate::{Atom, Names, ParseError};

#[derive(Clone, Debug)]
pub struct Ctl {
    pub(crate) formulas: Formulas,
    pub(crate) root: Id,
}

impl Ctl {
    pub fn parse(text: &str) -> Result<Ctl, ParseError> {
        Ctl::parse_over(text, None)
    }

    pub fn parse_over(text: &str, names: Names) -> Result<Ctl, ParseError> {
        let (formulas, root) = parse_formula(text, Logic::Branching, names)?;
        Ok(Ctl { formulas, root })
    }

    pub fn atoms(&self) -> &[Atom] {
        &self.formulas.atoms
    }

    /// Is it free of `AX` and `EX`, so that repeating a state cannot change its truth?
    pub fn is_stutter_invariant(&self) -> bool {
        !self.formulas.has_next()
    }
}
