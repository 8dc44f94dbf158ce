//! Learns the reductions that suit a system, while the search runs.

use super::diamonds::Diamonds;
use super::pairs::{Pairs, TooLarge};
use super::symmetry::Symmetry;
use super::{Expansion, Reductions};
use crate::space::{Fact, Space};
use crate::{Limit, Monitor, TransitionSystem};

/// The work between two looks at the limits.
const SLICE: u64 = 1_000_000;

/// What [`Reduce::Always`] spends on the analysis at most, and the steps that it samples.
const UPFRONT_WORK: u64 = 20 * SLICE;
const UPFRONT_STEPS: usize = 200;

/// When to use partial-order and symmetry reduction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduce {
    Never,
    /// Once the search has cost as much as learning them does.
    WhenItPays,
    /// From the start, however small the system. This is for testing them.
    Always,
}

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

    /// The reductions to start with.
    pub fn first(
        &mut self,
        when: Reduce,
        single_moves: bool,
        space: &mut Space<'s, S>,
    ) -> Reductions {
        let basic = Reductions::basic(single_moves);
        match when {
            Reduce::Never => Reductions::default(),
            Reduce::WhenItPays => basic,
            Reduce::Always => {
                let mut state = space.initial.clone();
                let mut random = fastrand::Rng::with_seed(0);
                for _ in 0..UPFRONT_STEPS {
                    let all =
                        basic.filled_successors(space, &mut state, true, &mut Expansion::default());
                    state = random
                        .choice(all)
                        .and_then(|(_, next)| next)
                        .unwrap_or(space.initial.clone());
                }
                let all = Reductions {
                    by_links: true,
                    ..basic
                };
                self.improve(&all, space, Vec::new(), UPFRONT_WORK, &())
                    .unwrap_or(all)
            }
        }
    }

    /// Better reductions than the `current` ones, or the same, after spending about `work`.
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
            if let Analysis::Over = self.analysis {
                break;
            }
            match self.analyse(space.system, work.min(SLICE)) {
                Ok(Some(diamonds)) => better.set_confluent(diamonds.confluent),
                Ok(None) => continue,
                Err(TooLarge { limit, what }) => monitor.cap_reached(limit as u64, what),
            }
            self.analysis = Analysis::Over;
            break;
        }
        better.symmetry = Symmetry::of(space);
        // Links may have helped only where the new sites now do.
        let still_helps =
            current.by_links && (better.confluent == current.confluent || samples.is_empty());
        better.by_links = still_helps || links_help(&better, space, samples);
        Ok(better)
    }

    fn analyse(&mut self, system: &'s S, work: u64) -> Result<Option<Diamonds>, TooLarge> {
        if let Analysis::NotStarted = self.analysis {
            self.analysis = Analysis::Running(Box::new(Pairs::new(system)?), None);
        }
        let Analysis::Running(pairs, diamonds) = &mut self.analysis else {
            return Ok(None);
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
    let without = Reductions {
        by_links: false,
        ..reductions.clone()
    };
    let mut out = Expansion::default();
    let (mut helped, mut open) = (0, 0);
    for mut state in samples {
        let mut is_reduced = |reductions: &Reductions| {
            space.fill_until(&mut state, |space, state, misses| {
                reductions.select(space, state, false, &mut out, misses)
            });
            out.is_reduced
        };
        if !is_reduced(&without) {
            open += 1;
            helped += usize::from(is_reduced(&with_links));
        }
    }
    helped * 8 > open
}
