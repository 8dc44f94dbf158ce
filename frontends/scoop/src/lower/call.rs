//! Lowering calls.

use super::dispatch::{MethodKey, Selector};
use super::{Job, body::*, cfg::*};
use crate::check::tree::{Kind as NodeKind, Node, Target};
use crate::error::Result;
use crate::model::{Base, Decl, Feature, Origin, Seed, Ty};
use crate::syntax::ast::{self, TypeKind};
use scoopc_ir::{self as ir, CallKind, Callee, ClassId, Expr, Kind, Type};

pub fn result_type(ty: Ty) -> Option<Type> {
    (ty != Ty::NOTHING).then(|| ty.representation())
}

impl<'a> Body<'_, 'a> {
    pub fn call(&mut self, target: &Target<'a>, seed: Seed, args: &[Node<'a>]) -> Result<Val<'a>> {
        let object = match target {
            Target::Current => self.current.clone(),
            Target::Type(written) => {
                let (ty, args) = (self.resolve(written)?.local(), self.values(args)?);
                return self.call_without_object(ty, seed, args);
            }
            Target::Object(target) => {
                let (target, args) = (self.value(target)?, self.values(args)?);
                return self.call_on(target, Selector::Feature(seed), args);
            }
        };
        let feature = self.lower.version(object.ty, seed)?;
        let args = self.values(args)?;
        self.call_attaching(self.shape, object, feature, args)
    }

    /// Calls a feature of the embedded library that needs no object.
    pub fn call_library(
        &mut self,
        class: &'static str,
        name: &str,
        args: Vec<Val<'a>>,
    ) -> Result<Val<'a>> {
        let system = self.lower.system();
        let (ty, seed) = (
            system.base_type(class, &[]),
            system.base_feature(class, name)?.seed,
        );
        self.call_without_object(ty, seed, args)
    }

    /// The routine runs on a blank object, so that a use of `Current` in it does no harm.
    pub fn call_without_object(
        &mut self,
        ty: Ty<'a>,
        seed: Seed,
        args: Vec<Val<'a>>,
    ) -> Result<Val<'a>> {
        if let Base::Missing(reason) = ty.base {
            return Ok(self.unsupported(reason, ty));
        }
        let (shape, feature) = (self.lower.shape(ty)?, self.lower.version(ty, seed)?);
        let decl = feature.decl;
        let result = self.lower.system().signature(feature, ty)?.result;
        let needs_no_object = ty.basic().is_some()
            || decl.is_constant() && !is_stored_under_contract(feature, result)
            || decl.is_built_in() && !decl.class.is("any");
        let object = if needs_no_object {
            Val::zero(ty)
        } else {
            Val::attached(self.allocate(shape)?, ty)
        };
        self.call_attaching(shape, object, feature, args)
    }

    /// As [`Body::call_known`], for arguments as the source gives them.
    pub fn call_attaching(
        &mut self,
        shape: ClassId,
        object: Val<'a>,
        feature: &'a Feature<'a>,
        mut args: Vec<Val<'a>>,
    ) -> Result<Val<'a>> {
        let decl = feature.decl;
        // These do best with the static type of their argument.
        if !(decl.is_built_in() && matches!(decl.name.name.text, "print" | "text_of")) {
            let formals = self.lower.system().signature(feature, object.ty)?.args;
            let pass = if decl.is_built_in() && decl.class.is("any") {
                Self::coerce
            } else {
                Self::attach
            };
            args = args
                .into_iter()
                .zip(formals)
                .map(|(arg, ty)| pass(self, arg, ty))
                .collect::<Result<_>>()?;
        }
        self.call_known(shape, object, feature, args)
    }

    /// Applies a feature to an object of this region and of a known shape, with no regard to
    /// its invariant. The arguments have the types of the formal ones.
    pub fn call_known(
        &mut self,
        shape: ClassId,
        object: Val<'a>,
        feature: &'a Feature<'a>,
        args: Vec<Val<'a>>,
    ) -> Result<Val<'a>> {
        let decl = feature.decl;
        let result = self.lower.system().signature(feature, object.ty)?.result;
        match decl.body() {
            _ if feature.deferred => {
                Ok(self.unsupported(&format!("the deferred feature {decl}"), result))
            }
            _ if self.checked && is_stored_under_contract(feature, result) => {
                self.call_routine(shape, object, feature, args)
            }
            _ if decl.is_constant() => self.constant(feature, result),
            _ if decl.is_built_in() => self.built_in(shape, object, feature, args, result),
            // In the embedded library, the text of any other external routine says what it lacks.
            Some(ast::Body::External(what)) if decl.class.is_embedded => Ok(match what {
                "absent" => self.unsupported(
                    &format!("{decl}, which the base library does not implement"),
                    result,
                ),
                _ => self.unsupported(what, result),
            }),
            _ if decl.is_attribute() && !initializes_itself(feature, result) => {
                let attribute = self.lower.version(object.ty, feature.seed)?;
                let ty = self.lower.system().signature(attribute, object.ty)?.result;
                Ok(self.load(
                    &object.expr,
                    self.lower.shapes[shape].attributes[attribute],
                    ty,
                ))
            }
            _ => self.call_routine(shape, object, feature, args),
        }
    }

    /// As [`Body::call_known`], but never in line.
    pub fn call_routine(
        &mut self,
        shape: ClassId,
        object: Val<'a>,
        feature: &'a Feature<'a>,
        args: Vec<Val<'a>>,
    ) -> Result<Val<'a>> {
        let result = self.lower.system().signature(feature, object.ty)?.result;
        let proc = self.lower.request(Job::Routine {
            shape,
            feature,
            checked: self.checked,
        });
        let args = [object]
            .into_iter()
            .chain(args)
            .map(|arg| arg.expr)
            .collect();
        let value = self.cfg.call(
            Callee::Direct(proc),
            args,
            CallKind::Local,
            result_type(result),
        );
        Ok(Val {
            attached: never_void(feature, result),
            ..Val::new(value, result)
        })
    }

    fn constant(&mut self, feature: &'a Feature<'a>, ty: Ty<'a>) -> Result<Val<'a>> {
        let decl = feature.decl;
        if self.lower.checker.open_constants.contains(decl) {
            return self.open_constant(decl, ty);
        }
        let code = self.lower.checker.routine(decl)?;
        let Some(node) = &code.body else {
            return Ok(Val::zero(ty));
        };
        let node = match &node.kind {
            NodeKind::Convert(typed) if typed.ty == ty => typed,
            _ => node,
        };
        if let NodeKind::String(text) = node.kind {
            return self.once_string(text, node.ty, node.pos);
        }
        if let (NodeKind::Discrete(value), ast::FeatureValue::Constant(_)) =
            (&node.kind, decl.ast.value)
            && decl.class.origin == Origin::User
            && ty.number().is_some()
            && self.lower.used_constants.insert(decl)
        {
            let constant = ir::Constant {
                name: decl.to_string(),
                value: *value as i64,
            };
            self.lower.program.constants.push(constant);
        }
        let value = self.value(node)?;
        self.coerce(value, ty)
    }

    /// A qualified call.
    pub fn call_on(
        &mut self,
        mut target: Val<'a>,
        selector: Selector,
        args: Vec<Val<'a>>,
    ) -> Result<Val<'a>> {
        let ty = target.ty.local();
        match (ty.base, selector) {
            (Base::Missing(reason), _) => return Ok(self.unsupported(reason, ty)),
            (Base::None, _) => {
                self.require_attached(&target, "a feature");
                return Ok(
                    self.unsupported("a call on NONE", Ty::plain(Base::Missing("a call on NONE")))
                );
            }
            (_, Selector::Feature(seed)) if ty.basic().is_some() || ty.is("native_array") => {
                let (shape, feature) = (self.lower.shape(ty)?, self.lower.version(ty, seed)?);
                self.require_attached(&target, feature.name);
                return self.call_attaching(shape, target, feature, args);
            }
            _ => {}
        }
        if !target.attached {
            let name = self.lower.selector_name(ty, selector)?;
            self.require_attached(&target, &name);
        }
        if !target.ty.separate && self.may_be_foreign(ty)? {
            (target.ty, target.controlled) = (ty.separate_if(true), false);
        }
        let signature = self.lower.signature(ty, selector)?;
        let mut operands = vec![target.expr.clone()];
        for (arg, formal) in args.into_iter().zip(signature.args) {
            operands.push(if target.ty.separate {
                self.pass_across(arg, formal, &target.expr)?
            } else {
                self.attach(arg, formal)?.expr
            });
        }
        let method = self.lower.method(MethodKey {
            target: ty,
            selector,
            checked: self.checked,
        })?;
        let value = self.call_at(&target, Callee::Method(method), operands, signature.result)?;
        let attached = match selector {
            Selector::Feature(seed) => never_void(self.lower.version(ty, seed)?, signature.result),
            _ => value.attached,
        };
        Ok(Val { attached, ..value })
    }

    /// Makes a call in the region of `target`. Generic and library code can have a separate
    /// target that is not controlled, which is reserved for the one call.
    pub fn call_at(
        &mut self,
        target: &Val<'a>,
        callee: Callee,
        operands: Vec<Expr>,
        result: Ty<'a>,
    ) -> Result<Val<'a>> {
        let is_separate = target.ty.separate;
        let kind = match result_type(result) {
            _ if !is_separate => CallKind::Local,
            None => CallKind::Command,
            Some(_) => CallKind::Query,
        };
        if is_separate {
            self.track_exception("forget_raised", Vec::new())?;
        }
        let reserves = is_separate && !target.controlled;
        if reserves {
            self.cfg.reserve(vec![target.expr.clone()]);
        }
        let value = self.cfg.call(callee, operands, kind, result_type(result));
        if reserves {
            self.cfg.release();
        }
        if is_separate {
            self.refuse_if_it_leaks(result)?;
        }
        Ok(Val {
            controlled: target.controlled && !result.separate,
            ..Val::new(value, result.separate_if(is_separate))
        })
    }

    /// Passes an argument to the region of `target`.
    pub fn pass_across(&mut self, arg: Val<'a>, formal: Ty<'a>, target: &Expr) -> Result<Expr> {
        self.refuse_if_it_leaks(arg.ty)?;
        let is_copied = arg.ty.is_expanded() || arg.ty == Ty::NONE || formal.is_expanded();
        let arg = self.attach(arg, formal.separate_if(true))?.expr;
        if !formal.separate && !is_copied && !self.may_be_foreign(formal)? {
            let is_valid = or(is_null(&arg), same_region(&arg, target));
            self.require(
                is_valid,
                Kind::Exception,
                format!("the passing of an object of another region as a non-separate {formal}"),
            );
        }
        Ok(arg)
    }

    /// The copy of an expanded object in another region must not refer to this one as its own.
    fn refuse_if_it_leaks(&mut self, ty: Ty<'a>) -> Result<()> {
        let (mut pending, mut seen) = (vec![ty], Vec::new());
        while let Some(part) = pending.pop() {
            if part.is_copied() && !seen.contains(&part) {
                seen.push(part);
                let shape = self.lower.shape(part)?;
                pending.extend(
                    self.lower.shapes[shape]
                        .contents
                        .iter()
                        .map(|&(_, field)| field),
                );
            } else if !seen.is_empty() && !part.is_expanded() && !part.separate {
                self.unsupported(&format!("the passing between regions of the expanded type {ty}, which holds a non-separate reference"), ty);
                break;
            }
        }
        Ok(())
    }
}

