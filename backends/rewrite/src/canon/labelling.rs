//! The canonical code of a molecule.
//!
//! Ports are ordered, so one atom fixes the order of all that links lead to from it. What is left
//! to choose is where to start, and where to go on among the members of a *hub*: a membrane or a
//! hyperlink. Candidates are narrowed by properties that isomorphisms keep, and
//! [`symmetry`](super::symmetry) takes the least code over those that remain.

use super::{ELSEWHERE, KNOWN, put};
use crate::graph::{Graph, NodeId, Port};
use crate::limits::LimitPoller;
use crate::symbols::Functor;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;

/// What freezing notes about a node.
#[derive(Clone, Copy)]
pub struct Mark {
    pub prepared: u64,
    pub visit: u64,
    /// Among the atoms, or for a membrane among the hubs.
    pub number: u32,
    /// For a membrane its bag, and for the first member of a hyperlink its number among the hubs.
    pub bag: u32,
    /// For a member of a hyperlink, the first member.
    pub first_child: NodeId,
    pub next_sibling: NodeId,
    /// The ring of a hyperlink's members.
    pub next_member: NodeId,
}

impl Mark {
    pub const UNNUMBERED: u32 = u32::MAX;

    pub fn new(prepared: u64) -> Mark {
        Mark {
            prepared,
            visit: 0,
            number: Mark::UNNUMBERED,
            bag: Mark::UNNUMBERED,
            first_child: NodeId::NONE,
            next_sibling: NodeId::NONE,
            next_member: NodeId::NONE,
        }
    }
}

#[derive(Default)]
pub struct Labeller {
    pub marks: Vec<Mark>,
    /// Once it is over, codes still describe their molecules, and are no longer the least.
    pub watch: LimitPoller,
    pub(super) code: Vec<u8>,
    pub(super) atoms: Vec<NodeId>,
    /// Membranes, and first members of hyperlinks.
    pub(super) hubs: Vec<NodeId>,
    /// The hubs before this one have no members left.
    open_hub: usize,
    level: NodeId,
    keys: Vec<u64>,
    best: Vec<u8>,
    pub(super) symmetry: super::symmetry::TieScratch,
}

/// How far a labelling has come.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    code: usize,
    atoms: usize,
    hubs: usize,
    open_hub: usize,
}

pub(super) type Candidates = SmallVec<[NodeId; 8]>;

#[inline]
pub fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243f_6a88_85a3_08d3) * u128::from(b ^ 0x9e37_79b9_7f4a_7c15);
    (product >> 64) as u64 ^ product as u64
}

impl Labeller {
    /// The nodes are a molecule of the membrane `level`. They stay numbered.
    #[inline]
    pub fn label(&mut self, graph: &Graph, nodes: &[NodeId], level: NodeId) -> &[u8] {
        self.code.clear();
        self.atoms.clear();
        self.hubs.clear();
        (self.open_hub, self.level) = (0, level);
        let mut candidates = self.rarest(graph, nodes);
        self.narrow(graph, &mut candidates);
        while let [only] = candidates[..] {
            self.emit(graph, only);
            candidates = self.candidates(graph);
        }
        if !candidates.is_empty() {
            self.code = self.least_code(graph, candidates);
            for node in nodes.iter() {
                self.marks[node.index()].number = 0;
            }
        }
        &self.code
    }

    /// What a node shows of itself and of its first link.
    #[inline]
    pub(super) fn key(&self, graph: &Graph, id: NodeId) -> u64 {
        let node = &graph[id];
        let value = match node.functor {
            Functor::MEMBRANE => self.marks[id.index()].bag.into(),
            Functor::HYPERLINK => 0,
            _ => node.value as u64,
        };
        let far = graph.neighbours(id).first();
        let beside = far.map_or(0, |far| graph[far.node].functor.0 + far.index);
        mix(u64::from(node.functor.0) << 32 | u64::from(beside), value)
    }

    /// The nodes with a key that few share.
    #[inline]
    fn rarest(&mut self, graph: &Graph, nodes: &[NodeId]) -> Candidates {
        match *nodes {
            [only] => return Candidates::from_slice(&[only]),
            [a, b] if graph[a].functor != graph[b].functor => {
                return Candidates::from_slice(&[if graph[a].functor > graph[b].functor {
                    a
                } else {
                    b
                }]);
            }
            _ => {}
        }
        let (mut keys, mut counts) = (std::mem::take(&mut self.keys), [0_u8; 256]);
        keys.clear();
        keys.extend(nodes.iter().map(|&node| self.key(graph, node)));
        for &key in &keys {
            counts[key as u8 as usize] = counts[key as u8 as usize].saturating_add(1);
        }
        let rank = |&key: &u64| u64::from(counts[key as u8 as usize]) << 56 | key >> 8;
        let least = keys.iter().map(rank).min().unwrap_or(0);
        let chosen = nodes
            .iter()
            .zip(&keys)
            .filter(|&(_, key)| rank(key) == least);
        let candidates = chosen.map(|(node, _)| *node).collect();
        self.keys = keys;
        candidates
    }

    /// Where to go on: among the members of the first hub that has any left. Empty at the end.
    pub(super) fn candidates(&mut self, graph: &Graph) -> Candidates {
        let mut candidates = Candidates::new();
        while let Some(&hub) = self.hubs.get(self.open_hub) {
            let mut least = u64::MAX;
            self.for_each_member(graph, hub, |member| {
                if self.marks[member.index()].number == Mark::UNNUMBERED {
                    let key = self.key(graph, member);
                    if key < least {
                        least = key;
                        candidates.clear();
                    }
                    if key == least {
                        candidates.push(member);
                    }
                }
            });
            if !candidates.is_empty() {
                self.narrow(graph, &mut candidates);
                break;
            }
            self.open_hub += 1;
        }
        candidates
    }

