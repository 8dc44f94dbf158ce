//! The accesses that steps have made, and how they bear on one another.

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap, entity_impl};
use foldhash::HashMap;
use scoopc_machine::threads::Cell;
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AccessId(u32);
entity_impl!(AccessId);

/// Where threads synchronise.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LocationId(u32);
entity_impl!(LocationId);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Location {
    Atomic(Cell),
    /// What the holders of a lock have released, and what those who have shared it have.
    Lock(Cell),
    Readers(Cell),
}

impl Location {
    #[inline]
    pub fn cell(self) -> Cell {
        let (Location::Atomic(cell) | Location::Lock(cell) | Location::Readers(cell)) = self;
        cell
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Verb {
    Read,
    Write,
    Free,
    Load,
    Store,
    Update,
    /// Besides a store or an update: it does not release, so it may continue its thread's release sequence.
    Continue,
    RegionRead,
    RegionWrite,
    Lock,
    TryLock,
    Unlock,
    Probe,
}

impl Verb {
    fn is_plain(self) -> bool {
        matches!(self, Verb::Read | Verb::Write | Verb::Free)
    }

    pub fn writes(self) -> bool {
        matches!(
            self,
            Verb::Write | Verb::Free | Verb::Store | Verb::Update | Verb::RegionWrite
        )
    }

    fn reads(self) -> bool {
        matches!(self, Verb::Read | Verb::Load | Verb::RegionRead)
    }

    fn races_with(self, other: Verb) -> bool {
        (self.is_plain() || other.is_plain())
            && (self.writes() && (other.writes() || other.reads())
                || self.reads() && other.writes())
    }

    /// Whether it can matter if the other comes first. A weak store need not wait for anything, since
    /// later accesses can still read or write before it.
    fn depends_on(self, other: Verb, is_weak: bool) -> bool {
        use Verb::*;
        match (self, other) {
            (Load | Update | RegionRead, Store | Update | RegionWrite) => true,
            (Store | Update, RegionRead | RegionWrite) => true,
            (Store | Update, Load | Store | Update) => !is_weak,
            (RegionWrite, Load | Store | Update | RegionRead | RegionWrite) => true,
            (Lock | TryLock, Lock | TryLock | Unlock) | (Unlock, TryLock) => true,
            (Probe, Free) | (Free, Probe) => true,
            _ => false,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Access {
    Memory(Cell, Verb),
    AcquireFence,
    Join(u32),
    /// It makes a block or a thread.
    Allocation,
}

#[derive(Clone, Default)]
pub struct Relations {
    /// The threads that have made it, as bits.
    pub threads: u64,
    /// For a store: whether it has met another access that happens neither before nor after it. Until then it is
    /// *exclusive*, and is treated as a plain write.
    is_contended: bool,
    pub races_with: Vec<AccessId>,
    pub depends_on: Vec<AccessId>,
}

/// The accesses to a location, by what they need of its writes.
#[derive(Clone, Default)]
pub struct Uses {
    /// They can read any write.
    pub loads: SmallVec<[AccessId; 2]>,
    /// They can come after any that no update has read.
    pub writes: SmallVec<[AccessId; 2]>,
    /// They need the value and the view of one that they read.
    pub reads: SmallVec<[AccessId; 4]>,
    pub continuations: SmallVec<[AccessId; 1]>,
    /// Whether any step reads its bytes plainly, or as part of another location.
    pub is_read_otherwise: bool,
}

#[derive(Default)]
pub struct Accesses {
    pub all: PrimaryMap<AccessId, Access>,
    ids: HashMap<Access, AccessId>,
    pub locations: PrimaryMap<LocationId, Location>,
    location_ids: HashMap<Location, LocationId>,
    /// In the order of their starts, with the length of the longest.
    locations_by_object: Vec<(Vec<(Location, LocationId)>, u32)>,
    /// The atomic locations that overlap others.
    pub mixed: EntitySet<LocationId>,
    pub plainly_read: foldhash::HashSet<Cell>,
    /// These two are as [`Accesses::relate`] has left them.
    pub relations: SecondaryMap<AccessId, Relations>,
    pub uses: SecondaryMap<LocationId, Uses>,
}

impl Accesses {
    /// Notes that the thread makes the access.
    pub fn add(&mut self, access: Access, thread: u32) -> AccessId {
        let id = *self
            .ids
            .entry(access)
            .or_insert_with(|| self.all.push(access));
        self.relations[id].threads |= 1 << thread;
        id
    }

    pub fn id_of(&self, access: Access) -> Option<AccessId> {
        self.ids.get(&access).copied()
    }

    pub fn add_location(&mut self, location: Location) -> LocationId {
        self.location_id(location).unwrap_or_else(|| {
            let (id, object) = (
                self.locations.push(location),
                location.cell().object as usize,
            );
            self.location_ids.insert(location, id);
            self.locations_by_object.resize(
                self.locations_by_object.len().max(object + 1),
                Default::default(),
            );
            let (cell, (all, longest)) = (location.cell(), &mut self.locations_by_object[object]);
            all.insert(
                all.partition_point(|(other, _)| other.cell().start < cell.start),
                (location, id),
            );
            *longest = (*longest).max(cell.end - cell.start);
            let is_atomic =
                |&(_, location): &(LocationId, Location)| matches!(location, Location::Atomic(_));
            if let overlapping @ [_, _, ..] =
                &Vec::from_iter(self.locations_in(cell).filter(is_atomic))[..]
            {
                overlapping
                    .iter()
                    .for_each(|&(id, _)| _ = self.mixed.insert(id));
            }
            id
        })
    }

    #[inline]
    pub fn location_id(&self, location: Location) -> Option<LocationId> {
        self.location_ids.get(&location).copied()
    }

    /// Those of locks among them.
    #[inline]
    pub fn locations_in(&self, cell: Cell) -> impl Iterator<Item = (LocationId, Location)> {
        let (all, longest) = self
            .locations_by_object
            .get(cell.object as usize)
            .map_or((&[][..], 0), |(all, longest)| (all, *longest));
        let near = &all
            [all.partition_point(|(location, _)| location.cell().start + longest <= cell.start)..];
        let before_end = near
            .iter()
            .take_while(move |(location, _)| location.cell().start < cell.end);
        before_end
            .filter(move |(location, _)| location.cell().end > cell.start)
            .map(|&(location, id)| (id, location))
    }

    /// Whether other threads need to know that it may come.
    pub fn matters(&self, id: AccessId) -> bool {
        match self.all[id] {
            Access::Memory(_, verb) if verb.is_plain() => {
                !(self.relations[id].races_with.is_empty()
                    && self.relations[id].depends_on.is_empty())
            }
            _ => true,
        }
    }

    /// Whether the first, if it happens after the second, takes part in all of that one's races.
    pub fn covers(&self, new: AccessId, old: AccessId) -> bool {
        new == old
            || self.relations[old]
                .races_with
                .iter()
                .all(|other| self.relations[new].races_with.contains(other))
    }

    #[inline]
    pub fn is_exclusive(&self, id: AccessId) -> bool {
        !self.relations[id].is_contended && matches!(self.all[id], Access::Memory(_, Verb::Store))
    }

    /// Returns whether it was taken to be exclusive.
    pub fn note_contention(&mut self, id: AccessId) -> bool {
        let was_exclusive = self.is_exclusive(id);
        self.relations[id].is_contended = true;
        was_exclusive
    }

    /// Whether any step loads, stores or updates exactly this location.
    pub fn has_atomic_access(&self, location: LocationId) -> bool {
        let cell = self.locations[location].cell();
        [Verb::Load, Verb::Store, Verb::Update]
            .into_iter()
            .any(|verb| self.id_of(Access::Memory(cell, verb)).is_some())
    }

    pub fn is_plain(&self, id: AccessId) -> bool {
        matches!(self.all[id], Access::Memory(_, verb) if verb.is_plain())
    }

    /// Brings the relations up to date, and gives their size. `alike` adds to some threads those that they may stand for.
    pub fn relate(&mut self, is_weak: bool, alike: impl Fn(u64) -> u64) -> usize {
        let memory = |(id, access): (AccessId, &Access)| match *access {
            Access::Memory(cell, verb) => Some((
                cell,
                id,
                if self.is_exclusive(id) {
                    Verb::Write
                } else {
                    verb
                },
                alike(self.relations[id].threads),
            )),
            _ => None,
        };
        let mut sorted = Vec::from_iter(self.all.iter().filter_map(memory));
        sorted.sort_unstable_by_key(|&(cell, id, ..)| (cell, id));
        for relations in self.relations.values_mut() {
            relations.races_with.clear();
            relations.depends_on.clear();
        }
        self.uses.clear();
        let mut size = 0;
        let plainly_read = self
            .plainly_read
            .iter()
            .flat_map(|&cell| self.locations_in(cell))
            .map(|(id, _)| id);
        for id in Vec::from_iter(plainly_read.chain(self.mixed.iter())) {
            size += usize::from(!std::mem::replace(
                &mut self.uses[id].is_read_otherwise,
                true,
            ));
        }
        for (index, &(cell, id, verb, threads)) in sorted.iter().enumerate() {
            self.note_use(id, cell, verb);
            let overlapping = sorted[index..]
                .iter()
                .take_while(|(other, ..)| other.object == cell.object && other.start < cell.end);
            for &(_, other_id, other_verb, _) in
                overlapping.filter(|other| (threads | other.3).count_ones() > 1)
            {
                for [(own, own_verb), (other, other_verb)] in [
                    [(id, verb), (other_id, other_verb)],
                    [(other_id, other_verb), (id, verb)],
                ] {
                    let Relations {
                        races_with,
                        depends_on,
                        ..
                    } = &mut self.relations[own];
                    for (list, holds) in [
                        (races_with, own_verb.races_with(other_verb)),
                        (depends_on, own_verb.depends_on(other_verb, is_weak)),
                    ] {
                        if holds && list.last() != Some(&other) {
                            list.push(other);
                            size += 1;
                        }
                    }
                }
            }
        }
        size
    }

    fn note_use(&mut self, id: AccessId, cell: Cell, verb: Verb) {
        use Verb::*;
        if verb.is_plain() {
            return;
        }
        for (location_id, location) in Vec::from_iter(self.locations_in(cell)) {
            let uses = &mut self.uses[location_id];
            let is_atomic = matches!(location, Location::Atomic(_));
            uses.loads.extend((is_atomic && verb == Load).then_some(id));
            uses.writes
                .extend((is_atomic && matches!(verb, Store | Update)).then_some(id));
            uses.continuations
                .extend((is_atomic && verb == Continue).then_some(id));
            let reads = if is_atomic {
                matches!(verb, Load | Update | RegionRead | RegionWrite)
            } else {
                matches!(verb, Lock | TryLock)
            };
            uses.reads.extend(reads.then_some(id));
        }
    }
}
