//! A `sync` that never ends, though other processes keep running.

use cranelift_entity::{EntitySet, SecondaryMap};
use scoopc_ir::prs::{Atom, Cactus, FrameId, Prs, RuleId, RuleIndex, Term};

/// A frame with an *endless* atom never returns, so nothing that happens in it can end a wait outside.
#[derive(Default)]
pub struct Starvation {
    syncs: EntitySet<Atom>,
    /// Empty if there are no `syncs`.
    endless: EntitySet<Atom>,
}

fn all_atoms(term: &Term) -> Vec<Atom> {
    let parts = term.frames().flat_map(|frame| [&frame.top, &frame.rest]);
    parts.flat_map(all_atoms).chain(term.atoms()).collect()
}

/// The atoms that are final or popped, and those that some rule turns into nothing but such. A
/// rule that takes any other atom gives one too.
fn atoms_that_may_end(prs: &Prs) -> EntitySet<Atom> {
    let mut pending = prs.finals.clone();
    let mut given_by: SecondaryMap<Atom, Vec<RuleId>> = SecondaryMap::new();
    let mut missing: SecondaryMap<RuleId, usize> = SecondaryMap::new();
    for (id, rule) in &prs.rules {
        pending.extend(rule.left.frames().flat_map(|it| all_atoms(&it.top)));
        missing[id] = rule.right.size();
        for atom in all_atoms(&rule.right) {
            given_by[atom].push(id);
        }
        if rule.right.is_empty() {
            pending.extend(all_atoms(&rule.left));
        }
    }
    let mut ending = EntitySet::new();
    while let Some(atom) = pending.pop() {
        ending.insert(atom);
        for id in std::mem::take(&mut given_by[atom]) {
            missing[id] -= 1;
            if missing[id] == 0 {
                pending.extend(all_atoms(&prs.rules[id].left));
            }
        }
    }
    ending
}

impl Starvation {
    pub fn of(prs: &Prs) -> Starvation {
        let mut starvation = Starvation::default();
        for rule in prs.rules.values() {
            // At a `return`, which waits too, the process stays where it is.
            let is_absorption = rule.right.as_atom() == Some(rule.actor);
            let is_join = rule.left.atoms().count() > 1 && !is_absorption;
            if is_join && prs.points[rule.actor].waits.is_some() {
                starvation.syncs.insert(rule.actor);
            }
        }
        if !starvation.syncs.is_empty() {
            let ending = atoms_that_may_end(prs);
            let endless = prs.points.keys().filter(|&atom| !ending.contains(atom));
            starvation.endless.extend(endless);
        }
        starvation
    }

    pub fn is_sync(&self, atom: Atom) -> bool {
        self.syncs.contains(atom)
    }

    pub fn is_endless(&self, atom: Atom) -> bool {
        self.endless.contains(atom)
    }

    /// Whether a process is at a `sync`, and all that can move is endless atoms with a frame each.
    pub fn holds(&self, term: &Cactus, rules: &RuleIndex) -> bool {
        let runs_apart = |frame: FrameId| {
            let is_leaf = frame != Cactus::ROOT && term.children(frame).next().is_none();
            is_leaf
                && matches!(Vec::from_iter(term.atoms(frame))[..], [(atom, 1)] if self.is_endless(atom))
        };
        let mut active = term.frames().flat_map(|(frame, _)| term.atoms(frame));
        active.any(|(atom, _)| self.is_sync(atom))
            && term.rewrites(rules).all(|step| runs_apart(step.frame))
    }
}
