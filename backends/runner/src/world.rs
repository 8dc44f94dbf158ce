//! The state of a run.

use crate::atomics::{Region, Releases};
use crate::clock::{Epoch, ThreadClock};
use crate::fault::{Fault, Sighting, Watch};
use crate::findings::PassedRaces;
use crate::heap_log::{CallStack, HeapLog};
use crate::history::History;
use crate::inputs::{Inputs, Outside};
use crate::interpret::Turn;
use crate::locks::Locks;
use crate::memory::Memory;
use crate::schedule::Log;
use crate::{Executable, Rules, Tier};
use foldhash::fast::FixedState;
use scoopc_ir::*;
use scoopc_jit::Frame;
use scoopc_schedule::{Actor, Ending, Execution, Snapshot, Steering, Stop};
use std::collections::{BTreeMap, HashMap, VecDeque};

/// What an interpreted edge costs, in compiled ones.
const INTERPRETED_WORK: u64 = 40;
/// What each slot of the clocks adds to a turn.
const WORK_PER_SLOT: u64 = 4;

pub type ByAddress<T> = HashMap<u64, T, FixedState>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    Lock(u64, LockMode),
    Condition(u64),
    Thread(Actor),
    /// An atomic region cannot start.
    Region,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Status {
    #[default]
    Ready,
    Waiting(Obstacle),
    /// With its result.
    Ended(u64),
    Joined,
}

#[derive(Clone, Default)]
pub struct Thread {
    pub status: Status,
    pub frames: Vec<Frame>,
    pub slots: Vec<u64>,
    pub clock: ThreadClock,
    /// That of its last plain write.
    pub last_write: Epoch,
    /// The function that it was started with, as reports name it.
    pub function: Option<BlockId>,
    /// Its living stack blocks, if the program can leave them by `Exit`.
    pub stack_blocks: Vec<u64>,
    pub held_locks: Vec<u64>,
    pub joiners: Vec<Actor>,
    /// Whether it is among the waiters of a condition variable.
    pub is_enlisted: bool,
    /// Whether the scheduler has been told that it is about to end the run.
    pub is_exiting: bool,
}

impl Thread {
    /// The innermost procedure that the user wrote, and the place in it.
    pub fn place(&self, program: &Program) -> (ProcId, Span) {
        program.users_place(self.frames.iter().map(|frame| (frame.proc, frame.loc)))
    }

    /// The same for each of the user's procedures that it is in.
    pub fn call_stack(&self, program: &Program) -> CallStack {
        program.users_frames(
            self.frames
                .iter()
                .rev()
                .map(|frame| (frame.proc, frame.loc)),
        )
    }

    pub fn origin(&self, program: &Program) -> Origin {
        let origins = self
            .frames
            .iter()
            .map(|frame| program.origin(frame.proc, frame.loc));
        origins.fold(Origin::default(), |sum, origin| sum + origin)
    }
}

