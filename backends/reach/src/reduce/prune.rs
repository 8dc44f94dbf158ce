//! The rules that only drop places and transitions.

use super::Reducer;
use foldhash::HashMap;
use scoopc_ir::net::{Comparison, Condition, Goal, Place, Transition};

impl Reducer {
    /// A place is *fed* if a transition that may fire adds to it. Any other never exceeds its start.
    pub(super) fn drop_dead_transitions(&mut self) -> bool {
        let lacks =
            |place: Place, it: &Transition| self.initial[place.index()] < it.pre.get(place).into();
        let mut lacking = vec![0; self.transitions.len()];
        let mut firing = Vec::new();
        for (index, transition) in self.live() {
            lacking[index] = transition
                .pre
                .places()
                .filter(|&p| lacks(p, transition))
                .count();
            firing.extend((lacking[index] == 0).then_some(transition));
        }
        let mut is_fed = vec![false; self.initial.len()];
        while let Some(transition) = firing.pop() {
            for place in transition.gains() {
                if !std::mem::replace(&mut is_fed[place.index()], true) {
                    for (index, next) in self.consumers(place).filter(|(_, it)| lacks(place, it)) {
                        lacking[index] -= 1;
                        firing.extend((lacking[index] == 0).then_some(next));
                    }
                }
            }
        }
        self.drop_transitions(|index| lacking[index] > 0)
    }

    fn drop_transitions(&mut self, is_needless: impl Fn(usize) -> bool) -> bool {
        let mut has_dropped = false;
        for (index, transition) in self.transitions.iter_mut().enumerate() {
            has_dropped |= is_needless(index) && transition.take().is_some();
        }
        if has_dropped {
            self.observe();
        }
        has_dropped
    }

    /// The transitions that change the sum, and by how much.
    fn movers(&self, comparison: &Comparison) -> Vec<(usize, i128)> {
        let mut terms = Vec::new();
        for &(place, factor) in &comparison.terms {
            let changes = self.changes(place).into_iter();
            terms.extend(changes.map(|(it, by)| (it, i128::from(by) * i128::from(factor))));
        }
        terms.sort_unstable();
        let same_transition = terms.chunk_by(|a, b| a.0 == b.0);
        let movers = same_transition.map(|same| (same[0].0, same.iter().map(|it| it.1).sum()));
        movers.filter(|&(_, by)| by != 0).collect()
    }

    /// Comparisons that cannot change become constants. Then a transition stays if it raises the
    /// sum of a comparison, or helps to enable one that stays. A run without the others can still
    /// fire, and ends with no smaller sums.
    pub(super) fn slice(&mut self) -> bool {
        let Goal::Condition(old) = &self.goal else {
            return false;
        };
        let mut known: HashMap<Comparison, (Option<bool>, Vec<usize>)> = HashMap::default();
        let condition = old.map(&mut |comparison| {
            let (truth, _) = known.entry(comparison.clone()).or_insert_with(|| {
                let truth = comparison.sum(|p| self.initial[p.index()].into()) >= comparison.least;
                let movers = self.movers(comparison);
                let is_stable = movers.iter().all(|&(_, by)| (by > 0) == truth);
                let raisers = movers.iter().filter(|it| it.1 > 0).map(|it| it.0);
                (is_stable.then_some(truth), raisers.collect())
            });
            truth.map_or_else(
                || Condition::AtLeast(comparison.clone()),
                Condition::constant,
            )
        });
        let comparisons = condition.comparisons().into_iter();
        let raisers = comparisons
            .filter_map(|it| known.remove(it))
            .flat_map(|it| it.1);
        let mut pending = Vec::from_iter(raisers);
        let mut stays = vec![false; self.transitions.len()];
        let mut is_followed = vec![[false; 2]; self.initial.len()];
        while let Some(index) = pending.pop() {
            let is_new = !std::mem::replace(&mut stays[index], true);
            let Some(transition) = self.transitions[index].as_ref().filter(|_| is_new) else {
                continue;
            };
            let wanted = transition.pre.places().map(|place| (place, true));
            for (place, more) in wanted.chain(transition.at_most.iter().map(|it| (it.0, false))) {
                if !std::mem::replace(&mut is_followed[place.index()][usize::from(more)], true) {
                    let changes = self.changes(place).into_iter();
                    pending.extend(changes.filter(|&(_, by)| (by > 0) == more).map(|it| it.0));
                }
            }
        }
        let is_simpler = condition != *old;
        if is_simpler {
            self.goal = Goal::Condition(condition);
            self.observe();
        }
        self.drop_transitions(|index| !stays[index]) || is_simpler
    }

    /// A transition without effect matters only to a deadlock, and any other can prevent that.
    pub(super) fn drop_dominated(&mut self, weaker: usize, stronger: usize) -> bool {
        let transition = |index: usize| self.transitions.get(index)?.as_ref();
        let Some((weak, strong)) = transition(weaker).zip(transition(stronger)) else {
            return false;
        };
        let is_implied = |&(place, most): &(Place, u32)| {
            (weak.at_most.iter()).any(|&(other, bound)| other == place && bound <= most)
        };
        let applies = weaker != stronger
            && weak.pre.covers(&strong.pre)
            && strong.at_most.iter().all(is_implied)
            && (weak.pre == weak.post || weak.effect() == strong.effect());
        if applies {
            self.transitions[weaker] = None;
        }
        applies
    }

    pub(super) fn drop_idle(&mut self, place: Place) -> bool {
        let applies = self.consumers(place).all(|(_, it)| {
            let needed = it.pre.get(place);
            it.post.get(place) >= needed && self.initial[place.index()] >= needed.into()
        });
        if applies {
            self.drop_place(place);
        }
        applies
    }

    pub(super) fn drop_parallel(&mut self, place: Place, other: Place) -> bool {
        let lead = self.initial[place.index()] - self.initial[other.index()];
        let is_implied =
            |it: &Transition| i64::from(it.pre.get(place)) <= i64::from(it.pre.get(other)) + lead;
        let applies = place != other
            && self.consumers(place).all(|(_, it)| is_implied(it))
            && self.changes(place) == self.changes(other);
        if applies {
            self.drop_place(place);
        }
        applies
    }
}
