//! Removes the branches that no address can take.

use crate::analysis::PointsTo;
use scoopc_ir::*;
use scoopc_simplify::local::bypass;

/// Returns whether there were any.
pub fn prune(program: &mut Program) -> bool {
    let is_about_addresses = |edge: &Edge| {
        matches!(&edge.action, Action::Assume(Expr::Apply(Op::SameBlock, ..)))
            || matches!(&edge.action, Action::Assume(Expr::Apply(Op::Eq, _, operands)) if operands[1].constant().is_some_and(|it| it.object().is_some()))
    };
    if !program
        .procs
        .values()
        .flat_map(Proc::edges)
        .any(|it| is_about_addresses(it.1))
    {
        return false;
    }
    let points_to = PointsTo::of(program);
    let mut changed = Vec::new();
    for (id, proc) in &mut program.procs {
        for location in proc
            .locations
            .values_mut()
            .filter(|at| at.edges.first().is_some_and(is_about_addresses))
        {
            let Action::Assume(Expr::Apply(op, _, operands)) = &location.edges[0].action else {
                continue;
            };
            let [first, second] = [0, 1].map(|index| points_to.targets(id, &operands[index]));
            let taken = match op {
                Op::SameBlock if first.is_empty() && second.is_empty() => 0,
                Op::Eq if first.iter().all(|it| it.block != second[0].block) => 1,
                _ => continue,
            };
            bypass(location, taken);
            changed.push(id);
        }
    }
    changed.dedup();
    super::clean_all(program, changed.iter().copied());
    !changed.is_empty()
}