/// A run in progress, which takes its inputs at random and records its schedule.
#[derive(Clone)]
pub struct World<'e> {
    pub(crate) executable: &'e Executable<'e>,
    pub(crate) rules: &'e Rules,
    pub(crate) finds_races: bool,
    /// Whether the run follows one of a proof, in which addresses have no numbers.
    pub(crate) is_for_any_layout: bool,
    pub(crate) memory: Memory,
    pub(crate) history: History,
    /// In the order of their start. A thread's name is its position plus 1.
    pub(crate) threads: Vec<Thread>,
    /// Those that have not ended, in the same order.
    pub(crate) living: std::collections::BTreeSet<Actor>,
    pub(crate) running: Actor,
    pub(crate) woken: Vec<Actor>,
    /// The last epoch of each slot of the clocks that no thread has now, and how many slots there are.
    pub(crate) free_slots: Vec<Epoch>,
    pub(crate) slot_count: u32,
    pub(crate) locks: Locks,
    pub(crate) conditions: BTreeMap<u64, VecDeque<Actor>>,
    /// By granule.
    pub(crate) releases: ByAddress<Releases>,
    pub(crate) older_writes: Option<crate::older_writes::OlderWrites>,
    pub(crate) sole_run: Option<Box<crate::sole_run::SoleRun>>,
    /// Who has freed each block that is not long dead, where only races are checked.
    pub(crate) frees: ByAddress<Epoch>,
    /// When those tables hold so many entries, the ones in dead blocks are dropped.
    pub(crate) next_sweep: usize,
    pub(crate) region: Region,
    /// A variable that holds a text holds its position here.
    pub(crate) texts: indexmap::IndexSet<Text, FixedState>,
    pub(crate) edges: u64,
    pub(crate) interpreted: u64,
    /// Work that the edges do not show.
    pub(crate) extra_work: u64,
    /// The edges when waits were last looked into.
    pub(crate) last_review: u64,
    /// Whether a thread has got anywhere since all regions that wait were last tried.
    pub(crate) has_moved: bool,
    pub(crate) choices: u64,
    /// In the run of a proof: the nanoseconds that the clock shows at least.
    pub(crate) earliest_time: i64,
    pub(crate) log: Option<Log>,
    pub(crate) watch: Option<Watch>,
    pub(crate) sighting: Option<Sighting>,
    /// The stack and the locks of its thread then.
    pub(crate) context_of_sighting: (CallStack, Vec<(u64, LockMode)>),
    pub(crate) races: PassedRaces,
    pub(crate) heap_log: Option<Box<HeapLog>>,
    /// That of the access which has ended the run.
    pub(crate) invalid_address: Option<u64>,
    /// In nanoseconds since 1970.
    pub(crate) last_clock_reading: i64,
    pub(crate) ending: Option<Ending>,
    /// That of the running thread, or else the threads of a deadlock.
    pub(crate) fault: Option<Fault>,
    pub(crate) stuck: Vec<Actor>,
    /// The first call of a function without a definition that the run has passed over.
    pub(crate) undefined_call: Option<(InputId, Span)>,
    /// The first number that is only close to the real one.
    pub(crate) approximation: Option<(InputId, Span)>,
    /// The last input that has had a real value in place of a proof's.
    pub(crate) overruled_input: Option<InputId>,
}

