//! From text to terms. As in C, a number is true unless it is 0, and a truth counts as 1.

use super::tokens::{Token, tokens};
use super::{BIT_OPS, SyntaxError};
use crate::{Sort, Symbol, Term, Terms};
use std::ops::Range;

const MAX_DEPTH: usize = 200;

/// From the loosest to the tightest.
const LEVELS: [&[&str]; 6] = [
    &["||"],
    &["&&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["+", "-"],
    &["*", "/", "%"],
];

type Parsed = Result<Term, SyntaxError>;

impl Terms {
    /// Reads a formula over the variables of this arena.
    pub fn parse(&self, text: &str) -> Parsed {
        self.parse_with(text, &|name| self.variable(name))
    }

    pub(super) fn variable(&self, name: &str) -> Result<Symbol, String> {
        self.find(name)
            .ok_or_else(|| format!("there is no variable `{name}`"))
    }

    /// Reads a formula, with `resolve` giving the variable of a name, or the reason for none.
    pub fn parse_with(
        &self,
        text: &str,
        resolve: &dyn Fn(&str) -> Result<Symbol, String>,
    ) -> Parsed {
        self.parse_as(Some(Sort::Bool), text, resolve)
    }

    pub(super) fn parse_as(
        &self,
        sort: Option<Sort>,
        text: &str,
        resolve: &dyn Fn(&str) -> Result<Symbol, String>,
    ) -> Parsed {
        let mut parser = Parser {
            terms: self,
            resolve,
            tokens: tokens(text)?,
            next: 0,
            depth: 0,
            extremes: Vec::new(),
        };
        let term = parser.choice()?;
        match parser.peek() {
            Token::End => parser.coerce(term, sort.unwrap_or(self.sort(term))),
            _ => Err(parser.error_at(parser.next, "expected an operator")),
        }
    }
}

struct Parser<'p> {
    terms: &'p Terms,
    resolve: &'p dyn Fn(&str) -> Result<Symbol, String>,
    tokens: Vec<(Token<'p>, Range<usize>)>,
    next: usize,
    depth: usize,
    /// The results of `min` and `max`, each with whether it is a maximum, and its operands.
    extremes: Vec<(Term, bool, [Term; 2])>,
}

impl<'p> Parser<'p> {
    fn peek(&self) -> Token<'p> {
        let (token, _) = self.tokens[self.next];
        token
    }

    fn error_at(&self, token: usize, message: impl Into<String>) -> SyntaxError {
        SyntaxError {
            message: message.into(),
            range: self.tokens[token].1.clone(),
        }
    }

    fn eat(&mut self, sign: &'static str) -> bool {
        let is_next = self.peek() == Token::Sign(sign);
        self.next += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, sign: &'static str) -> Result<(), SyntaxError> {
        if self.eat(sign) {
            Ok(())
        } else {
            Err(self.error_at(self.next, format!("expected `{sign}`")))
        }
    }

    fn coerce(&self, term: Term, wanted: Sort) -> Parsed {
        match (self.terms.sort(term), wanted) {
            (sort, _) if sort == wanted => Ok(term),
            (Sort::Int, Sort::Bool) => Ok(self.terms.ne(term, Term::ZERO)),
            (Sort::Bool, Sort::Int) => Ok(self.terms.indicator(term)),
            (Sort::Array, _) => Err(self.error_at(self.next - 1, "an array needs an index")),
            _ => Err(self.error_at(self.next - 1, "expected an array")),
        }
    }

    fn alike(&self, a: Term, b: Term) -> Result<[Term; 2], SyntaxError> {
        if self.terms.sort(a) == self.terms.sort(b) {
            Ok([a, b])
        } else {
            Ok([self.coerce(a, Sort::Int)?, self.coerce(b, Sort::Int)?])
        }
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Parsed) -> Parsed {
        if self.depth == MAX_DEPTH {
            return Err(self.error_at(self.next, "the formula nests too deeply"));
        }
        self.depth += 1;
        let term = parse(self);
        self.depth -= 1;
        term
    }

    fn choice(&mut self) -> Parsed {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let condition = self.coerce(condition, Sort::Bool)?;
        let then = self.nested(Self::choice)?;
        self.expect(":")?;
        let otherwise = self.nested(Self::choice)?;
        let [then, otherwise] = self.alike(then, otherwise)?;
        Ok(self.terms.ite(condition, then, otherwise))
    }

    /// The operators of this level and of the tighter ones.
    fn binary(&mut self, loosest: usize) -> Parsed {
        let mut left = self.unary()?;
        while let Token::Sign(sign) = self.peek()
            && let Some(level) = (loosest..LEVELS.len()).find(|&n| LEVELS[n].contains(&sign))
        {
            self.next += 1;
            let right = self.binary(level + 1)?;
            left = self.combine(sign, left, right)?;
        }
        Ok(left)
    }

    fn combine(&self, sign: &str, a: Term, b: Term) -> Parsed {
        let terms = self.terms;
        let [a, b] = match sign {
            "==" | "!=" => self.alike(a, b)?,
            "||" | "&&" => [self.coerce(a, Sort::Bool)?, self.coerce(b, Sort::Bool)?],
            _ => [self.coerce(a, Sort::Int)?, self.coerce(b, Sort::Int)?],
        };
        Ok(match sign {
            "||" => terms.or([a, b]),
            "&&" => terms.and([a, b]),
            "==" => terms.eq(a, b),
            "!=" => terms.ne(a, b),
            "<=" => self.at_most(a, b),
            ">=" => self.at_most(b, a),
            "<" => terms.not(self.at_most(b, a)),
            ">" => terms.not(self.at_most(a, b)),
            "+" => terms.add(a, b),
            "-" => terms.sub(a, b),
            "*" => terms.mul(a, b),
            "/" => terms.quotient(a, b),
            _ => terms.remainder(a, b),
        })
    }

    /// A comparison with a minimum or a maximum becomes one with each of its operands.
    fn at_most(&self, a: Term, b: Term) -> Term {
        let extreme = |term| self.extremes.iter().find(|&&(extreme, ..)| extreme == term);
        let (needs_both, parts) = match (extreme(a), extreme(b)) {
            (Some(&(_, is_max, parts)), _) => (is_max, parts.map(|a| self.at_most(a, b))),
            (_, Some(&(_, is_max, parts))) => (!is_max, parts.map(|b| self.at_most(a, b))),
            _ => return self.terms.le(a, b),
        };
        if needs_both {
            self.terms.and(parts)
        } else {
            self.terms.or(parts)
        }
    }

    fn unary(&mut self) -> Parsed {
        if self.eat("!") {
            let operand = self.nested(Self::unary)?;
            return Ok(self.terms.not(self.coerce(operand, Sort::Bool)?));
        }
        if self.eat("-") {
            let operand = self.nested(Self::unary)?;
            return Ok(self.terms.scale(self.coerce(operand, Sort::Int)?, -1));
        }
        let term = self.primary()?;
        if self.peek() != Token::Sign("[") {
            return Ok(term);
        }
        let array = self.coerce(term, Sort::Array)?;
        self.next += 1;
        let index = self.operand(Sort::Int, "]")?;
        Ok(self.terms.select(array, index))
    }

    fn operand(&mut self, sort: Sort, closer: &'static str) -> Parsed {
        let term = self.nested(Self::choice)?;
        let term = self.coerce(term, sort)?;
        self.expect(closer).map(|()| term)
    }

    fn primary(&mut self) -> Parsed {
        let start = self.next;
        let (token, _) = self.tokens[start];
        self.next += usize::from(token != Token::End);
        match token {
            Token::Number(number) => Ok(self.terms.offset(Term::ZERO, number)),
            Token::Word("true") => Ok(Term::TRUE),
            Token::Word("false") => Ok(Term::FALSE),
            Token::Word(name) if self.eat("(") => self.call(name, start),
            Token::Word(name) | Token::Quoted(name) => {
                let symbol = (self.resolve)(name).map_err(|why| self.error_at(start, why))?;
                self.copies_of(symbol)
            }
            Token::Sign("(") => {
                let term = self.nested(Self::choice)?;
                self.expect(")").map(|()| term)
            }
            _ => Err(self.error_at(start, "expected a variable, a number or `(`")),
        }
    }

    fn copies_of(&mut self, mut symbol: Symbol) -> Parsed {
        loop {
            let number = if self.eat("'") {
                1
            } else if !self.eat("@") {
                return Ok(self.terms.var(symbol));
            } else if let Token::Number(number @ 0..=0xffff_ffff) = self.peek() {
                self.next += 1;
                number as u32
            } else {
                return Err(self.error_at(self.next, "expected the number of a copy"));
            };
            symbol = self.terms.copy(symbol, number);
        }
    }

    fn call(&mut self, name: &str, start: usize) -> Parsed {
        let terms = self.terms;
        let bit_op = BIT_OPS.iter().find_map(|&(prefix, op)| {
            let width = name.strip_prefix(prefix)?.parse().ok()?;
            (1..=64).contains(&width).then_some((op, width))
        });
        let array = match name {
            "fill" => return Ok(terms.fill(self.operand(Sort::Int, ")")?)),
            "store" => Some(self.operand(Sort::Array, ",")?),
            _ if bit_op.is_some() || ["div", "mod", "min", "max"].contains(&name) => None,
            _ => return Err(self.error_at(start, format!("there is no function `{name}`"))),
        };
        let (a, b) = (self.operand(Sort::Int, ",")?, self.operand(Sort::Int, ")")?);
        Ok(match (name, array, bit_op) {
            (_, Some(array), _) => terms.store(array, a, b),
            (_, _, Some((op, width))) => terms.bits(op, width, a, b),
            ("div", ..) => terms.div(a, b),
            ("mod", ..) => terms.modulo(a, b),
            _ => {
                let is_max = name == "max";
                let result = terms.ite(terms.literal(terms.le(a, b), is_max), b, a);
                if result > a.max(b) {
                    self.extremes.push((result, is_max, [a, b]));
                }
                result
            }
        })
    }
}
