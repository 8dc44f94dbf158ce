//! First-class rules: an atom `':-'({Head}, {Guard}, {Body})` acts as a rule while it is there.
//!
//! After Tsunekawa, Tomioka and Ueda, "Implementation of LMNtal Model Checkers: a Metaprogramming
//! Approach" (META 2016).

use super::{Matcher, Rules};
use crate::graph::{Header, NodeId, Port};
use crate::symbols::Functor;
use scoopc_ir::graph::{self, Atom, Context, Item, Membrane, Name, Place, Process};
use std::sync::Arc;

/// As in the text of a program.
const MAX_NESTING: usize = 500;

impl Matcher<'_> {
    /// The rules that the atoms of a membrane stand for.
    pub fn first_class(&mut self, membrane: NodeId) -> Rules {
        let atoms: Vec<NodeId> = self.graph.with_functor(membrane, Functor::RULE).collect();
        let rule = |atom: NodeId| {
            let [head, guard, body] = [0, 1, 2].map(|index| self.membrane_at(atom.port(index)));
            let parts = [head?, guard?, body?];
            let mut nodes = vec![atom, parts[0], parts[1], parts[2]];
            nodes.sort_unstable();
            nodes.dedup();
            let key = self.store(membrane, Header::default(), &nodes)?;
            if let Some(known) = self.world.first_class.get(&key) {
                return Some(known.clone());
            }
            let compiled = self
                .read_rule(atom, parts)
                .ok_or("it is too deep".to_owned())
                .and_then(|rule| crate::compile::rule(self.world, &rule).map_err(|e| e.message));
            let fail = |fault| {
                self.world
                    .give_up(format!("in a first-class rule: {fault}"))
            };
            let compiled = Arc::new(compiled.map_err(fail).ok()?);
            self.world.first_class.insert(key, compiled.clone());
            Some(compiled)
        };
        atoms.into_iter().filter_map(rule).collect()
    }

    fn read_rule(&mut self, atom: NodeId, [head, guard, body]: [NodeId; 3]) -> Option<graph::Rule> {
        let atom_of = |item| match item {
            Item::Atom(atom) => Some(atom),
            _ => None,
        };
        let guard = self.read(guard, atom, true, 0)?;
        Some(graph::Rule {
            name: "':-'".to_owned(),
            head: self.read(head, atom, false, 0)?,
            guard: guard.into_iter().filter_map(atom_of).collect(),
            body: self.read(body, atom, false, 0)?,
            ..graph::Rule::default()
        })
    }

    fn symbol(&self, node: NodeId) -> &str {
        let symbols = &self.world.symbols;
        symbols.text(symbols.signature(self.graph[node].functor).name)
    }

    /// A hyperlink stands for a name, which can then occur more than twice.
    fn link_name(&self, port: Port, in_guard: bool) -> String {
        let far = self.graph.far(port);
        if self.graph[far.node].functor == Functor::HYPERLINK {
            return format!("H{}", self.graph.datum(far.node).value);
        }
        match self.symbol(far.node).strip_prefix('$').filter(|_| in_guard) {
            Some(context) => context.to_owned(),
            None => format!("~{}.{}", far.min(port).node, far.min(port).index),
        }
    }

    fn read(
        &mut self,
        membrane: NodeId,
        rule: NodeId,
        in_guard: bool,
        depth: usize,
    ) -> Option<Process> {
        self.open(membrane);
        let (mut process, place) = (Process::new(), Place::default());
        for node in self.graph.children(membrane).collect::<Vec<_>>() {
            let (functor, fars) = (self.graph[node].functor, self.graph.neighbours(node));
            if functor == Functor::HYPERLINK || fars.iter().any(|far| far.node == rule) {
                continue;
            }
            let ports = 0..fars.len() as u32;
            let links: Vec<String> = ports
                .map(|i| self.link_name(node.port(i), in_guard))
                .collect();
            process.push(match self.symbol(node) {
                _ if functor == Functor::MEMBRANE => Item::Membrane(Membrane {
                    name: self
                        .world
                        .symbols
                        .text(self.graph.membrane(node).header.name)
                        .to_owned(),
                    is_stable: false,
                    process: (depth < MAX_NESTING)
                        .then(|| self.read(node, rule, false, depth + 1))??,
                    place,
                }),
                symbol if let Some(name) = symbol.strip_prefix('$') => Item::Context(Context {
                    name: name.to_owned(),
                    bundle: links.is_empty().then(|| name.to_owned()),
                    links,
                    place,
                }),
                symbol if let Some(name) = symbol.strip_prefix('@') => {
                    Item::RuleContext(name.to_owned(), place)
                }
                symbol if symbol == if in_guard { ":=" } else { "==" } => {
                    Item::Atom(Atom::new("=", links, place))
                }
                _ => {
                    let name: Name = self.world.symbols.name_of(self.graph.datum(node));
                    Item::Atom(Atom { name, links, place })
                }
            });
        }
        Some(process)
    }
}
