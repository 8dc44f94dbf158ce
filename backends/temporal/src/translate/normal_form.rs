//! Formulas with negation only on atoms, simplified as they are built.
//!
//! The rules on eventual and universal formulas follow Etessami and Holzmann, "Optimizing Büchi
//! automata".

use crate::formula::{Formulas, Node};
use indexmap::IndexMap;

/// An index into [`NormalForms`].
pub type Id = usize;

pub const TRUE: Id = 0;
pub const FALSE: Id = 1;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Literal(usize, bool),
    /// Sorted, and none is an `And`.
    And(Vec<Id>),
    Or(Vec<Id>),
    Next(Id),
    Until(Id, Id),
    Release(Id, Id),
}

#[derive(Clone, Copy, Default)]
struct Traits {
    propositional: bool,
    /// `F p` is `p`.
    eventual: bool,
    /// `G p` is `p`.
    universal: bool,
    depth: usize,
}

pub struct NormalForms {
    forms: IndexMap<Form, Traits>,
    /// For each of the source's nodes, the form of its negation and its own.
    of_node: Vec<[Id; 2]>,
}

impl NormalForms {
    pub fn of(formulas: &Formulas) -> NormalForms {
        let mut forms = NormalForms {
            forms: IndexMap::new(),
            of_node: Vec::new(),
        };
        forms.add(Form::And(Vec::new()));
        forms.add(Form::Or(Vec::new()));
        for &node in &formulas.nodes {
            let both = [false, true].map(|truth| forms.convert(node, truth));
            forms.of_node.push(both);
        }
        forms
    }

    /// The form that says that a node of the source has this truth value.
    pub fn of_node(&self, node: usize, truth: bool) -> Id {
        self.of_node[node][usize::from(truth)]
    }

    pub fn form(&self, id: Id) -> &Form {
        self.forms.get_index(id).expect("ids come from `add`").0
    }

    pub fn depth(&self, id: Id) -> usize {
        self.forms[id].depth
    }

    pub fn conjuncts(&self, id: Id) -> Vec<Id> {
        match self.form(id) {
            Form::And(parts) => parts.clone(),
            _ => vec![id],
        }
    }

    /// The `p` of `G F p`, where it has no temporal operator.
    pub fn recurring_proposition(&self, id: Id) -> Option<Id> {
        let p = self.under_eventually(self.under_always(id)?)?;
        self.forms[p].propositional.then_some(p)
    }

    fn under_eventually(&self, id: Id) -> Option<Id> {
        match *self.form(id) {
            Form::Until(TRUE, p) => Some(p),
            _ => None,
        }
    }

    fn under_always(&self, id: Id) -> Option<Id> {
        match *self.form(id) {
            Form::Release(FALSE, p) => Some(p),
            _ => None,
        }
    }

    fn convert(&mut self, node: Node, truth: bool) -> Id {
        let of = |node| self.of_node(node, truth);
        match (node, truth) {
            (Node::True, true) => TRUE,
            (Node::True, false) => FALSE,
            (Node::Atom(atom), _) => self.add(Form::Literal(atom, truth)),
            (Node::Not(p), _) => self.of_node(p, !truth),
            (Node::And(p, q), true) => self.and(vec![of(p), of(q)]),
            (Node::And(p, q), false) => self.or(vec![of(p), of(q)]),
            (Node::Next(p), _) => self.next(of(p)),
            (Node::Until(p, q), true) => self.until(of(p), of(q)),
            (Node::Until(p, q), false) => self.release(of(p), of(q)),
            (Node::Always(p), true) => self.release(FALSE, of(p)),
            (Node::Always(p), false) => self.until(TRUE, of(p)),
        }
    }

    fn add(&mut self, form: Form) -> Id {
        let of_all = |parts: &[Id]| {
            let traits = || parts.iter().map(|&part| self.forms[part]);
            Traits {
                propositional: traits().all(|part| part.propositional),
                eventual: traits().all(|part| part.eventual),
                universal: traits().all(|part| part.universal),
                depth: 1 + traits().map(|part| part.depth).max().unwrap_or(0),
            }
        };
        let temporal = |operands: &[Id], eventual, universal| Traits {
            propositional: false,
            eventual,
            universal,
            ..of_all(operands)
        };
        let traits = match form {
            Form::Literal(..) => Traits {
                propositional: true,
                ..Traits::default()
            },
            Form::And(ref parts) | Form::Or(ref parts) => of_all(parts),
            Form::Next(p) => temporal(&[p], self.forms[p].eventual, self.forms[p].universal),
            Form::Until(p, q) => temporal(&[p, q], p == TRUE, p == TRUE && self.forms[q].universal),
            Form::Release(p, q) => {
                temporal(&[p, q], p == FALSE && self.forms[q].eventual, p == FALSE)
            }
        };
        self.forms.insert_full(form, traits).0
    }

