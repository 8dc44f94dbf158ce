//! Follows a proof engine's events on the program as it was compiled, and gives their schedule.

use crate::inputs::{Inputs, Outside};
use crate::interpret::{Break, Turn};
use crate::schedule::Uninitialised;
use crate::world::{Obstacle, World};
use crate::{Executable, Rules, Schedule};
use scoopc_ir::*;
use scoopc_schedule::{Actor, Console, Ending, Steering};
use std::ops::Range;

/// Between two events a thread takes at most this many edges.
const MAX_EDGES_BETWEEN: u64 = 200_000_000;
const MAX_EDGES_TO_BLOCK: u64 = 100_000;
const EDGES_BETWEEN_POLLS: u64 = 1 << 16;

/// An event, and the bytes that it finds where nothing was written, by their distance from its address.
#[derive(Clone, Copy)]
struct Due<'r> {
    event: Event,
    /// That of the ghost after it. An atomic action that has become a region reads there.
    next_value: i64,
    bytes: &'r [UninitialisedByte],
    /// Under weak memory: its own position, and that of the write which it reads or follows.
    predecessor: Option<(u32, Option<u32>)>,
}

/// How far a thread is to go.
#[derive(Clone, Copy)]
enum Goal<'r> {
    Through(Due<'r>),
    OutOfRegion,
    AsFarAsItCan,
}

/// Where the bytes in memory have come from.
#[derive(Default)]
struct Provenance {
    /// Each write so far, with its source if it is a copy.
    writes: Vec<(Range<u64>, Option<u64>)>,
    uninitialised: Vec<Uninitialised>,
}

impl Provenance {
    /// Notes what the edge is about to write.
    fn note(&mut self, action: &Action, size: u64, [to, from, count]: [u64; 3]) {
        use MemoryAction::*;
        let (size, source) = match action {
            Action::Memory(Write(..) | Update { .. } | CompareSwap { .. }) => (size, None),
            Action::Memory(Fill { .. }) => (count, None),
            Action::Memory(Copy { .. }) => (count, Some(from)),
            _ => return,
        };
        self.writes.push((to..to.saturating_add(size), source));
    }

    /// Makes it so that the byte has had this value since its block was made, unless it was written.
    fn settle(&mut self, world: &mut World, address: u64, value: u8) {
        let mut origin = address;
        for (range, source) in self.writes.iter().rev() {
            match source {
                _ if !range.contains(&origin) => {}
                Some(source) => origin = source + (origin - range.start),
                None => return,
            }
        }
        let Some(&block) = world
            .memory
            .origin_of(origin)
            .filter(|_| world.memory.allows(address, 1, true))
        else {
            return;
        };
        let storage = &world.executable.program.blocks[block.declaration].storage;
        if !matches!(storage, Storage::Static { .. }) {
            let (is_on_heap, offset) = (
                *storage == Storage::Heap,
                origin.wrapping_sub(block.start) as u32,
            );
            self.uninitialised.push(Uninitialised {
                is_on_heap,
                block: block.number,
                offset,
                value,
            });
            world.memory.store(address, 1, value.into());
        }
    }
}

struct Follower<'e, 'c> {
    world: World<'e>,
    steering: Steering,
    outside: Outside<'c>,
    console: &'c mut dyn Console,
    provenance: Provenance,
}

