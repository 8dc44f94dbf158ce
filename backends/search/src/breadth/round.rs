//! One round: threads expand a batch of states, processes swap successors and what they have
//! learnt, each fills its own shards of the visited set, and the caches learn what was missing.
//!
//! Every process resolves the misses of all, in one order. So their caches stay equal, and a
//! packed state means the same to each.

use super::owners::{Owners, read_states};
use super::shortcuts::Shortcuts;
use super::visited::{self, Visited};
use super::worker::Round;
use super::{Breadth, Context, Finding, Layout};
use crate::path::Path;
use crate::space::{Miss, MoveId};
use crate::{Limit, TransitionSystem};
use serde::{Deserialize, Serialize};

/// Less than this many states or misses are not worth waking a thread for.
const PARALLEL_STATES: usize = 2048;
const PARALLEL_MISSES: usize = 32;
/// The misses that one thread interprets before they are cached.
const MISS_BATCH: usize = 256;

type Packed = smallvec::SmallVec<[u64; 2]>;

/// What a process has found in its batch.
#[derive(Default, Serialize, Deserialize)]
struct RoundReport {
    tried: u64,
    transitions: u64,
    final_states: u64,
    is_reduced: bool,
    unsupported: Option<MoveId>,
    finding: Option<(Packed, Finding)>,
    /// Their states must be tried again.
    misses: Vec<(Miss, Packed)>,
}

impl Breadth {
    /// Widens the layout if the facts or the depth have outgrown it.
    pub(super) fn fit<S: TransitionSystem>(
        &mut self,
        context: &Context<S>,
        states: &mut Vec<u64>,
    ) -> Result<(), Limit> {
        let slots = context.space.components.slots();
        let depth = self.statistics.depth + 1;
        if self.visited.layout.fits(slots, depth) {
            return Ok(());
        }
        let wider = Layout::new(slots, depth);
        self.shortcuts = Shortcuts::default();
        self.owners = Owners::new(&wider, context.team);
        self.visited
            .widen(wider, [&mut self.frontier, states], context.monitor)
    }

    pub(super) fn round<S: TransitionSystem>(
        &mut self,
        context: &mut Context<S>,
        mut states: Vec<u64>,
        is_second_visit: bool,
    ) -> Result<Option<Path>, Limit> {
        let mut pending = Vec::from_iter(0..(states.len() / self.visited.layout.words) as u32);
        loop {
            self.fit(context, &mut states)?;
            let is_big = pending.len() * self.visited.layout.words >= PARALLEL_STATES;
            self.expand(context, &states, &pending, is_second_visit, is_big);
            let note = self.make_report(&states, &mut pending);
            let slots = context.space.components.slot_count() as u64;
            let sorting = if self.statistics.symmetry { slots } else { 0 };
            let (mut misses, mut finding) = (Vec::new(), None);
            for note in self.swap_successors(context, note)? {
                context.space.work +=
                    20 + note.tried * (1 + slots / 4) + note.transitions * (2 + sorting);
                self.statistics.transitions += note.transitions;
                self.statistics.final_states += note.final_states;
                self.statistics.partial_order |= note.is_reduced;
                let unsupported = note
                    .unsupported
                    .and_then(|id| context.space.steps.about(id).unsupported.clone());
                self.unsupported = self.unsupported.take().or(unsupported);
                finding = finding.or(note.finding);
                misses.extend(note.misses);
            }
            if let Some((packed, finding)) = finding {
                return self.retrace(context, &packed, finding).map(Some);
            }
            self.store_successors(context, is_big)?;
            if misses.is_empty() {
                assert!(pending.is_empty(), "only a miss defers a state");
                return Ok(None);
            }
            self.resolve(context, misses)?;
        }
    }

