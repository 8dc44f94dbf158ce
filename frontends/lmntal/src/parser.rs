//! From tokens to syntax trees, by precedence climbing.

use crate::Parsed;
use crate::lexer::{Token, Word, tokens, unquote};
use crate::syntax::{Form, Rule, Term};
use scoopc_ir::graph::{Atom, Place, Typedef};

/// Bounds the recursion of the parser, and of all that walks a term.
const MAX_NESTING: usize = 500;
const LOOSEST: u8 = 6;

pub struct Parser<'t> {
    words: Vec<Word<'t>>,
    next: usize,
    depth: usize,
    /// A type holds in the whole program, wherever it is defined.
    pub types: Vec<Typedef>,
}

/// How loosely a binary operator binds.
fn looseness(word: Word) -> Option<u8> {
    Some(match (word.token, word.text) {
        (Token::Operator, "^") => 1,
        (Token::Operator, "**") | (Token::Name, "mod") => 2,
        (Token::Operator, "*" | "/" | "*." | "/.") | (Token::Name, "logand" | "ash") => 3,
        (Token::Operator, "+" | "-" | "+." | "-.") | (Token::Name, "logior" | "logxor") => 4,
        (Token::Operator, "~") => return None,
        (Token::Operator, _) => 5,
        (Token::Mark, ":") => LOOSEST,
        _ => return None,
    })
}

impl<'t> Parser<'t> {
    pub fn new(text: &'t str, part: Place) -> Parsed<Parser<'t>> {
        Ok(Parser {
            words: tokens(text, part)?,
            next: 0,
            depth: 0,
            types: Vec::new(),
        })
    }

    fn ahead(&self, distance: usize) -> Word<'t> {
        self.words[(self.next + distance).min(self.words.len() - 1)]
    }

