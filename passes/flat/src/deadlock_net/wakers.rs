//! The threads that can end a wait, by a backward search for coverability.

use scoopc_ir::cap_reached;
use scoopc_ir::net::{Condition, Marking, Place};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// The search may stop at any time: with fewer ways to end a wait, more markings are suspect.
const MAX_WAKERS: usize = 2_000;
const MAX_THREADS: u64 = 8;

/// A step that a thread can take whatever the unknown values are.
pub struct SureStep {
    from: Place,
    thread: Place,
    to: Place,
    /// The threads that all its outcomes leave.
    leaves: Marking,
}

impl SureStep {
    /// Each outcome is a shared place, and threads.
    pub fn of(from: Place, thread: Place, outcomes: &[(Place, Marking)]) -> Option<SureStep> {
        let (to, first) = outcomes.first()?;
        let least = |place| outcomes.iter().map(|(_, threads)| threads.get(place)).min();
        let mut leaves = Marking::default();
        for place in first.places() {
            leaves.set(place, least(place)?);
        }
        outcomes
            .iter()
            .all(|(shared, _)| shared == to)
            .then_some(SureStep {
                from,
                thread,
                to: *to,
                leaves,
            })
    }
}

/// That the shared state is among these, and no sure steps are known to lead out of them.
pub fn may_last(blocking: &BTreeSet<Place>, steps: &[SureStep]) -> Condition {
    let mut steps_to = BTreeMap::<Place, Vec<&SureStep>>::new();
    let mut pending = VecDeque::new();
    for step in steps.iter().filter(|step| blocking.contains(&step.from)) {
        if blocking.contains(&step.to) {
            steps_to.entry(step.to).or_default().push(step);
        } else {
            pending.push_back((step.from, super::marking([step.thread])));
        }
    }
    // By shared place: the least sets of threads that can leave.
    let (mut wakers, mut count) = (BTreeMap::<Place, Vec<Marking>>::new(), 0);
    while let Some((shared, threads)) = pending.pop_front() {
        let known = wakers.entry(shared).or_default();
        if threads.total() > MAX_THREADS || known.iter().any(|fewer| threads.covers(fewer)) {
            continue;
        }
        count += 1;
        if count > MAX_WAKERS {
            cap_reached(MAX_WAKERS, "ways to end one wait in the net");
            break;
        }
        for step in steps_to.get(&shared).into_iter().flatten() {
            let mut earlier = threads.clone();
            for (place, left) in step.leaves.iter() {
                earlier.set(place, earlier.get(place).saturating_sub(left));
            }
            earlier.add(step.thread, 1);
            pending.push_back((step.from, earlier));
        }
        known.retain(|more| !more.covers(&threads));
        known.push(threads);
    }
    let is_present = |threads: &Marking| {
        Condition::all(
            threads
                .iter()
                .map(|(place, count)| Condition::at_least([(place, 1)], count.into())),
        )
    };
    Condition::any(blocking.iter().map(|&shared| {
        let can_leave = Condition::any(wakers.get(&shared).into_iter().flatten().map(is_present));
        Condition::all([Condition::at_least([(shared, 1)], 1), can_leave.negated()])
    }))
}
