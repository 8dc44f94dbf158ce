//! From nodes to a bag: splits what has changed into molecules, from the innermost membrane out.

use super::labelling::{Labeller, Mark};
use super::thaw::{Layout, header_of, molecules_of};
use super::{Store, put};
use crate::graph::{Graph, Header, NodeId};
use crate::rule_table::RuleTable;
use crate::symbols::Functor;
use cranelift_entity::EntityRef;
use std::cmp::Reverse;

#[derive(Default)]
pub struct Freezer {
    pub labeller: Labeller,
    /// Rises with each use, so that old marks need no clearing.
    clock: u64,
    /// The nodes to be named anew.
    changed: Vec<NodeId>,
    /// By instance, when it was last found changed.
    stale: Vec<u64>,
    /// By hyperlink, when it was last met, and one of its members.
    hyperlinks: Vec<(u64, NodeId)>,
    membranes: Vec<(Reverse<usize>, NodeId)>,
    component: Vec<NodeId>,
    added: Vec<u32>,
    /// The bag that was made last.
    pub bytes: Vec<u8>,
}

pub struct Tables<'t> {
    pub store: &'t mut Store,
    pub rule_table: &'t mut RuleTable,
}

impl Freezer {
    /// Leaves the root's bag in `bytes`, after a transaction on a graph that was thawed.
    pub fn after_transaction(
        &mut self,
        graph: &Graph,
        layout: &Layout,
        store: &mut Store,
        rule_table: &mut RuleTable,
    ) {
        self.clock += 1;
        self.changed.clear();
        self.stale
            .resize(layout.instances.len().max(self.stale.len()), 0);
        let thawed = layout.instance_of.len();
        graph.for_each_changed(|node| {
            if node.index() < thawed {
                self.mark_changed(node, layout);
            }
        });
        self.changed
            .extend((thawed..graph.capacity()).map(NodeId::new));
        // A node may have come into a membrane that is otherwise as it was.
        let mut next = 0;
        while let Some(&node) = self.changed.get(next) {
            next += 1;
            if graph[node].parent.index() < thawed {
                self.mark_changed(graph[node].parent, layout);
            }
        }
        self.changed
            .retain(|&node| graph[node].functor != Functor::GONE);
        let header = graph.membrane(NodeId::ROOT).header;
        self.freeze(
            graph,
            (NodeId::ROOT, header),
            Some(layout),
            Tables { store, rule_table },
        );
    }

    /// Counts the node's whole molecule as changed, and those of the membranes around it.
    #[inline]
    fn mark_changed(&mut self, mut node: NodeId, layout: &Layout) {
        while node != NodeId::ROOT {
            let number = layout.instance_of[node.index()] as usize;
            if std::mem::replace(&mut self.stale[number], self.clock) == self.clock {
                return;
            }
            let instance = &layout.instances[number];
            self.changed
                .extend(instance.nodes.clone().map(NodeId::from_u32));
            node = instance.membrane;
        }
    }

    /// The bag of some children of a membrane, with all that is inside them. None if a link leaves
    /// them. Hyperlinks are cut off from their members elsewhere.
    pub fn bag(
        &mut self,
        graph: &Graph,
        (top, header): (NodeId, Header),
        children: impl Iterator<Item = NodeId>,
        (store, rule_table): (&mut Store, &mut RuleTable),
    ) -> Option<&[u8]> {
        self.changed.clear();
        self.changed.extend(children);
        graph.add_descendants(&mut self.changed, 0);
        let is_closed = self.freeze(graph, (top, header), None, Tables { store, rule_table });
        is_closed.then_some(&self.bytes)
    }

    fn freeze(
        &mut self,
        graph: &Graph,
        (top, header): (NodeId, Header),
        layout: Option<&Layout>,
        mut tables: Tables,
    ) -> bool {
        let stamp = self.clock;
        self.prepare(graph, top);
        for index in 0..self.membranes.len() {
            let (_, membrane) = self.membranes[index];
            let header = graph.membrane(membrane).header;
            let kept = self.gather(graph, (membrane, header), layout, stamp, &mut tables);
            let bag = kept.unwrap_or_else(|| tables.store.bags.intern(&self.bytes));
            self.labeller.marks[membrane.index()].bag = bag;
        }
        self.gather(graph, (top, header), layout, stamp, &mut tables);
        self.labeller.marks[top.index()].first_child == NodeId::NONE
    }

    /// Chains the changed nodes by parent and by hyperlink, and sorts the membranes by depth.
    fn prepare(&mut self, graph: &Graph, top: NodeId) {
        self.clock += 1;
        let (marks, clock) = (&mut self.labeller.marks, self.clock);
        if marks.len() < graph.capacity() {
            marks.resize(graph.capacity(), Mark::new(0));
        }
        for &node in self.changed.iter().chain([&top]) {
            marks[node.index()] = Mark::new(clock);
        }
        self.membranes.clear();
        for &node in &self.changed {
            let siblings = &mut marks[graph[node].parent.index()].first_child;
            marks[node.index()].next_sibling = std::mem::replace(siblings, node);
            match graph[node].functor {
                Functor::MEMBRANE => self
                    .membranes
                    .push((Reverse(graph.outwards(node).count()), node)),
                Functor::HYPERLINK => {
                    let number = graph.datum(node).value as usize;
                    if self.hyperlinks.len() <= number {
                        self.hyperlinks.resize(number + 1, (0, node));
                    }
                    if self.hyperlinks[number].0 != clock {
                        self.hyperlinks[number] = (clock, node);
                    }
                    let first = self.hyperlinks[number].1;
                    let second = std::mem::replace(&mut marks[first.index()].next_member, node);
                    marks[node.index()].next_member = if first == node { node } else { second };
                    marks[node.index()].first_child = first;
                }
                _ => {}
            }
        }
        self.membranes.sort_unstable();
    }

