//! Any input of scoopc as the states that a checker in LMNtal works on.

use super::{Model, Propositions};
use crate::check::for_search;
use crate::{Diagnostic, Kind, Limits, Program, Runtime, Sources};
use cranelift_entity::EntityRef;
use scoopc_cover::explicit::NetSystem;
use scoopc_ir::ProbeRequest;
use scoopc_ir::net::{Net, Tokens};
use scoopc_ir::prs::Prs;
use scoopc_machine::{Machine, Steps, System, threads};
use scoopc_prs::TermSystem;
use scoopc_rewrite::{Source, StateSpace};
use scoopc_search::{Limit, StateGraph, StateId, TransitionSystem};
use scoopc_temporal::Atom;
use scoopc_threads::Specialised;

pub enum Subject {
    Lmntal(Box<Model>),
    /// Compiled with the [probes](Subject::probes) of these atoms.
    Program(Box<Program>, Runtime, Vec<(String, Atom)>),
    Threads(Box<Program>),
    /// A proposition is a target, such as `p>=2`.
    Net(Net, Propositions),
    /// A proposition is a program point.
    Prs(Prs, Propositions),
}

type Ending = Result<(), Limit>;

impl Subject {
    /// The propositions about a program: each is an atom of temporal formulas.
    pub fn atoms(
        propositions: &Propositions,
        sources: &mut Sources,
    ) -> Result<Vec<(String, Atom)>, Vec<Diagnostic>> {
        propositions.parse(sources, |text, place| {
            Atom::parse(&text[place.start..place.end]).map_err(|fault| place.error(fault.message))
        })
    }

    /// What a front end must compile for them.
    pub fn probes(atoms: &[(String, Atom)]) -> Vec<ProbeRequest> {
        crate::Formula::probes_of(atoms.iter().map(|named| &named.1))
    }

    pub(super) fn serve(
        &self,
        limits: &Limits,
        sources: &mut Sources,
        client: impl FnOnce(&mut dyn Source) -> Ending,
    ) -> Result<Ending, Vec<Diagnostic>> {
        Ok(match self {
            Subject::Lmntal(model) => {
                StateSpace::new(model.rewriter(limits), limits).and_then(|space| {
                    client(&mut Graphs {
                        space,
                        model,
                        limits,
                    })
                })
            }
            Subject::Program(program, runtime, atoms) => {
                let (sliced, probes) = (for_search(program, true), Subject::probes(atoms));
                let machine = Machine::new(&sliced, *runtime, &[]);
                let system = System::new(machine, Steps::FusedWithoutRetries);
                let test = |graph: &mut StateGraph<_>, state, atom: &Atom| match atom {
                    Atom::Count {
                        probe,
                        comparison,
                        bound,
                    } => {
                        let index = probes.iter().position(|known| known == probe);
                        index.is_some_and(|index| {
                            comparison.holds(graph.count(state, index), *bound)
                        })
                    }
                    _ => has_ended(graph, state, *atom == Atom::Deadlock),
                };
                client(&mut Searched::new(&system, atoms, test))
            }
            Subject::Threads(program) => {
                let prepared = Specialised::of(program).into_prepared();
                let sharing = |site| match prepared.analysis.is_mover(site) {
                    true => threads::Sharing::Safe,
                    false => threads::Sharing::Exposed,
                };
                let code = threads::Code::new(&prepared.program);
                let machine = threads::Machine::new(&code, &[Kind::Deadlock], true, &sharing);
                let system = threads::System::new(&machine);
                client(&mut Searched::new(&system, &[], |_, _, ()| false))
            }
            Subject::Net(net, propositions) => {
                let targets = propositions.parse(sources, |text, place| {
                    scoopc_models::constraints::targets(&text[place.start..place.end], &net.places)
                        .map_err(|fault| place.error(fault.message))
                })?;
                let several = || {
                    crate::input::error(
                        "the net needs a single initial marking: fix one with `--init`",
                    )
                };
                let system = NetSystem::new(net).ok_or_else(several)?;
                client(&mut Searched::new(
                    &system,
                    &targets,
                    |graph, state, targets| {
                        let mut markings = graph.bodies(state).map(Tokens::from);
                        markings.any(|tokens| targets.iter().any(|target| tokens.meets(target)))
                    },
                ))
            }
            Subject::Prs(prs, propositions) => {
                let points = propositions.parse(sources, |text, place| {
                    let name = text[place.start..place.end].trim().to_owned();
                    crate::prs::targets(prs, &[name]).map_err(|fault| place.error(fault))
                })?;
                client(&mut Searched::new(
                    &TermSystem::new(prs),
                    &points,
                    |graph, state, points| {
                        (graph.bodies(state).flat_map(|term| term.active()))
                            .any(|q| points.contains(&q))
                    },
                ))
            }
        })
    }
}

