//! Deadlock and reachability on a reduced net, as two engines that run side by side.

use crate::stored::{StoredProof, StoredRun, hazard_of, net_of};
use indicatif::HumanCount;
use scoopc_cover::evidence::{Run, Step};
use scoopc_engine::{
    Claim, Content, Details, Engine, Input, Job, Limits, NetInput, Outcome, Prospect, Query,
    Refusal, Rejection, Start, counted,
};
use scoopc_ir::net::{Condition, Goal};
use scoopc_ir::{Diagnostic, Kind};
use scoopc_reach::{self as reach, Options, Problem, Statistics};
use scoopc_search::{Monitor, Reduce};
use std::time::Duration;

/// Most answers of the search come sooner, and those are the same in every check.
const EQUATION_DELAY: Duration = Duration::from_millis(80);
/// For the coverability engine, on a net whose upper bounds it may not need.
const HEAD_START: Duration = Duration::from_millis(100);

/// Random walks, and a search with stubborn sets.
pub struct StubbornSearch;

impl Engine for StubbornSearch {
    fn name(&self) -> &'static str {
        "stubborn"
    }

    fn can_decide(&self, input: &Input, query: &Query, kind: Kind) -> Result<(), Refusal> {
        can_decide(input, query, kind)
    }

    fn start(&self, input: &Input, query: &Query) -> Start {
        match input {
            Input::Net(NetInput { net, .. })
                if query.kinds == [Kind::Covered] && !net.is_monotone() =>
            {
                Start::Beside(HEAD_START)
            }
            _ => Start::InTurn,
        }
    }

    fn run(&self, job: &Job) -> Result<Outcome, Vec<Diagnostic>> {
        Ok(run(job, |problem, monitor| problem.search(monitor)))
    }

    fn certificate_types(&self) -> &'static [&'static str] {
        &[StoredProof::TYPE]
    }

    fn check_certificate(
        &self,
        input: &Input,
        claim: &Claim,
        limits: &Limits,
    ) -> Result<String, Rejection> {
        let (input, StoredProof { kind, proof }) = (net_of(input)?, claim.read()?);
        let hazard = hazard_of(kind, input)?;
        proof.check(&input.net, &goal_of(kind, input), limits)?;
        Ok(format!("no run reaches {hazard}"))
    }
}

/// The integer state equation, with traps and siphons. [`StubbornSearch`] checks its certificates.
pub struct StateEquation;

impl Engine for StateEquation {
    fn name(&self) -> &'static str {
        "equation"
    }

    fn can_decide(&self, input: &Input, query: &Query, kind: Kind) -> Result<(), Refusal> {
        can_decide(input, query, kind)
    }

    fn start(&self, _: &Input, _: &Query) -> Start {
        Start::Beside(EQUATION_DELAY)
    }

    fn run(&self, job: &Job) -> Result<Outcome, Vec<Diagnostic>> {
        job.limits.set_prospect(Prospect::Good);
        Ok(run(job, |problem, monitor| problem.solve(monitor)))
    }
}

fn can_decide(input: &Input, query: &Query, kind: Kind) -> Result<(), Refusal> {
    match (input, kind) {
        (Input::Net(input), Kind::Deadlock | Kind::Covered)
            if query.max_depth.is_none() && reach::obstacle(&input.net).is_none() =>
        {
            Ok(())
        }
        _ => Err(Refusal::OutOfScope),
    }
}

fn goal_of(kind: Kind, input: &NetInput) -> Goal {
    match (kind, &input.condition) {
        (Kind::Deadlock, _) => Goal::Deadlock,
        (_, Some(condition)) => Goal::Condition(condition.clone()),
        (_, None) => Goal::Condition(Condition::of_targets(&input.net.targets)),
    }
}

type Method = fn(&Problem, &dyn Monitor) -> (reach::Outcome, Statistics);

fn run(job: &Job, method: Method) -> Outcome {
    let mut outcome = Outcome::default();
    for &kind in &job.query.kinds {
        if let Input::Net(input) = job.input
            && !outcome.is_violated()
        {
            outcome.merge(decide(input, kind, job, method));
        }
    }
    outcome
}

fn decide(input: &NetInput, kind: Kind, job: &Job, method: Method) -> Outcome {
    let (net, goal, query) = (&input.net, goal_of(kind, input), job.query);
    let options = Options {
        reduces: query.simplifies,
        is_stubborn: query.reduce != Reduce::Never,
        walks: query.runs_at_random,
        keeps_markings: query.wants_certificates,
    };
    let (answer, statistics) = match Problem::new(net, &goal, options, job.limits) {
        Ok(problem) => method(&problem, job.limits),
        Err(limit) => return Outcome::unknown(job.limits.reason(&limit)),
    };
    let mut outcome = match answer {
        reach::Outcome::Reached(transitions) => {
            let step = |transition| Step {
                transition,
                flows: Vec::new(),
            };
            let run = Run {
                initial: net.initial.least.clone(),
                steps: transitions.into_iter().map(step).collect(),
            };
            Outcome::of_search(job.confirm(Claim::new(&StoredRun::new(net, kind, &run, None))))
        }
        reach::Outcome::Unreachable(proof) => {
            let kept = proof.filter(|_| query.wants_certificates);
            Outcome {
                certificates: Vec::from_iter(
                    kept.map(|proof| Claim::new(&StoredProof { kind, proof })),
                ),
                ..Outcome::proved(vec![kind])
            }
        }
        reach::Outcome::Inconclusive => return Outcome::default(),
        reach::Outcome::Unknown(limit) => Outcome::unknown(job.limits.reason(&limit)),
    };
    outcome.coverage.count(scoopc_search::Statistics {
        states: statistics.markings as u64,
        transitions: statistics.firings,
        ..Default::default()
    });
    outcome.with_details(details(&statistics))
}

fn details(statistics: &Statistics) -> Details {
    let count = |count: usize| HumanCount(count as u64);
    let effort = match statistics.markings {
        0 => counted(statistics.lemmas, "lemma"),
        _ => counted(statistics.walks as usize, "random walk"),
    };
    let line = format!(
        "reach: reduced to {} and {}; {effort}",
        count(statistics.places),
        count(statistics.transitions),
    );
    Details::default()
        .with_section("net", serde_json::json!({"reach": statistics}))
        .with_figure(line)
}
