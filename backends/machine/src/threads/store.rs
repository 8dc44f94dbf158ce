//! The objects of many states, each kept once, under numbers that no schedule changes.
//!
//! An object that is made goes by its maker and by how many that has made before.

use super::block::Contents;
use super::code::Code;
use super::interaction::Cell;
use super::object::{Object, Phase, Thread};
use cranelift_entity::{EntitySet, entity_impl};
use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use scoopc_ir::{BlockId, Storage, Type, Value};

/// What an object holds. The default stands for what it holds at the start, if it exists by then.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ComponentId(u32);
entity_impl!(ComponentId);

/// The bytes of an atomic location. The default stands for whatever its block has there.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ValueId(u32);
entity_impl!(ValueId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Allocation {
    Thread,
    Shared,
    /// A stack block that no other thread reaches. Its number is given again.
    Private,
}

/// The component in each slot. An object gets a slot once it has been changed in any state.
#[derive(Clone, Default, PartialEq)]
pub struct Objects(pub Vec<ComponentId>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// It has not been started, or has been joined.
    Absent,
    Running,
    Halting,
    Ended,
}

/// What is asked of a component often.
#[derive(Clone, Copy)]
struct Summary {
    status: Status,
    living_size: u32,
    /// The threads that hold its locks or wait on its condition variables, as bits.
    users: u64,
}

#[derive(Default)]
struct Maker {
    object: u32,
    /// By [`Allocation`], in the order of their making.
    made: [Vec<u32>; 3],
}

pub struct Store<'c> {
    code: &'c Code<'c>,
    shared_blocks: EntitySet<BlockId>,
    components: IndexSet<Object, FixedState>,
    summaries: Vec<Summary>,
    values: IndexSet<Option<Value>, FixedState>,
    /// By object.
    slots: Vec<Option<u32>>,
    slot_count: u32,
    threads: Vec<Maker>,
    threads_by_object: HashMap<u32, u32>,
    pokes: HashMap<(ComponentId, Cell, ValueId), ComponentId>,
}

impl<'c> Store<'c> {
    /// Other threads than their makers reach only the `shared_blocks`.
    pub fn new(code: &'c Code<'c>, shared_blocks: EntitySet<BlockId>) -> (Store<'c>, Objects) {
        let mut store = Store {
            code,
            shared_blocks,
            components: IndexSet::from_iter([Object::Names(Vec::new())]),
            summaries: vec![Summary {
                status: Status::Absent,
                living_size: 0,
                users: 0,
            }],
            values: IndexSet::from_iter([None]),
            slots: vec![None; code.names() as usize + 1],
            slot_count: 0,
            threads: Vec::new(),
            threads_by_object: HashMap::default(),
            pokes: HashMap::default(),
        };
        let (main, mut objects) = (store.new_object(Allocation::Thread), Objects::default());
        let thread = Thread::new(code, code.program.entry, [], code.asks_names.into());
        let component = store.intern(main, Object::Thread(thread.frozen(code)));
        store.set(&mut objects, main, component);
        (store, objects)
    }

    fn new_object(&mut self, sort: Allocation) -> u32 {
        let object = self.slots.len() as u32;
        self.slots.push(None);
        if sort == Allocation::Thread {
            self.threads_by_object
                .insert(object, self.threads.len() as u32);
            self.threads.push(Maker {
                object,
                ..Maker::default()
            });
        }
        object
    }

    pub(super) fn is_private(&self, block: BlockId) -> bool {
        self.code.program.blocks[block].storage == Storage::Stack
            && !self.shared_blocks.contains(block)
    }

    pub(super) fn allocation_of(&self, object: &Object) -> Allocation {
        match object {
            Object::Block(block) if self.is_private(block.declaration) => Allocation::Private,
            Object::Block(_) => Allocation::Shared,
            _ => Allocation::Thread,
        }
    }

