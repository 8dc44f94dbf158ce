//! Parses atoms.

use super::{Parsed, scanner::Scanner};
use crate::{Atom, Comparison};
use scoopc_ir::ProbeRequest;

const FORMS: &str = "`deadlock`, `terminated`, `true`, `false`, `in(CLASS.routine)`, \
    `at(CLASS.routine.tag)`, `some(CLASS: expression)`, `all(CLASS: expression)`, \
    `count(in(...)) <= N`, `count(at(...)) = N` and `count(CLASS: expression) >= N`; \
    for C, `in(function)`, `at(function.label)` and `{expression}`";

pub fn parse_atom(text: &str) -> Parsed<Atom> {
    let mut scanner = Scanner::new(text);
    let atom = atom(&mut scanner)?;
    match scanner.peek() {
        "" => Ok(atom),
        _ => scanner.error("expected nothing after the atom"),
    }
}

pub fn named(scanner: &mut Scanner, names: &[String]) -> Parsed<Atom> {
    let word = scanner.peek();
    if let Some(index) = names.iter().position(|name| name == word) {
        scanner.advance();
        Ok(Atom::Named(index))
    } else if scanner.at_name() && !["deadlock", "terminated"].contains(&word) {
        scanner.error(format!(
            "`{word}` is not defined: give it in a file after `--psym`"
        ))
    } else {
        atom(scanner)
    }
}

pub fn atom(scanner: &mut Scanner) -> Parsed<Atom> {
    let count = |probe, comparison, bound| Atom::Count {
        probe,
        comparison,
        bound,
    };
    Ok(if scanner.eat(&["deadlock"]) {
        Atom::Deadlock
    } else if scanner.eat(&["terminated"]) {
        Atom::Terminated
    } else if scanner.peek() == "{" {
        Atom::Expression(scanner.braced_text()?.to_owned())
    } else if let Some(probe) = processors(scanner)? {
        count(probe, Comparison::Ge, 1)
    } else if scanner.eat(&["some"]) {
        count(
            parenthesized(scanner, |s| objects(s, true))?,
            Comparison::Ge,
            1,
        )
    } else if scanner.eat(&["all"]) {
        count(
            parenthesized(scanner, |s| objects(s, false))?,
            Comparison::Eq,
            0,
        )
    } else if scanner.eat(&["count"]) {
        count(
            parenthesized(scanner, counted)?,
            comparison(scanner)?,
            bound(scanner)?,
        )
    } else if scanner.at_name() {
        let word = scanner.peek();
        return scanner.error(format!("`{word}` is not an atom; the atoms are {FORMS}"));
    } else {
        return scanner.error("expected a formula");
    })
}

fn parenthesized<T>(scanner: &mut Scanner, inner: impl Fn(&mut Scanner) -> Parsed<T>) -> Parsed<T> {
    scanner.expect("(")?;
    let value = inner(scanner)?;
    scanner.expect(")")?;
    Ok(value)
}

fn counted(scanner: &mut Scanner) -> Parsed<ProbeRequest> {
    if scanner.peek_second() == "("
        && let Some(probe) = processors(scanner)?
    {
        return Ok(probe);
    }
    objects(scanner, true)
}

fn processors(scanner: &mut Scanner) -> Parsed<Option<ProbeRequest>> {
    let request = match scanner.peek() {
        "in" => ProbeRequest::Inside,
        "at" => ProbeRequest::At,
        _ => return Ok(None),
    };
    scanner.advance();
    parenthesized(scanner, dotted_name).map(request).map(Some)
}

fn dotted_name(scanner: &mut Scanner) -> Parsed<String> {
    let mut parts = vec![scanner.name("a name such as `CLASS.routine`")?];
    while scanner.eat(&["."]) {
        parts.push(scanner.name("a name")?);
    }
    Ok(parts.join("."))
}

fn objects(scanner: &mut Scanner, holds: bool) -> Parsed<ProbeRequest> {
    Ok(ProbeRequest::Objects {
        class: scanner.name("the name of a class")?.to_owned(),
        condition: scanner.source_expression()?.to_owned(),
        holds,
    })
}

fn comparison(scanner: &mut Scanner) -> Parsed<Comparison> {
    let comparison = match scanner.peek() {
        "=" | "==" => Comparison::Eq,
        "!=" | "/=" => Comparison::Ne,
        "<" => Comparison::Lt,
        "<=" => Comparison::Le,
        ">" => Comparison::Gt,
        ">=" => Comparison::Ge,
        _ => return scanner.error("expected a comparison such as `<= 1`"),
    };
    scanner.advance();
    Ok(comparison)
}

fn bound(scanner: &mut Scanner) -> Parsed<u32> {
    let Ok(bound) = scanner.peek().parse() else {
        return scanner.error(format!("expected a number from 0 to {}", u32::MAX));
    };
    scanner.advance();
    Ok(bound)
}
