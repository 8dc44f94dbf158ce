//! Proofs for any number of threads, by predicate abstraction and coverability.

use crate::engine::Prover;
use crate::question::{self, Question, Unbounded};
use crate::witness;
use scoopc_cover::evidence::Invariant;
use scoopc_engine::{
    Claim, Content, Details, Input, Job, Limits, Outcome, Query, Rejection, counted,
};
use scoopc_flat::Model;
use scoopc_ir::{Diagnostic, Label, Program, Sources};
use scoopc_predicates::Table;
use scoopc_refine::{self as refine, Proof, Refiner, Statistics};
use scoopc_search::Limit;
use serde::{Deserialize, Serialize};

const ADVICE: &str = "Allow more time or memory, or suggest predicates with `--predicates FILE`";

/// A file of predicates.
#[derive(Clone, Debug)]
pub struct Predicates {
    file: usize,
    text: String,
}

impl Predicates {
    pub fn new(name: String, text: String, sources: &mut Sources) -> Predicates {
        let file = sources.add(name, text.clone().into());
        Predicates { file, text }
    }
}

#[derive(Default)]
pub struct PredicateAbstraction {
    /// Those to start from.
    pub predicates: Option<Predicates>,
}

impl PredicateAbstraction {
    pub(crate) fn refiner(&self, model: Model, query: &Query) -> Result<Refiner, Vec<Diagnostic>> {
        let mut options = refine::Options {
            predicates: Vec::new(),
            reduces: query.simplifies,
        };
        if let Some(Predicates { file, text }) = &self.predicates {
            options.predicates =
                scoopc_predicates::parse_predicates(&model, text).map_err(|fault| {
                    let label = Label::primary(*file, fault.range);
                    vec![
                        Diagnostic::error()
                            .with_message(fault.message)
                            .with_label(label),
                    ]
                })?;
        }
        Ok(Refiner::new(model, &options))
    }
}

impl Prover for PredicateAbstraction {
    const NAME: &str = "cover";
    const METHOD: &str = "predicate abstraction";
    const CERTIFICATE_TYPES: &[&str] = &[Certificate::TYPE];
    const SUITS: Unbounded = Unbounded::Threads;

    fn model(question: &Question, input: &Input, limits: &Limits) -> Result<Model, Limit> {
        question.model(input, limits)
    }

    fn prove(
        &self,
        job: &Job,
        question: Question,
        program: &Program,
        model: Model,
    ) -> Result<Outcome, Vec<Diagnostic>> {
        let limits = job.limits;
        let mut refiner = self.refiner(model, job.query)?;
        let outcome =
            match refiner.decide(limits, &mut |path| witness::confirm(job, &question, path)) {
                refine::Outcome::Violated(finding) => Outcome::of_search(Ok(finding)),
                refine::Outcome::Unknown(limit, place) => {
                    let reason =
                        question::reason(&limit, place.map(|span| program.position(span)), limits);
                    let has_sizes = program.constants.iter().any(|constant| constant.value > 1);
                    let advice = (reason.is_lack_of_resources() && !has_sizes).then_some(ADVICE);
                    let mut outcome = Outcome::unknown(reason);
                    outcome.coverage.advice = advice;
                    outcome
                }
                refine::Outcome::Safe(proof) => {
                    let mut outcome = Outcome::proved(question.kinds.clone());
                    if job.query.wants_certificates {
                        let certificate = Certificate::new(question, &refiner.model, proof);
                        outcome.certificates.push(Claim::new(&certificate));
                    }
                    outcome
                }
            };
        Ok(outcome.with_details(details(&refiner)))
    }

    fn check_certificate(
        input: &Input,
        claim: &Claim,
        limits: &Limits,
    ) -> Result<String, Rejection> {
        let certificate: Certificate = claim.read()?;
        let shown = certificate.question.shown(input)?;
        let question = certificate.question.clone();
        let hints = certificate.predicates.clone();
        let proves_again = || {
            let model = question.model(input, limits)?;
            let predicates = hints.iter().filter_map(|hint| model.terms.parse(hint).ok());
            let options = refine::Options {
                predicates: predicates.collect(),
                reduces: true,
            };
            let outcome = Refiner::new(model, &options).decide(limits, &mut |_| Ok(()));
            Ok(matches!(outcome, refine::Outcome::Safe(_)))
        };
        question.migrate(certificate.check(input, limits), limits, proves_again)?;
        Ok(shown)
    }
}

#[derive(Serialize, Deserialize)]
struct Certificate {
    question: Question,
    strict: bool,
    predicates: Vec<String>,
    table: Table,
    invariant: Option<Box<Invariant>>,
}

impl Content for Certificate {
    const TYPE: &str = "predicate-abstraction";
}

impl Certificate {
    fn new(question: Question, model: &Model, proof: Proof) -> Certificate {
        Certificate {
            question,
            strict: proof.is_strict,
            predicates: proof
                .predicates
                .iter()
                .map(|&predicate| model.terms.show(predicate))
                .collect(),
            table: proof.table,
            invariant: proof.invariant,
        }
    }

    fn check(self, input: &Input, limits: &Limits) -> Result<(), Rejection> {
        let mut model = self.question.model(input, limits)?;
        if self.strict {
            model.make_strict();
        }
        let parse = |text: &String| {
            let parsed = model.terms.parse(text);
            parsed.map_err(|error| Rejection::Wrong(format!("in `{text}`, {}", error.message)))
        };
        let proof = Proof {
            is_strict: self.strict,
            predicates: self
                .predicates
                .iter()
                .map(parse)
                .collect::<Result<_, _>>()?,
            table: self.table,
            invariant: self.invariant,
        };
        proof.check(&model, limits)
    }
}

fn details(refiner: &Refiner) -> Details {
    #[derive(Serialize)]
    struct Section {
        /// In the form that `--predicates` reads.
        predicates: Vec<String>,
        #[serde(flatten)]
        statistics: Statistics,
    }
    let last = refiner.history.last().into_iter().flatten();
    let statistics = refiner.statistics;
    let predicates: Vec<String> = last.map(|&term| refiner.model.terms.show(term)).collect();
    let mut line = format!(
        "cover: {} after {}",
        counted(predicates.len(), "predicate"),
        counted(statistics.refinements, "refinement")
    );
    if statistics.shared_states > 0 {
        let shared = counted(statistics.shared_states, "shared state");
        line += &format!(
            "; {shared}, {}",
            counted(statistics.local_states, "local state")
        );
    }
    let mut details = Details::default().with_figure(line);
    details
        .figures
        .extend(predicates.iter().map(|predicate| format!("  {predicate}")));
    details.with_section(
        "abstraction",
        Section {
            predicates,
            statistics,
        },
    )
}
