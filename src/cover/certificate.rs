//! A proof in a form that can be stored, and checked against a program.

use super::Question;
use crate::{Limits, Program};
use scoopc_cover::evidence::{Invariant, Rejection};
use scoopc_flat::Model;
use scoopc_predicates::Table;
use scoopc_refine::Proof;
use serde::{Deserialize, Serialize};

const FORMAT_VERSION: u32 = 1;

/// It needs no digest of the program: it is checked against whichever program it is given with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Certificate {
    question: Question,
    strict: bool,
    predicates: Vec<String>,
    table: Table,
    invariant: Option<Box<Invariant>>,
}

impl Certificate {
    pub(super) fn new(question: Question, model: &Model, proof: Proof) -> Certificate {
        Certificate {
            question,
            strict: proof.is_strict,
            predicates: proof
                .predicates
                .iter()
                .map(|&p| model.terms.show(p))
                .collect(),
            table: proof.table,
            invariant: proof.invariant,
        }
    }

    /// What it shows of the program as it was compiled, if it stands.
    pub fn check(self, program: &Program, limits: &Limits) -> Result<String, Rejection> {
        let claim = self.question.claim(program)?;
        let mut model = self.question.model(program, limits)?;
        if self.strict {
            model.make_strict();
        }
        let predicates = self.predicates.iter().map(|text| {
            let fault = |error: scoopc_smt::SyntaxError| format!("in `{text}`, {}", error.message);
            model
                .terms
                .parse(text)
                .map_err(fault)
                .map_err(Rejection::Wrong)
        });
        let proof = Proof {
            is_strict: self.strict,
            predicates: predicates.collect::<Result<_, _>>()?,
            table: self.table,
            invariant: self.invariant,
        };
        proof.check(&model, limits)?;
        Ok(claim)
    }
}

#[derive(Serialize, Deserialize)]
pub struct CertificateFile {
    format_version: u32,
    pub abstraction: Certificate,
}

impl CertificateFile {
    pub fn new(abstraction: Certificate) -> CertificateFile {
        CertificateFile {
            format_version: FORMAT_VERSION,
            abstraction,
        }
    }

    /// Whether a file of evidence is of this sort.
    pub fn recognises(text: &str) -> bool {
        has_member(text, "abstraction")
    }

    pub fn parse(text: &str) -> Result<CertificateFile, String> {
        crate::evidence::parse_versioned(text, FORMAT_VERSION)
    }
}

/// Whether a text is a JSON object with this member.
pub fn has_member(text: &str, name: &str) -> bool {
    type Outline = std::collections::HashMap<String, serde::de::IgnoredAny>;
    serde_json::from_str(text).is_ok_and(|members: Outline| members.contains_key(name))
}
