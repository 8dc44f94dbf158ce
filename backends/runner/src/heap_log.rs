//! Where the blocks of the heap were allocated and freed. Only a run that is told keeps that.

use crate::interpret::{Break, Flow, Turn};
use crate::memory::Block;
use crate::world::ByAddress;
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use scoopc_ir::{ProcId, Program, RecordType, Shape, Span};

/// Compiled code has no frames to look at. It makes way for the interpreter for so many events.
const MAX_INTERRUPTIONS: usize = 200_000;
const MAX_EVENTS: usize = 2 * MAX_INTERRUPTIONS;

/// From the innermost frame.
pub type CallStack = Vec<(ProcId, Span)>;

#[derive(Clone, Copy)]
pub enum HeapEvent {
    Allocation,
    Free,
}

#[derive(Clone, Default)]
pub struct HeapLog {
    stacks: IndexSet<CallStack, FixedState>,
    /// For each event, by the start of the block.
    stack_numbers: [ByAddress<usize>; 2],
    count: usize,
}

impl HeapLog {
    pub fn stack(&self, event: HeapEvent, block: &Block) -> &[(ProcId, Span)] {
        let number = self.stack_numbers[event as usize].get(&block.start);
        number.map_or(&[], |&number| &self.stacks[number])
    }

    /// The record that the result of the allocation, or of a function around it, was converted to.
    pub fn type_of<'p>(&self, block: &Block, program: &'p Program) -> Option<&'p RecordType> {
        let is_untyped = *program.blocks[block.declaration].shape == Shape::Plain;
        let calls = self.stack(HeapEvent::Allocation, block).iter();
        let mut calls = calls.take(if is_untyped { usize::MAX } else { 1 });
        let ty = calls.find_map(|(_, span)| program.debug_info.allocation_types.get(span));
        ty.filter(|ty| (1..=block.size).contains(&ty.size))
    }
}

impl Turn<'_, '_, '_> {
    /// Comes before an event has any effect.
    #[inline]
    pub fn require_frames_for_heap_log(&self) -> Flow {
        match &self.world.heap_log {
            Some(log) if self.compiled_site.is_some() && log.count < MAX_INTERRUPTIONS => {
                Err(Break::Watched)
            }
            _ => Ok(()),
        }
    }

    #[inline]
    pub fn log_heap(&mut self, event: HeapEvent, start: u64) {
        if let Some(log) = &mut self.world.heap_log
            && self.compiled_site.is_none()
            && log.count < MAX_EVENTS
        {
            let number = log
                .stacks
                .insert_full(self.thread.call_stack(self.program))
                .0;
            log.stack_numbers[event as usize].insert(start, number);
            log.count += 1;
        }
    }
}
