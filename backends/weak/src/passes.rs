//! Passes over the states, each by all jobs, until one has relied on nothing that turns out to be wrong.

use crate::counterexample::counterexample;
use crate::explorer::Explorer;
use crate::moves::{Entry, Mover};
use crate::search::Search;
use crate::successors::Obstacle;
use crate::visited::Visited;
use crate::{Ending, Poll};
use parking_lot::{RwLock, RwLockReadGuard};
use scoopc_search::{Limit, Statistics};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread::{Scope, ScopedJoinHandle};

const MOVES_BETWEEN_POLLS: u64 = 1024;
/// In moves, when a pass first takes in what it has seen.
const FIRST_LESSON: u64 = 256;
/// A pass that has come this far goes on though it is refuted, since it would have as much to learn the next time.
const LONG_PASS: u64 = 20_000;
/// It ends once it has become so many times as long without learning more.
const PATIENCE: u64 = 3;
const WALKS_PER_MOVE: u64 = 16;

/// Why a job ends before its search does.
enum Interruption<B> {
    Refuted,
    /// With the log that leads there.
    Obstacle(Obstacle, Vec<Entry>),
    Stopped(B),
}

/// What the jobs have met besides states.
#[derive(Default)]
struct Notes {
    unsupported: Option<Arc<str>>,
    sampled: Option<Arc<str>>,
    has_permuted: bool,
}

impl Notes {
    fn of<const N: usize>(Search { expander, .. }: Search<N>) -> Notes {
        Notes {
            unsupported: expander.unsupported,
            sampled: expander.mover.sampled,
            has_permuted: expander.mover.has_permuted,
        }
    }

    fn and(self, other: Notes) -> Notes {
        Notes {
            unsupported: self.unsupported.or(other.unsupported),
            sampled: self.sampled.or(other.sampled),
            has_permuted: self.has_permuted || other.has_permuted,
        }
    }
}

type Helper<'s> = ScopedJoinHandle<'s, (Option<(Obstacle, Vec<Entry>)>, Notes)>;

/// One job leads: it polls, learns, and starts the others.
struct Pass<'p, 'e, const N: usize> {
    explorer: &'p RwLock<Explorer<'e>>,
    visited: Visited,
    /// In moves, when the other jobs start.
    head_start: u64,
    helpers_moves: AtomicU64,
    is_over: AtomicBool,
    is_refuted: AtomicBool,
}

/// Ends the pass when a job ends, even by a panic.
struct EndOnDrop<'a>(&'a AtomicBool);

impl Drop for EndOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

/// Under sequential consistency, other searches look for violations.
fn is_futile<const N: usize>(Search { expander, .. }: &Search<N>) -> bool {
    !expander.mover.explorer.is_weak
        && (expander.unsupported.is_some() || expander.mover.sampled.is_some())
}

