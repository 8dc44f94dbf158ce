//! Guidance: fires an optimum of the state inequation, in whatever order the net allows.

use super::Forward;
use crate::reduce::MAX_STEPS;
use crate::work_counter::WorkCounter;
use scoopc_ir::net::{Count, Marking, OMEGA, Transition};
use scoopc_search::Limit;
use std::collections::HashMap;

impl Forward<'_> {
    /// Extends the tree from its root by as many of the firings as can be made.
    pub fn follow(
        &mut self,
        mut ready: Vec<(usize, Count)>,
        work_counter: &mut WorkCounter,
    ) -> Result<(), Limit> {
        // The firings that lack a token, by the place that they wait for.
        let mut waiting: HashMap<_, Vec<_>> = HashMap::new();
        let (mut node, mut fired) = (0, 0);
        while let Some((index, count)) = ready.pop()
            && self.hit.is_none()
            && fired <= MAX_STEPS
        {
            let transition = &self.core.transitions[index];
            let marking = self.marking(node);
            let mut needs = transition.pre.iter();
            if let Some((lacking, _)) = needs.find(|&(place, n)| marking.get(place) < n) {
                waiting.entry(lacking).or_default().push((index, count));
                continue;
            }
            let repeats = most_repeats(transition, marking).min(count).max(1);
            let next = repeated(transition, repeats).successor(marking, &[]);
            node = match self.covering(&next) {
                Some(known) => known,
                None => self.add(next, node, (index, repeats), &[]),
            };
            fired += repeats as usize;
            if count > repeats {
                ready.push((index, count - repeats));
            }
            ready.extend(
                transition
                    .gains()
                    .filter_map(|p| waiting.remove(&p))
                    .flatten(),
            );
            work_counter.spend(50 + self.take_work())?;
        }
        Ok(())
    }
}

/// How often an enabled transition can fire in a row, as one step of the tree.
fn most_repeats(transition: &Transition, marking: &Marking) -> Count {
    if !transition.transfers.is_empty() {
        return 1;
    }
    let limits = transition.pre.iter().filter_map(|(place, taken)| {
        let held = marking.get(place);
        let lost = taken.saturating_sub(transition.post.get(place));
        (held != OMEGA && lost > 0).then(|| (held - taken) / lost + 1)
    });
    limits.fold(MAX_STEPS as Count + 1, Count::min)
}

fn repeated(transition: &Transition, repeats: Count) -> Transition {
    let grown = |own: &Marking, other: &Marking| {
        let surplus = |place, n: Count| {
            n.saturating_sub(other.get(place))
                .saturating_mul(repeats - 1)
        };
        own.iter()
            .map(|(place, n)| (place, n.saturating_add(surplus(place, n))))
            .collect()
    };
    Transition {
        transfers: transition.transfers.clone(),
        ..Transition::plain(
            grown(&transition.pre, &transition.post),
            grown(&transition.post, &transition.pre),
        )
    }
}
