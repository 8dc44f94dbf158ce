//! A depth-first search that finds strongly connected components as it goes (Couvreur, FM 1999).
//!
//! In a component that no move leaves, a thread that has been passed over must get its turn, and one
//! that makes no progress is deadlocked. Only states with a choice are stored.

use crate::counterexample::counterexample;
use crate::explorer::Explorer;
use crate::memory::Memory;
use crate::moves::{Mover, State};
use crate::successors::{Expander, Obstacle, Successor, Survey};
use crate::visited::Visited;
use crate::{Ending, Poll};
use fixedbitset::FixedBitSet;
use scoopc_machine::threads::Status;
use scoopc_search::{Limit, Statistics};
use std::ops::ControlFlow;

/// A state is stored after so many moves without a choice, so that a cycle shows.
const MAX_FORCED_MOVES: usize = 48;
const MOVES_BETWEEN_POLLS: u64 = 1024;
/// In moves, when a pass first takes in what it has seen.
const FIRST_LESSON: u64 = 256;
/// A pass that has come this far goes on though it is refuted, since it would have as much to learn the next time.
const LONG_PASS: u64 = 20_000;

const WALKS_PER_MOVE: u64 = 16;

/// Why a pass ends early.
enum Interruption<B> {
    Refuted,
    Overflow,
    /// With the threads that are stuck.
    Violation(u64),
    Stopped(B),
}

/// A state on the path.
struct Frame<const N: usize> {
    state: Box<State<N>>,
    number: u32,
    /// Where the successors that it has left start in [`Expander::successors`].
    first_successor: usize,
    log_length: usize,
}

/// The first state of a component that is not complete. Threads are bits.
struct Root {
    number: u32,
    /// On the way to it, and within the component.
    progress_before: u64,
    progress: u64,
    has_exit: bool,
    has_whole_state: bool,
}

impl<B> From<Obstacle> for Interruption<B> {
    fn from(obstacle: Obstacle) -> Self {
        match obstacle {
            Obstacle::Violation => Interruption::Violation(0),
            Obstacle::Overflow => Interruption::Overflow,
        }
    }
}

struct Pass<'p, 'e, const N: usize> {
    expander: Expander<'p, 'e, N>,
    visited: Visited,
    frames: Vec<Frame<N>>,
    roots: Vec<Root>,
    open_states: Vec<u32>,
    closed: FixedBitSet,
    code: Vec<u8>,
    is_refuted: bool,
}

impl<'p, 'e, const N: usize> Pass<'p, 'e, N> {
    fn new(explorer: &'p mut Explorer<'e>) -> Self {
        Pass {
            expander: Expander::new(Mover::new(explorer)),
            visited: Visited::default(),
            frames: Vec::new(),
            roots: Vec::new(),
            open_states: Vec::new(),
            closed: FixedBitSet::new(),
            code: Vec::new(),
            is_refuted: false,
        }
    }

