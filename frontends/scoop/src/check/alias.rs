//! The validity of aliases.

use super::Checker;
use crate::error::{Pos, Result, bail};
use crate::model::{Class, Feature};
use crate::syntax::{ast, is_free_operator};

fn is_operator(alias: &str) -> bool {
    !matches!(alias, "[]" | "()")
}

/// The aliases in a name must suit the feature that gets it.
pub fn check_aliases(name: &ast::FeatureName, feature: &ast::Feature) -> Result<()> {
    let (pos, arity, is_query) = (name.name.pos, feature.args.len(), feature.result.is_some());
    for (index, &alias) in name.aliases.iter().enumerate() {
        let (suits, wanted) = match alias {
            "()" => (arity > 0, "a feature with arguments"),
            "[]" => (is_query && arity > 0, "a query with arguments"),
            "not" => (is_query && arity == 0, "a query without arguments"),
            _ if matches!(alias, "+" | "-") || is_free_operator(alias) => {
                (is_query && arity < 2, "a query with at most one argument")
            }
            _ => (is_query && arity == 1, "a query with one argument"),
        };
        if !suits {
            bail!(pos, VFAV, "the alias `{alias}` is for {wanted}");
        }
        if name.aliases[..index].contains(&alias) {
            bail!(pos, VFAV, "the alias `{alias}` is listed twice");
        }
        if name.converting.contains(&alias) && !(is_operator(alias) && arity == 1) {
            bail!(
                pos,
                VFAV,
                "only a binary operator can have the mark `convert`"
            );
        }
    }
    Ok(())
}

/// No two features may have one alias. `renames` are applied first.
pub fn refuse_shared_aliases(
    features: &[&Feature],
    renames: &[ast::Rename],
    pos: Pos,
) -> Result<()> {
    let mut seen: Vec<(&str, usize, &Feature)> = Vec::new();
    for &feature in features {
        let renamed = renames.iter().find(|(old, _)| old.text == feature.name);
        for &alias in renamed.map_or(feature.aliases, |(_, new)| new.aliases) {
            let arity = if is_operator(alias) {
                feature.decl.ast.args.len()
            } else {
                0
            };
            if let Some((.., other)) = seen.iter().find(|it| (it.0, it.1) == (alias, arity))
                && !(other.decl.class.is_embedded && feature.decl.class.is_embedded)
            {
                let (one, other) = (other.name, feature.name);
                bail!(
                    pos,
                    VFAV,
                    "`{one}` and `{other}` both have the alias `{alias}`"
                );
            }
            seen.push((alias, arity, feature));
        }
    }
    Ok(())
}

impl<'a> Checker<'a> {
    pub(super) fn check_all_aliases(&mut self, class: &'a Class<'a>) -> Result<()> {
        for feature in class.ast.feature_clauses.iter().flat_map(|it| it.features) {
            feature
                .names
                .iter()
                .try_for_each(|name| check_aliases(name, feature))?;
        }
        for parent in class.ast.parents {
            let ty = self
                .system
                .resolve(&parent.ty, self.system.own_scope(class))?;
            for (old, new) in parent.renames {
                if let Some(feature) = self.system.feature_named(ty, old.text)? {
                    check_aliases(new, feature.decl.ast)?;
                }
            }
        }
        refuse_shared_aliases(&self.system.features(class)?.all, &[], class.ast.name.pos)
    }
}
