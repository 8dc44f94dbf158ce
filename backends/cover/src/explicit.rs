//! A bounded net as a [`TransitionSystem`], for deadlocks, upper bounds and state graphs.

use crate::evidence::{Hazard, Rejection, Run, States, Step};
use crate::index::Consumers;
use scoopc_ir::net::{MAX_COUNT, Marking, Net, Tokens};
use scoopc_search::{
    Activity, Checker, Codec, Component, Effect, Limit, Monitor, Move, Moves, Options, Outcome,
    Role, Slot, Statistics, TransitionSystem, View,
};
use std::ops::ControlFlow;
use std::sync::Mutex;

/// The most successors of one marking.
const MAX_MOVES: usize = 1 << 18;

/// Its one component is the marking.
pub struct NetSystem<'n> {
    net: &'n Net,
    consumers: Consumers,
    hazard: Option<Hazard<'n>>,
    /// While it looks for a hazard: the markings that were free of it.
    visited: Option<Mutex<Vec<Marking>>>,
}

pub enum Answer {
    /// With markings that have been checked.
    Safe(States),
    /// Safe, by a search whose markings no one process holds.
    Exhausted,
    /// With a run that has been replayed.
    Reached(Run),
    Unknown(Limit),
}

impl<'n> NetSystem<'n> {
    /// None unless the net has exactly one initial marking.
    pub fn new(net: &'n Net) -> Option<NetSystem<'n>> {
        (net.initial.least == net.initial.most).then(|| NetSystem {
            net,
            consumers: Consumers::new(&net.transitions),
            hazard: None,
            visited: None,
        })
    }

    pub fn search(
        mut self,
        hazard: Hazard<'n>,
        options: Options,
        monitor: &dyn Monitor,
    ) -> (Answer, Statistics) {
        self.hazard = Some(hazard);
        self.visited = monitor.peers().is_none().then(Mutex::default);
        let mut checker = Checker::new(&self, options);
        let (outcome, statistics) = (checker.run(monitor), checker.statistics());
        drop(checker);
        let checked = match outcome {
            Outcome::Incomplete(limit) => Err(limit.into()),
            Outcome::Violated(trace) => {
                let run = Run {
                    initial: self.net.initial.least.clone(),
                    steps: trace.labels.into_iter().flatten().collect(),
                };
                run.check(self.net, hazard).map(|()| Answer::Reached(run))
            }
            Outcome::Exhausted if let Some(visited) = self.visited => {
                let mut markings = visited.into_inner().unwrap_or_default();
                markings.sort_unstable();
                markings.dedup();
                let states = States(markings);
                states
                    .check(self.net, hazard, monitor)
                    .map(|()| Answer::Safe(states))
            }
            Outcome::Exhausted => Ok(Answer::Exhausted),
        };
        let answer = checked.unwrap_or_else(|fault: Rejection| Answer::Unknown(fault.into_limit()));
        (answer, statistics)
    }
}

impl TransitionSystem for NetSystem<'_> {
    type Body = Marking;
    /// None for the move that reports a hazard or a limit.
    type Label = Option<Step>;
    type Fault = ();

    fn initial(&self) -> Vec<Component<Marking>> {
        vec![Component::unlinked(self.net.initial.least.clone())]
    }

    fn role(&self, _: &Marking) -> Role {
        Role::of(Activity::Ready { site: 0 })
    }

    fn codec(&self) -> Option<Codec<Marking>> {
        Some(Codec::serde())
    }

    fn moves(&self, actor: Slot, view: &mut View<'_, Self>) -> Moves<Self> {
        let Some((marking, _)) = view.read(actor) else {
            return Vec::new().into();
        };
        let step = |label, effect| Move {
            label,
            effect,
            progress: vec![actor],
        };
        let unsupported =
            |reason: String| vec![step(None, Effect::Unsupported(reason.into()))].into();
        if marking.iter().any(|(_, count)| count > MAX_COUNT) {
            return unsupported(format!("a place can hold over {MAX_COUNT} tokens"));
        }
        let tokens = Tokens::from(marking);
        if let Some(hazard) = self.hazard {
            if hazard.is_met(self.net, &tokens) {
                return vec![step(None, Effect::Fault(()))].into();
            }
            if let Some(Ok(mut visited)) = self.visited.as_ref().map(Mutex::lock) {
                visited.push(marking.clone());
            }
        }
        let mut moves = Vec::new();
        for transition in self.consumers.candidates(marking) {
            let fired = &self.net.transitions[transition];
            if !tokens.enables(fired) {
                continue;
            }
            let visited = fired.for_each_choice(marking, |flows| {
                let next = Component::unlinked(fired.successor(marking, flows));
                let flows = flows.to_vec();
                let label = Some(Step { transition, flows });
                moves.push(step(label, Effect::Write(vec![(actor, next)])));
                if moves.len() > MAX_MOVES {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            });
            if visited.is_break() {
                scoopc_ir::cap_reached(MAX_MOVES, "successors of one marking");
                return unsupported(format!("a marking has over {MAX_MOVES} successors"));
            }
        }
        view.charge((moves.len() * marking.len()) as u64);
        moves.into()
    }
}
