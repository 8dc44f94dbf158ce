//! Finds a stored marking that a given one covers: a trie over the entries of markings.

use scoopc_ir::net::{Count, Marking, Place};
use smallvec::SmallVec;
use std::cell::Cell;

/// An entry of a marking, and the node for the entries after it.
struct Child {
    place: Place,
    count: Count,
    node: u32,
}

#[derive(Default)]
struct Node {
    /// In ascending order.
    children: SmallVec<[Child; 1]>,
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
            node = match children
                .binary_search_by_key(&(place, count), |child| (child.place, child.count))
            {
                Ok(index) => children[index].node as usize,
                Err(index) => {
                    let node = fresh as u32;
                    children.insert(index, Child { place, count, node });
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
                if child.place < place {
                    children = &children[children.partition_point(|other| other.place < place)..];
                } else if child.place == place && child.count <= count {
                    pending.push((child.node, next as u32 + 1));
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
