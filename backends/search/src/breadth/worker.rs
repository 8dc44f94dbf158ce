//! What one thread does in a round: turns packed states into packed successors.

use super::layout::Layout;
use super::shortcuts::Shortcuts;
use super::table::{One, Width};
use super::visited::shard_of;
use crate::reduce::{Expansion, Reductions};
use crate::space::{Fact, Miss, MoveId, MoveResult, Space};
use crate::{Slot, TransitionSystem, waits};
use serde::{Deserialize, Serialize};

/// What is wrong with a state.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Finding {
    Fault(MoveId),
    Deadlock(Vec<Slot>),
}

/// What all threads of a round share.
pub(super) struct Round<'a, 's, S: TransitionSystem> {
    pub space: &'a Space<'s, S>,
    pub reductions: &'a Reductions,
    pub layout: &'a Layout,
    pub shortcuts: &'a Shortcuts,
    pub states: &'a [u64],
    /// The depth of the successors.
    pub depth: u64,
    /// The states have been expanded before; add what a reduction left out then.
    pub is_second_visit: bool,
    pub finds_deadlocks: bool,
}

#[derive(Default)]
pub(super) struct Tally {
    pub transitions: u64,
    pub final_states: u64,
    pub is_reduced: bool,
    pub unsupported: Option<MoveId>,
    /// With the index of its state in the round.
    pub finding: Option<(u32, Finding)>,
    /// The states to try again, and what to resolve first.
    pub deferred: Vec<u32>,
    pub misses: Vec<(Miss, u32)>,
}

/// Aligned so that no two threads write to one cache line.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Worker {
    /// Packed successors, per shard.
    pub outboxes: Vec<Vec<u64>>,
    pub tally: Tally,
    state: Vec<Fact>,
    expansion: Expansion,
    misses: Vec<Miss>,
    known_misses: hashbrown::HashSet<Miss>,
}

impl Worker {
    pub fn new(shards: usize) -> Worker {
        Worker {
            outboxes: vec![Vec::new(); shards],
            ..Worker::default()
        }
    }

    /// Takes successors that another process has found.
    pub fn receive(&mut self, states: &[u64], layout: &Layout) {
        match layout.words {
            1 => self.receive_each(One, states, layout.header_mask),
            words => self.receive_each(words, states, layout.header_mask),
        }
    }

    fn receive_each(&mut self, width: impl Width, states: &[u64], header_mask: u64) {
        for packed in states.chunks_exact(width.get()) {
            let shard = shard_of(packed, header_mask, self.outboxes.len());
            self.outboxes[shard].extend(packed.iter().copied());
        }
    }

    pub fn expand_all<S: TransitionSystem>(&mut self, round: &Round<S>, indices: &[u32]) {
        self.known_misses.clear();
        match round.layout.words {
            1 => self.expand_each(One, round, indices, &mut [0]),
            words => self.expand_each(words, round, indices, &mut vec![0; words]),
        }
    }

    fn expand_each<S: TransitionSystem>(
        &mut self,
        width: impl Width,
        round: &Round<S>,
        indices: &[u32],
        buffer: &mut [u64],
    ) {
        for &index in indices {
            let packed = &round.states[index as usize * width.get()..][..width.get()];
            if self
                .expand(round, index, packed, &mut buffer[..width.get()])
                .is_none()
            {
                self.tally.deferred.push(index);
                let new = self
                    .misses
                    .drain(..)
                    .filter(|miss| self.known_misses.insert(miss.clone()));
                self.tally.misses.extend(new.map(|miss| (miss, index)));
            }
        }
    }

    #[inline(always)]
    fn expand<S: TransitionSystem>(
        &mut self,
        round: &Round<S>,
        index: u32,
        packed: &[u64],
        next: &mut [u64],
    ) -> Option<()> {
        let Round {
            space,
            reductions,
            layout,
            ..
        } = *round;
        let Worker {
            outboxes,
            tally,
            state,
            expansion,
            misses,
            ..
        } = self;
        layout.unpack(space.components.slots(), packed, state);
        reductions.select(space, state, false, expansion, misses)?;
        if round.is_second_visit {
            if !expansion.is_reduced {
                return Some(());
            }
            reductions.select(space, state, true, expansion, misses)?;
        }
        let mut transitions = 0;
        let mut deeper = [packed[0]];
        layout.set_depth(&mut deeper, round.depth);
        let mut send = |next: &[u64]| {
            let shard = shard_of(next, layout.header_mask, outboxes.len());
            outboxes[shard].extend(next.iter().copied());
        };
        for position in 0..expansion.leaves.len() {
            if let Some(flips) = round.shortcuts.get(expansion.leaves[position]) {
                transitions += 1;
                send(&[deeper[0] ^ flips]);
                continue;
            }
            for id in space.steps.moves(expansion.leaves[position]) {
                transitions += 1;
                if reductions.only_writes(space, id) {
                    next.copy_from_slice(packed);
                    next[0] = deeper[0];
                    for &(slot, fact) in space.steps.writes(id) {
                        layout.set(next, slot, space.components[fact].code);
                    }
                } else if space.steps[id].result == MoveResult::Fault {
                    tally.finding.get_or_insert((index, Finding::Fault(id)));
                    continue;
                } else if space.steps[id].result == MoveResult::Unsupported {
                    tally.unsupported.get_or_insert(id);
                    continue;
                } else if reductions
                    .successor(space, state, id, expansion, misses)
                    .is_some()
                {
                    layout.pack(&space.components, &expansion.next, round.depth, next);
                } else {
                    continue;
                }
                send(next);
            }
        }
        if !misses.is_empty() {
            return None;
        }
        tally.transitions += transitions;
        tally.final_states += u64::from(transitions == 0);
        tally.is_reduced |= expansion.is_reduced;
        if round.finds_deadlocks
            && tally.finding.is_none()
            && let Some(stuck) =
                waits::deadlocked(space, state, &expansion.leaves, transitions == 0)
        {
            tally.finding = Some((index, Finding::Deadlock(stuck)));
        }
        Some(())
    }
}
