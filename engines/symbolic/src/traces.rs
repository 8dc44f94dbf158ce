//! Proofs for a fixed number of threads and any data, by trace abstraction.

use crate::engine::Prover;
use crate::question::{self, Question, Unbounded};
use crate::{Strategy, witness};
use scoopc_engine::{Claim, Content, Details, Input, Job, Limits, Outcome, Rejection, counted};
use scoopc_flat::Model;
use scoopc_ir::{Diagnostic, Position, Program};
use scoopc_search::{Limit, Monitor};
use scoopc_smt::{Interrupt, Listing};
use scoopc_tar::{self as tar, Abstraction, Layer, Node, Order, Proof, Slot, Test};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Default)]
pub struct TraceAbstraction {
    pub strategy: Strategy,
}

impl TraceAbstraction {
    /// As one engine among others: it leaves programs with many threads to those.
    pub fn for_portfolio() -> TraceAbstraction {
        let strategy = Strategy {
            max_instances: 6,
            ..Strategy::default()
        };
        TraceAbstraction { strategy }
    }
}

impl Prover for TraceAbstraction {
    const NAME: &str = "tar";
    const METHOD: &str = "trace abstraction";
    const CERTIFICATE_TYPES: &[&str] = &[Certificate::TYPE];
    const SUITS: Unbounded = Unbounded::Data;

    fn model(question: &Question, input: &Input, limits: &Limits) -> Result<Model, Limit> {
        question.merged_model(input, limits)
    }

    fn prove(
        &self,
        job: &Job,
        question: Question,
        program: &Program,
        mut model: Model,
    ) -> Result<Outcome, Vec<Diagnostic>> {
        let limits = job.limits;
        let (answer, statistics) = Interrupt::watch(
            || limits.poll().is_err(),
            |interrupt| {
                let mut engine = tar::Engine::new(&self.strategy, interrupt);
                let mut confirm = |path: &_| witness::confirm(job, &question, path);
                let answer = engine.decide(&mut model, &|| _ = limits.poll(), &mut confirm);
                (answer, engine.statistics)
            },
        );
        let mut summary = Summary::of(program, &model, &statistics);
        let outcome = match answer {
            tar::Outcome::Violated(finding) => Outcome::of_search(Ok(finding)),
            tar::Outcome::Undecided(why) => Outcome::unknown(question::reason(
                &scoopc_refine::limit(why, limits),
                None,
                limits,
            )),
            tar::Outcome::Unknown(why, location) => {
                let place = location.and_then(|location| model.locations[location].span);
                Outcome::unknown(question::reason(
                    &Limit::Unsupported(why.into()),
                    place.map(|span| program.position(span)),
                    limits,
                ))
            }
            tar::Outcome::Safe(proof) => {
                summary.predicates = proof.predicates.len();
                summary.nodes = proof.nodes.len();
                let mut outcome = Outcome::proved(question.kinds.clone());
                if job.query.wants_certificates {
                    let certificate = Certificate::new(question, &model, proof);
                    outcome.certificates.push(Claim::new(&certificate));
                }
                outcome
            }
        };
        Ok(outcome.with_details(summary.into_details()))
    }

    fn check_certificate(
        input: &Input,
        claim: &Claim,
        limits: &Limits,
    ) -> Result<String, Rejection> {
        let certificate: Certificate = claim.read()?;
        let shown = certificate.question.shown(input)?;
        let question = certificate.question.clone();
        let proves_again = || {
            let mut model = question.merged_model(input, limits)?;
            let decide = |interrupt: &Interrupt| {
                let strategy = Strategy::default();
                tar::Engine::new(&strategy, interrupt).decide(&mut model, &|| (), &mut |_| Ok(()))
            };
            let outcome = Interrupt::watch(|| limits.poll().is_err(), decide);
            Ok(matches!(outcome, tar::Outcome::Safe(_)))
        };
        question.migrate(certificate.check(input, limits), limits, proves_again)?;
        Ok(shown)
    }
}

