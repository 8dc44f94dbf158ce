//! The atoms that the rewriter itself gives meaning to. The last link is the result. A call waits
//! until its arguments are there, so calls nest like expressions.

mod collections;
mod membranes;
mod meta;
mod objects;
mod output;
mod values;

pub use meta::{Source, answer};
pub use objects::Objects;

use crate::graph::{NodeId, Port};
use crate::matcher::Matcher;
use crate::rule::{Action, HOME, Op, Rule, RuleLabel};
use crate::symbols::{Datum, Functor, Symbols};
use scoopc_ir::graph::Place;

/// Gives None, and changes nothing, if the call has to wait. Its caller removes the atom.
pub type Native = fn(&mut Call) -> Option<()>;

/// The atoms that native calls make in a search. They are named beforehand, so that the processes
/// of a cluster number them alike.
pub const RESULTS: [(&str, usize); 6] = [
    ("true", 1),
    ("false", 1),
    ("success", 2),
    ("fail", 2),
    ("copied", 3),
    ("killed", 1),
];

/// Each with its module, its name and its number of links.
pub fn all() -> impl Iterator<Item = (&'static str, &'static str, usize, Native)> {
    let all = [meta::ALL, collections::ALL, membranes::ALL, output::ALL]
        .into_iter()
        .flatten();
    all.map(|&(name, arity, native)| (name.split('.').next().unwrap_or(name), name, arity, native))
}

pub fn rule(symbols: &mut Symbols, name: &str, arity: usize, native: Native) -> Rule {
    let to = HOME + 1;
    let within = HOME;
    let functor = symbols.functor(name, arity, true);
    Rule {
        label: RuleLabel {
            name: name.to_owned(),
            place: Place::default(),
        },
        needs: functor.bit(),
        registers: to + 1,
        plan: vec![Op::Find {
            to,
            within,
            functor,
        }],
        action: Action::Native(native),
        has_uniq: false,
    }
}

pub struct Call<'c, 'a> {
    matcher: &'c mut Matcher<'a>,
    atom: NodeId,
    home: NodeId,
    /// The atom stays, for the caller of the rewriter to answer.
    stays: bool,
    has_loaded_objects: bool,
}

impl Matcher<'_> {
    pub fn call(&mut self, native: impl FnOnce(&mut Call) -> Option<()>, atom: NodeId) -> bool {
        let mut call = Call {
            home: self.graph[atom].parent,
            matcher: self,
            atom,
            stays: false,
            has_loaded_objects: false,
        };
        let is_done = native(&mut call).is_some();
        let Call {
            stays,
            has_loaded_objects,
            ..
        } = call;
        if is_done && !stays {
            self.graph.remove(atom);
        }
        if has_loaded_objects {
            self.store_objects();
        }
        is_done
    }

    /// The membrane beside an atom that this argument of it stands for.
    pub fn membrane_at(&self, port: Port) -> Option<NodeId> {
        let plus = &self.graph[self.graph.far(port).node];
        let is_beside = self.graph[plus.parent].parent == self.graph[port.node].parent;
        (plus.functor == Functor::PLUS && is_beside).then_some(plus.parent)
    }
}

impl Call<'_, '_> {
    fn arity(&self) -> u32 {
        self.matcher.graph[self.atom].arity.into()
    }

    fn far(&self, index: u32) -> Port {
        self.matcher.graph.far(self.atom.port(index))
    }

    fn membrane(&self, index: u32) -> Option<NodeId> {
        self.matcher.membrane_at(self.atom.port(index))
    }

    /// An argument that is one atom, and no call.
    fn unary(&self, index: u32) -> Option<Datum> {
        let (graph, id) = (&self.matcher.graph, self.far(index).node);
        let is_call = self
            .matcher
            .world
            .symbols
            .signature(graph[id].functor)
            .is_qualified;
        (graph[id].arity == 1 && graph[id].parent == self.home && !is_call).then(|| graph.datum(id))
    }

    fn int(&self, index: u32) -> Option<i64> {
        self.unary(index)?.as_int()
    }

    /// Removes an argument that is one atom.
    fn consume(&mut self, index: u32) {
        self.matcher.graph.remove(self.far(index).node);
    }

    fn give(&mut self, index: u32, port: Port) {
        self.matcher.graph.connect(self.far(index), port);
    }

    /// Hands an argument on as a result.
    fn pass(&mut self, from: u32, to: u32) {
        self.give(to, self.far(from));
    }

    fn make(&mut self, datum: Datum) -> Port {
        self.matcher.graph.add(self.home, datum, 1).port(0)
    }

    fn give_datum(&mut self, index: u32, datum: Datum) {
        let port = self.make(datum);
        self.give(index, port);
    }

    /// Gives `name`, or `name(argument)`.
    fn give_term(&mut self, index: u32, name: &str, argument: Option<Port>) {
        let last = u32::from(argument.is_some());
        let functor = self
            .matcher
            .world
            .symbols
            .functor(name, last as usize + 1, false);
        let atom = self.matcher.graph.add(self.home, functor.into(), last + 1);
        for &inner in argument.iter() {
            self.matcher.graph.connect(atom.port(0), inner);
        }
        self.give(index, atom.port(last));
    }

    fn give_list<T>(&mut self, index: u32, items: Vec<T>, make: impl Fn(&mut Self, T) -> Port) {
        let mut tail = self.far(index);
        for item in items {
            let element = make(self, item);
            let cell = self.matcher.graph.add(self.home, Functor::CONS.into(), 3);
            self.matcher.graph.connect(cell.port(0), element);
            self.matcher.graph.connect(cell.port(2), tail);
            tail = cell.port(1);
        }
        let nil = self.make(Functor::NIL.into());
        self.matcher.graph.connect(nil, tail);
    }

    /// A step of a search must depend on its state alone.
    fn outside_search(&mut self, what: &str) -> Option<()> {
        let is_searching =
            self.matcher.world.is_searching || self.matcher.graph.is_in_transaction();
        if is_searching {
            let reason = format!("{what} works in a run, and not in this search");
            self.matcher.world.give_up(reason);
        }
        (!is_searching).then_some(())
    }
}
