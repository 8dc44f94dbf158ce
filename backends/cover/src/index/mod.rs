//! Tables that find markings and transitions without a scan of all.

mod subsets;
mod supersets;
mod transitions;

pub use subsets::Subsets;
pub use supersets::Supersets;
pub use transitions::{Consumers, Producers};

#[cfg(test)]
mod tests {
    use super::*;
    use scoopc_ir::net::{Marking, OMEGA, Place};

    #[test]
    fn the_tables_of_markings_agree_with_a_scan() {
        let mut random = fastrand::Rng::with_seed(1);
        for places in [4, 12, 900] {
            let (mut subsets, mut supersets) = (Subsets::default(), Supersets::default());
            for id in 0..700 {
                let counts = [1, 1, 1, 2, 3, OMEGA];
                let marking: Marking = (0..random.usize(0..6))
                    .map(|_| (Place(random.u32(0..places)), counts[random.usize(0..6)]))
                    .collect();
                let stored = supersets.markings();
                if stored.contains(&marking) {
                    continue;
                }
                let accepts = |other: usize| !(other + id).is_multiple_of(3);
                let below = |other: usize| accepts(other) && marking.covers(&stored[other]);
                let above = |other: usize| accepts(other) && stored[other].covers(&marking);
                let found = subsets.below(&marking, accepts);
                assert_eq!(
                    found.map(below),
                    (0..stored.len()).any(below).then_some(true)
                );
                let found = supersets.above(&marking, accepts);
                assert_eq!(
                    found.map(above),
                    (0..stored.len()).any(above).then_some(true)
                );
                subsets.insert(&marking, stored.len());
                supersets.push(marking);
            }
        }
    }
}
