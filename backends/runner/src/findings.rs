//! Runs that go on past their races, and the distinct violations that they have.

use crate::fault::Watch;
use crate::inputs::{Inputs, Outside};
use crate::narrator::Narrator;
use crate::replay::take_turns;
use crate::{Executable, Rules, Schedule, World};
use scoopc_ir::{BlockId, Kind, Span};
use scoopc_schedule::{Console, Ending, Scheduler, Snapshot, Strategy};
use std::collections::{BTreeSet, HashSet};

/// In about nanoseconds: how long a run goes on after its first race.
const FURTHER_WORK: u64 = 20_000_000;
/// Each race takes a replay of the run up to it. So many are replayed, and so many edges in all.
const MAX_RACES: usize = 256;
/// Races that differ only further out on the stack count as one.
pub const DISTINCT_FRAMES: usize = 6;
/// The same where only the first run is looked at, and the report should not wait.
const FRAMES_IN_FIRST_RUN: usize = 2;
const MAX_REPLAYED_EDGES: u64 = 30_000_000;

/// What tells one race from another.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RaceKey {
    /// Of the later access, from the innermost place.
    pub stack: Vec<Span>,
    pub block: Option<BlockId>,
    /// Whether the earlier and the later access write.
    pub writes: [bool; 2],
}

#[derive(Clone)]
struct PassedRace {
    key: RaceKey,
    earlier: Watch,
    /// Those of the run before it.
    edges: u64,
}

pub enum Passing {
    Known,
    New,
    /// It ends the run.
    OneTooMany,
}

/// The distinct races that a run has gone past.
#[derive(Clone, Default)]
pub struct PassedRaces {
    pub limit: usize,
    all: Vec<PassedRace>,
}

impl PassedRaces {
    pub fn up_to(limit: usize) -> PassedRaces {
        PassedRaces {
            limit,
            all: Vec::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    #[cold]
    pub fn pass(&mut self, key: RaceKey, earlier: Watch, edges: u64) -> Passing {
        if self.all.iter().any(|race| race.key == key) {
            Passing::Known
        } else if self.all.len() < self.limit {
            self.all.push(PassedRace {
                key,
                earlier,
                edges,
            });
            Passing::New
        } else {
            Passing::OneTooMany
        }
    }
}

/// The violations that have been seen, by their places.
#[derive(Default)]
pub struct Sightings {
    races: HashSet<RaceKey>,
    endings: HashSet<(Kind, BTreeSet<Span>)>,
}

impl<'e> World<'e> {
    /// A run that no race ends.
    pub fn past_races(executable: &'e Executable<'e>, rules: &'e Rules) -> World<'e> {
        World {
            races: PassedRaces::up_to(MAX_RACES),
            ..World::new(executable, rules)
        }
    }

    /// A schedule for each race that it has gone past, unless one has been seen that is alike in so many frames.
    fn new_races(&self, seen: &mut Sightings, frames: usize) -> Vec<Schedule> {
        let (mut schedules, mut replayed_edges) = (Vec::new(), 0);
        for (number, race) in self.races.all.iter().enumerate() {
            let original = |&span| self.executable.program.debug_info.original(span);
            let key = RaceKey {
                stack: race.key.stack.iter().take(frames).map(original).collect(),
                ..race.key
            };
            if replayed_edges < MAX_REPLAYED_EDGES && seen.races.insert(key) {
                replayed_edges += race.edges;
                schedules.extend(self.schedule(Kind::DataRace).map(|whole| Schedule {
                    passed_races: number,
                    watch: Some(race.earlier),
                    stuck: Vec::new(),
                    ..whole.cut_after(race.edges + 1)
                }));
            }
        }
        schedules
    }

    /// The same, and then one for the violation that has ended it.
    pub fn new_violations(&self, seen: &mut Sightings) -> Vec<Schedule> {
        let mut schedules = self.new_races(seen, usize::MAX);
        if let Some(Ending::Violated(kind)) = self.ending
            && !self.is_guess()
        {
            let failing = if self.stuck.is_empty() {
                &[self.running][..]
            } else {
                &self.stuck
            };
            let stacks = failing
                .iter()
                .map(|&actor| self.threads[actor as usize].call_stack(self.executable.program));
            let places = stacks
                .flat_map(|stack| stack.into_iter().take(kind.telling_frames()))
                .map(|(_, span)| span);
            if seen.endings.insert((kind, places.collect())) {
                schedules.extend(self.schedule(kind));
            }
        }
        schedules
    }
}

/// The schedule ends in a race. Gives one for each other race that its run has if it goes on.
pub fn later_races(
    executable: &Executable,
    schedule: &Schedule,
    console: &mut dyn Console,
) -> Vec<Schedule> {
    let mut world = World {
        races: PassedRaces::up_to(MAX_RACES),
        ..schedule.start(executable)
    };
    let mut outside = Outside::new(
        Inputs::Recorded(&schedule.choices, &schedule.uninitialised),
        console,
    );
    let narrator = &mut Narrator::new(executable.program, u64::MAX);
    if take_turns(&mut world, schedule, &mut outside, narrator, u64::MAX).is_err() {
        return Vec::new();
    }
    world.wake_the_unblocked();
    let (mut scheduler, end) = (
        Scheduler::new(Strategy::PLAIN, 0),
        world.work() + FURTHER_WORK,
    );
    // The clock must not go back.
    scheduler.pass_time(
        world
            .last_clock_reading
            .saturating_sub(Outside::SILENT_START * 1_000_000)
            .max(0),
    );
    scheduler.pass_time(world.earliest_time);
    while world.ending.is_none() && world.work() < end && outside.interruption().is_none() {
        scheduler.turn(&mut world);
        world.extra_work += 200;
    }
    let mut races = world.new_races(&mut Sightings::default(), FRAMES_IN_FIRST_RUN);
    races.retain(|race| race.passed_races > schedule.passed_races);
    races
        .iter_mut()
        .for_each(|race| race.uninitialised.clone_from(&schedule.uninitialised));
    races
}
