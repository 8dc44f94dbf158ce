//! The textbook backward search on dense vectors, which moves one token at a time.

use scoopc_ir::net::{Marking, Net, Place, Transition};
use std::collections::{BTreeSet, VecDeque};

type Vector = Vec<u32>;

fn covers(large: &Vector, small: &Vector) -> bool {
    large.iter().zip(small).all(|(a, b)| a >= b)
}

fn dense(net: &Net, marking: &Marking) -> Vector {
    net.places.iter().map(|place| marking.get(place)).collect()
}

fn predecessors(net: &Net, transition: &Transition, goal: &Vector) -> BTreeSet<Vector> {
    let can_supply = |from: Place, to: Place| {
        let transfer = transition.transfers.iter().find(|t| t.source == from);
        transfer.map_or(from == to, |transfer| transfer.destinations.contains(&to))
    };
    let mut found = BTreeSet::from([dense(net, &transition.pre)]);
    for to in net.places.iter() {
        for _ in transition.post.get(to)..goal[to.index()] {
            let mut longer = BTreeSet::new();
            for from in net.places.iter().filter(|&from| can_supply(from, to)) {
                longer.extend(found.iter().cloned().map(|mut vector| {
                    vector[from.index()] += 1;
                    vector
                }));
            }
            found = longer;
        }
    }
    found
}

pub fn is_coverable(net: &Net) -> bool {
    let start = dense(net, &net.initial.most);
    let mut pending: VecDeque<_> = net
        .targets
        .iter()
        .map(|t| dense(net, &t.at_least))
        .collect();
    let mut basis: Vec<Vector> = Vec::new();
    while let Some(goal) = pending.pop_front() {
        if covers(&start, &goal) {
            return true;
        }
        let shared_tokens: u32 = goal[..net.places.shared_count()].iter().sum();
        if shared_tokens <= 1 && !basis.iter().any(|known| covers(&goal, known)) {
            pending.extend(
                net.transitions
                    .iter()
                    .flat_map(|t| predecessors(net, t, &goal)),
            );
            basis.retain(|known| !covers(known, &goal));
            basis.push(goal);
        }
    }
    false
}
