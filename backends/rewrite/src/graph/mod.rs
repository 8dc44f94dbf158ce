//! The graph that rules rewrite in place. Links join ports directly, across membranes too.

mod functor_index;
mod hyperlinks;
mod parts;
mod undo;

use crate::rule_table::RulesId;
use crate::symbols::{Datum, Functor};
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use hyperlinks::Hyperlink;
use std::ops::Index;
use undo::UndoLog;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(u32);
entity_impl!(NodeId, "node");

impl NodeId {
    pub const ROOT: NodeId = NodeId(0);
    pub const NONE: NodeId = NodeId(u32::MAX);

    #[inline]
    pub fn port(self, index: u32) -> Port {
        Port { node: self, index }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Port {
    pub node: NodeId,
    pub index: u32,
}

/// An atom or a membrane.
#[derive(Clone, Copy)]
pub struct Node {
    /// For a membrane or a hyperlink, its number among those.
    pub value: i64,
    pub functor: Functor,
    pub parent: NodeId,
    /// The ring of the nodes with this functor and parent.
    previous: NodeId,
    next: NodeId,
    first_port: u32,
    pub arity: u16,
    /// It is part of the match that is being made.
    pub is_taken: bool,
}

/// What a membrane is, apart from its nodes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Header {
    pub name: u32,
    pub rules: RulesId,
}

#[derive(Clone, Default)]
pub struct Membrane {
    pub header: Header,
    /// The first node of each functor.
    by_functor: Vec<(Functor, NodeId)>,
    pub size: u32,
    /// A rule may apply in it or below it.
    pub is_active: bool,
}

#[derive(Clone, Default)]
pub struct Graph {
    nodes: PrimaryMap<NodeId, Node>,
    links: Vec<Port>,
    /// Those past the count keep their memory for reuse.
    membranes: Vec<Membrane>,
    membrane_count: usize,
    hyperlinks: Vec<Hyperlink>,
    /// Removed membranes, then removed atoms by arity.
    vacancies: Vec<Vec<NodeId>>,
    undo_log: UndoLog,
    /// The position of each node in the list that was last numbered.
    positions: Vec<u32>,
    pub may_have_packs: bool,
}

impl Index<NodeId> for Graph {
    type Output = Node;

    #[inline]
    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node]
    }
}

impl Node {
    fn vacancy_class(functor: Functor, arity: u32) -> usize {
        arity as usize + usize::from(functor != Functor::MEMBRANE)
    }
}

impl Graph {
    /// Leaves only an empty root.
    pub fn reset(&mut self) {
        self.nodes.clear();
        self.links.clear();
        self.hyperlinks.clear();
        self.vacancies.clear();
        (self.membrane_count, self.may_have_packs) = (0, false);
        self.add_membrane(NodeId::NONE, Header::default());
    }