    /// The thread's first free number of this sort, after passing over so many. None if it needs a new one.
    pub(super) fn known_fresh(
        &self,
        objects: &Objects,
        thread: u32,
        sort: Allocation,
        earlier: u32,
    ) -> Option<u32> {
        let made = &self.threads[thread as usize].made[sort as usize];
        let is_free = |&object: &u32| self.component(objects, object) == ComponentId::default();
        match sort {
            Allocation::Private => made.iter().copied().filter(is_free).nth(earlier as usize),
            _ => made
                .get(made.partition_point(|object| !is_free(object)) + earlier as usize)
                .copied(),
        }
    }

    pub(super) fn fresh(
        &mut self,
        objects: &Objects,
        thread: u32,
        sort: Allocation,
        earlier: u32,
    ) -> u32 {
        loop {
            if let Some(object) = self.known_fresh(objects, thread, sort, earlier) {
                return object;
            }
            let object = self.new_object(sort);
            self.threads[thread as usize].made[sort as usize].push(object);
        }
    }

    /// Frees the numbers of the thread's dead private blocks that nothing refers to.
    pub(super) fn reclaim_private_blocks(&self, objects: &mut Objects, thread: u32) {
        let maker = &self.threads[thread as usize];
        let (private, mut mentioned) = (&maker.made[Allocation::Private as usize], Vec::new());
        let own = private
            .iter()
            .chain(&maker.made[Allocation::Shared as usize])
            .chain([&maker.object]);
        own.for_each(|&object| {
            self.object(objects, object)
                .for_each_object(&mut |other| mentioned.push(other))
        });
        for &object in private.iter().filter(|object| !mentioned.contains(object)) {
            if matches!(self.object(objects, object), Object::Block(block) if !block.is_alive) {
                self.set(objects, object, ComponentId::default());
            }
        }
    }

    #[inline]
    pub(super) fn component(&self, objects: &Objects, object: u32) -> ComponentId {
        let slot = self.slots[object as usize];
        slot.and_then(|slot| objects.0.get(slot as usize))
            .copied()
            .unwrap_or_default()
    }

    fn initial(&self, object: u32) -> Option<&Object> {
        self.code.statics.get(object as usize)?.as_ref()
    }

    pub(super) fn object(&self, objects: &Objects, object: u32) -> &Object {
        let component = self.component(objects, object);
        let initial = self
            .initial(object)
            .filter(|_| component == ComponentId::default());
        initial.unwrap_or(&self.components[component.0 as usize])
    }

    /// The object has been given a component before, so it has a slot.
    #[inline]
    pub(super) fn set(&self, objects: &mut Objects, object: u32, component: ComponentId) {
        let slot = self.slots[object as usize].expect("interning gives a slot") as usize;
        if objects.0.len() <= slot {
            objects.0.resize(slot + 1, ComponentId::default());
        }
        objects.0[slot] = component;
        while objects
            .0
            .pop_if(|last| *last == ComponentId::default())
            .is_some()
        {}
    }

    fn give_slot(&mut self, object: u32) {
        self.slots[object as usize].get_or_insert_with(|| {
            self.slot_count += 1;
            self.slot_count - 1
        });
    }

    pub(super) fn intern(&mut self, object: u32, body: Object) -> ComponentId {
        self.give_slot(object);
        if self.initial(object) == Some(&body) {
            return ComponentId::default();
        }
        let mut summary = Summary {
            status: Status::Absent,
            living_size: 0,
            users: 0,
        };
        match &body {
            Object::Thread(Thread {
                phase: Phase::Running,
                ..
            }) => summary.status = Status::Running,
            Object::Thread(Thread {
                phase: Phase::Halting,
                ..
            }) => summary.status = Status::Halting,
            Object::Thread(_) => summary.status = Status::Ended,
            Object::Block(block) => {
                let users = block
                    .holders
                    .iter()
                    .map(|holder| holder.1)
                    .chain(block.waiters.iter().map(|waiter| waiter.1));
                summary.users = users
                    .filter_map(|user| 1_u64.checked_shl(self.thread_of(user)?))
                    .fold(0, |all, bit| all | bit);
                summary.living_size = block.size();
            }
            _ => {}
        }
        let (index, is_new) = self.components.insert_full(body);
        self.summaries.extend(is_new.then_some(summary));
        ComponentId(index as u32)
    }

