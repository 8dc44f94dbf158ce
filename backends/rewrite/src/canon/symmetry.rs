//! Ties in a labelling. A hash of their surroundings parts most. Each of the rest is tried, unless
//! an automorphism that has turned up maps it to one that was (McKay's pruning).

use super::labelling::{Candidates, Labeller, Mark, mix};
use crate::graph::{Graph, NodeId};
use crate::symbols::Functor;
use cranelift_entity::EntityRef;

#[derive(Default)]
pub struct TieScratch {
    /// By node: its distance, counted on from earlier walks, and a hash of the ways there.
    reached: Vec<(u64, u64)>,
    clock: u64,
    queue: Vec<NodeId>,
    /// Nodes that some automorphism maps to each other.
    alike: Vec<[NodeId; 2]>,
}

/// A whole labelling.
struct Leaf {
    code: Vec<u8>,
    /// The atoms, then the membranes.
    order: Vec<NodeId>,
}

impl Labeller {
    pub(super) fn narrow_by_surroundings(&mut self, graph: &Graph, candidates: &mut Candidates) {
        let mut scratch = std::mem::take(&mut self.symmetry);
        if scratch.reached.len() < graph.capacity() {
            scratch.reached.resize(graph.capacity(), (0, 0));
        }
        let mut hashes = smallvec::SmallVec::<[u64; 8]>::new();
        for &start in candidates.iter() {
            hashes.push(self.surroundings(graph, start, &mut scratch));
            if self.watch.is_over(scratch.queue.len()) {
                break;
            }
        }
        // The rarest leaves the fewest to try.
        let mut sorted = hashes.clone();
        sorted.sort_unstable();
        let rarest = sorted.chunk_by(|a, b| a == b).min_by_key(|run| run.len());
        let mut each = hashes.iter();
        candidates.retain(|_| each.next() == rarest.map(|run| &run[0]));
        self.symmetry = scratch;
    }

    /// Walks breadth first over the nodes without a number, up to the hubs that have one.
    fn surroundings(&self, graph: &Graph, start: NodeId, scratch: &mut TieScratch) -> u64 {
        let TieScratch {
            reached,
            clock,
            queue,
            ..
        } = scratch;
        let first = *clock + 1;
        let mut sum = 0_u64;
        let mut next = 0;
        queue.clear();
        queue.push(start);
        reached[start.index()] = (first, 0);
        while let Some(&node) = queue.get(next) {
            next += 1;
            let (distance, ways) = reached[node.index()];
            let hash = mix(ways, self.key(graph, node));
            *clock = distance + 1;
            let mut reach = |other: NodeId, way: u64| {
                let number = self.marks[other.index()].number;
                let (its_distance, its_ways) = &mut reached[other.index()];
                if number != Mark::UNNUMBERED || self.is_level(other) {
                    sum = sum.wrapping_add(mix(hash, number.into()));
                    return;
                }
                if *its_distance < first {
                    *its_distance = distance + 1;
                    *its_ways = 0;
                    queue.push(other);
                }
                if *its_distance == distance + 1 {
                    *its_ways = its_ways.wrapping_add(mix(hash, way));
                }
            };
            for (index, far) in (0..).zip(graph.neighbours(node)) {
                reach(far.node, index << 16 | u64::from(far.index));
            }
            reach(graph[node].parent, u64::MAX);
            let mut known_hub = Mark::UNNUMBERED;
            if graph[node].functor == Functor::HYPERLINK {
                known_hub = self.marks[self.marks[node.index()].first_child.index()].bag;
            }
            if known_hub == Mark::UNNUMBERED {
                self.for_each_member(graph, node, |member| reach(member, u64::MAX - 1));
            }
            sum = sum.wrapping_add(mix(hash, known_hub.into()));
        }
        sum
    }

    /// The least code that goes on from one of the candidates.
    pub(super) fn least_code(&mut self, graph: &Graph, candidates: Candidates) -> Vec<u8> {
        self.symmetry.alike.clear();
        self.least(graph, candidates).code
    }

    fn least(&mut self, graph: &Graph, candidates: Candidates) -> Leaf {
        // Automorphisms found from here on fix all that is numbered now.
        let (before, first_alike) = (self.progress(), self.symmetry.alike.len());
        let mut best = self.complete(graph, candidates[0], true);
        self.retreat(graph, before);
        let mut covered = vec![candidates[0]];
        for &candidate in &candidates[1..] {
            if self
                .watch
                .is_over(covered.len() * (self.symmetry.alike.len() - first_alike))
            {
                break;
            }
            self.close_under_automorphisms(&mut covered, first_alike);
            if covered.contains(&candidate) {
                continue;
            }
            covered.push(candidate);
            for is_thorough in [false, true] {
                let leaf = self.complete(graph, candidate, is_thorough);
                self.retreat(graph, before);
                if leaf.code == best.code {
                    let pairs = best.order.iter().zip(leaf.order).map(|(&a, b)| [a, b]);
                    self.symmetry.alike.extend(pairs.filter(|[a, b]| a != b));
                    break;
                } else if is_thorough && leaf.code < best.code {
                    best = leaf;
                }
            }
        }
        best
    }

    fn close_under_automorphisms(&self, nodes: &mut Vec<NodeId>, first: usize) {
        let mut next = 0;
        while let Some(&node) = nodes.get(next) {
            next += 1;
            for &[from, to] in &self.symmetry.alike[first..] {
                if from == node && !nodes.contains(&to) {
                    nodes.push(to);
                }
            }
        }
    }

    /// The least labelling that goes on from a node, or if not `is_thorough` just any.
    fn complete(&mut self, graph: &Graph, mut start: NodeId, is_thorough: bool) -> Leaf {
        loop {
            self.emit(graph, start);
            let candidates = self.candidates(graph);
            start = match candidates[..] {
                [] => break,
                [_, _, ..] if is_thorough => return self.least(graph, candidates),
                [first, ..] => first,
            };
        }
        let membranes = self
            .hubs
            .iter()
            .filter(|&&hub| graph[hub].functor == Functor::MEMBRANE);
        Leaf {
            code: self.code.clone(),
            order: self.atoms.iter().chain(membranes).copied().collect(),
        }
    }
}
