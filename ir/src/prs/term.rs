//! Terms, in a normal form for the associativity of both operators and the commutativity of `∥`.

use super::Atom;
use serde::{Deserialize, Serialize};

/// A parallel composition. The empty one is ε.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Term(Vec<Item>);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Item {
    Frame(Box<Frame>),
    Atom(Atom),
}

/// `top.rest`. Neither is empty, and `rest` is not itself a sequence: `a.b.c` is `(a.b).c`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Frame {
    pub top: Term,
    pub rest: Term,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    Mathematical,
    Ascii,
}

impl From<Atom> for Term {
    fn from(atom: Atom) -> Term {
        Term(vec![Item::Atom(atom)])
    }
}

impl FromIterator<Item> for Term {
    fn from_iter<I: IntoIterator<Item = Item>>(items: I) -> Term {
        let mut items: Vec<Item> = items.into_iter().collect();
        items.sort();
        Term(items)
    }
}

impl Term {
    /// In ascending order.
    pub fn items(&self) -> &[Item] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn as_atom(&self) -> Option<Atom> {
        match self.0[..] {
            [Item::Atom(atom)] => Some(atom),
            _ => None,
        }
    }

    pub fn as_frame(&self) -> Option<&Frame> {
        match &self.0[..] {
            [Item::Frame(frame)] => Some(frame),
            _ => None,
        }
    }

    /// The operands of the outermost `∥` that are atoms.
    pub fn atoms(&self) -> impl Iterator<Item = Atom> + '_ {
        self.0.iter().filter_map(|item| match item {
            Item::Atom(atom) => Some(*atom),
            Item::Frame(_) => None,
        })
    }

    /// Those that are sequences.
    pub fn frames(&self) -> impl Iterator<Item = &Frame> {
        self.0.iter().filter_map(|item| match item {
            Item::Frame(frame) => Some(&**frame),
            Item::Atom(_) => None,
        })
    }

    /// `self ∥ other`
    pub fn beside(self, other: impl Into<Term>) -> Term {
        self.0.into_iter().chain(other.into().0).collect()
    }

    /// `self.rest`
    pub fn then(self, rest: impl Into<Term>) -> Term {
        let rest = rest.into();
        if self.is_empty() || rest.is_empty() {
            return self.beside(rest);
        }
        let frame = match rest.as_frame() {
            Some(sequence) => Frame {
                top: self.then(sequence.top.clone()),
                rest: sequence.rest.clone(),
            },
            None => Frame { top: self, rest },
        };
        Term(vec![Item::Frame(Box::new(frame))])
    }

    /// What remains beside `part`, if that is among the operands of the outermost `∥`.
    pub fn without(&self, part: &Term) -> Option<Term> {
        let mut wanted = part.0.iter().peekable();
        let kept = (self.0.iter()).filter(|item| wanted.next_if_eq(item).is_none());
        let kept: Vec<&Item> = kept.collect();
        (wanted.next().is_none()).then(|| Term(kept.into_iter().cloned().collect()))
    }

    /// The atoms that are not to the right of a dot: the term's image in the Petri net.
    pub fn active(&self) -> Vec<Atom> {
        let inner = self.frames().flat_map(|frame| frame.top.active());
        inner.chain(self.atoms()).collect()
    }

    /// The number of atoms.
    pub fn size(&self) -> usize {
        let inner = self.frames().map(|f| f.top.size() + f.rest.size());
        inner.sum::<usize>() + self.atoms().count()
    }

    /// How deep its sequences nest.
    pub fn depth(&self) -> usize {
        let inner = self.frames().map(|f| f.top.depth().max(f.rest.depth()));
        inner.max().map_or(0, |deepest| deepest + 1)
    }

    pub fn write(&self, notation: Notation, name: &dyn Fn(Atom) -> String) -> String {
        let (empty, beside) = match notation {
            Notation::Mathematical => ("ε", " ∥ "),
            Notation::Ascii => ("()", " || "),
        };
        let factor = |term: &Term| match term.0.len() {
            1 => term.write(notation, name),
            _ => format!("({})", term.write(notation, name)),
        };
        let operand = |item: &Item| match item {
            Item::Atom(atom) => name(*atom),
            Item::Frame(f) if self.0.len() == 1 => [factor(&f.top), factor(&f.rest)].join("."),
            Item::Frame(f) => format!("({}.{})", factor(&f.top), factor(&f.rest)),
        };
        match self.is_empty() {
            true => empty.to_owned(),
            false => self.0.iter().map(operand).collect::<Vec<_>>().join(beside),
        }
    }
}
