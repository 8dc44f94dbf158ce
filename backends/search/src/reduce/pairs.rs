//! An over-approximation of the reachable states: which pairs of facts can hold together.
//!
//! This is the h² analysis of automated planning, run on the system's own steps, without
//! garbage collection or symmetry. A set of facts stands for all states made from them.
//!
//! Pairs cannot see that a counter is the sum of many actors' moves, so it would grow for ever.
//! If runs have a greatest length, the analysis then starts again, one move per pass, and stops
//! at that length.

use super::horizon::longest_run;
use crate::space::{Fact, LeafId, MoveResult, Node, Pool, Space};
use crate::view::Source;
use crate::{Slot, TransitionSystem};
use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;

/// Past this many facts the analysis is given up: its matrix would pass 32 MB.
const MAX_FACTS: usize = 16_384;
/// Likewise for the cases of one actor, which grow with the power of the components it reads.
const MAX_CASES: usize = 4096;

/// New facts after this many passes are taken for a counter that grows without end.
const MAX_GROWING_PASSES: usize = 4;

pub(super) type Facts = FixedBitSet;

/// The system has too many facts or cases for this analysis.
pub(super) struct TooLarge {
    pub limit: usize,
    pub what: &'static str,
}

const TOO_MANY_FACTS: TooLarge = TooLarge {
    limit: MAX_FACTS,
    what: "facts in the analysis for partial-order reduction",
};
const TOO_MANY_CASES: TooLarge = TooLarge {
    limit: MAX_CASES,
    what: "cases of one actor in the analysis for partial-order reduction",
};

pub(super) struct Pairs<'s, S: TransitionSystem> {
    pub space: Space<'s, S>,
    /// Per fact: those that can hold with it, itself among them if it is reachable.
    rows: Vec<Facts>,
    width: usize,
    /// The next actor of this pass.
    cursor: usize,
    has_changed: bool,
    passes: usize,
    /// The numbers of slots and facts when this pass began.
    sizes: (usize, usize),
    /// If each pass is to add just one move to the runs: the cases that wait for its end.
    stepwise: Option<Vec<Case>>,
    /// No fewer passes than this can cover the longest run.
    horizon: usize,
    /// The leaves with moves that this pass has met.
    pub enabled: Vec<LeafId>,
}

/// A set of states in which an actor's moves are the same.
pub(super) struct Case {
    pub leaf: LeafId,
    pub facts: Facts,
}

/// Facts that moves have written over a set of states.
pub(super) type Overlay<'a> = &'a [(Slot, Fact)];

impl<'s, S: TransitionSystem> Pairs<'s, S> {
    pub fn new(system: &'s S) -> Result<Self, TooLarge> {
        let mut pairs = Pairs {
            space: Space::new(system),
            rows: Vec::new(),
            width: 0,
            cursor: 0,
            has_changed: false,
            passes: 0,
            sizes: (0, 0),
            stepwise: None,
            horizon: 0,
            enabled: Vec::new(),
        };
        pairs.widen()?;
        pairs.rows.iter_mut().for_each(Facts::clear);
        for &a in &pairs.space.initial {
            pairs.rows[a.index()].extend(pairs.space.initial.iter().map(|b| b.index()));
        }
        Ok(pairs)
    }

    /// Works until the space's count reaches `work`. Returns whether all states are covered.
    pub fn saturate(&mut self, work: u64) -> Result<bool, TooLarge> {
        while self.space.work < work {
            if self.cursor == self.rows.len() && self.end_pass()? {
                return Ok(true);
            }
            let actor = Fact::new(self.cursor);
            self.cursor += 1;
            if self.space.components[actor].activity_bit == 0 || !self.coexist(actor, actor) {
                continue;
            }
            let cases = loop {
                let slots = self.space.components.slot_count();
                let cases = self.cases(actor, self.rows[actor.index()].clone(), &[])?;
                if slots == self.space.components.slot_count() {
                    break cases;
                }
            };
            let steps = &self.space.steps;
            let cases: Vec<Case> = cases
                .into_iter()
                .filter(|case| steps.moves(case.leaf).len() > 0)
                .collect();
            self.enabled.extend(cases.iter().map(|case| case.leaf));
            match &mut self.stepwise {
                Some(postponed) if postponed.len() * self.width > MAX_FACTS * MAX_FACTS => {
                    return Err(TOO_MANY_FACTS);
                }
                Some(postponed) => postponed.extend(cases),
                None => cases.into_iter().for_each(|case| self.take_moves(case)),
            }
        }
        Ok(false)
    }

