//! Ends a story with its fault, or with the waits of its deadlock.

use super::Narrator;
use super::steps::MAX_PREPARATION;
use crate::Ending;
use crate::threads::block::Mark;
use crate::threads::interpret::{Fault, Stop, users_frame};
use crate::threads::world::World;
use scoopc_ir::*;

impl Narrator<'_> {
    pub fn conclude_with_fault(
        mut self,
        world: &World,
        index: usize,
        fault: Fault,
    ) -> (Ending, Trace) {
        self.catch_up(world);
        let program = self.code.program;
        let span = users_frame(program, world.thread(index)).1;
        let (kind, action) = match fault {
            Fault::Violation(kind, ref what) => (kind, format!("fails: {what}")),
            Fault::Race(object, own, other) => {
                let place = self.place(
                    &Value::Address {
                        object,
                        offset: own.start.max(other.start).into(),
                    },
                    false,
                );
                let (rival, at) = self.source_of(world, index, object, other);
                let rival = format!(
                    "the {} by {} at {}",
                    other.touch.noun(),
                    self.thread_name(rival),
                    program.position(at).short()
                );
                (
                    Kind::DataRace,
                    format!("{}s {place}, in a race with {rival}", own.touch.noun()),
                )
            }
            Fault::Conflict(_) => return (Ending::Finished, Trace::default()),
        };
        // The other access of a race belongs in the story, though it is the only one so far.
        if let Fault::Race(object, ..) = fault {
            self.notes
                .iter_mut()
                .filter(|note| note.access.is_some_and(|it| it.0 == object))
                .rev()
                .take(MAX_PREPARATION)
                .for_each(|note| note.access = None);
        }
        let mut steps = self.steps();
        steps.push(Step {
            processor: self.thread_name(index),
            position: program.position(span),
            action,
            changes: Vec::new(),
        });
        (
            Ending::Violated(kind),
            Trace {
                steps,
                ..Trace::default()
            },
        )
    }

    /// The thread that has left the mark, and the user's line that made the access.
    pub(super) fn source_of(
        &self,
        world: &World,
        own: usize,
        object: u32,
        mark: Mark,
    ) -> (usize, Span) {
        let program = self.code.program;
        let rival = (0..world.threads.len())
            .find(|&it| it != own && world.thread(it).marks.contains(&(object, mark)))
            .unwrap_or(0);
        let span = program.procs[mark.site.0].locations[mark.site.1].edges[0].span;
        let noted = self
            .notes
            .iter()
            .rfind(|note| note.thread == rival && note.access.is_some_and(|it| it.0 == object));
        (
            rival,
            noted
                .filter(|_| !program.is_users(span))
                .map_or(span, |note| note.span),
        )
    }

    pub fn conclude_with_deadlock(mut self, world: &mut World, stuck: &[usize]) -> (Ending, Trace) {
        self.catch_up(world);
        let program = self.code.program;
        let waits = stuck.iter().map(|&index| {
            let others = if let Stop::Blocked(others) = world.step(index) {
                others
            } else {
                Vec::new()
            };
            let mut others: Vec<String> = others
                .iter()
                .filter_map(|it| Some(self.thread_name(*self.threads.get(it)?)))
                .collect();
            let thread = world.thread(index);
            let (proc, span) = users_frame(program, thread);
            let top = thread.frames.last().and_then(|top| {
                Some((
                    top,
                    program.procs[top.proc].locations[top.loc].edges.first()?,
                ))
            });
            let at = |address: &Expr| {
                top.map_or(String::new(), |it| {
                    self.place(&address.eval(&thread.values[it.0.base as usize..]), false)
                })
            };
            let waits = match top.map(|it| &it.1.action) {
                Some(Action::Thread(ThreadAction::Lock(address, _))) => {
                    format!("to lock {}", at(address))
                }
                Some(Action::Thread(ThreadAction::Park(address))) => {
                    format!("for a signal on {}", at(address))
                }
                Some(Action::Thread(ThreadAction::Join { .. })) => {
                    format!("for {} to end", std::mem::take(&mut others).concat())
                }
                _ => format!(
                    "in `{}`",
                    top.map_or("", |it| &program.procs[it.0.proc].name)
                ),
            };
            Wait {
                processor: self.thread_name(index),
                position: program.position(span),
                routine: program.procs[proc].name.clone(),
                waits,
                held_by: others,
            }
        });
        let waits = waits.collect();
        (
            Ending::Violated(Kind::Deadlock),
            Trace {
                steps: self.steps(),
                waits,
                loop_start: None,
            },
        )
    }
}
