//! Backward search over upward-closed sets (Abdulla et al.), with the target set widening of
//! Kaiser, Kroening and Wahl, "Efficient Coverability Analysis by Proof Minimization" (CONCUR
//! 2012).
//!
//! Each goal is a marking that is supposed uncoverable, and *rests on* the goals that exclude its
//! predecessors. Widening lets a goal rest on a smaller marking that the forward search has not
//! covered. A goal that turns out coverable falls, and those that rested on it are examined again;
//! their steps extend the forward tree, which so learns from each wrong guess, and holds the run if
//! a target falls.

use crate::evidence::Invariant;
use crate::forward::Forward;
use crate::index::{Producers, Subsets};
use crate::prune::{Finding, Pruner};
use crate::reduce::Core;
use crate::work_counter::WorkCounter;
use scoopc_ir::net::{Flow, Marking};
use scoopc_search::Limit;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::ControlFlow;

/// The forward search tries the optimum for the first goals, and then for one in this many.
const PLAN_INTERVAL: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strategy {
    /// Asks the state inequation about each goal, and takes the nearest first. It is complete.
    Pruning,
    /// Guesses smaller goals, and takes the smallest first.
    Widening,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Queued,
    Expanded,
    /// A smaller goal or a constraint excludes it.
    Redundant,
    /// It is coverable, or nothing rests on it any more.
    Dropped,
}

struct Goal {
    marking: Marking,
    state: State,
    is_target: bool,
    /// The goals that rest on it.
    dependents: Vec<u32>,
}

/// What the searches share.
pub struct Shared<'s, 'c> {
    pub forward: &'s mut Forward<'c>,
    pub pruner: &'s mut Pruner<'c>,
    pub work_counter: &'s mut WorkCounter<'c>,
}

pub struct Backward<'c> {
    core: &'c Core,
    producers: &'c Producers,
    strategy: Strategy,
    goals: Vec<Goal>,
    index: Subsets,
    queue: BinaryHeap<(Reverse<u64>, u32)>,
    /// These go before the queue.
    urgent: Vec<usize>,
    /// The goals that the state inequation has not refuted.
    open_count: usize,
}

