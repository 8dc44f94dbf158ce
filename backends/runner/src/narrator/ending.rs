//! Ends a story with its fault, or with the waits of its deadlock.

use super::names::{place, thread_name};
use super::privacy::called_by_user;
use super::steps::MAX_PREPARATION;
use super::{Narrator, Note, Passage};
use crate::fault::{Fault, Sighting, Verb, Watch};
use crate::spinning::Spin;
use crate::world::{Obstacle, World};
use scoopc_ir::*;
use scoopc_schedule::Actor;
use std::collections::BTreeMap;

impl Narrator<'_> {
    pub fn conclude_with_fault(mut self, world: &World, fault: &Fault) -> Trace {
        let action = match *fault {
            Fault::Violation(_, ref what) => format!("fails: {what}"),
            Fault::Race(verb, watch) => {
                let rival = match world.sighting {
                    Some(
                        sighting @ Sighting {
                            thread, span, verb, ..
                        },
                    ) => {
                        self.include_rival(world, watch, sighting);
                        let position = self.program.position(span).short();
                        format!(
                            "the {} by {} at {position}",
                            verb.noun(),
                            thread_name(world, thread)
                        )
                    }
                    None => format!(
                        "another thread's {}",
                        if watch.is_write { "write" } else { "read" }
                    ),
                };
                format!(
                    "{}s {}, in a race with {rival}",
                    verb.noun(),
                    place(world, watch.address, verb == Verb::Free)
                )
            }
        };
        let mut steps = self.steps(world);
        steps.push(Step {
            processor: thread_name(world, world.running),
            position: self
                .program
                .position(world.threads[world.running as usize].place(self.program).1),
            action,
            changes: Vec::new(),
        });
        Trace {
            steps,
            ..Trace::default()
        }
    }

    /// The other access of a race belongs in the story, though it is the only one so far, or lies
    /// before the part that is told.
    fn include_rival(
        &mut self,
        world: &World,
        watch: Watch,
        Sighting {
            thread,
            span,
            verb,
            edges,
        }: Sighting,
    ) {
        let block = world.memory.origin_of(watch.address).map(|it| it.start);
        let on_block = self
            .notes
            .iter_mut()
            .filter(|note| note.access.map(|it| it.0) == block);
        for (count, note) in on_block.rev().enumerate() {
            note.access = note
                .access
                .filter(|_| count >= MAX_PREPARATION && note.edges != edges);
        }
        if edges < self.untold {
            let verb = if verb == Verb::Allocate {
                "allocate"
            } else {
                verb.noun()
            };
            let action = format!("{verb}s {}", place(world, watch.address, false));
            let (epoch, passage) = (watch.epoch, Passage::Switch);
            self.notes.insert(
                0,
                Note {
                    thread,
                    epoch,
                    edges,
                    span,
                    action,
                    object: None,
                    change: None,
                    access: None,
                    in_library: None,
                    passage,
                },
            );
        }
    }

    pub fn conclude_with_deadlock(
        self,
        world: &World,
        stuck: &[Actor],
        spins: &BTreeMap<Actor, Spin>,
    ) -> Trace {
        let wait = |&actor: &Actor| {
            let thread = &world.threads[actor as usize];
            let (proc, span) = spins
                .get(&actor)
                .copied()
                .unwrap_or_else(|| thread.place(self.program));
            let mut held_by = Vec::from_iter(
                world
                    .blockers(actor)
                    .into_iter()
                    .map(|it| thread_name(world, it)),
            );
            let waits = match world.obstacle(actor) {
                _ if spins.contains_key(&actor) => {
                    held_by.clear();
                    "by spinning in a loop that it cannot leave".to_owned()
                }
                Some(Obstacle::Lock(address, _)) => {
                    format!("to lock {}", place(world, address, false))
                }
                Some(Obstacle::Condition(address)) => {
                    format!("for a signal on {}", place(world, address, false))
                }
                Some(Obstacle::Thread(_)) => {
                    format!("for {} to end", std::mem::take(&mut held_by).concat())
                }
                _ => {
                    let called = called_by_user(thread, self.program).unwrap_or(proc);
                    format!("in `{}`", self.program.procs[called].name)
                }
            };
            Wait {
                processor: thread_name(world, actor),
                position: self.program.position(span),
                routine: self.program.procs[proc].name.clone(),
                waits,
                held_by,
            }
        };
        Trace {
            waits: stuck.iter().map(wait).collect(),
            steps: self.steps(world),
            loop_start: None,
        }
    }
}
