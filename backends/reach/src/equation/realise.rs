//! Walks that try to fire each transition as often as a solution of the state equation says.

use super::lemma::Encoding;
use crate::MAX_STEPS;
use crate::simulator::Simulator;
use fastrand::Rng;
use scoopc_search::Monitor;

const MAX_WALKS: usize = 300;
const MAX_WORK: u64 = 20_000_000;

pub fn run(encoding: &Encoding, firings: &[i128], monitor: &dyn Monitor) -> Option<Vec<usize>> {
    let net = encoding.net;
    let mut class_of = vec![None; net.transitions.len()];
    for (index, class) in encoding.classes.iter().enumerate() {
        class
            .members
            .iter()
            .for_each(|&it| class_of[it] = Some(index));
    }
    let (mut simulator, mut random) = (Simulator::new(net), Rng::with_seed(1));
    for walk in 0..MAX_WALKS {
        if simulator.work > MAX_WORK || monitor.poll().is_err() {
            break;
        }
        simulator.move_to(&net.initial);
        let (mut left, mut run) = (firings.to_vec(), Vec::new());
        // Some walks keep to a transition while they can, and some may leave the solution.
        let (repeats, mut detours) = (walk % 2 == 1, if walk % 4 < 2 { 0 } else { walk });
        while run.len() < MAX_STEPS && !simulator.is_at_goal() {
            let enabled = simulator.enabled();
            let is_due = |&it: &usize| class_of[it].is_some_and(|class| left[class] > 0);
            let last = run
                .last()
                .copied()
                .filter(|&it| repeats && simulator.is_enabled(it));
            let (early, late) = enabled.split_at(random.usize(..=enabled.len()));
            let mut candidates = last.into_iter().chain(late.iter().chain(early).copied());
            let step = match candidates.find(is_due) {
                Some(step) => step,
                None if detours > 0 && !enabled.is_empty() => {
                    detours -= 1;
                    enabled[random.usize(..enabled.len())]
                }
                None => break,
            };
            simulator.work += enabled.len() as u64 / 2;
            class_of[step].iter().for_each(|&class| left[class] -= 1);
            simulator.fire(step);
            run.push(step);
        }
        if simulator.is_at_goal() {
            return Some(run);
        }
    }
    None
}
