//! Structural reductions, after Berthelot, "Transformations and Decompositions of Nets", and
//! Thierry-Mieg, "Structural Reductions Revisited". Each keeps whether the goal can be reached.
//!
//! The net changes only in [`Reducer::apply`], which checks a rule's conditions. So the list of the
//! rules is a proof, however they were chosen.

mod agglomerate;
mod lifting;
mod prune;
mod schedule;

pub use lifting::Lifting;

use crate::indexed::IndexedNet;
use crate::problem::obstacle;
use lifting::Sequence;
use scoopc_ir::net::{Condition, Goal, Marking, Net, Place, Transition};
use scoopc_search::Limit;
use serde::{Deserialize, Serialize};

/// Places keep their numbers. Transitions are counted from 0, and new ones follow the old.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    /// Drops the transitions that need more than their places can ever have.
    DeadTransitions,
    /// Drops the transitions that do not help a condition to become true.
    Slice,
    /// Drops the first transition, since the second is enabled with it and can take its place.
    Dominated(usize, usize),
    /// Drops a place that never disables a transition.
    Idle(Place),
    /// Drops the first place, which changes with the second and disables nothing that that allows.
    Parallel(Place, Place),
    /// Fires the consumers of a place at once after its producers.
    PostAgglomeration(Place),
    /// Fires the producers of a place only just before its consumers.
    PreAgglomeration(Place),
}

pub struct Reducer {
    initial: Vec<i64>,
    /// None once it is dropped.
    transitions: Vec<Option<Transition>>,
    /// What each transition stands for.
    sequences: Vec<Sequence>,
    lifting: Lifting,
    /// For each place, the transitions that have it in `pre`, and in `post`. Some may be dropped.
    consumers: Vec<Vec<usize>>,
    producers: Vec<Vec<usize>>,
    /// The places that the goal counts, or that have an inhibitor arc.
    is_observed: Vec<bool>,
    is_dropped: Vec<bool>,
    goal: Goal,
}

impl Reducer {
    pub fn new(net: &Net, goal: &Goal) -> Result<Reducer, Limit> {
        let places = net.places.len();
        let mut fault = net.verify().err().or(obstacle(net).map(str::to_owned));
        if let Goal::Condition(condition) = goal {
            let mut terms = condition.comparisons().into_iter().flat_map(|it| &it.terms);
            let has_stray = terms.any(|(place, _)| place.index() >= places);
            fault = fault.or(has_stray.then(|| "it lacks a place of the goal".to_owned()));
        }
        if let Some(fault) = fault {
            let clause = format!("the net cannot be reduced, since {fault}");
            return Err(Limit::Unsupported(clause.into()));
        }
        let tokens = net.places.iter().map(|it| net.initial.least.get(it).into());
        let mut reducer = Reducer {
            initial: tokens.collect(),
            transitions: Vec::new(),
            sequences: Vec::new(),
            lifting: Lifting::default(),
            consumers: vec![Vec::new(); places],
            producers: vec![Vec::new(); places],
            is_observed: vec![false; places],
            is_dropped: vec![false; places],
            goal: goal.clone(),
        };
        for (index, transition) in net.transitions.iter().enumerate() {
            let bare = Transition {
                at_most: transition.at_most.clone(),
                ..Transition::plain(transition.pre.clone(), transition.post.clone())
            };
            reducer.add(bare, Sequence::Original(index));
        }
        reducer.observe();
        Ok(reducer)
    }

    /// Whether the rule applies. If not, nothing changes.
    pub fn apply(&mut self, rule: Rule) -> bool {
        let exists = |place: Place| self.is_dropped.get(place.index()) == Some(&false);
        let is_free = |place: Place| exists(place) && !self.is_observed[place.index()];
        match rule {
            Rule::DeadTransitions => self.drop_dead_transitions(),
            Rule::Slice => self.slice(),
            Rule::Dominated(weaker, stronger) => self.drop_dominated(weaker, stronger),
            Rule::Idle(place) => is_free(place) && self.drop_idle(place),
            Rule::Parallel(place, other) => {
                is_free(place) && exists(other) && self.drop_parallel(place, other)
            }
            Rule::PostAgglomeration(place) => is_free(place) && self.post_agglomerate(place),
            Rule::PreAgglomeration(place) => is_free(place) && self.pre_agglomerate(place),
        }
    }

