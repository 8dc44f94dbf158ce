//! Runs a thread on values that are partly known, through one transaction and on to the next.

use crate::{Edge, Error, LocationId, Model};
use cranelift_entity::EntitySet;
use indexmap::IndexSet;
use scoopc_ir::cap_reached;
use scoopc_smt::{Bounds, Map, Set, Sort, Symbol, Term};
use std::collections::BTreeMap;

/// In all the branches of one step.
const MAX_CONFIGURATIONS: usize = 20_000;
/// An input with more values is unknown.
const MAX_INPUT_VALUES: i128 = 16;

/// The variables that are known, and their constants.
pub type Values = BTreeMap<Symbol, Term>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Local {
    pub location: LocationId,
    pub values: Values,
}

#[derive(PartialEq, Eq, Hash)]
pub enum Outcome {
    /// With the thread, unless it has ended, and those that it has started.
    Moves {
        shared: Values,
        threads: Vec<Local>,
    },
    /// Nothing has changed, and the thread sleeps until something does.
    Waits,
    Fails(Error, LocationId),
}

/// A thread in the middle of a step. The values include the shared ones.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Configuration {
    thread: Local,
    children: Vec<Local>,
}

enum Visit {
    Enter(Configuration),
    Leave(Configuration),
}

pub struct Stepper<'m> {
    model: &'m Model,
    /// The variables whose values no place keeps.
    unknown: &'m Set<Symbol>,
    /// Where a step ends: before a transaction, and at the loops outside them.
    stops: EntitySet<LocationId>,
}

