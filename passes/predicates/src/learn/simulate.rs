//! Runs a path on conjunctions of candidates, and finds those that refute it.
//!
//! Each fact is derived from what the abstraction would know at that point: the shared state, the
//! active thread and at most one other. So the abstraction with those candidates lacks the path.

use crate::vocabulary::Role::{self, Active, Passive, Third};
use crate::vocabulary::{Class, Predicate};
use indexmap::{IndexMap, IndexSet};
use scoopc_flat::{Edge, LocationId, Model, Path, Step};
use scoopc_smt::{Map, Set, Solver, Term, Undecided};
use std::rc::Rc;

/// Of the places where a path is refuted, so many are compared, from its end.
const MAX_REFUTATIONS: usize = 3;

/// The consequences of contexts, or none for a contradictory one.
#[derive(Default)]
pub struct Memo(Map<(Term, Vec<Term>), Consequences>);

type Consequences = Option<Rc<[bool]>>;

type FactId = usize;
/// By candidate: its value, and the fact that says so.
type Knowledge = IndexMap<usize, (bool, FactId)>;

/// A guard, and facts with what they say in this place.
#[derive(Clone)]
struct Context {
    guard: Term,
    facts: Vec<(FactId, Term)>,
}

/// A context entails a formula.
type Obligation = (Rc<Context>, Term);

struct Fact {
    candidate: usize,
    rests_on: Vec<Obligation>,
}

struct Thread {
    location: LocationId,
    knows: Knowledge,
    /// Why the monotone closure has removed it.
    removal: Option<Obligation>,
}

struct Simulation<'s, 't> {
    model: &'t Model,
    solver: &'s mut Solver<'t>,
    memo: &'s mut Memo,
    candidates: Vec<Predicate>,
    has_inter: bool,
    facts: Vec<Fact>,
    shared: Knowledge,
    threads: Vec<Thread>,
    refutations: Vec<Obligation>,
}

impl Memo {
    /// Few of the `pool` that refute the path. The `free` ones are preferred, then the early ones.
    pub fn refute<'t>(
        &mut self,
        model: &'t Model,
        solver: &mut Solver<'t>,
        path: &Path,
        pool: &IndexSet<Term>,
        free: &IndexSet<Term>,
    ) -> Result<Option<Vec<Term>>, Undecided> {
        let candidates = Vec::from_iter(
            pool.iter()
                .filter_map(|&term| Predicate::new(model, term).ok()),
        );
        let mut simulation = Simulation {
            model,
            solver,
            memo: self,
            has_inter: candidates.iter().any(|c| c.class == Class::InterThread),
            candidates,
            facts: Vec::new(),
            shared: Knowledge::new(),
            threads: vec![Thread::at(model.start(), Knowledge::new())],
            refutations: Vec::new(),
        };
        path.0.iter().try_for_each(|&step| simulation.take(step))?;
        let mut best: Option<(usize, Vec<Term>)> = None;
        for refutation in std::mem::take(&mut simulation.refutations)
            .into_iter()
            .rev()
            .take(MAX_REFUTATIONS)
        {
            let needed = simulation.support(refutation, free)?;
            let cost = needed.iter().filter(|term| !free.contains(*term)).count();
            best = best
                .filter(|&(least, _)| least <= cost)
                .or(Some((cost, needed)));
        }
        Ok(best.map(|(_, support)| support))
    }

    fn consequences(
        &mut self,
        solver: &mut Solver,
        context: &Context,
        questions: Vec<Term>,
    ) -> Result<Consequences, Undecided> {
        let premises = context.facts.iter().map(|&(_, formula)| formula);
        let key = (solver.terms.and(premises.chain([context.guard])), questions);
        if let Some(known) = self.0.get(&key) {
            return Ok(known.clone());
        }
        let answer = match key.0 {
            Term::FALSE => None,
            premise => solver
                .scope(&[premise])?
                .consequences(&key.1)?
                .map(Rc::from),
        };
        self.0.insert(key, answer.clone());
        Ok(answer)
    }
}

impl Thread {
    fn at(location: LocationId, knows: Knowledge) -> Thread {
        Thread {
            location,
            knows,
            removal: None,
        }
    }
}

impl Simulation<'_, '_> {
    fn is_inter(&self, candidate: usize) -> bool {
        self.candidates[candidate].class == Class::InterThread
    }

    fn tracked(&self, location: LocationId, inter: bool) -> Vec<usize> {
        let is_tracked = |&n: &usize| {
            self.is_inter(n) == inter && self.candidates[n].is_tracked(self.model, location)
        };
        (0..self.candidates.len()).filter(is_tracked).collect()
    }

