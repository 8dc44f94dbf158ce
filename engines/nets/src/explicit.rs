//! The search of a bounded net's markings.

use crate::stored::{StoredRun, StoredStates, hazard_of, net_of};
use crate::temporal;
use scoopc_cover::evidence::{Hazard, Step};
use scoopc_cover::explicit::{Answer, NetSystem};
use scoopc_engine::{
    Claim, Conclusion, Content, Engine, Exploration, Extent, Input, Job, Limits, Outcome, Query,
    Refusal, Rejection, explore_system,
};
use scoopc_ir::net::Net;
use scoopc_ir::{Diagnostic, Kind};

const NEEDS_ONE_START: &str =
    "a search of states needs a single initial marking: fix one with `--init`";

pub(crate) fn system_of(net: &Net) -> Result<NetSystem<'_>, Vec<Diagnostic>> {
    NetSystem::new(net).ok_or_else(|| vec![Diagnostic::error().with_message(NEEDS_ONE_START)])
}

pub struct MarkingSearch;

impl Engine for MarkingSearch {
    fn name(&self) -> &'static str {
        "explicit"
    }

    fn can_decide(&self, input: &Input, _: &Query, _: Kind) -> Result<(), Refusal> {
        match input {
            Input::Net(input) if input.net.initial.least == input.net.initial.most => Ok(()),
            Input::Net(_) => Err(Refusal::Because(NEEDS_ONE_START.to_owned())),
            _ => Err(Refusal::OutOfScope),
        }
    }

    fn run(&self, job: &Job) -> Result<Outcome, Vec<Diagnostic>> {
        let Input::Net(input) = job.input else {
            return Ok(Outcome::default());
        };
        let mut outcome = Outcome::default();
        for kind in [Kind::Covered, Kind::Deadlock] {
            if job.query.kinds.contains(&kind)
                && !outcome.is_violated()
                && let Ok(hazard) = hazard_of(kind, input)
            {
                outcome.merge(search(&input.net, kind, hazard, job)?);
            }
        }
        if !outcome.is_violated() {
            outcome.merge(temporal::check(input, &system_of(&input.net)?, job));
        }
        if let Conclusion::Unknown(_) = outcome.conclusion {
            outcome.coverage.advice = Some("A search of states ends only if the net is bounded");
        }
        Ok(outcome)
    }

    fn certificate_types(&self) -> &'static [&'static str] {
        &[StoredStates::TYPE]
    }

    fn check_certificate(
        &self,
        input: &Input,
        claim: &Claim,
        limits: &Limits,
    ) -> Result<String, Rejection> {
        let (input, states) = (net_of(input)?, claim.read::<StoredStates>()?);
        let (net, hazard) = (&input.net, hazard_of(states.kind, input)?);
        states.restore(net)?.check(net, hazard, limits)?;
        Ok(format!("no run reaches {hazard}"))
    }
}

fn search(net: &Net, kind: Kind, hazard: Hazard, job: &Job) -> Result<Outcome, Vec<Diagnostic>> {
    let (answer, statistics) =
        system_of(net)?.search(hazard, job.query.unreduced_search(), job.limits);
    let mut outcome = match answer {
        Answer::Safe(states) if job.query.wants_certificates => Outcome {
            certificates: vec![Claim::new(&StoredStates::new(net, kind, &states))],
            ..Outcome::proved(vec![kind])
        },
        Answer::Safe(_) | Answer::Exhausted => Outcome::proved(vec![kind]),
        Answer::Reached(run) => {
            Outcome::of_search(job.confirm(Claim::new(&StoredRun::new(net, kind, &run, None))))
        }
        Answer::Unknown(limit) => Outcome::unknown(job.limits.reason(&limit)),
    };
    outcome.coverage.count(statistics);
    Ok(outcome)
}

pub fn explore(
    net: &Net,
    query: &Query,
    extent: Extent,
    limits: &Limits,
) -> Result<Exploration, Vec<Diagnostic>> {
    let describe =
        |step: &Option<Step>| step.iter().map(|step| net.label(step.transition)).collect();
    Ok(explore_system(
        &system_of(net)?,
        describe,
        |graph, state| {
            String::from_iter(graph.bodies(state).map(|marking| net.places.show(marking))).into()
        },
        query,
        extent,
        limits,
    ))
}
