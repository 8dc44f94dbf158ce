//! Random runs, which find the bugs that lie too deep for an exhaustive search.

use super::code::Machine;
use super::interpret::Stop;
use super::replay::Counterexample;
use super::world::World;
use scoopc_search::{Limit, Monitor};

const FIRST_RUN_EDGES: u64 = 20_000;
/// With at most this many blocked threads, all of them try again after every step.
const FEW_BLOCKED: usize = 8;

/// How a run ends.
pub(super) enum Finish {
    Stopped(Stop),
    /// These threads wait, and no other is left.
    Stuck(Vec<usize>),
    Cut,
}

/// Picks the thread of each step.
pub(super) struct Scheduler {
    ready: Vec<usize>,
    blocked: Vec<usize>,
    known: usize,
    /// The position in `ready` of the last thread that moved.
    last: Option<usize>,
    /// Has a thread moved since the blocked ones last tried?
    has_moved: bool,
    /// The odds against another thread's turn, and whether the youngest thread gets that.
    stickiness: u32,
    favours_young: bool,
}

impl Scheduler {
    pub fn new(random: &mut fastrand::Rng) -> Scheduler {
        let stickiness = [1, 1, 2, 4, 10, 50, 1_000, 1_000_000][random.usize(..8)];
        Scheduler {
            ready: Vec::new(),
            blocked: Vec::new(),
            known: 0,
            last: None,
            has_moved: false,
            stickiness,
            favours_young: random.u8(..4) == 0,
        }
    }

    /// Gives every thread the same chance at every step.
    pub fn be_fair(&mut self) {
        (self.stickiness, self.favours_young) = (1, false);
    }

    /// Tries one step, unless every thread is blocked or gone.
    pub fn turn(&mut self, world: &mut World) -> Option<(usize, Stop)> {
        if self.favours_young && self.known < world.threads.len() {
            self.last = Some(self.ready.len());
        }
        self.ready.extend(self.known..world.threads.len());
        self.known = world.threads.len();
        if self.has_moved
            && (self.blocked.len() <= FEW_BLOCKED
                || self.ready.is_empty()
                || world.random.usize(..self.blocked.len()) == 0)
        {
            self.ready.append(&mut self.blocked);
            self.has_moved = false;
        }
        let stays = self
            .last
            .filter(|_| world.random.u32(..self.stickiness) > 0);
        let position = stays
            .or_else(|| (!self.ready.is_empty()).then(|| world.random.usize(..self.ready.len())))?;
        let thread = self.ready[position];
        let stop = world.step(thread);
        self.last = matches!(stop, Stop::Pause).then_some(position);
        self.has_moved |= !matches!(stop, Stop::Blocked(_));
        if self.last.is_none() {
            self.ready.swap_remove(position);
            self.blocked
                .extend(Some(thread).filter(|_| matches!(stop, Stop::Blocked(_))));
        }
        Some((thread, stop))
    }

    /// Takes the thread that moved last out of the running, until it is given back.
    pub fn suspend(&mut self) -> Option<usize> {
        self.last
            .take()
            .map(|position| self.ready.swap_remove(position))
    }

    pub fn resume(&mut self, thread: usize) {
        self.ready.push(thread);
    }

    pub fn blocked(&self) -> Vec<usize> {
        let mut blocked = self.blocked.clone();
        blocked.sort_unstable();
        blocked
    }
}

/// Runs at random until something happens. A thread that halts is put off for as long as others move.
pub(super) fn wander(world: &mut World, until_edges: u64) -> Finish {
    let (mut scheduler, mut halt) = (Scheduler::new(&mut world.random), None);
    while world.edges < until_edges {
        match scheduler.turn(world) {
            None => {
                return halt.map_or_else(|| Finish::Stuck(scheduler.blocked()), Finish::Stopped);
            }
            Some((thread, stop @ Stop::Halt(_))) if world.thread(thread).depth == 0 => {
                halt = Some(stop)
            }
            Some((_, Stop::Pause | Stop::Ended | Stop::Blocked(_))) => {}
            Some((_, stop)) => return Finish::Stopped(stop),
        }
    }
    Finish::Cut
}

pub struct Hunter<'m> {
    machine: &'m Machine<'m>,
    pub runs: u64,
}

impl<'m> Hunter<'m> {
    pub fn new(machine: &'m Machine<'m>) -> Hunter<'m> {
        Hunter { machine, runs: 0 }
    }

    /// Makes runs of about this many edges in all, and gives the shortest that has a violation.
    pub fn hunt(
        &mut self,
        edges: u64,
        monitor: &dyn Monitor,
    ) -> Result<Option<Counterexample>, Limit> {
        let (mut left, mut best) = (edges, None);
        while left > 0 {
            monitor.poll()?;
            self.runs += 1;
            // Each length gets the same share of the time.
            let length = (FIRST_RUN_EDGES << (self.runs.trailing_zeros() / 2 * 2).min(10))
                .min(best.map_or(u64::MAX, |it: (u64, u64)| it.1 - 1));
            let (finding, world) = self.run(self.runs, length, false);
            left = left.saturating_sub(world.edges);
            if finding.is_some() && best.is_none_or(|it| world.edges < it.1) {
                left = left.min(20 * world.edges).min(FIRST_RUN_EDGES * 10);
                best = Some((self.runs, world.edges));
            }
        }
        Ok(best.map(|(seed, edges)| {
            let (stuck, world) = self.run(seed, edges + 1, true);
            Counterexample {
                events: world.events.unwrap_or_default(),
                stuck: stuck.unwrap_or_default(),
            }
        }))
    }

    /// If the run has a violation: the threads that are stuck, if it is a deadlock.
    fn run(&self, seed: u64, edges: u64, records: bool) -> (Option<Vec<u32>>, World<'m>) {
        let mut world = World::new(self.machine, fastrand::Rng::with_seed(seed));
        world.events = records.then(Vec::new);
        let finding = match wander(&mut world, edges) {
            Finish::Stopped(Stop::Fault(_)) => Some(Vec::new()),
            Finish::Stuck(threads) if self.machine.finds_deadlocks && !threads.is_empty() => {
                Some(threads.into_iter().map(|it| it as u32).collect())
            }
            _ => None,
        };
        (finding, world)
    }
}
