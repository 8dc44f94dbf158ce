//! The search for faults and deadlocks. It takes turns, each twice as long as the last, between
//! breadth-first search, learning reductions and random runs.

use crate::breadth::{Breadth, Context, Ending};
use crate::path::Path;
use crate::random_runs::RandomRuns;
use crate::reduce::{Learner, Reduce, Reductions};
use crate::shorten::shorten;
use crate::space::Space;
use crate::spread::{Team, search_encoded};
use crate::workers::Workers;
use crate::{Limit, Monitor, Outcome, Statistics, TransitionSystem};

/// The work of the first turn: about two milliseconds.
pub(crate) const FIRST_TURN: u64 = 150_000;
/// The work of the random runs that follow a search out of memory.
const LAST_RANDOM_WORK: u64 = 50_000_000;
/// After this many turns, about a second, random runs and learning have had their best chance, and
/// get a quarter of their share.
const EARLY_TURNS: u32 = 8;
const SAMPLES: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub finds_deadlocks: bool,
    pub reduce: Reduce,
    /// Make random runs besides the exhaustive search.
    pub runs_at_random: bool,
    pub max_depth: Option<u64>,
    pub jobs: usize,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            finds_deadlocks: true,
            reduce: Reduce::WhenItPays,
            runs_at_random: true,
            max_depth: None,
            jobs: 1,
        }
    }
}

pub struct Checker<'s, S: TransitionSystem> {
    options: Options,
    space: Space<'s, S>,
    workers: Workers,
    breadth: Option<Breadth>,
    learner: Learner<'s, S>,
    random_runs: RandomRuns,
    turns: u32,
    statistics: Statistics,
}

impl<'s, S: TransitionSystem> Checker<'s, S> {
    pub fn new(system: &'s S, options: Options) -> Self {
        Checker {
            options,
            space: Space::new(system),
            workers: Workers::new(options.jobs),
            breadth: None,
            learner: Learner::new(),
            random_runs: RandomRuns::new(),
            turns: 0,
            statistics: Statistics::default(),
        }
    }

    pub fn statistics(&self) -> Statistics {
        Statistics {
            random_runs: self.random_runs.count,
            ..self.statistics
        }
    }

    /// Whether all moves so far were modelled in full, so that the search may yet end in a proof.
    pub fn may_prove(&self) -> bool {
        !self
            .breadth
            .as_ref()
            .is_some_and(Breadth::has_met_unsupported)
    }

    /// Changes the number of threads, between turns.
    pub fn set_jobs(&mut self, jobs: usize) {
        if jobs != self.workers.count {
            self.workers = Workers::new(jobs);
        }
    }

    /// Takes turns until the outcome is known.
    pub fn run(&mut self, monitor: &dyn Monitor) -> Outcome<S> {
        loop {
            if let Some(outcome) = self.take_turn(monitor) {
                return outcome;
            }
        }
    }

    /// Takes one turn, so that several checkers can share the machine.
    pub fn take_turn(&mut self, monitor: &dyn Monitor) -> Option<Outcome<S>> {
        let (team, system) = (Team::of(monitor), self.space.system);
        if let Some(codec) = system
            .codec()
            .filter(|_| team.is_spread() && !self.options.finds_deadlocks)
        {
            return Some(search_encoded(
                (system, codec),
                &self.options,
                &mut self.statistics,
                monitor,
            ));
        }
        let limit = match self.try_turn(monitor) {
            Ok(None) => return None,
            Ok(Some(Ending::Exhausted)) => return Some(Outcome::Exhausted),
            Ok(Some(Ending::Found(path))) => return Some(self.violated(path)),
            Ok(Some(Ending::Unsupported(limit))) => limit,
            Err(limit) => {
                team.withdraw(&limit);
                limit
            }
        };
        self.breadth = None;
        if limit == Limit::Memory && self.runs_at_random() {
            // Without the visited set there is room for some last random runs.
            self.space = Space::new(self.space.system);
            self.learner = Learner::new();
            if let Ok(Some(path)) = self.run_at_random(monitor, u64::MAX, LAST_RANDOM_WORK) {
                return Some(self.violated(path));
            }
        }
        Some(Outcome::Incomplete(limit))
    }

