//! Compiled code does what the interpreter does, edge for edge, and both do what `cc`'s code does.

use crate::support::{Scratch, seeds};
use crate::{concurrent, native, sequential};
use fastrand::Rng;
use scoopc::engine::ThreadsInput;
use scoopc::ir::*;
use scoopc::machine::{Console, Ending};
use scoopc_runner::{Executable, Rules, Tier, World};
use scoopc_schedule::{Execution, Scheduler, Snapshot, Strategy};

#[derive(Default)]
struct Transcript(String);

impl Console for Transcript {
    fn write(&mut self, bytes: &[u8]) {
        self.0 += &String::from_utf8_lossy(bytes);
    }
}

fn all_checks() -> Rules {
    Rules {
        kinds: ThreadsInput::KINDS.to_vec(),
        is_sequentially_consistent: false,
        reads_older_writes: false,
    }
}

/// Gives the output and the ending, on which all tiers agree.
fn run_in_all_tiers(program: &Program, seed: u64, context: &str) -> (String, Ending) {
    let rules = all_checks();
    let [interpreted, others @ ..] =
        [Tier::Interpreted, Tier::Compiled, Tier::Adaptive].map(|tier| {
            let (executable, mut transcript) = (
                Executable::new(program, tier).unwrap(),
                Transcript::default(),
            );
            let (ending, trace) = scoopc_runner::run(&executable, &rules, seed, &mut transcript);
            (transcript.0, ending, trace)
        });
    for other in others {
        let line = (interpreted.0.lines().zip(other.0.lines())).find(|(a, b)| a != b);
        assert!(
            other == interpreted,
            "seed {seed}, {line:?}, {:?}, {:?}\n{context}",
            other.1,
            interpreted.1
        );
    }
    (interpreted.0, interpreted.1)
}

fn run_text(text: &str, seed: u64) -> (String, Ending) {
    let input = concurrent::load(text);
    let compiled = input.program().unwrap();
    let as_compiled = run_in_all_tiers(compiled, seed, text);
    let streamlined = run_in_all_tiers(&scoopc_threads::streamline(compiled), seed, text);
    assert_eq!(streamlined.0, as_compiled.0, "{text}");
    streamlined
}

#[test]
fn on_random_sequential_programs() {
    for seed in seeds(3) {
        let (output, ending) = run_text(&sequential::program(seed), 0);
        assert!(ending == Ending::Halted(0) && output.lines().count() > 50);
    }
}

#[test]
fn on_random_threads_under_random_schedules() {
    let mut violations = 0;
    for seed in seeds(60) {
        // A loop that never ends would never end the run.
        let text = concurrent::program(seed)
            .replace("i <= 255", "i < 255")
            .replace("while (!flag) {}", "");
        violations += usize::from(matches!(run_text(&text, seed % 4).1, Ending::Violated(_)));
    }
    assert!(violations > 0);
}

#[test]
fn on_the_benchmarks_at_small_sizes() {
    let sizes = [
        ("heat", 3),
        ("matrix", 30),
        ("queue", 300),
        ("rays", 2),
        ("sort", 3000),
        ("table", 2000),
        ("trees", 1),
        ("words", 9000),
    ];
    for (name, size) in sizes {
        let source = std::fs::read_to_string(format!("examples/c/run/{name}.c")).unwrap();
        let text = format!("#define SIZE {size}\n{source}");
        let expected = native(&Scratch::with(&[("random.c", &text)]));
        assert_eq!(run_text(&text, 0), (expected, Ending::Halted(0)), "{name}");
    }
}

