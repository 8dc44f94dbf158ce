//! Tries the preference orders by turns, and makes room for threads as runs need it.

use crate::commute::{are_disjoint, non_commutation};
use crate::detours::Detours;
use crate::order::Order;
use crate::program::{Effect, Flow, LetterId, Program, Slot};
use crate::proof::{CommutedPairs, Proof};
use crate::reduction::{Layer, is_refuted};
use crate::refinement_loop::{Learnt, Progress, RefinementLoop};
use scoopc_flat::{Checked, EdgeId, Error, LocationId, Model, Path, Witness};
use scoopc_ir::cap_reached;
use scoopc_smt::{Fault, Interrupt, Set, Solver, Undecided};

/// For one query, in Z3's resource units.
const EFFORT: u32 = 2_000_000;
/// Each order starts as if it had spent so many queries more than the one before.
const HEAD_START: u64 = 300;
/// The first order gets so many times the effort of another.
const LEAD: u64 = 4;

#[derive(Clone, Debug)]
pub struct Options {
    /// Without any, all interleavings are proved. The others include the concrete one.
    pub layers: Vec<Layer>,
    /// Without any, those that suit the program.
    pub orders: Vec<Order>,
    /// How many threads may be started in loops.
    pub max_instances: usize,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            layers: Layer::ALL.into(),
            orders: Vec::new(),
            max_instances: usize::MAX,
        }
    }
}

pub enum Outcome<T> {
    /// With a proof that has been checked.
    Safe(Proof),
    /// With what confirmed the path.
    Violated(T),
    Undecided(Undecided),
    /// A clause, and the location that is to blame if one is.
    Unknown(String, Option<LocationId>),
}

#[derive(Clone, Debug, Default)]
pub struct Statistics {
    /// The order that gave the answer.
    pub order: Option<Order>,
    pub threads: usize,
    pub refinements: usize,
    pub queries: u64,
    /// The edges that use a variable in common and that the proof commutes, with the layer that
    /// lets it.
    pub commuted: Vec<(Layer, [EdgeId; 2])>,
}

/// Replays a feasible path to a violation, or says why it cannot.
pub type Confirm<'c, T> = dyn FnMut(&Witness) -> Result<T, String> + 'c;

/// How the work on one program ends.
enum End<T> {
    Final(Outcome<T>),
    NeedsInstance(Slot),
    NeedsStrictness,
    /// A feasible path proves no violation, for the reason in the clause.
    Obstacle(String, Path),
}

pub struct Engine<'e> {
    pub statistics: Statistics,
    options: &'e Options,
    interrupt: &'e Interrupt,
    is_strict: bool,
    learnt: Vec<(Order, Learnt)>,
}