    /// Names the new molecules of a membrane, and leaves only its other children in its chain.
    /// Gives its old bag if that still holds, and else writes the new one.
    fn gather(
        &mut self,
        graph: &Graph,
        (membrane, mut header): (NodeId, Header),
        layout: Option<&Layout>,
        stamp: u64,
        tables: &mut Tables,
    ) -> Option<u32> {
        self.added.clear();
        let (first_part, marks) = (self.clock + 1, &mut self.labeller.marks);
        let mut next = std::mem::replace(&mut marks[membrane.index()].first_child, NodeId::NONE);
        while next != NodeId::NONE {
            let (node, mark) = (next, self.labeller.marks[next.index()]);
            next = mark.next_sibling;
            if graph[node].functor == Functor::PACK {
                let bag = tables.store.bags.get(graph[node].value as u32);
                header.rules = tables
                    .rule_table
                    .union(header.rules, header_of(bag.clone()).rules);
                self.added.extend(molecules_of(bag));
            } else if mark.visit < first_part
                && self.connected_part(graph, node, membrane, first_part)
            {
                let code = self.labeller.label(graph, &self.component, membrane);
                self.added.push(tables.store.molecules.intern(code));
            } else if mark.number == Mark::UNNUMBERED {
                let siblings = &mut self.labeller.marks[membrane.index()].first_child;
                self.labeller.marks[node.index()].next_sibling = std::mem::replace(siblings, node);
            }
        }
        self.added.sort_unstable();
        let thawed = layout.and_then(|layout| layout.membranes.get(graph[membrane].value as usize));
        let range = thawed.map_or(0..0, |thawed| thawed.instances.clone());
        let instances = layout.map_or(&[][..], |layout| &layout.instances[range.clone()]);
        let stale = &self.stale[range];
        if let Some(thawed) = thawed.filter(|_| membrane != NodeId::ROOT)
            && (self.added.is_empty() && thawed.header == header && !stale.contains(&stamp))
        {
            return Some(thawed.bag);
        }
        let bytes = &mut self.bytes;
        let mut last = 0;
        let mut added = &self.added[..];
        bytes.clear();
        put(bytes, header.name);
        put(bytes, header.rules.as_u32());
        let mut write =
            |molecule: u32| put(bytes, molecule - std::mem::replace(&mut last, molecule));
        for (instance, _) in instances
            .iter()
            .zip(stale)
            .filter(|&(_, seen)| *seen != stamp)
        {
            while let [new, later @ ..] = added
                && *new < instance.molecule
            {
                write(*new);
                added = later;
            }
            write(instance.molecule);
        }
        for &new in added.iter() {
            write(new);
        }
        None
    }

    /// Collects what is connected to a child of the membrane. Returns whether all is inside.
    #[inline]
    fn connected_part(
        &mut self,
        graph: &Graph,
        start: NodeId,
        membrane: NodeId,
        first_part: u64,
    ) -> bool {
        self.clock += 1;
        let marks = &mut self.labeller.marks;
        let clock = self.clock;
        let component = &mut self.component;
        let prepared = marks[start.index()].prepared;
        component.clear();
        component.push(start);
        marks[start.index()].visit = clock;
        let mut next = 0;
        while let Some(&node) = component.get(next) {
            next += 1;
            let (own, parent) = (marks[node.index()], graph[node].parent);
            // An earlier flood of this membrane that came here has found a way out.
            let mut reach = |marks: &mut [Mark], other: NodeId| {
                let mark = &mut marks[other.index()];
                if mark.visit == clock {
                    return true;
                }
                let is_inside = || {
                    graph[other].parent == parent || graph.child_towards(other, membrane).is_some()
                };
                let is_new = mark.prepared == prepared && mark.visit < first_part && is_inside();
                if is_new {
                    mark.visit = clock;
                    component.push(other);
                }
                is_new
            };
            let mut stays = graph
                .neighbours(node)
                .iter()
                .all(|far| reach(marks, far.node))
                && (parent == membrane || reach(marks, parent));
            match graph[node].functor {
                Functor::HYPERLINK => stays = stays && reach(marks, own.next_member),
                Functor::MEMBRANE => {
                    let mut child = own.first_child;
                    while stays && child != NodeId::NONE {
                        stays = reach(marks, child);
                        child = marks[child.index()].next_sibling;
                    }
                }
                _ => {}
            }
            if !stays {
                return false;
            }
        }
        true
    }
}
