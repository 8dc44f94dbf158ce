//! Building a procedure's graph, edge by edge.

use crate::error::Pos;
use scoopc_ir::*;

pub struct Cfg {
    pub proc: Proc,
    /// Where the next edge starts.
    pub at: Loc,
    /// What the next edge is attributed to.
    pub pos: Pos,
    pub handler: Option<Handler>,
    /// How many reservations the procedure holds here.
    pub reservations: u32,
}

impl Cfg {
    pub fn new(name: String, pos: Pos) -> Cfg {
        let proc = Proc::new(name);
        Cfg {
            at: proc.entry,
            proc,
            pos,
            handler: None,
            reservations: 0,
        }
    }

    pub fn variable(&mut self, name: Option<&str>, ty: Type) -> Var {
        self.proc.vars.push(Variable {
            name: name.map(str::to_owned),
            ty,
        })
    }

    /// Parameters come before all other variables.
    pub fn parameter(&mut self, name: Option<&str>, ty: Type) -> Var {
        self.proc.arity += 1;
        self.variable(name, ty)
    }

    pub fn location(&mut self) -> Loc {
        self.proc.locations.push(Location::default())
    }

    fn edge(&mut self, action: Action, target: Loc) {
        let location = &mut self.proc.locations[self.at];
        location.handler = self.handler.filter(|_| action.may_raise());
        location.edges.push(Edge {
            action,
            target,
            span: self.pos.span(),
        });
    }

    pub fn emit(&mut self, action: Action) {
        let target = self.location();
        self.edge(action, target);
        self.at = target;
    }

    /// What follows is unreachable, until `at` is set.
    pub fn leave(&mut self, action: Action, target: Loc) {
        self.edge(action, target);
        self.at = self.location();
    }

    pub fn jump(&mut self, target: Loc) {
        self.leave(Action::Skip, target);
    }

    /// Flows into a location and goes on from there.
    pub fn join(&mut self, target: Loc) {
        self.edge(Action::Skip, target);
        self.at = target;
    }

    /// An action that control never passes.
    pub fn stop(&mut self, action: Action) {
        self.leave(action, self.proc.exit);
    }

    /// Goes on if the condition holds, and to `otherwise` if not.
    pub fn proceed_if(&mut self, condition: Expr, otherwise: Loc) {
        let next = self.location();
        self.edge(Action::Assume(condition.clone()), next);
        self.edge(Action::Assume(condition.negated()), otherwise);
        self.at = next;
    }

    pub fn assign(&mut self, var: Var, value: Expr) {
        self.emit(Action::Assign(var, value));
    }

    /// A new variable with this value.
    pub fn keep(&mut self, value: Expr, ty: Type) -> Var {
        let var = self.variable(None, ty);
        self.assign(var, value);
        var
    }

    /// An expression for the value that is cheap to repeat.
    pub fn share(&mut self, value: Expr, ty: Type) -> Expr {
        match value {
            Expr::Apply(..) => Expr::Var(self.keep(value, ty)),
            leaf => leaf,
        }
    }

    pub fn load(&mut self, place: Place, ty: Type) -> Expr {
        let var = self.variable(None, ty);
        self.emit(Action::Load(var, place));
        Expr::Var(var)
    }

    pub fn allocate(&mut self, class: ClassId, length: Option<Expr>, placement: Placement) -> Expr {
        let result = self.variable(None, Type::Ref);
        self.emit(Action::Allocate {
            result,
            class,
            length,
            placement,
        });
        self.reservations += u32::from(placement != Placement::Here);
        Expr::Var(result)
    }

    /// Without a result type, the value is null.
    pub fn call(
        &mut self,
        callee: Callee,
        args: Vec<Expr>,
        kind: CallKind,
        result: Option<Type>,
    ) -> Expr {
        let result = result.map(|ty| self.variable(None, ty));
        self.emit(Action::Call {
            result,
            callee,
            args,
            kind,
        });
        result.map_or(Expr::NULL, Expr::Var)
    }

    pub fn reserve(&mut self, objects: Vec<Expr>) {
        self.emit(Action::Reserve(objects));
        self.reservations += 1;
    }

    pub fn release(&mut self) {
        self.emit(Action::Release);
        self.reservations -= 1;
    }

    /// Makes `value` the procedure's result.
    pub fn give(&mut self, value: Expr, ty: Type) {
        self.proc.result = Some(self.keep(value, ty));
    }

    pub fn finish(mut self) -> Proc {
        self.edge(Action::Skip, self.proc.exit);
        self.proc
    }
}

pub fn int(ty: Type, value: i64) -> Expr {
    Expr::Const(ty, Value::Bits(value))
}

pub fn text(text: &str) -> Expr {
    Expr::Const(Type::Text, Value::text(text))
}

pub fn and(left: Expr, right: Expr) -> Expr {
    Expr::apply(Op::And, Type::Bool, [left, right])
}

pub fn or(left: Expr, right: Expr) -> Expr {
    Expr::apply(Op::Or, Type::Bool, [left, right])
}

pub fn not(operand: Expr) -> Expr {
    match operand {
        Expr::Apply(Op::Not, Type::Bool, inner) => inner[0].clone(),
        operand => operand.negated(),
    }
}

pub fn choose(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    Expr::apply(Op::If, Type::Bool, [condition, then, otherwise])
}

pub fn is_null(object: &Expr) -> Expr {
    Expr::apply(Op::Eq, Type::Ref, [object.clone(), Expr::NULL])
}

pub fn is_object(object: &Expr) -> Expr {
    Expr::apply(Op::Ne, Type::Ref, [object.clone(), Expr::NULL])
}

pub fn same_region(one: &Expr, other: &Expr) -> Expr {
    Expr::apply(Op::SameRegion, Type::Ref, [one.clone(), other.clone()])
}

pub fn convert(value: Expr, from: Type, to: Type) -> Expr {
    if from == to {
        value
    } else {
        Expr::apply(Op::To(to), from, [value])
    }
}

/// Joins conditions in a balanced tree, so that a long list does not nest deeply.
pub fn balanced(conditions: &[Expr], join: fn(Expr, Expr) -> Expr, empty: bool) -> Expr {
    match conditions {
        [] => Expr::bool(empty),
        [only] => only.clone(),
        _ => {
            let (left, right) = conditions.split_at(conditions.len() / 2);
            join(balanced(left, join, empty), balanced(right, join, empty))
        }
    }
}
