//! A live, incremental solver with a cache.

mod interrupt;
#[cfg_attr(not(has_z3), path = "no_session.rs")]
mod session;

pub use interrupt::Interrupt;

use crate::{Bounds, Map, Operator, Sample, Sort, Symbol, Term, Terms};
use scoopc_ir::cap_reached;
use session::Session;
use std::fmt;

/// In Z3's resource units, which do not depend on the clock. It takes a few seconds to spend.
const DEFAULT_EFFORT: u32 = 10_000_000;

/// Why a query has no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Undecided {
    Interrupted,
    /// The query took too much effort, or is beyond Z3. Other queries may still be asked.
    TooHard,
    /// The build has no Z3, or one that is too old.
    Unavailable(String),
}

/// Why a proof was not accepted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A clause.
    Wrong(String),
    Undecided(Undecided),
}

impl From<Undecided> for Fault {
    fn from(undecided: Undecided) -> Fault {
        Fault::Undecided(undecided)
    }
}

impl fmt::Display for Undecided {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Undecided::Interrupted => f.write_str("the solver was interrupted"),
            Undecided::TooHard => f.write_str("a formula is too hard for the solver"),
            Undecided::Unavailable(why) => write!(f, "Z3 is not available: {why}"),
        }
    }
}

/// One per thread. It starts Z3 at the first query that the simplifier cannot answer.
pub struct Solver<'t> {
    pub terms: &'t Terms,
    interrupt: Interrupt,
    session: Option<Session>,
    effort: u32,
    /// The variables whose bounds are asserted in the open scopes.
    bounded: Vec<Symbol>,
    /// Boolean variables that stand for assumptions.
    indicators: Vec<Term>,
    satisfiable: Map<Term, bool>,
    queries: u64,
    pause: Option<&'t dyn Fn()>,
}

