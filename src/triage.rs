//! From a program's first violation to all findings that are wanted, and the verdict without those
//! that are set aside.

use crate::check::{check, may_time_out};
use crate::problem::Problem;
use crate::{known_failures, semantics};
use scoopc_engine::{Claim, Input, Limits, Query, Verdict};
use scoopc_ir::{Conventions, Kind, Program};
use scoopc_load::Failure;
use scoopc_report::{Finding, Report};
use scoopc_search::Monitor;

struct Triage<'p> {
    problem: &'p Problem,
    limits: &'p Limits,
    /// That of the first finding which is not set aside, with the later ones added.
    violation: Option<Report>,
    set_aside: Vec<Finding>,
    /// Those of which engines find a known finding again.
    stubborn_kinds: Vec<Kind>,
}

impl Triage<'_> {
    fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.violation
            .iter()
            .flat_map(|report| &report.findings)
            .chain(&self.set_aside)
    }

    /// Takes a report with one finding.
    fn add(&mut self, mut report: Report) {
        let Some(mut finding) = report.findings.pop() else {
            return;
        };
        finding.set_aside_by = self
            .problem
            .filter
            .sets_aside(&finding, &self.problem.sources);
        // A suppression can tell callers apart that a fingerprint does not.
        let is_same = |known: &Finding| {
            known.fingerprint == finding.fingerprint
                && known.set_aside_by.is_some() == finding.set_aside_by.is_some()
        };
        if self.findings().any(is_same) {
            return;
        }
        if finding.set_aside_by.is_some() {
            return self.set_aside.push(finding);
        }
        let violation = self.violation.get_or_insert(report);
        violation.findings.push(finding);
        if let Some(listener) = &self.problem.on_finding {
            listener(violation);
        }
    }

    /// The report of a run, if the replay confirms its violation.
    fn replay(&self, claim: Claim) -> Option<Report> {
        let Problem { input, query, .. } = self.problem;
        self.limits.poll().ok()?;
        let mut report = self
            .problem
            .report_of(semantics::confirm(input, query, &claim, self.limits).ok()?);
        (report.engine, report.claims) = ("explicit", vec![claim]);
        let stubs = input.program().and_then(scoopc_engine_threads::stubs);
        report.details.remarks.extend(stubs.clone());
        report.assumptions.extend(stubs);
        (report.verdict == Verdict::Violated && !may_time_out(input, &report)).then_some(report)
    }

    /// Adds an engine's violation, and the other races of its run.
    fn add_run(&mut self, report: Report) {
        let claim = report
            .claims
            .first()
            .filter(|claim| claim.property.is_none())
            .cloned();
        self.add(report);
        if let Some(claim) = claim.filter(|_| self.problem.competition.is_none()) {
            for race in semantics::later_races(&self.problem.input, &claim, self.limits) {
                self.replay(race)
                    .into_iter()
                    .for_each(|report| self.add(report));
            }
        }
    }

    fn survey(&mut self) {
        let (Problem { input, query, .. }, limits) = (self.problem, self.limits);
        // The processes of a cluster must all go on with the same kinds.
        if limits.peers.is_none() && !query.safety_kinds().is_empty() {
            semantics::survey(input, query, limits, &mut |claim| {
                self.replay(claim)
                    .into_iter()
                    .for_each(|report| self.add(report))
            });
        }
    }

    fn is_done(&self) -> bool {
        self.violation.is_some() && !self.problem.keeps_going
    }

    /// The program in which the checks that have failed end a run quietly, unless that is the program
    /// itself, and the query without the other kinds that have a finding.
    fn rest(&self, original: &Program) -> (Option<Input>, Query) {
        let (mut checks, mut left_out) = (Vec::new(), self.stubborn_kinds.clone());
        for finding in self.findings() {
            match &known_failures::checks_of(finding, original)[..] {
                [] => left_out.push(finding.kind),
                own => checks.extend(own),
            }
        }
        // Where these are not checked, the same failure comes again as an exception.
        if left_out.contains(&Kind::Contract) || left_out.contains(&Kind::VoidCall) {
            left_out.push(Kind::Exception);
        }
        let mut query = self.problem.query.clone();
        let ends_at_faults = left_out.contains(&Kind::Memory)
            && query.kinds.contains(&Kind::Overflow)
            && original.conventions == Conventions::Native;
        query.kinds.retain(|kind| !left_out.contains(kind));
        query
            .properties
            .retain(|property| !left_out.contains(&property.kind()));
        if !query.properties.is_empty() {
            return (None, self.without_found_kinds(query));
        }
        let input = (!checks.is_empty() || ends_at_faults).then(|| {
            let mut program = known_failures::ending_quietly_at(&checks, original);
            if ends_at_faults {
                program.conventions = Conventions::Harness;
            }
            Input::of_program(program)
        });
        (input, query)
    }

    /// Formulas are about the program as it is, in which no engine can pass over a finding.
    fn without_found_kinds(&self, mut query: Query) -> Query {
        let hides = |finding: &Finding, kind| {
            finding.kind == kind
                || kind == Kind::Exception
                    && matches!(finding.kind, Kind::Contract | Kind::VoidCall)
        };
        query
            .kinds
            .retain(|&kind| !self.findings().any(|finding| hides(finding, kind)));
        query
    }

    /// Checks the rest, until it is proved or no more findings are wanted.
    fn check_the_rest(&mut self) -> Result<Option<Report>, Failure> {
        let Problem { input, engines, .. } = self.problem;
        while let Some(program) = input.program().filter(|_| !self.is_done()) {
            let (changed, query) = self.rest(program);
            if query.kinds.is_empty() {
                break;
            }
            let report = check(
                changed.as_ref().unwrap_or(input),
                &query,
                engines,
                self.limits,
            )?;
            let mut report = self.problem.completed(report);
            let Some(kind) = report.kind.filter(|_| report.verdict == Verdict::Violated) else {
                let is_open = |kind| self.findings().any(|finding| finding.kind == kind);
                report.proved.retain(|&kind| !is_open(kind));
                return Ok(Some(report));
            };
            let known = self.findings().count();
            self.add_run(report);
            if self.findings().count() == known {
                if self.stubborn_kinds.contains(&kind) {
                    break;
                }
                self.stubborn_kinds.push(kind);
            }
        }
        Ok(None)
    }

    /// Puts a run with fewer switches in place of the report's, if one has the same finding.
    fn shorten(&self, report: &mut Report) {
        let claim = report
            .claims
            .first()
            .filter(|claim| claim.property.is_none() && self.problem.competition.is_none());
        let shorter = claim.and_then(|claim| {
            self.replay(semantics::with_fewer_switches(&self.problem.input, claim)?)
        });
        if let Some(mut shorter) = shorter
            && shorter.findings[0].fingerprint == report.findings[0].fingerprint
            && shorter.trace.len() <= report.trace.len()
        {
            report.findings[0] = shorter.findings.remove(0);
            (report.trace, report.waits, report.claims) =
                (shorter.trace, shorter.waits, shorter.claims);
        }
    }
}

