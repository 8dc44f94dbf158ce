//! Learning predicates from spurious paths.
//!
//! Candidates come in tiers, the most general first. The first tier with which the path can be
//! refuted is used, and of that only what the refutation needs. So a counter is related to
//! others before its values are listed one by one.

mod candidates;
mod simulate;

pub(crate) use candidates::normal_forms;

use crate::vocabulary::{Class, Predicate};
use indexmap::IndexSet;
use scoopc_flat::{Model, Path};
use scoopc_smt::{Refutation, Solver, Term, Undecided};
use simulate::Memo;

/// Predicates are minimised each time that there are this many more.
const MINIMISING_INTERVAL: usize = 4;
/// The most that are added without a refutation to choose them by.
const MAX_GUESSES: usize = 10;

#[derive(Default)]
pub struct Learner {
    predicates: IndexSet<Term>,
    /// Those that stay, whether or not a refutation needs them.
    pinned: IndexSet<Term>,
    refuted: IndexSet<Path>,
    count_after_minimising: usize,
    memo: Memo,
}

impl Learner {
    pub fn new(given: &[Term]) -> Learner {
        Learner {
            predicates: given.iter().copied().collect(),
            pinned: given.iter().copied().collect(),
            count_after_minimising: given.len(),
            ..Learner::default()
        }
    }

    pub fn predicates(&self) -> Vec<Term> {
        self.predicates.iter().copied().collect()
    }

    /// Returns whether it has found anything new.
    pub fn learn<'t>(
        &mut self,
        model: &'t Model,
        solver: &mut Solver<'t>,
        path: &Path,
        refutation: &Refutation,
    ) -> Result<bool, Undecided> {
        let tiers = candidates::tiers(model, refutation);
        let (mut pool, known) = (self.predicates.clone(), self.predicates.len());
        if self.refuted.insert(path.clone()) {
            for tier in &tiers {
                let size = pool.len();
                pool.extend(tier);
                if pool.len() > size
                    && let Some(needed) =
                        self.memo
                            .refute(model, solver, path, &pool, &self.predicates)?
                {
                    let is_inter = |&p: &Term| {
                        Predicate::new(model, p).is_ok_and(|p| p.class == Class::InterThread)
                    };
                    self.predicates.extend(needed);
                    if self.predicates.len() == known {
                        break;
                    }
                    if self.predicates.iter().skip(known).any(is_inter)
                        || self.predicates.len()
                            >= self.count_after_minimising + MINIMISING_INTERVAL
                    {
                        self.minimise(model, solver)?;
                    }
                    return Ok(true);
                }
            }
        }
        // Conjunctions of literals do not refute the path, but their Boolean combinations may.
        let guesses = tiers
            .into_iter()
            .flatten()
            .filter(|guess| !self.predicates.contains(guess));
        let guesses: IndexSet<Term> = guesses.collect();
        if guesses.len() > MAX_GUESSES {
            scoopc_ir::cap_reached(MAX_GUESSES, "predicates are guessed at once");
        }
        self.predicates
            .extend(guesses.into_iter().take(MAX_GUESSES));
        self.pinned.clone_from(&self.predicates);
        Ok(self.predicates.len() > known)
    }

    /// Keeps only what is needed to refute all the paths so far. Later predicates tend to be
    /// more general, and can make earlier ones needless.
    fn minimise<'t>(&mut self, model: &'t Model, solver: &mut Solver<'t>) -> Result<(), Undecided> {
        let pool = self.predicates.iter().rev().copied().collect();
        let mut kept = self.pinned.clone();
        for path in self.refuted.iter().rev() {
            if self
                .memo
                .refute(model, solver, path, &kept, &kept)?
                .is_none()
            {
                kept.extend(
                    self.memo
                        .refute(model, solver, path, &pool, &kept)?
                        .into_iter()
                        .flatten(),
                );
            }
        }
        self.predicates.retain(|predicate| kept.contains(predicate));
        self.count_after_minimising = self.predicates.len();
        Ok(())
    }
}
