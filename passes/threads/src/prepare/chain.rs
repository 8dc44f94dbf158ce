//! Builds a chain of edges that a replay knows nothing of.

use scoopc_ir::*;

pub struct Chain<'p> {
    proc: &'p mut Proc,
    here: Loc,
    span: Span,
}

impl<'p> Chain<'p> {
    /// Starts at a location without edges.
    pub fn at(proc: &'p mut Proc, here: Loc, span: Span) -> Chain<'p> {
        Chain { proc, here, span }
    }

    pub fn type_of(&self, var: Var) -> Type {
        self.proc.vars[var].ty
    }

    fn fresh(&mut self) -> Loc {
        self.proc.locations.push(Location {
            origin: Some(Origin::GHOST),
            ..Location::default()
        })
    }

    pub fn lead(&mut self, action: Action, target: Loc) {
        self.proc.locations[self.here].edges.push(Edge {
            action,
            target,
            span: self.span,
        });
    }

    pub fn then(&mut self, action: Action) {
        let next = self.fresh();
        self.lead(action, next);
        self.here = next;
    }

    pub fn compute(&mut self, ty: Type, action: impl FnOnce(Var) -> Action) -> Expr {
        let var = self.proc.vars.push(Variable { name: None, ty });
        self.then(action(var));
        Expr::Var(var)
    }

    /// Goes on where the condition holds, and gives the location where it does not.
    fn branch(&mut self, condition: Expr) -> Loc {
        let [yes, no] = [self.fresh(), self.fresh()];
        self.lead(Action::Assume(condition.clone()), yes);
        self.lead(Action::Assume(condition.negated()), no);
        self.here = yes;
        no
    }

    pub fn then_if(&mut self, condition: Expr, action: Action) {
        let after = self.branch(condition);
        self.lead(action, after);
        self.here = after;
    }

    /// If the condition holds, the action leads out of the chain.
    pub fn leave_if(&mut self, condition: Expr, action: Action, target: Loc) {
        let otherwise = self.branch(condition);
        self.lead(action, target);
        self.here = otherwise;
    }

    /// If the condition holds, the thread takes the actions and ends. The first stands for the
    /// access at `origin`.
    pub fn end_if(
        &mut self,
        condition: Expr,
        origin: Origin,
        actions: impl IntoIterator<Item = Action>,
    ) {
        let otherwise = self.branch(condition);
        self.proc.locations[self.here].origin = Some(origin);
        for action in actions {
            self.then(action);
        }
        self.lead(Action::Halt(Expr::zero(Type::I32)), self.proc.exit);
        self.here = otherwise;
    }
}
