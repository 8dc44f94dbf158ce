//! The ancestors of a class, and the features that it gets from them.

use super::{Base, Class, Feature, FeatureTable, Seed, System, Ty, library};
use crate::error::{Result, bail};
use crate::syntax::ast::{self, Name};
use foldhash::HashSet;
use indexmap::IndexMap;
use std::rc::Rc;

#[derive(Clone, Copy)]
pub struct Ancestry<'a> {
    parents: &'a [(&'a Class<'a>, ast::Parent<'a>)],
    /// The class's own type, then one derivation of each proper ancestor.
    pub ancestors: &'a [Ty<'a>],
    /// Those of them that it has only through `inherit {NONE}`.
    pub non_conforming: &'a [&'a Class<'a>],
    /// Why some ancestor is unknown.
    pub missing: Option<&'a str>,
    height: u32,
}

const MAX_HEIGHT: u32 = 100;

impl<'a> Ancestry<'a> {
    pub fn classes(self) -> impl Iterator<Item = &'a Class<'a>> {
        self.ancestors.iter().filter_map(|ty| ty.class())
    }

    /// May the class have inherited this feature, although it is not known here?
    pub fn may_lack(self, feature: &str) -> bool {
        self.missing.is_some() || self.classes().any(|class| class.may_lack(feature))
    }
}

#[derive(Clone, Copy)]
struct Inherited<'a> {
    parent: &'a Class<'a>,
    feature: &'a Feature<'a>,
    redefined: Option<Name<'a>>,
    selected: bool,
}

impl Inherited<'_> {
    /// A secret of the base library gives way to a user's feature of the same name.
    fn is_private_to_library(&self) -> bool {
        self.feature.decl.is_hidden && self.redefined.is_none()
    }
}

type ByName<'a> = IndexMap<&'a str, Vec<Inherited<'a>>, foldhash::fast::RandomState>;