    fn explorer(&mut self) -> &mut Explorer<'e> {
        self.expander.mover.explorer
    }

    fn run<B>(
        &mut self,
        statistics: &mut Statistics,
        poll: Poll<B>,
    ) -> Result<(), Interruption<B>> {
        let start = State {
            objects: self.explorer().start.clone(),
            memory: Memory::new(self.explorer().has_sc),
        };
        self.enter(Box::new(start), 0)?;
        let (mut next_poll, mut next_lesson) = (0, FIRST_LESSON);
        while let Some(&Frame {
            first_successor,
            log_length,
            ..
        }) = self.frames.last()
        {
            let transitions = self.expander.mover.transitions;
            let work = self.expander.mover.work();
            if work >= next_poll {
                next_poll = work + MOVES_BETWEEN_POLLS;
                self.count(statistics);
                if let ControlFlow::Break(reason) = poll(statistics, self.visited.next_allocation())
                {
                    return Err(Interruption::Stopped(reason));
                }
            }
            if transitions >= next_lesson && self.explorer().news() > 0 {
                next_lesson = transitions
                    + (transitions / 2).max(2 * self.explorer().futures.transitions.len() as u64);
                self.is_refuted |= self.explorer().learn();
                if self.is_refuted && transitions < LONG_PASS {
                    return Err(Interruption::Refuted);
                }
            }
            // Under sequential consistency, other searches look for violations.
            if !self.explorer().is_weak
                && (self.expander.unsupported.is_some() || self.expander.mover.sampled.is_some())
            {
                return Ok(());
            }
            self.expander.mover.log.truncate(log_length);
            let has_more = self.expander.successors.len() > first_successor;
            match self.expander.successors.pop_if(|_| has_more) {
                Some(successor) => self.advance(successor)?,
                None => self.retreat()?,
            }
        }
        self.is_refuted |= self.explorer().news() > 0 && self.explorer().learn();
        if self.is_refuted {
            Err(Interruption::Refuted)
        } else {
            Ok(())
        }
    }

    fn count(&self, statistics: &mut Statistics) {
        let mover = &self.expander.mover;
        (statistics.states, statistics.transitions) =
            (self.visited.len() as u64, mover.transitions);
        statistics.partial_order = mover.explorer.reduces;
        statistics.symmetry = !mover.explorer.symmetric_threads.is_empty();
    }

    fn root(&mut self) -> &mut Root {
        self.roots.last_mut().expect("the path has a state")
    }

    /// Goes to a successor of the top state, and on by the moves that leave no choice.
    fn advance<B>(
        &mut self,
        Successor {
            mut state,
            entries,
            mut thread,
            has_progressed,
        }: Successor<N>,
    ) -> Result<(), Interruption<B>> {
        self.expander.mover.log.extend(entries);
        let mut progress = u64::from(has_progressed) << thread;
        for _ in 0..if self.explorer().reduces {
            MAX_FORCED_MOVES
        } else {
            0
        } {
            let Some(next) = (!state.memory.is_crowded())
                .then(|| self.expander.mover.forced_move(&mut state, thread))
                .flatten()
            else {
                break;
            };
            let Some(has_progressed) = self.expander.take(&mut state, next)? else {
                self.root().has_exit = true;
                return Ok(());
            };
            thread = next.thread;
            progress |= u64::from(has_progressed) << thread;
        }
        self.enter(state, progress)
    }

    /// Looks the state up, and makes it the top one if it is new.
    fn enter<B>(
        &mut self,
        mut state: Box<State<N>>,
        progress_before: u64,
    ) -> Result<(), Interruption<B>> {
        self.expander.mover.normalise(&mut state);
        self.code.clear();
        state.memory.encode(
            state.objects.0.iter().map(|component| component.as_u32()),
            &mut self.code,
        );
        let (number, is_new) = self.visited.insert(&self.code);
        if is_new {
            self.frames.push(Frame {
                state,
                number,
                first_successor: self.expander.successors.len(),
                log_length: 0,
            });
            self.open_states.push(number);
            self.roots.push(Root {
                number,
                progress_before,
                progress: 0,
                has_exit: false,
                has_whole_state: false,
            });
            return self.expand(false);
        }
        self.expander.spare_states.push(state);
        if self.closed.contains(number as usize) {
            self.root().has_exit = true;
            return Ok(());
        }
        self.root().progress |= progress_before;
        while let Some(merged) = self.roots.pop_if(|root| root.number > number) {
            let root = self.root();
            root.progress |= merged.progress | merged.progress_before;
            root.has_exit |= merged.has_exit;
            root.has_whole_state |= merged.has_whole_state;
        }
        Ok(())
    }

    fn expand<B>(&mut self, wants_all: bool) -> Result<(), Interruption<B>> {
        let frame = self.frames.last_mut().expect("the path has a state");
        let Survey {
            is_whole,
            progress,
            has_exit,
        } = self.expander.expand(&mut frame.state, wants_all)?;
        frame.log_length = self.expander.mover.log.len();
        let root = self.root();
        root.has_whole_state |= is_whole;
        root.progress |= if has_exit { u64::MAX } else { progress };
        Ok(())
    }

    /// Leaves a state whose successors have all been searched.
    fn retreat<B>(&mut self) -> Result<(), Interruption<B>> {
        let &mut Root {
            number: first,
            progress,
            has_exit,
            has_whole_state,
            ..
        } = self.root();
        let (Some(Frame { state, number, .. }), mover) =
            (self.frames.last_mut(), &mut self.expander.mover)
        else {
            return Ok(());
        };
        let number = *number;
        if first == number && !has_exit {
            if !has_whole_state {
                return self.expand(true);
            }
            let running = mover.threads_with(&state.objects, Status::Running);
            let may_be_stuck = mover.explorer.finds_deadlocks
                && mover.threads_with(&state.objects, Status::Halting) == 0;
            // Where threads change places, one's progress could pass for another's.
            let is_unclear = !mover.explorer.symmetric_threads.is_empty()
                && progress != u64::MAX
                && running != 0;
            if may_be_stuck && (running & !progress != 0 || is_unclear) {
                return Err(Interruption::Violation(running & !progress));
            } else if mover.explorer.finds_deadlocks
                && let stuck @ 1.. = mover.cycles_of_waits(state)
            {
                return Err(Interruption::Violation(stuck));
            }
        }
        self.expander
            .spare_states
            .extend(self.frames.pop().map(|frame| frame.state));
        if first == number {
            self.roots.pop();
            while let Some(state) = self.open_states.pop_if(|state| *state >= number) {
                self.closed.grow_and_insert(state as usize);
            }
            self.roots
                .last_mut()
                .into_iter()
                .for_each(|root| root.has_exit = true);
        }
        Ok(())
    }
}

