//! Tina's `.net` files.

use crate::Result;
use crate::builder::{Arc, Builder};
use crate::scanner::Scanner;
use foldhash::HashMap;
use scoopc_ir::net::{Count, Net, Place};
use std::borrow::Cow;

const KEYWORDS: [&str; 6] = ["net", "pl", "tr", "lb", "nt", "pr"];

/// The node that a declaration is about.
#[derive(Clone, Copy)]
enum Subject {
    Place(Place),
    Transition(usize),
}

struct Reader<'t> {
    scanner: Scanner<'t>,
    net: Builder,
    /// Those that the text has stated.
    markings: HashMap<Place, Count>,
}

pub fn read(text: &str) -> Result<Net> {
    let mut reader = Reader {
        scanner: Scanner::new(text, false),
        net: Builder::default(),
        markings: HashMap::default(),
    };
    loop {
        reader.declaration()?;
        if reader.scanner.is_done() {
            return Ok(reader.net.finish());
        }
    }
}

impl<'t> Reader<'t> {
    fn name(&mut self) -> Result<Cow<'t, str>> {
        self.scanner.name(b"_'")
    }

    fn weight(&mut self) -> Result<Count> {
        self.scanner
            .scaled_number(&[(b'K', 1_000), (b'M', 1_000_000), (b'G', 1_000_000_000)])
    }

    fn at_declaration(&self) -> bool {
        let word = self.scanner.peek_word();
        self.scanner.is_done()
            || KEYWORDS.contains(&word) && !self.scanner.rest()[word.len()..].starts_with('\'')
    }

    fn declaration(&mut self) -> Result<()> {
        let (start, line) = (self.scanner.position(), self.scanner.line);
        if self.at_declaration() && !self.scanner.is_done() && !self.scanner.starts_line() {
            return Err(self
                .scanner
                .expected("a line break before this keyword, or braces around it"));
        }
        let unexpected = self.scanner.expected("`net`, `pl` or `tr`");
        match self.scanner.word() {
            "net" => self.scanner.name(b"_'-.").map(drop),
            "lb" => (0..2).try_for_each(|_| self.name().map(drop)),
            "nt" => (0..3).try_for_each(|_| self.name().map(drop)),
            "pr" => Err(self
                .scanner
                .error_since(start, "priorities are not supported")),
            "pl" => {
                let name = self.labelled_name()?;
                let place = self.net.place(&name);
                if self.scanner.eat("(") {
                    let tokens = self.weight()?;
                    self.scanner.expect(")")?;
                    if *self.markings.entry(place).or_insert(tokens) != tokens {
                        let message = "this place already has another marking";
                        return Err(self.scanner.error_since(start, message));
                    }
                    self.net.places[place.index()] = tokens;
                }
                self.arcs(Subject::Place(place))
            }
            "tr" => {
                let name = self.labelled_name()?;
                let transition = self.net.transition(&name, line);
                self.interval()?;
                self.arcs(Subject::Transition(transition))
            }
            _ => Err(unexpected),
        }
    }

    fn labelled_name(&mut self) -> Result<Cow<'t, str>> {
        let name = self.name()?;
        if self.scanner.eat(":") {
            self.name()?;
        }
        Ok(name)
    }

    /// Time rules out runs, so only the interval that allows all is accepted.
    fn interval(&mut self) -> Result<()> {
        let start = self.scanner.position();
        if !matches!(self.scanner.peek(), Some(b'[' | b']'))
            || ["[", "0", ",", "w", "["]
                .iter()
                .all(|s| self.scanner.eat(s))
        {
            return Ok(());
        }
        let message = "time intervals other than `[0,w[` are not supported";
        Err(self.scanner.error_since(start, message))
    }

    fn arcs(&mut self, subject: Subject) -> Result<()> {
        if self.at_declaration() {
            return Ok(());
        }
        let is_transition = matches!(subject, Subject::Transition(_));
        while !self.scanner.eat("->") {
            if self.at_declaration() {
                return Err(self.scanner.expected("`->`"));
            }
            self.arc(subject, is_transition)?;
        }
        while !self.at_declaration() {
            self.arc(subject, !is_transition)?;
        }
        Ok(())
    }

    fn arc(&mut self, subject: Subject, leaves_place: bool) -> Result<()> {
        let (start, line) = (self.scanner.position(), self.scanner.line);
        let name = self.name()?;
        let (place, transition) = match subject {
            Subject::Place(place) => (place, self.net.transition(&name, line)),
            Subject::Transition(transition) => (self.net.place(&name), transition),
        };
        let plain = if leaves_place {
            Arc::Input
        } else {
            Arc::Output
        };
        let (kind, weight) = if self.scanner.eat("*") {
            (plain, self.weight()?)
        } else if leaves_place && self.scanner.eat("?-") {
            (Arc::Inhibitor, self.weight()?)
        } else if leaves_place && self.scanner.eat("?") {
            (Arc::Test, self.weight()?)
        } else if self.scanner.eat("!") {
            return Err(self
                .scanner
                .error_since(start, "stopwatch arcs are not supported"));
        } else {
            (plain, 1)
        };
        self.net
            .arc(kind, place, transition, weight)
            .map_err(|message| self.scanner.error_since(start, message))
    }
}
