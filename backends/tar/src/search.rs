//! Whether the automaton accepts each word of the reduction that reaches a goal.
//!
//! Neither the program's automaton, nor its reduction, nor the product is built. A node is made
//! when the search gets to it, and not at all if one with a weaker assertion and fewer sleepers
//! exists.

use crate::automaton::{Assertion, Automaton, Predicates};
use crate::order::{Preference, Turn};
use crate::persistent::missing;
use crate::program::{Control, Effect, Flow, LetterId, Program, ThreadId};
use crate::proof;
use crate::reduction::Reduction;
use cranelift_entity::{EntityRef, SecondaryMap};
use indexmap::IndexMap;
use scoopc_smt::{Solver, Undecided};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

/// Making so many nodes takes about as long as one query.
const NODES_PER_QUERY: u64 = 25;
/// How much more a step that is still to come weighs than one that has been taken.
const DISTANCE_WEIGHT: u32 = 2;

/// What decides the words that the reduction has from here.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ReductionState {
    site: usize,
    turn: Turn,
    /// Sorted. No shortest run to a goal starts with one of these.
    asleep: Vec<LetterId>,
}

pub struct Step {
    pub from: ReductionState,
    pub letter: LetterId,
    /// The preferred letters of other threads that it does not semi-commute with.
    pub woken: Vec<LetterId>,
}

pub enum Found {
    Word(Vec<Step>),
    Nothing(Vec<proof::Node>),
    /// The effort is spent.
    Unfinished,
}

#[derive(Clone, Copy)]
struct Move {
    letter: LetterId,
    /// None unless it has been taken and can run.
    target: Option<usize>,
}

/// A node's assertion and sleep set.
#[derive(Clone, Copy)]
struct Assumptions<'n> {
    assertion: Assertion,
    asleep: &'n [LetterId],
}

struct Node {
    state: ReductionState,
    assertion: Assertion,
    /// The node before it, and the position of the move.
    parent: Option<(usize, usize)>,
    depth: u32,
    threads: Rc<[ThreadId]>,
    /// The most preferred first.
    moves: Vec<Move>,
    /// A later node that covers it.
    successor: Option<usize>,
}

struct Site {
    /// No goal can be reached from it, whatever the data.
    is_irrelevant: bool,
    live: Predicates,
    nodes: Vec<usize>,
}

/// The least is taken first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    Failure,
    /// While the main thread is alone, each loop is finished before what follows it.
    Alone(Reverse<usize>),
    /// An estimate of the whole run's length, and then the steps so far.
    Length(u32, Reverse<u32>),
    /// How many such threads there is room for.
    Overflow(usize),
}

pub struct Search<'s, 'p> {
    pub program: &'s Program<'p>,
    pub flow: &'s Flow,
    pub preference: &'s Preference<'p>,
    pub automaton: &'s mut Automaton,
    pub reduction: &'s mut Reduction,
    /// What each letter has established in the traces that were refuted.
    pub expected: &'s SecondaryMap<LetterId, Predicates>,
    pub solver: &'s mut Solver<'p>,
}

#[derive(Default)]
pub struct Graph {
    sites: IndexMap<Control, Site, foldhash::fast::RandomState>,
    nodes: Vec<Node>,
    pending: BinaryHeap<Reverse<(Priority, usize, usize)>>,
    steps: u64,
}

impl Graph {
    /// In queries.
    pub fn effort(&self) -> u64 {
        self.steps / NODES_PER_QUERY
    }

    fn control(&self, site: usize) -> &Control {
        self.sites.get_index(site).expect("a site of this graph").0
    }

    /// The letters that may stay asleep after a move, if it semi-commutes with them.
    fn sleepers(&self, node: usize, position: usize) -> impl Iterator<Item = LetterId> {
        let node = &self.nodes[node];
        let earlier = node.moves[..position].iter().map(|earlier| earlier.letter);
        node.state.asleep.iter().copied().chain(earlier)
    }

    fn word(&self, last: (usize, usize)) -> Vec<Step> {
        let mut steps = Vec::new();
        let mut next = Some(last);
        let mut after = &[][..];
        while let Some((id, position)) = next {
            let node = &self.nodes[id];
            let woken = self
                .sleepers(id, position)
                .filter(|sleeper| !after.contains(sleeper));
            steps.push(Step {
                from: node.state.clone(),
                letter: node.moves[position].letter,
                woken: woken.collect(),
            });
            (next, after) = (node.parent, &node.state.asleep);
        }
        steps.reverse();
        steps
    }

