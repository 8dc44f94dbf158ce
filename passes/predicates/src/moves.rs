//! The abstract moves of an edge, computed on demand.
//!
//! A query leaves out the predicates that share no variable with what it asks, so most answers
//! come from a cache.

use crate::vocabulary::{Class, Role, Scope};
use crate::{Bits, Effect, Local, MAX_PREDICATES, Move, Vocabulary};
use indexmap::IndexSet;
use scoopc_flat::{Edge, EdgeId};
use scoopc_ir::cap_reached;
use scoopc_smt::{Map, Solver, Term, Undecided};
use std::rc::Rc;

pub(crate) type Interned<T> = IndexSet<T, foldhash::fast::RandomState>;

/// Answers that stay true when the predicates change.
#[derive(Default)]
pub struct Cache(Map<(Term, Rc<[Term]>), Answers>);

/// The truth values that some questions can have together.
type Answers = Rc<[u128]>;

/// The valuations that a query can depend on.
#[derive(Clone, Copy)]
enum Source {
    /// The shared state and the active thread.
    Before,
    After,
    Passive,
}

/// What a bit of a valuation says if it is set, and if it is clear.
struct Premise {
    source: Source,
    predicate: usize,
    if_set: Term,
    if_clear: Term,
}

#[derive(Clone, Copy, PartialEq)]
enum Subject {
    /// The shared state and the thread that the plan is for.
    Own,
    Child,
    /// An inter-thread predicate of the passive thread.
    Kept,
    /// An inter-thread predicate of the active thread, towards the passive one.
    Preserved,
}

/// A query for all valuations.
struct Plan {
    guard: Vec<Term>,
    premises: Vec<Premise>,
    /// The bits of the premises, by source.
    masks: [Bits; 3],
    subjects: Vec<(Subject, usize)>,
    questions: Rc<[Term]>,
    answers: Map<[Bits; 3], Answers>,
}

impl Plan {
    fn answers(
        &mut self,
        bits: [Bits; 3],
        solver: &mut Solver,
        cache: &mut Cache,
    ) -> Result<Answers, Undecided> {
        let key = [0, 1, 2].map(|source| bits[source] & self.masks[source]);
        if let Some(known) = self.answers.get(&key) {
            return Ok(known.clone());
        }
        let said = |premise: &Premise| {
            if key[premise.source as usize].contains(premise.predicate) {
                premise.if_set
            } else {
                premise.if_clear
            }
        };
        let premises = self.premises.iter().map(said);
        let context = solver.terms.and(premises.chain(self.guard.iter().copied()));
        let answers = match cache.0.get(&(context, self.questions.clone())) {
            Some(known) => known.clone(),
            None if context == Term::FALSE => Rc::from([]),
            None if self.questions.len() > MAX_PREDICATES => {
                cap_reached(MAX_PREDICATES, "predicates in one query");
                return Err(Undecided::TooHard);
            }
            None => solver
                .scope(&[context])?
                .valuations(&self.questions)?
                .into(),
        };
        cache
            .0
            .insert((context, self.questions.clone()), answers.clone());
        self.answers.insert(key, answers.clone());
        Ok(answers)
    }

    /// Overwrites the bits that an answer gives for a subject.
    fn apply(&self, answer: u128, subject: Subject, mut bits: Bits) -> Bits {
        for (position, &(found, predicate)) in self.subjects.iter().enumerate() {
            if found == subject {
                bits.set(predicate, Bits(answer).contains(position));
            }
        }
        bits
    }
}

pub(crate) struct Abstractor<'a, 't> {
    pub vocabulary: &'a Vocabulary<'t>,
    pub solver: &'a mut Solver<'t>,
    cache: &'a mut Cache,
    pub shared: Interned<Bits>,
    pub locals: Interned<Local>,
    active: Map<EdgeId, Plan>,
    /// None where the edge does not concern such a thread.
    passive: Map<(EdgeId, Scope), Option<Plan>>,
}

impl<'a, 't> Abstractor<'a, 't> {
    pub fn new(
        vocabulary: &'a Vocabulary<'t>,
        solver: &'a mut Solver<'t>,
        cache: &'a mut Cache,
    ) -> Self {
        let start = Local {
            location: vocabulary.model.start(),
            bits: Bits::NONE,
        };
        Abstractor {
            vocabulary,
            solver,
            cache,
            shared: Interned::from_iter([Bits::NONE]),
            locals: Interned::from_iter([start]),
            active: Map::default(),
            passive: Map::default(),
        }
    }

    pub fn local(&self, id: u32) -> Local {
        self.locals[id as usize]
    }

