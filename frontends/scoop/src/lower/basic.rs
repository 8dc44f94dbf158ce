//! The built-in features of Booleans, numbers, characters and texts.

use super::{body::*, cfg::*};
use crate::error::Result;
use crate::model::Ty;
use scoopc_ir::{Expr, Kind, Op, Type, Value};

/// The operator that a feature is, on the target and the arguments as they are.
fn operator(name: &str) -> Option<Op> {
    Some(match name {
        "plus" => Op::Add,
        "minus" => Op::Sub,
        "product" => Op::Mul,
        "opposite" => Op::Neg,
        "bit_and" | "conjuncted" => Op::And,
        "bit_or" | "disjuncted" => Op::Or,
        "bit_xor" | "disjuncted_exclusive" => Op::Xor,
        "bit_not" | "negated" => Op::Not,
        "bit_shift_left" => Op::Shl,
        "bit_shift_right" => Op::Shr,
        "rounded_down" => Op::Floor,
        "square_root" => Op::Sqrt,
        "exponential" => Op::Exp,
        "logarithm" => Op::Log,
        "sine" => Op::Sin,
        "cosine" => Op::Cos,
        "arc_sine" => Op::Asin,
        "arc_cosine" => Op::Acos,
        "arc_tangent" => Op::Atan,
        "count" => Op::Length,
        "code_at" => Op::CharAt,
        "slice" => Op::Slice,
        _ => return None,
    })
}

/// A basic value as `out` writes it.
pub fn as_text(value: Val) -> Expr {
    let from = value.ty.representation();
    match from {
        Type::Bool => choose(value.expr, text("True"), text("False")),
        _ if value.ty.is_character() => Expr::apply(
            Op::FromChar,
            Type::U32,
            [convert(value.expr, from, Type::U32)],
        ),
        Type::F32 | Type::F64 => real_as_text(value.expr, from),
        _ => convert(value.expr, from, Type::Text),
    }
}

/// EiffelStudio's run-time writes it with `%g`, or `%.17g` if it has 64 bits.
fn real_as_text(real: Expr, ty: Type) -> Expr {
    let precision = if ty == Type::F32 { 6 } else { 17 };
    let [letter, width, precision] = [b'g'.into(), 0, precision].map(|it| int(Type::I32, it));
    let mut written = Expr::apply(Op::Format, ty, [real.clone(), letter, width, precision]);
    for (special, name) in [
        (f64::INFINITY, "Infinity"),
        (f64::NEG_INFINITY, "-Infinity"),
    ] {
        let special = Expr::Const(ty, Value::real(special));
        written = choose(
            Expr::apply(Op::Eq, ty, [real.clone(), special]),
            text(name),
            written,
        );
    }
    choose(
        Expr::apply(Op::Ne, ty, [real.clone(), real]),
        text("NaN"),
        written,
    )
}

