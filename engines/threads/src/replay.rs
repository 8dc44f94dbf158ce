//! A run of threads in a form that can be stored, and replayed.

use scoopc_engine::{Claim, Content, Evidence, Rejection, Run, RunEnd};
use scoopc_ir::{Kind, Origin, Program};
use scoopc_machine::Console;
use scoopc_machine::threads::{self, Counterexample};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ThreadsRun {
    /// The kinds of violation that end the run.
    pub kinds: Vec<Kind>,
    pub run: Counterexample,
}

impl Content for ThreadsRun {
    const TYPE: &str = "threads-run";
}

impl ThreadsRun {
    /// The claim of a run that an engine has found, in the program as the passes have left it.
    pub fn claim(kinds: &[Kind], mut run: Counterexample) -> Claim {
        run.events.retain(|event| event.origin != Origin::GHOST);
        let kinds = kinds.to_vec();
        Claim::new(&ThreadsRun { kinds, run })
    }
}

/// Runs the program as it was compiled. Fails if that shows no violation.
pub fn replay(
    program: &Program,
    claim: &Claim,
    console: &mut dyn Console,
) -> Result<Run, Rejection> {
    let ThreadsRun { kinds, run } = claim.read()?;
    let (kind, trace) =
        threads::replay(program, &kinds, &run, console).map_err(Rejection::Wrong)?;
    Ok(Run::new(RunEnd::Violation(kind), trace))
}

/// A digest of the code, without the places that it comes from.
pub fn digest(program: &Program) -> String {
    let mut digest = Sha256::new();
    for block in program.blocks.values() {
        digest.update(block.to_string());
    }
    for proc in program.procs.values() {
        digest.update(format!("{proc:#}"));
    }
    format!("{:x}", digest.finalize())
}

/// Whether the evidence was made from this program.
pub fn is_about(evidence: &Evidence, program: &Program) -> bool {
    evidence.digest == Some(digest(program))
}
