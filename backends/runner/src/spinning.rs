//! Confirms that threads spin for ever, where a search has found that none can leave its loop.

use crate::heap_log::CallStack;
use crate::inputs::{Inputs, Outside};
use crate::interpret::{Break, Turn};
use crate::world::World;
use scoopc_ir::*;
use scoopc_schedule::{Actor, Steering};
use std::collections::BTreeMap;

/// The threads take turns of so many edges: first to get into their loops, and then to be watched.
const TURN_EDGES: u64 = 97;
const SETTLING_ROUNDS: usize = 600;
const WATCHED_ROUNDS: usize = 300;

const MAX_READS: usize = 3;

pub struct Spin {
    /// It starts at the first line of the loop.
    pub stack: CallStack,
    /// What the user's code reads there, outside the stack.
    pub reads: Vec<(u64, Type, Span)>,
}

/// What has been seen of one thread.
#[derive(Default)]
struct Observation {
    /// Its frames when it was first seen. Each time it is back there, one turn of its loop is over.
    anchor: Option<Vec<Site>>,
    /// By how much it has changed each place in memory since.
    changes: BTreeMap<u64, u64>,
    /// The depth of the outermost frame in which it has moved, and the first line that it has been at there.
    outermost: Option<(usize, u32)>,
    stack: CallStack,
    reads: Vec<(u64, Type, Span)>,
    has_turned: bool,
}

impl Observation {
    /// Takes the thread's next edge. Fails, with a clause, if the thread gets anywhere.
    fn step(&mut self, turn: &mut Turn) -> Result<Result<(), Break>, &'static str> {
        let (program, depth) = (turn.program, turn.thread.frames.len());
        let Some((top, edge)) = turn
            .thread
            .frames
            .last()
            .and_then(|&top| Some((top, top.edge(program)?)))
        else {
            return Ok(turn.step());
        };
        if edge.action == Action::Thread(ThreadAction::Progress) {
            return Err("is not in a loop that has an exit");
        }
        let written = written_by_user(turn, top, edge);
        let old = written.map(|(address, size)| turn.world.memory.load(address, size));
        let is_users = program.is_users(edge.span);
        let is_outermost = is_users
            && self
                .outermost
                .is_none_or(|least| (depth, edge.span.line) < least);
        let stack = is_outermost.then(|| turn.thread.call_stack(program));
        if is_users && self.reads.len() < MAX_READS {
            self.note_read(turn, top, edge);
        }
        let result = turn.step();
        if matches!(result, Ok(()) | Err(Break::Asleep(_))) && !turn.world.region.is_open() {
            if let Some(stack) = stack {
                (self.outermost, self.stack) = (Some((depth, edge.span.line)), stack);
            }
            self.note_return(turn)?;
        }
        if let Some(((address, size), old)) = written.zip(old) {
            let change = self.changes.entry(address).or_default();
            *change = change.wrapping_add(turn.world.memory.load(address, size).wrapping_sub(old));
        }
        Ok(result)
    }

    fn note_read(&mut self, turn: &mut Turn, top: scoopc_jit::Frame, edge: &Edge) {
        use MemoryAction::{CompareSwap, Read, Update};
        if let Action::Memory(Read(..) | Update { .. } | CompareSwap { .. }) = edge.action {
            let address = turn.operands(top, &edge.action)[0];
            let block = turn.world.memory.living_block(address);
            let is_shared = block
                .is_some_and(|it| turn.program.blocks[it.declaration].storage != Storage::Stack);
            if is_shared && self.reads.iter().all(|read| read.0 != address) {
                self.reads.push((
                    address,
                    turn.image.accessed_type(top.proc, &edge.action),
                    edge.span,
                ));
            }
        }
    }

    fn note_return(&mut self, turn: &Turn) -> Result<(), &'static str> {
        let frames = turn
            .thread
            .frames
            .iter()
            .map(|frame| Site::new(frame.proc, frame.loc));
        match &self.anchor {
            None => (self.anchor, self.changes) = (Some(frames.collect()), BTreeMap::new()),
            Some(anchor) if frames.eq(anchor.iter().copied()) => {
                let lasts = |(&address, &change): (&u64, &u64)| {
                    change != 0 && turn.world.memory.allows(address, 1, false)
                };
                // The first turn may still store what each later one finds there.
                if std::mem::replace(&mut self.has_turned, true) && self.changes.iter().any(lasts) {
                    return Err("never leaves a loop, but keeps changing memory");
                }
                self.changes.clear();
            }
            Some(_) => {}
        }
        Ok(())
    }
}

/// The address and the size, if the edge is the user's and writes outside the stack.
fn written_by_user(turn: &mut Turn, top: scoopc_jit::Frame, edge: &Edge) -> Option<(u64, u32)> {
    use MemoryAction::{CompareSwap, Update, Write};
    let Action::Memory(Write(..) | Update { .. } | CompareSwap { .. }) = edge.action else {
        return None;
    };
    let (program, address) = (turn.program, turn.operands(top, &edge.action)[0]);
    let size = program.size_of(turn.image.accessed_type(top.proc, &edge.action));
    let block = turn.world.memory.living_block(address)?.declaration;
    let counts = program.is_users(edge.span) && program.blocks[block].storage != Storage::Stack;
    (counts && turn.world.memory.allows(address, size.into(), true)).then_some((address, size))
}

/// Runs all threads on. Gives each of the stuck that spins, where the others are blocked.
pub fn confirm(world: &mut World, stuck: &[Actor]) -> Result<BTreeMap<Actor, Spin>, String> {
    let (mut steering, mut outside) = (Steering::default(), Outside::silent(Inputs::Given(0)));
    let mut observations = BTreeMap::<Actor, Observation>::new();
    for round in 0..SETTLING_ROUNDS + WATCHED_ROUNDS {
        for actor in world.living.clone() {
            let mut turn = Turn::new(world, actor, &mut steering, &mut outside);
            let reason = loop {
                if turn.world.edges >= turn.start + TURN_EDGES && !turn.world.region.is_open() {
                    break Break::OutOfEdges;
                }
                let result = match round >= SETTLING_ROUNDS && stuck.contains(&actor) {
                    true => observations.entry(actor).or_default().step(&mut turn),
                    false => Ok(turn.step()),
                };
                if let Err(reason) = result.map_err(|clause| format!("thread {actor} {clause}"))? {
                    break reason;
                }
            };
            turn.conclude(reason);
            world.woken.clear();
            if world.ending.is_some() {
                return Err("the program ends in spite of the waits".to_owned());
            }
        }
    }
    if let Some(ended) = stuck.iter().find(|actor| !world.living.contains(actor)) {
        return Err(format!("thread {ended} is not stuck"));
    }
    let spin = |(actor, seen): (Actor, Observation)| {
        seen.outermost.map(|_| {
            (
                actor,
                Spin {
                    stack: seen.stack,
                    reads: seen.reads,
                },
            )
        })
    };
    Ok(observations.into_iter().filter_map(spin).collect())
}
