//! What a report says of a process rewrite system and of its derivations.

use super::{NetComparison, picture};
use crate::{Kind, Report, Verdict};
use indicatif::HumanCount;
use scoopc_ir::prs::{Cactus, Prs};
use scoopc_ir::{Step, Wait};
use scoopc_prs::{Derivation, Statistics};
use serde::Serialize;
use std::fmt::{self, Formatter};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Summary {
    pub points: usize,
    pub rules: usize,
    /// The initial term, and the term after each step of the trace.
    pub terms: Vec<String>,
    /// The last of them, drawn.
    pub cactus: Option<String>,
    pub summaries: Option<Statistics>,
    pub net: Option<NetComparison>,
}

impl Summary {
    pub(super) fn of(prs: &Prs) -> Summary {
        Summary {
            points: prs.points.len(),
            rules: prs.rules.len(),
            ..Summary::default()
        }
    }

    pub(crate) fn write_start(&self, f: &mut Formatter) -> fmt::Result {
        (self.terms.iter().take(1)).try_for_each(|term| writeln!(f, "\nFrom {term}"))
    }

    pub(crate) fn write_end(&self, report: &Report, f: &mut Formatter) -> fmt::Result {
        if let Some(cactus) = &self.cactus {
            write!(
                f,
                "\nThe last term as a cactus stack, from its root:\n{cactus}"
            )?;
        }
        (self.net.iter()).try_for_each(|net| writeln!(f, "\n{net}"))?;
        let [points, rules] = [self.points, self.rules].map(|n| HumanCount(n as u64));
        writeln!(f, "\n  system: {points} points, {rules} rules")?;
        if let Some(Statistics { frames, markings }) = self.summaries {
            let [frames, markings] = [frames, markings].map(|n| HumanCount(n as u64));
            writeln!(f, "  prs: {frames} frames, {markings} markings")?;
        }
        crate::explore::write_counts(report, f)?;
        if report.verdict == Verdict::Unknown && report.engine == "explicit" {
            writeln!(
                f,
                "\nA search of terms ends only if there are finitely many."
            )?;
        }
        Ok(())
    }
}

/// Puts the steps of a derivation into a report, and for a deadlock its waits.
pub(super) fn tell(
    prs: &Prs,
    derivation: &Derivation,
    report: &mut Report,
    summary: &mut Summary,
) -> Result<(), String> {
    summary.terms = vec![picture::line(prs, &Cactus::new(&prs.initial), Cactus::ROOT)];
    let end = derivation.replay(prs, |step, cactus, changed| {
        let (rule, term) = (&prs.rules[step.rule], picture::line(prs, cactus, changed));
        report.trace.push(Step {
            processor: prs.points[rule.actor].procedure.clone(),
            position: prs.position(rule.span),
            action: format!("{:20}  ⇒ {term}", rule.action),
            changes: Vec::new(),
        });
        summary.terms.push(term);
    })?;
    summary.cactus = Some(picture::cactus_stack(prs, &end));
    if report.kind == Some(Kind::Deadlock) {
        report.waits = waits(prs, &end);
    }
    Ok(())
}

fn waits(prs: &Prs, end: &Cactus) -> Vec<Wait> {
    let active = end.frames().flat_map(|(frame, _)| end.atoms(frame));
    let wait = |(atom, _)| {
        let point = &prs.points[atom];
        Some(Wait {
            processor: point.name.clone(),
            position: prs.position(point.span),
            routine: point.procedure.clone(),
            waits: point.waits.clone()?,
            held_by: Vec::new(),
        })
    };
    active.filter_map(wait).collect()
}
