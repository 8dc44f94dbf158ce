//! Tells the library's own memory from the user's. What happens in the former is told as a call.

use super::names::is_bookkeeping;
use crate::interpret::Turn;
use crate::world::{Thread, World};
use foldhash::HashSet;
use scoopc_ir::*;
use scoopc_jit::Frame;

/// What the library does to a block.
#[derive(Clone, Copy)]
pub struct LibraryUse {
    /// The one that the user's code has called.
    pub function: ProcId,
    pub block: u64,
}

/// Blocks, by their starts.
#[derive(Default)]
pub struct Owners {
    made_by_library: HashSet<u64>,
    /// Those that the user's code touches, and those of its own that it passes to the library.
    users: HashSet<u64>,
}

fn frame_called_by_user(thread: &Thread, program: &Program) -> Option<Frame> {
    let caller = thread.place(program).0;
    let position = thread.frames.iter().rposition(|it| it.proc == caller)?;
    thread.frames.get(position + 1).copied()
}

/// The procedure that the innermost one of the user's has called, if any.
pub fn called_by_user(thread: &Thread, program: &Program) -> Option<ProcId> {
    frame_called_by_user(thread, program).map(|frame| frame.proc)
}

/// The semaphore, or its like, that is the first argument of that call.
pub fn object_of_call(thread: &Thread, world: &World) -> Option<u64> {
    let program = world.executable.program;
    let frame = frame_called_by_user(thread, program)?;
    let proc = &program.procs[frame.proc];
    let first = proc.params().next()?;
    let address = thread.slots[frame.slot(first)];
    (proc.vars[first].ty == Type::Addr && is_bookkeeping(world, address)).then_some(address)
}

fn block_at(turn: &Turn, address: u64) -> Option<u64> {
    turn.world.memory.living_block(address).map(|it| it.start)
}

impl Owners {
    pub fn is_private(&self, block: u64) -> bool {
        !self.users.contains(&block)
    }

    /// Looks at an edge before it is taken.
    pub fn watch(&mut self, turn: &mut Turn, top: Frame, edge: &Edge) -> Option<LibraryUse> {
        let is_call = matches!(edge.action, Action::Call { .. });
        if !is_call && !matches!(edge.action, Action::Memory(_) | Action::Thread(_)) {
            return None;
        }
        let (function, proc) = (
            called_by_user(&turn.thread, turn.program),
            &turn.program.procs[top.proc],
        );
        let operands = edge.action.operands().into_iter();
        for address in operands.filter(|it| it.ty(proc) == Type::Addr) {
            let address = turn.evaluate(top, address);
            match (block_at(turn, address), function) {
                (_, Some(_))
                    if is_call
                        || matches!(edge.action, Action::Thread(ThreadAction::Spawn { .. })) =>
                {
                    return None;
                }
                (block, Some(function)) => {
                    return block.map(|block| LibraryUse { function, block });
                }
                (Some(block), None) if !(is_call && self.made_by_library.contains(&block)) => {
                    _ = self.users.insert(block)
                }
                _ => {}
            }
            // What a write stores is not touched.
            if !is_call {
                break;
            }
        }
        None
    }

    pub fn note_allocation(&mut self, turn: &Turn, address: u64) {
        if called_by_user(&turn.thread, turn.program).is_some() {
            self.made_by_library.insert(address);
        }
    }
}
