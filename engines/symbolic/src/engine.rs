//! What the symbolic engines have in common: which queries they take, and when.

use crate::question::{Question, Unbounded};
use scoopc_engine::{
    Claim, Engine, Input, Job, Limits, Outcome, Prospect, Query, Reason, Refusal, Rejection, Start,
};
use scoopc_flat::{KINDS, Model};
use scoopc_ir::{Action, Diagnostic, Kind, Program, Runtime};
use scoopc_search::Limit;
use std::time::Duration;

/// The search of threads' states goes alone for this long, so that small programs need no solver.
const DELAY_FOR_THREADS: Duration = Duration::from_millis(100);
/// In SCOOP most inputs are sliced away or have few values, and then the search is the better engine.
const DELAY_FOR_REGIONS: Duration = Duration::from_secs(2);

/// A way to decide a question on the flat model of a program.
pub trait Prover: Send + Sync {
    /// As reports give it.
    const NAME: &str;
    /// As a noun phrase.
    const METHOD: &str;
    const CERTIFICATE_TYPES: &[&str];
    /// The programs on which it has a good prospect.
    const SUITS: Unbounded;

    fn model(question: &Question, input: &Input, limits: &Limits) -> Result<Model, Limit>;

    fn prove(
        &self,
        job: &Job,
        question: Question,
        program: &Program,
        model: Model,
    ) -> Result<Outcome, Vec<Diagnostic>>;

    /// As [`Engine::check_certificate`].
    fn check_certificate(
        input: &Input,
        claim: &Claim,
        limits: &Limits,
    ) -> Result<String, Rejection>;
}

/// A prover as an engine.
pub struct Symbolic<P>(pub P);

impl<P: Prover> Engine for Symbolic<P> {
    fn name(&self) -> &'static str {
        P::NAME
    }

    fn can_decide(&self, input: &Input, query: &Query, kind: Kind) -> Result<(), Refusal> {
        let asks = |runtime| query.runtimes.contains(&runtime);
        let clause = match input {
            Input::Net(_) | Input::Prs(_) | Input::Graph(_) => return Err(Refusal::OutOfScope),
            _ if query.max_depth.is_some() => "knows no `--depth`".to_owned(),
            _ if asks(Runtime::Bag) && asks(Runtime::Qoq) => {
                "checks `bag` and `qoq` one at a time".to_owned()
            }
            _ if !KINDS.contains(&kind) => format!("cannot check {kind}"),
            Input::Regions(_) | Input::Threads(_) => return Ok(()),
        };
        Err(Refusal::Because(format!("{} {clause}", P::METHOD)))
    }

    fn start(&self, input: &Input, query: &Query) -> Start {
        let Input::Regions(program) = input else {
            return Start::Beside(DELAY_FOR_THREADS);
        };
        let mut edges = program.procs.values().flat_map(|proc| proc.edges());
        let has_inputs = edges.any(|(_, edge)| matches!(edge.action, Action::Havoc(Some(_), _)));
        if has_inputs && !query.runtimes.contains(&Runtime::Bag) {
            Start::Beside(DELAY_FOR_REGIONS)
        } else {
            Start::OnRequest
        }
    }

    fn run(&self, job: &Job) -> Result<Outcome, Vec<Diagnostic>> {
        let Some(program) = job.input.program() else {
            return Ok(Outcome::default());
        };
        if let Input::Threads(threads) = job.input
            && !threads.is_sequentially_consistent(job.query)
        {
            let clause = format!(
                "{} knows only sequential consistency, and the program has weaker orders",
                P::METHOD
            );
            let mut outcome = Outcome::unknown(Reason::NoEngine(clause));
            outcome.coverage.advice =
                Some("To accept a proof under sequential consistency, add `--memory-model sc`");
            return Ok(outcome);
        }
        let question = Question::of(job.query);
        let model = match P::model(&question, job.input, job.limits) {
            Ok(model) => model,
            Err(limit) => return Ok(Outcome::unknown(job.limits.reason(&limit))),
        };
        let is_suited = Unbounded::of(&model) == P::SUITS;
        job.limits.set_prospect(if is_suited {
            Prospect::Good
        } else {
            Prospect::Poor
        });
        self.0.prove(job, question, program, model)
    }

    fn certificate_types(&self) -> &'static [&'static str] {
        P::CERTIFICATE_TYPES
    }

    fn check_certificate(
        &self,
        input: &Input,
        claim: &Claim,
        limits: &Limits,
    ) -> Result<String, Rejection> {
        P::check_certificate(input, claim, limits)
    }
}
