//! A derivation in a form that can be stored, and replayed.

use super::{Summary, check, story};
use crate::{Kind, Report, Verdict};
use scoopc_ir::prs::{Prs, Rewrite};
use scoopc_prs::Derivation;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct EvidenceFile {
    format_version: u32,
    /// A digest of the rules.
    system: String,
    pub kind: Kind,
    targets: Vec<String>,
    derivation: Vec<Rewrite>,
}

fn fingerprint(prs: &Prs) -> String {
    let mut digest = Sha256::new();
    scoopc_emit::prs(prs, &mut digest).expect("a digest takes any bytes");
    format!("{:x}", digest.finalize())
}

impl EvidenceFile {
    pub(super) fn new(prs: &Prs, kind: Kind, targets: &[String], steps: Derivation) -> Self {
        EvidenceFile {
            format_version: FORMAT_VERSION,
            system: fingerprint(prs),
            kind,
            targets: targets.to_vec(),
            derivation: steps.0,
        }
    }

    /// Refuses evidence about another system.
    pub fn parse(text: &str, prs: &Prs) -> Result<EvidenceFile, String> {
        let file: EvidenceFile = crate::evidence::parse_versioned(text, FORMAT_VERSION)?;
        match file.system == fingerprint(prs) {
            true => Ok(file),
            false => Err("it was made from other rules".to_owned()),
        }
    }

    /// The report of the violation, or why the evidence does not stand.
    pub fn replay(self, prs: &Prs) -> Result<Report, String> {
        let derivation = Derivation(self.derivation);
        derivation.check(prs, &check::goal(prs, self.kind, &self.targets)?)?;
        let mut summary = Summary::of(prs);
        let mut report = Report {
            verdict: Verdict::Violated,
            kind: Some(self.kind),
            engine: "run",
            ..Report::of(Vec::new())
        };
        story::tell(prs, &derivation, &mut report, &mut summary)?;
        report.prs = Some(summary);
        Ok(report)
    }
}
