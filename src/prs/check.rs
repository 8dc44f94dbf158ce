//! `check` for process rewrite systems: the choice of engine for each kind.

use super::{EvidenceFile, Summary, compare, story};
use crate::{Kind, Limits, Report, Verdict};
use scoopc_derive::{is_simulated_by_its_net, to_net};
use scoopc_ir::prs::{Atom, Prs};
use scoopc_prs::{Effort, Goal, Outcome, TermSystem, is_summarisable};
use scoopc_search::{Limit, Options, Reduce};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// Summaries of frames where the rules allow them, and a search of terms elsewhere.
    Prs,
    Explicit,
}

#[derive(Clone, Debug)]
pub struct CheckOptions {
    /// By default `covered` if there are targets, and `deadlock` if not.
    pub kinds: Vec<Kind>,
    /// The program points that `covered` asks about.
    pub targets: Vec<String>,
    pub engine: Engine,
    pub compares_net: bool,
    /// For the search of terms.
    pub max_depth: Option<u64>,
    pub jobs: usize,
}

impl Default for CheckOptions {
    fn default() -> CheckOptions {
        CheckOptions {
            kinds: Vec::new(),
            targets: Vec::new(),
            engine: Engine::Prs,
            compares_net: false,
            max_depth: None,
            jobs: 1,
        }
    }
}

impl CheckOptions {
    pub(super) fn search(&self) -> Options {
        Options {
            finds_deadlocks: false,
            reduce: Reduce::Never,
            hunts: true,
            max_depth: self.max_depth,
            jobs: self.jobs,
        }
    }
}

/// The points that these names mean.
pub fn targets(prs: &Prs, names: &[String]) -> Result<Vec<Atom>, String> {
    let mut points = Vec::new();
    for name in names {
        let found = prs.points_called(name);
        if found.is_empty() {
            return Err(format!("the system has no program point `{name}`"));
        }
        points.extend(found);
    }
    Ok(points)
}

pub(super) fn goal(prs: &Prs, kind: Kind, names: &[String]) -> Result<Goal, String> {
    match kind {
        Kind::Deadlock => Ok(Goal::Deadlock),
        Kind::Covered if names.is_empty() => {
            Err("`--property covered` needs a program point: give `--target LABEL`".to_owned())
        }
        Kind::Covered => targets(prs, names).map(Goal::Points),
        _ => Err(format!(
            "a process rewrite system has the kinds `deadlock` and `covered`, and not `{kind}`"
        )),
    }
}

/// The report, and the evidence of a violation. An error is a question that does not fit.
pub fn check(
    prs: &Prs,
    options: &CheckOptions,
    limits: &Limits,
) -> Result<(Report, Option<EvidenceFile>), String> {
    let kinds = match (&options.kinds[..], &options.targets[..]) {
        ([], []) => &[Kind::Deadlock],
        ([], _) => &[Kind::Covered],
        (kinds, [_, ..]) if !kinds.contains(&Kind::Covered) => {
            return Err("`--target` is for `--property covered`".to_owned());
        }
        (kinds, _) => kinds,
    };
    let goals: Result<Vec<Goal>, String> = (kinds.iter())
        .map(|&kind| goal(prs, kind, &options.targets))
        .collect();
    let (mut report, mut summary, mut evidence) = (Report::of(Vec::new()), Summary::of(prs), None);
    for (&kind, goal) in kinds.iter().zip(goals?) {
        match decide(prs, &goal, options, limits, &mut report, &mut summary) {
            Outcome::Unreachable => report.proved.push(kind),
            Outcome::Unknown(limit) => report.reason = Some(limits.explain(&limit)),
            Outcome::Reached(derivation) => {
                (report.kind, report.reason) = (Some(kind), None);
                story::tell(prs, &derivation, &mut report, &mut summary)?;
                evidence = Some(EvidenceFile::new(prs, kind, &options.targets, derivation));
                break;
            }
        }
    }
    report.verdict = match (report.kind, &report.reason) {
        (Some(_), _) => Verdict::Violated,
        (None, None) => Verdict::Safe,
        (None, Some(_)) => Verdict::Unknown,
    };
    if options.compares_net {
        let is_free = report.proved.contains(&Kind::Deadlock);
        summary.net = Some(compare::compare(prs, is_free, options, limits));
    }
    report.prs = Some(summary);
    Ok((report, evidence))
}

fn decide(
    prs: &Prs,
    goal: &Goal,
    options: &CheckOptions,
    limits: &Limits,
    report: &mut Report,
    summary: &mut Summary,
) -> Outcome {
    if options.engine == Engine::Prs && options.max_depth.is_none() {
        report.engine = "prs";
        let summarised = is_summarisable(prs).then(|| {
            let (outcome, statistics) = scoopc_prs::decide(prs, goal, Effort::default(), limits);
            summary.summaries = Some(statistics);
            outcome
        });
        if matches!(summarised, None | Some(Outcome::Unknown(Limit::Gap(_))))
            && net_refutes(prs, goal, limits)
        {
            report.engine = "cover";
            return Outcome::Unreachable;
        }
        if let Some(outcome) = summarised {
            return outcome;
        }
    }
    let (outcome, statistics) = TermSystem::new(prs).search(goal, options.search(), limits);
    report.engine = "explicit";
    report.states += statistics.states;
    report.transitions += statistics.transitions;
    outcome
}

/// A point that the net cannot mark is unreachable. Of deadlocks the net proves nothing.
fn net_refutes(prs: &Prs, goal: &Goal, limits: &Limits) -> bool {
    let Goal::Points(points) = goal else {
        return false;
    };
    let cover = || scoopc_cover::decide(&to_net(prs, points), &Default::default(), limits).0;
    is_simulated_by_its_net(prs) && matches!(cover(), scoopc_cover::Outcome::Safe(_))
}
