//! A violation in a form that can be stored, and replayed on the concrete machine.

use scoopc_ir::{Kind, Program, Runtime, Sources, Trace};
use scoopc_machine::{Console, Execution, Machine, ProcessorPath, Schedule};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const FORMAT_VERSION: u32 = 1;

/// What happens at the end of a schedule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Claim {
    /// Some processor fails.
    Fault,
    /// These processors wait for ever.
    Deadlock(Vec<ProcessorPath>),
    /// The run shows something about a temporal formula.
    Observed {
        /// Decisions that follow the schedule, and can then be repeated for ever.
        cycle: Option<Schedule>,
        /// The probes' counts along the schedule and one turn of the cycle, without repeats.
        counts: Vec<Vec<u32>>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub runtime: Runtime,
    /// The kinds of violation that end the run.
    pub kinds: Vec<Kind>,
    pub schedule: Schedule,
    pub claim: Claim,
}

/// What a replay has confirmed.
pub struct Replayed {
    /// None for a claim about a formula.
    pub kind: Option<Kind>,
    pub trace: Trace,
}

impl Evidence {
    /// Runs the program as it was compiled, without slicing, caching or reductions.
    pub fn replay(&self, program: &Program, console: &mut dyn Console) -> Result<Replayed, String> {
        let machine = Machine::new(program, self.runtime, &self.kinds);
        let mut execution = Execution::new(&machine, console, true);
        let mut loop_start = None;
        let confirmed = execution
            .follow(&self.schedule)
            .and_then(|()| match &self.claim {
                Claim::Fault => execution.confirm_fault().map(Some),
                Claim::Deadlock(stuck) => execution.confirm_deadlock(stuck).map(Some),
                Claim::Observed { cycle, counts } => {
                    execution.settle();
                    if let Some(cycle) = cycle {
                        loop_start = Some(execution.mark());
                        execution.follow(cycle)?;
                        execution.settle();
                    }
                    execution.confirm_counts(counts).map(|()| None)
                }
            });
        let kind = confirmed.map_err(|mismatch| mismatch.to_string())?;
        Ok(Replayed {
            kind,
            trace: Trace {
                loop_start,
                ..execution.into_trace()
            },
        })
    }
}

/// Evidence as it is stored, with what identifies the program.
#[derive(Serialize, Deserialize)]
pub struct EvidenceFile {
    format_version: u32,
    /// See [`EvidenceFile::fingerprint`].
    pub program: String,
    /// What the formula observes, if the evidence is about one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub probes: Vec<scoopc_ir::ProbeRequest>,
    #[serde(flatten)]
    pub evidence: Evidence,
}

impl EvidenceFile {
    pub fn new(
        program: String,
        probes: Vec<scoopc_ir::ProbeRequest>,
        evidence: Evidence,
    ) -> EvidenceFile {
        EvidenceFile {
            format_version: FORMAT_VERSION,
            program,
            probes,
            evidence,
        }
    }

    pub fn parse(text: &str) -> Result<EvidenceFile, String> {
        parse_versioned(text, FORMAT_VERSION)
    }

    /// A digest of the user's sources and of the options that change the program. Names of
    /// files and the white space in them do not count.
    pub fn fingerprint(
        program: &Program,
        sources: &Sources,
        options: &scoopc_scoop::Options,
    ) -> String {
        let is_users = |name: &String| {
            program
                .files
                .values()
                .any(|file| !file.library && file.name == *name)
        };
        let files = (0..)
            .map_while(|id| sources.get(id).ok())
            .filter(|file| is_users(file.name()));
        let mut parts: Vec<String> = files
            .map(|file| file.source().split_whitespace().collect())
            .collect();
        parts.extend(
            options
                .defines
                .iter()
                .map(|(name, value)| format!("{}={value}", name.to_lowercase())),
        );
        parts.sort();
        parts.extend(
            options
                .root
                .iter()
                .chain(&options.target_name)
                .map(|name| name.to_lowercase()),
        );
        parts.extend_from_slice(&options.arguments);
        format!("{:x}", Sha256::digest(parts.join("\0")))
    }
}

/// Reads JSON whose `format_version` is the given one.
pub(crate) fn parse_versioned<T: serde::de::DeserializeOwned>(
    text: &str,
    version: u32,
) -> Result<T, String> {
    #[derive(Deserialize)]
    struct Header {
        format_version: u32,
    }
    let header: Header = serde_json::from_str(text).map_err(|cause| cause.to_string())?;
    match header.format_version {
        found if found == version => serde_json::from_str(text).map_err(|cause| cause.to_string()),
        other => Err(format!(
            "its format version is {other}, and this scoopc reads {version}"
        )),
    }
}
