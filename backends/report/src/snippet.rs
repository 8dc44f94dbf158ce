//! A finding for people, with its lines of source.

use crate::finding::{Finding, Party, object_of_wait};
use crate::quote::Quoter;
use crate::text::{some_of, write_line};
use crate::{escape_line, escape_lines};
use codespan_reporting::diagnostic::{Diagnostic, Label, LabelStyle};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term;
use indexmap::IndexMap;
use scoopc_ir::{Kind, NamedValue, Position, Sources, StackFrame};
use std::borrow::Cow;
use std::fmt::{self, Formatter};
use std::ops::Range;

/// In bytes. Of a longer line only the place is given.
const MAX_LINE: usize = 400;
const MAX_FRAMES: usize = 8;
/// Of a deadlock: the waits that are listed, those that get their stacks, and the places that are quoted.
const MAX_WAITS: usize = 200;
const MAX_DETAILED_WAITS: usize = 6;
const MAX_PLACES: usize = 3;

/// The sources, under names that cannot break a line.
struct Escaped<'s>(&'s Sources);

impl<'s> Files<'s> for Escaped<'s> {
    type FileId = usize;
    type Name = Cow<'s, str>;
    type Source = &'s str;

    fn name(&'s self, id: usize) -> Result<Cow<'s, str>, Error> {
        Ok(escape_line(self.0.get(id)?.name()))
    }

    fn source(&'s self, id: usize) -> Result<&'s str, Error> {
        self.0.source(id)
    }

    fn line_index(&'s self, id: usize, byte: usize) -> Result<usize, Error> {
        self.0.line_index(id, byte)
    }

    fn line_range(&'s self, id: usize, line: usize) -> Result<Range<usize>, Error> {
        self.0.line_range(id, line)
    }
}

/// Such as "push (queue.c:12), from main (main.c:30)".
fn describe_stack(stack: &[StackFrame]) -> String {
    let frame = |frame: &StackFrame| format!("{} ({})", frame.function, frame.position.short());
    let text = Vec::from_iter(stack.iter().take(MAX_FRAMES).map(frame)).join(", from ");
    if stack.len() > MAX_FRAMES {
        text + ", ..."
    } else {
        text
    }
}

fn describe_values(values: &[NamedValue]) -> String {
    Vec::from_iter(
        values
            .iter()
            .map(|NamedValue { name, value }| format!("`{name}` is {value}")),
    )
    .join(", ")
}

impl Finding {
    /// What a participant does, with the locks that it holds.
    pub(crate) fn describe(&self, party: &Party) -> String {
        let locks = match &party.state.locks[..] {
            [] if self.kind == Kind::DataRace => ", holding no lock".to_owned(),
            [] => String::new(),
            locks if self.kind == Kind::Deadlock => format!("; it holds {}", some_of(locks, 4)),
            locks => format!(", holding {}", some_of(locks, 4)),
        };
        format!("{} {}{locks}", party.processor, party.action)
            .trim_start()
            .to_owned()
    }

    /// Clauses on what no line of source shows.
    pub(crate) fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for party in self.principals().into_iter().take(MAX_DETAILED_WAITS) {
            notes.extend(
                (!party.state.values.is_empty()).then(|| describe_values(&party.state.values)),
            );
            if !party.state.stack.is_empty() {
                notes.push(format!(
                    "{} is in {}",
                    party.processor,
                    describe_stack(&party.state.stack)
                ));
            }
        }
        if let Some(object) = &self.object {
            for (event, stack) in [
                ("allocated", &object.allocated_at),
                ("freed", &object.freed_at),
            ] {
                notes.extend(
                    (!stack.is_empty())
                        .then(|| format!("the block was {event} in {}", describe_stack(stack))),
                );
            }
        }
        notes
    }

    /// The message and the places, on one line.
    pub(crate) fn summary(&self) -> String {
        let place = |party: &Party| {
            let function = party
                .state
                .stack
                .first()
                .map_or(&party.processor, |frame| &frame.function);
            format!("{function} ({})", party.position.short())
        };
        let places = Vec::from_iter(indexmap::IndexSet::<String>::from_iter(
            self.principals().into_iter().map(place),
        ));
        format!("{} in {}", self.message, some_of(&places, MAX_PLACES))
    }

    pub(crate) fn write(&self, f: &mut Formatter, quoter: &Quoter) -> fmt::Result {
        if self.waits.is_empty() {
            write_line(f, format_args!("{}:", capitalised(&self.message)))?;
            let labels = self
                .participants
                .iter()
                .map(|party| (&party.position, self.describe(party)));
            return write_source(f, labels.collect(), self.notes(), quoter);
        }
        self.write_waits(f)?;
        let mut waiters = IndexMap::<&Position, Vec<String>>::new();
        for party in self.principals() {
            waiters
                .entry(&party.position)
                .or_default()
                .push(party.processor.clone());
        }
        let labels = waiters
            .into_iter()
            .map(|(position, names)| (position, some_of(&names, 3)));
        write_source(f, labels.take(MAX_PLACES).collect(), Vec::new(), quoter)
    }

    fn write_waits(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "These waits never end:")?;
        for (index, wait) in self.waits.iter().take(MAX_WAITS).enumerate() {
            let (name, routine, place) = (&wait.processor, &wait.routine, wait.position.short());
            write_line(
                f,
                format_args!(
                    "  {name} waits in {routine} ({place}) {}",
                    object_of_wait(wait)
                ),
            )?;
            let (state, mut details) = (&wait.state, Vec::new());
            details.extend(
                (!state.values.is_empty())
                    .then(|| format!("where {}", describe_values(&state.values))),
            );
            details.extend(
                (!state.locks.is_empty()).then(|| format!("holding {}", some_of(&state.locks, 4))),
            );
            if let [_, callers @ ..] = &state.stack[..]
                && !callers.is_empty()
            {
                details.push(format!("called from {}", describe_stack(callers)));
            }
            if index < MAX_DETAILED_WAITS && !details.is_empty() {
                write_line(f, format_args!("    {}", details.join("; ")))?;
            }
        }
        match self.waits.len().saturating_sub(MAX_WAITS) {
            0 => Ok(()),
            more => writeln!(f, "  ... and {more} more, which --json lists"),
        }
    }
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(characters)
        .collect()
}

