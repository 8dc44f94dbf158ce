//! The check that a table is an abstraction of a model. It uses nothing of the code that makes
//! tables, but the meaning of valuations.
//!
//! It shows by induction that each thread of each reachable state is in a state of the table, with
//! all the others in states co-reachable with it, and that the table's moves follow every step.

use crate::vocabulary::Role::{Active, Passive, Third};
use crate::{Bits, Effect, Local, Move, State, Table, Vocabulary};
use fixedbitset::FixedBitSet;
use scoopc_flat::EdgeId;
use scoopc_smt::{Fault, Map, Set, Solver, Term};

fn require(holds: bool, fault: &str) -> Result<(), Fault> {
    if holds {
        Ok(())
    } else {
        Err(Fault::Wrong(fault.to_owned()))
    }
}

impl Table {
    pub fn check<'t>(
        &self,
        vocabulary: &Vocabulary<'t>,
        solver: &mut Solver<'t>,
    ) -> Result<(), Fault> {
        require(self.is_well_formed(vocabulary), "its table is ill-formed")?;
        let co_reachable = |state: &State| {
            state
                .co_reachable
                .iter()
                .map(|&local| local as usize)
                .collect()
        };
        let mut checker = Checker {
            table: self,
            vocabulary,
            solver,
            ids: self.locals.iter().copied().zip(0..).collect(),
            co_reachable: self
                .states
                .iter()
                .map(|s| ((s.shared, s.local), co_reachable(s)))
                .collect(),
            after: Map::default(),
        };
        let is_distinct = checker.co_reachable.len() == self.states.len()
            && checker.ids.len() == self.locals.len();
        require(is_distinct, "its table repeats a state")?;
        require(
            checker.co_reachable.contains_key(&(0, 0)),
            "it lacks the start",
        )?;
        for state in &self.states {
            checker.solver.poll()?;
            let location = self.locals[state.local as usize].location;
            for &edge in &vocabulary.model.locations[location].edges {
                checker.check_edge(state, edge)?;
            }
            for step in &state.moves {
                let is_closed = checker.is_closed(state, step) == Some(true);
                require(is_closed, "a move leads to a state that the table lacks")?;
            }
        }
        Ok(())
    }

    fn is_well_formed(&self, vocabulary: &Vocabulary) -> bool {
        let model = vocabulary.model;
        let at = |id: u32| self.locals.get(id as usize).map(|local| local.location);
        let is_shared = |id: u32| (id as usize) < self.shared.len();
        let is_valuation = |local: &Local| {
            let scope = vocabulary.scopes[local.location];
            model.locations.is_valid(local.location)
                && (local.bits - scope.single - scope.inter).is_empty()
        };
        let is_move = |state: &State, step: &Move| {
            let is_effect = |(&from, effect): (&u32, &Effect)| {
                at(from).is_some()
                    && effect.destinations.iter().all(|&to| at(to) == at(from))
                    && effect.falsifies.iter().all(|n| {
                        vocabulary.scopes[model.edges[step.edge].target]
                            .inter
                            .contains(n)
                    })
            };
            model.edges.get(step.edge).is_some_and(|edge| {
                let entry = edge
                    .spawn
                    .as_ref()
                    .map(|s| Some(model.templates[s.template].entry));
                (at(state.local), at(step.local)) == (Some(edge.source), Some(edge.target))
                    && step.child.map(at) == entry
                    && is_shared(step.shared)
                    && step.effects.iter().all(is_effect)
            })
        };
        at(0) == Some(model.start())
            && self.locals.iter().all(is_valuation)
            && self
                .shared
                .iter()
                .all(|&bits| (bits - vocabulary.shared).is_empty())
            && self.states.iter().all(|state| {
                is_shared(state.shared)
                    && state
                        .co_reachable
                        .iter()
                        .chain([&state.local])
                        .all(|&local| at(local).is_some())
                    && state.moves.iter().all(|step| is_move(state, step))
            })
    }
}

