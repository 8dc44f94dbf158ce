//! Why there is no verdict.

use bytesize::ByteSize;
use serde::{Serialize, Serializer};
use std::fmt;
use std::time::Duration;

/// It prints as a clause, and serialises as its [name](Reason::name).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// This limit was reached.
    Time(Duration),
    /// So was this one, in bytes.
    Memory(u64),
    Depth,
    Interrupted,
    /// The check has begun and has no answer: it still runs, was killed, or has met bad input.
    Unfinished,
    /// A run gets to what the engine does not model in full, such as a missing function.
    Unsupported(String),
    /// A step has too many outcomes, as an input has values, and only some were tried.
    Sampled(String),
    /// One of scoopc's own bounds on sizes was reached.
    Cap(String),
    /// Z3 is missing.
    NoSolver(String),
    /// An engine has found a violation that the concrete semantics does not show.
    ReplayFailed(String),
    /// None of the chosen engines decides one of the kinds.
    NoEngine(String),
    /// A proof needs an assumption that the user has not agreed to.
    Assumption(String),
    /// Another process of the cluster has failed, or differs.
    Cluster(String),
}

impl Reason {
    pub fn name(&self) -> &'static str {
        match self {
            Reason::Time(_) => "time",
            Reason::Memory(_) => "memory",
            Reason::Depth => "depth",
            Reason::Interrupted => "interrupted",
            Reason::Unfinished => "unfinished",
            Reason::Unsupported(_) => "unsupported",
            Reason::Sampled(_) => "sampled",
            Reason::Cap(_) => "cap",
            Reason::NoSolver(_) => "no-solver",
            Reason::ReplayFailed(_) => "replay-failed",
            Reason::NoEngine(_) => "no-engine",
            Reason::Assumption(_) => "assumption",
            Reason::Cluster(_) => "cluster",
        }
    }

    /// Whether a smaller instance of the same program might get an answer.
    pub fn is_lack_of_resources(&self) -> bool {
        matches!(
            self,
            Reason::Time(_) | Reason::Memory(_) | Reason::Depth | Reason::Interrupted
        )
    }

    /// What to try next, unless the engine knows better.
    pub fn advice(&self) -> Option<&'static str> {
        Some(match self {
            Reason::Time(_) | Reason::Interrupted => "Allow more time",
            Reason::Memory(_) => "Allow more memory",
            Reason::Depth => "Allow more depth",
            Reason::Unsupported(_) | Reason::Sampled(_) => {
                "For a full answer, keep the program from reaching or depending on that"
            }
            Reason::NoSolver(_) => "Use a build with Z3, or search with `--engine explicit`",
            Reason::NoEngine(_) => {
                "Choose the proved kinds with `--property`, or search with `--engine explicit`"
            }
            Reason::Cluster(_) => {
                "Start all processes again, with the same version, input and options, and with enough time and memory"
            }
            Reason::Unfinished
            | Reason::Cap(_)
            | Reason::ReplayFailed(_)
            | Reason::Assumption(_) => return None,
        })
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Reason::Time(time) => {
                write!(f, "the time limit of {} s was reached", time.as_secs_f64())
            }
            Reason::Memory(bytes) => {
                write!(f, "the memory limit of {} was reached", ByteSize(*bytes))
            }
            Reason::Unfinished => f.write_str("the last check did not finish"),
            Reason::Depth => f.write_str("the depth limit was reached"),
            Reason::Interrupted => f.write_str("the run was interrupted"),
            Reason::ReplayFailed(why) => {
                write!(f, "a violation was found that does not replay: {why}")
            }
            Reason::Unsupported(clause)
            | Reason::Sampled(clause)
            | Reason::Cap(clause)
            | Reason::NoSolver(clause)
            | Reason::NoEngine(clause)
            | Reason::Assumption(clause)
            | Reason::Cluster(clause) => f.write_str(clause),
        }
    }
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
