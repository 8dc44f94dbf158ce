//! The reachable markings of a bounded net, as a proof.

use super::{Rejection, require};
use crate::work_counter::WorkCounter;
use foldhash::HashSet;
use scoopc_ir::net::{Condition, Marking, Net, OMEGA, Tokens};
use scoopc_search::Monitor;
use std::fmt;
use std::ops::ControlFlow;

/// The markings that a net must not reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard<'c> {
    /// One of the net's own.
    Target,
    Condition(&'c Condition),
    /// No transition is enabled.
    Deadlock,
}

impl Hazard<'_> {
    pub fn is_met(self, net: &Net, tokens: &Tokens) -> bool {
        match self {
            Hazard::Target => net.targets.iter().any(|target| tokens.meets(target)),
            Hazard::Condition(condition) => condition.holds(tokens),
            Hazard::Deadlock => !net.transitions.iter().any(|t| tokens.enables(t)),
        }
    }
}

impl fmt::Display for Hazard<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Hazard::Target | Hazard::Condition(_) => "a target",
            Hazard::Deadlock => "a deadlock",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct States(pub Vec<Marking>);

impl States {
    /// Checks that they include the initial marking and all their successors, and no hazard.
    pub fn check(&self, net: &Net, hazard: Hazard, monitor: &dyn Monitor) -> Result<(), Rejection> {
        let (known, mut work_counter): (HashSet<_>, _) =
            (self.0.iter().collect(), WorkCounter::new(monitor));
        let start = &net.initial.least;
        require(*start == net.initial.most && known.contains(start), || {
            "it lacks an initial marking".to_owned()
        })?;
        for marking in &self.0 {
            let (tokens, shown) = (Tokens::from(marking), || net.places.show(marking));
            let is_finite = marking.iter().all(|(_, count)| count != OMEGA);
            require(is_finite && !hazard.is_met(net, &tokens), || {
                format!("it allows {hazard}: {}", shown())
            })?;
            for transition in net.transitions.iter().filter(|t| tokens.enables(t)) {
                let visited = transition.for_each_choice(marking, |flows| {
                    if known.contains(&transition.successor(marking, flows)) {
                        ControlFlow::Continue(())
                    } else {
                        ControlFlow::Break(())
                    }
                });
                require(visited.is_continue(), || {
                    format!("it lacks a successor of {}", shown())
                })?;
            }
            work_counter.spend(50 + 5 * net.transitions.len() as u64)?;
        }
        Ok(())
    }
}
