//! The syntax tree.

use crate::lexer::Token;
use scoopc_ir::graph::Place;

#[derive(Clone)]
pub struct Term {
    pub form: Form,
    pub place: Place,
}

#[derive(Clone)]
pub enum Form {
    /// The token says how the name was written.
    Atom(Token, String, Vec<Term>),
    Link(String),
    /// With its attribute.
    Hyperlink(String, Option<String>),
    /// The elements, and the tail.
    List(Vec<Term>, Box<Term>),
    /// In parentheses, and not just one.
    Group(Vec<Term>),
    Membrane {
        name: String,
        is_stable: bool,
        contents: Vec<Term>,
    },
    /// With its links and its bundle, if it has brackets.
    Context(String, Option<(Vec<String>, Option<String>)>),
    RuleContext(String),
    Rule(Box<Rule>),
}

#[derive(Clone, Default)]
pub struct Rule {
    pub name: String,
    pub head: Vec<Term>,
    pub guard: Vec<Term>,
    pub body: Vec<Term>,
}

impl Term {
    pub fn atom(name: &str, arguments: Vec<Term>, place: Place) -> Term {
        let form = Form::Atom(Token::Name, name.to_owned(), arguments);
        Term { form, place }
    }

    /// The operands, if it is this operator.
    pub fn operands_of(&self, operator: &str) -> &[Term] {
        match &self.form {
            Form::Atom(Token::Name, name, arguments) if name == operator => arguments,
            _ => &[],
        }
    }
}
