//! Lipton's reduction: right movers, then at most one other edge, then left movers are one step.
//!
//! Each way through such a sequence becomes an edge. Once a way has done something that other
//! threads can see, it must not be lost: so it ends before it could block, and at every loop.

use crate::graph::Loops;
use crate::{Edge, EdgeId, LocationId, Model, Mover, Owner};
use cranelift_entity::{EntitySet, SecondaryMap};
use indexmap::IndexMap;
use scoopc_smt::{Bounds, Map, Operator, Set, Sort, Symbol, Term};

/// With more ways from one location, they end sooner where branches meet.
const MAX_WAYS: usize = 32;
/// A loop with a known course is unrolled if it ends within this many edges.
const MAX_UNROLLED: usize = 10_000;
/// Nor may it have more stores that each later read has to be compared with.
const MAX_SCATTERED: usize = 16;
/// Nor more inputs, which an invariant sums up better.
const MAX_INPUTS: usize = 16;
/// A way ends once a value has grown to this size.
const MAX_VALUE_SIZE: u32 = 200;
/// Values that choose among branches repeat their parts, so their size says less.
const MAX_MERGED_SIZE: u32 = 20_000;

#[derive(Clone)]
struct Way {
    /// All but the updates.
    edge: Edge,
    values: IndexMap<Symbol, Term>,
    /// No right mover may follow.
    is_committed: bool,
    is_visible: bool,
    /// The size of its largest value that is no array.
    largest: u32,
    /// How many of its stores are at an index that is not constant.
    scattered: usize,
    joins: usize,
}

struct Fuser<'m> {
    model: &'m Model,
    movers: SecondaryMap<EdgeId, Option<Mover>>,
    loops: Loops,
    incoming: SecondaryMap<LocationId, u32>,
    reduces: bool,
    max_joins: usize,
    max_value_size: u32,
}

impl Model {
    /// Atomic regions and edges without shared variables are fused under any options.
    /// A way passes at most `max_joins` locations at which branches meet.
    pub(crate) fn fuse(&mut self, options: &crate::Options, max_joins: usize) {
        let reduces = options.fuses;
        self.find_unique_templates();
        let mut incoming = SecondaryMap::new();
        for edge in self.edges.values() {
            incoming[edge.target] += 1;
        }
        let fuser = Fuser {
            model: self,
            movers: self.movers(reduces),
            loops: self.loops(),
            incoming,
            reduces,
            max_joins,
            max_value_size: if options.merges {
                MAX_MERGED_SIZE
            } else {
                MAX_VALUE_SIZE
            },
        };
        let (mut fused, mut seen) = (Vec::new(), EntitySet::new());
        let mut pending = std::collections::VecDeque::from([self.start()]);
        while let Some(source) = pending.pop_front() {
            if seen.insert(source) && !options.interrupt.is_raised() {
                let edges = fuser.edges_from(source);
                pending.extend(edges.iter().flat_map(|edge| self.ends(edge)));
                fused.extend(edges);
            }
        }
        self.take_edges();
        for edge in fused {
            self.add_edge(edge);
        }
    }

    /// Adds to what the edges say of themselves: one is a both-mover if it runs before any
    /// spawn, or if no other thread can write what it uses or use what it writes.
    fn movers(&self, reduces: bool) -> SecondaryMap<EdgeId, Option<Mover>> {
        let concurrent = self.concurrent();
        let accesses = |edge: &Edge| {
            let values = edge.command.updates.iter().chain(edge.arguments());
            let read = edge.conditions().chain(values.map(|&(_, value)| value));
            let read = read.flat_map(|term| self.terms.symbols(term).to_vec());
            let all = read
                .map(|s| (s, false))
                .chain(edge.command.writes().map(|s| (s, true)));
            Vec::from_iter(all.filter(|&(symbol, _)| self.is_shared(symbol)))
        };
        let mut users = Map::<Symbol, Set<_>>::default();
        for edge in self
            .edges
            .values()
            .filter(|e| concurrent.contains(e.source))
        {
            for (symbol, writes) in accesses(edge) {
                let template = self.locations[edge.source].template;
                users.entry(symbol).or_default().insert((template, writes));
            }
        }
        let mut movers = SecondaryMap::new();
        for (id, edge) in self.edges.iter() {
            let own = self.locations[edge.source].template;
            let conflicts = |(symbol, writes): &(Symbol, bool)| {
                let mut others = users.get(symbol).into_iter().flatten();
                let is_other = |user| user != own || !self.templates[own].is_unique;
                !reduces
                    || others.any(|&(user, is_writer)| (*writes || is_writer) && is_other(user))
            };
            let is_alone = !concurrent.contains(edge.source);
            let is_contended = !is_alone && accesses(edge).iter().any(conflicts);
            let [was_atomic, is_atomic] =
                [edge.source, edge.target].map(|l| self.locations[l].is_atomic);
            movers[id] = Some(match if reduces { edge.mover } else { Mover::Neither } {
                Mover::Both | Mover::Left if is_atomic && !was_atomic && !is_alone => {
                    Mover::Neither
                }
                Mover::Both if edge.spawn.is_some() => Mover::Left,
                Mover::Right if edge.spawn.is_some() => Mover::Neither,
                stated if is_contended => stated,
                _ if edge.spawn.is_some() && is_atomic => Mover::Neither,
                _ if edge.spawn.is_some() => Mover::Left,
                _ if is_atomic && !was_atomic && !is_alone => Mover::Right,
                _ => Mover::Both,
            });
        }
        movers
    }

