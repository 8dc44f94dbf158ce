//! Features, and finding them in a type.

use super::{Base, Class, Scope, System, Ty, identified};
use crate::error::{Pos, Result, bail};
use crate::syntax::ast::{self, Body, Clients, FeatureValue, Name};
use foldhash::HashMap;
use std::fmt;

/// What all versions of a feature have in common, whatever their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Seed(pub(super) u32);

/// A feature as one class declares it.
pub struct Decl<'a> {
    pub id: u32,
    pub class: &'a Class<'a>,
    pub name: ast::FeatureName<'a>,
    pub ast: &'a ast::Feature<'a>,
    /// It is a secret of the embedded library, which the real one does not have.
    pub is_hidden: bool,
    /// The inherited features that it redeclares, each with the parent that has it.
    pub precursors: &'a [(&'a Class<'a>, &'a Feature<'a>)],
}
identified!(Decl);

impl<'a> Decl<'a> {
    pub fn scope(&self, current: Ty<'a>) -> Scope<'a> {
        Scope {
            class: self.class,
            current,
            args: self.ast.args,
        }
    }

    pub fn body(&self) -> Option<Body<'a>> {
        match self.ast.value {
            FeatureValue::Routine(routine) => Some(routine.body),
            _ => None,
        }
    }

    pub fn is_attribute(&self) -> bool {
        matches!(self.ast.value, FeatureValue::Attribute)
            || matches!(self.body(), Some(Body::Attribute(_)))
    }

    pub fn is_constant(&self) -> bool {
        matches!(
            self.ast.value,
            FeatureValue::Constant(_) | FeatureValue::Unique
        )
    }

    /// Does the compiler supply the body?
    pub fn is_built_in(&self) -> bool {
        self.class.is_embedded && matches!(self.body(), Some(Body::External("built_in")))
    }

    /// Can it be called without an object? Older compilers allow that for any external routine.
    pub fn is_instance_free(&self) -> bool {
        self.is_constant()
            || matches!(self.ast.value, FeatureValue::Routine(text)
                if text.is_instance_free || matches!(text.body, Body::External(_)))
    }
}

impl fmt::Display for Decl<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.class, self.name.name.text)
    }
}

/// A feature as a class has it. Heirs that change nothing share their parent's.
#[derive(Clone, Copy)]
pub struct Feature<'a> {
    pub(super) id: u32,
    pub name: &'a str,
    pub aliases: &'a [&'a str],
    /// The one of `seeds` that calls use.
    pub seed: Seed,
    pub seeds: &'a [Seed],
    pub decl: &'a Decl<'a>,
    /// The declarations whose contracts apply, ancestors first.
    pub versions: &'a [&'a Decl<'a>],
    pub deferred: bool,
    pub clients: Clients<'a>,
}
identified!(Feature);

#[derive(Default)]
pub struct FeatureTable<'a> {
    pub all: Vec<&'a Feature<'a>>,
    pub by_name: HashMap<&'a str, &'a Feature<'a>>,
    pub by_seed: HashMap<Seed, &'a Feature<'a>>,
}

#[derive(Clone, PartialEq)]
pub struct Signature<'a> {
    pub args: Vec<Ty<'a>>,
    pub result: Ty<'a>,
}

impl<'a> System<'a> {
    /// Makes a feature from its declaration, and the versions and seeds that it inherits.
    pub fn declare_feature(
        &mut self,
        class: &'a Class<'a>,
        name: ast::FeatureName<'a>,
        ast: &'a ast::Feature<'a>,
        precursors: &[(&'a Class<'a>, &'a Feature<'a>)],
        clients: Clients<'a>,
    ) -> &'a Feature<'a> {
        let id = self.fresh_id();
        let precursors = self.arena.alloc_slice_copy(precursors);
        let decl: &Decl = self.arena.alloc(Decl {
            id,
            class,
            name,
            ast,
            is_hidden: class.is_embedded
                && clients.is_some()
                && precursors.iter().all(|it| it.1.decl.is_hidden),
            precursors,
        });
        let own = Feature {
            id,
            name: name.name.text,
            aliases: name.aliases,
            seed: Seed(id),
            seeds: self.arena.alloc([Seed(id)]),
            decl,
            versions: self.arena.alloc([decl]),
            deferred: matches!(decl.body(), Some(Body::Deferred)),
            clients,
        };
        let parts: Vec<&Feature> = decl.precursors.iter().map(|&(_, part)| part).collect();
        match parts[..] {
            [] => self.arena.alloc(own),
            [first, ..] => {
                let aliases = if own.aliases.is_empty() {
                    first.aliases
                } else {
                    own.aliases
                };
                self.joined(
                    Feature {
                        seed: first.seed,
                        seeds: &[],
                        aliases,
                        ..own
                    },
                    &parts,
                )
            }
        }
    }