struct Checker<'c, 't> {
    table: &'c Table,
    vocabulary: &'c Vocabulary<'t>,
    solver: &'c mut Solver<'t>,
    ids: Map<Local, u32>,
    co_reachable: Map<(u32, u32), FixedBitSet>,
    after: Map<(EdgeId, Term), Term>,
}

impl Checker<'_, '_> {
    fn local(&self, id: u32) -> Local {
        self.table.locals[id as usize]
    }

    fn after(&mut self, edge: EdgeId, term: Term) -> Term {
        let model = self.vocabulary.model;
        let compute = || model.edges[edge].command.after(&model.terms, term);
        *self.after.entry((edge, term)).or_insert_with(compute)
    }

    /// What a shared state and the active thread's local state say.
    fn describe(&self, shared: u32, local: u32) -> Vec<Term> {
        let Local { location, bits } = self.local(local);
        let bits = bits | self.table.shared[shared as usize];
        let known = self.vocabulary.known_at(location);
        self.vocabulary.literals(bits, known, Active).collect()
    }

    /// Requires that the premises imply all the conjuncts of some alternative.
    fn prove(
        &mut self,
        premises: &[Term],
        alternatives: &[Vec<Term>],
        fault: &str,
    ) -> Result<(), Fault> {
        let terms = self.solver.terms;
        let open =
            |all: &Vec<Term>| terms.and(all.iter().copied().filter(|t| !premises.contains(t)));
        let goal = terms.or(alternatives.iter().map(open));
        if goal == Term::TRUE {
            return Ok(());
        }
        // Fewer premises make the same query more often.
        let is_near = terms.connected(premises, [goal]);
        let near = premises
            .iter()
            .zip(is_near)
            .filter(|&(_, is_near)| is_near)
            .map(|(premise, _)| *premise);
        let holds = self.solver.entails(terms.and(near), goal)?
            || self
                .solver
                .entails(terms.and(premises.iter().copied()), goal)?;
        require(holds, fault)
    }

    fn check_edge(&mut self, state: &State, id: EdgeId) -> Result<(), Fault> {
        let (vocabulary, model) = (self.vocabulary, self.vocabulary.model);
        let (edge, mut outcomes) = (&model.edges[id], Vec::new());
        let mut premises = self.describe(state.shared, state.local);
        premises.extend(&edge.command.guard);
        let writes = |p: &crate::vocabulary::Predicate| {
            edge.command
                .writes()
                .any(|s| model.is_shared(s) && model.terms.mentions(p.term, s))
        };
        let touched = vocabulary.select(writes);
        for step in state.moves.iter().filter(|step| step.edge == id) {
            let mut outcome = self.describe(step.shared, step.local);
            for term in outcome.iter_mut() {
                *term = self.after(id, *term);
            }
            if let Some(Local { location, bits }) = step.child.map(|child| self.local(child)) {
                outcome.extend(vocabulary.scopes[location].single.iter().map(|index| {
                    let value = edge.in_child(model, vocabulary.predicates[index].term);
                    model.terms.literal(value, bits.contains(index))
                }));
            }
            let context = [&premises[..], &outcome].concat();
            let mut done = Set::default();
            for &passive in &state.co_reachable {
                let (other, effect) = (self.local(passive), step.effects.get(&passive));
                let scope = vocabulary.scopes[other.location];
                let inter = other.bits & scope.inter | self.local(step.local).bits & scope.partner;
                let bits = |&id: &u32| self.local(id).bits;
                let effect_key =
                    effect.map(|e| (Vec::from_iter(e.destinations.iter().map(bits)), e.falsifies));
                let is_plain = effect.is_none() && (scope.single & touched | inter).is_empty();
                if !is_plain && done.insert((scope, other.bits, effect_key)) {
                    self.check_effect(&context, state, step, passive)?;
                }
            }
            outcomes.push(outcome);
        }
        self.prove(
            &premises,
            &outcomes,
            "an edge has an outcome that the table lacks",
        )
    }

