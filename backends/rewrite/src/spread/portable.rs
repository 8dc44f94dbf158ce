//! A graph without the numbers that one process has given to its molecules and rule sets.

use crate::World;
use crate::canon::mix;
use crate::graph::{Graph, Header, NodeId};
use crate::rule_table::PortableRules;
use crate::symbols::{Datum, Functor};
use cranelift_entity::EntityRef;
use serde::{Deserialize, Serialize};
use std::hash::BuildHasher;

/// How far the hash of a node looks.
const RADIUS: usize = 3;

#[derive(Serialize, Deserialize)]
enum Kind {
    Atom { functor: u32, value: i64 },
    Membrane { name: u32, rules: PortableRules },
    Hyperlink { number: usize, attribute: u32 },
}

#[derive(Serialize, Deserialize)]
struct Node {
    kind: Kind,
    parent: usize,
    /// The node and the port at the other end of each.
    links: Vec<(usize, u32)>,
}

/// The root comes first, and each node after its parent.
#[derive(Serialize, Deserialize)]
pub struct PortableGraph(Vec<Node>);

impl PortableGraph {
    /// The graph has just been thawed.
    pub fn of(graph: &Graph, world: &World) -> PortableGraph {
        let node = |id: NodeId| {
            let datum = graph.datum(id);
            let kind = match datum.functor {
                Functor::MEMBRANE => {
                    let Header { name, rules } = graph.membrane(id).header;
                    Kind::Membrane {
                        name,
                        rules: world.rule_table.export(rules),
                    }
                }
                Functor::HYPERLINK => Kind::Hyperlink {
                    number: datum.value as usize,
                    attribute: graph.hyperlink(datum).attribute.0,
                },
                Functor(functor) => Kind::Atom {
                    functor,
                    value: datum.value,
                },
            };
            let links = graph
                .neighbours(id)
                .iter()
                .map(|far| (far.node.index(), far.index));
            let parent = if id == NodeId::ROOT {
                id
            } else {
                graph[id].parent
            };
            Node {
                kind,
                parent: parent.index(),
                links: links.collect(),
            }
        };
        PortableGraph((0..graph.capacity()).map(NodeId::new).map(node).collect())
    }

    /// Replaces the graph.
    pub fn build_in(self, graph: &mut Graph, world: &mut World) {
        graph.reset();
        let mut hyperlinks = foldhash::HashMap::default();
        for (
            index,
            Node {
                kind,
                parent,
                links,
            },
        ) in self.0.into_iter().enumerate()
        {
            let (parent, arity) = (NodeId::new(parent), links.len() as u32);
            match kind {
                Kind::Membrane { name, rules } => {
                    let header = Header {
                        name,
                        rules: world.rule_table.import(rules),
                    };
                    match index {
                        0 => graph.set_header(NodeId::ROOT, header),
                        _ => {
                            graph.add_membrane(parent, header);
                        }
                    }
                }
                Kind::Hyperlink { number, attribute } => {
                    let new = || graph.add_hyperlink(Functor(attribute));
                    let datum = *hyperlinks.entry(number).or_insert_with(new);
                    graph.add(parent, datum, arity);
                }
                Kind::Atom { functor, value } => {
                    graph.add(parent, Datum::new(Functor(functor), value), arity);
                }
            }
            for (port, (far, far_port)) in (0..).zip(links).filter(|link| link.1.0 <= index) {
                graph.connect(
                    NodeId::new(index).port(port),
                    NodeId::new(far).port(far_port),
                );
            }
        }
    }

    /// Equal for isomorphic graphs, by colour refinement.
    pub fn hash(&self) -> u64 {
        let hasher = foldhash::quality::FixedState::default();
        let own = |node: &Node| match &node.kind {
            Kind::Atom { functor, value } => hasher.hash_one((functor, value)),
            Kind::Membrane { name, rules } => hasher.hash_one((name, rules)),
            Kind::Hyperlink { attribute, .. } => hasher.hash_one(attribute),
        };
        let mut colours: Vec<u64> = self.0.iter().map(own).collect();
        let count = colours.len();
        for _ in 0..RADIUS {
            // The sums over the members of each membrane, and then of each hyperlink.
            let mut sums = vec![0_u64; 2 * count];
            let hyperlink = |node: &Node| match node.kind {
                Kind::Hyperlink { number, .. } => Some(count + number),
                _ => None,
            };
            for (node, &colour) in self.0.iter().zip(&colours) {
                for hub in hyperlink(node).into_iter().chain([node.parent]) {
                    sums[hub] = sums[hub].wrapping_add(colour);
                }
            }
            let refine = |(index, node): (usize, &Node)| {
                let around = [colours[node.parent], sums[hyperlink(node).unwrap_or(index)]];
                let linked = node
                    .links
                    .iter()
                    .map(|&(far, port)| mix(colours[far], port.into()));
                around.into_iter().chain(linked).fold(colours[index], mix)
            };
            colours = self.0.iter().enumerate().map(refine).collect();
        }
        colours.into_iter().fold(0, u64::wrapping_add)
    }
}
