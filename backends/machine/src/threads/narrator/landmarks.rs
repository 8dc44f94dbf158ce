//! A run as the places that a witness for another tool names.

use super::Narrator;
use crate::threads::interpret::{Fault, users_frame};
use crate::threads::world::World;
use scoopc_ir::*;

/// A place that a thread passes, as a witness for another tool names it.
pub struct Landmark {
    pub thread: usize,
    pub position: Position,
    pub passage: Passage,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Passage {
    /// It starts the next thread.
    Start,
    /// A call gives this value.
    Input(String),
    /// It moves after another thread has.
    Switch,
    Fault,
}

impl Narrator<'_> {
    /// The run up to a fault of the thread with this index.
    pub fn landmarks(&self, world: &World, index: usize, fault: &Fault) -> Vec<Landmark> {
        let program = self.code.program;
        let mut ends = vec![(index, users_frame(program, world.thread(index)).1)];
        let mut notes = Vec::from_iter(&self.notes);
        if let &Fault::Race(object, _, mark) = fault {
            // The other thread stops before its access.
            let (rival, span) = self.source_of(world, index, object, mark);
            let access = notes
                .iter()
                .rposition(|note| (note.thread, note.span) == (rival, span));
            let mut positions = 0..;
            notes.retain(|note| positions.next() < access || note.thread != rival);
            ends.insert(0, (rival, span));
        }
        let mut last = 0;
        notes.retain(|note| {
            std::mem::replace(&mut last, note.thread) != note.thread
                || note.passage != Passage::Switch
        });
        let passed = notes
            .into_iter()
            .map(|note| (note.thread, note.span, note.passage.clone()));
        let all = passed.chain(
            ends.into_iter()
                .map(|(thread, span)| (thread, span, Passage::Fault)),
        );
        all.map(|(thread, span, passage)| Landmark {
            thread,
            position: program.position(span),
            passage,
        })
        .collect()
    }
}
