//! The state graph, numbered and built on demand.

use crate::checker::FIRST_TURN;
use crate::path::{Hop, Path};
use crate::reduce::{Expansion, Learner, Reduce, Reductions};
use crate::space::{Fact, MoveId, RealState, Space};
use crate::view::Record;
use crate::{Limit, Monitor, Slot, TransitionSystem, View};
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use std::hash::BuildHasher;
use std::ops::Range;

/// States are numbered from 0, the initial one, in the order they are first seen.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StateId(u32);
entity_impl!(StateId, "s");

/// What a reduced graph must keep of the system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preserve {
    /// The sequences of observed counts, up to repetition: LTL without "next".
    Runs,
    /// Their branching too: CTL without "next".
    Branching,
}

#[derive(Clone, Copy)]
pub struct Edge {
    /// None for a fault or an unsupported step.
    pub target: Option<StateId>,
    id: MoveId,
}

struct Stored {
    facts: Range<usize>,
    edges: Option<Range<usize>>,
}

pub struct StateGraph<'s, S: TransitionSystem> {
    space: Space<'s, S>,
    reduce: Reduce,
    reductions: Reductions,
    better: Option<Reductions>,
    learner: Learner<'s, S>,
    turns: u32,
    turn_end: u64,
    states: PrimaryMap<StateId, Stored>,
    numbers: HashTable<StateId>,
    /// All states, one after the other, without their empty slots.
    facts: Vec<Fact>,
    edges: Vec<Edge>,
    expansion: Expansion,
}

impl<'s, S: TransitionSystem> StateGraph<'s, S> {
    pub const INITIAL: StateId = StateId(0);

    /// A graph of every state and move.
    pub fn new(system: &'s S) -> Self {
        Self::reduced(system, Reduce::Never, Preserve::Branching)
    }

    pub fn reduced(system: &'s S, reduce: Reduce, preserve: Preserve) -> Self {
        let (mut space, mut learner) = (Space::new(system), Learner::new());
        let reductions = learner.first(reduce, preserve == Preserve::Branching, &mut space);
        let mut graph = StateGraph {
            space,
            reduce,
            reductions,
            better: None,
            learner,
            turns: 0,
            turn_end: FIRST_TURN,
            states: Default::default(),
            numbers: Default::default(),
            facts: Default::default(),
            edges: Default::default(),
            expansion: Default::default(),
        };
        graph.number(&graph.space.initial.clone());
        graph
    }

