//! Breadth-first search, in rounds: threads expand a batch of states, then each fills its own
//! shards of the visited set, then the caches learn what was missing.

mod layout;
mod retrace;
mod shortcuts;
mod starvation;
mod table;
mod visited;
mod worker;

pub(crate) use worker::Finding;

use crate::path::Path;
use crate::reduce::Reductions;
use crate::space::{Fact, Miss, Space};
use crate::workers::Workers;
use crate::{Limit, Monitor, Statistics, TransitionSystem};
use layout::Layout;
use shortcuts::Shortcuts;
use std::sync::Arc;
use visited::Visited;
use worker::{Round, Worker};

/// The work of a round: long enough to hide the threads' meeting, short enough to keep limits.
const ROUND_WORK: u64 = 1_500_000;
const MAX_ROUND_STATES: usize = 1 << 16;
/// Less than this many states or misses are not worth waking a thread for.
const PARALLEL_STATES: usize = 2048;
const PARALLEL_MISSES: usize = 32;

/// What a search uses and does not own.
pub(crate) struct Context<'a, 's, S: TransitionSystem> {
    pub space: &'a mut Space<'s, S>,
    pub workers: &'a Workers,
    pub monitor: &'a dyn Monitor,
}

pub(crate) enum Ending {
    Exhausted,
    Found(Path),
    Gap(Arc<str>),
}

pub(crate) struct Breadth {
    pub reductions: Reductions,
    pub statistics: Statistics,
    start: Vec<Fact>,
    finds_deadlocks: bool,
    max_depth: Option<u64>,
    visited: Visited,
    shortcuts: Shortcuts,
    threads: Vec<Worker>,
    /// The states of the current depth that have yet to be expanded.
    frontier: Vec<u64>,
    round_states: usize,
    has_cycles: bool,
    gap: Option<Arc<str>>,
}

impl Breadth {
    pub fn new<S: TransitionSystem>(
        context: &Context<S>,
        start: Vec<Fact>,
        reductions: Reductions,
        finds_deadlocks: bool,
        max_depth: Option<u64>,
    ) -> Result<Breadth, Limit> {
        let shards = (8 * context.workers.count).next_power_of_two().max(16);
        let layout = Layout::new(context.space.components.slots(), 0);
        let mut frontier = vec![0; layout.words];
        layout.pack(&context.space.components, &start, 0, &mut frontier);
        let shard = visited::shard_of(&frontier, layout.header_mask, shards);
        let mut visited = Visited::new(layout, shards, 0, context.monitor)?;
        visited.shards[shard].table.insert_absent(&frontier);
        let symmetry = !reductions.symmetry.is_trivial();
        Ok(Breadth {
            statistics: Statistics {
                states: 1,
                symmetry,
                ..Statistics::default()
            },
            threads: Vec::new(),
            round_states: 64,
            shortcuts: Shortcuts::default(),
            has_cycles: false,
            gap: None,
            reductions,
            start,
            finds_deadlocks,
            max_depth,
            visited,
            frontier,
        })
    }

    /// Searches on until the space's count of work reaches `work`, or the search ends.
    pub fn run<S: TransitionSystem>(
        &mut self,
        context: &mut Context<S>,
        work: u64,
    ) -> Result<Option<Ending>, Limit> {
        self.threads.resize_with(context.workers.count, || {
            Worker::new(self.visited.shards.len())
        });
        while context.space.work < work {
            context.monitor.poll()?;
            let is_second_visit = self.frontier.is_empty();
            let words = self.visited.layout.words;
            let states = if is_second_visit {
                self.take_from_shards(|shard| &mut shard.revisited, context.monitor)?
            } else {
                self.frontier.split_off(
                    self.frontier
                        .len()
                        .saturating_sub(self.round_states * words),
                )
            };
            if states.is_empty() {
                self.frontier = self.take_from_shards(|shard| &mut shard.fresh, context.monitor)?;
                if self.frontier.is_empty() {
                    return self.finish(context).map(Some);
                }
                if self.max_depth == Some(self.statistics.depth) {
                    return Err(Limit::Depth);
                }
                self.statistics.depth += 1;
                continue;
            }
            self.has_cycles |= is_second_visit;
            if is_second_visit && !self.statistics.partial_order {
                continue;
            }
            let (count, before) = (states.len() / words, context.space.work);
            if let Some(path) = self.round(context, states, is_second_visit)? {
                return Ok(Some(Ending::Found(path)));
            }
            let fitting = count as u64 * ROUND_WORK / (context.space.work - before);
            self.round_states =
                (fitting as usize).clamp(1, MAX_ROUND_STATES.min(4 * self.round_states));
        }
        Ok(None)
    }

