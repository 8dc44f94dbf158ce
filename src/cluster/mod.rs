//! Searches that are spread over processes. Each process loads the same input, joins the others,
//! puts the [`Cluster`] into [`Limits::peers`](crate::Limits), and makes the same call.

use crate::{Limits, Report, Sources};
use indicatif::HumanCount;
use scoopc_search::{Limit, Peers};
use sha2::{Digest, Sha256};
use std::fmt::{self, Formatter};

pub use scoopc_cluster::{Cluster, Identity, Meeting, Summary};

/// What the processes compare. The names of files may differ between machines, so only their texts
/// count.
pub fn identity(sources: &Sources, options: &[String]) -> Identity {
    fn digest<'a>(parts: impl Iterator<Item = &'a str>) -> String {
        let all = parts.fold(Sha256::new(), |all, part| {
            all.chain_update(Sha256::digest(part))
        });
        format!("{:x}", all.finalize())
    }
    let files = (0..).map_while(|id| sources.get(id).ok());
    Identity {
        version: format!("{} {}", env!("CARGO_PKG_VERSION"), std::env::consts::ARCH),
        input: digest(files.map(|file| &**file.source())),
        options: digest(options.iter().map(String::as_str)),
    }
}

/// The report of a cluster that has not come together.
pub fn not_started(limit: &Limit, limits: &Limits) -> Report {
    Report {
        reason: Some(limits.explain(limit)),
        advice: Some("Start every process with the same version, input and options"),
        ..Report::of(Vec::new())
    }
}

/// Adds how the search was divided.
pub fn annotate(mut report: Report, cluster: &Cluster) -> Report {
    if let (Some(_), Err(Limit::Gap(_))) = (&report.reason, cluster.check()) {
        report.advice = Some("Start all again, with more time or memory if a process lacked it");
    }
    report.cluster = Some(cluster.summary());
    report
}

pub(crate) fn write_summary(summary: &Summary, f: &mut Formatter) -> fmt::Result {
    let (all, most) = (
        summary.states.iter().sum::<u64>(),
        summary.states.iter().max(),
    );
    let share = 100.0 * *most.unwrap_or(&0) as f64 / all.max(1) as f64;
    let (count, sent) = (summary.states.len(), HumanCount(summary.bytes_sent));
    writeln!(
        f,
        "  cluster of {count}: at most {share:.1}% of the states in one process, {sent} bytes sent"
    )
}
