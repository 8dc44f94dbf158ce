//! What each operator means.

use crate::{Expr, IntType, Op, Type, Value};
use cranelift_entity::EntityRef;
use std::sync::Arc;

const ONE_BIT: IntType = IntType {
    bits: 1,
    signed: false,
};

impl Expr {
    /// The value of a well-typed expression; `vars` is indexed by variable.
    #[inline]
    pub fn eval(&self, vars: &[Value]) -> Value {
        match self {
            Expr::Const(_, value) => value.clone(),
            Expr::Var(var) => vars[var.index()].clone(),
            Expr::Apply(op, ty, operands) => apply(*op, *ty, operands, vars),
        }
    }

    /// [`Expr::eval`] for Booleans and numbers, without building a [`Value`] for the leaves.
    #[inline]
    pub fn eval_bits(&self, vars: &[Value]) -> i64 {
        match self {
            Expr::Const(_, value) => value.bits(),
            Expr::Var(var) => vars[var.index()].bits(),
            Expr::Apply(op, ty, operands) => apply(*op, *ty, operands, vars).bits(),
        }
    }
}

impl Op {
    /// The operator on the bits of Booleans and numbers, unless it gives a text or has three
    /// operands. `ty` is the type of the first.
    #[inline]
    pub fn on_bits(self, ty: Type, a: u64, b: u64) -> u64 {
        let (a, b) = (a as i64, b as i64);
        (match (self, ty) {
            (Op::To(Type::Int(int)), Type::Bool | Type::Int(_)) => int.wrap(a),
            (Op::To(target), _) => convert(&Value::Bits(a), ty, target).bits(),
            (_, Type::Int(int)) => on_integers(self, int, a, b),
            (_, Type::Bool) => on_integers(self, ONE_BIT, a, b),
            _ => on_reals(self, ty, f64::from_bits(a as u64), f64::from_bits(b as u64)).bits(),
        }) as u64
    }
}

fn apply(op: Op, ty: Type, operands: &[Expr], vars: &[Value]) -> Value {
    let bits = |index: usize| operands.get(index).map_or(0, |e| e.eval_bits(vars));
    let value = |index: usize| operands.get(index).map_or(Value::Null, |e| e.eval(vars));
    match (op, ty) {
        (Op::If, _) => value(if bits(0) != 0 { 1 } else { 2 }),
        (Op::To(target), _) => convert(&value(0), ty, target),
        (Op::Format, _) => Value::text(&crate::format::format(
            &value(0),
            ty,
            bits(1),
            bits(2),
            bits(3),
        )),
        (Op::FromChar, _) => {
            let character = char::from_u32(bits(0) as u32).unwrap_or(char::REPLACEMENT_CHARACTER);
            Value::Text(Arc::new(vec![character]))
        }
        (_, Type::Bool | Type::Int(_) | Type::F32 | Type::F64) => {
            Value::Bits(op.on_bits(ty, bits(0) as u64, bits(1) as u64) as i64)
        }
        (_, Type::Text) => on_texts(op, value(0).chars(), &value(1), bits(2)),
        (_, Type::Addr) => on_addresses(op, &value(0), &value(1)),
        (_, Type::Ref) => {
            let (a, b) = (value(0).pointer(), value(1).pointer());
            Value::bool(match op {
                Op::Eq => a == b,
                Op::Ne => a != b,
                Op::Is(class) => a.is_some_and(|a| a.class == class),
                Op::SameRegion => a.zip(b).is_some_and(|(a, b)| a.region == b.region),
                _ => ill_typed(op),
            })
        }
    }
}

#[inline]
fn on_integers(op: Op, int: IntType, a: i64, b: i64) -> i64 {
    let shifts_all_out = !(0..i64::from(int.bits)).contains(&b);
    let overflows = |exact: fn(i128, i128) -> Option<i128>| {
        let result = exact(int.widen(a), int.widen(b));
        i64::from(result.is_none_or(|result| result < int.min() || result > int.max()))
    };
    int.wrap(match op {
        Op::Eq => return (a == b).into(),
        Op::Ne => return (a != b).into(),
        Op::Lt => return (int.widen(a) < int.widen(b)).into(),
        Op::Le => return (int.widen(a) <= int.widen(b)).into(),
        Op::AddOverflows => return overflows(i128::checked_add),
        Op::SubOverflows => return overflows(i128::checked_sub),
        Op::MulOverflows => return overflows(i128::checked_mul),
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::Div if b == 0 => 0,
        Op::Div if int.signed => a.wrapping_div(b),
        Op::Div => (a as u64 / b as u64) as i64,
        Op::Rem if b == 0 => a,
        Op::Rem if int.signed => a.wrapping_rem(b),
        Op::Rem => (a as u64 % b as u64) as i64,
        Op::Neg => a.wrapping_neg(),
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Not => !a,
        Op::Shr if int.signed => a >> if shifts_all_out { 63 } else { b },
        Op::Shl | Op::Shr if shifts_all_out => 0,
        Op::Shl => a << b,
        Op::Shr => (a as u64 >> b) as i64,
        _ => ill_typed(op),
    })
}

