//! Follows a list of events on the program as it was compiled, and confirms where it leads.

use super::code::{Code, Machine};
use super::hunt::Scheduler;
use super::interpret::{Fault, Stop};
use super::narrator::{Landmark, Narrator};
use super::run::Printer;
use super::world::{Answers, World};
use crate::{Console, Ending};
use scoopc_ir::{Event, Kind, Program, Trace};
use serde::{Deserialize, Serialize};

/// Between two events a thread takes at most this many edges.
const MAX_EDGES_BETWEEN: u64 = 200_000_000;
const EDGES_BETWEEN_POLLS: u64 = 1 << 16;
/// For how many steps the others run, to see that they free no thread that is said to be stuck.
const PATIENCE: usize = 20_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counterexample {
    pub events: Vec<Event>,
    /// The threads that wait for ever after the events. Without any, the last event fails.
    pub stuck: Vec<u32>,
}

/// Why a replay goes no further.
enum Interruption {
    Fault(usize, Fault),
    Mismatch(String),
}

struct Replay<'w> {
    world: World<'w>,
}

impl<'w> Replay<'w> {
    fn new(machine: &'w Machine<'w>, console: &'w mut dyn Console) -> Replay<'w> {
        let mut world = World::new(machine, fastrand::Rng::with_seed(0));
        world.narrator = Some(Narrator::new(machine.code, Some(Printer::new(console))));
        Replay { world }
    }

    /// Runs the thread through the event. Without one: out of its atomic region if `is_brief`, and
    /// else as far as it gets. Gives the threads that it waits for, if it is blocked.
    fn advance(
        &mut self,
        thread: usize,
        event: Option<&Event>,
        is_brief: bool,
    ) -> Result<Option<Vec<u32>>, Interruption> {
        let mismatch = |what: &str| Err(Interruption::Mismatch(format!("thread {thread} {what}")));
        if thread >= self.world.threads.len() {
            return mismatch("has not been started");
        }
        let (mut is_done, limit) = (false, self.world.edges + MAX_EDGES_BETWEEN);
        while self.world.edges < limit {
            let stop = self.world.with_thread(thread, |interpreter| {
                interpreter.advance(|this| {
                    is_done |= is_brief && this.thread.depth == 0;
                    if is_done || this.edges >= EDGES_BETWEEN_POLLS && this.thread.depth == 0 {
                        return true;
                    }
                    let site = this
                        .thread
                        .site()
                        .map(|(proc, loc)| &this.code.program.procs[proc].locations[loc]);
                    let is_call = site
                        .and_then(|it| it.edges.first())
                        .is_none_or(|edge| matches!(edge.action, scoopc_ir::Action::Call { .. }));
                    let due = event
                        .filter(|event| !is_call && event.origin == this.thread.origin(this.code));
                    this.host.answers = Answers::Fixed(due.map_or(0, |it| it.value));
                    is_done = due.is_some();
                    false
                })
            });
            match stop {
                Stop::Fault(fault) => return Err(Interruption::Fault(thread, fault)),
                Stop::Blocked(threads) => return Ok(Some(threads)),
                Stop::Pause | Stop::Ended | Stop::Halt(_)
                    if is_done && self.world.thread(thread).depth == 0 =>
                {
                    return Ok(None);
                }
                Stop::Pause if is_done => return Ok(None),
                Stop::Ended if event.is_none() => return Ok(None),
                Stop::Gap(reason) => return Err(Interruption::Mismatch(reason)),
                Stop::Pause => self
                    .world
                    .narrator
                    .as_mut()
                    .and_then(Narrator::interruption)
                    .map_or(Ok(()), |it| Err(Interruption::Mismatch(it)))?,
                _ => return mismatch("ends too soon"),
            }
        }
        mismatch("does not get to its next event")
    }

    fn follow(&mut self, events: &[Event]) -> Result<(), Interruption> {
        let mut last = 0;
        for event in events {
            let thread = event.thread as usize;
            if thread != last {
                self.advance(last, None, true)?;
            }
            last = thread;
            while let Some(others) = self.advance(thread, Some(event), false)? {
                // The end of a thread is no event, so a join brings it about.
                let other = others
                    .first()
                    .and_then(|it| self.world.threads.iter().position(|known| known == it));
                let is_alive = |other: &usize| self.world.thread(*other).site().is_some();
                match other.filter(is_alive) {
                    Some(other) if self.advance(other, None, false)?.is_none() => {}
                    _ => {
                        return Err(Interruption::Mismatch(format!(
                            "thread {thread} is blocked before its next event"
                        )));
                    }
                }
            }
        }
        self.advance(last, None, true).map(drop)
    }

    /// The threads must block, and stay blocked while the others run on.
    fn confirm_stuck(&mut self, stuck: &[usize]) -> Result<(Ending, Trace), Interruption> {
        let moves = |thread: usize| Interruption::Mismatch(format!("thread {thread} is not stuck"));
        let mut waits = Vec::new();
        for &thread in stuck.iter().chain(stuck) {
            waits.push(
                self.advance(thread, None, false)?
                    .ok_or_else(|| moves(thread))?,
            );
        }
        let narrator = self.world.narrator.take().expect("a replay has one");
        let conclusion = narrator.conclude_with_deadlock(&mut self.world, stuck);
        let objects: foldhash::HashSet<u32> = stuck
            .iter()
            .map(|&thread| self.world.threads[thread])
            .collect();
        let is_closed = waits[stuck.len()..]
            .iter()
            .all(|others| others.iter().any(|it| objects.contains(it)));
        self.world.answers = Answers::Chosen;
        let mut scheduler = Scheduler::new(&mut self.world.random);
        scheduler.be_fair();
        for _ in (0..PATIENCE).filter(|_| !is_closed) {
            match scheduler.turn(&mut self.world) {
                None | Some((_, Stop::Fault(_) | Stop::Gap(_))) => break,
                Some((_, Stop::Blocked(_))) => {}
                Some((thread, stop))
                    if stuck.contains(&thread) || matches!(stop, Stop::Halt(_)) =>
                {
                    return Err(moves(thread));
                }
                Some(_) => {}
            }
        }
        Ok(conclusion)
    }
}

/// Gives the violation that the run has, and its story; or else why it has none.
pub fn replay(
    program: &Program,
    kinds: &[Kind],
    counterexample: &Counterexample,
    console: &mut dyn Console,
) -> Result<(Kind, Trace), String> {
    let code = Code::new(program);
    let machine = Machine::plain(&code, kinds);
    let mut replay = Replay::new(&machine, console);
    let stuck: Vec<usize> = counterexample.stuck.iter().map(|&it| it as usize).collect();
    let conclusion = replay
        .follow(&counterexample.events)
        .and_then(|()| match stuck[..] {
            [_, ..] if machine.finds_deadlocks => replay.confirm_stuck(&stuck),
            _ => Err(Interruption::Mismatch(
                "nothing fails at the end of the run".to_owned(),
            )),
        });
    let conclusion = match conclusion {
        Ok(conclusion) => conclusion,
        Err(Interruption::Mismatch(reason)) => return Err(reason),
        Err(Interruption::Fault(thread, fault)) => replay
            .world
            .narrator
            .take()
            .expect("a replay has one")
            .conclude_with_fault(&replay.world, thread, fault),
    };
    match conclusion {
        (Ending::Violated(kind), trace) => Ok((kind, trace)),
        _ => Err("the run has no violation".to_owned()),
    }
}

/// The places that a run passes on its way to a fault. A deadlock has none.
pub fn landmarks(
    program: &Program,
    kinds: &[Kind],
    counterexample: &Counterexample,
    console: &mut dyn Console,
) -> Result<Vec<Landmark>, String> {
    let code = Code::new(program);
    let machine = Machine::plain(&code, kinds);
    let mut replay = Replay::new(&machine, console);
    match (
        replay.follow(&counterexample.events),
        &replay.world.narrator,
    ) {
        (Err(Interruption::Fault(thread, fault)), Some(narrator)) => {
            Ok(narrator.landmarks(&replay.world, thread, &fault))
        }
        (Err(Interruption::Mismatch(reason)), _) => Err(reason),
        _ => Err("the format has no deadlocks".to_owned()),
    }
}