impl<'t> Solver<'t> {
    pub fn new(terms: &'t Terms, interrupt: &Interrupt) -> Solver<'t> {
        Solver {
            terms,
            interrupt: interrupt.clone(),
            session: None,
            effort: DEFAULT_EFFORT,
            bounded: Vec::new(),
            indicators: Vec::new(),
            satisfiable: Map::default(),
            queries: 0,
            pause: None,
        }
    }

    /// Calls this between queries, so that other work can have a turn.
    pub fn pausing(self, pause: &'t dyn Fn()) -> Solver<'t> {
        Solver {
            pause: Some(pause),
            ..self
        }
    }

    /// Limits each query, in Z3's resource units.
    pub fn set_effort(&mut self, effort: u32) {
        self.effort = effort;
        for z3 in self.session.iter_mut() {
            z3.set_effort(effort);
        }
    }

    /// How many queries have reached Z3.
    pub fn queries(&self) -> u64 {
        self.queries
    }

    /// Fails once the interrupt is raised. For long loops that ask nothing.
    pub fn poll(&self) -> Result<(), Undecided> {
        if let Some(pause) = self.pause {
            pause();
        }
        if self.interrupt.is_raised() {
            Err(Undecided::Interrupted)
        } else {
            Ok(())
        }
    }

    /// Cached.
    pub fn is_satisfiable(&mut self, formula: Term) -> Result<bool, Undecided> {
        if let Some(known) = formula
            .as_bool()
            .or(self.satisfiable.get(&formula).copied())
        {
            return Ok(known);
        }
        let answer = self.scope(&[formula])?.check()?;
        self.satisfiable.insert(formula, answer);
        Ok(answer)
    }

    /// Cached.
    pub fn entails(&mut self, premise: Term, conclusion: Term) -> Result<bool, Undecided> {
        let counterexample = self.terms.and([premise, self.terms.not(conclusion)]);
        Ok(!self.is_satisfiable(counterexample)?)
    }

    /// Asserts the formulas until the scope is dropped.
    pub fn scope(&mut self, formulas: &[Term]) -> Result<Scope<'_, 't>, Undecided> {
        self.poll()?;
        if self.session.as_ref().is_none_or(Session::has_failed) {
            self.session = Some(Session::new(self.effort, &self.interrupt)?);
        }
        Ok(Scope::open(self, formulas))
    }
}

/// Assertions on a live solver.
pub struct Scope<'s, 't> {
    solver: &'s mut Solver<'t>,
    bounded_before: usize,
}

impl<'s, 't> Scope<'s, 't> {
    fn open(solver: &'s mut Solver<'t>, formulas: &[Term]) -> Scope<'s, 't> {
        let mut scope = Scope {
            bounded_before: solver.bounded.len(),
            solver,
        };
        scope.z3().push();
        for &formula in formulas.iter() {
            scope.assert(formula);
        }
        scope
    }

    fn z3(&mut self) -> &mut Session {
        self.solver.session.as_mut().expect("a scope has a session")
    }

    /// Asserts more formulas until the inner scope is dropped.
    pub fn nested(&mut self, formulas: &[Term]) -> Scope<'_, 't> {
        Scope::open(self.solver, formulas)
    }

    pub fn assert(&mut self, formula: Term) {
        let terms = self.solver.terms;
        self.observe(formula);
        self.z3().assert(terms, formula);
    }

    /// Makes later models keep the variables of a term within their bounds.
    pub fn observe(&mut self, term: Term) {
        let terms = self.solver.terms;
        for &symbol in terms.symbols(term).iter() {
            let var = terms.var(symbol);
            if terms.bounds(var) != Bounds::NONE && !self.solver.bounded.contains(&symbol) {
                self.solver.bounded.push(symbol);
                self.z3().assert_bounds(terms, var);
            }
        }
    }

    /// Whether the assertions have a model.
    pub fn check(&mut self) -> Result<bool, Undecided> {
        self.check_assuming(&[])
    }

    fn check_assuming(&mut self, indicators: &[Term]) -> Result<bool, Undecided> {
        let terms = self.solver.terms;
        self.solver.poll()?;
        self.solver.queries += 1;
        let answer = self.z3().check(terms, indicators);
        if answer.is_none() && !self.solver.interrupt.is_raised() {
            cap_reached(self.solver.effort, "of Z3's resource units for one query");
        }
        self.answered(answer)
    }

    fn answered<T>(&mut self, answer: Option<T>) -> Result<T, Undecided> {
        self.solver.poll()?;
        answer.ok_or(Undecided::TooHard)
    }

    /// The value of an integer, or of a Boolean as 0 or 1, after a check that found a model.
    /// The term must have been [observed](Scope::observe) before that check.
    pub fn value(&mut self, term: Term) -> Result<i128, Undecided> {
        let terms = self.solver.terms;
        let value = self.z3().value(terms, term);
        self.answered(value)
    }

    pub fn holds(&mut self, formula: Term) -> Result<bool, Undecided> {
        Ok(self.value(formula)? != 0)
    }

    /// The variables and cells that the terms read. They are [observed](Scope::observe).
    pub fn leaves(&mut self, roots: &[Term]) -> Vec<Term> {
        let (terms, mut leaves) = (self.solver.terms, Vec::new());
        for &root in roots {
            let vars = Vec::from_iter(terms.symbols(root).iter().map(|&symbol| terms.var(symbol)));
            if vars.iter().any(|&var| terms.sort(var) == Sort::Array) {
                let parts = terms.subterms(root).into_iter();
                leaves
                    .extend(parts.filter(|&part| terms.operands(part, Operator::Select).is_some()));
            }
            leaves.extend(
                vars.into_iter()
                    .filter(|&var| terms.sort(var) != Sort::Array),
            );
        }
        leaves.sort_unstable();
        leaves.dedup();
        for &leaf in leaves.iter() {
            self.observe(leaf);
        }
        leaves
    }

    /// The values of [leaves](Scope::leaves), after a check that found a model.
    pub fn sample(&mut self, leaves: &[Term]) -> Result<Sample, Undecided> {
        let (terms, mut sample) = (self.solver.terms, Sample::default());
        for &leaf in leaves {
            let cell = terms.operands(leaf, Operator::Select);
            // The leaves of an index are older than its cell, so they come first.
            let index = cell
                .as_ref()
                .map_or(Some(0), |operands| sample.value(terms, operands[1]));
            if let Some(key) = terms
                .as_symbol(cell.map_or(leaf, |operands| operands[0]))
                .zip(index)
            {
                let value = self.z3().value(terms, leaf);
                sample.values.extend(value.map(|value| (key, value)));
            }
        }
        self.answered(Some(sample))
    }

    /// Lets [`Scope::unsat_core`] assume the formulas. A scope and those around it track formulas
    /// only once.
    pub fn track(&mut self, optional: &[Term]) {
        let terms = self.solver.terms;
        while self.solver.indicators.len() < optional.len() {
            let indicator = terms.declare("$assumed", Sort::Bool, Bounds::NONE);
            self.solver.indicators.push(terms.var(indicator));
        }
        for (position, &formula) in optional.iter().enumerate() {
            self.assert(terms.implies(self.solver.indicators[position], formula));
        }
    }

    /// The positions of some of the first `count` tracked formulas that contradict the assertions,
    /// or none if there is a model of them all.
    pub fn unsat_core(&mut self, count: usize) -> Result<Option<Vec<usize>>, Undecided> {
        let indicators = self.solver.indicators[..count].to_vec();
        if self.check_assuming(&indicators)? {
            return Ok(None);
        }
        let core = self.z3().core(&indicators);
        self.answered(core).map(Some)
    }

    /// The positions of a minimal set of the `optional` formulas that contradicts the assertions,
    /// or none if all together do not. Early formulas are preferred to late ones.
    pub fn core(&mut self, optional: &[Term]) -> Result<Option<Vec<usize>>, Undecided> {
        let (mut scope, mut needed) = (self.nested(&[]), Vec::new());
        scope.track(optional);
        let Some(mut core) = scope.unsat_core(optional.len())? else {
            return Ok(None);
        };
        // The last formula of the shortest contradictory prefix is needed. Cores shorten it fast.
        while let Some(last) = core.pop() {
            match scope.unsat_core(last) {
                Ok(Some(earlier)) => core = earlier,
                Ok(None) | Err(Undecided::TooHard) => {
                    needed.push(last);
                    scope.assert(scope.solver.indicators[last]);
                }
                Err(stop) => return Err(stop),
            }
        }
        needed.reverse();
        Ok(Some(needed))
    }

    /// Every combination of truth values that the formulas have in some model, with bit `n` for
    /// formula `n`. There are at most 128 formulas.
    pub fn valuations(mut self, formulas: &[Term]) -> Result<Vec<u128>, Undecided> {
        let (terms, mut found) = (self.solver.terms, Vec::new());
        for &formula in formulas.iter() {
            self.observe(formula);
        }
        while self.check()? {
            let (mut bits, mut another) = (0, Vec::new());
            for (index, &formula) in formulas.iter().enumerate() {
                let holds = self.holds(formula)?;
                bits |= u128::from(holds) << index;
                another.push(terms.literal(formula, !holds));
            }
            // A model that does not evaluate as Z3 reasoned would be found for ever.
            if found.contains(&bits) {
                return Err(Undecided::TooHard);
            }
            found.push(bits);
            match terms.or(another) {
                Term::FALSE => break,
                another => self.assert(another),
            }
        }
        found.sort_unstable();
        Ok(found)
    }

    /// Which of the formulas hold in every model, or none if there is no model.
    pub fn consequences(&mut self, formulas: &[Term]) -> Result<Option<Vec<bool>>, Undecided> {
        let terms = self.solver.terms;
        let (mut scope, mut holds) = (self.nested(&[]), vec![true; formulas.len()]);
        for &formula in formulas.iter() {
            scope.observe(formula);
        }
        if !scope.check()? {
            return Ok(None);
        }
        let mut open = usize::MAX;
        loop {
            let mut denials = Vec::new();
            for (&formula, holds) in formulas.iter().zip(&mut holds).filter(|(_, h)| **h) {
                *holds = scope.holds(formula)?;
                if *holds {
                    denials.push(terms.not(formula));
                }
            }
            if std::mem::replace(&mut open, denials.len()) == denials.len() {
                return Err(Undecided::TooHard);
            }
            scope.assert(terms.or(denials));
            if open == 0 || !scope.check()? {
                return Ok(Some(holds));
            }
        }
    }
}

impl Drop for Scope<'_, '_> {
    fn drop(&mut self) {
        self.solver.bounded.truncate(self.bounded_before);
        self.z3().pop();
    }
}