    /// Returns whether all states are covered, and starts the next pass if not.
    fn end_pass(&mut self) -> Result<bool, TooLarge> {
        let (slots, facts) = (self.space.components.slot_count(), self.rows.len());
        let (earlier_slots, earlier_facts) = std::mem::replace(&mut self.sizes, (slots, facts));
        if let Some(cases) = self.stepwise.as_mut().map(std::mem::take) {
            // Cases that were made before a slot was do not know it to be empty: make them again.
            self.has_changed |= slots != earlier_slots;
            if slots == earlier_slots {
                if self.passes >= self.horizon {
                    self.horizon = longest_run(&self.space, &self.enabled).unwrap_or(usize::MAX);
                    if self.passes >= self.horizon {
                        return Ok(true);
                    }
                }
                for case in cases {
                    self.take_moves(case);
                }
                self.passes += 1;
            }
        } else {
            self.passes += 1;
            let keeps_growing = self.passes == MAX_GROWING_PASSES && facts != earlier_facts;
            if keeps_growing && longest_run(&self.space, &self.enabled).is_some() {
                let work = self.space.work;
                *self = Pairs {
                    stepwise: Some(Vec::new()),
                    has_changed: true,
                    ..Pairs::new(self.space.system)?
                };
                self.space.work = work;
            }
        }
        if !std::mem::take(&mut self.has_changed) {
            return Ok(true);
        }
        self.cursor = 0;
        self.enabled.clear();
        Ok(false)
    }

    fn coexist(&self, a: Fact, b: Fact) -> bool {
        self.rows[a.index()].contains(b.index())
    }

    fn row(&self, fact: Fact) -> &Facts {
        &self.rows[fact.index()]
    }

    /// The states in which all these facts hold, if there are any.
    pub fn states_with(&self, mut required: impl Iterator<Item = Fact>) -> Option<Facts> {
        let mut facts = self.row(required.next()?).clone();
        for fact in required {
            facts
                .contains(fact.index())
                .then(|| facts.intersect_with(self.row(fact)))?;
        }
        Some(facts)
    }

    /// Splits a set of states by the moves that an actor has in them. States that need a slot
    /// which did not exist when `facts` was made are left out.
    pub fn cases(
        &mut self,
        actor: Fact,
        facts: Facts,
        overlay: Overlay,
    ) -> Result<Vec<Case>, TooLarge> {
        let mut cases = Vec::new();
        let mut pending = vec![(None, facts, Vec::new())];
        while let Some((at, mut facts, taken)) = pending.pop() {
            self.space.work += 4 + self.width as u64 / 512;
            let find =
                |space: &Space<S>| at.map_or(space.steps.root(actor), |at| space.steps.branch(at));
            if matches!(find(&self.space), Node::Unknown) {
                self.interpret(actor, &facts, overlay)?;
            }
            facts.grow(self.width);
            match find(&self.space) {
                Node::Leaf(leaf) => cases.push(Case { leaf, facts }),
                Node::Read { id, slot } => {
                    if let Some(fact) = written(overlay, slot) {
                        pending.push((Some((id, self.space.components[fact].code)), facts, taken));
                        continue;
                    }
                    self.space.work += self.space.components.facts_of(slot).len() as u64 / 8;
                    for fact in self.possible(&facts, slot) {
                        pending.push((
                            Some((id, self.space.components[fact].code)),
                            self.assuming(&facts, fact),
                            taken.clone(),
                        ));
                    }
                }
                Node::Vacancy { id, pool } => {
                    let pool = self.space.steps.pool(pool);
                    let (vacancies, may_be_full) = self.vacancies(&facts, overlay, pool, &taken);
                    if may_be_full {
                        self.space
                            .pools
                            .grow(pool, self.space.components.add_slot());
                        self.widen()?;
                    }
                    for (slot, facts) in vacancies {
                        pending.push((
                            Some((id, slot.as_u32())),
                            facts,
                            [&taken[..], &[slot]].concat(),
                        ));
                    }
                }
                // The facts contradict each other, or a pool has grown.
                Node::Unknown => {}
            }
            if cases.len() + pending.len() > MAX_CASES {
                return Err(TOO_MANY_CASES);
            }
        }
        Ok(cases)
    }

    fn possible(&self, facts: &Facts, slot: Slot) -> impl Iterator<Item = Fact> {
        let all = self.space.components.facts_of(slot).iter().copied();
        all.filter(|fact| facts.contains(fact.index()))
    }

    fn assuming(&self, facts: &Facts, fact: Fact) -> Facts {
        let mut narrower = facts.clone();
        narrower.intersect_with(self.row(fact));
        narrower
    }

