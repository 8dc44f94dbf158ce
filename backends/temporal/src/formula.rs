//! Formulas of either logic, reduced to a few operators.

use crate::Atom;
use indexmap::IndexSet;

/// An index into [`Formulas::nodes`].
pub type Id = usize;

/// In CTL, each temporal operator speaks of *some* path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    True,
    Atom(usize),
    Not(Id),
    And(Id, Id),
    Next(Id),
    Until(Id, Id),
    Always(Id),
}

/// Formulas that share their common parts. Each node comes after its operands.
#[derive(Clone, Debug, Default)]
pub struct Formulas {
    pub nodes: IndexSet<Node>,
    pub atoms: Vec<Atom>,
}

impl Formulas {
    pub fn add(&mut self, node: Node) -> Id {
        self.nodes.insert_full(node).0
    }

    pub fn constant(&mut self, truth: bool) -> Id {
        let id = self.add(Node::True);
        if truth { id } else { self.not(id) }
    }

    pub fn not(&mut self, operand: Id) -> Id {
        match self.nodes[operand] {
            Node::Not(inner) => inner,
            _ => self.add(Node::Not(operand)),
        }
    }

    /// A balanced tree, so that a long chain does not make a deep formula.
    pub fn all(&mut self, operands: &[Id]) -> Id {
        match operands {
            [] => self.constant(true),
            [only] => *only,
            _ => {
                let (left, right) = operands.split_at(operands.len() / 2);
                let both = Node::And(self.all(left), self.all(right));
                self.add(both)
            }
        }
    }

    pub fn none(&mut self, operands: &[Id]) -> Id {
        let negated: Vec<Id> = operands.iter().map(|&operand| self.not(operand)).collect();
        self.all(&negated)
    }

    pub fn any(&mut self, operands: &[Id]) -> Id {
        let none = self.none(operands);
        self.not(none)
    }

    pub fn implies(&mut self, premise: Id, conclusion: Id) -> Id {
        let excuse = self.not(premise);
        self.any(&[excuse, conclusion])
    }

    pub fn has_next(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node, Node::Next(_)))
    }
}
