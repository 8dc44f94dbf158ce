//! Gives the actors of one run their turns, in virtual time.

use crate::steering::{BySite, Lessons};
use crate::strategy::{Pick, Targets};
use crate::{Actor, Ending, Execution, Steering, Stop, Strategy};
use foldhash::fast::FixedState;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::hash::BuildHasher;

/// The virtual time that an edge takes, so that polling cannot stop the clock.
pub const NANOSECONDS_PER_EDGE: i64 = 10;
/// In edges. Slices grow with the run, since a switch costs more the more memory is in use.
const SHORTEST_SLICE: u64 = 1_000;
/// A longer slice is given in parts, so that the caller can keep its limits.
const MAX_TURN: u64 = 1 << 19;
/// An actor that takes more edges than this to poll many times does more than spin.
const MAX_SPIN: u64 = 4_000;
/// With more ready actors, the best is picked among so many.
const MAX_CANDIDATES: usize = 128;
/// In about nanoseconds: what a turn costs, and each actor that is ranked for it.
const TURN_WORK: u64 = 200;
const CANDIDATE_WORK: u64 = 8;

#[derive(Clone, Default)]
struct Rank {
    /// Where it has last paused.
    site: u32,
    /// When it has last given way: later is lower.
    demotion: u64,
}

#[derive(Clone)]
pub struct Scheduler {
    strategy: Strategy,
    steering: Steering,
    ready: VecDeque<Actor>,
    /// The actor whose slice is not used up, and what is left of it.
    current: Option<(Actor, u64)>,
    /// By the time when they wake.
    sleepers: BinaryHeap<Reverse<(i64, Actor)>>,
    /// Those that are held back, each until the run has so many edges.
    delayed: Vec<(Actor, u64)>,
    ranks: Vec<Rank>,
    ranking: u64,
    /// The turns so far, and how many in a row were spent spinning.
    turns: u64,
    spins: u32,
    ranked: u64,
    /// The edges of the run when the strategy was chosen.
    start: u64,
}

impl Scheduler {
    pub fn new(strategy: Strategy, seed: u64) -> Scheduler {
        let mut scheduler = Scheduler {
            strategy,
            steering: Steering::default(),
            ready: VecDeque::new(),
            current: None,
            sleepers: BinaryHeap::new(),
            delayed: Vec::new(),
            ranks: Vec::new(),
            ranking: 0,
            turns: 0,
            spins: 0,
            ranked: 0,
            start: 0,
        };
        scheduler.steer(strategy, seed, 0);
        scheduler
    }

    /// Goes on by another strategy, in a run that has so many edges.
    pub(crate) fn steer(&mut self, strategy: Strategy, seed: u64, edges: u64) {
        let steering = &mut self.steering;
        steering.random.seed(seed);
        (steering.oddity, steering.pauses_at_wake) =
            (strategy.oddity, strategy.pick == Pick::ByPriority);
        match strategy.targets {
            Targets::FirstVisits(count) => steering.pauses = BySite::all(count),
            Targets::LockCycles => {
                steering.pauses = BySite::all(0);
                for &site in steering.lessons.lock_order.sites_on_cycles() {
                    steering.pauses.set(site, u8::MAX);
                }
            }
        }
        (self.strategy, self.ranking, self.start) = (strategy, steering.random.u64(..), edges);
        self.ready.extend(self.current.take().map(|it| it.0));
        self.ranks.iter_mut().for_each(|rank| rank.demotion = 0);
        self.wind_up_steps();
    }

    pub(crate) fn lessons(&mut self) -> &mut Lessons {
        &mut self.steering.lessons
    }

    pub(crate) fn turns(&self) -> u64 {
        self.turns
    }

    pub(crate) fn work(&self) -> u64 {
        TURN_WORK * self.turns + CANDIDATE_WORK * self.ranked
    }

    /// Whether a second actor has ever been ready.
    pub(crate) fn is_concurrent(&self) -> bool {
        self.ranks.len() > 1
    }

    fn wind_up_steps(&mut self) {
        let random = &mut self.steering.random;
        self.steering.steps_left = self
            .strategy
            .period
            .map_or(u64::MAX, |mean| random.u64(1..2 * mean));
    }

    /// Gives turns until the run is over.
    pub fn finish(mut self, execution: &mut impl Execution) -> Ending {
        loop {
            if let Some(ending) = execution.ending() {
                return ending.clone();
            } else if let Some(reason) = execution.interruption() {
                return Ending::Unfinished(reason);
            }
            self.turn(execution);
        }
    }

