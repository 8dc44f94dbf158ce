//! Counter abstraction that keeps deadlocks: a model of transactions as a net.
//!
//! A place is a valuation of the shared variables, or a location with a valuation of a thread's. A
//! variable with too many values is left unknown, and then a step may have several outcomes. The
//! net has a transition for each, so it has all the runs of the program. What all outcomes of a step
//! have in common is *sure* to be possible. The goal is a marking with a waiting thread from which no
//! sure steps end the wait: so it is also found while others keep running.

mod steps;
mod wakers;

use crate::{Error, LocationId, Model, Options};
use indexmap::IndexSet;
use scoopc_ir::net::{Condition, Marking, Net, Place, Places, Transition};
use scoopc_ir::{Span, cap_reached};
use scoopc_smt::{Map, Set, Symbol, Term};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use steps::{Local, Outcome, Stepper, Values};

/// A variable with more is left unknown.
const MAX_VALUES: usize = 256;
/// Of a shared state and a thread's.
const MAX_PAIRS: usize = 50_000;

pub struct DeadlockNet {
    pub net: Net,
    /// If no marking meets it, the program has no deadlock.
    pub goal: Condition,
    /// For each transition that ends a run which the net cannot follow: a clause, and the place.
    pub obstacles: BTreeMap<usize, (String, Option<Span>)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Meaning {
    Shared(Values),
    Local(Local),
    Obstacle,
}

/// Why the net must be derived again.
struct TooManyValues(Option<Symbol>);

struct Deriver<'d> {
    model: &'d Model,
    options: &'d Options,
    stepper: Stepper<'d>,
    places: IndexSet<Meaning>,
    values: Map<Symbol, Set<Term>>,
    /// By shared place: the local ones that may be marked with it, and the steps to other shared
    /// places with the location of the thread that takes each.
    present: BTreeMap<Place, BTreeSet<Place>>,
    changes: BTreeMap<Place, BTreeSet<(Place, LocationId)>>,
    pending: VecDeque<(Place, Place)>,
    pairs: usize,
    transitions: Vec<Transition>,
    sure: Vec<wakers::SureStep>,
    /// By local place: the shared ones at which its threads may have to wait.
    waits: BTreeMap<Place, BTreeSet<Place>>,
    obstacles: BTreeMap<usize, (String, Option<Span>)>,
}

/// The model's atomic locations are those inside transactions, and an edge that may block is a
/// wait condition that has failed. Fails with a clause.
pub fn derive(model: &Model, options: &Options) -> Result<DeadlockNet, String> {
    let _span = tracing::info_span!("derive net").entered();
    let mut unknown = Set::default();
    loop {
        let mut deriver = Deriver {
            model,
            options,
            stepper: Stepper::new(model, &unknown),
            places: IndexSet::from([Meaning::Obstacle]),
            values: Map::default(),
            present: BTreeMap::new(),
            changes: BTreeMap::new(),
            pending: VecDeque::new(),
            pairs: 0,
            transitions: Vec::new(),
            sure: Vec::new(),
            waits: BTreeMap::new(),
            obstacles: BTreeMap::new(),
        };
        match deriver.explore() {
            Ok(initial) => return Ok(deriver.finish(initial)),
            Err(TooManyValues(Some(symbol))) => unknown.insert(symbol),
            Err(TooManyValues(None)) => return Err("the net would be too large".to_owned()),
        };
    }
}

const OBSTACLE: Place = Place(0);

fn marking(places: impl IntoIterator<Item = Place>) -> Marking {
    let mut marking = Marking::default();
    places.into_iter().for_each(|place| marking.add(place, 1));
    marking
}

