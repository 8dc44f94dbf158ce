//! Turns a match into the rule's body.

use super::Matcher;
use crate::graph::{Header, NodeId, Port};
use crate::rule::{Action, Body, End, Extent, HOME, Near, NewMembrane, Origin, Rule, Transfer};
use crate::rule_table::RulesId;
use crate::symbols::Functor;
use smallvec::SmallVec;

/// No copy of a smaller graph matters to the limit of memory.
const LARGE_GRAPH: usize = 4_096;
/// A node with its links, and the room to name it.
const NODE_BYTES: usize = 128;

/// Where a link leads that the body takes over from the match.
#[derive(Clone, Copy)]
pub enum Socket {
    Port(Port),
    /// Straight back into the match, at another socket.
    Through(usize),
}

impl Matcher<'_> {
    /// Returns false, and changes nothing, if a native atom is not ready or memory is short.
    #[inline]
    pub fn fire(&mut self, rule: &Rule) -> bool {
        match &rule.action {
            Action::Body(body) if self.lacks_room(body) => return false,
            Action::Body(body) => self.build(body),
            Action::Native(native) => return self.call(*native, self.node(HOME + 1)),
        }
        true
    }

    /// One step that copies can multiply the graph.
    #[inline]
    fn lacks_room(&mut self, body: &Body) -> bool {
        if self.graph.capacity() < LARGE_GRAPH {
            return false;
        }
        let copied = |transfer: &Transfer| {
            let mut nodes = Vec::new();
            self.list(transfer, &mut nodes);
            self.graph.add_descendants(&mut nodes, 0);
            nodes.len() * transfer.uses.len()
        };
        let copying = body
            .transfers
            .iter()
            .filter(|transfer| transfer.uses.len() > 1);
        let nodes: usize = copying.map(copied).sum();
        self.world.watch.lacks_memory(nodes * NODE_BYTES)
    }

    fn build(&mut self, body: &Body) {
        self.registers.sockets.clear();
        self.registers
            .sockets
            .resize(body.partners.len(), Socket::Through(0));
        self.plug(&body.free, 0, |port| port);
        for &(register, attribute) in &body.hyperlinks {
            let attribute = attribute.map_or(Functor::GONE, |a| self.datum(a).functor);
            let slot = &mut self.registers.slots[register];
            slot.port.node = NodeId::NONE;
            slot.datum = self.graph.add_hyperlink(attribute);
        }
        // Contexts are listed before anything comes into their membranes.
        let mut nodes = std::mem::take(&mut self.registers.nodes);
        nodes.clear();
        let ends: SmallVec<[usize; 8]> = body
            .transfers
            .iter()
            .map(|transfer| self.list(transfer, &mut nodes))
            .collect();
        for new in body.membranes.iter() {
            self.make_membrane(new);
        }
        let mut start = 0;
        for (transfer, end) in body.transfers.iter().zip(ends) {
            self.transfer(transfer, &nodes[std::mem::replace(&mut start, end)..end]);
        }
        self.registers.nodes = nodes;
        for atom in &body.atoms {
            let parent = self.node(atom.parent);
            self.registers.slots[atom.register].port.node = match atom.origin {
                Origin::Kept => {
                    self.graph.relocate(self.node(atom.register), parent);
                    continue;
                }
                Origin::Constant(datum, arity) => self.graph.add(parent, datum, arity),
                Origin::Value(value) => {
                    let (source, datum) = (self.node(value), self.datum(value));
                    if datum.functor == Functor::HYPERLINK && source != NodeId::NONE {
                        self.graph.touch(source);
                    }
                    self.graph.add(parent, datum, 1)
                }
            };
        }
        for &[a, b] in &body.wires {
            if let (Some(a), Some(b)) = (self.resolve(a, body), self.resolve(b, body)) {
                self.join(a, b);
            }
        }
        for transfer in body
            .transfers
            .iter()
            .filter(|transfer| transfer.uses.is_empty())
        {
            self.drop_context(transfer);
        }
        for &old in body.removed.iter() {
            self.graph.remove(self.node(old));
        }
        for &atom in body.merges.iter() {
            self.merge(self.node(atom));
        }
    }

    /// Links two ports. If that makes a link local to some membrane, its rules may apply anew.
    #[inline]
    pub fn join(&mut self, a: Port, b: Port) {
        self.graph.connect(a, b);
        let home = self.node(HOME);
        let [first, second] = [a, b].map(|port| self.graph[port.node].parent);
        if first != home && second != home && !self.graph.is_in_transaction() {
            let holds_both = |&around: &NodeId| self.graph.child_towards(b.node, around).is_some();
            self.registers
                .woken
                .extend(self.graph.outwards(first).find(holds_both));
        }
    }

    /// Fills the sockets from `first` on with where these links lead.
    #[inline]
    fn plug(&mut self, links: &[Near], first: usize, image: impl Fn(Port) -> Port) {
        let nears: SmallVec<[Port; 16]> = links.iter().map(|&link| self.near(link)).collect();
        for (socket, &near) in self.registers.sockets[first..].iter_mut().zip(&nears) {
            let far = self.graph.far(near);
            *socket = match nears.iter().position(|&other| other == far) {
                Some(other) => Socket::Through(first + other),
                None => Socket::Port(image(far)),
            };
        }
    }

    /// None for a loop that passes no atom.
    #[inline]
    fn resolve(&self, mut end: End, body: &Body) -> Option<Port> {
        for _ in 0..=body.partners.len() {
            end = match end {
                End::Atom(register, index) => return Some(self.node(register).port(index)),
                End::Socket(socket) => match self.registers.sockets[socket] {
                    Socket::Port(port) => return Some(port),
                    Socket::Through(other) => body.partners[other],
                },
            };
        }
        None
    }

    /// Appends the nodes of a context, unless they stay as they are. Returns where they end.
    fn list(&self, transfer: &Transfer, nodes: &mut Vec<NodeId>) -> usize {
        match (&transfer.extent, &transfer.uses[..]) {
            (&Extent::Rest(old), &[(new, _)]) if old == new => {}
            (_, []) => {}
            (&Extent::Rest(membrane), _) => nodes.extend(self.rest(self.node(membrane))),
            (&Extent::Ground(ground), _) => nodes.extend(&self.registers.grounds[ground].atoms),
        }
        nodes.len()
    }

    /// Nothing has come into its membrane, since that does not stay.
    fn drop_context(&mut self, transfer: &Transfer) {
        let nodes: SmallVec<[NodeId; 8]> = match transfer.extent {
            Extent::Rest(membrane) => self.rest(self.node(membrane)).collect(),
            Extent::Ground(ground) => self.registers.grounds[ground].atoms[..].into(),
        };
        for node in nodes {
            self.graph.discard(node);
        }
    }

    fn transfer(&mut self, transfer: &Transfer, nodes: &[NodeId]) {
        let Some((&(membrane, first), others)) = transfer.uses.split_first() else {
            return;
        };
        if !others.is_empty() {
            let all = self.graph.closure(nodes);
            for &(membrane, first) in others {
                let copies = self.graph.copy(&all, self.node(membrane));
                let fars = transfer
                    .links
                    .iter()
                    .map(|&link| self.graph.far(self.near(link)).node);
                let images: SmallVec<[(NodeId, NodeId); 4]> = fars
                    .filter_map(|node| Some((node, copies[self.graph.position(node, &all)?])))
                    .collect();
                self.plug(&transfer.links, first, |far| {
                    let image = images.iter().find(|&&(original, _)| original == far.node);
                    image.map_or(far, |&(_, copy)| copy.port(far.index))
                });
            }
        }
        if !transfer.links.is_empty() {
            self.plug(&transfer.links, first, |port| port);
        }
        let membrane = self.node(membrane);
        for &node in nodes.iter() {
            self.graph.relocate(node, membrane);
        }
    }

    #[inline]
    fn make_membrane(&mut self, new: &NewMembrane) {
        let (rule_table, slots) = (&mut self.world.rule_table, &self.registers.slots);
        let (name, mut rules) = (new.name, new.own_rules);
        for &old in &new.inherits {
            rules = rule_table.union(rules, RulesId::from_u32(slots[old].datum.value as u32));
        }
        let mut header = Header { name, rules };
        if new.register == HOME {
            header = self.graph.membrane(slots[HOME].port.node).header;
            header.rules = rule_table.union(self.registers.recorded.unwrap_or(header.rules), rules);
        }
        header.rules = new
            .modules
            .iter()
            .fold(header.rules, |all, &set| rule_table.load(all, set));
        let (mut node, parent) = (self.node(new.register), self.node(new.parent));
        if !new.is_kept {
            node = self.graph.add_membrane(parent, header);
            self.registers.slots[new.register].port.node = node;
        } else {
            self.graph.set_header(node, header);
            if new.register != HOME {
                self.graph.relocate(node, parent);
            }
        }
        if new.register != HOME && !self.graph.is_in_transaction() {
            self.registers.woken.push(node);
        }
    }

    fn merge(&mut self, atom: NodeId) {
        let members = [0, 1].map(|index| self.graph.far(atom.port(index)).node);
        let [a, b] = members.map(|member| self.graph.datum(member));
        if [a.functor, b.functor] == [Functor::HYPERLINK; 2] {
            self.graph.merge_hyperlinks(a, b);
            for node in members.into_iter().chain([atom]) {
                self.graph.remove(node);
            }
        }
    }
}
