//! Removes the values that no verdict depends on.
//!
//! What synchronizes, fails, reads an input or may not end is essential. It stays, with all
//! that it depends on through variables, memory, calls and branches. The rest goes, and an
//! argument that the callee no longer reads becomes zero, so that it tells no states apart.

pub mod control;
mod index;
mod relevance;

use crate::{flow::bypass, observed::Observed, points_to::PointsTo};
use cranelift_entity::EntitySet;
use relevance::Relevance;
use scoopc_ir::{Action, Expr, Loc, Proc, ProcId, Program};

pub fn slice(
    program: &mut Program,
    points_to: &PointsTo,
    observed: &Observed,
    changed: &mut EntitySet<ProcId>,
) {
    // Passing an expanded object makes another, so any reference could change a probe's count.
    if observed
        .classes
        .iter()
        .any(|class| program.classes[class].expanded)
    {
        return;
    }
    let relevance = Relevance::of(program, points_to, observed);
    for (id, proc) in &mut program.procs {
        for loc in proc.locations.keys() {
            if trim(id, proc, loc, &relevance) {
                changed.insert(id);
            }
        }
    }
}

/// Removes what is irrelevant at a location, and returns whether there was any.
fn trim(id: ProcId, proc: &mut Proc, loc: Loc, relevance: &Relevance) -> bool {
    if proc.locations[loc]
        .edges
        .iter()
        .all(|edge| edge.action == Action::Skip)
    {
        return false;
    }
    if !relevance.stays(id, loc) {
        // Both sides of such a branch lead to one place, with nothing left on the way.
        bypass(&mut proc.locations[loc], 0);
        return true;
    }
    let mut action = std::mem::replace(&mut proc.locations[loc].edges[0].action, Action::Skip);
    let mut trimmed = false;
    if let Action::Call { result, .. } | Action::Havoc(result, _) = &mut action {
        trimmed |= result
            .take_if(|_| !relevance.result_matters(id, loc))
            .is_some();
    }
    if let Action::Call {
        callee, args, kind, ..
    } = &mut action
    {
        for (position, arg) in args.iter_mut().enumerate() {
            let ty = arg.ty(proc);
            if !relevance.argument_matters(*callee, *kind, position, ty) {
                let zero = Expr::zero(ty);
                trimmed |= *arg != zero;
                *arg = zero;
            }
        }
    }
    proc.locations[loc].edges[0].action = action;
    trimmed
}
