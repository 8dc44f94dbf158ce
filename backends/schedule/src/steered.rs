//! Many runs of one program: first a plain one, and then steered ones from its snapshots.
//!
//! Runs that go to the end and runs that are cut short get the same share of the work, since a bug
//! may need either a long run or many tries.

use crate::steering::Lessons;
use crate::{Ending, Scheduler, Snapshot, Strategy};
use std::sync::RwLock;
use std::sync::atomic::{AtomicBool, Ordering};

/// In edges.
const SHORTEST_RUN: u64 = 10_000;
const MAX_SNAPSHOTS: usize = 12;
/// In bytes: no further snapshots are taken of a larger run, and a much larger one is given up.
const MAX_SNAPSHOT_SIZE: u64 = 1 << 25;
const MAX_RUN_SIZE: u64 = 1 << 32;
/// A job changes between its long run and its short ones after so much work.
const STINT: u64 = 1_000_000;
const MIN_PARALLEL_WORK: u64 = 3_000_000;
/// What the start of a run costs, in work.
const START_WORK: u64 = 10_000;
/// The most work that goes into finding a shorter run with a violation.
const SHORTENING_WORK: u64 = 2_000_000;

/// A survey ends after so many times the work of the plain run without news, within these bounds.
const SURVEY_PLAIN_RUNS: u64 = 16;
const SURVEY_WORK: [u64; 2] = [50_000_000, 3_000_000_000];

#[derive(Clone)]
struct Run<E> {
    execution: E,
    scheduler: Scheduler,
    /// It is given up at so many edges.
    limit: u64,
}

impl<E: Snapshot> Run<E> {
    fn work(&self) -> u64 {
        self.execution.work() + self.scheduler.work()
    }

    fn is_over(&self) -> bool {
        self.execution.ending().is_some() || self.execution.edges() >= self.limit
    }

    /// How hard the run is to read.
    fn length(&self) -> u64 {
        self.execution.edges() + 10 * self.scheduler.turns()
    }
}

/// What the plain run has left for the others.
struct Origins<E> {
    /// The start, the first moment with two actors, and later ones.
    snapshots: Vec<Run<E>>,
    /// How far it has come.
    edges: u64,
    is_over: bool,
    work: u64,
}

struct Job<E> {
    random: fastrand::Rng,
    lessons: Lessons,
    /// The run that goes to the end, and the one that is cut short.
    runs: [Option<Run<E>>; 2],
    is_plain: bool,
    /// Which of the two has its stint, and the work that is left of that.
    stint: (usize, u64),
    started: u64,
    short_runs: u64,
    work: u64,
}

struct Shared<'s, E> {
    origins: &'s RwLock<Origins<E>>,
    /// Whether a run that is over is what is looked for.
    is_wanted: &'s (dyn Fn(&E) -> bool + Sync),
    should_stop: &'s (dyn Fn() -> bool + Sync),
}

pub struct SteeredRuns<E> {
    origins: RwLock<Origins<E>>,
    jobs: Vec<Job<E>>,
}

impl<E: Snapshot> SteeredRuns<E> {
    pub fn new(mut start: E) -> SteeredRuns<E> {
        start.share();
        let run = Run {
            execution: start,
            scheduler: Scheduler::new(Strategy::PLAIN, 0),
            limit: u64::MAX,
        };
        let first = Job {
            runs: [Some(run.clone()), None],
            is_plain: true,
            started: 1,
            ..Job::new(0)
        };
        SteeredRuns {
            origins: RwLock::new(Origins {
                snapshots: vec![run],
                edges: 0,
                is_over: false,
                work: 0,
            }),
            jobs: vec![first],
        }
    }

    pub fn runs(&self) -> u64 {
        self.jobs.iter().map(|job| job.started).sum()
    }

    /// Once it is over.
    pub fn work_of_plain_run(&self) -> Option<u64> {
        let origins = self.origins.read().expect("no job has panicked");
        origins.is_over.then_some(origins.work)
    }

