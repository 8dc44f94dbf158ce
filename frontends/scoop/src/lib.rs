//! The front end for Eiffel with SCOOP.
//!
//! `project` finds the classes, `syntax` parses them, `model` gives them types and features,
//! `check` turns their code into checked trees, and `lower` compiles what the root can reach.

mod check;
mod error;
mod lower;
mod model;
mod project;
mod syntax;

use check::Checker;
use model::{Origin, SourceFile, System, USERS};
use scoopc_ir::{Diagnostic, ProbeRequest, Program, Sources};
use std::io;
use std::path::{Path, PathBuf};

/// Later errors are mostly echoes of the first ones.
const MAX_DIAGNOSTICS: usize = 20;

/// All that the front end sees of the machine.
pub trait Files {
    /// The decoded text of a file.
    fn read(&self, path: &Path) -> io::Result<String>;
    /// The paths of a folder's entries, each starting with `folder`.
    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>>;
    fn is_folder(&self, path: &Path) -> bool;
    /// An environment variable.
    fn variable(&self, name: &str) -> Option<String>;
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `CLASS.procedure`, or `CLASS` if it has one creation procedure without arguments.
    pub root: Option<String>,
    /// The target of the `.ecf`.
    pub target_name: Option<String>,
    /// New values for constant attributes, named as `name` or `CLASS.name`.
    pub defines: Vec<(String, String)>,
    /// What the program finds in `ARGUMENTS`.
    pub arguments: Vec<String>,
    /// The external routines that return anything and touch nothing: `name`, `CLASS.name` or `all`.
    pub stubs: Vec<String>,
    /// The folder or the `.ecf` of the real EiffelBase, to use in place of the embedded library.
    pub eiffel_base: Option<PathBuf>,
    /// Answered by [`Program::probes`], in the same order.
    pub probes: Vec<ProbeRequest>,
}

/// What costs states, and so is compiled in only once the program has turned out to need it.
#[derive(Clone, Copy, PartialEq)]
struct Plan {
    uses_eiffel_base: bool,
    /// Can a rescue clause ask for its exception?
    tracks_exceptions: bool,
}

struct Attempt {
    plan: Plan,
    needs: Plan,
    program: Option<Program>,
    files: Vec<SourceFile>,
    errors: Vec<error::Error>,
}

fn attempt(inputs: &[PathBuf], files: &dyn Files, options: &Options, plan: Plan) -> Attempt {
    let arena = bumpalo::Bump::new();
    let mut checker = Checker::new(System::new(&arena, files));
    checker.system.uses_eiffel_base = plan.uses_eiffel_base;
    let (system, program, mut needs) = match analyze(&mut checker, inputs, files, options) {
        Some(root) => lower::lower(checker, root, options, plan),
        None => (checker.system, None, plan),
    };
    // Code that the embedded library makes invalid may be valid with the real one.
    needs.uses_eiffel_base |= !system.errors.is_empty();
    needs.uses_eiffel_base &= plan.uses_eiffel_base || system.has_eiffel_base();
    Attempt {
        plan,
        needs,
        program,
        files: system.files,
        errors: system.errors,
    }
}

/// Compiles folders, class files or an `.ecf`. The texts that were read are added to `sources`.
pub fn compile(
    inputs: &[PathBuf],
    files: &dyn Files,
    options: &Options,
    sources: &mut Sources,
) -> Result<Program, Vec<Diagnostic>> {
    let plan = Plan {
        uses_eiffel_base: options.eiffel_base.is_some(),
        tracks_exceptions: false,
    };
    let mut best = attempt(inputs, files, options, plan);
    while best.needs != best.plan {
        let next = attempt(inputs, files, options, best.needs);
        if next.errors.is_empty()
            || !best.errors.is_empty()
            || best.needs.uses_eiffel_base == best.plan.uses_eiffel_base
        {
            best = next;
        } else {
            // The embedded library serves as far as it goes.
            best.needs.uses_eiffel_base = false;
            best = Attempt {
                needs: best.needs,
                ..attempt(inputs, files, options, best.needs)
            };
        }
    }
    let (mut errors, program, mut first_file) = (best.errors, best.program, None);
    for file in best.files {
        first_file.get_or_insert(sources.add(file.name, file.text));
    }
    errors.sort();
    errors.dedup();
    let errors = errors.into_iter().take(MAX_DIAGNOSTICS);
    let diagnostics: Vec<_> = errors
        .map(|error| error.into_diagnostic(sources, first_file.unwrap_or(0)))
        .collect();
    program
        .filter(|_| diagnostics.is_empty())
        .ok_or(diagnostics)
}

/// Reads and checks the user's classes, and finds the root. Each stage needs the last to be clean.
fn analyze<'a>(
    checker: &mut Checker<'a>,
    inputs: &[PathBuf],
    files: &dyn Files,
    options: &Options,
) -> Option<project::Root<'a>> {
    let system = &mut checker.system;
    let project = project::discover(inputs, files, options, system);
    let project = system.report(project)?;
    checker.orders_reals = project.orders_reals;
    for file in &project.class_files {
        let outcome = system.read_classes(file, USERS, Origin::User);
        system.report(outcome);
    }
    if !system.errors.is_empty() {
        return None;
    }

    let outcome = project::apply_defines(checker, &options.defines);
    checker.system.report(outcome)?;
    for class in checker.system.user_classes.clone() {
        let outcome = checker.check_class(class);
        checker.system.report(outcome);
    }
    if !checker.system.errors.is_empty() {
        return None;
    }

    let from_project = project
        .root
        .as_ref()
        .map(|(name, pos)| (name.as_str(), Some(*pos)));
    let root = project::find_root(
        checker,
        options
            .root
            .as_deref()
            .map(|name| (name, None))
            .or(from_project),
    );
    checker.system.report(root)
}
