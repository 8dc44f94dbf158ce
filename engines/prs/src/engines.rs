//! The three methods, from the one that decides most to the one that needs least of the rules.

use crate::replay::PrsRun;
use scoopc_derive::{is_simulated_by_its_net, to_net};
use scoopc_engine::{
    Claim, Conclusion, Details, Engine, Input, Job, Outcome, Query, Refusal, Start, counted,
};
use scoopc_ir::prs::{Atom, Prs};
use scoopc_ir::{Diagnostic, Kind};
use scoopc_prs::{Effort, Goal, TermSystem, is_summarisable};
use scoopc_search::Limit;

/// The points that these names mean.
pub fn points(prs: &Prs, names: &[String]) -> Result<Vec<Atom>, String> {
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

pub(crate) fn goal(prs: &Prs, kind: Kind, names: &[String]) -> Result<Goal, String> {
    match kind {
        Kind::Deadlock => Ok(Goal::Deadlock),
        Kind::Covered if names.is_empty() => {
            Err("`--property covered` needs a program point: give `--target LABEL`".to_owned())
        }
        Kind::Covered => points(prs, names).map(Goal::Points),
        _ => Err(format!(
            "`{kind}` is no property of a process rewrite system"
        )),
    }
}

/// Decides the job's kinds one by one, up to the first violation. `decide` gives no outcome for a
/// goal of which it has nothing to say.
fn decide_goals(
    job: &Job,
    mut decide: impl FnMut(&Prs, &Goal, &mut Outcome) -> Option<scoopc_prs::Outcome>,
) -> Result<Outcome, Vec<Diagnostic>> {
    let (mut outcome, targets) = (Outcome::default(), &job.query.points);
    let Input::Prs(input) = job.input else {
        return Ok(outcome);
    };
    for &kind in &job.query.kinds {
        let goal = goal(&input.prs, kind, targets)
            .map_err(|fault| vec![Diagnostic::error().with_message(fault)])?;
        let found = match decide(&input.prs, &goal, &mut outcome) {
            None => continue,
            Some(scoopc_prs::Outcome::Unreachable) => Outcome::proved(vec![kind]),
            Some(scoopc_prs::Outcome::Unknown(limit)) => {
                Outcome::unknown(job.limits.reason(&limit))
            }
            Some(scoopc_prs::Outcome::Reached(derivation)) => {
                let (targets, derivation) = (targets.clone(), derivation.0);
                Outcome::of_search(job.confirm(Claim::new(&PrsRun {
                    kind,
                    targets,
                    derivation,
                })))
            }
        };
        outcome.merge(found);
        if outcome.is_violated() {
            break;
        }
    }
    Ok(outcome)
}

fn takes_summaries(input: &Input, query: &Query) -> bool {
    matches!(input, Input::Prs(input) if query.max_depth.is_none() && is_summarisable(&input.prs))
}

/// Summaries of stack frames, which cope with infinitely many terms.
pub struct FrameSummaries;

impl Engine for FrameSummaries {
    fn name(&self) -> &'static str {
        "prs"
    }

    fn can_decide(&self, input: &Input, query: &Query, _: Kind) -> Result<(), Refusal> {
        takes_summaries(input, query)
            .then_some(())
            .ok_or(Refusal::OutOfScope)
    }

    fn run(&self, job: &Job) -> Result<Outcome, Vec<Diagnostic>> {
        let mut details = Details::default();
        let outcome = decide_goals(job, |prs, goal, _| {
            let (answer, statistics) = scoopc_prs::decide(prs, goal, Effort::default(), job.limits);
            let frames = counted(statistics.frames, "frame");
            let markings = counted(statistics.markings, "marking");
            details = Details::default()
                .with_section("prs", serde_json::json!({"summaries": statistics}))
                .with_figure(format!("prs: {frames}, {markings}"));
            Some(answer)
        });
        Ok(outcome?.with_details(details))
    }
}

/// A point that the system's net cannot mark is unreachable. Of deadlocks the net proves nothing.
pub struct NetAbstraction;

impl Engine for NetAbstraction {
    fn name(&self) -> &'static str {
        "cover"
    }

    fn can_decide(&self, input: &Input, query: &Query, kind: Kind) -> Result<(), Refusal> {
        match (input, kind, query.max_depth) {
            (Input::Prs(input), Kind::Covered, None) if is_simulated_by_its_net(&input.prs) => {
                Ok(())
            }
            _ => Err(Refusal::OutOfScope),
        }
    }

    fn run(&self, job: &Job) -> Result<Outcome, Vec<Diagnostic>> {
        decide_goals(job, |prs, goal, _| {
            let Goal::Points(points) = goal else {
                return None;
            };
            match scoopc_cover::decide(&to_net(prs, points), &Default::default(), job.limits).0 {
                scoopc_cover::Outcome::Safe(_) => Some(scoopc_prs::Outcome::Unreachable),
                scoopc_cover::Outcome::Covered(_)
                | scoopc_cover::Outcome::Unknown(Limit::Unsupported(_)) => None,
                scoopc_cover::Outcome::Unknown(limit) => Some(scoopc_prs::Outcome::Unknown(limit)),
            }
        })
    }
}

/// A search of terms.
pub struct TermSearch;

impl Engine for TermSearch {
    fn name(&self) -> &'static str {
        "explicit"
    }

    fn can_decide(&self, input: &Input, _: &Query, _: Kind) -> Result<(), Refusal> {
        match input {
            Input::Prs(_) => Ok(()),
            _ => Err(Refusal::OutOfScope),
        }
    }

    /// Where summaries give up, there are too many terms.
    fn start(&self, input: &Input, query: &Query) -> Start {
        if takes_summaries(input, query) {
            Start::OnRequest
        } else {
            Start::InTurn
        }
    }

    fn run(&self, job: &Job) -> Result<Outcome, Vec<Diagnostic>> {
        let mut outcome = decide_goals(job, |prs, goal, outcome| {
            let options = job.query.unreduced_search();
            let (answer, statistics) = TermSystem::new(prs).search(goal, options, job.limits);
            outcome.coverage.count(statistics);
            Some(answer)
        })?;
        if let Conclusion::Unknown(_) = outcome.conclusion {
            outcome.coverage.advice =
                Some("A search of terms ends only if there are finitely many");
        }
        Ok(outcome)
    }
}
