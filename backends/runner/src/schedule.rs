//! A run in a form that can be stored: whose turn it was, and what was chosen.
//!
//! The counts of edges and choices fit the program as this release compiles it. The places are in
//! the source, so that the run can be found again by its [`Outline`] where the counts do not fit.

use crate::fault::{Fault, Watch};
use crate::findings::PassedRaces;
use crate::{Executable, Rules, World};
use scoopc_ir::{Counterexample, Kind, Program, Span};
use scoopc_schedule::{Actor, Ending};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stretch {
    pub thread: Actor,
    pub edges: u64,
    /// Where the thread then stands, as `FILE:LINE:COLUMN`, unless it has ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<String>,
}

/// One whose value is not 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    /// Among all choices of the run, from 0.
    pub number: u64,
    pub value: i64,
}

/// A byte that is read before it is written, and is not 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Uninitialised {
    pub is_on_heap: bool,
    /// Among the blocks there, in the order in which they are made.
    pub block: u32,
    pub offset: u32,
    pub value: u8,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    #[serde(flatten)]
    pub rules: Rules,
    pub kind: Kind,
    pub(crate) turns: Vec<Stretch>,
    pub(crate) choices: Vec<Choice>,
    pub(crate) uninitialised: Vec<Uninitialised>,
    /// Whether it follows a proof engine's run.
    pub is_for_any_layout: bool,
    /// The threads that wait for ever after the turns. Without any, the last edge fails.
    pub(crate) stuck: Vec<Actor>,
    /// For a race, the earlier access. It saves a replay its first pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) watch: Option<Watch>,
    /// How many distinct races the run goes past.
    #[serde(default)]
    pub(crate) passed_races: usize,
}

impl Schedule {
    pub(crate) fn edges(&self) -> u64 {
        self.turns
            .iter()
            .fold(0, |sum, it| sum.saturating_add(it.edges))
    }

    /// The run before its first turn.
    pub(crate) fn start<'e>(&'e self, executable: &'e Executable<'e>) -> World<'e> {
        World {
            is_for_any_layout: self.is_for_any_layout,
            races: PassedRaces::up_to(self.passed_races),
            ..World::new(executable, &self.rules)
        }
    }

    pub(crate) fn cut_after(mut self, mut edges: u64) -> Schedule {
        self.turns.retain_mut(|stretch| {
            if stretch.edges > edges {
                (stretch.edges, stretch.until) = (edges, None);
            }
            edges -= stretch.edges;
            stretch.edges > 0
        });
        self
    }
}

/// A schedule while it is being recorded.
#[derive(Clone, Default)]
pub struct Log {
    turns: Vec<(Actor, u64, Option<Span>)>,
    choices: Vec<Choice>,
}

impl Log {
    #[inline]
    pub fn add_turn(&mut self, thread: Actor, edges: u64, until: Option<Span>) {
        match self.turns.last_mut() {
            _ if edges == 0 => {}
            Some(last) if last.0 == thread => *last = (thread, last.1 + edges, until),
            _ => self.turns.push((thread, edges, until)),
        }
    }

    pub fn add_choice(&mut self, number: u64, value: i64) {
        self.choices.push(Choice { number, value });
    }

    pub fn size(&self) -> u64 {
        (size_of_val(&self.turns[..]) + size_of_val(&self.choices[..])) as u64
    }
}

fn name_of_place(program: &Program, span: Span) -> String {
    let position = program.position(span);
    format!("{}:{}", position.short(), position.column)
}

impl World<'_> {
    /// That of a run which has ended in a violation.
    pub fn into_schedule(self) -> Option<Schedule> {
        match self.ending {
            Some(Ending::Violated(kind)) => self.schedule(kind),
            _ => None,
        }
    }

    /// The run so far, if it is recorded.
    pub(crate) fn schedule(&self, kind: Kind) -> Option<Schedule> {
        let (program, log) = (self.executable.program, self.log.as_ref()?);
        let stretch = |&(thread, edges, place): &(Actor, u64, Option<Span>)| Stretch {
            thread,
            edges,
            until: place.map(|it| name_of_place(program, it)),
        };
        Some(Schedule {
            rules: self.rules.clone(),
            kind,
            turns: log.turns.iter().map(stretch).collect(),
            choices: log.choices.clone(),
            passed_races: self.races.count(),
            uninitialised: Vec::new(),
            is_for_any_layout: self.is_for_any_layout,
            stuck: self.stuck.clone(),
            watch: match self.fault {
                Some(Fault::Race(_, watch)) => Some(watch),
                _ => None,
            },
        })
    }
}

/// What is known of a stored run without the compiler's own locations.
pub struct Outline {
    /// The values of its inputs.
    pub values: Vec<i64>,
    stuck: Vec<Actor>,
    last_thread: Option<Actor>,
    last_place: Option<String>,
}

impl Outline {
    fn distinct(values: impl Iterator<Item = i64>) -> Vec<i64> {
        Vec::from_iter(indexmap::IndexSet::<i64>::from_iter(
            values.filter(|&it| it != 0),
        ))
    }

    pub fn of_events(run: &Counterexample) -> Outline {
        Outline {
            values: Outline::distinct(run.events.iter().map(|it| it.value)),
            stuck: run.stuck.clone(),
            last_thread: run.events.last().map(|it| it.thread),
            last_place: None,
        }
    }

    pub fn of_schedule(run: &Schedule) -> Outline {
        Outline {
            values: Outline::distinct(run.choices.iter().map(|it| it.value)),
            stuck: run.stuck.clone(),
            last_thread: run.turns.last().map(|it| it.thread),
            last_place: run.turns.last().and_then(|it| it.until.clone()),
        }
    }

    pub fn is_deadlock(&self) -> bool {
        !self.stuck.is_empty()
    }

    /// Whether a run with a violation ends as the stored one did.
    pub fn matches(&self, world: &World) -> bool {
        let (program, mut stuck) = (world.executable.program, self.stuck.clone());
        stuck.sort_unstable();
        let place = || {
            name_of_place(
                program,
                world.threads[world.running as usize].place(program).1,
            )
        };
        stuck == world.stuck
            && (self.is_deadlock()
                || self.last_thread == Some(world.running)
                    && self.last_place.as_ref().is_none_or(|it| *it == place()))
    }
}
