//! How an engine answers.

use crate::{Claim, Details, Reason, Run};
use scoopc_ir::{Kind, Position, Runtime};
use scoopc_search::Statistics;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Proved for every schedule and every input.
    Safe,
    /// A run or an exploration has come to its end. That proves nothing.
    Complete,
    Unknown,
    /// With a trace that was replayed.
    Violated,
}

impl Verdict {
    pub fn exit_code(self) -> u8 {
        match self {
            Verdict::Safe | Verdict::Complete => 0,
            Verdict::Violated => 1,
            Verdict::Unknown => 3,
        }
    }
}

/// The default proves nothing and finds nothing.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// No schedule and no input leads to a violation of these kinds. Only the driver says `safe`,
    /// once the kinds of all its engines add up to those that were asked.
    pub proved: Vec<Kind>,
    pub certificates: Vec<Claim>,
    /// A run that shows a true CTL formula, or after `unknown` a violation that is only possible.
    pub witness: Option<Replayed>,
    pub conclusion: Conclusion,
    pub coverage: Coverage,
}

#[derive(Clone, Debug, Default)]
pub enum Conclusion {
    /// The engine has done all that it can. What it has not proved is left to the others.
    #[default]
    Finished,
    Violated(Box<Finding>),
    Unknown(Reason),
}

impl Outcome {
    pub fn proved(kinds: Vec<Kind>) -> Outcome {
        Outcome {
            proved: kinds,
            ..Outcome::default()
        }
    }

    /// The outcome of a search that has ended at a violation, or without an answer.
    pub fn of_search(found: Result<Finding, Reason>) -> Outcome {
        Outcome {
            conclusion: found.into(),
            ..Outcome::default()
        }
    }

    pub fn unknown(reason: Reason) -> Outcome {
        Outcome::of_search(Err(reason))
    }

    pub fn with_details(mut self, details: Details) -> Outcome {
        self.coverage.details.merge(details);
        self
    }

    pub fn is_violated(&self) -> bool {
        matches!(self.conclusion, Conclusion::Violated(_))
    }

    /// Adds the outcome for other kinds. The first violation stands, and else the first reason.
    pub fn merge(&mut self, other: Outcome) {
        self.proved.extend(other.proved);
        self.certificates.extend(other.certificates);
        self.witness = self.witness.take().or(other.witness);
        self.coverage.merge(other.coverage);
        match (&self.conclusion, &other.conclusion) {
            (Conclusion::Finished, _) | (Conclusion::Unknown(_), Conclusion::Violated(_)) => {
                self.conclusion = other.conclusion
            }
            _ => {}
        }
    }
}

impl From<Result<Finding, Reason>> for Conclusion {
    fn from(found: Result<Finding, Reason>) -> Conclusion {
        match found {
            Ok(finding) => Conclusion::Violated(Box::new(finding)),
            Err(reason) => Conclusion::Unknown(reason),
        }
    }
}

/// A claim with the run that confirms it. Only [`Job::replay`](crate::Job::replay) makes one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Replayed {
    pub claim: Claim,
    pub run: Run,
}

/// A violation. Only a false CTL formula can be without a replayed run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    pub kind: Kind,
    pub runtime: Option<Runtime>,
    pub replayed: Option<Replayed>,
}

impl Finding {
    /// A run that breaks a formula of this kind.
    pub fn of_formula(kind: Kind, replayed: Replayed) -> Finding {
        Finding {
            kind,
            runtime: replayed.run.runtime,
            replayed: Some(replayed),
        }
    }

    /// A CTL formula that is false, though no single run shows why.
    pub fn of_ctl_without_run(runtime: Option<Runtime>) -> Finding {
        Finding {
            kind: Kind::Ctl,
            runtime,
            replayed: None,
        }
    }
}

/// How far an engine has come, whatever its answer.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// Of the searches that have no run-time model.
    pub statistics: Statistics,
    pub searches: Vec<Search>,
    /// What a proof says nothing of.
    pub unreached: Vec<Unreached>,
    pub details: Details,
    /// What to try after an `unknown`, in place of [`Reason::advice`].
    pub advice: Option<&'static str>,
}

impl Coverage {
    pub fn count(&mut self, statistics: Statistics) {
        self.statistics.states += statistics.states;
        self.statistics.transitions += statistics.transitions;
        self.statistics.final_states += statistics.final_states;
    }

    pub fn merge(&mut self, later: Coverage) {
        self.count(later.statistics);
        self.searches.extend(later.searches);
        self.unreached.extend(later.unreached);
        self.details.merge(later.details);
        self.advice = self.advice.or(later.advice);
    }
}

/// One search, under one run-time model.
#[derive(Clone, Debug, Serialize)]
pub struct Search {
    pub runtime: Runtime,
    pub kinds: Vec<Kind>,
    pub verdict: Verdict,
    #[serde(flatten)]
    pub statistics: Statistics,
}

/// A routine or a contract that no run reaches.
#[derive(Clone, Debug, Serialize)]
pub struct Unreached {
    pub what: String,
    #[serde(flatten)]
    pub position: Position,
}
