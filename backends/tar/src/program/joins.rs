//! Flags that only tell whether a thread has ended. The control state knows that too.

use super::{Slot, ThreadId};
use cranelift_entity::{EntityRef, EntitySet};
use scoopc_flat::{Edge, LocationId, Model};
use scoopc_smt::{Command, Map, Symbol, Term, Terms};

pub struct Joins {
    flags: Map<Symbol, ThreadId>,
    ends: EntitySet<LocationId>,
}

/// Whether the edge keeps `flag` true exactly at the `ends`, and at most waits for it.
fn respects(model: &Model, edge: &Edge, flag: Symbol, ends: &[LocationId]) -> bool {
    let expected = if ends.contains(&edge.target) {
        Some(Term::TRUE)
    } else {
        (edge.source == model.start()).then_some(Term::FALSE)
    };
    let (terms, command) = (&model.terms, &edge.command);
    let tests = command
        .guard
        .iter()
        .filter(|&&test| test != terms.var(flag));
    let values = command.updates.iter().chain(edge.arguments());
    (command.assigned(flag) == expected || model.locations[edge.target].error.is_some())
        && !(tests.chain(values.map(|(_, value)| value))).any(|&term| terms.mentions(term, flag))
}

impl Joins {
    pub fn of(model: &Model, slots: &[Slot]) -> Joins {
        let mut joins = Joins {
            flags: Map::default(),
            ends: EntitySet::new(),
        };
        for (index, slot) in slots.iter().enumerate() {
            let last_edges = Vec::from_iter(model.edges.values().filter(|edge| {
                let end = &model.locations[edge.target];
                end.template == slot.template && end.edges.is_empty() && end.error.is_none()
            }));
            let mut written = last_edges.iter().flat_map(|edge| edge.command.writes());
            let found = written.find_map(|flag| {
                let sets = |edge: &&&Edge| edge.command.assigned(flag) == Some(Term::TRUE);
                let ends = Vec::from_iter(last_edges.iter().filter(sets).map(|edge| edge.target));
                let is_flag = !ends.is_empty()
                    && model.templates[slot.template].is_unique
                    && model
                        .edges
                        .values()
                        .all(|edge| respects(model, edge, flag, &ends));
                is_flag.then_some((flag, ends))
            });
            if let Some((flag, ends)) = found {
                joins.flags.insert(flag, ThreadId::new(index + 1));
                joins.ends.extend(ends);
            }
        }
        joins
    }

    pub fn has_ended(&self, location: LocationId) -> bool {
        self.ends.contains(location)
    }

    /// Takes the flags out of a command, and returns the threads that it waits for.
    pub fn extract(&self, terms: &Terms, command: &mut Command) -> Vec<ThreadId> {
        let awaited = |part| self.flags.get(&terms.as_symbol(part)?).copied();
        let awaits = command.guard.iter().filter_map(|&part| awaited(part));
        let awaits = awaits.collect();
        command.guard.retain(|&part| awaited(part).is_none());
        command
            .updates
            .retain(|(symbol, _)| !self.flags.contains_key(symbol));
        awaits
    }
}
