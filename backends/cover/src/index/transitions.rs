//! Finds the transitions that matter to a marking.

use foldhash::HashMap;
use scoopc_ir::net::{Marking, Place, Transition};

/// Transitions by the places that they may add to.
pub struct Producers {
    /// Each with the shared state that it leads to.
    by_place: HashMap<Place, Vec<(u32, Option<Place>)>>,
    shared_count: usize,
}

impl Producers {
    /// The first `shared_count` places are shared states.
    pub fn new<'t>(all: impl Iterator<Item = &'t Transition>, shared_count: usize) -> Producers {
        let mut producers = Producers {
            by_place: HashMap::default(),
            shared_count,
        };
        for (index, transition) in all.enumerate() {
            let entry = (index as u32, producers.shared_state(&transition.post));
            for place in transition.gains() {
                let list = producers.by_place.entry(place).or_default();
                if list.last() != Some(&entry) {
                    list.push(entry);
                }
            }
        }
        producers
    }

    fn shared_state(&self, marking: &Marking) -> Option<Place> {
        marking
            .places()
            .next()
            .filter(|place| place.index() < self.shared_count)
    }

    fn collect(&self, places: impl Iterator<Item = Place>, state: Option<Place>) -> Vec<usize> {
        let entries = places.filter_map(|p| self.by_place.get(&p)).flatten();
        let fitting = entries.filter(|(_, next)| state.is_none() || *next == state);
        let mut found: Vec<usize> = fitting.map(|&(index, _)| index as usize).collect();
        found.sort();
        found.dedup();
        found
    }

    pub fn of_any(&self, places: impl Iterator<Item = Place>) -> Vec<usize> {
        self.collect(places, None)
    }

    /// All that can cover `goal` from a marking that does not cover it.
    pub fn of_goal(&self, goal: &Marking) -> Vec<usize> {
        self.collect(goal.places(), self.shared_state(goal))
    }
}

/// Transitions by the least used of the places that they need.
pub struct Consumers {
    by_place: HashMap<Place, Vec<u32>>,
    always: Vec<u32>,
}

impl Consumers {
    pub fn new(transitions: &[Transition]) -> Consumers {
        let mut uses: HashMap<Place, u32> = HashMap::default();
        for place in transitions.iter().flat_map(|t| t.pre.places()) {
            *uses.entry(place).or_default() += 1;
        }
        let (mut by_place, mut always) = (HashMap::<_, Vec<_>>::default(), Vec::new());
        for (index, transition) in transitions.iter().enumerate() {
            match transition.pre.places().min_by_key(|place| uses[place]) {
                Some(place) => by_place.entry(place).or_default().push(index as u32),
                None => always.push(index as u32),
            }
        }
        Consumers { by_place, always }
    }

    /// They include all that the marking enables.
    pub fn candidates<'c>(&'c self, marking: &'c Marking) -> impl Iterator<Item = usize> + 'c {
        let lists = marking.places().filter_map(|p| self.by_place.get(&p));
        self.always
            .iter()
            .chain(lists.flatten())
            .map(|&index| index as usize)
    }
}