    /// The same local state without some inter-thread predicates.
    pub fn without(&mut self, id: u32, lost: Bits) -> u32 {
        let Local { location, bits } = self.local(id);
        let bits = bits - lost;
        self.locals.insert_full(Local { location, bits }).0 as u32
    }

    /// The moves from a state, still without effects.
    pub fn moves(&mut self, shared: u32, local: u32) -> Result<Vec<Move>, Undecided> {
        let (vocabulary, model) = (self.vocabulary, self.vocabulary.model);
        let Local { location, bits } = self.local(local);
        let (before, mut moves) = (self.shared[shared as usize] | bits, Vec::new());
        for &id in &model.locations[location].edges {
            let edge = &model.edges[id];
            let scope = vocabulary.scopes[model.edges[id].target];
            let plan = self
                .active
                .entry(id)
                .or_insert_with(|| active_plan(vocabulary, edge));
            let is_renewed = |&n: &usize| vocabulary.predicates[n].is_renewed(model, edge);
            let inter = scope.inter & (bits | scope.inter.iter().filter(is_renewed).collect());
            let sources = [before, Bits::NONE, Bits::NONE];
            for &answer in plan.answers(sources, self.solver, self.cache)?.iter() {
                let after = plan.apply(answer, Subject::Own, before);
                let mut intern =
                    |location, bits| self.locals.insert_full(Local { location, bits }).0 as u32;
                moves.push(Move {
                    edge: id,
                    shared: self.shared.insert_full(after & vocabulary.shared).0 as u32,
                    local: intern(edge.target, after & scope.single | inter),
                    child: edge.spawn.as_ref().map(|spawn| {
                        let bits = plan.apply(answer, Subject::Child, Bits::NONE);
                        intern(model.templates[spawn.template].entry, bits)
                    }),
                    effects: Default::default(),
                });
            }
        }
        Ok(moves)
    }

    /// What a move from a state does to a thread in `passive`. None if nothing.
    pub fn effect(
        &mut self,
        (shared, local): (u32, u32),
        step: &Move,
        passive: u32,
    ) -> Result<Option<Effect>, Undecided> {
        let (vocabulary, other) = (self.vocabulary, self.local(passive));
        let scope = vocabulary.scopes[other.location];
        if scope == Scope::default() {
            return Ok(None);
        }
        let before = self.shared[shared as usize] | self.local(local).bits;
        let after = self.shared[step.shared as usize] | self.local(step.local).bits;
        let make = || passive_plan(vocabulary, &vocabulary.model.edges[step.edge], scope);
        let Some(plan) = self.passive.entry((step.edge, scope)).or_insert_with(make) else {
            return Ok(None);
        };
        let answers = plan.answers([before, after, other.bits], self.solver, self.cache)?;
        let failing = |subject| {
            let all = Bits(u128::MAX);
            answers.iter().fold(Bits::NONE, |lost, &a| {
                lost | (all - plan.apply(a, subject, all))
            })
        };
        let lost = failing(Subject::Kept);
        let mut destinations = smallvec::SmallVec::<[u32; 2]>::new();
        for &answer in answers.iter() {
            let bits = plan.apply(answer, Subject::Own, other.bits) - lost;
            destinations.push(self.locals.insert_full(Local { bits, ..other }).0 as u32);
        }
        destinations.sort_unstable_by_key(|&id| (id != passive, id));
        destinations.dedup();
        let falsifies = failing(Subject::Preserved) & after;
        let is_idle = destinations[..] == [passive] && falsifies.is_empty();
        Ok((!is_idle).then_some(Effect {
            destinations,
            falsifies,
        }))
    }
}

/// Whose predicate it is about, which one, and the formula that it has after the edge.
type Question = (Subject, usize, Term);

fn plan(
    vocabulary: &Vocabulary,
    guard: &[Term],
    premises: Vec<Premise>,
    questions: Vec<Question>,
    seeds: &[Term],
) -> Plan {
    let items = premises.iter().map(|premise| premise.if_set);
    let items = Vec::from_iter(items.chain(guard.iter().copied()));
    let seeds = questions
        .iter()
        .map(|&(_, _, formula)| formula)
        .chain(seeds.iter().copied());
    let mut is_connected = vocabulary.model.terms.connected(&items, seeds).into_iter();
    let mut keeps = || is_connected.next() == Some(true);
    let premises = Vec::from_iter(premises.into_iter().filter(|_| keeps()));
    let mut masks = [Bits::NONE; 3];
    for p in premises.iter() {
        masks[p.source as usize].set(p.predicate, true);
    }
    Plan {
        guard: guard.iter().copied().filter(|_| keeps()).collect(),
        premises,
        masks,
        subjects: questions
            .iter()
            .map(|&(subject, predicate, _)| (subject, predicate))
            .collect(),
        questions: questions.iter().map(|&(_, _, formula)| formula).collect(),
        answers: Map::default(),
    }
}

