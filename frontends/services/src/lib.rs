//! The `.svc` language: services that call, fork and synchronise with each other's procedures.
//! `docs/services.md` gives the syntax.

mod compose;
mod lexer;
mod lower;
mod parser;
mod syntax;

use scoopc_ir::{Diagnostic, File, Loc, ProcId, Program, Sources};

/// A composed system.
pub struct System {
    pub program: Program,
    pub labels: Vec<(ProcId, Loc, String)>,
}

/// Compiles files, given as names and texts, and leaves them in `sources`.
pub fn compile(
    files: &[(String, String)],
    sources: &mut Sources,
) -> Result<System, Vec<Diagnostic>> {
    let mut program = Program::default();
    let (mut services, mut errors) = (Vec::new(), Vec::new());
    for (name, text) in files {
        let source = sources.add(name.clone(), text.clone().into());
        let file = program.files.push(File {
            name: name.clone(),
            library: false,
        });
        match parser::parse(text, source, file) {
            Ok(parsed) => services.extend(parsed),
            Err(error) => errors.push(*error),
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    let directory = compose::compose(&services)?;
    Ok(lower::lower(&services, &directory, program))
}
