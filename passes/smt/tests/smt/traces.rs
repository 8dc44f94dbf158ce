//! The assertions of infeasible traces are proofs, and the values of feasible ones are runs.

use fastrand::Rng;
use scoopc_smt::{
    Bounds, Command, Feasibility, Interrupt, Map, Solver, Sort, Symbol, Term, Terms, check_trace,
};

fn command(rng: &mut Rng, terms: &Terms, [x, y, input, array]: [Symbol; 4]) -> Command {
    let operand = |rng: &mut Rng| {
        let index = terms.var([x, y][rng.usize(..2)]);
        let choices = [
            index,
            index,
            terms.var(input),
            Term::ZERO,
            terms.select(terms.var(array), index),
        ];
        terms.offset(choices[rng.usize(..5)], rng.i128(-1..=1))
    };
    let (a, b) = (operand(rng), operand(rng));
    let mut command = Command {
        inputs: vec![input],
        ..Command::default()
    };
    match rng.u8(..7) {
        0 => command.guard.push(terms.lt(a, b)),
        1 => command.guard.push(terms.eq(a, b)),
        2 => command
            .guard
            .extend([terms.ne(a, b), terms.le(b, operand(rng))]),
        3 => command.updates.push((x, a)),
        4 => command.updates.extend([(x, a), (y, b)]),
        5 => command
            .updates
            .push((array, terms.store(terms.var(array), a, b))),
        _ => command.updates.push((y, a)),
    }
    command
}

#[test]
fn a_trace_has_a_run_or_a_proof() {
    let terms = Terms::default();
    let [x, y, input] =
        ["x", "y", "input"].map(|name| terms.declare(name, Sort::Int, Bounds::NONE));
    let array = terms.declare("array", Sort::Array, Bounds::NONE);
    let solver = &mut Solver::new(&terms, &Interrupt::default());
    let mut feasible = 0;
    let mut infeasible = 0;
    let mut proved = 0;
    for (seed, mut rng) in crate::seeds(300) {
        let start = Command {
            updates: vec![
                (x, Term::ZERO),
                (y, terms.int(1)),
                (array, terms.fill(Term::ZERO)),
            ],
            ..Command::default()
        };
        let rest = (0..6).map(|_| command(&mut rng, &terms, [x, y, input, array]));
        let commands = Vec::from_iter([start].into_iter().chain(rest));
        let observed = vec![vec![terms.var(input)]; commands.len()];
        match check_trace(solver, &commands, &observed).unwrap() {
            Feasibility::Feasible(values) => {
                let mut state = Map::default();
                for (command, values) in commands.iter().zip(values) {
                    state.insert(input, terms.int(values[0]));
                    let now = |term| terms.substitute(term, |symbol| state.get(&symbol).copied());
                    assert!(
                        command.guard.iter().all(|&part| now(part) == Term::TRUE),
                        "seed {seed}"
                    );
                    state.extend(Vec::from_iter(
                        command
                            .updates
                            .iter()
                            .map(|&(symbol, value)| (symbol, now(value))),
                    ));
                }
                feasible += 1;
            }
            Feasibility::Infeasible(refutation) => {
                let proofs = [
                    refutation.forward(solver).unwrap(),
                    refutation.backward(solver).unwrap(),
                ];
                for assertions in proofs.iter().flatten() {
                    assert_eq!(
                        (assertions[0], assertions[commands.len()]),
                        (Term::TRUE, Term::FALSE)
                    );
                    for (command, ends) in commands.iter().zip(assertions.windows(2)) {
                        assert!(
                            terms
                                .symbols(ends[1])
                                .iter()
                                .all(|s| [x, y, array].contains(s)),
                            "seed {seed}"
                        );
                        assert_eq!(
                            solver.is_triple(ends[0], command, ends[1]),
                            Ok(true),
                            "seed {seed}"
                        );
                    }
                }
                infeasible += 1;
                proved += usize::from(proofs.iter().any(Option::is_some));
            }
        }
    }
    assert!(
        feasible > 0 && proved * 10 > infeasible * 9,
        "{proved} of {infeasible} have a proof"
    );
}
