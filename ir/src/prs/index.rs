//! Finds the rules that can apply to a term.

use super::{Atom, Item, Prs, RuleId, Term};
use cranelift_entity::SecondaryMap;

/// Files each rule under the rarest of the atoms that show at the outermost level of its left side.
pub struct RuleIndex<'p> {
    pub prs: &'p Prs,
    filed: SecondaryMap<Atom, Vec<RuleId>>,
}

/// An atom that every term equal to this one has too.
pub(super) fn landmark(term: &Term) -> Option<Atom> {
    landmarks(term).last()
}

fn landmarks(term: &Term) -> impl Iterator<Item = Atom> + '_ {
    term.items().iter().filter_map(|item| match item {
        Item::Atom(atom) => Some(*atom),
        Item::Frame(frame) => landmark(&frame.rest),
    })
}

impl<'p> RuleIndex<'p> {
    pub fn new(prs: &'p Prs) -> RuleIndex<'p> {
        let mut uses: SecondaryMap<Atom, u32> = SecondaryMap::new();
        for rule in prs.rules.values() {
            landmarks(&rule.left).for_each(|atom| uses[atom] += 1);
        }
        let mut filed: SecondaryMap<Atom, Vec<RuleId>> = SecondaryMap::new();
        for (id, rule) in &prs.rules {
            if let Some(rarest) = landmarks(&rule.left).min_by_key(|&atom| uses[atom]) {
                filed[rarest].push(id);
            }
        }
        RuleIndex { prs, filed }
    }

    /// In order, and among them every rule that applies where just these landmarks show.
    pub(super) fn candidates(&self, shown: impl Iterator<Item = Atom>) -> Vec<RuleId> {
        let mut shown: Vec<Atom> = shown.collect();
        shown.sort_unstable();
        shown.dedup();
        let mut rules: Vec<RuleId> = (shown.iter().flat_map(|&atom| &self.filed[atom]))
            .copied()
            .collect();
        rules.sort_unstable();
        rules
    }

    /// Every term that one application of a rule gives.
    pub fn successors(&self, term: &Term) -> Vec<(RuleId, Term)> {
        let mut found = Vec::new();
        for id in self.candidates(landmarks(term)) {
            let rule = &self.prs.rules[id];
            let others = term.without(&rule.left);
            found.extend(others.map(|others| (id, others.beside(rule.right.clone()))));
        }
        let mut frames: Vec<_> = term.frames().collect();
        frames.dedup();
        for frame in frames {
            let whole = frame.top.clone().then(frame.rest.clone());
            let others = term.without(&whole).unwrap_or_default();
            for (id, top) in self.successors(&frame.top) {
                found.push((id, top.then(frame.rest.clone()).beside(others.clone())));
            }
        }
        found
    }
}
