//! Puts a file of format version 1 into the envelope. Each language and engine had its own, and
//! their members tell them apart. The contents stay as they are.

use super::{Claim, Evidence, PropertyClaim, TextFile};
use scoopc_ir::ProbeRequest;
use scoopc_temporal::PropertyText;
use serde::Deserialize;
use serde_json::value::RawValue;
use std::collections::BTreeMap;

type Raw = Box<RawValue>;

#[derive(Deserialize)]
struct Members {
    #[serde(alias = "system")]
    program: Option<String>,
    threads: Option<Raw>,
    abstraction: Option<Raw>,
    traces: Option<Raw>,
    /// About a net, each tagged with its sort.
    #[serde(default)]
    claims: Vec<BTreeMap<String, Raw>>,
    schedule: Option<Raw>,
    #[serde(default)]
    probes: Vec<ProbeRequest>,
    derivation: Option<Raw>,
    question: Option<GraphQuestion>,
    #[serde(default)]
    holds: bool,
    options: Option<GraphOptions>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum GraphQuestion {
    Deadlock,
    #[serde(untagged)]
    Property(PropertyText),
}

#[derive(Deserialize)]
struct GraphOptions {
    arithmetic: bool,
    propositions: TextFile,
}

fn claim(content_type: &str, content: Raw) -> Claim {
    Claim {
        content_type: content_type.to_owned(),
        property: None,
        content,
        format_version: 1,
    }
}

pub(super) fn migrate(text: &str) -> serde_json::Result<Evidence> {
    let members: Members = serde_json::from_str(text)?;
    let mut claims = Vec::new();
    claims.extend(members.threads.map(|content| claim("threads-run", content)));
    claims.extend(
        members
            .abstraction
            .map(|content| claim("predicate-abstraction", content)),
    );
    claims.extend(
        members
            .traces
            .map(|content| claim("trace-abstraction", content)),
    );
    for (sort, content) in members.claims.into_iter().flatten() {
        claims.push(claim(&format!("net-{sort}"), content));
    }
    // These three had their content at the top level.
    if members.schedule.is_some() {
        claims.push(claim("regions-run", serde_json::from_str(text)?));
    } else if members.derivation.is_some() {
        claims.push(claim("prs-run", serde_json::from_str(text)?));
    } else if let Some(question) = members.question {
        let mut run = claim("graph-run", serde_json::from_str(text)?);
        if let GraphQuestion::Property(text) = question {
            let (fair, holds) = (false, members.holds);
            run.property = Some(PropertyClaim { text, fair, holds });
        }
        claims.push(run);
    }
    Ok(Evidence {
        format_version: 1,
        digest: members.program,
        probes: members.probes,
        arithmetic: members
            .options
            .as_ref()
            .is_some_and(|options| options.arithmetic),
        propositions: members.options.map(|options| options.propositions),
        claims,
    })
}
