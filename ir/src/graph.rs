//! Hierarchical graphs and their rewrite rules: LMNtal without its abbreviations.
//!
//! Every argument is the name of a link. A name that a rule's guard mentions stands for a typed
//! value instead, and may occur any number of times.

use crate::{Diagnostic, Label};

/// Bytes of a text among the [sources](crate::Sources).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub source: usize,
    pub start: usize,
    pub end: usize,
}

impl Place {
    pub fn error(self, message: impl std::fmt::Display) -> Box<Diagnostic> {
        let label = Label::primary(self.source, self.start..self.end);
        Box::new(Diagnostic::error().with_message(message).with_label(label))
    }
}

/// An atom that is no symbol has one link.
#[derive(Clone, Debug, PartialEq)]
pub enum Name {
    Symbol(String),
    /// `module.name`: whatever membrane it is made in gets the rules of the module.
    Qualified(String),
    Int(i64),
    Float(f64),
    Text(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Atom {
    pub name: Name,
    pub links: Vec<String>,
    pub place: Place,
}

impl Atom {
    pub fn new(symbol: &str, links: Vec<String>, place: Place) -> Atom {
        let name = Name::Symbol(symbol.to_owned());
        Atom { name, links, place }
    }

    /// Empty unless it is a plain symbol.
    pub fn symbol(&self) -> &str {
        match &self.name {
            Name::Symbol(symbol) => symbol,
            _ => "",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Membrane {
    /// Empty if it has none.
    pub name: String,
    /// In a head: no rule can apply inside it.
    pub is_stable: bool,
    pub process: Process,
    pub place: Place,
}

/// `$name[links | *bundle]`
#[derive(Clone, Debug, PartialEq)]
pub struct Context {
    pub name: String,
    pub links: Vec<String>,
    /// Stands for any further links that leave it.
    pub bundle: Option<String>,
    pub place: Place,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Atom(Atom),
    Membrane(Membrane),
    Context(Context),
    /// `@name`
    RuleContext(String, Place),
    Rule(Rule),
}

pub type Process = Vec<Item>;

/// `\+($p = ..., $q = ...)`: the contexts do not all match their patterns.
pub type Negation = Vec<(Context, Process)>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rule {
    /// Empty if it has none.
    pub name: String,
    pub head: Process,
    /// Each atom relates typed values, and gives its result last.
    pub guard: Vec<Atom>,
    pub negations: Vec<Negation>,
    pub body: Process,
    pub place: Place,
}

/// A type of graphs, as a grammar.
#[derive(Clone, Debug, PartialEq)]
pub struct Typedef {
    /// Its name and its links.
    pub head: Atom,
    /// Each has atoms as its head, and the types of the other parts as its guard.
    pub productions: Vec<Rule>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    /// A rule without a head, whose body is the initial graph.
    pub start: Rule,
    /// The rules of modules that are not part of the graph.
    pub modules: Vec<(String, Vec<Rule>)>,
    /// Rules that apply in every membrane.
    pub system: Vec<Rule>,
    pub types: Vec<Typedef>,
}

/// Visits the items of a process, and those in its membranes and rules.
pub fn walk<'p>(process: &'p [Item], visit: &mut impl FnMut(&'p Item)) {
    for item in process {
        visit(item);
        match item {
            Item::Membrane(membrane) => walk(&membrane.process, visit),
            Item::Rule(rule) => walk(&rule.body, visit),
            Item::Atom(_) | Item::Context(_) | Item::RuleContext(..) => {}
        }
    }
}

/// The module that an atom asks for.
pub fn module_of(atom: &Atom) -> Option<&str> {
    match &atom.name {
        Name::Qualified(path) => path.split('.').next(),
        _ => None,
    }
}