impl<'e, const N: usize> Pass<'_, 'e, N> {
    fn run<B>(
        &self,
        statistics: &mut Statistics,
        poll: Poll<B>,
    ) -> (Result<(), Interruption<B>>, Notes) {
        std::thread::scope(|scope| {
            let mut helpers = Vec::new();
            let mut search = Search::new(Mover::new(self.explorer), &self.visited, None);
            let mut result = self.lead(&mut search, scope, &mut helpers, statistics, poll);
            self.count(&search.expander.mover, statistics);
            let mut notes = Notes::of(search);
            for helper in helpers {
                let (obstacle, theirs) = helper
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                notes = notes.and(theirs);
                if let (Ok(()), Some((obstacle, log))) = (&result, obstacle) {
                    result = Err(Interruption::Obstacle(obstacle, log));
                }
            }
            (result, notes)
        })
    }

    /// It also ends when another job does, which has then searched all or met something.
    fn lead<'s, B>(
        &'s self,
        search: &mut Search<'_, 'e, N>,
        scope: &'s Scope<'s, '_>,
        helpers: &mut Vec<Helper<'s>>,
        statistics: &mut Statistics,
        poll: Poll<B>,
    ) -> Result<(), Interruption<B>> {
        let _ending = EndOnDrop(&self.is_over);
        let (mut next_poll, mut next_lesson, mut end) = (0, FIRST_LESSON, u64::MAX);
        let mut has_more = search.start().map(|()| true);
        while matches!(has_more, Ok(true)) && !self.is_over.load(Relaxed) && !is_futile(search) {
            let mover = &mut search.expander.mover;
            let moves = mover.transitions;
            if mover.work() >= next_poll {
                next_poll = mover.work() + MOVES_BETWEEN_POLLS;
                self.count(mover, statistics);
                let allocation = self.visited.next_allocation();
                let jobs = match RwLockReadGuard::unlocked(&mut mover.explorer, || {
                    poll(statistics, allocation)
                }) {
                    ControlFlow::Continue(jobs) => jobs,
                    ControlFlow::Break(reason) => return Err(Interruption::Stopped(reason)),
                };
                if moves >= self.head_start && helpers.len() + 1 < jobs {
                    let seed = helpers.len() as u64;
                    let builder = std::thread::Builder::new();
                    helpers.extend(builder.spawn_scoped(scope, move || self.help(seed)).ok());
                }
            }
            if moves >= next_lesson && mover.explorer.news() > 0 {
                next_lesson =
                    moves + (moves / 2).max(2 * mover.explorer.futures.transitions.len() as u64);
                if mover.change(Explorer::learn) {
                    self.is_refuted.store(true, Relaxed);
                    end = if moves < LONG_PASS {
                        moves
                    } else {
                        PATIENCE * moves
                    };
                }
            }
            if moves >= end {
                return Err(Interruption::Refuted);
            }
            has_more = search.step();
        }
        let log = &mut search.expander.mover.log;
        has_more
            .map(|_| ())
            .map_err(|obstacle| Interruption::Obstacle(obstacle, std::mem::take(log)))
    }

    fn help(&self, seed: u64) -> (Option<(Obstacle, Vec<Entry>)>, Notes) {
        let _ending = EndOnDrop(&self.is_over);
        let random = Some(fastrand::Rng::with_seed(seed));
        let mut search = Search::<N>::new(Mover::new(self.explorer), &self.visited, random);
        let (mut has_more, mut counted) = (search.start().map(|()| true), 0);
        while matches!(has_more, Ok(true)) && !self.is_over.load(Relaxed) && !is_futile(&search) {
            has_more = search.step();
            if let uncounted @ MOVES_BETWEEN_POLLS.. = search.expander.mover.transitions - counted {
                counted += uncounted;
                self.helpers_moves.fetch_add(uncounted, Relaxed);
            }
        }
        let log = std::mem::take(&mut search.expander.mover.log);
        (
            has_more.err().map(|obstacle| (obstacle, log)),
            Notes::of(search),
        )
    }

    fn count(&self, mover: &Mover, statistics: &mut Statistics) {
        statistics.states = self.visited.len() as u64;
        statistics.transitions = mover.transitions + self.helpers_moves.load(Relaxed);
        statistics.partial_order = mover.explorer.reduces;
        statistics.symmetry = !mover.explorer.symmetric_threads.is_empty();
    }
}

/// Makes passes until one is not refuted. None if sets of `N` words are too small.
pub fn until_stable<const N: usize, B>(
    shared: &mut RwLock<Explorer>,
    head_start: u64,
    statistics: &mut Statistics,
    poll: Poll<B>,
) -> Option<Ending<B>> {
    let (mut random, mut moves_of_walks) = (fastrand::Rng::with_seed(0), 0);
    loop {
        if moves_of_walks > 0 {
            crate::walks::learn::<N>(shared, moves_of_walks, &mut random);
        }
        let pass = Pass::<N> {
            explorer: shared,
            visited: Visited::new(),
            head_start,
            helpers_moves: AtomicU64::new(0),
            is_over: AtomicBool::new(false),
            is_refuted: AtomicBool::new(false),
        };
        let (result, notes) = pass.run(statistics, poll);
        let is_refuted = pass.is_refuted.into_inner();
        let explorer = shared.get_mut();
        let steps = explorer.futures.transitions.len();
        tracing::info!(
            words = N,
            statistics.states,
            statistics.transitions,
            steps,
            "pass"
        );
        // A program with few orders needs no walks.
        moves_of_walks = if statistics.states > 1 {
            WALKS_PER_MOVE * statistics.transitions.min(LONG_PASS)
        } else {
            0
        };
        return match result {
            Ok(()) if (explorer.news() > 0 && explorer.learn()) || is_refuted => continue,
            Ok(()) => Some(match (notes.unsupported, notes.sampled) {
                (Some(clause), _) => Ending::Open(Limit::Unsupported(clause)),
                (None, Some(clause)) => Ending::Open(Limit::Sampled(clause)),
                (None, None) => Ending::Exhausted,
            }),
            Err(Interruption::Refuted) => continue,
            Err(Interruption::Stopped(reason)) => Some(Ending::Stopped(reason)),
            Err(Interruption::Obstacle(Obstacle::Overflow, _)) => None,
            // A run that is to be told must keep its threads apart.
            Err(Interruption::Obstacle(..))
                if notes.has_permuted || !explorer.symmetric_threads.is_empty() =>
            {
                explorer.allows_symmetry = false;
                explorer.learn();
                continue;
            }
            // Futures that were too small may have made it forget an order, or the way out of a loop.
            Err(Interruption::Obstacle(..)) if explorer.learn() || is_refuted => continue,
            Err(Interruption::Obstacle(Obstacle::Violation(stuck), log)) => {
                Some(Ending::Violated(counterexample(explorer, &log, stuck)))
            }
        };
    }
}
