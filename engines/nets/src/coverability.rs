//! Coverability as an engine.

use crate::stored::{StoredInvariant, StoredRun, hazard_of, net_of};
use indicatif::HumanCount;
use scoopc_cover::evidence::Hazard;
use scoopc_cover::{self as cover, Statistics};
use scoopc_engine::{
    Claim, Content, Details, Engine, Input, Job, Limits, NetInput, Outcome, Query, Refusal,
    Rejection,
};
use scoopc_ir::{Diagnostic, Kind};

const ONLY_BOUNDS: &str = "`--engine cover` knows only targets that bound single places";

pub struct Coverability;

impl Engine for Coverability {
    fn name(&self) -> &'static str {
        "cover"
    }

    fn can_decide(&self, input: &Input, query: &Query, kind: Kind) -> Result<(), Refusal> {
        match input {
            Input::Net(input) if kind == Kind::Covered && input.condition.is_some() => {
                Err(Refusal::Because(ONLY_BOUNDS.to_owned()))
            }
            Input::Net(_) if kind == Kind::Covered && query.max_depth.is_none() => Ok(()),
            Input::Net(_) => Err(Refusal::Because(
                "`--engine cover` knows neither deadlocks nor `--depth`".to_owned(),
            )),
            _ => Err(Refusal::OutOfScope),
        }
    }

    fn run(&self, job: &Job) -> Result<Outcome, Vec<Diagnostic>> {
        let Input::Net(NetInput { net, .. }) = job.input else {
            return Ok(Outcome::default());
        };
        let options = cover::Options {
            slices: job.query.simplifies,
            ..cover::Options::default()
        };
        let (answer, statistics) = cover::decide(net, &options, job.limits);
        let mut outcome = match answer {
            cover::Outcome::Safe(invariant) => {
                let mut outcome = Outcome::proved(vec![Kind::Covered]);
                if job.query.wants_certificates {
                    outcome
                        .certificates
                        .push(Claim::new(&StoredInvariant::new(net, &invariant)));
                }
                outcome
            }
            cover::Outcome::Covered(run) => {
                let run = StoredRun::new(net, Kind::Covered, &run, None);
                Outcome::of_search(job.confirm(Claim::new(&run)))
            }
            cover::Outcome::Unknown(limit) => Outcome::unknown(job.limits.reason(&limit)),
        };
        if outcome.proved.is_empty() {
            outcome.coverage.advice =
                Some("Try higher limits, or a single initial marking with `--init`");
        }
        Ok(outcome.with_details(details(&statistics)))
    }

    fn certificate_types(&self) -> &'static [&'static str] {
        &[StoredInvariant::TYPE]
    }

    fn check_certificate(
        &self,
        input: &Input,
        claim: &Claim,
        limits: &Limits,
    ) -> Result<String, Rejection> {
        let input = net_of(input)?;
        let (net, hazard) = (&input.net, hazard_of(Kind::Covered, input)?);
        if hazard != Hazard::Target {
            let fault = "it is about a target that only bounds single places";
            return Err(Rejection::Wrong(fault.to_owned()));
        }
        claim
            .read::<StoredInvariant>()?
            .restore(net)?
            .check(net, limits)?;
        Ok(format!("no run reaches {hazard}"))
    }
}

fn details(statistics: &Statistics) -> Details {
    let count = |count: usize| HumanCount(count as u64);
    let line = format!(
        "cover: reduced to {} and {}; {} markings forward, {} backward, {} linear bounds",
        count(statistics.places),
        count(statistics.transitions),
        count(statistics.forward_markings),
        count(statistics.backward_markings),
        count(statistics.bounds),
    );
    Details::default()
        .with_section("net", serde_json::json!({"cover": statistics}))
        .with_figure(line)
}