    fn check_effect(
        &mut self,
        context: &[Term],
        state: &State,
        step: &Move,
        passive: u32,
    ) -> Result<(), Fault> {
        let (vocabulary, model) = (self.vocabulary, self.vocabulary.model);
        let [before, after, other] = [state.local, step.local, passive].map(|id| self.local(id));
        let scope = |local: Local| vocabulary.scopes[local.location];
        let claims = |own: Local, roles: [_; 2], partner: Bits| {
            let held = own.bits & scope(own).inter & partner;
            held.iter()
                .map(move |n| vocabulary.predicates[n].between(model, roles[0], roles[1]))
        };
        let mut premises = context.to_vec();
        premises.push(model.known_beside(&model.edges[step.edge], other.location));
        premises.extend(vocabulary.literals(other.bits, scope(other).single, Passive));
        premises.extend(claims(before, [Active, Passive], scope(other).partner));
        premises.extend(claims(other, [Passive, Active], scope(before).partner));
        let (stays, effect) = ([passive], step.effects.get(&passive));
        let preserved = scope(other).partner - effect.map_or(Bits::NONE, |effect| effect.falsifies);
        let mut alternatives = Vec::new();
        for &to in effect.map_or(&stays[..], |effect| &effect.destinations) {
            let to = self.local(to);
            let gained = (to.bits & scope(to).inter) - other.bits;
            require(
                gained.is_empty(),
                "a thread gains an inter-thread predicate without moving",
            )?;
            let needs = vocabulary
                .literals(to.bits, scope(to).single, Passive)
                .chain(claims(after, [Active, Passive], preserved))
                .chain(claims(to, [Passive, Active], scope(after).partner));
            let mut needs = Vec::from_iter(needs.map(|term| self.after(step.edge, term)));
            for to_third in claims(to, [Passive, Third], to.bits) {
                needs.push(
                    model
                        .terms
                        .implies(to_third, self.after(step.edge, to_third)),
                );
            }
            alternatives.push(needs);
        }
        self.prove(
            &premises,
            &alternatives,
            "a move has an effect on another thread that the table lacks",
        )
    }

    /// Whether any two threads are in co-reachable states after the move. None if one is in a
    /// state that the table lacks.
    fn is_closed(&self, state: &State, step: &Move) -> Option<bool> {
        let image = |set: &FixedBitSet| {
            let mut image = set.clone();
            let effects = step
                .effects
                .iter()
                .filter(|&(local, _)| set.contains(*local as usize));
            for (&from, _) in effects.clone() {
                image.remove(from as usize);
            }
            image.extend(
                effects
                    .flat_map(|(_, effect)| &effect.destinations)
                    .map(|&to| to as usize),
            );
            image
        };
        let row = |local: u32| self.co_reachable.get(&(step.shared, local));
        let co_reachable = &self.co_reachable[&(state.shared, state.local)];
        let Local { location, bits } = self.local(step.local);
        let others = image(co_reachable);
        let mut arrivals = FixedBitSet::from_iter(step.child.map(|child| child as usize));
        let mut is_closed = true;
        for lost in step.losses() {
            let bits = bits - lost;
            let mover = *self.ids.get(&Local { location, bits })?;
            is_closed &= others.is_subset(row(mover)?);
            if let Some(child) = step.child {
                let [of_child, of_mover] = [row(child)?, row(mover)?];
                is_closed &= others.is_subset(of_child)
                    && of_child.contains(mover as usize)
                    && of_mover.contains(child as usize);
            }
            arrivals.grow_and_insert(mover as usize);
        }
        for &passive in &state.co_reachable {
            let mut together = self.co_reachable.get(&(state.shared, passive))?.clone();
            together.intersect_with(co_reachable);
            let (together, stays) = (image(&together), [passive]);
            for &to in step
                .effects
                .get(&passive)
                .map_or(&stays[..], |e| &e.destinations)
            {
                is_closed &= together.is_subset(row(to)?) && arrivals.is_subset(row(to)?);
            }
        }
        Some(is_closed)
    }
}
