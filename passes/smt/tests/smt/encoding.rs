//! The evaluator and the encoding agree on random expressions.

use fastrand::Rng;
use scoopc_ir::{Expr, Op, Type, Value, Var};
use scoopc_smt::{Encoder, Interrupt, Signed, Solver, Term, Terms, Undecided};

const TYPES: [Type; 10] = [
    Type::Bool,
    Type::Addr,
    Type::int(8, true),
    Type::int(8, false),
    Type::int(16, true),
    Type::int(16, false),
    Type::I32,
    Type::U32,
    Type::I64,
    Type::int(64, false),
];

fn value(rng: &mut Rng, ty: Type) -> Value {
    match ty {
        Type::Int(int) => {
            let near = [
                0,
                0,
                int.min(),
                int.max(),
                1 << rng.u8(..int.bits),
                rng.i64(..).into(),
            ];
            Value::Bits(int.wrap((near[rng.usize(..near.len())] + rng.i128(-2..=2)) as i64))
        }
        Type::Addr if rng.bool() => Value::Bits(rng.i64(-3..4)),
        Type::Addr => Value::Address {
            object: rng.u32(..2),
            offset: rng.i64(-3..4),
        },
        _ => Value::bool(rng.bool()),
    }
}

/// There are two variables of each type.
fn expr(rng: &mut Rng, ty: Type, depth: u32) -> Expr {
    use Op::*;
    if depth == 0 || rng.u8(..8) == 0 {
        let position = TYPES.iter().position(|&other| other == ty).unwrap();
        return match rng.u32(..3) {
            2 => Expr::Const(ty, value(rng, ty)),
            copy => Expr::Var(Var::from_u32(2 * position as u32 + copy)),
        };
    }
    let (int, any) = (TYPES[rng.usize(2..10)], TYPES[rng.usize(..10)]);
    let ops: Vec<(Op, Vec<Type>)> = match ty {
        Type::Bool => Vec::from_iter(
            ([And, Or, Xor].map(|op| (op, vec![ty; 2])).into_iter())
                .chain([Eq, Ne].map(|op| (op, vec![any; 2])))
                .chain(
                    [Lt, Le, AddOverflows, SubOverflows, MulOverflows].map(|op| (op, vec![int; 2])),
                )
                .chain([Lt, Le, SameBlock].map(|op| (op, vec![Type::Addr; 2])))
                .chain([(Not, vec![ty]), (To(ty), vec![int])]),
        ),
        Type::Addr => vec![
            (Offset, vec![ty, Type::int(16, true)]),
            (To(ty), vec![Type::I32]),
        ],
        _ => Vec::from_iter(
            ([Add, Sub, Mul, Div, Rem, And, Or, Xor]
                .map(|op| (op, vec![ty; 2]))
                .into_iter())
            .chain([Shl, Shr].map(|op| (op, vec![ty, Type::I32])))
            .chain([
                (Neg, vec![ty]),
                (Not, vec![ty]),
                (To(ty), vec![any]),
                (To(ty), vec![any]),
            ]),
        ),
    };
    let choice = rng.usize(..=ops.len());
    let (op, types) = ops
        .get(choice)
        .cloned()
        .unwrap_or((If, vec![Type::Bool, ty, ty]));
    let mut operands = Vec::from_iter(types.iter().map(|&ty| expr(rng, ty, depth - 1)));
    match op {
        Offset => operands[1] = Expr::apply(To(Type::I64), types[1], [operands[1].clone()]),
        Shl | Shr if rng.bool() => {
            operands[1] = Expr::Const(Type::I32, Value::Bits(rng.i64(-1..66)))
        }
        _ => {}
    }
    Expr::Apply(op, types[0], operands.into())
}

/// Whether the evaluator wraps a signed result anywhere.
fn overflows(expr: &Expr, vars: &[Value]) -> bool {
    let Expr::Apply(op, ty, operands) = expr else {
        return false;
    };
    let is_outside = |exact: fn(i128, i128) -> i128| match ty {
        Type::Int(int) if int.signed => {
            let [a, b] = [0, operands.len() - 1].map(|n| operands[n].eval_bits(vars).into());
            !(int.min()..=int.max()).contains(&exact(a, b))
        }
        _ => false,
    };
    operands.iter().any(|operand| overflows(operand, vars))
        || match op {
            Op::Add => is_outside(|a, b| a + b),
            Op::Sub => is_outside(|a, b| a - b),
            Op::Mul => is_outside(|a, b| a * b),
            Op::Neg => is_outside(|a, _| -a),
            Op::Div => is_outside(|a, b| a.checked_div(b).unwrap_or(0)),
            _ => false,
        }
}

#[test]
fn terms_have_the_values_that_expressions_evaluate_to() {
    let terms = Terms::default();
    let mut decided = 0;
    let mut total = 0;
    let mut solver = Solver::new(&terms, &Interrupt::default());
    solver.set_effort(50_000);
    for (seed, mut rng) in crate::seeds(1500) {
        let types = Vec::from_iter(TYPES.iter().flat_map(|&ty| [ty; 2]));
        let values = Vec::from_iter(types.iter().map(|&ty| value(&mut rng, ty)));
        let (ty, depth) = (TYPES[rng.usize(..10)], rng.u32(1..4));
        let expr = expr(&mut rng, ty, depth);
        let is_unbounded = rng.bool() && !overflows(&expr, &values);
        let signed = if is_unbounded {
            Signed::Unbounded
        } else {
            Signed::Wraps
        };
        let symbols = Vec::from_iter(
            types
                .iter()
                .map(|&ty| terms.declare("v", ty.into(), signed.bounds(ty))),
        );
        let mut encoder = Encoder::new(&terms, signed);
        let term = encoder.encode_over(&expr, |var| terms.var(symbols[var.as_u32() as usize]));
        let expected = encoder.constant(ty, &expr.eval(&values));
        assert!(
            encoder.inputs.is_empty(),
            "seed {seed}: the encoding is inexact"
        );

        let value = |symbol| {
            symbols
                .iter()
                .position(|&s| s == symbol)
                .map(|n| encoder.constant(types[n], &values[n]))
        };
        let folded = terms.substitute(term, value);
        let used = terms.symbols(term).to_vec().into_iter();
        let state =
            terms.and(used.map(|symbol| terms.eq(terms.var(symbol), value(symbol).unwrap())));
        assert_eq!(
            solver.entails(Term::TRUE, terms.eq(folded, expected)),
            Ok(true),
            "seed {seed}: {expr:?}"
        );
        total += 1;
        match solver.entails(state, terms.eq(term, expected)) {
            Err(Undecided::TooHard) => {}
            answer => {
                assert_eq!(answer, Ok(true), "seed {seed}: {expr:?}");
                decided += 1;
            }
        }
    }
    assert!(
        decided * 10 > total * 9,
        "Z3 decided only {decided} of {total}"
    );
}

#[test]
fn an_operation_on_reals_has_any_result() {
    let terms = Terms::default();
    let one = Expr::Const(Type::F64, Value::real(1.0));
    let mut encoder = Encoder::new(&terms, Signed::Wraps);
    let term = encoder.encode_over(
        &Expr::apply(Op::Eq, Type::F64, [one.clone(), one]),
        |_| unreachable!(),
    );
    assert_eq!(terms.as_symbol(term), encoder.inputs.first().copied());
    assert_eq!(term.as_bool(), None);
}