    /// Keeps other threads out of the atomic regions that could not be fused.
    pub(crate) fn guard_atomic_locations(&mut self) {
        if !(self.edges.values()).any(|edge| self.locations[edge.target].is_atomic) {
            return;
        }
        let flag = self.declare("$atomic", Sort::Bool, Bounds::NONE, Owner::Shared);
        let (start, is_free) = (self.start(), self.terms.not(self.terms.var(flag)));
        for edge in self.edges.values_mut() {
            let [before, after] = [edge.source, edge.target].map(|l| self.locations[l].is_atomic);
            if !before && edge.source != start {
                edge.command.guard.push(is_free);
            }
            if self.locations[edge.target].error.is_none()
                && (before != after || edge.source == start)
            {
                edge.command.updates.push((flag, Term::bool(after)));
            }
        }
    }
}

impl Fuser<'_> {
    fn edges_from(&self, source: LocationId) -> Vec<Edge> {
        let limits = [usize::MAX, 4, 2, 1, 0].into_iter();
        let mut limits = limits.filter(|&joins| joins <= self.max_joins);
        let ways = limits.find_map(|joins| self.ways_from(source, joins));
        let ways = ways.unwrap_or_default();
        let may_block = ways.iter().any(|way| way.edge.may_block);
        let mut edges = Vec::new();
        let mut seen = Set::default();
        let mut has_lost_ways = false;
        for way in ways {
            let (mut edge, terms) = (way.edge, &self.model.terms);
            let changes = way
                .values
                .into_iter()
                .filter(|&(symbol, value)| value != terms.var(symbol));
            // Nothing comes after an error.
            let end = &self.model.locations[edge.target];
            edge.command.updates = changes.filter(|_| end.error.is_none()).collect();
            let is_dead_end = end.edges.is_empty() && end.error.is_none();
            let is_idle = edge.command.updates.is_empty() && edge.spawn.is_none();
            if is_dead_end && (end.is_atomic || !way.is_visible)
                || is_idle && edge.target == source
                || edge.is_impossible()
            {
                has_lost_ways = true;
            } else if seen.insert((
                edge.target,
                edge.command.clone(),
                edge.spawn.clone(),
                edge.defined.clone(),
            )) {
                edges.push(edge);
            }
        }
        for edge in edges.iter_mut() {
            edge.may_block = may_block || has_lost_ways;
        }
        edges
    }

    /// None if there are too many.
    fn ways_from(&self, source: LocationId, max_joins: usize) -> Option<Vec<Way>> {
        // An atomic region that was cut may have written anything so far.
        let is_inside = self.model.locations[source].is_atomic;
        let start = Way {
            edge: Edge::new(source, source, None),
            values: IndexMap::new(),
            is_committed: is_inside,
            is_visible: is_inside,
            largest: 0,
            scattered: 0,
            joins: 0,
        };
        let (mut finished, mut pending) = (Vec::new(), self.extensions(start));
        while let Some(mut way) = pending.pop() {
            let at = way.edge.target;
            if self.loops.heads.contains(at) {
                match (at != source).then(|| self.unroll(&way)).flatten() {
                    Some(beyond) => pending.push(beyond),
                    None => finished.push(way),
                }
                continue;
            }
            way.joins += usize::from(self.incoming[at] > 1);
            if way.joins > max_joins || self.must_end(&way) {
                finished.push(way);
            } else {
                pending.extend(self.extensions(way).into_iter().rev());
            }
            let is_failure = |way: &&Way| self.model.locations[way.edge.target].error.is_some();
            let failures = finished.iter().filter(is_failure).count();
            if (finished.len() - failures > MAX_WAYS || failures > 4 * MAX_WAYS) && max_joins > 0 {
                scoopc_ir::cap_reached(MAX_WAYS, "paths from one location are fused");
                return None;
            }
        }
        Some(finished)
    }

    /// Follows a way out of the loops that it is in, if it has no choice on the way.
    fn unroll(&self, way: &Way) -> Option<Way> {
        let (mut way, component) = (way.clone(), self.loops.components[way.edge.target]);
        let (guards, inputs) = (way.edge.command.guard.len(), way.edge.command.inputs.len());
        for _ in 0..MAX_UNROLLED {
            if self.loops.components[way.edge.target] != component {
                return Some(way);
            }
            if self.must_end(&way) {
                return None;
            }
            if way.largest > MAX_VALUE_SIZE {
                scoopc_ir::cap_reached(MAX_VALUE_SIZE, "operators in a value of an unrolled loop");
                return None;
            }
            if way.scattered > MAX_SCATTERED {
                scoopc_ir::cap_reached(
                    MAX_SCATTERED,
                    "stores to unknown cells in an unrolled loop",
                );
                return None;
            }
            [way] = self.extensions(way).try_into().ok()?;
            if way.edge.command.guard.len() != guards {
                return None;
            }
            if way.edge.command.inputs.len() > inputs + MAX_INPUTS {
                scoopc_ir::cap_reached(MAX_INPUTS, "inputs in an unrolled loop");
                return None;
            }
        }
        scoopc_ir::cap_reached(MAX_UNROLLED, "edges of a loop are unrolled in the model");
        None
    }

    fn mover(&self, edge: EdgeId) -> Mover {
        self.movers[edge].unwrap_or(Mover::Neither)
    }

    fn must_end(&self, way: &Way) -> bool {
        let location = &self.model.locations[way.edge.target];
        let cannot_follow = |&id: &EdgeId| {
            let (next, mover) = (&self.model.edges[id], self.mover(id));
            let is_late =
                way.is_committed && mover != Mover::Both && (mover != Mover::Left || !self.reduces);
            next.spawn.is_some() && way.edge.spawn.is_some()
                || !location.is_atomic && (is_late || way.is_visible && next.may_block)
        };
        location.edges.is_empty()
            || way.largest > self.max_value_size
            || location.edges.iter().any(cannot_follow)
    }

    /// The way, continued by each edge whose guard is not plainly false.
    fn extensions(&self, way: Way) -> Vec<Way> {
        let edges = &self.model.locations[way.edge.target].edges;
        let mut possible = Vec::from_iter(
            edges
                .iter()
                .filter_map(|&id| Some((id, self.continuation(&way, id)?))),
        );
        let last = possible.pop();
        let mut ways = Vec::from_iter(
            possible
                .into_iter()
                .map(|(id, next)| self.append(way.clone(), id, next)),
        );
        ways.extend(last.map(|(id, next)| self.append(way, id, next)));
        ways
    }

    /// An edge in terms of the state at the start of the way.
    fn continuation(&self, way: &Way, id: EdgeId) -> Option<Edge> {
        let (terms, mut next) = (&self.model.terms, self.model.edges[id].clone());
        let (taken, mut renamed) = (&way.edge.command.inputs, Map::default());
        for (number, input) in next.command.inputs.iter_mut().enumerate() {
            if taken.contains(input) {
                let name = format!("{}${}", terms.name(*input), taken.len() + number);
                let old = terms.var(*input);
                let fresh = terms.declare(&name, terms.sort(old), terms.bounds(old));
                renamed.insert(std::mem::replace(input, fresh), terms.var(fresh));
            }
        }
        let value = |symbol| way.values.get(&symbol).or(renamed.get(&symbol)).copied();
        next.map_terms(terms, terms.substitution(value));
        let known = &way.edge.command.guard;
        next.command.guard.retain(|part| !known.contains(part));
        let whole = || terms.and(known.iter().chain(&next.command.guard).copied());
        (next.command.guard.is_empty() || whole() != Term::FALSE).then_some(next)
    }

    fn append(&self, mut way: Way, id: EdgeId, mut next: Edge) -> Way {
        let terms = &self.model.terms;
        let mover = self.mover(id);
        let edge = &mut way.edge;
        edge.may_block |= next.may_block;
        edge.target = next.target;
        edge.span = if mover == Mover::Both {
            edge.span.or(next.span)
        } else {
            next.span.or(edge.span)
        };
        edge.command.inputs.append(&mut next.command.inputs);
        edge.command.guard.append(&mut next.command.guard);
        // The end of the run cannot undo what other threads have seen.
        let is_too_late = way.is_visible && !self.model.locations[next.source].is_atomic;
        let conditions = if is_too_late {
            &mut edge.replayable
        } else {
            &mut edge.defined
        };
        conditions.append(&mut next.defined);
        edge.replayable.append(&mut next.replayable);
        edge.marks.append(&mut next.marks);
        let writes = next.command.writes().any(|s| self.model.is_shared(s));
        way.is_visible |=
            next.spawn.is_some() || writes && matches!(mover, Mover::Left | Mover::Neither);
        way.is_committed |= matches!(mover, Mover::Left | Mover::Neither);
        edge.spawn = edge.spawn.take().or(next.spawn);
        edge.mover = edge.mover.and(mover);
        for (symbol, value) in next.command.updates {
            if terms.sort(value) != Sort::Array {
                way.largest = way.largest.max(terms.size(value));
            }
            let stored = terms.operands(value, Operator::Store);
            way.scattered +=
                usize::from(stored.is_some_and(|operands| terms.as_int(operands[1]).is_none()));
            way.values.insert(symbol, value);
        }
        way
    }
}
