//! Comparing and copying objects.

use super::{ClassTest, body::*, cfg::*, dispatch::Selector};
use crate::error::Result;
use crate::model::{Origin, Ty};
use scoopc_ir::{ClassId, Expr, FieldId, Kind, Op, Type};

pub fn has_shape(object: &Expr, shape: ClassId) -> Expr {
    Expr::apply(Op::Is(shape), Type::Ref, [object.clone()])
}

impl<'a> Body<'_, 'a> {
    fn identical(&mut self, left: &Val, right: &Val) -> Expr {
        match (left.ty.basic(), right.ty.basic()) {
            (Some(_), _) | (_, Some(_)) if left.ty != right.ty => Expr::bool(false),
            _ => self.compare(
                Op::Eq,
                left.ty.representation(),
                left.expr.clone(),
                right.expr.clone(),
            ),
        }
    }

    /// `Eq`, `Lt` or `Le`. A project can have NaN equal to itself, and less than all other reals.
    pub fn compare(&mut self, op: Op, ty: Type, left: Expr, right: Expr) -> Expr {
        if !matches!(ty, Type::F32 | Type::F64) || !self.lower.checker.orders_reals {
            return Expr::apply(op, ty, [left, right]);
        }
        let operands = [left, right].map(|operand| self.cfg.share(operand, ty));
        let [left_is_nan, right_is_nan] = operands
            .clone()
            .map(|it| Expr::apply(Op::Ne, ty, [it.clone(), it]));
        let for_nan = match op {
            Op::Eq => and(left_is_nan, right_is_nan),
            Op::Lt => and(left_is_nan, not(right_is_nan)),
            _ => left_is_nan,
        };
        or(Expr::apply(op, ty, operands), for_nan)
    }

    /// `=`, which compares expanded objects by content.
    pub fn same(&mut self, left: Val<'a>, right: Val<'a>) -> Result<Expr> {
        let may_be_expanded = |ty: Ty<'a>| {
            ty.is_expanded()
                || ty
                    .class()
                    .is_some_and(|class| self.lower.expanded_ancestors.contains(class))
        };
        if !may_be_expanded(left.ty) || !may_be_expanded(right.ty) {
            return Ok(self.identical(&left, &right));
        }
        if left.ty.is_expanded() {
            return self.equal(left, right);
        } else if right.ty.is_expanded() {
            return self.equal(right, left);
        }
        let identical = self.identical(&left, &right);
        let outcome = self.cfg.keep(identical, Type::Bool);
        let done = self.cfg.location();
        let is_expanded = self.test_class(&left.expr, ClassTest::IsExpanded);
        self.cfg.proceed_if(is_expanded, done);
        let equal = self.equal(
            Val {
                ty: left.ty.local(),
                ..left
            },
            right,
        )?;
        self.cfg.assign(outcome, equal);
        self.cfg.join(done);
        Ok(Expr::Var(outcome))
    }

    /// `~`
    pub fn equal(&mut self, mut left: Val<'a>, right: Val<'a>) -> Result<Expr> {
        if left.ty.basic().and(right.ty.basic()).is_some()
            || left.ty.class().and(right.ty.class()).is_none()
        {
            return Ok(self.identical(&left, &right));
        }
        let identical = self.identical(&left, &right);
        let outcome = self.cfg.keep(identical, Type::Bool);
        let done = self.cfg.location();
        if !left.attached {
            self.cfg.proceed_if(is_object(&left.expr), done);
            left.attached = true;
        }
        let is_separate = left.ty.separate
            || right.ty.separate
            || self.may_be_foreign(left.ty)?
            || self.may_be_foreign(right.ty)?;
        let name = if is_separate {
            "is_equal_separate_object"
        } else {
            "is_equal_object"
        };
        let seed = self.lower.system().base_feature("any", name)?.seed;
        let any = self
            .lower
            .system()
            .base_type("any", &[])
            .separate_if(is_separate);
        let right = self.coerce(right, any)?;
        let equal = self.call_on(left, Selector::Feature(seed), vec![right])?;
        self.cfg.assign(outcome, equal.expr);
        self.cfg.join(done);
        Ok(Expr::Var(outcome))
    }

    /// Evaluates `compare` if `other` has the shape, and is false if not.
    pub fn if_alike(
        &mut self,
        shape: ClassId,
        other: Val<'a>,
        compare: impl FnOnce(&mut Self, Val<'a>) -> Result<Expr>,
    ) -> Result<Val<'a>> {
        let ty = self.lower.shapes[shape].ty;
        if other.ty.basic().is_some() {
            let outcome = compare(self, other)?;
            return Ok(self.boolean(outcome));
        }
        let outcome = self.cfg.keep(has_shape(&other.expr, shape), Type::Bool);
        let done = self.cfg.location();
        self.cfg.proceed_if(Expr::Var(outcome), done);
        let other = self.narrowed(other, ty)?;
        let equal = compare(self, other)?;
        self.cfg.assign(outcome, equal);
        self.cfg.join(done);
        Ok(self.boolean(Expr::Var(outcome)))
    }

    /// `object.is_equal (other)`, for an `other` of the same shape.
    pub fn is_equal_alike(
        &mut self,
        shape: ClassId,
        object: Val<'a>,
        other: Val<'a>,
        may_be_apart: bool,
    ) -> Result<Expr> {
        if may_be_apart && !object.ty.is_expanded() {
            let here = self.cfg.location();
            self.cfg
                .proceed_if(not(same_region(&object.expr, &other.expr)), here);
            self.unsupported("`~` between objects of different regions", object.ty);
            self.cfg.at = here;
        }
        let is_equal = self.lower.base_version(object.ty, "any", "is_equal")?;
        let formal = self.lower.system().signature(is_equal, object.ty)?.args[0];
        let other = self.coerce(other, formal)?;
        Ok(self.call_known(shape, object, is_equal, vec![other])?.expr)
    }

    pub fn fields_are_same(
        &mut self,
        fields: &[(FieldId, Ty<'a>)],
        object: &Val<'a>,
        other: &Val<'a>,
    ) -> Result<Expr> {
        if object.ty.basic().is_some() {
            return Ok(self.identical(object, other));
        }
        let mut conditions = Vec::new();
        for &(field, ty) in fields {
            let mine = self.load(&object.expr, field, ty);
            let theirs = self.load(&other.expr, field, ty);
            conditions.push(self.same(mine, theirs)?);
        }
        Ok(balanced(&conditions, and, true))
    }

    pub fn standard_copy(
        &mut self,
        shape: ClassId,
        object: &Val<'a>,
        source: &Val<'a>,
    ) -> Result<Val<'a>> {
        if object.ty.basic().is_some() {
            return Ok(self.unsupported("`copy` on a value of a basic type", Ty::NOTHING));
        }
        self.require(
            has_shape(&source.expr, shape),
            Kind::Contract,
            "precondition `type_identity` of ANY.copy".into(),
        );
        self.copy_fields(shape, &object.expr, &source.expr)?;
        Ok(self.nothing())
    }

    fn copy_fields(&mut self, shape: ClassId, object: &Expr, source: &Expr) -> Result<()> {
        for (field, ty) in self.lower.shapes[shape].contents.clone() {
            let value = self.load(source, field, ty);
            let value = self.attach(value, ty)?;
            self.store(object, field, value.expr);
        }
        Ok(())
    }

    /// A standard twin ignores a redefined `copy`.
    pub fn twin(
        &mut self,
        shape: ClassId,
        original: Val<'a>,
        is_standard: bool,
    ) -> Result<Val<'a>> {
        if original.ty.basic().is_some() {
            return Ok(original);
        }
        let twin = Val::attached(self.allocate(shape)?, original.ty);
        let copy = self.lower.base_version(original.ty, "any", "copy")?;
        if is_standard || copy.decl.is_built_in() {
            self.copy_fields(shape, &twin.expr, &original.expr)?;
        } else {
            // The twin does not meet `copy`'s contract before it is filled.
            self.initialize_expanded_attributes(shape, &twin.expr)?;
            let checked = std::mem::replace(&mut self.checked, false);
            self.call_known(shape, twin.clone(), copy, vec![original.clone()])?;
            self.checked = checked;
            if checked && copy.decl.class.origin != Origin::Base {
                let is_equal = self.unchecked(|body| body.equal(twin.clone(), original))?;
                self.require(
                    is_equal,
                    Kind::Contract,
                    "postcondition `is_equal` of ANY.twin".into(),
                );
            }
        }
        self.mark_created(shape, &twin.expr);
        Ok(twin)
    }
}
