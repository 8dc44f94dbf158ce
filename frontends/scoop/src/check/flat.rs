//! Inherited code as an heir sees it, where a target can become a formal generic with several
//! constraints, and so a call can stand for several versions of a feature.

use super::Checker;
use super::tree::*;
use crate::error::{Result, bail};
use crate::model::{Base, Class, Origin, Scope, Ty};

impl<'a> Checker<'a> {
    pub(super) fn check_flat(&mut self, heir: &'a Class<'a>) -> Result<()> {
        if heir
            .ast
            .formals
            .iter()
            .all(|formal| formal.constraints.len() < 2)
        {
            return Ok(());
        }
        let current = self.system.own_type(heir);
        for feature in &self.system.features(heir)?.all {
            let decl = feature.decl;
            if decl.class != heir && decl.class.origin == Origin::User {
                let (code, scope) = (self.routine(decl)?, decl.scope(current));
                self.system.signature(feature, current)?;
                let declared = scope.args.iter().map(|arg| Some(&arg.ty));
                let declared = declared.chain(code.locals.iter().map(|local| local.declared));
                let types =
                    declared.map(|ty| ty.map(|ty| self.system.resolve(ty, scope)).transpose());
                let variables: Vec<_> = types.collect::<Result<_>>()?;
                if let Some(body) = &code.body {
                    self.flat_type(body, scope, &variables)?;
                }
            }
        }
        Ok(())
    }

    fn flat_type(
        &mut self,
        node: &Node<'a>,
        scope: Scope<'a>,
        variables: &[Option<Ty<'a>>],
    ) -> Result<Ty<'a>> {
        let parts = node
            .children()
            .into_iter()
            .map(|part| self.flat_type(part, scope, variables));
        let parts: Vec<Ty> = parts.collect::<Result<_>>()?;
        let system = &mut self.system;
        let own = system.instantiate(node.ty, scope)?;
        let (target, seed, args) = match &node.kind {
            &Kind::Read(Variable::Numbered(number)) => return Ok(variables[number].unwrap_or(own)),
            &Kind::TupleItem(_, index) => {
                let bounds = system.bounds(parts[0])?;
                let tuples = bounds.iter().filter(|(bound, _)| bound.is("tuple"));
                let mut items = tuples.filter_map(|(tuple, _)| tuple.generics.get(index));
                if items
                    .next()
                    .is_some_and(|first| items.any(|other| other != first))
                {
                    bail!(
                        node.pos,
                        VGMC,
                        "the constraints of {} give this item two types",
                        parts[0]
                    );
                }
                return Ok(own);
            }
            Kind::Call(Target::Current, seed, _) => (scope.current, *seed, &parts[..]),
            Kind::Call(Target::Object(_), seed, _) => (parts[0], *seed, &parts[1..]),
            Kind::Create(creation) => {
                let ty = match creation.ty {
                    TypeSource::Declared(written) => system.resolve(written, scope)?,
                    TypeSource::Of(Writable::Variable(Variable::Numbered(number))) => {
                        variables[number].unwrap_or(own)
                    }
                    TypeSource::Of(Writable::Attribute(seed)) => {
                        match system.version(scope.current, seed)? {
                            Some(attribute) => system.signature(attribute, scope.current)?.result,
                            None => own,
                        }
                    }
                    _ => own,
                };
                (ty, creation.procedure, &parts[..])
            }
            _ => return Ok(own),
        };
        let signatures = system.signatures(target, seed, node.pos)?;
        if matches!(target.base, Base::Formal(..)) && signatures.len() > 1 {
            for (&given, &wanted) in signatures.iter().flat_map(|it| args.iter().zip(&it.args)) {
                if !system.conforms(given.local(), wanted)? && wanted != target {
                    bail!(
                        node.pos,
                        VUAR,
                        "in {}, a constraint of {target} expects {wanted} here, not {given}",
                        scope.current
                    );
                }
            }
        }
        Ok(match signatures.first() {
            Some(signature) if signature.result != Ty::NOTHING => signature.result,
            _ => own,
        })
    }
}
