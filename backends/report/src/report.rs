//! The answer to a question about an input.

use crate::Finding;
use crate::quote::Quoter;
use scoopc_engine::{
    Claim, Coverage, Details, Progress, Reason, Run, RunEnd, Search, Unreached, Verdict,
};
use scoopc_ir::{Kind, Runtime, Sources, Step, Trace, Wait};
use serde::Serialize;
use std::sync::Arc;

/// What a check was about.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Subject {
    pub paths: Vec<String>,
    /// As `NAME=VALUE`: what `-D` has set, and the sizes that it could.
    pub constants: Vec<String>,
    pub arguments: Vec<String>,
    pub formulas: Vec<String>,
    pub targets: Vec<String>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<Subject>,
    /// The first is the one that `kind`, `trace` and `waits` are about.
    pub findings: Vec<Finding>,
    pub set_aside: Vec<Finding>,
    /// Whether the text has all findings in full, and not only the first.
    #[serde(skip)]
    pub details_all_findings: bool,
    /// Without a proof: what was tried.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Progress>,
    /// Why the verdict is unknown: as a clause, and as a type.
    pub reason: Option<String>,
    pub cause: Option<Reason>,
    /// What to try next.
    pub advice: Option<&'static str>,
    /// The run to the violation, or the witness of a CTL formula that holds.
    pub trace: Vec<Step>,
    /// The index in `trace` from which the steps repeat for ever.
    pub loop_start: Option<usize>,
    pub waits: Vec<Wait>,
    /// The kinds that are proved under every model asked for.
    pub proved: Vec<Kind>,
    /// The sums over all searches.
    pub states: u64,
    pub transitions: u64,
    pub final_states: u64,
    /// For SCOOP: each search by itself.
    pub searches: Vec<Search>,
    pub unreached: Vec<Unreached>,
    /// For `safe` in C: the functions that may be reached, though none of the single runs has.
    pub not_run: Vec<Unreached>,
    /// After a limit: the constants that `-D` could shrink, as `NAME=VALUE`.
    pub constants: Vec<String>,
    /// For `unknown`: scoopc's own bounds that were reached on the way, and weakened an analysis.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub caps: Vec<String>,
    /// What a proof takes for granted, in sentences.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub assumptions: Vec<String>,
    #[serde(flatten)]
    pub details: Details,
    /// The run of the trace, and the certificates.
    #[serde(skip)]
    pub claims: Vec<Claim>,
    #[serde(skip)]
    pub(crate) sources: Arc<Sources>,
}

impl Report {
    /// Gives it the texts to quote, from which the findings also get their fingerprints.
    pub fn with_sources(mut self, sources: &Arc<Sources>) -> Report {
        let quoter = Quoter::new(sources);
        self.findings
            .iter_mut()
            .for_each(|finding| finding.complete(&quoter));
        self.sources = Arc::clone(sources);
        self
    }

    /// `run` is the one that shows it, which only a false CTL formula may lack.
    pub fn set_violation(&mut self, kind: Kind, runtime: Option<Runtime>, run: Option<Run>) {
        (self.verdict, self.kind, self.runtime) = (Verdict::Violated, Some(kind), runtime);
        let trace = run
            .as_ref()
            .map_or(&Trace::default(), |run| &run.trace)
            .clone();
        self.findings = vec![Finding::new(kind, runtime, &trace)];
        run.into_iter().for_each(|run| self.set_trace(run));
    }
    /// Names the caps if there is no verdict, since any of them may have cost it.
    pub fn with_caps(mut self, caps: &scoopc_ir::Caps) -> Report {
        if self.cause.is_some() {
            self.caps = caps.reached();
        }
        self
    }

    pub fn new(verdict: Verdict, engine: &'static str, details: Details) -> Report {
        Report {
            format_version: 1,
            verdict,
            kind: None,
            runtime: None,
            engine,
            input: None,
            findings: Vec::new(),
            set_aside: Vec::new(),
            details_all_findings: false,
            coverage: None,
            sources: Arc::new(Sources::new()),
            reason: None,
            cause: None,
            advice: None,
            trace: Vec::new(),
            loop_start: None,
            waits: Vec::new(),
            proved: Vec::new(),
            states: 0,
            transitions: 0,
            final_states: 0,
            searches: Vec::new(),
            unreached: Vec::new(),
            not_run: Vec::new(),
            constants: Vec::new(),
            caps: Vec::new(),
            assumptions: Vec::new(),
            details,
            claims: Vec::new(),
        }
    }

    /// An `unknown` to which no engine has anything to add.
    pub fn unknown(reason: Reason) -> Report {
        let mut report = Report::new(Verdict::Unknown, "explicit", Details::default());
        report.set_unknown(reason);
        report
    }

    /// The report of a single run, which proves nothing. `details` describe the input.
    pub fn of_run(run: Run, details: Details) -> Report {
        let mut report = Report::new(Verdict::Complete, "run", details);
        match &run.end {
            RunEnd::Exit(_) => {}
            &RunEnd::Violation(kind) => {
                report.set_violation(kind, run.runtime, Some(run));
                return report;
            }
            RunEnd::Stopped(reason) => report.set_unknown(reason.clone()),
        }
        report.runtime = run.runtime;
        report.set_trace(run);
        report
    }

    /// Also sets the advice that goes with the reason.
    pub fn set_unknown(&mut self, reason: Reason) {
        self.verdict = Verdict::Unknown;
        self.advice = reason.advice();
        self.reason = Some(reason.to_string());
        self.cause = Some(reason);
    }

    pub fn set_trace(&mut self, Run { trace, details, .. }: Run) {
        self.trace = trace.steps;
        self.loop_start = trace.loop_start;
        self.waits = trace.waits;
        self.details.merge(details);
    }

    pub fn add_coverage(&mut self, coverage: Coverage) {
        let each = coverage.searches.iter().map(|search| search.statistics);
        for statistics in each.chain([coverage.statistics]) {
            self.states += statistics.states;
            self.transitions += statistics.transitions;
            self.final_states += statistics.final_states;
        }
        self.searches.extend(coverage.searches);
        self.unreached.extend(coverage.unreached);
        self.details.merge(coverage.details);
    }
}