    /// Up to `count` of the states that are to be expanded next.
    pub fn samples<S: TransitionSystem>(&self, space: &Space<S>, count: usize) -> Vec<Vec<Fact>> {
        let words = self.visited.layout.words;
        let fresh = self
            .visited
            .shards
            .iter()
            .flat_map(|shard| shard.fresh.chunks_exact(words));
        let next = self.frontier.chunks_exact(words).chain(fresh);
        next.take(count)
            .map(|packed| self.unpack(space, packed))
            .collect()
    }

    fn unpack<S: TransitionSystem>(&self, space: &Space<S>, packed: &[u64]) -> Vec<Fact> {
        let mut state = Vec::new();
        self.visited
            .layout
            .unpack(space.components.slots(), packed, &mut state);
        state
    }

    fn take_from_shards(
        &mut self,
        list: impl Fn(&mut visited::Shard) -> &mut Vec<u64>,
        monitor: &dyn Monitor,
    ) -> Result<Vec<u64>, Limit> {
        let words: usize = self
            .visited
            .shards
            .iter_mut()
            .map(|shard| list(shard).len())
            .sum();
        if words > 1 << 16 {
            monitor.may_allocate(words * size_of::<u64>())?;
        }
        let mut all = Vec::with_capacity(words);
        self.visited
            .shards
            .iter_mut()
            .for_each(|shard| all.append(list(shard)));
        Ok(all)
    }

    /// Widens the layout if the facts or the depth have outgrown it.
    fn fit<S: TransitionSystem>(
        &mut self,
        context: &Context<S>,
        states: &mut Vec<u64>,
    ) -> Result<(), Limit> {
        let (slots, depth) = (context.space.components.slots(), self.statistics.depth + 1);
        if self.visited.layout.fits(slots, depth) {
            return Ok(());
        }
        self.shortcuts = Shortcuts::default();
        self.visited.widen(
            Layout::new(slots, depth),
            [&mut self.frontier, states],
            context.monitor,
        )
    }

    fn round<S: TransitionSystem>(
        &mut self,
        context: &mut Context<S>,
        mut states: Vec<u64>,
        is_second_visit: bool,
    ) -> Result<Option<Path>, Limit> {
        let mut pending: Vec<u32> =
            (0..(states.len() / self.visited.layout.words) as u32).collect();
        while !pending.is_empty() {
            self.fit(context, &mut states)?;
            let is_big = pending.len() * self.visited.layout.words >= PARALLEL_STATES;
            // Small searches, such as those after random runs, would spend more on shortcuts than they save.
            if self.statistics.transitions > context.space.steps.leaf_count() as u64 {
                self.shortcuts
                    .update(context.space, &self.reductions, &self.visited.layout);
            }
            let round = Round {
                shortcuts: &self.shortcuts,
                space: context.space,
                reductions: &self.reductions,
                layout: &self.visited.layout,
                states: &states,
                depth: self.statistics.depth + 1,
                is_second_visit,
                finds_deadlocks: self.finds_deadlocks,
            };
            let shares: Vec<&[u32]> = pending
                .chunks(pending.len().div_ceil(self.threads.len()))
                .collect();
            context.workers.map(
                &mut self.threads[..shares.len()],
                is_big,
                |index, thread| {
                    thread.expand_all(&round, shares[index]);
                },
            );
            let slots = context.space.components.slot_count() as u64;
            context.space.work += 20 + pending.len() as u64 * (1 + slots / 4);
            pending.clear();
            let (mut misses, mut finding) = (Vec::new(), None);
            for tally in self
                .threads
                .iter_mut()
                .map(|thread| std::mem::take(&mut thread.tally))
            {
                let sorting = if self.statistics.symmetry { slots } else { 0 };
                context.space.work += tally.transitions * (2 + sorting);
                self.statistics.transitions += tally.transitions;
                self.statistics.final_states += tally.final_states;
                self.statistics.partial_order |= tally.is_reduced;
                let gap = tally
                    .gap
                    .and_then(|id| context.space.steps.about(id).gap.clone());
                self.gap = self.gap.take().or(gap);
                finding = finding.or(tally.finding);
                pending.extend(tally.deferred);
                misses.extend(tally.misses);
            }
            let words = self.visited.layout.words;
            let state_at = |index: u32| &states[index as usize * words..][..words];
            if let Some((index, finding)) = finding {
                return self.retrace(context, state_at(index), finding).map(Some);
            }
            self.store_successors(context, is_big)?;
            self.resolve(context, misses, state_at)?;
        }
        Ok(None)
    }