    /// The children of a membrane, or the members of the hyperlink of a member.
    #[inline]
    pub(super) fn for_each_member(
        &self,
        graph: &Graph,
        hub: NodeId,
        mut visit: impl FnMut(NodeId),
    ) {
        let is_membrane = graph[hub].functor == Functor::MEMBRANE;
        let first = self.marks[hub.index()].first_child;
        let mut member = first;
        while member != NodeId::NONE {
            visit(member);
            let mark = &self.marks[member.index()];
            member = match is_membrane {
                true => mark.next_sibling,
                false if mark.next_member == first => NodeId::NONE,
                false => mark.next_member,
            };
        }
    }

    /// Keeps those from which the code goes on least. If they meet no new hub, they are
    /// interchangeable, and one stands for all.
    #[inline]
    fn narrow(&mut self, graph: &Graph, candidates: &mut Candidates) {
        if candidates.len() < 2 {
            return;
        }
        let before = self.progress();
        let mut kept = 0;
        let mut meets_hub = false;
        for index in 0..candidates.len() {
            self.emit(graph, candidates[index]);
            let code = &self.code[before.code..];
            if kept == 0 || code < &self.best[..] {
                self.best.clear();
                self.best.extend_from_slice(code);
                (kept, meets_hub) = (0, self.hubs.len() > before.hubs);
            }
            if *code == self.best[..] {
                candidates.swap(kept, index);
                kept += 1;
            }
            let work = self.code.len() - before.code;
            self.retreat(graph, before);
            if self.watch.is_over(work) {
                return candidates.truncate(1);
            }
        }
        candidates.truncate(if meets_hub { kept } else { 1 });
        if candidates.len() > 1 {
            self.narrow_by_surroundings(graph, candidates);
        }
    }

    pub(super) fn progress(&self) -> Progress {
        Progress {
            code: self.code.len(),
            atoms: self.atoms.len(),
            hubs: self.hubs.len(),
            open_hub: self.open_hub,
        }
    }

    pub(super) fn retreat(&mut self, graph: &Graph, to: Progress) {
        self.code.truncate(to.code);
        self.open_hub = to.open_hub;
        for atom in self.atoms.drain(to.atoms..) {
            self.marks[atom.index()].number = Mark::UNNUMBERED;
        }
        for hub in self.hubs.drain(to.hubs..) {
            match graph[hub].functor {
                Functor::MEMBRANE => self.marks[hub.index()].number = Mark::UNNUMBERED,
                _ => self.marks[hub.index()].bag = Mark::UNNUMBERED,
            }
        }
    }

    /// Numbers a node, and all that links lead to from it, breadth first.
    #[inline]
    pub(super) fn emit(&mut self, graph: &Graph, start: NodeId) {
        if graph[start].functor == Functor::MEMBRANE {
            put(&mut self.code, Functor::MEMBRANE.0);
            return self.emit_membrane(graph, start);
        }
        let mut next = self.atoms.len();
        self.emit_atom(graph, start.port(0), self.level);
        while let Some(&atom) = self.atoms.get(next) {
            for (index, &far) in (0..).zip(graph.neighbours(atom)) {
                let number = self.marks[far.node.index()].number;
                if number == Mark::UNNUMBERED {
                    self.emit_atom(graph, far, graph[atom].parent);
                } else if (number, far.index) > (next as u32, index) {
                    put(&mut self.code, KNOWN);
                    put(&mut self.code, number);
                    put(&mut self.code, far.index);
                }
            }
            next += 1;
        }
    }

    #[inline(always)]
    fn emit_atom(&mut self, graph: &Graph, port: Port, from: NodeId) {
        let node = &graph[port.node];
        if node.parent != from {
            put(&mut self.code, ELSEWHERE);
            self.emit_membrane(graph, node.parent);
        }
        put(&mut self.code, node.functor.0 + port.index);
        self.marks[port.node.index()].number = self.atoms.len() as u32;
        self.atoms.push(port.node);
        if node.functor == Functor::HYPERLINK {
            self.emit_hyperlink(graph, self.marks[port.node.index()].first_child);
        } else if node.functor.has_value() {
            put(&mut self.code, (node.value << 1 ^ node.value >> 63) as u64);
        }
    }

    fn emit_hyperlink(&mut self, graph: &Graph, first: NodeId) {
        let number = &mut self.marks[first.index()].bag;
        if *number != Mark::UNNUMBERED {
            return put(&mut self.code, *number + 1);
        }
        *number = self.hubs.len() as u32;
        self.hubs.push(first);
        put(&mut self.code, *number + 1);
        put(
            &mut self.code,
            graph.hyperlink(graph.datum(first)).attribute.0,
        );
    }

    fn emit_membrane(&mut self, graph: &Graph, mut membrane: NodeId) {
        while membrane != self.level {
            let mark = &mut self.marks[membrane.index()];
            if mark.number != Mark::UNNUMBERED {
                return put(&mut self.code, mark.number + 1);
            }
            mark.number = self.hubs.len() as u32;
            self.hubs.push(membrane);
            put(&mut self.code, mark.number + 1);
            put(&mut self.code, mark.bag);
            membrane = graph[membrane].parent;
        }
        put(&mut self.code, 0_u32);
    }

    pub(super) fn is_level(&self, membrane: NodeId) -> bool {
        membrane == self.level
    }
}