impl<'m> Stepper<'m> {
    pub fn new(model: &'m Model, unknown: &'m Set<Symbol>) -> Stepper<'m> {
        let is_atomic = |location: LocationId| model.locations[location].is_atomic;
        let opening = model.edges.values().filter(|edge| is_atomic(edge.target));
        let (heads, mut stops) = (model.loops().heads, EntitySet::new());
        let candidates = opening.map(|edge| edge.source).chain(heads.iter());
        stops.extend(candidates.filter(|&location| !is_atomic(location)));
        Stepper {
            model,
            unknown,
            stops,
        }
    }

    pub fn outcomes(&self, shared: &Values, thread: &Local) -> IndexSet<Outcome> {
        let mut start = thread.clone();
        start.values.extend(shared);
        let refusal = |clause: &str, at| Outcome::Fails(Error::Unsupported(clause.to_owned()), at);
        let (mut outcomes, mut is_open) = (IndexSet::new(), Map::default());
        let mut pending = vec![Visit::Enter(Configuration {
            thread: start.clone(),
            children: Vec::new(),
        })];
        while let Some(visit) = pending.pop() {
            let here = match visit {
                Visit::Enter(here) => here,
                Visit::Leave(done) => {
                    is_open.insert(done, false);
                    continue;
                }
            };
            let location = here.thread.location;
            if is_open.len() == MAX_CONFIGURATIONS {
                cap_reached(MAX_CONFIGURATIONS, "edges in one step of the net");
            }
            match is_open.get(&here) {
                Some(false) => continue,
                None if is_open.len() < MAX_CONFIGURATIONS => is_open.insert(here.clone(), true),
                _ => {
                    return IndexSet::from([refusal(
                        "a loop may not end while a region is reserved",
                        location,
                    )]);
                }
            };
            pending.push(Visit::Leave(here.clone()));
            for edge in self.model.edges_from(location) {
                for next in self.successors(&here, edge) {
                    let target = &self.model.locations[edge.target];
                    outcomes.insert(match &target.error {
                        Some(error) => Outcome::Fails(error.clone(), edge.target),
                        None if edge.may_block && self.is_unchanged(&start, &next) => {
                            Outcome::Waits
                        }
                        None if edge.may_block => {
                            refusal("a wait condition has a side effect", location)
                        }
                        None if target.edges.is_empty() || self.stops.contains(edge.target) => {
                            self.moved(next)
                        }
                        None => {
                            pending.push(Visit::Enter(next));
                            continue;
                        }
                    });
                }
            }
        }
        outcomes
    }

    fn is_unchanged(&self, start: &Local, now: &Configuration) -> bool {
        let live = &self.model.locations[now.thread.location].live;
        let known = start.values.keys().chain(now.thread.values.keys());
        let mut kept =
            known.filter(|&&symbol| self.model.is_shared(symbol) || live.contains(&symbol));
        now.children.is_empty()
            && kept.all(|symbol| start.values.get(symbol) == now.thread.values.get(symbol))
    }

    fn moved(
        &self,
        Configuration {
            mut thread,
            children,
        }: Configuration,
    ) -> Outcome {
        let is_shared = |symbol: &Symbol, _: &mut Term| self.model.is_shared(*symbol);
        let mut shared: Values = thread.values.extract_if(.., is_shared).collect();
        let mut threads = children;
        if !self.model.locations[thread.location].edges.is_empty() {
            threads.push(thread);
        }
        for values in threads
            .iter_mut()
            .map(|it| &mut it.values)
            .chain([&mut shared])
        {
            values.retain(|symbol, _| !self.unknown.contains(symbol));
        }
        Outcome::Moves { shared, threads }
    }

    /// The known values, with each choice for those inputs that have few.
    fn with_inputs(&self, values: &Values, edge: &Edge) -> Vec<Values> {
        let (terms, mut all) = (&self.model.terms, vec![values.clone()]);
        for &input in &edge.command.inputs {
            let choices = match (terms.sort(terms.var(input)), terms.bounds(terms.var(input))) {
                (Sort::Bool, _) => vec![Term::FALSE, Term::TRUE],
                (
                    Sort::Int,
                    Bounds {
                        low: Some(low),
                        high: Some(high),
                    },
                ) if high - low < MAX_INPUT_VALUES => {
                    (low..=high).map(|number| terms.int(number)).collect()
                }
                _ => continue,
            };
            if all.len() as i128 <= MAX_INPUT_VALUES {
                let with = |values: &Values, choice| {
                    values
                        .clone()
                        .into_iter()
                        .chain([(input, choice)])
                        .collect()
                };
                all = all
                    .iter()
                    .flat_map(|values| choices.iter().map(|&it| with(values, it)))
                    .collect();
            }
        }
        all
    }

    /// A guard that depends on an unknown value may hold.
    fn successors(&self, here: &Configuration, edge: &Edge) -> Vec<Configuration> {
        let (model, mut successors) = (self.model, Vec::new());
        for before in self.with_inputs(&here.thread.values, edge) {
            let evaluate = |term| {
                model
                    .terms
                    .substitute(term, |symbol| before.get(&symbol).copied())
            };
            if edge
                .command
                .guard
                .iter()
                .any(|&part| evaluate(part) == Term::FALSE)
            {
                continue;
            }
            let assigned =
                |mut values: Values, updates: &[(Symbol, Term)], location: LocationId| {
                    for &(symbol, value) in updates {
                        match evaluate(value) {
                            known if model.terms.symbols(known).is_empty() => {
                                values.insert(symbol, known)
                            }
                            _ => values.remove(&symbol),
                        };
                    }
                    let live = &model.locations[location].live;
                    values.retain(|symbol, _| {
                        model.is_shared(*symbol) || live.binary_search(symbol).is_ok()
                    });
                    Local { location, values }
                };
            let mut children = here.children.clone();
            children.extend(edge.spawn.as_ref().map(|spawn| {
                assigned(
                    Values::new(),
                    &spawn.arguments,
                    model.templates[spawn.template].entry,
                )
            }));
            let thread = assigned(before.clone(), &edge.command.updates, edge.target);
            successors.push(Configuration { thread, children });
        }
        successors
    }
}
