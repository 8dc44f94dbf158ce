//! Inductive invariants, and their checker.
//!
//! Upper bounds in guards and targets are ignored, which only adds behaviour. Without them more
//! tokens never hinder, so it is enough to start from the greatest initial marking.

use super::{
    Bound, Constraints, Fused, Rejection, keeps_marked, project, project_marking, require,
};
use crate::index::{Consumers, Producers, Subsets, Supersets};
use crate::work_counter::WorkCounter;
use scoopc_ir::net::{Marking, Net, OMEGA, Place, Transition};
use scoopc_search::Monitor;
use serde::{Deserialize, Serialize};
use std::ops::ControlFlow;

/// On the `tracked` places, every marking lies below one of `markings`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cover {
    pub tracked: Vec<Place>,
    pub markings: Vec<Marking>,
}

/// The markings that meet all of its parts. It holds in every shared state that is not transient.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Invariant {
    /// All other places are empty.
    pub markable: Vec<Place>,
    pub bounds: Vec<Bound>,
    /// Some place of each is marked.
    pub traps: Vec<Vec<Place>>,
    /// None of these is covered.
    pub uncoverable: Vec<Marking>,
    pub cover: Option<Cover>,
}

impl Invariant {
    /// Checks that it holds at the start, that every transition keeps it, and that no target
    /// meets it.
    pub fn check(&self, net: &Net, monitor: &dyn Monitor) -> Result<(), Rejection> {
        net.verify().map_err(Rejection::Wrong)?;
        self.check_fused(net, &Fused::new(net), monitor)
    }

    pub(crate) fn check_fused(
        &self,
        net: &Net,
        fused: &Fused,
        monitor: &dyn Monitor,
    ) -> Result<(), Rejection> {
        let markable = set_of(&self.markable, net)?;
        let can_fire = |t: &&Transition| t.pre.places().all(|place| markable[place.index()]);
        let live: Vec<&Transition> = fused.iter().filter(can_fire).collect();
        let mut checker = Checker {
            net,
            producers: Producers::new(live.iter().copied(), net.places.shared_count()),
            live,
            markable,
            constraints: Constraints::default(),
            work_counter: WorkCounter::new(monitor),
        };
        checker.check_markable()?;
        for bound in &self.bounds {
            checker.check_bound(bound)?;
        }
        for trap in &self.traps {
            checker.check_trap(trap)?;
        }
        let uncoverable = checker.check_uncoverable(&self.uncoverable)?;
        let cover = self
            .cover
            .as_ref()
            .map(|cover| checker.check_cover(cover))
            .transpose()?;
        for target in net.targets.iter().map(|target| &target.at_least) {
            let is_outside = |(tracked, index): &(Vec<bool>, Supersets)| {
                let seen = project_marking(target, |p| tracked[p.index()].then_some(p));
                !index.markings().iter().any(|marking| marking.covers(&seen))
            };
            let is_excluded = checker.excludes(target, &self.uncoverable, &uncoverable)
                || cover.as_ref().is_some_and(is_outside);
            require(is_excluded, || {
                format!("it allows the target {}", net.places.show(target))
            })?;
            checker.work_counter.spend(100)?;
        }
        Ok(())
    }
}

fn set_of(places: &[Place], net: &Net) -> Result<Vec<bool>, Rejection> {
    let mut set = vec![false; net.places.len()];
    for place in places {
        require(place.index() < set.len(), || NO_SUCH_PLACE.to_owned())?;
        set[place.index()] = true;
    }
    Ok(set)
}

const NO_SUCH_PLACE: &str = "it names a place that the net lacks";

struct Checker<'c> {
    net: &'c Net,
    markable: Vec<bool>,
    /// The transitions that need only markable places.
    live: Vec<&'c Transition>,
    producers: Producers,
    /// The bounds and traps that have been checked.
    constraints: Constraints,
    work_counter: WorkCounter<'c>,
}

