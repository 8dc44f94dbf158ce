//! What a report says of a net and of its runs.

use super::Model;
use crate::{Report, Verdict};
use indicatif::HumanCount;
use scoopc_cover::Statistics;
use scoopc_cover::evidence::Run;
use scoopc_ir::net::{Marking, Net, Place, Places, Tokens};
use scoopc_ir::{Change, Position, Step};
use serde::Serialize;
use std::fmt::{self, Formatter};

#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub places: usize,
    pub transitions: usize,
    /// The marking that the trace starts from.
    pub initial: Option<String>,
    /// The threads in it, for a thread transition system.
    pub threads: Option<u64>,
    pub cover: Option<Statistics>,
}

pub(super) fn threads(net: &Net, marking: &Marking) -> Option<u64> {
    matches!(net.places, Places::Threads { .. }).then(|| marking.total().saturating_sub(1))
}

impl Summary {
    pub(super) fn of(net: &Net) -> Summary {
        Summary {
            places: net.places.len(),
            transitions: net.transitions.len(),
            initial: None,
            threads: None,
            cover: None,
        }
    }

    pub(super) fn start_from(&mut self, net: &Net, marking: &Marking) {
        self.initial = Some(net.places.show(marking));
        self.threads = threads(net, marking);
    }

    pub(crate) fn write_start(&self, f: &mut Formatter) -> fmt::Result {
        match (&self.initial, self.threads) {
            (None, _) => Ok(()),
            (Some(marking), None) => writeln!(f, "\nFrom {marking}"),
            (Some(marking), Some(1)) => writeln!(f, "\nFrom 1 thread: {marking}"),
            (Some(marking), Some(count)) => writeln!(f, "\nFrom {count} threads: {marking}"),
        }
    }

    pub(crate) fn write_counts(&self, report: &Report, f: &mut Formatter) -> fmt::Result {
        let count = |count: usize| HumanCount(count as u64);
        let (places, transitions) = (count(self.places), count(self.transitions));
        writeln!(f, "\n  net: {places} places, {transitions} transitions")?;
        if let Some(cover) = &self.cover {
            writeln!(
                f,
                "  cover: reduced to {} and {}; {} markings forward, {} backward, {} linear bounds",
                count(cover.places),
                count(cover.transitions),
                count(cover.forward_markings),
                count(cover.backward_markings),
                count(cover.bounds),
            )?;
        }
        crate::explore::write_counts(report, f)?;
        if report.verdict == Verdict::Unknown {
            let advice = match (report.engine, &self.cover) {
                ("explicit", _) => "A search of states ends only if the net is bounded.",
                _ => "Try higher limits, or a single initial marking with `--init`.",
            };
            writeln!(f, "\n{advice}")?;
        }
        Ok(())
    }
}

/// The steps of a run that has been replayed.
pub(super) fn tell(Model { net, file }: &Model, run: &Run) -> Vec<Step> {
    let mut tokens = Tokens::from(&run.initial);
    let steps = run.steps.iter().map_while(|step| {
        let transition = &net.transitions[step.transition];
        let sources = transition.transfers.iter().map(|transfer| transfer.source);
        let touched = (transition.pre.places().chain(sources)).chain(transition.gains());
        let mut before: Vec<(Place, u128)> = touched.map(|p| (p, tokens.get(p))).collect();
        before.sort_unstable();
        before.dedup();
        tokens.fire(transition, &step.flows).ok()?;
        before.retain(|&(place, old)| tokens.get(place) != old);
        let changes = before.into_iter().map(|(place, old)| Change {
            name: net.places.name(place).into_owned(),
            old: old.to_string(),
            new: tokens.get(place).to_string(),
        });
        Some(Step {
            processor: String::new(),
            position: Position {
                file: file.clone(),
                line: transition.line,
                column: 1,
            },
            action: format!("fires {}", net.label(step.transition)),
            changes: changes.collect(),
        })
    });
    steps.collect()
}
