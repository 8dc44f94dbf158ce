//! Prints programs and procedures.

use super::{FORMAT_NAME, FORMAT_VERSION, INPUT_KINDS, print_action::list, spelling};
use crate::*;
use cranelift_entity::{EntityRef, SecondaryMap};
use std::fmt::{self, Display, Formatter};

/// The text form. With `{:#}` it has no spans.
impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{FORMAT_NAME} {FORMAT_VERSION}")?;
        for (id, file) in &self.files {
            writeln!(f, "{id} {:?}{}", file.name, flag("library", file.library))?;
        }
        write_memory(f, self)?;
        write_tables(f, self)?;
        writeln!(f, "entry {}", self.entry)?;
        for (id, proc) in &self.procs {
            write!(f, "\n{id} ")?;
            proc.fmt(f)?;
        }
        Ok(())
    }
}

/// What follows the procedure's id in the text form. With `{:#}` it has no spans.
impl Display for Proc {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let declarations = self.vars.iter().map(|(var, Variable { name, ty })| {
            let name = name.as_ref().map(|name| format!(" {name:?}"));
            format!("{var}{}: {ty}", name.unwrap_or_default())
        });
        let declarations: Vec<String> = declarations.collect();
        writeln!(
            f,
            "{:?} {}{}{}{}{} {{",
            self.name,
            list(declarations.iter().take(self.arity)),
            option("-> ", self.result),
            option("", self.routine),
            option("entry ", Some(self.entry).filter(|loc| loc.index() != 0)),
            option("exit ", Some(self.exit).filter(|loc| loc.index() != 1)),
        )?;
        for declaration in declarations.iter().skip(self.arity) {
            writeln!(f, "  var {declaration}")?;
        }
        // The exit needs no line: it comes after the last one.
        let needs_line =
            |&loc: &Loc| loc != self.exit || self.locations[loc] != Location::default();
        let mut locs = self.locations.keys().filter(needs_line).peekable();
        while let Some(loc) = locs.next() {
            write!(f, "  {loc}:")?;
            write_location(f, &self.locations[loc], *locs.peek().unwrap_or(&self.exit))?;
        }
        writeln!(f, "}}")
    }
}

fn write_location(f: &mut Formatter<'_>, location: &Location, next: Loc) -> fmt::Result {
    for (index, edge) in location.edges.iter().enumerate() {
        match index {
            0 => write!(f, " {}", edge.action)?,
            _ => f.write_str(" else")?,
        }
        let target = option("-> ", Some(edge.target).filter(|&target| target != next));
        let span = span(f, edge.span);
        write!(f, "{target}{span}")?;
    }
    if let Some(handler) = location.handler {
        let kept = Some(handler.reservations).filter(|&kept| kept > 0);
        write!(f, " catch {}{}", handler.target, option("keep ", kept))?;
    }
    writeln!(f)
}

fn write_memory(f: &mut Formatter<'_>, program: &Program) -> fmt::Result {
    if let Dialect::Threads {
        address_bytes: bytes,
    } = program.dialect
    {
        writeln!(f, "threads {bytes}")?;
    }
    for (id, block) in &program.blocks {
        writeln!(f, "{id} {block}")?;
    }
    for (id, class) in &program.classes {
        let (expanded, element) = (flag("expanded", class.expanded), class.element);
        writeln!(
            f,
            "{id} {:?}{expanded}{}",
            class.name,
            option("of ", element)
        )?;
    }
    let mut declared = SecondaryMap::<ClassId, u32>::new();
    for (id, field) in &program.fields {
        let Field {
            name, ty, class, ..
        } = field;
        let index = Some(field.index).filter(|&index| index != declared[*class]);
        writeln!(
            f,
            "{id} {name:?}: {ty} in {class}{}",
            option("index ", index)
        )?;
        declared[*class] += 1;
    }
    for (id, global) in &program.globals {
        let inherited = flag("inherited", global.inherited);
        writeln!(f, "{id} {:?}: {}{inherited}", global.name, global.ty)?;
    }
    Ok(())
}

fn write_tables(f: &mut Formatter<'_>, program: &Program) -> fmt::Result {
    for (id, method) in &program.methods {
        writeln!(f, "{id} {:?} {}", method.name, by_class(&method.targets))?;
    }
    for (id, routine) in &program.routines {
        let span = span(f, routine.span);
        writeln!(f, "{id} {:?}{span}", routine.name)?;
    }
    for (id, check) in &program.checks {
        let span = span(f, check.span);
        writeln!(f, "{id} {:?} {}{span}", check.description, check.kind)?;
    }
    for (id, input) in &program.inputs {
        let kind = spelling(&INPUT_KINDS, input.kind);
        write!(f, "{id} {:?}: {} {kind}", input.description, input.ty)?;
        if let Some(range) = &input.range {
            write!(f, " from {} to {}", range.start(), range.end())?;
        }
        writeln!(f)?;
    }
    for (id, probe) in &program.probes {
        match probe {
            Probe::Inside(procs) => writeln!(f, "{id} inside {}", list(procs.iter())),
            Probe::At(checks) => writeln!(f, "{id} at {}", list(checks.iter())),
            Probe::Objects(tests) => writeln!(f, "{id} objects {}", by_class(tests)),
        }?;
    }
    for &(caveat, at) in &program.caveats {
        let span = span(f, at);
        writeln!(f, "{}{span}", spelling(&super::CAVEATS, caveat))?;
    }
    if program.conventions != Conventions::Task {
        writeln!(f, "{}", spelling(&super::CONVENTIONS, program.conventions))?;
    }
    for sentence in &program.assumptions {
        writeln!(f, "assumes {sentence:?}")?;
    }
    for name in &program.stubs {
        writeln!(f, "stub {name:?}")?;
    }
    for Constant { name, value } in &program.constants {
        writeln!(f, "constant {name:?} = {value}")?;
    }
    Ok(())
}

fn by_class(table: &[(ClassId, ProcId)]) -> impl Display {
    list(table.iter().map(|(class, proc)| format!("{class}: {proc}")))
}

fn option<T: Display>(prefix: &'static str, value: Option<T>) -> impl Display + use<T> {
    fmt::from_fn(move |f| value.iter().try_for_each(|it| write!(f, " {prefix}{it}")))
}

fn flag(word: &'static str, set: bool) -> impl Display {
    option("", set.then_some(word))
}

fn span(f: &Formatter<'_>, span: Span) -> impl Display + use<> {
    option("@", Some(span).filter(|_| !f.alternate()))
}