    /// Gives one actor a turn, and returns it. If none is ready, time passes or the run comes to rest.
    pub fn turn(&mut self, execution: &mut impl Execution) -> Option<Actor> {
        self.gather(execution);
        let edges = execution.edges();
        let Some((actor, slice)) = self
            .current
            .take()
            .or_else(|| Some((self.pick()?, self.slice(edges))))
        else {
            self.end_a_wait(execution);
            return None;
        };
        (self.steering.is_interrupted, self.steering.polls) = (false, 0);
        let stop = execution.advance(actor, slice.min(MAX_TURN), &mut self.steering);
        let taken = execution.edges() - edges;
        self.pass_time(taken as i64 * NANOSECONDS_PER_EDGE);
        self.turns += 1;
        let has_polled = stop == Stop::Paused && self.steering.is_spinning();
        let is_spinning = has_polled && taken < MAX_SPIN || stop == Stop::Asleep(0);
        self.spins = if is_spinning { self.spins + 1 } else { 0 };
        // Those that have been woken go before the one that has had its turn.
        self.gather(execution);
        match stop {
            Stop::Idle => {}
            Stop::Asleep(time @ 1..) if self.strategy.keeps_time => self
                .sleepers
                .push(Reverse((self.steering.now.saturating_add(time), actor))),
            Stop::OutOfEdges | Stop::Paused
                if taken < slice && (stop == Stop::OutOfEdges || has_polled && !is_spinning) =>
            {
                self.current = Some((actor, slice - taken))
            }
            Stop::Paused if !has_polled => self.after_pause(actor, edges + taken),
            Stop::Exiting => self.hold_back(actor, edges + taken),
            Stop::Asleep(time @ 1..) => {
                self.pass_time(time);
                self.give_way(actor);
            }
            _ => self.give_way(actor),
        }
        Some(actor)
    }

    pub fn pass_time(&mut self, nanoseconds: i64) {
        self.steering.now = self.steering.now.saturating_add(nanoseconds);
    }

    fn gather(&mut self, execution: &mut impl Execution) {
        for actor in execution.take_woken() {
            if self.ranks.len() <= actor as usize {
                self.ranks.resize(actor as usize + 1, Rank::default());
            }
            self.ready.push_back(actor);
        }
        while let Some(&Reverse((time, actor))) = self.sleepers.peek()
            && time <= self.steering.now
        {
            self.sleepers.pop();
            self.ready.push_back(actor);
        }
        if !self.delayed.is_empty() {
            let edges = execution.edges();
            self.ready.extend(
                self.delayed
                    .extract_if(.., |it| it.1 <= edges)
                    .map(|it| it.0),
            );
        }
    }

    fn slice(&self, edges: u64) -> u64 {
        let wake = self
            .sleepers
            .peek()
            .map(|it| ((it.0.0 - self.steering.now) / NANOSECONDS_PER_EDGE) as u64);
        let release = self.delayed.iter().map(|it| it.1 - edges);
        let slice = release
            .chain(wake)
            .fold((edges - self.start) / 16, u64::min);
        slice.max(SHORTEST_SLICE).min(self.strategy.longest_slice)
    }

    fn pick(&mut self) -> Option<Actor> {
        let (count, random) = (self.ready.len(), &mut self.steering.random);
        if count <= 1 || matches!(self.strategy.pick, Pick::InTurn | Pick::RootFirst) {
            return self.ready.pop_front();
        }
        let (hasher, first) = (FixedState::with_seed(self.ranking), random.usize(..count));
        let candidates = (first..count).chain(0..first).take(MAX_CANDIDATES);
        let best = candidates.take(if self.strategy.pick == Pick::AtRandom {
            1
        } else {
            count
        });
        let best = best.min_by_key(|&position| {
            self.ranked += 1;
            let actor = self.ready[position];
            let Rank { site, demotion } = self.ranks[actor as usize];
            (
                demotion,
                hasher.hash_one(if self.strategy.pick == Pick::BySite {
                    site
                } else {
                    actor
                }),
            )
        });
        self.ready.swap_remove_back(best?)
    }

    fn after_pause(&mut self, actor: Actor, edges: u64) {
        let Steering {
            site, steps_left, ..
        } = self.steering;
        self.ranks[actor as usize].site = site;
        let is_due = steps_left == 0;
        if is_due {
            self.wind_up_steps();
        }
        if let Some(left) = self.steering.pauses.get(site).checked_sub(1) {
            self.steering.pauses.set(site, left);
            let is_held = match self.strategy.pick {
                Pick::RootFirst => actor == 0 && self.steering.random.u8(..4) == 0,
                _ => self.strategy.targets == Targets::LockCycles || self.steering.random.bool(),
            };
            if is_held {
                return self.hold_back(actor, edges);
            }
        }
        match self.strategy.pick {
            Pick::RootFirst if actor == 0 => return self.ready.push_front(actor),
            Pick::ByPriority if is_due => return self.give_way(actor),
            Pick::BySite if self.steering.random.u16(..) < 64 => {
                self.ranking = self.steering.random.u64(..)
            }
            _ => {}
        }
        self.ready.push_back(actor);
    }

    fn hold_back(&mut self, actor: Actor, edges: u64) {
        match self.strategy.delay {
            0 => self.ready.push_back(actor),
            delay => self.delayed.push((actor, edges + delay)),
        }
    }

    fn give_way(&mut self, actor: Actor) {
        self.ranks[actor as usize].demotion = self.turns;
        self.ready.push_back(actor);
        // While all spin, only a sleeper or the clock can end that, so time speeds up.
        if let Some(rounds) = (self.spins as usize).checked_sub(self.ready.len()) {
            self.pass_time(1_000 << rounds.min(10));
        }
    }

    /// Nobody is ready.
    fn end_a_wait(&mut self, execution: &mut impl Execution) {
        let (random, wake) = (
            &mut self.steering.random,
            self.sleepers.peek().map(|it| it.0.0),
        );
        match wake {
            Some(time) if self.delayed.is_empty() || random.u8(..8) > 0 => self.steering.now = time,
            _ if self.delayed.is_empty() => execution.come_to_rest(),
            _ => self.ready.push_back(
                self.delayed
                    .swap_remove(random.usize(..self.delayed.len()))
                    .0,
            ),
        }
    }
}