    /// Numbers the places and transitions that are left from 0, in their order.
    pub fn finish(mut self) -> (IndexedNet, Lifting) {
        let (mut numbers, mut initial) = (Vec::new(), Vec::new());
        for (&tokens, &is_dropped) in self.initial.iter().zip(&self.is_dropped) {
            numbers.push(Place::new(initial.len()));
            initial.extend((!is_dropped).then_some(tokens));
        }
        let number = |place: Place| numbers[place.index()];
        let renumbered = |side: &Marking| side.iter().map(|(p, n)| (number(p), n)).collect();
        let mut transitions = Vec::new();
        for (transition, &sequence) in self.transitions.iter().zip(&self.sequences) {
            if let Some(it) = transition {
                transitions.push(Transition {
                    at_most: it.at_most.iter().map(|&(p, n)| (number(p), n)).collect(),
                    ..Transition::plain(renumbered(&it.pre), renumbered(&it.post))
                });
                self.lifting.transitions.push(sequence);
            }
        }
        if let Goal::Condition(condition) = &mut self.goal {
            *condition = condition.map(&mut |it| {
                Condition::at_least(it.terms.iter().map(|&(p, k)| (number(p), k)), it.least)
            });
        }
        let net = IndexedNet::new(initial, transitions, self.goal);
        (net, self.lifting)
    }

    fn add(&mut self, transition: Transition, sequence: Sequence) {
        let index = self.transitions.len();
        (transition.pre.places()).for_each(|place| self.consumers[place.index()].push(index));
        (transition.post.places()).for_each(|place| self.producers[place.index()].push(index));
        self.transitions.push(Some(transition));
        self.sequences.push(sequence);
    }

    fn live(&self) -> impl Iterator<Item = (usize, &Transition)> {
        let all = self.transitions.iter().enumerate();
        all.filter_map(|(index, transition)| Some((index, transition.as_ref()?)))
    }

    fn among<'a>(&'a self, list: &'a [usize]) -> impl Iterator<Item = (usize, &'a Transition)> {
        (list.iter()).filter_map(|&index| Some((index, self.transitions[index].as_ref()?)))
    }

    fn consumers(&self, place: Place) -> impl Iterator<Item = (usize, &Transition)> {
        self.among(&self.consumers[place.index()])
    }

    fn producers(&self, place: Place) -> impl Iterator<Item = (usize, &Transition)> {
        self.among(&self.producers[place.index()])
    }

    /// The transitions that change a place, in their order, and by how much.
    fn changes(&self, place: Place) -> Vec<(usize, i64)> {
        let change = |it: &Transition| i64::from(it.post.get(place)) - i64::from(it.pre.get(place));
        let around = self.consumers(place).chain(self.producers(place));
        let mut changes = Vec::from_iter(around.map(|(index, it)| (index, change(it))));
        changes.retain(|&(_, by)| by != 0);
        changes.sort();
        changes.dedup();
        changes
    }

    /// Removes the place with its arcs.
    fn drop_place(&mut self, place: Place) {
        let consumers = std::mem::take(&mut self.consumers[place.index()]);
        let producers = std::mem::take(&mut self.producers[place.index()]);
        for index in consumers.into_iter().chain(producers) {
            if let Some(transition) = &mut self.transitions[index] {
                transition.pre.set(place, 0);
                transition.post.set(place, 0);
            }
        }
        self.is_dropped[place.index()] = true;
    }

    fn observe(&mut self) {
        self.is_observed.fill(false);
        for transition in self.transitions.iter().flatten() {
            for &(place, _) in &transition.at_most {
                self.is_observed[place.index()] = true;
            }
        }
        if let Goal::Condition(condition) = &self.goal {
            for &(place, _) in condition.comparisons().iter().flat_map(|it| &it.terms) {
                self.is_observed[place.index()] = true;
            }
        }
    }
}
