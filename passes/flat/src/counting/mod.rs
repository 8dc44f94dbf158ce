//! Invariants that count threads, after Farzan, Kincaid and Podelski, "Proofs That Count" (2014).
//!
//! No predicate of one or two threads says that `readers` is the number of threads in a section, or
//! that `total` is the sum of their counters. Such equations are found here, and handed to the
//! engines as what follows from them for one thread or two.

mod census;
mod local_facts;
mod null_space;
mod sums;

pub use census::Census;

use crate::{Edge, EdgeId, LocationId, Model, TemplateId};
use cranelift_entity::EntitySet;
use scoopc_smt::{Interrupt, Solver, Sort, Symbol, Term};
use std::collections::BTreeMap;

const MAX_EDGES: usize = 250;
/// For one query, in Z3's resource units.
const EFFORT: u32 = 500_000;

impl Model {
    /// Removes the edges to errors that sums over all threads rule out.
    pub fn drop_errors_by_sums(&mut self, interrupt: &Interrupt) {
        let _span = tracing::info_span!("sum over threads").entered();
        let usage = Usage::of(self);
        if usage.counters.is_empty() {
            return;
        }
        if self.edges.len() > MAX_EDGES {
            return scoopc_ir::cap_reached(MAX_EDGES, "edges in a model with sums over threads");
        }
        let mut solver = Solver::new(&self.terms, interrupt);
        solver.set_effort(EFFORT);
        let impossible = sums::impossible_errors(self, &usage, &mut solver).unwrap_or_default();
        drop(solver);
        tracing::info!(impossible = impossible.len());
        for (index, edge) in (0..).zip(self.take_edges()) {
            if !impossible.contains(&EdgeId::from_u32(index)) {
                self.add_edge(edge);
            }
        }
    }

    /// Finds the [`Model::censuses`], and adds to each guard what they say of its own thread.
    pub fn add_censuses(&mut self) {
        let usage = Usage::of(self);
        for &counter in &usage.counters {
            if let Some((mut census, last_edges)) = Census::of(self, &usage, counter) {
                census.note_abandoning(self, &last_edges);
                self.censuses.push(census);
            }
        }
        for mut edge in self.take_edges() {
            if usage.concurrent.contains(edge.source) {
                let bounds = self.censuses.iter().map(|it| it.bound(self, &edge, None));
                let bounds = self.terms.and(bounds);
                edge.command.guard.push(bounds);
            }
            self.add_edge(edge);
        }
    }

    /// No refutation of a path needs a ghost variable, so these would never be learnt.
    pub fn ghost_predicates(&self) -> impl Iterator<Item = Term> {
        let flags = self.censuses.iter().filter_map(|census| census.abandoned);
        flags.map(|flag| self.terms.var(flag))
    }

    /// What else holds before the edge, if another thread is at this location.
    pub fn known_beside(&self, edge: &Edge, other: LocationId) -> Term {
        let counting = self.censuses.iter().filter(|census| census.counts(other));
        self.terms
            .and(counting.map(|census| census.bound(self, edge, Some(other))))
    }

    fn is_last(&self, edge: &Edge) -> bool {
        self.locations[edge.target].edges.is_empty()
    }

    /// A run is over at its first error, so invariants need not outlast one.
    fn edges_without_errors(&self) -> impl Iterator<Item = (EdgeId, &Edge)> {
        self.edges
            .iter()
            .filter(|(_, edge)| self.locations[edge.target].error.is_none())
    }
}

/// An edge, and the value that it gives a variable.
type Write<'m> = (EdgeId, &'m Edge, Term);

/// How the shared variables are written once there are several threads.
struct Usage {
    concurrent: EntitySet<LocationId>,
    writers: BTreeMap<Symbol, Vec<TemplateId>>,
    /// Those that are only added to.
    counters: Vec<Symbol>,
    /// A variable has a value only if a thread has ended with one of some edges.
    traces: BTreeMap<(Symbol, Term), Vec<EdgeId>>,
}

impl Usage {
    fn of(model: &Model) -> Usage {
        let (terms, concurrent) = (&model.terms, model.concurrent());
        let mut writes = BTreeMap::<Symbol, Vec<Write>>::new();
        for (id, edge) in model.edges_without_errors() {
            for &(symbol, value) in edge
                .command
                .updates
                .iter()
                .filter(|it| model.is_shared(it.0))
            {
                writes.entry(symbol).or_default().push((id, edge, value));
            }
        }
        let (mut writers, mut counters, mut traces) =
            (BTreeMap::new(), Vec::new(), BTreeMap::new());
        for (symbol, all) in writes {
            let (late, early): (Vec<Write>, Vec<Write>) =
                all.iter().partition(|it| concurrent.contains(it.1.source));
            let own = terms.var(symbol);
            let adds =
                |value| terms.sort(own) == Sort::Int && terms.linear(value).coefficient(own) == 1;
            if !late.is_empty() && late.iter().all(|&(.., value)| adds(value)) {
                counters.push(symbol);
            }
            let is_constant =
                |value: Term| value.as_bool().is_some() || terms.as_int(value).is_some();
            if all.iter().all(|it| is_constant(it.2))
                && late.iter().all(|(_, edge, _)| model.is_last(edge))
            {
                for &(id, _, value) in late
                    .iter()
                    .filter(|it| early.iter().all(|first| first.2 != it.2))
                {
                    traces
                        .entry((symbol, value))
                        .or_insert_with(Vec::new)
                        .push(id);
                }
            }
            let templates = late
                .iter()
                .map(|(_, edge, _)| model.locations[edge.source].template);
            writers.insert(symbol, templates.collect());
        }
        Usage {
            concurrent,
            writers,
            counters,
            traces,
        }
    }

    /// Whether only a thread of the template itself can change the variable while it runs.
    fn is_stable(&self, model: &Model, template: TemplateId, symbol: Symbol) -> bool {
        let mut writers = self.writers.get(&symbol).into_iter().flatten();
        model.template_of(symbol) == Some(template)
            || model.is_shared(symbol)
                && writers.all(|&it| it == template && model.templates[it].is_unique)
    }
}
