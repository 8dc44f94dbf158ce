//! The statements about one state that formulas are made of.

use crate::ParseError;
use scoopc_ir::ProbeRequest;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    Deadlock,
    Terminated,
    /// One of the names that the formula was read with, by its position.
    Named(usize),
    /// The text between braces, in the language of the input.
    Expression(String),
    /// The probe's count, on the left, compares so with the bound.
    Count {
        probe: ProbeRequest,
        comparison: Comparison,
        bound: u32,
    },
}

impl Atom {
    pub fn parse(text: &str) -> Result<Atom, ParseError> {
        crate::syntax::parse_atom(text)
    }
}

/// What it tests, or of a count, what that counts.
impl std::fmt::Display for Atom {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Atom::Deadlock => f.write_str("deadlock"),
            Atom::Terminated => f.write_str("terminated"),
            Atom::Named(index) => write!(f, "proposition {}", index + 1),
            Atom::Expression(text) => write!(f, "{{{text}}}"),
            Atom::Count { probe, .. } => match probe {
                ProbeRequest::Inside(name) => write!(f, "in({name})"),
                ProbeRequest::At(name) => write!(f, "at({name})"),
                ProbeRequest::Objects {
                    class, condition, ..
                } => write!(f, "({class}: {condition})"),
            },
        }
    }
}

/// The names of propositions, if those stand in the place of the atoms about a program.
pub type Names<'a> = Option<&'a [String]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Comparison {
    pub fn holds(self, count: u32, bound: u32) -> bool {
        match self {
            Comparison::Eq => count == bound,
            Comparison::Ne => count != bound,
            Comparison::Lt => count < bound,
            Comparison::Le => count <= bound,
            Comparison::Gt => count > bound,
            Comparison::Ge => count >= bound,
        }
    }
}

/// The truth of every atom in one state, a bit for each.
pub(crate) type Valuation = u64;

pub(crate) const MAX_ATOMS: usize = Valuation::BITS as usize;

pub(crate) fn valuation(atoms: usize, holds: impl Fn(usize) -> bool) -> Valuation {
    (0..atoms).fold(0, |bits, atom| bits | Valuation::from(holds(atom)) << atom)
}
