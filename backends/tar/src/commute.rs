//! When one command can overtake another.

use scoopc_smt::{Command, Term, Terms};

/// Whether neither writes what the other uses.
pub fn are_disjoint(terms: &Terms, a: &Command, b: &Command) -> bool {
    let disturbs = |writer: &Command, user: &Command| {
        writer.writes().any(|symbol| {
            user.assigned(symbol).is_some() || user.terms().any(|it| terms.mentions(it, symbol))
        })
    };
    !disturbs(a, b) && !disturbs(b, a)
}

/// The states and inputs with which `first` and then `second` do something that `second` and then
/// `first` do not. The two have no input in common.
pub fn clash(terms: &Terms, first: &Command, second: &Command) -> Term {
    if are_disjoint(terms, first, second) {
        return Term::FALSE;
    }
    let (given, swapped) = (first.then(terms, second), second.then(terms, first));
    let outcomes = given.updates.iter().map(|&(symbol, value)| {
        terms.eq(value, swapped.assigned(symbol).unwrap_or(terms.var(symbol)))
    });
    let tests = swapped.guard.iter().filter(|it| !given.guard.contains(it));
    let is_alike = terms.and(tests.copied().chain(outcomes));
    terms.and(given.guard.iter().copied().chain([terms.not(is_alike)]))
}
