//! Sets, hashes, state maps and ports. An atom is the handle of one, which each operation hands on.

use super::objects::{Object, Objects, Set, StateMap};
use super::values::Value;
use super::{Call, Native};
use crate::symbols::{Datum, Functor};
use foldhash::fast::FixedState;
use hashbrown::HashMap;

pub const ALL: &[(&str, usize, Native)] = &[
    ("set.init", 1, |call| {
        call.create(0, Object::Set(Set::default()))
    }),
    ("set.insert", 3, |call| {
        call.with_element(|set, value| set.insert(value)).map(drop)
    }),
    ("set.erase", 3, |call| {
        call.with_element(|set, value| set.remove(&value)).map(drop)
    }),
    ("set.find", 4, |call| {
        let is_there = call.with_element(|set, value| set.contains(&value))?;
        call.give_term(2, if is_there { "some" } else { "none" }, None);
        Some(())
    }),
    ("set.union", 3, |call| {
        call.combine(|set, other| set.extend(other))
    }),
    ("set.intersect", 3, |call| {
        call.combine(|set, other| set.retain(|v| other.contains(v)))
    }),
    ("set.diff", 3, |call| {
        call.combine(|set, other| set.retain(|v| !other.contains(v)))
    }),
    ("set.copy", 3, |call| {
        let copy = call.set(0)?.clone();
        call.create(2, Object::Set(copy)).map(|()| call.pass(0, 1))
    }),
    ("set.size", 3, |call| {
        let size = call.set(0)?.len() as i64;
        call.give_datum(1, Datum::int(size));
        call.hand_on()
    }),
    ("set.to_list", 2, |call| {
        let set = call.set(0)?;
        // Other values are ordered by when they were first seen.
        if set.len() > 1 && !set.iter().all(|value| matches!(value, Value::Small(_))) {
            call.outside_search("`set.to_list` of more than small integers")?;
        }
        let mut values = Vec::from_iter(call.set(0)?.drain());
        values.sort_unstable();
        call.free(0)?;
        call.give_list(1, values, Call::restore);
        Some(())
    }),
    ("set.free", 1, |call| {
        call.open_empty_set(0);
        call.free(0)
    }),
    ("hash.init", 1, new_hash),
    ("hash.put", 3, put),
    ("hash.put", 4, put),
    ("hash.get", 4, get),
    ("hash.free", 1, |call| call.free(0)),
    ("hashmap.init", 1, new_hash),
    ("hashmap.insert", 4, put),
    ("hashmap.find", 4, get),
    ("hashmap.free", 1, |call| call.free(0)),
    ("state_space.state_map_init", 1, |call| {
        call.create(0, Object::States(StateMap::default()))
    }),
    ("state_space.state_map_find", 4, find_state),
    ("state_space.state_map_free", 1, |call| call.free(0)),
];

fn new_hash(call: &mut Call) -> Option<()> {
    call.create(0, Object::Hash(HashMap::default()))
}

fn get(call: &mut Call) -> Option<()> {
    let key = call.hash().map(drop).and_then(|()| call.ready(1))?;
    let key = call.take(1, key);
    let found = call.hash()?.get(&key).copied();
    let found = found.map(|value| call.restore(value));
    call.give_term(2, if found.is_some() { "some" } else { "none" }, found);
    call.hand_on()
}

/// Without a value, the key is its own.
fn put(call: &mut Call) -> Option<()> {
    call.hash()?;
    let key = call.ready(1)?;
    let value = match call.arity() {
        4 => Some(call.ready(2)?),
        _ => None,
    };
    let key = call.take(1, key);
    let value = value.map_or(key, |value| call.take(2, value));
    call.hash()?.insert(key, value);
    call.hand_on()
}

/// From a membrane to its number, or back.
fn find_state(call: &mut Call) -> Option<()> {
    call.states()?;
    if let Some(number) = call.int(1) {
        let bag = *call.states()?.bags.get(usize::try_from(number).ok()?)?;
        call.consume(1);
        let membrane = call.restore(Value::Membrane(bag));
        call.give(2, membrane);
    } else {
        let (membrane, bag) = (call.membrane(1)?, call.bag(1)?);
        let number = call.states()?.number(bag);
        call.matcher.graph.discard(membrane);
        call.give_datum(2, Datum::int(number));
    }
    call.hand_on()
}

