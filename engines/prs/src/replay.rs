//! A derivation in a form that can be stored, its replay, and what a report says of it.

use crate::engines::goal;
use crate::picture;
use scoopc_engine::{Claim, Content, Details, Rejection, Run, RunEnd, counted};
use scoopc_ir::prs::{Cactus, Prs, Rewrite};
use scoopc_ir::{Kind, Step, Trace, Wait};
use scoopc_prs::Derivation;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

#[derive(Serialize, Deserialize)]
pub(crate) struct PrsRun {
    pub kind: Kind,
    pub targets: Vec<String>,
    pub derivation: Vec<Rewrite>,
}

impl Content for PrsRun {
    const TYPE: &str = "prs-run";
}

/// A digest of the rules.
pub fn digest(prs: &Prs) -> String {
    let mut digest = Sha256::new();
    scoopc_emit::prs(prs, &mut digest).expect("a digest takes any bytes");
    format!("{:x}", digest.finalize())
}

pub fn describe(prs: &Prs) -> Details {
    let (points, rules) = (prs.points.len(), prs.rules.len());
    let line = format!(
        "system: {}, {}",
        counted(points, "point"),
        counted(rules, "rule")
    );
    let section = json!({
        "points": points, "rules": rules, "terms": [], "cactus": null, "summaries": null, "net": null,
    });
    Details::default()
        .with_section("prs", section)
        .with_figure(line)
}

pub fn replay(prs: &Prs, claim: &Claim) -> Result<Run, Rejection> {
    let PrsRun {
        kind,
        targets,
        derivation,
    } = claim.read()?;
    let derivation = Derivation(derivation);
    let checked = goal(prs, kind, &targets).and_then(|goal| derivation.check(prs, &goal));
    checked
        .and_then(|()| narrate(prs, &derivation, RunEnd::Violation(kind)))
        .map_err(Rejection::Wrong)
}

pub(crate) fn narrate(prs: &Prs, derivation: &Derivation, end: RunEnd) -> Result<Run, String> {
    let mut terms = vec![picture::line(prs, &Cactus::new(&prs.initial), Cactus::ROOT)];
    let mut trace = Trace::default();
    let last = derivation.replay(prs, |step, cactus, changed| {
        let rule = &prs.rules[step.rule];
        let term = picture::line(prs, cactus, changed);
        trace.steps.push(Step {
            processor: prs.points[rule.actor].procedure.clone(),
            position: prs.position(rule.span),
            action: format!("{:20}  ⇒ {term}", rule.action),
            ..Step::default()
        });
        terms.push(term);
    })?;
    if end == RunEnd::Violation(Kind::Deadlock) {
        trace.waits = waits(prs, &last);
    }
    let cactus = picture::cactus_stack(prs, &last);
    let mut details =
        Details::default().with_section("prs", json!({"terms": terms, "cactus": cactus}));
    details.start = terms.into_iter().next();
    let picture = cactus.trim_end();
    details.remarks.push(format!(
        "The last term as a cactus stack, from its root:\n{picture}"
    ));
    Ok(Run {
        details,
        ..Run::new(end, trace)
    })
}

fn waits(prs: &Prs, end: &Cactus) -> Vec<Wait> {
    let active = end.frames().flat_map(|(frame, _)| end.atoms(frame));
    let wait = |(atom, _)| {
        let point = &prs.points[atom];
        Some(Wait {
            processor: point.procedure.clone(),
            position: prs.position(point.span),
            routine: point.procedure.clone(),
            waits: point.waits.clone()?,
            ..Wait::default()
        })
    };
    active.filter_map(wait).collect()
}