impl Problem {
    pub fn check(&self, limits: &Limits) -> Result<Report, Failure> {
        *limits.progress_so_far() = Default::default();
        let mut report = self.decide(limits)?;
        if self.input.program().is_none() {
            return Ok(report);
        } else if report.verdict == Verdict::Violated {
            report = triage(self, report, limits)?;
        }
        if matches!(report.verdict, Verdict::Unknown | Verdict::Complete) {
            report.coverage = Some(limits.progress_so_far().clone());
        }
        Ok(report)
    }
}

/// `first` has a violation.
fn triage(problem: &Problem, first: Report, limits: &Limits) -> Result<Report, Failure> {
    let mut triage = Triage {
        problem,
        limits,
        violation: None,
        set_aside: Vec::new(),
        stubborn_kinds: Vec::new(),
    };
    triage.add_run(first);
    if !triage.is_done() {
        triage.survey();
    }
    let rest = triage.check_the_rest()?;
    let mut report = match (triage.violation.take(), rest) {
        (Some(mut violation), rest) => {
            violation.proved = rest.map_or(violation.proved, |rest| rest.proved);
            triage.shorten(&mut violation);
            violation
        }
        (None, Some(rest)) => rest,
        (None, None) => {
            let mut report = problem.completed(Report::new(
                Verdict::Complete,
                "explicit",
                Default::default(),
            ));
            limits
                .poll()
                .unwrap_or_else(|limit| report.set_unknown(limits.reason(&limit)));
            report
        }
    };
    if report.verdict == Verdict::Safe {
        report.verdict = Verdict::Complete;
    }
    if !triage.set_aside.is_empty() && report.verdict != Verdict::Violated {
        // These searches have passed over the known findings.
        for search in report
            .searches
            .iter_mut()
            .filter(|it| it.verdict == Verdict::Safe)
        {
            search.verdict = Verdict::Complete;
        }
    }
    (report.set_aside, report.details_all_findings) = (triage.set_aside, problem.keeps_going);
    Ok(report)
}
