//! From a path of the tree, with its loops, to a firing sequence.
//!
//! It walks back from the target with the tokens that are still needed. It repeats a loop until
//! the places that grow in it need no more than they held before, and leaves out useless steps.

use super::Forward;
use crate::evidence::Step;
use crate::reduce::MAX_STEPS;
use scoopc_ir::net::{Count, Flow, Marking, OMEGA, Place};

struct Unrolling<'f> {
    tree: &'f Forward<'f>,
    needed: Marking,
    last_first: Vec<Step>,
    work: usize,
}

impl Forward<'_> {
    /// The steps that cover `goal`, which `node` covers, from last to first. None if they are
    /// too many.
    pub fn unroll(&self, mut node: usize, goal: &Marking) -> Option<Vec<Step>> {
        let mut walk = Unrolling {
            tree: self,
            needed: goal.clone(),
            last_first: Vec::new(),
            work: 0,
        };
        while node != 0 {
            for repeated in self.nodes[node].loops.iter().rev() {
                while repeated
                    .growing
                    .iter()
                    .any(|(place, held)| walk.needed.get(place) > held)
                {
                    let mut inside = node;
                    while inside != repeated.start {
                        inside = walk.step_back(inside)?;
                    }
                }
            }
            node = walk.step_back(node)?;
        }
        Some(walk.last_first)
    }
}

impl Unrolling<'_> {
    /// Undoes the step into a node, and gives the parent.
    fn step_back(&mut self, node: usize) -> Option<usize> {
        let (flows, node) = (self.flows_into(node), &self.tree.nodes[node]);
        for _ in 0..node.repeats {
            let mut before = self.needed.clone();
            self.tree.core.transitions[node.transition].undo(&mut before, &flows);
            self.work += 8 + before.len();
            if before.covers(&self.needed) {
                break;
            }
            self.needed = before;
            self.last_first.push(Step {
                transition: node.transition,
                flows: flows.clone(),
            });
        }
        (self.last_first.len() <= MAX_STEPS && self.work < 1000 * MAX_STEPS).then_some(node.parent)
    }

    /// The flows by which the step into a node brings what is needed.
    fn flows_into(&self, node: usize) -> Vec<Flow> {
        let node = &self.tree.nodes[node];
        let transition = &self.tree.core.transitions[node.transition];
        if transition.transfers.is_empty() {
            return Vec::new();
        }
        let mut left = self.tree.marking(node.parent).clone();
        left.take_all(&transition.pre);
        for flow in node.flows.iter() {
            left.take(flow.from, flow.count);
        }
        let supply = |from: Place, destinations: &[Place], to: Place| -> Count {
            let directed = node.flows.iter().filter(|f| (f.from, f.to) == (from, to));
            let directed = directed.fold(0, |sum: Count, flow| sum.saturating_add(flow.count));
            match left.get(from) {
                OMEGA if destinations.contains(&to) => OMEGA,
                rest if destinations.first() == Some(&to) => directed.saturating_add(rest),
                _ => directed,
            }
        };
        let mut flows = Vec::new();
        for (to, count) in self.needed.iter() {
            let mut lacking = count.saturating_sub(transition.post.get(to));
            let is_source = transition.transfer_from(to).is_some();
            if !is_source {
                lacking = lacking.saturating_sub(left.get(to));
            }
            for transfer in &transition.transfers {
                let from = transfer.source;
                if lacking > 0 && transfer.destinations.contains(&to) {
                    let count = lacking.min(supply(from, &transfer.destinations, to));
                    if count > 0 {
                        flows.push(Flow { from, to, count });
                    }
                    lacking -= count;
                }
            }
            // Inside a loop, the rest comes from earlier turns, and stays where it is.
            if is_source && lacking > 0 {
                let (from, count) = (to, lacking);
                flows.push(Flow { from, to, count });
            }
        }
        flows
    }
}
