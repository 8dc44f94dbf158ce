//! Accesses to memory: whether they are valid, whether they race, and what they do.

use crate::fault::{Fault, Sighting, Verb, Watch, describe_invalid};
use crate::findings::{DISTINCT_FRAMES, Passing, RaceKey};
use crate::heap_log::HeapEvent;
use crate::history::Rival;
use crate::interpret::{Break, Flow, Turn};
use crate::memory::Block;
use crate::world::World;
use scoopc_ir::*;
use scoopc_jit::{GRANULE, Granule, PAGE, Shadow};
use std::mem::discriminant;

const MAX_ALLOCATION: u64 = 1 << 30;

/// The bytes of the granule at `start` that lie in the range.
#[inline]
pub fn bytes_within(start: u64, range: &std::ops::Range<u64>) -> u8 {
    let (first, end) = (
        range.start.saturating_sub(start),
        (range.end - start).min(GRANULE),
    );
    (u8::MAX >> (GRANULE - end)) & (u8::MAX << first)
}

/// The starts of the granules that the range has bytes in.
pub fn granules_of(range: &std::ops::Range<u64>) -> impl Iterator<Item = u64> + use<> {
    (range.start / GRANULE..range.end.div_ceil(GRANULE)).map(|index| index * GRANULE)
}

