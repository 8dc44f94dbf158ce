//! Derivations, and the check that one reaches its goal.

use crate::starvation::Starvation;
use crate::{Outcome, unsupported};
use scoopc_ir::prs::{Atom, Cactus, FrameId, Prs, Rewrite, RuleIndex};

/// A derivation can be exponentially longer than its system.
pub const MAX_STEPS: u64 = 2_000_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Goal {
    /// A term that has no successor and is not final, or in which a `sync` waits beside endless frames.
    Deadlock,
    /// A term in which one of these is not to the right of a dot.
    Points(Vec<Atom>),
    /// A term whose image in the net is exactly this, in ascending order.
    Image(Vec<Atom>),
}

/// The steps from the initial term.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Derivation(pub Vec<Rewrite>);

impl Derivation {
    /// The term at its end. After each step, `visit` sees the frame that has changed.
    pub fn replay(
        &self,
        prs: &Prs,
        mut visit: impl FnMut(Rewrite, &Cactus, FrameId),
    ) -> Result<Cactus, String> {
        let mut cactus = Cactus::new(&prs.initial);
        for (index, &step) in self.0.iter().enumerate() {
            let misfit = || format!("at step {}, the rule does not apply", index + 1);
            let changed = cactus.apply(prs, step).ok_or_else(misfit)?;
            visit(step, &cactus, changed);
        }
        Ok(cactus)
    }

    pub fn check(&self, prs: &Prs, goal: &Goal) -> Result<(), String> {
        let end = self.replay(prs, |_, _, _| {})?;
        let counted = end.frames().flat_map(|(frame, _)| end.atoms(frame));
        let mut active: Vec<Atom> = counted
            .flat_map(|(atom, n)| std::iter::repeat_n(atom, n))
            .collect();
        active.sort_unstable();
        let rules = RuleIndex::new(prs);
        let fault = match goal {
            Goal::Deadlock if Starvation::of(prs).holds(&end, &rules) => return Ok(()),
            Goal::Deadlock if end.is_final(prs) => "is final",
            Goal::Deadlock if end.rewrites(&rules).next().is_some() => "can go on",
            Goal::Points(points) if points.iter().all(|q| active.binary_search(q).is_err()) => {
                "is at no target"
            }
            Goal::Image(image) if *image != active => "has another image",
            _ => return Ok(()),
        };
        Err(format!("the last term {fault}"))
    }

    /// What an engine may say of the steps that it has found, if it could put them together.
    pub(crate) fn confirm(found: Option<Derivation>, prs: &Prs, goal: &Goal) -> Outcome {
        let checked = found
            .ok_or("a step does not fit".to_owned())
            .and_then(|steps| steps.check(prs, goal).map(|()| steps));
        checked.map_or_else(
            |fault| {
                Outcome::Unknown(unsupported(format!(
                    "internal error: in the derivation, {fault}"
                )))
            },
            Outcome::Reached,
        )
    }
}
