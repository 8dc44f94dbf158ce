//! Finds a stored marking that a given one covers: a trie over the entries of markings.

use scoopc_ir::net::{Count, Marking, Place};
use smallvec::SmallVec;
use std::cell::Cell;

#[derive(Default)]
struct Node {
    /// In ascending order.
    children: SmallVec<[(Place, Count, u32); 1]>,
    id: Option<u32>,
}

pub struct Subsets {
    nodes: Vec<Node>,
    pub work: Cell<u64>,
}

impl Default for Subsets {
    fn default() -> Subsets {
        Subsets {
            nodes: vec![Node::default()],
            work: Cell::new(0),
        }
    }
}

impl Subsets {
    /// Replaces an equal marking.
    pub fn insert(&mut self, marking: &Marking, id: usize) {
        let mut node = 0;
        for (place, count) in marking.iter() {
            let fresh = self.nodes.len();
            let children = &mut self.nodes[node].children;
            node = match children.binary_search_by_key(&(place, count), |c| (c.0, c.1)) {
                Ok(index) => children[index].2 as usize,
                Err(index) => {
                    children.insert(index, (place, count, fresh as u32));
                    self.nodes.push(Node::default());
                    fresh
                }
            };
        }
        self.nodes[node].id = Some(id as u32);
    }

    pub fn below(&self, marking: &Marking, accepts: impl Fn(usize) -> bool) -> Option<usize> {
        let entries = marking.entries();
        let mut pending: SmallVec<[(u32, u32); 32]> = smallvec::smallvec![(0, 0)];
        while let Some((node, start)) = pending.pop() {
            let node = &self.nodes[node as usize];
            if let Some(id) = node.id.map(|id| id as usize).filter(|&id| accepts(id)) {
                return Some(id);
            }
            let (mut children, mut next) = (&node.children[..], start as usize);
            let mut work = 3;
            while let (Some(child), Some(&(place, count))) = (children.first(), entries.get(next)) {
                work += 2;
                if child.0 < place {
                    children = &children[children.partition_point(|c| c.0 < place)..];
                } else if child.0 == place && child.1 <= count {
                    pending.push((child.2, next as u32 + 1));
                    children = &children[1..];
                } else {
                    next += 1;
                }
            }
            self.work.update(|sum| sum + work);
        }
        None
    }
}
