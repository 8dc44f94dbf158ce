//! `check` for LMNtal programs.

use super::kripke::{self, Run};
use super::{EvidenceFile, Model, Summary};
use crate::{Diagnostic, Formula, Kind, Limits, Report, Sources, Verdict};
use scoopc_rewrite::{Shared, StateSpace, Sweep};
use scoopc_search::{Checker, Limit, Options, Outcome, Reduce, Statistics};
use serde::{Deserialize, Serialize};

/// The search engine's random runs find deep deadlocks. After these turns, about a second, a sweep
/// takes over, which needs a fifth of the memory.
const CHECKER_TURNS: usize = 7;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    /// Is there a state in which no rule applies?
    Deadlock,
    Ltl(String),
    Ctl(String),
    NeverClaim {
        file: String,
        text: String,
    },
}

impl Question {
    pub fn kind(&self) -> Kind {
        match self {
            Question::Deadlock => Kind::Deadlock,
            Question::Ltl(_) | Question::NeverClaim { .. } => Kind::Ltl,
            Question::Ctl(_) => Kind::Ctl,
        }
    }

    pub(super) fn formula(
        &self,
        model: &Model,
        sources: &mut Sources,
    ) -> Result<Option<Formula>, Vec<Diagnostic>> {
        let names = Some(&model.names[..]);
        let formula = match self {
            Question::Deadlock => return Ok(None),
            Question::Ltl(text) => Formula::ltl_over(text, names, sources)?,
            Question::Ctl(text) => Formula::ctl_over(text, names, sources)?,
            Question::NeverClaim { file, text } => {
                Formula::never_claim_over(file, text, names, sources)?
            }
        };
        Ok(Some(formula))
    }
}

/// Answers the questions up to the first violation, and gives the evidence of the trace.
pub fn check(
    model: &Model,
    questions: &[Question],
    max_depth: Option<u64>,
    limits: &Limits,
    sources: &mut Sources,
) -> Result<(Report, Option<EvidenceFile>), Vec<Diagnostic>> {
    if questions.is_empty() {
        let explored =
            super::explore(model, max_depth, limits, None).map_err(crate::input::error)?;
        return Ok((without_questions(explored), None));
    }
    let formulas: Result<Vec<_>, _> = questions
        .iter()
        .map(|q| q.formula(model, sources))
        .collect();
    let (mut report, mut shown, mut open) = (Report::of(Vec::new()), None, Vec::new());
    report.lmntal = Some(Summary::default());
    for (question, formula) in questions.iter().zip(formulas?) {
        let mut statistics = Statistics::default();
        let answer = decide(
            model,
            question,
            formula.as_ref(),
            max_depth,
            &mut statistics,
            limits,
        );
        report.states += statistics.states;
        report.transitions += statistics.transitions;
        report.final_states += statistics.final_states;
        // A trace that does not replay shows nothing.
        let told = answer.and_then(|(holds, evidence)| {
            if let Some(evidence) = evidence {
                evidence.tell(model, formula.as_ref(), &mut report, limits)?;
                shown = Some(evidence);
            } else if !holds {
                (report.trace, report.loop_start, shown) = (Vec::new(), None, None);
                report.lmntal = Some(Summary::default());
            }
            Ok(holds)
        });
        match told {
            Ok(true) => report.proved.push(question.kind()),
            Ok(false) => {
                (report.kind, report.reason) = (Some(question.kind()), None);
                break;
            }
            Err(limit) => {
                open.push(question.kind());
                report.reason = Some(limits.explain(&limit));
            }
        }
    }
    report.proved.dedup();
    report
        .proved
        .retain(|kind| !open.contains(kind) && report.kind != Some(*kind));
    report.verdict = match (report.kind, &report.reason) {
        (Some(_), _) => Verdict::Violated,
        (None, None) => Verdict::Safe,
        (None, Some(_)) => Verdict::Unknown,
    };
    Ok((report, shown))
}

/// No graph is an error in itself.
fn without_questions(explored: Report) -> Report {
    match explored.verdict {
        Verdict::Complete => Report {
            verdict: Verdict::Safe,
            advice: Some("Give a property with `--property deadlock`, `--ltl`, `--ctl` or `--nc`"),
            ..explored
        },
        _ => explored,
    }
}

pub(super) fn decide(
    model: &Model,
    question: &Question,
    formula: Option<&Formula>,
    max_depth: Option<u64>,
    statistics: &mut Statistics,
    limits: &Limits,
) -> Result<(bool, Option<EvidenceFile>), Limit> {
    let mut space = StateSpace::new(model.rewriter(limits), limits)?;
    let (holds, run) = match formula {
        Some(formula) => kripke::decide(&mut space, formula, statistics, limits)?,
        None => {
            let path = find_final_state(&mut space, max_depth, statistics, limits)?;
            let loop_start = None;
            (
                path.is_none(),
                path.map(|states| Run { states, loop_start }),
            )
        }
    };
    let Some(Run { states, loop_start }) = run else {
        return Ok((holds, None));
    };
    let choices = space.choices_along(&states, limits)?;
    let evidence = EvidenceFile::new(model, question, holds, choices, loop_start);
    Ok((holds, Some(evidence)))
}

fn find_final_state(
    space: &mut StateSpace,
    max_depth: Option<u64>,
    statistics: &mut Statistics,
    limits: &Limits,
) -> Result<Option<Vec<u32>>, Limit> {
    let system = Shared::new(space, limits);
    let options = Options {
        reduce: Reduce::Never,
        max_depth,
        ..Options::default()
    };
    let mut checker = Checker::new(&system, options);
    let turns = if limits.peers.is_some() {
        0
    } else {
        CHECKER_TURNS
    };
    let outcome = (0..turns).find_map(|_| checker.take_turn(limits));
    *statistics = checker.statistics();
    match outcome {
        Some(Outcome::Exhausted) => return Ok(None),
        Some(Outcome::Violated(trace)) => {
            let targets = trace.labels.iter().map(|label| label.0);
            return Ok(Some([0].into_iter().chain(targets).collect()));
        }
        Some(Outcome::Incomplete(_)) | None => drop(checker),
    }
    let stops_at_final = true;
    space.sweep(
        Sweep {
            stops_at_final,
            max_depth,
        },
        statistics,
        limits,
    )
}
