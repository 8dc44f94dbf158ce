//! A method of checking, as the driver sees it.

use crate::{
    Claim, Conclusion, Finding, Input, Limits, Outcome, PropertyClaim, Query, Reason, Rejection,
    Replayed, Run, RunEnd,
};
use scoopc_ir::{Diagnostic, Kind};
use scoopc_search::Limit;
use scoopc_temporal::Property;
use std::time::Duration;

pub trait Engine: Send + Sync {
    /// As reports give it.
    fn name(&self) -> &'static str;

    /// Whether it can try to decide this one of the query's kinds. The answer should be cheap.
    fn can_decide(&self, input: &Input, query: &Query, kind: Kind) -> Result<(), Refusal>;

    fn start(&self, _input: &Input, _query: &Query) -> Start {
        Start::InTurn
    }

    /// The job's query has only kinds that it can decide and that are still open. It must
    /// [poll](scoopc_search::Monitor::poll) the limits often, since that is also where it gives way
    /// to other engines. An error is a fault in the engine's own options.
    fn run(&self, job: &Job) -> Result<Outcome, Vec<Diagnostic>>;

    /// The [types](crate::Content::TYPE) of its certificates.
    fn certificate_types(&self) -> &'static [&'static str] {
        &[]
    }

    /// What a certificate of one of those types shows of the input, as a noun phrase or a clause.
    fn check_certificate(&self, _: &Input, _: &Claim, _: &Limits) -> Result<String, Rejection> {
        Err(Rejection::Wrong(format!(
            "{} has no certificates",
            self.name()
        )))
    }
}

/// Why an engine cannot decide a kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// It is not made for such inputs, or such kinds.
    OutOfScope,
    /// A sentence for the user, should no other engine decide the kind.
    Because(String),
}

/// When an engine starts, given those before it in the list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// Once they have all ended.
    InTurn,
    /// Beside the last of them that is in turn: after this delay, or as soon as that has given up.
    Beside(Duration),
    /// Only if no other engine of the list takes the query.
    OnRequest,
}

/// Follows the run of a claim on the concrete semantics of its language.
pub type Replay = fn(&Input, &Query, &Claim, &Limits) -> Result<Run, Rejection>;

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub input: &'a Input,
    pub query: &'a Query,
    pub limits: &'a Limits,
    pub replayer: Replay,
}

impl Job<'_> {
    pub fn replay(&self, claim: Claim) -> Result<Replayed, Reason> {
        let _span = tracing::info_span!("replay").entered();
        match (self.replayer)(self.input, self.query, &claim, self.limits) {
            Ok(run) => Ok(Replayed { claim, run }),
            Err(Rejection::Unfinished(limit)) => Err(self.limits.reason(&limit)),
            Err(Rejection::Wrong(why) | Rejection::Malformed(why)) => {
                Err(Reason::ReplayFailed(why))
            }
        }
    }

    /// The violation that the claim's run ends in, if it does.
    pub fn confirm(&self, claim: Claim) -> Result<Finding, Reason> {
        let replayed = self.replay(claim)?;
        match replayed.run.end {
            RunEnd::Violation(kind) => Ok(Finding {
                kind,
                runtime: replayed.run.runtime,
                replayed: Some(replayed),
            }),
            _ => Err(Reason::ReplayFailed("the run has no violation".to_owned())),
        }
    }

    /// Decides the query's properties one by one, up to the first that is false. `decide` gives a
    /// property's truth, and a run that shows it if there is one.
    pub fn decide_properties(
        &self,
        mut decide: impl FnMut(&Property) -> Result<(bool, Option<Claim>), Limit>,
    ) -> Outcome {
        let (mut outcome, mut open) = (Outcome::default(), Vec::new());
        for property in &self.query.properties {
            let decided = decide(property).map_err(|limit| self.limits.reason(&limit));
            let judged = decided.and_then(|(holds, run)| self.judge(property, holds, run));
            let judged = judged.unwrap_or_else(Outcome::unknown);
            if !matches!(judged.conclusion, Conclusion::Finished) {
                open.push(property.kind());
            }
            outcome.merge(judged);
            if outcome.is_violated() {
                // A later property may be of a kind that an earlier one has proved.
                open.extend(self.query.properties.iter().map(Property::kind));
                break;
            }
        }
        outcome.proved.retain(|kind| !open.contains(kind));
        outcome
    }

    fn judge(
        &self,
        property: &Property,
        holds: bool,
        run: Option<Claim>,
    ) -> Result<Outcome, Reason> {
        let replay = |mut claim: Claim| {
            claim.property = Some(PropertyClaim {
                text: property.text.clone(),
                fair: self.query.fair,
                holds,
            });
            self.replay(claim)
        };
        Ok(match (holds, run.map(replay).transpose()?) {
            (true, witness) => Outcome {
                witness,
                ..Outcome::proved(vec![property.kind()])
            },
            (false, Some(run)) => Outcome::of_search(Ok(Finding::of_formula(property.kind(), run))),
            (false, None) => Outcome::of_search(Ok(Finding::of_ctl_without_run(None))),
        })
    }
}