/// Does the attribute have a body that gives it a value on first use?
pub fn initializes_itself(feature: &Feature, ty: Ty) -> bool {
    let Some(ast::Body::Attribute(body)) = feature.decl.body() else {
        return false;
    };
    let is_detachable = feature
        .decl
        .ast
        .result
        .is_some_and(|written| written.detachable);
    !matches!(body.kind, ast::NodeKind::Block([])) && !ty.is_expanded() && !is_detachable
}

/// Is it a constant or a plain attribute, with a contract of its own or of an ancestor's?
/// The base library's keep theirs by design.
pub fn is_stored_under_contract(feature: &Feature, ty: Ty) -> bool {
    let decl = feature.decl;
    let has_contract = |version: &&Decl| {
        matches!(version.ast.value, ast::FeatureValue::Routine(text)
            if !text.precondition.is_empty() || !text.postcondition.is_empty())
    };
    decl.class.origin != Origin::Base
        && (decl.is_constant() || decl.is_attribute() && !initializes_itself(feature, ty))
        && feature.versions.iter().any(has_contract)
}

/// The base library keeps the promise of an attached class type, where no heir can break it.
fn never_void(feature: &Feature, result: Ty) -> bool {
    let decl = feature.decl;
    let promises = |written: ast::Type| {
        let is_formal = |name| {
            decl.class
                .ast
                .formals
                .iter()
                .any(|formal| formal.name.text == name)
        };
        !written.detachable
            && !matches!(written.kind, TypeKind::Named { name, .. } if is_formal(name))
    };
    result.basic().is_some()
        || decl.class.is_embedded
            && decl.name.frozen
            && !decl.is_attribute()
            && decl.ast.result.is_some_and(promises)
}
