//! The validity of a class as a whole.

use super::Checker;
use crate::error::{Result, bail};
use crate::model::{Class, Feature, Origin, Ty};
use crate::syntax::ast::{self, ClassMark};

impl<'a> Checker<'a> {
    /// Checks all the text of a class, whether or not it can be reached.
    pub fn check_class(&mut self, class: &'a Class<'a>) -> Result<()> {
        let table = self.system.features(class)?;
        let ancestry = self.system.ancestry(class)?;
        let scope = self.system.own_scope(class);
        for parent in class.ast.parents {
            let ty = self.system.resolve(&parent.ty, scope)?;
            self.check_constraints(ty, &parent.ty)?;
        }
        for name in class.ast.creators.unwrap_or_default() {
            match table.by_name.get(name.text) {
                Some(feature) if feature.decl.ast.result.is_none() => {}
                None if ancestry.may_lack(name.text) => {}
                _ => bail!(name.pos, "{class} has no procedure `{}`", name.text),
            }
        }
        if !class.has_mark(ClassMark::Deferred)
            && ancestry.missing.is_none()
            && let Some(feature) = table.all.iter().find(|feature| feature.deferred)
        {
            bail!(
                class.ast.name.pos,
                "{class} must be declared `deferred`, or implement `{}`",
                feature.name
            );
        }
        for feature in table
            .all
            .iter()
            .filter(|feature| feature.decl.class == class)
        {
            let outcome = self
                .check_redeclaration(feature)
                .and_then(|()| self.routine(feature.decl));
            self.system.report(outcome);
        }
        self.invariant(class);
        Ok(())
    }

    fn check_redeclaration(&mut self, feature: &'a Feature<'a>) -> Result<()> {
        let decl = feature.decl;
        let current = self.system.own_type(decl.class);
        for (_, precursor) in decl.precursors {
            let new = self.system.signature(feature, current)?;
            let old = self.system.signature(precursor, current)?;
            let mut conforms =
                new.result == old.result || self.system.conforms(new.result, old.result)?;
            for (new, old) in new.args.into_iter().zip(old.args) {
                conforms &= self.system.conforms(new.local(), old)?;
                if old.separate && !new.separate {
                    self.stripped
                        .extend(new.class().filter(|class| !self.stripped.contains(class)));
                }
            }
            if !conforms {
                bail!(
                    decl.name.name.pos,
                    "the signature of `{}` does not conform to that of {}",
                    feature.name,
                    precursor.decl
                );
            }
            if precursor.decl.is_attribute() && !decl.is_attribute() {
                bail!(
                    decl.name.name.pos,
                    "the attribute {} can only be redefined as an attribute",
                    precursor.decl
                );
            }
        }
        Ok(())
    }

    /// Do the actual generics of a type satisfy their constraints?
    pub(super) fn check_constraints(&mut self, ty: Ty<'a>, written: &ast::Type<'a>) -> Result<()> {
        let Some(class) = ty.class() else {
            return Ok(());
        };
        for (formal, &actual) in class.ast.formals.iter().zip(ty.generics) {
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
                        "{actual} does not conform to {bound}, the constraint of {class}"
                    );
                }
            }
        }
        ty.generics
            .iter()
            .try_for_each(|&actual| self.check_constraints(actual, written))
    }
}
