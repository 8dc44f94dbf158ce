//! A state space as a [`TransitionSystem`], whose one component is the number of the graph.

use crate::{RuleLabel, StateSpace};
use scoopc_search::{
    Activity, Component, Effect, Monitor, Move, Moves, Role, Slot, TransitionSystem, View,
};
use std::sync::{Mutex, PoisonError};

/// What naming one successor costs, in the search engine's units.
const STEP_WORK: u64 = 200;

pub struct Shared<'s> {
    space: Mutex<&'s mut StateSpace>,
    monitor: &'s dyn Monitor,
}

impl<'s> Shared<'s> {
    pub fn new(space: &'s mut StateSpace, monitor: &'s dyn Monitor) -> Shared<'s> {
        let space = Mutex::new(space);
        Shared { space, monitor }
    }

    pub fn show(&self, state: u32) -> String {
        self.space
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .show(state)
    }
}

impl TransitionSystem for Shared<'_> {
    type Body = u32;
    /// The target, and the rule.
    type Label = (u32, RuleLabel);
    type Fault = ();

    fn initial(&self) -> Vec<Component<u32>> {
        vec![Component::unlinked(0)]
    }

    /// A final state is a deadlock, for those who ask.
    fn role(&self, _: &u32) -> Role {
        Role::of(Activity::Ready { site: 0 })
    }

    fn moves(&self, actor: Slot, view: &mut View<'_, Self>) -> Moves<Self> {
        let step = |label, effect| Move {
            label,
            effect,
            progress: vec![actor],
        };
        let mut space = self.space.lock().unwrap_or_else(PoisonError::into_inner);
        let edges = view
            .read(actor)
            .map(|(&state, _)| space.edges(state, self.monitor));
        let moves: Vec<Move<Self>> = match edges.unwrap_or(Ok(Vec::new())) {
            Ok(edges) => edges
                .into_iter()
                .map(|(to, rule)| {
                    step(
                        (to, rule),
                        Effect::Write(vec![(actor, Component::unlinked(to))]),
                    )
                })
                .collect(),
            Err(limit) => {
                let reason = match limit {
                    scoopc_search::Limit::Unsupported(reason) => reason,
                    _ => "a limit was reached within one state".into(),
                };
                vec![step(Default::default(), Effect::Unsupported(reason))]
            }
        };
        view.charge(STEP_WORK * moves.len() as u64);
        moves.into()
    }
}
