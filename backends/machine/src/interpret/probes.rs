//! The counts that temporal formulas observe. Every step that changes one is a decision of its
//! own, so fusing hides none from a formula.

use super::{Detached, Event, Flow, Host, Observation, Running, Stop, World};
use crate::decision::Choice;
use crate::region::{Entry, Mode, Pause, Presence, Processor, Region, RegionId};
use scoopc_ir::{Action, Probe, ProcId, Value};

/// The most edges that testing one object may take.
const TEST_FUEL: i64 = 1_000_000;

impl<H: Host> World<'_, H> {
    /// Before an edge: enters or leaves an observed routine or label. A routine is entered once
    /// its arguments are reserved and its wait condition holds, and left before their release.
    pub(super) fn observe_frame(&mut self, running: &mut Running) -> Option<Pause> {
        let frame = *running.top();
        let code = self.machine.code(frame.proc);
        let edge = self.machine.program.procs[frame.proc].locations[frame.loc]
            .edges
            .first();
        let action = edge.map(|edge| &edge.action);
        let is_in_body = !code.prologue.contains(frame.loc) && !code.attempt.contains(frame.loc);
        if code.is_observed && frame.presence == Presence::Before && is_in_body {
            if let Some(pause) = running.needs(Choice::Observe) {
                return Some(pause);
            }
            running.top().presence = Presence::Inside;
            self.emit(running, Event::Observed(Observation::Enters));
        }
        let holds_only_arguments =
            running.stack.reservations.len() as u32 == frame.outer_reservations + 1;
        let releases_arguments =
            action == Some(&Action::Release) && holds_only_arguments && !code.prologue.is_empty();
        if running.top().presence == Presence::Inside && (action.is_none() || releases_arguments) {
            if let Some(pause) = running.needs(Choice::Observe) {
                return Some(pause);
            }
            running.top().presence = Presence::After;
            self.emit(running, Event::Observed(Observation::Leaves));
        }
        while let Some(&Action::Check(_, check)) = action
            && self.machine.is_label(check)
        {
            if let Some(pause) = running.needs(Choice::Observe) {
                return Some(pause);
            }
            if std::mem::replace(&mut running.stack.mode, Mode::AtLabel) == Mode::AtLabel {
                running.stack.mode = Mode::Normal;
                break;
            }
            self.emit(running, Event::Observed(Observation::AtLabel(check)));
        }
        None
    }

    /// A region's share of each probe.
    pub fn counts(&mut self, id: RegionId) -> Flow<Vec<u32>> {
        let program = self.machine.program;
        let mut counts = self.count_objects(id)?;
        let Processor { frames, mode, .. } = &self.region(id)?.processor;
        let next = frames
            .last()
            .and_then(|top| program.procs[top.proc].locations[top.loc].edges.first());
        for (count, probe) in counts.iter_mut().zip(program.probes.values()) {
            *count += u32::from(match (probe, next.map(|edge| &edge.action)) {
                (Probe::Inside(procs), _) => frames
                    .iter()
                    .any(|frame| frame.presence == Presence::Inside && procs.contains(&frame.proc)),
                (Probe::At(checks), Some(Action::Check(_, check))) => {
                    *mode == Mode::AtLabel && checks.contains(check)
                }
                _ => false,
            });
        }
        Ok(counts)
    }

    pub(super) fn count_objects(&mut self, id: RegionId) -> Flow<Vec<u32>> {
        let machine = self.machine;
        let mut counts = vec![0; machine.program.probes.len()];
        for object in self.region(id)?.observed.clone() {
            for (count, probe) in counts.iter_mut().zip(machine.program.probes.values()) {
                let Probe::Objects(tests) = probe else {
                    continue;
                };
                for &(_, test) in tests.iter().filter(|&&(class, _)| {
                    object
                        .pointer()
                        .is_some_and(|pointer| pointer.class == class)
                }) {
                    *count += u32::from(self.satisfies(id, test, &object)?);
                }
            }
        }
        Ok(counts)
    }

    /// Runs a test on a copy of the region, so that it changes nothing.
    fn satisfies(&mut self, id: RegionId, test: ProcId, object: &Value) -> Flow<bool> {
        let mut copy = World {
            observes: false,
            fuel: TEST_FUEL,
            ..World::new(self.machine, Detached)
        };
        let Region { heap, globals, .. } = self.region(id)?;
        copy.regions.insert(
            id,
            Region {
                heap: heap.clone(),
                globals: globals.clone(),
                ..Region::default()
            },
        );
        let stack = Processor {
            values: vec![object.clone()],
            ..Processor::default()
        };
        let mut running = Running {
            id,
            stack,
            permit: None,
            has_progressed: false,
            served: crate::region::Backlog::None,
        };
        copy.push_frame(&mut running, test, 0, id, Entry::Start);
        match (copy.run(&mut running), copy.returned) {
            (Ok(_), Some(result)) => Ok(result.is_true()),
            _ => Err(Box::new(Stop::Unsupported(
                "a condition in the formula fails, does not end, or needs another region"
                    .to_owned(),
            ))),
        }
    }
}
