//! Checks CTL: labels every state with each subformula, in time linear in the graph.

use super::cycles::CycleSearch;
use super::graph::{Arc, Graph, POLL_INTERVAL, bytes_of, entry};
use super::witness::{Witness, witness};
use crate::formula::Node;
use crate::{Ctl, Kripke, Step};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CtlAnswer {
    pub holds: bool,
    /// A run that shows why, if the answer rests on one: that of a true `E` or a false `A`.
    pub witness: Option<Witness>,
}

/// Decides the formula in the initial state. With `fair`, `A` and `E` speak of weakly fair runs.
pub fn check_ctl<K: Kripke>(
    kripke: &mut K,
    formula: &Ctl,
    fair: bool,
) -> Result<CtlAnswer, K::Stop> {
    let initial = kripke.initial()?;
    let model = Model::explore(kripke, initial)?;
    let mut labels = Labels {
        fair,
        has_run: model.reached.clone(),
        truth: Vec::new(),
        bytes: model.bytes(),
    };
    if fair {
        labels.has_run = model.always(kripke, &labels.has_run, &labels)?;
    }
    for &node in &formula.formulas.nodes {
        kripke.poll(labels.bytes)?;
        let truth = model.label(kripke, node, &labels)?;
        labels.bytes += bytes_of(&truth);
        labels.truth.push(truth);
    }
    Ok(CtlAnswer {
        holds: labels.truth[formula.root][initial as usize],
        witness: witness(kripke, formula, &labels, initial)?,
    })
}

/// A truth value for each state. It is false for ids that cannot be reached.
type States = Vec<bool>;

pub struct Labels {
    fair: bool,
    /// The states from which a run starts that counts.
    pub has_run: States,
    /// For each subformula so far.
    pub truth: Vec<States>,
    /// The memory that the check is using.
    bytes: usize,
}

/// The reachable states, with their arcs reversed.
struct Model {
    reached: States,
    /// The predecessors of state `s` are `sources[first[s]..first[s + 1]]`.
    first: Vec<usize>,
    sources: Vec<u32>,
}

impl Model {
    fn explore<K: Kripke>(kripke: &mut K, initial: u32) -> Result<Model, K::Stop> {
        let (mut reached, mut first) = (States::new(), Vec::<usize>::new());
        *entry(&mut reached, initial) = true;
        let (mut order, mut steps) = (vec![initial], Vec::new());
        let mut done = 0;
        while let Some(&state) = order.get(done) {
            done += 1;
            if done.is_multiple_of(POLL_INTERVAL) {
                kripke.poll(bytes_of(&reached) + bytes_of(&first) + bytes_of(&order))?;
            }
            kripke.successors(state, &mut steps)?;
            for Step { target, .. } in steps.drain(..) {
                *entry(&mut first, target) += 1;
                if !std::mem::replace(entry(&mut reached, target), true) {
                    order.push(target);
                }
            }
        }
        // Each count becomes the end of its range, which filling then moves to the start.
        first.resize(reached.len() + 1, 0);
        let mut total = 0;
        for count in &mut first {
            total += *count;
            *count = total;
        }
        let bytes = bytes_of(&first) + bytes_of(&order) + total * size_of::<u32>();
        kripke.poll(bytes)?;
        let mut sources = vec![0; total];
        for states in order.chunks(POLL_INTERVAL) {
            kripke.poll(bytes)?;
            for &state in states {
                kripke.successors(state, &mut steps)?;
                for Step { target, .. } in steps.drain(..) {
                    first[target as usize] -= 1;
                    sources[first[target as usize]] = state;
                }
            }
        }
        Ok(Model {
            reached,
            first,
            sources,
        })
    }

    fn bytes(&self) -> usize {
        bytes_of(&self.reached) + bytes_of(&self.first) + bytes_of(&self.sources)
    }

