//! Choosing the root class and its creation procedure.

use crate::check::Checker;
use crate::error::{Error, Pos, Result};
use crate::model::{Base, Class, Feature, Origin, System, Ty, USERS};
use crate::syntax::{self, ast, ast::ClassMark};

/// What the program does.
pub enum Root<'a> {
    Creation(Ty<'a>, &'a Feature<'a>),
    /// It runs these tests of AutoTest's in turn, each on a new object.
    Tests(Ty<'a>, Vec<&'a Feature<'a>>),
}

/// `named` is `TYPE.procedure` or `TYPE`, with its place if a file gives it.
pub fn find_root<'a>(
    checker: &mut Checker<'a>,
    named: Option<(&str, Option<Pos>)>,
) -> Result<Root<'a>> {
    let Some((name, pos)) = named else {
        return infer_root(checker);
    };
    let fault = |rule, message: String| Error {
        pos,
        ..Error::unlocated(message).breaking(rule)
    };
    let lower_case = checker.system.arena.alloc_str(&name.to_lowercase());
    let (type_name, procedure) = lower_case
        .split_once('.')
        .map_or((&*lower_case, None), |(class, rest)| (class, Some(rest)));
    let (ty, class) = root_type(checker, type_name).map_err(|error| Error { pos, ..error })?;
    let system = &mut checker.system;
    if let Some(tests) = tests(system, class, procedure)? {
        return Ok(Root::Tests(ty, tests));
    }
    let mut candidates = starters(system, class)?;
    if class.ast.creators.is_none() {
        let seed = system.base_feature("any", "default_create")?.seed;
        candidates.extend(system.version(ty, seed)?);
    }
    let creator = |name: &str| class.ast.creators?.iter().find(|it| it.name.text == name);
    if let Some(name) = procedure.filter(|name| creator(name).is_some())
        && let Some(feature) = system.feature_named(ty, name)?
        && let [formal] = system.signature(feature, ty)?.args[..]
    {
        let string = system.base_type("string_8", &[]);
        let command_line = system.base_type("array", &[string]);
        if system.conforms(command_line, formal)? {
            candidates.push(feature);
        }
    }
    candidates.retain(|candidate| procedure.is_none_or(|name| name == candidate.name));
    let only = match (&candidates[..], procedure) {
        ([only], _) => *only,
        (_, Some(name)) => {
            return Err(fault(
                "VSRP",
                format!("{class} has no creation procedure `{name}` without arguments"),
            ));
        }
        _ => {
            return Err(fault(
                "VSRP",
                format!(
                    "name a creation procedure of {class} without arguments, as in `--root {class}.make`"
                ),
            ));
        }
    };
    let clients = creator(only.name).and_then(|creator| creator.clients);
    if pos.is_some() && clients.is_some_and(|all| all.iter().all(|client| client.text != "any")) {
        return Err(fault(
            "VSRP",
            format!(
                "the root procedure `{}` is not available for creation to all",
                only.name
            ),
        ));
    }
    if pos.is_some() && has_precondition(only) {
        return Err(fault(
            "VSRP",
            format!("the root procedure `{}` has a precondition", only.name),
        ));
    }
    Ok(Root::Creation(ty, only))
}

fn root_type<'a>(checker: &mut Checker<'a>, name: &'a str) -> Result<(Ty<'a>, &'a Class<'a>)> {
    let system = &mut checker.system;
    let fault = |message: String| Err(Error::unlocated(message).breaking("VSRT"));
    let class_name = name.split('[').next().unwrap_or_default().trim();
    let Some(class) = system
        .find_class(class_name, USERS)
        .filter(|it| it.origin != Origin::Base)
    else {
        return fault(format!(
            "the root class {} is not in the system",
            class_name.to_uppercase()
        ));
    };
    if class.has_mark(ClassMark::Deferred) {
        return fault(format!("{class} is deferred, so it cannot be the root"));
    }
    if class_name == name && !class.ast.formals.is_empty() {
        return fault(format!(
            "{class} is generic: name the root with its parameters, as in `{class} [ANY]`"
        ));
    }
    if class_name == name {
        return Ok((system.own_type(class), class));
    }
    let (text, file) = system.add_file("<root>".into(), format!("{{{name}}}").into(), Origin::Base);
    let ast::NodeKind::TypeObject(written) =
        syntax::parse_expression(system.arena, text, file)?.kind
    else {
        return fault(format!("`{name}` is not a type"));
    };
    let mut pending = vec![written];
    while let Some(part) = pending.pop() {
        let ast::TypeKind::Named { name, generics, .. } = part.kind else {
            return fault("the root type cannot have an anchor".into());
        };
        if name != "none" && system.find_class(name, USERS).is_none() {
            return fault(format!(
                "class {} of the root type is not in the system",
                name.to_uppercase()
            ));
        }
        pending.extend(generics);
    }
    let ty = system.resolve(written, system.own_scope(class))?;
    if let Base::Missing(reason) = ty.base {
        return fault(format!("the root is {reason}"));
    }
    checker.check_constraints(ty, written, class)?;
    Ok((ty, class))
}

fn has_precondition(procedure: &Feature) -> bool {
    procedure
        .versions
        .iter()
        .all(|version| match version.ast.value {
            ast::FeatureValue::Routine(text) if text.precondition.is_empty() => {
                !version.precursors.is_empty()
            }
            ast::FeatureValue::Routine(text) => {
                let mut conditions = text.precondition.iter().map(|clause| clause.condition.kind);
                !conditions.all(|kind| matches!(kind, ast::NodeKind::Boolean(true)))
            }
            _ => false,
        })
}

/// The tests of a test set, or the one that is named. None if there are none.
fn tests<'a>(
    system: &mut System<'a>,
    class: &'a Class<'a>,
    only: Option<&str>,
) -> Result<Option<Vec<&'a Feature<'a>>>> {
    let is_creator = |name| {
        class
            .ast
            .creators
            .unwrap_or_default()
            .iter()
            .any(|it| it.name.text == name)
    };
    if !system
        .ancestry(class)?
        .classes()
        .any(|it| it.is("eqa_test_set"))
        || only.is_some_and(is_creator)
    {
        return Ok(None);
    }
    let is_test = |feature: &&Feature| {
        let decl = feature.decl;
        (decl.class == class || only.is_some())
            && feature.versions[0].class.origin != Origin::Base
            && only.is_none_or(|name| name == feature.name)
            && feature
                .clients
                .is_none_or(|all| all.iter().any(|client| client.text == "any"))
            && decl.ast.args.is_empty()
            && decl.ast.result.is_none()
    };
    let tests = Vec::from_iter(system.features(class)?.all.iter().copied().filter(is_test));
    Ok(Some(tests).filter(|tests| !tests.is_empty()))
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
        .filter_map(|creator| table.by_name.get(creator.name.text).copied());
    let mut starters: Vec<_> = listed
        .filter(|feature| feature.decl.ast.args.is_empty())
        .collect();
    starters.dedup();
    Ok(starters)
}

fn infer_root<'a>(checker: &mut Checker<'a>) -> Result<Root<'a>> {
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
        [(class, procedure)] => return Ok(Root::Creation(system.own_type(class), procedure)),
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
