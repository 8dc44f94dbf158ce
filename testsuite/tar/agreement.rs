//! On random programs, no engine, layer or order may contradict another.

use crate::support::{brief, load, search, seeds};
use crate::{outcomes, random_c, random_scoop};
use fastrand::Rng;
use scoopc::tar::{self, Layer, Order, Strategy};
use scoopc::{CheckOptions, Kind, Limits, Program, Report, Runtime, Verdict, cover};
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
    layers: BTreeMap<Layer, usize>,
    /// The counts must not depend on the speed of the machine.
    is_patient: bool,
}

impl Tally {
    /// Each seed has all the orders, each with other layers, so five seeds have all combinations.
    fn compare(
        &mut self,
        (seed, source): (u64, &str),
        program: &Program,
        base: &tar::Options,
        explicit: Report,
    ) {
        let options = cover::Options {
            runtimes: base.runtimes.clone(),
            ..cover::Options::new(base.kinds.clone())
        };
        let mut reports = vec![
            explicit,
            cover::check(program, &options, &brief()).unwrap().0,
        ];
        for (order, shift) in Order::ALL.into_iter().zip(seed as usize..) {
            let options = tar::Options {
                fuses: shift % 7 != 0,
                strategy: Strategy {
                    layers: LAYERS[shift % LAYERS.len()].to_vec(),
                    orders: vec![order],
                    ..Strategy::default()
                },
                ..base.clone()
            };
            let mut limits = brief();
            limits.time = limits
                .time
                .map(|it| it * if self.is_patient { 40 } else { 1 });
            let (report, certificate) = tar::check(program, &options, &limits).unwrap();
            let context = format!("seed {seed}: {options:?}\n{source}\n{report}");
            assert!(!report.to_string().contains("internal error"), "{context}");
            if let Some(certificate) = certificate {
                let stored = serde_json::to_string(&certificate).unwrap();
                let read: tar::Certificate = serde_json::from_str(&stored).unwrap();
                let checked = read.check(program, &Limits::default());
                assert!(checked.is_ok(), "{checked:?}\n{context}");
            }
            *self.verdicts.entry(report.verdict).or_default() += 1;
            for commutation in report.traces.iter().flat_map(|it| &it.commutations) {
                *self.layers.entry(commutation.layer).or_default() += 1;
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
    let (options, mut tally) = (tar::Options::new(vec![Kind::Assertion]), Tally::default());
    tally.is_patient = true;
    for seed in seeds(25) {
        let source = outcomes::source(&mut Rng::with_seed(seed));
        let program = load("main.c", &source);
        tally.compare(
            (seed, &source),
            &program,
            &options,
            search(&program, &options.kinds),
        );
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
        let options = tar::Options::new(match seed % 3 {
            0 => vec![Kind::Assertion, Kind::Memory, Kind::Overflow],
            1 if seed % 2 == 0 => vec![Kind::DataRace],
            _ => vec![Kind::Assertion],
        });
        let program = load("main.c", &source);
        tally.compare(
            (seed, &source),
            &program,
            &options,
            search(&program, &options.kinds),
        );
    }
    tally.assert_varied();
}

#[test]
fn the_engines_agree_on_scoop() {
    let mut tally = Tally::default();
    for seed in seeds(15) {
        let source = random_scoop::source(&mut Rng::with_seed(seed));
        let options = tar::Options {
            runtimes: vec![[Runtime::Qoq, Runtime::Rq, Runtime::Bag][seed as usize % 3]],
            ..tar::Options::new(vec![Kind::Contract, Kind::VoidCall, Kind::Exception])
        };
        let explicit = CheckOptions {
            kinds: options.kinds.clone(),
            runtimes: options.runtimes.clone(),
            jobs: 1,
            ..CheckOptions::default()
        };
        let program = load("app.e", &source);
        let explicit = scoopc::check(&program, &explicit, &brief());
        tally.compare((seed, &source), &program, &options, explicit);
    }
    tally.assert_varied();
}