/// Makes passes until one is not refuted. None if sets of `N` words are too small.
pub fn until_stable<const N: usize, B>(
    explorer: &mut Explorer,
    statistics: &mut Statistics,
    poll: Poll<B>,
) -> Option<Ending<B>> {
    let (mut random, mut moves_of_walks) = (fastrand::Rng::with_seed(0), 0);
    loop {
        if moves_of_walks > 0 {
            crate::walks::learn::<N>(explorer, moves_of_walks, &mut random);
        }
        let mut pass = Pass::<N>::new(explorer);
        let result = pass.run(statistics, poll);
        pass.count(statistics);
        tracing::info!(
            words = N,
            statistics.states,
            statistics.transitions,
            steps = pass.expander.mover.explorer.futures.transitions.len(),
            "pass"
        );
        // A program with few orders needs no walks.
        moves_of_walks = if statistics.states > 1 {
            WALKS_PER_MOVE * statistics.transitions.min(LONG_PASS)
        } else {
            0
        };
        let is_symmetric = !pass.expander.mover.explorer.symmetric_threads.is_empty();
        return match result {
            Ok(()) => Some(
                match (pass.expander.unsupported, pass.expander.mover.sampled) {
                    (Some(clause), _) => Ending::Open(Limit::Unsupported(clause)),
                    (None, Some(clause)) => Ending::Open(Limit::Sampled(clause)),
                    (None, None) => Ending::Exhausted,
                },
            ),
            Err(Interruption::Refuted) => continue,
            Err(Interruption::Overflow) => None,
            Err(Interruption::Stopped(reason)) => Some(Ending::Stopped(reason)),
            // A run that is to be told must keep its threads apart.
            Err(Interruption::Violation(_)) if pass.expander.mover.has_permuted || is_symmetric => {
                explorer.allows_symmetry = false;
                explorer.learn();
                continue;
            }
            // Futures that were too small may have made it forget an order, or the way out of a loop.
            Err(Interruption::Violation(stuck)) => {
                match pass.expander.mover.explorer.learn() | pass.is_refuted {
                    true => continue,
                    false => Some(Ending::Violated(counterexample(
                        &pass.expander.mover,
                        stuck,
                    ))),
                }
            }
        };
    }
}
