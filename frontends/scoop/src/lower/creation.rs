//! Making objects.

use super::{Job, Lowerer, body::*, cfg::*};
use crate::check::tree::{Creation, Node};
use crate::error::Result;
use crate::model::{Base, Feature, Seed, Ty};
use crate::syntax::ast::ClassMark;
use scoopc_ir::{Action, CallKind, Callee, ClassId, Expr, Kind, Op, Place, Placement, Proc, Type};

impl<'a> Lowerer<'a> {
    pub(super) fn creation(
        &mut self,
        shape: ClassId,
        procedure: &'a Feature<'a>,
        checked: bool,
    ) -> Result<Proc> {
        let (class, ty) = (self.shapes[shape].class, self.shapes[shape].ty);
        let formals = self.system().signature(procedure, ty)?.args;
        let pos = if procedure.decl.class.is("any") {
            class.ast.name.pos
        } else {
            procedure.decl.name.name.pos
        };
        let mut body = Body::new(
            self,
            format!("{class}.{}", procedure.name),
            shape,
            checked,
            pos,
        );
        body.take_current();
        let args = formals
            .into_iter()
            .map(|ty| body.parameter(None, ty))
            .collect();
        let current = body.current.clone();
        body.initialize_expanded_attributes(shape, &current.expr)?;
        body.call_known(shape, current.clone(), procedure, args)?;
        body.check_invariant_if(true);
        body.mark_created(shape, &current.expr);
        Ok(body.finish())
    }

    /// The procedure that creates an object of zeroes; None if there is nothing to do.
    fn creator(
        &mut self,
        shape: ClassId,
        procedure: &'a Feature<'a>,
        checked: bool,
    ) -> Option<Callee> {
        let layout = &self.shapes[shape];
        let needs_more = layout.has_invariant
            || layout.created_flag.is_some()
            || layout.contents.iter().any(|(_, ty)| ty.is_copied());
        let job = match needs_more {
            true => Job::Creation {
                shape,
                procedure,
                checked,
            },
            false
                if procedure.decl.class.is("any")
                    && procedure.decl.name.name.text == "default_create" =>
            {
                return None;
            }
            false => Job::Routine {
                shape,
                feature: procedure,
                checked,
            },
        };
        Some(Callee::Direct(self.request(job)))
    }
}

