//! Runs engines in turn or side by side, until one finds a violation, their proofs add up to the
//! query, or all have given up.

use crate::slots::{JobSlots, Prospect, Ticket};
use crate::{Conclusion, Engine, Job, Limits, Outcome, Reason, Refusal, Start};
use scoopc_ir::{Caps, Diagnostic, Kind};
use scoopc_search::{Limit, Monitor};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

/// Solvers and abstractions recurse over terms.
const STACK_BYTES: usize = 64 << 20;
/// Without a limit of time, the engines beside one that has given up go on for this long.
const PATIENCE: Duration = Duration::from_secs(20);

/// An engine that takes part.
struct Entry<'a> {
    engine: &'a dyn Engine,
    kinds: Vec<Kind>,
    start: Start,
}

/// What one engine has answered.
struct Answer {
    engine: &'static str,
    is_leader: bool,
    outcome: Outcome,
}

impl Answer {
    fn has_given_up(&self) -> bool {
        matches!(self.outcome.conclusion, Conclusion::Unknown(_))
    }
}

struct Portfolio<'a> {
    job: Job<'a>,
    /// In the order of their arrival, up to the first that settles the query, or a fault.
    answers: Mutex<Result<Vec<Answer>, Vec<Diagnostic>>>,
}

/// The outcomes added up, and the name of the engine that has had the last word. The conclusion is
/// `Finished` only if every kind is proved. An error is a query that no engine takes.
pub fn run_portfolio(
    engines: &[Box<dyn Engine>],
    job: Job,
) -> Result<(Outcome, &'static str), Vec<Diagnostic>> {
    let entries = entries(engines, &job);
    let Some(first) = entries.first() else {
        let message = refusal(engines, &job, &job.query.kinds);
        return Err(vec![Diagnostic::error().with_message(message)]);
    };
    let portfolio = Portfolio {
        job,
        answers: Mutex::new(Ok(Vec::new())),
    };
    for group in entries.chunk_by(|_, next| matches!(next.start, Start::Beside(_))) {
        let is_wanted = |entry: &&Entry| !portfolio.open_among(&entry.kinds).is_empty();
        match &Vec::from_iter(group.iter().filter(is_wanted))[..] {
            [] => {}
            [only] => portfolio.give_turn(only, true, job.limits),
            [leader, helpers @ ..] => portfolio.run_side_by_side(leader, helpers),
        }
    }
    let open = portfolio.open_among(&job.query.kinds);
    let answers = portfolio
        .answers
        .into_inner()
        .unwrap_or_else(PoisonError::into_inner)?;
    let (mut outcome, engine) = add_up(answers, open.is_empty());
    if !open.is_empty() && matches!(outcome.conclusion, Conclusion::Finished) {
        outcome.conclusion = Conclusion::Unknown(Reason::NoEngine(refusal(engines, &job, &open)));
    }
    Ok((outcome, engine.unwrap_or(first.engine.name())))
}

fn entries<'a>(engines: &'a [Box<dyn Engine>], &Job { input, query, .. }: &Job) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    for engine in engines.iter().map(Box::as_ref) {
        let mut kinds = query.kinds.clone();
        kinds.retain(|&kind| engine.can_decide(input, query, kind).is_ok());
        if kinds.is_empty() {
            continue;
        }
        let start = engine.start(input, query);
        if start != Start::OnRequest || entries.is_empty() {
            entries.push(Entry {
                engine,
                kinds,
                start,
            });
        }
    }
    entries
}

/// Why the first of these kinds is left open, in the words of the last engine that has any.
fn refusal(engines: &[Box<dyn Engine>], job: &Job, kinds: &[Kind]) -> String {
    let kind = kinds[0];
    let because = engines.iter().rev().find_map(|engine| {
        match engine.can_decide(job.input, job.query, kind) {
            Err(Refusal::Because(clause)) => Some(clause),
            Ok(()) | Err(Refusal::OutOfScope) => None,
        }
    });
    because.unwrap_or_else(|| format!("none of the chosen engines decides {kind} for this input"))
}

fn add_up(mut answers: Vec<Answer>, is_settled: bool) -> (Outcome, Option<&'static str>) {
    let last_word = if is_settled {
        None
    } else {
        answers
            .iter()
            .rposition(|answer| answer.is_leader && answer.has_given_up())
            .or_else(|| answers.iter().position(Answer::has_given_up))
    };
    let Some(last_word) = last_word.or(answers.len().checked_sub(1)) else {
        return (Outcome::default(), None);
    };
    let conclusion = std::mem::take(&mut answers[last_word].outcome.conclusion);
    let engine = answers[last_word].engine;
    let advice = answers[last_word].outcome.coverage.advice;
    let mut total = Outcome::default();
    for answer in answers {
        // The figures of an engine that has given up say nothing of another's answer.
        let Outcome {
            proved, witness, ..
        } = &answer.outcome;
        if !answer.has_given_up() || !proved.is_empty() || witness.is_some() {
            total.merge(answer.outcome);
        }
    }
    total.proved.sort_unstable();
    total.proved.dedup();
    total.coverage.advice = advice;
    total.conclusion = match conclusion {
        Conclusion::Unknown(_) if is_settled => Conclusion::Finished,
        conclusion => conclusion,
    };
    (total, Some(engine))
}

