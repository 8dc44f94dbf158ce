//! Reports, diagnostics and progress on the terminal.

use super::arguments::{Budget, Search};
use super::{Answer, Failure, cluster};
use codespan_reporting::files::Files;
use codespan_reporting::term::{self, termcolor};
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use scoopc::search::Statistics;
use scoopc::{CheckOptions, Diagnostic, Limits, Report, Sources};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

/// Milliseconds between updates of the progress line, and between lines off a terminal.
const LIVE_INTERVAL: u64 = 200;
const LOG_INTERVAL: u64 = 10_000;

/// In bytes. A diagnostic about a longer line gives only its place.
const MAX_QUOTED_LINE: usize = 2_000;

impl Search {
    pub fn jobs(&self) -> usize {
        self.jobs
            .map_or_else(|| CheckOptions::default().jobs, usize::from)
    }
}

impl Budget {
    pub fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.time = self.timeout;
        limits.memory = self.max_memory.map_or(limits.memory, |size| size.0);
        cluster::share(&mut limits);
        limits
    }
}

/// Clears the progress line when it is dropped.
pub struct Progress(ProgressBar);

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

/// Limits that also heed Ctrl-C and show progress.
pub fn watch_search(budget: &Budget) -> (Limits, Progress) {
    let mut limits = budget.limits();
    let interrupted = limits.interrupted.clone();
    // A second Ctrl-C does not wait for the report. Without a handler, neither does the first.
    ctrlc::set_handler(move || {
        if interrupted.swap(true, Ordering::Relaxed) {
            std::process::exit(scoopc::Verdict::Unknown.exit_code().into());
        }
    })
    .ok();
    let style = ProgressStyle::with_template("{elapsed} {wide_msg}")
        .unwrap_or(ProgressStyle::default_spinner());
    let bar = ProgressBar::no_length()
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    let interval = if bar.is_hidden() {
        LOG_INTERVAL
    } else {
        LIVE_INTERVAL
    };
    let (line, start, next) = (bar.clone(), Instant::now(), AtomicU64::new(interval));
    limits.on_progress = Some(std::sync::Arc::new(move |statistics: &Statistics| {
        let now = start.elapsed().as_millis() as u64;
        if now >= next.load(Ordering::Relaxed) && !cluster::is_silent() {
            next.store(now + interval, Ordering::Relaxed);
            let (states, transitions) = (
                HumanCount(statistics.states),
                HumanCount(statistics.transitions),
            );
            let message = format!(
                "{states} states, {transitions} transitions, depth {}",
                statistics.depth
            );
            if line.is_hidden() {
                note(format_args!("{}s {message}\n", now / 1000));
            }
            line.set_message(message);
        }
    }));
    (limits, Progress(bar))
}

/// Writes to standard error, whose failure has nowhere to be reported.
pub fn note(text: impl std::fmt::Display) {
    write!(io::stderr(), "{text}").ok();
}

/// Writes to standard output. A reader that has gone is no error.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    super::watchdog::disarm();
    if cluster::is_silent() {
        return Ok(());
    }
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {cause}").into())
        }
        _ => Ok(()),
    }
}

pub fn write_json(value: &impl serde::Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

pub fn show_report(report: &Report, as_json: bool) -> Answer {
    let annotated = cluster::joined().map(|it| scoopc::cluster::annotate(report.clone(), it));
    let report = annotated.as_ref().unwrap_or(report);
    print(|out| {
        if as_json {
            write_json(report, out)
        } else {
            write!(out, "{report}")
        }
    })?;
    Ok(report.verdict.exit_code())
}

pub fn show_diagnostics(diagnostics: &[Diagnostic], sources: &Sources) {
    super::watchdog::disarm();
    let colours = if io::stderr().is_terminal() {
        termcolor::ColorChoice::Auto
    } else {
        termcolor::ColorChoice::Never
    };
    let mut out = termcolor::BufferedStandardStream::stderr(colours);
    for diagnostic in diagnostics {
        let line_length = |label: &scoopc::ir::Label| {
            let line =
                |at| sources.line_range(label.file_id, sources.line_index(label.file_id, at)?);
            [label.range.start, label.range.end]
                .map(|at| line(at).map_or(0, |it| it.len()))
                .into_iter()
                .max()
        };
        let is_quotable = diagnostic
            .labels
            .iter()
            .all(|label| line_length(label) <= Some(MAX_QUOTED_LINE));
        let display_style = if is_quotable {
            term::DisplayStyle::Rich
        } else {
            term::DisplayStyle::Medium
        };
        let config = term::Config {
            display_style,
            ..Default::default()
        };
        term::emit_to_write_style(&mut out, &config, sources, diagnostic).ok();
    }
    out.flush().ok();
}
