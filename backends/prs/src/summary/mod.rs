//! Decides a goal by summarising stack frames.
//!
//! What runs side by side in a frame is a marking of a Petri net, in which a child frame is one
//! token. A child cannot see its parent, so all that matters of it is how it can end. Those
//! endings are a least fixpoint. It is approached from above with boxes of markings, which can
//! prove, and from below with exact markings, which give derivations.

mod boxes;
mod frame_net;
mod tabulate;
mod unfold;

use crate::{Derivation, Goal, MAX_STEPS, Outcome, unsupported};
use boxes::{Order, Precision};
use frame_net::FrameNet;
use scoopc_ir::cap_reached;
use scoopc_ir::prs::Prs;
use scoopc_search::{Limit, Monitor};
use serde::Serialize;
use tabulate::{Finish, Table};

/// The most work, in entries of markings, that one attempt may take beyond the first.
#[derive(Clone, Copy, Debug)]
pub struct Effort(pub u64);

impl Default for Effort {
    fn default() -> Effort {
        Effort(1 << 24)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Statistics {
    /// The different ways in which a frame starts.
    pub frames: usize,
    /// Markings and boxes, over all attempts.
    pub markings: usize,
}

/// Whether each left side is a parallel composition of atoms, or a sequence of two.
pub fn is_summarisable(prs: &Prs) -> bool {
    prs.rules
        .values()
        .all(|rule| rule.left.depth() == 0 || frame_net::pop(&rule.left).is_some())
}

pub fn decide(
    prs: &Prs,
    goal: &Goal,
    effort: Effort,
    monitor: &dyn Monitor,
) -> (Outcome, Statistics) {
    let _span = tracing::info_span!("summarise", rules = prs.rules.len()).entered();
    let mut statistics = Statistics::default();
    let outcome = attempts(prs, goal, effort, monitor, &mut statistics);
    tracing::info!(statistics.frames, statistics.markings);
    (outcome.unwrap_or_else(Outcome::Unknown), statistics)
}

fn attempts(
    prs: &Prs,
    goal: &Goal,
    Effort(most): Effort,
    monitor: &dyn Monitor,
    statistics: &mut Statistics,
) -> Result<Outcome, Limit> {
    let net = FrameNet::new(prs, goal).ok_or_else(|| unsupported("frames cannot be summarised"))?;
    statistics.frames = net.starts.len();
    let mut methods = [
        Precision::Coarse,
        Precision::Exact(2, Order::Shortest),
        Precision::Exact(2, Order::FewestTokens),
        Precision::Capped(1),
    ]
    .map(Some);
    let first = 50_000 + 200 * prs.rules.len() as u64;
    let budgets = std::iter::successors(Some(first), |&b| (b < most).then_some(b * 3));
    for budget in budgets {
        for method in &mut methods {
            let mut left = budget;
            while let Some(precision) = *method {
                let mut table = Table::new(&net, precision);
                let finish = table.fill(&mut left, monitor);
                statistics.markings += table.nodes.len();
                match (finish?, precision) {
                    (Finish::Complete, _) => return Ok(Outcome::Unreachable),
                    (Finish::OutOfBudget, _) => break,
                    (Finish::Goal(node), Precision::Exact(_, order)) => {
                        if table.nodes[node].steps <= MAX_STEPS {
                            let steps = unfold::unfold(prs, &table, node);
                            return Ok(Derivation::confirm(steps, prs, goal));
                        } else if order == Order::Shortest {
                            cap_reached(MAX_STEPS, "steps in a derivation");
                            let reason = "there is a derivation to a violation, but it has over";
                            return Err(unsupported(format!("{reason} {MAX_STEPS} steps")));
                        }
                        *method = None;
                    }
                    (Finish::Goal(_) | Finish::Partial, _) => *method = precision.finer(),
                }
            }
        }
    }
    cap_reached(
        most,
        "entries of markings in one attempt to summarise frames",
    );
    Err(unsupported(
        "a frame forks without bound, and its net was neither solved nor refuted",
    ))
}
