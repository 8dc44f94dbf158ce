//! A run in a form that can be stored, and replayed on a graph that is rewritten in place.

use super::{LoadOptions, Model, Question, Summary, check, kripke};
use crate::{Diagnostic, Formula, Limits, Report, Sources, Verdict};
use scoopc_ir::Step;
use scoopc_rewrite::{Execution, RuleLabel};
use scoopc_search::{Limit, Monitor};
use serde::{Deserialize, Serialize};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct EvidenceFile {
    format_version: u32,
    /// A digest of its text.
    program: String,
    /// What to load the program with.
    pub options: LoadOptions,
    pub question: Question,
    /// The run is a witness, and no counterexample.
    holds: bool,
    /// Each step, by its number among those that are possible.
    choices: Vec<usize>,
    /// The steps from here on repeat for ever. If there are none, the state is final.
    loop_start: Option<usize>,
}

/// Says what a rule did, and gives the graph after it.
pub(super) fn step(model: &Model, rule: RuleLabel, graph: &str) -> Step {
    Step {
        processor: rule.name,
        position: model.position(rule.place),
        action: format!("⇒ {}", Summary::abridge(graph)),
        changes: Vec::new(),
    }
}

fn require(holds: bool, fault: &str) -> Result<(), Limit> {
    holds.then_some(()).ok_or_else(|| Limit::Gap(fault.into()))
}

impl EvidenceFile {
    pub(super) fn new(
        model: &Model,
        question: &Question,
        holds: bool,
        choices: Vec<usize>,
        loop_start: Option<usize>,
    ) -> EvidenceFile {
        EvidenceFile {
            format_version: FORMAT_VERSION,
            program: model.fingerprint.clone(),
            options: model.options.clone(),
            question: question.clone(),
            holds,
            choices,
            loop_start,
        }
    }

    pub fn parse(text: &str) -> Result<EvidenceFile, String> {
        crate::evidence::parse_versioned(text, FORMAT_VERSION)
    }

    /// The report of the run, or why it does not stand, as a [`Limit::Gap`]. One run cannot show a
    /// CTL formula, so that is also checked again.
    pub fn replay(
        &self,
        model: &Model,
        limits: &Limits,
        sources: &mut Sources,
    ) -> Result<Result<Report, Limit>, Vec<Diagnostic>> {
        if self.program != model.fingerprint {
            return Err(crate::input::error(
                "the evidence was made from another program",
            ));
        }
        let formula = self.question.formula(model, sources)?;
        let mut report = Report {
            verdict: if self.holds {
                Verdict::Complete
            } else {
                Verdict::Violated
            },
            kind: (!self.holds).then(|| self.question.kind()),
            engine: "run",
            ..Report::of(Vec::new())
        };
        let replayed = self
            .tell(model, formula.as_ref(), &mut report, limits)
            .and_then(|()| {
                let Some(Formula::Branching(_)) = formula else {
                    return require(!self.holds, "a run cannot show that this holds");
                };
                let statistics = &mut Default::default();
                let answer = check::decide(
                    model,
                    &self.question,
                    formula.as_ref(),
                    None,
                    statistics,
                    limits,
                );
                require(answer?.0 == self.holds, "the formula has the other value")
            });
        Ok(replayed.map(|()| report))
    }

    /// Replays the run, checks what it claims, and puts it into a report.
    pub(super) fn tell(
        &self,
        model: &Model,
        formula: Option<&Formula>,
        report: &mut Report,
        limits: &Limits,
    ) -> Result<(), Limit> {
        let atoms = formula.map_or(&[][..], Formula::atoms);
        let mut execution = Execution::start_stepwise(model.rewriter(limits), limits)?;
        let (mut graphs, mut trace) = (vec![execution.show()], Vec::new());
        let (mut word, mut looped) = (Vec::new(), None);
        for (index, &choice) in self.choices.iter().enumerate() {
            limits.poll()?;
            if self.loop_start == Some(index) {
                looped = Some(execution.bag());
            }
            word.push(kripke::truths(atoms, &execution.valuation()?, false));
            let missing = || Limit::Gap(format!("step {} is not possible", index + 1).into());
            let (rule, graph) = (
                execution.take(choice)?.ok_or_else(missing)?,
                execution.show(),
            );
            trace.push(step(model, rule, &graph));
            graphs.push(graph);
        }
        match looped {
            Some(bag) => require(execution.bag() == bag, "the cycle does not close")?,
            None if self.loop_start.is_some() || formula.is_none() => {
                require(execution.choices()? == 0, "a rule applies at the end")?;
                word.push(kripke::truths(atoms, &execution.valuation()?, true));
            }
            None => {}
        }
        if let Some(Formula::Linear(bad_runs)) = formula {
            let parts = (self.loop_start.filter(|&at| at < word.len())).map(|at| word.split_at(at));
            let is_bad = parts.is_some_and(|(prefix, cycle)| bad_runs.accepts(prefix, cycle));
            require(is_bad, "the run does not break the formula")?;
        }
        (report.trace, report.loop_start) = (trace, self.loop_start);
        report.lmntal = Some(Summary {
            graphs,
            steps: None,
        });
        Ok(())
    }
}
