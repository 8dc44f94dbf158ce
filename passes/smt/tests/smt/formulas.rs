//! The simplifier, the text form, projection and the solver's services, against plain evaluation.

use fastrand::Rng;
use scoopc_smt::{Bounds, Interrupt, Solver, Sort, Symbol, Term, Terms, Undecided};
use std::time::{Duration, Instant};

const RANGE: std::ops::RangeInclusive<i128> = -2..=3;

/// A function of three integers, as text and as a table of its values.
#[derive(Clone)]
struct Function(String, Vec<i128>);

fn points() -> impl Iterator<Item = [i128; 3]> {
    RANGE.flat_map(|x| RANGE.flat_map(move |y| RANGE.map(move |z| [x, y, z])))
}

fn function(rng: &mut Rng, is_formula: bool, depth: u32) -> Function {
    type Meaning = fn(i128, i128) -> i128;
    const NUMBERS: [(&str, Meaning); 9] = [
        ("(A + B)", |a, b| a + b),
        ("(A - B)", |a, b| a - b),
        ("(2 * A - B)", |a, b| 2 * a - b),
        ("(A / 2 + B % 3)", |a, b| a / 2 + b % 3),
        ("(div(A, 3) - mod(B, 2))", |a, b| {
            a.div_euclid(3) - b.rem_euclid(2)
        }),
        ("max(A, B)", i128::max),
        ("min(A, B)", i128::min),
        ("(A ? B : 1)", |a, b| if a != 0 { b } else { 1 }),
        ("store(fill(1), A, 7)[B]", |a, b| if a == b { 7 } else { 1 }),
    ];
    const FORMULAS: [(&str, Meaning); 7] = [
        ("(A < B)", |a, b| (a < b).into()),
        ("(A >= B)", |a, b| (a >= b).into()),
        ("(A == B)", |a, b| (a == b).into()),
        ("(A != B)", |a, b| (a != b).into()),
        ("(A && B)", |a, b| (a != 0 && b != 0).into()),
        ("(!A || B)", |a, b| (a == 0 || b != 0).into()),
        ("(!A == !B)", |a, b| ((a == 0) == (b == 0)).into()),
    ];
    if !is_formula && (depth == 0 || rng.bool()) {
        let (axis, constant) = (rng.usize(..4), rng.i128(-3..4));
        let name = ["x", "y'", "`a b`"]
            .get(axis)
            .map_or(format!("({constant})"), |name| name.to_string());
        return Function(
            name,
            points()
                .map(|p| p.get(axis).copied().unwrap_or(constant))
                .collect(),
        );
    }
    let choice = rng.usize(
        ..if !is_formula {
            9
        } else if depth < 2 {
            4
        } else {
            7
        },
    );
    let (pattern, meaning) = if is_formula {
        FORMULAS[choice]
    } else {
        NUMBERS[choice]
    };
    let [a, b] =
        [(); 2].map(|()| function(rng, is_formula && choice >= 4, depth.saturating_sub(1)));
    let values = a.1.iter().zip(&b.1).map(|(&a, &b)| meaning(a, b));
    Function(
        pattern.replace('A', &a.0).replace('B', &b.0),
        values.collect(),
    )
}

fn arena() -> (Terms, [Symbol; 3]) {
    let terms = Terms::default();
    let bounds = Bounds::between(*RANGE.start(), *RANGE.end());
    let [x, y, z] = ["x", "y", "a b"].map(|name| terms.declare(name, Sort::Int, bounds));
    let symbols = [x, terms.copy(y, 1), z];
    (terms, symbols)
}

fn table(terms: &Terms, symbols: [Symbol; 3], formula: Term) -> Vec<i128> {
    let at = |point: [i128; 3]| {
        let value = |symbol| {
            symbols
                .iter()
                .position(|&s| s == symbol)
                .map(|axis| terms.int(point[axis]))
        };
        i128::from(terms.substitute(formula, value).as_bool().unwrap())
    };
    points().map(at).collect()
}

#[test]
fn simplifying_printing_and_projecting_keep_the_meaning() {
    let (terms, symbols) = arena();
    for (seed, mut rng) in crate::seeds(300) {
        let Function(text, values) = function(&mut rng, true, 3);
        let formula = terms.parse(&text).unwrap();
        assert_eq!(
            table(&terms, symbols, formula),
            values,
            "seed {seed}: {text}"
        );
        let printed = terms.show(formula);
        assert_eq!(
            table(&terms, symbols, terms.parse(&printed).unwrap()),
            values,
            "seed {seed}: {printed}"
        );

        let large = (0..9).fold(formula, |all, n| {
            terms.eq(
                all,
                terms.le(
                    terms.indicator(all),
                    terms.offset(terms.var(symbols[1]), n % 3),
                ),
            )
        });
        let listing = terms.list(&[large]);
        assert!(!listing.parts.is_empty() || terms.size(large) <= 100);
        assert_eq!(
            table(&terms, symbols, terms.read(&listing).unwrap()[0]),
            table(&terms, symbols, large),
            "seed {seed}"
        );

        let projected = terms.and(terms.project(&terms.conjuncts(formula), symbols[0]));
        assert!(!terms.mentions(projected, symbols[0]), "seed {seed}");
        let weaker = table(&terms, symbols, projected);
        assert!(
            values.iter().zip(weaker).all(|(&a, b)| a <= b),
            "seed {seed}: {text}"
        );
    }
}