impl<'c> Backward<'c> {
    pub fn new(core: &'c Core, producers: &'c Producers, strategy: Strategy) -> Backward<'c> {
        let mut search = Backward {
            core,
            producers,
            strategy,
            goals: Vec::new(),
            index: Subsets::default(),
            queue: BinaryHeap::new(),
            urgent: Vec::new(),
            open_count: 0,
        };
        for target in &core.targets {
            let id = search.add(target.clone());
            search.goals[id].is_target = true;
            search.queue.push((Reverse(0), id as u32));
        }
        search
    }

    pub fn goal_count(&self) -> usize {
        self.goals.len()
    }

    /// Gives an invariant once no goal is left open. It stops early if the forward tree has come
    /// to cover a target.
    pub fn take_turn(&mut self, shared: &mut Shared<'_, 'c>) -> Result<Option<Invariant>, Limit> {
        while !shared.work_counter.is_turn_over() && shared.forward.hit().is_none() {
            let next = self.urgent.pop();
            let Some(id) = next.or_else(|| self.queue.pop().map(|(_, id)| id as usize)) else {
                return Ok(Some(self.invariant(shared.pruner)));
            };
            self.examine(id, shared)?;
            self.charge(shared)?;
        }
        Ok(None)
    }

    fn charge(&self, shared: &mut Shared) -> Result<(), Limit> {
        let tests = std::mem::take(&mut shared.pruner.constraints.work);
        shared
            .work_counter
            .spend(25 + tests + self.index.work.take() + shared.forward.take_work())
    }

    fn invariant(&self, pruner: &Pruner) -> Invariant {
        let expanded = self.goals.iter().filter(|g| g.state == State::Expanded);
        Invariant {
            bounds: pruner.constraints.bounds.clone(),
            traps: pruner.constraints.traps.clone(),
            uncoverable: expanded.map(|goal| goal.marking.clone()).collect(),
            ..Invariant::default()
        }
    }

    fn add(&mut self, marking: Marking) -> usize {
        self.index.insert(&marking, self.goals.len());
        self.goals.push(Goal {
            marking,
            state: State::Queued,
            is_target: false,
            dependents: Vec::new(),
        });
        self.goals.len() - 1
    }

    fn rest_on(&mut self, id: usize, support: usize) {
        let dependents = &mut self.goals[support].dependents;
        if id != support && dependents.last() != Some(&(id as u32)) {
            dependents.push(id as u32);
        }
    }

    fn goal_below(&self, marking: &Marking, except: Option<usize>) -> Option<usize> {
        self.index.below(marking, |id| {
            Some(id) != except && matches!(self.goals[id].state, State::Queued | State::Expanded)
        })
    }

    fn drop_goal(&mut self, id: usize) {
        self.goals[id].state = State::Dropped;
        for dependent in std::mem::take(&mut self.goals[id].dependents) {
            let state = &mut self.goals[dependent as usize].state;
            if matches!(state, State::Expanded | State::Redundant) {
                *state = State::Queued;
                self.urgent.push(dependent as usize);
            }
        }
    }

    fn examine(&mut self, id: usize, shared: &mut Shared) -> Result<(), Limit> {
        let goal = &self.goals[id];
        let is_standing = |&other: &u32| self.goals[other as usize].state != State::Dropped;
        let is_needed = goal.is_target || goal.dependents.iter().any(is_standing);
        if !is_needed || shared.forward.covering(&goal.marking).is_some() {
            self.drop_goal(id);
            return Ok(());
        }
        let marking = goal.marking.clone();
        let wants_plan = self.open_count < 4 || self.open_count.is_multiple_of(PLAN_INTERVAL);
        self.goals[id].state = State::Redundant;
        if shared.pruner.constraints.excludes(&marking) {
            return Ok(());
        }
        if let Some(smaller) = self.goal_below(&marking, Some(id)) {
            self.rest_on(id, smaller);
            return Ok(());
        }
        match self.strategy {
            Strategy::Pruning => {
                match shared
                    .pruner
                    .examine(&marking, wants_plan, shared.work_counter)?
                {
                    Finding::Open(plan) => {
                        self.open_count += 1;
                        plan.into_iter().try_for_each(|plan| {
                            shared.forward.follow(plan, shared.work_counter)
                        })?;
                    }
                    Finding::Refuted => return Ok(()),
                    Finding::Paused => {
                        self.goals[id].state = State::Queued;
                        self.urgent.push(id);
                        return Ok(());
                    }
                }
            }
            Strategy::Widening => {
                let guess = widen(&marking, shared)?;
                if guess != marking {
                    let guess = self.add(guess);
                    self.rest_on(id, guess);
                    return self.expand(guess, shared);
                }
            }
        }
        self.expand(id, shared)
    }

    fn expand(&mut self, id: usize, shared: &mut Shared) -> Result<(), Limit> {
        self.goals[id].state = State::Expanded;
        let marking = self.goals[id].marking.clone();
        // A goal that was set aside may have lost its entry to an equal one.
        self.index.insert(&marking, id);
        for index in self.producers.of_goal(&marking) {
            let transition = &self.core.transitions[index];
            let visited = transition.for_each_predecessor(&marking, |before, flows| {
                let copying = shared.work_counter.spend(before.len() as u64);
                if let Err(limit) = copying.and_then(|()| self.charge(shared)) {
                    return ControlFlow::Break(Err(limit));
                }
                if before.covers(&marking) || self.suppose(id, before, (index, flows), shared) {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(Ok(()))
                }
            });
            if let ControlFlow::Break(result) = visited {
                self.drop_goal(id);
                return result;
            }
        }
        Ok(())
    }

    /// Lets a goal rest on a predecessor. False if that is coverable; the forward tree then takes
    /// the step.
    fn suppose(
        &mut self,
        id: usize,
        before: Marking,
        (transition, flows): (usize, &[Flow]),
        shared: &mut Shared,
    ) -> bool {
        if shared.pruner.constraints.excludes(&before) {
            return true;
        }
        if let Some(node) = shared.forward.covering(&before) {
            shared.forward.extend(node, transition, flows);
            return false;
        }
        let support = self.goal_below(&before, None).unwrap_or_else(|| {
            let rank = match self.strategy {
                Strategy::Pruning => shared.pruner.distance(&before) as u64 + before.total(),
                Strategy::Widening => before.total(),
            };
            let fresh = self.add(before);
            self.queue.push((Reverse(rank), fresh as u32));
            fresh
        });
        self.rest_on(id, support);
        true
    }
}

/// A marking below this one that the forward tree does not cover either: a least one, unless
/// finding that would hold up the other searches.
fn widen(marking: &Marking, shared: &mut Shared) -> Result<Marking, Limit> {
    let mut guess = marking.clone();
    for (place, count) in marking.iter().rev() {
        let (mut low, mut high) = (0, count);
        while low < high {
            let middle = low + (high - low) / 2;
            guess.set(place, middle);
            match shared.forward.covering(&guess) {
                Some(_) => low = middle + 1,
                None => high = middle,
            }
        }
        guess.set(place, high);
        shared.work_counter.spend(shared.forward.take_work())?;
        if shared.work_counter.is_turn_long_over() {
            break;
        }
    }
    Ok(guess)
}
