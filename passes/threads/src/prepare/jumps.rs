//! Leads an assignment of a constant past the branch that it decides. The outcome of `trylock`
//! then shows in the graph, and `a && b` needs no variable.

use scoopc_ir::*;
use scoopc_simplify::local::substituted;

/// How many other assignments may lie between the two.
const MAX_BETWEEN: usize = 3;

/// The value of an expression whose variables are all known.
fn constant_of(expr: &Expr, known: &[(Var, Expr)]) -> Option<Value> {
    let value_of = |var| {
        known
            .iter()
            .rfind(|(own, _)| *own == var)
            .map(|(_, value)| value.clone())
    };
    Some(substituted(expr, &value_of)?.eval(&[]))
}

/// The assignments from `loc` on, all of constants, and where the branch after them leads.
fn shortcut(proc: &Proc, mut loc: Loc) -> Option<(Vec<(Var, Expr)>, Loc)> {
    let mut known = Vec::new();
    while known.len() <= MAX_BETWEEN {
        let edges = &proc.locations[loc].edges;
        match &edges.first()?.action {
            Action::Assign(var, value) => known.push((
                *var,
                Expr::Const(value.ty(proc), constant_of(value, &known)?),
            )),
            Action::Assume(guard) if !known.is_empty() => {
                let taken = usize::from(!constant_of(guard, &known)?.is_true());
                return Some((known, edges[taken].target));
            }
            _ => return None,
        }
        loc = edges[0].target;
    }
    None
}

/// Returns whether anything changed.
pub fn thread(proc: &mut Proc) -> bool {
    let mut shortcuts = Vec::new();
    let mut counters = cranelift_entity::EntitySet::new();
    for (loc, edge) in proc.edges() {
        match edge.action {
            Action::Assign(_, Expr::Const(..)) => {
                shortcuts.extend(shortcut(proc, loc).map(|found| (loc, edge.span, found)))
            }
            Action::Assign(var, Expr::Apply(Op::Add | Op::Sub, ..)) => {
                counters.insert(var);
            }
            _ => {}
        }
    }
    let mut has_changed = false;
    for (loc, span, (assignments, mut target)) in shortcuts {
        // Entering a loop past its test would hide that it counts.
        if assignments.iter().any(|&(var, _)| counters.contains(var)) {
            continue;
        }
        for (var, value) in assignments.into_iter().rev() {
            let edges = vec![Edge {
                action: Action::Assign(var, value),
                target,
                span,
            }];
            target = proc.locations.push(Location {
                edges,
                ..Location::default()
            });
        }
        proc.locations[loc].edges = vec![scoopc_simplify::local::skip(target, span)];
        has_changed = true;
    }
    has_changed
}
