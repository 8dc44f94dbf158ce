//! Splits a formula into what must hold now and what must hold next, as in Couvreur's
//! "On-the-fly verification of linear temporal logic".

use super::TooLarge;
use super::normal_form::{Form, Id, NormalForms};
use crate::automaton::{Cube, Promises};
use std::{collections::HashMap, rc::Rc};

/// Bounds the time of a translation to about a second.
const MAX_COMPARISONS: usize = 100_000_000;
/// Definitions in a never claim can nest deeper than the parser's limit.
const MAX_DEPTH: usize = 1000;

/// One way to satisfy a formula.
#[derive(Clone, Default)]
pub struct Term {
    pub guard: Cube,
    /// The sorted formulas that must hold from the next state on.
    pub next: Vec<Id>,
    pub promises: Promises,
}

impl Term {
    fn asks_no_more_than(&self, other: &Term) -> bool {
        other.guard.implies(self.guard)
            && self.promises & !other.promises == 0
            && self
                .next
                .iter()
                .all(|formula| other.next.binary_search(formula).is_ok())
    }
}

pub struct Expander {
    pub forms: NormalForms,
    pub kept_when: Vec<(Cube, Promises)>,
    expansions: HashMap<Id, Rc<[Term]>>,
    promises_made: u32,
    comparisons: usize,
}

impl Expander {
    pub fn new(forms: NormalForms) -> Expander {
        Expander {
            forms,
            kept_when: Vec::new(),
            expansions: HashMap::new(),
            promises_made: 0,
            comparisons: 0,
        }
    }

    pub fn expand_all(&mut self, conjuncts: &[Id]) -> Result<Vec<Term>, TooLarge> {
        conjuncts
            .iter()
            .try_fold(vec![Term::default()], |terms, &conjunct| {
                let more = self.expand(conjunct)?;
                self.product(&terms, &more)
            })
    }

    pub fn expand(&mut self, id: Id) -> Result<Rc<[Term]>, TooLarge> {
        if let Some(known) = self.expansions.get(&id) {
            return Ok(known.clone());
        }
        if self.forms.depth(id) > MAX_DEPTH {
            return Err(TooLarge::Effort);
        }
        let terms: Rc<[Term]> = self.unfold(id)?.into();
        self.expansions.insert(id, terms.clone());
        Ok(terms)
    }

    fn unfold(&mut self, id: Id) -> Result<Vec<Term>, TooLarge> {
        if let Some(proposition) = self.forms.recurring_proposition(id) {
            let promise = self.new_promise()?;
            let ways = self.expand(proposition)?;
            self.kept_when
                .extend(ways.iter().map(|way| (way.guard, promise)));
            return Ok(vec![self.postponed(id, promise)]);
        }
        match self.forms.form(id).clone() {
            Form::Literal(atom, truth) => Ok(vec![Term {
                guard: Cube::literal(atom, truth),
                ..Term::default()
            }]),
            Form::And(parts) => self.expand_all(&parts),
            Form::Or(parts) => parts
                .iter()
                .try_fold(Vec::new(), |terms, &part| self.or(terms, part)),
            Form::Next(p) => Ok(vec![self.postponed(p, 0)]),
            Form::Until(p, q) => {
                let (promise, meanwhile) = (self.new_promise()?, self.expand(p)?);
                let later = self.product(&meanwhile, &[self.postponed(id, promise)])?;
                self.or(later, q)
            }
            Form::Release(p, q) => {
                let ends_or_not = self.or(vec![self.postponed(id, 0)], p)?;
                let now = self.expand(q)?;
                self.product(&now, &ends_or_not)
            }
        }
    }

    fn postponed(&self, id: Id, promises: Promises) -> Term {
        Term {
            guard: Cube::default(),
            next: self.obligations(self.forms.conjuncts(id)),
            promises,
        }
    }

    /// Sorts the formulas, and drops each `q` that a `p R q` among them will unfold again.
    /// Dropping one that is merely implied could lose its promise.
    pub fn obligations(&self, mut formulas: Vec<Id>) -> Vec<Id> {
        let unfolded = formulas.iter().flat_map(|&id| match *self.forms.form(id) {
            Form::Release(_, q) => self.forms.conjuncts(q),
            _ => Vec::new(),
        });
        let mut unfolded: Vec<Id> = unfolded.collect();
        unfolded.sort_unstable();
        formulas.retain(|id| unfolded.binary_search(id).is_err());
        formulas.sort_unstable();
        formulas.dedup();
        formulas
    }

    fn new_promise(&mut self) -> Result<Promises, TooLarge> {
        let promise = Promises::checked_shl(1, self.promises_made);
        self.promises_made += 1;
        promise.ok_or(TooLarge::Eventualities)
    }

    fn or(&mut self, mut terms: Vec<Term>, other: Id) -> Result<Vec<Term>, TooLarge> {
        for term in self.expand(other)?.iter() {
            self.insert(&mut terms, term.clone())?;
        }
        Ok(terms)
    }

    fn product(&mut self, left: &[Term], right: &[Term]) -> Result<Vec<Term>, TooLarge> {
        self.spend(left.len().saturating_mul(right.len()))?;
        let mut terms = Vec::new();
        for (a, b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
            if let Some(guard) = a.guard.and(b.guard) {
                let both = Term {
                    guard,
                    next: self.obligations([&a.next[..], &b.next].concat()),
                    promises: a.promises | b.promises,
                };
                self.insert(&mut terms, both)?;
            }
        }
        Ok(terms)
    }

    /// Keeps only the terms that no other makes needless.
    fn insert(&mut self, terms: &mut Vec<Term>, term: Term) -> Result<(), TooLarge> {
        self.spend(terms.len() + 16 * term.next.len())?;
        if !terms.iter().any(|known| known.asks_no_more_than(&term)) {
            terms.retain(|known| !term.asks_no_more_than(known));
            terms.push(term);
        }
        Ok(())
    }

    fn spend(&mut self, comparisons: usize) -> Result<(), TooLarge> {
        self.comparisons = self.comparisons.saturating_add(comparisons);
        (self.comparisons <= MAX_COMPARISONS)
            .then_some(())
            .ok_or(TooLarge::Effort)
    }
}