    fn store_successors<S: TransitionSystem>(
        &mut self,
        context: &Context<S>,
        is_big: bool,
    ) -> Result<(), Limit> {
        let Visited { layout, shards } = &mut self.visited;
        let (threads, monitor) = (&self.threads, context.monitor);
        let results = context.workers.map(shards, is_big, |index, shard| {
            let visited::Shard {
                table,
                fresh,
                revisited,
            } = shard;
            let mut batches = threads.iter().map(|thread| &thread.outboxes[index]);
            batches.try_for_each(|batch| table.insert(layout, batch, fresh, revisited, monitor))
        });
        self.threads
            .iter_mut()
            .flat_map(|thread| &mut thread.outboxes)
            .for_each(Vec::clear);
        self.statistics.states = self.visited.len() as u64;
        results.into_iter().collect()
    }

    /// Interprets the missing steps side by side, and caches them one by one.
    fn resolve<'a, S: TransitionSystem>(
        &self,
        context: &mut Context<S>,
        mut misses: Vec<(Miss, u32)>,
        state_at: impl Fn(u32) -> &'a [u64] + Sync + Send,
    ) -> Result<(), Limit> {
        if self.threads.len() > 1 {
            let mut seen = hashbrown::HashSet::new();
            misses.retain(|(miss, _)| seen.insert(miss.clone()));
        }
        for batch in misses.chunks_mut(256 * self.threads.len()) {
            let (space, monitor, layout) = (&*context.space, context.monitor, &self.visited.layout);
            let slots = space.components.slot_count();
            let is_big = batch.len() >= PARALLEL_MISSES;
            let computed = context.workers.map(batch, is_big, |_, (miss, index)| {
                monitor.poll()?;
                let Miss::Step { actor, .. } = *miss else {
                    return Ok(None);
                };
                let mut state = Vec::new();
                layout.unpack(space.components.slots(), state_at(*index), &mut state);
                Ok(Some(space.compute_in(&state, actor)))
            });
            for (computed, (miss, _)) in computed.into_iter().zip(batch) {
                match computed? {
                    Some(computed) => context.space.install(computed, slots),
                    None => context.space.resolve(miss.clone(), &[]),
                }
            }
        }
        Ok(())
    }

    fn finish<S: TransitionSystem>(&mut self, context: &mut Context<S>) -> Result<Ending, Limit> {
        self.fit(context, &mut Vec::new())?;
        if self.finds_deadlocks
            && self.has_cycles
            && let Some((address, stuck)) = self.starving(context)?
        {
            let packed = self.visited.get(address);
            return self
                .retrace(context, packed, Finding::Deadlock(stuck))
                .map(Ending::Found);
        }
        Ok(self.gap.clone().map_or(Ending::Exhausted, Ending::Gap))
    }
}
