//! Lets a signal's handler, or asynchronous cancellation, interrupt the user's code anywhere.

use scoopc_ir::*;

/// Calls `poll` before each access to memory, and once in each loop. Nobody can tell an interruption
/// elsewhere from one there.
pub fn insert_polls(proc: &mut Proc, poll: ProcId) {
    use MemoryAction::*;
    let mut places = Vec::new();
    for (loc, edge) in proc.edges() {
        if let Action::Memory(
            Read(..) | Write(..) | Update { .. } | CompareSwap { .. } | Copy { .. } | Fill { .. },
        )
        | Action::Call { .. } = edge.action
        {
            places.push(loc);
        }
        // Every cycle has an edge to a location with a lower number.
        if edge.target <= loc && !proc.locations[edge.target].edges.is_empty() {
            places.push(edge.target);
        }
    }
    places.sort_unstable();
    places.dedup();
    for loc in places {
        let moved = std::mem::take(&mut proc.locations[loc]);
        let span = moved.edges[0].span;
        let target = proc.locations.push(moved);
        let action = Action::Call {
            result: None,
            callee: Callee::Direct(poll),
            args: Vec::new(),
            kind: CallKind::Local,
        };
        proc.locations[loc].edges.push(Edge {
            action,
            target,
            span,
        });
    }
}
