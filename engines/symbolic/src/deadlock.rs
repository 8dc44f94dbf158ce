//! Freedom from deadlock for any number of processors, by a net that keeps deadlocks.

use crate::question;
use scoopc_engine::{
    Claim, Content, Details, Engine, Input, Job, Limits, Outcome, Query, Reason, Refusal,
    Rejection, Start, counted,
};
use scoopc_engine_regions::unobserved;
use scoopc_flat::{DeadlockNet, KINDS};
use scoopc_ir::net::Goal;
use scoopc_ir::{Diagnostic, Kind, Program, Runtime};
use scoopc_reach::{self as reach, Problem};
use scoopc_search::{Limit, Monitor};
use scoopc_simplify::{Keep, simplify};
use scoopc_smt::Interrupt;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// Neither method need end on a net with any number of tokens, and other engines wait.
const EQUATION_TIME: Duration = Duration::from_secs(20);
const SEARCH_TIME: Duration = Duration::from_secs(1);

pub struct CounterAbstraction {
    pub start: Start,
}

#[derive(Serialize, Deserialize)]
struct Certificate {
    /// The kinds whose violations another proof rules out.
    assumed: Vec<Kind>,
    proof: reach::Proof,
}

impl Content for Certificate {
    const TYPE: &str = "deadlock-net";
}

/// An exception can be rescued without a violation, so that kind is never among them.
fn assumable(kind: &Kind) -> bool {
    matches!(kind, Kind::Contract | Kind::VoidCall)
}

fn derive(program: &Program, assumed: &[Kind], limits: &Limits) -> Result<DeadlockNet, Limit> {
    let derive = |interrupt: &Interrupt| {
        let options = scoopc_flat::Options {
            kinds: KINDS.to_vec(),
            assumed: assumed.iter().copied().filter(assumable).collect(),
            runtime: Runtime::Qoq,
            fuses: false,
            merges: false,
            interrupt: interrupt.clone(),
        };
        scoopc_flat::deadlock_net(&simplify(&unobserved(program), Keep::Verdict), &options)
    };
    Interrupt::watch(|| limits.poll().is_err(), derive).map_err(|why| {
        limits
            .poll()
            .err()
            .unwrap_or(Limit::Unsupported(why.into()))
    })
}

fn decide(derived: &DeadlockNet, job: &Job) -> reach::Outcome {
    let options = reach::Options {
        reduces: job.query.simplifies,
        keeps_markings: job.query.wants_certificates,
        ..Default::default()
    };
    let goal = Goal::Condition(derived.goal.clone());
    let problem = match Problem::new(&derived.net, &goal, options, job.limits) {
        Ok(problem) => problem,
        Err(limit) => return reach::Outcome::Unknown(limit),
    };
    match problem.solve(&job.limits.for_at_most(EQUATION_TIME)).0 {
        reach::Outcome::Inconclusive | reach::Outcome::Unknown(_) => {
            problem.search(&job.limits.for_at_most(SEARCH_TIME)).0
        }
        answer => answer,
    }
}

impl Engine for CounterAbstraction {
    fn name(&self) -> &'static str {
        "counter"
    }

    fn can_decide(&self, input: &Input, query: &Query, kind: Kind) -> Result<(), Refusal> {
        match (input, kind) {
            (Input::Regions(_), Kind::Deadlock) if query.runtimes.contains(&Runtime::Bag) => Err(
                Refusal::Because("counter abstraction does not know `bag`".to_owned()),
            ),
            (Input::Regions(_), Kind::Deadlock) if query.max_depth.is_none() => Ok(()),
            _ => Err(Refusal::OutOfScope),
        }
    }

    fn start(&self, _: &Input, _: &Query) -> Start {
        self.start
    }

    fn run(&self, job: &Job) -> Result<Outcome, Vec<Diagnostic>> {
        let (Input::Regions(program), limits) = (job.input, job.limits) else {
            return Ok(Outcome::default());
        };
        let assumed = Vec::from_iter(job.query.others.iter().copied().filter(assumable));
        let derived = match derive(program, &assumed, limits) {
            Ok(derived) => derived,
            Err(limit) => return Ok(Outcome::unknown(limits.reason(&limit))),
        };
        let unproved = |clause: &str, span: Option<_>| {
            let clause = format!("deadlock is not ruled out, since {clause}");
            let place = span.map(|span| program.position(span));
            Outcome::unknown(question::reason(
                &Limit::Unsupported(clause.into()),
                place,
                limits,
            ))
        };
        let outcome = match decide(&derived, job) {
            reach::Outcome::Unreachable(proof) => {
                let mut outcome = Outcome::proved(vec![Kind::Deadlock]);
                let kept = proof.filter(|_| job.query.wants_certificates);
                outcome
                    .certificates
                    .extend(kept.map(|proof| Claim::new(&Certificate { assumed, proof })));
                outcome
            }
            reach::Outcome::Reached(run) => {
                match run.iter().find_map(|it| derived.obstacles.get(it)) {
                    Some((clause, span)) => unproved(clause, *span),
                    None => unproved("a wait condition may never hold in the program's net", None),
                }
            }
            _ if let Err(limit) = limits.poll() => Outcome::unknown(limits.reason(&limit)),
            _ => Outcome::unknown(Reason::Cap(
                "neither the state equation nor a short search decides the program's net"
                    .to_owned(),
            )),
        };
        let line = format!(
            "counter: a net of {} and {}",
            counted(derived.net.places.len(), "place"),
            counted(derived.net.transitions.len(), "transition")
        );
        Ok(outcome.with_details(Details::default().with_figure(line)))
    }

    fn certificate_types(&self) -> &'static [&'static str] {
        &[Certificate::TYPE]
    }

    fn check_certificate(
        &self,
        input: &Input,
        claim: &Claim,
        limits: &Limits,
    ) -> Result<String, Rejection> {
        let (Input::Regions(program), Certificate { assumed, proof }) = (input, claim.read()?)
        else {
            return Err(Rejection::Malformed(
                "it is about a SCOOP program".to_owned(),
            ));
        };
        let derived = derive(program, &assumed, limits)?;
        proof.check(&derived.net, &Goal::Condition(derived.goal), limits)?;
        let shown = "no deadlock under rq or qoq";
        Ok(match assumed[..] {
            [] => shown.to_owned(),
            _ => format!(
                "{shown}, short of a violation of {}",
                question::names(&assumed)
            ),
        })
    }
}
