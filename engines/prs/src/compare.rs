//! `--compare-net`: does the Petri net have a deadlock, and is that one real?

use scoopc_engine::{Details, Limits, Query};
use scoopc_ir::prs::{Atom, Item, Prs, RuleIndex, Term};
use scoopc_prs::{Derivation, Effort, Goal, Outcome, TermSystem, is_too_large};
use scoopc_search::{Limit, Monitor, Statistics};
use serde::Serialize;
use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};
use std::sync::atomic::{AtomicBool, Ordering};

/// The comparison is a remark on the verdict, so it gives up early.
const EFFORT: Effort = Effort(1 << 22);
const MAX_TERMS: usize = 20_000;

#[derive(Clone, Debug, Default, Serialize)]
struct NetComparison {
    /// None if it is not known.
    has_deadlock: Option<bool>,
    deadlock: Option<String>,
    /// Whether the system reaches a term with that image. Such a term is stuck too.
    is_real: Option<bool>,
}

/// `is_free` says that the system is proved free of deadlocks.
pub fn compare_with_net(prs: &Prs, is_free: bool, query: &Query, limits: &Limits) -> Details {
    let comparison = compare(prs, is_free, query, limits);
    let mut details =
        Details::default().with_section("prs", serde_json::json!({"net": comparison}));
    details.remarks.push(comparison.to_string());
    details
}

fn compare(prs: &Prs, is_free: bool, query: &Query, limits: &Limits) -> NetComparison {
    let net = scoopc_derive::forget_stacks(prs);
    let run = match scoopc_prs::decide(&net, &Goal::Deadlock, EFFORT, limits).0 {
        Outcome::Reached(run) => run,
        other => {
            return NetComparison {
                has_deadlock: (other == Outcome::Unreachable).then_some(false),
                ..NetComparison::default()
            };
        }
    };
    let end = run.replay(&net, |_, _, _| {}).ok();
    let marking: Vec<Atom> = end
        .and_then(|end| end.term(usize::MAX))
        .map_or(Vec::new(), |marking| marking.active());
    let shown = prs.show(&marking.iter().copied().map(Item::Atom).collect());
    let is_real = if is_free {
        Some(false)
    } else if can_follow(prs, &run, limits) {
        Some(true)
    } else {
        let goal = Goal::Image(marking);
        let monitor = Brief(limits, AtomicBool::new(false));
        let (outcome, _) = TermSystem::new(prs).search(&goal, query.unreduced_search(), &monitor);
        match outcome {
            Outcome::Reached(_) => Some(true),
            Outcome::Unreachable => Some(false),
            Outcome::Unknown(_) => None,
        }
    };
    NetComparison {
        has_deadlock: Some(true),
        deadlock: Some(shown),
        is_real,
    }
}

/// Whether the system is found to apply the rules of the net's run in the same order.
fn can_follow(prs: &Prs, run: &Derivation, limits: &Limits) -> bool {
    let rules = RuleIndex::new(prs);
    let mut terms = BTreeSet::from([prs.initial.clone()]);
    for step in &run.0 {
        let successors = terms.iter().flat_map(|term| rules.successors(term));
        let followed = successors.filter(|(rule, next)| *rule == step.rule && !is_too_large(next));
        let next: BTreeSet<Term> = followed.map(|(_, next)| next).take(MAX_TERMS).collect();
        if next.is_empty() || limits.poll().is_err() {
            return false;
        }
        terms = next;
    }
    true
}

/// Stops a search once it has [`MAX_TERMS`].
struct Brief<'a>(&'a Limits, AtomicBool);

impl Monitor for Brief<'_> {
    fn poll(&self) -> Result<(), Limit> {
        if self.1.load(Ordering::Relaxed) {
            Err(Limit::Depth)
        } else {
            self.0.poll()
        }
    }

    fn progress(&self, statistics: &Statistics) {
        self.1
            .fetch_or(statistics.states > MAX_TERMS as u64, Ordering::Relaxed);
    }
}

impl Display for NetComparison {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Some(marking) = &self.deadlock else {
            return f.write_str(match self.has_deadlock {
                Some(_) => "The Petri net has no deadlock. That proves nothing of the system.",
                None => "Whether the Petri net has a deadlock is unknown.",
            });
        };
        let judgement = match self.is_real {
            Some(true) => "It is real: the system reaches a term with that image.",
            Some(false) => "It is not real: the system reaches no term with that image.",
            None => {
                "The system did not follow the net's run, and a short search found no other way there."
            }
        };
        write!(f, "The Petri net has the deadlock {marking}.\n{judgement}")
    }
}