impl Call<'_, '_> {
    fn create(&mut self, index: u32, object: Object) -> Option<()> {
        let handle = self.register(object)?;
        self.give_datum(index, handle);
        Some(())
    }

    /// Gives the handle.
    fn register(&mut self, object: Object) -> Option<Datum> {
        self.open_objects()?;
        let Objects { all, freed, .. } = &mut self.matcher.world.objects;
        let number = freed.pop().unwrap_or(all.len());
        all.resize_with(all.len().max(number + 1), || Object::Freed);
        all[number] = object;
        Some(Datum::new(Functor::OBJECT, number as i64))
    }

    fn handle(&mut self, index: u32) -> Option<usize> {
        let handle = self.unary(index)?;
        (handle.functor == Functor::OBJECT).then(|| self.open_objects())??;
        self.matcher.world.objects.class(handle)?;
        Some(handle.value as usize)
    }

    /// A step that may be taken back can change objects only if they are part of its graph.
    fn open_objects(&mut self) -> Option<()> {
        let world = &self.matcher.world;
        if !world.is_searching || world.graphs_around > 0 || world.has_peers {
            return self.outside_search("a set, hash or state map");
        }
        if !std::mem::replace(&mut self.has_loaded_objects, true) {
            self.matcher.load_objects();
        }
        Some(())
    }

    fn object(&mut self, index: u32) -> Option<&mut Object> {
        self.handle(index)
            .map(|number| &mut self.matcher.world.objects.all[number])
    }

    pub(super) fn create_port(&mut self) -> Option<()> {
        self.outside_search("`io`")?;
        self.create(0, Object::Port)
    }

    pub(super) fn port(&mut self) -> Option<()> {
        matches!(self.object(0)?, Object::Port).then_some(())
    }

    /// SLIM's programs may write an empty set as the atom `set_empty`.
    fn open_empty_set(&mut self, index: u32) -> Option<()> {
        let (functor, symbols) = (self.unary(index)?.functor, &self.matcher.world.symbols);
        if !functor.has_value() && symbols.text(symbols.signature(functor).name) == "set_empty" {
            let handle = self.register(Object::Set(Set::default()))?;
            self.consume(index);
            let port = self.make(handle);
            self.matcher.graph.connect(self.atom.port(index), port);
        }
        Some(())
    }

    fn set(&mut self, index: u32) -> Option<&mut Set> {
        self.open_empty_set(index);
        match self.object(index)? {
            Object::Set(set) => Some(set),
            _ => None,
        }
    }

    fn hash(&mut self) -> Option<&mut HashMap<Value, Value, FixedState>> {
        match self.object(0)? {
            Object::Hash(hash) => Some(hash),
            _ => None,
        }
    }

    fn states(&mut self) -> Option<&mut StateMap> {
        match self.object(0)? {
            Object::States(states) => Some(states),
            _ => None,
        }
    }

    pub(super) fn free(&mut self, index: u32) -> Option<()> {
        let number = self.handle(index)?;
        self.matcher.world.objects.all[number] = Object::Freed;
        self.matcher.world.objects.freed.push(number);
        self.consume(index);
        Some(())
    }

    /// The first argument is the result.
    pub(super) fn hand_on(&mut self) -> Option<()> {
        self.pass(0, self.arity() - 1);
        Some(())
    }

    fn with_element(&mut self, operation: fn(&mut Set, Value) -> bool) -> Option<bool> {
        self.set(0)?;
        let ready = self.ready(1)?;
        let value = self.take(1, ready);
        let result = operation(self.set(0)?, value);
        self.hand_on().map(|()| result)
    }

    fn combine(&mut self, operation: fn(&mut Set, Set)) -> Option<()> {
        self.set(0)?;
        let other = std::mem::take(self.set(1)?);
        operation(self.set(0)?, other);
        self.free(1)?;
        self.hand_on()
    }
}
