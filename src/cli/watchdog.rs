//! Keeps the limits and heeds Ctrl-C where nothing polls: while an input is read or prepared, in Z3,
//! and while a program waits for its console.

use super::reporter::{Epilogue, Form, Reporter};
use super::{allocator, terminal};
use scoopc::cluster::Cluster;
use scoopc::search::{Limit, Peers};
use scoopc::{Limits, Report, Verdict};
use std::io::{self, Write};
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// Engines get this far past a limit to give their own report, which says more.
const EXTRA_TIME: Duration = Duration::from_millis(850);
const EXTRA_MEMORY: f64 = 1.12;
/// A process that does next to nothing may need as much.
const LEAST_MEMORY: u64 = 64 << 20;
const INTERVAL: Duration = Duration::from_millis(5);
/// For the other processes of a cluster to hear why this one ends.
const FAREWELL: Duration = Duration::from_millis(50);
/// Address space that is kept free for the report.
const RESERVE_BYTES: usize = 4 << 20;
const STACK_BYTES: usize = 1 << 20;

/// `cluster` is the one that the process may join later.
pub fn start(limits: Limits, reporter: Reporter, cluster: Arc<OnceLock<Arc<Cluster>>>) {
    let interrupted = limits.interrupted.clone();
    // A second Ctrl-C does not wait for the report. Without a handler, neither does the first.
    ctrlc::set_handler(move || {
        if interrupted.swap(true, Ordering::Relaxed) {
            exit(Verdict::Unknown);
        }
    })
    .ok();
    let watch = move || {
        let reserve = std::hint::black_box(Vec::<u8>::with_capacity(RESERVE_BYTES));
        let limit = wait_for_overrun(&limits);
        drop(reserve);
        let has_answered = terminal::lock_answer();
        if *has_answered {
            return;
        }
        let reason = limits.reason(&limit);
        reporter.supersede_earlier_reports(reason.clone()).ok();
        let found = reporter.found.take();
        let found = found.inspect(|report| _ = reporter.write_files(report, |_| true));
        let report = found.unwrap_or_else(|| {
            let mut report = Report::unknown(reason).with_caps(&reporter.caps);
            report.coverage = Some(limits.progress_so_far().clone());
            report
        });
        let mut out: Box<dyn Write> = match reporter.form {
            Form::Aside => Box::new(io::stderr()),
            _ => Box::new(io::stdout()),
        };
        reporter.write(&report, &Epilogue::default(), &mut out).ok();
        if let Some(cluster) = cluster.get() {
            cluster.withdraw(&limit);
            std::thread::sleep(FAREWELL);
        }
        exit(report.verdict);
    };
    // Without the thread, the limits still hold wherever they are polled.
    std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(watch)
        .ok();
}

fn wait_for_overrun(limits: &Limits) -> Limit {
    let most_memory = ((limits.memory as f64 * EXTRA_MEMORY) as u64).max(LEAST_MEMORY);
    let mut uninterrupted_until = Instant::now();
    loop {
        std::thread::sleep(INTERVAL);
        if !limits.interrupted.load(Ordering::Relaxed) {
            uninterrupted_until = Instant::now();
        }
        if uninterrupted_until.elapsed() > EXTRA_TIME {
            return Limit::Interrupted;
        } else if limits
            .time
            .is_some_and(|time| limits.elapsed() > time + EXTRA_TIME)
        {
            return Limit::Time;
        } else if Limits::memory_in_use() > most_memory || allocator::has_failed() {
            return Limit::Memory;
        }
    }
}

fn exit(verdict: Verdict) -> ! {
    scoopc_load::end_descendants(std::process::id());
    std::process::exit(verdict.exit_code().into())
}
