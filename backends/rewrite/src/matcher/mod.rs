//! Runs match plans, by backtracking.

mod apply;
mod contexts;
mod first_class;
mod lazy;
mod shapes;
mod steps;

pub use steps::{Flow, Rules};

use crate::World;
use crate::arithmetic::Function;
use crate::graph::{Graph, NodeId, Port};
use crate::rule::{HOME, Near, Op, Operand, Register, Rule};
use crate::rule_table::RulesId;
use crate::symbols::{Datum, Functor};

#[derive(Clone, Copy, Default)]
pub struct Slot {
    /// With the index of a port, for a link that has been found.
    pub port: Port,
    /// For a membrane, the value is the number of the rules that it was matched with.
    pub datum: Datum,
}

/// A matched ground term.
#[derive(Clone, Default)]
pub struct Ground {
    pub atoms: Vec<NodeId>,
    roots: Vec<Port>,
}

/// The state of a match, and room to work in.
#[derive(Default)]
pub struct Registers {
    pub slots: Vec<Slot>,
    pub grounds: Vec<Ground>,
    taken: Vec<NodeId>,
    /// The position of the rule's set among those of its membrane, if it is there.
    pub origin: Option<usize>,
    /// The membrane's rules, with this match in their history.
    pub recorded: Option<RulesId>,
    sockets: Vec<apply::Socket>,
    pub nodes: Vec<NodeId>,
    /// The membranes in which a step may have enabled rules.
    pub woken: Vec<NodeId>,
    /// Also those that differ only in equal atoms.
    pub wants_every_match: bool,
}

pub struct Matcher<'a> {
    pub world: &'a mut World,
    pub graph: &'a mut Graph,
    pub registers: &'a mut Registers,
}

/// Is told of each match, and returns whether to stop.
pub type Found<'f> = &'f mut dyn FnMut(&mut Matcher) -> bool;

