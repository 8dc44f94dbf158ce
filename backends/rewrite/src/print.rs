//! A graph in LMNtal's syntax. An atom is written inside the one that its last link leads to.

use crate::World;
use crate::graph::{Graph, NodeId, Port};
use crate::matcher::Matcher;
use crate::natives::Objects;
use crate::symbols::{Datum, Functor};
use foldhash::{HashMap, HashSet};
use scoopc_ir::graph::Name;

enum Task {
    Text(String),
    /// A child of a membrane, unless it has been written by then.
    Item(NodeId),
    /// What the link from this port leads to.
    Argument(Port),
    /// The same, as the rest of a list.
    Tail(Port),
}

struct Printer<'p> {
    world: &'p World,
    graph: &'p Graph,
    /// The next one is the last.
    tasks: Vec<Task>,
    written: HashSet<NodeId>,
    links: HashMap<Port, usize>,
    hyperlinks: HashMap<i64, usize>,
}

/// The contents of a membrane that no link leaves.
pub fn show(matcher: &mut Matcher, outermost: NodeId) -> String {
    matcher.load_objects();
    let mut pending = vec![outermost];
    while let Some(membrane) = pending.pop() {
        matcher.open(membrane);
        pending.extend(matcher.graph.with_functor(membrane, Functor::MEMBRANE));
    }
    let (world, graph) = (&*matcher.world, &*matcher.graph);
    let mut printer = Printer {
        world,
        graph,
        tasks: Default::default(),
        written: Default::default(),
        links: Default::default(),
        hyperlinks: Default::default(),
    };
    printer.contents(outermost);
    let mut out = String::new();
    while let Some(task) = printer.tasks.pop() {
        match task {
            Task::Text(text) if text == "}" => out.replace_range(out.trim_end().len().., "}"),
            Task::Text(text) => out += &text,
            Task::Item(node) => printer.item(node),
            Task::Argument(port) => printer.argument(port),
            Task::Tail(port) => printer.tail(port),
        }
    }
    out.trim_end().to_owned()
}

fn text(text: &str) -> Task {
    Task::Text(text.to_owned())
}

pub fn spell(name: &Name) -> String {
    let is_plain = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_lowercase())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    match name {
        Name::Symbol(name) if is_plain(name) => name.clone(),
        Name::Symbol(name) => format!("'{}'", name.replace('\'', "''")),
        Name::Qualified(name) => name.clone(),
        Name::Int(value) => value.to_string(),
        Name::Float(value) => format!("{value:?}"),
        Name::Text(text) => format!("{text:?}"),
    }
}

