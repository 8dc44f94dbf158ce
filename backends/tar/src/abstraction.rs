//! Letters without what the proof does not need. They commute more often than the program's.
//!
//! The abstract program can follow each run of the program. It lacks some guards, and the updates
//! of all variables that nothing left depends on. Where a variable is only ever compared with
//! constants, it writes one value for all those that the comparisons cannot tell apart.

use crate::program::{LetterId, Program};
use crate::reduction::is_refuted;
use cranelift_entity::PrimaryMap;
use scoopc_smt::{Command, Map, Node, Operator, Set, Solver, Symbol, Term, Terms, Undecided};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

pub type Commands = PrimaryMap<LetterId, Command>;

/// A conjunct of a letter's guard, by its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Test(pub LetterId, pub usize);

/// Any two lists give a sound abstraction.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Abstraction {
    pub dropped: BTreeSet<Test>,
    /// Terms whose values it keeps.
    pub observed: Vec<Term>,
}

/// Adds the variables that those in the set get their values from.
fn close(program: &Program, relevant: &mut Set<Symbol>) {
    let mut known = 0;
    while known < relevant.len() {
        known = relevant.len();
        for letter in program.letters.values().rev() {
            for &(symbol, value) in &letter.command.updates {
                if relevant.contains(&symbol) {
                    relevant.extend(program.model.terms.symbols(value).iter());
                }
            }
        }
    }
}

impl Abstraction {
    /// The one that a proof allows, which observes these terms and `needs` these tests. Other tests
    /// stay if they speak of the proof's variables and no other thread can change them.
    pub fn bounded_by(program: &Program, observed: Vec<Term>, needs: &Set<Term>) -> Abstraction {
        let (terms, mut relevant) = (&program.model.terms, Set::default());
        for &term in needs.iter().chain(&observed) {
            relevant.extend(terms.symbols(term).iter());
        }
        close(program, &mut relevant);
        let mut writers = Map::<Symbol, Set<_>>::default();
        for letter in program.concurrent_letters() {
            for symbol in letter.command.writes() {
                writers.entry(symbol).or_default().insert(letter.thread);
            }
        }
        let mut dropped = BTreeSet::new();
        for (id, letter) in program
            .letters
            .iter()
            .filter(|(_, letter)| !letter.is_goal())
        {
            let may_be_tested = |symbol: &Symbol| {
                let mut writers = writers.get(symbol).into_iter().flatten();
                letter.command.inputs.contains(symbol)
                    || relevant.contains(symbol) && writers.all(|&writer| writer == letter.thread)
            };
            for (position, &test) in letter.command.guard.iter().enumerate() {
                if !needs.contains(&test) && !terms.symbols(test).iter().all(may_be_tested) {
                    dropped.insert(Test(id, position));
                }
            }
        }
        Abstraction { dropped, observed }
    }

    /// Without an abstraction, those of the program. The solver takes the bounds of variables for
    /// granted, so a command that could leave them gets a test, which every real run passes.
    pub fn commands_of(
        this: Option<&Abstraction>,
        program: &Program,
        solver: &mut Solver,
    ) -> Result<Commands, Undecided> {
        let mut commands = match this {
            Some(abstraction) => abstraction.commands(program),
            None => program
                .letters
                .values()
                .map(|letter| letter.command.clone())
                .collect(),
        };
        let terms = solver.terms;
        for Command { guard, updates, .. } in commands.values_mut() {
            for &(symbol, value) in updates.iter() {
                let fits = terms.is_within(value, terms.bounds(terms.var(symbol)));
                let related = terms.connected(guard, [fits]).into_iter().zip(guard.iter());
                let tests = related.filter_map(|(is_related, &test)| is_related.then_some(test));
                if !is_refuted(solver, terms.and(tests.chain([terms.not(fits)])))? {
                    guard.extend(terms.conjuncts(fits));
                }
            }
        }
        Ok(commands)
    }

