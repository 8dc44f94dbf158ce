//! A basis of the P-flows: the weighted sums of tokens that no transition changes.

use crate::indexed::{IndexedNet, Vector};
use num_integer::Integer;
use scoopc_ir::net::Place;
use scoopc_search::{Limit, Monitor};

/// A flow with a larger weight is dropped, and all are once the work is more than this.
const MAX_WEIGHT: i128 = 1 << 20;
const MAX_WORK: usize = 30_000_000;

pub struct Flow {
    /// No other flow of the basis has this place, so the other places determine it.
    pub own: Place,
    pub weights: Vector,
}

pub fn weight(vector: &[(Place, i64)], place: Place) -> i64 {
    let found = vector.binary_search_by_key(&place, |&(place, _)| place);
    found.map_or(0, |index| vector[index].1)
}

pub fn weigh(weights: &[(Place, i64)], tokens: &[i64]) -> i128 {
    let term = |&(p, k): &(Place, i64)| i128::from(k) * i128::from(tokens[p.index()]);
    weights.iter().map(term).sum()
}

/// Gaussian elimination. It starts from one sum for each place, and each transition that changes
/// some sums uses up the shortest of them to mend the others.
pub fn flows(net: &IndexedNet, monitor: &dyn Monitor) -> Result<Vec<Flow>, Limit> {
    let mut sums = Vec::from_iter(net.places().map(|place| vec![(place, 1)]));
    // For each place, the sums that may have it, perhaps with repeats.
    let mut sums_with = Vec::from_iter(net.places().map(|place| vec![place.index()]));
    let mut order = Vec::from_iter(&net.effects);
    order.sort_by_key(|effect| effect.len());
    let (mut work, mut next_poll) = (0, 0);
    for effect in order {
        let mut terms: Vec<(usize, i128)> = Vec::new();
        for &(place, by) in effect {
            let holders = &mut sums_with[place.index()];
            work += 4 * holders.len();
            holders.sort_unstable();
            holders.dedup();
            holders.retain(|&sum| match weight(&sums[sum], place) {
                0 => false,
                factor => {
                    terms.push((sum, i128::from(factor) * i128::from(by)));
                    true
                }
            });
        }
        terms.sort_unstable();
        let changes = terms.chunk_by(|a, b| a.0 == b.0);
        let changes = changes.map(|same| (same[0].0, same.iter().map(|it| it.1).sum::<i128>()));
        let changes = Vec::from_iter(changes.filter(|&(_, change)| change != 0));
        let cost = |&&(sum, change): &&(usize, i128)| (change.abs() > 1, sums[sum].len());
        let Some(&(used, used_change)) = changes.iter().min_by_key(cost) else {
            continue;
        };
        let pivot = std::mem::take(&mut sums[used]);
        for &(sum, change) in changes.iter().filter(|&&(sum, _)| sum != used) {
            work += sums[sum].len() + pivot.len();
            sums[sum] = combine((used_change, &sums[sum]), (-change, &pivot)).unwrap_or_default();
            for &(place, _) in &pivot {
                sums_with[place.index()].push(sum);
            }
        }
        if work > MAX_WORK {
            return Ok(Vec::new());
        } else if work > next_poll {
            next_poll = work + 100_000;
            monitor.poll()?;
        }
    }
    let all = net.places().zip(sums).filter(|(_, sum)| !sum.is_empty());
    Ok(all.map(|(own, weights)| Flow { own, weights }).collect())
}

/// `a * left + b * right`, in lowest terms. None if a weight is too large.
fn combine((a, left): (i128, &Vector), (b, right): (i128, &Vector)) -> Option<Vector> {
    let scaled = |factor: i128| move |&(p, k): &(Place, i64)| (p, factor * i128::from(k));
    let mut terms = Vec::from_iter(
        left.iter()
            .map(scaled(a))
            .chain(right.iter().map(scaled(b))),
    );
    terms.sort_by_key(|&(place, _)| place);
    let sums = terms.chunk_by(|a, b| a.0 == b.0);
    let sums = sums.map(|same| (same[0].0, same.iter().map(|it| it.1).sum::<i128>()));
    let sums = Vec::from_iter(sums.filter(|&(_, sum)| sum != 0));
    let divisor = (sums.iter()).fold(0, |d: i128, (_, k)| if d == 1 { 1 } else { d.gcd(k) });
    let lowest = |(place, sum): (Place, i128)| {
        let weight = if divisor == 1 { sum } else { sum / divisor };
        (weight.abs() <= MAX_WEIGHT).then_some((place, weight as i64))
    };
    sums.into_iter().map(lowest).collect()
}
