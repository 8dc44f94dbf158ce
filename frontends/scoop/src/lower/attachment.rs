//! Giving a value another type: boxing, copying, and testing at run time.

use super::{ClassTest, body::*, cfg::*, dispatch::Selector};
use crate::error::Result;
use crate::model::{Base, Ty};
use scoopc_ir::{CallKind, Callee, Expr, Kind, Type};

impl<'a> Body<'_, 'a> {
    /// What an assignment or the passing of an argument does.
    pub fn attach(&mut self, mut value: Val<'a>, ty: Ty<'a>) -> Result<Val<'a>> {
        if value.ty.is_copied() {
            value = self.twin_of_expanded(value)?;
        } else if value
            .ty
            .class()
            .is_some_and(|class| self.lower.copied_ancestors.contains(class))
        {
            value = self.twin_if_expanded(value)?;
        }
        self.coerce(value, ty)
    }

    /// An expanded object is copied even when a reference entity holds it.
    fn twin_if_expanded(&mut self, value: Val<'a>) -> Result<Val<'a>> {
        let copy = self.cfg.keep(value.expr.clone(), Type::Ref);
        let done = self.cfg.location();
        let is_expanded = self.test_class(&value.expr, ClassTest::IsExpanded);
        self.cfg.proceed_if(is_expanded, done);
        let twin = Selector::Feature(self.lower.system().base_feature("any", "twin")?.seed);
        let twin = self.call_on(
            Val::attached(value.expr.clone(), value.ty.local()),
            twin,
            Vec::new(),
        )?;
        self.cfg.assign(copy, twin.expr);
        self.cfg.join(done);
        Ok(Val {
            expr: Expr::Var(copy),
            ..value
        })
    }

    fn twin_of_expanded(&mut self, value: Val<'a>) -> Result<Val<'a>> {
        let shape = self.lower.shape(value.ty)?;
        let twin = self.lower.base_version(value.ty, "any", "twin")?;
        self.require_attached(&value, "twin");
        self.call_routine(shape, value, twin, Vec::new())
    }

    /// Covariance lets checked code pass a value of the wrong type: that raises an exception.
    pub fn coerce(&mut self, mut value: Val<'a>, ty: Ty<'a>) -> Result<Val<'a>> {
        if value.ty == ty {
            return Ok(value);
        }
        if let (Base::Missing(reason), _) | (_, Base::Missing(reason)) = (value.ty.base, ty.base) {
            return Ok(if value.ty == Ty::NONE {
                Val::zero(ty)
            } else {
                self.unsupported(reason, ty)
            });
        }
        if let (Some(from), Some(to)) = (value.ty.basic(), ty.basic())
            && value.ty.widens_to(ty)
        {
            return Ok(Val::new(convert(value.expr, from, to), ty));
        }
        if self.may_be_foreign(ty)? {
            value.ty = value.ty.local();
        }
        if !self.lower.system().conforms(value.ty, ty)? {
            let mut is_valid = self.is_attached_to(&value, ty)?;
            if !value.attached && !ty.is_expanded() {
                is_valid = or(is_null(&value.expr), is_valid);
            }
            self.require(
                is_valid,
                Kind::Exception,
                format!("the attachment of {} to {ty}", value.ty),
            );
        }
        let attached = value.attached;
        let value = self.narrowed(value, ty)?;
        Ok(Val {
            attached: attached || ty.is_expanded(),
            ..value
        })
    }

    /// An attached value that is known to conform to `ty`, as that type holds it.
    pub fn narrowed(&mut self, value: Val<'a>, ty: Ty<'a>) -> Result<Val<'a>> {
        let expr = match (value.ty.basic(), ty.basic()) {
            (Some(_), None) => {
                let shape = self.lower.shape(value.ty)?;
                let object = self.allocate(shape)?;
                self.store(&object, self.lower.shapes[shape].items[0], value.expr);
                object
            }
            (None, Some(_)) => {
                let shape = self.lower.shape(ty)?;
                self.load(&value.expr, self.lower.shapes[shape].items[0], ty)
                    .expr
            }
            (Some(from), Some(to)) => convert(value.expr, from, to),
            (None, None) => value.expr,
        };
        Ok(Val {
            controlled: value.controlled || !value.ty.separate,
            ..Val::attached(expr, ty)
        })
    }

    /// The condition of an object test.
    pub fn is_attached_to(&mut self, value: &Val<'a>, ty: Ty<'a>) -> Result<Expr> {
        let conforms = self.lower.system().conforms(value.ty.local(), ty)?;
        if value.ty.basic().is_some() {
            return Ok(Expr::bool(conforms));
        }
        let by_class = if conforms {
            is_object(&value.expr)
        } else {
            let is_users = !self.frame.scope.class.is_embedded;
            let test = if is_users {
                ClassTest::UsersConforms
            } else {
                ClassTest::Conforms
            };
            self.test_class(&value.expr, test(ty.local()))
        };
        let must_be_here = value.ty.separate
            && !ty.separate
            && !ty.is_expanded()
            && self.current.ty.basic().is_none();
        Ok(if must_be_here {
            and(by_class, same_region(&value.expr, &self.current.expr))
        } else {
            by_class
        })
    }

    pub(super) fn test_class(&mut self, object: &Expr, test: ClassTest<'a>) -> Expr {
        let proc = self.lower.class_test(test, self.cfg.pos);
        self.cfg.call(
            Callee::Direct(proc),
            vec![object.clone()],
            CallKind::Local,
            Some(Type::Bool),
        )
    }

    /// Can an entity of this type be attached to an object of another region, whatever its
    /// declaration says? See [`crate::check::Checker::stripped`].
    pub fn may_be_foreign(&mut self, ty: Ty<'a>) -> Result<bool> {
        let checker = &mut self.lower.checker;
        let Some(class) = ty
            .class()
            .filter(|_| !ty.is_expanded() && !ty.is("native_array"))
        else {
            return Ok(false);
        };
        for &stripped in &checker.stripped {
            if class == stripped {
                return Ok(true);
            }
            // An attachment can take such an object to an entity of any related class.
            let mut inherits = |heir, ancestor| {
                checker
                    .system
                    .ancestry(heir)
                    .map(|ancestry| ancestry.classes().any(|class| class == ancestor))
            };
            if inherits(class, stripped)? || inherits(stripped, class)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