impl<'a> System<'a> {
    pub fn ancestry(&mut self, class: &'a Class<'a>) -> Result<Ancestry<'a>> {
        match self.ancestries.get(class) {
            Some(Some(ancestry)) => return Ok(*ancestry),
            Some(None) => bail!(
                class.ast.name.pos,
                VHPR,
                "class {class} inherits from itself"
            ),
            None => self.ancestries.insert(class, None),
        };
        let ancestry = self.nested(class.ast.name.pos, |system| system.find_ancestry(class));
        match ancestry {
            Ok(ancestry) => self.ancestries.insert(class, Some(ancestry)),
            Err(_) => self.ancestries.remove(class),
        };
        ancestry
    }

    fn find_ancestry(&mut self, class: &'a Class<'a>) -> Result<Ancestry<'a>> {
        let scope = self.own_scope(class);
        let (mut parents, mut missing) = (Vec::new(), None);
        for parent in class.ast.parents {
            let ty = self.resolve(&parent.ty, scope)?;
            match ty.base {
                Base::Class(base) if base.basic.is_none() => {
                    missing = missing.or(self.obstacle_to_heir(class, base, parent)?);
                    parents.push((base, ty, *parent));
                }
                Base::Missing(reason) => missing = Some(reason),
                _ => bail!(parent.ty.pos, VHPR, "a class cannot inherit from {ty}"),
            }
        }
        if parents.is_empty() && !class.is("any") {
            let any = self.base_class("any");
            let ty = ast::Type {
                kind: ast::TypeKind::LikeCurrent,
                separate: false,
                detachable: false,
                pos: class.ast.name.pos,
            };
            parents.push((any, self.own_type(any), ast::Parent::plain(ty)));
        }
        let mut conforming = HashSet::from_iter([class]);
        let mut bases = HashSet::from_iter([scope.current.base]);
        let (mut ancestors, mut height) = (vec![scope.current], 0);
        for &(parent, ty, clause) in &parents {
            let ancestry = self.ancestry(parent)?;
            conforming.extend(ancestry.classes().filter(|it| {
                it.is("any") || clause.conforms && !ancestry.non_conforming.contains(it)
            }));
            missing = missing.or(ancestry.missing);
            height = height.max(ancestry.height + 1);
            for &ancestor in ancestry.ancestors {
                if bases.insert(ancestor.base) {
                    ancestors.push(self.substitute(ancestor, ty));
                }
            }
        }
        if height > MAX_HEIGHT {
            bail!(
                class.ast.name.pos,
                "class {class} has over {MAX_HEIGHT} generations of ancestors"
            );
        }
        let classes = ancestors.iter().filter_map(|ty| ty.class());
        let non_conforming = Vec::from_iter(classes.filter(|it| !conforming.contains(it)));
        Ok(Ancestry {
            non_conforming: self.arena.alloc_slice_copy(&non_conforming),
            parents: self
                .arena
                .alloc_slice_fill_iter(parents.iter().map(|parent| (parent.0, parent.2))),
            ancestors: self.arena.alloc_slice_copy(&ancestors),
            missing,
            height,
        })
    }

    /// The features of a model do not call each other as those of the real class do. So an heir
    /// that supplies or changes one of them would not behave as it really does.
    fn obstacle_to_heir(
        &mut self,
        heir: &'a Class<'a>,
        parent: &'a Class<'a>,
        clause: &ast::Parent<'a>,
    ) -> Result<Option<&'a str>> {
        if heir.is_embedded || !self.ancestry(parent)?.classes().any(Class::is_model) {
            return Ok(None);
        }
        let table = self.features(parent)?;
        let is_modelled = |name: &Name| {
            let renamed = clause
                .renames
                .iter()
                .find(|(_, new)| new.name.text == name.text);
            let name = renamed.map_or(name.text, |(old, _)| old.text);
            let is_creation = name.starts_with("make") || name == "default_create";
            let is_universal = matches!(name, "out" | "is_equal" | "copy");
            let feature = table.by_name.get(name);
            !is_creation && !is_universal && feature.is_none_or(|it| it.decl.class.is_model())
        };
        let is_deferred = parent.is_model() && parent.has_mark(ast::ClassMark::Deferred);
        if !is_deferred
            && !clause
                .redefines
                .iter()
                .chain(clause.undefines)
                .any(is_modelled)
        {
            return Ok(None);
        }
        let reason =
            format!("class {heir}, which changes how the base library's {parent} works inside");
        let reason = &*self.arena.alloc_str(&reason);
        if library::gives_way(parent.ast.name.text) {
            self.gaps.insert(reason);
        }
        Ok(Some(reason))
    }

    pub fn features(&mut self, class: &'a Class<'a>) -> Result<Rc<FeatureTable<'a>>> {
        if let Some(table) = self.tables.get(class) {
            return Ok(table.clone());
        }
        let mut inherited = ByName::default();
        for (parent, clause) in self.ancestry(class)?.parents {
            self.inherit(parent, clause, &mut inherited)?;
        }
        let mut features = self.redeclare(class, &mut inherited)?;
        for (name, mut parts) in inherited {
            let is_users = |part: &Inherited| !part.feature.decl.class.is_embedded;
            if parts.iter().any(is_users) {
                let is_opaque = self.ancestry(class)?.missing.is_some();
                self.hide_library_secrets(&mut parts, &mut features, is_opaque);
            }
            if let Some(redefined) = parts.iter().find_map(|part| part.redefined) {
                bail!(
                    redefined.pos,
                    VDRS,
                    "`{name}` is listed under `redefine`, but {class} does not redefine it"
                );
            }
            features.push((
                self.merge(class, &parts)?,
                parts.iter().any(|part| part.selected),
            ));
        }
        let table = Rc::new(self.tabulate(class, features)?);
        self.tables.insert(class, table.clone());
        Ok(table)
    }

    fn inherit(
        &mut self,
        parent: &'a Class<'a>,
        clause: &ast::Parent<'a>,
        inherited: &mut ByName<'a>,
    ) -> Result<()> {
        let table = self.features(parent)?;
        let ancestry = self.ancestry(parent)?;
        let is_new = |name: &&Name| {
            clause
                .renames
                .iter()
                .any(|(_, new)| new.name.text == name.text)
        };
        let adapted = [clause.undefines, clause.redefines, clause.selects]
            .into_iter()
            .flatten();
        for name in adapted
            .filter(|name| !is_new(name))
            .chain(clause.renames.iter().map(|(old, _)| old))
        {
            if !table.by_name.contains_key(name.text) && !ancestry.may_lack(name.text) {
                bail!(name.pos, VHRC, "{parent} has no feature `{}`", name.text);
            }
        }
        for &original in &table.all {
            let mut adapted = *original;
            let renaming = clause
                .renames
                .iter()
                .find(|(old, _)| old.text == original.name);
            if let Some((_, new)) = renaming {
                (adapted.name, adapted.aliases) = (new.name.text, new.aliases);
            }
            let name = adapted.name;
            let listed =
                |names: &[Name<'a>]| names.iter().copied().find(|listed| listed.text == name);
            let by_name = clause
                .exports
                .iter()
                .find(|export| export.features.and_then(listed).is_some());
            let export = by_name.or(clause
                .exports
                .iter()
                .find(|export| export.features.is_none()));
            if let Some(export) = export {
                adapted.clients = Some(export.clients);
            }
            if let Some(name) = listed(clause.undefines).filter(|_| !parent.is_embedded) {
                let decl = original.decl;
                if decl.name.frozen || decl.is_attribute() || decl.is_constant() {
                    bail!(
                        name.pos,
                        VDUS,
                        "{decl} is frozen or an attribute, so it cannot be undefined"
                    );
                }
            }
            let undefined = listed(clause.undefines).is_some();
            adapted.deferred |= undefined;
            let changed = renaming.is_some() || export.is_some() || undefined;
            inherited.entry(name).or_default().push(Inherited {
                parent,
                feature: if changed {
                    self.variant(adapted)
                } else {
                    original
                },
                redefined: listed(clause.redefines),
                selected: listed(clause.selects).is_some(),
            });
        }
        Ok(())
    }

    /// The features that the class declares, each with whether it is selected. What they
    /// replace is taken out of `inherited`.
    fn redeclare(
        &mut self,
        class: &'a Class<'a>,
        inherited: &mut ByName<'a>,
    ) -> Result<Vec<(&'a Feature<'a>, bool)>> {
        let mut features = Vec::new();
        let is_opaque = self.ancestry(class)?.missing.is_some();
        for clause in class.ast.feature_clauses {
            for (ast, name) in clause
                .features
                .iter()
                .flat_map(|ast| ast.names.iter().map(move |name| (ast, *name)))
            {
                let Name { text, pos } = name.name;
                let mut parts = inherited.swap_remove(text).unwrap_or_default();
                if !class.is_embedded {
                    self.hide_library_secrets(&mut parts, &mut features, is_opaque);
                }
                let is_listed = parts.iter().any(|part| part.redefined.is_some());
                for Inherited { feature, .. } in &parts {
                    let old = feature.decl;
                    let may_be_deferred = feature.deferred || is_opaque && old.class.is_model();
                    if !may_be_deferred && !is_listed {
                        bail!(
                            pos,
                            VMFN,
                            "`{text}` is inherited from {}: list it under `redefine`",
                            old.class
                        );
                    }
                    if old.name.frozen || old.is_constant() {
                        bail!(pos, VDRS, "{old} cannot be redefined");
                    }
                    if (old.ast.args.len(), old.ast.result.is_some())
                        != (ast.args.len(), ast.result.is_some())
                    {
                        bail!(
                            pos,
                            VDRD,
                            "the signature of `{text}` does not match that of {old}"
                        );
                    }
                }
                let precursors: Vec<_> = parts
                    .iter()
                    .map(|part| (part.parent, part.feature))
                    .collect();
                let feature = self.declare_feature(class, name, ast, &precursors, clause.clients);
                features.push((feature, parts.iter().any(|part| part.selected)));
            }
        }
        Ok(features)
    }

    /// In a class that `is_opaque`, whose real ancestors are not known, any feature of a model
    /// gives way.
    fn hide_library_secrets(
        &mut self,
        parts: &mut Vec<Inherited<'a>>,
        features: &mut Vec<(&'a Feature<'a>, bool)>,
        is_opaque: bool,
    ) {
        let gives_way = |part: &mut Inherited| {
            part.is_private_to_library()
                || is_opaque && part.feature.versions.iter().all(|it| it.class.is_model())
        };
        let mut hidden: Vec<_> = parts.extract_if(.., gives_way).collect();
        hidden.dedup_by_key(|part| part.feature.decl);
        for Inherited { feature, .. } in hidden {
            let name = self.arena.alloc_str(&format!("${}", feature.name));
            features.push((self.variant(Feature { name, ..*feature }), false));
        }
    }

    /// Shares or joins the features that are inherited under one name.
    fn merge(&mut self, class: &'a Class<'a>, parts: &[Inherited<'a>]) -> Result<&'a Feature<'a>> {
        let first = parts[0].feature;
        if parts.iter().all(|part| part.feature == first) {
            return Ok(first);
        }
        let parts: Vec<&Feature> = parts.iter().map(|part| part.feature).collect();
        // The library redefines some of ANY's features where EiffelBase does not, and the reverse.
        let yields = |old: &Feature| {
            let is_library_heir = |new: &&Feature| {
                !new.deferred
                    && new.decl != old.decl
                    && new.decl.class.is_embedded
                    && new.versions.contains(&old.decl)
            };
            parts.iter().any(is_library_heir)
        };
        let mut effective = parts.iter().filter(|part| !part.deferred && !yields(part));
        let main = effective.next().unwrap_or(&first);
        let arity = |feature: &Feature| {
            (
                feature.decl.ast.args.len(),
                feature.decl.ast.result.is_some(),
            )
        };
        let is_opaque = self.ancestry(class)?.missing.is_some();
        let clash = effective.find(|other| other.decl != main.decl && !is_opaque);
        if let Some(other) = clash.or(parts.iter().find(|other| arity(other) != arity(main))) {
            let name = first.name;
            let one = main.decl;
            let other = other.decl;
            bail!(
                class.ast.name.pos,
                VMFN,
                "{class} inherits both {one} and {other} as `{name}`: rename or undefine one"
            );
        }
        Ok(self.joined(**main, &parts))
    }

    fn tabulate(
        &mut self,
        class: &'a Class<'a>,
        mut features: Vec<(&'a Feature<'a>, bool)>,
    ) -> Result<FeatureTable<'a>> {
        let mut table = FeatureTable::default();
        features.sort_by_key(|&(feature, selected)| (!selected, feature.decl.id));
        let selected: Vec<_> = features
            .iter()
            .filter(|(_, selected)| *selected)
            .map(|(feature, _)| feature.name)
            .collect();
        for (mut feature, _) in features {
            if let Some(rival) = feature
                .seeds
                .iter()
                .find_map(|seed| table.by_seed.get(seed))
            {
                if !selected.contains(&rival.name) && self.ancestry(class)?.missing.is_none() {
                    let (one, other) = (rival.name, feature.name);
                    bail!(
                        class.ast.name.pos,
                        VMRC,
                        "`{one}` and `{other}` of {class} are versions of one feature: `select` one"
                    );
                }
                // A replica that is not selected is a new feature to dynamic binding.
                let seed = Seed(self.fresh_id());
                let kept = feature
                    .seeds
                    .iter()
                    .copied()
                    .filter(|seed| !table.by_seed.contains_key(seed));
                let seeds = self
                    .arena
                    .alloc_slice_copy(&kept.chain([seed]).collect::<Vec<_>>());
                feature = self.variant(Feature {
                    seed,
                    seeds,
                    ..*feature
                });
            }
            table
                .by_seed
                .extend(feature.seeds.iter().map(|&seed| (seed, feature)));
            if table.by_name.insert(feature.name, feature).is_some()
                && !feature.name.starts_with('$')
            {
                bail!(
                    feature.decl.name.name.pos,
                    VMFN,
                    "{class} declares `{}` twice",
                    feature.name
                );
            }
            table.all.push(feature);
        }
        Ok(table)
    }
}
