//! Ends a story with its fault, or with the waits of its deadlock.

use super::names::{place, thread_name};
use super::operands::Operand;
use super::privacy::{called_by_user, object_of_call};
use super::steps::MAX_PREPARATION;
use super::{Narrator, Note, Passage};
use crate::fault::{Fault, Sighting, Verb, Watch};
use crate::heap_log::HeapEvent;
use crate::spinning::Spin;
use crate::world::{Obstacle, World};
use scoopc_ir::*;
use scoopc_schedule::Actor;
use std::collections::BTreeMap;

/// Some programs need these to keep a queue of their own, so that the machine sees no condition variable.
const CONDITION_WAITS: [&str; 5] = [
    "pthread_cond_wait",
    "pthread_cond_timedwait",
    "pthread_cond_clockwait",
    "cnd_wait",
    "cnd_timedwait",
];

fn state(
    world: &World,
    stack: &[(ProcId, Span)],
    locks: &[(u64, LockMode)],
    values: &[Operand],
) -> ProcessorState {
    let mut values = Vec::from_iter(values.iter().map(|operand| operand.named(world)));
    values.retain(|value| !value.name.starts_with("__"));
    let locks = locks.iter().map(|&(address, mode)| match mode {
        LockMode::Exclusive => place(world, address, false),
        LockMode::Shared => place(world, address, false) + " for reading",
    });
    ProcessorState {
        stack: world.executable.program.call_stack(stack),
        locks: locks.collect(),
        values,
    }
}

fn object_at(world: &World, address: u64, is_whole: bool) -> Option<MemoryObject> {
    let (block, log) = (world.memory.origin_of(address)?, world.heap_log.as_ref());
    let stack = |event| {
        log.map_or(Vec::new(), |log| {
            world.executable.program.call_stack(log.stack(event, block))
        })
    };
    Some(MemoryObject {
        name: place(world, address, is_whole),
        allocated_at: stack(HeapEvent::Allocation),
        freed_at: if block.is_alive {
            Vec::new()
        } else {
            stack(HeapEvent::Free)
        },
    })
}

