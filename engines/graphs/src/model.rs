//! The graphs as temporal formulas see them. For fairness, each rule of the text is an actor.
//!
//! The rewriter numbers the graphs itself. A `SystemModel` would number them again, and cache steps
//! that never recur, which takes nearly three times the time and over five times the memory.

use crate::rewriter;
use scoopc_engine::{GraphInput, Limits};
use scoopc_ir::graph::Place;
use scoopc_rewrite::StateSpace;
use scoopc_search::{Limit, Statistics};
use scoopc_temporal::{Atom, Model, Path};
use std::ops::Range;

#[derive(Clone)]
struct Expanded {
    targets: Range<usize>,
    /// The index of the first atom's truth.
    truths: usize,
}

pub(crate) struct GraphModel<'a> {
    pub space: StateSpace,
    atoms: &'a [Atom],
    limits: &'a Limits,
    states: Vec<Option<Expanded>>,
    targets: Vec<u32>,
    truths: Vec<bool>,
    scratch: Vec<u32>,
    /// The rules that fairness has met, numbered by their position here.
    actors: Vec<Place>,
}

/// The truth of each atom, from that of each proposition.
pub(crate) fn truths<'a>(
    atoms: &'a [Atom],
    propositions: &'a [bool],
    is_final: bool,
) -> impl Iterator<Item = bool> + 'a {
    atoms.iter().map(move |atom| match *atom {
        Atom::Named(index) => propositions[index],
        _ => is_final,
    })
}

impl<'a> GraphModel<'a> {
    pub fn new(input: &GraphInput, atoms: &'a [Atom], limits: &'a Limits) -> Result<Self, Limit> {
        let space = StateSpace::new(rewriter(input, limits), limits)?;
        Ok(GraphModel {
            space,
            atoms,
            limits,
            states: Vec::new(),
            targets: Vec::new(),
            truths: Vec::new(),
            scratch: Vec::new(),
            actors: Vec::new(),
        })
    }

    /// Finds a state's successors and its atoms together, since it has to be unpacked for either.
    fn expanded(&mut self, state: u32) -> Result<Expanded, Limit> {
        if let Some(Some(known)) = self.states.get(state as usize) {
            return Ok(known.clone());
        }
        self.space
            .successors(state, &mut self.scratch, self.limits)?;
        let propositions = self.space.valuation(state)?;
        let expanded = Expanded {
            targets: self.targets.len()..self.targets.len() + self.scratch.len(),
            truths: self.truths.len(),
        };
        self.targets.extend(&self.scratch);
        self.truths
            .extend(truths(self.atoms, &propositions, self.scratch.is_empty()));
        self.states.resize(self.space.state_count(), None);
        Ok(self.states[state as usize].insert(expanded).clone())
    }

    /// The initial state, and that after each move.
    pub fn states_along(&mut self, path: &Path) -> Result<Vec<u32>, Limit> {
        let mut states = vec![0];
        for &(state, index) in &path.moves {
            let first = self.expanded(state)?.targets.start;
            states.push(self.targets[first + index]);
        }
        Ok(states)
    }

    fn actor(&mut self, rule: Place) -> u32 {
        let known = self.actors.iter().position(|actor| *actor == rule);
        known.unwrap_or_else(|| {
            self.actors.push(rule);
            self.actors.len() - 1
        }) as u32
    }
}

impl Model for GraphModel<'_> {
    fn successors(&mut self, state: u32, out: &mut Vec<u32>) -> Result<Option<Limit>, Limit> {
        let range = self.expanded(state)?.targets;
        out.extend(&self.targets[range]);
        Ok(None)
    }

    /// A move counts as one of every rule that leads to its target.
    fn neglected(&mut self, state: u32) -> Result<Vec<Vec<u32>>, Limit> {
        let steps = self.space.steps(state, self.limits)?.into_iter();
        let mut steps: Vec<(u32, u32)> = steps
            .map(|(target, rule)| (self.actor(rule.place), target))
            .collect();
        steps.sort_unstable();
        let neglected_by = |target: &u32| {
            let by_actor = steps.chunk_by(|(actor, _), (next, _)| actor == next);
            let elsewhere = by_actor.filter(|own| own.iter().all(|&(_, next)| next != *target));
            elsewhere.map(|own| own[0].0).collect()
        };
        let range = self.expanded(state)?.targets;
        Ok(self.targets[range].iter().map(neglected_by).collect())
    }

    fn holds(&mut self, state: u32, atom: usize) -> Result<bool, Limit> {
        let first = self.expanded(state)?.truths;
        Ok(self.truths[first + atom])
    }

    fn statistics(&self) -> Statistics {
        Statistics {
            states: self.space.state_count() as u64,
            transitions: self.targets.len() as u64,
            ..Statistics::default()
        }
    }
}

/// Lends the graphs to a client.
pub fn with_model<T>(
    input: &GraphInput,
    atoms: &[Atom],
    limits: &Limits,
    client: impl FnOnce(&mut dyn Model) -> T,
) -> Result<T, Limit> {
    Ok(client(&mut GraphModel::new(input, atoms, limits)?))
}
