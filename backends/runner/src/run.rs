//! One plain run, with the console as the world outside.

use crate::fault::Fault;
use crate::inputs::{Inputs, Keyboard, Outside};
use crate::narrator::Narrator;
use crate::{Executable, Rules, World, replay};
use scoopc_ir::{Kind, Trace};
use scoopc_schedule::{Actor, Console, Ending, Execution, Scheduler, Steering, Stop, Strategy};

/// To tell the values of a failed condition, a run is made twice more, unless it is longer than this.
const MAX_RETOLD_EDGES: u64 = 2_000_000_000;

/// A console that only keeps the limits.
pub struct Muted<'c>(pub &'c mut dyn Console);

impl Console for Muted<'_> {
    fn start_time(&self) -> i64 {
        self.0.start_time()
    }

    fn interruption(&mut self) -> Option<String> {
        self.0.interruption()
    }
}

struct Attached<'e, 'c> {
    world: World<'e>,
    outside: Outside<'c>,
}

impl Execution for Attached<'_, '_> {
    fn advance(&mut self, actor: Actor, edges: u64, steering: &mut Steering) -> Stop {
        self.world
            .take_turn(actor, edges, steering, &mut self.outside)
    }

    fn take_woken(&mut self) -> impl Iterator<Item = Actor> {
        self.world.take_woken()
    }

    fn come_to_rest(&mut self) {
        self.world.come_to_rest();
    }

    fn ending(&self) -> Option<&Ending> {
        self.world.ending()
    }

    fn edges(&self) -> u64 {
        self.world.edges
    }

    fn interruption(&mut self) -> Option<String> {
        self.outside.interruption()
    }
}

/// Runs the program once. The trace has only the violation, if there is one.
pub fn run(
    executable: &Executable,
    rules: &Rules,
    seed: u64,
    console: &mut dyn Console,
) -> (Ending, Trace) {
    let strategy = if seed == 0 {
        Strategy::PLAIN
    } else {
        Strategy::shuffled(seed)
    };
    let attempt = |watch, keyboard: Keyboard, console: &mut dyn Console| {
        let mut run = Attached {
            world: World {
                log: (!keyboard.is_live).then(Default::default),
                watch,
                heap_log: (!keyboard.is_live).then(Box::default),
                ..World::new(executable, rules)
            },
            outside: Outside::new(Inputs::Typed(keyboard), console),
        };
        let ending = Scheduler::new(strategy, seed).finish(&mut run);
        (ending, run.world, run.outside.into_keyboard())
    };
    let (ending, mut world, keyboard) = attempt(
        None,
        Keyboard {
            is_live: true,
            ..Keyboard::default()
        },
        console,
    );
    let watch = match world.fault {
        Some(Fault::Race(_, watch)) => Some(watch),
        _ => None,
    };
    let has_values = world.edges <= MAX_RETOLD_EDGES
        && matches!(ending, Ending::Violated(Kind::Assertion | Kind::Deadlock));
    if has_values || watch.is_some() || world.fault.is_some() && world.invalid_address.is_some() {
        let typed = keyboard
            .consumed
            .into_iter()
            .chain(keyboard.typed)
            .collect();
        // The same run again shows the other access, and where the block comes from.
        let (_, again, _) = attempt(
            watch,
            Keyboard {
                typed,
                ..Keyboard::default()
            },
            &mut Muted(console),
        );
        if (&again.fault, &again.stuck) == (&world.fault, &world.stuck) {
            world = again;
        }
    }
    let narrator = Narrator::new(executable.program, 0);
    let mut trace = match (&world.fault, &world.stuck[..]) {
        (Some(fault), _) => narrator.conclude_with_fault(&world, fault),
        (None, []) => Trace::default(),
        (None, stuck) => narrator.conclude_with_deadlock(&world, stuck, &Default::default()),
    };
    if has_values
        && let Ending::Violated(kind) = ending
        && let Some(schedule) = world.schedule(kind)
        && let Ok(retold) = replay(executable, &schedule, &mut Muted(console))
    {
        (trace.diagnosis, trace.waits) = (retold.trace.diagnosis, retold.trace.waits);
    }
    (world.qualified(ending), trace)
}