impl<'a> Body<'_, 'a> {
    pub fn basic_feature(
        &mut self,
        name: &str,
        target: Val<'a>,
        args: Vec<Val<'a>>,
        result: Ty<'a>,
    ) -> Result<Val<'a>> {
        let (ty, to) = (target.ty.representation(), result.representation());
        let (target, args) = self.require_domain(name, target, args, result);
        if let Some(op) = operator(name) {
            let operands = [target].into_iter().chain(args).map(|operand| operand.expr);
            return Ok(Val::new(Expr::Apply(op, ty, operands.collect()), result));
        }
        let expr = match (name, args.into_iter().next()) {
            ("out", _) => return self.new_string(as_text(target), result),
            ("to_text", _) => as_text(target),
            ("is_equal", Some(other)) => self.compare(Op::Eq, ty, target.expr, other.expr),
            ("is_less", Some(other)) => self.compare(Op::Lt, ty, target.expr, other.expr),
            ("is_less_equal", Some(other)) => self.compare(Op::Le, ty, target.expr, other.expr),
            ("is_greater", Some(other)) => self.compare(Op::Lt, ty, other.expr, target.expr),
            ("is_greater_equal", Some(other)) => self.compare(Op::Le, ty, other.expr, target.expr),
            ("is_nan", _) => {
                let value = self.cfg.share(target.expr, ty);
                Expr::apply(Op::Ne, ty, [value.clone(), value])
            }
            ("quotient" | "power", Some(other)) => {
                let op = if name == "power" { Op::Pow } else { Op::Div };
                Expr::apply(
                    op,
                    to,
                    [
                        convert(target.expr, ty, to),
                        convert(other.expr, other.ty.representation(), to),
                    ],
                )
            }
            ("integer_quotient" | "integer_remainder", Some(divisor)) => {
                let divisor = self.cfg.share(divisor.expr, ty);
                if !matches!(&divisor, Expr::Const(_, value) if value.bits() != 0) {
                    let is_defined = Expr::apply(Op::Ne, ty, [divisor.clone(), Expr::zero(ty)]);
                    self.require(
                        is_defined,
                        Kind::Contract,
                        format!("precondition `good_divisor` of {result}.{name}"),
                    );
                }
                Expr::apply(
                    if name == "integer_quotient" {
                        Op::Div
                    } else {
                        Op::Rem
                    },
                    ty,
                    [target.expr, divisor],
                )
            }
            ("min" | "max", Some(other)) => {
                let one = self.cfg.share(target.expr, ty);
                let other = self.cfg.share(other.expr, ty);
                let in_order = self.compare(Op::Le, ty, one.clone(), other.clone());
                if name == "min" {
                    choose(in_order, one, other)
                } else {
                    choose(in_order, other, one)
                }
            }
            ("abs", _) => {
                let value = self.cfg.share(target.expr, ty);
                let is_negative = Expr::apply(Op::Lt, ty, [value.clone(), Expr::zero(ty)]);
                choose(
                    is_negative,
                    Expr::apply(Op::Neg, ty, [value.clone()]),
                    value,
                )
            }
            ("min_value" | "max_value", _) if let Type::Int(range) = ty => int(
                ty,
                if name == "min_value" {
                    range.min()
                } else {
                    range.max()
                } as i64,
            ),
            // Every other built-in feature is a conversion to its result type.
            _ => convert(target.expr, ty, to),
        };
        Ok(Val::new(expr, result))
    }

    /// The preconditions of a shift, and of a conversion between integers that may lose bits.
    fn require_domain(
        &mut self,
        name: &str,
        mut target: Val<'a>,
        mut args: Vec<Val<'a>>,
        result: Ty<'a>,
    ) -> (Val<'a>, Vec<Val<'a>>) {
        let owner = target.ty;
        let (Type::Int(from), Type::Int(to)) = (owner.representation(), result.representation())
        else {
            return (target, args);
        };
        let (operand, low, high) = match args.first_mut() {
            Some(distance) if name.starts_with("bit_shift_") => {
                (distance, 0, i128::from(from.bits) - 1)
            }
            None if name.starts_with("to_") => (&mut target, to.min(), to.max()),
            _ => return (target, args),
        };
        let ty = operand.ty.representation();
        let Type::Int(range) = ty else {
            return (target, args);
        };
        let (least, most) = match &operand.expr {
            Expr::Const(_, value) => (range.widen(value.bits()), range.widen(value.bits())),
            _ => (range.min(), range.max()),
        };
        if least < low || most > high {
            operand.expr = self.cfg.share(operand.expr.clone(), ty);
            let [low, high] =
                [low.max(range.min()), high.min(range.max())].map(|bound| int(ty, bound as i64));
            let bounds = [[low, operand.expr.clone()], [operand.expr.clone(), high]];
            let in_range = Expr::apply(
                Op::And,
                Type::Bool,
                bounds.map(|pair| Expr::apply(Op::Le, ty, pair)),
            );
            self.require(
                in_range,
                Kind::Contract,
                format!("precondition `in_range` of {owner}.{name}"),
            );
        }
        (target, args)
    }
}
