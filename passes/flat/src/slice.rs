//! Liveness, and the removal of updates that no condition depends on.

use crate::{LocationId, Model};
use cranelift_entity::SecondaryMap;
use scoopc_smt::{Set, Symbol};
use std::collections::BTreeSet;

impl Model {
    /// Also sets [`crate::Location::live`].
    pub(crate) fn slice(&mut self) {
        let mut live = SecondaryMap::<LocationId, BTreeSet<Symbol>>::new();
        let (mut relevant, mut has_grown) = (Set::default(), true);
        while std::mem::take(&mut has_grown) {
            for edge in self.edges.values().rev() {
                let mut needed = live[edge.target].clone();
                let is_needed = |s: &Symbol| needed.contains(s) || relevant.contains(s);
                let updates = edge
                    .command
                    .updates
                    .iter()
                    .filter(|(symbol, _)| is_needed(symbol));
                let entry = &live[self.ends(edge).last().unwrap_or(edge.target)];
                let arguments = edge
                    .arguments()
                    .iter()
                    .filter(|(symbol, _)| entry.contains(symbol));
                let values = updates.chain(arguments).map(|&(_, value)| value);
                let used = Vec::from_iter(edge.conditions().chain(values));
                for s in edge.command.writes() {
                    needed.remove(&s);
                }
                for term in used {
                    for &symbol in self.terms.symbols(term).iter() {
                        if self.is_shared(symbol) {
                            has_grown |= relevant.insert(symbol);
                        } else if self.owners.contains_key(&symbol) {
                            needed.insert(symbol);
                        }
                    }
                }
                let known = live[edge.source].len();
                live[edge.source].append(&mut needed);
                has_grown |= live[edge.source].len() > known;
            }
        }
        for edge in self.edges.values_mut() {
            let is_needed = |s: &Symbol| relevant.contains(s) || live[edge.target].contains(s);
            edge.command.updates.retain(|(symbol, _)| is_needed(symbol));
            if let Some(spawn) = &mut edge.spawn {
                let entry = &live[self.templates[spawn.template].entry];
                spawn.arguments.retain(|(symbol, _)| entry.contains(symbol));
            }
        }
        for (id, location) in self.locations.iter_mut() {
            location.live = live[id].iter().copied().collect();
        }
    }

    /// Lets each local variable that is read before it is assigned start as zero, and each
    /// shared one with the value that `initial` gives it. Each entry must have one edge, which
    /// reads only the thread's arguments.
    pub(crate) fn initialise(&mut self, initial: impl Fn(Symbol) -> Option<scoopc_smt::Term>) {
        self.slice();
        let arguments = self.edges.values().flat_map(|edge| edge.arguments());
        let arguments: Set<Symbol> = arguments.map(|&(symbol, _)| symbol).collect();
        let shared = self.owners.keys().filter(|&&symbol| self.is_shared(symbol));
        let shared: BTreeSet<Symbol> = shared.copied().collect();
        for (id, template) in self.templates.iter() {
            let entry = &self.locations[template.entry];
            let unset = entry.live.iter().filter(|s| !arguments.contains(s));
            let unset = unset.chain(shared.iter().filter(|_| id == Model::MAIN));
            let zero = |symbol| self.terms.zero(self.terms.sort(self.terms.var(symbol)));
            let values = unset.map(|&symbol| (symbol, initial(symbol).unwrap_or(zero(symbol))));
            let command = &mut self.edges[entry.edges[0]].command;
            let values =
                Vec::from_iter(values.filter(|&(symbol, _)| command.assigned(symbol).is_none()));
            command.updates.extend(values);
        }
    }
}
