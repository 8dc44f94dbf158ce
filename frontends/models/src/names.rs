//! Finds the places and transitions that a user names.

use foldhash::HashMap;
use scoopc_ir::net::{Net, Place};
use std::cell::OnceCell;

type Finder<'n> = Box<dyn Fn(&str) -> Option<Place> + 'n>;
/// None for a name that several have.
type Table<'n, T> = HashMap<&'n str, Option<T>>;

/// A node's own name goes before the alias of another.
pub struct Names<'n> {
    pub net: &'n Net,
    places: Finder<'n>,
    place_aliases: Table<'n, Place>,
    /// By their own names, and by their aliases.
    transitions: OnceCell<[Table<'n, usize>; 2]>,
}

fn table<'n, T>(entries: impl Iterator<Item = (&'n str, T)>) -> Table<'n, T> {
    let mut table = Table::default();
    for (name, node) in entries {
        let entry = table.entry(name).and_modify(|known| *known = None);
        entry.or_insert(Some(node));
    }
    table
}

fn aliases<T: Copy>(all: &[(String, T)]) -> Table<'_, T> {
    table(all.iter().map(|(name, node)| (name.as_str(), *node)))
}

fn only<T: Copy>(found: Option<&Option<T>>, noun: &str, name: &str) -> Result<T, String> {
    let found = found.ok_or_else(|| format!("there is no {noun} `{name}`"))?;
    found.ok_or_else(|| format!("several {noun}s are called `{name}`: give the id of one"))
}

impl<'n> Names<'n> {
    pub fn new(net: &'n Net) -> Names<'n> {
        Names {
            net,
            places: Box::new(net.places.finder()),
            place_aliases: aliases(&net.notes.place_aliases),
            transitions: OnceCell::new(),
        }
    }

    pub fn has_place(&self, name: &str) -> bool {
        (self.places)(name).is_some() || self.place_aliases.contains_key(name)
    }

    pub fn place(&self, name: &str) -> Result<Place, String> {
        (self.places)(name).map_or_else(|| only(self.place_aliases.get(name), "place", name), Ok)
    }

    pub fn transition(&self, name: &str) -> Result<usize, String> {
        let tables = self.transitions.get_or_init(|| {
            let all = self.net.transitions.iter().enumerate();
            let own = all.filter_map(|(index, it)| Some((it.name.as_deref()?, index)));
            [table(own), aliases(&self.net.notes.transition_aliases)]
        });
        let found = tables.iter().find_map(|table| table.get(name));
        only(found, "transition", name)
    }
}
