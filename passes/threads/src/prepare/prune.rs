//! Removes the branches that no address can take.

use crate::analysis::PointsTo;
use scoopc_ir::*;
use scoopc_simplify::local::bypass;

/// The operator and the operands, if the action branches on the block of an address.
fn test_of_block(action: &Action) -> Option<(Op, &[Expr])> {
    let Action::Assume(Expr::Apply(op, _, operands)) = action else {
        return None;
    };
    let is_test = match op {
        Op::SameBlock => true,
        Op::Eq => operands[1].constant().and_then(Value::object).is_some(),
        _ => false,
    };
    is_test.then_some((*op, operands))
}

/// Returns whether there were any.
pub fn prune(program: &mut Program) -> bool {
    let points_to = std::cell::LazyCell::new(|| PointsTo::of(program));
    let (mut decided, mut known) = (Vec::new(), foldhash::HashMap::default());
    for (site, action) in program.actions() {
        let Some((op, operands)) = test_of_block(action) else {
            continue;
        };
        // A dispatcher tests one address against every function.
        let left = &*known
            .entry((site.proc, &operands[0]))
            .or_insert_with(|| points_to.targets(site.proc, &operands[0]));
        let right = points_to.targets(site.proc, &operands[1]);
        match op {
            Op::SameBlock if left.is_empty() && right.is_empty() => decided.push((site, 0)),
            Op::Eq if !left.may_be_in(right[0].block) => decided.push((site, 1)),
            _ => {}
        }
    }
    drop(points_to);
    let mut changed = std::collections::BTreeSet::new();
    for &(site, edge) in &decided {
        bypass(&mut program.procs[site.proc].locations[site.loc], edge);
        changed.insert(site.proc);
    }
    super::clean_all(program, changed);
    !decided.is_empty()
}
