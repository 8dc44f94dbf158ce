//! The Floyd-Hoare automaton. Its states are conjunctions of the proof's predicates, and it has
//! every transition that is a Hoare triple, so it accepts far more than the traces that it was made
//! from.
//!
//! Transitions are computed when they are asked for. Each answer of the solver is kept in a form
//! that decides other questions too: a valid triple with only the premises that it needs, and a
//! counterexample as a state in which later predicates can be evaluated.

use cranelift_entity::{EntityRef, entity_impl};
use fixedbitset::FixedBitSet;
use indexmap::{IndexMap, IndexSet};
use scoopc_smt::{Command, Map, Sample, Solver, Symbol, Term, Terms, Undecided};

type Hasher = foldhash::fast::RandomState;
/// By the positions of predicates.
pub type Predicates = FixedBitSet;

/// A satisfiable conjunction of predicates.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Assertion(u32);
entity_impl!(Assertion, "assertion");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CommandId(u32);
entity_impl!(CommandId, "command");

/// A state in which a command can run.
struct Example {
    sample: Sample,
    /// The predicates that hold in it, of the first `evaluated`.
    holds: Predicates,
    evaluated: usize,
    /// The predicates that have been evaluated after the command, and those that were false.
    tried: Predicates,
    refutes: Predicates,
}

#[derive(Default)]
struct Successor {
    asked: Predicates,
    holds: Predicates,
}

/// What is known of a command.
#[derive(Default)]
struct Triples {
    /// Each predicate as a formula of the state before.
    images: Vec<Term>,
    /// Each predicate as a premise, with its instances for the cells that the command reads.
    premises: Vec<Term>,
    written: Predicates,
    /// Those that it writes or tests a variable of.
    touched: Predicates,
    /// Premises that are enough for a predicate, and those under which it cannot run.
    reasons: Map<usize, Vec<Predicates>>,
    blockers: Vec<Predicates>,
    examples: Vec<Example>,
    successors: Map<Assertion, Option<Successor>>,
}

#[derive(Default)]
pub struct Automaton {
    pub predicates: IndexSet<Term, Hasher>,
    assertions: IndexMap<Vec<usize>, Predicates, Hasher>,
    commands: IndexMap<Command, Triples, Hasher>,
}

impl Automaton {
    pub fn assertion(&mut self, predicates: Predicates) -> Assertion {
        let entry = self.assertions.entry(predicates.ones().collect());
        let id = Assertion::new(entry.index());
        entry.or_insert(predicates);
        id
    }

    pub fn conjuncts(&self, assertion: Assertion) -> &Predicates {
        &self.assertions[assertion.index()]
    }

    pub fn command(&mut self, command: &Command) -> CommandId {
        if let Some(known) = self.commands.get_index_of(command) {
            return CommandId::new(known);
        }
        self.commands.insert(command.clone(), Triples::default());
        CommandId::new(self.commands.len() - 1)
    }

    /// The `wanted` predicates that hold after the command, or none if it cannot run. Of those that
    /// it does not touch, only the `expected` ones are looked at.
    pub fn post(
        &mut self,
        solver: &mut Solver,
        (before, command): (Assertion, CommandId),
        wanted: &Predicates,
        expected: &Predicates,
    ) -> Result<Option<Assertion>, Undecided> {
        let (command, triples) = self
            .commands
            .get_index_mut(command.index())
            .expect("its own");
        let premises = &self.assertions[before.index()];
        triples.catch_up(solver.terms, command, &self.predicates);
        let mut kept = premises.clone();
        kept.difference_with(&triples.written);
        let mut open = &triples.touched | expected;
        open.intersect_with(wanted);
        open.difference_with(&kept);
        let mut successor = match triples.successors.remove(&before) {
            Some(None) => None,
            Some(Some(known)) if open.is_subset(&known.asked) => Some(known),
            known => {
                let mut known = known.flatten().unwrap_or_default();
                open.difference_with(&known.asked);
                known.asked.union_with(&open);
                let mut question = Question::new(solver.terms, command, &self.predicates, premises);
                question.decide(solver, triples, &open)?.map(|holds| {
                    known.holds.union_with(&holds);
                    known
                })
            }
        };
        let after = successor.as_mut().map(|successor| {
            kept.union_with(&successor.holds);
            kept.intersect_with(wanted);
            kept
        });
        triples.successors.insert(before, successor);
        Ok(after.map(|after| self.assertion(after)))
    }

