//! From a bag back to nodes.

use super::table::Reader;
use super::{ELSEWHERE, KNOWN, Store};
use crate::graph::{Graph, Header, NodeId, Port};
use crate::rule_table::RulesId;
use crate::symbols::{Datum, Functor, Symbols};
use cranelift_entity::EntityRef;
use std::ops::Range;

/// One occurrence of a molecule.
#[derive(Clone)]
pub struct Instance {
    pub molecule: u32,
    pub membrane: NodeId,
    pub nodes: Range<u32>,
}

/// A membrane as it was thawed.
#[derive(Clone, Default)]
pub struct Thawed {
    pub bag: u32,
    pub header: Header,
    /// In ascending order of their molecules.
    pub instances: Range<usize>,
}

/// Where the nodes of a graph came from. It holds only if the graph was empty before.
#[derive(Default)]
pub struct Layout {
    pub instances: Vec<Instance>,
    /// By node. The root belongs to none.
    pub instance_of: Vec<u32>,
    /// By their number among the membranes.
    pub membranes: Vec<Thawed>,
    /// Every membrane that the last thaw has made, with its bag.
    pub made: Vec<(NodeId, u32)>,
    /// The atoms of the last molecule.
    pub atoms: Vec<NodeId>,
    hubs: Vec<Hub>,
}

#[derive(Clone, Copy)]
enum Hub {
    Membrane(NodeId),
    Hyperlink(Datum),
}

/// Reads the header, and leaves the molecules.
fn read_header(bag: &mut Reader) -> Header {
    let (name, rules) = (bag.read() as u32, RulesId::from_u32(bag.read() as u32));
    Header { name, rules }
}

pub fn header_of(mut bag: Reader) -> Header {
    read_header(&mut bag)
}

pub fn molecules_of(mut bag: Reader) -> impl Iterator<Item = u32> {
    read_header(&mut bag);
    bag.scan(0, |last, step| {
        *last += step as u32;
        Some(*last)
    })
}

/// Adds the molecules of a bag to a membrane. The caller sees to its header.
pub fn thaw(
    (store, symbols): (&Store, &Symbols),
    bag: Reader,
    graph: &mut Graph,
    into: NodeId,
    layout: &mut Layout,
) {
    layout.instances.clear();
    layout.instance_of.clear();
    layout.instance_of.push(u32::MAX);
    layout.membranes.clear();
    layout.made.clear();
    let mut decoder = Decoder {
        store,
        symbols,
        graph,
        layout,
        code: Reader(&[]),
        level: into,
    };
    decoder.fill(into, bag, u32::MAX);
    let mut next = 0;
    while let Some(&(membrane, bag)) = decoder.layout.made.get(next) {
        decoder.fill(membrane, store.bags.get(bag), bag);
        next += 1;
    }
}

struct Decoder<'a> {
    store: &'a Store,
    symbols: &'a Symbols,
    graph: &'a mut Graph,
    layout: &'a mut Layout,
    code: Reader<'a>,
    level: NodeId,
}

impl Decoder<'_> {
    fn fill(&mut self, membrane: NodeId, contents: Reader, bag: u32) {
        let first = self.layout.instances.len();
        let header = header_of(contents.clone());
        self.level = membrane;
        for molecule in molecules_of(contents) {
            let start = self.graph.capacity() as u32;
            self.code = self.store.molecules.get(molecule);
            self.molecule();
            let nodes = start..self.graph.capacity() as u32;
            let layout = &mut *self.layout;
            let number = layout.instances.len() as u32;
            layout.instance_of.extend(nodes.clone().map(|_| number));
            layout.instances.push(Instance {
                molecule,
                membrane,
                nodes,
            });
        }
        let instances = first..self.layout.instances.len();
        self.layout.membranes.push(Thawed {
            bag,
            header,
            instances,
        });
    }

    #[inline]
    fn molecule(&mut self) {
        self.layout.atoms.clear();
        self.layout.hubs.clear();
        let mut next = 0;
        while let Some(token) = self.code.next() {
            if token == Functor::MEMBRANE.0.into() {
                self.membrane();
                continue;
            }
            self.atom(token, self.level);
            while let Some(&atom) = self.layout.atoms.get(next) {
                next += 1;
                for index in 0..self.graph[atom].arity.into() {
                    if self.graph.far(atom.port(index)).node == NodeId::NONE {
                        let far = match self.code.read() {
                            KNOWN => {
                                let known = self.layout.atoms[self.code.read() as usize];
                                known.port(self.code.read() as u32)
                            }
                            token => self.atom(token, self.graph[atom].parent),
                        };
                        self.graph.connect(atom.port(index), far);
                    }
                }
            }
        }
    }

    #[inline]
    fn atom(&mut self, mut token: u64, mut parent: NodeId) -> Port {
        if token == ELSEWHERE {
            (parent, token) = (self.membrane(), self.code.read());
        }
        let signature = self.symbols.signature(Functor(token as u32));
        let datum = match signature.functor {
            Functor::HYPERLINK => self.hyperlink(),
            functor if functor.has_value() => {
                let folded = self.code.read();
                Datum::new(functor, (folded >> 1) as i64 ^ -((folded & 1) as i64))
            }
            functor => functor.into(),
        };
        let atom = self.graph.add(parent, datum, signature.arity);
        self.layout.atoms.push(atom);
        atom.port(token as u32 - signature.functor.0)
    }

    fn hyperlink(&mut self) -> Datum {
        let number = self.code.read() as usize;
        if let Some(&Hub::Hyperlink(known)) = self.layout.hubs.get(number - 1) {
            return known;
        }
        let new = self.graph.add_hyperlink(Functor(self.code.read() as u32));
        self.layout.hubs.push(Hub::Hyperlink(new));
        new
    }

    /// New membranes are listed from the inside out, and made from the outside in.
    fn membrane(&mut self) -> NodeId {
        let first = self.layout.hubs.len();
        let mut bags = smallvec::SmallVec::<[u32; 8]>::new();
        let mut parent = loop {
            match (self.code.read() as usize).checked_sub(1) {
                None => break self.level,
                Some(hub) if let Some(&Hub::Membrane(known)) = self.layout.hubs.get(hub) => {
                    break known;
                }
                Some(_) => bags.push(self.code.read() as u32),
            }
        };
        self.layout
            .hubs
            .resize(first + bags.len(), Hub::Membrane(NodeId::new(0)));
        for (offset, &bag) in bags.iter().enumerate().rev() {
            parent = self
                .graph
                .add_membrane(parent, header_of(self.store.bags.get(bag)));
            self.layout.hubs[first + offset] = Hub::Membrane(parent);
            self.layout.made.push((parent, bag));
        }
        parent
    }
}
