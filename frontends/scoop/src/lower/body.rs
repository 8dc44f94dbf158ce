//! The state of one procedure while it is generated.

use super::{Lowerer, cfg::*, once::Slot};
use crate::check::tree;
use crate::error::{Pos, Result};
use crate::model::{Base, Scope, Ty};
use scoopc_ir::{Action, Check, CheckId, ClassId, Expr, FieldId, Kind, Loc, Place, Proc, Var};
use std::rc::Rc;

/// A value, with its type in the shape being compiled.
#[derive(Clone)]
pub struct Val<'a> {
    pub expr: Expr,
    pub ty: Ty<'a>,
    /// Known not to be void.
    pub attached: bool,
    /// Known to be in a reserved region, if the type is separate.
    pub controlled: bool,
}

impl<'a> Val<'a> {
    pub fn new(expr: Expr, ty: Ty<'a>) -> Val<'a> {
        Val {
            expr,
            ty,
            attached: ty.basic().is_some(),
            controlled: false,
        }
    }

    pub fn attached(expr: Expr, ty: Ty<'a>) -> Val<'a> {
        Val {
            attached: true,
            ..Val::new(expr, ty)
        }
    }

    pub fn zero(ty: Ty<'a>) -> Val<'a> {
        Val::new(Expr::zero(ty.representation()), ty)
    }
}

/// The entities of one declaration. A routine has one more for each contract that it inherits.
pub struct Frame<'a> {
    pub scope: Scope<'a>,
    pub code: Rc<tree::Routine<'a>>,
    /// Arguments, then locals.
    pub variables: Vec<Val<'a>>,
    /// Each with a variable that tells that its evaluation failed, if that can happen.
    pub olds: Vec<(Val<'a>, Option<Var>)>,
}

pub struct Body<'l, 'a> {
    pub(super) lower: &'l mut Lowerer<'a>,
    pub cfg: Cfg,
    pub shape: ClassId,
    pub current: Val<'a>,
    pub result: Val<'a>,
    /// Are assertions evaluated?
    pub checked: bool,
    pub frame: Frame<'a>,
    /// Where `retry` goes, and how many reservations are held there.
    pub retry: Option<(Loc, u32)>,
    /// Where a once function keeps its result, which recursive calls can see.
    pub result_slot: Option<Slot>,
    /// While an `old` is evaluated: where a failed check goes, and whether any leads there.
    pub on_failure: Option<(Loc, bool)>,
}

impl<'l, 'a> Body<'l, 'a> {
    pub(super) fn new(
        lower: &'l mut Lowerer<'a>,
        name: String,
        shape: ClassId,
        checked: bool,
        pos: Pos,
    ) -> Self {
        let (class, current) = (lower.shapes[shape].class, lower.shapes[shape].ty);
        Body {
            lower,
            cfg: Cfg::new(name, pos),
            shape,
            current: Val::zero(current),
            result: Val::zero(Ty::NOTHING),
            checked,
            frame: Frame {
                scope: Scope {
                    class,
                    current,
                    args: &[],
                },
                code: Rc::default(),
                variables: Vec::new(),
                olds: Vec::new(),
            },
            retry: None,
            result_slot: None,
            on_failure: None,
        }
    }

    pub fn finish(self) -> Proc {
        self.cfg.finish()
    }

    pub fn parameter(&mut self, name: Option<&str>, ty: Ty<'a>) -> Val<'a> {
        Val::new(Expr::Var(self.cfg.parameter(name, ty.representation())), ty)
    }

    /// Makes `Current` the first parameter.
    pub fn take_current(&mut self) {
        self.current = self.parameter(Some("Current"), self.current.ty);
        self.current.attached = true;
    }

    /// Makes a value the procedure's result, unless the type is that of no value.
    pub fn give(&mut self, value: Val<'a>, ty: Ty<'a>) -> Result<()> {
        if ty != Ty::NOTHING {
            let value = self.coerce(value, ty)?;
            self.cfg.give(value.expr, ty.representation());
        }
        Ok(())
    }

    /// A frame for other code, which shares the arguments. Declared locals get their variables.
    pub fn new_frame(
        &mut self,
        scope: Scope<'a>,
        code: Rc<tree::Routine<'a>>,
        args: &[Val<'a>],
    ) -> Frame<'a> {
        let unbound = Val::zero(Ty::plain(Base::Missing(
            "the local of an object test that did not run",
        )));
        let variables = args
            .iter()
            .cloned()
            .chain(code.locals.iter().map(|_| unbound.clone()))
            .collect();
        Frame {
            scope,
            code,
            variables,
            olds: Vec::new(),
        }
    }

    pub fn in_frame<T>(&mut self, frame: &mut Frame<'a>, lower: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(&mut self.frame, frame);
        let result = lower(self);
        std::mem::swap(&mut self.frame, frame);
        result
    }

    /// Stores a value in a variable of its own.
    pub fn keep(&mut self, name: Option<&str>, value: Val<'a>) -> Val<'a> {
        let var = self.cfg.variable(name, value.ty.representation());
        self.cfg.assign(var, value.expr);
        Val {
            expr: Expr::Var(var),
            ..value
        }
    }

    pub fn nothing(&self) -> Val<'a> {
        Val::zero(Ty::NOTHING)
    }

    pub fn command(&mut self, action: Action) -> Val<'a> {
        self.cfg.emit(action);
        self.nothing()
    }

    pub fn boolean(&mut self, expr: Expr) -> Val<'a> {
        Val::new(expr, self.lower.system().boolean())
    }

    pub fn load(&mut self, object: &Expr, field: FieldId, ty: Ty<'a>) -> Val<'a> {
        Val::new(
            self.cfg
                .load(Place::Field(object.clone(), field), ty.representation()),
            ty,
        )
    }

    pub fn store(&mut self, object: &Expr, field: FieldId, value: Expr) {
        self.cfg
            .emit(Action::Store(Place::Field(object.clone(), field), value));
    }

    /// Stops here. The value of the given type serves the unreachable code that follows.
    pub fn unsupported(&mut self, what: &str, ty: Ty<'a>) -> Val<'a> {
        self.lower.needs.uses_eiffel_base |= self.lower.checker.system.gaps.contains(what);
        self.cfg.stop(Action::Unsupported(what.into()));
        Val::zero(ty)
    }

    /// A check that the language implies at the current position.
    pub fn implied_check(&mut self, kind: Kind, description: String) -> CheckId {
        let (lower, pos) = (&mut *self.lower, self.cfg.pos);
        *lower
            .implicit_checks
            .entry((pos, description))
            .or_insert_with_key(|(_, description)| {
                lower.program.checks.push(Check {
                    kind,
                    description: description.clone(),
                    span: pos.span(),
                })
            })
    }

    pub fn require(&mut self, condition: Expr, kind: Kind, description: String) {
        if let Some((failure, used)) = &mut self.on_failure {
            *used = true;
            return self.cfg.proceed_if(condition, *failure);
        }
        let check = self.implied_check(kind, description);
        self.cfg.emit(Action::Check(condition, check));
    }

    pub fn require_attached(&mut self, target: &Val<'a>, feature: &str) {
        if !target.attached {
            self.require(
                is_object(&target.expr),
                Kind::VoidCall,
                format!("the call of `{feature}`"),
            );
        }
    }
}
