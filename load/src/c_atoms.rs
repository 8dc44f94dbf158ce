//! The atoms of a formula about C. An expression becomes a function at the end of the first file, so
//! it means what it would there, macros included.

use crate::failure::Failure;
use scoopc_c::Labels;
use scoopc_engine::{ObservedProgram, ThreadAtom};
use scoopc_ir::{CodeRange, ProbeRequest, Program, Sources};
use scoopc_temporal::{Atom, Property};

fn function_of(index: usize) -> String {
    format!("__scoopc_atom_{index}")
}

/// The names of the property's functions, and their text. Diagnostics find each expression in
/// `sources`.
pub fn functions(property: &Property, sources: &mut Sources) -> (Vec<String>, String) {
    let (mut names, mut text) = (Vec::new(), String::new());
    for (index, atom) in property.atoms().iter().enumerate() {
        if let Atom::Expression(expression) = atom {
            let (name, file) = (
                function_of(index),
                format!("atom {} of {}", index + 1, property.kind()),
            );
            text += &format!(
                "\n\n# 1 \"{file}\"\n_Bool {name}(void) {{ return (\n# 1 \"{file}\"\n{expression}\n# 1 \"{file}\"\n); }}\n"
            );
            sources.add(file, expression.clone().into());
            names.push(name);
        }
    }
    (names, text)
}

/// `program` has the property's [`functions`].
pub fn observe(
    property: &Property,
    program: Program,
    labels: &Labels,
) -> Result<ObservedProgram, Failure> {
    let functions = |name: &str| {
        let named = program
            .procs
            .iter()
            .filter(|(_, proc)| proc.name == name && proc.routine.is_some());
        Vec::from_iter(named)
    };
    let meaning = |(index, atom): (usize, &Atom)| {
        let ranges: Vec<CodeRange> = match atom {
            Atom::Deadlock | Atom::Terminated => return Ok(ThreadAtom::Ending),
            Atom::Expression(_) if let [(proc, _)] = functions(&function_of(index))[..] => {
                return Ok(ThreadAtom::Expression(proc));
            }
            Atom::Count {
                probe: ProbeRequest::Inside(name),
                ..
            } => {
                let whole = |(proc, code): (_, &scoopc_ir::Proc)| CodeRange {
                    proc,
                    locations: 0..code.locations.len() as u32,
                };
                functions(name).into_iter().map(whole).collect()
            }
            Atom::Count {
                probe: ProbeRequest::At(name),
                ..
            } => {
                let is_meant = |(label, range): &&(String, CodeRange)| {
                    label == name || *name == format!("{}.{label}", program.procs[range.proc].name)
                };
                labels
                    .iter()
                    .filter(is_meant)
                    .map(|it| it.1.clone())
                    .collect()
            }
            _ => return Err(Failure::refused(format!("`{atom}` is no atom of C"))),
        };
        if ranges.is_empty() {
            return Err(Failure::refused(format!(
                "`{atom}` names nothing in the code that `main` uses"
            )));
        }
        Ok(ThreadAtom::Within(ranges))
    };
    let atoms = property
        .atoms()
        .iter()
        .enumerate()
        .map(meaning)
        .collect::<Result<_, _>>()?;
    Ok(ObservedProgram {
        property: property.text.clone(),
        program,
        atoms,
    })
}
