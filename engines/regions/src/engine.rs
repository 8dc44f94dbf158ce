//! The search as an engine: first for faults and deadlocks, and then for each formula.

use crate::{safety, temporal};
use scoopc_engine::{Conclusion, Engine, Input, Job, Outcome, Query, Refusal, Search, Verdict};
use scoopc_ir::{Diagnostic, Kind, Program, Runtime};
use scoopc_search::Statistics;
use std::time::Duration;

#[derive(Default)]
pub struct RegionSearch {
    /// It only looks for a violation, for so long, and says nothing if it finds none.
    pub brief: Option<Duration>,
}

impl RegionSearch {
    pub const BRIEF: RegionSearch = RegionSearch {
        brief: Some(Duration::from_secs(1)),
    };
}

impl Engine for RegionSearch {
    fn name(&self) -> &'static str {
        "explicit"
    }

    fn can_decide(&self, input: &Input, _: &Query, _: Kind) -> Result<(), Refusal> {
        match input {
            Input::Regions(_) => Ok(()),
            _ => Err(Refusal::OutOfScope),
        }
    }

    fn run(&self, job: &Job) -> Result<Outcome, Vec<Diagnostic>> {
        let Input::Regions(program) = job.input else {
            return Ok(Outcome::default());
        };
        let Some(time) = self.brief else {
            return Ok(search(program, job));
        };
        let limits = &job.limits.for_at_most(time);
        let outcome = search(program, &Job { limits, ..*job });
        Ok(if outcome.is_violated() {
            outcome
        } else {
            Outcome::default()
        })
    }
}

/// What one search has added to an outcome, with its line of the report.
pub(crate) fn record(
    outcome: &mut Outcome,
    runtime: Runtime,
    kinds: Vec<Kind>,
    statistics: Statistics,
    found: Outcome,
) {
    let verdict = match found.conclusion {
        Conclusion::Violated(_) => Verdict::Violated,
        Conclusion::Finished if found.proved == kinds => Verdict::Safe,
        _ => Verdict::Unknown,
    };
    outcome.coverage.searches.push(Search {
        runtime,
        kinds,
        verdict,
        statistics,
    });
    // Programs run under `qoq` today, so its violation is the one to show.
    if runtime == Runtime::Qoq && found.is_violated() {
        outcome.conclusion = Conclusion::Finished;
    }
    outcome.merge(found);
}

fn search(program: &Program, job: &Job) -> Outcome {
    let mut outcome = Outcome::default();
    if !job.query.safety_kinds().is_empty() {
        safety::search(program, job, &mut outcome);
    }
    if !outcome.is_violated() {
        temporal::search(program, job, &mut outcome);
    }
    // A kind is proved once each search that it takes has proved it: one per model and formula.
    let is_proved = |kind: &Kind| {
        let formulas = job
            .query
            .properties
            .iter()
            .filter(|property| property.kind() == *kind);
        let proofs = outcome
            .proved
            .iter()
            .filter(|proved| *proved == kind)
            .count();
        proofs > 0 && proofs == job.query.runtimes.len() * formulas.count().max(1)
    };
    outcome.proved = job.query.kinds.iter().copied().filter(is_proved).collect();
    outcome
}
