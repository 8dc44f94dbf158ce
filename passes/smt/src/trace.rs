//! Whether a sequence of commands can run, and assertions that show why not.

use crate::{Command, Map, Set, Solver, Sort, Symbol, Term, Terms, Undecided};

/// Copies from this number on are the values of variables at the steps of a trace.
const FIRST_MOMENT: u32 = 1 << 30;

pub enum Feasibility {
    /// For each command, the values of its observed terms.
    Feasible(Vec<Vec<i128>>),
    Infeasible(Refutation),
}

/// The commands of a trace, each weakened to what the contradiction needs: a minimal unsatisfiable
/// core. An update that is not needed assigns a new input.
pub struct Refutation {
    pub commands: Vec<Command>,
}

/// Decides a trace from an arbitrary state. `observed` has, for the first commands or for all,
/// terms of the state before the command and of its inputs.
pub fn check_trace(
    solver: &mut Solver,
    commands: &[Command],
    observed: &[Vec<Term>],
) -> Result<Feasibility, Undecided> {
    let terms = solver.terms;
    let mut current = Map::<Symbol, Symbol>::default();
    // Each formula is a conjunct of a guard or an update, known by its step and position.
    let mut formulas = Vec::new();
    let mut sources = Vec::new();
    let mut watched = Vec::new();
    for (step, command) in commands.iter().enumerate() {
        let fresh = |symbol| terms.copy(symbol, FIRST_MOMENT + 1 + step as u32);
        current.extend(command.inputs.iter().map(|&input| (input, fresh(input))));
        let now = |term| terms.rename(term, |s| current.get(&s).copied().unwrap_or(s));
        let guards = command.guard.iter().map(|&part| now(part));
        let updates = command.updates.iter();
        let updates =
            updates.map(|&(symbol, value)| terms.eq(terms.var(fresh(symbol)), now(value)));
        for (position, formula) in guards.chain(updates).enumerate() {
            formulas.push(formula);
            sources.push((step, position));
        }
        let seen = observed.get(step).into_iter().flatten();
        watched.push(Vec::from_iter(seen.map(|&term| now(term))));
        current.extend(command.writes().map(|symbol| (symbol, fresh(symbol))));
    }
    let mut scope = solver.scope(&formulas)?;
    for &t in watched.iter().flatten() {
        scope.observe(t);
    }
    if scope.check()? {
        let mut values = |terms: &Vec<Term>| terms.iter().map(|&t| scope.value(t)).collect();
        let values: Result<_, _> = watched.iter().map(&mut values).collect();
        return values.map(Feasibility::Feasible);
    }
    drop(scope);
    // A reason near the end tends to hold of more runs than one that goes back to the start.
    formulas.reverse();
    sources.reverse();
    let core = solver.scope(&[])?.core(&formulas)?;
    let core = core.ok_or(Undecided::TooHard)?.into_iter();
    let needed: Set<(usize, usize)> = core.map(|index| sources[index]).collect();
    let weakened = commands.iter().enumerate();
    let weakened = weakened.map(|(step, c)| weaken(terms, c, |at| needed.contains(&(step, at))));
    Ok(Feasibility::Infeasible(Refutation {
        commands: weakened.collect(),
    }))
}

fn weaken(terms: &Terms, command: &Command, is_needed: impl Fn(usize) -> bool) -> Command {
    let mut weak = command.clone();
    let guard = command.guard.iter().enumerate();
    weak.guard = guard
        .filter(|&(position, _)| is_needed(position))
        .map(|(_, test)| *test)
        .collect();
    for (position, (symbol, value)) in weak.updates.iter_mut().enumerate() {
        if !is_needed(command.guard.len() + position) {
            let input = terms.copy(*symbol, FIRST_MOMENT - 1);
            weak.inputs.push(input);
            *value = terms.var(input);
        }
    }
    weak
}

impl Refutation {
    /// An assertion before each command and one after the last, from `true` to `false`, such
    /// that each triple holds. None if neither way of computing them is precise enough.
    pub fn assertions(&self, solver: &mut Solver) -> Result<Option<Vec<Term>>, Undecided> {
        Ok(match self.forward(solver)? {
            None => self.backward(solver)?,
            found => found,
        })
    }

