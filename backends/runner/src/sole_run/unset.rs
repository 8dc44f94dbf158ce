//! Bytes that were never written, which a proof must not depend on. Each has a write of [`Epoch::UNSET`] in its history,
//! and to read it is a race with that.

use crate::access::{bytes_within, granules_of};
use crate::clock::Epoch;
use crate::fault::Verb;
use crate::interpret::{Flow, Turn};
use crate::world::World;
use scoopc_jit::{GRANULE, PAGE, Shadow};
use std::ops::Range;

/// Its history takes as much memory as the block.
const MAX_UNSET_BLOCK: u64 = 256 << 20;

impl Turn<'_, '_, '_> {
    pub fn mark_unset(&mut self, bytes: Range<u64>) -> Flow {
        if bytes.end - bytes.start > MAX_UNSET_BLOCK {
            return self.doubt("a large block that is not zeroed");
        }
        let World {
            memory, history, ..
        } = &mut *self.world;
        let (mut last, mut marked) = (None, Shadow::NONE);
        for start in granules_of(&bytes) {
            let shadow =
                &mut memory.pages.granules_mut(start)[(start % PAGE / GRANULE) as usize].shadow;
            let within = bytes_within(start, &bytes);
            if last.replace((*shadow, within)) != Some((*shadow, within)) {
                marked = history.with_unset(*shadow, within);
            }
            *shadow = marked;
        }
        history.raise_watermark();
        Ok(())
    }

    /// A copy may move such bytes.
    pub(super) fn copy_with_unset(&mut self, to: u64, from: u64, size: u64) -> Flow<u64> {
        self.require_valid(from, size, Verb::Read)?;
        let mut unset = Vec::<Range<u64>>::new();
        if self.record(from, size, Verb::Read, false).is_err() {
            for offset in 0..size {
                match (self.is_unset(from + offset)?, unset.last_mut()) {
                    (false, _) => {}
                    (true, Some(last)) if last.end == to + offset => last.end += 1,
                    (true, _) => unset.push(to + offset..to + offset + 1),
                }
            }
        }
        self.admit_range(to, size, Verb::Write)?;
        self.world.memory.copy(to, from, size);
        unset
            .into_iter()
            .try_for_each(|bytes| self.mark_unset(bytes))?;
        Ok(0)
    }

    /// Reads a valid byte, so that the end of its block must come later.
    pub(super) fn require_life(&mut self, address: u64) -> Flow {
        self.is_unset(address).map(drop)
    }

    /// It counts as a plain read of the byte.
    fn is_unset(&mut self, address: u64) -> Flow<bool> {
        let World {
            memory, history, ..
        } = &mut *self.world;
        let shadow =
            &mut memory.pages.granules_mut(address)[(address % PAGE / GRANULE) as usize].shadow;
        let (new, rival) = history.record(
            *shadow,
            Shadow::of_access(1 << (address % GRANULE), false, false),
            &self.thread.clock,
        );
        *shadow = new;
        match rival {
            None => Ok(false),
            // The mark goes on top again, so that this read lets no later one pass.
            Some(rival) if rival.epoch == Epoch::UNSET => {
                self.mark_unset(address..address + 1).map(|()| true)
            }
            Some(_) => self.doubt("a read beside a write"),
        }
    }
}
