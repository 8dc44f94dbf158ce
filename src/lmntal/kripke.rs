//! A state space as temporal formulas see it. A final state repeats for ever.

use crate::{Formula, Limits};
use scoopc_rewrite::StateSpace;
use scoopc_search::{Limit, Monitor, Statistics};
use scoopc_temporal::{Atom, Kripke, Step, Witness, check_ctl, check_ltl};
use std::cell::RefCell;
use std::ops::Range;

/// The states that the first search for a bad run may expand.
const FIRST_ALLOWANCE: u64 = 4_096;

#[derive(Clone)]
struct Expanded {
    targets: Range<usize>,
    /// A bit for each atom of the formula.
    truths: u64,
}

struct Cache<'a> {
    space: &'a mut StateSpace,
    states: Vec<Option<Expanded>>,
    targets: Vec<u32>,
    scratch: Vec<u32>,
    /// What has kept a state from being expanded.
    limit: Option<Limit>,
    allowance: u64,
}

struct Structure<'a> {
    cache: RefCell<Cache<'a>>,
    atoms: &'a [Atom],
    limits: &'a Limits,
    /// A depth-first search can lose itself in an endless branch. So it starts again in another
    /// order whenever it has spent its allowance.
    attempt: u32,
}

/// The states of a run from the initial one, and the position that the last one repeats.
pub struct Run {
    pub states: Vec<u32>,
    pub loop_start: Option<usize>,
}

/// The truth of each atom, from that of each proposition.
pub fn truths(atoms: &[Atom], propositions: &[bool], is_final: bool) -> Vec<bool> {
    let truth = |atom: &Atom| match *atom {
        Atom::Named(index) => propositions[index],
        _ => is_final,
    };
    atoms.iter().map(truth).collect()
}

/// Whether the formula holds, and a run that shows it.
pub fn decide(
    space: &mut StateSpace,
    formula: &Formula,
    statistics: &mut Statistics,
    limits: &Limits,
) -> Result<(bool, Option<Run>), Limit> {
    let (states, targets, scratch, limit, allowance) = Default::default();
    let mut structure = Structure {
        cache: RefCell::new(Cache {
            space,
            states,
            targets,
            scratch,
            limit,
            allowance,
        }),
        atoms: formula.atoms(),
        limits,
        attempt: 0,
    };
    let answer = loop {
        structure.cache.get_mut().allowance = match formula {
            Formula::Linear(_) => FIRST_ALLOWANCE << (2 * structure.attempt),
            Formula::Branching(_) => u64::MAX,
        };
        let answer = match formula {
            Formula::Linear(bad_runs) => check_ltl(&mut structure, bad_runs, false).map(|lasso| {
                let run = lasso.map(|l| Witness {
                    prefix: l.prefix,
                    cycle: Some(l.cycle),
                });
                (run.is_none(), run)
            }),
            Formula::Branching(formula) => check_ctl(&mut structure, formula, false)
                .map(|answer| (answer.holds, answer.witness)),
        };
        match (structure.cache.get_mut().limit.take(), answer) {
            (Some(limit), _) => break Err(limit),
            (None, Ok((holds, witness))) => break Ok((holds, witness.map(|w| structure.run(&w)))),
            (None, Err(())) => structure.attempt += 1,
        }
    };
    *statistics = structure.statistics();
    answer
}

impl Structure<'_> {
    fn statistics(&self) -> Statistics {
        let cache = self.cache.borrow();
        Statistics {
            states: cache.space.state_count() as u64,
            transitions: cache.targets.len() as u64,
            ..Statistics::default()
        }
    }

    /// None once a limit has been hit.
    fn expanded(&self, state: u32) -> Option<Expanded> {
        let cache = &mut *self.cache.borrow_mut();
        if let Some(Some(known)) = cache.states.get(state as usize) {
            return Some(known.clone());
        }
        let found = (cache
            .space
            .successors(state, &mut cache.scratch, self.limits))
        .and_then(|()| cache.space.valuation(state));
        let propositions = found.map_err(|limit| cache.limit = Some(limit)).ok()?;
        let truths = truths(self.atoms, &propositions, cache.scratch.is_empty());
        let expanded = Expanded {
            targets: cache.targets.len()..cache.targets.len() + cache.scratch.len(),
            truths: (truths.iter().rev()).fold(0, |bits, &truth| bits << 1 | u64::from(truth)),
        };
        cache.targets.extend(&cache.scratch);
        cache.allowance = cache.allowance.saturating_sub(1);
        cache.states.resize(cache.space.state_count(), None);
        Some(cache.states[state as usize].insert(expanded).clone())
    }

    /// In the order of this attempt.
    fn targets(&self, state: u32) -> Option<smallvec::SmallVec<[u32; 16]>> {
        let range = self.expanded(state)?.targets;
        let mut targets = smallvec::SmallVec::from_slice(&self.cache.borrow().targets[range]);
        let seed = u64::from(state) << 8 | u64::from(self.attempt);
        let first = fastrand::Rng::with_seed(seed).usize(..targets.len().max(1));
        targets.rotate_left(first);
        Some(targets)
    }

    /// Leaves out the steps by which a final state repeats.
    fn run(&self, witness: &Witness) -> Run {
        let target = |&(state, index): &(u32, usize)| self.targets(state)?.get(index).copied();
        let mut states = vec![0];
        states.extend(witness.prefix.iter().filter_map(target));
        let loop_start = witness.cycle.as_ref().map(|_| states.len() - 1);
        states.extend(witness.cycle.iter().flatten().filter_map(target));
        Run { states, loop_start }
    }
}

impl Kripke for Structure<'_> {
    /// The cache has the limit, or else the allowance is spent.
    type Stop = ();

    fn initial(&mut self) -> Result<u32, ()> {
        Ok(0)
    }

    fn successors(&mut self, state: u32, out: &mut Vec<Step>) -> Result<(), ()> {
        let targets = self.targets(state).ok_or(())?;
        let all = targets
            .iter()
            .copied()
            .chain(targets.is_empty().then_some(state));
        out.extend(all.map(|target| Step {
            target,
            neglected: 0,
        }));
        let cache = self.cache.get_mut();
        (cache.allowance > 0 && cache.limit.is_none())
            .then_some(())
            .ok_or(())
    }

    fn holds(&self, state: u32, atom: usize) -> bool {
        self.expanded(state)
            .is_some_and(|known| known.truths >> atom & 1 == 1)
    }

    fn neglected(&self, _: u32) -> &[u32] {
        &[]
    }

    fn poll(&mut self, _: usize) -> Result<(), ()> {
        self.limits.progress(&self.statistics());
        (self.limits.poll()).map_err(|limit| self.cache.get_mut().limit = Some(limit))
    }
}
