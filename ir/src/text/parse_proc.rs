//! Parses procedures.

use super::cursor::{Cursor, Parsed, SyntaxError};
use crate::{Action, Edge, Handler, Loc, Location, Proc, Span, Variable};
use cranelift_entity::EntityRef;
use std::{collections::HashMap, ops::Range};

/// How far the numbers of labels may exceed the count of lines. Each number costs memory.
const SPARE_LABELS: usize = 100;

/// Where each location is written.
type LineRanges = HashMap<Loc, Range<usize>>;

/// A location as it is written.
struct Line {
    range: Range<usize>,
    label: Option<Loc>,
    handler: Option<Handler>,
    /// An edge without a target leads to the next line.
    edges: Vec<(Action, Option<Loc>, Span)>,
}

struct ProcParser<'c, 'a> {
    cursor: &'c mut Cursor<'a>,
    proc: Proc,
    /// The label with the greatest number, and where it is written.
    last_label: (Loc, Range<usize>),
}

/// Reads what follows a procedure's id and name, up to its `}`.
pub(super) fn parse_proc(cursor: &mut Cursor, name: String) -> Parsed<(Proc, LineRanges)> {
    let proc = Proc::new(name);
    let mut parser = ProcParser {
        last_label: (proc.exit, cursor.range()),
        cursor,
        proc,
    };
    parser.header()?;
    let mut lines = Vec::new();
    while !parser.cursor.eat("}") {
        if parser.cursor.eat("var") {
            variable(parser.cursor, &mut parser.proc)?;
        } else {
            lines.push(parser.line()?);
        }
        parser.cursor.end_line()?;
    }
    parser.link(lines)
}

fn variable(cursor: &mut Cursor, proc: &mut Proc) -> Parsed<()> {
    cursor.declare(proc.vars.next_key())?;
    let name = cursor.eat_string()?;
    cursor.expect(":")?;
    let ty = cursor.ty()?;
    proc.vars.push(Variable { name, ty });
    Ok(())
}

impl ProcParser<'_, '_> {
    fn header(&mut self) -> Parsed<()> {
        let params = self.cursor.list(|cursor| variable(cursor, &mut self.proc));
        self.proc.arity = params?.len();
        self.proc.result = self.cursor.after("->", Cursor::id)?;
        self.proc.routine = self.cursor.eat_id();
        self.proc.entry = self.label_after("entry")?.unwrap_or(self.proc.entry);
        self.proc.exit = self.label_after("exit")?.unwrap_or(self.proc.exit);
        self.cursor.expect("{")?;
        self.cursor.end_line()
    }

    fn label(&mut self) -> Parsed<Loc> {
        let range = self.cursor.range();
        let label = self.cursor.id()?;
        if label > self.last_label.0 {
            self.last_label = (label, range);
        }
        Ok(label)
    }

    fn label_after(&mut self, keyword: &str) -> Parsed<Option<Loc>> {
        self.cursor.eat(keyword).then(|| self.label()).transpose()
    }

    fn line(&mut self) -> Parsed<Line> {
        let mut line = Line {
            range: self.cursor.range(),
            label: None,
            handler: None,
            edges: Vec::new(),
        };
        if self.cursor.peek_id::<Loc>().is_some() {
            line.label = Some(self.label()?);
            self.cursor.expect(":")?;
        }
        if line.label.is_none() || !matches!(self.cursor.peek(), "" | "catch") {
            let action = self.cursor.action(&self.proc)?;
            line.edges.push(self.edge(action)?);
            if let Action::Assume(guard) = &line.edges[0].0 {
                self.cursor.expect("else")?;
                let otherwise = Action::Assume(guard.clone().negated());
                line.edges.push(self.edge(otherwise)?);
            }
        }
        if let Some(target) = self.label_after("catch")? {
            let kept = self.cursor.after("keep", |cursor| cursor.word("a count"))?;
            line.handler = Some(Handler {
                target,
                reservations: kept.unwrap_or(0),
            });
        }
        Ok(line)
    }

    fn edge(&mut self, action: Action) -> Parsed<(Action, Option<Loc>, Span)> {
        Ok((action, self.label_after("->")?, self.cursor.span()?))
    }

    /// Numbers the lines without a label, and gives each edge its target.
    fn link(self, lines: Vec<Line>) -> Parsed<(Proc, LineRanges)> {
        let (mut proc, (last_label, range)) = (self.proc, self.last_label);
        if last_label.index() > lines.len() + SPARE_LABELS {
            let message = format!("{last_label} is too high a label for so short a procedure");
            return Err(SyntaxError { range, message });
        }
        while !proc.locations.is_valid(last_label) {
            proc.locations.push(Location::default());
        }
        let number = |(index, line): (usize, &Line)| match line.label {
            Some(label) => label,
            None if index == 0 => proc.entry,
            None => proc.locations.push(Location::default()),
        };
        let mut locs: Vec<Loc> = lines.iter().enumerate().map(number).collect();
        locs.push(proc.exit);
        let mut ranges = LineRanges::new();
        for (line, pair) in lines.into_iter().zip(locs.windows(2)) {
            let (loc, next) = (pair[0], pair[1]);
            if ranges.insert(loc, line.range.clone()).is_some() {
                return Err(SyntaxError {
                    range: line.range,
                    message: format!("{loc} has a line already"),
                });
            }
            let edges = line.edges.into_iter().map(|(action, target, span)| Edge {
                action,
                target: target.unwrap_or(next),
                span,
            });
            proc.locations[loc] = Location {
                edges: edges.collect(),
                handler: line.handler,
                origin: None,
            };
        }
        Ok((proc, ranges))
    }
}
