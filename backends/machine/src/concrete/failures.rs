//! Tells how a processor fails, and what becomes of its exception.

use super::narrator::Narrator;
use crate::interpret::Event;
use crate::region::{Entry, Origin, Processor, RegionId};
use scoopc_ir::{CheckId, Diagnosis, Kind, NamedValue, Participant, ProcessorState};

impl Narrator<'_> {
    pub fn state_of(&self, stack: &Processor, values: Vec<NamedValue>) -> ProcessorState {
        let frames = stack
            .frames
            .iter()
            .rev()
            .map(|frame| (frame.proc, frame.loc));
        ProcessorState {
            stack: self.program.call_stack(&self.program.users_frames(frames)),
            locks: stack.held.iter().map(|&region| self.name(region)).collect(),
            values,
        }
    }

    pub fn values_of(
        &self,
        processor: RegionId,
        stack: &Processor,
        check: CheckId,
    ) -> Vec<NamedValue> {
        let (start, show) = (self.program.checks[check].span, |value: &_, ty| {
            self.show(value, ty)
        });
        let operands = self.operands.as_ref();
        operands.map_or(Vec::new(), |it| {
            it.of_assertion((processor, stack), start, self.program, show)
        })
    }

    /// A check has failed, or the program has raised an exception itself.
    pub fn record_cause(&mut self, processor: RegionId, stack: &Processor, check: Option<CheckId>) {
        let (action, message) = match check.map(|check| &self.program.checks[check]) {
            Some(check) if check.kind == Kind::VoidCall => (
                format!("has a void target in {}", check.description),
                format!("a void target in {}", check.description),
            ),
            Some(check) => (
                format!("violates the {}", check.description),
                format!("a violation of the {}", check.description),
            ),
            // The end of a handler passes on an exception that has been told already.
            None if self.is_in_handler(stack) => return,
            None => ("raises an exception".to_owned(), "an exception".to_owned()),
        };
        let step = self.step(processor, stack, action);
        let values = check.map_or(Vec::new(), |check| self.values_of(processor, stack, check));
        let participant = Participant {
            processor: step.processor.clone(),
            position: step.position.clone(),
            action: step.action.clone(),
            state: self.state_of(stack, values),
        };
        let is_in_requested = participant.state.stack.len() == 1;
        let client = self.client_of(stack).filter(|_| is_in_requested);
        let cause = Diagnosis {
            message,
            participants: [participant].into_iter().chain(client).collect(),
            object: None,
        };
        self.causes.insert(processor, cause.clone());
        self.last_cause = Some(cause);
        if self.is_telling {
            self.steps.push(step);
        }
        self.close_step(processor);
    }

    /// The client whose request the processor serves, as it was at its call.
    fn client_of(&self, stack: &Processor) -> Option<Participant> {
        let is_serving = stack.frames.first()?.entry == Entry::Request;
        let Origin { client, call } = stack.origin.filter(|_| is_serving)?;
        let frames = self.program.users_frames([call].into_iter());
        let stack = self.program.call_stack(&frames);
        Some(Participant {
            processor: self.name(client),
            position: stack.first()?.position.clone(),
            action: "has made this asynchronous call".to_owned(),
            state: ProcessorState {
                stack,
                ..ProcessorState::default()
            },
        })
    }

    /// An exception is lost, or ends the first processor.
    pub fn record_unhandled(&mut self, processor: RegionId, stack: &Processor, event: &Event) {
        let (action, fate, cause) = match *event {
            Event::LostException(region) => (
                "loses an exception, since no synchronous call follows",
                "that no client learns of",
                self.causes.get(&region).or(self.last_cause.as_ref()),
            ),
            _ => (
                "ends with an unhandled exception",
                "that nothing rescues",
                self.last_cause.as_ref(),
            ),
        };
        let (mut step, mut diagnosis) = (
            self.step(processor, stack, action.to_owned()),
            cause.cloned().unwrap_or_default(),
        );
        if let Some(Participant {
            processor,
            position,
            action,
            ..
        }) = diagnosis.participants.first()
        {
            step.action += &format!(": {processor} {action} at {position}");
            step.position = position.clone();
        }
        diagnosis.message = format!("an exception {fate}");
        self.unhandled.get_or_insert(diagnosis);
        self.steps.push(step);
        self.close_step(processor);
    }

    /// Is the top frame at a place that only an exception leads to?
    fn is_in_handler(&self, stack: &Processor) -> bool {
        let Some(top) = stack.frames.last() else {
            return false;
        };
        let proc = &self.program.procs[top.proc];
        let mut seen = cranelift_entity::EntitySet::new();
        let mut pending = vec![proc.entry];
        while let Some(loc) = pending.pop() {
            if seen.insert(loc) {
                let edges = proc.locations[loc].edges.iter();
                pending.extend(
                    edges
                        .filter(|edge| edge.action.continues())
                        .map(|edge| edge.target),
                );
            }
        }
        !seen.contains(top.loc)
    }
}