impl Turn<'_, '_, '_> {
    #[inline]
    pub fn on_memory(&mut self, action: &MemoryAction, ty: Type, [a, b, c]: [u64; 3]) -> Flow<u64> {
        match *action {
            MemoryAction::Read(.., Order::Plain) => {
                let size = self.program.size_of(ty);
                self.admit_range(a, size.into(), Verb::Read)?;
                return Ok(ty.loaded(self.world.memory.load(a, size)));
            }
            MemoryAction::Write(.., Order::Plain) => {
                let size = self.program.size_of(ty);
                self.admit_range(a, size.into(), Verb::Write)?;
                self.world.memory.store(a, size, ty.stored(b));
            }
            MemoryAction::Read(.., order) => {
                return self.atomically(a, ty, [order; 2], false, |_| None);
            }
            MemoryAction::Write(.., order) => {
                return self.atomically(a, ty, [order; 2], false, |_| Some(b));
            }
            MemoryAction::Update { op, order, .. } => {
                return self
                    .atomically(a, ty, [order; 2], true, |old| Some(op.on_bits(ty, old, b)));
            }
            MemoryAction::CompareSwap {
                success, failure, ..
            } => {
                return self.atomically(a, ty, [success, failure], true, |old| {
                    (old == b).then_some(c)
                });
            }
            MemoryAction::Fence(order) => self.fence(order),
            MemoryAction::Expose(..) => return Ok(ty.loaded(a)),
            MemoryAction::New { block, zeroed, .. } => return self.allocate(block, a, zeroed),
            MemoryAction::Free(_) if a != 0 => self.free(a)?,
            MemoryAction::Leave(_) => self.leave_block(a)?,
            MemoryAction::ReadFile { .. } => {
                return Ok(self
                    .program
                    .disk
                    .read(&self.world.texts[a as usize], b as i64)
                    as u64);
            }
            MemoryAction::Size(..) => return Ok(self.heap_size(a) as u64),
            MemoryAction::Copy { .. } if c != 0 => {
                self.admit_range(b, c, Verb::Read)?;
                self.admit_range(a, c, Verb::Write)?;
                self.world.memory.copy(a, b, c);
            }
            MemoryAction::Fill { .. } if c != 0 => {
                self.admit_range(a, c, Verb::Write)?;
                self.world.memory.fill(a, b as u8, c);
            }
            MemoryAction::Free(_) | MemoryAction::Copy { .. } | MemoryAction::Fill { .. } => {}
        }
        Ok(0)
    }

    #[inline]
    pub fn require_valid(&mut self, address: u64, size: u64, verb: Verb) -> Flow {
        match self.world.memory.allows(address, size, verb != Verb::Read) {
            true => Ok(()),
            false => Err(self.invalid(address, size, verb)),
        }
    }

    /// Where only races are checked, the use of a freed block is one if nothing orders it after the free.
    #[cold]
    fn invalid(&mut self, address: u64, size: u64, verb: Verb) -> Break {
        let World { memory, frees, .. } = &*self.world;
        let freed = memory.origin_of(address).filter(|block| !block.is_alive);
        if let Some(block) = freed
            && let Some(&epoch) = frees
                .get(&block.start)
                .filter(|&&it| !self.thread.clock.knows(it))
        {
            let address =
                address.clamp(block.start, block.start + u64::from(block.size.max(1)) - 1);
            return Break::Fault(Box::new(Fault::Race(
                verb,
                Watch {
                    address,
                    epoch,
                    is_write: true,
                },
            )));
        }
        let what = describe_invalid(memory, self.program, verb, address, size);
        self.world.invalid_address = Some(address);
        self.fail(Kind::Memory, what)
    }

    /// Checks and records an access of at least one byte that is plain, unless it is in a region.
    #[inline]
    pub fn admit_range(&mut self, address: u64, size: u64, verb: Verb) -> Flow {
        self.require_valid(address, size, verb)?;
        let is_atomic = self.world.region.is_open();
        if is_atomic {
            self.synchronise_in_region(address..address + size, verb != Verb::Read);
        }
        self.record(address, size, verb, is_atomic)
    }

    /// The quick way of [`Turn::record`] for one granule, where nothing else needs to be looked at.
    #[inline(always)]
    pub fn extend_shadow(&mut self, old: Shadow, access: Shadow) -> Option<Shadow> {
        if !self.is_unobserved {
            return None;
        }
        self.world
            .history
            .recall(old, access)
            .or_else(|| self.extend_shadow_anew(old, access))
    }

    #[inline(never)]
    fn extend_shadow_anew(&mut self, old: Shadow, access: Shadow) -> Option<Shadow> {
        let (new, rival) = self.world.history.record(old, access, &self.thread.clock);
        if access.written() != 0 {
            self.note_write();
        }
        rival.is_none().then_some(new)
    }

    /// Only the first write of an epoch counts as progress, since every tier is sure to look at that.
    #[inline(always)]
    fn note_write(&mut self) {
        let epoch = self.thread.clock.epoch;
        if std::mem::replace(&mut self.thread.last_write, epoch) != epoch {
            self.steering.note_progress();
        }
    }

    /// Adds a valid access to the history of each granule.
    #[inline(always)]
    pub fn record(&mut self, address: u64, size: u64, verb: Verb, is_atomic: bool) -> Flow {
        if is_atomic && self.is_unobserved && address % GRANULE + size <= GRANULE {
            let bytes = (u8::MAX >> (GRANULE - size)) << (address % GRANULE);
            let access = Shadow::of_access(bytes, verb != Verb::Read, true);
            let World {
                memory, history, ..
            } = &mut *self.world;
            let index = (address % PAGE / GRANULE) as usize;
            let shadow = &mut memory.pages.granules_mut(address)[index].shadow;
            let known = history.recall(*shadow, access).map(|new| (new, None));
            match known.unwrap_or_else(|| history.record(*shadow, access, &self.thread.clock)) {
                (_, Some(_)) => return self.record_range(address, size, verb, is_atomic),
                (new, None) => *shadow = new,
            }
            return Ok(());
        }
        self.record_range(address, size, verb, is_atomic)
    }

    fn record_range(&mut self, address: u64, size: u64, verb: Verb, is_atomic: bool) -> Flow {
        let (range, is_write) = (address..address + size, verb != Verb::Read);
        let is_step = !self.is_unobserved && self.observe(&range, verb, is_atomic)?;
        let (mut start, mut has_raced) = (address / GRANULE * GRANULE, false);
        let block = (self.world.races.limit > 0).then(|| self.world.memory.living_block(address));
        let block = block.flatten().map(|block| block.declaration);
        while start < range.end {
            let World {
                memory,
                history,
                finds_races,
                races,
                edges,
                ..
            } = &mut *self.world;
            let end = range.end.min((start / PAGE + 1) * PAGE);
            // A page that nobody has touched has nothing for a free to race with.
            let granules = match verb == Verb::Free && memory.pages.granules(start).is_empty() {
                true => &mut [],
                false => &mut memory.pages.granules_mut(start)[(start % PAGE / GRANULE) as usize..],
            };
            let count = granules.len().min((end - start).div_ceil(GRANULE) as usize);
            for (index, Granule { shadow, .. }) in granules[..count].iter_mut().enumerate() {
                let at = start + GRANULE * index as u64;
                let access = Shadow::of_access(bytes_within(at, &range), is_write, is_atomic);
                if !is_atomic && shadow.covers(access, history.watermark()) {
                    continue;
                }
                let known = history.recall(*shadow, access).map(|new| (new, None));
                match known.unwrap_or_else(|| history.record(*shadow, access, &self.thread.clock)) {
                    (new, Some(rival)) if *finds_races => {
                        let earlier = watch_for(at, rival);
                        // Compiled code knows no place, so the interpreter decides.
                        let may_pass = races.limit > 0 && self.compiled_site.is_none();
                        let passing = may_pass.then(|| {
                            let frames = self.thread.call_stack(self.program).into_iter();
                            let key = RaceKey {
                                stack: frames.take(DISTINCT_FRAMES).map(|(_, span)| span).collect(),
                                block,
                                writes: [earlier.is_write, is_write],
                            };
                            races.pass(key, earlier, *edges)
                        });
                        match passing {
                            Some(Passing::Known) => *shadow = new,
                            // Left out, it does not cover the thread's next access, which may race too.
                            Some(Passing::New) => {}
                            Some(Passing::OneTooMany) | None => {
                                return Err(Break::Fault(Box::new(Fault::Race(verb, earlier))));
                            }
                        }
                    }
                    (new, rival) => (*shadow, has_raced) = (new, has_raced || rival.is_some()),
                }
            }
            start = end;
        }
        self.world.extra_work += size / 2;
        if has_raced || is_step {
            // The thread's next access is looked at too, so that it can become a step.
            self.world.history.raise_watermark();
            self.steering.note_race(self.site());
        }
        match is_write {
            true if !is_atomic => self.note_write(),
            false if is_step => self.steering.note_poll(),
            _ => {}
        }
        Ok(())
    }

    /// Gives whether the access is a step, because races are allowed and it has had one.
    #[inline(never)]
    fn observe(&mut self, range: &std::ops::Range<u64>, verb: Verb, is_atomic: bool) -> Flow<bool> {
        // After an allocation, an atomic write may not be what has raced.
        if !(is_atomic && self.world.sighting.is_some()) {
            self.look_out(range, verb)?;
        }
        let is_step = !self.world.finds_races && !is_atomic && self.steering.is_racy(self.site());
        if is_step {
            self.offer_pause()?;
            self.steering.note_step();
        }
        Ok(is_step)
    }

    /// Notes the access if it is the one that is watched for.
    #[inline]
    fn look_out(&mut self, range: &std::ops::Range<u64>, verb: Verb) -> Flow {
        let is_it = |watch: &Watch| {
            self.thread.clock.epoch.is_at_or_after(watch.epoch)
                && range.contains(&watch.address)
                && watch.is_write == (verb != Verb::Read)
        };
        if !self.world.watch.as_ref().is_some_and(is_it) {
            return Ok(());
        } else if self.compiled_site.is_some() {
            return Err(Break::Watched);
        }
        let (thread, span, edges) = (self.me, self.thread.place(self.program).1, self.world.edges);
        self.world.context_of_sighting = (
            self.thread.call_stack(self.program),
            self.world.locks.with_modes(&self.thread.held_locks),
        );
        (self.world.watch, self.world.sighting) = (
            None,
            Some(Sighting {
                thread,
                span,
                verb,
                edges,
            }),
        );
        Ok(())
    }

    #[inline]
    fn allocate(&mut self, id: BlockId, size: u64, is_zeroed: bool) -> Flow<u64> {
        if size > MAX_ALLOCATION {
            return Err(Break::Unsupported(
                format!("an allocation of more than {} MiB", MAX_ALLOCATION >> 20).into(),
            ));
        }
        let is_due = |watch: Watch| self.thread.clock.epoch.is_at_or_after(watch.epoch);
        let is_watched = self.world.watch.is_some_and(is_due) && self.world.sighting.is_none();
        if is_watched && self.compiled_site.is_some() {
            return Err(Break::Watched);
        }
        let storage = &self.program.blocks[id].storage;
        if matches!(storage, Storage::Heap) {
            self.require_frames_for_heap_log()?;
        }
        let world = &mut *self.world;
        let shadow = world.history.of_new_granule(self.thread.clock.epoch);
        let Some(address) = world
            .memory
            .allocate(id, storage, size as u32, Some(shadow))
        else {
            return Err(Break::Unsupported(
                "more blocks than the address space has room for".into(),
            ));
        };
        world.extra_work += 20 + size / 64;
        if world.executable.has_exits && matches!(storage, Storage::Stack) {
            self.thread.stack_blocks.push(address);
        }
        if !is_zeroed && world.sole_run.is_some() {
            self.mark_unset(address..address + size)?;
        } else if !is_zeroed {
            self.outside
                .fill_uninitialised(&mut world.memory, address, storage);
        }
        if matches!(storage, Storage::Heap) {
            self.log_heap(HeapEvent::Allocation, address);
        }
        if is_watched {
            // A write tells more, if one follows.
            let watch = self.world.watch;
            self.look_out(&(address..address + size), Verb::Allocate)?;
            self.world.watch = watch;
        }
        Ok(address)
    }

    #[inline(always)]
    fn block_at(&self, address: u64, storage: &Storage) -> Option<Block> {
        let block = *self.world.memory.living_block(address)?;
        let declared = &self.program.blocks[block.declaration].storage;
        (block.start == address && discriminant(declared) == discriminant(storage)).then_some(block)
    }

    #[inline]
    fn free(&mut self, address: u64) -> Flow {
        self.require_frames_for_heap_log()?;
        let Some(block) = self.block_at(address, &Storage::Heap) else {
            return Err(self.invalid(address, 0, Verb::Free));
        };
        self.require_no_waiters(block.start..block.start + u64::from(block.size))?;
        self.record(address, block.size.max(1).into(), Verb::Free, false)?;
        self.world.memory.release(block);
        self.log_heap(HeapEvent::Free, address);
        if self.world.finds_races && !self.world.checks(Kind::Memory) {
            self.world.sweep_if_due();
            self.world.frees.insert(address, self.thread.clock.epoch);
        }
        self.world.region.note_effect();
        Ok(())
    }

    /// Does nothing unless a living stack block starts at the address.
    #[inline]
    pub fn leave_block(&mut self, address: u64) -> Flow {
        if let Some(block) = self.block_at(address, &Storage::Stack) {
            self.require_no_waiters(block.start..block.start + u64::from(block.size))?;
            // No other order of the run need show such an access after the end of its block.
            if self.world.older_writes.is_some() && self.world.is_for_any_layout
                || self.world.sole_run.is_some()
            {
                self.record(address, block.size.max(1).into(), Verb::Free, false)?;
            }
            self.world.memory.release(block);
        }
        if let Some(position) = self
            .thread
            .stack_blocks
            .iter()
            .rposition(|&it| it == address)
        {
            self.thread.stack_blocks.remove(position);
        }
        Ok(())
    }

    pub fn heap_size(&self, address: u64) -> i64 {
        let memory = &self.world.memory;
        let block = memory.living_block(address).or_else(|| {
            memory
                .origin_of(address)
                .filter(|_| self.world.is_for_any_layout)
        });
        match block.filter(|it| self.program.blocks[it.declaration].storage == Storage::Heap) {
            Some(block) if block.is_alive => block.size.into(),
            Some(_) => -1,
            None => 0,
        }
    }
}

#[cold]
fn watch_for(
    granule: u64,
    Rival {
        epoch,
        bytes,
        is_write,
    }: Rival,
) -> Watch {
    Watch {
        address: granule + u64::from(bytes.trailing_zeros()),
        epoch,
        is_write,
    }
}
