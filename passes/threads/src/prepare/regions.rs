//! Removes the atomic regions that exclude no interleaving.

use scoopc_ir::*;

/// Removes the regions that only start a thread and store its name where no other thread looks.
pub fn remove_around_spawns(proc: &mut Proc, is_private: impl Fn(Loc) -> bool) {
    let predecessors = proc.predecessors();
    let end_of = |mut loc: Loc| {
        let mut spawns = 0;
        loop {
            let ([edge], [_]) = (&proc.locations[loc].edges[..], &predecessors[loc][..]) else {
                return None;
            };
            match edge.action {
                Action::Thread(ThreadAction::End) => return (spawns == 1).then_some(loc),
                Action::Thread(ThreadAction::Spawn { .. }) => spawns += 1,
                Action::Memory(MemoryAction::Write(..)) if is_private(loc) => {}
                Action::Assign(..) | Action::Skip => {}
                _ => return None,
            }
            loc = edge.target;
        }
    };
    let mut removed = Vec::new();
    for (loc, edge) in proc.edges() {
        if edge.action == Action::Thread(ThreadAction::Begin)
            && let Some(end) = end_of(edge.target)
        {
            removed.extend([loc, end]);
        }
    }
    for loc in removed {
        proc.locations[loc].edges[0].action = Action::Skip;
    }
}

/// Returns whether there were any.
pub fn remove_empty(proc: &mut Proc) -> bool {
    let mut empty = Vec::new();
    for (loc, edge) in proc.edges() {
        if edge.action == Action::Thread(ThreadAction::Begin)
            && let Some(next) = proc.locations[edge.target].edges.first()
            && next.action == Action::Thread(ThreadAction::End)
        {
            empty.push((loc, next.target));
        }
    }
    for &(loc, after) in &empty {
        let edge = &mut proc.locations[loc].edges[0];
        edge.action = Action::Skip;
        edge.target = after;
    }
    !empty.is_empty()
}
