//! From the table of exact markings to the steps of a derivation.

use super::tabulate::{NodeId, Table};
use crate::Derivation;
use scoopc_ir::net::Place;
use scoopc_ir::prs::{Cactus, FrameId, Prs, Rewrite, RuleId};

enum Task {
    /// Take the frame from its start to this marking.
    Reach(NodeId),
    /// Do so with a child that has not moved yet.
    Enter(Place, NodeId),
    Apply(RuleId),
}

pub fn unfold(prs: &Prs, table: &Table, goal: NodeId) -> Option<Derivation> {
    let (mut cactus, mut steps) = (Cactus::new(&prs.initial), Vec::new());
    let mut tasks: Vec<(FrameId, Task)> = vec![(Cactus::ROOT, Task::Reach(goal))];
    while let Some((frame, task)) = tasks.pop() {
        match task {
            Task::Reach(node) => {
                if let Some(arrival) = table.nodes[node].arrival {
                    let last_first = [
                        arrival.rule.map(Task::Apply),
                        arrival.child.map(|(call, end)| Task::Enter(call, end)),
                        Some(Task::Reach(arrival.from)),
                    ];
                    tasks.extend(last_first.into_iter().flatten().map(|task| (frame, task)));
                }
            }
            Task::Enter(call, end) => {
                let term = table.net[call].call.as_ref()?.term;
                tasks.push((cactus.children_like(frame, term).next()?, Task::Reach(end)));
            }
            Task::Apply(rule) => {
                let step = Rewrite { rule, frame };
                cactus.apply(prs, step)?;
                steps.push(step);
            }
        }
    }
    Some(Derivation(steps))
}
