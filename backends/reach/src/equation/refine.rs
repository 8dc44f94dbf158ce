//! Finds the traps and siphons that refute a solution, after Esparza, Ledesma-Garza, Majumdar, Meyer
//! and Niksic, "An SMT-Based Approach to Coverability Analysis". Small ones say more.

use super::Lemma;
use super::lemma::{Class, touches};
use crate::indexed::IndexedNet;
use scoopc_ir::net::Place;

/// The most lemmas that one solution gives.
const MAX_LEMMAS: usize = 24;

/// The greatest set of empty places that the used transitions cannot empty once it is marked.
fn greatest_trap(net: &IndexedNet, tokens: &[i128], is_used: &[bool]) -> Vec<bool> {
    let mut inside = Vec::from_iter(tokens.iter().map(|&count| count == 0));
    let (mut outputs, mut givers) = (vec![0; is_used.len()], vec![Vec::new(); inside.len()]);
    let mut leaking = Vec::new();
    for (index, transition) in net
        .transitions
        .iter()
        .enumerate()
        .filter(|it| is_used[it.0])
    {
        for place in transition.post.places().filter(|it| inside[it.index()]) {
            outputs[index] += 1;
            givers[place.index()].push(index);
        }
        leaking.extend((outputs[index] == 0).then_some(index));
    }
    while let Some(index) = leaking.pop() {
        for place in net.transitions[index].pre.places() {
            if std::mem::take(&mut inside[place.index()]) {
                for &giver in &givers[place.index()] {
                    outputs[giver] -= 1;
                    leaking.extend((outputs[giver] == 0).then_some(giver));
                }
            }
        }
    }
    inside
}

/// Traps of the used transitions that are empty in the solution, though a seed was once marked.
pub fn traps(net: &IndexedNet, tokens: &[i128], is_used: &[bool], seeds: &[Place]) -> Vec<Lemma> {
    let greatest = greatest_trap(net, tokens, is_used);
    let (mut lemmas, mut is_covered) = (Vec::new(), vec![false; tokens.len()]);
    for &seed in seeds.iter().filter(|it| greatest[it.index()]) {
        if is_covered[seed.index()] || lemmas.len() == MAX_LEMMAS {
            continue;
        }
        let (mut trap, mut inside, mut next) = (vec![seed], vec![false; tokens.len()], 0);
        inside[seed.index()] = true;
        while let Some(&place) = trap.get(next) {
            (next, is_covered[place.index()]) = (next + 1, true);
            let takers = net.arcs[place.index()].decreased_by.iter();
            for &taker in takers.filter(|&&it| is_used[it]) {
                let post = &net.transitions[taker].post;
                let candidates = post.places().filter(|it| greatest[it.index()]);
                if !touches(post, &inside)
                    && let Some(output) =
                        candidates.min_by_key(|it| net.arcs[it.index()].decreased_by.len())
                {
                    inside[output.index()] = true;
                    trap.push(output);
                }
            }
        }
        lemmas.push(Lemma::Trap(trap));
    }
    lemmas
}

/// Siphons of the used transitions that start empty, though a fired class needs them.
pub fn siphons(net: &IndexedNet, fired: &[&Class], is_used: &[bool]) -> Vec<Lemma> {
    let mut is_empty = Vec::from_iter(net.initial.iter().map(|&count| count == 0));
    let mut pending = Vec::from_iter(fired.iter().flat_map(|class| &class.members).copied());
    while let Some(index) = pending.pop() {
        let transition = &net.transitions[index];
        if is_used[index] && !touches(&transition.pre, &is_empty) {
            for place in transition.post.places() {
                if std::mem::take(&mut is_empty[place.index()]) {
                    pending.extend(
                        net.arcs[place.index()]
                            .needed_by
                            .iter()
                            .map(|it| it.transition),
                    );
                }
            }
        }
    }
    let is_blocked = |&it: &usize| touches(&net.transitions[it].pre, &is_empty);
    let (mut lemmas, mut is_covered) = (Vec::new(), vec![false; is_used.len()]);
    for class in fired.iter().filter(|it| it.members.iter().all(is_blocked)) {
        if is_covered[class.members[0]] || lemmas.len() == MAX_LEMMAS {
            continue;
        }
        let (mut siphon, mut inside) = (Vec::new(), vec![false; is_empty.len()]);
        let mut pending = class.members.clone();
        while let Some(index) = pending.pop() {
            is_covered[index] = true;
            let pre = &net.transitions[index].pre;
            if !touches(pre, &inside)
                && let Some(input) = pre.places().find(|it| is_empty[it.index()])
            {
                inside[input.index()] = true;
                siphon.push(input);
                pending.extend(
                    net.arcs[input.index()]
                        .increased_by
                        .iter()
                        .filter(|&&it| is_used[it]),
                );
            }
        }
        lemmas.push(Lemma::Siphon(siphon));
    }
    lemmas
}
