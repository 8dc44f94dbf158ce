//! Firing sequences.

use super::{Hazard, Rejection, require};
use scoopc_ir::net::{Flow, Marking, Net, OMEGA, Tokens};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub transition: usize,
    pub flows: Vec<Flow>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub initial: Marking,
    pub steps: Vec<Step>,
}

impl Run {
    /// The marking at its end.
    pub fn replay(&self, net: &Net) -> Result<Tokens, Rejection> {
        let is_initial = self.initial.covers(&net.initial.least)
            && net.initial.most.covers(&self.initial)
            && self.initial.iter().all(|(_, count)| count != OMEGA);
        require(is_initial, || {
            "the run starts from a marking that is not initial".to_owned()
        })?;
        let mut tokens = Tokens::from(&self.initial);
        for (index, step) in self.steps.iter().enumerate() {
            let transition = net.transitions.get(step.transition);
            let fired = transition
                .ok_or("there is no such transition")
                .and_then(|transition| tokens.fire(transition, &step.flows));
            fired.map_err(|cause| Rejection::Wrong(format!("at step {}, {cause}", index + 1)))?;
        }
        Ok(tokens)
    }

    /// Checks that it can be fired, and ends in the hazard.
    pub fn check(&self, net: &Net, hazard: Hazard) -> Result<(), Rejection> {
        let end = self.replay(net)?;
        require(hazard.is_met(net, &end), || {
            format!("the run does not end in {hazard}")
        })
    }
}
