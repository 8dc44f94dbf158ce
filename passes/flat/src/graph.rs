//! The shape of the templates' graphs.

use crate::{Edge, LocationId, Model, TemplateId};
use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use petgraph::graph::{DiGraph, NodeIndex};

pub(crate) struct Loops {
    /// Every cycle passes one of these.
    pub heads: EntitySet<LocationId>,
    /// Equal for locations that reach each other.
    pub components: SecondaryMap<LocationId, usize>,
}

/// A number for each of so many nodes, equal for those that reach each other, and smaller for
/// those that come later.
pub fn components<N: EntityRef>(
    count: usize,
    steps: impl Iterator<Item = (N, N)>,
) -> SecondaryMap<N, usize> {
    let mut graph = DiGraph::<(), ()>::new();
    for _ in 0..count {
        graph.add_node(());
    }
    graph.extend_with_edges(
        steps.map(|(a, b)| (NodeIndex::new(a.index()), NodeIndex::new(b.index()))),
    );
    let mut components = SecondaryMap::new();
    for (number, members) in petgraph::algo::kosaraju_scc(&graph).into_iter().enumerate() {
        for member in members.iter() {
            components[N::new(member.index())] = number;
        }
    }
    components
}

/// The targets of the back edges of a depth-first search.
pub fn loop_heads<N: EntityRef, I: Iterator<Item = N>>(
    entries: impl IntoIterator<Item = N>,
    successors: impl Fn(N) -> I,
) -> EntitySet<N> {
    let [mut heads, mut is_open, mut seen] = [(); 3].map(|()| EntitySet::new());
    let mut stack = Vec::from_iter(entries.into_iter().map(|entry| (entry, true)));
    while let Some((node, is_entering)) = stack.pop() {
        if !is_entering {
            is_open.remove(node);
        } else if seen.insert(node) {
            is_open.insert(node);
            stack.push((node, false));
            stack.extend(successors(node).map(|next| (next, true)));
        } else if is_open.contains(node) {
            heads.insert(node);
        }
    }
    heads
}

impl Model {
    pub fn edges_from(&self, location: LocationId) -> impl Iterator<Item = &Edge> + Clone {
        self.locations[location]
            .edges
            .iter()
            .map(|&id| &self.edges[id])
    }

    /// The locations that threads at `starts` and those they spawn can get to, guards aside.
    pub(crate) fn reachable(
        &self,
        starts: impl IntoIterator<Item = LocationId>,
    ) -> EntitySet<LocationId> {
        let (mut reached, mut pending) = (EntitySet::new(), Vec::from_iter(starts));
        while let Some(location) = pending.pop() {
            if reached.insert(location) {
                pending.extend(self.edges_from(location).flat_map(|edge| self.ends(edge)));
            }
        }
        reached
    }

    /// Its target, and the entry of the thread that it starts.
    pub(crate) fn ends(&self, edge: &Edge) -> impl Iterator<Item = LocationId> + use<> {
        let child = edge
            .spawn
            .as_ref()
            .map(|s| self.templates[s.template].entry);
        [edge.target].into_iter().chain(child)
    }

    pub(crate) fn loops(&self) -> Loops {
        let steps = self.edges.values().map(|edge| (edge.source, edge.target));
        let components = components(self.locations.len(), steps);
        let entries = self.templates.values().map(|template| template.entry);
        let heads = loop_heads(entries, |at| self.edges_from(at).map(|edge| edge.target));
        Loops { heads, components }
    }

    /// Sets [`crate::Template::is_unique`]: one thread starts it, and cannot do so twice.
    pub(crate) fn find_unique_templates(&mut self) {
        let mut spawns = SecondaryMap::<TemplateId, Vec<(LocationId, LocationId)>>::new();
        for edge in self.edges.values() {
            for s in edge.spawn.iter() {
                spawns[s.template].push((edge.source, edge.target));
            }
        }
        // A template comes after the first that starts it.
        for id in self.templates.keys() {
            let mut parents = spawns[id]
                .iter()
                .map(|&(source, _)| self.locations[source].template);
            let has_one_parent = parents.next().is_none_or(|first| {
                first < id && self.templates[first].is_unique && parents.all(|p| p == first)
            });
            let later = self.reachable(spawns[id].iter().map(|&(_, target)| target));
            let is_once = spawns[id]
                .iter()
                .all(|&(source, _)| !later.contains(source));
            self.templates[id].is_unique = has_one_parent && is_once;
        }
    }
}
