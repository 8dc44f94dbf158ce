//! Choosing the root class and its creation procedure.

use crate::check::Checker;
use crate::error::{Error, Pos, Result};
use crate::model::{Class, Feature, Origin, System, Ty};
use crate::syntax::ast::ClassMark;

/// `named` is `CLASS.procedure` or `CLASS`, with its place if a file gives it.
pub fn find_root<'a>(
    checker: &mut Checker<'a>,
    named: Option<(&str, Option<Pos>)>,
) -> Result<(Ty<'a>, &'a Feature<'a>)> {
    let Some((name, pos)) = named else {
        return infer_root(checker);
    };
    let system = &mut checker.system;
    let fault = |message: String| Error { pos, message };
    let lower_case = system.arena.alloc_str(&name.to_lowercase());
    let (class_name, procedure) = lower_case
        .split_once('.')
        .map_or((&*lower_case, None), |(class, rest)| (class, Some(rest)));
    let Some(class) = system
        .find_class(class_name, Origin::User)
        .filter(|class| class.origin != Origin::Base)
    else {
        return Err(fault(format!(
            "the root class {} is not in the system",
            class_name.to_uppercase()
        )));
    };
    if !can_be_root(class) {
        return Err(fault(format!(
            "{class} is deferred or generic, so it cannot be the root"
        )));
    }
    let mut candidates = starters(system, class)?;
    if class.ast.creators.is_none() {
        let seed = system.base_feature("any", "default_create")?.seed;
        candidates.extend(system.version(system.own_type(class), seed)?);
    }
    if let Some(feature) =
        procedure.and_then(|name| system.features(class).ok()?.by_name.get(name).copied())
        && class
            .ast
            .creators
            .unwrap_or_default()
            .iter()
            .any(|creator| creator.text == feature.name)
        && let [formal] = system.signature(feature, system.own_type(class))?.args[..]
    {
        let string = system.base_type("string_8", &[]);
        let command_line = system.base_type("array", &[string]);
        if system.conforms(command_line, formal)? {
            candidates.push(feature);
        }
    }
    candidates.retain(|candidate| procedure.is_none_or(|name| name == candidate.name));
    match (&candidates[..], procedure) {
        ([only], _) => Ok((system.own_type(class), only)),
        (_, Some(name)) => Err(fault(format!(
            "{class} has no creation procedure `{name}` without arguments"
        ))),
        _ => Err(fault(format!(
            "name a creation procedure of {class} without arguments, as in `--root {class}.make`"
        ))),
    }
}

fn can_be_root(class: &Class) -> bool {
    class.ast.formals.is_empty() && !class.has_mark(ClassMark::Deferred)
}

/// The listed creation procedures that take no arguments.
fn starters<'a>(system: &mut System<'a>, class: &'a Class<'a>) -> Result<Vec<&'a Feature<'a>>> {
    let table = system.features(class)?;
    let listed = class
        .ast
        .creators
        .unwrap_or_default()
        .iter()
        .filter_map(|name| table.by_name.get(name.text).copied());
    let mut starters: Vec<_> = listed
        .filter(|feature| feature.decl.ast.args.is_empty())
        .collect();
    starters.dedup();
    Ok(starters)
}

fn infer_root<'a>(checker: &mut Checker<'a>) -> Result<(Ty<'a>, &'a Feature<'a>)> {
    let system = &mut checker.system;
    let mut candidates = Vec::new();
    for class in system.user_classes.clone() {
        if can_be_root(class)
            && !class.has_mark(ClassMark::Expanded)
            && !checker.created.contains(class)
        {
            candidates.extend(
                starters(system, class)?
                    .into_iter()
                    .map(|procedure| (class, procedure)),
            );
        }
    }
    let problem = match candidates[..] {
        [(class, procedure)] => return Ok((system.own_type(class), procedure)),
        [] => "no class can be the root, which lists a creation procedure without arguments and is created by no other class".into(),
        _ => {
            let names: Vec<String> = candidates.iter().take(8).map(|(class, procedure)| format!("{class}.{}", procedure.name)).collect();
            format!("the root could be any of {}", names.join(", "))
        }
    };
    Err(Error::unlocated(format!(
        "{problem}; name it with `--root CLASS.procedure`"
    )))
}
