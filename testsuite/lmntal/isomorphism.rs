//! States are graphs up to isomorphism, exactly.

use crate::counts;
use crate::naive::{Graph, RULES};
use crate::support::seeds;
use fastrand::Rng;
use std::collections::BTreeSet;

/// How many of the graphs the rewriter tells apart.
fn classes(texts: impl Iterator<Item = String>) -> u64 {
    let rules: String = texts.map(|text| format!("start :- {text}.\n")).collect();
    counts(&format!("start. {rules}"))[2]
}

#[test]
fn small_graphs_fall_into_the_classes_of_brute_force() {
    for seed in seeds(60) {
        let rng = &mut Rng::with_seed(seed);
        let size = [rng.usize(..4), rng.usize(..4), 2 * rng.usize(..3)];
        let graphs = Vec::from_iter((0..60).map(|_| Graph::random(rng, size)));
        let expected = BTreeSet::from_iter(graphs.iter().map(Graph::canonical));
        let twice = graphs.iter().chain(&graphs).map(|graph| graph.text(rng));
        assert_eq!(classes(twice), expected.len() as u64, "seed {seed}");
    }
}

#[test]
fn large_graphs_keep_their_form_in_any_order_and_under_any_names() {
    for seed in seeds(150) {
        let rng = &mut Rng::with_seed(seed);
        let size = [rng.usize(..12), rng.usize(..25), 2 * rng.usize(..10)];
        let graph = Graph::random(rng, size);
        assert_eq!(classes((0..6).map(|_| graph.text(rng))), 1, "seed {seed}");
    }
}

/// Vertices are membranes, and an edge is a link between two of them.
fn undirected(vertices: usize, edges: &[(usize, usize)], rng: &mut Rng) -> String {
    let mut ends = vec![Vec::new(); vertices];
    for (index, &(a, b)) in edges.iter().enumerate() {
        [a, b]
            .iter()
            .for_each(|&end| ends[end].push(format!("+E{index}")));
    }
    ends.iter_mut().for_each(|own| rng.shuffle(own));
    rng.shuffle(&mut ends);
    Vec::from_iter(ends.iter().map(|own| format!("{{{}}}", own.join(", ")))).join(", ")
}

/// The rook's graph and Shrikhande's are strongly regular with the same parameters, so no count of
/// neighbours tells them apart.
#[test]
fn regular_graphs_are_told_apart() {
    let on_torus = |steps: &[(usize, usize)]| {
        let edge = |v: usize, (x, y)| (v, (v / 4 + x) % 4 * 4 + (v + y) % 4);
        let all = (0..16).flat_map(|v| steps.iter().map(move |&step| edge(v, step)));
        Vec::from_iter(BTreeSet::from_iter(all.map(|(a, b)| (a.min(b), a.max(b)))))
    };
    let rook = on_torus(&[(0, 1), (0, 2), (1, 0), (2, 0)]);
    let shrikhande = on_torus(&[(0, 1), (1, 0), (1, 1)]);
    let rng = &mut Rng::with_seed(0);
    let graphs = [&rook, &shrikhande].into_iter().cycle().take(8);
    assert_eq!(classes(graphs.map(|edges| undirected(16, edges, rng))), 2);
}

#[test]
fn state_spaces_equal_those_of_a_naive_rewriter() {
    for seed in seeds(60) {
        let rng = &mut Rng::with_seed(seed);
        let size = [rng.usize(..3), rng.usize(1..4), 2 * rng.usize(..2)];
        let graph = Graph::random(rng, size);
        let text = graph.text(rng);
        assert_eq!(
            counts(&format!("start. start :- {text}. {RULES}")),
            {
                let [states, transitions, finals] = graph.counts();
                [states + 1, transitions + 1, finals]
            },
            "{text}"
        );
    }
}
