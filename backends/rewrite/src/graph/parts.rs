//! Operations on many nodes at once.

use super::{Graph, NodeId, Port};
use crate::symbols::Functor;

impl Graph {
    /// Appends all that is inside the membranes of the list from `start` on, each node after its
    /// parent.
    pub fn add_descendants(&self, list: &mut Vec<NodeId>, start: usize) {
        let mut next = start;
        while let Some(&node) = list.get(next) {
            if self[node].functor == Functor::MEMBRANE {
                list.extend(self.children(node));
            }
            next += 1;
        }
    }

    /// The nodes with all that is inside them, numbered for [`Graph::position`].
    pub fn closure(&mut self, nodes: &[NodeId]) -> Vec<NodeId> {
        let mut all = nodes.to_vec();
        self.add_descendants(&mut all, 0);
        let mut numbered = Vec::with_capacity(all.len());
        for &node in all.iter() {
            self.enlist(node, &mut numbered);
        }
        numbered
    }

    /// The ports of a [closure](Graph::closure) whose links leave it.
    pub fn boundary(&self, all: &[NodeId]) -> Vec<Port> {
        let ports = |&node: &NodeId| (0..self[node].arity).map(move |i| node.port(i.into()));
        let leaves = |&port: &Port| self.position(self.far(port).node, all).is_none();
        all.iter().flat_map(ports).filter(leaves).collect()
    }

    /// Copies a [closure](Graph::closure) into a membrane, without the links that leave it. The
    /// copies are in the same order.
    pub fn copy(&mut self, all: &[NodeId], into: NodeId) -> Vec<NodeId> {
        let mut copies: Vec<NodeId> = Vec::with_capacity(all.len());
        for &node in all {
            let parent = self
                .position(self[node].parent, all)
                .map_or(into, |at| copies[at]);
            if self[node].functor == Functor::HYPERLINK {
                self.touch(node);
            }
            copies.push(match self[node].functor {
                Functor::MEMBRANE => self.add_membrane(parent, self.membrane(node).header),
                _ => self.add(parent, self.datum(node), self[node].arity.into()),
            });
        }
        for (&node, &copy) in all.iter().zip(&copies) {
            for index in 0..self[node].arity.into() {
                let far = self.far(node.port(index));
                if let Some(at) = self.position(far.node, all) {
                    self.connect(copy.port(index), copies[at].port(far.index));
                }
            }
        }
        copies
    }

    /// Removes a node and all that is inside it.
    pub fn discard(&mut self, node: NodeId) {
        if self[node].functor != Functor::MEMBRANE {
            return self.remove(node);
        }
        let mut all = vec![node];
        self.add_descendants(&mut all, 0);
        for &node in all.iter().rev() {
            self.remove(node);
        }
    }

    /// Describes the atoms of a ground term, which have just been enlisted from `roots[0]` on,
    /// so that equal terms have equal descriptions. The roots are the ports outside it.
    pub fn describe_ground(&self, atoms: &[NodeId], roots: &[Port], out: &mut Vec<i64>) {
        let end = |far: Port| match roots.iter().position(|&root| root == far) {
            Some(root) => -1 - root as i64,
            None => {
                (self.position(far.node, atoms).unwrap_or(0) as i64) << 16 | i64::from(far.index)
            }
        };
        out.extend(roots.iter().map(|&root| end(self.far(root))));
        for &atom in atoms {
            let datum = self.datum(atom);
            out.extend([datum.functor.0.into(), datum.value]);
            out.extend(self.neighbours(atom).iter().map(|&far| end(far)));
        }
    }
}
