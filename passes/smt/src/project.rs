//! Elimination of existential variables from conjunctions. It is exact where a variable has a
//! definition or only unit bounds, and otherwise gives something weaker.

use crate::{Operator, Symbol, Term, Terms};

/// Beyond this many pairs of a lower and an upper bound, the rest are dropped.
const MAX_RESOLVENTS: usize = 24;

impl Terms {
    /// Conjuncts without the variable that the given conjuncts imply.
    pub fn project(&self, conjuncts: &[Term], symbol: Symbol) -> Vec<Term> {
        let (with, without): (Vec<Term>, Vec<Term>) = conjuncts
            .iter()
            .partition(|&&part| self.mentions(part, symbol));
        if with.is_empty() {
            return without;
        }
        let bounds = self.bounds(self.var(symbol));
        let replace = |value: Term| {
            let is_it = |found| (found == symbol).then_some(value);
            self.and(with.iter().map(|&part| self.substitute(part, is_it)))
        };
        let derived = match with.iter().find_map(|&part| self.definition(part, symbol)) {
            Some(value) => self.and([replace(value), self.is_within(value, bounds)]),
            None if self.sort(self.var(symbol)) == crate::Sort::Bool => {
                self.or([Term::TRUE, Term::FALSE].map(replace))
            }
            None => self
                .split_cases(&with, symbol)
                .unwrap_or_else(|| self.resolve(&with, symbol)),
        };
        self.conjuncts(self.and(without.into_iter().chain([derived])))
    }

    /// The value that a literal gives the variable.
    fn definition(&self, literal: Term, symbol: Symbol) -> Option<Term> {
        let var = self.var(symbol);
        if let (atom, truth) = self.split_sign(literal)
            && atom == var
        {
            return Some(Term::bool(truth));
        }
        if let Some(sides) = self.operands(literal, Operator::Same) {
            let other = (0..2).find(|&n| sides[n] == var).map(|n| sides[1 - n]);
            return other.filter(|&other| !self.mentions(other, symbol));
        }
        let (Operator::Equals, difference) = self.as_comparison(literal)? else {
            return None;
        };
        let (factor, rest) = self.isolate(difference, symbol)?;
        (factor.abs() == 1).then(|| self.scale(rest, -factor))
    }

    /// Writes a term as a multiple of the variable and a rest without it.
    fn isolate(&self, term: Term, symbol: Symbol) -> Option<(i128, Term)> {
        let factor = self.linear(term).coefficient(self.var(symbol));
        let rest = self.sum([(term, 1), (self.var(symbol), -factor)], 0);
        (!self.mentions(rest, symbol)).then_some((factor, rest))
    }

    /// Projects each case of a small disjunction or choice by itself.
    fn split_cases(&self, with: &[Term], symbol: Symbol) -> Option<Term> {
        let whole = self.and(with.iter().copied());
        let parts = self.subterms(whole).into_iter();
        let forks = parts
            .filter(|&part| self.mentions(part, symbol))
            .filter_map(|part| {
                let choice = self
                    .operands(part, Operator::If)
                    .map(|arms| (part, arms, true));
                choice.or(self
                    .operands(part, Operator::Or)
                    .map(|arms| (part, arms, false)))
            });
        let forks: Vec<_> = forks.collect();
        let (fork, arms, is_choice) = forks.first().filter(|_| forks.len() <= 2)?;
        let case = |arm| self.rewrite(whole, &|part| (part == *fork).then_some(arm));
        let cases = match is_choice {
            true => vec![
                self.and([arms[0], case(arms[1])]),
                self.and([self.not(arms[0]), case(arms[2])]),
            ],
            false if with.contains(fork) && arms.len() <= 4 => {
                arms.iter().map(|&arm| case(arm)).collect()
            }
            false => return None,
        };
        // A case that simplification has not made smaller could be split for ever.
        if cases
            .iter()
            .any(|&case| self.size(case) >= self.size(whole) + 3)
        {
            return None;
        }
        let project = |case| self.and(self.project(&self.conjuncts(case), symbol));
        Some(self.or(cases.into_iter().map(project)))
    }

    /// Fourier and Motzkin's elimination.
    fn resolve(&self, with: &[Term], symbol: Symbol) -> Term {
        let bounds = self.bounds(self.var(symbol));
        // Each row says `factor * symbol + rest <= 0`.
        let mut rows = Vec::new();
        for &part in with {
            let (atom, holds) = self.split_sign(part);
            let Some((relation, difference)) = self.as_comparison(atom) else {
                continue;
            };
            let below = match (relation, holds) {
                (Operator::AtMost, true) => vec![difference],
                (Operator::AtMost, false) => vec![self.sum([(difference, -1)], 1)],
                (_, true) => vec![difference, self.scale(difference, -1)],
                // Unequal to an end of its bounds.
                _ if self.bounds(difference).is_at_most(0) => vec![self.offset(difference, 1)],
                _ if self.bounds(difference).is_at_least(0) => {
                    vec![self.sum([(difference, -1)], 1)]
                }
                _ => Vec::new(),
            };
            rows.extend(below.into_iter().filter_map(|t| self.isolate(t, symbol)));
        }
        rows.extend(bounds.low.map(|low| (-1, self.int(low))));
        rows.extend(bounds.high.map(|high| (1, self.int(-high))));
        let uppers = rows.iter().filter(|&&(factor, _)| factor > 0);
        let pairs = uppers.flat_map(|up| {
            rows.iter()
                .filter(|&&(factor, _)| factor < 0)
                .map(move |low| (up, low))
        });
        if pairs.clone().nth(MAX_RESOLVENTS).is_some() {
            scoopc_ir::cap_reached(
                MAX_RESOLVENTS,
                "pairs of bounds are kept of an eliminated variable",
            );
        }
        self.and(
            pairs
                .take(MAX_RESOLVENTS)
                .map(|(&(up, upper), &(down, lower))| {
                    let combined = self.sum([(upper, -down), (lower, up)], 0);
                    self.le(combined, Term::ZERO)
                }),
        )
    }

    /// What is known of the array `new`, if it is `value` and the conjuncts speak of `old`.
    pub(crate) fn project_array(
        &self,
        conjuncts: &[Term],
        [old, new]: [Symbol; 2],
        value: Term,
    ) -> Vec<Term> {
        let (mut stores, mut base) = (Vec::new(), value);
        while let Some(parts) = self.operands(base, Operator::Store) {
            stores.push((parts[1], parts[2]));
            base = parts[0];
        }
        let mut known = conjuncts.to_vec();
        if base != self.var(old)
            || known
                .iter()
                .any(|&part| self.definition(part, old).is_some())
        {
            known.push(self.eq(self.var(new), value));
            return self.project(&known, old);
        }
        // The old array is the new one, but for unknown values where it was overwritten.
        let (mut restored, mut lost) = (self.var(new), Vec::new());
        for (number, &(index, stored)) in stores.iter().enumerate() {
            let later = stores[..number]
                .iter()
                .map(|&(later, _)| self.eq(later, index));
            let is_kept = self.eq(self.select(self.var(new), index), stored);
            known.push(self.or(later.chain([is_kept])));
            lost.push(self.declare("$overwritten", crate::Sort::Int, crate::Bounds::NONE));
            restored = self.store(restored, index, self.var(lost[number]));
        }
        if !self.mentions(restored, old) {
            known.push(self.eq(self.var(old), restored));
        }
        let eliminate = |known: Vec<Term>, symbol| self.project(&known, symbol);
        [old].into_iter().chain(lost).fold(known, eliminate)
    }
}
