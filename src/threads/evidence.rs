//! A run of threads in a form that can be stored, and replayed.

use crate::limits::Grace;
use crate::{Kind, Limits, Program, Report, Verdict};
use scoopc_ir::{Origin, Trace};
use scoopc_machine::Console;
use scoopc_machine::threads::{Counterexample, replay};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// The kinds of violation that end the run.
    pub kinds: Vec<Kind>,
    pub run: Counterexample,
}

impl Evidence {
    /// Runs the program as it was compiled. Fails, with a clause, if that shows no violation.
    pub fn replay(self, program: &Program, console: &mut dyn Console) -> Result<Report, String> {
        let (kind, Trace { steps, waits, .. }) = replay(program, &self.kinds, &self.run, console)?;
        Ok(Report {
            verdict: Verdict::Violated,
            kind: Some(kind),
            engine: "run",
            trace: steps,
            waits,
            run: Some(self),
            ..Report::of(Vec::new())
        })
    }
}

/// The report of the violation that an engine has found, if that replays.
pub fn confirm(
    program: &Program,
    kinds: &[Kind],
    mut run: Counterexample,
    limits: &Limits,
) -> Result<Report, String> {
    run.events.retain(|event| event.origin != Origin::GHOST);
    Evidence {
        kinds: kinds.to_vec(),
        run,
    }
    .replay(program, &mut Grace(limits))
}

#[derive(Serialize, Deserialize)]
pub struct EvidenceFile {
    format_version: u32,
    program: String,
    pub threads: Evidence,
}

/// A digest of the code, without the places that it comes from.
fn fingerprint(program: &Program) -> String {
    let mut digest = Sha256::new();
    program
        .blocks
        .values()
        .for_each(|block| digest.update(block.to_string()));
    program
        .procs
        .values()
        .for_each(|proc| digest.update(format!("{proc:#}")));
    format!("{:x}", digest.finalize())
}

impl EvidenceFile {
    pub fn new(program: &Program, threads: Evidence) -> EvidenceFile {
        EvidenceFile {
            format_version: FORMAT_VERSION,
            program: fingerprint(program),
            threads,
        }
    }

    pub fn parse(text: &str) -> Result<EvidenceFile, String> {
        crate::evidence::parse_versioned(text, FORMAT_VERSION)
    }

    pub fn is_about(&self, program: &Program) -> bool {
        self.program == fingerprint(program)
    }
}
