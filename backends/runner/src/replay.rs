//! Runs a schedule again, confirms where it leads, and tells how.

use crate::fault::{Fault, Watch};
use crate::inputs::{Inputs, Outside};
use crate::interpret::{Break, Turn};
use crate::narrator::{Landmark, Narrator};
use crate::world::World;
use crate::{Executable, Schedule};
use scoopc_ir::{Kind, Trace};
use scoopc_schedule::{Actor, Console, Ending, Scheduler, Steering, Strategy};

/// Only so many edges at the end of a run are told.
const TOLD_EDGES: u64 = 30_000;
const EDGES_BETWEEN_POLLS: u64 = 1 << 19;
/// For how many turns and edges the others run, to see that they free no thread that is said to be
/// stuck.
const PATIENT_TURNS: u64 = 20_000;
const PATIENT_EDGES: u64 = 2_000_000;

pub struct Replayed {
    /// A violation, unless the run [is a guess](World::is_guess).
    pub ending: Ending,
    pub trace: Trace,
    /// The places that the run passes on its way to a fault, unless it is a deadlock or was told only
    /// in part.
    pub landmarks: Option<Vec<Landmark>>,
}

/// Takes the turns, and tells of the edges after `untold`.
pub(crate) fn take_turns(
    world: &mut World,
    schedule: &Schedule,
    outside: &mut Outside,
    narrator: &mut Narrator,
    untold: u64,
) -> Result<(), String> {
    let mut steering = Steering::default();
    for stretch in &schedule.turns {
        let (thread, end) = (stretch.thread, world.edges.saturating_add(stretch.edges));
        while world.edges < end {
            if let Some(reason) = outside.interruption() {
                return Err(reason);
            } else if world.ending.is_some() || !world.living.contains(&thread) {
                return Err(format!("thread {thread} cannot take its turn"));
            }
            let goal = end.min(world.edges + EDGES_BETWEEN_POLLS);
            let mut turn = Turn::new(world, thread, &mut steering, outside);
            let reason = match untold.min(goal).saturating_sub(turn.start) {
                0 => narrator.tell_until(&mut turn, goal),
                edges => turn.run(edges),
            };
            turn.conclude(reason);
            world.woken.clear();
        }
    }
    Ok(())
}

/// The threads must be blocked, and stay so while the others run on.
fn confirm_stuck(world: &World, stuck: &[Actor]) -> Result<(), String> {
    let moves = |thread: &Actor| format!("thread {thread} is not stuck");
    let mut rest = World {
        log: None,
        ..world.clone()
    };
    for thread in stuck {
        let is_waiting = rest.living.contains(thread) && rest.obstacle(*thread).is_some();
        is_waiting.then_some(()).ok_or_else(|| moves(thread))?;
    }
    let on_cycles = rest.behind_cycles();
    if stuck.iter().all(|it| on_cycles.contains(it)) {
        return Ok(());
    }
    let places = |world: &World| {
        Vec::from_iter(
            stuck
                .iter()
                .map(|&it| world.threads[it as usize].frames.clone()),
        )
    };
    let before = places(&rest);
    rest.wake_the_unblocked();
    let (mut scheduler, end) = (
        Scheduler::new(Strategy::BRISK, 0),
        rest.edges + PATIENT_EDGES,
    );
    for _ in 0..PATIENT_TURNS {
        // A review wakes the threads that wait in a region, so it must not come between a turn and the look at it.
        let last_review = std::mem::replace(&mut rest.last_review, end + PATIENT_EDGES);
        let moved = scheduler.turn(&mut rest).filter(|it| stuck.contains(it));
        if let Some(thread) =
            moved.filter(|&it| rest.obstacle(it).is_none() || places(&rest) != before)
        {
            return Err(moves(&thread));
        }
        rest.last_review = last_review;
        rest.review_waits();
        match rest.ending {
            Some(Ending::Halted(_)) => {
                return Err("the program ends in spite of the waits".to_owned());
            }
            None if rest.edges < end => {}
            _ => break,
        }
    }
    Ok(())
}

/// Fails, with a clause, unless the run has the violation that the schedule says.
pub fn replay(
    executable: &Executable,
    schedule: &Schedule,
    console: &mut dyn Console,
) -> Result<Replayed, String> {
    let untold = schedule.edges().saturating_sub(TOLD_EDGES);
    let pass = |watch: Option<Watch>, console: &mut dyn Console| {
        let mut world = World {
            log: None,
            watch,
            heap_log: Some(Box::default()),
            ..schedule.start(executable)
        };
        let mut outside = Outside::new(
            Inputs::Recorded(&schedule.choices, &schedule.uninitialised),
            console,
        );
        let mut narrator = Narrator::new(executable.program, untold);
        take_turns(&mut world, schedule, &mut outside, &mut narrator, untold)
            .map(|()| (world, narrator))
    };
    let (mut world, mut narrator) = pass(schedule.watch, console)?;
    if let Some(Fault::Race(_, watch)) = world.fault
        && Some(watch) != schedule.watch
    {
        (world, narrator) = pass(Some(watch), &mut crate::run::Muted(console))?;
    }
    let (trace, landmarks) = match (&world.ending, &world.fault) {
        (_, Some(fault)) if fault.kind() == schedule.kind => {
            let landmarks = (untold == 0).then(|| narrator.landmarks(&world));
            (narrator.conclude_with_fault(&world, fault), landmarks)
        }
        (None, _) if schedule.kind == Kind::Deadlock && !schedule.stuck.is_empty() => {
            let spins = match confirm_stuck(&world, &schedule.stuck) {
                Err(_) if executable.program.conventions.counts_spinning() => {
                    crate::spinning::confirm(&mut world, &schedule.stuck)?
                }
                blocked => blocked.map(|()| Default::default())?,
            };
            (
                narrator.conclude_with_deadlock(&world, &schedule.stuck, &spins),
                None,
            )
        }
        (Some(Ending::Unfinished(reason)), _) => return Err(reason.clone()),
        _ => {
            return Err(format!(
                "the run has no violation of the kind `{}`",
                schedule.kind
            ));
        }
    };
    let ending = world.qualified(Ending::Violated(schedule.kind));
    Ok(Replayed {
        ending,
        trace,
        landmarks,
    })
}

impl Narrator<'_> {
    /// Takes the thread's edges one by one, up to so many in the run and the end of a region.
    fn tell_until(&mut self, turn: &mut Turn, goal: u64) -> Break {
        while turn.world.edges < goal
            || turn.world.region.is_open() && turn.world.edges < goal + 100 * TOLD_EDGES
        {
            if let Err(reason) = self.tell_edge(turn) {
                return reason;
            }
        }
        Break::OutOfEdges
    }
}
