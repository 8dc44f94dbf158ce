//! Substitution, and walks over terms.

use super::{Node, Operator, Sort, Symbol, Term, Terms};
use crate::{Map, Set};
use std::collections::hash_map::Entry;

/// Splitting the choices in a comparison gives at most this many comparisons.
const MAX_CASES: usize = 16;

impl Terms {
    /// Applies an operator to operands of the right number and sorts.
    pub fn apply(&self, operator: Operator, operands: &[Term]) -> Term {
        let at = |index: usize| operands[index];
        match operator {
            Operator::Not => self.not(at(0)),
            Operator::And => self.and(operands.iter().copied()),
            Operator::Or => self.or(operands.iter().copied()),
            Operator::Same | Operator::Equals => self.eq(at(0), at(1)),
            Operator::If => self.ite(at(0), at(1), at(2)),
            Operator::AtMost => self.le(at(0), at(1)),
            Operator::Add => self.add(at(0), at(1)),
            Operator::Mul => self.mul(at(0), at(1)),
            Operator::Div => self.div(at(0), at(1)),
            Operator::Mod => self.modulo(at(0), at(1)),
            Operator::Bits(op, width) => self.bits(op, width, at(0), at(1)),
            Operator::Select => self.select(at(0), at(1)),
            Operator::Store => self.store(at(0), at(1), at(2)),
            Operator::Fill => self.fill(at(0)),
        }
    }

    /// Replaces, all at once, the variables for which `value` has a term.
    pub fn substitute(&self, term: Term, value: impl Fn(Symbol) -> Option<Term>) -> Term {
        self.substitution(value)(term)
    }

    /// [`Terms::substitute`] for many terms. A part that they share is rewritten once.
    pub fn substitution(&self, value: impl Fn(Symbol) -> Option<Term>) -> impl FnMut(Term) -> Term {
        let mut done = Map::default();
        move |term| {
            let is_touched = |term| self.symbols(term).iter().any(|&s| value(s).is_some());
            let replacement = |term| match self.as_symbol(term) {
                Some(symbol) => Some(value(symbol).unwrap_or(term)),
                None => (!is_touched(term)).then_some(term),
            };
            self.rewrite_with(term, &replacement, &mut done)
        }
    }

    pub fn rename(&self, term: Term, name: impl Fn(Symbol) -> Symbol) -> Term {
        self.substitute(term, |old| {
            Some(name(old)).filter(|&n| n != old).map(|n| self.var(n))
        })
    }

    /// Replaces each outermost part for which `replacement` has a term.
    pub fn rewrite(&self, term: Term, replacement: &dyn Fn(Term) -> Option<Term>) -> Term {
        self.rewrite_with(term, replacement, &mut Map::default())
    }

    /// `done` has the results for parts, from earlier calls with the same replacement.
    pub fn rewrite_with(
        &self,
        term: Term,
        replacement: &dyn Fn(Term) -> Option<Term>,
        done: &mut Map<Term, Term>,
    ) -> Term {
        if let Some(replaced) = replacement(term) {
            return replaced;
        }
        // A chain of stores can be too deep for recursion.
        let mut pending = vec![(term, false)];
        while let Some((next, has_children_done)) = pending.pop() {
            if has_children_done {
                let rebuilt = match self.node(next) {
                    Node::Sum(all, constant) => {
                        self.sum(all.iter().map(|(part, n)| (done[part], *n)), constant)
                    }
                    Node::Apply(operator, all) => {
                        self.apply(operator, &Vec::from_iter(all.iter().map(|t| done[t])))
                    }
                    _ => next,
                };
                done.insert(next, rebuilt);
            } else if let Entry::Vacant(entry) = done.entry(next) {
                if let Some(replaced) = replacement(next) {
                    entry.insert(replaced);
                } else {
                    pending.push((next, true));
                    pending.extend(self.node(next).children().map(|child| (child, false)));
                }
            }
        }
        done[&term]
    }

    /// The distinct parts of a term, outer ones first.
    pub fn subterms(&self, term: Term) -> Vec<Term> {
        let mut found = vec![term];
        let mut seen = Set::default();
        let mut next = 0;
        while let Some(&part) = found.get(next) {
            found.extend(self.node(part).children().filter(|&c| seen.insert(c)));
            next += 1;
        }
        found
    }

    /// The comparisons and Boolean variables that a formula is made of. Choices inside a
    /// comparison are split into their cases, as far as that stays small.
    pub fn atoms(&self, formula: Term) -> Vec<Term> {
        let mut atoms = Vec::new();
        let mut seen = Set::default();
        let mut pending = vec![formula];
        let mut splits = MAX_CASES;
        while let Some(term) = pending.pop() {
            if term.as_bool().is_some() || !seen.insert(term) {
                continue;
            }
            match self.node(term) {
                Node::Apply(Operator::AtMost | Operator::Equals, _) if splits > 0 => {
                    let choice = |part| Some((part, self.operands(part, Operator::If)?));
                    let Some((part, arms)) = self.subterms(term).into_iter().find_map(choice)
                    else {
                        atoms.push(term);
                        continue;
                    };
                    splits -= 1;
                    let case = |arm| self.rewrite(term, &|t| (t == part).then_some(arm));
                    pending.extend([arms[0], case(arms[1]), case(arms[2])]);
                }
                Node::Apply(_, parts) if self.sort(parts[0]) == Sort::Bool => {
                    pending.extend_from_slice(&parts)
                }
                _ => atoms.push(term),
            }
        }
        atoms
    }

    /// Which of the terms share variables with `seeds`, directly or through others of them.
    pub fn connected(&self, terms: &[Term], seeds: impl IntoIterator<Item = Term>) -> Vec<bool> {
        let mut reached = Set::default();
        for seed in seeds {
            reached.extend(self.symbols(seed).iter().copied());
        }
        let symbols: Vec<_> = terms.iter().map(|&term| self.symbols(term)).collect();
        let mut is_connected = vec![false; terms.len()];
        loop {
            let known = reached.len();
            for (own, is_connected) in symbols.iter().zip(&mut is_connected) {
                if !*is_connected && own.iter().any(|symbol| reached.contains(symbol)) {
                    *is_connected = true;
                    reached.extend(own.iter().copied());
                }
            }
            if reached.len() == known {
                return is_connected;
            }
        }
    }
}
