//! What each thread may still do, learnt from the steps that the search has seen.
//!
//! The steps form a graph on the threads' own states. The future of such a state is the set of accesses on
//! the paths from it. A search that reduces by futures finds each violation and each unseen step that
//! can be reached by seen steps alone. So if a whole pass leaves all futures as they were, it was exhaustive.

use crate::accesses::{AccessId, Accesses};
use cranelift_entity::{EntityRef, SecondaryMap};
use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use petgraph::graph::DiGraph;
use scoopc_machine::threads::ComponentId;
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct AccessSet(Arc<FixedBitSet>);

impl AccessSet {
    #[inline]
    pub fn has(&self, id: AccessId) -> bool {
        self.0.contains(id.index())
    }

    #[inline]
    pub fn has_any(&self, ids: &[AccessId]) -> bool {
        ids.iter().any(|&id| self.has(id))
    }

    pub fn iter(&self) -> impl Iterator<Item = AccessId> {
        self.0.ones().map(AccessId::new)
    }

    fn is_within(&self, other: &AccessSet) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.is_subset(&other.0)
    }

    /// Equal sets stay shared as far as possible.
    fn include(&mut self, other: &AccessSet) {
        if self.is_within(other) {
            *self = other.clone();
        } else if !other.is_within(self) {
            Arc::make_mut(&mut self.0).union_with(&other.0);
        }
    }

    fn insert(&mut self, id: AccessId) {
        if !self.has(id) {
            Arc::make_mut(&mut self.0).grow_and_insert(id.index());
        }
    }
}

#[derive(Clone, Default)]
pub struct Future {
    pub all: AccessSet,
    /// For each thread that it may join: what it may do before that.
    pub before_joins: Vec<(u32, AccessSet)>,
}

impl Future {
    #[inline]
    pub fn before_joining(&self, thread: u32) -> &AccessSet {
        let found = self
            .before_joins
            .iter()
            .find(|(joined, _)| *joined == thread);
        found.map_or(&self.all, |(_, accesses)| accesses)
    }

    fn is_within(&self, other: &Future) -> bool {
        self.all.is_within(&other.all)
            && other
                .before_joins
                .iter()
                .all(|(thread, theirs)| self.before_joining(*thread).is_within(theirs))
    }
}

/// A step that has been seen.
pub struct Transition {
    pub thread: u32,
    pub from: ComponentId,
    /// The thread's next state, and the first of each thread that it starts.
    pub to: Vec<ComponentId>,
    pub accesses: Vec<AccessId>,
    pub joined: Option<u32>,
}

#[derive(Default)]
pub struct Futures {
    pub transitions: Vec<Transition>,
    /// A state that is new since [`Futures::update`] has the future of the one that led to it.
    assumed: SecondaryMap<ComponentId, Option<Arc<Future>>>,
    none: Future,
    /// For each state, the accesses that others can bear on in the first step that was seen from it.
    pub likely_accesses: SecondaryMap<ComponentId, Vec<AccessId>>,
}

impl Futures {
    #[inline]
    pub fn of(&self, state: ComponentId) -> &Future {
        self.assumed[state].as_deref().unwrap_or(&self.none)
    }

    pub fn add(&mut self, transition: Transition) {
        let own = self.assumed[transition.from]
            .get_or_insert_default()
            .clone();
        let inherited = match (&transition.to[..], transition.joined) {
            ([_], None) => own,
            _ => Arc::new(Future {
                all: own.all.clone(),
                before_joins: Vec::new(),
            }),
        };
        for &state in &transition.to {
            self.assumed[state].get_or_insert_with(|| inherited.clone());
        }
        self.transitions.push(transition);
    }

    /// Computes all futures anew, and returns whether any was larger than it was taken to be.
    pub fn update(&mut self, accesses: &Accesses) -> bool {
        let mut nodes = indexmap::IndexSet::<ComponentId, foldhash::fast::FixedState>::default();
        let mut node = |state| nodes.insert_full(state).0;
        let steps = Vec::from_iter(self.transitions.iter().map(|step| {
            (
                node(step.from),
                Vec::from_iter(step.to.iter().map(|&to| node(to))),
                step,
            )
        }));
        let mut all = vec![AccessSet::default(); nodes.len()];
        propagate(&Vec::from_iter(&steps), &mut all, accesses);

        let mut joined = Vec::from_iter(self.transitions.iter().filter_map(|step| step.joined));
        joined.sort_unstable();
        joined.dedup();
        let mut before_joins = HashMap::<usize, Vec<(u32, AccessSet)>>::default();
        for thread in joined {
            let Some(join) = accesses.id_of(crate::accesses::Access::Join(thread)) else {
                continue;
            };
            let joiners = Vec::from_iter((0..all.len()).filter(|&node| all[node].has(join)));
            let mut before = all.clone();
            joiners
                .iter()
                .for_each(|&node| before[node] = AccessSet::default());
            let is_before =
                |(from, _, step): &&Edge| all[*from].has(join) && step.joined != Some(thread);
            propagate(
                &Vec::from_iter(steps.iter().filter(is_before)),
                &mut before,
                accesses,
            );
            for node in joiners {
                before_joins
                    .entry(node)
                    .or_default()
                    .push((thread, before[node].clone()));
            }
        }

        let mut has_grown = false;
        for (node, (state, all)) in nodes.into_iter().zip(all).enumerate() {
            let future = Future {
                all,
                before_joins: before_joins.remove(&node).unwrap_or_default(),
            };
            has_grown |= !future.is_within(self.of(state));
            self.assumed[state] = Some(Arc::new(future));
        }
        has_grown
    }
}

type Edge<'t> = (usize, Vec<usize>, &'t Transition);

/// Adds to the set of each node those of its edges and of the nodes that they lead to.
fn propagate(edges: &[&Edge], sets: &mut [AccessSet], accesses: &Accesses) {
    let arcs = edges
        .iter()
        .flat_map(|(from, targets, _)| targets.iter().map(move |&to| (*from as u32, to as u32)));
    let loops = edges.iter().map(|(from, ..)| (*from as u32, *from as u32));
    let graph = DiGraph::<(), ()>::from_edges(arcs.chain(loops));
    let mut by_source = vec![Vec::new(); graph.node_count()];
    edges.iter().for_each(|edge| by_source[edge.0].push(*edge));
    for component in petgraph::algo::kosaraju_scc(&graph) {
        let own_edges = || component.iter().flat_map(|node| &by_source[node.index()]);
        let mut set = sets[component[0].index()].clone();
        own_edges()
            .flat_map(|(_, targets, _)| targets)
            .for_each(|&to| set.include(&sets[to]));
        let made = own_edges().flat_map(|(.., step)| &step.accesses);
        made.filter(|&&id| accesses.matters(id))
            .for_each(|&id| set.insert(id));
        component
            .iter()
            .for_each(|node| sets[node.index()] = set.clone());
    }
}
