//! Formulas that might be invariant at the heads of a trace's loops.

use super::loops::{Head, Loops};
use indexmap::IndexSet;
use scoopc_ir::cap_reached;
use scoopc_smt::{Operator, Refutation, Sort, Term, Terms};

const MAX_ATOM: u32 = 60;
const MAX_CONDITION: u32 = 1500;
const MAX_GUESSES: usize = 250;

/// For each head: the known predicates and simple guesses, and then the rest.
pub fn at_heads(
    terms: &Terms,
    loops: &Loops,
    refutation: &Refutation,
    known: &[Term],
) -> Vec<[Vec<Term>; 2]> {
    let pre = refutation.preconditions(terms);
    let post = refutation.postconditions(terms);
    let history = history(terms, loops);
    let tests = loops
        .commands
        .iter()
        .rev()
        .flat_map(|command| command.guard.clone());
    let tests = IndexSet::<Term>::from_iter(tests.flat_map(|test| literals(terms, test)));
    let guesses = |(id, head): (usize, &Head)| {
        let fits = |limit| {
            move |&formula: &Term| {
                formula.as_bool().is_none()
                    && terms.size(formula) <= limit
                    && terms
                        .symbols(formula)
                        .iter()
                        .all(|symbol| head.live.contains(symbol))
            }
        };
        let leaving = loops
            .stretches
            .iter()
            .filter(|stretch| stretch.from == Some(id));
        let ahead = leaving
            .clone()
            .flat_map(|stretch| stretch.command.guard.clone());
        let past = head
            .visits
            .iter()
            .take(2)
            .flat_map(|&at| [post[at], history[at]]);
        let past = Vec::from_iter(past.flat_map(|formula| terms.conjuncts(formula)));
        let mut conditions = Vec::from_iter(head.visits.iter().rev().take(3).map(|&at| pre[at]));
        let exits = leaving.clone().filter(|exit| exit.to.is_none());
        conditions
            .extend(exits.map(|exit| terms.not(terms.and(exit.command.guard.iter().copied()))));
        conditions.retain(|&condition| terms.size(condition) <= MAX_CONDITION);

        let mut simple = Vec::from_iter(tests.iter().copied());
        simple.extend(
            ahead
                .chain(conditions.clone())
                .flat_map(|formula| literals(terms, formula)),
        );
        for &symbol in head.live.intersection(&head.changing) {
            let var = terms.var(symbol);
            if terms.sort(var) == Sort::Int {
                simple.extend(neighbours(terms, terms.eq(var, Term::ZERO)));
                let values = leaving
                    .clone()
                    .filter_map(|stretch| stretch.command.assigned(symbol));
                let strides = values.filter_map(|value| terms.stride(symbol, value));
                let rests = strides.map(|stride| terms.modulo(var, terms.int(stride.abs().max(1))));
                simple.extend(rests.map(|rest| terms.eq(rest, Term::ZERO)));
            }
        }
        let mut rest = Vec::from_iter(
            conditions
                .iter()
                .flat_map(|&condition| weakenings(terms, head, condition)),
        );
        rest.extend(
            past.iter()
                .flat_map(|&formula| neighbours(terms, formula))
                .chain(past.clone()),
        );
        let equations = known
            .iter()
            .filter(|&&formula| terms.operands(formula, Operator::Equals).is_some());
        rest.extend(equations.flat_map(|&equation| neighbours(terms, equation)));
        let counters = head
            .live
            .intersection(&head.changing)
            .map(|&symbol| terms.var(symbol));
        let counters = counters.filter(|&counter| terms.sort(counter) == Sort::Int);
        rest.extend(
            counters
                .clone()
                .flat_map(|a| counters.clone().map(move |b| terms.le(a, b))),
        );
        let own = |all: Vec<Term>, limit| {
            let distinct = IndexSet::<Term>::from_iter(all.into_iter().filter(fits(limit)));
            if distinct.len() > MAX_GUESSES {
                cap_reached(MAX_GUESSES, "guesses at the invariant of a loop");
            }
            distinct.into_iter().take(MAX_GUESSES)
        };
        let known = known.iter().copied().filter(fits(MAX_CONDITION));
        [
            known.chain(own(simple, MAX_ATOM)).collect(),
            own(rest, MAX_CONDITION).collect(),
        ]
    };
    loops.heads.iter().enumerate().map(guesses).collect()
}

/// Small facts that hold before each command, as far as the heads are first visited.
fn history(terms: &Terms, loops: &Loops) -> Vec<Term> {
    let visits = loops
        .heads
        .iter()
        .flat_map(|head| head.visits.iter().take(2));
    let mut all = vec![Term::TRUE];
    for command in &loops.commands[..visits.max().copied().unwrap_or(0)] {
        let small = |formula| {
            let parts = terms.conjuncts(formula).into_iter();
            terms.and(parts.filter(|&part| terms.size(part) <= MAX_ATOM))
        };
        all.push(small(command.postcondition(
            terms,
            all[all.len() - 1],
            |_| true,
        )));
    }
    all
}

/// The formula's comparisons, whole and split into cases, and what is next to them.
fn literals(terms: &Terms, formula: Term) -> Vec<Term> {
    let whole = terms.subterms(formula).into_iter();
    let whole = whole.filter(|&part| terms.as_comparison(part).is_some());
    let atoms = IndexSet::<Term>::from_iter(whole.chain(terms.atoms(formula)));
    let atoms = atoms
        .into_iter()
        .filter(|&atom| terms.size(atom) <= MAX_ATOM);
    let around = |atom| [vec![atom, terms.not(atom)], neighbours(terms, atom)].concat();
    atoms.flat_map(around).collect()
}

/// The halves of an equation, and what an inequation becomes when a counter passes its limit.
fn neighbours(terms: &Terms, literal: Term) -> Vec<Term> {
    let at_most = |difference, limit| terms.le(difference, terms.int(limit));
    match terms.as_comparison(terms.split_sign(literal).0) {
        Some((Operator::Equals, difference)) => {
            vec![at_most(difference, 0), terms.not(at_most(difference, -1))]
        }
        Some((_, difference)) => vec![at_most(difference, 1), terms.not(at_most(difference, -1))],
        None => Vec::new(),
    }
}

/// A condition that keeps the trace from ending, and forms of it that a loop disturbs less.
fn weakenings(terms: &Terms, head: &Head, condition: Term) -> Vec<Term> {
    let danger = terms.conjuncts(terms.not(condition));
    let steady = head
        .changing
        .iter()
        .fold(danger.clone(), |rest, &symbol| terms.project(&rest, symbol));
    let is_steady = |&conjunct: &Term| {
        !head
            .changing
            .iter()
            .any(|&symbol| terms.mentions(conjunct, symbol))
    };
    let mut all = vec![steady, danger.iter().copied().filter(is_steady).collect()];
    for &symbol in head
        .changing
        .iter()
        .filter(|&&symbol| terms.mentions(condition, symbol))
    {
        all.push(terms.project(&danger, symbol));
    }
    all.push(danger);
    all.into_iter()
        .map(|conjuncts| terms.not(terms.and(conjuncts)))
        .collect()
}
