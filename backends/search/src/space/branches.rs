//! The edges of the decision trees: from a node and an answer to the next node.

use super::Node;
use hashbrown::HashMap;

/// A node's children are an array once it has one for every this many answers.
const SPARSENESS: usize = 4;

#[derive(Default)]
struct Children {
    /// By answer. The children of higher answers are scattered.
    dense: Box<[Node]>,
    count: u32,
}

#[derive(Default)]
pub(super) struct Branches {
    nodes: Vec<Children>,
    scattered: HashMap<(u32, u32), Node>,
}

impl Branches {
    pub fn node_count(&self) -> u32 {
        self.nodes.len() as u32
    }

    #[inline(always)]
    pub fn get(&self, (id, answer): (u32, u32)) -> Node {
        match self.nodes[id as usize].dense.get(answer as usize) {
            Some(&node) => node,
            None => self
                .scattered
                .get(&(id, answer))
                .copied()
                .unwrap_or_default(),
        }
    }

    /// `id` is that of a node, or the next one.
    pub fn entry(&mut self, (id, answer): (u32, u32)) -> &mut Node {
        self.nodes
            .resize_with(self.nodes.len().max(id as usize + 1), Children::default);
        let is_new = matches!(self.get((id, answer)), Node::Unknown);
        let Children { dense, count } = &mut self.nodes[id as usize];
        *count += u32::from(is_new);
        let length = (answer as usize + 1).next_power_of_two();
        if length > dense.len() && *count > 2 && length <= *count as usize * SPARSENESS {
            let moved = (dense.len()..length).map(|answer| {
                self.scattered
                    .remove(&(id, answer as u32))
                    .unwrap_or_default()
            });
            *dense = dense.iter().copied().chain(moved).collect();
        }
        match dense.get_mut(answer as usize) {
            Some(node) => node,
            None => self.scattered.entry((id, answer)).or_default(),
        }
    }
}
