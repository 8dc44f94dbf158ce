//! The answer to a question about a program.

pub(crate) mod page;
mod sarif;
mod text;

use crate::Evidence;
use scoopc_ir::{Kind, Position, Runtime, Step, Trace, Wait};
use scoopc_machine::Ending;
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

/// It prints as the text report, and serialises as the one that `--json` gives.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub format_version: u32,
    pub verdict: Verdict,
    /// The kind of the violation, and the run-time model that has it.
    pub kind: Option<Kind>,
    pub runtime: Option<Runtime>,
    pub engine: &'static str,
    /// Why the verdict is unknown.
    pub reason: Option<String>,
    /// What to try next.
    pub advice: Option<&'static str>,
    /// The run to the violation, or the witness of a CTL formula that holds.
    pub trace: Vec<Step>,
    /// The index in `trace` from which the steps repeat for ever.
    pub loop_start: Option<usize>,
    pub waits: Vec<Wait>,
    /// The kinds that are proved under every model asked for.
    pub proved: Vec<Kind>,
    /// The sums over `searches`.
    pub states: u64,
    pub transitions: u64,
    pub final_states: u64,
    pub searches: Vec<Search>,
    pub unreached: Vec<Unreached>,
    /// After a limit: the constants that `-D` could shrink, as `NAME=VALUE`.
    pub constants: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub net: Option<crate::net::Summary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prs: Option<crate::prs::Summary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub abstraction: Option<crate::cover::Summary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traces: Option<crate::tar::Summary>,
    /// What a proof takes for granted, in sentences.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub assumptions: Vec<String>,
    /// Whether the text gives the counts of states, though there are no `searches`.
    #[serde(skip)]
    pub shows_counts: bool,
    /// The evidence, for threads.
    #[serde(skip)]
    pub run: Option<crate::threads::Evidence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lmntal: Option<crate::lmntal::Summary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<crate::cluster::Summary>,
    #[serde(skip)]
    pub evidence: Option<Evidence>,
}

impl Report {
    /// The report of a single run, which proves nothing.
    pub fn of_run(runtime: Runtime, ending: Ending, trace: Trace) -> Report {
        let Trace {
            steps: trace,
            loop_start,
            waits,
        } = trace;
        let report = Report {
            engine: "run",
            runtime: Some(runtime),
            trace,
            loop_start,
            waits,
            ..Report::of(Vec::new())
        };
        match ending {
            Ending::Violated(kind) => Report {
                verdict: Verdict::Violated,
                kind: Some(kind),
                ..report
            },
            Ending::Unfinished(reason) => Report {
                reason: Some(reason),
                ..report
            },
            Ending::Finished | Ending::Halted(_) => Report {
                verdict: Verdict::Complete,
                ..report
            },
        }
    }

    /// An `unknown` to which no engine has anything to add.
    pub fn unknown(reason: String) -> Report {
        Report {
            reason: Some(reason),
            ..Report::of(Vec::new())
        }
    }

    /// The report of a question that does not fit the program.
    pub(crate) fn refusing(faults: &[crate::Diagnostic]) -> Report {
        Report::unknown(faults.iter().map(|fault| &fault.message[..]).collect())
    }

    /// The report of these searches, as far as their verdicts alone tell it.
    pub(crate) fn of(searches: Vec<Search>) -> Report {
        let sum = |count: fn(&Statistics) -> u64| {
            searches
                .iter()
                .map(|search| count(&search.statistics))
                .sum()
        };
        let is_proved = |kind: &&Kind| {
            let mut verdicts = searches
                .iter()
                .filter(|search| search.kinds.contains(kind))
                .peekable();
            verdicts.peek().is_some() && verdicts.all(|search| search.verdict == Verdict::Safe)
        };
        Report {
            format_version: 1,
            verdict: searches
                .iter()
                .map(|search| search.verdict)
                .max()
                .unwrap_or(Verdict::Unknown),
            kind: None,
            runtime: None,
            engine: "explicit",
            reason: None,
            advice: None,
            trace: Vec::new(),
            loop_start: None,
            waits: Vec::new(),
            proved: Kind::ALL.iter().filter(is_proved).copied().collect(),
            states: sum(|statistics| statistics.states),
            transitions: sum(|statistics| statistics.transitions),
            final_states: sum(|statistics| statistics.final_states),
            searches,
            unreached: Vec::new(),
            constants: Vec::new(),
            net: None,
            prs: None,
            lmntal: None,
            cluster: None,
            abstraction: None,
            traces: None,
            assumptions: Vec::new(),
            shows_counts: false,
            run: None,
            evidence: None,
        }
    }
}
