//! Parses formulas, from the loosest operator to the tightest.

use super::operators::{Binary, Paths, Unary};
use super::{ParseError, Parsed, atoms, scanner::Scanner};
use crate::atom::{MAX_ATOMS, Names};
use crate::formula::{Formulas, Id, Node};
use std::collections::HashMap;

/// Bounds the recursion of the parser, and of all that walks a formula.
const MAX_NESTING: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Logic {
    Linear,
    Branching,
    /// The conditions of a never claim: no temporal operators, and `->` ends a statement.
    Conditions,
}

pub fn parse_formula(text: &str, logic: Logic, names: Names) -> Parsed<(Formulas, Id)> {
    let mut parser = Parser::new(text, logic, names);
    let root = parser.formula()?;
    match parser.scanner.peek() {
        "" => Ok((parser.formulas, root)),
        _ => parser.unexpected("an operator or the end of the formula"),
    }
}

pub struct Parser<'a> {
    pub scanner: Scanner<'a>,
    pub formulas: Formulas,
    /// What `#define` has named.
    pub definitions: HashMap<&'a str, Id>,
    logic: Logic,
    names: Names<'a>,
    nesting: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, logic: Logic, names: Names<'a>) -> Parser<'a> {
        Parser {
            scanner: Scanner::new(text),
            formulas: Formulas::default(),
            definitions: HashMap::new(),
            logic,
            names,
            nesting: 0,
        }
    }

    /// Counts one more level of nesting, until [`Parser::leave`].
    pub fn enter(&mut self) -> Parsed<()> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return self
                .scanner
                .error(format!("nesting is limited to {MAX_NESTING} levels"));
        }
        Ok(())
    }

    pub fn leave(&mut self) {
        self.nesting -= 1;
    }

    fn nested(&mut self, part: fn(&mut Self) -> Parsed<Id>) -> Parsed<Id> {
        self.enter()?;
        part(self).inspect(|_| self.leave())
    }

    fn unexpected<T>(&self, wanted: &str) -> Parsed<T> {
        if self.logic == Logic::Branching && Binary::from_token(self.scanner.peek()).is_some() {
            return self
                .scanner
                .error("in CTL this is written `A[p U q]` or `E[p U q]`");
        }
        self.scanner.error(format!("expected {wanted}"))
    }

    pub fn formula(&mut self) -> Parsed<Id> {
        let p = self.implication()?;
        if !self.scanner.eat(&["<->"]) {
            return Ok(p);
        }
        let q = self.nested(Self::formula)?;
        let ways = [self.formulas.all(&[p, q]), self.formulas.none(&[p, q])];
        Ok(self.formulas.any(&ways))
    }

    fn implication(&mut self) -> Parsed<Id> {
        let p = self.disjunction()?;
        let ends_statement = self.logic == Logic::Conditions && self.scanner.peek() == "->";
        if ends_statement || !self.scanner.eat(&["->", "implies"]) {
            return Ok(p);
        }
        let q = self.nested(Self::implication)?;
        Ok(self.formulas.implies(p, q))
    }

    fn chain(&mut self, operator: &[&str], part: fn(&mut Self) -> Parsed<Id>) -> Parsed<Vec<Id>> {
        let mut parts = vec![part(self)?];
        while self.scanner.eat(operator) {
            parts.push(part(self)?);
        }
        Ok(parts)
    }

    fn disjunction(&mut self) -> Parsed<Id> {
        let parts = self.chain(&["||", "|", "or"], Self::conjunction)?;
        Ok(self.formulas.any(&parts))
    }

    fn conjunction(&mut self) -> Parsed<Id> {
        let parts = self.chain(&["&&", "&", "and"], Self::linear_binary)?;
        Ok(self.formulas.all(&parts))
    }

    fn linear_binary(&mut self) -> Parsed<Id> {
        let p = self.unary()?;
        match Binary::from_token(self.scanner.peek()) {
            Some(operator) if self.logic == Logic::Linear => {
                self.scanner.advance();
                let q = self.nested(Self::linear_binary)?;
                Ok(operator.apply(operator.linear_paths(), p, q, &mut self.formulas))
            }
            _ => Ok(p),
        }
    }

    fn unary(&mut self) -> Parsed<Id> {
        if self.scanner.eat(&["!", "not"]) {
            let p = self.nested(Self::unary)?;
            return Ok(self.formulas.not(p));
        }
        let start = self.scanner.range().start;
        let mut end = start;
        // Operators may be run together, as in `GF` or `AGEF`.
        let mut letters = Vec::new();
        while self.logic != Logic::Conditions
            && let Some(run) = operator_run(self.scanner.peek())
        {
            for letter in run {
                self.enter()?;
                letters.push(letter);
            }
            end = self.scanner.range().end;
            self.scanner.advance();
        }
        let levels = letters.len();
        let misuse = |message: &str| ParseError {
            range: start..end,
            message: message.to_owned(),
        };
        let mut p = match letters.last().and_then(|last| quantifier(last)) {
            Some(paths) if self.logic == Logic::Branching => {
                letters.pop();
                self.branching_binary(paths)?
            }
            _ if letters.is_empty() => self.primary()?,
            _ => self.unary()?,
        };
        while let Some(letter) = letters.pop() {
            let operator = Unary::from_token(letter);
            let (operator, paths) = if self.logic == Logic::Linear {
                let misuse = || misuse("`A` and `E` belong to CTL, not to LTL");
                (operator.ok_or_else(misuse)?, Paths::Some)
            } else {
                let misuse = || misuse("in CTL the operators are AG, AF, AX, EG, EF and EX");
                operator
                    .zip(letters.pop().and_then(quantifier))
                    .ok_or_else(misuse)?
            };
            p = operator.apply(paths, p, &mut self.formulas);
        }
        self.nesting -= levels;
        Ok(p)
    }

    /// Reads the `[p U q]` after a quantifier.
    fn branching_binary(&mut self, paths: Paths) -> Parsed<Id> {
        let close = match self.scanner.peek() {
            "[" => "]",
            "(" => ")",
            _ => return self.scanner.error("expected `G`, `F`, `X` or `[p U q]`"),
        };
        self.scanner.advance();
        let p = self.formula()?;
        let Some(operator) = Binary::from_token(self.scanner.peek()) else {
            return self.scanner.error("expected `U`, `W` or `R`");
        };
        self.scanner.advance();
        let q = self.formula()?;
        self.scanner.expect(close)?;
        Ok(operator.apply(paths, p, q, &mut self.formulas))
    }

    fn primary(&mut self) -> Parsed<Id> {
        if self.scanner.eat(&["("]) {
            let inner = self.nested(Self::formula)?;
            return if self.scanner.eat(&[")"]) {
                Ok(inner)
            } else {
                self.unexpected("`)`")
            };
        }
        let id = match self.scanner.peek() {
            "true" | "1" => self.formulas.constant(true),
            "false" | "0" => self.formulas.constant(false),
            name => match self.definitions.get(name) {
                Some(&defined) => defined,
                None => return self.atom(),
            },
        };
        self.scanner.advance();
        Ok(id)
    }

    fn atom(&mut self) -> Parsed<Id> {
        let range = self.scanner.range();
        let atom = match self.names {
            Some(names) => atoms::named(&mut self.scanner, names)?,
            None => atoms::atom(&mut self.scanner)?,
        };
        let atoms = &mut self.formulas.atoms;
        let index = atoms
            .iter()
            .position(|known| *known == atom)
            .unwrap_or_else(|| {
                atoms.push(atom);
                atoms.len() - 1
            });
        if index >= MAX_ATOMS {
            let message = format!("at most {MAX_ATOMS} different atoms can be used");
            return Err(ParseError { range, message });
        }
        Ok(self.formulas.add(Node::Atom(index)))
    }
}

fn quantifier(letter: &str) -> Option<Paths> {
    match letter {
        "A" => Some(Paths::All),
        "E" => Some(Paths::Some),
        _ => None,
    }
}

/// The quantifiers and unary temporal operators that a token consists of, if it does.
fn operator_run(token: &str) -> Option<Vec<&str>> {
    if Unary::from_token(token).is_some() {
        return Some(vec![token]);
    }
    let letters: Vec<&str> = token.matches(['A', 'E', 'F', 'G', 'X']).collect();
    (!token.is_empty() && letters.len() == token.len()).then_some(letters)
}