#[derive(Serialize, Deserialize)]
struct Weakening {
    dropped: BTreeSet<Test>,
    observed: Listing,
}

#[derive(Serialize, Deserialize)]
struct Certificate {
    question: Question,
    strict: bool,
    #[serde(rename = "crowd")]
    instances: Vec<Slot>,
    weakening: Option<Weakening>,
    predicates: Listing,
    nodes: Vec<Node>,
}

impl Content for Certificate {
    const TYPE: &str = "trace-abstraction";
}

impl Certificate {
    fn new(question: Question, model: &Model, proof: Proof) -> Certificate {
        Certificate {
            question,
            strict: proof.is_strict,
            instances: proof.instances,
            weakening: proof.abstraction.map(|abstraction| Weakening {
                dropped: abstraction.dropped,
                observed: model.terms.list(&abstraction.observed),
            }),
            predicates: model.terms.list(&proof.predicates),
            nodes: proof.nodes,
        }
    }

    fn check(self, input: &Input, limits: &Limits) -> Result<(), Rejection> {
        let mut model = self.question.merged_model(input, limits)?;
        if self.strict {
            model.make_strict();
        }
        let proof = self.into_proof(&model)?;
        let check = |interrupt: &Interrupt| proof.check(&model, interrupt);
        match Interrupt::watch(|| limits.poll().is_err(), check) {
            Ok(_) => Ok(()),
            Err(fault) => Err(scoopc_refine::rejection(fault, limits)),
        }
    }

    fn into_proof(self, model: &Model) -> Result<Proof, Rejection> {
        let read = |listing| {
            let terms = model.terms.read(listing);
            terms.map_err(|(text, error)| {
                Rejection::Wrong(format!("in `{text}`, {}", error.message))
            })
        };
        let abstraction = match &self.weakening {
            None => None,
            Some(Weakening { dropped, observed }) => Some(Abstraction {
                dropped: dropped.clone(),
                observed: read(observed)?,
            }),
        };
        Ok(Proof {
            is_strict: self.strict,
            instances: self.instances,
            abstraction,
            predicates: read(&self.predicates)?,
            nodes: self.nodes,
        })
    }
}

/// Two steps that use a variable in common, and that the proof takes in one order only.
#[derive(Serialize)]
struct Commutation {
    layer: Layer,
    steps: [Option<Position>; 2],
}

#[derive(Serialize)]
struct Summary {
    threads: usize,
    refinements: usize,
    queries: u64,
    /// These and the rest describe the proof, if there is one.
    order: Option<Order>,
    predicates: usize,
    nodes: usize,
    commutations: Vec<Commutation>,
}

impl Summary {
    fn of(program: &Program, model: &Model, statistics: &tar::Statistics) -> Summary {
        let position = |edge| model.edges[edge].span.map(|span| program.position(span));
        let commutations = statistics
            .commuted
            .iter()
            .map(|&(layer, edges)| Commutation {
                layer,
                steps: edges.map(position),
            });
        Summary {
            threads: statistics.threads,
            refinements: statistics.refinements,
            queries: statistics.queries,
            order: statistics.order,
            predicates: 0,
            nodes: 0,
            commutations: commutations.collect(),
        }
    }

    fn into_details(self) -> Details {
        let refinements = counted(self.refinements, "refinement");
        let mut line = format!("tar: {}, {refinements}", counted(self.threads, "thread"));
        if let Some(order) = self.order {
            let predicates = counted(self.predicates, "predicate");
            let nodes = counted(self.nodes, "node");
            line += &format!("; {predicates}, {nodes} in the {} order", order.name());
        }
        let mut details = Details::default().with_figure(line);
        for layer in Layer::ALL {
            if let count @ 1.. = self
                .commutations
                .iter()
                .filter(|commutation| commutation.layer == layer)
                .count()
            {
                let pairs = counted(count, "pair");
                details.figures.push(format!(
                    "  {} commutativity: {pairs} of steps",
                    layer.name()
                ));
            }
        }
        details.with_section("traces", self)
    }
}
