//! The reachable terms.

use scoopc_engine::{Exploration, Extent, Limits, PrsInput, Query, explore_system};
use scoopc_ir::prs::{Prs, RuleId};
use scoopc_prs::TermSystem;
use scoopc_search::{StateGraph, StateId};
use scoopc_temporal::{Model, Observer, SystemModel};

pub fn explore(prs: &Prs, query: &Query, extent: Extent, limits: &Limits) -> Exploration {
    let describe = |label: &Option<(RuleId, u32)>| {
        label.map_or(String::new(), |(rule, _)| prs.rules[rule].action.clone())
    };
    explore_system(
        &TermSystem::new(prs),
        describe,
        |graph, state| String::from_iter(graph.bodies(state).map(|term| prs.show(term))).into(),
        query,
        extent,
        limits,
    )
}

struct Points<'a>(&'a PrsInput);

impl<'p> Observer<TermSystem<'p>> for Points<'_> {
    fn holds(&self, graph: &StateGraph<TermSystem<'p>>, state: StateId, atom: usize) -> bool {
        let mut active = graph.bodies(state).flat_map(|term| term.active());
        active.any(|point| self.0.propositions[atom].contains(&point))
    }
}

/// Lends the terms to a client. The atoms are the input's propositions.
pub fn with_model<T>(input: &PrsInput, client: impl FnOnce(&mut dyn Model) -> T) -> T {
    client(&mut SystemModel {
        graph: StateGraph::new(&TermSystem::new(&input.prs)),
        observer: Points(input),
    })
}
