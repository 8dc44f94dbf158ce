//! The index of a membrane's nodes by functor. A [trial](super::trial) leaves it as it was.

use super::{Graph, Node, NodeId};
use crate::symbols::Functor;

impl Graph {
    #[inline]
    pub(super) fn shelve(&mut self, id: NodeId) {
        let Node {
            functor, parent, ..
        } = self[id];
        let membrane = self.membrane_mut(parent);
        membrane.size += 1;
        let (previous, next) = match membrane.shelves.iter().find(|shelf| shelf.0 == functor) {
            Some(&(_, first)) => (self[first].previous, first),
            None => {
                membrane.shelves.push((functor, id));
                (id, id)
            }
        };
        (self.nodes[previous].next, self.nodes[next].previous) = (id, id);
        (self.nodes[id].previous, self.nodes[id].next) = (previous, next);
    }

    #[inline]
    pub(super) fn unshelve(&mut self, id: NodeId) {
        let Node {
            previous,
            next,
            parent,
            ..
        } = self[id];
        (self.nodes[previous].next, self.nodes[next].previous) = (next, previous);
        let membrane = self.membrane_mut(parent);
        membrane.size -= 1;
        match membrane.shelves.iter().position(|shelf| shelf.1 == id) {
            Some(index) if next == id => drop(membrane.shelves.swap_remove(index)),
            Some(index) => membrane.shelves[index].1 = next,
            None => {}
        }
    }

    /// The oldest node with this functor.
    #[inline]
    pub fn first(&self, membrane: NodeId, functor: Functor) -> Option<NodeId> {
        let mut shelves = self.membrane(membrane).shelves.iter();
        shelves
            .find(|shelf| shelf.0 == functor)
            .map(|shelf| shelf.1)
    }

    /// The next one on the shelf that starts with `first`.
    #[inline]
    pub fn after(&self, node: NodeId, first: NodeId) -> Option<NodeId> {
        Some(self[node].next).filter(|&next| next != first)
    }

    fn ring(&self, first: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        std::iter::successors(Some(first), move |&node| self.after(node, first))
    }

    pub fn shelf(&self, membrane: NodeId, functor: Functor) -> impl Iterator<Item = NodeId> + '_ {
        (self.first(membrane, functor).into_iter()).flat_map(|first| self.ring(first))
    }

    /// In a trial, without the nodes that it has brought there.
    pub fn children(&self, membrane: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        let all = (self.membrane(membrane).shelves.iter()).flat_map(|shelf| self.ring(shelf.1));
        all.filter(move |&id| self[id].parent == membrane && self[id].functor != Functor::GONE)
    }

    /// The [bits](Functor::bit) of its children.
    #[inline]
    pub fn functor_bits(&self, membrane: NodeId) -> u128 {
        self.functors(membrane)
            .fold(0, |bits, functor| bits | functor.bit())
    }

    pub fn functors(&self, membrane: NodeId) -> impl Iterator<Item = Functor> + Clone {
        self.membrane(membrane).shelves.iter().map(|shelf| shelf.0)
    }

    /// The membrane and those inside it, each before its children.
    pub fn membranes_from(&self, top: NodeId, out: &mut Vec<NodeId>) {
        let mut next = out.len();
        out.push(top);
        while let Some(&membrane) = out.get(next) {
            out.extend(self.shelf(membrane, Functor::MEMBRANE));
            next += 1;
        }
    }
}
