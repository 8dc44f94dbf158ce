//! Inductive invariants of a trace's loops: the guesses that survive, and all affine equations.
//!
//! Each head starts with `false`. Whenever the solver finds a stretch that breaks its invariant,
//! the invariant is weakened to include that state.

use super::hull::Hull;
use super::loops::{Loops, Stretch};
use crate::reduction::is_refuted;
use indexmap::IndexSet;
use scoopc_smt::{Solver, Sort, Term, Terms, Undecided};

struct Invariant {
    /// The equations are preferred to the second list, but not to the first.
    guesses: [Vec<Term>; 2],
    axes: Vec<Term>,
    /// None until a state gets here.
    hull: Option<Hull>,
}

impl Invariant {
    fn conjuncts(&self, terms: &Terms) -> Vec<Term> {
        let Some(Hull(rows)) = &self.hull else {
            return vec![Term::FALSE];
        };
        let equations = rows.iter().map(|row| {
            let summands = self.axes.iter().copied().zip(row.iter().copied());
            terms.eq(terms.sum(summands, row[self.axes.len()]), Term::ZERO)
        });
        let [first, second] = self.guesses.clone();
        let all = first.into_iter().chain(equations).chain(second);
        IndexSet::<Term>::from_iter(all).into_iter().collect()
    }

    /// Weakens it until it holds after the stretch. Returns whether it has changed.
    fn absorb(
        &mut self,
        solver: &mut Solver,
        before: Term,
        stretch: &Stretch,
    ) -> Result<bool, Undecided> {
        let (terms, command) = (solver.terms, &stretch.command);
        let mut images = scoopc_smt::Map::default();
        let mut after = |term| {
            *images
                .entry(term)
                .or_insert_with(|| command.after(terms, term))
        };
        let premise = terms.and(command.guard.iter().copied().chain([before]));
        let mut scope = solver.scope(&[premise])?;
        let watched = self.guesses.iter().flatten().chain(&self.axes);
        let leaves = scope.leaves(&Vec::from_iter(watched.map(|&term| after(term))));
        let mut has_changed = false;
        loop {
            let old = self.conjuncts(terms);
            scope.assert(terms.not(terms.and(old.iter().map(|&term| after(term)))));
            if !scope.check()? {
                break;
            }
            let sample = scope.sample(&leaves)?;
            let mut value = |term| match sample.value(terms, after(term)) {
                Some(value) => Ok(value),
                None => scope.value(after(term)),
            };
            let point: Vec<i128> = self
                .axes
                .iter()
                .map(|&axis| value(axis))
                .collect::<Result<_, _>>()?;
            self.hull
                .get_or_insert_with(|| Hull::of_point(&point))
                .include(&point);
            for guesses in &mut self.guesses {
                guesses.retain(|&guess| value(guess) == Ok(1));
            }
            has_changed = true;
            if self.conjuncts(terms) == old {
                return Err(Undecided::TooHard);
            }
        }
        self.hull.iter_mut().for_each(Hull::drop_steep_equations);
        Ok(has_changed)
    }
}

/// For each head, few conjuncts that together keep the trace from ending, if there are such.
pub fn find(
    solver: &mut Solver,
    loops: &Loops,
    guesses: Vec<[Vec<Term>; 2]>,
) -> Result<Option<Vec<Vec<Term>>>, Undecided> {
    let terms = solver.terms;
    let mut all = Vec::from_iter(loops.heads.iter().zip(guesses).map(|(head, guesses)| {
        let mut symbols = Vec::from_iter(head.live.iter().copied());
        symbols.sort_by_key(|symbol| !head.changing.contains(symbol));
        let axes = symbols.into_iter().map(|symbol| terms.var(symbol));
        let axes = axes.filter_map(|var| match terms.sort(var) {
            Sort::Int => Some(var),
            Sort::Bool => Some(terms.indicator(var)),
            Sort::Array => None,
        });
        let is_live = |&cell: &Term| {
            terms
                .symbols(cell)
                .iter()
                .all(|array| head.live.contains(array))
        };
        Invariant {
            guesses,
            axes: axes
                .chain(loops.fixed_cells.iter().copied().filter(is_live))
                .collect(),
            hull: None,
        }
    }));
    let mut is_stale = vec![true; loops.stretches.len()];
    while let Some(next) = is_stale.iter().position(|&is_stale| is_stale) {
        is_stale[next] = false;
        let stretch = &loops.stretches[next];
        let before = stretch
            .from
            .map_or(Term::TRUE, |from| terms.and(all[from].conjuncts(terms)));
        let before = stretch.command.instances(terms, before);
        match stretch.to {
            Some(to) if all[to].absorb(solver, before, stretch)? => {
                let leaving = loops
                    .stretches
                    .iter()
                    .map(|stretch| stretch.from == Some(to));
                for (stale, leaves) in is_stale.iter_mut().zip(leaving) {
                    *stale |= leaves;
                }
            }
            Some(_) => {}
            None => {
                let ends = terms.and(stretch.command.guard.iter().copied().chain([before]));
                if !is_refuted(solver, ends)? {
                    return Ok(None);
                }
            }
        }
    }
    let all = Vec::from_iter(all.iter().map(|invariant| invariant.conjuncts(terms)));
    needed(solver, loops, &all)
}

/// The conjuncts that the end of the trace rests on, directly or not.
fn needed(
    solver: &mut Solver,
    loops: &Loops,
    all: &[Vec<Term>],
) -> Result<Option<Vec<Vec<Term>>>, Undecided> {
    let terms = solver.terms;
    let mut needed = vec![Vec::new(); all.len()];
    let mut pending = vec![(None, Term::FALSE)];
    while let Some((head, goal)) = pending.pop() {
        for stretch in loops.stretches.iter().filter(|stretch| stretch.to == head) {
            let Some(from) = stretch.from else { continue };
            let mut failure = stretch.command.guard.clone();
            failure.push(terms.not(stretch.command.after(terms, goal)));
            let as_premise = |&conjunct: &Term| stretch.command.instances(terms, conjunct);
            failure.extend(needed[from].iter().map(as_premise));
            let optional = Vec::from_iter(
                all[from]
                    .iter()
                    .filter(|conjunct| !needed[from].contains(*conjunct))
                    .copied(),
            );
            let Some(core) = solver
                .scope(&[terms.and(failure)])?
                .core(&Vec::from_iter(optional.iter().map(as_premise)))?
            else {
                return Ok(None);
            };
            let more = Vec::from_iter(core.into_iter().map(|position| optional[position]));
            if !more.is_empty() {
                pending.push((Some(from), terms.and(more.clone())));
            }
            needed[from].extend(more);
        }
    }
    Ok(Some(needed))
}