/// Prepares the thread's next edge, and says whether it is the event.
fn prepare(turn: &mut Turn, due: Option<Due>, provenance: &mut Provenance) -> bool {
    let Some((top, edge)) = turn
        .thread
        .frames
        .last()
        .and_then(|&top| Some((top, top.edge(turn.program)?)))
    else {
        return false;
    };
    let action = &edge.action;
    let due = due.filter(|it| {
        !matches!(action, Action::Call { .. })
            && it.event.origin == turn.thread.origin(turn.program)
    });
    let value = due.map_or(0, |it| it.event.value);
    let is_enlist = matches!(action, Action::Thread(ThreadAction::Enlist(_)));
    turn.outside.inputs = Inputs::Given(if is_enlist {
        (value == 0).into()
    } else {
        value
    });
    if let Action::Memory(access) = action {
        let (operands, ty) = (
            turn.operands(top, action),
            turn.image.accessed_type(top.proc, action),
        );
        let size = turn.program.size_of(ty);
        let address = operands[usize::from(matches!(access, MemoryAction::Copy { .. }))];
        let found = due
            .filter(|_| value == 0 && access.order().is_atomic())
            .map_or(value, |it| it.next_value);
        let whole = (0..size).zip(ty.stored(found as u64).to_le_bytes());
        let single = due
            .iter()
            .flat_map(|it| it.bytes)
            .map(|it| (it.distance, it.value));
        for (distance, byte) in whole.chain(single).filter(|it| it.1 != 0) {
            provenance.settle(turn.world, address.wrapping_add(distance.into()), byte);
        }
        provenance.note(action, size.into(), operands);
        if let Some(writes) = &mut turn.world.older_writes {
            let predecessor = due.and_then(|due| due.predecessor);
            let surely_writes = matches!(
                access,
                MemoryAction::Write(..) | MemoryAction::Update { .. }
            );
            let staleness = predecessor.map_or(0, |(_, write)| {
                writes.staleness_of(address, write, &turn.thread.clock, surely_writes)
            });
            (writes.event, turn.outside.inputs) = (
                predecessor.map(|(own, _)| own),
                Inputs::Given(staleness as i64),
            );
        }
    }
    due.is_some()
}

impl Follower<'_, '_> {
    /// Gives what keeps the thread from its goal, if it waits.
    fn advance(&mut self, thread: Actor, goal: Goal) -> Result<Option<Obstacle>, String> {
        if thread as usize >= self.world.threads.len() {
            return Err(format!("thread {thread} has not been started"));
        }
        let due = if let Goal::Through(due) = goal {
            Some(due)
        } else {
            None
        };
        let mut turn = Turn::new(
            &mut self.world,
            thread,
            &mut self.steering,
            &mut self.outside,
        );
        let limit = turn.start + MAX_EDGES_BETWEEN;
        let (reason, is_done) = loop {
            if matches!(goal, Goal::OutOfRegion) && !turn.world.region.is_open() {
                break (Break::OutOfEdges, true);
            } else if turn.world.edges.is_multiple_of(EDGES_BETWEEN_POLLS)
                && let Some(reason) = self.console.interruption()
            {
                return Err(reason);
            } else if turn.world.edges >= limit {
                return Err(format!("thread {thread} does not get to its next event"));
            }
            let is_event = prepare(&mut turn, due, &mut self.provenance);
            // A thread that would end the run stays where it is, so that the others can go on.
            (turn.announces_exit, turn.thread.is_exiting) = (true, false);
            match turn.step() {
                Ok(()) | Err(Break::Asleep(_)) if !is_event => {}
                Ok(()) => break (Break::OutOfEdges, true),
                Err(Break::Exiting) => break (Break::OutOfEdges, is_event),
                Err(reason @ Break::Ended) => break (reason, is_event || due.is_none()),
                Err(reason) => break (reason, false),
            }
        };
        turn.conclude(reason);
        match (&self.world.ending, self.world.obstacle(thread)) {
            (Some(Ending::Unfinished(reason)), _) => Err(reason.clone()),
            (Some(Ending::Violated(_)), _) => Ok(None),
            (None, obstacle) if is_done || obstacle.is_some() => Ok(obstacle),
            _ if let Some(input) = self.world.overruled_input => Err(format!(
                "it seems to need a value that no real run has, such as for {}",
                self.world.executable.program.inputs[input].description
            )),
            _ => Err(format!("thread {thread} ends too soon")),
        }
    }

