//! The evaluator against arithmetic on `i128`, and on examples.

use fastrand::Rng;
use scoopc_ir::*;

fn modulo(int: IntType, exact: i128) -> i128 {
    exact.wrapping_sub(int.min()).rem_euclid(1 << int.bits) + int.min()
}

fn random_type(rng: &mut Rng) -> IntType {
    IntType {
        bits: 8 << rng.u8(..4),
        signed: rng.bool(),
    }
}

fn random_number(rng: &mut Rng, int: IntType) -> i128 {
    let near = rng.choice([0, int.min(), int.max(), rng.clone().i64(..).into()]);
    modulo(int, near.unwrap() + rng.i128(-2..=2))
}

fn constant(int: IntType, number: i128) -> Expr {
    Expr::Const(Type::Int(int), Value::Bits(number as i64))
}

#[test]
fn integer_operators_are_exact_modulo_the_width() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..20_000 {
        let (int, other) = (random_type(&mut rng), random_type(&mut rng));
        let (a, b) = (random_number(&mut rng, int), random_number(&mut rng, int));
        let check = |op, second: Option<Expr>, expected: i128| {
            let operands = [constant(int, a)].into_iter().chain(second).collect();
            let expr = Expr::Apply(op, Type::Int(int), operands);
            assert_eq!(expr.eval(&[]), Value::Bits(expected as i64), "{expr}");
        };
        for (op, exact) in [
            (Op::Add, a + b),
            (Op::Sub, a - b),
            (Op::Mul, a.wrapping_mul(b)),
            (Op::Div, a.checked_div(b).unwrap_or(0)),
            (Op::Rem, a.checked_rem(b).unwrap_or(a)),
            (Op::And, a & b),
            (Op::Or, a | b),
            (Op::Xor, a ^ b),
            (Op::Eq, (a == b).into()),
            (Op::Ne, (a != b).into()),
            (Op::Lt, (a < b).into()),
            (Op::Le, (a <= b).into()),
        ] {
            check(op, Some(constant(int, b)), modulo(int, exact));
        }
        check(Op::Neg, None, modulo(int, -a));
        check(Op::Not, None, modulo(int, !a));
        check(Op::To(Type::Int(other)), None, modulo(other, a));
        let distance = rng.i64(-3..70);
        let shift = if distance < 0 { 70 } else { distance };
        let distance = || Some(Expr::Const(Type::I32, Value::Bits(distance)));
        check(Op::Shl, distance(), modulo(int, a << shift));
        check(Op::Shr, distance(), a >> shift);
    }
}

#[test]
fn other_operators_give_the_documented_values() {
    for (expr, expected) in [
        ("to i8(300.7_f64)", "127"),
        ("to u8(-1.5_f32)", "0"),
        ("18446744073709551615_u64", "18446744073709551615"),
        ("to i32(\" 42 \")", "42"),
        ("to i32(\"4x\")", "0"),
        ("div(1_f32, 3_f32)", "0.33333334"),
        ("eq(sqrt(-1_f64), sqrt(-1_f64))", "0"),
        ("lt(\"ab\", \"b\")", "1"),
        ("slice(\"hello\", 3, 9)", "lo"),
        ("slice(\"hello\", 3, -1)", ""),
        ("char_at(\"a\", -1)", "0"),
        ("select(not(true), \"a\", from_char(98_u32))", "b"),
        ("same_region(null, null)", "0"),
    ] {
        let text = format!("scoopc-ir 1\nproc0 () {{\noutput to text({expr})\n}}");
        let program = parse("test.ir", text, &mut Sources::new()).unwrap();
        let (_, edge) = program.procs[program.entry].edges().next().unwrap();
        let value = edge.action.operands()[0].eval(&[]);
        assert_eq!(value, Value::text(expected), "{expr}");
    }
}
