//! A net on its way to a format, with the places that its encoding adds.

use scoopc_ir::net::{Initial, Marking, Net, Place, Target, Transition};
use std::collections::{BTreeSet, HashMap};

/// Hands out distinct names.
#[derive(Default)]
pub struct Names {
    /// Each with the last suffix that was tried on it.
    taken: HashMap<String, usize>,
}

impl Names {
    pub fn reserve(&mut self, name: &str) -> bool {
        !self.taken.contains_key(name) && self.taken.insert(name.to_owned(), 1).is_none()
    }

    pub fn fresh(&mut self, preferred_name: &str) -> String {
        let mut name = preferred_name.to_owned();
        while !self.reserve(&name) {
            let suffix = self.taken.entry(preferred_name.to_owned()).or_default();
            *suffix += 1;
            name = format!("{preferred_name}_{suffix}");
        }
        name
    }
}

/// A name of ASCII letters, digits, `_` and `others` that starts with a letter or `_`.
pub fn identifier(name: &str, others: &[char]) -> String {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || others.contains(&c);
    let body = name.chars().map(|c| if is_allowed(c) { c } else { '_' });
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphabetic() || !is_allowed(c));
    (!starts_well)
        .then_some('_')
        .into_iter()
        .chain(body)
        .collect()
}

/// A name that cannot leave a one-line comment.
pub fn one_line(name: &str) -> String {
    name.replace(char::is_control, " ")
}

/// The net's header as comments, in all formats but PNML.
pub fn header(net: &Net) -> String {
    let lines = net.notes.header.iter();
    lines
        .map(|line| format!("# {}\n", one_line(line)))
        .collect()
}

pub struct NetBuilder<'n> {
    source: &'n Net,
    /// The places to declare, with their names in the format.
    spellings: HashMap<Place, String>,
    pub places: Vec<Place>,
    next_place: usize,
    pub names: Names,
    pub transitions: Vec<Transition>,
    pub initial: Initial,
    pub targets: Vec<Target>,
}

impl<'n> NetBuilder<'n> {
    /// `spell` makes a name fit the format, and `names` holds those that are not to be had.
    pub fn new(net: &'n Net, mut names: Names, spell: impl Fn(&str) -> String) -> NetBuilder<'n> {
        let places = declared_places(net);
        let mut spellings = HashMap::new();
        // Names that fit go first, so that no changed name takes theirs.
        for &place in &places {
            let name = net.places.name(place);
            if spell(&name) == name && names.reserve(&name) {
                spellings.insert(place, name.into_owned());
            }
        }
        for &place in &places {
            spellings
                .entry(place)
                .or_insert_with(|| names.fresh(&spell(&net.places.name(place))));
        }
        NetBuilder {
            source: net,
            spellings,
            places,
            next_place: net.places.len(),
            names,
            transitions: net.transitions.clone(),
            initial: net.initial.clone(),
            targets: net.targets.clone(),
        }
    }

    pub fn name(&self, place: Place) -> &str {
        &self.spellings[&place]
    }

    /// What a place stands for, or else what the net calls it if that differs.
    pub fn remark(&self, place: Place) -> Option<String> {
        if let Some(note) = self.source.notes.places.get(&place) {
            return Some(note.clone());
        }
        let is_old = place.index() < self.source.places.len();
        let name = is_old.then(|| self.source.places.name(place))?;
        (name != self.name(place)).then(|| name.into_owned())
    }

    pub fn add_place(&mut self, preferred_name: &str) -> Place {
        let name = self.names.fresh(preferred_name);
        self.add_reserved_place(name)
    }

    pub fn add_reserved_place(&mut self, name: String) -> Place {
        let place = Place::new(self.next_place);
        self.next_place += 1;
        self.places.push(place);
        self.spellings.insert(place, name);
        place
    }
}

pub fn token(place: Place) -> Marking {
    Marking::from_iter([(place, 1)])
}

/// All named places. Of the states of threads, which may be millions, those that occur.
pub fn declared_places(net: &Net) -> Vec<Place> {
    if net.places.shared_count() == 0 {
        return net.places.iter().collect();
    }
    let mut used: BTreeSet<Place> = net.initial.most.places().collect();
    for t in &net.transitions {
        used.extend(t.pre.places().chain(t.post.places()));
        used.extend(t.at_most.iter().map(|&(place, _)| place));
        for transfer in &t.transfers {
            used.extend(transfer.destinations.iter().chain([&transfer.source]));
        }
    }
    for target in &net.targets {
        used.extend(
            target
                .at_least
                .places()
                .chain(target.at_most.iter().map(|&(place, _)| place)),
        );
    }
    used.into_iter().collect()
}
