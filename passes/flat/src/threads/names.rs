//! Names that outlive copy propagation, so that predicates can use the variables of the source.

use scoopc_ir::{Action, Callee, Expr, ProcId, Program, Var};

/// Between the names of a variable. The first is its own.
pub const SEPARATOR: char = '=';
const MAX_NAMES: usize = 6;

/// The program, in which each variable also has the names of those that it is copied to.
pub fn with_aliases(program: &Program) -> Program {
    let mut copies: Vec<[(ProcId, Var); 2]> = Vec::new();
    for (id, proc) in program.procs.iter() {
        for (_, edge) in proc.edges() {
            match edge.action {
                Action::Assign(to, Expr::Var(from)) => copies.push([(id, from), (id, to)]),
                Action::Call {
                    result: Some(to),
                    callee: Callee::Direct(callee),
                    ..
                } => {
                    copies.extend(
                        program.procs[callee]
                            .result
                            .map(|from| [(callee, from), (id, to)]),
                    );
                }
                _ => {}
            }
        }
    }
    let (mut program, mut has_grown) = (program.clone(), true);
    while std::mem::take(&mut has_grown) {
        for &[from, to] in &copies {
            let more = program.procs[to.0].vars[to.1].name.clone();
            let own = &mut program.procs[from.0].vars[from.1].name;
            for name in more.iter().flat_map(|names| names.split(SEPARATOR)) {
                let known = Vec::from_iter(own.iter().flat_map(|names| names.split(SEPARATOR)));
                if !known.contains(&name) && known.len() < MAX_NAMES {
                    *own = Some([&known[..], &[name]].concat().join(&SEPARATOR.to_string()));
                    has_grown = true;
                }
            }
        }
    }
    program
}
