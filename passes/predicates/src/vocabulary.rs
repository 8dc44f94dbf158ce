//! Predicates, where each is tracked, and what a valuation says.

use crate::{Bits, Local};
use cranelift_entity::SecondaryMap;
use scoopc_flat::{LocationId, Model};
use scoopc_ir::cap_reached;
use scoopc_smt::{Symbol, Term};

pub const MAX_PREDICATES: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Shared,
    Local,
    /// Of shared variables and one thread's. Other threads can change its value.
    Mixed,
    /// Also of another thread's variables, written `x'`. A thread has it if it holds towards
    /// every other thread in which those are live. Not having it says nothing.
    InterThread,
}

/// The threads that a formula about one move speaks of. Each has its own copy of the variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Active,
    Passive,
    Third,
}

/// A predicate and the variables that decide where it is tracked.
#[derive(Clone, Debug)]
pub(crate) struct Predicate {
    pub term: Term,
    pub class: Class,
    own: Vec<Symbol>,
    others: Vec<Symbol>,
}

impl Predicate {
    /// Fails, with a clause, unless it has shared variables, those of one template, and primed
    /// ones of one template.
    pub fn new(model: &Model, term: Term) -> Result<Predicate, &'static str> {
        let mut own = Vec::new();
        let mut others = Vec::new();
        let mut has_shared = false;
        for &symbol in model.terms.symbols(term).iter() {
            match model.terms.original(symbol) {
                None if model.is_shared(symbol) => has_shared = true,
                None if model.template_of(symbol).is_some() => own.push(symbol),
                Some((local, 1)) if model.template_of(local).is_some() => others.push(local),
                _ => return Err("only a local variable can be another thread's"),
            }
        }
        let is_one_thread = |symbols: &[Symbol]| {
            symbols
                .iter()
                .all(|&s| model.template_of(s) == model.template_of(symbols[0]))
        };
        if !is_one_thread(&own) || !is_one_thread(&others) {
            return Err("it mixes the variables of different threads");
        }
        let class = match (own.is_empty(), others.is_empty(), has_shared) {
            (true, true, _) => Class::Shared,
            (true, false, _) => return Err("it has no variable of the thread itself"),
            (false, false, _) => Class::InterThread,
            (false, true, true) => Class::Mixed,
            (false, true, false) => Class::Local,
        };
        Ok(Predicate {
            term,
            class,
            own,
            others,
        })
    }

    /// A new thread takes no part in inter-thread predicates until its first move.
    fn has_live(&self, model: &Model, symbols: &[Symbol], id: LocationId) -> bool {
        let location = &model.locations[id];
        let is_new = model.templates[location.template].entry == id;
        !(symbols.is_empty() || self.class == Class::InterThread && is_new)
            && symbols
                .iter()
                .all(|symbol| location.live.binary_search(symbol).is_ok())
    }

    /// Whether a thread at the location has a value for it.
    pub fn is_tracked(&self, model: &Model, location: LocationId) -> bool {
        self.has_live(model, &self.own, location)
    }

    /// Whether a thread at the location counts as the other thread.
    pub fn is_partner(&self, model: &Model, location: LocationId) -> bool {
        self.has_live(model, &self.others, location)
    }

    /// Whether an edge gives an inter-thread predicate a new chance to hold.
    pub fn is_renewed(&self, model: &Model, edge: &scoopc_flat::Edge) -> bool {
        !self.is_tracked(model, edge.source) || edge.command.writes().any(|s| self.own.contains(&s))
    }

    /// The predicate of one thread, towards another.
    pub fn between(&self, model: &Model, own: Role, other: Role) -> Term {
        let cast = |symbol, role| match role {
            Role::Active => symbol,
            _ => model.terms.copy(symbol, role as u32),
        };
        model
            .terms
            .rename(self.term, |symbol| match model.terms.original(symbol) {
                Some((local, _)) => cast(local, other),
                None if model.is_shared(symbol) => symbol,
                None => cast(symbol, own),
            })
    }

    pub fn of(&self, model: &Model, own: Role) -> Term {
        self.between(model, own, Role::Third)
    }
}

