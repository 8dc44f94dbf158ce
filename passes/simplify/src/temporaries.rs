//! Removes variables without a name in the source, where they are not needed.

use crate::flow::{skip, substitute};
use cranelift_entity::SecondaryMap;
use scoopc_ir::{Action, Expr, Liveness, Loc, Proc, Var};

/// Keeps fusing from building deep expressions.
const MAX_FUSED_SIZE: usize = 24;

/// Skips the assignments and loads of temporaries that nothing reads.
pub fn remove_dead(proc: &mut Proc, keeps_named: bool) {
    let liveness = Liveness::of(proc);
    for edge in proc.locations.values_mut().flat_map(|at| &mut at.edges) {
        let is_dead = |var| {
            !(liveness.is_live(edge.target, var) || keeps_named && proc.vars[var].name.is_some())
        };
        match &mut edge.action {
            Action::Assign(var, _) | Action::Load(var, _) if is_dead(*var) => {
                edge.action = Action::Skip;
            }
            Action::Call { result, .. } => *result = result.filter(|&var| !is_dead(var)),
            _ => {}
        }
    }
}

/// Joins two consecutive edges where a temporary only carries a value from one to the other.
/// Returns whether there were any.
pub fn fuse(proc: &mut Proc) -> bool {
    // Fusing changes what is live only between the two edges, which the walk has then passed.
    let liveness = Liveness::of(proc);
    let order = proc.reverse_postorder();
    let mut ways_in = SecondaryMap::<Loc, u32>::new();
    ways_in[proc.entry] = 1;
    for next in order.iter().flat_map(|&loc| proc.successors(loc)) {
        ways_in[next] += 1;
    }
    let mut any = false;
    for loc in order {
        if let [edge] = &proc.locations[loc].edges[..]
            && let Some(var) = edge.action.defined()
            && proc.vars[var].name.is_none()
            && ways_in[edge.target] == 1
            && is_only_use(proc, &liveness, edge.target, var)
        {
            any |= fuse_pair(proc, loc, var);
        }
    }
    any
}

fn is_only_use(proc: &Proc, liveness: &Liveness, loc: Loc, var: Var) -> bool {
    let mut uses = 0;
    let first_edge = proc.locations[loc].edges.iter().take(1);
    for operand in first_edge.flat_map(|edge| edge.action.operands()) {
        operand.for_each_var(&mut |used| uses += usize::from(used == var));
    }
    uses == 1
        && proc
            .successors(loc)
            .all(|next| !liveness.is_live(next, var))
}

fn fuse_pair(proc: &mut Proc, first: Loc, temporary: Var) -> bool {
    let edge = &proc.locations[first].edges[0];
    let (second, span) = (edge.target, edge.span);
    let following = &proc.locations[second].edges[0];
    match (&edge.action, &following.action) {
        (Action::Assign(_, value), _) if value.size() <= MAX_FUSED_SIZE => {
            let value = value.clone();
            let mut replacement = |var| {
                if var == temporary {
                    value.clone()
                } else {
                    Expr::Var(var)
                }
            };
            for edge in &mut proc.locations[second].edges {
                substitute(&mut edge.action, &mut replacement);
            }
        }
        (_, &Action::Assign(copy, Expr::Var(_))) => {
            let target = following.target;
            let mut moved = std::mem::take(&mut proc.locations[first]);
            *moved.edges[0]
                .action
                .defined_mut()
                .expect("it assigns the temporary") = copy;
            moved.edges[0].target = target;
            proc.locations[second] = moved;
        }
        _ => return false,
    }
    proc.locations[first].edges = vec![skip(second, span)];
    true
}
