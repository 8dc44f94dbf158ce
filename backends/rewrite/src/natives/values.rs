//! Arguments as values that can be compared and kept.

use super::Call;
use crate::graph::{Header, NodeId, Port};
use crate::symbols::{Datum, Functor};
use smallvec::SmallVec;

/// Equal just for isomorphic arguments.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    Small(i32),
    Membrane(u32),
    /// A bag with one molecule, in which a holder has the argument's link.
    Term(u32),
}

/// An argument that is ready to be taken.
pub enum Ready {
    Small(i32),
    Membrane(NodeId, u32),
    Term(Vec<NodeId>),
}

impl Call<'_, '_> {
    /// The bag of a membrane that no other link leaves.
    pub(super) fn bag(&mut self, index: u32) -> Option<u32> {
        let (membrane, plus) = (self.membrane(index)?, self.far(index).node);
        let graph = &self.matcher.graph;
        let children: SmallVec<[NodeId; 8]> =
            graph.children(membrane).filter(|&n| n != plus).collect();
        self.matcher
            .store(membrane, graph.membrane(membrane).header, &children)
    }

    pub(super) fn ready(&mut self, index: u32) -> Option<Ready> {
        if let Some(small) = self.int(index).and_then(|int| int.try_into().ok()) {
            return Some(Ready::Small(small));
        }
        match self.membrane(index).zip(self.bag(index)) {
            Some((membrane, bag)) => Some(Ready::Membrane(membrane, bag)),
            None => self.term(index).map(Ready::Term),
        }
    }

    /// The atoms and membranes that an argument leads to, if they lead nowhere else and none is a
    /// call.
    pub(super) fn term(&mut self, index: u32) -> Option<Vec<NodeId>> {
        let (own, mut ends) = (self.atom.port(index), vec![self.far(index)]);
        let graph = &mut *self.matcher.graph;
        let symbols = &self.matcher.world.symbols;
        let (mut tops, mut inside) = (Vec::new(), Vec::new());
        while let Some(end) = ends.pop() {
            let top = graph.child_towards(end.node, self.home)?;
            if symbols.signature(graph[top].functor).is_qualified {
                return None;
            }
            if graph.position(top, &tops).is_none() {
                graph.enlist(top, &mut tops);
                inside.clear();
                inside.push(top);
                graph.add_descendants(&mut inside, 0);
                let fars = inside.iter().flat_map(|&node| graph.neighbours(node));
                ends.extend(fars.filter(|&&far| far != own));
            }
        }
        Some(tops)
    }

    /// Removes the argument.
    pub(super) fn take(&mut self, index: u32, ready: Ready) -> Value {
        match ready {
            Ready::Small(small) => {
                self.consume(index);
                Value::Small(small)
            }
            Ready::Membrane(membrane, bag) => {
                self.matcher.graph.discard(membrane);
                Value::Membrane(bag)
            }
            Ready::Term(mut nodes) => {
                let holder = self.make(Functor::HOLDER.into());
                self.give(index, holder);
                nodes.push(holder.node);
                let bag = self.matcher.store(self.home, Header::default(), &nodes);
                for node in nodes {
                    self.matcher.graph.discard(node);
                }
                Value::Term(bag.expect("no link leaves a term that is ready"))
            }
        }
    }

    /// Makes the value anew, and gives its free link.
    pub(super) fn restore(&mut self, value: Value) -> Port {
        match value {
            Value::Small(small) => self.make(Datum::int(small)),
            Value::Membrane(bag) => {
                let membrane = self.matcher.restore(bag, self.home);
                self.matcher
                    .graph
                    .add(membrane, Functor::PLUS.into(), 1)
                    .port(0)
            }
            Value::Term(bag) => {
                self.matcher.unpack(bag, self.home);
                let graph = &mut *self.matcher.graph;
                let holder = graph
                    .first(self.home, Functor::HOLDER)
                    .expect("a term has its holder");
                graph.remove(holder);
                graph.far(holder.port(0))
            }
        }
    }
}