impl<'e> World<'e> {
    pub fn new(executable: &'e Executable<'e>, rules: &'e Rules) -> World<'e> {
        let mut world = World {
            executable,
            rules,
            finds_races: rules.kinds.contains(&Kind::DataRace),
            is_for_any_layout: false,
            memory: executable.statics.clone(),
            history: History::default(),
            threads: Vec::new(),
            living: Default::default(),
            running: 0,
            woken: Vec::new(),
            free_slots: Vec::new(),
            slot_count: 1,
            locks: Locks::default(),
            conditions: BTreeMap::new(),
            releases: ByAddress::default(),
            frees: ByAddress::default(),
            next_sweep: 0,
            region: Region::default(),
            texts: [Text::default()].into_iter().collect(),
            edges: 0,
            interpreted: 0,
            extra_work: 0,
            last_review: 0,
            has_moved: false,
            choices: 0,
            older_writes: rules.reads_older_writes.then(Default::default),
            sole_run: None,
            earliest_time: 0,
            log: Some(Log::default()),
            watch: None,
            sighting: None,
            context_of_sighting: Default::default(),
            races: PassedRaces::default(),
            heap_log: None,
            invalid_address: None,
            last_clock_reading: 0,
            ending: None,
            fault: None,
            stuck: Vec::new(),
            undefined_call: None,
            approximation: None,
            overruled_input: None,
        };
        let clock = ThreadClock {
            epoch: Epoch::first(0),
            ..ThreadClock::default()
        };
        world.add_thread(executable.program.entry, &[], clock);
        world
    }

    pub(crate) fn checks(&self, kind: Kind) -> bool {
        self.rules.kinds.contains(&kind)
    }

    /// Whether the run may differ from every real one in how it ends.
    pub fn is_guess(&self) -> bool {
        self.undefined_call.is_some()
            || self
                .ending
                .as_ref()
                .is_some_and(|it| self.may_rest_on_approximation(it))
    }

    fn may_rest_on_approximation(&self, ending: &Ending) -> bool {
        self.approximation.is_some()
            && matches!(ending, Ending::Violated(Kind::Assertion | Kind::ExitStatus))
    }

    /// The ending as users get it: a guess shows neither a violation nor its absence.
    pub(crate) fn qualified(&self, ending: Ending) -> Ending {
        let program = self.executable.program;
        let cause = match (self.undefined_call, self.approximation) {
            (Some((input, span)), _) => {
                let (position, name) = (program.position(span), &program.inputs[input].description);
                format!("{position} reaches a call of `{name}`, which has no definition")
            }
            (_, Some((input, span))) if self.may_rest_on_approximation(&ending) => {
                format!(
                    "{} reaches {}",
                    program.position(span),
                    program.inputs[input].description
                )
            }
            _ => return ending,
        };
        Ending::Unfinished(match ending {
            Ending::Violated(kind) => {
                format!("{cause}, and past it a violation of {kind} is possible")
            }
            Ending::Unfinished(later) => format!("{cause}, and past it {later}"),
            Ending::Finished | Ending::Halted(_) => cause,
        })
    }

    /// Compiled code tells blocks apart by their tags alone, which a run for any layout must not.
    pub(crate) fn compiles(&self) -> bool {
        self.executable.tier != Tier::Interpreted && !self.is_for_any_layout
    }

    #[inline(always)]
    fn table_entries(&self) -> usize {
        self.locks.all.len()
            + self.conditions.len()
            + self.releases.len()
            + self.older_writes.as_ref().map_or(0, |writes| writes.len())
            + self.frees.len()
    }

    /// Keeps the tables of locks and the like in step with the living blocks.
    #[inline(always)]
    pub(crate) fn sweep_if_due(&mut self) {
        if self.table_entries() >= self.next_sweep {
            self.sweep();
        }
    }

    #[cold]
    fn sweep(&mut self) {
        let memory = &self.memory;
        self.locks
            .all
            .retain(|&at, lock| lock.is_awaited() || memory.pages.page(at).is_some());
        self.conditions.retain(|_, waiters| !waiters.is_empty());
        self.releases
            .retain(|&at, _| memory.pages.page(at).is_some());
        self.frees
            .retain(|&at, _| memory.origin_of(at).is_some_and(|block| block.start == at));
        if let Some(writes) = &mut self.older_writes {
            writes.retain(|at| memory.pages.page(at).is_some());
        }
        self.next_sweep = 2 * self.table_entries() + 256;
    }

    /// Gives a thread a turn, and ends the run if that does.
    pub(crate) fn take_turn(
        &mut self,
        actor: Actor,
        edges: u64,
        steering: &mut Steering,
        outside: &mut Outside,
    ) -> Stop {
        let start = self.edges;
        let mut turn = Turn::new(self, actor, steering, outside);
        turn.announces_exit = true;
        let ending = turn.run(edges);
        let stop = turn.conclude(ending);
        self.has_moved |=
            self.obstacle(actor) != Some(Obstacle::Region) || self.region.began_at != start;
        self.extra_work += WORK_PER_SLOT * u64::from(self.slot_count);
        self.review_waits();
        stop
    }
}

impl Execution for World<'_> {
    fn advance(&mut self, actor: Actor, edges: u64, steering: &mut Steering) -> Stop {
        self.take_turn(
            actor,
            edges,
            steering,
            &mut Outside::silent(Inputs::Sampled),
        )
    }

    fn take_woken(&mut self) -> impl Iterator<Item = Actor> {
        self.woken.drain(..)
    }

    fn come_to_rest(&mut self) {
        self.end_at_rest();
    }

    fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    fn edges(&self) -> u64 {
        self.edges
    }
}

impl Snapshot for World<'_> {
    fn share(&mut self) {
        self.memory.pages.share();
    }

    fn work(&self) -> u64 {
        self.edges + INTERPRETED_WORK * self.interpreted + self.extra_work
    }

    fn size(&self) -> u64 {
        let threads = size_of_val(&self.threads[..]) + 1024 * self.living.len();
        self.memory.size()
            + self.history.size()
            + threads as u64
            + self.log.as_ref().map_or(0, Log::size)
    }
}