impl Narrator<'_> {
    pub fn conclude_with_fault(mut self, world: &World, fault: &Fault) -> Trace {
        let thread = &world.threads[world.running as usize];
        let span = thread.place(self.program).1;
        let operands = match fault {
            Fault::Violation(_, what) => self.operands.of_fault(world, span, what),
            Fault::Race(..) => Vec::new(),
        };
        let mut failing = Participant {
            processor: thread_name(world, world.running),
            position: self.program.position(span),
            action: "fails here".to_owned(),
            state: state(
                world,
                &thread.call_stack(self.program),
                &world.locks.with_modes(&thread.held_locks),
                &operands,
            ),
        };
        let mut last = Step {
            processor: failing.processor.clone(),
            position: failing.position.clone(),
            ..Step::default()
        };
        let mut addresses = Vec::from_iter(operands.iter().filter_map(Operand::address));
        let diagnosis = match *fault {
            Fault::Violation(_, ref what) => {
                last.action = format!("fails: {what}");
                addresses.extend(world.invalid_address);
                let object = world
                    .invalid_address
                    .and_then(|address| object_at(world, address, false));
                Diagnosis {
                    message: what.clone(),
                    participants: vec![failing],
                    object,
                }
            }
            Fault::Race(verb, watch) => {
                addresses.push(watch.address);
                let rival = self.rival(world, watch);
                let other = match world.sighting.zip(rival.as_ref()) {
                    Some((sighting, rival)) => format!(
                        "the {} by {} at {}",
                        sighting.verb.noun(),
                        rival.processor,
                        rival.position.short()
                    ),
                    None => format!(
                        "another thread's {}",
                        if watch.is_write { "write" } else { "read" }
                    ),
                };
                last.action = format!(
                    "{} {}, in a race with {other}",
                    verb.third_person(),
                    place(world, watch.address, verb == Verb::Free)
                );
                last.partners
                    .extend(rival.iter().map(|rival| rival.processor.clone()));
                failing.action = format!("{} it", verb.third_person());
                Diagnosis {
                    message: format!("a data race on `{}`", place(world, watch.address, false)),
                    participants: [failing].into_iter().chain(rival).collect(),
                    object: object_at(world, watch.address, false),
                }
            }
        };
        let mut steps = self.steps(world, &addresses);
        steps.push(last);
        Trace {
            steps,
            diagnosis: Some(diagnosis),
            ..Trace::default()
        }
    }

    /// The thread of a race's earlier access, as it was then.
    fn rival(&mut self, world: &World, watch: Watch) -> Option<Participant> {
        let sighting = world.sighting?;
        self.include_rival(world, watch, sighting);
        let (stack, locks) = &world.context_of_sighting;
        Some(Participant {
            processor: thread_name(world, sighting.thread),
            position: self.program.position(sighting.span),
            action: format!("{} it", sighting.verb.third_person()),
            state: state(world, stack, locks, &[]),
        })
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
            let note = Note {
                thread,
                epoch: watch.epoch,
                edges,
                span,
                action: format!(
                    "{} {}",
                    verb.third_person(),
                    place(world, watch.address, false)
                ),
                address: watch.address,
                object: None,
                woken: Vec::new(),
                change: None,
                access: None,
                in_library: None,
                passage: Passage::Switch,
            };
            self.notes.insert(0, note);
        }
    }

    /// Adds the addresses that it is about.
    fn wait(
        &self,
        world: &World,
        actor: Actor,
        spin: Option<&Spin>,
        addresses: &mut Vec<u64>,
    ) -> Wait {
        let thread = &world.threads[actor as usize];
        let (mut stack, mut values) = (thread.call_stack(self.program), Vec::new());
        let blockers = world.blockers(actor).into_iter().filter(|_| spin.is_none());
        let blockers = Vec::from_iter(blockers);
        let waits_for = Vec::from_iter(blockers.iter().map(|&it| thread_name(world, it)));
        let mut held_by = Vec::new();
        let waits = match (spin, world.obstacle(actor)) {
            (Some(spin), _) => {
                stack.clone_from(&spin.stack);
                values.extend(
                    spin.reads
                        .iter()
                        .filter_map(|&(address, ty, span)| Operand::at(address, ty, span, world)),
                );
                "by spinning in a loop that it cannot leave".to_owned()
            }
            (_, Some(Obstacle::Lock(address, _))) => {
                held_by.clone_from(&waits_for);
                addresses.push(address);
                format!("to lock {}", place(world, address, false))
            }
            (_, Some(Obstacle::Condition(address))) => {
                values = self.operands.of_wait(world, actor);
                addresses.push(address);
                format!("for a signal on {}", place(world, address, false))
            }
            (_, Some(Obstacle::Thread(_))) => format!("for {} to end", waits_for.concat()),
            _ => {
                let called =
                    called_by_user(thread, self.program).unwrap_or(thread.place(self.program).0);
                let function = &self.program.procs[called].name;
                let object = object_of_call(thread, world);
                addresses.extend(object);
                match object.map(|address| place(world, address, false)) {
                    Some(condition) if CONDITION_WAITS.contains(&&function[..]) => {
                        values = self.operands.of_wait(world, actor);
                        format!("for a signal on {condition}")
                    }
                    Some(object) => format!("in `{function}` on {object}"),
                    None => format!("in `{function}`"),
                }
            }
        };
        addresses.extend(values.iter().filter_map(Operand::address));
        let (proc, span) = stack
            .first()
            .copied()
            .unwrap_or_else(|| thread.place(self.program));
        Wait {
            processor: thread_name(world, actor),
            position: self.program.position(span),
            routine: self.program.procs[proc].name.clone(),
            waits,
            has_holder_ended: !held_by.is_empty()
                && !blockers.iter().any(|it| world.living.contains(it)),
            held_by,
            waits_for,
            state: state(
                world,
                &stack,
                &world.locks.with_modes(&thread.held_locks),
                &values,
            ),
        }
    }

    pub fn conclude_with_deadlock(
        self,
        world: &World,
        stuck: &[Actor],
        spins: &BTreeMap<Actor, Spin>,
    ) -> Trace {
        let mut addresses = Vec::new();
        let waits = stuck
            .iter()
            .map(|&actor| self.wait(world, actor, spins.get(&actor), &mut addresses));
        Trace {
            waits: waits.collect(),
            steps: self.steps(world, &addresses),
            ..Trace::default()
        }
    }
}
