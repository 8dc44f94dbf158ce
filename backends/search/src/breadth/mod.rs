//! Breadth-first search, depth by depth, in [rounds](round).

mod layout;
mod owners;
mod retrace;
mod round;
mod shortcuts;
mod starvation;
mod table;
mod visited;
mod worker;

pub(crate) use worker::Finding;

use crate::path::Path;
use crate::reduce::Reductions;
use crate::space::{Fact, Space};
use crate::spread::{Team, out_of_step};
use crate::workers::Workers;
use crate::{Limit, Monitor, Statistics, TransitionSystem};
use layout::Layout;
use owners::Owners;
use serde::{Deserialize, Serialize};
use shortcuts::Shortcuts;
use std::hash::BuildHasher;

use visited::Visited;
use worker::Worker;

/// The work of a round: long enough to hide the threads' meeting, short enough to keep limits.
const ROUND_WORK: u64 = 1_500_000;
const MAX_ROUND_STATES: usize = 1 << 16;

/// What a search uses and does not own.
pub(crate) struct Context<'a, 's, S: TransitionSystem> {
    pub space: &'a mut Space<'s, S>,
    pub workers: &'a Workers,
    pub monitor: &'a dyn Monitor,
    pub team: Team<'a>,
}

/// Where a process stands before a round.
#[derive(Serialize, Deserialize)]
struct RoundStart {
    /// Of all that the processes must have in common.
    digest: u64,
    stored: u64,
    /// The states that it is about to expand.
    batch: u64,
    has_frontier: bool,
    has_fresh: bool,
    has_revisited: bool,
}

pub(crate) enum Ending {
    Exhausted,
    Found(Path),
    Unsupported(Limit),
}

pub(crate) struct Breadth {
    pub reductions: Reductions,
    pub statistics: Statistics,
    start: Vec<Fact>,
    finds_deadlocks: bool,
    max_depth: Option<u64>,
    visited: Visited,
    shortcuts: Shortcuts,
    owners: Owners,
    threads: Vec<Worker>,
    /// The states of the current depth that have yet to be expanded.
    frontier: Vec<u64>,
    round_states: usize,
    has_cycles: bool,
    unsupported: Option<Limit>,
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
        let owners = Owners::new(&layout, context.team);
        let mut visited = Visited::new(layout, shards, 0, context.monitor)?;
        if owners.of(&frontier) == owners.own {
            visited.shards[shard].table.insert_absent(&frontier);
        } else {
            frontier.clear();
        }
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
            unsupported: None,
            owners,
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
            let round_start = self.round_start(context)?;
            let any = |has: fn(&RoundStart) -> bool| round_start.iter().any(has);
            let is_second_visit = !any(|start| start.has_frontier);
            if is_second_visit && !any(|start| start.has_revisited) {
                if !any(|start| start.has_fresh) {
                    return self.finish(context).map(Some);
                } else if self.max_depth == Some(self.statistics.depth) {
                    return Err(Limit::Depth);
                }
                self.frontier = self.take_from_shards(|shard| &mut shard.fresh, context.monitor)?;
                self.statistics.depth += 1;
                continue;
            }
            let states = if is_second_visit {
                self.take_from_shards(|shard| &mut shard.revisited, context.monitor)?
            } else {
                let words = self.round_states * self.visited.layout.words;
                self.frontier
                    .split_off(self.frontier.len().saturating_sub(words))
            };
            self.has_cycles |= is_second_visit;
            if is_second_visit && !self.statistics.partial_order {
                continue;
            }
            let count = round_start.iter().map(|start| start.batch).sum::<u64>();
            let before = context.space.work;
            if let Some(path) = self.round(context, states, is_second_visit)? {
                return Ok(Some(Ending::Found(path)));
            }
            let fitting = count * ROUND_WORK / (context.space.work - before);
            self.round_states =
                (fitting as usize).clamp(1, MAX_ROUND_STATES.min(4 * self.round_states));
        }
        Ok(None)
    }

    fn round_start<S: TransitionSystem>(
        &mut self,
        context: &mut Context<S>,
    ) -> Result<Vec<RoundStart>, Limit> {
        let (shards, words) = (&self.visited.shards, self.visited.layout.words);
        let mut digest = 0;
        if context.team.is_spread() {
            let common = (
                context.space.digest(),
                &self.reductions,
                self.statistics.depth,
            );
            digest = foldhash::quality::FixedState::default().hash_one(common);
        }
        let revisited: usize = shards.iter().map(|shard| shard.revisited.len()).sum();
        let round_start = context.team.gather(RoundStart {
            digest,
            stored: self.visited.len() as u64,
            batch: match self.frontier.len() / words {
                0 => revisited / words,
                waiting => waiting.min(self.round_states),
            } as u64,
            has_frontier: !self.frontier.is_empty(),
            has_fresh: shards.iter().any(|shard| !shard.fresh.is_empty()),
            has_revisited: revisited > 0,
        })?;
        if round_start.iter().any(|start| start.digest != digest) {
            return Err(out_of_step());
        }
        self.statistics.states = round_start.iter().map(|start| start.stored).sum();
        context
            .team
            .note_shares(round_start.iter().map(|start| start.stored));
        Ok(round_start)
    }

    pub fn has_met_unsupported(&self) -> bool {
        self.unsupported.is_some()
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
        for shard in self.visited.shards.iter_mut() {
            all.append(list(shard));
        }
        Ok(all)
    }

    fn finish<S: TransitionSystem>(&mut self, context: &mut Context<S>) -> Result<Ending, Limit> {
        self.fit(context, &mut Vec::new())?;
        if self.finds_deadlocks
            && self.has_cycles
            && let Some((packed, stuck)) = self.starving(context)?
        {
            return self
                .retrace(context, &packed, Finding::Deadlock(stuck))
                .map(Ending::Found);
        }
        Ok(self
            .unsupported
            .clone()
            .map_or(Ending::Exhausted, Ending::Unsupported))
    }
}
