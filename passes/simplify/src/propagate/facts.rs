//! What is known of the variables at one location.

use super::contents::Contents;
use scoopc_ir::{ClassId, Expr, Op, Place, Type, Value, Var};

/// What is known of a value.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Known {
    #[default]
    Nothing,
    Constant(Type, Value),
    /// Not null, and perhaps of a known class.
    Object(Option<ClassId>),
}

impl Known {
    /// What holds of a value that is one or the other.
    fn or(&self, other: &Known) -> Known {
        match (self, other) {
            _ if self == other => self.clone(),
            (Known::Object(_), Known::Object(_)) => Known::Object(None),
            _ => Known::Nothing,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Fact {
    var: Var,
    value: Known,
    /// Another variable, which has the same value.
    copy_of: Option<Var>,
}

impl Fact {
    fn says_something(&self) -> bool {
        self.value != Known::Nothing || self.copy_of.is_some()
    }
}

#[derive(Clone, Default)]
pub struct Facts {
    /// Sorted by variable.
    vars: Vec<Fact>,
    pub contents: Contents,
}

impl Facts {
    fn position(&self, var: Var) -> Result<usize, usize> {
        self.vars.binary_search_by_key(&var, |fact| fact.var)
    }

    fn get(&self, var: Var) -> Option<&Fact> {
        self.position(var).ok().map(|index| &self.vars[index])
    }

    fn set(&mut self, fact: Fact) {
        match self.position(fact.var) {
            Ok(index) => self.vars[index] = fact,
            Err(index) => self.vars.insert(index, fact),
        }
    }

    pub fn known(&self, expr: &Expr) -> Known {
        match expr {
            Expr::Const(ty, value) => Known::Constant(*ty, value.clone()),
            Expr::Var(var) => self
                .get(*var)
                .map_or(Known::Nothing, |fact| fact.value.clone()),
            Expr::Apply(..) => Known::Nothing,
        }
    }

    /// The first variable to have held the value of `var`, among those that still do.
    pub fn original(&self, var: Var) -> Var {
        self.get(var).and_then(|fact| fact.copy_of).unwrap_or(var)
    }

    /// The variable or constant that a load would give.
    pub fn stored_at(&self, place: &Place) -> Option<Expr> {
        match place {
            Place::Field(Expr::Var(object), field) => {
                self.contents.get(self.original(*object), *field).cloned()
            }
            _ => None,
        }
    }

    pub fn assign(&mut self, var: Var, value: Known, source: Option<Var>) {
        let copy_of = source.map(|source| self.original(source));
        if copy_of == Some(var) {
            return;
        }
        self.contents.forget_var(var);
        for fact in &mut self.vars {
            fact.copy_of.take_if(|original| *original == var);
        }
        self.set(Fact {
            var,
            value,
            copy_of,
        });
    }

    /// Learns from a condition that has turned out to be `truth`.
    pub fn assume(&mut self, condition: &Expr, truth: bool) {
        match condition {
            Expr::Var(var) => self.learn(*var, Known::Constant(Type::Bool, Value::bool(truth))),
            Expr::Const(..) => {}
            Expr::Apply(op, ty, operands) => match (op, truth, &operands[..]) {
                (Op::Not, _, [inner]) => self.assume(inner, !truth),
                (Op::And, true, both) | (Op::Or, false, both) => {
                    for part in both.iter() {
                        self.assume(part, truth);
                    }
                }
                (Op::Is(class), true, [Expr::Var(var)]) => {
                    self.learn(*var, Known::Object(Some(*class)));
                }
                (Op::Ne, true, [Expr::Var(var), Expr::Const(..)])
                | (Op::Eq, false, [Expr::Var(var), Expr::Const(..)])
                    if *ty == Type::Ref =>
                {
                    self.learn(*var, Known::Object(None));
                }
                _ => {}
            },
        }
    }

    /// Records the value for the variable and its copies, unless more is known already.
    fn learn(&mut self, var: Var, value: Known) {
        let var = self.original(var);
        if self.get(var).is_none() {
            self.set(Fact {
                var,
                value: Known::Nothing,
                copy_of: None,
            });
        }
        for fact in &mut self.vars {
            let is_vaguer = matches!(fact.value, Known::Nothing | Known::Object(None));
            if is_vaguer && (fact.var == var || fact.copy_of == Some(var)) {
                fact.value = value.clone();
            }
        }
    }

    /// Of more than `most`, those of the first variables go, which tend to be the oldest.
    pub fn retain(&mut self, is_live: impl Fn(Var) -> bool, most: usize) {
        self.vars
            .retain(|fact| fact.says_something() && is_live(fact.var));
        self.vars.drain(..self.vars.len().saturating_sub(most));
    }

    /// Keeps what `other` confirms, and returns whether anything was lost.
    pub fn merge(&mut self, other: &Facts) -> bool {
        let mut lost = self.contents.merge(&other.contents);
        self.vars.retain_mut(|fact| {
            let theirs = other.get(fact.var);
            let merged = Fact {
                var: fact.var,
                value: theirs.map_or(Known::Nothing, |theirs| fact.value.or(&theirs.value)),
                copy_of: theirs
                    .and_then(|theirs| theirs.copy_of.filter(|_| theirs.copy_of == fact.copy_of)),
            };
            lost |= merged != *fact;
            *fact = merged;
            fact.says_something()
        });
        lost
    }
}
