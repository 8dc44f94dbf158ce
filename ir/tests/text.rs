//! The text form: round trips, and input that is wrong.

use fastrand::Rng;
use scoopc_ir::*;

const EVERYTHING: &str = include_str!("everything.ir");

fn read(text: &str) -> Result<Program, Diagnostic> {
    parse("test.ir", text.to_owned(), &mut Sources::new())
}

fn assert_round_trip(program: &Program) {
    let text = program.to_string();
    assert_eq!(read(&text).as_ref(), Ok(program), "{text}");
}

#[test]
fn every_construct_survives_a_round_trip() {
    assert_round_trip(&read(EVERYTHING).unwrap());
}

#[test]
fn windows_line_ends_change_nothing() {
    assert_eq!(read(&EVERYTHING.replace('\n', "\r\n")), read(EVERYTHING));
}

#[test]
fn a_missing_span_is_the_line_itself() {
    let program = read("scoopc-ir 1\nproc0 () {\n\n  skip\n}").unwrap();
    let span = program.procs[program.entry].edges().next().unwrap().1.span;
    assert_eq!(program.files[span.file].name, "test.ir");
    assert_eq!((span.line, span.column), (4, 3));
}

fn random_constant(rng: &mut Rng) -> Expr {
    let int = IntType {
        bits: 8 << rng.u8(..4),
        signed: rng.bool(),
    };
    let special = [0.0, -0.0, f64::INFINITY, f64::NAN, 1e300, 0.1];
    let real = *rng.choice(&[Type::F32, Type::F64]).unwrap();
    match rng.u8(..5) {
        0 => Expr::Const(Type::Int(int), Value::Bits(int.wrap(rng.i64(..)))),
        1 => Expr::Const(real, Value::Bits(rng.i64(..))),
        2 => Expr::Const(real, Value::real(rng.choice(special).unwrap())),
        3 => Expr::Const(real, Value::real(f32::from_bits(rng.u32(..)).into())),
        _ => {
            let top = rng.choice(['\u{7f}', '\u{400}', char::MAX]).unwrap();
            let text: String = (0..rng.u8(..20)).map(|_| rng.char(..=top)).collect();
            Expr::Const(Type::Text, Value::text(&text))
        }
    }
}

#[test]
fn random_constants_survive_a_round_trip() {
    let mut rng = Rng::with_seed(1);
    let mut program = read("scoopc-ir 1\nproc0 () {\nskip\n}").unwrap();
    for _ in 0..5000 {
        let proc = &mut program.procs[program.entry];
        let constant = random_constant(&mut rng);
        let text = Expr::apply(Op::To(Type::Text), constant.ty(proc), [constant]);
        proc.locations[proc.entry].edges[0].action = Action::Output(text);
        assert_round_trip(&program);
    }
}

#[test]
fn a_mutated_text_is_refused_in_place_or_survives_a_round_trip() {
    let mut rng = Rng::with_seed(2);
    let pieces: Vec<&str> = EVERYTHING.split_inclusive([' ', '\n', '(', '"']).collect();
    let mut accepted = 0;
    for _ in 0..5000 {
        let mut mutant = pieces.clone();
        let at = rng.usize(..mutant.len());
        let renumbered = mutant[at].replace(char::is_numeric, &rng.u8(..8).to_string());
        match rng.u8(..8) {
            0 => mutant.truncate(at),
            1 => mutant[at] = "",
            2 | 3 => mutant[at] = pieces[rng.usize(..pieces.len())],
            _ => mutant[at] = &renumbered,
        }
        let text = mutant.concat();
        match read(&text) {
            Ok(program) => {
                assert_round_trip(&program);
                accepted += usize::from(text != EVERYTHING);
            }
            Err(error) => assert!(text.get(error.labels[0].range.clone()).is_some()),
        }
    }
    assert!(accepted > 100, "only {accepted} mutants were programs");
}

/// Each case replaces a piece of `everything.ir`, and gives a part of the message and the start
/// of the text that it points at.
#[rustfmt::skip]
const MISTAKES: &[(&str, &str, &str, &str)] = &[
    ("scoopc-ir 1", "scoopc-ir 2", "only version 1", "2"),
    ("class2 expanded", "class4000000000", "expected `class2`", "class4"),
    ("l9:", "l4000000000:", "too high a label", "l4000"),
    ("l9:", "l7:", "l7 has a line already", "l7:\n"),
    ("255_u8", "256_u8", "within its type's range", "256"),
    ("\"external routine\"", "\"external", "not closed", "\"ext"),
    ("v3 = havoc", "v9 = havoc", "v9 is not declared", "v9"),
    ("v3 = havoc", "v1 = havoc", "of type i32, not u8", "v1 = havoc"),
    ("eq(v2, 0)", "eq(v2, 0_i64)", "of type i64, not i32", "v1 = eq"),
    ("eq(v2, 0)", "eq(v2)", "expected 2 operands", "v1 = eq"),
    ("ne(v0, null)", "lt(v0, null)", "`lt` does not apply to ref", "check1 lt"),
    ("v0.field0", "v0.field7", "field7 is not declared", "v2 = load"),
    ("store global0 = is class0(v0)", "store v0.length = 1", "cannot be stored", "store"),
    ("class1[add(v1, 2)]", "class1", "have a length", "l5:"),
    ("v2 = query", "v2 = command", "a command has no result", "v2 = command"),
    ("call proc1(v0)", "call proc2(v0, \"\")", "has no result", "l3:"),
    ("l4: release", "l4: skip", "with 1 and with 0", "l5:"),
    ("  skip\n", "  release\n", "no reservation to pop", "release\n}"),
    ("keep 1", "keep 2", "keeps more", "check1 ne"),
    ("else -> l7", "else -> l9", "reachable and has no edge", "l9:"),
    ("l9:", "l1: skip", "the exit has an edge", "l1:"),
    ("class2: proc1", "class2: proc2", "differs in signature", "method0"),
    ("class2: proc1", "class0: proc1", "ascending", "method0"),
    ("index 0", "index 1", "is not declared at index 0", "class0"),
    ("from 1 to 6", "from 1 to 256", "exceeds its type", "input1"),
    ("objects (class0: proc1)", "objects (class0: proc2)", "give a `bool`", "probe2"),
    ("entry proc0", "entry proc1", "it has parameters", "entry"),
];

#[test]
fn mistakes_are_named_and_located() {
    for (right, wrong, message, place) in MISTAKES {
        let text = EVERYTHING.replacen(right, wrong, 1);
        let error = read(&text).expect_err(wrong);
        assert!(error.message.contains(message), "{wrong}: {error:?}");
        let from = &text[error.labels[0].range.start..];
        assert!(from.starts_with(place), "{wrong}: {from}");
    }
}

#[test]
fn nesting_is_limited() {
    let text = format!("scoopc-ir 1\nproc0 () {{\nhalt {}", "neg(".repeat(100_000));
    assert!(read(&text).unwrap_err().message.contains("nest at most"));
}

#[test]
fn a_branch_is_a_guard_and_its_negation() {
    let mut program = read("scoopc-ir 1\nproc0 () {\nif true else\n}").unwrap();
    let proc = &mut program.procs[program.entry];
    proc.locations[proc.entry].edges[1].action = Action::Assume(Expr::bool(true));
    let error = verify(&program).unwrap_err();
    assert!(error.message.contains("negation"));
    assert_eq!(error.span.map(|span| span.line), Some(3));
}
