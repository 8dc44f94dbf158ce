//! The order in which arguments and operands are evaluated, which C leaves open.
//!
//! They are first compiled from left to right. Where the whole program then shows that their effects
//! conflict, the function is compiled again, with a choice between that order and its reverse.

use super::Compiler;
use super::footprint::{Footprint, Footprints};
use super::place::{At, Term};
use crate::error::Result;
use crate::syntax::Node;
use cranelift_entity::EntityRef;
use foldhash::HashSet;
use indexmap::IndexMap;
use scoopc_ir::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Siblings {
    /// GCC takes these from right to left, and Clang the other way.
    Arguments,
    Operands,
}

/// The address and the number of an expression's tokens.
type ExpressionId = (usize, usize);

/// The code of one argument or operand.
struct Segment {
    start: Loc,
    /// The locations that were made for it, among which it may end.
    made: std::ops::Range<usize>,
    end: Loc,
    value: Option<Expr>,
}

/// An expression whose parts have effects.
pub struct Unsequenced {
    id: ExpressionId,
    siblings: Siblings,
    segments: Vec<Segment>,
}

#[derive(Default)]
pub struct Orders {
    pub candidates: IndexMap<ProcId, Vec<Unsequenced>>,
    conflicts: HashSet<ExpressionId>,
}

/// What a segment does to memory, and to the variables that the user has named.
struct Effects {
    footprint: Footprint,
    used: Vec<Var>,
    assigned: Vec<Var>,
}

impl Segment {
    fn actions<'p>(&self, proc: &'p Proc) -> impl Iterator<Item = &'p Action> {
        let locs = self.made.clone().map(Loc::new).chain([self.start]);
        let edges = locs
            .filter(|&loc| loc != self.end)
            .flat_map(|loc| &proc.locations[loc].edges);
        edges.map(|edge| &edge.action)
    }

    fn effects(&self, proc: &Proc, footprint: Footprint) -> Effects {
        let is_named = |var: &Var| proc.vars[*var].name.is_some();
        let assigned = Vec::from_iter(
            self.actions(proc)
                .filter_map(Action::defined)
                .filter(is_named),
        );
        let mut used = assigned.clone();
        for expr in self
            .actions(proc)
            .flat_map(Action::operands)
            .chain(&self.value)
        {
            expr.for_each_var(&mut |var| used.extend(Some(var).filter(is_named)));
        }
        Effects {
            footprint,
            used,
            assigned,
        }
    }
}

fn have_conflict(effects: &[Effects], siblings: Siblings) -> bool {
    let disturbs = |one: &Effects, other: &Effects| {
        one.footprint.affects(other.footprint)
            || siblings == Siblings::Arguments && one.footprint.orders(other.footprint)
            || one.assigned.iter().any(|var| other.used.contains(var))
    };
    let mut pairs = (0..effects.len()).flat_map(|index| {
        effects[..index]
            .iter()
            .map(move |earlier| (earlier, &effects[index]))
    });
    pairs.any(|(earlier, later)| disturbs(earlier, later) || disturbs(later, earlier))
}

fn expression_of(at: &mut At) -> Option<&mut Expr> {
    match at {
        At::Value(expr) | At::Memory(expr) | At::Bits(expr, _) => Some(expr),
        _ => None,
    }
}