    pub fn can_run(
        &mut self,
        solver: &mut Solver,
        step @ (before, command): (Assertion, CommandId),
    ) -> Result<bool, Undecided> {
        if let Some(known) = self.commands[command.index()].successors.get(&before) {
            return Ok(known.is_some());
        }
        let none = Predicates::new();
        Ok(self.post(solver, step, &none, &none)?.is_some())
    }
}

impl Triples {
    fn catch_up(&mut self, terms: &Terms, command: &Command, all: &IndexSet<Term, Hasher>) {
        for (index, &predicate) in all.iter().enumerate().skip(self.images.len()) {
            let image = command.after(terms, predicate);
            let is_tested =
                |&symbol: &Symbol| command.guard.iter().any(|&t| terms.mentions(t, symbol));
            self.images.push(image);
            self.premises.push(command.instances(terms, predicate));
            if image != predicate {
                self.written.grow_and_insert(index);
            }
            if image != predicate || terms.symbols(predicate).iter().any(is_tested) {
                self.touched.grow_and_insert(index);
            }
        }
    }
}

impl Example {
    fn satisfies(&mut self, terms: &Terms, formulas: &[Term], premises: &Predicates) -> bool {
        for (index, &formula) in formulas.iter().enumerate().skip(self.evaluated) {
            if self.sample.holds(terms, formula) == Some(true) {
                self.holds.grow_and_insert(index);
            }
        }
        self.evaluated = formulas.len();
        premises.is_subset(&self.holds)
    }

    fn refutes(&mut self, terms: &Terms, predicate: usize, image: Term) -> bool {
        if !self.tried.contains(predicate) {
            self.tried.grow_and_insert(predicate);
            if self.sample.holds(terms, image) == Some(false) {
                self.refutes.grow_and_insert(predicate);
            }
        }
        self.refutes.contains(predicate)
    }
}

/// A command under an assertion.
struct Question<'q> {
    terms: &'q Terms,
    command: &'q Command,
    predicates: &'q IndexSet<Term, Hasher>,
    premises: &'q Predicates,
    /// Premises and tests that share variables form groups: the variables and premises of each.
    groups: Vec<(FixedBitSet, Predicates)>,
}