    #[inline]
    pub(super) fn living_size(&self, objects: &Objects, object: u32) -> u32 {
        match (self.component(objects, object), self.initial(object)) {
            (ComponentId(0), Some(Object::Block(block))) => block.size(),
            (component, _) => self.summaries[component.0 as usize].living_size,
        }
    }

    pub(super) fn value(&self, id: ValueId) -> Option<&Value> {
        self.values[id.0 as usize].as_ref()
    }

    pub fn value_id(&mut self, value: Value) -> ValueId {
        ValueId(self.values.insert_full(Some(value)).0 as u32)
    }

    fn read(&self, objects: &Objects, cell: Cell) -> Option<Value> {
        let word = self.code.program.size_of(Type::Addr);
        match self.object(objects, cell.object) {
            Object::Block(block)
                if cell.end <= block.size()
                    && let Contents::Value(value) =
                        block.read(cell.range(), cell.raw_type(), word) =>
            {
                Some(value)
            }
            _ => None,
        }
    }

    /// What the cell's block has there.
    pub fn peek(&mut self, objects: &Objects, cell: Cell) -> ValueId {
        self.read(objects, cell)
            .map_or(ValueId::default(), |value| self.value_id(value))
    }

    /// The same, unless that value is new.
    pub fn known_peek(&self, objects: &Objects, cell: Cell) -> Option<ValueId> {
        let index = self.values.get_index_of(&self.read(objects, cell))?;
        Some(ValueId(index as u32))
    }

    /// Writes an atomic location's value back to its block. Returns false if that is not [prepared](Store::prepare_poke).
    pub fn poke(&self, objects: &mut Objects, cell: Cell, value: ValueId) -> bool {
        let known = self
            .pokes
            .get(&(self.component(objects, cell.object), cell, value));
        known
            .inspect(|&&component| self.set(objects, cell.object, component))
            .is_some()
    }

    pub fn prepare_poke(&mut self, objects: &Objects, cell: Cell, value: ValueId) {
        let mut body = self.object(objects, cell.object).clone();
        self.write_back(&mut body, cell, value);
        let component = self.intern(cell.object, body);
        self.pokes.insert(
            (self.component(objects, cell.object), cell, value),
            component,
        );
    }

    pub(super) fn write_back(&self, object: &mut Object, cell: Cell, value: ValueId) {
        if let (Object::Block(block), Some(value)) = (object, self.value(value)) {
            block.write(
                cell.range(),
                cell.raw_type(),
                value,
                self.code.program.size_of(Type::Addr),
            );
        }
    }

    /// Those that any state has had.
    pub fn thread_count(&self) -> u32 {
        self.threads.len() as u32
    }

    pub fn thread_of(&self, object: u32) -> Option<u32> {
        self.threads_by_object.get(&object).copied()
    }

    pub(super) fn thread_object(&self, thread: u32) -> u32 {
        self.threads[thread as usize].object
    }

    pub(super) fn name_of(&self, object: u32) -> usize {
        self.thread_of(object)
            .map_or(0, |thread| thread as usize + 1)
    }

    pub(super) fn thread_named(&self, name: usize) -> Option<u32> {
        Some(self.threads.get(name.checked_sub(1)?)?.object)
    }

    #[inline]
    pub fn thread_component(&self, objects: &Objects, thread: u32) -> ComponentId {
        self.component(objects, self.thread_object(thread))
    }

    pub fn set_thread_component(&self, objects: &mut Objects, thread: u32, component: ComponentId) {
        self.set(objects, self.thread_object(thread), component);
    }

    #[inline]
    pub fn status(&self, component: ComponentId) -> Status {
        self.summaries[component.0 as usize].status
    }

    /// The threads that some block names, as bits.
    pub fn named_threads(&self, objects: &Objects) -> u64 {
        objects.0.iter().fold(0, |all, component| {
            all | self.summaries[component.0 as usize].users
        })
    }

    /// Whether the program can tell threads apart by anything but the order in which it joins them.
    pub fn tells_threads_apart(&self) -> bool {
        self.code.asks_names || self.code.takes_results
    }
}
