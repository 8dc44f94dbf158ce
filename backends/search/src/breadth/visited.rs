//! The visited set, in shards that threads fill without locks.

use super::layout::Layout;
use super::table::{Table, hash};
use crate::{Limit, Monitor};

/// A state's shard, and its position there. It holds only while nothing is added.
pub(super) type Address = (usize, usize);

pub(super) struct Shard {
    pub table: Table,
    /// States of the next depth.
    pub fresh: Vec<u64>,
    /// States that may lie on a cycle, and have yet to be expanded in whole.
    pub revisited: Vec<u64>,
}

pub(super) struct Visited {
    pub layout: Layout,
    /// A power of two of them.
    pub shards: Vec<Shard>,
}

#[inline]
pub(super) fn shard_of(packed: &[u64], header_mask: u64, shards: usize) -> usize {
    (hash(packed, header_mask) >> 52) as usize & (shards - 1)
}

impl Visited {
    pub fn new(
        layout: Layout,
        shards: usize,
        states: usize,
        monitor: &dyn Monitor,
    ) -> Result<Visited, Limit> {
        let shard = |_| {
            let table = Table::new(&layout, states / shards, monitor)?;
            Ok(Shard {
                table,
                fresh: Vec::new(),
                revisited: Vec::new(),
            })
        };
        Ok(Visited {
            shards: (0..shards).map(shard).collect::<Result<_, _>>()?,
            layout,
        })
    }

    pub fn len(&self) -> usize {
        self.shards.iter().map(|shard| shard.table.len).sum()
    }

    pub fn get(&self, (shard, position): Address) -> &[u64] {
        self.shards[shard].table.get(position)
    }

    pub fn find(&self, packed: &[u64]) -> Option<Address> {
        let shard = shard_of(packed, self.layout.header_mask, self.shards.len());
        Some((shard, self.shards[shard].table.position(packed)?))
    }

    /// Packs everything again in a wider layout, `others` too.
    pub fn widen(
        &mut self,
        wider: Layout,
        others: [&mut Vec<u64>; 2],
        monitor: &dyn Monitor,
    ) -> Result<(), Limit> {
        let count = self.shards.len();
        monitor.may_allocate(self.len() * wider.words * size_of::<u64>() * 2)?;
        let mut new = Visited::new(wider, count, self.len(), monitor)?;
        let (old, wider) = (&self.layout, &new.layout);
        let convert_all = |states: &[u64]| {
            let mut converted = vec![0; states.len() / old.words * wider.words];
            let pairs = states
                .chunks_exact(old.words)
                .zip(converted.chunks_exact_mut(wider.words));
            for (from, to) in pairs {
                old.convert(from, wider, to);
            }
            converted
        };
        for states in others {
            *states = convert_all(states);
        }
        let mut converted = vec![0; wider.words];
        for (index, shard) in self.shards.drain(..).enumerate() {
            new.shards[index].fresh = convert_all(&shard.fresh);
            new.shards[index].revisited = convert_all(&shard.revisited);
            for (_, packed) in shard.table.entries() {
                old.convert(packed, wider, &mut converted);
                let table = &mut new.shards[shard_of(&converted, wider.header_mask, count)].table;
                table.reserve(wider, monitor)?;
                table.insert_absent(&converted);
            }
        }
        *self = new;
        Ok(())
    }

    /// The addresses of all states, by depth.
    pub fn by_depth(&self, monitor: &dyn Monitor) -> Result<Levels, Limit> {
        monitor.may_allocate(self.len() * size_of::<u32>())?;
        let mut levels = Vec::new();
        for (index, shard) in self.shards.iter().enumerate() {
            for (position, packed) in shard.table.entries() {
                let depth = self.layout.depth(packed) as usize;
                levels.resize(levels.len().max(depth + 1), Vec::new());
                let level: &mut Vec<(usize, Vec<u32>)> = &mut levels[depth];
                match level.last_mut().filter(|(shard, _)| *shard == index) {
                    Some((_, positions)) => positions.push(position as u32),
                    None => level.push((index, vec![position as u32])),
                }
            }
        }
        Ok(Levels(levels))
    }
}

/// Per depth and shard, the positions of the states.
pub(super) struct Levels(Vec<Vec<(usize, Vec<u32>)>>);

impl Levels {
    /// The states of one depth, shard by shard.
    pub fn groups(
        &self,
        depth: usize,
    ) -> impl Iterator<Item = impl Iterator<Item = Address> + Send> {
        self.0
            .get(depth)
            .into_iter()
            .flatten()
            .map(|(shard, positions)| positions.iter().map(|&at| (*shard, at as usize)))
    }
}
