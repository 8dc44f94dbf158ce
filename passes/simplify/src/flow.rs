//! Small tools for control-flow graphs.

use scoopc_ir::{Action, Edge, Expr, Loc, Location, Span, Var};

pub fn skip(target: Loc, span: Span) -> Edge {
    Edge {
        action: Action::Skip,
        target,
        span,
    }
}

/// Makes the location do nothing but go where one of its edges went.
pub fn bypass(location: &mut Location, edge: usize) {
    location.edges.swap(0, edge);
    location.edges.truncate(1);
    location.edges[0].action = Action::Skip;
}

/// Replaces each variable that the action reads.
pub fn substitute(action: &mut Action, replacement: &mut impl FnMut(Var) -> Expr) {
    fn within(expr: &mut Expr, replacement: &mut impl FnMut(Var) -> Expr) {
        match expr {
            Expr::Const(..) => {}
            Expr::Var(var) => *expr = replacement(*var),
            Expr::Apply(_, _, operands) => operands.iter_mut().for_each(|e| within(e, replacement)),
        }
    }
    for operand in action.operands_mut() {
        within(operand, replacement);
    }
}

/// The expression with its variables replaced. None if one has no replacement.
pub fn substituted(expr: &Expr, replacement: &impl Fn(Var) -> Option<Expr>) -> Option<Expr> {
    match expr {
        Expr::Const(..) => Some(expr.clone()),
        Expr::Var(var) => replacement(*var),
        Expr::Apply(op, ty, operands) => {
            let operands = operands.iter().map(|it| substituted(it, replacement));
            Some(Expr::Apply(*op, *ty, operands.collect::<Option<_>>()?))
        }
    }
}

/// Renames each variable that the action reads or assigns.
pub fn rename(action: &mut Action, mut new_name: impl FnMut(Var) -> Var) {
    substitute(action, &mut |var| Expr::Var(new_name(var)));
    if let Some(var) = action.defined_mut() {
        *var = new_name(*var);
    }
}
