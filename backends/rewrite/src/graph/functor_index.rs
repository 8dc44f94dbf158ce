//! The index of a membrane's nodes by functor. A [transaction](super::undo) leaves it as it was.

use super::{Graph, Node, NodeId};
use crate::symbols::Functor;

impl Graph {
    #[inline]
    pub(super) fn add_to_index(&mut self, id: NodeId) {
        let Node {
            functor, parent, ..
        } = self[id];
        let membrane = self.membrane_mut(parent);
        membrane.size += 1;
        let (previous, next) = match membrane.by_functor.iter().find(|&&(own, _)| own == functor) {
            Some(&(_, first)) => (self[first].previous, first),
            None => {
                membrane.by_functor.push((functor, id));
                (id, id)
            }
        };
        (self.nodes[previous].next, self.nodes[next].previous) = (id, id);
        (self.nodes[id].previous, self.nodes[id].next) = (previous, next);
    }

    #[inline]
    pub(super) fn remove_from_index(&mut self, id: NodeId) {
        let Node {
            previous,
            next,
            parent,
            ..
        } = self[id];
        (self.nodes[previous].next, self.nodes[next].previous) = (next, previous);
        let membrane = self.membrane_mut(parent);
        membrane.size -= 1;
        match membrane
            .by_functor
            .iter()
            .position(|&(_, first)| first == id)
        {
            Some(index) if next == id => drop(membrane.by_functor.swap_remove(index)),
            Some(index) => membrane.by_functor[index].1 = next,
            None => {}
        }
    }

    /// The oldest node with this functor.
    #[inline]
    pub fn first(&self, membrane: NodeId, functor: Functor) -> Option<NodeId> {
        let mut by_functor = self.membrane(membrane).by_functor.iter();
        by_functor
            .find(|&&(own, _)| own == functor)
            .map(|&(_, first)| first)
    }

    /// The next node with the same functor, in the ring that starts with `first`.
    #[inline]
    pub fn after(&self, node: NodeId, first: NodeId) -> Option<NodeId> {
        Some(self[node].next).filter(|&next| next != first)
    }

    fn ring(&self, first: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        std::iter::successors(Some(first), move |&node| self.after(node, first))
    }

    pub fn with_functor(
        &self,
        membrane: NodeId,
        functor: Functor,
    ) -> impl Iterator<Item = NodeId> + '_ {
        self.first(membrane, functor)
            .into_iter()
            .flat_map(|first| self.ring(first))
    }

    /// In a transaction, without the nodes that it has brought there.
    pub fn children(&self, membrane: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        let all = self
            .membrane(membrane)
            .by_functor
            .iter()
            .flat_map(|&(_, first)| self.ring(first));
        all.filter(move |&id| self[id].parent == membrane && self[id].functor != Functor::GONE)
    }

    /// The [bits](Functor::bit) of its children.
    #[inline]
    pub fn functor_bits(&self, membrane: NodeId) -> u128 {
        self.functors(membrane)
            .fold(0, |bits, functor| bits | functor.bit())
    }

    pub fn functors(&self, membrane: NodeId) -> impl Iterator<Item = Functor> + Clone {
        self.membrane(membrane)
            .by_functor
            .iter()
            .map(|&(functor, _)| functor)
    }

    /// The membrane and those inside it, each before its children.
    pub fn membranes_from(&self, top: NodeId, out: &mut Vec<NodeId>) {
        let mut next = out.len();
        out.push(top);
        while let Some(&membrane) = out.get(next) {
            out.extend(self.with_functor(membrane, Functor::MEMBRANE));
            next += 1;
        }
    }
}
