//! The reachable part of an abstraction.
//!
//! For each shared state it finds the pairs of local states that two threads can be in. That is
//! enough to see mutual exclusion, so moves and effects are seldom computed for states that no
//! run has.

use crate::moves::Abstractor;
use crate::{Cache, Move, State, Table, Vocabulary};
use fixedbitset::FixedBitSet;
use scoopc_flat::LocationId;
use scoopc_smt::{Map, Solver, Undecided};
use std::collections::{BTreeMap, VecDeque};

/// The moves from a state.
struct Expansion {
    moves: Vec<Move>,
    /// The local states that their effects have been computed for.
    examined: FixedBitSet,
}

pub struct Explorer<'a, 't> {
    pub(crate) abstractor: Abstractor<'a, 't>,
    /// By shared state, the local states that are co-reachable with each.
    co_reachable: Vec<BTreeMap<u32, FixedBitSet>>,
    expansions: Map<(u32, u32), Expansion>,
    pending: VecDeque<u32>,
    is_pending: FixedBitSet,
    prunes: bool,
}

impl<'a, 't> Explorer<'a, 't> {
    /// Unless it `prunes`, any two local states that occur with a shared state may occur together.
    pub fn new(
        vocabulary: &'a Vocabulary<'t>,
        solver: &'a mut Solver<'t>,
        cache: &'a mut Cache,
        prunes: bool,
    ) -> Self {
        let mut this = Explorer {
            abstractor: Abstractor::new(vocabulary, solver, cache),
            co_reachable: Vec::new(),
            expansions: Map::default(),
            pending: VecDeque::new(),
            is_pending: FixedBitSet::new(),
            prunes,
        };
        this.add(0, 0, &FixedBitSet::new());
        this
    }

    /// Goes on until nothing new is found, and returns true, or until a thread can be at a goal.
    pub fn explore(&mut self, is_goal: &dyn Fn(LocationId) -> bool) -> Result<bool, Undecided> {
        while let Some(&shared) = self.pending.front() {
            let present = Vec::from_iter(self.co_reachable[shared as usize].keys().copied());
            if present
                .iter()
                .any(|&local| is_goal(self.abstractor.local(local).location))
            {
                return Ok(false);
            }
            if !self.prunes {
                let all = FixedBitSet::from_iter(present.iter().map(|&local| local as usize));
                for &local in present.iter() {
                    self.add(shared, local, &all);
                }
            }
            self.pending.pop_front();
            self.is_pending.remove(shared as usize);
            for local in present {
                self.abstractor.solver.poll()?;
                self.expand(shared, local)?;
            }
        }
        Ok(true)
    }

    fn add(&mut self, shared: u32, local: u32, co_reachable: &FixedBitSet) {
        if self.co_reachable.len() <= shared as usize {
            self.co_reachable
                .resize_with(shared as usize + 1, BTreeMap::new);
        }
        let rows = &mut self.co_reachable[shared as usize];
        if rows
            .get(&local)
            .is_some_and(|row| co_reachable.is_subset(row))
        {
            return;
        }
        rows.entry(local).or_default().union_with(co_reachable);
        if !self.is_pending.contains(shared as usize) {
            self.is_pending.grow_and_insert(shared as usize);
            self.pending.push_back(shared);
        }
    }

    fn expand(&mut self, shared: u32, local: u32) -> Result<(), Undecided> {
        let co_reachable = self.co_reachable[shared as usize][&local].clone();
        let mut expansion = match self.expansions.remove(&(shared, local)) {
            Some(known) => known,
            None => Expansion {
                moves: self.abstractor.moves(shared, local)?,
                examined: FixedBitSet::new(),
            },
        };
        for step in &mut expansion.moves {
            for passive in co_reachable.difference(&expansion.examined) {
                let effect = self
                    .abstractor
                    .effect((shared, local), step, passive as u32)?;
                step.effects
                    .extend(effect.map(|effect| (passive as u32, effect)));
            }
            self.follow(shared, &co_reachable, step);
        }
        expansion.examined = co_reachable;
        self.expansions.insert((shared, local), expansion);
        Ok(())
    }

    /// Adds the pairs that there can be after a move.
    fn follow(&mut self, shared: u32, co_reachable: &FixedBitSet, step: &Move) {
        let losses = step.losses().into_iter();
        let movers = Vec::from_iter(losses.map(|lost| self.abstractor.without(step.local, lost)));
        let arrivals =
            FixedBitSet::from_iter(movers.iter().chain(&step.child).map(|&l| l as usize));
        let mut moving = FixedBitSet::from_iter(step.effects.keys().map(|&local| local as usize));
        moving.grow(co_reachable.len());
        let image = |set: &mut FixedBitSet| {
            let sources = Vec::from_iter(set.intersection(&moving));
            set.difference_with(&moving);
            let effects = sources
                .into_iter()
                .map(|source| &step.effects[&(source as u32)]);
            for &to in effects.flat_map(|e| &e.destinations) {
                set.grow_and_insert(to as usize);
            }
        };
        let mut others = co_reachable.clone();
        image(&mut others);
        if let Some(child) = step.child {
            let mut with_parent = others.clone();
            with_parent.extend(movers.iter().map(|&local| local as usize));
            self.add(step.shared, child, &with_parent);
            others.grow_and_insert(child as usize);
        }
        for &mover in movers.iter() {
            self.add(step.shared, mover, &others);
        }
        let is_frame = step.shared == shared && step.effects.is_empty();
        for passive in co_reachable.ones().map(|passive| passive as u32) {
            if is_frame {
                self.add(shared, passive, &arrivals);
                continue;
            }
            others.clone_from(&self.co_reachable[shared as usize][&passive]);
            others.intersect_with(co_reachable);
            image(&mut others);
            others.union_with(&arrivals);
            let stays = [passive];
            let effect = step.effects.get(&passive);
            for &to in effect.map_or(&stays[..], |effect| &effect.destinations) {
                self.add(step.shared, to, &others);
            }
        }
    }

    /// It is an abstraction of the model only once [`Explorer::explore`] has returned true.
    pub fn into_table(mut self) -> Table {
        let mut states = Vec::new();
        for (shared, rows) in (0..).zip(&self.co_reachable) {
            states.extend(rows.iter().map(|(&local, co_reachable)| {
                State {
                    shared,
                    local,
                    co_reachable: co_reachable.ones().map(|other| other as u32).collect(),
                    moves: self
                        .expansions
                        .remove(&(shared, local))
                        .map_or(Vec::new(), |e| e.moves),
                }
            }));
        }
        Table {
            shared: self.abstractor.shared.into_iter().collect(),
            locals: self.abstractor.locals.into_iter().collect(),
            states,
        }
    }
}
