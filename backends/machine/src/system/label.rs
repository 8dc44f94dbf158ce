//! What a move has done, in enough detail to do it again on the concrete machine.

use crate::region::RegionId;
use crate::{Decided, Decision, ProcessorPath, Schedule};
use hashbrown::HashMap;
use scoopc_ir::{Loc, ProcId, Program};
use scoopc_search::Slot;

#[derive(Clone)]
pub(super) enum LabelEvent {
    Decided(RegionId, Decision),
    Created { creator: RegionId, region: RegionId },
}

#[derive(Clone)]
pub struct Label {
    pub(super) actor: RegionId,
    /// Where the actor was; nowhere if it was about to serve a request.
    pub(super) place: Option<(ProcId, Loc)>,
    pub(super) events: Box<[LabelEvent]>,
}

impl Label {
    /// A line for an edge of a state graph.
    pub fn describe(&self, program: &Program) -> String {
        let Some((proc, loc)) = self.place else {
            return format!("p{} serves", self.actor);
        };
        let proc = &program.procs[proc];
        let edge = proc.locations[loc]
            .edges
            .first()
            .filter(|edge| program.is_users(edge.span));
        format!(
            "p{} {}{}",
            self.actor,
            proc.name,
            edge.map_or(String::new(), |edge| format!(":{}", edge.span.line))
        )
    }
}

/// Turns the labels of a run into a schedule.
pub struct ScheduleBuilder {
    pub schedule: Schedule,
    /// Per slot: its processor, and how many regions that has made.
    processors: HashMap<RegionId, (ProcessorPath, u32)>,
}

impl Default for ScheduleBuilder {
    fn default() -> ScheduleBuilder {
        ScheduleBuilder {
            schedule: Schedule::new(),
            processors: HashMap::from_iter([(0, Default::default())]),
        }
    }
}

impl ScheduleBuilder {
    pub fn extend(&mut self, labels: &[Label]) {
        for event in labels.iter().flat_map(|label| &label.events) {
            match event {
                LabelEvent::Decided(slot, decision) => {
                    let processor = self.processor(Slot::from_u32(*slot));
                    self.schedule.push(Decided {
                        processor,
                        decision: decision.clone(),
                    });
                }
                LabelEvent::Created { creator, region } => {
                    let (path, made) = self.processors.entry(*creator).or_default();
                    let child = [&path[..], &[*made]].concat();
                    *made += 1;
                    self.processors.insert(*region, (child, 0));
                }
            }
        }
    }

    /// The processor in a slot, after the labels so far.
    pub fn processor(&self, slot: Slot) -> ProcessorPath {
        self.processors
            .get(&slot.as_u32())
            .map(|(path, _)| path.clone())
            .unwrap_or_default()
    }
}
