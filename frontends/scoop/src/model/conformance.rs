//! How types relate.

use super::{Base, Class, System, Ty};
use crate::error::Result;
use crate::syntax::ast::Rename;
use scoopc_ir::Type;

impl<'a> System<'a> {
    /// The class types whose features a type has, with their renamings: the constraints of a
    /// formal generic, or else the type itself.
    pub fn bounds(&mut self, ty: Ty<'a>) -> Result<Vec<(Ty<'a>, &'a [Rename<'a>])>> {
        let mut bounds = Vec::new();
        match ty.base {
            Base::Formal(..) => {
                for formal in self.constraining_formals(ty)? {
                    let constraints = self.constraints(formal)?.into_iter();
                    bounds.extend(constraints.filter(|it| !matches!(it.0.base, Base::Formal(..))));
                }
            }
            Base::None => {}
            _ => bounds.push((ty, &[][..])),
        }
        if bounds.is_empty() {
            bounds.push((self.base_type("any", &[]), &[]));
        }
        Ok(bounds)
    }

    fn constraints(&mut self, formal: Base<'a>) -> Result<Vec<(Ty<'a>, &'a [Rename<'a>])>> {
        let Base::Formal(class, index) = formal else {
            return Ok(Vec::new());
        };
        let scope = self.own_scope(class);
        let constraints = class.ast.formals[index].constraints.iter();
        constraints
            .map(|it| Ok((self.resolve(&it.ty, scope)?, it.renames)))
            .collect()
    }

    /// A formal generic with those that constrain it, which may form a cycle.
    fn constraining_formals(&mut self, formal: Ty<'a>) -> Result<Vec<Base<'a>>> {
        let (mut formals, mut done) = (vec![formal.base], 0);
        while let Some(&next) = formals.get(done) {
            for (bound, _) in self.constraints(next)? {
                if matches!(bound.base, Base::Formal(..)) && !formals.contains(&bound.base) {
                    formals.push(bound.base);
                }
            }
            done += 1;
        }
        Ok(formals)
    }

    /// Is the type separate, or a formal generic with a separate constraint? The constraint
    /// `separate ANY` does not count, since it only spells out the default.
    pub fn is_separate(&mut self, ty: Ty<'a>) -> Result<bool> {
        Ok(match ty.base {
            Base::Formal(..) if !ty.separate => self
                .bounds(ty)?
                .iter()
                .any(|(bound, _)| bound.separate && !bound.is("any")),
            _ => ty.separate,
        })
    }

    /// The derivation of `ancestor` that a type inherits from.
    pub fn as_ancestor(&mut self, ty: Ty<'a>, ancestor: &'a Class<'a>) -> Result<Option<Ty<'a>>> {
        match ty.base {
            Base::Class(class) if class == ancestor => Ok(Some(ty)),
            Base::Class(class) => {
                let ancestors = self.ancestry(class)?.ancestors;
                let found = ancestors.iter().find(|ty| ty.class() == Some(ancestor));
                Ok(found.map(|&found| self.substitute(found, ty)))
            }
            Base::Formal(..) => {
                for (bound, _) in self.bounds(ty)? {
                    if let Some(found) = self.as_ancestor(bound, ancestor)? {
                        return Ok(Some(found));
                    }
                }
                Ok(None)
            }
            _ => Ok(None),
        }
    }

    pub fn conforms(&mut self, source: Ty<'a>, target: Ty<'a>) -> Result<bool> {
        match (source.base, target.base) {
            (Base::Nothing, _) | (_, Base::Nothing) => Ok(false),
            (Base::Missing(_), _) | (_, Base::Missing(_)) => Ok(true),
            (Base::None, _) => Ok(!target.is_expanded()),
            // The actual generic may be separate itself; if it is not, a check at run time follows.
            (Base::Formal(..), _) if source.base == target.base => Ok(true),
            _ if source.separate && !self.is_separate(target)? => Ok(false),
            (Base::Formal(..), Base::Class(_)) if !target.is_expanded() => {
                for (bound, _) in self.bounds(source)? {
                    if self.conforms(bound.local(), target)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
            (_, Base::Class(class)) => {
                let Some(view) = self.as_ancestor(source, class)? else {
                    return Ok(false);
                };
                if let Some(heir) = source.class()
                    && self.ancestry(heir)?.non_conforming.contains(&class)
                {
                    return Ok(false);
                }
                if view.generics.len() < target.generics.len()
                    || target.is_expanded() && source.local() != target
                {
                    return Ok(false);
                }
                for (&given, &wanted) in view.generics.iter().zip(target.generics) {
                    if !self.nested(class.ast.name.pos, |system| system.conforms(given, wanted))? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            (Base::Formal(..), Base::Formal(..)) => {
                Ok(self.constraining_formals(source)?.contains(&target.base))
            }
            _ => Ok(false),
        }
    }
}

impl Ty<'_> {
    /// Does this basic type convert to that one without being asked?
    pub fn widens_to(self, target: Ty) -> bool {
        match (self.number(), target.number()) {
            (Some(Type::Int(from)), Some(Type::Int(to))) => {
                from.bits < to.bits && (to.signed || !from.signed)
            }
            (Some(Type::Int(_)), Some(_)) | (Some(Type::F32), Some(Type::F64)) => true,
            _ => self.is("character_8") && target.is("character_32"),
        }
    }
}
