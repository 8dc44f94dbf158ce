//! The targets of the command line, such as `p+2*q>=3, !enabled(t); r=0`.

use crate::Result;
use crate::constraints::NAME_MARKS;
use crate::names::Names;
use crate::scanner::Scanner;
use scoopc_ir::net::{Condition, Net, Place};

/// Whatever works on a condition recurses.
const MAX_DEPTH: usize = 100;

/// Alternatives are separated by `;` or by line breaks.
pub fn read(text: &str, net: &Net) -> Result<Condition> {
    let mut parser = Parser {
        scanner: Scanner::new(text, true),
        names: Names::new(net),
    };
    let mut alternatives = Vec::new();
    while parser.scanner.next_line() || alternatives.is_empty() {
        alternatives.push(parser.conjunction(0)?);
        if !parser.scanner.eat(";") && !parser.scanner.at_line_end() {
            return Err(parser.scanner.expected("`,` or `;`"));
        }
    }
    Ok(Condition::any(alternatives))
}

/// The left side of a comparison, less its right side.
#[derive(Default)]
struct Difference {
    terms: Vec<(Place, i64)>,
    constant: i128,
}

impl Difference {
    fn at_least(&self, least: i128) -> Condition {
        Condition::at_least(self.terms.iter().copied(), least - self.constant)
    }

    fn at_most(&self, most: i128) -> Condition {
        self.at_least(most + 1).negated()
    }

    fn within(&self, least: i128, most: i128) -> Condition {
        Condition::all([self.at_least(least), self.at_most(most)])
    }
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    names: Names<'a>,
}

impl Parser<'_> {
    fn conjunction(&mut self, depth: usize) -> Result<Condition> {
        let mut parts = vec![self.operand(depth)?];
        while self.scanner.eat(",") {
            parts.push(self.operand(depth)?);
        }
        Ok(Condition::all(parts))
    }

    fn operand(&mut self, depth: usize) -> Result<Condition> {
        if depth > MAX_DEPTH {
            let wanted = format!("at most {MAX_DEPTH} levels of `(` and `!`");
            return Err(self.scanner.expected(&wanted));
        }
        let mut ahead = self.scanner.clone();
        if self.scanner.eat("!") {
            Ok(self.operand(depth + 1)?.negated())
        } else if self.scanner.eat("(") {
            let mut alternatives = vec![self.conjunction(depth + 1)?];
            while self.scanner.eat(";") {
                alternatives.push(self.conjunction(depth + 1)?);
            }
            self.scanner.expect(")")?;
            Ok(Condition::any(alternatives))
        } else if ahead.eat_word("enabled") && ahead.eat("(") {
            let start = ahead.position();
            let found = self.names.transition(&ahead.name(NAME_MARKS)?);
            let index = found.map_err(|fault| ahead.error_since(start, fault))?;
            ahead.expect(")")?;
            self.scanner = ahead;
            Ok(Condition::enabled(&self.names.net.transitions[index]))
        } else {
            self.comparison()
        }
    }

    fn comparison(&mut self) -> Result<Condition> {
        let mut difference = Difference::default();
        self.sum(1, &mut difference)?;
        let scanner = &mut self.scanner;
        if scanner.eat_word("in") {
            let (least, most) = crate::constraints::interval(scanner)?;
            return Ok(difference.within(least.into(), most.into()));
        }
        let relations = [">=", "<=", "!=", ">", "<", "="];
        let Some(relation) = relations.into_iter().find(|it| scanner.eat(it)) else {
            return Err(scanner.expected("`>=`, `<=`, `>`, `<`, `=`, `!=` or `in`"));
        };
        self.sum(-1, &mut difference)?;
        Ok(match relation {
            ">=" => difference.at_least(0),
            "<=" => difference.at_most(0),
            ">" => difference.at_least(1),
            "<" => difference.at_most(-1),
            "=" => difference.within(0, 0),
            _ => difference.within(0, 0).negated(),
        })
    }

    /// `side` is 1 on the left, and -1 on the right.
    fn sum(&mut self, side: i64, difference: &mut Difference) -> Result<()> {
        // A number that starts a comparison is a place, if there is one of that name.
        let (mut sign, mut may_be_place) = (side, side == 1);
        loop {
            self.term(sign, std::mem::take(&mut may_be_place), difference)?;
            sign = match self.scanner.peek() {
                _ if self.scanner.eat("+") => side,
                _ if self.scanner.eat("-") => -side,
                _ => return Ok(()),
            };
        }
    }

    fn term(&mut self, sign: i64, may_be_place: bool, difference: &mut Difference) -> Result<()> {
        let mut ahead = self.scanner.clone();
        let name = ahead.name(NAME_MARKS);
        let name = name.map_err(|error| match self.scanner.peek() {
            Some(b'{') => error,
            _ => self.scanner.expected("a name or a number"),
        })?;
        let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let is_place = (may_be_place || !is_digits(&name)) && self.names.has_place(&name);
        let is_number = self.scanner.at_digit() && is_digits(self.scanner.peek_word());
        let mut factor = sign;
        if is_number && (!is_place || ahead.peek() == Some(b'*')) {
            factor *= i64::from(self.scanner.number()?);
            if !self.scanner.eat("*") {
                difference.constant += i128::from(factor);
                return Ok(());
            }
        }
        difference.terms.push((self.place()?, factor));
        Ok(())
    }

    /// A hyphen is part of a name if that makes one, and a minus sign otherwise.
    fn place(&mut self) -> Result<Place> {
        let (start, mut ahead) = (self.scanner.position(), self.scanner.clone());
        let name = ahead.name(NAME_MARKS)?;
        let mut prefixes = name.rmatch_indices('-').map(|(end, _)| &name[..end]);
        let found = match prefixes.find(|prefix| self.names.has_place(prefix)) {
            Some(prefix) if !self.names.has_place(&name) && self.scanner.eat(prefix) => {
                self.names.place(prefix)
            }
            _ => {
                self.scanner = ahead;
                self.names.place(&name)
            }
        };
        found.map_err(|fault| self.scanner.error_since(start, fault))
    }
}
