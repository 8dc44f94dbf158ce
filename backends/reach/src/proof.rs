//! Proofs that a goal cannot be reached, and their check.

use crate::equation::{self, Lemma};
use crate::indexed::{IndexedNet, Movers, Vector};
use crate::reduce::{Reducer, Rule};
use foldhash::HashSet;
use scoopc_ir::net::{Comparison, Condition, Goal, Net};
use scoopc_search::{Monitor, Rejection};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proof {
    pub reductions: Vec<Rule>,
    /// About the reduced net, whose places are numbered from 0.
    pub argument: Argument,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Argument {
    /// Together they contradict the goal.
    Lemmas(Vec<Lemma>),
    /// They include the start and no goal, and each has its successors by some stubborn set.
    Markings(Vec<Vector>),
}

pub(crate) fn require(holds: bool, fault: &str) -> Result<(), Rejection> {
    match holds {
        true => Ok(()),
        false => Err(Rejection::Wrong(fault.to_owned())),
    }
}

impl Proof {
    pub fn check(&self, net: &Net, goal: &Goal, monitor: &dyn Monitor) -> Result<(), Rejection> {
        let mut reducer = Reducer::new(net, goal)?;
        for &rule in &self.reductions {
            monitor.poll()?;
            require(reducer.apply(rule), "one of its reductions does not apply")?;
        }
        let (reduced, _) = reducer.finish();
        match &self.argument {
            Argument::Lemmas(lemmas) => equation::check(&reduced, lemmas, monitor),
            Argument::Markings(markings) => check_markings(&reduced, markings, monitor),
        }
    }
}

fn sparse(net: &IndexedNet, tokens: &[i64]) -> Vector {
    let all = net.places().zip(tokens.iter().copied());
    all.filter(|&(_, count)| count != 0).collect()
}

fn check_markings(
    net: &IndexedNet,
    all: &[Vector],
    monitor: &dyn Monitor,
) -> Result<(), Rejection> {
    let known = HashSet::from_iter(all);
    require(
        known.contains(&sparse(net, &net.initial)),
        "it lacks the initial marking",
    )?;
    for marking in all {
        monitor.poll()?;
        let mut tokens = vec![0; net.initial.len()];
        for &(place, count) in marking {
            let is_sound = place.index() < tokens.len() && (0..=1 << 56).contains(&count);
            require(is_sound, "one of its markings does not fit the net")?;
            tokens[place.index()] = count;
        }
        let is_enabled = |&it: &usize| net.enablers(it, &tokens).next().is_none();
        let enabled = Vec::from_iter((0..net.transitions.len()).filter(is_enabled));
        let is_unexplored = |&transition: &usize| {
            let mut next = tokens.clone();
            (net.effects[transition].iter()).for_each(|&(p, by)| next[p.index()] += by);
            !known.contains(&sparse(net, &next))
        };
        let unexplored = enabled.iter().copied().filter(is_unexplored).collect();
        let outside = Outside::of_largest_set(net, &tokens, unexplored);
        let is_blocked = match &net.goal {
            Goal::Deadlock => {
                (enabled.iter()).any(|&it| !net.disablers(it).any(|it| outside.has(it)))
            }
            Goal::Condition(condition) => !outside.may_fulfil(net, condition, &tokens),
        };
        require(
            is_blocked,
            "one of its markings is the goal, or lacks a successor on the way there",
        )?;
    }
    Ok(())
}

/// The transitions outside a stubborn set.
struct Outside {
    transitions: Vec<usize>,
    /// For all [`Movers`], whether one of them is outside.
    movers: Vec<bool>,
}

impl Outside {
    /// Valmari's deletion algorithm, which shares nothing with the search's way to find a set.
    fn of_largest_set(net: &IndexedNet, tokens: &[i64], unexplored: Vec<usize>) -> Outside {
        let mut outside = Outside {
            transitions: Vec::new(),
            movers: vec![false; 2 * tokens.len()],
        };
        let mut is_outside = vec![false; net.transitions.len()];
        let mut is_threat = vec![false; 2 * tokens.len()];
        let is_enabled = |&it: &usize| net.enablers(it, tokens).next().is_none();
        let mut pending = unexplored;
        while let Some(transition) = pending.pop() {
            if std::mem::replace(&mut is_outside[transition], true) {
                continue;
            }
            outside.transitions.push(transition);
            for threats in net.disablers(transition) {
                if !std::mem::replace(&mut is_threat[threats.index()], true) {
                    pending.extend(net.movers(threats).iter().copied().filter(is_enabled));
                }
            }
            for &(place, by) in &net.effects[transition] {
                let movers = match by > 0 {
                    true => Movers::Increasing(place),
                    false => Movers::Decreasing(place),
                };
                if !std::mem::replace(&mut outside.movers[movers.index()], true) {
                    let helped = net.threatened(place, -by).iter().map(|it| it.transition);
                    let may_fire = |&it: &usize| net.enablers(it, tokens).all(|it| outside.has(it));
                    pending.extend(helped.filter(|it| !is_enabled(it) && may_fire(it)));
                }
            }
        }
        outside
    }

    fn has(&self, movers: Movers) -> bool {
        self.movers[movers.index()]
    }

    fn may_fulfil(&self, net: &IndexedNet, condition: &Condition, tokens: &[i64]) -> bool {
        let may_fulfil = |part| self.may_fulfil(net, part, tokens);
        let raises = |comparison: &Comparison, transition: usize| {
            let change = |place| crate::flows::weight(&net.effects[transition], place).into();
            comparison.sum(change) > 0
        };
        match condition {
            Condition::All(parts) => parts.iter().all(may_fulfil),
            Condition::Any(parts) => parts.iter().any(may_fulfil),
            Condition::AtLeast(comparison) => {
                comparison.sum(|place| tokens[place.index()].into()) >= comparison.least
                    || self.transitions.iter().any(|&it| raises(comparison, it))
            }
        }
    }
}
