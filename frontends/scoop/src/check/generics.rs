//! The validity of formal generics, and of the types that stand for them.

use super::Checker;
use super::alias::{check_aliases, refuse_shared_aliases};
use crate::error::{Error, Result, bail};
use crate::model::{Base, Class, Origin, Ty};
use crate::syntax::ast::{self, ClassMark, TypeKind};

fn has_anchor(ty: &ast::Type) -> bool {
    match ty.kind {
        TypeKind::Named { generics, .. } => generics.iter().any(has_anchor),
        _ => true,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn check_formals(&mut self, class: &'a Class<'a>) -> Result<()> {
        let formals = class.ast.formals;
        for (index, formal) in formals.iter().enumerate() {
            let ast::Name { text, pos } = formal.name;
            let name = text.to_uppercase();
            if self
                .system
                .find_class(text, class.group)
                .is_some_and(|it| it.origin == Origin::User)
            {
                bail!(
                    pos,
                    VCFG,
                    "the formal generic {name} has the name of a class"
                );
            }
            if formals[..index].iter().any(|other| other.name.text == text) {
                bail!(pos, VCFG, "the formal generic {name} is declared twice");
            }
            for constraint in formal.constraints {
                if has_anchor(&constraint.ty) {
                    bail!(
                        constraint.ty.pos,
                        VGGC,
                        "a constraint cannot have an anchor"
                    );
                }
                let bound = self
                    .system
                    .resolve(&constraint.ty, self.system.own_scope(class))?;
                self.check_renames(bound, constraint.renames)?;
            }
            let ty = Ty::plain(Base::Formal(class, index));
            for &creator in formal.creators {
                let broken = |error: Error| error.breaking("VGGC");
                self.system
                    .refuse_ambiguity(ty, creator, None)
                    .map_err(broken)?;
                match self.system.feature_named(ty, creator.text)? {
                    Some(feature) if feature.decl.ast.result.is_some() => {
                        bail!(creator.pos, VGGC, "`{}` is not a procedure", creator.text)
                    }
                    Some(_) => {}
                    None => drop(self.system.absent_feature(ty, creator).map_err(broken)?),
                }
            }
        }
        Ok(())
    }

    fn check_renames(&mut self, bound: Ty<'a>, renames: &[ast::Rename<'a>]) -> Result<()> {
        let Some((first, _)) = renames.first() else {
            return Ok(());
        };
        let class = match bound.base {
            Base::Class(class) => class,
            Base::Missing(_) => return Ok(()),
            _ => bail!(
                first.pos,
                VGGC,
                "only a class type can have its features renamed"
            ),
        };
        let table = self.system.features(class)?;
        for (index, (old, new)) in renames.iter().enumerate() {
            let (earlier, name) = (&renames[..index], new.name.text);
            match table.by_name.get(old.text) {
                Some(feature) => check_aliases(new, feature.decl.ast)?,
                None if !bound.labels.contains(&old.text)
                    && self.system.ancestry(class)?.may_lack(old.text) => {}
                None => bail!(old.pos, VGGC, "{class} has no feature `{}`", old.text),
            }
            if earlier.iter().any(|(other, _)| other.text == old.text) {
                bail!(old.pos, VGGC, "`{}` is renamed twice", old.text);
            }
            let is_kept =
                table.by_name.contains_key(name) && renames.iter().all(|(it, _)| it.text != name);
            if is_kept || earlier.iter().any(|(_, other)| other.name.text == name) {
                bail!(
                    new.name.pos,
                    VGGC,
                    "two features of {class} would be called `{name}`"
                );
            }
        }
        refuse_shared_aliases(&table.all, renames, first.pos)
    }

    /// Do the actual generics of a type, which `user` has written, satisfy their constraints?
    pub fn check_constraints(
        &mut self,
        ty: Ty<'a>,
        written: &ast::Type<'a>,
        user: &Class,
    ) -> Result<()> {
        let Some(class) = ty.class() else {
            return Ok(());
        };
        for (index, (formal, &actual)) in class.ast.formals.iter().zip(ty.generics).enumerate() {
            for constraint in formal.constraints {
                let bound = self
                    .system
                    .resolve(&constraint.ty, self.system.own_scope(class))?;
                let bound = self.system.substitute(bound, ty);
                // The base library reserves the objects that it calls, whatever its constraints.
                let given = if class.origin == Origin::Base {
                    actual.local()
                } else {
                    actual
                };
                if !self.system.conforms(given, bound)? {
                    bail!(
                        written.pos,
                        VTCG,
                        "{actual} does not conform to {bound}, the constraint of {class}"
                    );
                }
            }
            if let Some(actual) = actual
                .class()
                .filter(|it| *it != user && class.origin != Origin::Base)
            {
                self.check_creators(
                    Ty::plain(Base::Formal(class, index)),
                    formal,
                    actual,
                    written,
                )?;
            }
        }
        ty.generics
            .iter()
            .try_for_each(|&actual| self.check_constraints(actual, written, user))
    }

    fn check_creators(
        &mut self,
        ty: Ty<'a>,
        formal: &ast::Formal<'a>,
        actual: &'a Class<'a>,
        written: &ast::Type<'a>,
    ) -> Result<()> {
        if actual.has_mark(ClassMark::Deferred) {
            return Ok(());
        }
        for creator in formal.creators {
            if let Some(wanted) = self.system.feature_named(ty, creator.text)?
                && let Some(own) = self
                    .system
                    .version(self.system.own_type(actual), wanted.seed)?
                && let is_default = own.versions[0].class.is("any")
                && (is_default || !actual.is_embedded)
                && actual.ast.creators.map_or(!is_default, |all| {
                    all.iter().all(|it| it.name.text != own.name)
                })
            {
                bail!(
                    written.pos,
                    VTCG,
                    "`{}` must be a creation procedure of {actual} here",
                    own.name
                );
            }
        }
        Ok(())
    }
}
