//! One job's depth-first search, which finds strongly connected components as it goes (Couvreur, FM 1999).
//! Several jobs take the successors in different orders, and skip the components that any of them has
//! completed (Renault and others, TACAS 2015).
//!
//! In a component that no move leaves, a thread that has been passed over must get its turn, and one
//! that makes no progress is deadlocked. Only states with a choice are stored.

use crate::memory::Memory;
use crate::moves::{Mover, State};
use crate::successors::{Expander, Obstacle, Successor, Survey};
use crate::visited::{StateId, Visited};
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use parking_lot::RwLockReadGuard;
use scoopc_machine::threads::Status;

/// A state is stored after so many moves without a choice, so that a cycle shows.
const MAX_FORCED_MOVES: usize = 48;

/// A state on the path.
struct Frame<const N: usize> {
    state: Box<State<N>>,
    /// In [`Search::open_states`].
    number: usize,
    /// Where the successors that it has left start in [`Expander::successors`].
    first_successor: usize,
    log_length: usize,
}

/// The first state of a component that is not complete. Threads are bits.
struct Root {
    number: usize,
    /// On the way to it, and within the component.
    progress_before: u64,
    progress: u64,
    has_exit: bool,
    has_whole_state: bool,
}

pub struct Search<'p, 'e, const N: usize> {
    pub expander: Expander<'p, 'e, N>,
    visited: &'p Visited,
    /// Without it, the successors are taken in their own order.
    random: Option<fastrand::Rng>,
    frames: Vec<Frame<N>>,
    roots: Vec<Root>,
    /// Those of the components that are not complete, in the order in which they were reached.
    open_states: IndexSet<StateId, FixedState>,
    code: Vec<u8>,
}

impl<'p, 'e, const N: usize> Search<'p, 'e, N> {
    pub fn new(mover: Mover<'p, 'e>, visited: &'p Visited, random: Option<fastrand::Rng>) -> Self {
        Search {
            expander: Expander::new(mover),
            visited,
            random,
            frames: Vec::new(),
            roots: Vec::new(),
            open_states: IndexSet::default(),
            code: Vec::new(),
        }
    }

    pub fn start(&mut self) -> Result<(), Obstacle> {
        let explorer = &self.expander.mover.explorer;
        let start = State {
            objects: explorer.start.clone(),
            memory: Memory::new(explorer.has_sc),
        };
        self.enter(Box::new(start), 0)
    }

    /// Returns false if nothing is left to search.
    pub fn step(&mut self) -> Result<bool, Obstacle> {
        RwLockReadGuard::bump(&mut self.expander.mover.explorer);
        let Some(frame) = self.frames.last() else {
            return Ok(false);
        };
        self.expander.mover.log.truncate(frame.log_length);
        let has_more = self.expander.successors.len() > frame.first_successor;
        match self.expander.successors.pop_if(|_| has_more) {
            Some(successor) => self.advance(successor)?,
            None => self.retreat()?,
        }
        Ok(true)
    }

    fn note_exit(&mut self) {
        if let Some(root) = self.roots.last_mut() {
            root.has_exit = true;
        }
    }

    fn root(&mut self) -> &mut Root {
        self.roots.last_mut().expect("the path has a state")
    }

    /// Goes to a successor of the top state, and on by the moves that leave no choice.
    fn advance(
        &mut self,
        Successor {
            mut state,
            entries,
            mut thread,
            has_progressed,
        }: Successor<N>,
    ) -> Result<(), Obstacle> {
        self.expander.mover.log.extend(entries);
        let mut progress = u64::from(has_progressed) << thread;
        for _ in 0..if self.expander.mover.explorer.reduces {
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
                self.note_exit();
                return Ok(());
            };
            thread = next.thread;
            progress |= u64::from(has_progressed) << thread;
        }
        self.enter(state, progress)
    }

    /// Looks the state up, and makes it the top one if it is new.
    fn enter(&mut self, mut state: Box<State<N>>, progress_before: u64) -> Result<(), Obstacle> {
        self.expander.mover.normalise(&mut state);
        self.code.clear();
        state.memory.encode(
            state.objects.0.iter().map(|component| component.as_u32()),
            &mut self.code,
        );
        let Some(id) = self.visited.insert(&self.code) else {
            self.expander.spare_states.push(state);
            self.note_exit();
            return Ok(());
        };
        let (number, is_new) = self.open_states.insert_full(id);
        if is_new {
            self.frames.push(Frame {
                state,
                number,
                first_successor: self.expander.successors.len(),
                log_length: 0,
            });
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
        self.root().progress |= progress_before;
        while let Some(merged) = self.roots.pop_if(|root| root.number > number) {
            let root = self.root();
            root.progress |= merged.progress | merged.progress_before;
            root.has_exit |= merged.has_exit;
            root.has_whole_state |= merged.has_whole_state;
        }
        Ok(())
    }

    fn expand(&mut self, wants_all: bool) -> Result<(), Obstacle> {
        let frame = self.frames.last_mut().expect("the path has a state");
        let Survey {
            is_whole,
            progress,
            has_exit,
        } = self.expander.expand(&mut frame.state, wants_all)?;
        frame.log_length = self.expander.mover.log.len();
        if let Some(random) = &mut self.random {
            random.shuffle(&mut self.expander.successors[frame.first_successor..]);
        }
        let root = self.root();
        root.has_whole_state |= is_whole;
        root.progress |= if has_exit { u64::MAX } else { progress };
        Ok(())
    }

    /// Leaves a state whose successors have all been searched.
    fn retreat(&mut self) -> Result<(), Obstacle> {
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
                return Err(Obstacle::Violation(running & !progress));
            } else if mover.explorer.finds_deadlocks
                && let stuck @ 1.. = mover.cycles_of_waits(state)
            {
                return Err(Obstacle::Violation(stuck));
            }
        }
        self.expander
            .spare_states
            .extend(self.frames.pop().map(|frame| frame.state));
        if first == number {
            self.roots.pop();
            for state in self.open_states.drain(number..) {
                self.visited.close(state);
            }
            self.note_exit();
        }
        Ok(())
    }
}
