//! A variable that threads raise and lower as they enter and leave parts of their code.

use super::Usage;
use crate::{Edge, EdgeId, LocationId, Model, Owner, TemplateId};
use cranelift_entity::SecondaryMap;
use scoopc_smt::{Bounds, Map, Sort, Symbol, Term};

/// Once there are several threads, `count` is the sum of their weights, and none is negative.
#[derive(Clone)]
pub struct Census {
    counter: Symbol,
    count: Term,
    /// Of the threads that have not ended.
    weights: SecondaryMap<LocationId, i128>,
    /// A ghost variable that is set as a thread ends, or pauses for good, while it is counted.
    pub(super) abandoned: Option<Symbol>,
}

/// By location, and by the edge with which a thread has ended.
#[derive(Default)]
struct Weights {
    running: Map<LocationId, i128>,
    ended: Map<EdgeId, i128>,
}

impl Census {
    /// None unless the variable counts any number of threads, and moves both ways. It comes with the
    /// edges on which a thread ends while it is counted.
    pub(super) fn of(
        model: &Model,
        usage: &Usage,
        counter: Symbol,
    ) -> Option<(Census, Vec<EdgeId>)> {
        let (terms, own) = (&model.terms, model.terms.var(counter));
        let edges = model
            .edges_without_errors()
            .filter(|(_, edge)| usage.concurrent.contains(edge.source));
        let changes =
            edges.map(|(_, edge)| terms.as_int(terms.sub(edge.command.after(terms, own), own)));
        let changes = changes.collect::<Option<Vec<_>>>()?;
        if ![1, -1]
            .iter()
            .all(|&sign| changes.iter().any(|change| change.signum() == sign))
        {
            return None;
        }
        let (census, last_edges) = [1, -1]
            .into_iter()
            .find_map(|sign| Census::with_sign(model, usage, counter, sign))?;
        let is_many =
            |location: LocationId| !model.templates[model.locations[location].template].is_unique;
        let mut counted = model
            .locations
            .keys()
            .filter(|&location| census.counts(location));
        counted.any(is_many).then_some((census, last_edges))
    }

    fn with_sign(
        model: &Model,
        usage: &Usage,
        counter: Symbol,
        sign: i128,
    ) -> Option<(Census, Vec<EdgeId>)> {
        let terms = &model.terms;
        let signed = terms.scale(terms.var(counter), sign);
        let (mut weights, mut entries) = (Weights::default(), Map::default());
        // A template comes before those that it starts.
        for id in model.templates.keys().rev() {
            let mut own = Weights::of(model, id, signed, &entries)?;
            own.running
                .retain(|&location, _| usage.concurrent.contains(location));
            let least = own
                .running
                .values()
                .chain(own.ended.values())
                .min()
                .copied()
                .unwrap_or(0);
            weights
                .running
                .extend(own.running.iter().map(|(&at, weight)| (at, weight - least)));
            weights.ended.extend(
                own.ended
                    .iter()
                    .map(|(&edge, weight)| (edge, weight - least)),
            );
            entries.insert(id, -least);
        }
        let mut census = Census {
            counter,
            count: terms.offset(signed, entries[&Model::MAIN]),
            weights: SecondaryMap::new(),
            abandoned: None,
        };
        for (location, weight) in weights.running {
            census.weights[location] = weight;
        }
        let counted = weights.ended.into_iter().filter(|&(_, weight)| weight > 0);
        Some((census, counted.map(|(edge, _)| edge).collect()))
    }

    /// Declares the ghost variable, and has these edges set it.
    pub(super) fn note_abandoning(&mut self, model: &mut Model, edges: &[EdgeId]) {
        if edges.is_empty() {
            return;
        }
        let name = format!("{}.$abandoned", model.terms.name(self.counter));
        let (flag, start) = (
            model.declare(&name, Sort::Bool, Bounds::NONE, Owner::Shared),
            model.start(),
        );
        for (id, edge) in model.edges.iter_mut() {
            if edge.source == start || edges.contains(&id) {
                edge.assign(flag, Term::bool(edges.contains(&id)));
            }
        }
        self.abandoned = Some(flag);
    }

    pub fn counts(&self, location: LocationId) -> bool {
        self.weight(location) > 0
    }

    pub fn weight(&self, location: LocationId) -> i128 {
        self.weights[location]
    }

    /// What the count is at least, given the thread at the edge and perhaps another. It is left out
    /// where the edge has nothing to do with it.
    pub(super) fn bound(&self, model: &Model, edge: &Edge, other: Option<LocationId>) -> Term {
        let terms = &model.terms;
        let mut used = edge
            .command
            .reads(terms)
            .into_iter()
            .chain(edge.command.writes());
        if !used.any(|symbol| symbol == self.counter) {
            return Term::TRUE;
        }
        let known = self.weight(edge.source) + other.map_or(0, |other| self.weight(other));
        let at_least = |more| terms.le(terms.int(known + more), self.count);
        let with_ended = self
            .abandoned
            .map(|flag| terms.implies(terms.var(flag), at_least(1)));
        terms.and(with_ended.into_iter().chain([at_least(0)]))
    }
}

impl Weights {
    /// How much a thread has added to `signed`, less the weights with which its children have
    /// started. The first thread also sets it. None if that depends on more than the location.
    fn of(
        model: &Model,
        template: TemplateId,
        signed: Term,
        entries: &Map<TemplateId, i128>,
    ) -> Option<Weights> {
        let (terms, mut weights) = (&model.terms, Weights::default());
        let entry = model.templates[template].entry;
        weights.running.insert(entry, 0);
        let mut pending = vec![entry];
        while let Some(source) = pending.pop() {
            for &id in &model.locations[source].edges {
                let edge = &model.edges[id];
                if model.locations[edge.target].error.is_some() {
                    continue;
                }
                let after = edge.command.after(terms, signed);
                let mut weight = match terms.as_int(after) {
                    // Only a thread that is alone sets a counter.
                    Some(set) => set,
                    None if source == model.start() => return None,
                    None => weights.running[&source] + terms.as_int(terms.sub(after, signed))?,
                };
                if let Some(spawn) = &edge.spawn {
                    weight -= entries.get(&spawn.template)?;
                }
                if model.is_last(edge) {
                    weights.ended.insert(id, weight);
                } else if let Some(known) = weights.running.insert(edge.target, weight) {
                    (known == weight).then_some(())?;
                } else {
                    pending.push(edge.target);
                }
            }
        }
        Some(weights)
    }
}
