//! Simplifies expressions.

use super::facts::{Facts, Known};
use scoopc_ir::{Expr, Op, Proc, Type};

/// Repeated doubling would otherwise build huge texts at compile time.
const MAX_FOLDED_TEXT: usize = 1024;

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
                .or_else(|| by_identity(*op, *ty, &folded))
                .unwrap_or_else(|| evaluated(Expr::Apply(*op, *ty, folded), proc))
        }
    }
}

pub fn truth(condition: &Expr) -> Option<bool> {
    match condition {
        Expr::Const(Type::Bool, value) => Some(value.is_true()),
        _ => None,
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

fn by_identity(op: Op, ty: Type, operands: &[Expr]) -> Option<Expr> {
    let reflexive = !matches!(ty, Type::F32 | Type::F64);
    Some(match (op, operands) {
        (Op::If, [_, yes, no]) if yes == no => yes.clone(),
        (Op::If, [condition, yes, no]) => if truth(condition)? { yes } else { no }.clone(),
        (Op::Not, [Expr::Apply(Op::Not, _, inner)]) => inner[0].clone(),
        (Op::To(target), [same]) if target == ty => same.clone(),
        (Op::Eq | Op::Ne, [a, b]) if reflexive && a == b => Expr::bool(op == Op::Eq),
        (Op::And | Op::Or, [fixed @ Expr::Const(..), other] | [other, fixed]) => {
            let decides = truth(fixed)? == (op == Op::Or);
            if decides { fixed } else { other }.clone()
        }
        _ => return None,
    })
}

fn evaluated(expr: Expr, proc: &Proc) -> Expr {
    if let Expr::Apply(_, _, operands) = &expr
        && operands.iter().all(|e| matches!(e, Expr::Const(..)))
    {
        let value = expr.eval(&[]);
        if value.chars().len() <= MAX_FOLDED_TEXT {
            return Expr::Const(expr.ty(proc), value);
        }
    }
    expr
}
