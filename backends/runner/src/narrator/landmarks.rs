//! A run as the places that a witness for another tool names.

use super::Narrator;
use crate::world::World;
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
    /// The run up to the fault of the thread that moved last.
    pub fn landmarks(&self, world: &World) -> Vec<Landmark> {
        let failing = &world.threads[world.running as usize];
        let mut ends = vec![(world.running, failing.place(self.program).1)];
        let mut notes = Vec::from_iter(&self.notes);
        if let Some(rival) = world.sighting {
            // The other thread of a race stops before its access. Of the rest, only what happens
            // before the failing one is needed, and none of that waits for it.
            notes.retain(|note| note.edges < rival.edges || failing.clock.knows(note.epoch));
            ends.insert(0, (rival.thread, rival.span));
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
            thread: thread as usize,
            position: self.program.position(span),
            passage,
        })
        .collect()
    }
}
