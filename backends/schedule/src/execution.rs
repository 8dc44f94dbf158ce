//! A run, as its scheduler sees it.

use crate::Steering;
use scoopc_ir::Kind;

/// A thread or a processor. They count from 0.
pub type Actor = u32;

/// The program's window on the world. `()` drops the output and has no input.
pub trait Console {
    fn write(&mut self, _bytes: &[u8]) {}

    /// The next line, with its end. Empty at the end of the input.
    fn read_line(&mut self) -> Vec<u8> {
        Vec::new()
    }

    /// Milliseconds since 1970 at the start of the run.
    fn start_time(&self) -> i64 {
        0
    }

    /// Asked often. An answer ends the run, and is the reason why.
    fn interruption(&mut self) -> Option<String> {
        None
    }
}

impl Console for () {}

impl<C: Console + ?Sized> Console for &mut C {
    fn write(&mut self, bytes: &[u8]) {
        (**self).write(bytes);
    }

    fn read_line(&mut self) -> Vec<u8> {
        (**self).read_line()
    }

    fn start_time(&self) -> i64 {
        (**self).start_time()
    }

    fn interruption(&mut self) -> Option<String> {
        (**self).interruption()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// All actors are idle.
    Finished,
    /// The program has ended itself with this status.
    Halted(i64),
    Violated(Kind),
    /// The run was cut short, for this reason.
    Unfinished(String),
}

impl Ending {
    /// The program's own exit status.
    pub fn status(&self) -> i64 {
        if let Ending::Halted(status) = self {
            *status
        } else {
            0
        }
    }
}

/// Why a turn has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    OutOfEdges,
    /// Before a step, as [`Steering::pauses_at`] has asked.
    Paused,
    /// Its next turn will end the whole run.
    Exiting,
    /// For so many nanoseconds. With 0 it only gives way.
    Asleep(i64),
    /// It is blocked or has ended, and needs no turn until it is woken.
    Idle,
}

pub trait Execution {
    /// Runs an actor for about so many edges. Its first step is never paused.
    fn advance(&mut self, actor: Actor, edges: u64, steering: &mut Steering) -> Stop;

    /// Takes the actors that are new, or may be able to move again.
    fn take_woken(&mut self) -> impl Iterator<Item = Actor>;

    /// All actors are idle. Ends the run, or wakes some.
    fn come_to_rest(&mut self);

    fn ending(&self) -> Option<&Ending>;

    /// How many have been taken so far.
    fn edges(&self) -> u64;

    /// See [`Console::interruption`].
    fn interruption(&mut self) -> Option<String> {
        None
    }
}

/// An execution that can be copied, and that keeps a record of its run.
pub trait Snapshot: Execution + Clone + Send + Sync {
    /// Makes the clones that follow cheap.
    fn share(&mut self) {}

    /// The effort so far, in about nanoseconds. It is counted and not timed, so that results repeat.
    fn work(&self) -> u64;

    /// About how many bytes it holds, its record included.
    fn size(&self) -> u64;
}
