//! On random programs, no engine, layer or order may contradict another.

use crate::problems::{assert_certificate_stands, brief, check_briefly, load, query};
use crate::support::seeds;
use crate::{outcomes, random_c, random_scoop};
use fastrand::Rng;
use scoopc::symbolic::{Layer, Order, Strategy, Symbolic, TraceAbstraction};
use scoopc::{EngineChoice, Kind, Problem, Query, Runtime, Verdict};
use std::collections::BTreeMap;

const LAYERS: [&[Layer]; 5] = [
    &[],
    &[Layer::Concrete],
    &[Layer::Conditional],
    &[Layer::Abstract],
    &Layer::ALL,
];

/// How often trace abstraction has given each verdict, and used each layer.
#[derive(Debug, Default)]
struct Tally {
    verdicts: BTreeMap<Verdict, usize>,
    layers: BTreeMap<String, usize>,
    /// The counts must not depend on the speed of the machine.
    is_patient: bool,
}

impl Tally {
    /// Each seed has all the orders, each with other layers, so five seeds have all combinations.
    fn compare(&mut self, (seed, source): (u64, &str), program: &Problem, base: &Query) {
        let others = [EngineChoice::Explicit, EngineChoice::Cover];
        let mut reports = Vec::from(others.map(|engine| check_briefly(program, base, engine)));
        for (order, shift) in Order::ALL.into_iter().zip(seed as usize..) {
            let query = Query {
                simplifies: shift % 7 != 0,
                ..base.clone()
            };
            let strategy = Strategy {
                layers: LAYERS[shift % LAYERS.len()].to_vec(),
                orders: vec![order],
                ..Strategy::default()
            };
            let settings = format!("{query:?}, {strategy:?}");
            let mut limits = brief();
            limits.time = limits
                .time
                .map(|time| time * if self.is_patient { 40 } else { 1 });
            let engine = Box::new(Symbolic(TraceAbstraction { strategy }));
            let report = scoopc::check(&program.input, &query, &[engine], &limits).unwrap();
            let context = format!("seed {seed}: {settings}\n{source}\n{report}");
            assert!(!report.to_string().contains("internal error"), "{context}");
            if report.verdict == Verdict::Safe {
                assert_certificate_stands(program, &report, &context);
            }
            *self.verdicts.entry(report.verdict).or_default() += 1;
            let summary = &serde_json::json!(report)["traces"];
            for commutation in summary["commutations"].as_array().into_iter().flatten() {
                *self
                    .layers
                    .entry(commutation["layer"].to_string())
                    .or_default() += 1;
            }
            reports.push(report);
        }
        let said = |verdict| reports.iter().find(|report| report.verdict == verdict);
        if let Some((safe, violated)) = said(Verdict::Safe).zip(said(Verdict::Violated)) {
            panic!("seed {seed}\n{source}\n{safe}\n{violated}");
        }
    }

    fn assert_varied(&self) {
        println!("{self:?}");
        let has = |verdict| self.verdicts.contains_key(&verdict);
        assert!(has(Verdict::Safe) && has(Verdict::Violated), "{self:?}");
    }
}

#[test]
fn no_reduction_loses_an_outcome() {
    let (query, mut tally) = (query(&[Kind::Assertion]), Tally::default());
    tally.is_patient = true;
    for seed in seeds(25) {
        let source = outcomes::source(&mut Rng::with_seed(seed));
        let program = load("main.c", &source);
        tally.compare((seed, &source), &program, &query);
    }
    tally.assert_varied();
    assert_eq!(tally.layers.len(), Layer::ALL.len(), "{tally:?}");
}

#[test]
fn the_engines_agree_on_locks_pointers_and_the_heap() {
    let mut tally = Tally::default();
    for seed in seeds(25) {
        let source = random_c::source(&mut Rng::with_seed(seed));
        let source = source.replace(
            "WORKERS",
            "for (int n = 0; n < 2 && __VERIFIER_nondet_bool(); n++)",
        );
        let query = query(&match seed % 3 {
            0 => vec![Kind::Assertion, Kind::Memory, Kind::Overflow],
            1 if seed % 2 == 0 => vec![Kind::DataRace],
            _ => vec![Kind::Assertion],
        });
        let program = load("main.c", &source);
        tally.compare((seed, &source), &program, &query);
    }
    tally.assert_varied();
}

#[test]
fn the_engines_agree_on_scoop() {
    let mut tally = Tally::default();
    for seed in seeds(15) {
        let source = random_scoop::source(&mut Rng::with_seed(seed));
        let query = Query {
            runtimes: vec![[Runtime::Qoq, Runtime::Rq, Runtime::Bag][seed as usize % 3]],
            ..query(&[Kind::Contract, Kind::VoidCall, Kind::Exception])
        };
        tally.compare((seed, &source), &load("app.e", &source), &query);
    }
    tally.assert_varied();
}
