//! The temporal operators as they are written, in terms of the few that formulas keep.

use crate::formula::{Formulas, Id, Node};

/// The paths that a temporal operator speaks of.
#[derive(Clone, Copy, PartialEq)]
pub enum Paths {
    /// In CTL some path, and in LTL the only one.
    Some,
    All,
}

#[derive(Clone, Copy)]
pub enum Unary {
    Next,
    Eventually,
    Always,
}

#[derive(Clone, Copy)]
pub enum Binary {
    Until,
    WeakUntil,
    Release,
}

impl Unary {
    pub fn from_token(token: &str) -> Option<Unary> {
        match token {
            "X" => Some(Unary::Next),
            "F" | "<>" => Some(Unary::Eventually),
            "G" | "[]" => Some(Unary::Always),
            _ => None,
        }
    }

    pub fn apply(self, paths: Paths, p: Id, formulas: &mut Formulas) -> Id {
        if paths == Paths::All {
            let dual = match self {
                Unary::Next => Unary::Next,
                Unary::Eventually => Unary::Always,
                Unary::Always => Unary::Eventually,
            };
            let not_p = formulas.not(p);
            let counterexample = dual.apply(Paths::Some, not_p, formulas);
            return formulas.not(counterexample);
        }
        let node = match self {
            Unary::Next => Node::Next(p),
            Unary::Eventually => Node::Until(formulas.constant(true), p),
            Unary::Always => Node::Always(p),
        };
        formulas.add(node)
    }
}

impl Binary {
    pub fn from_token(token: &str) -> Option<Binary> {
        match token {
            "U" => Some(Binary::Until),
            "W" => Some(Binary::WeakUntil),
            "R" | "V" => Some(Binary::Release),
            _ => None,
        }
    }

    /// In LTL both kinds of paths mean the same, and this one gives a single `Until`.
    pub fn linear_paths(self) -> Paths {
        match self {
            Binary::Until => Paths::Some,
            Binary::WeakUntil | Binary::Release => Paths::All,
        }
    }

    pub fn apply(self, paths: Paths, p: Id, q: Id, formulas: &mut Formulas) -> Id {
        match (paths, self) {
            (Paths::Some, Binary::Until) => formulas.add(Node::Until(p, q)),
            (Paths::Some, Binary::WeakUntil) => {
                let ways = [Node::Until(p, q), Node::Always(p)].map(|way| formulas.add(way));
                formulas.any(&ways)
            }
            (Paths::Some, Binary::Release) => {
                let both = formulas.all(&[p, q]);
                Binary::WeakUntil.apply(paths, q, both, formulas)
            }
            (Paths::All, _) => {
                let (not_p, not_q) = (formulas.not(p), formulas.not(q));
                let (dual, left, right) = match self {
                    Binary::Until => (Binary::Release, not_p, not_q),
                    Binary::Release => (Binary::Until, not_p, not_q),
                    Binary::WeakUntil => (Binary::Until, not_q, formulas.none(&[p, q])),
                };
                let counterexample = dual.apply(Paths::Some, left, right, formulas);
                formulas.not(counterexample)
            }
        }
    }
}
