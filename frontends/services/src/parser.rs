//! From tokens to syntax trees.

use crate::lexer::{Token, tokens};
use crate::syntax::{Form, Procedure, Service, Statement, Word};
use scoopc_ir::{Diagnostic, FileId};

/// Bounds the recursion of the parser, and of all that walks a block.
const MAX_NESTING: usize = 200;

type Parsed<T> = Result<T, Box<Diagnostic>>;

struct Parser<'t> {
    tokens: Vec<(Token, Word<'t>)>,
    next: usize,
}

pub fn parse(text: &str, source: usize, file: FileId) -> Parsed<Vec<Service<'_>>> {
    let tokens = tokens(text, source, file);
    let (mut parser, mut services) = (Parser { tokens, next: 0 }, Vec::new());
    while parser.next + 1 < parser.tokens.len() {
        services.push(parser.service()?);
    }
    Ok(services)
}

impl<'t> Parser<'t> {
    fn peek(&self) -> Word<'t> {
        self.tokens[self.next].1
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        let message = match self.peek().text {
            "" => format!("expected {what}, and the file ends"),
            found => format!("expected {what}, found `{}`", found.escape_debug()),
        };
        Err(self.peek().error(message).into())
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek().text == text;
        self.next += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, texts: &[&str]) -> Parsed<()> {
        match texts.iter().find(|text| !self.eat(text)) {
            Some(missing) => self.expected(&format!("`{missing}`")),
            None => Ok(()),
        }
    }

    fn name(&mut self, what: &str) -> Parsed<Word<'t>> {
        let (Token::Name, word) = self.tokens[self.next] else {
            return self.expected(what);
        };
        self.next += 1;
        Ok(word)
    }

    fn service(&mut self) -> Parsed<Service<'t>> {
        self.expect(&["service"])?;
        let mut service = Service {
            name: self.name("the name of a service")?,
            requires: Vec::new(),
            procedures: Vec::new(),
        };
        self.expect(&["{"])?;
        while !self.eat("}") {
            match self.peek().text {
                "requires" => {
                    while self.eat("requires") || self.eat(",") {
                        service.requires.push(self.name("the name of a procedure")?);
                    }
                    self.expect(&[";"])?;
                }
                "async" | "proc" => service.procedures.push(self.procedure()?),
                _ => return self.expected("`requires`, `proc`, `async proc` or `}`"),
            }
        }
        Ok(service)
    }

    fn procedure(&mut self) -> Parsed<Procedure<'t>> {
        let is_async = self.eat("async");
        self.expect(&["proc"])?;
        let name = self.name("the name of a procedure")?;
        self.expect(&["(", ")"])?;
        Ok(Procedure {
            name,
            is_async,
            body: self.block(0)?,
        })
    }

    fn block(&mut self, depth: usize) -> Parsed<Vec<Statement<'t>>> {
        if depth > MAX_NESTING {
            let message = format!("nesting is limited to {MAX_NESTING} levels");
            return Err(self.peek().error(message).into());
        }
        self.expect(&["{"])?;
        let mut statements = Vec::new();
        while !self.eat("}") {
            statements.push(self.statement(depth)?);
        }
        Ok(statements)
    }

    fn statement(&mut self, depth: usize) -> Parsed<Statement<'t>> {
        let has_label = self
            .tokens
            .get(self.next + 1)
            .is_some_and(|(_, next)| next.text == ":");
        let label = has_label.then(|| self.name("a label")).transpose()?;
        self.next += usize::from(has_label);
        let span = self.peek().span;
        let form = if self.eat("if") {
            self.expect(&["(", "*", ")"])?;
            let first = self.block(depth + 1)?;
            let second = self.eat("else").then(|| self.block(depth + 1));
            Form::If(first, second.transpose()?.unwrap_or_default())
        } else if self.eat("while") {
            self.expect(&["(", "*", ")"])?;
            Form::While(self.block(depth + 1)?)
        } else {
            let form = self.simple_statement()?;
            self.expect(&[";"])?;
            form
        };
        Ok(Statement { label, span, form })
    }

    fn simple_statement(&mut self) -> Parsed<Form<'t>> {
        Ok(if self.eat("skip") {
            Form::Skip
        } else if self.eat("return") {
            Form::Return
        } else if self.eat("sync") {
            Form::Sync(self.name("the name of a procedure")?)
        } else {
            let callee = self.name("a statement")?;
            self.expect(&["(", ")"])?;
            Form::Call(callee)
        })
    }
}
