//! The validity of a class as a whole.

use super::Checker;
use crate::error::{Result, bail};
use crate::model::{Class, Feature, Origin};
use crate::syntax::ast::{self, ClassMark};

impl<'a> Checker<'a> {
    /// Checks all the text of a class, whether or not it can be reached.
    pub fn check_class(&mut self, class: &'a Class<'a>) -> Result<()> {
        self.check_formals(class)?;
        let table = self.system.features(class)?;
        let ancestry = self.system.ancestry(class)?;
        let scope = self.system.own_scope(class);
        for parent in class.ast.parents {
            let ty = self.system.resolve(&parent.ty, scope)?;
            self.check_constraints(ty, &parent.ty, class)?;
            let is_final =
                |it: &Class| it.has_mark(ClassMark::Frozen) || it.has_mark(ClassMark::Once);
            if parent.conforms && ty.class().is_some_and(is_final) {
                bail!(
                    parent.ty.pos,
                    VHPR,
                    "{ty} is frozen, so no class can conform to it"
                );
            }
            for (index, (old, _)) in parent.renames.iter().enumerate() {
                if parent.renames[..index]
                    .iter()
                    .any(|(other, _)| other.text == old.text)
                {
                    bail!(old.pos, VHRC, "`{}` is renamed twice", old.text);
                }
            }
        }
        self.check_all_aliases(class)?;
        for ast::Creator { name, .. } in class.ast.creators.unwrap_or_default() {
            match table.by_name.get(name.text) {
                Some(feature) if feature.decl.ast.result.is_none() => {}
                None if ancestry.may_lack(name.text) => {}
                _ => bail!(name.pos, VGCP, "{class} has no procedure `{}`", name.text),
            }
        }
        if !class.has_mark(ClassMark::Deferred)
            && ancestry.missing.is_none()
            && let Some(feature) = table.all.iter().find(|feature| feature.deferred)
        {
            bail!(
                class.ast.name.pos,
                VCCH,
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
        if self.system.errors.is_empty() {
            self.check_flat(class)?;
        }
        if self.system.errors.is_empty() && self.system.settings(class).is_void_safe {
            self.check_initialization(class)?;
        }
        Ok(())
    }

    fn check_assigner(&mut self, query: &'a Feature<'a>) -> Result<()> {
        let Some(name) = query.decl.ast.assigner else {
            return Ok(());
        };
        let current = self.system.own_type(query.decl.class);
        let Some(assigner) = self.system.feature_named(current, name.text)? else {
            let absent = self.system.absent_feature(current, name);
            return absent.map(drop).map_err(|error| error.breaking("VFAC"));
        };
        let (command, arity) = (assigner.decl.ast, query.decl.ast.args.len() + 1);
        if command.result.is_some() || command.args.len() != arity {
            bail!(
                name.pos,
                VFAC,
                "the assigner of `{}` must be a procedure with {arity} argument(s)",
                query.name
            );
        }
        Ok(())
    }

    fn check_redeclaration(&mut self, feature: &'a Feature<'a>) -> Result<()> {
        let decl = feature.decl;
        let current = self.system.own_type(decl.class);
        if let ast::FeatureValue::Routine(text) = decl.ast.value
            && let (Some(pos), [(_, precursor), ..]) = (text.unextended, decl.precursors)
            && decl.class.origin == Origin::User
            && self.system.ancestry(decl.class)?.missing.is_none()
        {
            bail!(
                pos,
                VDRD,
                "`{}` redeclares {}, so it needs `require else` and `ensure then`",
                feature.name,
                precursor.decl
            );
        }
        self.check_assigner(feature)?;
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
                    VDRD,
                    "the signature of `{}` does not conform to that of {}",
                    feature.name,
                    precursor.decl
                );
            }
            if precursor.decl.is_attribute() && !decl.is_attribute() {
                bail!(
                    decl.name.name.pos,
                    VDRD,
                    "the attribute {} can only be redefined as an attribute",
                    precursor.decl
                );
            }
        }
        Ok(())
    }
}
