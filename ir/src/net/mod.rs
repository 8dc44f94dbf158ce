//! Petri nets with weights, transfers and resets: the model of every net format.

mod condition;
mod firing;
mod marking;
mod places;

pub use condition::{Comparison, Condition, Formula, Goal, Question};
pub use firing::{Flow, Tokens, for_each_split};
pub use marking::{Count, MAX_COUNT, Marking, OMEGA};
pub use places::{Place, Places};

use smallvec::SmallVec;
use std::collections::BTreeMap;

/// Formats without targets get a place of this name, which is marked once a target is covered.
pub const TARGET_PLACE: &str = "scoopc_target";

/// Empties a place. Each of its tokens picks a destination for itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Transfer {
    pub source: Place,
    /// Without any, the tokens vanish. Tokens that a run does not direct go to the first.
    pub destinations: SmallVec<[Place; 2]>,
}

impl Transfer {
    /// Whether its tokens can only stay.
    pub fn is_idle(&self) -> bool {
        self.destinations[..] == [self.source]
    }

    pub fn lets_stay(&self) -> bool {
        self.destinations.contains(&self.source)
    }
}

/// Upper bounds on places. They are not monotone, so they are beyond coverability.
pub type Ceilings = Vec<(Place, Count)>;

/// Takes `pre`, then makes all `transfers` at once on what is left, then gives `post`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Transition {
    pub pre: Marking,
    pub post: Marking,
    /// In ascending order of their sources, which are distinct.
    pub transfers: Vec<Transfer>,
    pub at_most: Ceilings,
    pub name: Option<Box<str>>,
    /// Where the input defines it, or 0.
    pub line: u32,
}

impl Transition {
    pub fn plain(pre: Marking, post: Marking) -> Transition {
        Transition {
            pre,
            post,
            ..Transition::default()
        }
    }

    pub fn transfer_from(&self, source: Place) -> Option<&Transfer> {
        let found = self.transfers.binary_search_by_key(&source, |t| t.source);
        found.ok().map(|index| &self.transfers[index])
    }

    /// Each source and destination between which it may move tokens.
    pub fn routes(&self) -> impl Iterator<Item = (Place, Place)> + '_ {
        let all = self.transfers.iter();
        all.flat_map(|t| t.destinations.iter().map(|&to| (t.source, to)))
            .filter(|(from, to)| from != to)
    }

    /// What it adds to each place that it changes, in ascending order, leaving transfers aside.
    pub fn effect(&self) -> Vec<(Place, i64)> {
        let only_given = self.post.places().filter(|&p| self.pre.get(p) == 0);
        let change = |p| (p, i64::from(self.post.get(p)) - i64::from(self.pre.get(p)));
        let mut effect = Vec::from_iter(self.pre.places().chain(only_given).map(change));
        effect.retain(|&(_, by)| by != 0);
        effect.sort_unstable();
        effect
    }

    /// The places that may hold more after it than before, perhaps with repeats.
    pub fn gains(&self) -> impl Iterator<Item = Place> + '_ {
        let given = self.post.iter().filter(|&(p, n)| n > self.pre.get(p));
        given.map(|(p, _)| p).chain(self.routes().map(|(_, to)| to))
    }
}

/// The markings between two bounds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Target {
    pub at_least: Marking,
    pub at_most: Ceilings,
}

impl From<Marking> for Target {
    fn from(at_least: Marking) -> Target {
        Target {
            at_least,
            at_most: Vec::new(),
        }
    }
}

/// Every marking from `least` to `most` is initial. An unbounded place has [`OMEGA`] in `most`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Initial {
    pub least: Marking,
    pub most: Marking,
}

impl From<Marking> for Initial {
    fn from(marking: Marking) -> Initial {
        Initial {
            least: marking.clone(),
            most: marking,
        }
    }
}

/// What a net stands for, which writers put in comments. Each text is one line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notes {
    pub header: Vec<String>,
    pub places: BTreeMap<Place, String>,
    /// Second names, by which a user may know places and transitions. They need not be distinct.
    pub place_aliases: Vec<(String, Place)>,
    pub transition_aliases: Vec<(String, usize)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Net {
    pub places: Places,
    pub transitions: Vec<Transition>,
    pub initial: Initial,
    /// The net is unsafe if it can reach any of them.
    pub targets: Vec<Target>,
    pub notes: Notes,
}