impl<'a> Compiler<'a> {
    /// Evaluates so many parts of the node, by their indices.
    pub(super) fn unsequenced(
        &mut self,
        node: &'a Node<'a>,
        (siblings, count): (Siblings, usize),
        evaluate: &mut dyn FnMut(&mut Self, usize) -> Result<Term<'a>>,
    ) -> Result<Vec<Term<'a>>> {
        let id = (node.tokens().as_ptr().addr(), node.tokens().len());
        // Code with a label or a static variable cannot be there twice.
        let is_unique = || {
            node.tokens()
                .iter()
                .any(|token| matches!(token.text, "goto" | "static" | "case"))
        };
        if self.orders.conflicts.contains(&id) && !is_unique() {
            return self.in_either_order(node, (siblings, count), evaluate);
        }
        let (mut terms, mut segments, effects) = (Vec::new(), Vec::new(), self.body.effect_count);
        for index in 0..count {
            let (start, first) = (self.body.here, self.body.proc.locations.len());
            let mut term = evaluate(self, index)?;
            if self.body.here != start
                || !matches!(term.at, At::Value(Expr::Const(..)) | At::Var(_))
            {
                let (made, end) = (first..self.body.proc.locations.len(), self.body.here);
                segments.push(Segment {
                    start,
                    made,
                    end,
                    value: expression_of(&mut term.at).cloned(),
                });
            }
            terms.push(term);
        }
        if segments.len() > 1 && self.body.effect_count > effects {
            self.body.unsequenced.push(Unsequenced {
                id,
                siblings,
                segments,
            });
        }
        Ok(terms)
    }

    fn in_either_order(
        &mut self,
        node: &'a Node<'a>,
        (siblings, count): (Siblings, usize),
        evaluate: &mut dyn FnMut(&mut Self, usize) -> Result<Term<'a>>,
    ) -> Result<Vec<Term<'a>>> {
        let mut holders = vec![None; count];
        let mut in_order = |this: &mut Self, is_unusual: bool| -> Result<Vec<Term<'a>>> {
            let is_reversed = is_unusual != (siblings == Siblings::Arguments);
            let mut terms = Vec::new();
            for step in 0..count {
                let index = if is_reversed { count - 1 - step } else { step };
                let mut term = evaluate(this, index)?;
                if let Some(expr) =
                    expression_of(&mut term.at).filter(|expr| expr.constant().is_none())
                {
                    let ty = this.body.type_of(expr);
                    let holder = *holders[index].get_or_insert_with(|| this.body.temporary(ty));
                    this.body.emit(Action::Assign(
                        holder,
                        std::mem::replace(expr, Expr::Var(holder)),
                    ));
                }
                terms.push(term);
            }
            if is_reversed {
                terms.reverse();
            }
            Ok(terms)
        };
        // One choice serves a whole expression, so that its code only doubles.
        if let Some(is_unusual) = self.body.has_unusual_order {
            return in_order(self, is_unusual);
        }
        self.body.span = node.span();
        let is_unusual = self.rarely(match siblings {
            Siblings::Arguments => "whether the arguments are evaluated from left to right",
            Siblings::Operands => "whether the right operand is evaluated first",
        });
        let [unusual, usual, end] = [(); 3].map(|()| self.body.location());
        self.body.branch(is_unusual, unusual, usual);
        let mut terms = Vec::new();
        for (start, is_unusual) in [(unusual, true), (usual, false)] {
            (self.body.here, self.body.has_unusual_order) = (start, Some(is_unusual));
            let result = in_order(self, is_unusual);
            self.body.has_unusual_order = None;
            terms = result?;
            self.body.flow_into(end);
        }
        Ok(terms)
    }

    /// Has the functions compiled again in which an order matters.
    pub(super) fn find_conflicts_of_order(&mut self) {
        let candidates = std::mem::take(&mut self.orders.candidates);
        if candidates.values().all(Vec::is_empty) {
            return;
        }
        let footprints = Footprints::new(&self.program, self.dispatchers.values().copied());
        for (id, expressions) in candidates
            .into_iter()
            .filter(|(_, expressions)| !expressions.is_empty())
        {
            let (proc, accesses) = (&self.program.procs[id], footprints.accesses_in(id));
            let known = self.orders.conflicts.len();
            for expression in expressions {
                let effects =
                    |segment: &Segment| segment.effects(proc, accesses.of(segment.actions(proc)));
                if have_conflict(
                    &Vec::from_iter(expression.segments.iter().map(effects)),
                    expression.siblings,
                ) {
                    self.orders.conflicts.insert(expression.id);
                }
            }
            if self.orders.conflicts.len() > known {
                self.outdated.push(id);
            }
        }
    }
}
