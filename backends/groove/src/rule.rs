//! A rule as GROOVE draws it: one graph, whose elements have roles.

use crate::gxl::Gxl;
use indexmap::IndexMap;
use std::io::{self, Write};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Keep,
    Delete,
    Create,
    Forbid,
}

impl Role {
    fn prefix(self) -> &'static str {
        match self {
            Role::Keep => "",
            Role::Delete => "del:",
            Role::Create => "new:",
            Role::Forbid => "not:",
        }
    }
}

struct Node {
    ty: String,
    role: Role,
    quantifier: Option<usize>,
}

struct Quantifier {
    needs_match: bool,
    outer: Option<usize>,
}

pub(crate) struct Rule {
    pub name: String,
    /// None for a condition, which GROOVE tests in every state.
    priority: Option<usize>,
    nodes: IndexMap<String, Node>,
    /// By source, label and target.
    edges: IndexMap<(usize, String, usize), Role>,
    quantifiers: Vec<Quantifier>,
    /// The quantifier of the nodes that are being added.
    innermost: Option<usize>,
}

impl Rule {
    pub fn new(name: &str, priority: Option<usize>) -> Rule {
        Rule {
            name: name.to_owned(),
            priority,
            nodes: IndexMap::new(),
            edges: IndexMap::new(),
            quantifiers: Vec::new(),
            innermost: None,
        }
    }

    pub fn node(&mut self, role: Role, name: &str, ty: &str) -> Result<(), String> {
        let node = Node {
            ty: ty.to_owned(),
            role,
            quantifier: self.innermost,
        };
        match self.nodes.insert(name.to_owned(), node) {
            Some(_) => Err(format!("{name} is declared twice")),
            None => Ok(()),
        }
    }

    pub fn delete(&mut self, node: &str) -> Result<(), String> {
        let index = self.find(node)?;
        self.nodes[index].role = Role::Delete;
        Ok(())
    }

    /// Mentioning an edge again gives it the new role.
    pub fn edge(&mut self, role: Role, from: &str, label: String, to: &str) -> Result<(), String> {
        let ends = [self.find(from)?, self.find(to)?];
        // GROOVE puts an edge on the level of its innermost end.
        let is_inside = |&end: &usize| self.nodes[end].quantifier == self.innermost;
        if !ends.iter().any(is_inside) {
            return Err(format!("`{label}` has no end inside its `forall`"));
        }
        self.edges.insert((ends[0], label, ends[1]), role);
        Ok(())
    }

    /// Repeats what `body` adds for each of its matches.
    pub fn quantify<T>(&mut self, needs_match: bool, body: impl FnOnce(&mut Rule) -> T) -> T {
        let outer = self.innermost.replace(self.quantifiers.len());
        self.quantifiers.push(Quantifier { needs_match, outer });
        let result = body(self);
        self.innermost = outer;
        result
    }

    fn find(&self, node: &str) -> Result<usize, String> {
        let index = self.nodes.get_index_of(node);
        index.ok_or_else(|| format!("{node} is not declared"))
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut gxl = Gxl::begin(out, &self.name, "rule")?;
        if let Some(priority) = self.priority {
            gxl.property("priority", priority)?;
            gxl.property("actionRole", "transformer")?;
        }
        let node = |index| format!("n{index}");
        let quantifier = |index| format!("q{index}");
        for (index, Quantifier { needs_match, outer }) in self.quantifiers.iter().enumerate() {
            let label = if *needs_match { "forallx:" } else { "forall:" };
            gxl.node(quantifier(index), label)?;
            if let Some(outer) = *outer {
                gxl.edge(quantifier(index), "in", quantifier(outer))?;
            }
        }
        for (index, (name, declared)) in self.nodes.iter().enumerate() {
            gxl.node(node(index), format_args!("type:{}", declared.ty))?;
            gxl.label(node(index), format_args!("id:{name}"))?;
            if declared.role != Role::Keep {
                gxl.label(node(index), declared.role.prefix())?;
            }
            if let Some(level) = declared.quantifier {
                gxl.edge(node(index), "@", quantifier(level))?;
            }
        }
        for ((from, label, to), role) in &self.edges {
            let label = format_args!("{}{label}", role.prefix());
            gxl.edge(node(*from), label, node(*to))?;
        }
        gxl.end()
    }
}