    /// What a thread knows of itself, and towards a thread in another role and place.
    fn facts_of(
        &self,
        knows: &Knowledge,
        role: Role,
        other: Option<(Role, LocationId)>,
    ) -> Vec<(FactId, Term)> {
        let said = knows.iter().filter_map(|(&index, &(truth, fact))| {
            let candidate = &self.candidates[index];
            let term = match other {
                None if !self.is_inter(index) => candidate.of(self.model, role),
                Some((other, at)) if candidate.is_partner(self.model, at) => {
                    candidate.between(self.model, role, other)
                }
                _ => return None,
            };
            Some((fact, self.model.terms.literal(term, truth)))
        });
        said.collect()
    }

    fn record(&mut self, candidate: usize, rests_on: Vec<Obligation>) -> FactId {
        self.facts.push(Fact {
            candidate,
            rests_on,
        });
        self.facts.len() - 1
    }

    /// What the context tells of candidates, given as their values after the edge. None if it is
    /// contradictory.
    fn derive(
        &mut self,
        context: &Rc<Context>,
        values: &[(usize, Term)],
    ) -> Result<Option<Knowledge>, Undecided> {
        let terms = &self.model.terms;
        let questions = Vec::from_iter(
            values
                .iter()
                .flat_map(|&(_, value)| [terms.not(value), value]),
        );
        let Some(holds) = self
            .memo
            .consequences(self.solver, context, questions.clone())?
        else {
            return Ok(None);
        };
        let mut knows = Knowledge::new();
        for position in (0..questions.len()).filter(|&position| holds[position]) {
            let candidate = values[position / 2].0;
            let fact = self.record(candidate, vec![(context.clone(), questions[position])]);
            knows.insert(candidate, (position % 2 == 1, fact));
        }
        Ok(Some(knows))
    }

    /// Splits candidates into the known ones that the edge leaves alone, and the values of the
    /// rest.
    fn frame(
        &self,
        edge: &Edge,
        candidates: &[usize],
        knows: &Knowledge,
        role: Role,
    ) -> (Knowledge, Vec<(usize, Term)>) {
        let (mut kept, mut values) = (Knowledge::new(), Vec::new());
        for &index in candidates {
            let before = self.candidates[index].of(self.model, role);
            let after = edge.command.after(&self.model.terms, before);
            match knows.get(&index) {
                Some(&known) if after == before => _ = kept.insert(index, known),
                None if after == before && role == Passive && !self.has_inter => {}
                _ => values.push((index, after)),
            }
        }
        (kept, values)
    }

    fn take(&mut self, Step { thread, edge }: Step) -> Result<(), Undecided> {
        let model = self.model;
        let edge = &self.model.edges[edge];
        let active = thread as usize;
        self.refutations.extend(self.threads[active].removal.take());
        let mut before = self.shared.clone();
        before.extend(&self.threads[active].knows);
        let mut context = Rc::new(Context {
            guard: model.terms.and(edge.command.guard.iter().copied()),
            facts: self.facts_of(&before, Active, None),
        });
        let shared =
            (0..self.candidates.len()).filter(|&n| self.candidates[n].class == Class::Shared);
        let tracked = Vec::from_iter(shared.chain(self.tracked(edge.target, false)));
        let (mut after, values) = self.frame(edge, &tracked, &before, Active);
        let mut derived = self.derive(&context, &values)?;
        if derived.is_none() {
            // There may be a better reason further on.
            self.refutations.push((context.clone(), Term::FALSE));
            Rc::make_mut(&mut context).guard = Term::TRUE;
            derived = self.derive(&context, &values)?;
        }
        after.extend(derived.into_iter().flatten());
        let is_open =
            |n: &usize| before.contains_key(n) || self.candidates[*n].is_renewed(model, edge);
        let open = self.tracked(edge.target, true).into_iter().filter(is_open);
        let mut claims: IndexMap<usize, Vec<Obligation>> = open.map(|n| (n, Vec::new())).collect();
        for passive in (0..self.threads.len()).filter(|&other| other != active) {
            if self.threads[passive].removal.is_none() {
                self.affect(edge, &context, [active, passive], &mut claims)?;
            }
        }
        for (candidate, rests_on) in claims {
            after.insert(candidate, (true, self.record(candidate, rests_on)));
        }
        let is_shared = |entry: &(usize, _)| self.candidates[entry.0].class == Class::Shared;
        let (shared, own) = after.into_iter().partition(is_shared);
        self.shared = shared;
        self.threads[active] = Thread::at(edge.target, own);
        if let Some(spawn) = &edge.spawn {
            let entry = model.templates[spawn.template].entry;
            let value = |index: usize| (index, edge.in_child(model, self.candidates[index].term));
            let values = Vec::from_iter(self.tracked(entry, false).into_iter().map(value));
            let knows = self.derive(&context, &values)?.unwrap_or_default();
            self.threads.push(Thread::at(entry, knows));
        }
        Ok(())
    }

