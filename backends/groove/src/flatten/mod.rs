//! Rewrites the reachable procedures until each edge is one application of a rule.
//!
//! In the result:
//! - operands are variables or constants, and all numbers are `i32`s;
//! - a guard compares two operands, and a `Check` is the failure itself;
//! - calls are direct;
//! - a `Raise` only leaves its frame, and handlers are reached through explicit `Release`s;
//! - an array's length is stored like a field;
//! - a `Sleep` lets other processors go first, and every cycle has one or a `Wait`;
//! - no variable is read before it is assigned.

mod actions;
mod dispatch;
mod expressions;

pub(crate) use actions::input_values;

use crate::Refusal;
use cranelift_entity::{EntityRef, SecondaryMap};
use indexmap::IndexMap;
use scoopc_ir::*;
use std::borrow::Cow;

pub(crate) struct Flat {
    pub proc: Proc,
    pub liveness: Liveness,
}

/// The entry comes first. Ids past the program's own stand for its dispatch tables.
pub(crate) type Methods = IndexMap<ProcId, Flat>;

/// The procedures found so far, each with the place in the user's code that led to it.
type Callees = IndexMap<ProcId, Option<Span>>;

type Flattened<T = ()> = Result<T, Refusal>;

pub(crate) fn flatten(program: &Program) -> Flattened<Methods> {
    let mut edges = program.procs.values().flat_map(Proc::edges);
    let has_exceptions = edges.any(|(_, edge)| edge.action == Action::Raise);
    let mut callees = Callees::from([(program.entry, None)]);
    let mut methods = Methods::new();
    while let Some((&id, &blame)) = callees.get_index(methods.len()) {
        let source = match program.procs.get(id) {
            Some(proc) => Cow::Borrowed(proc),
            None => Cow::Owned(dispatch::dispatcher(program, id)),
        };
        let mut proc = source.as_ref().clone();
        for at in proc.locations.values_mut() {
            *at = Location::default();
        }
        let flattener = Flattener {
            program,
            source: &source,
            depths: depths(&source),
            has_exceptions,
            callees: &mut callees,
            proc,
            pending: Vec::new(),
            at: source.entry,
            span: dispatch::nowhere(program),
            blame,
        };
        methods.insert(id, flattener.run()?);
    }
    Ok(methods)
}

/// How many reservations are held at each reachable location.
pub(crate) fn depths(proc: &Proc) -> SecondaryMap<Loc, Option<u32>> {
    reservation_depths(proc).expect("flattening keeps a verified program's reservations nested")
}

struct Flattener<'a> {
    program: &'a Program,
    source: &'a Proc,
    depths: SecondaryMap<Loc, Option<u32>>,
    /// A false check is an error at once, so only a `Raise` can lead to a handler.
    has_exceptions: bool,
    callees: &'a mut Callees,
    /// Has the source's variables and locations, and more.
    proc: Proc,
    pending: Vec<(Loc, Option<Span>)>,
    /// Where the next edge starts.
    at: Loc,
    span: Span,
    /// The last place in the user's code on the way here.
    blame: Option<Span>,
}

impl Flattener<'_> {
    fn run(mut self) -> Flattened<Flat> {
        let mut is_done = SecondaryMap::<Loc, bool>::new();
        self.proc.entry = self.reach(self.source.entry);
        while let Some((loc, blame)) = self.pending.pop() {
            let Some(edge) = self.source.locations[loc].edges.first() else {
                continue;
            };
            if !std::mem::replace(&mut is_done[loc], true) {
                let file = self.program.files.get(edge.span.file);
                let is_users = file.is_some_and(|file| !file.library);
                self.blame = is_users.then_some(edge.span).or(blame);
                (self.at, self.span) = (loc, edge.span);
                self.location(loc, edge)?;
            }
        }
        for &var in Liveness::of(&self.proc).live_at(self.proc.entry) {
            if var.index() >= self.proc.arity {
                let zero = Action::Assign(var, Expr::zero(Type::I32));
                self.proc.entry = self.before(zero, self.proc.entry);
            }
        }
        Ok(Flat {
            liveness: Liveness::of(&self.proc),
            proc: self.proc,
        })
    }

    /// The first location from `loc` on that does something, which will be flattened too.
    fn reach(&mut self, mut loc: Loc) -> Loc {
        while let [edge] = &self.source.locations[loc].edges[..]
            && actions::is_silent(&edge.action)
            && !self.leads_back(loc, edge.target)
        {
            loc = edge.target;
        }
        self.pending.push((loc, self.blame));
        loc
    }

    /// However the locations are numbered, each cycle has such an edge.
    fn leads_back(&self, from: Loc, to: Loc) -> bool {
        to <= from && to != self.source.exit
    }

    /// Where control goes when the source goes from one location to another.
    fn jump(&mut self, from: Loc, to: Loc) -> Loc {
        let target = self.reach(to);
        if self.leads_back(from, to) {
            self.before(actions::LAP, target)
        } else {
            target
        }
    }

    /// Where an exception at `loc` goes.
    fn unwind(&mut self, loc: Loc) -> Loc {
        let (mut target, kept) = match self.source.locations[loc].handler {
            Some(handler) => (self.jump(loc, handler.target), handler.reservations),
            None => (self.dead_end(Action::Raise), 0),
        };
        for _ in kept..self.depths[loc].unwrap_or(0) {
            target = self.before(Action::Release, target);
        }
        target
    }

    fn new_location(&mut self) -> Loc {
        self.proc.locations.push(Location::default())
    }

    fn add_edge(&mut self, from: Loc, action: Action, target: Loc) {
        let span = self.span;
        let edge = Edge {
            action,
            target,
            span,
        };
        self.proc.locations[from].edges.push(edge);
    }

    /// A new location that leads to `target`.
    fn before(&mut self, action: Action, target: Loc) -> Loc {
        let loc = self.new_location();
        self.add_edge(loc, action, target);
        loc
    }

    fn dead_end(&mut self, action: Action) -> Loc {
        let loc = self.new_location();
        self.add_edge(loc, action, loc);
        loc
    }

    /// Adds an edge, and goes on from its target.
    fn emit(&mut self, action: Action, target: Loc) {
        self.add_edge(self.at, action, target);
        self.at = target;
    }

    fn refuse<T>(&self, construct: impl Into<String>) -> Flattened<T> {
        Err(Refusal {
            construct: construct.into(),
            position: self.program.position(self.blame.unwrap_or(self.span)),
        })
    }
}