impl<'a> Body<'_, 'a> {
    /// An object of zeroes in this region.
    pub fn allocate(&mut self, shape: ClassId) -> Result<Expr> {
        self.lower.make_live(shape)?;
        Ok(self.cfg.allocate(shape, None, Placement::Here))
    }

    pub fn creation(&mut self, creation: &Creation<'a>) -> Result<Val<'a>> {
        let ty = self.type_from(creation.ty)?;
        let args = self.values(&creation.args)?;
        self.create(ty, creation.procedure, args, creation.passive)
    }

    pub fn create(
        &mut self,
        ty: Ty<'a>,
        procedure: Seed,
        mut args: Vec<Val<'a>>,
        passive: bool,
    ) -> Result<Val<'a>> {
        if let Some(obstacle) = self.obstacle_to_creation(ty)? {
            return Ok(self.unsupported(&obstacle, ty));
        }
        if ty.basic().is_some() {
            return Ok(Val::zero(ty));
        }
        if ty.is("native_array")
            && let Some(length) = args.pop()
        {
            return Ok(self.native_array(ty, length.expr));
        }
        let shape = self.lower.shape(ty)?;
        let procedure = self.lower.version(ty, procedure)?;
        let formals = self.lower.system().signature(procedure, ty)?.args;
        let mut operands = vec![Expr::NULL];
        for (arg, formal) in args.into_iter().zip(formals) {
            // Nothing is in the new region yet, which null stands for.
            operands.push(if ty.separate {
                self.pass_across(arg, formal, &Expr::NULL)?
            } else {
                self.attach(arg, formal)?.expr
            });
        }
        let (placement, kind) = match (ty.separate, passive) {
            (false, _) => (Placement::Here, CallKind::Local),
            (true, false) => (Placement::Active, CallKind::Command),
            (true, true) => (Placement::Passive, CallKind::Command),
        };
        self.lower.make_live(shape)?;
        let is_once = ty
            .class()
            .is_some_and(|class| class.has_mark(ClassMark::Once));
        if is_once {
            let creator = self.lower.creator(shape, procedure, self.checked);
            return self.once_instance(ty, procedure.decl, creator, operands);
        }
        let object = self.cfg.allocate(shape, None, placement);
        operands[0] = object.clone();
        if let Some(creator) = self.lower.creator(shape, procedure, self.checked) {
            self.cfg.call(creator, operands, kind, None);
        }
        if ty.separate {
            self.cfg.release();
        }
        Ok(Val::attached(object, ty))
    }

    fn obstacle_to_creation(&mut self, ty: Ty<'a>) -> Result<Option<String>> {
        Ok(match ty.base {
            Base::Missing(reason) => Some(reason.into()),
            Base::Class(class) if !class.has_mark(ClassMark::Deferred) => {
                self.lower.system().ancestry(class)?.missing.map(Into::into)
            }
            _ => Some(format!(
                "the creation of an object of the abstract type {ty}"
            )),
        })
    }

    pub fn default_value(&mut self, ty: Ty<'a>) -> Result<Val<'a>> {
        if !ty.is_copied() {
            return Ok(Val::zero(ty));
        }
        let default_create = self.lower.system().base_feature("any", "default_create")?;
        self.create(ty, default_create.seed, Vec::new(), false)
    }

    pub fn initialize_expanded_attributes(&mut self, shape: ClassId, object: &Expr) -> Result<()> {
        for (field, ty) in self.lower.shapes[shape].contents.clone() {
            if ty.is_copied() {
                let value = self.default_value(ty)?;
                self.store(object, field, value.expr);
            }
        }
        Ok(())
    }

    pub fn mark_created(&mut self, shape: ClassId, object: &Expr) {
        if let Some(flag) = self.lower.shapes[shape].created_flag {
            self.store(object, flag, Expr::bool(true));
        }
    }

    fn native_array(&mut self, ty: Ty<'a>, length: Expr) -> Val<'a> {
        let length = self.cfg.share(length, Type::I32);
        let is_natural = Expr::apply(Op::Le, Type::I32, [int(Type::I32, 0), length.clone()]);
        self.require(
            is_natural,
            Kind::Contract,
            "the length of a new array".into(),
        );
        let class = self.lower.array_class(ty.generics[0].representation());
        Val::attached(self.cfg.allocate(class, Some(length), Placement::Here), ty)
    }

    /// An object of the shape, with these values as its items.
    pub fn object_of(&mut self, shape: ClassId, items: Vec<Expr>) -> Result<Val<'a>> {
        let object = self.allocate(shape)?;
        for (index, item) in items.into_iter().enumerate() {
            self.store(&object, self.lower.shapes[shape].items[index], item);
        }
        Ok(Val::attached(object, self.lower.shapes[shape].ty))
    }

    fn attach_all(
        &mut self,
        nodes: &[Node<'a>],
        types: impl Iterator<Item = Ty<'a>>,
    ) -> Result<Vec<Expr>> {
        let attached = nodes.iter().zip(types).map(|(node, ty)| {
            let value = self.value(node)?;
            Ok(self.attach(value, ty)?.expr)
        });
        attached.collect()
    }

    pub fn manifest_tuple(&mut self, items: &[Node<'a>], ty: Ty<'a>) -> Result<Val<'a>> {
        let ty = self.instantiate(ty)?;
        if let Base::Missing(reason) = ty.base {
            return Ok(self.unsupported(reason, ty));
        }
        let items = self.attach_all(items, ty.generics.iter().copied())?;
        let shape = self.lower.shape(ty)?;
        Ok(Val {
            ty,
            ..self.object_of(shape, items)?
        })
    }

    pub fn manifest_array(&mut self, items: &[Node<'a>], ty: Ty<'a>) -> Result<Val<'a>> {
        let ty = self.instantiate(ty)?;
        if let Base::Missing(reason) = ty.base {
            return Ok(self.unsupported(reason, ty));
        }
        let element = ty.generics[0];
        let items = self.attach_all(items, std::iter::repeat(element))?;
        let class = self.lower.array_class(element.representation());
        let storage = self.cfg.allocate(
            class,
            Some(int(Type::I32, items.len() as i64)),
            Placement::Here,
        );
        for (index, item) in items.into_iter().enumerate() {
            self.cfg.emit(Action::Store(
                Place::Element(storage.clone(), class, int(Type::I32, index as i64)),
                item,
            ));
        }
        let storage = Val::attached(
            storage,
            self.lower.system().base_type("native_array", &[element]),
        );
        let system = self.lower.system();
        let area = system.base_type("special", &[element]);
        let wrap = system.base_feature("special", "make_from_storage")?.seed;
        let make = system.base_feature("array", "make_from_special")?.seed;
        let area = self.create(area, wrap, vec![storage], false)?;
        self.create(ty, make, vec![area], false)
    }
}
