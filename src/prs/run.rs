//! `run` and `explore` for process rewrite systems.

use super::{CheckOptions, Summary, story};
use crate::explore::explore_system;
use crate::{GraphFormat, Kind, Limits, Report, Verdict};
use scoopc_ir::prs::{Cactus, FrameId, Prs, RuleId, RuleIndex};
use scoopc_prs::{Derivation, TermSystem};
use scoopc_search::Monitor;
use std::io::Write;

/// A random derivation need not end.
const MAX_STEPS: usize = 100_000;

/// Counts the reachable terms, and writes their graph if it is asked for and complete.
pub fn explore(
    prs: &Prs,
    options: &CheckOptions,
    limits: &Limits,
    graph: Option<(GraphFormat, &mut dyn Write)>,
) -> Result<Report, String> {
    let describe = |label: &Option<(RuleId, u32)>| {
        label.map_or(String::new(), |(rule, _)| prs.rules[rule].action.clone())
    };
    let system = TermSystem::new(prs);
    Ok(Report {
        prs: Some(Summary::of(prs)),
        ..explore_system(&system, describe, options.search(), limits, graph)?
    })
}

/// One random derivation.
pub fn run(prs: &Prs, seed: u64, limits: &Limits) -> Result<Report, String> {
    let (rules, mut random) = (RuleIndex::new(prs), fastrand::Rng::with_seed(seed));
    let (mut cactus, mut steps) = (Cactus::new(&prs.initial), Vec::new());
    let mut report = Report {
        engine: "run",
        ..Report::of(Vec::new())
    };
    let reach = (prs.rules.values().map(|rule| rule.left.depth()).max()).unwrap_or(0);
    // Every frame that can move is here, some more than once.
    let mut awake: Vec<FrameId> = cactus.frames().map(|(frame, _)| frame).collect();
    while !awake.is_empty() && report.reason.is_none() {
        let frame = awake.swap_remove(random.usize(..awake.len()));
        let Some(step) = random.choice(cactus.rewrites_in(frame, &rules)) else {
            continue;
        };
        let first_new = cactus.next_frame();
        let changed = cactus.apply(prs, step).ok_or("a step does not apply")?;
        steps.push(step);
        let made = first_new.as_u32()..cactus.next_frame().as_u32();
        awake.extend(made.map(FrameId::from_u32));
        let outwards = std::iter::successors(Some(changed), |&frame| cactus.parent(frame));
        awake.extend(outwards.take(reach + 1));
        if steps.len() >= MAX_STEPS {
            report.reason = Some(format!("the run was stopped after {MAX_STEPS} steps"));
        } else if let Err(limit) = limits.poll() {
            report.reason = Some(limits.explain(&limit));
        }
    }
    (report.verdict, report.kind) = match report.reason {
        Some(_) => (Verdict::Unknown, None),
        None if cactus.is_final(prs) => (Verdict::Complete, None),
        None => (Verdict::Violated, Some(Kind::Deadlock)),
    };
    let mut summary = Summary::of(prs);
    story::tell(prs, &Derivation(steps), &mut report, &mut summary)?;
    report.prs = Some(summary);
    Ok(report)
}
