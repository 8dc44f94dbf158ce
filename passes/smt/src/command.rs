//! Guarded commands.

use crate::{Solver, Symbol, Term, Terms, Undecided};

/// If the guard holds, assigns all the updates at once. Both read the state before.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Command {
    /// Variables that take a new, arbitrary value each time it runs. They are no part of a state.
    pub inputs: Vec<Symbol>,
    /// Conjuncts.
    pub guard: Vec<Term>,
    /// The variables are distinct.
    pub updates: Vec<(Symbol, Term)>,
}

impl Command {
    pub fn assume(terms: &Terms, condition: Term) -> Command {
        Command {
            guard: terms.conjuncts(condition),
            ..Command::default()
        }
    }

    /// It and then the next, as one. The two have no input in common.
    pub fn then(&self, terms: &Terms, next: &Command) -> Command {
        let tests = next.guard.iter().map(|&test| self.after(terms, test));
        let kept = self
            .updates
            .iter()
            .filter(|&&(symbol, _)| next.assigned(symbol).is_none());
        let later = next
            .updates
            .iter()
            .map(|&(symbol, value)| (symbol, self.after(terms, value)));
        Command {
            inputs: [&self.inputs[..], &next.inputs].concat(),
            guard: terms.conjuncts(terms.and(self.guard.iter().copied().chain(tests))),
            updates: kept.copied().chain(later).collect(),
        }
    }

    pub fn assigned(&self, symbol: Symbol) -> Option<Term> {
        let update = self.updates.iter().find(|&&(updated, _)| updated == symbol);
        update.map(|&(_, value)| value)
    }

    /// The value that a term has afterwards, as a term of the state before and the inputs.
    pub fn after(&self, terms: &Terms, term: Term) -> Term {
        terms.substitute(term, |symbol| self.assigned(symbol))
    }

    /// The guard and the values of the updates.
    pub fn terms(&self) -> impl Iterator<Item = Term> + '_ {
        let values = self.updates.iter().map(|&(_, value)| value);
        self.guard.iter().copied().chain(values)
    }

    /// The variables that it reads, sorted, without the inputs.
    pub fn reads(&self, terms: &Terms) -> Vec<Symbol> {
        let mut all = Vec::new();
        for term in self.terms() {
            all.extend_from_slice(&terms.symbols(term));
        }
        all.retain(|symbol| !self.inputs.contains(symbol));
        all.sort_unstable();
        all.dedup();
        all
    }

    /// A premise, and what it says of the cells that the command reads.
    pub fn instances(&self, terms: &Terms, premise: Term) -> Term {
        if !terms.is_quantified(premise) {
            return premise;
        }
        let cells = terms.cells_read(self.terms());
        let conjuncts = terms.conjuncts(premise).into_iter();
        terms.and(conjuncts.map(|conjunct| terms.with_instances(conjunct, &cells)))
    }

    pub fn writes(&self) -> impl Iterator<Item = Symbol> + '_ {
        self.updates.iter().map(|&(symbol, _)| symbol)
    }

    pub fn renamed(&self, terms: &Terms, name: impl Fn(Symbol) -> Symbol) -> Command {
        let update = |&(symbol, value): &(Symbol, Term)| (name(symbol), terms.rename(value, &name));
        Command {
            inputs: self.inputs.iter().map(|&input| name(input)).collect(),
            guard: self
                .guard
                .iter()
                .map(|&part| terms.rename(part, &name))
                .collect(),
            updates: self.updates.iter().map(update).collect(),
        }
    }
}

impl Solver<'_> {
    /// Whether the Hoare triple holds. Cached. The assertions must not mention the inputs.
    pub fn is_triple(
        &mut self,
        pre: Term,
        command: &Command,
        post: Term,
    ) -> Result<bool, Undecided> {
        let premise = self.terms.and(command.guard.iter().copied().chain([pre]));
        self.entails(premise, command.after(self.terms, post))
    }
}
