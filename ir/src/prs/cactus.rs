//! A term as a tree of stack frames, on which derivations are replayed. A step costs the same
//! however deep the tree is.

use super::index::landmark;
use super::{Atom, Frame, Prs, RuleId, RuleIndex, Term};
use cranelift_entity::{PrimaryMap, entity_impl};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// Frames are numbered in the order they are made, from the root.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FrameId(u32);
entity_impl!(FrameId, "frame");

/// One step of a derivation: a rule, applied to what runs side by side in a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rewrite {
    pub rule: RuleId,
    pub frame: FrameId,
}

/// `(atoms ∥ children).rest`. A frame that has gone holds nothing.
#[derive(Clone, Default)]
struct Node {
    parent: Option<FrameId>,
    rest: Term,
    atoms: BTreeMap<Atom, usize>,
    children: BTreeSet<FrameId>,
}

#[derive(Clone)]
pub struct Cactus {
    nodes: PrimaryMap<FrameId, Node>,
    size: usize,
}

impl Cactus {
    pub const ROOT: FrameId = FrameId(0);

    pub fn new(term: &Term) -> Cactus {
        let mut cactus = Cactus {
            nodes: [Node::default()].into_iter().collect(),
            size: term.size(),
        };
        cactus.insert(Cactus::ROOT, term);
        cactus
    }

    /// The number of atoms in the whole term.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The number that the next frame to be made will have.
    pub fn next_frame(&self) -> FrameId {
        self.nodes.next_key()
    }

    pub fn parent(&self, frame: FrameId) -> Option<FrameId> {
        self.nodes[frame].parent
    }

    /// What follows the frame's dot.
    pub fn rest(&self, frame: FrameId) -> &Term {
        &self.nodes[frame].rest
    }

    /// The processes that run directly in a frame, and how many there are of each.
    pub fn atoms(&self, frame: FrameId) -> impl Iterator<Item = (Atom, usize)> + '_ {
        self.nodes[frame].atoms.iter().map(|(&atom, &n)| (atom, n))
    }

    pub fn children(&self, frame: FrameId) -> impl DoubleEndedIterator<Item = FrameId> + '_ {
        self.nodes[frame].children.iter().copied()
    }

    /// Every frame with its depth, each before its children.
    pub fn frames(&self) -> impl Iterator<Item = (FrameId, usize)> + '_ {
        let mut pending = vec![(Cactus::ROOT, 0)];
        std::iter::from_fn(move || {
            let (frame, depth) = pending.pop()?;
            pending.extend(self.children(frame).rev().map(|child| (child, depth + 1)));
            Some((frame, depth))
        })
    }

    /// The whole term, unless it has more than `most` atoms.
    pub fn term(&self, most: usize) -> Option<Term> {
        (self.size <= most).then(|| self.top(Cactus::ROOT))
    }

    fn top(&self, frame: FrameId) -> Term {
        let atoms = (self.atoms(frame)).flat_map(|(atom, n)| std::iter::repeat_n(atom, n));
        let own: Term = atoms.map(super::Item::Atom).collect();
        self.children(frame).fold(own, |all, child| {
            all.beside(self.top(child).then(self.rest(child).clone()))
        })
    }

    /// The children of a frame that are equal to `wanted`, the newest first.
    pub fn children_like<'a>(
        &'a self,
        frame: FrameId,
        wanted: &'a Frame,
    ) -> impl Iterator<Item = FrameId> + 'a {
        self.children(frame).rev().filter(move |&child| {
            let atoms: usize = self.atoms(child).map(|(_, n)| n).sum();
            *self.rest(child) == wanted.rest
                && atoms + self.nodes[child].children.len() == wanted.top.items().len()
                && self.find(child, &wanted.top).is_some()
        })
    }

    /// If `part` runs in the frame: the children that it takes up.
    fn find(&self, frame: FrameId, part: &Term) -> Option<Vec<FrameId>> {
        let atoms: Vec<Atom> = part.atoms().collect();
        let is_there = |run: &[Atom]| self.nodes[frame].atoms.get(&run[0]) >= Some(&run.len());
        if !atoms.chunk_by(|a, b| a == b).all(is_there) {
            return None;
        }
        let mut taken = Vec::new();
        for wanted in part.frames() {
            let mut alike = self.children_like(frame, wanted);
            taken.push(alike.find(|child| !taken.contains(child))?);
        }
        Some(taken)
    }

    fn insert(&mut self, frame: FrameId, term: &Term) {
        for atom in term.atoms() {
            *self.nodes[frame].atoms.entry(atom).or_default() += 1;
        }
        for Frame { top, rest } in term.frames() {
            let child = self.nodes.push(Node {
                parent: Some(frame),
                rest: rest.clone(),
                ..Node::default()
            });
            self.nodes[frame].children.insert(child);
            self.insert(child, top);
        }
    }

    /// Returns the frame that holds the result: this one, or its parent if it has become empty.
    /// None if the rule does not apply there.
    pub fn apply(&mut self, prs: &Prs, Rewrite { rule, frame }: Rewrite) -> Option<FrameId> {
        let rule = prs.rules.get(rule).filter(|_| self.nodes.is_valid(frame))?;
        let mut gone = self.find(frame, &rule.left)?;
        let node = &mut self.nodes[frame];
        for child in &gone {
            node.children.remove(child);
        }
        for atom in rule.left.atoms() {
            match node.atoms.remove(&atom) {
                Some(count @ 2..) => node.atoms.insert(atom, count - 1),
                _ => None,
            };
        }
        while let Some(child) = gone.pop() {
            gone.extend(std::mem::take(&mut self.nodes[child]).children);
        }
        self.insert(frame, &rule.right);
        self.size = self.size + rule.right.size() - rule.left.size();
        let node = &mut self.nodes[frame];
        let is_empty = node.atoms.is_empty() && node.children.is_empty();
        let Some(parent) = node.parent.filter(|_| is_empty) else {
            return Some(frame);
        };
        let rest = std::mem::take(node).rest;
        self.nodes[parent].children.remove(&frame);
        self.insert(parent, &rest);
        Some(parent)
    }

    /// The steps that are possible in one frame.
    pub fn rewrites_in(&self, frame: FrameId, rules: &RuleIndex) -> Vec<Rewrite> {
        let shown = (self.children(frame)).filter_map(|child| landmark(self.rest(child)));
        let candidates = rules.candidates(shown.chain(self.atoms(frame).map(|(atom, _)| atom)));
        let applies = |&rule: &RuleId| self.find(frame, &rules.prs.rules[rule].left).is_some();
        let applicable = candidates.into_iter().filter(applies);
        applicable.map(|rule| Rewrite { rule, frame }).collect()
    }

    pub fn rewrites<'a>(&'a self, rules: &'a RuleIndex) -> impl Iterator<Item = Rewrite> + 'a {
        (self.frames()).flat_map(|(frame, _)| self.rewrites_in(frame, rules))
    }

    pub fn is_final(&self, prs: &Prs) -> bool {
        self.term(1).is_some_and(|term| prs.is_final(&term))
    }
}
