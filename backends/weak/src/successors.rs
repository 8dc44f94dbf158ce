//! The successors of a state that are enough to search: those of a persistent set of threads, by whole transactions.
//!
//! Under RC11 a load can always wait, since what it could read stays readable. So can an exclusive store. Such steps
//! and the one after them are one *transaction*, and a turn of a loop that only loads is none at all.

use crate::accesses::AccessId;
use crate::explorer::Operation;
use crate::memory::Knowledge;
use crate::moves::{Entry, Move, Mover, State, bits};
use crate::offers::Offer;
use crate::operations::DeadEnd;
use scoopc_ir::Kind;
use scoopc_machine::threads::{ComponentId, Status, StepId, ValueId};
use smallvec::SmallVec;
use std::sync::Arc;

/// Once so many steps have been tried for one thread, its transactions end where they are.
const MAX_STEPS: u32 = 256;

pub struct Successor<const N: usize> {
    pub state: Box<State<N>>,
    pub entries: SmallVec<[Entry; 4]>,
    pub thread: u32,
    pub has_progressed: bool,
}

/// Why the search cannot go on. The log leads there.
pub enum Obstacle {
    /// With the threads that are stuck, as bits.
    Violation(u64),
    Overflow,
}

/// What is known of a state besides its successors.
#[derive(Clone, Copy, Default)]
pub struct Survey {
    /// Whether they are those of all threads.
    pub is_whole: bool,
    /// As bits, the threads that work in a loop without changing anything.
    pub progress: u64,
    /// Whether a run ends here, or goes on in a way that is not known.
    pub has_exit: bool,
}

/// A state of the thread in the transaction so far.
struct Stop {
    own: ComponentId,
    step: StepId,
    /// Whether each read since has been of the latest write, and whether there has been progress since.
    is_steady: bool,
    has_progressed: bool,
}

/// The accesses of a transaction that could race, in ascending order, with the last value of each store.
type Footprint = SmallVec<[(AccessId, ValueId); 4]>;

struct Reached<const N: usize> {
    objects: SmallVec<[ComponentId; 16]>,
    footprint: Footprint,
    knowledge: Knowledge<N>,
}

pub struct Expander<'m, 'e, const N: usize> {
    pub mover: Mover<'m, 'e>,
    pub successors: Vec<Successor<N>>,
    #[expect(clippy::vec_box, reason = "the boxes are what is used again")]
    pub spare_states: Vec<Box<State<N>>>,
    pub unsupported: Option<Arc<str>>,
    pub survey: Survey,
    /// The rest is about the thread that is being expanded.
    rivals: u64,
    steps_left: u32,
    log_start: usize,
    path: Vec<Stop>,
    first_column: usize,
    /// The states that its transactions have passed through.
    reached: Vec<Reached<N>>,
    /// The states in which it has begun to wait.
    waits: Vec<Successor<N>>,
}

impl<'m, 'e, const N: usize> Expander<'m, 'e, N> {
    pub fn new(mover: Mover<'m, 'e>) -> Self {
        Expander {
            mover,
            successors: Vec::new(),
            spare_states: Vec::new(),
            unsupported: None,
            survey: Survey::default(),
            rivals: 0,
            steps_left: 0,
            log_start: 0,
            first_column: 0,
            path: Vec::new(),
            reached: Vec::new(),
            waits: Vec::new(),
        }
    }

    /// None if the move leads to no state, and otherwise whether the thread has made progress.
    pub fn take(&mut self, state: &mut State<N>, next: Move) -> Result<Option<bool>, Obstacle> {
        let clause = match self.mover.take(state, next) {
            _ if state.memory.has_overflowed() => return Err(Obstacle::Overflow),
            Ok(has_progressed) => return Ok(Some(has_progressed)),
            Err(DeadEnd::Inconsistent) => return Ok(None),
            Err(DeadEnd::Violation(Kind::DataRace)) if !self.mover.explorer.finds_races => {
                "a run has a data race, which is not checked".into()
            }
            Err(DeadEnd::Violation(_)) => return Err(Obstacle::Violation(0)),
            Err(DeadEnd::Unsupported(clause)) => clause,
        };
        self.unsupported.get_or_insert(clause);
        self.survey.has_exit = true;
        Ok(None)
    }

