//! Variables that only ever get one value, and the edges that those rule out.

use crate::{Edge, Model};
use cranelift_entity::EntitySet;
use scoopc_smt::{Interrupt, Map, Symbol, Term};

impl Model {
    /// It starts from the assumption that every variable is constant. So a lock that each edge
    /// leaves free goes, together with the code that would wait for it.
    pub(crate) fn propagate_constants(&mut self, interrupt: &Interrupt) {
        // None once a variable has had two values.
        let mut values = Map::<Symbol, Option<Term>>::default();
        let mut reached = EntitySet::new();
        reached.insert(self.start());
        let (mut possible, mut has_changed) = (Vec::new(), true);
        while std::mem::take(&mut has_changed) {
            possible.clear();
            for edge in self.edges.values() {
                if interrupt.is_raised() {
                    return;
                } else if !reached.contains(edge.source) {
                    continue;
                }
                let mut edge: Edge = edge.clone();
                let value = |symbol| values.get(&symbol).copied().flatten();
                edge.map_terms(&self.terms, self.terms.substitution(value));
                if edge.command.guard.contains(&Term::FALSE) {
                    continue;
                }
                for &(symbol, value) in edge.command.updates.iter().chain(edge.arguments()) {
                    let constant = self.terms.symbols(value).is_empty().then_some(value);
                    let old = values.get(&symbol).copied();
                    let new = constant.filter(|_| old.is_none_or(|old| old == constant));
                    has_changed |= values.insert(symbol, new) != Some(new);
                }
                for end in self.ends(&edge) {
                    has_changed |= reached.insert(end);
                }
                possible.push(edge);
            }
        }
        self.take_edges();
        for edge in possible {
            self.add_edge(edge);
        }
    }
}
