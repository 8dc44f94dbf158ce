//! One random derivation.

use crate::replay::narrate;
use scoopc_engine::{Limits, Reason, Run, RunEnd};
use scoopc_ir::Kind;
use scoopc_ir::prs::{Cactus, FrameId, Prs, RuleIndex};
use scoopc_prs::Derivation;
use scoopc_search::Monitor;

/// A random derivation need not end.
const MAX_STEPS: usize = 100_000;

pub fn run(prs: &Prs, seed: u64, limits: &Limits) -> Result<Run, String> {
    let rules = RuleIndex::new(prs);
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut cactus, mut steps) = (Cactus::new(&prs.initial), Vec::new());
    let reach = prs
        .rules
        .values()
        .map(|rule| rule.left.depth())
        .max()
        .unwrap_or(0);
    // Every frame that can move is here, some more than once.
    let mut awake: Vec<FrameId> = cactus.frames().map(|(frame, _)| frame).collect();
    let end = loop {
        if awake.is_empty() && cactus.is_final(prs) {
            break RunEnd::Exit(0);
        } else if awake.is_empty() {
            break RunEnd::Violation(Kind::Deadlock);
        }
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
            break RunEnd::Stopped(Reason::Cap(format!(
                "the run was stopped after {MAX_STEPS} steps"
            )));
        } else if let Err(limit) = limits.poll() {
            break RunEnd::Stopped(limits.reason(&limit));
        }
    };
    narrate(prs, &Derivation(steps), end)
}