fn premise(vocabulary: &Vocabulary, source: Source, predicate: usize, term: Term) -> Premise {
    let if_clear = match vocabulary.predicates[predicate].class {
        Class::InterThread => Term::TRUE,
        _ => vocabulary.model.terms.not(term),
    };
    Premise {
        source,
        predicate,
        if_set: term,
        if_clear,
    }
}

fn known_before(vocabulary: &Vocabulary, edge: &Edge) -> Vec<Premise> {
    let known = vocabulary.known_at(edge.source).iter();
    known
        .map(|n| premise(vocabulary, Source::Before, n, vocabulary.predicates[n].term))
        .collect()
}

/// The predicates of the shared state and the active thread that may have a new value.
fn changes(vocabulary: &Vocabulary, edge: &Edge) -> Vec<Question> {
    let known = vocabulary.known_at(edge.source);
    let questions = vocabulary.known_at(edge.target).iter().filter_map(|index| {
        let term = vocabulary.predicates[index].term;
        let after = edge.command.after(&vocabulary.model.terms, term);
        (after != term || !known.contains(index)).then_some((Subject::Own, index, after))
    });
    questions.collect()
}

fn active_plan(vocabulary: &Vocabulary, edge: &Edge) -> Plan {
    let (model, mut questions) = (vocabulary.model, changes(vocabulary, edge));
    if let Some(spawn) = &edge.spawn {
        let tracked = vocabulary.scopes[model.templates[spawn.template].entry].single;
        let in_child = |n: usize| {
            (
                Subject::Child,
                n,
                edge.in_child(model, vocabulary.predicates[n].term),
            )
        };
        questions.extend(tracked.iter().map(in_child));
    }
    plan(
        vocabulary,
        &edge.command.guard,
        known_before(vocabulary, edge),
        questions,
        &edge.command.guard,
    )
}

fn passive_plan(vocabulary: &Vocabulary, edge: &Edge, scope: Scope) -> Option<Plan> {
    use Role::{Active, Passive, Third};
    let model = vocabulary.model;
    let predicates = &vocabulary.predicates;
    let terms = &vocabulary.model.terms;
    let [source, target] = [edge.source, edge.target].map(|location| vocabulary.scopes[location]);
    let after = |term| edge.command.after(terms, term);
    let (mut own, mut questions) = (Vec::new(), Vec::new());
    for index in scope.single.iter() {
        let term = predicates[index].of(model, Passive);
        own.push(premise(vocabulary, Source::Passive, index, term));
        if after(term) != term {
            questions.push((Subject::Own, index, after(term)));
        }
    }
    // With inter-thread predicates or a census, even a thread that the edge does not touch may be impossible.
    let count = scope
        .counted_as
        .map_or(Term::TRUE, |other| model.known_beside(edge, other));
    if questions.is_empty()
        && count == Term::TRUE
        && predicates.iter().all(|p| p.class != Class::InterThread)
    {
        return None;
    }
    for index in scope.inter.iter() {
        let [to_active, to_third] =
            [Active, Third].map(|r| predicates[index].between(model, Passive, r));
        let mut needs = vec![terms.implies(to_third, after(to_third))];
        if source.partner.contains(index) {
            own.push(premise(vocabulary, Source::Passive, index, to_active));
        }
        let is_kept = source.partner.contains(index) && after(to_active) == to_active;
        if target.partner.contains(index) && !is_kept {
            needs.push(after(to_active));
        }
        questions.push((Subject::Kept, index, terms.and(needs)));
    }
    let towards_passive = |index: usize| predicates[index].between(model, Active, Passive);
    for index in (source.inter & scope.partner).iter() {
        own.push(premise(
            vocabulary,
            Source::Before,
            index,
            towards_passive(index),
        ));
    }
    for index in (target.inter & scope.partner).iter() {
        questions.push((Subject::Preserved, index, after(towards_passive(index))));
    }
    let seeds = Vec::from_iter(own.iter().map(|premise| premise.if_set).chain([count]));
    own.extend(known_before(vocabulary, edge));
    let outcome = changes(vocabulary, edge).into_iter();
    own.extend(outcome.map(|(_, index, term)| premise(vocabulary, Source::After, index, term)));
    let guard = [&edge.command.guard[..], &[count]].concat();
    Some(plan(vocabulary, &guard, own, questions, &seeds))
}
