//! The modules that are written in LMNtal. Those that are not are the rewriter's.

use crate::Parsed;
use scoopc_ir::Sources;
use scoopc_ir::graph::{Item, Process, Program, module_of, walk};
use std::fmt::Write;

const MODULES: [(&str, &str); 7] = [
    ("boolean", include_str!("../library/boolean.lmn")),
    ("ctl", include_str!("../library/ctl.lmn")),
    ("interpreter", include_str!("../library/interpreter.lmn")),
    ("list", include_str!("../library/list.lmn")),
    ("ltl", include_str!("../library/ltl.lmn")),
    ("model", include_str!("../library/model.lmn")),
    ("timed", include_str!("../library/timed.lmn")),
];

/// The modules that a process may ask for.
fn wanted_modules(process: &Process) -> Vec<String> {
    let (mut names, mut uses_by_name) = (Vec::new(), false);
    walk(process, &mut |item| {
        if let Item::Atom(atom) = item {
            let follows_use = std::mem::replace(&mut uses_by_name, atom.symbol() == "use");
            let name = module_of(atom).or(follows_use.then(|| atom.symbol()));
            names.extend(name.map(str::to_owned));
        }
    });
    names
}

/// Adds the modules that the program asks for, and those that they ask for.
pub fn link(program: &mut Program, sources: &mut Sources) -> Parsed<()> {
    let mut wanted = wanted_modules(&program.start.body);
    let mut unused = MODULES.to_vec();
    while let Some(wish) = wanted.pop() {
        if let Some(index) = unused.iter().position(|&(name, _)| name == wish) {
            let rules = crate::rules(&wish, unused.remove(index).1.to_owned(), sources)?;
            wanted.extend(rules.iter().flat_map(|rule| wanted_modules(&rule.body)));
            program.modules.push((wish, rules));
        }
    }
    Ok(())
}

/// The rules of `--use-builtin-rule`.
pub fn arithmetic() -> String {
    let mut text = String::new();
    let mut add = |operator: &str, guard: String, result: &str| {
        writeln!(text, "R = '{operator}'(X, Y) :- {guard} | R = {result}.").ok();
    };
    for operator in ["+", "-", "*", "/", "mod", "+.", "-.", "*.", "/."] {
        add(operator, format!("Z = X {operator} Y"), "Z");
    }
    add("<<", "Y >= 0, Z = X ash Y".to_owned(), "Z");
    add(">>", "Y >= 0, Z = X / (1 ash Y)".to_owned(), "Z");
    let comparisons = [
        ("<", "<", ">="),
        (">", ">", "=<"),
        ("=<", "=<", ">"),
        (">=", ">=", "<"),
        ("==", "=:=", "=\\="),
        ("!=", "=\\=", "=:="),
    ];
    for (operator, holds, fails) in comparisons {
        for point in ["", "."] {
            add(operator, format!("X {holds}{point} Y"), "true");
            add(operator, format!("X {fails}{point} Y"), "false");
        }
    }
    text
}
