//! Builds expressions in their simplest form.

use crate::{Expr, Op, Proc, Type, Value};

/// Repeated doubling would otherwise build huge texts at compile time.
const MAX_FOLDED_TEXT: usize = 1024;

impl Expr {
    /// An expression with the value of the operator on operands that are folded already.
    pub fn folded(op: Op, ty: Type, operands: Box<[Expr]>, proc: &Proc) -> Expr {
        if let Some(simpler) = by_identity(op, ty, &operands, proc) {
            return simpler;
        }
        let is_constant = operands.iter().all(|it| it.constant().is_some());
        let expr = Expr::Apply(op, ty, operands);
        match is_constant.then(|| expr.eval(&[])) {
            Some(value) if value.chars().len() <= MAX_FOLDED_TEXT => {
                Expr::Const(expr.ty(proc), value)
            }
            _ => expr,
        }
    }

    /// The value of a Boolean constant.
    pub fn truth(&self) -> Option<bool> {
        match self {
            Expr::Const(Type::Bool, value) => Some(value.is_true()),
            _ => None,
        }
    }
}

/// Does every value of `from` keep its number as a value of `to`?
fn widens(from: Type, to: Type) -> bool {
    match (from, to) {
        (Type::Bool, Type::Int(_)) => true,
        (Type::Int(from), Type::Int(to)) => to.min() <= from.min() && from.max() <= to.max(),
        _ => false,
    }
}

fn by_identity(op: Op, ty: Type, operands: &[Expr], proc: &Proc) -> Option<Expr> {
    use Expr::{Apply, Const};
    let reflexive = !matches!(ty, Type::F32 | Type::F64);
    let fold = |op, ty, operands: &[Expr]| Expr::folded(op, ty, operands.into(), proc);
    Some(match (op, operands) {
        (Op::If, [_, yes, no]) if yes == no => yes.clone(),
        (Op::If, [condition, yes, no]) => if condition.truth()? { yes } else { no }.clone(),
        (Op::Not, [Apply(Op::Not, _, inner)]) => inner[0].clone(),
        (Op::To(target), [same]) if target == ty => same.clone(),
        (Op::To(target @ Type::Int(_)), [Apply(Op::To(_), from, inner)])
            if widens(*from, ty) || ty == Type::Addr =>
        {
            fold(Op::To(target), *from, inner)
        }
        (Op::Eq | Op::Ne | Op::SameBlock, [a, b]) if reflexive && a == b => {
            Expr::bool(op != Op::Ne)
        }
        (
            Op::Eq | Op::Ne,
            [
                Apply(Op::To(_), Type::Bool, inner),
                Const(Type::Int(_), Value::Bits(bit @ (0 | 1))),
            ],
        ) => {
            if (op == Op::Eq) == (*bit == 1) {
                inner[0].clone()
            } else {
                fold(Op::Not, Type::Bool, inner)
            }
        }
        (
            Op::SameBlock,
            [Apply(Op::Offset, _, inner), other] | [other, Apply(Op::Offset, _, inner)],
        ) => fold(op, ty, &[inner[0].clone(), other.clone()]),
        (Op::Offset, [address, Const(_, Value::Bits(0))]) => address.clone(),
        (Op::Offset, [Apply(Op::Offset, _, inner), more @ Const(..)])
            if inner[1].constant().is_some() =>
        {
            let sum = fold(Op::Add, Type::I64, &[inner[1].clone(), more.clone()]);
            fold(op, ty, &[inner[0].clone(), sum])
        }
        (Op::Mul | Op::Div, [same, Const(Type::Int(_), Value::Bits(1))]) => same.clone(),
        (Op::And | Op::Or, [fixed @ Const(..), other] | [other, fixed]) => {
            let decides = fixed.truth()? == (op == Op::Or);
            if decides { fixed } else { other }.clone()
        }
        _ => return None,
    })
}
