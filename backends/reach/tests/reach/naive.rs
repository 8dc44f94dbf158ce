//! The plain search.

use scoopc_ir::net::{Goal, Net, Tokens};
use std::collections::HashSet;

const MAX_MARKINGS: usize = 300;

pub fn is_goal(net: &Net, goal: &Goal, tokens: &Tokens) -> bool {
    match goal {
        Goal::Deadlock => !net.transitions.iter().any(|it| tokens.enables(it)),
        Goal::Condition(condition) => condition.holds(tokens),
    }
}

/// None if the net has too many markings.
pub fn is_reachable(net: &Net, goal: &Goal) -> Option<bool> {
    let mut pending = vec![net.initial.least.clone()];
    let (mut known, mut is_reached) = (HashSet::from([pending[0].clone()]), false);
    while let Some(marking) = pending.pop() {
        let tokens = Tokens::from(&marking);
        is_reached |= is_goal(net, goal, &tokens);
        let enabled = net.transitions.iter().filter(|it| tokens.enables(it));
        let successors = enabled.map(|it| it.successor(&marking, &[]));
        pending.extend(successors.filter(|next| known.insert(next.clone())));
        if known.len() > MAX_MARKINGS {
            return None;
        }
    }
    Some(is_reached)
}