    fn predecessors(&self, state: usize) -> impl Iterator<Item = usize> {
        let sources = &self.sources[self.first[state]..self.first[state + 1]];
        sources.iter().map(|&source| source as usize)
    }

    fn states_where(&self, holds: impl Fn(usize) -> bool) -> States {
        (0..self.reached.len())
            .map(|state| self.reached[state] && holds(state))
            .collect()
    }

    fn label<K: Kripke>(
        &self,
        kripke: &mut K,
        node: Node,
        labels: &Labels,
    ) -> Result<States, K::Stop> {
        let truth = &labels.truth;
        let goals = |p: usize| members(&truth[p]).filter(|&state| labels.has_run[state]);
        Ok(match node {
            Node::True => self.reached.clone(),
            Node::Atom(atom) => self.states_where(|state| kripke.holds(state as u32, atom)),
            Node::Not(p) => self.states_where(|state| !truth[p][state]),
            Node::And(p, q) => self.states_where(|state| truth[p][state] && truth[q][state]),
            Node::Next(p) => self.set_of(goals(p).flat_map(|state| self.predecessors(state))),
            Node::Until(p, q) => self.reaching(goals(q).collect(), &truth[p]),
            Node::Always(p) => self.always(kripke, &truth[p], labels)?,
        })
    }

    fn set_of(&self, states: impl Iterator<Item = usize>) -> States {
        let mut set = vec![false; self.reached.len()];
        states.for_each(|state| set[state] = true);
        set
    }

    /// The goals, and the states that lead to one through allowed states alone.
    fn reaching(&self, mut goals: Vec<usize>, allowed: &[bool]) -> States {
        let mut found = self.set_of(goals.iter().copied());
        while let Some(state) = goals.pop() {
            for source in self.predecessors(state) {
                if allowed[source] && !std::mem::replace(&mut found[source], true) {
                    goals.push(source);
                }
            }
        }
        found
    }

    /// The states from which a run that counts stays among the allowed ones.
    fn always<K: Kripke>(
        &self,
        kripke: &mut K,
        allowed: &[bool],
        labels: &Labels,
    ) -> Result<States, K::Stop> {
        let mut graph = Subgraph::new(kripke, allowed, labels);
        let (mut search, mut on_cycles) = (CycleSearch::default(), Vec::new());
        for state in members(allowed) {
            let component = search.good_component(&mut graph, state as u32)?;
            on_cycles.extend(component.into_iter().flatten().map(|state| state as usize));
        }
        Ok(self.reaching(on_cycles, allowed))
    }
}

fn members(states: &[bool]) -> impl Iterator<Item = usize> {
    (0..states.len()).filter(|&state| states[state])
}

/// The Kripke structure without the steps that lead out of a set of states.
pub struct Subgraph<'a, K> {
    kripke: &'a mut K,
    allowed: &'a [bool],
    labels: &'a Labels,
    steps: Vec<Step>,
}

impl<'a, K> Subgraph<'a, K> {
    pub fn new(kripke: &'a mut K, allowed: &'a [bool], labels: &'a Labels) -> Self {
        Subgraph {
            kripke,
            allowed,
            labels,
            steps: Vec::new(),
        }
    }
}

impl<K: Kripke> Graph for Subgraph<'_, K> {
    type Kripke = K;

    fn kripke(&mut self) -> &mut K {
        self.kripke
    }

    fn state(&self, node: u32) -> u32 {
        node
    }

    fn arcs(&mut self, node: u32, out: &mut Vec<Arc>) -> Result<(), K::Stop> {
        self.steps.clear();
        self.kripke.successors(node, &mut self.steps)?;
        let steps = self.steps.iter().enumerate();
        let inside = steps.filter(|(_, step)| self.allowed[step.target as usize]);
        out.extend(inside.map(|(index, &step)| Arc::of_step(index, step, self.labels.fair)));
        Ok(())
    }

    fn bytes(&self) -> usize {
        self.labels.bytes
    }
}
