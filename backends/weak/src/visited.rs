//! The codes of the states that the jobs of a pass have reached.

use fixedbitset::FixedBitSet;
use hashbrown::HashTable;
use parking_lot::Mutex;
use std::hash::BuildHasher;

const SHARDS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StateId {
    shard: u32,
    number: u32,
}

/// It has a line of the cache to itself.
#[derive(Default)]
#[repr(align(128))]
struct Shard {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// A state's number, and enough of its hash to move it.
    table: HashTable<(u32, u32)>,
    closed: FixedBitSet,
}

pub struct Visited(Vec<Mutex<Shard>>);

fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Shard {
    fn code(&self, number: u32) -> &[u8] {
        let number = number as usize;
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.bytes[start..self.ends[number]]
    }

    fn number_of(&mut self, code: &[u8], hash: u32) -> u32 {
        let is_it = |&(number, own): &(u32, u32)| own == hash && self.code(number) == code;
        if let Some(&(number, _)) = self.table.find(spread(hash), is_it) {
            return number;
        }
        let number = self.ends.len() as u32;
        self.bytes.extend_from_slice(code);
        self.ends.push(self.bytes.len());
        self.table
            .insert_unique(spread(hash), (number, hash), |&(_, hash)| spread(hash));
        number
    }
}

impl Visited {
    pub fn new() -> Visited {
        Visited(Vec::from_iter(
            std::iter::repeat_with(Mutex::default).take(SHARDS),
        ))
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|shard| shard.lock().ends.len()).sum()
    }

    /// About what its next growth takes. The shards fill evenly, and so grow together.
    pub fn next_allocation(&self) -> usize {
        SHARDS * self.0[0].lock().table.allocation_size()
    }

    /// None if the state is closed.
    pub fn insert(&self, code: &[u8]) -> Option<StateId> {
        let hash = foldhash::fast::FixedState::default().hash_one(code);
        let index = (hash >> 48) as usize % SHARDS;
        let mut shard = self.0[index].lock();
        let number = shard.number_of(code, (hash >> 16) as u32);
        (!shard.closed.contains(number as usize)).then_some(StateId {
            shard: index as u32,
            number,
        })
    }

    /// Notes that all which can follow the state has been searched.
    pub fn close(&self, StateId { shard, number }: StateId) {
        self.0[shard as usize]
            .lock()
            .closed
            .grow_and_insert(number as usize);
    }
}