    /// Whether the thread, left alone, goes on for long without being blocked.
    fn may_spin(&mut self, thread: Actor) -> bool {
        if !self.world.executable.program.conventions.counts_spinning()
            || !self.world.living.contains(&thread)
        {
            return false;
        }
        let (mut world, mut outside) = (self.world.clone(), Outside::silent(Inputs::Given(0)));
        let mut turn = Turn::new(&mut world, thread, &mut self.steering, &mut outside);
        (0..MAX_EDGES_TO_BLOCK).all(|_| matches!(turn.step(), Ok(()) | Err(Break::Asleep(_))))
    }

    fn take(&mut self, due: Due) -> Result<(), String> {
        let thread = due.event.thread;
        if thread != self.world.running {
            self.advance(self.world.running, Goal::OutOfRegion)?;
        }
        let mut pending = vec![(thread, Goal::Through(due))];
        while let Some(&(actor, goal)) = pending.last().filter(|_| self.world.ending.is_none()) {
            match self.advance(actor, goal)? {
                None => _ = pending.pop(),
                // The end of a thread is no event, so a join brings it about.
                Some(Obstacle::Thread(other)) if pending.iter().all(|it| it.0 != other) => {
                    pending.push((other, Goal::AsFarAsItCan))
                }
                Some(_) => return Err(format!("thread {thread} is blocked before its next event")),
            }
        }
        Ok(())
    }
}

/// Fails, with a clause, unless the events lead to a violation, or leave the threads blocked that are
/// said to be stuck.
pub fn follow(
    executable: &Executable,
    kinds: &[Kind],
    run: &Counterexample,
    console: &mut dyn Console,
) -> Result<Schedule, String> {
    let rules = Rules {
        kinds: kinds.to_vec(),
        is_sequentially_consistent: !run.is_weak,
        reads_older_writes: run.is_weak,
    };
    let mut follower = Follower {
        world: World {
            is_for_any_layout: true,
            ..World::new(executable, &rules)
        },
        steering: Steering::default(),
        outside: Outside::silent(Inputs::Given(0)),
        console,
        provenance: Provenance::default(),
    };
    let mut start = 0;
    for group in run.events.chunk_by(|_, next| next.origin == Origin::GHOST) {
        let (event, end) = (group[0], start + group.len());
        let bytes = run
            .uninitialised
            .iter()
            .filter(|it| (start..end).contains(&(it.event as usize)));
        let (bytes, next_value) = (
            &Vec::from_iter(bytes.copied()),
            group.get(1).map_or(0, |it| it.value),
        );
        if event.origin != Origin::GHOST && follower.world.ending.is_none() {
            follower.take(Due {
                event,
                next_value,
                bytes,
                predecessor: run
                    .predecessors
                    .binary_search_by_key(&(start as u32), |&(event, _)| event)
                    .ok()
                    .map(|index| run.predecessors[index]),
            })?;
        }
        start = end;
    }
    if follower.world.ending.is_none() {
        follower.advance(follower.world.running, Goal::OutOfRegion)?;
    }
    for &thread in run.stuck.iter().chain(&run.stuck) {
        if follower.world.ending.is_none()
            && !follower.may_spin(thread)
            && follower.advance(thread, Goal::AsFarAsItCan)?.is_none()
            && follower.world.ending.is_none()
        {
            return Err(format!("thread {thread} is not stuck"));
        }
    }
    let Follower {
        mut world,
        provenance,
        ..
    } = follower;
    if world.ending.is_none() && !run.stuck.is_empty() && world.checks(Kind::Deadlock) {
        (world.ending, world.stuck) = (Some(Ending::Violated(Kind::Deadlock)), run.stuck.clone());
    }
    let schedule = world
        .into_schedule()
        .ok_or("nothing fails at the end of the run")?;
    Ok(Schedule {
        uninitialised: provenance.uninitialised,
        ..schedule
    })
}