#[test]
fn valuations_consequences_samples_and_cores_match_the_truth_tables() {
    let (terms, _) = arena();
    let mut solver = Solver::new(&terms, &Interrupt::default());
    for (seed, mut rng) in crate::seeds(150) {
        let functions = [(); 5].map(|()| function(&mut rng, true, 2));
        let formulas = functions
            .each_ref()
            .map(|Function(text, _)| terms.parse(text).unwrap());
        let row =
            |point: usize| (0..5).fold(0, |bits, n| bits | (functions[n].1[point] as u128) << n);
        let rows = std::collections::BTreeSet::from_iter((0..points().count()).map(row));
        let found = solver.scope(&[]).unwrap().valuations(&formulas).unwrap();
        assert_eq!(found, Vec::from_iter(rows.iter().copied()), "seed {seed}");

        let models = Vec::from_iter(rows.iter().filter(|&&row| row & 1 == 1));
        let holds = Vec::from_iter((0..5).map(|n| models.iter().all(|&&row| row >> n & 1 == 1)));
        let found = solver
            .scope(&formulas[..1])
            .unwrap()
            .consequences(&formulas)
            .unwrap();
        assert_eq!(found, (!models.is_empty()).then_some(holds), "seed {seed}");

        let mut scope = solver.scope(&formulas[..1]).unwrap();
        let leaves = scope.leaves(&formulas);
        if scope.check().unwrap() {
            let sample = scope.sample(&leaves).unwrap();
            for formula in formulas {
                assert_eq!(
                    sample.holds(&terms, formula),
                    scope.holds(formula).ok(),
                    "seed {seed}"
                );
            }
        }
        drop(scope);

        // Of all contradictory sets, the preferred one is the least as a binary number.
        let is_contradictory = |&set: &u128| rows.iter().all(|row| row & set != set);
        let core = solver.scope(&[]).unwrap().core(&formulas).unwrap();
        let set = core.map(|core| core.iter().fold(0, |set, n| set | 1 << n));
        assert_eq!(set, (0..32).find(is_contradictory), "seed {seed}");
    }
}

#[test]
fn bad_text_is_located() {
    let (terms, _) = arena();
    let deep = "(".repeat(100_000);
    let cases = [
        ("x +", 3),
        ("x < w", 4),
        ("x = 1", 2),
        ("(x", 2),
        ("f(x)", 0),
        ("`x", 0),
        ("x[1]", 0),
        ("1 2", 2),
        ("", 0),
        ("x ≤ 1", 2),
        (&deep, 201),
    ];
    for (text, start) in cases {
        assert_eq!(
            terms.parse(text).unwrap_err().range.start,
            start,
            "{text:.20}"
        );
    }
}

#[test]
fn a_hard_query_can_be_limited_and_interrupted() {
    let terms = Terms::default();
    let bounds = Bounds {
        low: Some(1),
        high: None,
    };
    let pigeons = Vec::from_iter((0..14).map(|_| terms.var(terms.declare("p", Sort::Int, bounds))));
    let apart = (0..14)
        .flat_map(|a| (0..a).map(move |b| (a, b)))
        .map(|(a, b)| terms.ne(pigeons[a], pigeons[b]));
    let formula = terms.and(
        apart.chain(
            pigeons
                .iter()
                .map(|&pigeon| terms.le(pigeon, terms.int(13))),
        ),
    );

    let mut solver = Solver::new(&terms, &Interrupt::default());
    solver.set_effort(20_000);
    assert_eq!(solver.is_satisfiable(formula), Err(Undecided::TooHard));
    assert_eq!(
        solver.is_satisfiable(terms.lt(pigeons[0], pigeons[1])),
        Ok(true)
    );

    let deadline = Instant::now() + Duration::from_millis(100);
    let answer = Interrupt::watch(
        || Instant::now() > deadline,
        |interrupt| {
            let mut solver = Solver::new(&terms, interrupt);
            solver.set_effort(u32::MAX);
            solver.is_satisfiable(formula)
        },
    );
    assert_eq!(answer, Err(Undecided::Interrupted));

    // The solvers of a thread share a context, in which no interrupt may linger.
    for round in 0..100 {
        let interrupt = Interrupt::default();
        let mut stopped = Solver::new(&terms, &interrupt);
        let deadline = Instant::now() + Duration::from_micros(20 * round);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while Instant::now() < deadline {}
                interrupt.raise();
            });
            while stopped
                .scope(&[])
                .and_then(|mut scope| scope.check())
                .is_ok()
            {}
        });
        let ordered = terms.lt(pigeons[0], pigeons[1]);
        assert_eq!(solver.scope(&[ordered]).unwrap().check(), Ok(true));
    }
}
