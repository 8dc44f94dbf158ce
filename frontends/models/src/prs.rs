//! The text form of a process rewrite system: a rule or a declaration on each line.
//!
//! ```text
//! init: start
//! final: end
//! start -> (left || right).end
//! ```

use crate::scanner::Scanner;
use crate::{Error, Result};
use foldhash::HashMap;
use scoopc_ir::prs::{Atom, Point, Prs, Rule, Term};
use scoopc_ir::{File, FileId, Span};

/// For parentheses, and for the sequences inside one another or after one another in a term.
const MAX_NESTING: usize = 100;

struct Reader<'t> {
    scanner: Scanner<'t>,
    prs: Prs,
    file: FileId,
    atoms: HashMap<String, Atom>,
}

/// `name` is that of the file.
pub fn read(name: &str, text: &str) -> Result<Prs> {
    let mut prs = Prs::default();
    let mut reader = Reader {
        scanner: Scanner::new(text, true),
        file: prs.files.push(File {
            name: name.to_owned(),
            library: false,
        }),
        prs,
        atoms: HashMap::default(),
    };
    let mut initial = None;
    while reader.scanner.next_line() {
        let start = reader.scanner.position();
        if reader.eat_heading("init") {
            if initial.replace(reader.term(0)?).is_some() {
                return Err(reader.scanner.error_since(start, "a second `init:`"));
            }
        } else if reader.eat_heading("final") {
            reader.finals()?;
        } else {
            reader.rule()?;
        }
        reader.scanner.expect_end()?;
    }
    let missing = || Error::new(0..0, "the system has no line `init: TERM`");
    reader.prs.initial = initial.ok_or_else(missing)?;
    Ok(reader.prs)
}

impl Reader<'_> {
    fn span(&self) -> Span {
        Span {
            file: self.file,
            line: self.scanner.line,
            column: 1,
        }
    }

    fn eat_heading(&mut self, word: &str) -> bool {
        let mut ahead = self.scanner.clone();
        let is_next = ahead.eat_word(word) && ahead.eat(":");
        if is_next {
            self.scanner = ahead;
        }
        is_next
    }

    fn finals(&mut self) -> Result<()> {
        loop {
            let atom = self.atom()?;
            self.prs.finals.push(atom);
            if !self.scanner.eat(",") {
                return Ok(());
            }
        }
    }

    fn rule(&mut self) -> Result<()> {
        let (start, span) = (self.scanner.position(), self.span());
        let left = self.term(0)?;
        let Some(&actor) = left.active().first() else {
            return Err(self
                .scanner
                .error_since(start, "the left side of a rule is empty"));
        };
        if !self.scanner.eat("→") {
            self.scanner.expect("->")?;
        }
        let right = self.term(0)?;
        let action = format!("{} → {}", self.prs.show(&left), self.prs.show(&right));
        self.prs.rules.push(Rule {
            left,
            right,
            actor,
            action,
            span,
        });
        Ok(())
    }

    fn term(&mut self, depth: usize) -> Result<Term> {
        let mut items = self.sequence(depth)?.items().to_vec();
        while self.scanner.eat("||") || self.scanner.eat("∥") {
            items.extend_from_slice(self.sequence(depth)?.items());
        }
        Ok(items.into_iter().collect())
    }

    fn sequence(&mut self, depth: usize) -> Result<Term> {
        let mut term = Term::default();
        loop {
            let start = self.scanner.position();
            let is_open = self.scanner.eat("(");
            if depth > MAX_NESTING || term.depth() > MAX_NESTING {
                let message = format!("nesting is limited to {MAX_NESTING} levels");
                return Err(self.scanner.error_since(start, message));
            }
            if self.scanner.eat(if is_open { ")" } else { "ε" }) {
                // The empty term is neutral.
            } else if is_open {
                term = term.then(self.term(depth + 1)?);
                self.scanner.expect(")")?;
            } else {
                term = term.then(self.atom()?);
            }
            if !self.scanner.eat(".") {
                return Ok(term);
            }
        }
    }

    fn atom(&mut self) -> Result<Atom> {
        let (span, name) = (self.span(), self.scanner.name(b"_'")?.into_owned());
        let add = |name: &String| {
            self.prs.points.push(Point {
                name: name.clone(),
                label: None,
                procedure: String::new(),
                span,
                waits: None,
            })
        };
        Ok(*self.atoms.entry(name).or_insert_with_key(add))
    }
}