    /// As [`Refutation::assertions`], by strongest postconditions.
    pub fn forward(&self, solver: &mut Solver) -> Result<Option<Vec<Term>>, Undecided> {
        let mut all = self.postconditions(solver.terms);
        for (step, command) in self.commands.iter().enumerate().rev() {
            if !command.guard.is_empty() {
                let is_blocked = solver.is_triple(all[step], command, Term::FALSE)?;
                all[step + 1..].fill(Term::FALSE);
                return Ok(is_blocked.then_some(all));
            }
        }
        Ok(None)
    }

    /// As [`Refutation::assertions`], by weakest preconditions.
    pub fn backward(&self, solver: &mut Solver) -> Result<Option<Vec<Term>>, Undecided> {
        let mut all = self.preconditions(solver.terms);
        let first = std::mem::replace(&mut all[0], Term::TRUE);
        Ok(solver.entails(Term::TRUE, first)?.then_some(all))
    }

    /// What holds before each command and after the last, of the variables that are still read.
    pub fn postconditions(&self, terms: &Terms) -> Vec<Term> {
        self.postconditions_with(terms, |_| true)
    }

    /// As [`Refutation::postconditions`], but it forgets each conjunct that is not wanted.
    pub fn postconditions_with(
        &self,
        terms: &Terms,
        is_wanted: impl Fn(Term) -> bool,
    ) -> Vec<Term> {
        let mut live = vec![Set::default()];
        for command in self.commands.iter().rev() {
            let mut before = live[live.len() - 1].clone();
            before.retain(|&symbol| command.assigned(symbol).is_none());
            before.extend(command.reads(terms));
            live.push(before);
        }
        live.pop();
        let mut all = vec![Term::TRUE];
        for (command, live) in self.commands.iter().zip(live.iter().rev()) {
            let after = command.postcondition(terms, all[all.len() - 1], |s| live.contains(&s));
            all.push(
                terms.and(
                    terms
                        .conjuncts(after)
                        .into_iter()
                        .filter(|&conjunct| is_wanted(conjunct)),
                ),
            );
        }
        all
    }

    /// What keeps the rest of the trace from running, before each command and after the last.
    pub fn preconditions(&self, terms: &Terms) -> Vec<Term> {
        let (mut all, mut can_run) = (vec![Term::FALSE], Term::TRUE);
        for command in self.commands.iter().rev() {
            let parts = command.guard.iter().copied();
            let whole = terms.and(parts.chain([command.after(terms, can_run)]));
            let eliminate = |known: Vec<Term>, &input| terms.project(&known, input);
            can_run = terms.and(
                command
                    .inputs
                    .iter()
                    .fold(terms.conjuncts(whole), eliminate),
            );
            all.push(terms.not(can_run));
        }
        all.reverse();
        all
    }
}

impl Command {
    /// Something that holds afterwards, of the live variables: the strongest such formula, as far
    /// as [`Terms::project`] is exact.
    pub fn postcondition(
        &self,
        terms: &Terms,
        before: Term,
        is_live: impl Fn(Symbol) -> bool,
    ) -> Term {
        let old = |symbol| match self.assigned(symbol) {
            Some(_) => terms.copy(symbol, FIRST_MOMENT),
            None => symbol,
        };
        let premises = self.guard.iter().copied().chain([before]);
        let mut known = terms.conjuncts(terms.rename(terms.and(premises), old));
        let updates = self.updates.iter().filter(|&&(symbol, _)| is_live(symbol));
        let (arrays, scalars): (Vec<_>, Vec<_>) = updates
            .map(|&(symbol, value)| (symbol, terms.rename(value, old)))
            .partition(|&(_, value)| terms.sort(value) == Sort::Array);
        known.extend(
            scalars
                .iter()
                .map(|&(symbol, value)| terms.eq(terms.var(symbol), value)),
        );
        for (symbol, value) in arrays {
            known = terms.project_array(&known, [old(symbol), symbol], value);
        }
        let symbols = terms.symbols(terms.and(known.iter().copied()));
        let is_gone =
            |s| self.inputs.contains(&s) || self.writes().any(|written| old(written) == s);
        let dead = symbols
            .iter()
            .filter(|&&symbol| !is_live(symbol) || is_gone(symbol));
        known = terms.conjuncts(terms.and(known));
        terms.and(dead.fold(known, |known, &symbol| terms.project(&known, symbol)))
    }
}
