//! Forward search with the acceleration of Karp and Miller.
//!
//! Every marking of the tree is a limit of coverable ones. With transfers the tree may be infinite.

mod frontier;
mod plan;
mod unroll;

use crate::evidence::{Cover, Invariant};
use crate::index::{Consumers, Subsets, Supersets};
use crate::reduce::Core;
use crate::work_counter::WorkCounter;
use frontier::Frontier;
use scoopc_ir::net::{Count, Flow, Marking, OMEGA, Place};
use scoopc_search::Limit;
use std::ops::ControlFlow;

/// A transfer with more outcomes than this is explored only in part.
const MAX_CHOICES: usize = 2048;
/// Acceleration looks back this many steps.
const MAX_LOOP: usize = 2048;

/// The path from `start` to a node can be repeated, and each turn adds to some places.
struct Loop {
    start: usize,
    /// Those places, with what they held before the loop made them unbounded.
    growing: Marking,
}

struct Node {
    /// The root is node 0, and its own parent.
    parent: usize,
    transition: usize,
    flows: Box<[Flow]>,
    /// How often the transition fires. More than once only if it has no transfers.
    repeats: Count,
    /// The fewest tokens of any marking on its path.
    fewest_tokens: u64,
    loops: Box<[Loop]>,
    /// A bit for each marked place, modulo 128.
    signature: u128,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Open,
    Expanded,
    /// Another node covers it.
    Dominated,
}

pub struct Forward<'c> {
    core: &'c Core,
    consumers: Consumers,
    targets: Subsets,
    nodes: Vec<Node>,
    markings: Supersets,
    frontier: Frontier,
    /// Whether some successor has been left out.
    is_partial: bool,
    hit: Option<(usize, usize)>,
    work: u64,
}

fn signature(marking: &Marking) -> u128 {
    marking
        .places()
        .fold(0, |bits, place| bits | 1 << (place.0 % 128))
}

impl<'c> Forward<'c> {
    pub fn new(core: &'c Core) -> Forward<'c> {
        let mut targets = Subsets::default();
        for (id, target) in core.targets.iter().enumerate() {
            targets.insert(target, id);
        }
        let mut forward = Forward {
            core,
            consumers: Consumers::new(&core.transitions),
            targets,
            nodes: Vec::new(),
            markings: Supersets::default(),
            frontier: Frontier::new(core),
            is_partial: false,
            hit: None,
            work: 0,
        };
        forward.add(core.initial.clone(), 0, (0, 0), &[]);
        forward
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// A node that covers a target, and that target.
    pub fn hit(&self) -> Option<(usize, usize)> {
        self.hit
    }

    pub fn covering(&self, marking: &Marking) -> Option<usize> {
        self.markings.above(marking, |_| true)
    }

    /// The work done since the last call.
    pub fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.work) + self.markings.work.take() + self.targets.work.take()
    }

    fn marking(&self, node: usize) -> &Marking {
        &self.markings.markings()[node]
    }

    /// Gives an invariant once the tree is complete. It stops early at a [hit](Self::hit).
    pub fn take_turn(
        &mut self,
        work_counter: &mut WorkCounter,
    ) -> Result<Option<Invariant>, Limit> {
        while !work_counter.is_turn_over() && self.hit.is_none() {
            let Some(node) = self.frontier.pop() else {
                return Ok((!self.is_partial).then(|| self.invariant()));
            };
            if self.nodes[node].state != State::Open {
                continue;
            }
            match self
                .markings
                .above(self.marking(node), |other| other > node)
            {
                Some(_) => self.nodes[node].state = State::Dominated,
                None => self.expand(node, work_counter)?,
            }
            work_counter.spend(20 + self.take_work())?;
        }
        Ok(None)
    }

    fn invariant(&self) -> Invariant {
        let is_maximal = |&node: &usize| {
            self.nodes[node].state == State::Expanded
                && self.covering(self.marking(node)) == Some(node)
        };
        let maximal = (0..self.nodes.len()).filter(is_maximal);
        Invariant {
            cover: Some(Cover {
                tracked: (0..self.core.place_count).map(Place::new).collect(),
                markings: maximal.map(|node| self.marking(node).clone()).collect(),
            }),
            ..Invariant::default()
        }
    }