    /// The nodes that are reached, without those that others have come to cover.
    fn proof(&self, automaton: &Automaton) -> Vec<proof::Node> {
        let last =
            |id| std::iter::successors(Some(id), |&id: &usize| self.nodes[id].successor).last();
        let (mut numbers, mut nodes) = (indexmap::IndexSet::from([0]), Vec::new());
        while let Some(node) = numbers.get_index(nodes.len()).map(|&id| &self.nodes[id]) {
            let mut number = |id| numbers.insert_full(id).0;
            let moves = node.moves.iter();
            let moves =
                moves.map(|step| (step.letter, step.target.and_then(last).map(&mut number)));
            nodes.push(proof::Node {
                assertion: automaton.conjuncts(node.assertion).ones().collect(),
                asleep: node.state.asleep.clone(),
                threads: node.threads.to_vec(),
                moves: moves.collect(),
            });
        }
        nodes
    }
}

impl Search<'_, '_> {
    /// Goes on with the graph, for about so many queries.
    pub fn run(&mut self, graph: &mut Graph, effort: u64) -> Result<Found, Undecided> {
        if graph.nodes.is_empty() {
            let site = self.site(graph, self.program.start());
            self.add_unconstrained(graph, site)?;
        }
        let end = self.solver.queries() + graph.effort() + effort;
        while self.solver.queries() + graph.effort() < end {
            let Some(Reverse((_, id, position))) = graph.pending.pop() else {
                return Ok(Found::Nothing(graph.proof(self.automaton)));
            };
            self.solver.poll()?;
            graph.steps += 1;
            let (node, letter) = (&graph.nodes[id], graph.nodes[id].moves[position].letter);
            if node.successor.is_some() {
                continue;
            } else if !self.program.letters[letter].is_goal() {
                graph.nodes[id].moves[position].target = self.take(graph, id, position)?;
            } else if self
                .automaton
                .can_run(self.solver, (node.assertion, self.reduction.ids[letter]))?
            {
                return Ok(Found::Word(graph.word((id, position))));
            }
        }
        Ok(Found::Unfinished)
    }

    fn site(&self, graph: &mut Graph, control: Control) -> usize {
        graph.sites.get_index_of(&control).unwrap_or_else(|| {
            let (terms, mut live) = (self.solver.terms, self.flow.live(&control));
            live.grow_and_insert(terms.any_index().index());
            let is_live = |&index: &usize| {
                let symbols = terms.symbols(self.automaton.predicates[index]);
                symbols.iter().all(|symbol| live.contains(symbol.index()))
            };
            let site = Site {
                is_irrelevant: missing(self.program, &control, &[], &mut |_, _| Ok(false))
                    == Ok(None),
                live: (0..self.automaton.predicates.len())
                    .filter(is_live)
                    .collect(),
                nodes: Vec::new(),
            };
            graph.sites.insert_full(control, site).0
        })
    }

    /// The node that a move leads to, unless it cannot run.
    fn take(
        &mut self,
        graph: &mut Graph,
        id: usize,
        at: usize,
    ) -> Result<Option<usize>, Undecided> {
        let node = &graph.nodes[id];
        let before = node.assertion;
        let turn = node.state.turn;
        let letter = node.moves[at].letter;
        let control = self.program.after(graph.control(node.state.site), letter);
        let site = self.site(graph, control);
        if graph.sites[site].is_irrelevant {
            return match graph.sites[site].nodes.first() {
                Some(&known) => Ok(Some(known)),
                None => self.add_unconstrained(graph, site).map(Some),
            };
        }
        let step = (before, self.reduction.ids[letter]);
        let live = &graph.sites[site].live;
        let after = self
            .automaton
            .post(self.solver, step, live, &self.expected[letter])?;
        let Some(after) = after else {
            return Ok(None);
        };
        let mut asleep = Vec::new();
        for sleeper in graph.sleepers(id, at) {
            let question = (before, [letter, sleeper]);
            if self
                .reduction
                .semi_commute(self.program, self.automaton, self.solver, question)?
            {
                asleep.push(sleeper);
            }
        }
        asleep.sort_unstable();
        let covers = |weak: Assumptions, strong: Assumptions| {
            let few = self.automaton.conjuncts(weak.assertion);
            few.is_subset(self.automaton.conjuncts(strong.assertion))
                && weak
                    .asleep
                    .iter()
                    .all(|sleeper| strong.asleep.contains(sleeper))
        };
        let new = Assumptions {
            assertion: after,
            asleep: &asleep,
        };
        let Graph { sites, nodes, .. } = graph;
        let known = |&id: &usize| Assumptions {
            assertion: nodes[id].assertion,
            asleep: &nodes[id].state.asleep,
        };
        let peers = &mut sites[site].nodes;
        if let Some(&cover) = peers.iter().find(|peer| covers(known(peer), new)) {
            return Ok(Some(cover));
        }
        let covered = peers.extract_if(.., |peer| covers(new, known(peer)));
        for old in Vec::from_iter(covered) {
            nodes[old].successor = Some(nodes.len());
        }
        let turn = self.preference.advance(graph.control(site), turn, letter);
        let state = ReductionState { site, turn, asleep };
        self.add(graph, state, after, Some((id, at))).map(Some)
    }

