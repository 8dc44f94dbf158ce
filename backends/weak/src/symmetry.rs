//! Finds the threads that may change places: they start alike, own nothing, and are joined all at once.

use crate::accesses::{Access, Accesses};
use crate::futures::{AccessSet, Futures};
use scoopc_machine::threads::ComponentId;
use std::collections::{BTreeMap, BTreeSet};

/// Whether nothing can tell in which order the first thread joins these.
fn are_joined_alike(
    class: &[u32],
    start: ComponentId,
    futures: &Futures,
    accesses: &Accesses,
) -> bool {
    let has_join = |set: &AccessSet, thread| {
        accesses
            .id_of(Access::Join(thread))
            .is_some_and(|id| set.has(id))
    };
    let is_join = |id| matches!(accesses.all[id], Access::Join(_));
    futures.transitions.iter().all(|step| {
        let Some(joined) = step.joined.filter(|thread| class.contains(thread)) else {
            return true;
        };
        let is_quiet = step
            .accesses
            .iter()
            .all(|&id| is_join(id) || !accesses.matters(id));
        let comes_at_once = |other| {
            let is_next = |&state: &ComponentId| {
                has_join(&futures.of(state).all, other)
                    && futures.of(state).before_joining(other).iter().all(is_join)
            };
            is_quiet && step.to.iter().all(is_next)
        };
        let has_come = |other| !has_join(futures.of(start).before_joining(other), joined);
        step.thread == 0
            && class
                .iter()
                .all(|&other| other == joined || has_come(other) || comes_at_once(other))
    })
}

/// `first_states` has each thread with each state that it has started in.
pub fn classes(
    first_states: &BTreeSet<(u32, ComponentId)>,
    start: ComponentId,
    futures: &Futures,
    accesses: &Accesses,
) -> Vec<Vec<u32>> {
    let mut by_state = BTreeMap::<ComponentId, Vec<u32>>::new();
    for &(thread, state) in first_states {
        let allocates = accesses
            .id_of(Access::Allocation)
            .is_some_and(|id| futures.of(state).all.has(id));
        if !allocates
            && first_states
                .iter()
                .filter(|(other, _)| *other == thread)
                .count()
                == 1
        {
            by_state.entry(state).or_default().push(thread);
        }
    }
    let classes = by_state.into_values().filter(|class| class.len() > 1);
    classes
        .filter(|class| are_joined_alike(class, start, futures, accesses))
        .collect()
}
