//! Linear bounds and traps, and the markings that they rule out.

use foldhash::HashMap;
use scoopc_ir::net::{Marking, Place, Transition};
use serde::{Deserialize, Serialize};

/// The weighted sum of the tokens never exceeds `limit`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bound {
    /// Each place's weight, as its count.
    pub weights: Marking,
    pub limit: u64,
}

impl Bound {
    pub fn weigh(&self, marking: &Marking) -> u128 {
        let terms = marking.iter();
        terms
            .map(|(place, count)| u128::from(self.weights.get(place)) * u128::from(count))
            .sum()
    }
}

/// Whether some place of a trap is marked after a transition if one was before it.
pub fn keeps_marked(transition: &Transition, is_inside: impl Fn(Place) -> bool) -> bool {
    let stays_inside = |to: &[Place]| !to.is_empty() && to.iter().all(|&place| is_inside(place));
    transition.post.places().any(&is_inside)
        || !transition.pre.places().any(&is_inside)
            && transition
                .transfers
                .iter()
                .all(|transfer| !is_inside(transfer.source) || stays_inside(&transfer.destinations))
}

#[derive(Default)]
pub struct Constraints {
    pub bounds: Vec<Bound>,
    /// Sets of places of which one is always marked.
    pub traps: Vec<Vec<Place>>,
    /// The bounds that weigh each place, with its weight.
    weighing: HashMap<Place, Vec<(u32, u32)>>,
    /// Scratch space: a sum for each bound, all zero between calls.
    sums: Vec<u64>,
    /// Table entries read so far.
    pub work: u64,
}

impl Constraints {
    pub fn add(&mut self, bound: Bound) {
        for (place, weight) in bound.weights.iter() {
            let entry = (self.bounds.len() as u32, weight);
            self.weighing.entry(place).or_default().push(entry);
        }
        self.bounds.push(bound);
        self.sums.push(0);
    }

    /// Whether every marking that covers this one breaks a bound or leaves a trap empty.
    pub fn excludes(&mut self, marking: &Marking) -> bool {
        self.test(marking, self.traps.len())
    }

    pub fn breaks_bound(&mut self, marking: &Marking) -> bool {
        self.test(marking, 0)
    }

    fn test(&mut self, marking: &Marking, trap_count: usize) -> bool {
        if self.bounds.is_empty() {
            return false;
        }
        let terms = |place: Place| self.weighing.get(&place).map_or(&[][..], Vec::as_slice);
        let mut is_excluded = false;
        for (place, count) in marking.iter() {
            for &(bound, weight) in terms(place) {
                let sum = &mut self.sums[bound as usize];
                *sum = sum.saturating_add(u64::from(weight) * u64::from(count));
                is_excluded |= *sum > self.bounds[bound as usize].limit;
            }
            self.work += 2 + terms(place).len() as u64 / 2;
        }
        let has_no_room = |&place: &Place| {
            marking.get(place) == 0
                && terms(place).iter().any(|&(bound, weight)| {
                    let sum = self.sums[bound as usize].saturating_add(weight.into());
                    sum > self.bounds[bound as usize].limit
                })
        };
        let mut traps = self.traps[..trap_count].iter();
        is_excluded = is_excluded || traps.any(|trap| trap.iter().all(has_no_room));
        self.work += 4 * trap_count as u64;
        for &(bound, _) in marking.places().flat_map(terms) {
            self.sums[bound as usize] = 0;
        }
        is_excluded
    }
}