    fn violated(&self, path: Path) -> Outcome<S> {
        Outcome::Violated(
            path.into_trace(&self.space)
                .expect("the path has a finding"),
        )
    }

    fn runs_at_random(&self) -> bool {
        self.options.runs_at_random && self.options.max_depth.is_none()
    }

    fn try_turn(&mut self, monitor: &dyn Monitor) -> Result<Option<Ending>, Limit> {
        let work = FIRST_TURN << self.turns.min(20);
        self.turns += 1;
        let _span = tracing::info_span!("search", turn = self.turns).entered();
        if self.breadth.is_none() {
            let reductions = self
                .learner
                .first(self.options.reduce, false, &mut self.space);
            self.restart(reductions.without_twins(), monitor)?;
        }
        if let Some(ending) = self.search(monitor, work)? {
            return Ok(Some(ending));
        }
        let work = if self.turns <= EARLY_TURNS {
            work
        } else {
            work / 4
        };
        // Short runs cost little. Where runs are long, breadth is hopeless and they get as much.
        if self.runs_at_random()
            && let Some(path) =
                self.run_at_random(monitor, u64::from(self.turns * self.turns) * 2, work)?
        {
            return Ok(Some(Ending::Found(path)));
        }
        if let Some(breadth) = self
            .breadth
            .as_ref()
            .filter(|_| self.options.reduce != Reduce::Never)
        {
            let samples = Team::of(monitor).gather(breadth.samples(&self.space, SAMPLES))?;
            let samples = samples.into_iter().flatten().take(SAMPLES).collect();
            let better = self.learner.improve(
                &breadth.reductions,
                &mut self.space,
                samples,
                2 * work,
                monitor,
            )?;
            if better != breadth.reductions {
                self.restart(better, monitor)?;
            }
        }
        Ok(None)
    }

    fn restart(&mut self, reductions: Reductions, monitor: &dyn Monitor) -> Result<(), Limit> {
        let Options {
            finds_deadlocks,
            max_depth,
            ..
        } = self.options;
        let start = self.space.initial.clone();
        let context = Context {
            space: &mut self.space,
            workers: &self.workers,
            monitor,
            team: Team::of(monitor),
        };
        self.breadth = Some(Breadth::new(
            &context,
            start,
            reductions,
            finds_deadlocks,
            max_depth,
        )?);
        Ok(())
    }

    fn search(&mut self, monitor: &dyn Monitor, work: u64) -> Result<Option<Ending>, Limit> {
        let Some(breadth) = &mut self.breadth else {
            return Ok(None);
        };
        let until = self.space.work + work;
        let mut context = Context {
            space: &mut self.space,
            workers: &self.workers,
            monitor,
            team: Team::of(monitor),
        };
        let mut ending = Ok(None);
        while context.space.work < until && matches!(ending, Ok(None)) {
            let next_report = until.min(context.space.work + 5_000_000);
            ending = breadth.run(&mut context, next_report);
            self.statistics = breadth.statistics;
            monitor.progress(&Statistics {
                random_runs: self.random_runs.count,
                ..self.statistics
            });
        }
        let Statistics {
            states,
            transitions,
            depth,
            partial_order,
            symmetry,
            ..
        } = self.statistics;
        tracing::info!(states, transitions, depth, partial_order, symmetry);
        Ok(match ending? {
            // A reduction takes steps early that the violation may not need.
            Some(Ending::Found(path)) if self.statistics.partial_order => {
                Some(Ending::Found(shorten(&mut self.space, path, monitor)))
            }
            ending => ending,
        })
    }

    fn run_at_random(
        &mut self,
        monitor: &dyn Monitor,
        runs: u64,
        work: u64,
    ) -> Result<Option<Path>, Limit> {
        let workers = Workers::new(1);
        let mut context = Context {
            space: &mut self.space,
            workers: &workers,
            monitor,
            // Every process makes the same runs, which keeps their caches equal.
            team: Team::ALONE,
        };
        let found = self.random_runs.find_violation(
            &mut context,
            self.options.finds_deadlocks,
            runs,
            work,
        )?;
        Ok(found.map(|path| shorten(&mut self.space, path, monitor)))
    }
}