    fn expand<S: TransitionSystem>(
        &mut self,
        context: &Context<S>,
        states: &[u64],
        pending: &[u32],
        is_second_visit: bool,
        is_big: bool,
    ) {
        // Small searches, such as those after random runs, would spend more on shortcuts than they
        // save.
        if self.statistics.transitions > context.space.steps.leaf_count() as u64 {
            self.shortcuts
                .update(context.space, &self.reductions, &self.visited.layout);
        }
        let round = Round {
            shortcuts: &self.shortcuts,
            space: context.space,
            reductions: &self.reductions,
            layout: &self.visited.layout,
            states,
            depth: self.statistics.depth + 1,
            is_second_visit,
            finds_deadlocks: self.finds_deadlocks,
        };
        let size = pending.len().div_ceil(self.threads.len()).max(1);
        let shares: Vec<&[u32]> = pending.chunks(size).collect();
        context.workers.map(
            &mut self.threads[..shares.len()],
            is_big,
            |index, thread| {
                thread.expand_all(&round, shares[index]);
            },
        );
    }

    /// Sums the threads' tallies, and leaves the states that they have deferred.
    fn make_report(&mut self, states: &[u64], pending: &mut Vec<u32>) -> RoundReport {
        let words = self.visited.layout.words;
        let packed = |index: u32| Packed::from_slice(&states[index as usize * words..][..words]);
        let mut note = RoundReport {
            tried: pending.len() as u64,
            ..RoundReport::default()
        };
        pending.clear();
        for thread in &mut self.threads {
            let tally = std::mem::take(&mut thread.tally);
            note.transitions += tally.transitions;
            note.final_states += tally.final_states;
            note.is_reduced |= tally.is_reduced;
            note.unsupported = note.unsupported.or(tally.unsupported);
            note.finding = note
                .finding
                .or(tally.finding.map(|(index, what)| (packed(index), what)));
            note.misses.extend(
                tally
                    .misses
                    .into_iter()
                    .map(|(miss, index)| (miss, packed(index))),
            );
            pending.extend(tally.deferred);
        }
        note
    }

    /// Leaves this process's successors in the outboxes, whoever has found them.
    fn swap_successors<S: TransitionSystem>(
        &mut self,
        context: &Context<S>,
        note: RoundReport,
    ) -> Result<Vec<RoundReport>, Limit> {
        let mut loads = vec![Vec::new(); context.team.count()];
        for outbox in self
            .threads
            .iter_mut()
            .flat_map(|thread| &mut thread.outboxes)
        {
            self.owners.sort_out(outbox, &mut loads);
        }
        let (notes, loads) = context.team.deliver(note, loads)?;
        for load in loads {
            self.threads[0].receive(&read_states(&load), &self.visited.layout);
        }
        Ok(notes)
    }

    fn store_successors<S: TransitionSystem>(
        &mut self,
        context: &Context<S>,
        is_big: bool,
    ) -> Result<(), Limit> {
        let before = self.visited.len();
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
        let outboxes = self
            .threads
            .iter_mut()
            .flat_map(|thread| &mut thread.outboxes);
        outboxes.for_each(Vec::clear);
        self.statistics.states += (self.visited.len() - before) as u64;
        results.into_iter().collect()
    }

    /// Interprets the missing steps side by side, and caches them one by one.
    fn resolve<S: TransitionSystem>(
        &self,
        context: &mut Context<S>,
        mut misses: Vec<(Miss, Packed)>,
    ) -> Result<(), Limit> {
        // The batches decide how slots are numbered, so processes must not size them by their
        // threads.
        let sharers = if context.team.is_spread() {
            4
        } else {
            self.threads.len()
        };
        if sharers > 1 {
            let mut seen = hashbrown::HashSet::new();
            misses.retain(|(miss, _)| seen.insert(miss.clone()));
        }
        for batch in misses.chunks_mut(MISS_BATCH * sharers) {
            let (space, monitor) = (&*context.space, context.monitor);
            let slots = space.components.slot_count();
            let is_big = batch.len() >= PARALLEL_MISSES;
            let computed = context.workers.map(batch, is_big, |_, (miss, packed)| {
                monitor.poll()?;
                Ok(match *miss {
                    Miss::Step { actor, .. } => {
                        Some(space.compute_in(&self.unpack(space, packed), actor))
                    }
                    _ => None,
                })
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
}