    /// `main`, as a version of all the `parts` too.
    pub(super) fn joined(&mut self, main: Feature<'a>, parts: &[&Feature<'a>]) -> &'a Feature<'a> {
        let mut seeds = Vec::new();
        let mut versions = Vec::new();
        let mut clients = Some(Vec::new());
        for part in parts.iter().copied().chain([&main]) {
            extend_distinct(&mut seeds, part.seeds);
            extend_distinct(&mut versions, part.versions);
            clients = clients.zip(part.clients).map(|(mut all, more)| {
                all.extend(more);
                all.sort_by_key(|client: &Name| client.text);
                all.dedup_by_key(|client| client.text);
                all
            });
        }
        self.variant(Feature {
            seeds: self.arena.alloc_slice_copy(&seeds),
            versions: self.arena.alloc_slice_copy(&versions),
            clients: clients.map(|clients| &*self.arena.alloc_slice_copy(&clients)),
            ..main
        })
    }

    /// Gives an adapted copy of a feature an identity of its own.
    pub(super) fn variant(&mut self, feature: Feature<'a>) -> &'a Feature<'a> {
        self.arena.alloc(Feature {
            id: self.fresh_id(),
            ..feature
        })
    }

    /// What `find` finds in each bound of a type.
    fn search(
        &mut self,
        ty: Ty<'a>,
        find: impl Fn(&FeatureTable<'a>, &[ast::Rename<'a>]) -> Option<&'a Feature<'a>>,
    ) -> Result<Vec<(Ty<'a>, &'a Feature<'a>)>> {
        let mut found = Vec::new();
        for (bound, renames) in self.bounds(ty)? {
            if let Some(class) = bound.class() {
                found.extend(find(&*self.features(class)?, renames).map(|it| (bound, it)));
            }
        }
        Ok(found)
    }

    pub fn feature_named(&mut self, ty: Ty<'a>, name: &str) -> Result<Option<&'a Feature<'a>>> {
        Ok(self.all_named(ty, name)?.first().map(|found| found.1))
    }

    fn all_named(&mut self, ty: Ty<'a>, name: &str) -> Result<Vec<(Ty<'a>, &'a Feature<'a>)>> {
        self.search(ty, |table, renames| {
            let original = match renames.iter().find(|(_, new)| new.name.text == name) {
                Some((old, _)) => old.text,
                None if renames.iter().any(|(old, _)| old.text == name) => return None,
                None => name,
            };
            table.by_name.get(original).copied()
        })
    }

    /// The tuple type, among the bounds of a type, that has a label, and the label's position.
    pub fn label(&mut self, ty: Ty<'a>, name: &str) -> Result<Option<(Ty<'a>, usize)>> {
        let position = |tuple: Ty| tuple.labels.iter().position(|label| *label == name);
        let mut bounds = self.bounds(ty)?.into_iter();
        Ok(bounds.find_map(|(bound, _)| Some((bound, position(bound)?))))
    }

    /// A name, or an alias with so many arguments, must mean one thing in all the constraints of
    /// a formal generic.
    pub fn refuse_ambiguity(
        &mut self,
        ty: Ty<'a>,
        name: Name,
        operands: Option<usize>,
    ) -> Result<()> {
        if !matches!(ty.base, Base::Formal(..)) {
            return Ok(());
        }
        let features = match operands {
            None => self.all_named(ty, name.text)?,
            Some(count) => {
                let arity = (!matches!(name.text, "[]" | "()")).then_some(count);
                self.all_aliased(ty, name.text, arity)?
            }
        };
        let mut meanings = Vec::new();
        for (bound, feature) in features {
            // Those of ANY are in every constraint, and any version of them will do.
            let is_universal = feature.versions[0].class.is("any");
            meanings.push((
                bound,
                (Ok(feature.seed), Some(bound).filter(|_| !is_universal)),
            ));
        }
        for (bound, _) in self.bounds(ty)? {
            let position = bound.labels.iter().position(|label| *label == name.text);
            meanings.extend(position.map(|position| (bound, (Err(position), Some(bound)))));
        }
        match meanings.iter().find(|other| other.1 != meanings[0].1) {
            Some((other, _)) => {
                let (name, pos, one) = (name.text, name.pos, meanings[0].0);
                bail!(
                    pos,
                    VGMC,
                    "`{name}` is in both {one} and {other}, the constraints of {ty}: rename one"
                )
            }
            None => Ok(()),
        }
    }

    /// `arity` tells a unary operator from a binary one.
    pub fn feature_aliased(
        &mut self,
        ty: Ty<'a>,
        alias: &str,
        arity: Option<usize>,
    ) -> Result<Option<&'a Feature<'a>>> {
        Ok(self
            .all_aliased(ty, alias, arity)?
            .first()
            .map(|found| found.1))
    }

    fn all_aliased(
        &mut self,
        ty: Ty<'a>,
        alias: &str,
        arity: Option<usize>,
    ) -> Result<Vec<(Ty<'a>, &'a Feature<'a>)>> {
        self.search(ty, |table, renames| {
            table.all.iter().copied().find(|feature| {
                let renamed = renames.iter().find(|(old, _)| old.text == feature.name);
                renamed
                    .map_or(feature.aliases, |(_, new)| new.aliases)
                    .contains(&alias)
                    && arity.is_none_or(|arity| arity == feature.decl.ast.args.len())
            })
        })
    }

    /// The signature of a feature in each constraint of a formal generic. Its results must agree.
    pub fn signatures(
        &mut self,
        formal: Ty<'a>,
        seed: Seed,
        pos: Pos,
    ) -> Result<Vec<Signature<'a>>> {
        let mut all: Vec<Signature> = Vec::new();
        for (_, version) in self.search(formal, |table, _| table.by_seed.get(&seed).copied())? {
            all.push(self.signature(version, formal)?);
            let (one, other) = (all[0].result, all[all.len() - 1].result);
            if one != other && !version.versions[0].class.is("any") {
                bail!(
                    pos,
                    VGMC,
                    "the constraints of {formal} give `{}` two types, {one} and {other}",
                    version.name
                );
            }
        }
        Ok(all)
    }

    pub fn version(&mut self, ty: Ty<'a>, seed: Seed) -> Result<Option<&'a Feature<'a>>> {
        if let Some(class) = ty.class() {
            return Ok(self.features(class)?.by_seed.get(&seed).copied());
        }
        let found = self.search(ty, |table, _| table.by_seed.get(&seed).copied())?;
        Ok(found.first().map(|found| found.1))
    }

    /// A feature that the language itself relies on.
    pub fn base_feature(&mut self, class: &'static str, name: &str) -> Result<&'a Feature<'a>> {
        let class = self.base_class(class);
        match self.features(class)?.by_name.get(name) {
            Some(feature) => Ok(feature),
            None => bail!(class.ast.name.pos, "the base library lacks {class}.{name}"),
        }
    }

    /// The missing type that stands for a feature which the base library may lack; an error
    /// if all the type's features are known.
    pub fn absent_feature(&mut self, ty: Ty<'a>, name: Name) -> Result<Ty<'a>> {
        for (bound, _) in self.bounds(ty)? {
            let ancestry = match bound.base {
                Base::Class(class) => self.ancestry(class)?,
                Base::Missing(_) => return Ok(bound),
                _ => continue,
            };
            if let Some(reason) = ancestry.missing {
                return Ok(Ty::plain(Base::Missing(reason)));
            }
            if ancestry.may_lack(name.text) {
                let (name, ty) = (name.text, bound.local());
                let reason =
                    format!("feature `{name}` of {ty}, which the base library does not have");
                let is_gap = ancestry
                    .classes()
                    .any(|it| it.is_embedded && super::library::gives_way(it.ast.name.text));
                return Ok(if is_gap {
                    self.gap(reason)
                } else {
                    self.missing(reason)
                });
            }
        }
        bail!(
            name.pos,
            VEEN,
            "{} has no feature `{}`",
            ty.local(),
            name.text
        )
    }
}

fn extend_distinct<T: Copy + PartialEq>(all: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !all.contains(item) {
            all.push(*item);
        }
    }
}
