//! The parts of a match that span many nodes: process contexts, ground terms and `uniq`.

use super::{Ground, Matcher};
use crate::graph::{NodeId, Port};
use crate::rule::{HOME, Near, Operand, Register};
use crate::symbols::{Datum, Functor};

impl Matcher<'_> {
    /// The children of a membrane that the match leaves to its context.
    pub fn rest(&self, membrane: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        self.graph
            .children(membrane)
            .filter(|&node| !self.graph[node].is_taken)
    }

    fn is_in_rest(&self, node: NodeId, membrane: NodeId) -> bool {
        self.graph
            .child_towards(node, membrane)
            .is_some_and(|child| !self.graph[child].is_taken)
    }

    /// The ports in the rest of a membrane whose links lead out of it.
    pub(super) fn leaving(&mut self, membrane: NodeId) -> Vec<Port> {
        let mut nodes = std::mem::take(&mut self.registers.nodes);
        nodes.clear();
        nodes.extend(self.rest(membrane));
        self.graph.add_descendants(&mut nodes, 0);
        let ends = nodes.iter().flat_map(|&node| self.graph.neighbours(node));
        let outside = ends.filter(|far| !self.is_in_rest(far.node, membrane));
        let ports = outside.map(|&far| self.graph.far(far)).collect();
        self.registers.nodes = nodes;
        ports
    }

    /// A context may also hold a bare link between two of the atoms beside it.
    pub(super) fn is_context(&mut self, membrane: NodeId, links: &[Near], is_closed: bool) -> bool {
        let mut entering = 0;
        for (index, &link) in links.iter().enumerate() {
            let near = self.near(link);
            let far = self.graph.far(near);
            let is_bare = || {
                let is_beside =
                    |port: Port| self.graph.child_towards(port.node, membrane).is_some();
                is_beside(near)
                    && links
                        .iter()
                        .map(|&l| self.near(l))
                        .any(|other| other == far)
            };
            let enters = self.is_in_rest(far.node, membrane);
            if !(enters || is_bare()) || links[..index].iter().any(|&l| self.near(l) == near) {
                return false;
            }
            entering += usize::from(enters);
        }
        !is_closed || self.leaving(membrane).len() == entering
    }

    pub(super) fn take_ground(&mut self, to: Register, membrane: NodeId, roots: &[Near]) -> bool {
        if self.registers.grounds.len() <= to {
            self.registers.grounds.resize(to + 1, Ground::default());
        }
        let mut ground = std::mem::take(&mut self.registers.grounds[to]);
        ground.atoms.clear();
        ground.roots.clear();
        ground
            .roots
            .extend(roots.iter().map(|&root| self.near(root)));
        let is_ground = self.connected_part(&mut ground, membrane);
        self.registers.grounds[to] = ground;
        is_ground
    }

    fn connected_part(&mut self, Ground { atoms, roots }: &mut Ground, membrane: NodeId) -> bool {
        let mut port = roots[0];
        let mut next = 0;
        let mut reached = 0;
        loop {
            let far = self.graph.far(port);
            if roots.contains(&far) {
                reached += 1;
            } else if self.graph.position(far.node, atoms).is_none() {
                let node = &self.graph[far.node];
                if node.is_taken || node.parent != membrane {
                    return false;
                }
                self.graph.enlist(far.node, atoms);
                self.graph.set_taken(far.node, true);
                self.registers.taken.push(far.node);
            }
            if next > 0 && port.index + 1 < self.graph[port.node].arity.into() {
                port.index += 1;
            } else if let Some(atom) = atoms.get(next) {
                (port, next) = (atom.port(0), next + 1);
            } else if atoms.is_empty() {
                return roots.len() == 2 && self.graph[far.node].parent == membrane;
            } else {
                return reached == roots.len();
            }
        }
    }

    pub(super) fn describe(&mut self, operands: &[Operand], mut out: Vec<i64>) -> Vec<i64> {
        for &operand in operands {
            match operand {
                Operand::Unary(register) => {
                    let Datum { functor, value } = self.datum(register);
                    out.extend([0, functor.0.into(), value, -1]);
                }
                Operand::Ground(register) => {
                    let Ground { atoms, roots } = &self.registers.grounds[register];
                    let numbered = self.graph.closure(atoms);
                    self.graph.describe_ground(&numbered, roots, &mut out);
                }
            }
        }
        out
    }

    pub(super) fn is_new(&mut self, rule: i64, operands: &[Operand]) -> bool {
        let is_hyperlink = |&node: &NodeId| self.graph[node].functor == Functor::HYPERLINK;
        let has_hyperlink = |operand: &Operand| match *operand {
            Operand::Unary(register) => self.datum(register).functor == Functor::HYPERLINK,
            Operand::Ground(register) => self.registers.grounds[register]
                .atoms
                .iter()
                .any(is_hyperlink),
        };
        if self.world.is_searching && operands.iter().any(has_hyperlink) {
            self.world
                .give_up("a search cannot keep the `uniq` history of a hyperlink");
            return false;
        }
        let Some(position) = self.registers.origin else {
            self.world
                .give_up("`uniq` needs a rule that its own membrane holds as a rule");
            return false;
        };
        let key = self.describe(operands, vec![rule]);
        let rules = self.graph.membrane(self.node(HOME)).header.rules;
        self.registers.recorded = self.world.rule_table.record(rules, position, key);
        self.registers.recorded.is_some()
    }
}
