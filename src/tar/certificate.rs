//! A proof in a form that can be stored, and checked against a program.

use crate::cover::Question;
use crate::{Limits, Program};
use scoopc_cover::evidence::Rejection;
use scoopc_flat::Model;
use scoopc_search::Monitor;
use scoopc_smt::{Interrupt, Listing};
use scoopc_tar::{Abstraction, Fault, Node, Proof, Slot, Test};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Weakening {
    dropped: BTreeSet<Test>,
    observed: Listing,
}

/// It needs no digest of the program: it is checked against whichever program it is given with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Certificate {
    question: Question,
    strict: bool,
    crowd: Vec<Slot>,
    weakening: Option<Weakening>,
    predicates: Listing,
    nodes: Vec<Node>,
}

impl Certificate {
    pub(super) fn new(question: Question, model: &Model, proof: Proof) -> Certificate {
        Certificate {
            question,
            strict: proof.is_strict,
            crowd: proof.instances,
            weakening: proof.abstraction.map(|it| Weakening {
                dropped: it.dropped,
                observed: model.terms.list(&it.observed),
            }),
            predicates: model.terms.list(&proof.predicates),
            nodes: proof.nodes,
        }
    }

    /// What it shows of the program as it was compiled, if it stands.
    pub fn check(self, program: &Program, limits: &Limits) -> Result<String, Rejection> {
        let claim = self.question.claim(program)?;
        let mut model = self.question.merged_model(program, limits)?;
        if self.strict {
            model.make_strict();
        }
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
        let proof = Proof {
            is_strict: self.strict,
            instances: self.crowd,
            abstraction,
            predicates: read(&self.predicates)?,
            nodes: self.nodes,
        };
        match Interrupt::watch(|| limits.poll().is_err(), |it| proof.check(&model, it)) {
            Ok(_) => Ok(claim),
            Err(Fault::Wrong(clause)) => Err(Rejection::Wrong(clause)),
            Err(Fault::Undecided(why)) => Err(scoopc_refine::limit(why, limits).into()),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct CertificateFile {
    format_version: u32,
    pub traces: Certificate,
}

impl CertificateFile {
    pub fn new(traces: Certificate) -> CertificateFile {
        CertificateFile {
            format_version: FORMAT_VERSION,
            traces,
        }
    }

    /// Whether a file of evidence is of this sort.
    pub fn recognises(text: &str) -> bool {
        crate::cover::has_member(text, "traces")
    }

    pub fn parse(text: &str) -> Result<CertificateFile, String> {
        crate::evidence::parse_versioned(text, FORMAT_VERSION)
    }
}
