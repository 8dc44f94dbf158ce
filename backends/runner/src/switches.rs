//! Looks for a run with fewer switches between threads, and the same violation.

use crate::fault::Fault;
use crate::inputs::{Inputs, Outside};
use crate::interpret::Turn;
use crate::{Executable, Schedule, World};
use scoopc_ir::{InputKind, Kind, ProcId, Span};
use scoopc_schedule::{Actor, Ending, Steering};

/// In edges: all attempts together, what starting one costs, and how much further a last turn may go.
const BUDGET: u64 = 600_000;
const START_COST: u64 = 500;
const SLACK: u64 = 200;

type Turns = Vec<(Actor, u64)>;
type Stack = Vec<(ProcId, Span)>;

/// What a run must end in: the stacks of the threads that fail or wait, and for a race its object.
#[derive(PartialEq)]
struct Goal {
    stacks: Vec<(Stack, Vec<Actor>)>,
    race: Option<(String, bool)>,
    all_wait: bool,
}

struct Shortener<'s> {
    executable: &'s Executable<'s>,
    original: &'s Schedule,
    spent: u64,
}

impl Shortener<'_> {
    /// Takes as much of the turns as is possible.
    fn attempt(&mut self, turns: &[(Actor, u64)]) -> Option<(Goal, Schedule)> {
        let (original, program) = (self.original, self.executable.program);
        let mut world = original.start(self.executable);
        let mut outside =
            Outside::silent(Inputs::Recorded(&original.choices, &original.uninitialised));
        let mut steering = Steering::default();
        let mut give_turn = |world: &mut World, actor: Actor, edges: u64| {
            if world.ending.is_none() && world.living.contains(&actor) {
                let mut turn = Turn::new(world, actor, &mut steering, &mut outside);
                let reason = turn.run(edges);
                turn.conclude(reason);
            }
        };
        for &(actor, edges) in turns {
            // Only a sleep ends a turn early and leaves its thread ready.
            let end = world.edges + edges;
            loop {
                let left = end - world.edges;
                give_turn(&mut world, actor, left);
                if world.edges >= end
                    || world.ending.is_some()
                    || !world.living.contains(&actor)
                    || world.obstacle(actor).is_some()
                {
                    break;
                }
            }
        }
        let last = if original.stuck.is_empty() {
            vec![world.running]
        } else {
            original.stuck.clone()
        };
        for &actor in &last {
            if world.living.contains(&actor) && world.obstacle(actor).is_none() {
                give_turn(&mut world, actor, SLACK);
            }
        }
        self.spent += world.edges + START_COST;
        let waits =
            |actor: &Actor| world.living.contains(actor) && world.obstacle(*actor).is_some();
        let is_reached = match original.kind {
            Kind::Deadlock => world.ending.is_none() && last.iter().all(waits),
            kind => world.ending == Some(Ending::Violated(kind)),
        };
        is_reached.then_some(())?;
        let goal = Goal {
            stacks: last
                .iter()
                .map(|&actor| {
                    (
                        world.threads[actor as usize].call_stack(program),
                        world.blockers(actor),
                    )
                })
                .collect(),
            race: match world.fault {
                Some(Fault::Race(_, earlier)) => Some((
                    crate::narrator::place(&world, earlier.address, false),
                    earlier.is_write,
                )),
                _ => None,
            },
            all_wait: original.kind == Kind::Deadlock && world.living.iter().all(waits),
        };
        let schedule = Schedule {
            stuck: original.stuck.clone(),
            uninitialised: original.uninitialised.clone(),
            ..world.schedule(original.kind)?
        };
        Some((goal, schedule))
    }
}

fn turns_of(schedule: &Schedule) -> Turns {
    schedule
        .turns
        .iter()
        .map(|stretch| (stretch.thread, stretch.edges))
        .collect()
}

/// The turns without the thread of one, without that turn, and with it joined to the thread's one before.
fn variants(turns: &[(Actor, u64)], index: usize) -> Vec<Turns> {
    let (actor, edges) = turns[index];
    let without = |index: usize| [&turns[..index], &turns[index + 1..]].concat();
    let mut variants = Vec::new();
    if turns[index + 1..].iter().all(|turn| turn.0 != actor) {
        variants.push(
            turns
                .iter()
                .copied()
                .filter(|turn| turn.0 != actor)
                .collect(),
        );
        variants.push(without(index));
    }
    if let Some(before) = turns[..index].iter().rposition(|turn| turn.0 == actor) {
        let (mut early, mut late) = (without(index), without(before));
        early[before].1 += edges;
        late[index - 1].1 += turns[before].1;
        variants.extend([early, late]);
    }
    variants
}

/// Only a replay can confirm the result. There is none unless it has fewer turns.
pub fn with_fewer_switches(executable: &Executable, original: &Schedule) -> Option<Schedule> {
    // In another order, a reading of the clock could go back.
    let is_clock = |kind| matches!(kind, InputKind::Clock | InputKind::FineClock);
    let reads_clock = !original.choices.is_empty()
        && executable
            .program
            .inputs
            .values()
            .any(|input| is_clock(input.kind));
    if original.turns.len() < 3
        || original.edges() > BUDGET / 8
        || reads_clock && !original.is_for_any_layout
    {
        return None;
    }
    let mut shortener = Shortener {
        executable,
        original,
        spent: 0,
    };
    let (goal, mut best) = shortener.attempt(&turns_of(original))?;
    let mut count = usize::MAX;
    while best.turns.len() < std::mem::replace(&mut count, best.turns.len()) {
        for index in (0..count).rev() {
            let turns = turns_of(&best);
            if index >= turns.len() || shortener.spent > BUDGET {
                continue;
            }
            let mut attempts = variants(&turns, index)
                .into_iter()
                .filter_map(|variant| shortener.attempt(&variant));
            if let Some((_, shorter)) =
                attempts.find(|(reached, run)| *reached == goal && run.turns.len() < turns.len())
            {
                best = shorter;
            }
        }
    }
    (best.turns.len() < original.turns.len()).then_some(best)
}
