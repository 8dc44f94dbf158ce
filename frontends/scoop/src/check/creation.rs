//! Checking creation instructions and expressions.

use super::routine::{Context, unsupported};
use super::tree::*;
use crate::error::{Pos, Result, bail};
use crate::model::{Base, Feature, Ty};
use crate::syntax::ast::{self, ClassMark};

impl<'a> Context<'_, 'a> {
    pub fn creation(&mut self, syntax: &'a ast::Creation<'a>, pos: Pos) -> Result<Node<'a>> {
        let target = syntax
            .target
            .map(|target| self.writable(target))
            .transpose()?;
        let (source, ty) = match (syntax.ty, target) {
            (_, Some((None, missing))) => return Ok(unsupported(missing, pos)),
            (Some(written), _) => (TypeSource::Declared(written), self.resolve(written)?),
            (None, Some((Some(target), ty))) => (TypeSource::Of(target), ty),
            (None, None) => bail!(pos, "a creation expression needs a type"),
        };
        let args = self.expressions(syntax.call.map_or(&[], |(_, arguments)| arguments))?;
        if let Some(region) = syntax.region.filter(|region| region.text != "none") {
            bail!(
                region.pos,
                VKIN,
                "the only region that can be named is `<NONE>`"
            );
        }
        let system = &mut self.checker.system;
        if let Some((name, _)) = syntax.call {
            system.refuse_ambiguity(ty, name, None)?;
        }
        let procedure = match syntax.call {
            Some((name, _)) => match system.feature_named(ty, name.text)? {
                Some(procedure) => procedure,
                None => return self.absent(ty, name),
            },
            None => {
                let seed = system.base_feature("any", "default_create")?.seed;
                match system.version(ty, seed)? {
                    Some(procedure) => procedure,
                    None => return Ok(unsupported(ty, pos)),
                }
            }
        };
        self.check_creator(ty, procedure, syntax, pos)?;
        let formals = self.checker.system.signature(procedure, ty)?.args;
        let creation = Creation {
            ty: source,
            passive: syntax.region.is_some(),
            procedure: procedure.seed,
            args: self.arguments(procedure, &formals, args, ty.separate, pos)?,
        };
        let object = Node::new(Kind::Create(Box::new(creation)), ty, pos);
        Ok(match target {
            Some((Some(target), wanted)) => Node::instruction(
                Kind::Assign(target, Box::new(self.fit(object, wanted)?)),
                pos,
            ),
            _ => object,
        })
    }

    fn check_creator(
        &mut self,
        ty: Ty<'a>,
        procedure: &Feature<'a>,
        syntax: &ast::Creation<'a>,
        pos: Pos,
    ) -> Result<()> {
        if procedure.decl.ast.result.is_some() {
            bail!(pos, VGCC, "`{}` is not a procedure", procedure.name);
        }
        let class = match ty.base {
            Base::Class(class) => class,
            Base::None => bail!(pos, VGCC, "there are no objects of type NONE"),
            Base::Formal(class, index) if self.is_users() => {
                let system = &mut self.checker.system;
                for creator in class.ast.formals[index].creators {
                    if system
                        .feature_named(ty, creator.text)?
                        .is_some_and(|it| it.seed == procedure.seed)
                    {
                        return Ok(());
                    }
                }
                bail!(
                    pos,
                    VGCC,
                    "the constraint of {ty} does not list `{}` for creation",
                    procedure.name
                );
            }
            _ => return Ok(()),
        };
        if class != self.scope.class {
            self.checker.created.insert(class);
        }
        // `like Current` stands for an effective heir, with creation procedures of its own.
        if class == self.scope.class && class.has_mark(ClassMark::Deferred) {
            return Ok(());
        }
        if class.has_mark(ClassMark::Deferred) {
            bail!(
                pos,
                VGCC,
                "{class} is deferred, so it has no objects of its own"
            );
        }
        let is_listed = match class.ast.creators {
            Some(creators) => creators
                .iter()
                .any(|creator| creator.name.text == procedure.name),
            None => procedure
                .versions
                .iter()
                .any(|decl| decl.class.is("any") && decl.name.name.text == "default_create"),
        };
        match syntax.call {
            _ if self.is_library() => Ok(()),
            // With `like Current`, the heir's own clause decides.
            _ if is_listed
                && class == self.scope.class
                && syntax
                    .ty
                    .is_none_or(|it| !matches!(it.kind, ast::TypeKind::Named { .. })) =>
            {
                Ok(())
            }
            _ if is_listed => self.check_creation_export(class, procedure.name, pos),
            Some(_) if class.is_embedded => Ok(()),
            Some((name, _)) => bail!(
                name.pos,
                VGCC,
                "`{}` is not a creation procedure of {class}",
                name.text
            ),
            None => bail!(
                pos,
                VGCC,
                "the creation of {class} needs a call of one of its creation procedures"
            ),
        }
    }
}
