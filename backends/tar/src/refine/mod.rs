//! Assertions from infeasible traces.
//!
//! If a trace passes one situation twice, it is taken as a small program with loops, and invariants
//! of that are sought. They refute it however often the loops run. Otherwise, and if that fails, the
//! assertions are the trace's own post- and preconditions.

mod candidates;
mod hull;
mod invariants;
mod loops;

use loops::Loops;
use scoopc_smt::{
    Command, Feasibility, Operator, Refutation, Solver, Term, Terms, Undecided, check_trace,
};
use std::hash::Hash;

/// A precondition up to this size can count as simple.
const MAX_SIMPLE: u32 = 40;

#[derive(Default)]
pub struct Lesson {
    /// Predicates, each with the position of a command that establishes it.
    pub predicates: Vec<(usize, Term)>,
    /// The conjuncts of guards that they rest on.
    pub tests: Vec<Term>,
    /// It refutes the trace only for so many turns of its loops.
    pub is_narrow: bool,
}

/// `situations` has one for each command. The `known` predicates are used where they do.
pub fn learn<S: Eq + Hash>(
    solver: &mut Solver,
    (commands, situations): (&[Command], &[S]),
    refutation: &Refutation,
    known: &[Term],
) -> Result<Lesson, Undecided> {
    let mut lesson = Lesson::default();
    if let Some(loops) = Loops::of(solver.terms, commands, situations)
        && loops.matter_to(solver.terms, refutation)
    {
        match lesson.generalise(solver, &loops, refutation, known) {
            Ok(true) => return Ok(lesson),
            Ok(false) | Err(Undecided::TooHard) => lesson.is_narrow = true,
            Err(stop) => return Err(stop),
        }
    }
    lesson.interpolate(solver, refutation, Some)?;
    Ok(lesson)
}

impl Lesson {
    fn generalise(
        &mut self,
        solver: &mut Solver,
        loops: &Loops,
        refutation: &Refutation,
        known: &[Term],
    ) -> Result<bool, Undecided> {
        let terms = solver.terms;
        let guesses = candidates::at_heads(terms, loops, refutation, known);
        let Some(invariants) = invariants::find(solver, loops, guesses)? else {
            return Ok(false);
        };
        for stretch in &loops.stretches {
            let at = |head: usize| terms.and(invariants[head].iter().copied());
            let (before, after) = (stretch.from.map_or(Term::TRUE, at), stretch.to.map(at));
            if after == Some(Term::TRUE) {
                continue;
            }
            let mut commands = vec![Command::assume(terms, before)];
            commands.extend_from_slice(&loops.commands[stretch.steps.clone()]);
            commands.extend(after.map(|after| Command::assume(terms, terms.not(after))));
            let Feasibility::Infeasible(part) = check_trace(solver, &commands, &[])? else {
                return Ok(false);
            };
            let (first, last) = (stretch.steps.start, stretch.steps.end - 1);
            // Of the two assertions around the stretch, only the invariants are kept.
            let position = |at: usize| {
                (first + at)
                    .checked_sub(1)
                    .filter(|it| (first..last).contains(it))
            };
            self.interpolate(solver, &part, position)?;
            let established = after
                .filter(|&it| it != Term::FALSE)
                .into_iter()
                .flat_map(|after| terms.conjuncts(after));
            self.predicates.extend(established.map(|it| (last, it)));
        }
        Ok(true)
    }

    /// `position` tells where a command of the refutation is in the trace.
    fn interpolate(
        &mut self,
        solver: &mut Solver,
        refutation: &Refutation,
        position: impl Fn(usize) -> Option<usize>,
    ) -> Result<(), Undecided> {
        let terms = solver.terms;
        let tests = refutation.commands.iter().flat_map(|it| &it.guard);
        self.tests.extend(tests);
        for assertions in assertions(solver, refutation)? {
            for (step, &after) in assertions[1..].iter().enumerate() {
                if let Some(step) = position(step).filter(|_| after != Term::FALSE) {
                    let parts = terms.conjuncts(after).into_iter();
                    self.predicates.extend(parts.map(|part| (step, part)));
                }
            }
        }
        Ok(())
    }
}

/// Such a fact comes with each input, and few proofs need it.
fn is_range_of_a_type(terms: &Terms, literal: Term) -> bool {
    let comparison = terms.as_comparison(terms.split_sign(literal).0);
    comparison.is_some_and(|(relation, difference)| {
        relation == Operator::AtMost && terms.linear(difference).constant.abs() > 1 << 29
    })
}

/// Postconditions fall into small parts that other traces can use. Preconditions say less, and are
/// better as long as they are simple. If neither alone refutes the trace, both may.
fn assertions(solver: &mut Solver, refutation: &Refutation) -> Result<Vec<Vec<Term>>, Undecided> {
    let terms = solver.terms;
    let mut forward = refutation.postconditions_with(terms, |it| !is_range_of_a_type(terms, it));
    let backward = refutation.preconditions(terms);
    let is_simple = |&it: &Term| terms.size(it) <= MAX_SIMPLE && terms.atoms(it).len() <= 1;
    let mut junction = backward
        .iter()
        .rposition(|it| !is_simple(it))
        .map_or(0, |last| last + 1);
    let mut follows = |premise, conclusion| {
        crate::reduction::is_refuted(solver, terms.and([premise, terms.not(conclusion)]))
    };
    if !follows(forward[junction], backward[junction])? {
        forward = refutation.postconditions(terms);
        // Forward, something was lost on the way.
        let mut earlier = 0..=junction;
        junction = loop {
            match earlier.next_back() {
                Some(at) if follows(forward[at], backward[at])? => break at,
                Some(_) => {}
                None => return Ok(vec![forward, backward]),
            }
        };
    }
    forward[junction..].copy_from_slice(&backward[junction..]);
    Ok(vec![forward])
}
