//! What is true of a shortest run to the goal, as formulas over its last marking and its firings.

use crate::flows::{weigh, weight};
use crate::indexed::{IndexedNet, Vector};
use foldhash::HashMap;
use indexmap::IndexMap;
use scoopc_ir::net::{Condition, Goal, Marking, Place, Transition};
use scoopc_smt::{Bounds, Sort, Term, Terms};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;

/// [`Lemma::LastStep`] repeats the goal for each effect, if that gives at most so many comparisons.
const MAX_SHIFTED: usize = 20_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lemma {
    /// No transition changes this weighted sum.
    Flow(Vector),
    /// The marking is the initial one, plus the effects of the firings.
    StateEquation,
    /// These places keep a token once they have one, unless a firing takes one and gives none.
    Trap(Vec<Place>),
    /// While these places are empty, only a firing that needs none of them can mark them.
    Siphon(Vec<Place>),
    /// The run is empty, or its last step comes from a marking that is not the goal.
    LastStep,
}

/// Transitions with the same effect, which share one variable for their firings.
pub struct Class<'n> {
    pub effect: &'n Vector,
    pub members: Vec<usize>,
    pub firings: Term,
}

pub struct Encoding<'a> {
    pub net: &'a IndexedNet,
    terms: &'a Terms,
    pub tokens: Vec<Term>,
    /// A shortest run has no transition without an effect.
    pub classes: Vec<Class<'a>>,
    /// Building a comparison is slow, and nets repeat the same ones.
    thresholds: RefCell<HashMap<(Term, i128), Term>>,
}

pub fn touches(side: &Marking, inside: &[bool]) -> bool {
    side.places().any(|place| inside[place.index()])
}

