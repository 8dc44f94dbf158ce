//! Engines that are written outside scoopc take part like its own.

use crate::support::Scratch;
use scoopc::engine::{Claim, Engine, Job, Outcome, Refusal, Start};
use scoopc::ir::net::Transition;
use scoopc::regions::{Ending, RegionsRun};
use scoopc::search::Monitor;
use scoopc::{
    Diagnostic, Input, Kind, Limits, Problem, Query, Reason, Request, Runtime, Sources, Verdict,
};
use std::path::PathBuf;
use std::time::Duration;

/// The example of `docs/architecture.md`.
struct SourceTransitions;

impl Engine for SourceTransitions {
    fn name(&self) -> &'static str {
        "sources"
    }

    fn can_decide(&self, input: &Input, _: &Query, kind: Kind) -> Result<(), Refusal> {
        match (input, kind) {
            (Input::Net(_), Kind::Deadlock) => Ok(()),
            _ => Err(Refusal::OutOfScope),
        }
    }

    fn run(&self, job: &Job) -> Result<Outcome, Vec<Diagnostic>> {
        let always_fires =
            |transition: &Transition| transition.pre.is_empty() && transition.at_most.is_empty();
        Ok(match job.input {
            Input::Net(input) if input.net.transitions.iter().any(always_fires) => {
                Outcome::proved(vec![Kind::Deadlock])
            }
            _ => Outcome::default(),
        })
    }
}

/// Takes every query, and answers as it is told to.
struct Scripted(Start, fn(&Job) -> Outcome);

impl Engine for Scripted {
    fn name(&self) -> &'static str {
        "scripted"
    }

    fn can_decide(&self, _: &Input, _: &Query, _: Kind) -> Result<(), Refusal> {
        Ok(())
    }

    fn start(&self, _: &Input, _: &Query) -> Start {
        self.0
    }

    fn run(&self, job: &Job) -> Result<Outcome, Vec<Diagnostic>> {
        Ok(self.1(job))
    }
}

fn load(path: impl Into<PathBuf>, kinds: &[Kind]) -> Problem {
    let request = Request {
        kinds: kinds.to_vec(),
        jobs: Some(1),
        ..Request::default()
    };
    scoopc::load(
        &[path.into()],
        &request,
        &Limits::default(),
        &mut Sources::new(),
    )
    .unwrap()
}

#[test]
fn an_added_engine_decides_what_it_can_and_leaves_the_rest() {
    let scratch = Scratch::with(&[("endless.net", "tr make -> p\n")]);
    for (path, expected) in [
        (scratch.path("endless.net"), (Verdict::Safe, "sources")),
        (
            "examples/nets/crossed_locks.net".into(),
            (Verdict::Violated, "stubborn"),
        ),
    ] {
        let mut problem = load(path, &[Kind::Deadlock]);
        problem.engines.insert(0, Box::new(SourceTransitions));
        let report = problem.check(&Limits::default()).unwrap();
        assert_eq!((report.verdict, report.engine), expected);
    }
}

#[test]
fn a_violation_that_does_not_replay_is_unknown() {
    let invent = |job: &Job| {
        Outcome::of_search(job.confirm(Claim::new(&RegionsRun {
            runtime: Runtime::Qoq,
            kinds: job.query.kinds.clone(),
            schedule: Vec::new(),
            ending: Ending::Fault,
        })))
    };
    let mut problem = load("examples/savages", &[Kind::Contract]);
    problem.engines = vec![Box::new(Scripted(Start::InTurn, invent))];
    let report = problem.check(&Limits::default()).unwrap();
    assert_eq!(report.verdict, Verdict::Unknown);
    assert!(matches!(report.cause, Some(Reason::ReplayFailed(_))));
}

#[test]
fn proofs_add_up_and_only_all_of_them_are_safe() {
    let prove_one = |job: &Job| Outcome::proved(vec![job.query.kinds[0], Kind::Exception]);
    let mut problem = load("examples/savages", &[Kind::Deadlock, Kind::Contract]);
    problem.engines.clear();
    for expected in [
        (Verdict::Unknown, &[Kind::Deadlock][..]),
        (Verdict::Safe, &[Kind::Deadlock, Kind::Contract]),
    ] {
        problem
            .engines
            .push(Box::new(Scripted(Start::InTurn, prove_one)));
        let report = problem.check(&Limits::default()).unwrap();
        assert_eq!((report.verdict, &report.proved[..]), expected);
    }
}

#[test]
fn on_one_job_an_endless_engine_holds_up_no_other() {
    let endless: fn(&Job) -> Outcome = |job| loop {
        if let Err(limit) = job.limits.poll() {
            break Outcome::unknown(job.limits.reason(&limit));
        }
    };
    let slow: fn(&Job) -> Outcome = |job| {
        for _ in 0..50 {
            std::thread::sleep(Duration::from_millis(1));
            job.limits.poll().unwrap();
        }
        Outcome::proved(job.query.kinds.clone())
    };
    for (first, second) in [(endless, slow), (slow, endless)] {
        let mut problem = load("examples/savages", &[Kind::Contract]);
        let beside = Start::Beside(Duration::ZERO);
        problem.engines = vec![
            Box::new(Scripted(Start::InTurn, first)),
            Box::new(Scripted(beside, second)),
        ];
        assert_eq!(
            problem.check(&Limits::default()).unwrap().verdict,
            Verdict::Safe
        );
    }
}
