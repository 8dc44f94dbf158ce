//! Looks for blocks of the heap that nothing points to.

use crate::interpret::Turn;
use crate::memory::Block;
use crate::world::Status;
use scoopc_ir::*;
use std::collections::BTreeSet;

impl Turn<'_, '_, '_> {
    /// Any aligned word may be a pointer. A variable may be one too, and its value is not kept once it is dead.
    /// So this is false while a function of the user's is running.
    pub fn has_lost_block(&self) -> bool {
        let (program, world) = (self.program, &*self.world);
        let is_in_users_code = self
            .thread
            .frames
            .iter()
            .any(|frame| program.procs[frame.proc].routine.is_some());
        if world.living.len() > 1 || is_in_users_code {
            return false;
        }
        let is_on_heap =
            |block: &&Block| program.blocks[block.declaration].storage == Storage::Heap;
        let (heap, mut pending): (Vec<&Block>, Vec<&Block>) =
            world.memory.living_blocks().partition(is_on_heap);
        let mut lost = BTreeSet::from_iter(heap.iter().map(|block| block.start));
        let mut found = |address| {
            world
                .memory
                .living_block(address)
                .filter(|block| lost.remove(&block.start))
        };
        pending.extend(
            world
                .threads
                .iter()
                .filter_map(|thread| match thread.status {
                    Status::Ended(result) => found(result),
                    _ => None,
                }),
        );
        let word = program.size_of(Type::Addr);
        while let Some(block) = pending.pop() {
            let words = (0..block.size / word).map(|index| {
                world
                    .memory
                    .load(block.start + u64::from(index * word), word)
            });
            pending.extend(words.filter_map(&mut found));
        }
        !lost.is_empty()
    }
}
