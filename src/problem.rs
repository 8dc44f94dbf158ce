//! An input that has been loaded, with what is asked of it. Each command is one of its methods.

use crate::check::{check, explore};
use crate::semantics;
use scoopc_engine::{
    Claim, Engine, Evidence, Extent, Input, Job, LabelledGraph, Limits, Query, Rejection, Run,
    RunEnd, Silent, TextFile, Verdict,
};
use scoopc_engine_graphs::Guest;
use scoopc_engine_symbolic::{ExportOptions, PredicateAbstraction, Predicates};
use scoopc_engine_threads::{Landmark, Passage};
use scoopc_ir::net::Net;
use scoopc_ir::{Kind, Sources};
use scoopc_load::{Assumption, Competition, Failure};
use scoopc_machine::Console;
use scoopc_report::{Filter, Report, Subject};
use scoopc_search::Limit;
use scoopc_temporal::Atom;
use std::path::PathBuf;
use std::sync::Arc;

type Listener = Box<dyn Fn(&Report) + Send + Sync>;

pub struct Problem {
    pub input: Input,
    pub query: Query,
    /// In the order of their turns.
    pub engines: Vec<Box<dyn Engine>>,
    /// All that was read, with `-` for standard input.
    pub files: Vec<PathBuf>,
    pub competition: Option<Competition>,
    /// Gets the report so far with each new finding in a program, since the check may go on after it.
    pub on_finding: Option<Listener>,
    pub(crate) keeps_going: bool,
    pub(crate) filter: Filter,
    pub(crate) subject: Subject,
    pub(crate) assumptions: Vec<Assumption>,
    pub(crate) sources: Arc<Sources>,
    /// The names that `--psym` defines, and its file.
    pub(crate) propositions: Vec<(String, Atom)>,
    pub(crate) propositions_file: Option<TextFile>,
    pub(crate) arithmetic: bool,
    pub(crate) predicates: Option<Predicates>,
    pub(crate) compares_net: bool,
    /// For SCOOP and LMNtal, whose evidence is bound to the text of the sources.
    pub(crate) source_digest: Option<String>,
}

impl Problem {
    /// Adds what every report of a check says of the problem.
    pub(crate) fn completed(&self, mut report: Report) -> Report {
        for sentence in self.assumptions.iter().map(|it| it.sentence().to_owned()) {
            if report.verdict != Verdict::Safe {
                report.details.remarks.push(sentence.clone());
            }
            report.assumptions.push(sentence);
        }
        report.input = Some(self.subject.clone());
        report.with_sources(&self.sources)
    }

    /// The engines' answer, up to their first violation.
    pub(crate) fn decide(&self, limits: &Limits) -> Result<Report, Failure> {
        if let Input::Net(input) = &self.input
            && !input.formulas.is_empty()
        {
            let (answers, open) =
                scoopc_engine_nets::answer_formulas(input, &self.query, &self.engines, limits);
            let description = semantics::describe(&self.input);
            let mut report = Report::new(Verdict::Complete, "contest", description);
            report.details.merge(answers);
            open.into_iter()
                .for_each(|reason| report.set_unknown(reason));
            return Ok(self.completed(report));
        }
        let mut report = check(&self.input, &self.query, &self.engines, limits)?;
        if self.compares_net
            && let Input::Prs(input) = &self.input
        {
            let is_free = report.proved.contains(&Kind::Deadlock);
            let comparison =
                scoopc_engine_prs::compare_with_net(&input.prs, is_free, &self.query, limits);
            report.details.merge(comparison);
        }
        Ok(self.completed(report))
    }

    /// Counts the whole state space. There is a graph if it is asked for and complete.
    pub fn explore(
        &self,
        extent: Extent,
        limits: &Limits,
    ) -> Result<(Report, Option<LabelledGraph>), Failure> {
        let (report, graph) = explore(&self.input, &self.query, extent, limits)?;
        Ok((self.completed(report), graph))
    }

