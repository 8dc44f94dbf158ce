//! Simplifies expressions.

use super::facts::{Facts, Known};
use scoopc_ir::{Expr, Op, Proc};

/// An expression with the same value wherever the facts hold.
pub fn fold(expr: &Expr, facts: &Facts, proc: &Proc) -> Expr {
    match (expr, facts.known(expr)) {
        (_, Known::Constant(ty, value)) => Expr::Const(ty, value),
        (Expr::Var(var), _) => Expr::Var(facts.original(*var)),
        (Expr::Const(..), _) => expr.clone(),
        (Expr::Apply(op, ty, operands), _) => {
            let folded: Box<[Expr]> = operands.iter().map(|e| fold(e, facts, proc)).collect();
            on_references(*op, operands, facts)
                .map(Expr::bool)
                .unwrap_or_else(|| Expr::folded(*op, *ty, folded, proc))
        }
    }
}

fn on_references(op: Op, operands: &[Expr], facts: &Facts) -> Option<bool> {
    match (op, operands) {
        (Op::Is(class), [object]) => match facts.known(object) {
            Known::Object(known) => Some(known? == class),
            _ => None,
        },
        (Op::Eq | Op::Ne, [a, b]) => match (facts.known(a), facts.known(b)) {
            (Known::Object(_), Known::Constant(..)) | (Known::Constant(..), Known::Object(_)) => {
                Some(op == Op::Ne)
            }
            _ => None,
        },
        _ => None,
    }
}
