//! Overriding constants from the command line.

use crate::check::Checker;
use crate::error::{Error, Result, bail};
use crate::model::{Decl, Origin};
use crate::syntax::{
    self,
    ast::{FeatureValue, Node, NodeKind},
};

/// The value that leaves a constant open.
const OPEN: &str = "any";

/// A name without a class overrides the constants of that name in all the user's classes.
pub fn apply_defines(checker: &mut Checker, defines: &[(String, String)]) -> Result<()> {
    for (name, value) in defines {
        let lower_case = name.to_lowercase();
        let (owner, constant) = lower_case
            .split_once('.')
            .map_or((None, &*lower_case), |(class, rest)| (Some(class), rest));
        let mut found: Vec<(&Decl, &Node)> = Vec::new();
        for class in checker.system.user_classes.clone() {
            if owner.is_none_or(|owner| owner == class.ast.name.text)
                && let Some(feature) = checker.system.features(class)?.by_name.get(constant)
                && let FeatureValue::Constant(original) = feature.decl.ast.value
                && feature.decl.class.origin != Origin::Base
            {
                found.push((feature.decl, original));
            }
        }
        if found.is_empty() {
            return Err(Error::unlocated(format!(
                "-D {name}: the system has no constant attribute of this name"
            )));
        }
        let system = &mut checker.system;
        let (text, file) =
            system.add_file(format!("<-D {name}>"), value.clone().into(), Origin::User);
        for (decl, original) in found {
            use NodeKind::{Boolean, Character, Integer, Real, String};
            if value == OPEN && !matches!(original.kind, String(_)) {
                if !matches!(original.kind, Boolean(_) | Integer(_)) {
                    bail!(original.pos, "only an integer or a Boolean can be `{OPEN}`");
                }
                checker.open_constants.insert(decl);
                continue;
            }
            checker.open_constants.remove(decl);
            let replacement = match original.kind {
                NodeKind::String(_) if !text.starts_with('"') => system.arena.alloc(Node {
                    kind: NodeKind::String(text),
                    ..*original
                }),
                _ => syntax::parse_expression(system.arena, text, file)?,
            };
            if !matches!(
                replacement.kind,
                Boolean(_) | Character(_) | Integer(_) | Real(_) | String(_)
            ) {
                bail!(
                    replacement.pos,
                    "the value of `{name}` must be a manifest constant"
                );
            }
            checker.overrides.insert(decl, replacement);
        }
    }
    Ok(())
}
