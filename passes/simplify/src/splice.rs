//! Replaces one call by a copy of its callee.

use crate::flow::{rename, skip};
use cranelift_entity::EntityRef;
use scoopc_ir::*;

/// `inputs` are the callee's variables that are read before they are assigned. `adapt` sees each
/// copied location. New variables and locations come after the caller's own.
pub fn splice(
    caller: &mut Proc,
    site: Loc,
    callee: &Proc,
    inputs: &[Var],
    program: &Program,
    adapt: impl Fn(&mut Location),
) {
    let Some(Edge {
        action: Action::Call { result, args, .. },
        target,
        span,
    }) = std::mem::take(&mut caller.locations[site]).edges.pop()
    else {
        unreachable!("a site is a call");
    };
    let (first_var, first_loc) = (caller.vars.len(), caller.locations.len());
    let new_var = |var: Var| Var::new(first_var + var.index());
    let new_loc = |loc: Loc| Loc::new(first_loc + loc.index());
    caller.vars.extend(callee.vars.values().cloned());
    for mut copy in callee.locations.values().cloned() {
        for edge in &mut copy.edges {
            rename(&mut edge.action, new_var);
            edge.target = new_loc(edge.target);
            if !program.is_users(edge.span) {
                edge.span = span;
            }
        }
        if let Some(handler) = &mut copy.handler {
            handler.target = new_loc(handler.target);
        }
        adapt(&mut copy);
        caller.locations.push(copy);
    }

    let mut leave = skip(target, span);
    if let Some((result, returned)) = result.zip(callee.result) {
        leave.action = Action::Assign(result, Expr::Var(new_var(returned)));
    }
    caller.locations[new_loc(callee.exit)].edges = vec![leave];

    // The site may be in a loop, so locals that are read before they are assigned need zeroing.
    let mut start = new_loc(callee.entry);
    for &var in inputs {
        let value = args.get(var.index()).cloned();
        let value = value.unwrap_or_else(|| Expr::zero(callee.vars[var].ty));
        let edge = Edge {
            action: Action::Assign(new_var(var), value),
            target: start,
            span,
        };
        start = caller.locations.push(Location {
            edges: vec![edge],
            ..Location::default()
        });
    }
    caller.locations[site].edges = vec![skip(start, span)];
}