impl Deriver<'_> {
    fn place(&mut self, meaning: Meaning) -> Result<Place, TooManyValues> {
        if let Meaning::Shared(values) | Meaning::Local(Local { values, .. }) = &meaning {
            for (&symbol, &value) in values {
                let all = self.values.entry(symbol).or_default();
                if all.insert(value) && all.len() > MAX_VALUES {
                    cap_reached(MAX_VALUES, "values of a variable in the net");
                    return Err(TooManyValues(Some(symbol)));
                }
            }
        }
        Ok(Place::new(self.places.insert_full(meaning).0))
    }

    fn location(&self, place: Place) -> LocationId {
        match &self.places[place.index()] {
            Meaning::Local(local) => local.location,
            _ => unreachable!("only threads are present"),
        }
    }

    fn add_pair(&mut self, shared: Place, local: Place) {
        if self.present.entry(shared).or_default().insert(local) {
            self.pending.push_back((shared, local));
        }
    }

    /// A thread stays where it is while another, at a location, changes the shared state.
    fn carry_over(&mut self, local: Place, (shared, mover): (Place, LocationId)) {
        let [own, other] =
            [self.location(local), mover].map(|it| self.model.locations[it].template);
        if own != other || !self.model.templates[own].is_unique {
            self.add_pair(shared, local);
        }
    }

    /// Returns the initial marking.
    fn explore(&mut self) -> Result<Marking, TooManyValues> {
        let shared = self.place(Meaning::Shared(Values::new()))?;
        let local = self.place(Meaning::Local(Local {
            location: self.model.start(),
            values: Values::new(),
        }))?;
        self.add_pair(shared, local);
        while let Some((shared, local)) = self.pending.pop_front() {
            self.pairs += 1;
            if self.options.interrupt.is_raised() {
                return Err(TooManyValues(None));
            }
            if self.pairs > MAX_PAIRS {
                cap_reached(MAX_PAIRS, "states of threads in the net");
                let most = self
                    .values
                    .iter()
                    .max_by_key(|(symbol, all)| (all.len(), **symbol));
                return Err(TooManyValues(most.map(|(&symbol, _)| symbol)));
            }
            for change in self.changes.get(&shared).cloned().unwrap_or_default() {
                self.carry_over(local, change);
            }
            self.expand(shared, local)?;
        }
        Ok(marking([shared, local]))
    }

    fn expand(&mut self, shared: Place, local: Place) -> Result<(), TooManyValues> {
        let (Meaning::Shared(values), Meaning::Local(thread)) =
            (&self.places[shared.index()], &self.places[local.index()])
        else {
            unreachable!("a pair is of these");
        };
        let (mut results, mut is_sure) = (Vec::new(), true);
        for outcome in self.stepper.outcomes(values, thread) {
            let (clause, location) = match outcome {
                Outcome::Moves {
                    shared: next,
                    threads,
                } => {
                    let next = self.place(Meaning::Shared(next))?;
                    let threads = threads.into_iter().map(|it| self.place(Meaning::Local(it)));
                    results.push((next, marking(threads.collect::<Result<Vec<_>, _>>()?)));
                    continue;
                }
                Outcome::Waits => {
                    self.waits.entry(local).or_default().insert(shared);
                    is_sure = false;
                    continue;
                }
                Outcome::Fails(Error::Violation(kind), _)
                    if self.options.assumed.contains(&kind) =>
                {
                    continue;
                }
                Outcome::Fails(Error::Violation(_), at) => {
                    ("a run may raise an exception".to_owned(), at)
                }
                Outcome::Fails(Error::Unsupported(clause), at) => (clause, at),
            };
            let span = self.model.locations[location].span;
            self.obstacles
                .insert(self.transitions.len(), (clause, span));
            self.transitions.push(Transition::plain(
                marking([shared, local]),
                marking([OBSTACLE]),
            ));
        }
        for (next, threads) in &results {
            self.add_move(shared, local, *next, threads);
        }
        if is_sure {
            self.sure
                .extend(wakers::SureStep::of(shared, local, &results));
        }
        Ok(())
    }

    fn add_move(&mut self, shared: Place, local: Place, next: Place, threads: &Marking) {
        for thread in threads.places() {
            self.add_pair(next, thread);
        }
        let change = (next, self.location(local));
        if next != shared && self.changes.entry(shared).or_default().insert(change) {
            for other in self.present[&shared].clone() {
                self.carry_over(other, change);
            }
        }
        let (pre, mut post) = (marking([shared, local]), threads.clone());
        post.add(next, 1);
        if pre != post {
            self.transitions.push(Transition::plain(pre, post));
        }
    }

    fn finish(self, initial: Marking) -> DeadlockNet {
        let is_marked = |place| Condition::at_least([(place, 1)], 1);
        let mut waiters = BTreeMap::<_, Vec<_>>::new();
        for (&local, shared) in &self.waits {
            waiters.entry(shared).or_default().push((local, 1));
        }
        let waits = waiters.into_iter().map(|(shared, locals)| {
            Condition::all([
                Condition::at_least(locals, 1),
                wakers::may_last(shared, &self.sure),
            ])
        });
        let has_obstacles = !self.obstacles.is_empty();
        let goal = Condition::any(waits.chain(has_obstacles.then(|| is_marked(OBSTACLE))));
        let name = |(index, meaning): (usize, &Meaning)| match meaning {
            Meaning::Shared(_) => format!("shared{index}"),
            Meaning::Local(_) => format!("local{index}"),
            Meaning::Obstacle => "obstacle".to_owned(),
        };
        DeadlockNet {
            net: Net {
                places: Places::Named(self.places.iter().enumerate().map(name).collect()),
                transitions: self.transitions,
                initial: initial.into(),
                ..Net::default()
            },
            goal,
            obstacles: self.obstacles,
        }
    }
}
