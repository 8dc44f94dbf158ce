//! From types as written to types as seen from some descendant.

use super::{BASE, Base, Class, Feature, Origin, Signature, System, Ty};
use crate::error::{Pos, Result, bail};
use crate::syntax::ast::{self, Name, TypeKind};

const MAX_DEPTH: u32 = 128;

/// Anchors can double the size of a type at each level.
const MAX_STEPS: u32 = 100_000;

/// Where a type is written, and for which type of `Current` it is read.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub class: &'a Class<'a>,
    pub current: Ty<'a>,
    pub args: &'a [ast::Entity<'a>],
}

impl<'a> System<'a> {
    /// The scope of a class's own text.
    pub fn own_scope(&self, class: &'a Class<'a>) -> Scope<'a> {
        Scope {
            class,
            current: self.own_type(class),
            args: &[],
        }
    }

    /// Runs a step of a recursion that the input could make endless.
    pub(super) fn nested<T>(
        &mut self,
        pos: Pos,
        step: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.depth == MAX_DEPTH {
            bail!(
                pos,
                "types, anchors or parents form a cycle here, or nest over {MAX_DEPTH} deep"
            );
        }
        self.steps = if self.depth == 0 { 0 } else { self.steps + 1 };
        if self.steps > MAX_STEPS {
            bail!(pos, "this type is too large");
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    pub fn resolve(&mut self, ty: &ast::Type<'a>, scope: Scope<'a>) -> Result<Ty<'a>> {
        let resolved = self.nested(ty.pos, |system| match ty.kind {
            TypeKind::Named {
                name,
                generics,
                labels,
            } => {
                let named = system.resolve_name(
                    Name {
                        text: name,
                        pos: ty.pos,
                    },
                    generics,
                    scope,
                )?;
                Ok(Ty {
                    labels: if labels.is_empty() {
                        named.labels
                    } else {
                        labels
                    },
                    ..named
                })
            }
            TypeKind::LikeCurrent => Ok(scope.current),
            TypeKind::Like(name) => {
                match scope.args.iter().find(|arg| arg.name.text == name.text) {
                    Some(arg) => system.resolve(&arg.ty, scope),
                    None => system.anchor(name, system.own_type(scope.class), scope.current),
                }
            }
            TypeKind::LikeQualified(target, name) => {
                let current = system.own_type(scope.class);
                let written = system.resolve(target, Scope { current, ..scope })?;
                let target = system.resolve(target, scope)?;
                Ok(system
                    .anchor(name, written, target.local())?
                    .separate_if(target.separate))
            }
        })?;
        Ok(resolved.separate_if(ty.separate))
    }

    /// The type, in `actual`, of the query that has this name in `written`.
    fn anchor(&mut self, name: Name<'a>, written: Ty<'a>, actual: Ty<'a>) -> Result<Ty<'a>> {
        self.refuse_ambiguity(written, name, None)?;
        if let Some((tuple, index)) = self.label(written, name.text)? {
            let tuple = if actual.is("tuple") { actual } else { tuple };
            return Ok(tuple.generics.get(index).copied().unwrap_or(Ty::NONE));
        }
        let Some(feature) = self.feature_named(written, name.text)? else {
            return self.absent_feature(written, name);
        };
        if matches!(actual.base, Base::Formal(..))
            && self.bounds(actual)?.len() > 1
            && actual != written
        {
            self.signatures(actual, feature.seed, name.pos)?;
        }
        let decl = self.version(actual, feature.seed)?.unwrap_or(feature).decl;
        match &decl.ast.result {
            Some(result) => self.resolve(result, decl.scope(actual)),
            None => bail!(name.pos, VTAT, "the anchor `{}` is not a query", name.text),
        }
    }

    fn resolve_name(
        &mut self,
        name: Name<'a>,
        generics: &[ast::Type<'a>],
        scope: Scope<'a>,
    ) -> Result<Ty<'a>> {
        let formals = scope.class.ast.formals;
        if let Some(index) = formals
            .iter()
            .position(|formal| formal.name.text == name.text)
        {
            let formal = Ty::plain(Base::Formal(scope.class, index));
            return self.instantiate(formal, scope);
        }
        if name.text == "none" {
            return Ok(Ty::NONE);
        }
        let Some(class) = self.find_class(name.text, scope.class.group) else {
            let reason = format!(
                "class {}, which is neither in the system nor in the base library",
                name.text.to_uppercase()
            );
            let is_on_disk = self.groups[BASE].unread.contains_key(name.text);
            return Ok(if is_on_disk {
                self.gap(reason)
            } else {
                self.missing(reason)
            });
        };
        let written = generics;
        let generics = written.iter().map(|generic| self.resolve(generic, scope));
        let mut generics = generics.collect::<Result<Vec<Ty>>>()?;
        if scope.class.origin != Origin::Base && self.settings(scope.class).is_void_safe {
            let attached = generics
                .iter()
                .zip(written)
                .filter(|(_, it)| !it.detachable);
            self.attached_parameters
                .extend(attached.filter_map(|(ty, _)| ty.class()));
        }
        if class.origin == Origin::Base {
            self.fold_operands(class, written, scope, &mut generics)?;
        }
        let expected = class.ast.formals.len();
        if generics.len() != expected && !class.is("tuple") {
            let given = generics.len();
            bail!(
                name.pos,
                VTUG,
                "class {class} takes {expected} generic parameter(s), not {given}"
            );
        }
        Ok(self.derive(class, &generics))
    }

    /// `PROCEDURE [A, B]` and the old `PROCEDURE [ANY, TUPLE [A, B]]` mean `PROCEDURE [TUPLE [A, B]]`.
    /// That goes by the types as they are written: `PROCEDURE [G]` takes one `G`, even a tuple.
    fn fold_operands(
        &mut self,
        class: &Class,
        written: &[ast::Type<'a>],
        scope: Scope<'a>,
        generics: &mut Vec<Ty<'a>>,
    ) -> Result<()> {
        let results = match class.ast.name.text {
            "routine" | "procedure" | "predicate" | "action_sequence" => 0,
            "function" if !generics.is_empty() => 1,
            _ => return Ok(()),
        };
        let count = generics.len() - results;
        let tuple = self.base_class("tuple");
        let ends_in_tuple = match written[..count] {
            [last] | [_, last] => {
                let current = self.own_type(scope.class);
                let last = self.resolve(&last, Scope { current, ..scope })?;
                self.as_ancestor(last, tuple)?.is_some()
            }
            _ => false,
        };
        let operands = if ends_in_tuple {
            generics[count - 1]
        } else {
            self.base_type("tuple", &generics[..count])
        };
        generics.splice(..count, [operands]);
        Ok(())
    }

    /// Reads a type over the formal generics of the scope's class for the scope's `Current`.
    pub fn instantiate(&mut self, ty: Ty<'a>, scope: Scope<'a>) -> Result<Ty<'a>> {
        if scope.class.ast.formals.is_empty() {
            return Ok(ty);
        }
        let derivation = self.as_ancestor(scope.current, scope.class)?;
        Ok(derivation.map_or(ty, |derivation| self.substitute(ty, derivation)))
    }

    /// The types of a feature's arguments and result, as an object of type `target` sees them.
    pub fn signature(&mut self, feature: &Feature<'a>, target: Ty<'a>) -> Result<Signature<'a>> {
        let ast = feature.decl.ast;
        let scope = feature.decl.scope(target.local());
        let args = ast.args.iter().map(|arg| self.resolve(&arg.ty, scope));
        Ok(Signature {
            args: args.collect::<Result<_>>()?,
            result: ast
                .result
                .map_or(Ok(Ty::NOTHING), |ty| self.resolve(&ty, scope))?,
        })
    }
}