    fn and(&mut self, operands: Vec<Id>) -> Id {
        let mut parts: Vec<Id> = operands
            .iter()
            .flat_map(|&operand| self.conjuncts(operand))
            .collect();
        // F G p and F G q is F (G p and G q).
        let lasting = |id| {
            self.under_eventually(id)
                .filter(|&p| self.forms[p].universal)
        };
        if let Some(inner) = take_several(&mut parts, lasting) {
            let all = self.and(inner);
            parts.push(self.until(TRUE, all));
            return self.and(parts);
        }
        self.junction(parts, FALSE, Form::And)
    }

    fn or(&mut self, operands: Vec<Id>) -> Id {
        let disjuncts = |&id: &Id| match self.form(id) {
            Form::Or(parts) => parts.clone(),
            _ => vec![id],
        };
        let mut parts: Vec<Id> = operands.iter().flat_map(disjuncts).collect();
        // F p or F q is F (p or q).
        if let Some(inner) = take_several(&mut parts, |id| self.under_eventually(id)) {
            let any = self.or(inner);
            parts.push(self.until(TRUE, any));
            return self.or(parts);
        }
        // G F p or G F q is G (F p or F q).
        let recurring = |id| self.under_always(id).filter(|&p| self.forms[p].eventual);
        if let Some(inner) = take_several(&mut parts, recurring) {
            let any = self.or(inner);
            parts.push(self.release(FALSE, any));
            return self.or(parts);
        }
        self.junction(parts, TRUE, Form::Or)
    }

    /// `decisive` is the constant that settles the junction.
    fn junction(&mut self, mut parts: Vec<Id>, decisive: Id, form: fn(Vec<Id>) -> Form) -> Id {
        parts.sort_unstable();
        parts.dedup();
        let has_opposite = |&part: &Id| match *self.form(part) {
            Form::Literal(atom, truth) => {
                let opposite = self.forms.get_index_of(&Form::Literal(atom, !truth));
                opposite.is_some_and(|opposite| parts.contains(&opposite))
            }
            _ => false,
        };
        match parts[..] {
            _ if parts.contains(&decisive) || parts.iter().any(has_opposite) => decisive,
            [only] => only,
            _ => self.add(form(parts)),
        }
    }

    fn next(&mut self, p: Id) -> Id {
        let Traits {
            eventual,
            universal,
            ..
        } = self.forms[p];
        if eventual && universal {
            p
        } else {
            self.add(Form::Next(p))
        }
    }

    fn until(&mut self, p: Id, q: Id) -> Id {
        match *self.form(q) {
            _ if p == FALSE || p == q || self.forms[q].eventual => q,
            Form::Until(inner, _) if inner == p => q,
            Form::Until(_, goal) if p == TRUE => self.until(TRUE, goal),
            _ => self.add(Form::Until(p, q)),
        }
    }

    fn release(&mut self, p: Id, q: Id) -> Id {
        match self.form(q).clone() {
            _ if p == TRUE || p == q || self.forms[q].universal => q,
            Form::Release(inner, _) if inner == p => q,
            Form::Release(_, invariant) if p == FALSE => self.release(FALSE, invariant),
            // Splitting G (F p and F q) brings each G F to the surface.
            Form::And(parts) if p == FALSE => {
                let each = parts
                    .into_iter()
                    .map(|part| self.release(FALSE, part))
                    .collect();
                self.and(each)
            }
            _ => self.add(Form::Release(p, q)),
        }
    }
}

/// If `inner` accepts two parts or more, removes those and returns what it gives for them.
fn take_several(parts: &mut Vec<Id>, inner: impl Fn(Id) -> Option<Id>) -> Option<Vec<Id>> {
    let taken: Vec<Id> = parts.iter().filter_map(|&part| inner(part)).collect();
    (taken.len() > 1).then(|| {
        parts.retain(|&part| inner(part).is_none());
        taken
    })
}
