//! Semi-commutativity. `a` semi-commutes with `b` if `b; a` can do all that `a; b` can.

use crate::program::Program;
use scoopc_smt::{Command, Sort, Term, Terms};

/// Whether neither writes what the other uses.
pub fn are_disjoint(terms: &Terms, a: &Command, b: &Command) -> bool {
    let disturbs = |writer: &Command, user: &Command| {
        writer.writes().any(|symbol| {
            user.assigned(symbol).is_some() || user.terms().any(|term| terms.mentions(term, symbol))
        })
    };
    !disturbs(a, b) && !disturbs(b, a)
}

/// The states and inputs with which `first` and then `second` do something that `second` and then
/// `first` do not. The two have no input in common. Arrays differ at [`Program::cell`].
pub fn non_commutation(program: &Program, first: &Command, second: &Command) -> Term {
    let terms = &program.model.terms;
    if are_disjoint(terms, first, second) {
        return Term::FALSE;
    }
    let (given, swapped) = (first.then(terms, second), second.then(terms, first));
    let seen = |value| match terms.sort(value) {
        Sort::Array => terms.select(value, terms.var(program.cell)),
        _ => value,
    };
    let outcomes = given.updates.iter().map(|&(symbol, value)| {
        terms.eq(seen(value), seen(swapped.after(terms, terms.var(symbol))))
    });
    let tests = swapped
        .guard
        .iter()
        .filter(|test| !given.guard.contains(test));
    let is_alike = terms.and(tests.copied().chain(outcomes));
    terms.and(given.guard.iter().copied().chain([terms.not(is_alike)]))
}