    /// Executes the input once. `model` is what a checker in LMNtal takes its states from.
    pub fn run(
        &self,
        seed: u64,
        model: Option<&Problem>,
        limits: &Limits,
        console: &mut dyn Console,
    ) -> Result<Run, Failure> {
        let Some(Problem {
            input,
            query,
            propositions,
            ..
        }) = model
        else {
            return semantics::run(&self.input, &self.query, seed, None, limits, console);
        };
        let atoms = Vec::from_iter(propositions.iter().map(|(_, atom)| atom.clone()));
        let rules = match input {
            Input::Graph(rules) => Some(rules),
            _ => None,
        };
        semantics::with_model(input, query, &atoms, limits, |model| {
            let guest = Guest {
                model,
                propositions,
                rules,
                limits,
            };
            semantics::run(&self.input, &self.query, seed, Some(guest), limits, console)
        })?
    }

    pub fn report_of(&self, run: Run) -> Report {
        self.completed(Report::of_run(run, semantics::describe(&self.input)))
    }

    /// The predicate abstraction of a program, as a net.
    pub fn abstraction(&self, how: ExportOptions, limits: &Limits) -> Result<Net, Failure> {
        let engine = PredicateAbstraction {
            predicates: self.predicates.clone(),
        };
        let job = Job {
            input: &self.input,
            query: &self.query,
            limits,
            replayer: semantics::confirm,
        };
        Ok(scoopc_engine_symbolic::export(&engine, &job, how)?)
    }

    /// The report's run and certificates, if it has any, as they are stored.
    pub fn evidence(&self, report: &Report) -> Option<Evidence> {
        let has_run = report
            .claims
            .iter()
            .any(|claim| self.certifier(claim).is_none());
        (!report.claims.is_empty()).then(|| Evidence {
            digest: has_run.then(|| self.digest()).flatten(),
            probes: self.query.probes.clone(),
            propositions: self.propositions_file.clone(),
            arithmetic: self.arithmetic,
            ..Evidence::new(report.claims.clone())
        })
    }

    fn digest(&self) -> Option<String> {
        match &self.input {
            Input::Regions(_) | Input::Graph(_) => self.source_digest.clone(),
            Input::Threads(input) => Some(scoopc_engine_threads::digest(input.program())),
            Input::Prs(input) => Some(scoopc_engine_prs::digest(&input.prs)),
            Input::Net(_) => None,
        }
    }

    fn is_subject_of(&self, evidence: &Evidence) -> bool {
        match &self.input {
            Input::Threads(input) => scoopc_engine_threads::is_about(evidence, input.program()),
            _ => evidence.digest == self.digest(),
        }
    }

    /// The engine that checks the claim, if it is a certificate.
    fn certifier(&self, claim: &Claim) -> Option<&dyn Engine> {
        let mut engines = self.engines.iter().map(Box::as_ref);
        engines.find(|engine| engine.certificate_types().contains(&&*claim.content_type))
    }

    /// Follows the stored run. The problem must have been [loaded for it](crate::load_for).
    pub fn replay(
        &self,
        evidence: &Evidence,
        limits: &Limits,
        console: &mut dyn Console,
    ) -> Result<Report, Rejection> {
        let Some(claim) = evidence
            .claims
            .iter()
            .find(|claim| self.certifier(claim).is_none())
        else {
            let fault = "it is a certificate, which `validate` checks";
            return Err(Rejection::Malformed(fault.to_owned()));
        };
        let mut report = self.report_of(self.replay_claim(evidence, claim, limits, console)?);
        report.claims.push(claim.clone());
        Ok(report)
    }

    /// What the evidence shows, if all of it stands.
    pub fn validate(&self, evidence: &Evidence, limits: &Limits) -> Result<String, Rejection> {
        let mut shown = Vec::new();
        for claim in &evidence.claims {
            shown.push(match self.certifier(claim) {
                Some(engine) => engine.check_certificate(&self.input, claim, limits)?,
                None => {
                    let run =
                        self.replay_claim(evidence, claim, limits, &mut Silent(limits.clone()))?;
                    self.shown_by(claim, &run)
                }
            });
        }
        Ok(shown.join(", and "))
    }