impl<'a> Encoding<'a> {
    pub fn new(net: &'a IndexedNet, terms: &'a Terms) -> Encoding<'a> {
        let variable = |name: &str| terms.var(terms.declare(name, Sort::Int, Bounds::NONE));
        let tokens = net.places().map(|_| variable("m")).collect();
        let mut classes = IndexMap::<_, Vec<_>, foldhash::fast::RandomState>::default();
        for (index, effect) in net.effects.iter().enumerate().filter(|it| !it.1.is_empty()) {
            classes.entry(effect).or_default().push(index);
        }
        let classes = classes.into_iter().map(|(effect, members)| Class {
            effect,
            members,
            firings: variable("x"),
        });
        Encoding {
            net,
            terms,
            tokens,
            classes: classes.collect(),
            thresholds: RefCell::default(),
        }
    }

    fn at_least(&self, sum: Term, least: i128) -> Term {
        let build = || self.terms.le(self.terms.int(least), sum);
        *(self.thresholds.borrow_mut().entry((sum, least))).or_insert_with(build)
    }

    /// In halves, since [`Terms::sum`] is quadratic.
    fn sum(&self, summands: &[(Term, i128)]) -> Term {
        match summands.split_at(summands.len() / 2) {
            ([], &[(only, 1)]) => only,
            (left, right) if left.len() > 8 => self.terms.add(self.sum(left), self.sum(right)),
            _ => self.terms.sum(summands.iter().copied(), 0),
        }
    }

    fn weighted(&self, weights: &[(Place, i64)]) -> Term {
        let summands = weights
            .iter()
            .map(|&(p, k)| (self.tokens[p.index()], k.into()));
        self.sum(&Vec::from_iter(summands))
    }

    /// The condition, of the marking less `effect`.
    fn before(&self, condition: &Condition, effect: &[(Place, i64)]) -> Term {
        match condition {
            Condition::All(parts) => self
                .terms
                .and(parts.iter().map(|it| self.before(it, effect))),
            Condition::Any(parts) => self
                .terms
                .or(parts.iter().map(|it| self.before(it, effect))),
            Condition::AtLeast(comparison) => {
                let least = comparison.least + comparison.sum(|p| weight(effect, p).into());
                match comparison.terms[..] {
                    [(p, -1)] => self
                        .terms
                        .not(self.at_least(self.tokens[p.index()], 1 - least)),
                    _ => self.at_least(self.weighted(&comparison.terms), least),
                }
            }
        }
    }

    /// That the variables are a marking, and it is the goal.
    pub fn goal(&self) -> Term {
        let goal = match &self.net.goal {
            Goal::Condition(condition) => self.before(condition, &[]),
            Goal::Deadlock => {
                let enabled = |it| self.before(&Condition::enabled(it), &[]);
                self.terms
                    .not(self.terms.or(self.net.transitions.iter().map(enabled)))
            }
        };
        let natural = self.tokens.iter().map(|&count| self.at_least(count, 0));
        self.terms.and(natural.chain([goal]))
    }

    /// None if it does not hold in the net.
    pub fn formula(&self, lemma: &Lemma) -> Option<Term> {
        match lemma {
            Lemma::Flow(weights) => self.flow(weights),
            Lemma::StateEquation => Some(self.state_equation()),
            Lemma::Trap(places) => self.trap(places),
            Lemma::Siphon(places) => self.siphon(places),
            Lemma::LastStep => Some(self.last_step()),
        }
    }

    fn flow(&self, weights: &Vector) -> Option<Term> {
        let net = self.net;
        let mut changes: HashMap<usize, i128> = HashMap::default();
        for &(place, factor) in weights {
            let (arcs, factor) = (net.arcs.get(place.index())?, i32::try_from(factor).ok()?);
            for &transition in arcs.increased_by.iter().chain(&arcs.decreased_by) {
                let by = weight(&net.effects[transition], place);
                *changes.entry(transition).or_default() += i128::from(by) * i128::from(factor);
            }
        }
        let sum = self.terms.int(weigh(weights, &net.initial));
        (changes.values().all(|&by| by == 0)).then(|| self.terms.eq(self.weighted(weights), sum))
    }

    fn state_equation(&self) -> Term {
        let mut rows = Vec::from_iter(self.tokens.iter().map(|&count| vec![(count, 1)]));
        for class in &self.classes {
            for &(place, by) in class.effect {
                rows[place.index()].push((class.firings, (-by).into()));
            }
        }
        let rows = rows.iter().zip(&self.net.initial);
        let rows =
            rows.map(|(row, &start)| self.terms.eq(self.sum(row), self.terms.int(start.into())));
        let natural = self.classes.iter().map(|it| self.at_least(it.firings, 0));
        self.terms.and(rows.chain(natural))
    }

    /// Which places are in the set, and whether it starts with a token.
    fn set(&self, places: &[Place]) -> Option<(Vec<bool>, bool)> {
        let mut inside = vec![false; self.tokens.len()];
        for place in places {
            *inside.get_mut(place.index())? = true;
        }
        Some((
            inside,
            places.iter().any(|it| self.net.initial[it.index()] > 0),
        ))
    }

    /// That a class fires of which some member is such a transition.
    fn may_fire(&self, is_such: impl Fn(&Transition) -> bool) -> Term {
        self.fires(|members| members.iter().any(|&it| is_such(&self.net.transitions[it])))
    }

    /// That a class fires of which every member is such a transition.
    fn must_fire(&self, is_such: impl Fn(&Transition) -> bool) -> Term {
        self.fires(|members| members.iter().all(|&it| is_such(&self.net.transitions[it])))
    }

    fn fires(&self, is_such: impl Fn(&[usize]) -> bool) -> Term {
        let classes = self.classes.iter().filter(|class| is_such(&class.members));
        (self.terms).or(classes.map(|class| self.at_least(class.firings, 1)))
    }

    fn trap(&self, places: &[Place]) -> Option<Term> {
        let (inside, starts_marked) = self.set(places)?;
        let was_marked = match starts_marked {
            true => Term::TRUE,
            false => self.must_fire(|it| touches(&it.post, &inside)),
        };
        let leaks = self.may_fire(|it| touches(&it.pre, &inside) && !touches(&it.post, &inside));
        let is_marked = places
            .iter()
            .map(|it| self.at_least(self.tokens[it.index()], 1));
        Some(
            self.terms
                .implies(was_marked, self.terms.or(is_marked.chain([leaks]))),
        )
    }

    fn siphon(&self, places: &[Place]) -> Option<Term> {
        let (inside, starts_marked) = self.set(places)?;
        let is_used = self.must_fire(|it| touches(&it.pre, &inside));
        let is_fed = self.may_fire(|it| touches(&it.post, &inside) && !touches(&it.pre, &inside));
        (!starts_marked).then(|| self.terms.implies(is_used, is_fed))
    }

    fn last_step(&self) -> Term {
        let (net, terms) = (self.net, self.terms);
        if crate::simulator::Simulator::new(net).is_at_goal() {
            return Term::TRUE;
        }
        let mut raises = vec![net.goal == Goal::Deadlock; net.transitions.len()];
        for &transition in net.atoms.iter().flat_map(|atom| &atom.raised_by) {
            raises[transition] = true;
        }
        let classes = Vec::from_iter(self.classes.iter().filter(|class| raises[class.members[0]]));
        let shifted = match &net.goal {
            Goal::Condition(it) if it.comparisons().len() * classes.len() <= MAX_SHIFTED => it,
            _ => &Condition::FALSE,
        };
        terms.or(classes.iter().map(|class| {
            let was_enabled =
                |&it: &usize| self.before(&Condition::enabled(&net.transitions[it]), class.effect);
            terms.and([
                self.at_least(class.firings, 1),
                terms.or(class.members.iter().map(was_enabled)),
                terms.not(self.before(shifted, class.effect)),
            ])
        }))
    }
}
