//! The states of threads as temporal formulas see them.

use scoopc_engine::{ObservedProgram, ThreadAtom};
use scoopc_ir::{Kind, Program};
use scoopc_machine::threads::{Code, Label, Machine, System};
use scoopc_search::{Limit, Preserve, StateGraph, StateId, Statistics};
use scoopc_temporal::{Atom, Counts, Model, Property, SystemModel};

/// State 2n is the graph's state n. The graph forgets all when a run ends, so the end that follows
/// n is 2n + 1 here: it has the memory of n, and no threads.
pub(crate) struct ThreadModel<'s> {
    inner: SystemModel<'s, System<'s>, Counts<'s>>,
    system: &'s System<'s>,
    pub program: &'s Program,
    pub atoms: &'s [Atom],
    meanings: &'s [ThreadAtom],
}

pub(crate) fn with_thread_model<T>(
    observed: &ObservedProgram,
    property: &Property,
    client: impl FnOnce(&mut ThreadModel) -> T,
) -> T {
    let ranges = observed.atoms.iter().flat_map(|atom| match atom {
        ThreadAtom::Within(ranges) => &ranges[..],
        ThreadAtom::Ending | ThreadAtom::Expression(_) => &[],
    });
    let preserve = if property.kind() == Kind::Ltl {
        Preserve::Runs
    } else {
        Preserve::Branching
    };
    let code = Code::new(&observed.program);
    let machine = Machine::observing(&code, &Vec::from_iter(ranges), preserve);
    let system = System::new(&machine);
    client(&mut ThreadModel {
        inner: SystemModel {
            graph: StateGraph::new(&system),
            observer: Counts::new(&[], &[]),
        },
        system: &system,
        program: &observed.program,
        atoms: property.atoms(),
        meanings: &observed.atoms,
    })
}

fn in_graph(state: u32) -> StateId {
    StateId::from_u32(state / 2)
}

impl ThreadModel<'_> {
    /// The labels of a state's moves, in the order of its successors.
    pub fn labels(&mut self, state: u32) -> Vec<Label> {
        let graph = &mut self.inner.graph;
        let edges = graph.edges(in_graph(state)).to_vec().into_iter();
        let moves = edges.filter(|edge| edge.target.is_some() && state.is_multiple_of(2));
        moves.map(|edge| graph.label(edge).clone()).collect()
    }

    pub fn action(&self, state: u32, label: &Label) -> Option<String> {
        self.system
            .next_action(&self.inner.graph, in_graph(state), label.actor)
    }

    /// The number of threads that an atom counts, or else 1 if it holds.
    pub fn value(&mut self, state: u32, atom: usize) -> Result<u32, Limit> {
        let graph = &self.inner.graph;
        Ok(match (&self.meanings[atom], &self.atoms[atom]) {
            (ThreadAtom::Within(_), _) if self.has_terminated(state) => 0,
            (ThreadAtom::Within(ranges), _) => {
                System::threads_within(graph, in_graph(state), ranges)
            }
            (&ThreadAtom::Expression(proc), atom) => {
                let truth = graph.inspect(in_graph(state), |view| self.system.evaluate(proc, view));
                let clause = || format!("in some state `{atom}` has no value, or has an effect");
                truth
                    .ok_or_else(|| Limit::Unsupported(clause().into()))?
                    .into()
            }
            (ThreadAtom::Ending, Atom::Terminated) => self.has_terminated(state).into(),
            (ThreadAtom::Ending, _) => {
                let is_stuck = self.inner.graph.edges(in_graph(state)).is_empty();
                (is_stuck && self.is_deadlock(state)).into()
            }
        })
    }
}

impl Model for ThreadModel<'_> {
    fn successors(&mut self, state: u32, out: &mut Vec<u32>) -> Result<Option<Limit>, Limit> {
        if self.has_terminated(state) {
            return Ok(None);
        }
        let start = out.len();
        let unsupported = self.inner.successors(state / 2, out)?;
        for target in &mut out[start..] {
            let has_ended = System::has_ended(&self.inner.graph, StateId::from_u32(*target));
            *target = if has_ended { state + 1 } else { 2 * *target };
        }
        Ok(unsupported)
    }

    fn neglected(&mut self, state: u32) -> Result<Vec<Vec<u32>>, Limit> {
        self.inner.neglected(state / 2)
    }

    fn holds(&mut self, state: u32, atom: usize) -> Result<bool, Limit> {
        let value = self.value(state, atom)?;
        Ok(match self.atoms[atom] {
            Atom::Count {
                comparison, bound, ..
            } => comparison.holds(value, bound),
            _ => value > 0,
        })
    }

    fn is_deadlock(&self, state: u32) -> bool {
        !self.has_terminated(state)
    }

    fn has_terminated(&self, state: u32) -> bool {
        state % 2 == 1
    }

    fn statistics(&self) -> Statistics {
        self.inner.statistics()
    }
}
