//! Making a value fit the type that its context asks for.

use super::{routine::Context, tree::*};
use crate::error::{Result, bail};
use crate::model::{Seed, Ty};
use scoopc_ir::Type;

enum Conversion<'a> {
    Conforms,
    /// A manifest constant takes the type.
    Adapt,
    Widen,
    /// A manifest tuple or array takes this type, and its items are fitted.
    Items(Ty<'a>),
    Create(Seed),
    Query(Seed),
}

impl<'a> Context<'_, 'a> {
    pub fn fits(&mut self, node: &Node<'a>, ty: Ty<'a>) -> Result<bool> {
        Ok(self.conversion(node, ty)?.is_some())
    }

    /// Does it fit, other than by conformance?
    pub fn converts(&mut self, node: &Node<'a>, ty: Ty<'a>) -> Result<bool> {
        Ok(!matches!(
            self.conversion(node, ty)?,
            None | Some(Conversion::Conforms)
        ))
    }

    /// As [`Context::fit`], where another rule than that on assignments asks for it.
    pub fn fit_as(&mut self, rule: &'static str, node: Node<'a>, ty: Ty<'a>) -> Result<Node<'a>> {
        self.fit(node, ty).map_err(|error| error.breaking(rule))
    }

    pub fn fit(&mut self, node: Node<'a>, ty: Ty<'a>) -> Result<Node<'a>> {
        let pos = node.pos;
        let Some(conversion) = self.conversion(&node, ty)? else {
            if node.ty.separate && self.checker.system.conforms(node.ty.local(), ty)? {
                bail!(
                    pos,
                    VJAR,
                    "a value of type {} cannot be attached to the non-separate type {ty}",
                    node.ty
                );
            }
            bail!(pos, VJAR, "expected {ty}, found {}", node.ty);
        };
        match conversion {
            Conversion::Query(seed)
                if let Some(query) = self.checker.system.version(node.ty, seed)? =>
            {
                self.check_availability(query.name, query.clients, query.decl.class, pos)?
            }
            Conversion::Create(seed)
                if let Some(class) = ty.class()
                    && let Some(procedure) = self.checker.system.version(ty, seed)? =>
            {
                self.check_creation_export(class, procedure.name, pos)?
            }
            _ => {}
        }
        let kind = match (conversion, node.kind) {
            (Conversion::Adapt, Kind::Discrete(value))
                if matches!(ty.basic(), Some(Type::F32 | Type::F64)) =>
            {
                Kind::Real(value as f64)
            }
            (Conversion::Adapt, kind) => kind,
            (Conversion::Items(whole), Kind::Tuple(items)) => {
                let items = items
                    .into_iter()
                    .zip(whole.generics)
                    .map(|(item, &ty)| self.fit(item, ty));
                return Ok(Node::new(
                    Kind::Tuple(items.collect::<Result<_>>()?),
                    whole,
                    pos,
                ));
            }
            (Conversion::Items(whole), Kind::Array(items)) => {
                let items = items
                    .into_iter()
                    .map(|item| self.fit(item, whole.generics[0]));
                return Ok(Node::new(
                    Kind::Array(items.collect::<Result<_>>()?),
                    whole,
                    pos,
                ));
            }
            (Conversion::Conforms | Conversion::Items(_), kind) => {
                return Ok(Node { kind, ..node });
            }
            (Conversion::Widen, kind) => Kind::Convert(Box::new(Node { kind, ..node })),
            (Conversion::Query(seed), kind) => Kind::Call(
                Target::Object(Box::new(Node { kind, ..node })),
                seed,
                Vec::new(),
            ),
            (Conversion::Create(procedure), kind) => Kind::Create(Box::new(Creation {
                ty: TypeSource::Inferred(ty.local()),
                passive: false,
                procedure,
                args: vec![Node { kind, ..node }],
            })),
        };
        Ok(Node::new(kind, ty.local(), pos))
    }

    fn conversion(&mut self, node: &Node<'a>, ty: Ty<'a>) -> Result<Option<Conversion<'a>>> {
        if let Some(whole) = self.manifest_type(node, ty)? {
            return Ok(Some(Conversion::Items(whole)));
        }
        if self.checker.system.conforms(node.ty, ty)? {
            return Ok(Some(Conversion::Conforms));
        }
        let adapts = match (&node.kind, ty.number()) {
            (Kind::Discrete(_), _) if node.ty.number().is_none() => false,
            (Kind::Discrete(value), Some(Type::Int(int))) => {
                (int.min()..=int.max()).contains(value)
            }
            (Kind::Discrete(_) | Kind::Real(_), Some(Type::F32 | Type::F64)) => true,
            (Kind::String(_) | Kind::OnceString(_), _) => {
                ["string_32", "immutable_string_8", "immutable_string_32"]
                    .iter()
                    .any(|class| ty.is(class))
            }
            _ => false,
        };
        if adapts {
            Ok(Some(Conversion::Adapt))
        } else if node.ty.widens_to(ty) {
            Ok(Some(Conversion::Widen))
        } else {
            self.declared_conversion(node.ty, ty)
        }
    }

    /// The type that a manifest tuple or array takes from its context, if its items fit.
    fn manifest_type(&mut self, node: &Node<'a>, ty: Ty<'a>) -> Result<Option<Ty<'a>>> {
        let (items, whole) = match (&node.kind, ty.generics) {
            (Kind::Tuple(items), wanted) if ty.is("tuple") && items.len() >= wanted.len() => {
                let extra = items[wanted.len()..].iter().map(|item| item.ty);
                let types: Vec<Ty> = wanted.iter().copied().chain(extra).collect();
                (items, self.checker.system.base_type("tuple", &types))
            }
            (Kind::Array(items), [element]) => {
                (items, self.checker.system.base_type("array", &[*element]))
            }
            _ => return Ok(None),
        };
        if whole.class().is_none() || !self.checker.system.conforms(whole, ty)? {
            return Ok(None);
        }
        for (item, &wanted) in items.iter().zip(whole.generics.iter().cycle()) {
            if !self.fits(item, wanted)? {
                return Ok(None);
            }
        }
        Ok(Some(whole))
    }

    /// Looks in the `convert` clauses of both classes.
    fn declared_conversion(
        &mut self,
        source: Ty<'a>,
        target: Ty<'a>,
    ) -> Result<Option<Conversion<'a>>> {
        let system = &mut self.checker.system;
        for (owner, creates) in [(target, true), (source, false)] {
            let Some(class) = owner.class().filter(|_| creates || !source.separate) else {
                continue;
            };
            for converter in class
                .ast
                .converters
                .iter()
                .filter(|converter| converter.creates == creates)
            {
                for listed in converter.types {
                    let listed = system.resolve(listed, system.own_scope(class))?;
                    let listed = system.substitute(listed, owner);
                    let (from, to) = if creates {
                        (source, listed)
                    } else {
                        (listed, target)
                    };
                    if listed.class().is_none() || !system.conforms(from, to)? {
                        continue;
                    }
                    let name = converter.feature;
                    match system.feature_named(owner, name.text)? {
                        Some(feature)
                            if (
                                feature.decl.ast.args.len(),
                                feature.decl.ast.result.is_none(),
                            ) == (creates.into(), creates) =>
                        {
                            let convert = if creates {
                                Conversion::Create
                            } else {
                                Conversion::Query
                            };
                            return Ok(Some(convert(feature.seed)));
                        }
                        _ => bail!(
                            name.pos,
                            VYCP,
                            "{class} has no conversion feature `{}`",
                            name.text
                        ),
                    }
                }
            }
        }
        Ok(None)
    }
}