impl Printer<'_> {
    fn schedule(&mut self, in_order: Vec<Task>) {
        self.tasks.extend(in_order.into_iter().rev());
    }

    /// Lower ones start terms, and higher ones are inside them where they can be.
    fn rank(&self, id: NodeId) -> (u8, u16, u32) {
        let node = &self.graph[id];
        let is_data = node.functor <= Functor::CONS;
        let name = self.world.symbols.signature(node.functor).name;
        (is_data.into(), node.arity, name)
    }

    /// Whether the atom is written in the place of its last link.
    fn is_nested(&self, id: NodeId) -> bool {
        self.graph.neighbours(id).last().is_some_and(|far| {
            let other = &self.graph[far.node];
            let is_mutual = far.index + 1 == other.arity.into();
            other.parent == self.graph[id].parent
                && (!is_mutual || self.rank(far.node) < self.rank(id))
        })
    }

    fn contents(&mut self, membrane: NodeId) {
        let is_shown = |&id: &NodeId| Objects::snapshot_named_by(self.graph.datum(id)).is_none();
        let mut children = Vec::from_iter(self.graph.children(membrane).filter(is_shown));
        children.sort_by_cached_key(|&id| {
            let is_membrane = self.graph[id].functor == Functor::MEMBRANE;
            let first = self
                .graph
                .neighbours(id)
                .first()
                .map(|far| self.graph.datum(far.node));
            let first = first.and_then(Datum::as_int);
            (is_membrane, self.is_nested(id), self.rank(id).2, first)
        });
        let sets = self
            .world
            .rule_table
            .sets_of(self.graph.membrane(membrane).header.rules);
        let rules = sets.map(|set| Task::Text(format!("@{}. ", set.as_u32())));
        self.schedule(children.into_iter().map(Task::Item).chain(rules).collect());
    }

    fn item(&mut self, id: NodeId) {
        if !self.written.contains(&id) {
            self.tasks.push(text(". "));
            self.node(id, self.graph[id].arity.into());
        }
    }

    /// With its first `shown` links.
    fn node(&mut self, id: NodeId, shown: u32) {
        self.written.insert(id);
        let (datum, symbols) = (self.graph.datum(id), &self.world.symbols);
        let name = match datum.functor {
            Functor::MEMBRANE => {
                self.tasks.push(text("}"));
                self.contents(id);
                let name = symbols.text(self.graph.membrane(id).header.name);
                return self.tasks.push(Task::Text(format!("{name}{{")));
            }
            Functor::CONS if shown == 2 => {
                return self.schedule(vec![
                    text("["),
                    Task::Argument(id.port(0)),
                    Task::Tail(id.port(1)),
                ]);
            }
            Functor::PLUS if shown == 1 => "+".to_owned(),
            Functor::NIL if shown == 0 => "[]".to_owned(),
            Functor::OBJECT => format!("<{}>", self.world.objects.class(datum).unwrap_or("freed")),
            Functor::HYPERLINK => {
                let next = self.hyperlinks.len();
                format!("!H{}", self.hyperlinks.entry(datum.value).or_insert(next))
            }
            _ => spell(&symbols.name_of(datum)),
        };
        let mut tasks = vec![Task::Text(name)];
        for index in 0..shown {
            tasks.extend([
                text(if index == 0 { "(" } else { "," }),
                Task::Argument(id.port(index)),
            ]);
        }
        if shown > 0 {
            tasks.push(text(")"));
        }
        self.schedule(tasks);
    }

    /// The atom at the other end, if this is its last link and it can be written here.
    fn inner(&self, port: Port) -> Option<NodeId> {
        let (far, graph) = (self.graph.far(port), self.graph);
        let is_last = far.index + 1 == graph[far.node].arity.into();
        let is_beside = graph[far.node].parent == graph[port.node].parent;
        (is_last && is_beside && !self.written.contains(&far.node)).then_some(far.node)
    }

    fn argument(&mut self, port: Port) {
        let far = self.graph.far(port);
        let holder = self.graph[far.node].parent;
        let is_handle = self.graph[far.node].functor == Functor::PLUS
            && self.graph[holder].parent == self.graph[port.node].parent;
        if let Some(inner) = self.inner(port) {
            self.node(inner, far.index);
        } else if is_handle && !self.written.contains(&holder) {
            self.written.insert(far.node);
            self.node(holder, 0);
        } else {
            let next = self.links.len();
            let number = *self.links.entry(port.min(far)).or_insert(next);
            self.tasks.push(Task::Text(format!("L{number}")));
        }
    }

    fn tail(&mut self, port: Port) {
        let inner = self
            .inner(port)
            .map(|inner| (inner, self.graph[inner].functor));
        self.written.extend(
            inner
                .filter(|(_, functor)| [Functor::CONS, Functor::NIL].contains(functor))
                .map(|(node, _)| node),
        );
        self.schedule(match inner {
            Some((_, Functor::NIL)) => vec![text("]")],
            Some((cell, Functor::CONS)) => {
                vec![
                    text(","),
                    Task::Argument(cell.port(0)),
                    Task::Tail(cell.port(1)),
                ]
            }
            _ => vec![text("|"), Task::Argument(port), text("]")],
        });
    }
}