    /// Adds the successors, and leaves the log as long as it must be for them.
    pub fn expand(&mut self, state: &mut State<N>, wants_all: bool) -> Result<Survey, Obstacle> {
        let running = self.mover.threads_with(&state.objects, Status::Running);
        let offers = loop {
            self.mover.candidates.clear();
            if let Some(offers) = bits(running)
                .map(|thread| self.mover.offer(state, thread, running))
                .collect::<Option<SmallVec<[Offer; 16]>>>()
            {
                break offers;
            }
        };
        self.survey = Survey::default();
        let members = |set: u64| {
            offers
                .iter()
                .filter(move |offer| set & 1 << offer.thread != 0)
        };
        let closure = |mut set: u64| loop {
            let larger = members(set).fold(set, |all, offer| all | offer.rivals & running);
            if std::mem::replace(&mut set, larger) == larger {
                break set;
            }
        };
        let count = |set: &u64| members(*set).map(|offer| offer.moves.len()).sum::<usize>();
        let (start, mut done) = (self.successors.len(), 0);
        let mut wanted = if wants_all || !self.mover.explorer.reduces {
            running
        } else {
            0
        };
        while done != running && (wanted & !done != 0 || self.successors.len() == start) {
            if wanted & !done == 0 {
                let seeds = members(!done)
                    .filter(|offer| !offer.moves.is_empty())
                    .map(|offer| closure(1 << offer.thread));
                wanted |= seeds.min_by_key(count).unwrap_or(running);
            }
            for offer in members(wanted & !done) {
                wanted |= self.expand_thread(state, offer, running)? & running;
                done |= 1 << offer.thread;
            }
        }
        self.successors[start..].reverse();
        Ok(Survey {
            is_whole: count(&!done) == 0 && members(!done).all(|offer| !offer.is_at_work),
            ..self.survey
        })
    }

    /// Gives the threads that may add to its transactions or change them.
    fn expand_thread(
        &mut self,
        state: &State<N>,
        offer: &Offer,
        running: u64,
    ) -> Result<u64, Obstacle> {
        (self.rivals, self.steps_left, self.log_start) = (0, MAX_STEPS, self.mover.log.len());
        self.reached.clear();
        self.first_column = state.memory.column_count();
        let start = self.successors.len();
        self.transact(state, offer, running)?;
        // To stay where it is is as good as any wait, unless it has a way out there.
        match self.successors.len() > start && self.mover.explorer.finds_deadlocks {
            true => self.successors.append(&mut self.waits),
            false => self
                .spare_states
                .extend(self.waits.drain(..).map(|wait| wait.state)),
        }
        Ok(self.rivals)
    }

    fn transact(&mut self, state: &State<N>, offer: &Offer, running: u64) -> Result<(), Obstacle> {
        self.rivals |= offer.rivals;
        self.survey.progress |= u64::from(offer.is_at_work) << offer.thread;
        self.survey.has_exit |= offer.may_end;
        let own = self
            .mover
            .explorer
            .steps
            .store
            .thread_component(&state.objects, offer.thread);
        for index in offer.moves.clone() {
            let (next, log_length) = (self.mover.candidates[index], self.mover.log.len());
            let mut after = self.spare_states.pop().unwrap_or_default();
            after.copy_from(state);
            if let Some(has_progressed) = self.take(&mut after, next)? {
                self.path.push(Stop {
                    own,
                    step: next.step,
                    is_steady: next.staleness == 0,
                    has_progressed,
                });
                self.go_on(after, next, running)?;
                self.path.pop();
            } else {
                self.spare_states.push(after);
            }
            self.mover.log.truncate(log_length);
        }
        Ok(())
    }

    fn footprint(&self, stops: &[Stop]) -> Footprint {
        let (explorer, mut footprint) = (&*self.mover.explorer, Footprint::new());
        for operation in stops
            .iter()
            .rev()
            .flat_map(|stop| &explorer.effect(stop.step).operations)
        {
            match *operation {
                Operation::Plain {
                    access: Some(access),
                    ..
                } if explorer.accesses.matters(access) => {
                    footprint.push((access, ValueId::default()))
                }
                Operation::Atomic {
                    access,
                    reads: false,
                    written: Some(value),
                    ..
                } => footprint.push((access, value)),
                Operation::Atomic { access, .. }
                    if !explorer.accesses.relations[access].races_with.is_empty() =>
                {
                    footprint.push((access, ValueId::default()))
                }
                _ => {}
            }
        }
        footprint.sort_by_key(|&(access, _)| access);
        footprint.dedup_by_key(|(access, _)| *access);
        footprint
    }