    fn take(&mut self) -> Word<'t> {
        self.next += 1;
        self.words[(self.next - 1).min(self.words.len() - 1)]
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.ahead(0).text == text;
        self.next += usize::from(is_next);
        is_next
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        Err(self.ahead(0).place.error(match self.ahead(0).text {
            "" => format!("expected {what}, and the text ends"),
            found => format!("expected {what}, found `{found}`"),
        }))
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) {
            Ok(())
        } else {
            self.expected(&format!("`{text}`"))
        }
    }

    pub fn expect_end(&self) -> Parsed<()> {
        match self.ahead(0).token {
            Token::End => Ok(()),
            _ => self.expected("`,` or `.`"),
        }
    }

    fn word(&mut self, token: Token, what: &str) -> Parsed<String> {
        if self.ahead(0).token == token {
            Ok(self.take().text.to_owned())
        } else {
            self.expected(what)
        }
    }

    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            Err(self
                .ahead(0)
                .place
                .error(format!("nesting is limited to {MAX_NESTING}")))
        } else {
            Ok(())
        }
    }

    /// Processes and rules, separated by full stops.
    pub fn world(&mut self) -> Parsed<Vec<Term>> {
        let mut all = self.clause()?;
        while self.eat(".") {
            all.extend(self.clause()?);
        }
        Ok(all)
    }

    /// Processes, or one rule.
    pub fn clause(&mut self) -> Parsed<Vec<Term>> {
        let Word { text, place, .. } = self.ahead(0);
        if text == "typedef" && self.ahead(1).token == Token::Name {
            self.next += 1;
            return self.typedef().map(|()| Vec::new());
        }
        let mut rule = Rule::default();
        if self.ahead(1).text == "@@" {
            (rule.name, self.next) = (text.to_owned(), self.next + 2);
        }
        rule.head = self.processes()?;
        if self.eat("\\") {
            rule.body = rule.head.clone();
            rule.head.extend(self.processes()?);
        } else if rule.name.is_empty() && self.ahead(0).text != ":-" {
            return Ok(rule.head);
        }
        self.expect(":-")?;
        let mut body = self.processes()?;
        if self.eat("|") {
            rule.guard = std::mem::replace(&mut body, self.processes()?);
        }
        rule.body.extend(body);
        let form = Form::Rule(Box::new(rule));
        Ok(vec![Term { form, place }])
    }

    /// `name(Links) { atoms. atoms :- types. }`
    fn typedef(&mut self) -> Parsed<()> {
        let Word { text, place, .. } = self.take();
        let mut head = Atom::new(text, Vec::new(), place);
        self.expect("(")?;
        while head.links.is_empty() || self.eat(",") {
            if head.links.iter().any(|link| link == self.ahead(0).text) {
                return self.expected("a link of another name");
            }
            head.links.push(self.word(Token::Link, "a link")?);
        }
        self.expect(")")?;
        self.expect("{")?;
        let mut productions = Vec::new();
        while !self.eat("}") {
            let (place, mut written) = (self.ahead(0).place, Rule::default());
            written.head = self.processes()?;
            if self.eat(":-") {
                written.guard = self.processes()?;
            }
            if !self.eat(".") && self.ahead(0).text != "}" {
                return self.expected("`,`, `.` or `}`");
            }
            let production = crate::expand::rule(&written, place)?;
            if !production.negations.is_empty() {
                return Err(place.error("a type cannot have a negation"));
            }
            productions.push(production);
        }
        self.types.push(Typedef { head, productions });
        Ok(())
    }

    fn processes(&mut self) -> Parsed<Vec<Term>> {
        let mut all = Vec::new();
        while !["", ".", ")", "}", "}/", ":-", "|", "\\"].contains(&self.ahead(0).text) {
            let place = self.ahead(0).place;
            all.push(if self.eat("\\+") {
                Term::atom("\\+", vec![self.term(LOOSEST)?], place)
            } else {
                self.term(LOOSEST)?
            });
            if !self.eat(",") {
                break;
            }
        }
        Ok(all)
    }

    fn term(&mut self, most: u8) -> Parsed<Term> {
        let depth = self.depth;
        self.deepen()?;
        let mut left = self.signed()?;
        while let Some(level) = looseness(self.ahead(0)).filter(|&level| level <= most) {
            let operator = self.take();
            let right = self.term(level - u8::from(level < LOOSEST))?;
            left = Term::atom(operator.text, vec![left, right], operator.place);
            self.deepen()?;
        }
        self.depth = depth;
        Ok(left)
    }

    fn signed(&mut self) -> Parsed<Term> {
        let Word { text, place, .. } = self.ahead(0);
        if !["+", "-", "+.", "-."].iter().any(|sign| self.eat(sign)) {
            return self.unit();
        }
        let mut operand = self.unit()?;
        if let Form::Atom(Token::Name | Token::Number, digits, arguments) = &mut operand.form
            && digits.starts_with(|c: char| c.is_ascii_digit() || c == '.')
            && (arguments.is_empty() && text.len() == 1)
        {
            digits.insert_str(0, text);
            return Ok(operand);
        }
        Ok(Term::atom(text, vec![operand], place))
    }

    fn unit(&mut self) -> Parsed<Term> {
        let word = self.take();
        let form = match (word.token, word.text) {
            (Token::Link, name) => Form::Link(name.to_owned()),
            (Token::Name, name) if self.eat("{") => self.membrane(name)?,
            (Token::Name | Token::Path | Token::Number | Token::Quoted | Token::Text, _) => {
                self.atom(word)?
            }
            (_, "{") => self.membrane("")?,
            (_, "[") => self.list(word.place)?,
            (_, "(") => return self.parenthesised(word.place),
            (_, "$") => self.context()?,
            (_, "@") => Form::RuleContext(self.word(Token::Name, "a name")?),
            (_, "!") => {
                let name = self.word(Token::Link, "the name of a hyperlink")?;
                let attribute = self.eat(":").then(|| self.take().text.to_owned());
                Form::Hyperlink(name, attribute)
            }
            _ => {
                self.next -= 1;
                return self.expected("a process");
            }
        };
        let place = word.place;
        Ok(Term { form, place })
    }

    fn atom(&mut self, word: Word) -> Parsed<Form> {
        let name = match word.token {
            Token::Quoted | Token::Text => unquote(word),
            _ => word.text.to_owned(),
        };
        if word.token == Token::Quoted && name.starts_with("/*inline") {
            return Err(word.place.error("inline Java is not supported"));
        }
        let mut arguments = Vec::new();
        if self.eat("(") {
            arguments = self.processes()?;
            self.expect(")")?;
        }
        Ok(Form::Atom(word.token, name, arguments))
    }

    fn parenthesised(&mut self, place: Place) -> Parsed<Term> {
        let is_operator = self.ahead(0).token == Token::Operator && self.ahead(1).text == ")";
        let mut terms = if is_operator {
            vec![Term::atom(self.take().text, Vec::new(), place)]
        } else {
            self.clause()?
        };
        self.expect(")")?;
        if terms.len() == 1 {
            return Ok(terms.remove(0));
        }
        let form = Form::Group(terms);
        Ok(Term { form, place })
    }

    fn membrane(&mut self, name: &str) -> Parsed<Form> {
        let (contents, is_stable) = (self.world()?, self.eat("}/"));
        if !is_stable && !self.eat("}") {
            return self.expected("`,`, `.` or `}`");
        }
        Ok(Form::Membrane {
            name: name.to_owned(),
            is_stable,
            contents,
        })
    }

    fn list(&mut self, place: Place) -> Parsed<Form> {
        let mut tail = Term::atom("[]", Vec::new(), place);
        if self.eat("]") {
            return Ok(tail.form);
        }
        let mut elements = vec![self.term(LOOSEST)?];
        while self.eat(",") {
            elements.push(self.term(LOOSEST)?);
        }
        if self.eat("|") {
            tail = self.term(LOOSEST)?;
        }
        self.expect("]")?;
        Ok(Form::List(elements, Box::new(tail)))
    }

    fn context(&mut self) -> Parsed<Form> {
        let name = self.word(Token::Name, "a name")?;
        if !self.eat("[") {
            return Ok(Form::Context(name, None));
        }
        let (mut links, mut bundle) = (Vec::new(), None);
        while self.ahead(0).token == Token::Link {
            links.push(self.take().text.to_owned());
            if !self.eat(",") {
                break;
            }
        }
        if self.eat("|") {
            self.expect("*")?;
            bundle = Some(self.word(Token::Link, "the name of a bundle")?);
        }
        self.expect("]")?;
        Ok(Form::Context(name, Some((links, bundle))))
    }
}