    /// Goes on for so much [work](Snapshot::work) on each job, or until it should stop. Gives a short
    /// run with a violation that it accepts.
    pub fn explore(
        &mut self,
        accepts: &(dyn Fn(&E) -> bool + Sync),
        work: u64,
        jobs: usize,
        should_stop: &(dyn Fn() -> bool + Sync),
    ) -> Option<E> {
        // Less work is not worth a second thread.
        let jobs = if work < MIN_PARALLEL_WORK { 1 } else { jobs };
        while self.jobs.len() < jobs {
            self.jobs.push(Job::new(self.jobs.len() as u64));
        }
        let is_found = AtomicBool::new(false);
        let shared = Shared {
            origins: &self.origins,
            is_wanted: &|run| matches!(run.ending(), Some(Ending::Violated(_))) && accepts(run),
            should_stop: &|| is_found.load(Ordering::Relaxed) || should_stop(),
        };
        let search = |job: &mut Job<E>| {
            let found = job.search(&shared, work, u64::MAX);
            is_found.fetch_or(found.is_some(), Ordering::Relaxed);
            found
        };
        let (first, others) = self.jobs[..jobs.max(1)].split_first_mut()?;
        let mut found = std::thread::scope(|scope| {
            let spawn = |job| {
                std::thread::Builder::new()
                    .spawn_scoped(scope, || search(job))
                    .ok()
            };
            let threads = Vec::from_iter(others.iter_mut().filter_map(spawn));
            let own = search(first);
            let joined = threads.into_iter().map(|it| {
                it.join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            joined.chain([own]).flatten().min_by_key(Run::length)
        })?;
        let shared = Shared {
            should_stop,
            ..shared
        };
        let mut job = Job {
            lessons: first.lessons.clone(),
            ..Job::new(u64::MAX)
        };
        let share = SHORTENING_WORK.min(100 * found.work()) / 4;
        for _ in 0..if found.work() < share { 4 } else { 0 } {
            let shorter = job.search(&shared, share, found.execution.edges() + 1);
            let is_better = |it: &Run<E>| {
                it.length() < found.length() && it.execution.ending() == found.execution.ending()
            };
            found = shorter.filter(is_better).unwrap_or(found);
        }
        Some(found.execution)
    }

    /// Shows `visit` every run, on one job, for as long as it keeps finding news. Gives their number.
    pub fn survey(
        mut self,
        visit: &mut dyn FnMut(&E) -> bool,
        should_stop: &(dyn Fn() -> bool + Sync),
    ) -> u64 {
        let ([least, most], mut quiet_work) = (SURVEY_WORK, 0);
        while !should_stop() {
            let shared = Shared {
                origins: &self.origins,
                is_wanted: &|_| true,
                should_stop,
            };
            let before = self.jobs[0].work;
            let ended = self.jobs[0].search(&shared, least, u64::MAX);
            quiet_work += self.jobs[0].work - before;
            if ended.is_some_and(|run| visit(&run.execution)) {
                quiet_work = 0;
            }
            let plain = self.work_of_plain_run();
            if quiet_work
                >= plain.map_or(most, |plain| (SURVEY_PLAIN_RUNS * plain).clamp(least, most))
            {
                break;
            }
        }
        for unfinished in self.jobs[0].runs.iter().flatten() {
            visit(&unfinished.execution);
        }
        self.runs()
    }
}

impl<E: Snapshot> Job<E> {
    fn new(seed: u64) -> Job<E> {
        Job {
            random: fastrand::Rng::with_seed(seed),
            lessons: Lessons::default(),
            runs: [None, None],
            is_plain: false,
            stint: (0, STINT),
            started: 0,
            short_runs: 0,
            work: 0,
        }
    }

    /// With a limit on the edges of a run, it uses all the work and gives the shortest.
    fn search(&mut self, shared: &Shared<E>, mut work: u64, limit: u64) -> Option<Run<E>> {
        let mut best: Option<Run<E>> = None;
        while work > 0 && !(shared.should_stop)() {
            let (lane, left) = self.stint;
            let (mut run, mut spent) = match self.runs[lane].take() {
                Some(run) => (run, 0),
                None => self.start(shared.origins, lane == 0, limit),
            };
            let is_plain = self.is_plain && lane == 0;
            let before = run.work();
            std::mem::swap(run.scheduler.lessons(), &mut self.lessons);
            while !run.is_over() && run.work() - before < left.min(work) {
                run.scheduler.turn(&mut run.execution);
                if is_plain {
                    take_snapshot(&mut run, shared.origins);
                }
            }
            std::mem::swap(run.scheduler.lessons(), &mut self.lessons);
            spent += run.work() - before;
            work = work.saturating_sub(spent);
            self.work += spent;
            self.stint = if spent < left {
                (lane, left - spent)
            } else {
                self.next_stint(shared.origins, spent)
            };
            if !run.is_over() && run.execution.size() < MAX_RUN_SIZE {
                self.runs[lane] = Some(run);
                continue;
            }
            if is_plain {
                self.is_plain = false;
                shared.origins.write().expect("no job has panicked").is_over = true;
            }
            if (shared.is_wanted)(&run.execution) {
                best = best.into_iter().chain([run]).min_by_key(Run::length);
                if limit == u64::MAX {
                    break;
                }
            }
        }
        best
    }

    /// While the plain run is not over, it gets most of its job, and the other jobs make short runs.
    fn next_stint(&self, origins: &RwLock<Origins<E>>, spent: u64) -> (usize, u64) {
        let origins = origins.read().expect("no job has panicked");
        let stint = STINT.max(spent);
        match self.stint.0 {
            0 if self.is_plain => (1, stint / 8),
            1 if self.is_plain || origins.is_over => (0, STINT),
            _ => (1, stint),
        }
    }

    /// Gives a steered run, and the work that it has taken to start.
    fn start(
        &mut self,
        origins: &RwLock<Origins<E>>,
        goes_to_end: bool,
        limit: u64,
    ) -> (Run<E>, u64) {
        let origins = origins.read().expect("no job has panicked");
        let usable = origins
            .snapshots
            .partition_point(|it| it.execution.edges() < limit)
            .max(1);
        let index = match self.random.u8(..8) {
            0 => 0,
            1..5 => 1,
            _ => self.random.usize(..usable),
        };
        let mut run = origins.snapshots[index.min(usable - 1)].clone();
        let (edges, size) = (run.execution.edges(), run.execution.size());
        let rest = origins.edges.saturating_sub(edges);
        let length = if goes_to_end && origins.is_over {
            8 * rest + 10 * SHORTEST_RUN
        } else {
            // Each length gets the same share of the time.
            self.short_runs += 1;
            SHORTEST_RUN.max(size / 16) << (self.short_runs.trailing_zeros() / 2 * 2)
        };
        run.limit = limit.min(edges + length);
        let has_lock_cycles = !self.lessons.lock_order.sites_on_cycles().is_empty();
        let expected = if origins.is_over {
            length.min(4 * rest + 100)
        } else {
            length
        };
        let strategy = Strategy::random(&mut self.random, expected, has_lock_cycles);
        std::mem::swap(run.scheduler.lessons(), &mut self.lessons);
        run.scheduler.steer(strategy, self.random.u64(..), edges);
        std::mem::swap(run.scheduler.lessons(), &mut self.lessons);
        self.started += 1;
        (run, START_WORK + size / 8)
    }
}

/// Keeps a copy of the plain run as it comes to have a second actor, and then each time its length
/// has doubled.
fn take_snapshot<E: Snapshot>(run: &mut Run<E>, origins: &RwLock<Origins<E>>) {
    let mut origins = origins.write().expect("no job has panicked");
    let (edges, count) = (run.execution.edges(), origins.snapshots.len());
    (origins.edges, origins.work) = (edges, run.work());
    let last = origins.snapshots[count - 1].execution.edges();
    let is_due = count == 1
        || edges > 2 * last + SHORTEST_RUN
            && count < MAX_SNAPSHOTS
            && run.execution.size() < MAX_SNAPSHOT_SIZE;
    if is_due && run.scheduler.is_concurrent() && run.execution.ending().is_none() {
        run.execution.share();
        let lessons = std::mem::take(run.scheduler.lessons());
        origins.snapshots.push(run.clone());
        *run.scheduler.lessons() = lessons;
    }
}
