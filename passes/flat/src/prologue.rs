//! What the main thread does before it starts another.

use crate::{Edge, LocationId, Mark, Model};
use cranelift_entity::{EntitySet, SecondaryMap};
use scoopc_smt::{Bounds, Operator, Set, Sort, Symbol, Term};

/// A replay reads at most so many inputs in a loop that has been summarised.
const MAX_REPLAYED: i128 = 12;

/// A loop that counts up and stores an input in a cell.
struct Filling {
    counter: Symbol,
    array: Symbol,
    index: Term,
    input: Symbol,
}

impl Model {
    /// Drops the edges that end the run there, and the updates of shared variables that nothing
    /// reads.
    pub(crate) fn trim_prologue(&mut self) {
        let (concurrent, mut live) = (self.concurrent(), SecondaryMap::<_, Set<Symbol>>::new());
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for edge in self.edges.values().rev() {
                let later = self.ends(edge).flat_map(|end| &live[end]).copied();
                let kept = later.filter(|&symbol| edge.command.assigned(symbol).is_none());
                let values = edge.command.updates.iter().chain(edge.arguments());
                let read = edge.conditions().chain(values.map(|&(_, value)| value));
                let read = read.flat_map(|term| self.terms.symbols(term).to_vec());
                for symbol in
                    Vec::from_iter(kept.chain(read).filter(|&symbol| self.is_shared(symbol)))
                {
                    has_grown |= live[edge.source].insert(symbol);
                }
            }
        }
        let is_end = |(_, location): &(_, &crate::Location)| {
            location.edges.is_empty() && location.error.is_none()
        };
        let ends = Set::from_iter(self.locations.iter().filter(is_end).map(|(id, _)| id));
        for mut edge in self.take_edges() {
            if !concurrent.contains(edge.source) && edge.spawn.is_none() {
                if ends.contains(&edge.target) {
                    continue;
                }
                let is_needed =
                    |symbol| !self.is_shared(symbol) || live[edge.target].contains(&symbol);
                edge.command
                    .updates
                    .retain(|&(symbol, _)| is_needed(symbol));
            }
            self.add_edge(edge);
        }
    }

    /// Makes one edge of each loop that fills a new array with inputs. After it, the array may hold
    /// anything. Returns whether there was such a loop.
    pub(crate) fn summarise_fillings(&mut self) -> bool {
        let (concurrent, mut summaries) = (self.concurrent(), Vec::new());
        let loops = self.loops();
        for edge in self
            .edges
            .values()
            .filter(|edge| !concurrent.contains(edge.source))
        {
            let returns =
                |other: &&Edge| loops.components[other.target] == loops.components[edge.source];
            if let Some(filling) = self.filling(edge)
                && self.edges_from(edge.source).filter(returns).count() == 1
                && self.is_arbitrary_at(filling.array, edge.source)
            {
                summaries.push(self.summary(edge, &filling));
            }
        }
        let mut exits = SecondaryMap::<LocationId, Option<LocationId>>::new();
        for summary in &mut summaries {
            summary.target = self.add_location(Model::MAIN, summary.span);
            self.locations[summary.target].is_atomic = self.locations[summary.source].is_atomic;
            exits[summary.source] = Some(summary.target);
        }
        for edge in self.take_edges() {
            match exits[edge.source] {
                None => self.add_edge(edge),
                Some(_) if edge.source == edge.target => {}
                Some(source) => self.add_edge(Edge { source, ..edge }),
            }
        }
        let has_any = !summaries.is_empty();
        for edge in summaries {
            self.add_edge(edge);
        }
        has_any
    }

    fn filling(&self, edge: &Edge) -> Option<Filling> {
        let (terms, command) = (&self.terms, &edge.command);
        let is_array = |&&(_, value): &&(Symbol, Term)| terms.sort(value) == Sort::Array;
        let &(array, stored) = command.updates.iter().find(is_array)?;
        let &(counter, next) = command.updates.iter().find(|update| !is_array(update))?;
        let parts = terms.operands(stored, Operator::Store)?;
        let input = terms.as_symbol(parts[2])?;
        let is_plain = |term| !terms.mentions(term, array) && !terms.mentions(term, input);
        let is_filling = edge.source == edge.target
            && edge.spawn.is_none()
            && command.updates.len() == 2
            && command.inputs == [input]
            && parts[0] == terms.var(array)
            && terms.sort(next) == Sort::Int
            && next == terms.offset(terms.var(counter), 1)
            && command
                .guard
                .iter()
                .copied()
                .chain([parts[1]])
                .all(is_plain);
        is_filling.then(|| Filling {
            counter,
            array,
            index: parts[1],
            input,
        })
    }

    /// Whether no edge on the way there gives the array contents that could be forgotten.
    fn is_arbitrary_at(&self, array: Symbol, location: LocationId) -> bool {
        self.edges.values().all(|edge| {
            let is_input = |value| {
                self.terms
                    .as_symbol(value)
                    .is_some_and(|symbol| edge.command.inputs.contains(&symbol))
            };
            edge.command.assigned(array).is_none_or(is_input)
                || edge.source == location
                || !self.reachable([edge.target]).contains(location)
        })
    }

    fn summary(&self, turn: &Edge, filling: &Filling) -> Edge {
        let terms = &self.terms;
        let mut edge = Edge::new(turn.source, turn.target, turn.span);
        let not_negative = Bounds {
            low: Some(0),
            high: None,
        };
        let turns = edge.choose(terms, Sort::Int, not_negative);
        let contents = edge.choose(terms, Sort::Array, Bounds::NONE);
        let counter_after = |turns| terms.add(terms.var(filling.counter), turns);
        let counting = |term, done| {
            terms.substitute(term, |symbol| {
                (symbol == filling.counter).then(|| counter_after(done))
            })
        };
        let last_test = counting(
            terms.and(turn.command.guard.iter().copied()),
            terms.offset(turns, -1),
        );
        edge.command
            .guard
            .push(terms.implies(terms.lt(Term::ZERO, turns), last_test));
        edge.assign(filling.counter, counter_after(turns));
        edge.assign(filling.array, contents);
        edge.replayable
            .push(terms.le(turns, terms.int(MAX_REPLAYED)));
        let range = terms.bounds(terms.var(filling.input));
        for done in (0..MAX_REPLAYED).map(|done| terms.int(done)) {
            let cell = terms.select(contents, counting(filling.index, done));
            let in_turn = |term| {
                terms.substitute(counting(term, done), |symbol| {
                    (symbol == filling.input).then_some(cell)
                })
            };
            let happens = terms.lt(done, turns);
            let fits = [terms.is_within(cell, range)];
            let conditions = terms.and(turn.conditions().map(in_turn).chain(fits));
            edge.replayable.push(terms.implies(happens, conditions));
            edge.marks.extend(turn.marks.iter().map(|mark| Mark {
                what: mark.what,
                value: in_turn(mark.value),
                when: terms.and([happens, in_turn(mark.when)]),
            }));
        }
        edge
    }

    /// The locations at which a thread need not be alone.
    pub(crate) fn concurrent(&self) -> EntitySet<LocationId> {
        let spawns = self.edges.values().filter(|edge| edge.spawn.is_some());
        self.reachable(spawns.flat_map(|edge| self.ends(edge)))
    }
}