fn on_addresses(op: Op, a: &Value, b: &Value) -> Value {
    Value::bool(match op {
        Op::Offset => {
            let offset = a.bits().wrapping_add(b.bits());
            let in_block = |object| Value::Address { object, offset };
            return a.object().map_or(Value::Bits(offset), in_block);
        }
        Op::Eq => a == b,
        Op::Ne => a != b,
        Op::Lt => a.bits() < b.bits(),
        Op::Le => a.bits() <= b.bits(),
        Op::SameBlock => a.object() == b.object(),
        _ => ill_typed(op),
    })
}

fn on_reals(op: Op, ty: Type, a: f64, b: f64) -> Value {
    let exact = match op {
        Op::Eq => return Value::bool(a == b),
        Op::Ne => return Value::bool(a != b),
        Op::Lt => return Value::bool(a < b),
        Op::Le => return Value::bool(a <= b),
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div => a / b,
        Op::Neg => -a,
        Op::Pow => a.powf(b),
        Op::Floor => a.floor(),
        Op::Sqrt => a.sqrt(),
        Op::Exp => a.exp(),
        Op::Log => a.ln(),
        Op::Sin => a.sin(),
        Op::Cos => a.cos(),
        Op::Asin => a.asin(),
        Op::Acos => a.acos(),
        Op::Atan => a.atan(),
        _ => ill_typed(op),
    };
    rounded(exact, ty)
}

fn rounded(number: f64, ty: Type) -> Value {
    Value::real(if ty == Type::F32 {
        f64::from(number as f32)
    } else {
        number
    })
}

fn on_texts(op: Op, text: &[char], second: &Value, third: i64) -> Value {
    let clamp = |index: i64| index.clamp(0, text.len() as i64) as usize;
    match op {
        Op::Add => Value::Text(Arc::new([text, second.chars()].concat())),
        Op::Eq => Value::bool(text == second.chars()),
        Op::Ne => Value::bool(text != second.chars()),
        Op::Lt => Value::bool(text < second.chars()),
        Op::Le => Value::bool(text <= second.chars()),
        Op::Length => Value::Bits(text.len() as i64),
        Op::CharAt => {
            let found = usize::try_from(second.bits())
                .ok()
                .and_then(|index| text.get(index));
            Value::Bits(found.map_or(0, |&character| character as i64))
        }
        Op::Slice => {
            let part = text
                .get(clamp(second.bits())..clamp(third))
                .unwrap_or_default();
            Value::Text(Arc::new(part.to_vec()))
        }
        _ => ill_typed(op),
    }
}

fn convert(value: &Value, from: Type, to: Type) -> Value {
    let trimmed = || value.chars().iter().collect::<String>().trim().to_owned();
    match (from, to) {
        _ if from == to => value.clone(),
        (Type::Ref, _) | (_, Type::Ref) => ill_typed(Op::To(to)),
        (_, Type::Addr) => Value::Bits(value.bits()),
        (Type::Addr, _) => convert(&Value::Bits(value.bits()), Type::I64, to),
        (Type::Bool, _) => convert(value, Type::U32, to),
        (_, Type::Bool) => Value::bool(convert(value, from, Type::F64).as_real() != 0.0),
        (Type::Int(_), Type::Int(int)) => Value::Bits(int.wrap(value.bits())),
        (Type::Int(int), Type::Text) => Value::text(&int.widen(value.bits()).to_string()),
        (Type::Int(int), Type::F32) => Value::real((int.widen(value.bits()) as f32).into()),
        (Type::Int(int), _) => Value::real(int.widen(value.bits()) as f64),
        (Type::Text, Type::Int(int)) => {
            Value::Bits(int.wrap(trimmed().parse::<i128>().unwrap_or(0) as i64))
        }
        (Type::Text, _) => rounded(trimmed().parse().unwrap_or(0.0), to),
        (_, Type::Int(int)) => {
            Value::Bits((value.as_real() as i128).clamp(int.min(), int.max()) as i64)
        }
        (Type::F32, Type::Text) => Value::text(&(value.as_real() as f32).to_string()),
        (_, Type::Text) => Value::text(&value.as_real().to_string()),
        _ => rounded(value.as_real(), to),
    }
}

#[cold]
fn ill_typed(op: Op) -> ! {
    unreachable!("the verifier refuses {op:?} on this type")
}