/// The predicates that have a meaning at a location.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Scope {
    /// Local and mixed.
    pub single: Bits,
    pub inter: Bits,
    /// The inter-thread predicates for which a thread here counts as the other.
    pub partner: Bits,
    /// If a census counts a thread here: the first location where it counts just as much.
    pub counted_as: Option<LocationId>,
}

pub struct Vocabulary<'m> {
    pub model: &'m Model,
    pub(crate) predicates: Vec<Predicate>,
    pub(crate) shared: Bits,
    pub(crate) scopes: SecondaryMap<LocationId, Scope>,
}

impl<'m> Vocabulary<'m> {
    /// Fails with a clause.
    pub fn new(model: &'m Model, terms: &[Term]) -> Result<Vocabulary<'m>, String> {
        if terms.len() > MAX_PREDICATES {
            cap_reached(MAX_PREDICATES, "predicates");
            return Err(format!(
                "the abstraction needs over {MAX_PREDICATES} predicates"
            ));
        }
        let predicates = terms.iter().map(|&term| Predicate::new(model, term));
        let mut this = Vocabulary {
            model,
            predicates: predicates.collect::<Result<_, _>>()?,
            shared: Bits::NONE,
            scopes: SecondaryMap::new(),
        };
        this.shared = this.select(|predicate| predicate.class == Class::Shared);
        let inter = this.select(|predicate| predicate.class == Class::InterThread);
        for (id, _) in model
            .locations
            .iter()
            .filter(|(_, location)| !location.live.is_empty())
        {
            let tracked = this.select(|predicate| predicate.is_tracked(model, id));
            this.scopes[id] = Scope {
                single: tracked - inter,
                inter: tracked & inter,
                partner: this.select(|predicate| predicate.is_partner(model, id)),
                counted_as: None,
            };
        }
        let mut firsts = scoopc_smt::Map::default();
        for id in model.locations.keys() {
            if model.censuses.iter().any(|census| census.counts(id)) {
                let weights = Vec::from_iter(model.censuses.iter().map(|census| census.weight(id)));
                this.scopes[id].counted_as = Some(*firsts.entry(weights).or_insert(id));
            }
        }
        Ok(this)
    }

    pub(crate) fn select(&self, test: impl Fn(&Predicate) -> bool) -> Bits {
        let all = 0..self.predicates.len();
        all.filter(|&index| test(&self.predicates[index])).collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Term, Class)> + '_ {
        self.predicates.iter().map(|p| (p.term, p.class))
    }

    /// The shared and single-thread predicates whose values a thread at the location knows.
    pub(crate) fn known_at(&self, location: LocationId) -> Bits {
        if location == self.model.start() {
            Bits::NONE
        } else {
            self.shared | self.scopes[location].single
        }
    }

    /// What a valuation says of the predicates `among`, for a thread in a role.
    pub(crate) fn literals(
        &self,
        bits: Bits,
        among: Bits,
        role: Role,
    ) -> impl Iterator<Item = Term> {
        among.iter().map(move |index| {
            let predicate = self.predicates[index].of(self.model, role);
            self.model.terms.literal(predicate, bits.contains(index))
        })
    }

    /// A shared state for people.
    pub fn describe_shared(&self, bits: Bits) -> Vec<String> {
        let literals = self.literals(bits, self.shared, Role::Active);
        literals.map(|term| self.model.terms.show(term)).collect()
    }

    /// The valuation of a local state for people.
    pub fn describe_local(&self, Local { location, bits }: Local) -> Vec<String> {
        let scope = self.scopes[location];
        let inter = (bits & scope.inter).iter().map(|n| self.predicates[n].term);
        let literals = self.literals(bits, scope.single, Role::Active).chain(inter);
        literals.map(|term| self.model.terms.show(term)).collect()
    }
}
