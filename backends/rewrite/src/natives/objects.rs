//! What handles stand for. A run changes these objects in place. In a search they are part of the
//! state: a hidden pair of atoms at the root has the number of their contents.

use super::values::Value;
use crate::graph::NodeId;
use crate::matcher::Matcher;
use crate::symbols::{Datum, Functor};
use foldhash::fast::FixedState;
use hashbrown::{HashMap, HashSet};
use indexmap::IndexSet;

pub type Set = HashSet<Value, FixedState>;

pub enum Object {
    Set(Set),
    Hash(HashMap<Value, Value, FixedState>),
    States(StateMap),
    Port,
    Freed,
}

#[derive(Default)]
pub struct StateMap {
    pub bags: Vec<u32>,
    /// By bag. Most bags of a search are states, so this is dense.
    numbers: Vec<u32>,
}

impl StateMap {
    pub fn number(&mut self, bag: u32) -> u32 {
        self.numbers
            .resize(self.numbers.len().max(bag as usize + 1), u32::MAX);
        let number = &mut self.numbers[bag as usize];
        if *number == u32::MAX {
            *number = self.bags.len() as u32;
            self.bags.push(bag);
        }
        *number
    }
}

/// An object in a form that is equal just for equal contents.
#[derive(PartialEq, Eq, Hash)]
enum Contents {
    Set(Vec<Value>),
    Hash(Vec<(Value, Value)>),
    States(Vec<u32>),
    Freed,
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items
}

impl Contents {
    fn of(object: Object) -> Contents {
        match object {
            Object::Set(set) => Contents::Set(sorted(set.into_iter())),
            Object::Hash(hash) => Contents::Hash(sorted(hash.into_iter())),
            Object::States(states) => Contents::States(states.bags),
            Object::Port | Object::Freed => Contents::Freed,
        }
    }

    fn object(&self) -> Object {
        match self {
            Contents::Set(values) => Object::Set(values.iter().copied().collect()),
            Contents::Hash(pairs) => Object::Hash(pairs.iter().copied().collect()),
            Contents::States(bags) => {
                let mut states = StateMap::default();
                for &bag in bags {
                    states.number(bag);
                }
                Object::States(states)
            }
            Contents::Freed => Object::Freed,
        }
    }
}

#[derive(Default)]
pub struct Objects {
    pub(super) all: Vec<Object>,
    pub(super) freed: Vec<usize>,
    /// The contents of all objects, in each state of a search.
    snapshots: IndexSet<Vec<Contents>, FixedState>,
}

impl Objects {
    pub fn class(&self, handle: Datum) -> Option<&'static str> {
        match self
            .all
            .get(handle.value as usize)
            .filter(|_| handle.functor == Functor::OBJECT)?
        {
            Object::Set(_) => Some("set"),
            Object::Hash(_) => Some("hash"),
            Object::States(_) => Some("state_map"),
            Object::Port => Some("port"),
            Object::Freed => None,
        }
    }

    /// The number of the snapshot that an atom of the hidden pair stands for.
    pub fn snapshot_named_by(datum: Datum) -> Option<usize> {
        (datum.functor == Functor::OBJECT && datum.value < 0).then_some(!datum.value as usize)
    }
}

impl Matcher<'_> {
    fn snapshot(&self) -> Option<(NodeId, usize)> {
        let named = |atom| Some((atom, Objects::snapshot_named_by(self.graph.datum(atom))?));
        self.graph
            .with_functor(NodeId::ROOT, Functor::OBJECT)
            .find_map(named)
    }

    /// In a search, makes the objects those of the graph.
    pub fn load_objects(&mut self) {
        if !self.world.is_searching || self.world.graphs_around > 0 {
            return;
        }
        let snapshot = self.snapshot();
        let objects = &mut self.world.objects;
        let contents = snapshot.map_or(&[][..], |(_, number)| &objects.snapshots[number]);
        objects.all = contents.iter().map(Contents::object).collect();
        let is_free = |&slot: &usize| contents[slot] == Contents::Freed;
        objects.freed = (0..contents.len()).rev().filter(is_free).collect();
    }

    /// Makes the objects part of the graph again.
    pub(super) fn store_objects(&mut self) {
        if let Some((atom, _)) = self.snapshot() {
            self.graph.remove(self.graph.far(atom.port(0)).node);
            self.graph.remove(atom);
        }
        let objects = &mut self.world.objects;
        let mut contents = Vec::from_iter(objects.all.drain(..).map(Contents::of));
        while contents.pop_if(|last| *last == Contents::Freed).is_some() {}
        if !contents.is_empty() {
            let number = objects.snapshots.insert_full(contents).0;
            let datum = Datum::new(Functor::OBJECT, !(number as i64));
            let [a, b] = [datum; 2].map(|datum| self.graph.add(NodeId::ROOT, datum, 1).port(0));
            self.graph.connect(a, b);
        }
    }
}
