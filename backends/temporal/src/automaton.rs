//! Generalized Büchi automata, with acceptance on the edges.

use crate::atom::{Valuation, valuation};
use crate::{Atom, Names, ParseError, syntax};
use petgraph::{algo::kosaraju_scc, graph::DiGraph, visit::EdgeRef};
use std::collections::HashMap;

/// A bit for each eventuality that an edge puts off. A run is accepted if it puts none off for
/// ever, so a cycle accepts if the intersection over its edges is empty.
pub(crate) type Promises = u64;

/// A conjunction of atoms and negated atoms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Cube {
    pub true_atoms: Valuation,
    pub false_atoms: Valuation,
}

impl Cube {
    pub fn literal(atom: usize, truth: bool) -> Cube {
        Cube {
            true_atoms: Valuation::from(truth) << atom,
            false_atoms: Valuation::from(!truth) << atom,
        }
    }

    /// None if the two contradict each other.
    pub fn and(self, other: Cube) -> Option<Cube> {
        let both = Cube {
            true_atoms: self.true_atoms | other.true_atoms,
            false_atoms: self.false_atoms | other.false_atoms,
        };
        (both.true_atoms & both.false_atoms == 0).then_some(both)
    }

    pub fn implies(self, other: Cube) -> bool {
        self.and(other) == Some(self)
    }

    fn holds(self, valuation: Valuation) -> bool {
        self.true_atoms & !valuation == 0 && self.false_atoms & valuation == 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Edge {
    pub target: u32,
    pub promises: Promises,
    pub guard: Cube,
}

/// An automaton over infinite runs. It reads each state of a run in turn, the initial one first.
#[derive(Clone, Debug)]
pub struct Automaton {
    pub(crate) atoms: Vec<Atom>,
    /// The edges of each state. State 0 is the initial one.
    pub(crate) states: Vec<Vec<Edge>>,
    /// Promises that any edge keeps when the cube holds. With these, n formulas `G F p` need
    /// one edge and not one for each subset.
    pub(crate) kept_when: Vec<(Cube, Promises)>,
    /// It comes from a formula without `X`.
    pub(crate) is_free_of_next: bool,
}

impl Automaton {
    /// Reads a SPIN never claim, which describes the runs that must not happen.
    pub fn from_never_claim(text: &str) -> Result<Automaton, ParseError> {
        Automaton::from_never_claim_over(text, None)
    }

    pub fn from_never_claim_over(text: &str, names: Names) -> Result<Automaton, ParseError> {
        syntax::parse_never_claim(text, names)
    }

    pub fn atoms(&self) -> &[Atom] {
        &self.atoms
    }

    /// Is it certain that repeating a state of a run cannot change whether it is accepted?
    pub fn is_stutter_invariant(&self) -> bool {
        self.is_free_of_next || crate::stutter::is_invariant(self) == Some(true)
    }

    pub fn state_count(&self) -> usize {
        self.states.len()
    }

    pub fn edge_count(&self) -> usize {
        self.states.iter().map(Vec::len).sum()
    }

    /// Where the state can go on reading a valuation, and what it then puts off.
    pub(crate) fn moves(
        &self,
        state: u32,
        read: Valuation,
    ) -> impl Iterator<Item = (u32, Promises)> {
        let kept = self.kept_when.iter().filter(|(cube, _)| cube.holds(read));
        let kept = kept.fold(0, |all, (_, promises)| all | promises);
        let edges = self.states[state as usize].iter();
        let enabled = edges.filter(move |edge| edge.guard.holds(read));
        enabled.map(move |edge| (edge.target, edge.promises & !kept))
    }

    /// Does it accept `prefix` followed by `cycle` for ever? Each position gives the truth of
    /// every atom. This shares no search with [`crate::check_ltl`], so it can vouch for it.
    ///
    /// # Panics
    ///
    /// If the cycle is empty.
    pub fn accepts<V: AsRef<[bool]>>(&self, prefix: &[V], cycle: &[V]) -> bool {
        assert!(!cycle.is_empty(), "a run is infinite");
        let read = |at: &V| valuation(self.atoms.len(), |atom| at.as_ref()[atom]);
        let word: Vec<Valuation> = prefix.iter().chain(cycle).map(read).collect();
        let mut runs = DiGraph::<(usize, u32), Promises>::new();
        let start = runs.add_node((0, 0));
        let mut nodes = HashMap::from([((0, 0), start)]);
        let mut pending = vec![start];
        while let Some(node) = pending.pop() {
            let (at, state) = runs[node];
            let after = if at + 1 < word.len() {
                at + 1
            } else {
                prefix.len()
            };
            for (target, promises) in self.moves(state, word[at]) {
                let next = *nodes
                    .entry((after, target))
                    .or_insert_with(|| *pending.push_mut(runs.add_node((after, target))));
                runs.add_edge(node, next, promises);
            }
        }
        components(&runs).iter().any(|component| component.accepts)
    }
}

pub(crate) struct Component {
    pub nodes: Vec<usize>,
    /// Some cycle in it puts off no promise for ever.
    pub accepts: bool,
}

/// The strongly connected components, each after those that it can reach.
pub(crate) fn components<N>(graph: &DiGraph<N, Promises>) -> Vec<Component> {
    let mut owner = vec![usize::MAX; graph.node_count()];
    let all = kosaraju_scc(graph).into_iter().enumerate();
    all.map(|(number, members)| {
        members.iter().for_each(|node| owner[node.index()] = number);
        let edges = members.iter().flat_map(|&node| graph.edges(node));
        let inner = edges.filter(|edge| owner[edge.target().index()] == number);
        Component {
            accepts: inner.map(|edge| *edge.weight()).reduce(|a, b| a & b) == Some(0),
            nodes: members.iter().map(|node| node.index()).collect(),
        }
    })
    .collect()
}