impl Checker<'_> {
    fn is_markable(&self, place: Place) -> bool {
        self.markable.get(place.index()) == Some(&true)
    }

    fn routes<'t>(&'t self, t: &'t Transition) -> impl Iterator<Item = (Place, Place)> + 't {
        t.routes().filter(|&(from, _)| self.is_markable(from))
    }

    fn require_known(&self, marking: &Marking) -> Result<(), Rejection> {
        let is_known = marking.places().all(|p| p.index() < self.markable.len());
        require(is_known, || NO_SUCH_PLACE.to_owned())
    }

    fn check_markable(&self) -> Result<(), Rejection> {
        let filled = self.live.iter();
        let filled = filled.flat_map(|t| t.post.places().chain(self.routes(t).map(|(_, to)| to)));
        self.net
            .initial
            .most
            .places()
            .chain(filled)
            .try_for_each(|place| {
                require(self.is_markable(place), || {
                    format!("`{}` can be marked", self.net.places.name(place))
                })
            })
    }

    fn check_bound(&mut self, bound: &Bound) -> Result<(), Rejection> {
        self.require_known(&bound.weights)?;
        let start = &self.net.initial.most;
        let weight = |place| bound.weights.get(place);
        let holds_at_start = bound.weights.places().all(|p| start.get(p) != OMEGA)
            && bound.weigh(start) <= bound.limit.into();
        let raising = self.producers.of_any(bound.weights.places());
        let is_kept = raising.iter().map(|&index| self.live[index]).all(|t| {
            bound.weigh(&t.post) <= bound.weigh(&t.pre)
                && self.routes(t).all(|(from, to)| weight(to) <= weight(from))
        });
        require(holds_at_start && is_kept, || {
            let weights = self.net.places.show(&bound.weights);
            format!("the sum with weights {weights} can exceed {}", bound.limit)
        })?;
        self.constraints.add(bound.clone());
        Ok(self.work_counter.spend(10 * raising.len() as u64)?)
    }

    fn check_trap(&mut self, trap: &[Place]) -> Result<(), Rejection> {
        let inside = set_of(trap, self.net)?;
        let is_inside = |place: Place| inside[place.index()];
        let holds = self.net.initial.most.places().any(is_inside)
            && self.live.iter().all(|t| keeps_marked(t, is_inside));
        require(holds, || "a trap can be empty".to_owned())?;
        self.constraints.traps.push(trap.to_vec());
        Ok(self.work_counter.spend(self.live.len() as u64)?)
    }

    /// Whether nothing in the invariant covers `marking`. The index only says where to look.
    fn excludes(&mut self, marking: &Marking, uncoverable: &[Marking], index: &Subsets) -> bool {
        let shared = marking
            .iter()
            .take_while(|&(place, _)| self.net.places.is_shared(place));
        shared.map(|(_, count)| u64::from(count)).sum::<u64>() > 1
            || !marking.places().all(|place| self.is_markable(place))
            || index
                .below(marking, |_| true)
                .is_some_and(|i| marking.covers(&uncoverable[i]))
            || self.constraints.excludes(marking)
    }

    fn check_uncoverable(&mut self, uncoverable: &[Marking]) -> Result<Subsets, Rejection> {
        let mut index = Subsets::default();
        for (id, marking) in uncoverable.iter().enumerate() {
            index.insert(marking, id);
        }
        let (places, start) = (&self.net.places, &self.net.initial.most);
        for goal in uncoverable {
            self.require_known(goal)?;
            require(!start.covers(goal), || {
                format!("{} is covered at the start", places.show(goal))
            })?;
            for producer in self.producers.of_goal(goal) {
                let transition = self.live[producer];
                let visited = transition.for_each_predecessor(goal, |before, _| {
                    let is_excluded =
                        before.covers(goal) || self.excludes(&before, uncoverable, &index);
                    let result = require(is_excluded, || {
                        let (before, goal) = (places.show(&before), places.show(goal));
                        format!("it allows {before}, from which {goal} can be covered")
                    });
                    stop_on_error(result.and_then(|()| Ok(self.work_counter.spend(50)?)))
                });
                visited.break_value().map_or(Ok(()), Err)?;
            }
        }
        Ok(index)
    }

    fn check_cover(&mut self, cover: &Cover) -> Result<(Vec<bool>, Supersets), Rejection> {
        let tracked = set_of(&cover.tracked, self.net)?;
        let keep = |place: Place| tracked[place.index()].then_some(place);
        let is_closed = self
            .live
            .iter()
            .flat_map(|t| self.routes(t))
            .all(|(from, to)| keep(from).is_some() || keep(to).is_none());
        require(is_closed, || {
            "a transfer fills a tracked place from another".to_owned()
        })?;
        let transitions = self.live.iter().map(|t| project(t, keep));
        let transitions: Vec<_> = transitions.filter(|t| t.gains().next().is_some()).collect();
        let consumers = Consumers::new(&transitions);
        let mut index = Supersets::default();
        for marking in &cover.markings {
            self.require_known(marking)?;
            index.push(marking.clone());
        }
        let require_inside = |marking: &Marking| {
            let above = index.above(marking, |_| true);
            require(
                above.is_some_and(|i| cover.markings[i].covers(marking)),
                || format!("it lacks {}", self.net.places.show(marking)),
            )
        };
        require_inside(&project_marking(&self.net.initial.most, keep))?;
        for marking in &cover.markings {
            let candidates = consumers.candidates(marking).map(|i| &transitions[i]);
            for transition in candidates.filter(|t| marking.covers(&t.pre)) {
                if transition.gains().all(|place| marking.get(place) == OMEGA) {
                    continue;
                }
                let visited = transition.for_each_choice(marking, |flows| {
                    let result = require_inside(&transition.successor(marking, flows));
                    stop_on_error(result.and_then(|()| Ok(self.work_counter.spend(50)?)))
                });
                visited.break_value().map_or(Ok(()), Err)?;
            }
        }
        Ok((tracked, index))
    }
}

fn stop_on_error(result: Result<(), Rejection>) -> ControlFlow<Rejection> {
    result.map_or_else(ControlFlow::Break, ControlFlow::Continue)
}