/// Each loop is left in compiled code, and most accesses lie across two granules.
const PHASES: &str = "
#include <stdio.h>
struct __attribute__((packed)) row { char tag; int count; double weight; short rank; } rows[64];
int main(void) {
  long sum = 0;
  for (int i = 0; i < ROUNDS; i++) rows[i % 64].count += i % 7;
  for (int i = 0; i < ROUNDS; i++) rows[i % 64].weight += rows[i % 61].count / 8.0;
  for (int i = 0; i < ROUNDS; i++) rows[i % 64].rank = i % 100, sum += rows[i % 59].rank + rows[i % 64].weight;
  printf(\"%ld\\n\", sum);
}";

#[test]
fn on_packed_records() {
    let text = format!("#define ROUNDS 3000{PHASES}");
    let expected = native(&Scratch::with(&[("random.c", &text)]));
    assert_eq!(run_text(&text, 0), (expected, Ending::Halted(0)));
}

#[test]
fn a_long_run_is_mostly_compiled() {
    let input = concurrent::load(&format!("#define ROUNDS 3000000{PHASES}"));
    let executable = Executable::new(input.program().unwrap(), Tier::Adaptive).unwrap();
    let rules = all_checks();
    let mut world = World::new(&executable, &rules);
    let ending = Scheduler::new(Strategy::PLAIN, 0).finish(&mut world);
    assert_eq!(ending, Ending::Halted(0));
    assert!(world.work() < 4 * world.edges(), "{}", world.work());
}

fn notable(ty: Type, random: &mut Rng) -> Expr {
    const REALS: [f64; 10] = [
        0.0,
        -0.0,
        1.5,
        -2.75,
        0.1,
        300.0,
        -3e9,
        1e19,
        f64::INFINITY,
        -1e300,
    ];
    let bits = match ty {
        Type::Bool => random.bool().into(),
        Type::Int(int) => {
            let near = [
                0,
                0,
                int.min(),
                int.max(),
                int.bits.into(),
                random.i64(..).into(),
            ];
            int.wrap((near[random.usize(..near.len())] + random.i128(-1..2)) as i64)
        }
        _ => ty.loaded(ty.stored(REALS[random.usize(..REALS.len())].to_bits())) as i64,
    };
    Expr::Const(ty, Value::Bits(bits))
}

/// A procedure that takes the actions in turn.
fn straight(types: &[Type], arity: usize, actions: Vec<Action>) -> Proc {
    let mut proc = Proc {
        arity,
        ..Proc::new(String::new())
    };
    proc.vars
        .extend(types.iter().map(|&ty| Variable { name: None, ty }));
    let (span, mut here) = (
        Span {
            file: FileId::from_u32(0),
            line: 1,
            column: 1,
        },
        proc.entry,
    );
    let count = actions.len();
    for (index, action) in actions.into_iter().enumerate() {
        let target = if index + 1 == count {
            proc.exit
        } else {
            proc.locations.push(Location::default())
        };
        proc.locations[here].edges.push(Edge {
            action,
            target,
            span,
        });
        here = target;
    }
    proc
}

#[test]
fn on_each_operator_at_the_edges_of_each_type() {
    use Op::*;
    let integers = [8, 16, 32, 64]
        .into_iter()
        .flat_map(|bits| [true, false].map(|signed| Type::int(bits, signed)));
    let types = Vec::from_iter(integers.chain([Type::Bool, Type::F32, Type::F64]));
    let mut program = Program {
        dialect: Dialect::Threads { address_bytes: 8 },
        ..Program::default()
    };
    program.files.push(File {
        name: String::new(),
        library: false,
    });
    let (mut random, mut calls, var) = (Rng::with_seed(seeds(1).start), Vec::new(), Var::from_u32);
    for &ty in &types {
        let (binary, unary): (&[Op], &[Op]) = match ty {
            Type::Int(_) => (
                &[
                    Add,
                    Sub,
                    Mul,
                    Div,
                    Rem,
                    And,
                    Or,
                    Xor,
                    Shl,
                    Shr,
                    Eq,
                    Ne,
                    Lt,
                    Le,
                    AddOverflows,
                    SubOverflows,
                    MulOverflows,
                ],
                &[Neg, Not],
            ),
            Type::Bool => (&[And, Or, Xor, Eq, Ne], &[Not]),
            _ => (
                &[Add, Sub, Mul, Div, Pow, Eq, Ne, Lt, Le],
                &[Neg, Floor, Sqrt, Exp, Log, Sin, Cos, Asin, Acos, Atan],
            ),
        };
        let unary = unary
            .iter()
            .copied()
            .chain(types.iter().map(|&target| To(target)));
        for (op, arity) in binary
            .iter()
            .map(|&op| (op, 2))
            .chain(unary.map(|op| (op, 1)))
        {
            let second = if matches!(op, Shl | Shr) {
                Type::I32
            } else {
                ty
            };
            let expr = Expr::Apply(
                op,
                ty,
                (0..arity).map(|index| Expr::Var(var(index))).collect(),
            );
            let result = expr.ty(&Proc::new(String::new()));
            let shown = Expr::apply(To(Type::Text), result, [Expr::Var(var(2))]);
            let line = Expr::apply(
                Add,
                Type::Text,
                [
                    shown,
                    Expr::Const(Type::Text, Value::text(&format!(" {op:?} {ty}\n"))),
                ],
            );
            let actions = vec![Action::Assign(var(2), expr), Action::Output(line)];
            let callee = Callee::Direct(program.procs.push(straight(
                &[ty, second, result],
                2,
                actions,
            )));
            for _ in 0..40 {
                let args = vec![notable(ty, &mut random), notable(second, &mut random)];
                calls.push(Action::Call {
                    result: None,
                    callee,
                    args,
                    kind: CallKind::Local,
                });
            }
        }
    }
    let count = calls.len();
    // Its calls are interpreted, so that each operator is compiled without knowing its operands.
    let apart = calls
        .into_iter()
        .flat_map(|call| [Action::Sleep(Expr::zero(Type::I64)), call]);
    program.entry = program.procs.push(straight(&[], 0, apart.collect()));
    verify(&program).unwrap();
    assert_eq!(run_in_all_tiers(&program, 0, "").0.lines().count(), count);
}

#[test]
fn on_128_bit_integers() {
    for seed in seeds(2) {
        let mut random = Rng::with_seed(seed);
        let mut half = || {
            [
                0,
                1,
                u64::MAX,
                1 << 63,
                random.u64(..),
                random.u64(..1 << 20),
            ][random.usize(..6)]
        };
        let values =
            String::from_iter((0..9).map(|_| format!("(wide){}u << 64 | {}u, ", half(), half())));
        let text = format!(
            r#"#include <stdio.h>
typedef unsigned __int128 wide;
wide values[] = {{{values}}};
void show(wide it) {{ printf("%llx %llx\n", (unsigned long long)(it >> 64), (unsigned long long)it); }}
int main(void) {{
  for (int i = 0; i < 9; i++)
    for (int j = 0; j < 9; j++) {{
      wide a = values[i], b = values[j], c = a;
      __int128_t x = a, y = b;
      int n = (b ^ 17 * j) & 127;
      show(a + b), show(a - b), show(a * b), show(a & ~b), show(a | b), show(-a ^ b), show(a << n), show(a >> n), show(x >> n);
      show((a < b) + 2 * (x < y) + 4 * (a >= b) + 8 * (x <= y) + 16 * (a == b) + 32 * !a + 64 * (x > -1));
      show((x >> 65) * (y >> 65) - (x >> 2) + (long)y), show(i & 1 ? x : j), show(c++), show(c -= 3);
      if (b) show(a / b), show(a % b), show((x >> 1) / y), show((x >> 1) % y);
      show((wide)((double)a / 2)), show((__int128)((float)x / 2));
    }}
}}
"#
        );
        assert_eq!(
            run_text(&text, 0).0,
            native(&Scratch::with(&[("random.c", &text)])),
            "{text}"
        );
    }
}
