//! Chooses the rules to try. Nothing here bears on whether a reduction is right.

use super::{Reducer, Rule};
use foldhash::HashMap;
use scoopc_ir::net::Place;
use scoopc_search::{Limit, Monitor};

const MAX_ROUNDS: usize = 30;
/// A node is compared with at most so many others.
const MAX_RIVALS: usize = 32;

impl Reducer {
    /// Gives the rules that applied.
    pub fn reduce(&mut self, monitor: &dyn Monitor) -> Result<Vec<Rule>, Limit> {
        let mut applied = Vec::new();
        let passes: [fn(&Reducer) -> Vec<Rule>; 7] = [
            |_| vec![Rule::DeadTransitions, Rule::Slice],
            |it| it.places().map(Rule::Idle).collect(),
            Reducer::parallel_places,
            Reducer::equal_effects,
            Reducer::idle_transitions,
            |it| it.places().map(Rule::PostAgglomeration).collect(),
            |it| it.places().map(Rule::PreAgglomeration).collect(),
        ];
        for _ in 0..MAX_ROUNDS {
            let (before, size) = (applied.len(), self.live().count());
            for pass in passes {
                for rules in pass(self).chunks(1000) {
                    monitor.poll()?;
                    applied.extend(rules.iter().filter(|&&rule| self.apply(rule)));
                }
            }
            for list in self.consumers.iter_mut().chain(&mut self.producers) {
                list.retain(|&index| self.transitions[index].is_some());
            }
            // A round over a large net must be worth its time.
            if applied.len() - before <= size / 1000 {
                break;
            }
        }
        Ok(applied)
    }

    fn places(&self) -> impl Iterator<Item = Place> + '_ {
        let all = 0..self.initial.len();
        all.filter(|&it| !self.is_dropped[it]).map(Place::new)
    }

    fn parallel_places(&self) -> Vec<Rule> {
        let (mut groups, mut rules) = (HashMap::<_, Vec<Place>>::default(), Vec::new());
        let mut places = Vec::from_iter(self.places());
        places.sort_by_key(|it| (self.initial[it.index()], !self.is_observed[it.index()]));
        for place in places {
            let group = groups.entry(self.changes(place)).or_default();
            let pairs = group.iter().take(2);
            rules.extend(
                pairs.flat_map(|&it| [Rule::Parallel(place, it), Rule::Parallel(it, place)]),
            );
            group.push(place);
        }
        rules
    }

    fn equal_effects(&self) -> Vec<Rule> {
        let (mut groups, mut rules) = (HashMap::<_, Vec<_>>::default(), Vec::new());
        let mut transitions = Vec::from_iter(self.live());
        transitions.sort_by_cached_key(|(_, it)| (it.pre.total(), it.at_most.len()));
        for (index, transition) in transitions {
            let group = groups.entry(transition.effect()).or_default();
            let mut rivals = group
                .iter()
                .take(MAX_RIVALS)
                .chain(group.iter().rev().take(MAX_RIVALS));
            match rivals.find(|&&(_, pre)| transition.pre.covers(pre)) {
                Some(&(stronger, _)) => rules.push(Rule::Dominated(index, stronger)),
                None => group.push((index, &transition.pre)),
            }
        }
        rules
    }

    fn idle_transitions(&self) -> Vec<Rule> {
        let idle = self.live().filter(|(_, it)| it.pre == it.post);
        let dominated = idle.filter_map(|(index, idle)| {
            let mut rivals = (idle.pre.places()).flat_map(|it| self.consumers(it).take(MAX_RIVALS));
            let found = rivals.find(|&(other, it)| other != index && idle.pre.covers(&it.pre));
            Some(Rule::Dominated(index, found?.0))
        });
        dominated.collect()
    }
}