    /// Each slot that can be the pool's first empty one, and whether none may be.
    fn vacancies(
        &self,
        facts: &Facts,
        overlay: Overlay,
        pool: Pool,
        taken: &[Slot],
    ) -> (Vec<(Slot, Facts)>, bool) {
        let (mut rest, mut vacancies) = (facts.clone(), Vec::new());
        for &slot in self.space.pools.slots(pool) {
            if taken.contains(&slot) || written(overlay, slot).is_some() {
                continue;
            }
            let empty = self.space.components.empty(slot);
            if rest.contains(empty.index()) {
                vacancies.push((slot, self.assuming(&rest, empty)));
                rest.remove(empty.index());
            }
            if self.possible(&rest, slot).next().is_none() {
                return (vacancies, false);
            }
        }
        (vacancies, true)
    }

    /// Caches the actor's moves in one of the states, and so extends its decision tree along
    /// the branch that led to `facts`.
    fn interpret(&mut self, actor: Fact, facts: &Facts, overlay: Overlay) -> Result<(), TooLarge> {
        let slots = self.space.components.slot_count();
        let mut guess = Guess {
            pairs: self,
            facts: facts.clone(),
            overlay,
        };
        let computed = self.space.compute(actor, &mut guess);
        self.space.install(computed, slots);
        self.widen()
    }

    /// Makes room for new facts. A new slot has been empty in all states so far.
    fn widen(&mut self) -> Result<(), TooLarge> {
        let count = self.space.components.fact_count();
        if count > MAX_FACTS {
            return Err(TOO_MANY_FACTS);
        }
        if count > self.width {
            self.width = (count + count / 2).next_multiple_of(256);
            for row in self.rows.iter_mut() {
                row.grow(self.width);
            }
        }
        for new in self.rows.len()..count {
            self.rows.push(Facts::with_capacity(self.width));
            if self.space.components.is_empty(Fact::new(new)) {
                self.rows[new].insert(new);
                for old in 0..new {
                    if self.rows[old].contains(old) {
                        self.rows[old].insert(new);
                        self.rows[new].insert(old);
                    }
                }
                self.has_changed = true;
            }
        }
        Ok(())
    }

    fn take_moves(&mut self, case: Case) {
        let (steps, components) = (&self.space.steps, &self.space.components);
        for id in steps
            .moves(case.leaf)
            .filter(|&id| steps[id].result == MoveResult::Write)
        {
            let mut after = case.facts.clone();
            after.grow(self.width);
            for &(slot, _) in steps.writes(id) {
                after.remove(
                    steps
                        .about_leaf(case.leaf)
                        .read(slot)
                        .unwrap_or(components.empty(slot))
                        .index(),
                );
            }
            after.extend(steps.writes(id).iter().map(|&(_, fact)| fact.index()));
            for &(_, new) in steps.writes(id) {
                self.space.work += 4 + self.width as u64 / 512;
                if after.is_subset(&self.rows[new.index()]) {
                    continue;
                }
                self.has_changed = true;
                let added: Vec<usize> = after.difference(&self.rows[new.index()]).collect();
                self.space.work += added.len() as u64;
                for other in added {
                    self.rows[other].insert(new.index());
                    self.rows[new.index()].insert(other);
                }
            }
        }
    }
}

pub(super) fn written(overlay: Overlay, slot: Slot) -> Option<Fact> {
    overlay
        .iter()
        .find(|&&(written, _)| written == slot)
        .map(|&(_, fact)| fact)
}

/// Answers each question with the first fact that is still possible.
struct Guess<'a, 's, S: TransitionSystem> {
    pairs: &'a Pairs<'s, S>,
    facts: Facts,
    overlay: Overlay<'a>,
}

impl<S: TransitionSystem> Source for Guess<'_, '_, S> {
    fn fact(&mut self, slot: Slot) -> Fact {
        written(self.overlay, slot).unwrap_or_else(|| {
            let first = self.pairs.possible(&self.facts, slot).next();
            let fact = first.unwrap_or(self.pairs.space.components.empty(slot));
            self.facts.intersect_with(self.pairs.row(fact));
            fact
        })
    }

    fn vacancy(&mut self, pool: Pool, taken: &[Slot]) -> Option<Slot> {
        let (vacancies, may_be_full) = self.pairs.vacancies(&self.facts, self.overlay, pool, taken);
        let Some((slot, facts)) = vacancies.into_iter().next() else {
            // Unless the pool may be full, the guesses contradict each other and any slot will do.
            let mut slots = self.pairs.space.pools.slots(pool).iter().copied();
            return slots.find(|slot| !may_be_full && !taken.contains(slot));
        };
        self.facts = facts;
        Some(slot)
    }

    fn is_hypothetical(&self) -> bool {
        true
    }
}
