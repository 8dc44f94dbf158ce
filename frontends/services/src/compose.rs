//! Joins what services require to what others provide.

use crate::syntax::{Form, Procedure, Service, Word, walk};
use cranelift_entity::EntityRef;
use foldhash::{HashMap, HashSet};
use scoopc_ir::{Diagnostic, ProcId};

/// More would bury the first.
const MAX_ERRORS: usize = 20;

#[derive(Clone, Copy)]
pub struct Provided<'t> {
    /// Procedures are numbered in the order of the text.
    pub id: ProcId,
    pub is_async: bool,
    name: Word<'t>,
}

/// Every procedure by its name. It has `main`.
pub type Directory<'t> = HashMap<&'t str, Provided<'t>>;

pub fn compose<'t>(services: &[Service<'t>]) -> Result<Directory<'t>, Vec<Diagnostic>> {
    let mut errors = Vec::new();
    let procedures = || services.iter().flat_map(|service| &service.procedures);
    let names = services.iter().map(|service| service.name);
    report_repeats(names, "service", "defined", &mut errors);
    let names = procedures().map(|procedure| procedure.name);
    report_repeats(names, "procedure", "provided", &mut errors);
    let entry = |(index, &Procedure { name, is_async, .. })| {
        let id = ProcId::new(index);
        (name.text, Provided { id, is_async, name })
    };
    let directory: Directory = procedures().enumerate().map(entry).collect();
    for service in services {
        check_service(service, &directory, &mut errors);
    }
    if !directory.contains_key("main") {
        let message = "no service provides `main`, where the system starts";
        errors.push(match services.first() {
            Some(service) => service.name.error(message),
            None => Diagnostic::error().with_message(message),
        });
    }
    errors.truncate(MAX_ERRORS);
    if errors.is_empty() {
        Ok(directory)
    } else {
        Err(errors)
    }
}

fn report_repeats<'t>(
    names: impl Iterator<Item = Word<'t>>,
    noun: &str,
    verb: &str,
    errors: &mut Vec<Diagnostic>,
) {
    let mut seen = HashMap::default();
    for name in names {
        if let Some(earlier) = seen.insert(name.text, name) {
            let error = name.error(format!("the {noun} `{}` is {verb} twice", name.text));
            errors.push(error.with_label(earlier.remark("here too")));
        }
    }
}

fn check_service(service: &Service, directory: &Directory, errors: &mut Vec<Diagnostic>) {
    let unresolved = |name: Word| name.error(format!("no service provides `{}`", name.text));
    let missing = service
        .requires
        .iter()
        .filter(|name| !directory.contains_key(name.text));
    errors.extend(missing.map(|&name| unresolved(name)));
    let own = service.procedures.iter().map(|procedure| &procedure.name);
    let visible: HashSet<&str> = own.chain(&service.requires).map(|n| n.text).collect();
    for procedure in &service.procedures {
        let mut labels = Vec::new();
        walk(&procedure.body, &mut |statement| {
            labels.extend(statement.label);
            let (Form::Call(name) | Form::Sync(name)) = statement.form else {
                return;
            };
            let is_sync = matches!(statement.form, Form::Sync(_));
            errors.extend(
                match (visible.contains(name.text), directory.get(name.text)) {
                    (false, None) => Some(unresolved(name)),
                    (false, Some(_)) => Some(name.error(format!(
                        "the service `{}` uses `{}`, and does not list it under `requires`",
                        service.name.text, name.text
                    ))),
                    (true, Some(callee)) if is_sync && !callee.is_async => Some(
                        name.error(format!("`sync` on `{}`, which is synchronous", name.text))
                            .with_label(callee.name.remark("declared without `async`")),
                    ),
                    (true, _) => None,
                },
            );
        });
        report_repeats(labels.into_iter(), "label", "used", errors);
    }
}
