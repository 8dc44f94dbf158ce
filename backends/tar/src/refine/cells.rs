//! Guesses about all cells of an array: what a trace writes to one cell or needs of it, for a range of them.

use super::loops::Head;
use indexmap::IndexSet;
use scoopc_ir::cap_reached;
use scoopc_smt::{Command, Operator, Refutation, Term, Terms};

const MAX_FACT: u32 = 80;
const MAX_GUESSES: usize = 600;

pub struct Guesses {
    known: Vec<Term>,
    /// Each speaks of the cells at [`Terms::any_index`].
    facts: IndexSet<Term>,
    /// What addresses are computed from, and what tests compare that with.
    counters: IndexSet<Term>,
    limits: IndexSet<Term>,
}

/// A cell with one address, such as a member beside the array in its record.
fn is_fixed_cell(terms: &Terms, term: Term) -> bool {
    terms
        .operands(term, Operator::Select)
        .is_some_and(|cell| terms.as_int(cell[1]).is_some())
}

/// The variables and fixed cells that an address has a multiple of, unlike the pointer that it starts from.
fn counters_in(terms: &Terms, cells: &IndexSet<[Term; 2]>) -> IndexSet<Term> {
    let mut counters = IndexSet::new();
    for &[_, address] in cells {
        let mut summands = terms.linear(address).summands;
        if summands.iter().any(|&(_, factor)| factor.abs() > 1) {
            summands.retain(|&(_, factor)| factor.abs() > 1);
        }
        let parts = summands.into_iter().map(|(part, _)| part);
        counters.extend(
            parts.filter(|&part| terms.as_symbol(part).is_some() || is_fixed_cell(terms, part)),
        );
    }
    counters
}

/// The cells that the command may write, each with its value.
fn stores(terms: &Terms, command: &Command) -> Vec<(Term, Term)> {
    let mut stores = Vec::new();
    for &(array, value) in &command.updates {
        for part in terms.subterms(value) {
            if let Some(&[_, address, value]) = terms.operands(part, Operator::Store).as_deref() {
                stores.push((terms.select(terms.var(array), address), value));
            }
        }
    }
    stores
}

/// What may hold of those cells, in terms of the variables before the command.
fn about_stores(terms: &Terms, command: &Command) -> Vec<Term> {
    let mut facts = Vec::new();
    for (cell, value) in stores(terms, command) {
        facts.push(terms.eq(cell, value));
        facts.extend([Term::ZERO, terms.int(1)].map(|least| terms.le(least, cell)));
        let of_cell = |&test: &Term| terms.rewrite(test, &|part| (part == value).then_some(cell));
        facts.extend(command.guard.iter().map(of_cell));
    }
    facts
}

impl Guesses {
    pub fn of(
        terms: &Terms,
        commands: &[Command],
        refutation: &Refutation,
        known: &[Term],
    ) -> Guesses {
        let needed = commands
            .last()
            .into_iter()
            .chain(refutation.commands.iter().rev());
        let tests = needed.flat_map(|command| &command.guard);
        let commands = IndexSet::<&Command>::from_iter(commands);
        let conditions = refutation.preconditions(terms).into_iter().rev().take(4);
        let mut about_one =
            IndexSet::<Term>::from_iter(tests.flat_map(|&test| [terms.not(test), test]));
        about_one.extend(
            commands
                .iter()
                .flat_map(|command| about_stores(terms, command)),
        );
        about_one.extend(commands.iter().flat_map(|command| &command.guard));
        for condition in conditions {
            let atoms = terms.atoms(condition).into_iter();
            about_one.extend(atoms.flat_map(|atom| [atom, terms.not(atom)]));
        }
        let (index, mut facts) = (terms.var(terms.any_index()), IndexSet::new());
        let mut counters = counters_in(
            terms,
            &terms.cells_read(commands.iter().flat_map(|command| command.terms())),
        );
        for fact in about_one
            .into_iter()
            .filter(|&fact| terms.size(fact) <= MAX_FACT)
        {
            let own = counters_in(terms, &terms.cells_read([fact]));
            facts.insert(terms.rewrite(fact, &|part| own.contains(&part).then_some(index)));
            for &counter in &own {
                facts.insert(terms.rewrite(fact, &|part| (part == counter).then_some(index)));
            }
            counters.extend(own);
        }
        facts.retain(|&fact| terms.is_quantified(fact));
        let mut limits = IndexSet::new();
        for atom in commands
            .iter()
            .flat_map(|command| &command.guard)
            .flat_map(|&test| terms.atoms(test))
        {
            let Some((_, difference)) = terms.as_comparison(atom) else {
                continue;
            };
            for &counter in &counters {
                if let sign @ (1 | -1) = terms.linear(difference).coefficient(counter) {
                    limits.insert(terms.sub(counter, terms.scale(difference, sign)));
                }
            }
        }
        // The ends of a type's range are no limits of an array.
        limits.retain(|&limit| {
            terms.cells_read([limit]).is_empty() && terms.linear(limit).constant.abs() < 1 << 29
        });
        Guesses {
            known: known
                .iter()
                .copied()
                .filter(|&known| terms.is_quantified(known))
                .collect(),
            facts,
            counters,
            limits,
        }
    }

    /// The counters that are cells. Equations must be able to speak of them.
    pub fn fixed_cells(&self, terms: &Terms) -> Vec<Term> {
        let counters = self.counters.iter().copied();
        counters
            .filter(|&counter| is_fixed_cell(terms, counter))
            .collect()
    }

    /// The widest ranges come first.
    pub fn at(&self, terms: &Terms, head: &Head) -> Vec<Term> {
        let index = terms.any_index();
        let is_live = |&term: &Term| {
            terms
                .symbols(term)
                .iter()
                .all(|symbol| *symbol == index || head.live.contains(symbol))
        };
        let and_next = |bound| [bound, terms.offset(bound, 1)];
        let counters = self.counters.iter().copied();
        let counters = Vec::from_iter(counters.filter(is_live).flat_map(and_next));
        let limits = self
            .limits
            .iter()
            .copied()
            .filter(is_live)
            .flat_map(and_next);
        let ends = IndexSet::<Term>::from_iter(limits.chain(counters.iter().copied()));
        let starts = IndexSet::<Term>::from_iter(and_next(Term::ZERO).into_iter().chain(counters));
        let mut guesses = IndexSet::<Term>::from_iter(self.known.iter().copied().filter(is_live));
        let or_none = |bounds: IndexSet<Term>| {
            Vec::from_iter([None].into_iter().chain(bounds.into_iter().map(Some)))
        };
        let (ends, index) = (or_none(ends), terms.var(index));
        for start in or_none(starts) {
            for &end in &ends {
                // A range of fixed length is empty, or is a few cells that need no index.
                if start.zip(end).is_some_and(|(start, end)| {
                    terms
                        .as_int(terms.sub(end, start))
                        .is_some_and(|length| length < 2)
                }) {
                    continue;
                }
                let from = start.map(|start| terms.le(start, index));
                let range = terms.and(from.into_iter().chain(end.map(|end| terms.lt(index, end))));
                let facts = self.facts.iter().copied().filter(is_live);
                guesses.extend(facts.map(|fact| terms.implies(range, fact)));
            }
        }
        guesses.retain(|guess| guess.as_bool().is_none());
        if guesses.len() > MAX_GUESSES {
            cap_reached(MAX_GUESSES, "guesses about all cells of an array");
        }
        guesses.into_iter().take(MAX_GUESSES).collect()
    }
}
