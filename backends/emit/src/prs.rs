//! The text form of a process rewrite system.

use scoopc_ir::prs::{Notation, Prs, Term};
use std::io::{self, Write};

/// An unusual name goes in braces.
fn quoted(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_'".contains(c);
    if !name.is_empty() && name.chars().all(is_plain) {
        return name.to_owned();
    }
    let escaped = ["\\", "{", "}"].iter().fold(name.to_owned(), |name, sign| {
        name.replace(sign, &format!("\\{sign}"))
    });
    format!("{{{escaped}}}")
}

pub fn prs(prs: &Prs, out: &mut dyn Write) -> io::Result<()> {
    let show = |term: &Term| term.write(Notation::Ascii, &|atom| quoted(&prs.points[atom].name));
    writeln!(out, "init: {}", show(&prs.initial))?;
    for &atom in &prs.finals {
        writeln!(out, "final: {}", show(&atom.into()))?;
    }
    for rule in prs.rules.values() {
        writeln!(out, "{} -> {}", show(&rule.left), show(&rule.right))?;
    }
    Ok(())
}
