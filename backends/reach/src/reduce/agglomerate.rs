//! The rules that join each producer of a place with each of its consumers, and drop the place.

use super::Reducer;
use scoopc_ir::net::{Goal, MAX_COUNT, Marking, Place, Transition};

/// An agglomeration may leave so many more transitions than it found.
const MAX_GROWTH: usize = 1;
/// The most firings that one agglomeration puts into a step, or before the start.
const MAX_REPEATS: u32 = 1 << 10;

/// `left + times * right` without the place. None if a weight is too large.
fn joined(left: &Marking, right: &Marking, times: u32, place: Place) -> Option<Marking> {
    let repeated = right.iter().map(|(p, n)| (p, n.saturating_mul(times)));
    let sum: Marking = left
        .iter()
        .chain(repeated)
        .filter(|it| it.0 != place)
        .collect();
    let fits = sum.iter().all(|(_, count)| count <= MAX_COUNT);
    fits.then_some(sum)
}

impl Reducer {
    /// Whether it has no inhibitor arc, and touches no observed place.
    fn is_invisible(&self, transition: &Transition) -> bool {
        let mut touched = transition.pre.places().chain(transition.post.places());
        transition.at_most.is_empty() && !touched.any(|place| self.is_observed[place.index()])
    }

    /// Each consumer needs one token of the place and nothing else, so it can fire as soon as that
    /// is there. It only adds tokens, so that harms no later step.
    pub(super) fn post_agglomerate(&mut self, place: Place) -> bool {
        let is_prompt = |it: &Transition| {
            it.pre.entries() == [(place, 1)] && it.post.get(place) == 0 && self.is_invisible(it)
        };
        if !self.consumers(place).all(|(_, it)| is_prompt(it)) {
            return false;
        }
        let tokens = self.initial[place.index()];
        let weights = self.producers(place).map(|(_, it)| it.post.get(place));
        let most = weights.max().unwrap_or(0);
        let consumers = Vec::from_iter(self.consumers(place));
        let (only, output) = match consumers[..] {
            _ if tokens == 0 && most == 1 => return self.join_around(place),
            [(index, it)] if tokens.max(most.into()) <= MAX_REPEATS.into() => {
                (index, it.post.clone())
            }
            _ => return false,
        };
        let after = |(p, n): (Place, u32)| self.initial[p.index()] + tokens * i64::from(n);
        if output.iter().any(|it| after(it) > MAX_COUNT.into()) || !self.join_around(place) {
            return false;
        }
        for (filled, count) in output.iter() {
            self.initial[filled.index()] += tokens * i64::from(count);
        }
        if tokens > 0 {
            (self.lifting.prefix).push((self.sequences[only], tokens as u64));
        }
        true
    }

    /// Each producer gives one token to the place and nothing else, so it can wait until that is
    /// needed. For a deadlock, waiting must change nothing: no other transition takes its tokens,
    /// and it cannot fire for ever.
    pub(super) fn pre_agglomerate(&mut self, place: Place) -> bool {
        let is_persistent = |index: usize, it: &Transition| {
            let is_own = |input| self.consumers(input).all(|(other, _)| other == index);
            !it.pre.is_empty() && it.pre.places().all(is_own)
        };
        let can_wait = |(index, it): (usize, &Transition)| {
            it.post.entries() == [(place, 1)]
                && it.pre.get(place) == 0
                && self.is_invisible(it)
                && (self.goal != Goal::Deadlock || is_persistent(index, it))
        };
        let takes_one = |it: &Transition| it.pre.get(place) == 1 && it.post.get(place) == 0;
        self.initial[place.index()] == 0
            && self.producers(place).all(can_wait)
            && self.consumers(place).all(|(_, it)| takes_one(it))
            && self.join_around(place)
    }

    /// The producers give nothing else that the consumers need, or the consumers need nothing else.
    fn join_around(&mut self, place: Place) -> bool {
        let producers = Vec::from_iter(self.producers(place));
        let consumers = Vec::from_iter(self.consumers(place));
        let old = producers.len() + consumers.len();
        if consumers.is_empty() || producers.len() * consumers.len() > old + MAX_GROWTH {
            return false;
        }
        let mut pairs = Vec::new();
        for &(producer, first) in &producers {
            for &(consumer, second) in &consumers {
                let times = first.post.get(place);
                let pre = joined(&first.pre, &second.pre, times, place);
                let Some((pre, post)) = pre.zip(joined(&first.post, &second.post, times, place))
                else {
                    return false;
                };
                let transition = Transition {
                    at_most: [&first.at_most[..], &second.at_most[..]].concat(),
                    ..Transition::plain(pre, post)
                };
                pairs.push((transition, producer, consumer, times));
            }
        }
        for index in Vec::from_iter(producers.iter().chain(&consumers).map(|it| it.0)) {
            self.transitions[index] = None;
        }
        for (transition, producer, consumer, times) in pairs {
            let (first, second) = (self.sequences[producer], self.sequences[consumer]);
            let sequence = self.lifting.join(first, second, times.into());
            self.add(transition, sequence);
        }
        self.drop_place(place);
        true
    }
}