    /// A persistent set, and its letters that are awake.
    fn plan(
        &mut self,
        control: &Control,
        state: &ReductionState,
    ) -> Result<(Rc<[ThreadId]>, Vec<LetterId>), Undecided> {
        let program = self.program;
        let ranking = self.preference.ranking(control, state.turn);
        let is_awake = |letter: &LetterId| !state.asleep.contains(letter);
        let awake = |&place: &_| program.enabled(control, place).filter(is_awake);
        let mut plan = |seed: Option<&_>| {
            let key = (
                control.clone(),
                seed.map(|&place| program.places[place].thread),
            );
            let threads = self
                .reduction
                .persistent(program, self.automaton, self.solver, key)?;
            let places = ranking.iter();
            let places = places.filter(|&&place| threads.contains(&program.places[place].thread));
            let letters = Vec::from_iter(places.flat_map(awake));
            Ok((threads, letters))
        };
        // A thread that every run needs, and that nothing can wake, ends the search here.
        for sleeper in ranking.iter().filter(|place| awake(place).next().is_none()) {
            let (threads, letters) = plan(Some(sleeper))?;
            if letters.is_empty() {
                return Ok((threads, letters));
            }
        }
        plan(ranking.iter().find(|place| awake(place).next().is_some()))
    }

    /// Adds a node that assumes nothing.
    fn add_unconstrained(&mut self, graph: &mut Graph, site: usize) -> Result<usize, Undecided> {
        let state = ReductionState {
            site,
            turn: Turn::default(),
            asleep: Vec::new(),
        };
        let anything = self.automaton.assertion(Predicates::new());
        self.add(graph, state, anything, None)
    }

    fn add(
        &mut self,
        graph: &mut Graph,
        state: ReductionState,
        assertion: Assertion,
        parent: Option<(usize, usize)>,
    ) -> Result<usize, Undecided> {
        let (id, control) = (graph.nodes.len(), graph.control(state.site).clone());
        let (threads, letters) = if graph.sites[state.site].is_irrelevant {
            Default::default()
        } else {
            self.plan(&control, &state)?
        };
        let depth = parent.map_or(0, |(parent, _)| graph.nodes[parent].depth + 1);
        for (position, &letter) in letters.iter().enumerate() {
            let priority = self.priority(&control, letter, depth);
            graph.pending.push(Reverse((priority, id, position)));
        }
        graph.sites[state.site].nodes.push(id);
        graph.nodes.push(Node {
            state,
            assertion,
            parent,
            depth,
            threads,
            moves: letters
                .into_iter()
                .map(|letter| Move {
                    letter,
                    target: None,
                })
                .collect(),
            successor: None,
        });
        Ok(id)
    }

    fn priority(&self, control: &Control, id: LetterId, depth: u32) -> Priority {
        let letter = &self.program.letters[id];
        match letter.effect {
            Effect::Fails => Priority::Failure,
            Effect::Overflows(slot) => Priority::Overflow(
                self.program
                    .slots
                    .iter()
                    .filter(|&&other| other == slot)
                    .count(),
            ),
            Effect::None if control.places().count() == 1 => {
                Priority::Alone(Reverse(self.flow.components[letter.target]))
            }
            _ => {
                let after = self.program.after(control, id);
                let left = after.places().map(|place| self.flow.distances[place]);
                Priority::Length(depth + DISTANCE_WEIGHT * left.sum::<u32>(), Reverse(depth))
            }
        }
    }
}
