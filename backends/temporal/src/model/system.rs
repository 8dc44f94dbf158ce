//! Any transition system as a model.

use super::{Model, Path};
use crate::Atom;
use scoopc_ir::ProbeRequest;
use scoopc_search::{Edge, Limit, Monitor, StateGraph, StateId, Statistics, TransitionSystem};

/// What formulas see of a system.
pub trait Observer<S: TransitionSystem> {
    /// See [`Model::ends_late`].
    const ENDS_LATE: bool = false;

    /// See [`Model::holds`].
    fn holds(&self, graph: &StateGraph<S>, state: StateId, atom: usize) -> bool;

    /// The sorted actors that could move throughout `taken`, which is one of a state's `edges`, and
    /// do not. By default, actors are components.
    fn neglected(&self, graph: &StateGraph<S>, edges: &[Edge], taken: Edge) -> Vec<u32> {
        let slots = graph.neglected(edges, taken);
        slots.into_iter().map(|slot| slot.as_u32()).collect()
    }
}

/// Observes the [counts](scoopc_search::Role::counts) of a program's probes.
pub struct Counts<'a> {
    /// Each atom, with the index of its probe.
    atoms: Vec<(&'a Atom, Option<usize>)>,
}

impl<'a> Counts<'a> {
    /// `probes` are those that the program was compiled with.
    pub fn new(atoms: &'a [Atom], probes: &[ProbeRequest]) -> Counts<'a> {
        let index = |atom: &Atom| match atom {
            Atom::Count { probe, .. } => probes.iter().position(|known| known == probe),
            _ => None,
        };
        Counts {
            atoms: atoms.iter().map(|atom| (atom, index(atom))).collect(),
        }
    }
}

impl<S: TransitionSystem> Observer<S> for Counts<'_> {
    const ENDS_LATE: bool = true;

    fn holds(&self, graph: &StateGraph<S>, state: StateId, atom: usize) -> bool {
        match self.atoms[atom] {
            (
                Atom::Count {
                    comparison, bound, ..
                },
                Some(probe),
            ) => comparison.holds(graph.count(state, probe), *bound),
            _ => unreachable!("a program is compiled with a probe for each atom"),
        }
    }
}

pub struct SystemModel<'s, S: TransitionSystem, O> {
    pub graph: StateGraph<'s, S>,
    pub observer: O,
}

impl<S: TransitionSystem, O> SystemModel<'_, S, O> {
    /// The edges that a path takes, each with its source.
    pub fn edges_along(&mut self, path: &Path) -> Vec<(StateId, Edge)> {
        let edge = |&(state, index): &(u32, usize)| {
            let source = StateId::from_u32(state);
            let mut edges = self
                .graph
                .edges(source)
                .iter()
                .filter(|edge| edge.target.is_some());
            (
                source,
                *edges.nth(index).expect("the path is one of this model"),
            )
        };
        path.moves.iter().map(edge).collect()
    }
}

impl<S: TransitionSystem, O: Observer<S>> Model for SystemModel<'_, S, O> {
    fn successors(&mut self, state: u32, out: &mut Vec<u32>) -> Result<Option<Limit>, Limit> {
        let mut dead_ends = Vec::new();
        for &edge in self.graph.edges(StateId::from_u32(state)) {
            match edge.target {
                Some(target) => out.push(target.as_u32()),
                None => dead_ends.push(edge),
            }
        }
        Ok(dead_ends
            .first()
            .map(|&edge| match self.graph.unsupported(edge) {
                Some(limit) => limit.clone(),
                None => Limit::Unsupported("a run ends at a fault".into()),
            }))
    }

    fn neglected(&mut self, state: u32) -> Result<Vec<Vec<u32>>, Limit> {
        let edges = self.graph.edges(StateId::from_u32(state)).to_vec();
        let moves = edges.iter().filter(|edge| edge.target.is_some());
        Ok(moves
            .map(|&taken| self.observer.neglected(&self.graph, &edges, taken))
            .collect())
    }

    fn holds(&mut self, state: u32, atom: usize) -> Result<bool, Limit> {
        Ok(self
            .observer
            .holds(&self.graph, StateId::from_u32(state), atom))
    }

    fn is_deadlock(&self, state: u32) -> bool {
        self.graph.busy(StateId::from_u32(state)).next().is_some()
    }

    fn has_terminated(&self, state: u32) -> bool {
        !self.is_deadlock(state)
    }

    fn ends_late(&self) -> bool {
        O::ENDS_LATE
    }

    fn reduce_further(&mut self, monitor: &dyn Monitor) -> Result<bool, Limit> {
        let has_better = self.graph.improve(monitor)?;
        if has_better {
            self.graph.start_over();
        }
        Ok(has_better)
    }

    fn statistics(&self) -> Statistics {
        let (partial_order, symmetry) = self.graph.reductions();
        Statistics {
            states: self.graph.state_count() as u64,
            transitions: self.graph.edge_count() as u64,
            partial_order,
            symmetry,
            ..Statistics::default()
        }
    }
}
