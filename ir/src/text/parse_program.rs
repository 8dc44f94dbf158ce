//! Parses a program and its declarations.

use super::cursor::{Cursor, Id, Parsed, SyntaxError};
use super::{FORMAT_NAME, FORMAT_VERSION, INPUT_KINDS, parse_proc::parse_proc};
use crate::*;
use codespan_reporting::diagnostic::Label;
use std::{collections::HashMap, ops::Range};

/// Reads and verifies a program in the text form. The text is added to `sources` as `name`.
pub fn parse(name: &str, text: String, sources: &mut Sources) -> Result<Program, Diagnostic> {
    let file = sources.add(name.to_owned(), text.into());
    let text = sources.get(file).expect("just added").source();
    let parser = ProgramParser {
        cursor: Cursor::new(text),
        program: Program::default(),
        ranges: HashMap::new(),
    };
    parser.program(name).map_err(|error| {
        Diagnostic::error()
            .with_message(error.message)
            .with_label(Label::primary(file, error.range))
    })
}

struct ProgramParser<'a> {
    cursor: Cursor<'a>,
    program: Program,
    /// Where each item is written, for the verifier's errors.
    ranges: HashMap<Item, Range<usize>>,
}

impl ProgramParser<'_> {
    fn program(mut self, name: &str) -> Parsed<Program> {
        let header = self.cursor.range();
        self.header()?;
        while !self.cursor.at_end() {
            self.declaration()?;
            self.cursor.end_line()?;
        }
        if self.cursor.own_file.is_some() {
            self.program.files.push(File {
                name: name.to_owned(),
                library: false,
            });
        }
        for class in self.program.classes.values_mut() {
            let fields = &self.program.fields;
            class.fields.sort_by_key(|&field| fields[field].index);
        }
        verify(&self.program).map_err(|error| SyntaxError {
            range: self.ranges.remove(&error.item).unwrap_or(header),
            message: error.to_string(),
        })?;
        Ok(self.program)
    }

    fn header(&mut self) -> Parsed<()> {
        if !self.cursor.eat(FORMAT_NAME) {
            let header = format!("`{FORMAT_NAME} {FORMAT_VERSION}` on the first line");
            return self.cursor.expected(header);
        }
        if !self.cursor.eat(&FORMAT_VERSION.to_string()) {
            let message = format!("only version {FORMAT_VERSION} of the format can be read");
            return self.cursor.error(message);
        }
        self.cursor.end_line()
    }

    fn declaration(&mut self) -> Parsed<()> {
        let range = self.cursor.range();
        let (cursor, program) = (&mut self.cursor, &mut self.program);
        if cursor.own_file.is_some() && cursor.peek_id::<FileId>().is_some() {
            return cursor.error("files are declared before anything that has a span");
        }
        let item = if cursor.eat("entry") {
            program.entry = cursor.id()?;
            Item::Entry
        } else if cursor.eat("threads") {
            let address_bytes = cursor.word("the bytes of an address")?;
            program.dialect = Dialect::Threads { address_bytes };
            Item::Entry
        } else if let Some(name) = named(cursor, program.blocks.next_key())? {
            Item::Block(program.blocks.push(cursor.block(name)?))
        } else if let Some(caveat) = cursor.eat_one_of(&super::CAVEATS) {
            program.caveats.push((caveat, cursor.span()?));
            Item::Entry
        } else if let Some(conventions) = cursor.eat_one_of(&super::CONVENTIONS) {
            program.conventions = conventions;
            return Ok(());
        } else if cursor.eat("assumes") {
            program.assumptions.push(cursor.string()?);
            return Ok(());
        } else if cursor.eat("stub") {
            program.stubs.push(cursor.string()?);
            return Ok(());
        } else if cursor.eat("constant") {
            let name = cursor.string()?;
            cursor.expect("=")?;
            let value = cursor.word("an integer")?;
            program.constants.push(Constant { name, value });
            return Ok(());
        } else if let Some(name) = named(cursor, program.files.next_key())? {
            let library = cursor.eat("library");
            program.files.push(File { name, library });
            cursor.declared_files += 1;
            return Ok(());
        } else if let Some(name) = named(cursor, program.classes.next_key())? {
            Item::Class(program.classes.push(Class {
                name,
                fields: Vec::new(),
                expanded: cursor.eat("expanded"),
                element: cursor.after("of", Cursor::ty)?,
            }))
        } else if let Some(name) = named(cursor, program.fields.next_key())? {
            Item::Field(field(cursor, name, program)?)
        } else if let Some(name) = named(cursor, program.methods.next_key())? {
            let targets = cursor.list(class_and_proc)?;
            Item::Method(program.methods.push(Method { name, targets }))
        } else if let Some(name) = named(cursor, program.globals.next_key())? {
            cursor.expect(":")?;
            Item::Global(program.globals.push(Global {
                name,
                ty: cursor.ty()?,
                inherited: cursor.eat("inherited"),
            }))
        } else if let Some(name) = named(cursor, program.routines.next_key())? {
            let span = cursor.span()?;
            Item::Routine(program.routines.push(Routine { name, span }))
        } else if let Some(description) = named(cursor, program.checks.next_key())? {
            Item::Check(program.checks.push(Check {
                description,
                kind: cursor.word("a kind such as `contract` or `void-call`")?,
                span: cursor.span()?,
            }))
        } else if let Some(description) = named(cursor, program.inputs.next_key())? {
            Item::Input(program.inputs.push(input(cursor, description)?))
        } else if cursor.peek_id::<ProbeId>().is_some() {
            cursor.declare(program.probes.next_key())?;
            Item::Probe(program.probes.push(probe(cursor)?))
        } else if let Some(name) = named(cursor, program.procs.next_key())? {
            let (proc, lines) = parse_proc(cursor, name)?;
            let id = program.procs.push(proc);
            let locate = |(loc, range)| (Item::Location(id, loc), range);
            self.ranges.extend(lines.into_iter().map(locate));
            Item::Proc(id)
        } else {
            return cursor.expected("a declaration");
        };
        self.ranges.insert(item, range);
        Ok(())
    }
}

