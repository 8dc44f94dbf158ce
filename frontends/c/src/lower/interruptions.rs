//! Lets a signal's handler, or asynchronous cancellation, interrupt the user's code anywhere.

use foldhash::HashMap;
use scoopc_ir::*;

/// Calls `poll` before each call and access to memory, and once in each loop. Nobody can tell an interruption
/// elsewhere from one there.
pub fn insert_polls(proc: &mut Proc, poll: ProcId) {
    use MemoryAction::*;
    let mut polls = HashMap::default();
    for loc in proc.locations.keys() {
        for index in 0..proc.locations[loc].edges.len() {
            let target = proc.locations[loc].edges[index].target;
            let Some(next) = proc.locations[target].edges.first() else {
                continue;
            };
            let is_visible = matches!(
                next.action,
                Action::Memory(
                    Read(..)
                        | Write(..)
                        | Update { .. }
                        | CompareSwap { .. }
                        | Copy { .. }
                        | Fill { .. }
                ) | Action::Call { .. }
            );
            // Every cycle has an edge to a location with a lower number.
            if is_visible || target <= loc {
                let span = next.span;
                let call = *polls.entry(target).or_insert_with(|| {
                    let (callee, kind) = (Callee::Direct(poll), CallKind::Local);
                    let action = Action::Call {
                        result: None,
                        callee,
                        args: Vec::new(),
                        kind,
                    };
                    let edges = vec![Edge {
                        action,
                        target,
                        span,
                    }];
                    proc.locations.push(Location {
                        edges,
                        ..Location::default()
                    })
                });
                proc.locations[loc].edges[index].target = call;
            }
        }
    }
}
