//! Random runs, which show most steps at a fraction of the cost of a pass.

use crate::explorer::Explorer;
use crate::memory::Memory;
use crate::moves::{Mover, State, bits};
use parking_lot::RwLock;
use scoopc_machine::threads::Status;

const MAX_LENGTH: usize = 2_000;
/// A round that shows nothing new is the last.
const RUNS_IN_A_ROUND: usize = 16;

fn walk<const N: usize>(mover: &mut Mover, random: &mut fastrand::Rng) {
    let mut state = State::<N> {
        objects: mover.explorer.start.clone(),
        memory: Memory::new(mover.explorer.has_sc),
    };
    // Some runs switch threads at each step, and others seldom.
    let (patience, mut last) = (random.u8(..), 0);
    for _ in 0..MAX_LENGTH {
        let running = mover.threads_with(&state.objects, Status::Running);
        let mut threads = Vec::from_iter(bits(running));
        random.shuffle(&mut threads);
        if random.u8(..) < patience {
            threads.sort_by_key(|&thread| thread != last);
        }
        mover.candidates.clear();
        mover.log.clear();
        let mut offers = threads.into_iter().filter_map(|thread| {
            mover
                .offer(&mut state, thread, 0)
                .or_else(|| mover.offer(&mut state, thread, 0))
        });
        let Some(offer) = offers.find(|offer| !offer.moves.is_empty()) else {
            return;
        };
        let next = mover.candidates[if random.bool() {
            offer.moves.start
        } else {
            random.usize(offer.moves)
        }];
        last = next.thread;
        if mover.take(&mut state, next).is_err() || state.memory.has_overflowed() {
            return;
        } else if state.memory.is_crowded() {
            mover.normalise(&mut state);
        }
    }
}

/// Learns from runs of about so many moves in all.
pub fn learn<const N: usize>(explorer: &RwLock<Explorer>, moves: u64, random: &mut fastrand::Rng) {
    let mut mover = Mover::new(explorer);
    let end = mover.work() + moves;
    while mover.work() < end {
        for _ in 0..RUNS_IN_A_ROUND.max(mover.explorer.futures.transitions.len() / 8) {
            if mover.work() < end {
                walk::<N>(&mut mover, random);
            }
        }
        if !mover.change(Explorer::learn) {
            return;
        }
    }
}