    /// Updates what a passive thread knows, and drops the active one's claims that it may falsify.
    fn affect(
        &mut self,
        edge: &Edge,
        outer: &Context,
        [active, passive]: [usize; 2],
        claims: &mut IndexMap<usize, Vec<Obligation>>,
    ) -> Result<(), Undecided> {
        let (model, terms) = (self.model, &self.model.terms);
        let location = self.threads[passive].location;
        let knows = self.threads[passive].knows.clone();
        let (mut after, values) = self.frame(edge, &self.tracked(location, false), &knows, Passive);
        let between = |n: usize, own, other| {
            edge.command
                .after(terms, self.candidates[n].between(model, own, other))
        };
        let kept = knows
            .iter()
            .filter(|known| self.is_inter(*known.0))
            .map(|(&n, &(_, fact))| {
                let to_third = self.candidates[n].between(model, Passive, Third);
                let to_active = self.candidates[n]
                    .is_partner(model, edge.target)
                    .then(|| between(n, Passive, Active));
                (
                    n,
                    fact,
                    terms.and(
                        to_active
                            .into_iter()
                            .chain([terms.implies(to_third, between(n, Passive, Third))]),
                    ),
                )
            });
        let kept = Vec::from_iter(kept);
        let tested = claims
            .keys()
            .filter(|&&n| self.candidates[n].is_partner(model, location));
        let tested = Vec::from_iter(tested.map(|&n| (n, between(n, Active, Passive))));
        let count = model.known_beside(edge, location);
        if values.is_empty()
            && count == Term::TRUE
            && kept.is_empty()
            && tested.is_empty()
            && (knows.is_empty() || !self.has_inter)
        {
            return Ok(());
        }
        let mut context = outer.clone();
        context.guard = terms.and([context.guard, count]);
        context.facts.extend(self.facts_of(&knows, Passive, None));
        context
            .facts
            .extend(self.facts_of(&knows, Passive, Some((Active, edge.source))));
        context.facts.extend(self.facts_of(
            &self.threads[active].knows,
            Active,
            Some((Passive, location)),
        ));
        let context = Rc::new(context);
        let goals = kept
            .iter()
            .map(|&(_, _, goal)| goal)
            .chain(tested.iter().map(|&(_, goal)| goal))
            .collect();
        let (Some(derived), Some(holds)) = (
            self.derive(&context, &values)?,
            self.memo.consequences(self.solver, &context, goals)?,
        ) else {
            self.threads[passive].removal = Some((context, Term::FALSE));
            self.threads[passive].knows.clear();
            return Ok(());
        };
        after.extend(derived);
        for (&(candidate, old, goal), _) in kept.iter().zip(&*holds).filter(|&(_, holds)| *holds) {
            let mut rests_on = self.facts[old].rests_on.clone();
            rests_on.push((context.clone(), goal));
            after.insert(candidate, (true, self.record(candidate, rests_on)));
        }
        for (&(candidate, goal), &holds) in tested.iter().zip(&holds[kept.len()..]) {
            if holds {
                claims[&candidate].push((context.clone(), goal))
            } else {
                claims.shift_remove(&candidate);
            }
        }
        self.threads[passive].knows = after;
        Ok(())
    }

    /// The candidates that an obligation rests on, directly or not.
    fn support(&mut self, root: Obligation, free: &IndexSet<Term>) -> Result<Vec<Term>, Undecided> {
        let terms = &self.model.terms;
        let mut needed = IndexSet::new();
        let mut visited = Set::default();
        let mut pending = vec![root];
        while let Some((context, goal)) = pending.pop() {
            let hard = terms.and([context.guard, terms.not(goal)]);
            if hard == Term::FALSE {
                continue;
            }
            let mut facts = context.facts.clone();
            let is_near = terms.connected(
                &Vec::from_iter(facts.iter().map(|&(_, formula)| formula)),
                [hard],
            );
            let mut is_near = is_near.into_iter();
            facts.retain(|_| is_near.next() == Some(true) || goal == Term::FALSE);
            facts.sort_by_key(|&(fact, _)| {
                let candidate = self.facts[fact].candidate;
                let term = self.candidates[candidate].term;
                (
                    !free.contains(&term) && !needed.contains(&term),
                    !visited.contains(&fact),
                    candidate,
                )
            });
            let optional = Vec::from_iter(facts.iter().map(|&(_, formula)| formula));
            for position in self
                .solver
                .scope(&[hard])?
                .core(&optional)?
                .into_iter()
                .flatten()
            {
                let fact = facts[position].0;
                if visited.insert(fact) {
                    needed.insert(self.candidates[self.facts[fact].candidate].term);
                    pending.extend(self.facts[fact].rests_on.iter().cloned());
                }
            }
        }
        Ok(needed.into_iter().collect())
    }
}
