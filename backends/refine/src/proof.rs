//! What a `safe` rests on, and its check.

use scoopc_cover::evidence::{Invariant, Rejection};
use scoopc_flat::Model;
use scoopc_predicates::{Table, Vocabulary};
use scoopc_search::{Limit, Monitor};
use scoopc_smt::{Fault, Interrupt, Solver, Term, Undecided};

#[derive(Clone, Debug)]
pub struct Proof {
    /// It is about the model after [`Model::make_strict`].
    pub is_strict: bool,
    pub predicates: Vec<Term>,
    pub table: Table,
    /// Of the table's net. A table in which no thread is at an error needs none.
    pub invariant: Option<Box<Invariant>>,
}

/// Why the solver has stopped, in the monitor's terms.
pub fn limit(undecided: Undecided, monitor: &dyn Monitor) -> Limit {
    match (
        undecided,
        monitor.poll().and_then(|()| monitor.may_allocate(0)),
    ) {
        (Undecided::Interrupted, Err(limit)) => limit,
        (Undecided::Interrupted, Ok(())) => Limit::Memory,
        (other, _) => Limit::Unsupported(other.to_string().into()),
    }
}

pub fn rejection(fault: Fault, monitor: &dyn Monitor) -> Rejection {
    match fault {
        Fault::Wrong(clause) => Rejection::Wrong(clause),
        Fault::Undecided(undecided) => Rejection::Unfinished(limit(undecided, monitor)),
    }
}

impl Proof {
    /// Checks, with a fresh solver, that no run of the model reaches an error. The model must be
    /// strict if the proof is.
    pub fn check(&self, model: &Model, monitor: &dyn Monitor) -> Result<(), Rejection> {
        let _span = tracing::info_span!("check proof", states = self.table.states.len()).entered();
        let vocabulary = Vocabulary::new(model, &self.predicates).map_err(Rejection::Wrong)?;
        let checked = Interrupt::watch(
            || monitor.poll().is_err(),
            |interrupt| {
                self.table
                    .check(&vocabulary, &mut Solver::new(&model.terms, interrupt))
            },
        );
        checked.map_err(|fault| rejection(fault, monitor))?;
        let is_error = |location| model.locations[location].error.is_some();
        let mut locals = self
            .table
            .states
            .iter()
            .map(|s| self.table.locals[s.local as usize]);
        match &self.invariant {
            Some(invariant) => invariant.check(&self.table.net(&is_error).net, monitor),
            None if locals.any(|local| is_error(local.location)) => {
                Err(Rejection::Wrong("a thread can be at an error".to_owned()))
            }
            None => Ok(()),
        }
    }
}
