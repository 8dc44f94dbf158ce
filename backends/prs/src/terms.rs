//! Any process rewrite system as a [`TransitionSystem`], whose one component is the term.

use crate::starvation::Starvation;
use crate::{Derivation, Goal, Outcome};
use scoopc_ir::prs::{Cactus, Prs, RuleId, RuleIndex, Term};
use scoopc_search::{
    Activity, Checker, Codec, Component, Effect, Monitor, Move, Moves, Options, Role, Slot,
    Statistics, TransitionSystem, View,
};

const MAX_ATOMS: usize = 1_000;
const MAX_DEPTH: usize = 200;

/// Whether a search of terms stops short of this one.
pub fn is_too_large(term: &Term) -> bool {
    if term.size() > MAX_ATOMS {
        scoopc_ir::cap_reached(MAX_ATOMS, "atoms in a term");
        true
    } else if term.depth() > MAX_DEPTH {
        scoopc_ir::cap_reached(MAX_DEPTH, "nested frames in a term");
        true
    } else {
        false
    }
}

pub struct TermSystem<'p> {
    rules: RuleIndex<'p>,
    starvation: Starvation,
    /// A term that meets it has a fault as its only move.
    goal: Option<&'p Goal>,
}

impl<'p> TermSystem<'p> {
    pub fn new(prs: &'p Prs) -> TermSystem<'p> {
        let rules = RuleIndex::new(prs);
        TermSystem {
            rules,
            starvation: Starvation::of(prs),
            goal: None,
        }
    }

    pub fn search(
        mut self,
        goal: &'p Goal,
        options: Options,
        monitor: &dyn Monitor,
    ) -> (Outcome, Statistics) {
        self.goal = Some(goal);
        let mut checker = Checker::new(&self, options);
        let outcome = match checker.run(monitor) {
            scoopc_search::Outcome::Exhausted => Outcome::Unreachable,
            scoopc_search::Outcome::Incomplete(limit) => Outcome::Unknown(limit),
            scoopc_search::Outcome::Violated(trace) => {
                let steps = self.locate(trace.labels.into_iter().flatten());
                Derivation::confirm(steps, self.rules.prs, goal)
            }
        };
        (outcome, checker.statistics())
    }

    /// Finds the frame of each step.
    fn locate(&self, labels: impl Iterator<Item = (RuleId, u32)>) -> Option<Derivation> {
        let prs = self.rules.prs;
        let (mut term, mut cactus) = (prs.initial.clone(), Cactus::new(&prs.initial));
        let mut steps = Vec::new();
        for (rule, nth) in labels {
            (_, term) = self.rules.successors(&term).into_iter().nth(nth as usize)?;
            let mut candidates = cactus.rewrites(&self.rules).filter(|r| r.rule == rule);
            let step = candidates.find(|&step| {
                let mut after = cactus.clone();
                after.apply(prs, step);
                after.term(usize::MAX).as_ref() == Some(&term)
            })?;
            drop(candidates);
            cactus.apply(prs, step)?;
            steps.push(step);
        }
        Some(Derivation(steps))
    }

    fn meets_goal(&self, term: &Term, is_stuck: bool) -> bool {
        match self.goal {
            None => false,
            Some(Goal::Deadlock) if is_stuck => !self.rules.prs.is_final(term),
            Some(Goal::Deadlock) => {
                term.active()
                    .iter()
                    .any(|&it| self.starvation.is_endless(it))
                    && self.starvation.holds(&Cactus::new(term), &self.rules)
            }
            Some(Goal::Points(points)) => term.active().iter().any(|q| points.contains(q)),
            Some(Goal::Image(image)) => {
                let mut active = term.active();
                active.sort_unstable();
                active == *image
            }
        }
    }
}

impl TransitionSystem for TermSystem<'_> {
    type Body = Term;
    /// The rule, and the number of the successor. None for the move that reports a goal or a limit.
    type Label = Option<(RuleId, u32)>;
    type Fault = ();

    fn initial(&self) -> Vec<Component<Term>> {
        vec![Component::unlinked(self.rules.prs.initial.clone())]
    }

    fn role(&self, term: &Term) -> Role {
        Role {
            busy: !self.rules.prs.is_final(term),
            ..Role::of(Activity::Ready { site: 0 })
        }
    }

    fn codec(&self) -> Option<Codec<Term>> {
        Some(Codec::serde())
    }

    fn moves(&self, actor: Slot, view: &mut View<'_, Self>) -> Moves<Self> {
        let step = |label, effect| Move {
            label,
            effect,
            progress: vec![actor],
        };
        let Some((term, _)) = view.read(actor) else {
            return Vec::new().into();
        };
        if is_too_large(term) {
            let reason = format!("a term has over {MAX_ATOMS} atoms or {MAX_DEPTH} nested frames");
            return vec![step(None, Effect::Unsupported(reason.into()))].into();
        }
        let successors = self.rules.successors(term);
        view.charge(((successors.len() + 1) * term.size() * 10) as u64);
        if self.meets_goal(term, successors.is_empty()) {
            return vec![step(None, Effect::Fault(()))].into();
        }
        let write = |(nth, (rule, next))| {
            let effect = Effect::Write(vec![(actor, Component::unlinked(next))]);
            step(Some((rule, nth)), effect)
        };
        Vec::from_iter((0..).zip(successors).map(write)).into()
    }
}