    /// The number of states seen so far.
    pub fn state_count(&self) -> usize {
        self.states.len()
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    /// Does the graph leave out orders, and does it merge symmetric states?
    pub fn reductions(&self) -> (bool, bool) {
        (
            self.reductions.uses_partial_order(),
            !self.reductions.symmetry.is_trivial(),
        )
    }

    /// The moves from a state. The answer is the same each time.
    pub fn edges(&mut self, state: StateId) -> &[Edge] {
        let range = self.states[state]
            .edges
            .clone()
            .unwrap_or_else(|| self.expand(state));
        &self.edges[range]
    }

    pub fn is_expanded(&self, state: StateId) -> bool {
        self.states[state].edges.is_some()
    }

    pub fn label(&self, edge: Edge) -> &S::Label {
        &self.space.steps.about(edge.id).label
    }

    pub fn fault(&self, edge: Edge) -> Option<&S::Fault> {
        self.space.steps.about(edge.id).fault.as_ref()
    }

    /// Why a search proves nothing if it meets this edge.
    pub fn unsupported(&self, edge: Edge) -> Option<&Limit> {
        self.space.steps.about(edge.id).unsupported.as_ref()
    }

    /// The components of a state.
    pub fn bodies(&self, state: StateId) -> impl Iterator<Item = &S::Body> {
        self.occupied(state)
            .iter()
            .filter_map(|&fact| self.space.components.body(fact))
    }

    /// Lends a view of a state, in which components can be read by their slots and links.
    pub fn inspect<T>(&self, state: StateId, look: impl FnOnce(&mut View<S>) -> T) -> T {
        let state = padded(&self.space, self.occupied(state));
        look(&mut View {
            components: &self.space.components,
            source: &mut RealState {
                space: &self.space,
                state: &state,
            },
            record: Record::default(),
        })
    }

    /// Whether a move from the state fails in another system of the same states, which checks more.
    pub fn fails_in(&self, stricter: &S, state: StateId) -> bool {
        self.busy(state).any(|actor| {
            let moves = self.inspect(state, |view| stricter.moves(actor, view).moves);
            moves
                .iter()
                .any(|it| matches!(it.effect, crate::Effect::Fault(_)))
        })
    }

    /// The sum over a state's components of one of their [counts](crate::Role::counts).
    pub fn count(&self, state: StateId, index: usize) -> u32 {
        let roles = self
            .occupied(state)
            .iter()
            .filter_map(|&fact| self.space.components.role(fact));
        roles.filter_map(|role| role.counts.get(index)).sum()
    }

    /// The components of a state that have work to finish.
    pub fn busy(&self, state: StateId) -> impl Iterator<Item = Slot> {
        self.space.components.busy(self.occupied(state))
    }

    /// The actors, in order, that could move throughout `taken` and do not. `all` are the edges
    /// of its source, in a graph without reductions.
    pub fn neglected(&self, all: &[Edge], taken: Edge) -> Vec<Slot> {
        let steps = &self.space.steps;
        let mover = steps.leaf_of(taken.id);
        let progress = &steps.about(taken.id).progress;
        let others = all
            .iter()
            .map(|edge| steps.leaf_of(edge.id))
            .filter(|other| {
                let is_disabled = other.locks.iter().any(|lock| mover.locks.contains(lock));
                other.actor != mover.actor && !progress.contains(&other.actor) && !is_disabled
            });
        let mut actors: Vec<Slot> = others.map(|other| other.actor).collect();
        actors.sort_unstable();
        actors.dedup();
        actors
    }

    /// The labels along a path from the initial state, as a run in which a component keeps its
    /// slot. Each edge has a target, and comes with its source.
    pub fn run_along(&mut self, path: &[(StateId, Edge)]) -> Vec<S::Label> {
        let hop = |&(source, Edge { id, .. }): &(StateId, Edge)| {
            let (reductions, out) = (&self.reductions, &mut self.expansion);
            let mut state = padded(&self.space, &self.facts[self.states[source].facts.clone()]);
            self.space.fill_until(&mut state, |space, state, misses| {
                reductions.successor(space, state, id, out, misses)
            });
            Hop {
                id,
                renaming: out.renaming(),
            }
        };
        let hops: Vec<Hop> = path.iter().map(hop).collect();
        let start = self.space.initial.clone();
        Path::through(&mut self.space, &start, &hops, None).labels(&self.space)
    }

    /// Call this now and then. If the graph has grown enough, it looks for better reductions.
    /// Returns whether it has some, which [`StateGraph::start_over`] puts to use.
    pub fn improve(&mut self, monitor: &dyn Monitor) -> Result<bool, Limit> {
        if self.reduce == Reduce::Never || self.space.work < self.turn_end {
            return Ok(self.better.is_some());
        }
        let work = FIRST_TURN << self.turns.min(20);
        let recent = self.states.keys().rev().take(64);
        let samples = recent
            .map(|state| padded(&self.space, self.occupied(state)))
            .collect();
        let better = self.learner.improve(
            &self.reductions,
            &mut self.space,
            samples,
            2 * work,
            monitor,
        )?;
        self.turns += 1;
        self.turn_end = self.space.work + 2 * work;
        self.better = Some(better).filter(|better| *better != self.reductions);
        Ok(self.better.is_some())
    }

    /// Empties the graph, to build it with the best reductions known. Old numbers are void.
    pub fn start_over(&mut self) {
        self.reductions = self
            .better
            .take()
            .unwrap_or(std::mem::take(&mut self.reductions));
        (self.states, self.numbers, self.facts, self.edges) = Default::default();
        self.number(&self.space.initial.clone());
    }

    fn occupied(&self, state: StateId) -> &[Fact] {
        &self.facts[self.states[state].facts.clone()]
    }

    fn number(&mut self, state: &[Fact]) -> StateId {
        let start = self.facts.len();
        self.facts.extend(
            state
                .iter()
                .filter(|&&fact| !self.space.components.is_empty(fact)),
        );
        let (facts, states) = (&self.facts, &self.states);
        let stored = |state: &StateId| &facts[states[*state].facts.clone()];
        let hash = |facts: &[Fact]| FixedState::default().hash_one(facts);
        let entry = self.numbers.entry(
            hash(&facts[start..]),
            |old| *stored(old) == facts[start..],
            |old| hash(stored(old)),
        );
        let number = *entry.or_insert(states.next_key()).get();
        if number == self.states.next_key() {
            self.states.push(Stored {
                facts: start..self.facts.len(),
                edges: None,
            });
        } else {
            self.facts.truncate(start);
        }
        number
    }

    fn expand(&mut self, source: StateId) -> Range<usize> {
        let mut state = padded(&self.space, self.occupied(source));
        let start = self.edges.len();
        for whole in [false, true] {
            self.edges.truncate(start);
            for (id, next) in self.reductions.filled_successors(
                &mut self.space,
                &mut state,
                whole,
                &mut self.expansion,
            ) {
                let target = next.map(|next| self.number(&next));
                self.edges.push(Edge { target, id });
                self.space.work += 20 + state.len() as u64;
            }
            // The last state of a cycle to be expanded sees an expanded successor, and so
            // postpones no one.
            let mut targets = self.edges[start..].iter().filter_map(|edge| edge.target);
            if !self.expansion.is_reduced
                || !targets.any(|next| next == source || self.states[next].edges.is_some())
            {
                break;
            }
        }
        self.states[source]
            .edges
            .insert(start..self.edges.len())
            .clone()
    }
}

/// A padded state from the facts of its occupied slots.
fn padded<S: TransitionSystem>(space: &Space<S>, occupied: &[Fact]) -> Vec<Fact> {
    let mut state = Vec::new();
    space.pad(&mut state);
    for &fact in occupied.iter() {
        state[space.components[fact].slot.index()] = fact;
    }
    state
}