impl<'e> Engine<'e> {
    pub fn new(options: &'e Options, interrupt: &'e Interrupt) -> Engine<'e> {
        Engine {
            statistics: Statistics::default(),
            options,
            interrupt,
            is_strict: false,
            learnt: Vec::new(),
        }
    }

    /// It may [make the model strict](Model::make_strict). `pause` is called often.
    pub fn decide<T>(
        &mut self,
        model: &mut Model,
        pause: &dyn Fn(),
        confirm: &mut Confirm<T>,
    ) -> Outcome<T> {
        let (mut instances, mut detours, mut first) = (Vec::new(), Detours::default(), None);
        loop {
            let outcome = self.decide_open_edges(model, &mut instances, pause, confirm);
            match outcome {
                Err((why, path)) => {
                    first.get_or_insert(Outcome::Unknown(why, Some(path.end(model))));
                    detours.avoid(model, &path);
                }
                Ok(Outcome::Safe(_) | Outcome::Unknown(..)) if first.is_some() => {}
                Ok(outcome) => {
                    detours.reopen(model);
                    let is_violated = matches!(outcome, Outcome::Violated(_));
                    return first.filter(|_| !is_violated).unwrap_or(outcome);
                }
            }
            if !detours.take_next(model) {
                return first.expect("a detour is around an obstacle");
            }
        }
    }

    /// Fails with an [obstacle](End::Obstacle).
    fn decide_open_edges<T>(
        &mut self,
        model: &mut Model,
        instances: &mut Vec<Slot>,
        pause: &dyn Fn(),
        confirm: &mut Confirm<T>,
    ) -> Result<Outcome<T>, (String, Path)> {
        loop {
            let program = match Program::new(model, instances.clone()) {
                Ok(program) => program,
                Err(why) => return Ok(Outcome::Unknown(why, None)),
            };
            self.statistics.threads = program.entries.len();
            match self.work_on(&program, pause, confirm) {
                Err(undecided) => return Ok(Outcome::Undecided(undecided)),
                Ok(End::Final(outcome)) => return Ok(outcome),
                Ok(End::Obstacle(why, path)) => return Err((why, path)),
                Ok(End::NeedsInstance(_)) if instances.len() == self.options.max_instances => {
                    cap_reached(instances.len(), "threads from loops in trace abstraction");
                    let why = format!("a run starts over {} threads in loops", instances.len());
                    return Ok(Outcome::Unknown(why, None));
                }
                Ok(End::NeedsInstance(slot)) => instances.push(slot),
                Ok(End::NeedsStrictness) => {
                    model.make_strict();
                    self.is_strict = true;
                }
            }
        }
    }

    fn orders(&self, program: &Program, flow: &Flow) -> Vec<Order> {
        let looping = program
            .concurrent_letters()
            .filter(|letter| flow.in_loops.contains(letter.source));
        let looping = Set::from_iter(looping.map(|letter| letter.thread));
        let looping = if self.options.layers.is_empty() {
            0
        } else {
            looping.len()
        };
        match self.options.orders[..] {
            [] => Vec::from_iter(Order::ALL.into_iter().filter(|order| order.suits(looping))),
            _ => self.options.orders.clone(),
        }
    }

    fn work_on<T>(
        &mut self,
        program: &Program,
        pause: &dyn Fn(),
        confirm: &mut Confirm<T>,
    ) -> Result<End<T>, Undecided> {
        let (flow, layers) = (&Flow::of(program), &self.options.layers[..]);
        let _span = tracing::info_span!(
            "traces",
            threads = program.entries.len(),
            letters = program.letters.len()
        )
        .entered();
        let mut solver = Solver::new(&program.model.terms, self.interrupt).pausing(pause);
        solver.set_effort(EFFORT);
        let mut refinement_loops = Vec::new();
        for order in self.orders(program, flow) {
            let known = self.learnt.iter().position(|&(known, _)| known == order);
            let known = known.map(|at| self.learnt.remove(at).1).unwrap_or_default();
            refinement_loops.push(RefinementLoop::new((program, flow), (order, layers), known));
        }
        let end = loop {
            let cost = |&rank: &usize| weighted_effort(&refinement_loops[rank].learnt, rank);
            let Some(next) = (0..refinement_loops.len()).min_by_key(cost) else {
                let why = "no assertions were found that rule out a spurious trace";
                break Ok(End::Final(Outcome::Unknown(why.to_owned(), None)));
            };
            let refinement_loop = &mut refinement_loops[next];
            let earlier = refinement_loop.learnt.refinements;
            let progress = refinement_loop.advance(&mut solver);
            self.statistics.refinements += refinement_loop.learnt.refinements - earlier;
            match progress {
                Ok(Progress::Going) => {}
                Ok(Progress::Stuck) => {
                    refinement_loops.remove(next);
                }
                Ok(Progress::Proved(nodes)) => {
                    self.statistics.order = Some(refinement_loop.preference.order);
                    let proof = Proof {
                        is_strict: self.is_strict,
                        instances: program.instances(),
                        abstraction: refinement_loop.abstraction.take(),
                        predicates: refinement_loop
                            .learnt
                            .automaton
                            .predicates
                            .iter()
                            .copied()
                            .collect(),
                        nodes,
                    };
                    break self.certify(program, &mut solver, proof).map(End::Final);
                }
                Ok(Progress::Feasible(word)) => {
                    break conclude_from(program, &mut solver, &word, confirm);
                }
                Err(undecided) => break Err(undecided),
            }
        };
        self.statistics.queries += solver.queries();
        tracing::info!(
            refinements = self.statistics.refinements,
            queries = self.statistics.queries
        );
        self.learnt = Vec::from_iter(
            refinement_loops
                .into_iter()
                .map(|refinement| (refinement.preference.order, refinement.learnt)),
        );
        end
    }

    fn certify<T>(
        &mut self,
        program: &Program,
        solver: &mut Solver,
        proof: Proof,
    ) -> Result<Outcome<T>, Undecided> {
        match proof.check(program.model, self.interrupt) {
            Ok(used) => {
                self.statistics.commuted = layers_of(program, solver, &proof, used)?;
                Ok(Outcome::Safe(proof))
            }
            Err(Fault::Undecided(undecided)) => Err(undecided),
            Err(Fault::Wrong(fault)) => {
                let why = format!("internal error: the evidence does not stand: {fault}");
                Ok(Outcome::Unknown(why, None))
            }
        }
    }
}

/// The order with the least gets the next turn. One whose traces defy invariants is not likely to
/// be the one that succeeds.
fn weighted_effort(learnt: &Learnt, rank: usize) -> u64 {
    let handicap = if rank == 0 { 1 } else { LEAD };
    (learnt.effort + HEAD_START * rank as u64) * (2 + learnt.narrow) * handicap
}

/// What follows from a feasible word.
fn conclude_from<T>(
    program: &Program,
    solver: &mut Solver,
    word: &[LetterId],
    confirm: &mut Confirm<T>,
) -> Result<End<T>, Undecided> {
    let (model, path) = (program.model, program.path(word));
    if let Some(Effect::Overflows(slot)) = word.last().map(|&letter| program.letters[letter].effect)
    {
        return Ok(End::NeedsInstance(slot));
    }
    let why = match (
        path.check(model, solver)?,
        &model.locations[path.end(model)].error,
    ) {
        (Checked::Undefined, _) => return Ok(End::NeedsStrictness),
        (Checked::Infeasible(_), _) => "internal error: a feasible word is no path".to_owned(),
        (Checked::Feasible(_), Some(Error::Unsupported(what))) => what.clone(),
        (Checked::Feasible(witness), _) => match confirm(&witness) {
            Ok(confirmed) => return Ok(End::Final(Outcome::Violated(confirmed))),
            Err(why) => format!("a path to a violation does not replay: {why}"),
        },
    };
    Ok(End::Obstacle(why, path))
}

fn layers_of(
    program: &Program,
    solver: &mut Solver,
    proof: &Proof,
    used: CommutedPairs,
) -> Result<Vec<(Layer, [EdgeId; 2])>, Undecided> {
    let mut all = std::collections::BTreeSet::new();
    for (pair, is_conditional) in used {
        let [first, second] = pair.map(|letter| &program.letters[letter]);
        let (terms, mut edges) = (solver.terms, [first.edge, second.edge]);
        let layer = if are_disjoint(terms, &first.command, &second.command) {
            continue;
        } else if is_conditional {
            Layer::Conditional
        } else if proof.abstraction.is_none()
            || is_refuted(
                solver,
                non_commutation(program, &first.command, &second.command),
            )?
        {
            Layer::Concrete
        } else {
            Layer::Abstract
        };
        edges.sort_unstable();
        all.insert((layer, edges));
    }
    Ok(all.into_iter().collect())
}