    /// Above every node's number.
    pub fn capacity(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub fn membrane(&self, node: NodeId) -> &Membrane {
        &self.membranes[self[node].value as usize]
    }

    #[inline]
    fn membrane_mut(&mut self, node: NodeId) -> &mut Membrane {
        &mut self.membranes[self.nodes[node].value as usize]
    }

    /// Equal for the members of one hyperlink.
    #[inline]
    pub fn datum(&self, node: NodeId) -> Datum {
        let Node { functor, value, .. } = self[node];
        match functor {
            Functor::HYPERLINK => Datum::new(functor, self.representative(value as u32)),
            _ => Datum { functor, value },
        }
    }

    /// The other end of the link.
    #[inline]
    pub fn far(&self, port: Port) -> Port {
        self.links[(self[port.node].first_port + port.index) as usize]
    }

    /// The other ends of all its links.
    #[inline]
    pub fn neighbours(&self, node: NodeId) -> &[Port] {
        &self.links[self[node].first_port as usize..][..self[node].arity.into()]
    }

    #[inline]
    pub fn set_taken(&mut self, node: NodeId, is_taken: bool) {
        self.nodes[node].is_taken = is_taken;
    }

    pub fn set_active(&mut self, membrane: NodeId, is_active: bool) {
        self.membrane_mut(membrane).is_active = is_active;
    }

    /// Its links lead to [`NodeId::NONE`].
    #[inline]
    pub fn add(&mut self, parent: NodeId, datum: Datum, arity: u32) -> NodeId {
        let Datum { functor, value } = datum;
        let vacancies = self.vacancies.get_mut(Node::vacancy_class(functor, arity));
        let id = match vacancies
            .filter(|_| !self.undo_log.is_on)
            .and_then(Vec::pop)
        {
            Some(id) => {
                let node = &mut self.nodes[id];
                node.functor = functor;
                node.parent = parent;
                node.is_taken = false;
                if functor != Functor::MEMBRANE {
                    node.value = value;
                }
                self.links[node.first_port as usize..][..arity as usize].fill(NodeId::NONE.port(0));
                id
            }
            None => {
                let first_port = self.links.len() as u32;
                self.links.extend((0..arity).map(|_| NodeId::NONE.port(0)));
                self.nodes.push(Node {
                    value,
                    functor,
                    parent,
                    previous: NodeId::NONE,
                    next: NodeId::NONE,
                    first_port,
                    arity: arity as u16,
                    is_taken: false,
                })
            }
        };
        if functor == Functor::HYPERLINK {
            self.count_member(value as u32, 1);
        }
        self.may_have_packs |= functor == Functor::PACK;
        if !self.undo_log.is_on && parent != NodeId::NONE {
            self.add_to_index(id);
        }
        id
    }

    pub fn add_membrane(&mut self, parent: NodeId, header: Header) -> NodeId {
        let id = self.add(
            parent,
            Datum::new(Functor::MEMBRANE, self.membrane_count as u32),
            0,
        );
        if self[id].value == self.membrane_count as i64 {
            self.membrane_count += 1;
            if self.membranes.len() < self.membrane_count {
                self.membranes.push(Membrane::default());
            }
        }
        let membrane = self.membrane_mut(id);
        membrane.by_functor.clear();
        membrane.header = header;
        membrane.size = 0;
        membrane.is_active = false;
        id
    }

    /// A membrane must be empty by now.
    #[inline]
    pub fn remove(&mut self, id: NodeId) {
        let Node { functor, arity, .. } = self[id];
        if functor == Functor::HYPERLINK {
            self.count_member(self[id].value as u32, -1);
        }
        if self.undo_log.is_on {
            self.touch(id);
        } else {
            self.remove_from_index(id);
            let class = Node::vacancy_class(functor, arity.into());
            if self.vacancies.len() <= class {
                self.vacancies.resize(class + 1, Vec::new());
            }
            self.vacancies[class].push(id);
        }
        self.nodes[id].functor = Functor::GONE;
    }

    #[inline]
    pub fn relocate(&mut self, id: NodeId, parent: NodeId) {
        if self[id].parent == parent {
            return;
        }
        if self.undo_log.is_on {
            self.touch(id);
            self.nodes[id].parent = parent;
        } else {
            self.remove_from_index(id);
            self.nodes[id].parent = parent;
            self.add_to_index(id);
        }
    }

    #[inline]
    pub fn connect(&mut self, a: Port, b: Port) {
        for (port, far) in [(a, b), (b, a)] {
            let link = &mut self.links[(self.nodes[port.node].first_port + port.index) as usize];
            if self.undo_log.is_on && *link != far {
                self.undo_log.links.push((port, *link));
            }
            *link = far;
        }
    }

    #[inline]
    pub fn set_header(&mut self, membrane: NodeId, header: Header) {
        let old = std::mem::replace(&mut self.membrane_mut(membrane).header, header);
        if self.undo_log.is_on && old != header {
            self.undo_log.headers.push((membrane, old));
        }
    }

    /// The node and the membranes around it, outwards.
    #[inline]
    pub fn outwards(&self, node: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        let parent = |&node: &NodeId| Some(self[node].parent).filter(|&p| p != NodeId::NONE);
        std::iter::successors(Some(node), parent)
    }

    /// The child of the membrane that is the node or holds it.
    #[inline]
    pub fn child_towards(&self, node: NodeId, membrane: NodeId) -> Option<NodeId> {
        self.outwards(node).find(|&n| self[n].parent == membrane)
    }

    /// Records the node's position, for [`Graph::position`].
    pub fn enlist(&mut self, node: NodeId, list: &mut Vec<NodeId>) {
        if self.positions.len() <= node.index() {
            self.positions.resize(self.capacity(), 0);
        }
        self.positions[node.index()] = list.len() as u32;
        list.push(node);
    }

    /// Where the node is in the list that nodes were last [enlisted](Graph::enlist) in.
    pub fn position(&self, node: NodeId, list: &[NodeId]) -> Option<usize> {
        let position = *self.positions.get(node.index())? as usize;
        (list.get(position) == Some(&node)).then_some(position)
    }
}