impl Portfolio<'_> {
    fn answers(&self) -> MutexGuard<'_, Result<Vec<Answer>, Vec<Diagnostic>>> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn open_among(&self, kinds: &[Kind]) -> Vec<Kind> {
        self.answers()
            .as_ref()
            .map_or(Vec::new(), |answers| open_among(kinds, answers))
    }

    /// Lets an engine work on those of its kinds that are still open.
    fn give_turn(&self, entry: &Entry, is_leader: bool, limits: &Limits) {
        let query = &self.job.query.narrowed_to(self.open_among(&entry.kinds));
        if query.kinds.is_empty() {
            return;
        }
        let engine = entry.engine.name();
        let _span = tracing::info_span!("engine", name = engine).entered();
        let result = match limits.poll() {
            Ok(()) => entry.engine.run(&Job {
                query,
                limits,
                ..self.job
            }),
            // An engine that has been at work has more to say of the limit.
            Err(_) if self.answers().iter().flatten().any(Answer::has_given_up) => return,
            Err(limit) => Ok(Outcome::unknown(limits.reason(&limit))),
        };
        self.record(engine, is_leader, &query.kinds, result);
    }

    fn record(
        &self,
        engine: &'static str,
        is_leader: bool,
        asked: &[Kind],
        result: Result<Outcome, Vec<Diagnostic>>,
    ) {
        let mut all = self.answers();
        match (&mut *all, result) {
            (Err(_), _) => {}
            (Ok(answers), _) if open_among(asked, answers).is_empty() => {}
            (Ok(_), Err(faults)) => *all = Err(faults),
            (Ok(answers), Ok(mut outcome)) => {
                outcome.proved.retain(|kind| asked.contains(kind));
                self.job
                    .limits
                    .progress_so_far()
                    .proved
                    .extend(&outcome.proved);
                match &outcome.conclusion {
                    Conclusion::Finished => tracing::info!(proved = ?outcome.proved),
                    Conclusion::Violated(finding) => tracing::info!(violated = %finding.kind),
                    Conclusion::Unknown(reason) => {
                        tracing::info!(proved = ?outcome.proved, "gave up: {reason}")
                    }
                }
                answers.push(Answer {
                    engine,
                    is_leader,
                    outcome,
                });
            }
        }
    }

    fn help(&self, helper: &Entry, leader: &Entry, slots: &Arc<JobSlots>) {
        // A proof that lacks some of the leader's kinds does not end the check.
        let can_settle = self
            .open_among(&leader.kinds)
            .iter()
            .all(|kind| helper.kinds.contains(kind));
        let best = if can_settle {
            Prospect::Good
        } else {
            Prospect::Fair
        };
        let ticket = Ticket::new(slots.clone(), Prospect::Poor, best);
        self.give_turn(helper, false, &self.job.limits.with_ticket(ticket));
    }

    /// The leader works on the calling thread, and each helper on one of its own.
    fn run_side_by_side(&self, leader: &Entry, helpers: &[&Entry]) {
        let (limits, slots) = (self.job.limits, &JobSlots::new(self.job.query.jobs));
        let helpers_kinds =
            &Vec::from_iter(helpers.iter().flat_map(|helper| &helper.kinds).copied());
        let dismiss_the_needless = || {
            if self.open_among(helpers_kinds).is_empty() {
                slots.dismiss_all_but(usize::from(!self.open_among(&leader.kinds).is_empty()));
            }
        };
        let leaders_limits =
            limits.with_ticket(Ticket::new(slots.clone(), Prospect::Fair, Prospect::Good));
        std::thread::scope(|threads| {
            let _on_panic = DismissOnPanic(slots);
            // Nothing is sent on these channels: each closes when the other side has ended.
            let (helping, helpers_end) = mpsc::channel::<()>();
            let mut leading = Vec::new();
            for &helper in helpers {
                let (sender, leaders_end) = mpsc::channel::<()>();
                let helping = helping.clone();
                let caps = Caps::current();
                leading.push(sender);
                let work = move || {
                    let _guards = (helping, DismissOnPanic(slots));
                    if let Start::Beside(delay) = helper.start {
                        leaders_end.recv_timeout(delay).ok();
                    }
                    caps.collect(|| self.help(helper, leader, slots));
                    dismiss_the_needless();
                };
                let builder =
                    std::thread::Builder::new().stack_size(Limits::stack_bytes(STACK_BYTES));
                if builder.spawn_scoped(threads, work).is_err() {
                    let outcome = Outcome::unknown(limits.reason(&Limit::Memory));
                    self.record(helper.engine.name(), false, &helper.kinds, Ok(outcome));
                }
            }
            self.give_turn(leader, true, &leaders_limits);
            dismiss_the_needless();
            drop((leaders_limits, leading, helping));
            if limits.time.is_none() {
                helpers_end.recv_timeout(PATIENCE).ok();
                slots.dismiss_all_but(0);
            }
        });
    }
}

/// After a violation, none is open.
fn open_among(kinds: &[Kind], answers: &[Answer]) -> Vec<Kind> {
    let settles =
        |kind: &Kind, outcome: &Outcome| outcome.is_violated() || outcome.proved.contains(kind);
    let is_open = |kind: &Kind| !answers.iter().any(|answer| settles(kind, &answer.outcome));
    kinds.iter().copied().filter(is_open).collect()
}

/// A panic in one engine must not wait for the others to end.
struct DismissOnPanic<'a>(&'a Arc<JobSlots>);

impl Drop for DismissOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.dismiss_all_but(0);
        }
    }
}