impl<'q> Question<'q> {
    fn new(
        terms: &'q Terms,
        command: &'q Command,
        predicates: &'q IndexSet<Term, Hasher>,
        premises: &'q Predicates,
    ) -> Question<'q> {
        let mut groups = Vec::<(FixedBitSet, Predicates)>::new();
        let tests = command.guard.iter().map(|&test| (test, None));
        for (term, premise) in tests.chain(
            premises
                .ones()
                .map(|index| (predicates[index], Some(index))),
        ) {
            let mut symbols = FixedBitSet::from_iter(terms.symbols(term).iter().map(|s| s.index()));
            let mut members = Predicates::from_iter(premise);
            groups.retain(|(own_symbols, own_members)| {
                let is_apart = own_symbols.is_disjoint(&symbols);
                if !is_apart {
                    symbols.union_with(own_symbols);
                    members.union_with(own_members);
                }
                is_apart
            });
            groups.push((symbols, members));
        }
        Question {
            terms,
            command,
            predicates,
            premises,
            groups,
        }
    }

    /// The premises that can matter to a formula.
    fn cone(&self, formula: Term) -> Predicates {
        let (symbols, mut cone) = (self.terms.symbols(formula), Predicates::new());
        for (own, members) in &self.groups {
            if symbols.iter().any(|symbol| own.contains(symbol.index())) {
                cone.union_with(members);
            }
        }
        cone
    }

    /// Those of the `goals` that hold afterwards, or none if the command cannot run.
    fn decide(
        &mut self,
        solver: &mut Solver,
        triples: &mut Triples,
        goals: &Predicates,
    ) -> Result<Option<Predicates>, Undecided> {
        let terms = self.terms;
        let is_known = |reason: &Predicates| reason.is_subset(self.premises);
        let guard = terms.and(self.command.guard.iter().copied());
        let is_given = |term| {
            term == Term::TRUE
                || self.command.guard.contains(&term)
                || self
                    .predicates
                    .get_index_of(&term)
                    .is_some_and(|i| self.premises.contains(i))
        };
        let is_denied = |&test: &Term| is_given(terms.not(test));
        if triples.blockers.iter().any(is_known) || self.command.guard.iter().any(is_denied) {
            return Ok(None);
        }
        let mut cone = self.cone(guard);
        let can_run = guard == Term::TRUE
            || triples
                .examples
                .iter_mut()
                .any(|example| example.satisfies(terms, &triples.premises, &cone));
        let (mut holds, mut open) = (Predicates::new(), Vec::new());
        for goal in goals.ones() {
            let (image, reasons) = (triples.images[goal], triples.reasons.get(&goal));
            if is_given(image) || reasons.is_some_and(|reasons| reasons.iter().any(is_known)) {
                holds.grow_and_insert(goal);
            } else if image != Term::FALSE {
                let own = self.cone(image);
                let is_against = |example: &mut Example| {
                    example.satisfies(terms, &triples.premises, &own)
                        && example.refutes(terms, goal, image)
                };
                if !triples.examples.iter_mut().rev().any(is_against) {
                    cone.union_with(&own);
                    open.push(goal);
                }
            }
        }
        if can_run && open.is_empty() {
            return Ok(Some(holds));
        }
        match self.ask(solver, triples, (guard, can_run), &cone, open) {
            Ok(proved) => Ok(proved.map(|proved| &proved | &holds)),
            Err(Undecided::TooHard) => Ok(Some(holds)),
            Err(stop) => Err(stop),
        }
    }

    fn ask(
        &self,
        solver: &mut Solver,
        triples: &mut Triples,
        (guard, mut can_run): (Term, bool),
        cone: &Predicates,
        mut open: Vec<usize>,
    ) -> Result<Option<Predicates>, Undecided> {
        let (terms, members) = (self.terms, Vec::from_iter(cone.ones()));
        let mut formulas = Vec::from_iter(members.iter().map(|&member| triples.premises[member]));
        let mut scope = solver.scope(&[guard])?;
        scope.track(&formulas);
        formulas.extend(open.iter().map(|&goal| triples.images[goal]).chain([guard]));
        let leaves = scope.leaves(&formulas);
        while !can_run || !open.is_empty() {
            if can_run {
                scope.assert(terms.not(terms.and(open.iter().map(|&goal| triples.images[goal]))));
            }
            if let Some(core) = scope.unsat_core(members.len())? {
                let core = Predicates::from_iter(core.into_iter().map(|index| members[index]));
                if !can_run {
                    triples.blockers.push(core);
                    return Ok(None);
                }
                for &goal in &open {
                    let reason = &core & &self.cone(triples.images[goal]);
                    triples.reasons.entry(goal).or_default().push(reason);
                }
                break;
            }
            let mut example = Example {
                sample: scope.sample(&leaves)?,
                holds: cone.clone(),
                evaluated: 0,
                tried: Predicates::new(),
                refutes: Predicates::new(),
            };
            let count = open.len();
            open.retain(|&goal| !example.refutes(terms, goal, triples.images[goal]));
            if std::mem::replace(&mut can_run, true) && open.len() == count {
                open.retain(|&goal| scope.holds(triples.images[goal]) == Ok(true));
                if open.len() == count {
                    return Err(Undecided::TooHard);
                }
            }
            triples.examples.push(example);
        }
        Ok(Some(open.into_iter().collect()))
    }
}
