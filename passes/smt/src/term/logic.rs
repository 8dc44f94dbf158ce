//! Connectives, choices and arrays.

use super::{Node, Operator, Sort, Term, Terms};

impl Terms {
    pub fn not(&self, term: Term) -> Term {
        match self.node(term) {
            Node::Bool(truth) => Term::bool(!truth),
            Node::Apply(Operator::Not, operands) => operands[0],
            Node::Apply(Operator::And, all) => self.or(all.iter().map(|&part| self.not(part))),
            Node::Apply(Operator::Or, all) => self.and(all.iter().map(|&part| self.not(part))),
            _ => self.raw(Operator::Not, &[term]),
        }
    }

    /// The term if `truth`, and otherwise its negation.
    pub fn literal(&self, term: Term, truth: bool) -> Term {
        if truth { term } else { self.not(term) }
    }

    /// The inverse of [`Terms::literal`].
    pub fn split_sign(&self, literal: Term) -> (Term, bool) {
        let negated = self.operands(literal, Operator::Not);
        negated.map_or((literal, true), |operands| (operands[0], false))
    }

    pub fn and(&self, parts: impl IntoIterator<Item = Term>) -> Term {
        self.connect(Operator::And, Term::FALSE, parts)
    }

    pub fn or(&self, parts: impl IntoIterator<Item = Term>) -> Term {
        self.connect(Operator::Or, Term::TRUE, parts)
    }

    pub fn implies(&self, premise: Term, conclusion: Term) -> Term {
        self.or([self.not(premise), conclusion])
    }

    fn connect(&self, op: Operator, decisive: Term, parts: impl IntoIterator<Item = Term>) -> Term {
        let mut flat = Vec::new();
        for part in parts {
            match self.operands(part, op) {
                Some(nested) => flat.extend_from_slice(&nested),
                None if part == decisive => return decisive,
                None => flat.extend(part.as_bool().is_none().then_some(part)),
            }
        }
        flat.sort_unstable();
        flat.dedup();
        let has_opposite = |&part: &Term| {
            let (atom, is_positive) = self.split_sign(part);
            !is_positive && flat.binary_search(&atom).is_ok()
        };
        match flat[..] {
            [] => self.not(decisive),
            [only] => only,
            _ if flat.iter().any(has_opposite) => decisive,
            _ => self.raw(op, &flat),
        }
    }

    /// The parts of a conjunction. `true` has none.
    pub fn conjuncts(&self, term: Term) -> Vec<Term> {
        match self.operands(term, Operator::And) {
            Some(parts) => parts.to_vec(),
            None => Vec::from_iter((term != Term::TRUE).then_some(term)),
        }
    }

    pub(super) fn same(&self, a: Term, b: Term) -> Term {
        match (a.min(b), a.max(b)) {
            _ if a == b => Term::TRUE,
            (Term::TRUE, other) => other,
            (Term::FALSE, other) => self.not(other),
            (a, b) => self.raw(Operator::Same, &[a, b]),
        }
    }

    pub fn ite(&self, condition: Term, then: Term, otherwise: Term) -> Term {
        match self.split_sign(condition) {
            _ if then == otherwise => then,
            (Term::TRUE, _) => then,
            (Term::FALSE, _) => otherwise,
            (atom, false) => self.ite(atom, otherwise, then),
            _ if then == Term::TRUE => self.or([condition, otherwise]),
            _ if otherwise == Term::TRUE => self.implies(condition, then),
            _ if self.sort(then) == Sort::Bool => self.or([
                self.and([condition, then]),
                self.and([self.not(condition), otherwise]),
            ]),
            _ => self.raw(Operator::If, &[condition, then, otherwise]),
        }
    }

    /// 1 or 0.
    pub fn indicator(&self, condition: Term) -> Term {
        self.ite(condition, self.int(1), Term::ZERO)
    }

    pub fn fill(&self, value: Term) -> Term {
        self.raw(Operator::Fill, &[value])
    }

    pub fn store(&self, array: Term, index: Term, value: Term) -> Term {
        let array = match self.operands(array, Operator::Store) {
            Some(earlier) if earlier[1] == index => earlier[0],
            _ => array,
        };
        let is_there = match (
            self.operands(value, Operator::Select),
            self.operands(array, Operator::Fill),
        ) {
            (Some(read), _) if read[..] == [array, index] => true,
            (_, filled) => filled.is_some_and(|filled| filled[0] == value),
        };
        if is_there {
            array
        } else {
            self.raw(Operator::Store, &[array, index, value])
        }
    }

    /// Reads through stores, so that only variables are ever selected from.
    pub fn select(&self, mut array: Term, index: Term) -> Term {
        let (mut undecided, known) = (Vec::new(), self.as_int(index));
        let last = loop {
            match self.node(array) {
                Node::Apply(Operator::Store, parts) => {
                    let is_here = match known.zip(self.as_int(parts[1])) {
                        Some((wanted, stored)) => Term::bool(wanted == stored),
                        None => self.eq(parts[1], index),
                    };
                    match is_here {
                        Term::TRUE => break parts[2],
                        Term::FALSE => {}
                        _ => undecided.push((is_here, parts[2])),
                    }
                    array = parts[0];
                }
                Node::Apply(Operator::Fill, value) => break value[0],
                Node::Apply(Operator::If, arms) => {
                    let [then, otherwise] = [arms[1], arms[2]].map(|arm| self.select(arm, index));
                    break self.ite(arms[0], then, otherwise);
                }
                _ => break self.raw(Operator::Select, &[array, index]),
            }
        };
        let choose = |otherwise, (is_here, value)| self.ite(is_here, value, otherwise);
        undecided.into_iter().rev().fold(last, choose)
    }

    /// `false`, 0, or the array of zeroes.
    pub fn zero(&self, sort: Sort) -> Term {
        match sort {
            Sort::Bool => Term::FALSE,
            Sort::Int => Term::ZERO,
            Sort::Array => self.fill(Term::ZERO),
        }
    }
}
