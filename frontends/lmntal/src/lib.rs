//! LMNtal: from text to [graphs and rules](scoopc_ir::graph). `docs/lmntal.md` gives the syntax.

mod expand;
mod lexer;
mod library;
mod parser;
mod syntax;

use parser::Parser;
use scoopc_ir::graph::{Item, Place, Program, Rule};
use scoopc_ir::{Diagnostic, Sources};
use syntax::Form;

pub type Parsed<T> = Result<T, Box<Diagnostic>>;

/// Leaves a text in `sources`, and gives all of it.
pub fn register(name: &str, text: &str, sources: &mut Sources) -> Place {
    Place {
        source: sources.add(name.to_owned(), text.to_owned().into()),
        start: 0,
        end: text.len(),
    }
}

/// What the files, given as names and texts, describe together.
fn parse(files: &[(String, String)], sources: &mut Sources) -> Parsed<Program> {
    let mut program = Program::default();
    let (mut written, mut place) = (syntax::Rule::default(), Place::default());
    for (name, text) in files {
        place = register(name, text, sources);
        let mut parser = Parser::new(text, place)?;
        written.body.extend(parser.world()?);
        parser.expect_end()?;
        program.types.append(&mut parser.types);
    }
    program.start = expand::rule(&written, Place { end: 0, ..place })?;
    Ok(program)
}

/// `arithmetic` makes operators on numbers reduce outside guards too.
pub fn compile(
    files: &[(String, String)],
    arithmetic: bool,
    sources: &mut Sources,
) -> Parsed<Program> {
    let mut program = parse(files, sources)?;
    library::link(&mut program, sources)?;
    if arithmetic {
        program.system = rules("arithmetic", library::arithmetic(), sources)?;
    }
    Ok(program)
}

/// The rules of a text that scoopc brings along.
fn rules(name: &str, text: String, sources: &mut Sources) -> Parsed<Vec<Rule>> {
    let items = parse(&[(format!("<{name}>"), text)], sources)?.start.body;
    let rule = |item| match item {
        Item::Rule(rule) => Some(rule),
        _ => None,
    };
    Ok(items.into_iter().filter_map(rule).collect())
}

/// A proposition, which is a part of a text: the head of a rule, perhaps with `:- guard |`.
pub fn proposition(text: &str, part: Place) -> Parsed<Rule> {
    let mut parser = Parser::new(text, part)?;
    let head = parser.clause()?;
    parser.eat(".");
    parser.expect_end()?;
    let mut written = match head.first().map(|term| &term.form) {
        None => return Err(part.error("expected a pattern")),
        Some(Form::Rule(rule)) if head.len() == 1 => (**rule).clone(),
        Some(_) => syntax::Rule {
            head,
            ..Default::default()
        },
    };
    // Without a bar, the guard has been read as a body.
    written.guard.append(&mut written.body);
    expand::rule(&written, part)
}