    fn expand(&mut self, mut node: usize, work_counter: &mut WorkCounter) -> Result<(), Limit> {
        self.nodes[node].state = State::Expanded;
        let mut marking = self.marking(node).clone();
        let candidates: Vec<usize> = self.consumers.candidates(&marking).collect();
        self.work += 5 * candidates.len() as u64 + 2 * marking.len() as u64;
        for index in candidates {
            let transition = &self.core.transitions[index];
            if !marking.covers(&transition.pre)
                || transition.gains().all(|place| marking.get(place) == OMEGA)
            {
                continue;
            }
            let (mut choices, mut greater) = (0, None);
            let visited = transition.for_each_choice(&marking, |flows| {
                let child = self.extend(node, index, flows);
                greater = greater.or(child.filter(|&child| self.marking(child).covers(&marking)));
                choices += 1;
                if choices < MAX_CHOICES {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            });
            if visited.is_break() {
                scoopc_ir::cap_reached(
                    MAX_CHOICES,
                    "outcomes of one transfer in the forward search",
                );
                self.is_partial = true;
            }
            work_counter.spend(self.take_work())?;
            if self.hit.is_some() {
                break;
            }
            // Going on from a child that covers its parent gathers all gains in one pass.
            if let Some(child) = greater {
                self.nodes[node].state = State::Dominated;
                (node, marking) = (child, self.marking(child).clone());
            }
        }
        Ok(())
    }

    /// Fires an enabled transition, and gives the new node unless an old one covers it.
    pub fn extend(&mut self, parent: usize, transition: usize, flows: &[Flow]) -> Option<usize> {
        let fired = &self.core.transitions[transition];
        let marking = fired.successor(self.marking(parent), flows);
        self.work += 20 + marking.len() as u64;
        if self.covering(&marking).is_some() {
            return None;
        }
        Some(self.add(marking, parent, (transition, 1), flows))
    }

    fn add(
        &mut self,
        mut marking: Marking,
        parent: usize,
        (transition, repeats): (usize, Count),
        flows: &[Flow],
    ) -> usize {
        let node = self.nodes.len();
        let loops = match node {
            0 => Vec::new(),
            _ => self.accelerate(&mut marking, parent, transition),
        };
        let before = self.markings.markings().get(parent);
        self.work += self.frontier.push(node, &marking, before);
        let fewest_before = self.nodes.get(parent).map_or(u64::MAX, |p| p.fewest_tokens);
        let covered = self.targets.below(&marking, |_| true);
        self.hit = self.hit.or(covered.map(|target| (node, target)));
        self.nodes.push(Node {
            parent,
            transition,
            flows: flows.into(),
            repeats,
            fewest_tokens: fewest_before.min(marking.total()),
            loops: loops.into(),
            signature: signature(&marking),
            state: State::Open,
        });
        self.markings.push(marking)
    }

    /// Makes the places unbounded that a loop from an ancestor adds to.
    ///
    /// A loop with transfers adds only to places whose tokens they may leave alone. It must also
    /// be free of inner loops, since a transfer could undo what those have gathered.
    fn accelerate(&mut self, marking: &mut Marking, parent: usize, transition: usize) -> Vec<Loop> {
        let (mut loops, mut with_transfers) = (Vec::new(), Vec::new());
        let mut start = parent;
        let mut fired = transition;
        let mut has_inner_loops = false;
        let (missing, tokens) = (!signature(marking), marking.total());
        for _ in 0..MAX_LOOP {
            self.work += 2;
            let step = &self.core.transitions[fired];
            if !step.transfers.is_empty() {
                with_transfers.push(step);
            }
            if !with_transfers.is_empty() && (has_inner_loops || !loops.is_empty()) {
                break;
            }
            let (node, earlier) = (&self.nodes[start], &self.markings.markings()[start]);
            if node.fewest_tokens >= tokens {
                break;
            }
            if node.signature & missing == 0 {
                self.work += earlier.len() as u64;
                if marking.covers(earlier) {
                    let survives = |place: Place| {
                        let mut transfers = with_transfers.iter();
                        transfers.all(|t| t.transfer_from(place).is_none_or(|t| t.lets_stay()))
                    };
                    let growing: Marking = marking
                        .iter()
                        .filter(|&(p, n)| n != OMEGA && n > earlier.get(p) && survives(p))
                        .collect();
                    for p in growing.places() {
                        marking.set(p, OMEGA);
                    }
                    if !growing.is_empty() {
                        loops.push(Loop { start, growing });
                    }
                }
            }
            if start == 0 {
                break;
            }
            has_inner_loops |= !node.loops.is_empty();
            (start, fired) = (node.parent, node.transition);
        }
        loops
    }
}
