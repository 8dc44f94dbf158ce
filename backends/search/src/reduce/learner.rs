//! Learns the reductions that suit a system, while the search runs.

use super::diamonds::Diamonds;
use super::pairs::{Pairs, TooLarge};
use super::symmetry::Symmetry;
use super::{Expansion, Reductions};
use crate::space::{Fact, Space};
use crate::{Limit, Monitor, TransitionSystem};

/// The work between two looks at the limits.
const SLICE: u64 = 1_000_000;

/// The search for confluent sites.
enum Analysis<'s, S: TransitionSystem> {
    NotStarted,
    Running(Box<Pairs<'s, S>>, Option<Diamonds>),
    Over,
}

pub(crate) struct Learner<'s, S: TransitionSystem> {
    analysis: Analysis<'s, S>,
}

impl<'s, S: TransitionSystem> Learner<'s, S> {
    pub fn new() -> Self {
        Learner {
            analysis: Analysis::NotStarted,
        }
    }

    /// Reductions at least as strong as the `current` ones, after spending about `work`.
    /// `samples` are states that the search is about to expand.
    pub fn improve(
        &mut self,
        current: &Reductions,
        space: &mut Space<'s, S>,
        samples: Vec<Vec<Fact>>,
        work: u64,
        monitor: &dyn Monitor,
    ) -> Result<Reductions, Limit> {
        let mut better = current.clone();
        for _ in 0..work.div_ceil(SLICE) {
            monitor.poll()?;
            match self.analyse(space.system, work.min(SLICE)) {
                Ok(Some(diamonds)) => better.confluent = diamonds.confluent,
                Ok(None) => continue,
                Err(TooLarge) => {}
            }
            self.analysis = Analysis::Over;
            break;
        }
        better.symmetry = Symmetry::among(&space.components);
        better.by_links = current.by_links || links_help(&better, space, samples);
        Ok(better)
    }

    fn analyse(&mut self, system: &'s S, work: u64) -> Result<Option<Diamonds>, TooLarge> {
        if let Analysis::NotStarted = self.analysis {
            self.analysis = Analysis::Running(Box::new(Pairs::new(system)?), None);
        }
        let Analysis::Running(pairs, diamonds) = &mut self.analysis else {
            return Err(TooLarge);
        };
        let until = pairs.space.work + work;
        if diamonds.is_none() && !pairs.saturate(until)? {
            return Ok(None);
        }
        let is_done = diamonds
            .get_or_insert_with(|| Diamonds::new(pairs))
            .refute(pairs, until)?;
        Ok(diamonds.take_if(|_| is_done))
    }
}

/// Looking for persistent sets costs time in every state, so it has to pay in a fair share.
fn links_help<S: TransitionSystem>(
    reductions: &Reductions,
    space: &mut Space<S>,
    samples: Vec<Vec<Fact>>,
) -> bool {
    let with_links = Reductions {
        by_links: true,
        ..reductions.clone()
    };
    let mut out = Expansion::default();
    let (mut helped, mut open) = (0, 0);
    for mut state in samples {
        let mut is_reduced = |reductions: &Reductions| {
            space.insist(&mut state, |space, state, misses| {
                reductions.select(space, state, false, &mut out, misses)
            });
            out.is_reduced
        };
        if !is_reduced(reductions) {
            open += 1;
            helped += usize::from(is_reduced(&with_links));
        }
    }
    helped * 8 > open
}