    fn commands(&self, program: &Program) -> Commands {
        let terms = &program.model.terms;
        let mut commands = Commands::new();
        for (id, letter) in program.letters.iter() {
            let tests = letter.command.guard.iter().enumerate();
            let kept = tests.filter(|&(position, _)| !self.dropped.contains(&Test(id, position)));
            commands.push(Command {
                guard: kept.map(|(_, test)| *test).collect(),
                ..letter.command.clone()
            });
        }
        let mut used = self.observed.clone();
        used.extend(commands.values().flat_map(|command| &command.guard));
        let mut relevant = Set::default();
        for &term in used.iter() {
            relevant.extend(terms.symbols(term).iter());
        }
        close(program, &mut relevant);
        for command in commands.values_mut() {
            command
                .updates
                .retain(|&(symbol, _)| relevant.contains(&symbol));
            for &(symbol, value) in &command.updates {
                rewrite_written(terms, symbol, value, &mut |part| {
                    used.push(part.term());
                    part.term()
                });
            }
        }
        let observers = Observers::of(terms, used);
        let mut representatives = Map::default();
        for (symbol, value) in commands
            .values_mut()
            .flat_map(|command| &mut command.updates)
        {
            if !observers.exposed.contains(symbol) {
                *value = rewrite_written(terms, *symbol, *value, &mut |part| match part {
                    Part::Value(term) if let Some(number) = terms.as_int(term) => *representatives
                        .entry((*symbol, observers.outcomes(*symbol, number)))
                        .or_insert(term),
                    other => other.term(),
                });
            }
        }
        commands
    }
}

#[derive(Clone, Copy)]
enum Part {
    Value(Term),
    Index(Term),
}

impl Part {
    fn term(self) -> Term {
        let (Part::Value(term) | Part::Index(term)) = self;
        term
    }
}

/// Changes what an update of a variable writes, and where. An array that it stores in is no part.
fn rewrite_written(
    terms: &Terms,
    symbol: Symbol,
    mut value: Term,
    change: &mut dyn FnMut(Part) -> Term,
) -> Term {
    let mut stores = Vec::new();
    while let Some(parts) = terms.operands(value, Operator::Store) {
        stores.push((change(Part::Index(parts[1])), change(Part::Value(parts[2]))));
        value = parts[0];
    }
    if value != terms.var(symbol) {
        value = change(Part::Value(value));
    }
    stores
        .into_iter()
        .rev()
        .fold(value, |array, (at, element)| {
            terms.store(array, at, element)
        })
}

/// How variables are read.
#[derive(Default)]
struct Observers {
    /// The constants that a variable, or a cell of it, is compared with.
    comparisons: Map<Symbol, Vec<(Operator, i128)>>,
    /// The variables that are also read in another way.
    exposed: Set<Symbol>,
}

impl Observers {
    fn of(terms: &Terms, mut pending: Vec<Term>) -> Observers {
        let (mut this, mut seen) = (Observers::default(), Set::default());
        while let Some(term) = pending.pop() {
            if !seen.insert(term) {
                continue;
            }
            let node = terms.node(term);
            if let Node::Apply(relation @ (Operator::AtMost | Operator::Equals), sides) = &node
                && let cell = terms.operands(sides[0], Operator::Select)
                && let Some(symbol) =
                    terms.as_symbol(cell.as_ref().map_or(sides[0], |cell| cell[0]))
                && let Some(limit) = terms.as_int(sides[1])
            {
                let known = this.comparisons.entry(symbol).or_default();
                known.push((*relation, limit));
                pending.extend(cell.map(|cell| cell[1]));
            } else {
                this.exposed.extend(terms.as_symbol(term));
                pending.extend(node.children());
            }
        }
        this
    }

    fn outcomes(&self, symbol: Symbol, value: i128) -> Vec<bool> {
        let outcome = |&(relation, limit): &(Operator, i128)| match relation {
            Operator::Equals => value == limit,
            _ => value <= limit,
        };
        let comparisons = self.comparisons.get(&symbol).into_iter().flatten();
        comparisons.map(outcome).collect()
    }
}
