//! Assertions from infeasible traces.
//!
//! If a trace passes one state of the reduction twice, it is taken as a small program with loops,
//! and invariants of that are sought, at last among those about all cells of an array. They refute it
//! however often the loops run. Otherwise, and if that fails, the assertions are the trace's own post- and preconditions.

mod candidates;
mod cells;
mod hull;
mod invariants;
mod loops;

use crate::reduction::is_refuted;
use loops::Loops;
use scoopc_smt::{
    Command, Feasibility, Operator, Refutation, Solver, Term, Terms, Undecided, check_trace,
};
use std::hash::Hash;

/// A precondition up to this size can count as simple.
const MAX_SIMPLE: u32 = 40;

#[derive(Default)]
pub struct Refinement {
    /// Predicates, each with the position of a command that establishes it.
    pub predicates: Vec<(usize, Term)>,
    /// The conjuncts of guards that they rest on.
    pub tests: Vec<Term>,
    /// It refutes the trace only for so many turns of its loops.
    pub is_narrow: bool,
}

/// `states` has one for each command. The `known` predicates are used where they do.
pub fn learn<S: Eq + Hash>(
    solver: &mut Solver,
    (commands, states): (&[Command], &[S]),
    refutation: &Refutation,
    (known, may_quantify): (&[Term], bool),
) -> Result<Refinement, Undecided> {
    let mut refinement = Refinement::default();
    if let Some(loops) = Loops::of(solver.terms, commands, states)
        && loops.matter_to(solver.terms, refutation)
    {
        let terms = solver.terms;
        let guesses = candidates::at_heads(terms, &loops, refutation, known);
        if refinement.try_guesses(solver, &loops, guesses)? {
            return Ok(refinement);
        }
        // A trace may also be refuted just for having too few turns.
        let needed = refutation
            .commands
            .iter()
            .chain(commands.last())
            .flat_map(Command::terms);
        if may_quantify && !terms.cells_read(needed).is_empty() {
            let mut loops = Loops::in_single_steps(terms, commands, states);
            let _span = tracing::info_span!("all cells", steps = loops.stretches.len()).entered();
            let mut guesses = candidates::at_heads(terms, &loops, refutation, known);
            let about_cells = cells::Guesses::of(terms, commands, refutation, known);
            loops.fixed_cells = about_cells.fixed_cells(terms);
            for (head, [_, later]) in loops.heads.iter().zip(&mut guesses) {
                later.extend(about_cells.at(terms, head));
            }
            if refinement.try_guesses(solver, &loops, guesses)? {
                return Ok(refinement);
            }
        }
        refinement.is_narrow = true;
    }
    refinement.interpolate(solver, commands, refutation, Some)?;
    Ok(refinement)
}

impl Refinement {
    fn try_guesses(
        &mut self,
        solver: &mut Solver,
        loops: &Loops,
        guesses: Vec<[Vec<Term>; 2]>,
    ) -> Result<bool, Undecided> {
        match self.generalise(solver, loops, guesses) {
            Err(Undecided::TooHard) => Ok(false),
            result => result,
        }
    }

    fn generalise(
        &mut self,
        solver: &mut Solver,
        loops: &Loops,
        guesses: Vec<[Vec<Term>; 2]>,
    ) -> Result<bool, Undecided> {
        let terms = solver.terms;
        let Some(invariants) = invariants::find(solver, loops, guesses)? else {
            return Ok(false);
        };
        for stretch in &loops.stretches {
            let at = |head: usize| terms.and(invariants[head].iter().copied());
            let before = stretch.from.map_or(Term::TRUE, at);
            let after = stretch.to.map(at);
            if after == Some(Term::TRUE) {
                continue;
            }
            let mut commands = vec![Command::assume(terms, before)];
            commands.extend_from_slice(&loops.commands[stretch.steps.clone()]);
            if terms.is_quantified(before) {
                let instances = commands[1].instances(terms, before);
                commands[1].guard.push(instances);
            }
            commands.extend(after.map(|after| Command::assume(terms, terms.not(after))));
            let Feasibility::Infeasible(part) = check_trace(solver, &commands, &[])? else {
                return Ok(false);
            };
            let (first, last) = (stretch.steps.start, stretch.steps.end - 1);
            // Of the two assertions around the stretch, only the invariants are kept.
            let position = |at: usize| {
                (first + at)
                    .checked_sub(1)
                    .filter(|step| (first..last).contains(step))
            };
            self.interpolate(solver, &commands, &part, position)?;
            let established = after
                .filter(|&conjunct| conjunct != Term::FALSE)
                .into_iter()
                .flat_map(|after| terms.conjuncts(after));
            self.predicates
                .extend(established.map(|predicate| (last, predicate)));
        }
        Ok(true)
    }

    /// `position` tells where a command of the refutation is in the trace.
    fn interpolate(
        &mut self,
        solver: &mut Solver,
        commands: &[Command],
        refutation: &Refutation,
        position: impl Fn(usize) -> Option<usize>,
    ) -> Result<(), Undecided> {
        let terms = solver.terms;
        let tests = refutation
            .commands
            .iter()
            .flat_map(|command| &command.guard);
        self.tests.extend(tests);
        let assertions = assertions(solver, commands, refutation)?;
        for (step, &after) in assertions[1..].iter().enumerate() {
            if let Some(step) = position(step).filter(|_| after != Term::FALSE) {
                let parts = terms.conjuncts(after).into_iter();
                self.predicates.extend(parts.map(|part| (step, part)));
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
/// better as long as they are simple. So the assertions are first of one kind and then of the
/// other. Either kind can lose too much where it forgets a variable: then the junction moves.
fn assertions(
    solver: &mut Solver,
    commands: &[Command],
    refutation: &Refutation,
) -> Result<Vec<Term>, Undecided> {
    let terms = solver.terms;
    let is_simple =
        |&formula: &Term| terms.size(formula) <= MAX_SIMPLE && terms.atoms(formula).len() <= 1;
    let backward = refutation.preconditions(terms);
    let best = backward
        .iter()
        .rposition(|formula| !is_simple(formula))
        .map_or(0, |last| last + 1);
    let mut join =
        |forward: &[Term], backward: &[Term], junctions: &mut dyn Iterator<Item = usize>| {
            for at in junctions {
                if is_refuted(solver, terms.and([forward[at], terms.not(backward[at])]))? {
                    return Ok(Some([&forward[..at], &backward[at..]].concat()));
                }
            }
            Ok(None)
        };
    let brief =
        refutation.postconditions_with(terms, |conjunct| !is_range_of_a_type(terms, conjunct));
    if let Some(found) = join(&brief, &backward, &mut [best].into_iter())? {
        return Ok(found);
    }
    let forward = refutation.postconditions(terms);
    let junctions = || (0..=best).rev();
    if let Some(found) = join(&forward, &backward, &mut junctions())? {
        return Ok(found);
    }
    // With all the updates, only the program's own inputs are forgotten.
    let with_updates = |(whole, weak): (&Command, &Command)| Command {
        guard: weak.guard.clone(),
        ..whole.clone()
    };
    let commands = commands
        .iter()
        .zip(&refutation.commands)
        .map(with_updates)
        .collect();
    let exact = Refutation { commands }.preconditions(terms);
    let found = join(&forward, &exact, &mut junctions())?;
    let both = forward
        .iter()
        .zip(&backward)
        .map(|(&a, &b)| terms.and([a, b]));
    Ok(found.unwrap_or_else(|| both.collect()))
}
