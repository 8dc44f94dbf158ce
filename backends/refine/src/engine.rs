//! The refinement loop.

use crate::Proof;
use crate::proof::limit;
use scoopc_cover::evidence::{Invariant, Rejection};
use scoopc_flat::{Checked, Error, LocationId, Model, Path, Witness};
use scoopc_ir::Span;
use scoopc_predicates::{Cache, Explorer, Learner, Table, Vocabulary};
use scoopc_search::{Limit, Monitor};
use scoopc_smt::{Interrupt, Set, Solver, Term, Undecided};
use serde::Serialize;

/// Before coverability is decided, paths are sought with so many threads of each template, among
/// so many states.
const SHORT_PATH_BOUNDS: [(usize, usize); 4] =
    [(1, 100_000), (2, 60_000), (3, 30_000), (5, 10_000)];

#[derive(Clone, Debug)]
pub struct Options {
    /// The predicates to start from.
    pub predicates: Vec<Term>,
    /// Look for short paths first, and leave out pairs of local states that cannot occur.
    pub reduces: bool,
}

#[derive(Clone, Debug)]
pub enum Outcome<T> {
    /// With a proof that has been checked.
    Safe(Proof),
    /// With what confirmed the path.
    Violated(T),
    /// With the place in the program that is to blame, if one is.
    Unknown(Limit, Option<Span>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Statistics {
    pub refinements: usize,
    /// The size of the last abstraction that was completed.
    pub shared_states: usize,
    pub local_states: usize,
    pub moves: usize,
    pub queries: u64,
}

pub struct Refiner {
    pub model: Model,
    pub statistics: Statistics,
    /// The predicates at the start and after each refinement.
    pub history: Vec<Vec<Term>>,
    is_strict: bool,
    reduces: bool,
    learner: Learner,
    cache: Cache,
    /// Errors that can be reached but prove no violation. They rule out `safe`, and the search
    /// goes on for the others.
    settled: Set<LocationId>,
    obstacle: Option<(String, Option<Span>)>,
}

/// How the loop ends on one model.
enum End<T> {
    Unreachable(Table, Option<Box<Invariant>>),
    Confirmed(T),
    NeedsStrictness,
}

enum Stop {
    Limit(Limit),
    Undecided(Undecided),
}

impl From<Undecided> for Stop {
    fn from(undecided: Undecided) -> Stop {
        Stop::Undecided(undecided)
    }
}

fn unsupported(reason: impl Into<String>) -> Stop {
    Stop::Limit(Limit::Unsupported(reason.into().into()))
}

impl Refiner {
    pub fn new(model: Model, options: &Options) -> Refiner {
        let mut predicates = options.predicates.clone();
        predicates.extend(
            model
                .ghost_predicates()
                .filter(|it| !options.predicates.contains(it)),
        );
        Refiner {
            model,
            statistics: Statistics::default(),
            learner: Learner::new(&predicates),
            history: vec![predicates],
            is_strict: false,
            reduces: options.reduces,
            cache: Cache::default(),
            settled: Set::default(),
            obstacle: None,
        }
    }

    /// `confirm` replays a feasible path to a violation, or says why it cannot.
    pub fn decide<T>(
        &mut self,
        monitor: &dyn Monitor,
        confirm: &mut dyn FnMut(&Witness) -> Result<T, String>,
    ) -> Outcome<T> {
        let end = Interrupt::watch(
            || monitor.poll().is_err(),
            |interrupt| self.refine(interrupt, monitor, confirm),
        );
        let (table, invariant) = match (end, self.obstacle.clone()) {
            (Ok(End::Confirmed(confirmed)), _) => return Outcome::Violated(confirmed),
            (Ok(End::NeedsStrictness), _) => {
                self.model.make_strict();
                self.is_strict = true;
                return self.decide(monitor, confirm);
            }
            (_, Some((reason, span))) => {
                return Outcome::Unknown(Limit::Unsupported(reason.into()), span);
            }
            (Err(Stop::Limit(limit)), _) => return Outcome::Unknown(limit, None),
            (Err(Stop::Undecided(why)), _) => return Outcome::Unknown(limit(why, monitor), None),
            (Ok(End::Unreachable(table, invariant)), None) => (table, invariant),
        };
        let proof = Proof {
            is_strict: self.is_strict,
            predicates: self.learner.predicates(),
            table,
            invariant,
        };
        match proof.check(&self.model, monitor) {
            Ok(()) => Outcome::Safe(proof),
            Err(rejection) => Outcome::Unknown(Rejection::into_limit(rejection), None),
        }
    }

    /// The whole abstraction for some predicates.
    pub fn table(
        &mut self,
        predicates: &[Term],
        prunes: bool,
        monitor: &dyn Monitor,
    ) -> Result<Table, Limit> {
        let vocabulary = Vocabulary::new(&self.model, predicates)
            .map_err(|why| Limit::Unsupported(why.into()))?;
        let table = Interrupt::watch(
            || monitor.poll().is_err(),
            |interrupt| {
                let solver = &mut Solver::new(&self.model.terms, interrupt);
                let mut explorer = Explorer::new(&vocabulary, solver, &mut self.cache, prunes);
                explorer.explore(&|_| false).map(|_| explorer.into_table())
            },
        );
        table.map_err(|undecided| limit(undecided, monitor))
    }

    fn refine<T>(
        &mut self,
        interrupt: &Interrupt,
        monitor: &dyn Monitor,
        confirm: &mut dyn FnMut(&Witness) -> Result<T, String>,
    ) -> Result<End<T>, Stop> {
        let (model, pause) = (&self.model, || _ = monitor.poll());
        let solver = &mut Solver::new(&model.terms, interrupt).pausing(&pause);
        let earlier = self.statistics.queries;
        loop {
            let _span = tracing::info_span!("round", predicates = self.learner.predicates().len())
                .entered();
            let vocabulary =
                Vocabulary::new(model, &self.learner.predicates()).map_err(unsupported)?;
            let is_goal = |l| model.locations[l].error.is_some() && !self.settled.contains(&l);
            let explorer = Explorer::new(&vocabulary, solver, &mut self.cache, self.reduces);
            let found = search(
                explorer,
                &is_goal,
                self.reduces,
                monitor,
                &mut self.statistics,
            );
            self.statistics.queries = earlier + solver.queries();
            tracing::info!(queries = self.statistics.queries);
            let path = match found? {
                Found::Path(path) => path,
                Found::Nothing(table, invariant) => return Ok(End::Unreachable(table, invariant)),
            };
            let end = &model.locations[path.end(model)];
            let reason = match (path.check(model, solver)?, &end.error) {
                (Checked::Undefined, _) => return Ok(End::NeedsStrictness),
                (Checked::Infeasible(refutation), _) => {
                    if !self.learner.learn(model, solver, &path, &refutation)? {
                        return Err(unsupported(
                            "no predicate was found that rules out a spurious path",
                        ));
                    }
                    self.statistics.refinements += 1;
                    self.history.push(self.learner.predicates());
                    continue;
                }
                (Checked::Feasible(_), Some(Error::Unsupported(what))) => what.clone(),
                (Checked::Feasible(witness), _) => match confirm(&witness) {
                    Ok(confirmed) => return Ok(End::Confirmed(confirmed)),
                    Err(why) => format!("a path to a violation does not replay: {why}"),
                },
            };
            self.obstacle.get_or_insert((reason, end.span));
            self.settled.insert(path.end(model));
        }
    }
}

enum Found {
    Path(Path),
    Nothing(Table, Option<Box<Invariant>>),
}

/// Decides whether a thread of the abstraction can get to a goal.
fn search(
    mut explorer: Explorer,
    is_goal: &dyn Fn(LocationId) -> bool,
    tries_short_paths: bool,
    monitor: &dyn Monitor,
    statistics: &mut Statistics,
) -> Result<Found, Stop> {
    let is_excluded = explorer.explore(is_goal)?;
    if !is_excluded {
        for (max_instances, budget) in SHORT_PATH_BOUNDS.into_iter().filter(|_| tries_short_paths) {
            if let Some(path) = explorer.short_path(is_goal, max_instances, budget)? {
                return Ok(Found::Path(path));
            }
        }
        explorer.explore(&|_| false)?;
    }
    let table = explorer.into_table();
    statistics.shared_states = table.shared.len();
    statistics.local_states = table.locals.len();
    statistics.moves = table.states.iter().map(|state| state.moves.len()).sum();
    tracing::info!(
        statistics.shared_states,
        statistics.local_states,
        statistics.moves
    );
    if is_excluded {
        return Ok(Found::Nothing(table, None));
    }
    let net = table.net(is_goal);
    match scoopc_cover::decide(&net.net, &scoopc_cover::Options::default(), monitor).0 {
        scoopc_cover::Outcome::Safe(invariant) => Ok(Found::Nothing(table, Some(invariant.into()))),
        scoopc_cover::Outcome::Unknown(limit) => Err(Stop::Limit(limit)),
        scoopc_cover::Outcome::Covered(run) => {
            let path = net.path(
                run.steps
                    .iter()
                    .map(|step| (step.transition, &step.flows[..])),
            );
            path.map(Found::Path)
                .ok_or(unsupported("internal error: a run of the net is no path"))
        }
    }
}
