//! Whether a ground term is of a type that `typedef` defines. It looks for a derivation, depth
//! first and without recursion, since a term can be long.

use super::{Ground, Matcher};
use crate::compile::shapes::{Form, Part, Production};
use crate::graph::{Graph, NodeId, Port};
use crate::rule::Register;
use foldhash::HashSet;

enum Change {
    Placed(usize),
    Used(NodeId),
}

struct Derivation<'g> {
    graph: &'g Graph,
    /// The atoms of the term that no part has matched yet.
    unused: HashSet<NodeId>,
    /// For each end of a link, the port that is there.
    ports: Vec<Option<Port>>,
    trail: Vec<Change>,
}

/// What is left to match, and the production to try next for one more part.
struct Choice {
    pending: Vec<Part>,
    part: Part,
    production: usize,
    trail: usize,
    ports: usize,
}

impl Matcher<'_> {
    pub(super) fn has_shape(&mut self, register: Register, shape: usize) -> bool {
        let Ground { atoms, roots } = &self.registers.grounds[register];
        let (graph, world) = (&*self.graph, &mut *self.world);
        let mut derivation = Derivation {
            graph,
            unused: atoms.iter().copied().collect(),
            ports: roots
                .iter()
                .flat_map(|&root| [Some(graph.far(root)), Some(root)])
                .collect(),
            trail: Vec::new(),
        };
        let whole = Part {
            form: Form::Shape(shape),
            ends: (0..roots.len()).map(|link| 2 * link).collect(),
        };
        let mut choices = vec![derivation.choice(Vec::new(), whole)];
        while let Some(choice) = choices.last_mut() {
            let Form::Shape(shape) = choice.part.form else {
                return false;
            };
            let Some(production) = world.shapes[shape].productions.get(choice.production) else {
                choices.pop();
                continue;
            };
            let mut pending = derivation.expand(choice, production);
            if world.watch.is_over(1 + pending.len()) {
                return false;
            }
            if derivation.match_placed(&mut pending).is_none() {
                continue;
            }
            match pending
                .iter()
                .rposition(|part| derivation.anchor(part).is_some())
            {
                Some(index) => {
                    let part = pending.swap_remove(index);
                    choices.push(derivation.choice(pending, part));
                }
                None if pending.is_empty() && derivation.unused.is_empty() => return true,
                None => {}
            }
        }
        false
    }
}

impl Derivation<'_> {
    fn choice(&self, pending: Vec<Part>, part: Part) -> Choice {
        Choice {
            pending,
            part,
            production: 0,
            trail: self.trail.len(),
            ports: self.ports.len(),
        }
    }

    /// Goes back to the choice, and puts the production in the place of its part.
    fn expand(&mut self, choice: &mut Choice, production: &Production) -> Vec<Part> {
        for change in self.trail.drain(choice.trail..) {
            match change {
                Change::Placed(end) => (self.ports[end], self.ports[end ^ 1]) = (None, None),
                Change::Used(node) => drop(self.unused.insert(node)),
            }
        }
        choice.production += 1;
        self.ports.truncate(choice.ports);
        self.ports.resize(choice.ports + 2 * production.links, None);
        let renamed = |&end: &usize| {
            *choice
                .part
                .ends
                .get(end / 2)
                .unwrap_or(&(choice.ports + end))
        };
        let parts = production.parts.iter().map(|part| Part {
            form: part.form,
            ends: part.ends.iter().map(renamed).collect(),
        });
        choice.pending.iter().cloned().chain(parts).collect()
    }

    /// A link of the part that has been placed: its position, and the port on the part's side.
    fn anchor(&self, part: &Part) -> Option<(usize, Port)> {
        let mut ends = part.ends.iter().enumerate();
        ends.find_map(|(position, &end)| Some((position, self.ports[end]?)))
    }

    fn place(&mut self, end: usize, port: Port) -> Option<()> {
        if self.ports[end].is_none() {
            (self.ports[end], self.ports[end ^ 1]) = (Some(port), Some(self.graph.far(port)));
            self.trail.push(Change::Placed(end));
        }
        (self.ports[end] == Some(port)).then_some(())
    }

    fn take(&mut self, node: NodeId) -> Option<()> {
        (self.unused.remove(&node)).then(|| self.trail.push(Change::Used(node)))
    }

    /// Matches all parts that leave no choice. None if one fails, or too few atoms are left.
    fn match_placed(&mut self, pending: &mut Vec<Part>) -> Option<()> {
        let is_shape = |part: &Part| matches!(part.form, Form::Shape(_));
        while let Some(index) =
            (pending.iter()).rposition(|it| !is_shape(it) && self.anchor(it).is_some())
        {
            self.match_part(&pending.swap_remove(index))?;
        }
        let atoms = pending
            .iter()
            .filter(|it| !is_shape(it) && it.form != Form::Wire);
        (atoms.count() <= self.unused.len()).then_some(())
    }

    fn match_part(&mut self, part: &Part) -> Option<()> {
        let (graph, (position, port)) = (self.graph, self.anchor(part)?);
        let node = &graph[port.node];
        let fits = match part.form {
            Form::Wire => return self.place(part.ends[1 - position] ^ 1, port),
            Form::Ground => return self.take_ground(port),
            Form::Atom(datum) if datum.functor.has_value() => graph.datum(port.node) == datum,
            Form::Atom(datum) => node.functor == datum.functor,
            Form::Unary(functor) => node.arity == 1 && functor.is_none_or(|it| it == node.functor),
            Form::Shape(_) => false,
        };
        fits.then(|| self.take(port.node))??;
        (0..)
            .zip(&part.ends)
            .try_for_each(|(index, &end)| self.place(end, port.node.port(index)))
    }

    /// Takes all that the link leads to, which must lead nowhere else.
    fn take_ground(&mut self, entrance: Port) -> Option<()> {
        let (graph, mut pending) = (self.graph, vec![entrance.node]);
        let (outside, mut inside) = (graph.far(entrance), HashSet::default());
        while let Some(node) = pending.pop() {
            if inside.insert(node) {
                self.take(node)?;
                let fars = graph.neighbours(node).iter().filter(|&&far| far != outside);
                pending.extend(fars.map(|far| far.node));
            }
        }
        (!inside.contains(&outside.node)).then_some(())
    }
}