impl Net {
    /// Whether more tokens never hinder a transition or a target.
    pub fn is_monotone(&self) -> bool {
        self.transitions.iter().all(|t| t.at_most.is_empty())
            && self.targets.iter().all(|t| t.at_most.is_empty())
    }

    /// The shared state in a marking of a net of threads.
    pub fn shared_state(&self, marking: &Marking) -> Option<Place> {
        marking
            .places()
            .next()
            .filter(|&p| self.places.is_shared(p))
    }

    /// Checks what engines and writers rely on.
    pub fn verify(&self) -> Result<(), String> {
        let exists = |place: Place| place.index() < self.places.len();
        let is_finite = |m: &Marking| m.iter().all(|(p, n)| exists(p) && n <= MAX_COUNT);
        let is_local = |place: Place| exists(place) && !self.places.is_shared(place);
        let has_one_shared_state = |marking: &Marking| {
            let shared = marking
                .iter()
                .take_while(|&(p, _)| self.places.is_shared(p));
            matches!(self.places, Places::Named(_)) || shared.map(|(_, n)| n).eq([1])
        };
        let is_sound = |t: &Transition| {
            [&t.pre, &t.post]
                .into_iter()
                .all(|side| is_finite(side) && has_one_shared_state(side))
                && t.at_most.iter().all(|&(place, _)| exists(place))
                && t.transfers.is_sorted_by(|a, b| a.source < b.source)
                && t.transfers.iter().all(|transfer| {
                    is_local(transfer.source) && transfer.destinations.iter().all(|&p| is_local(p))
                })
        };
        if let Some(index) = self.transitions.iter().position(|t| !is_sound(t)) {
            return Err(format!("transition {index} is ill-formed"));
        }
        let Initial { least, most } = &self.initial;
        let is_range = is_finite(least) && most.places().all(exists) && most.covers(least);
        if !is_range || ![least, most].into_iter().all(has_one_shared_state) {
            return Err("the initial marking is ill-formed".to_owned());
        }
        let is_sound =
            |t: &Target| is_finite(&t.at_least) && t.at_most.iter().all(|&(p, _)| exists(p));
        match self.targets.iter().position(|t| !is_sound(t)) {
            Some(index) => Err(format!("target {index} is ill-formed")),
            None => Ok(()),
        }
    }

    /// A transition's name, or else what the input would call it.
    pub fn label(&self, index: usize) -> String {
        let transition = &self.transitions[index];
        match &transition.name {
            Some(name) => name.to_string(),
            None => (self.thread_notation(transition)).unwrap_or(format!("rule {}", index + 1)),
        }
    }

    /// A transition as a line of MDRP without its passive transfers, if it is one.
    pub fn thread_notation(&self, transition: &Transition) -> Option<String> {
        let shared = self.shared_state(&transition.pre)?.index();
        let next = self.shared_state(&transition.post)?.index();
        let before: Vec<_> = transition.pre.iter().skip(1).collect();
        let after: Vec<_> = transition.post.iter().skip(1).collect();
        let (from, arrow, to) = match (&before[..], &after[..], &transition.transfers[..]) {
            (&[(from, 1)], &[(to, 1)], _) => (from, "->", to),
            (&[(from, 1)], &[(to, 2)], _) if from == to => (from, "+>", to),
            (&[(from, 1)], &[(stays, 1), (to, 1)], _) if from == stays => (from, "+>", to),
            (&[(from, 1)], &[(to, 1), (stays, 1)], _) if from == stays => (from, "+>", to),
            ([], [], [all]) if all.destinations.len() == 1 => {
                (all.source, "~>", all.destinations[0])
            }
            _ => return None,
        };
        let [from, to] = [from, to].map(|place| self.places.local_number(place));
        Some(format!("{shared} {from} {arrow} {next} {to}"))
    }
}
