//! Temporal properties of a bounded net. For fairness, each transition is an actor.

use crate::explicit::system_of;
use crate::stored::StoredRun;
use scoopc_cover::evidence::{Hazard, Run};
use scoopc_cover::explicit::NetSystem;
use scoopc_engine::{Claim, Coverage, Job, NetInput, Outcome};
use scoopc_ir::Diagnostic;
use scoopc_ir::net::Tokens;
use scoopc_search::{Edge, StateGraph, StateId};
use scoopc_temporal::{Atom, Model, Observer, SystemModel, decide};

pub(crate) fn holds(input: &NetInput, atom: &Atom, tokens: &Tokens) -> bool {
    match atom {
        Atom::Deadlock => Hazard::Deadlock.is_met(&input.net, tokens),
        Atom::Terminated => false,
        _ => input.propositions[atom].holds(tokens),
    }
}

struct Markings<'a> {
    input: &'a NetInput,
    atoms: &'a [Atom],
}

impl<'n> Observer<NetSystem<'n>> for Markings<'_> {
    fn holds(&self, graph: &StateGraph<NetSystem<'n>>, state: StateId, atom: usize) -> bool {
        let mut markings = graph.bodies(state);
        markings.any(|marking| holds(self.input, &self.atoms[atom], &marking.into()))
    }

    fn neglected(
        &self,
        graph: &StateGraph<NetSystem<'n>>,
        edges: &[Edge],
        taken: Edge,
    ) -> Vec<u32> {
        let transition = |edge| Some(graph.label(edge).as_ref()?.transition as u32);
        let mut enabled: Vec<u32> = edges.iter().copied().filter_map(transition).collect();
        enabled.retain(|&other| Some(other) != transition(taken));
        enabled.sort_unstable();
        enabled.dedup();
        enabled
    }
}

pub(crate) fn check(input: &NetInput, system: &NetSystem, job: &Job) -> Outcome {
    let mut coverage = Coverage::default();
    let mut outcome = job.decide_properties(|property| {
        let mut model = SystemModel {
            graph: StateGraph::new(system),
            observer: Markings {
                input,
                atoms: property.atoms(),
            },
        };
        let decision = decide(&mut model, property, job.query.fair, job.limits);
        coverage.count(model.statistics());
        let decision = decision?;
        let claim = decision.path.map(|path| {
            let edges = model.edges_along(&path).into_iter();
            let run = Run {
                initial: input.net.initial.least.clone(),
                steps: edges
                    .filter_map(|(_, edge)| model.graph.label(edge).clone())
                    .collect(),
            };
            Claim::new(&StoredRun::new(
                &input.net,
                property.kind(),
                &run,
                path.loop_start,
            ))
        });
        Ok((decision.holds, claim))
    });
    outcome.coverage.merge(coverage);
    outcome
}

/// Lends the markings to a client.
pub fn with_model<T>(
    input: &NetInput,
    atoms: &[Atom],
    client: impl FnOnce(&mut dyn Model) -> T,
) -> Result<T, Vec<Diagnostic>> {
    Ok(client(&mut SystemModel {
        graph: StateGraph::new(&system_of(&input.net)?),
        observer: Markings { input, atoms },
    }))
}