    /// The last steps, if they have led the thread back to where it was, and have changed nothing.
    fn idle_turn(&self, own: ComponentId) -> Option<&[Stop]> {
        let (before, turn) = self
            .path
            .split_at(self.path.iter().rposition(|stop| stop.own == own)?);
        let writes_objects = turn
            .iter()
            .any(|stop| self.mover.explorer.steps[stop.step].written.len() > 1);
        // The second of two like turns finds all that it writes.
        let is_repeated = || {
            before.len() >= turn.len()
                && before[before.len() - turn.len()..]
                    .iter()
                    .map(|stop| stop.step)
                    .eq(turn.iter().map(|stop| stop.step))
        };
        (if writes_objects {
            is_repeated()
        } else {
            self.footprint(before) == self.footprint(&self.path)
        })
        .then_some(turn)
    }

    /// Whether the thread has been in such a state, and has known no more.
    fn is_covered(&mut self, state: &State<N>, thread: u32) -> bool {
        let Some(knowledge) = state.memory.knowledge(thread, self.first_column) else {
            return false;
        };
        let footprint = self.footprint(&self.path);
        let covers = |other: &Reached<N>| {
            other.objects[..] == state.objects.0
                && other.footprint == footprint
                && other.knowledge.is_within(&knowledge)
        };
        self.reached.iter().any(covers) || {
            self.reached.push(Reached {
                objects: SmallVec::from_slice(&state.objects.0),
                footprint,
                knowledge,
            });
            false
        }
    }

    fn go_on(
        &mut self,
        mut state: Box<State<N>>,
        Move { thread, step, .. }: Move,
        running: u64,
    ) -> Result<(), Obstacle> {
        let explorer = &*self.mover.explorer;
        let (own, can_wait) = (
            explorer
                .steps
                .store
                .thread_component(&state.objects, thread),
            explorer.can_wait(step),
        );
        // Without rivals, to stop here lets no other thread in.
        let may_fuse = explorer.is_weak && explorer.reduces && self.rivals != 0;
        if may_fuse
            && (can_wait || explorer.effect(step).rewrites_value)
            && let Some(turn) = self.idle_turn(own)
        {
            let (is_steady, has_progressed) = (
                turn.iter().all(|stop| stop.is_steady),
                turn.iter().any(|stop| stop.has_progressed),
            );
            self.survey.progress |= u64::from(has_progressed) << thread;
            match is_steady && !has_progressed {
                true => self.waits.push(self.successor(state, thread)),
                false => self.spare_states.push(state),
            }
            return Ok(());
        }
        let is_running = explorer.steps.store.status(own) == Status::Running;
        if !(may_fuse && can_wait && is_running && self.steps_left > 0) || state.memory.is_crowded()
        {
            self.successors.push(self.successor(state, thread));
            return Ok(());
        } else if !self.path.iter().any(|stop| stop.own == own) && self.is_covered(&state, thread) {
            self.spare_states.push(state);
            return Ok(());
        }
        self.steps_left -= 1;
        let offer = loop {
            if let Some(offer) = self.mover.offer(&mut state, thread, running) {
                break offer;
            }
        };
        self.transact(&state, &offer, running)?;
        match offer.may_wait {
            // A cycle of waits is a deadlock even if the program ends.
            true if offer.awaited.is_some() => self.successors.push(self.successor(state, thread)),
            true => self.waits.push(self.successor(state, thread)),
            false => self.spare_states.push(state),
        }
        Ok(())
    }

    fn successor(&self, state: Box<State<N>>, thread: u32) -> Successor<N> {
        let has_progressed = self.path.iter().any(|stop| stop.has_progressed);
        Successor {
            state,
            entries: SmallVec::from_slice(&self.mover.log[self.log_start..]),
            thread,
            has_progressed,
        }
    }
}
