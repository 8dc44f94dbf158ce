//! The places of a net, and their names.

use super::{Marking, OMEGA};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place(pub u32);

impl Place {
    pub fn new(index: usize) -> Place {
        Place(u32::try_from(index).expect("readers limit the number of places"))
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Places {
    /// The names are distinct.
    Named(Vec<String>),
    /// The shared states `s0`, `s1`, ..., of which exactly one holds a token, then the local
    /// states `l0`, `l1`, ..., whose tokens are threads.
    Threads { shared: u32, local: u32 },
}

impl Default for Places {
    fn default() -> Places {
        Places::Named(Vec::new())
    }
}

impl Places {
    pub fn len(&self) -> usize {
        match self {
            Places::Named(names) => names.len(),
            Places::Threads { shared, local } => *shared as usize + *local as usize,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = Place> + use<> {
        (0..self.len()).map(Place::new)
    }

    pub fn shared_count(&self) -> usize {
        match self {
            Places::Named(_) => 0,
            Places::Threads { shared, .. } => *shared as usize,
        }
    }

    pub fn is_shared(&self, place: Place) -> bool {
        place.index() < self.shared_count()
    }

    /// The position of a place among those that are not shared states.
    pub fn local_number(&self, place: Place) -> usize {
        place.index() - self.shared_count()
    }

    pub fn name(&self, place: Place) -> Cow<'_, str> {
        match self {
            Places::Named(names) => names[place.index()].as_str().into(),
            _ if self.is_shared(place) => format!("s{}", place.0).into(),
            _ => format!("l{}", self.local_number(place)).into(),
        }
    }

    /// The inverse of [`Places::name`].
    pub fn finder(&self) -> impl Fn(&str) -> Option<Place> + '_ {
        let named: HashMap<&str, Place> = match self {
            Places::Named(names) => names.iter().map(String::as_str).zip(self.iter()).collect(),
            Places::Threads { .. } => HashMap::new(),
        };
        move |name| {
            let &Places::Threads { shared, local } = self else {
                return named.get(name).copied();
            };
            match name.split_at_checked(1)? {
                ("s", number) => number.parse().ok().filter(|&n| n < shared).map(Place),
                ("l", number) => {
                    (number.parse().ok().filter(|&n: &u32| n < local)).map(|n| Place(shared + n))
                }
                _ => None,
            }
        }
    }

    /// A marking for people, such as `idle=2, lock=1`.
    pub fn show(&self, marking: &Marking) -> String {
        let entries = marking.iter().map(|(place, count)| match count {
            OMEGA => format!("{}=any", self.name(place)),
            _ => format!("{}={count}", self.name(place)),
        });
        match marking.is_empty() {
            true => "no tokens".to_owned(),
            false => entries.collect::<Vec<_>>().join(", "),
        }
    }
}