fn has_ended<S: TransitionSystem>(
    graph: &mut StateGraph<S>,
    state: StateId,
    is_stuck: bool,
) -> bool {
    graph.edges(state).is_empty() && graph.busy(state).next().is_some() == is_stuck
}

fn known(state: u32, count: usize) -> Result<(), String> {
    let unseen = || "`input` was asked about a state that it has not given".to_owned();
    ((state as usize) < count).then_some(()).ok_or_else(unseen)
}

fn undefined(name: &str) -> String {
    format!("the proposition `{name}` is not defined: give it in a file after `--psym`")
}

/// A system of the search engine, with the meanings `M` of its propositions.
struct Searched<'s, S: TransitionSystem, M, T> {
    graph: StateGraph<'s, S>,
    meanings: &'s [(String, M)],
    test: T,
}

impl<'s, S: TransitionSystem, M, T> Searched<'s, S, M, T>
where
    T: Fn(&mut StateGraph<'s, S>, StateId, &M) -> bool,
{
    fn new(system: &'s S, meanings: &'s [(String, M)], test: T) -> Self {
        let graph = StateGraph::new(system);
        Searched {
            graph,
            meanings,
            test,
        }
    }
}

impl<'s, S: TransitionSystem, M, T> Source for Searched<'s, S, M, T>
where
    T: Fn(&mut StateGraph<'s, S>, StateId, &M) -> bool,
{
    fn successors(&mut self, state: u32) -> Result<Vec<u32>, String> {
        known(state, self.graph.state_count())?;
        let edges = self.graph.edges(StateId::from_u32(state)).to_vec();
        match edges.iter().find_map(|&edge| self.graph.unsupported(edge)) {
            Some(reason) => Err(reason.to_string()),
            None => Ok(edges
                .iter()
                .filter_map(|edge| Some(edge.target?.index() as u32))
                .collect()),
        }
    }

    fn holds(&mut self, state: u32, name: &str) -> Result<bool, String> {
        known(state, self.graph.state_count())?;
        let state = StateId::from_u32(state);
        match (self.meanings.iter().find(|named| named.0 == name), name) {
            (Some((_, meaning)), _) => Ok((self.test)(&mut self.graph, state, meaning)),
            (None, "deadlock" | "terminated") => {
                Ok(has_ended(&mut self.graph, state, name == "deadlock"))
            }
            (None, _) => Err(undefined(name)),
        }
    }
}

struct Graphs<'a> {
    space: StateSpace,
    model: &'a Model,
    limits: &'a Limits,
}

impl Source for Graphs<'_> {
    fn successors(&mut self, state: u32) -> Result<Vec<u32>, String> {
        known(state, self.space.state_count())?;
        let mut targets = Vec::new();
        let found = self.space.successors(state, &mut targets, self.limits);
        found
            .map(|()| targets)
            .map_err(|limit| self.limits.explain(&limit))
    }

    fn holds(&mut self, state: u32, name: &str) -> Result<bool, String> {
        known(state, self.space.state_count())?;
        match (
            self.model.names.iter().position(|known| known == name),
            name,
        ) {
            (Some(index), _) => {
                let truths = self.space.valuation(state);
                Ok(truths.map_err(|limit| self.limits.explain(&limit))?[index])
            }
            (None, "deadlock" | "terminated") => Ok(self.successors(state)?.is_empty()),
            (None, _) => Err(undefined(name)),
        }
    }
}