/// The first label is the primary one.
fn write_source(
    f: &mut Formatter,
    labels: Vec<(&Position, String)>,
    notes: Vec<String>,
    quoter: &Quoter,
) -> fmt::Result {
    let mut diagnostic = Diagnostic::note();
    for (position, text) in labels {
        let Some(line) = quoter
            .line(&position.file, position.line)
            .filter(|line| line.text.len() <= MAX_LINE)
        else {
            diagnostic
                .notes
                .push(escape_line(&format!("{position}: {text}")).into_owned());
            continue;
        };
        let style = if diagnostic.labels.is_empty() {
            LabelStyle::Primary
        } else {
            LabelStyle::Secondary
        };
        let operand = line.operand_at(position.column);
        let label = Label::new(
            style,
            line.file,
            line.start + operand.start..line.start + operand.end,
        );
        diagnostic
            .labels
            .push(label.with_message(escape_line(&text)));
    }
    diagnostic
        .notes
        .extend(notes.iter().map(|note| escape_line(note).into_owned()));
    let drawn = term::emit_into_string(
        &term::Config::default(),
        &Escaped(quoter.sources),
        &diagnostic,
    )
    .map_err(|_| fmt::Error)?;
    // The first line would name a severity, and a bare margin says nothing.
    let mut lines = drawn
        .lines()
        .skip(1)
        .filter(|line| !matches!(line.trim(), "" | "│"));
    lines.try_for_each(|line| writeln!(f, "{}", escape_lines(line)))
}
