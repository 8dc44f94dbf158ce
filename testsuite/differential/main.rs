//! Reduced and unreduced searches of random programs must agree. `check` replays each trace on
//! the concrete machine and answers `unknown` if that fails, so agreement covers traces too.
//!
//! `SCOOPC_SEEDS=FIRST..LAST` runs other seeds.

mod generator;
#[path = "../support.rs"]
mod support;

use fastrand::Rng;
use scoopc::search::Reduce;
use scoopc::{EngineChoice, Kind, Limits, Query, Reason, Request, Runtime, Sources, Verdict};
use support::{Scratch, seeds};

/// What a reduced search is compared with.
#[derive(Clone, Copy, PartialEq)]
enum Twin {
    /// `--no-reduce`, which is feasible only for tiny programs.
    SingleSteps,
    /// Fused steps, without partial order or symmetry.
    FusedSteps,
}

/// Some random programs are infinite, and some too large for single steps. Such are left out.
struct Budget(u64);

impl Budget {
    fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        let (most, stop) = (self.0, limits.interrupted.clone());
        limits.on_progress = Some(std::sync::Arc::new(move |seen| {
            stop.fetch_or(
                seen.states > most || seen.depth > 600,
                std::sync::atomic::Ordering::Relaxed,
            );
        }));
        limits
    }
}

/// The verdict on which both searches agree, unless the twin ran out of its budget.
fn compare(seed: u64, source: &str, twin: Twin, request: &Request) -> Option<Verdict> {
    let scratch = Scratch::with(&[("app.e", source)]);
    let path = scratch.path("app.e");
    let mut problem = scoopc::load(&[path], request, &Limits::default(), &mut Sources::new())
        .unwrap_or_else(|failure| panic!("{source}\n{failure:?}"));
    problem.query = Query {
        simplifies: twin == Twin::FusedSteps,
        reduce: Reduce::Never,
        runs_at_random: false,
        jobs: 1,
        ..problem.query
    };
    let budget = Budget(if twin == Twin::SingleSteps {
        150_000
    } else {
        10_000
    });
    let expected = problem.check(&budget.limits()).unwrap();
    if expected.cause == Some(Reason::Interrupted) {
        return None;
    }
    problem.query = Query {
        simplifies: true,
        reduce: Reduce::Always,
        runs_at_random: seed.is_multiple_of(3),
        jobs: 1 + seed as usize % 2,
        ..problem.query
    };
    let found = problem.check(&Budget(300_000).limits()).unwrap();
    // A reduction may put a violation off for as long as others have new states to go to.
    if expected.verdict == Verdict::Violated && found.cause == Some(Reason::Interrupted) {
        return None;
    }
    let agrees = expected.verdict == found.verdict && found.verdict != Verdict::Unknown;
    assert!(
        agrees,
        "seed {seed}, {request:?}\n{source}\nunreduced: {expected}\nreduced: {found}"
    );
    Some(found.verdict)
}

fn compare_many(count: u64, twin: Twin, ask: impl Fn(&mut Rng) -> Request) {
    let mut verdicts = Vec::new();
    for seed in seeds(count) {
        let random = &mut Rng::with_seed(seed);
        let (workers, size) = if twin == Twin::SingleSteps {
            (2, 2)
        } else {
            (4, 3)
        };
        let source = generator::program(random, workers, size);
        let runtime = [
            Runtime::Rq,
            Runtime::Qoq,
            Runtime::Rq,
            Runtime::Qoq,
            Runtime::Bag,
        ][seed as usize % 5];
        let request = Request {
            root: Some("APP.make".to_owned()),
            runtimes: vec![runtime],
            engine: EngineChoice::Explicit,
            ..ask(random)
        };
        verdicts.extend(compare(seed, &source, twin, &request));
    }
    let safe = verdicts
        .iter()
        .filter(|&&verdict| verdict == Verdict::Safe)
        .count();
    println!(
        "{} of {} compared, {safe} safe",
        verdicts.len(),
        seeds(count).count()
    );
    assert!(
        verdicts.len() * 3 >= seeds(count).count(),
        "too few programs were compared"
    );
    assert!(
        safe * 12 > verdicts.len() && safe * 12 < verdicts.len() * 11,
        "the verdicts are one-sided"
    );
}

fn one_kind(random: &mut Rng) -> Request {
    let kind = [
        Kind::Deadlock,
        Kind::Deadlock,
        Kind::Contract,
        Kind::VoidCall,
        Kind::Exception,
    ][random.usize(..5)];
    Request {
        kinds: vec![kind],
        ..Request::default()
    }
}

fn one_formula(random: &mut Rng) -> Request {
    let branching = random.bool();
    let fair = random.u8(..3) == 0;
    let depth = random.u32(1..=2);
    let text = generator::formula(random, branching, depth);
    Request {
        kinds: vec![if branching { Kind::Ctl } else { Kind::Ltl }],
        ctl: branching.then(|| text.clone()),
        ltl: (!branching).then_some(text),
        fair,
        ..Request::default()
    }
}

#[test]
fn slicing_and_fusing_keep_each_kind_of_violation() {
    compare_many(120, Twin::SingleSteps, one_kind);
}

#[test]
fn partial_order_and_symmetry_keep_each_kind_of_violation() {
    compare_many(200, Twin::FusedSteps, one_kind);
}

#[test]
fn slicing_and_fusing_keep_formulas() {
    compare_many(80, Twin::SingleSteps, one_formula);
}

#[test]
fn partial_order_and_symmetry_keep_formulas() {
    compare_many(150, Twin::FusedSteps, one_formula);
}
