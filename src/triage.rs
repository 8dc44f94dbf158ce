//! From a program's first violation to all findings that are wanted, and the verdict without those
//! that are set aside.

use crate::check::{check, may_time_out};
use crate::problem::Problem;
use crate::semantics;
use scoopc_engine::{Claim, Limits, Query, Verdict};
use scoopc_ir::Kind;
use scoopc_load::Failure;
use scoopc_report::{Finding, Report};
use scoopc_search::Monitor;

struct Triage<'p> {
    problem: &'p Problem,
    limits: &'p Limits,
    /// That of the first finding which is not set aside, with the later ones added.
    violation: Option<Report>,
    set_aside: Vec<Finding>,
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
        if self
            .findings()
            .any(|known| known.fingerprint == finding.fingerprint)
        {
            return;
        }
        finding.set_aside_by = self
            .problem
            .filter
            .sets_aside(&finding, &self.problem.sources);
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

    /// No engine can pass over a single finding, so each kind that has one is left out.
    fn rest_of_query(&self) -> Query {
        let mut found = Vec::from_iter(self.findings().map(|finding| finding.kind));
        // Where these are not checked, the same failure comes again as an exception.
        if found.contains(&Kind::Contract) || found.contains(&Kind::VoidCall) {
            found.push(Kind::Exception);
        }
        let mut query = self.problem.query.clone();
        query.kinds.retain(|kind| !found.contains(kind));
        query
            .properties
            .retain(|property| !found.contains(&property.kind()));
        query
    }

    /// Checks the other kinds, until they are proved or no more findings are wanted.
    fn check_the_rest(&mut self) -> Result<Option<Report>, Failure> {
        let Problem { input, engines, .. } = self.problem;
        let mut open = usize::MAX;
        loop {
            let query = self.rest_of_query();
            if self.is_done()
                || query.kinds.is_empty()
                || query.kinds.len() == std::mem::replace(&mut open, query.kinds.len())
            {
                return Ok(None);
            }
            match self
                .problem
                .completed(check(input, &query, engines, self.limits)?)
            {
                report if report.verdict == Verdict::Violated => self.add_run(report),
                report => return Ok(Some(report)),
            }
        }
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
    (report.set_aside, report.details_all_findings) = (triage.set_aside, problem.keeps_going);
    Ok(report)
}
