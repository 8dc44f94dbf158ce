//! The model of a SCOOP program, by partial evaluation: a location stands for a stack of calls,
//! the objects that its variables refer to, and the regions that it holds.
//!
//! A run is fixed by the order of its reservations, so the model need only have, for each order,
//! the run in which everything else happens as early as it can. In that run a client itself does
//! the work that it asks of a free region, and a reservation is one step.

mod actions;
mod calls;
mod heap;
mod reservations;
mod state;
mod transactions;

use crate::{Edge, Error, LocationId, Model, Options, TemplateId};
use cranelift_entity::{EntitySet, SecondaryMap};
use heap::{Cell, Heap, Job, JobId, Restart};
use scoopc_ir::{Liveness, Loc, ProcId, Program, Span, cap_reached};
use scoopc_smt::{Map, Set, Symbol, Term};
use state::State;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

const MAX_LOCATIONS: usize = 100_000;
const MAX_TEMPLATES: usize = 500;
const MAX_ROUNDS: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Safety,
    /// No region has a lock, and each reservation is atomic: see [`transactions`].
    Deadlock,
}

pub fn flatten(program: &Program, options: &Options, purpose: Purpose) -> Result<Model, String> {
    let liveness = program.procs.values().map(Liveness::of).collect::<Vec<_>>();
    let loop_heads = calls::loop_heads(program);
    let mut heap = Heap::default();
    let closed = calls::closed_procs(program, &loop_heads);
    for round in 1..=MAX_ROUNDS {
        heap.start_round();
        let mut builder = Builder {
            program,
            options,
            purpose,
            liveness: &liveness,
            closed: &closed,
            loop_heads: &loop_heads,
            heap: &mut heap,
            model: Model::default(),
            symbols: Map::default(),
            parts: Set::default(),
            templates: Map::default(),
            locations: Map::default(),
            pending: VecDeque::new(),
        };
        match builder.build() {
            Ok(()) if builder.heap.is_stable() => return Ok(builder.finish()),
            Ok(()) => {}
            Err(Restart::TooLarge) if heap.is_coarse || options.interrupt.is_raised() => break,
            Err(restart) => heap.reconsider(restart),
        }
        if round == MAX_ROUNDS {
            cap_reached(MAX_ROUNDS, "attempts to model the heap");
        }
    }
    Err("the program has too many distinct objects or calls to be modelled".to_owned())
}

/// The variables that have a known value, which lets loops that make objects be unrolled.
type Constants = BTreeMap<Symbol, Term>;

struct Builder<'b> {
    program: &'b Program,
    options: &'b Options,
    purpose: Purpose,
    /// By procedure.
    liveness: &'b [Liveness],
    closed: &'b SecondaryMap<ProcId, bool>,
    loop_heads: &'b SecondaryMap<ProcId, EntitySet<Loc>>,
    heap: &'b mut Heap,
    model: Model,
    symbols: Map<Cell, Symbol>,
    /// The parts of objects that may be among the constants.
    parts: Set<Symbol>,
    templates: Map<JobId, TemplateId>,
    locations: Map<State, (Rc<Constants>, LocationId)>,
    pending: VecDeque<PartialEdge>,
}

/// An edge in the making, and the state that it leads to.
#[derive(Clone)]
struct PartialEdge {
    edge: Edge,
    state: State,
    constants: Constants,
}

impl PartialEdge {
    fn assign(&mut self, symbol: Symbol, value: Term) {
        self.edge.assign(symbol, value);
        self.constants.remove(&symbol);
    }

    fn assuming(&self, condition: Term) -> PartialEdge {
        let mut draft = self.clone();
        draft.edge.command.guard.push(condition);
        draft
    }
}

impl Builder<'_> {
    fn build(&mut self) -> Result<(), Restart> {
        let root = self.heap.root_job();
        self.template(root)?;
        while let Some(draft) = self.pending.pop_front() {
            if self.model.locations.len() > MAX_LOCATIONS {
                cap_reached(MAX_LOCATIONS, "locations in the model");
                return Err(Restart::TooLarge);
            }
            if self.options.interrupt.is_raised() {
                return Err(Restart::TooLarge);
            }
            self.step(draft)?;
        }
        Ok(())
    }

    fn finish(mut self) -> Model {
        let root_is_busy = self.symbols.get(&Cell::Busy(Heap::ROOT)).copied();
        self.model
            .initialise(|symbol| (Some(symbol) == root_is_busy).then_some(Term::TRUE));
        self.model
    }

    fn template(&mut self, job: JobId) -> Result<TemplateId, Restart> {
        if let Some(&known) = self.templates.get(&job) {
            return Ok(known);
        }
        if self.templates.len() == MAX_TEMPLATES {
            cap_reached(MAX_TEMPLATES, "thread templates in the model");
            return Err(Restart::TooLarge);
        }
        let Job { requests, .. } = self.heap.job(job);
        let last = requests
            .last()
            .map_or(self.program.entry, |request| request.proc);
        let template = self
            .model
            .add_template(self.program.procs[last].name.clone());
        self.templates.insert(job, template);
        let entry = self.model.templates[template].entry;
        self.emit(PartialEdge {
            edge: Edge::new(entry, entry, None),
            state: State::new(job),
            constants: Constants::new(),
        })?;
        Ok(template)
    }

    /// Adds the edge, and its target if that is new.
    fn emit(&mut self, mut draft: PartialEdge) -> Result<(), Restart> {
        if self
            .model
            .terms
            .and(draft.edge.command.guard.iter().copied())
            == Term::FALSE
        {
            return Ok(());
        }
        self.forget_dead(&mut draft);
        let is_atomic = self.is_in_transaction(&draft);
        let PartialEdge {
            mut edge,
            state,
            mut constants,
        } = draft;
        if let Some((known, location)) = self.locations.get(&state) {
            constants.retain(|symbol, value| known.get(symbol) == Some(value));
            if constants.len() == known.len() {
                edge.target = *location;
                self.model.add_edge(edge);
                return Ok(());
            }
        }
        let span = self.span(&state).or(edge.span);
        let target = self.model.add_location(self.templates[&state.job], span);
        self.model.locations[target].is_atomic = is_atomic;
        self.locations
            .insert(state.clone(), (Rc::new(constants.clone()), target));
        edge.target = target;
        self.model.add_edge(edge);
        self.pending.push_back(PartialEdge {
            edge: Edge::new(target, target, span),
            state,
            constants,
        });
        Ok(())
    }

    /// Adds the edge as one after which the thread takes no other.
    fn end(&mut self, draft: PartialEdge, error: Option<Error>) -> Result<(), Restart> {
        self.model.add_last_edge(draft.edge, error);
        Ok(())
    }

    fn unsupported(&mut self, draft: PartialEdge, what: &str) -> Result<(), Restart> {
        self.end(draft, Some(Error::Unsupported(what.to_owned())))
    }

    /// The innermost place in the user's code.
    fn span(&self, state: &State) -> Option<Span> {
        let edges = state
            .frames
            .iter()
            .rev()
            .map(|f| self.program.procs[f.proc].locations[f.loc].edges.first());
        edges
            .flatten()
            .map(|edge| edge.span)
            .find(|&span| self.program.is_users(span))
    }
}
