//! Makes an automaton smaller without changing the runs that it accepts.

use crate::automaton::{Automaton, Edge, Promises, components};
use indexmap::IndexSet;
use petgraph::graph::DiGraph;

impl Automaton {
    /// Without the states that no accepted run can pass.
    pub(crate) fn trimmed(mut self) -> Automaton {
        let keepable = self
            .kept_when
            .iter()
            .fold(0, |all, &(_, promises)| all | promises);
        let mut graph = DiGraph::<(), Promises>::new();
        for _ in &self.states {
            graph.add_node(());
        }
        for (state, edges) in (0u32..).zip(&self.states) {
            graph.extend_with_edges(
                edges
                    .iter()
                    .map(|edge| (state, edge.target, edge.promises & !keepable)),
            );
        }
        let mut useful = vec![false; self.states.len()];
        for component in components(&graph) {
            let mut edges = component
                .nodes
                .iter()
                .flat_map(|&state| &self.states[state]);
            if component.accepts || edges.any(|edge| useful[edge.target as usize]) {
                component
                    .nodes
                    .iter()
                    .for_each(|&state| useful[state] = true);
            }
        }
        let mut reached = IndexSet::from([0]);
        let mut states = Vec::new();
        while let Some(&old) = reached.get_index(states.len()) {
            let mut edges = std::mem::take(&mut self.states[old as usize]);
            edges.retain(|edge| useful[edge.target as usize]);
            for edge in &mut edges {
                edge.target = reached.insert_full(edge.target).0 as u32;
            }
            states.push(edges);
        }
        Automaton { states, ..self }
    }

    /// With one state for each class of states that have the same edges into the same classes.
    pub(crate) fn merged(self) -> Automaton {
        let (mut class, mut classes) = (vec![0; self.states.len()], 1);
        loop {
            let mut signatures = IndexSet::new();
            let refined = self.states.iter().zip(&class).map(|(edges, &own)| {
                signatures
                    .insert_full((own, edges_by_class(edges, &class)))
                    .0 as u32
            });
            class = refined.collect();
            // Classes are numbered by their first state, so a stable partition keeps its numbers.
            if signatures.len() == classes {
                let states = signatures.into_iter().map(|(_, edges)| edges).collect();
                return Automaton { states, ..self };
            }
            classes = signatures.len();
        }
    }
}

/// Sorted, and without an edge that another makes needless.
fn edges_by_class(edges: &[Edge], class: &[u32]) -> Vec<Edge> {
    let retarget = |edge: &Edge| Edge {
        target: class[edge.target as usize],
        ..*edge
    };
    let mut edges: Vec<Edge> = edges.iter().map(retarget).collect();
    edges.sort_unstable();
    edges.dedup();
    let parallel = edges.chunk_by(|a, b| a.target == b.target);
    let needed = parallel.flat_map(|group| {
        group.iter().filter(move |edge| {
            !group.iter().any(|other| {
                other != *edge
                    && edge.guard.implies(other.guard)
                    && other.promises & !edge.promises == 0
            })
        })
    });
    needed.copied().collect()
}