    fn shown_by(&self, claim: &Claim, run: &Run) -> String {
        let shown = match (&claim.property, &run.end, &self.input) {
            (Some(property), ..) => property.text.kind().to_string(),
            (None, RunEnd::Violation(kind), Input::Net(input)) => {
                scoopc_engine_nets::shown_by_run(input, *kind)
            }
            (None, RunEnd::Violation(kind), _) => kind.to_string(),
            (None, ..) => "a run that the formula observes".to_owned(),
        };
        match run.runtime {
            Some(runtime) => format!("{shown} under {runtime}"),
            None => shown,
        }
    }

    fn replay_claim(
        &self,
        evidence: &Evidence,
        claim: &Claim,
        limits: &Limits,
        console: &mut dyn Console,
    ) -> Result<Run, Rejection> {
        if !self.is_subject_of(evidence) {
            let fault = "it was made from other sources, constants or arguments";
            return Err(Rejection::Malformed(fault.to_owned()));
        }
        let run = semantics::replay(&self.input, &self.query, claim, limits, console)?;
        // One run shows neither a CTL formula, nor that a cycle is fair. So those are checked again.
        let Some(claimed) = claim
            .property
            .as_ref()
            .filter(|claimed| claimed.fair || claimed.text.kind() == Kind::Ctl)
        else {
            return Ok(run);
        };
        let query = self.query.narrowed_to(vec![claimed.text.kind()]);
        let report = check(&self.input, &query, &self.engines, limits)
            .map_err(|_| Rejection::Malformed("its formula does not fit the input".to_owned()))?;
        match (report.verdict, report.reason) {
            (_, Some(reason)) => Err(Rejection::Unfinished(Limit::Unsupported(reason.into()))),
            (verdict, None) if (verdict == Verdict::Safe) == claimed.holds => Ok(run),
            _ => Err(Rejection::Wrong(
                "the formula has the other value".to_owned(),
            )),
        }
    }

    /// A witness names a call by its right parenthesis, and anything else by its statement.
    fn place_waypoints(&self, landmarks: &mut [Landmark]) {
        for file in (0..).map_while(|id| self.sources.get(id).ok()) {
            let text = scoopc_c::SourceText::new(file.source());
            for Landmark {
                position, passage, ..
            } in landmarks
                .iter_mut()
                .filter(|it| it.position.file == *file.name())
            {
                let moved = match passage {
                    Passage::Start | Passage::Input(_) => text.end_of_call(position),
                    Passage::Switch | Passage::Fault => text.start_of_statement(position),
                };
                *position = moved.unwrap_or(position.clone());
            }
        }
    }

    /// The report's violation in SV-COMP's format, if it has one. Fails with a clause.
    pub fn witness(&self, report: &Report, limits: &Limits) -> Option<Result<String, String>> {
        let (Some(competition), Input::Threads(input)) = (&self.competition, &self.input) else {
            return None;
        };
        let claim = report
            .claims
            .first()
            .filter(|_| report.verdict == Verdict::Violated)?;
        let read = |path: &PathBuf| match std::fs::read(path) {
            Ok(bytes) => Ok((path.display().to_string(), bytes)),
            Err(cause) => Err(format!("cannot read {}: {cause}", path.display())),
        };
        let write = || {
            let mut landmarks = scoopc_engine_threads::landmarks(input, claim, limits)?;
            self.place_waypoints(&mut landmarks);
            let inputs: Vec<_> = competition
                .inputs
                .iter()
                .map(read)
                .collect::<Result<_, _>>()?;
            Ok(scoopc_svcomp::witness(
                input.program(),
                &landmarks,
                &competition.property.specification,
                &inputs,
            ))
        };
        Some(write())
    }
}