/// If an id of the kind of `next` comes next, reads it and its name, which defaults to the id.
fn named<T: Id>(cursor: &mut Cursor, next: T) -> Parsed<Option<String>> {
    if cursor.peek_id::<T>().is_none() {
        return Ok(None);
    }
    cursor.declare(next)?;
    let name = cursor.eat_string()?;
    Ok(Some(name.unwrap_or_else(|| next.to_string())))
}

fn field(cursor: &mut Cursor, name: String, program: &mut Program) -> Parsed<FieldId> {
    cursor.expect(":")?;
    let ty = cursor.ty()?;
    cursor.expect("in")?;
    if cursor
        .peek_id()
        .is_some_and(|class| !program.classes.is_valid(class))
    {
        return cursor.error("a class is declared before its fields");
    }
    let class = cursor.id()?;
    let siblings = &mut program.classes[class].fields;
    let index = cursor.after("index", |cursor| cursor.word("a position"))?;
    let field = program.fields.push(Field {
        name,
        ty,
        class,
        index: index.unwrap_or(siblings.len() as u32),
    });
    siblings.push(field);
    Ok(field)
}

fn class_and_proc(cursor: &mut Cursor) -> Parsed<(ClassId, ProcId)> {
    let class = cursor.id()?;
    cursor.expect(":")?;
    Ok((class, cursor.id()?))
}

fn input(cursor: &mut Cursor, description: String) -> Parsed<Input> {
    cursor.expect(":")?;
    let ty = cursor.ty()?;
    let kind = cursor.eat_one_of(&INPUT_KINDS);
    let range = cursor.after("from", |cursor| {
        let least = cursor.word("an integer")?;
        cursor.expect("to")?;
        Ok(least..=cursor.word("an integer")?)
    })?;
    Ok(Input {
        description,
        kind: kind.unwrap_or(InputKind::Arbitrary),
        ty,
        range,
    })
}

fn probe(cursor: &mut Cursor) -> Parsed<Probe> {
    if cursor.eat("inside") {
        cursor.list(Cursor::id).map(Probe::Inside)
    } else if cursor.eat("at") {
        cursor.list(Cursor::id).map(Probe::At)
    } else if cursor.eat("objects") {
        cursor.list(class_and_proc).map(Probe::Objects)
    } else {
        cursor.expected("`inside`, `at` or `objects`")
    }
}