impl Matcher<'_> {
    /// Returns whether it was stopped. `found` must leave the graph as it was, or else stop.
    #[inline]
    pub fn matches(&mut self, rule: &Rule, home: NodeId, found: Found) -> bool {
        if self.registers.slots.len() < rule.registers {
            self.registers.slots.resize(rule.registers, Slot::default());
        }
        self.registers.slots[HOME].port.node = home;
        self.registers.recorded = None;
        self.search(&rule.plan, found)
    }

    #[inline]
    pub fn node(&self, register: Register) -> NodeId {
        self.registers.slots[register].port.node
    }

    #[inline]
    pub fn datum(&self, register: Register) -> Datum {
        self.registers.slots[register].datum
    }

    #[inline]
    pub fn near(&self, near: Near) -> Port {
        match near {
            Near::Atom(register, index) => self.node(register).port(index),
            Near::Inner(link) => self.registers.slots[link].port,
            Near::Outer(link) => self.graph.far(self.registers.slots[link].port),
        }
    }

    #[inline]
    fn take(&mut self, to: Register, node: NodeId) {
        self.graph.set_taken(node, true);
        self.registers.taken.push(node);
        let (port, datum) = (node.port(0), self.graph.datum(node));
        self.registers.slots[to] = Slot { port, datum };
    }

    #[inline]
    fn release(&mut self, mark: usize) {
        while self.registers.taken.len() > mark
            && let Some(node) = self.registers.taken.pop()
        {
            self.graph.set_taken(node, false);
        }
    }

    fn search(&mut self, ops: &[Op], found: Found) -> bool {
        let (mark, mut ops) = (self.registers.taken.len(), ops.iter());
        let is_stopped = loop {
            match ops.next() {
                None => break found(self),
                Some(&Op::Find {
                    to,
                    within,
                    functor,
                }) => {
                    break self.find(to, self.node(within), functor, ops.as_slice(), found);
                }
                Some(&Op::Leaving { to, within }) => {
                    break self.leaving(self.node(within)).into_iter().any(|port| {
                        self.registers.slots[to].port = port;
                        self.search(ops.as_slice(), found) || self.world.watch.is_over(1)
                    });
                }
                Some(op) if self.holds(op) => {}
                Some(_) => break false,
            }
        };
        self.release(mark);
        is_stopped
    }

    #[inline]
    fn find(
        &mut self,
        to: Register,
        within: NodeId,
        functor: Functor,
        rest: &[Op],
        found: Found,
    ) -> bool {
        self.open(within);
        let Some(first) = self.graph.first(within, functor) else {
            return false;
        };
        let (mark, mut next) = (self.registers.taken.len(), Some(first));
        while let Some(node) = next {
            if !self.graph[node].is_taken {
                self.take(to, node);
                if self.search(rest, found) || self.world.watch.is_over(1) {
                    return true;
                }
                self.release(mark);
                // Atoms without links are all alike.
                let is_plain = self.graph[node].arity == 0 && functor != Functor::MEMBRANE;
                if is_plain && !self.registers.wants_every_match {
                    break;
                }
            }
            next = self.graph.after(node, first);
        }
        false
    }

    #[inline(always)]
    fn holds(&mut self, op: &Op) -> bool {
        match *op {
            Op::Follow {
                to,
                from,
                functor,
                port,
                within,
            } => {
                let far = self.graph.far(self.node(from.0).port(from.1));
                let node = &self.graph[far.node];
                let fits = functor.map_or(node.arity == 1, |wanted| node.functor == wanted)
                    && (far.index == port && !node.is_taken)
                    && within.is_none_or(|within| node.parent == self.node(within));
                if fits {
                    self.take(to, far.node);
                }
                fits
            }
            Op::Is(register, datum) => self.datum(register) == datum,
            Op::HasType(register, functor) => self.datum(register).functor == functor,
            Op::Constant(to, datum) => {
                self.registers.slots[to] = Slot {
                    port: NodeId::NONE.port(0),
                    datum,
                };
                true
            }
            Op::Compute {
                to,
                function,
                operands: [a, b],
            } => {
                let Some(datum) = self.compute(function, self.datum(a), self.datum(b)) else {
                    return false;
                };
                self.registers.slots[to] = Slot {
                    port: NodeId::NONE.port(0),
                    datum,
                };
                true
            }
            Op::Compare(relation, [a, b]) => {
                relation.holds(self.datum(a), self.datum(b)) == Some(true)
            }
            Op::Equal {
                operands: [Operand::Unary(a), Operand::Unary(b)],
                is,
            } => (self.datum(a) == self.datum(b)) == is,
            Op::Inside { node, within } => self.graph[self.node(node)].parent == self.node(within),
            Op::Linked(a, b) => {
                self.graph.far(self.node(a.0).port(a.1)) == self.node(b.0).port(b.1)
            }
            Op::Header {
                membrane,
                name,
                allows_rules,
                is_stable,
            } => {
                if self.graph.may_have_packs && !self.settle(self.node(membrane), is_stable) {
                    return false;
                }
                let own = self.graph.membrane(self.node(membrane));
                self.registers.slots[membrane].datum.value = own.header.rules.as_u32().into();
                own.header.name == name
                    && (allows_rules || own.header.rules == RulesId::default())
                    && !(is_stable && own.is_active)
            }
            _ => self.holds_rarely(op),
        }
    }

    fn holds_rarely(&mut self, op: &Op) -> bool {
        match *op {
            Op::Enter { to, from } => {
                let parent = self.graph[self.node(from)].parent;
                let is_free = parent != NodeId::NONE && !self.graph[parent].is_taken;
                is_free.then(|| self.take(to, parent)).is_some()
            }
            Op::Size(membrane, size) => {
                self.open(self.node(membrane));
                self.graph.membrane(self.node(membrane)).size == size
            }
            Op::Exhausted(membrane) => {
                self.open(self.node(membrane));
                self.rest(self.node(membrane)).next().is_none()
            }
            Op::Exits(near, membrane) => {
                let far = self.graph.far(self.near(near));
                self.graph
                    .child_towards(far.node, self.node(membrane))
                    .is_none()
            }
            Op::Context {
                within,
                ref links,
                is_closed,
            } => self.is_context(self.node(within), links, is_closed),
            Op::Ground {
                to,
                within,
                ref roots,
            } => self.take_ground(to, self.node(within), roots),
            Op::Equal { operands, is } => {
                let [a, b] = operands.map(|operand| self.describe(&[operand], Vec::new()));
                (a == b) == is
            }
            Op::HasShape(term, shape) => self.has_shape(term, shape),
            Op::Not(ref plan) => !self.search(plan, &mut |_| true),
            Op::Uniq { rule, ref operands } => self.is_new(rule, operands),
            _ => unreachable!("the callers handle the others"),
        }
    }

    #[inline]
    fn compute(&mut self, function: Function, a: Datum, b: Datum) -> Option<Datum> {
        let hyperlink = || (a.functor == Functor::HYPERLINK).then(|| self.graph.hyperlink(a));
        Some(match function {
            Function::Int(function) => Datum::int(function(a.as_int()?, b.as_int()?)?),
            Function::Float(function) => Datum::float(function(a.as_float()?, b.as_float()?)),
            Function::ToInt => Datum::int(a.as_float()? as i64),
            Function::ToFloat => Datum::float(a.as_int()? as f64),
            Function::Members => Datum::int(hyperlink()?.members),
            Function::Attribute => hyperlink()
                .filter(|h| h.attribute != Functor::GONE)?
                .attribute
                .into(),
            Function::Class => {
                self.load_objects();
                let class = self.world.objects.class(a)?;
                Datum::new(Functor::TEXT, self.world.symbols.name(class))
            }
        })
    }
}
