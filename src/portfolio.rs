//! Runs engines side by side, until one has an answer or all have given up.

use crate::seats::Seats;
use crate::{Diagnostic, Kind, Limits, Report, Verdict};
use scoopc_search::Monitor;
use std::sync::{Arc, mpsc};
use std::time::Duration;

/// Solvers and abstractions recurse over terms.
const STACK_BYTES: usize = 64 << 20;
/// Without a limit of time, the others go on for this long once the first entrant has given up.
const PATIENCE: Duration = Duration::from_secs(20);
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// A report, and perhaps a proof. An error is a fault in the options.
type Answer<P> = Result<(Report, Option<P>), Vec<Diagnostic>>;
type Engine<'a, P> = Box<dyn FnOnce(&Limits) -> Answer<P> + Send + 'a>;

pub struct Entrant<'a, P> {
    /// It starts this late, or when all before it have given up.
    delay: Duration,
    engine: Engine<'a, P>,
}

impl<'a, P> Entrant<'a, P> {
    pub fn new(delay: Duration, engine: impl FnOnce(&Limits) -> Answer<P> + Send + 'a) -> Self {
        Entrant {
            delay,
            engine: Box::new(engine),
        }
    }
}

/// At most `jobs` engines work at once, and they take turns. Kinds that different engines prove add
/// up. Without an answer, the report is that of the first entrant.
pub fn run<P: Send>(
    mut entrants: Vec<Entrant<'_, P>>,
    kinds: &[Kind],
    jobs: usize,
    limits: &Limits,
) -> Answer<P> {
    if let [_] = entrants[..] {
        return (entrants.remove(0).engine)(limits);
    }
    let (seats, start) = (Arc::new(Seats::new(jobs)), limits.elapsed());
    let (sender, receiver) = mpsc::channel();
    let (mut waiting, mut running) = (entrants.into_iter().enumerate().peekable(), 0);
    let (mut proved, mut first, mut last_proof) = (Vec::new(), None, None);
    let mut deadline = None;
    std::thread::scope(|threads| {
        let answer = loop {
            if deadline.is_some_and(|it| limits.elapsed() > it) {
                seats.dismiss();
            }
            let is_due = |next: &(usize, Entrant<P>)| {
                (running == 0 || deadline.is_some() || limits.elapsed() >= start + next.1.delay)
                    && (next.0 == 0 || limits.poll().is_ok())
            };
            if let Some((index, Entrant { engine, .. })) = waiting.next_if(is_due) {
                let (sender, seats) = (sender.clone(), seats.clone());
                // A panic must not leave the others waiting.
                let work = move || {
                    let answer = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                        engine(&limits.seated(seats))
                    }));
                    sender.send((index, answer)).ok();
                };
                std::thread::Builder::new()
                    .stack_size(STACK_BYTES)
                    .spawn_scoped(threads, work)
                    .expect("a thread can be started");
                running += 1;
                continue;
            } else if running == 0 {
                let report: Report = first.unwrap_or_else(|| Report::of(Vec::new()));
                break Ok(Ok((Report { proved, ..report }, None)));
            }
            let Ok((index, answer)) = receiver.recv_timeout(POLL_INTERVAL) else {
                continue;
            };
            running -= 1;
            let (report, proof) = match answer {
                Ok(Ok((report, proof)))
                    if !matches!(report.verdict, Verdict::Safe | Verdict::Violated) =>
                {
                    (report, proof)
                }
                decisive => break decisive,
            };
            proved.extend(
                report
                    .proved
                    .iter()
                    .filter(|kind| !proved.contains(*kind))
                    .copied()
                    .collect::<Vec<_>>(),
            );
            last_proof = proof.or(last_proof);
            if kinds.iter().all(|kind| proved.contains(kind)) {
                break Ok(Ok((
                    Report {
                        verdict: Verdict::Safe,
                        reason: None,
                        advice: None,
                        proved,
                        ..report
                    },
                    last_proof,
                )));
            } else if index == 0 {
                first = Some(report);
                deadline = limits.time.is_none().then(|| limits.elapsed() + PATIENCE);
            }
        };
        seats.dismiss();
        answer.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
