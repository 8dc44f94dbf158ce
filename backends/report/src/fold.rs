//! Picks the steps of a long trace that the text report shows.

use crate::Report;
use std::collections::HashSet;

/// Where the trace is all that there is to tell: the steps at its start and at its end.
const FIRST_STEPS: usize = 10;
const LAST_STEPS: usize = 50;
/// In lines, after a finding: the longest trace that is shown whole, and the room for any other.
const LONGEST_WHOLE: usize = 20;
const ROOM: usize = 12;
/// Of one step, so many changes are shown in a folded trace.
const MAX_CHANGES: usize = 3;

pub(crate) struct Folding {
    pub is_shown: Vec<bool>,
    pub max_changes: usize,
}

impl Report {
    pub(crate) fn folding(&self) -> Folding {
        let (steps, count) = (&self.trace, self.trace.len());
        let lines: usize = steps.iter().map(|step| 1 + step.changes.len()).sum();
        let principals = self
            .findings
            .first()
            .map_or(Vec::new(), |finding| finding.principals());
        if lines <= LONGEST_WHOLE || principals.iter().all(|party| party.state.stack.is_empty()) {
            let is_shown =
                (0..count).map(|index| index < FIRST_STEPS || index + LAST_STEPS >= count);
            return Folding {
                is_shown: is_shown.collect(),
                max_changes: usize::MAX,
            };
        }
        let backwards = || (0..count).rev();
        let mut involved =
            HashSet::<&String>::from_iter(principals.iter().map(|party| &party.processor));
        let mut unseen = involved.clone();
        let last_of_each =
            Vec::from_iter(backwards().filter(|&index| unseen.remove(&steps[index].processor)));
        involved.extend(principals.iter().flat_map(|party| &party.state.locks));
        involved.extend(
            last_of_each
                .iter()
                .flat_map(|&index| &steps[index].partners),
        );
        let concerns_them = |&index: &usize| {
            let step = &steps[index];
            involved.contains(&step.processor)
                || step
                    .partners
                    .iter()
                    .any(|partner| involved.contains(partner))
        };
        let by_importance = (count.checked_sub(1).into_iter())
            .chain(last_of_each.iter().copied().take(2))
            .chain(backwards().filter(|&index| steps[index].is_key))
            .chain(last_of_each.iter().copied())
            .chain(backwards().filter(concerns_them));
        let (mut is_shown, mut used) = (vec![false; count], 0);
        for index in by_importance {
            if !is_shown[index] {
                let has_neighbour =
                    index > 0 && is_shown[index - 1] || is_shown.get(index + 1) == Some(&true);
                used +=
                    1 + steps[index].changes.len().min(MAX_CHANGES) + usize::from(!has_neighbour);
                is_shown[index] = true;
            }
            if used >= ROOM {
                break;
            }
        }
        Folding {
            is_shown,
            max_changes: MAX_CHANGES,
        }
    }
}
