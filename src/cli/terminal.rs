//! Reports, diagnostics and progress on the terminal.

use codespan_reporting::files::Files;
use codespan_reporting::term::termcolor::{
    BufferedStandardStream, ColorChoice, ColorSpec, WriteColor,
};
use codespan_reporting::term::{self, DisplayStyle};
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use scoopc::report::escape_lines;
use scoopc::search::Statistics;
use scoopc::{Diagnostic, Failure, Limits, Sources};
use std::io::{self, BufWriter, IsTerminal, Write};

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

/// The time before any progress is shown, between updates of its line, and between lines off a terminal.
const PROGRESS_DELAY: Duration = Duration::from_secs(2);
const LIVE_INTERVAL: Duration = Duration::from_millis(200);
const LOG_INTERVAL: Duration = Duration::from_secs(10);
const PROGRESS_STACK_BYTES: usize = 256 << 10;

/// In bytes. A diagnostic about a longer line gives only its place.
const MAX_QUOTED_LINE: usize = 2_000;

/// A process gives one answer: the command's own, or else the watchdog's.
static HAS_ANSWERED: Mutex<bool> = Mutex::new(false);
static PROGRESS: OnceLock<ProgressBar> = OnceLock::new();

/// Must come before any of the command's answer. It does not return if the watchdog is giving one.
pub fn begin_answer() {
    *lock_answer() = true;
}

/// Whether the command has begun its answer. It cannot begin while this is held.
pub fn lock_answer() -> MutexGuard<'static, bool> {
    let has_answered = HAS_ANSWERED.lock().unwrap_or_else(PoisonError::into_inner);
    PROGRESS.get().inspect(|bar| bar.finish_and_clear());
    has_answered
}

fn describe_progress(limits: &Limits, search: &Statistics) -> String {
    let progress = limits.progress_so_far().clone();
    let mut parts = vec![progress.summary()];
    if search.states > 0 {
        parts.push(format!(
            "{} states, depth {}",
            HumanCount(search.states),
            search.depth
        ));
    }
    let proved =
        std::collections::BTreeSet::from_iter(progress.proved.iter().map(|kind| kind.name()));
    parts.extend(
        (!proved.is_empty()).then(|| format!("proved: {}", Vec::from_iter(proved).join(", "))),
    );
    parts.retain(|part| !part.is_empty());
    parts.join("; ")
}

/// Shows the progress of a check under these limits, until the answer begins.
pub fn show_progress(limits: &mut Limits) {
    let style = ProgressStyle::with_template("{elapsed} {wide_msg}")
        .unwrap_or(ProgressStyle::default_spinner());
    let bar = PROGRESS.get_or_init(|| {
        ProgressBar::no_length()
            .with_style(style)
            .with_finish(ProgressFinish::AndClear)
    });
    let interval = if bar.is_hidden() {
        LOG_INTERVAL
    } else {
        LIVE_INTERVAL
    };
    let (watched, search) = (limits.clone(), Arc::new(Mutex::new(Statistics::default())));
    let latest = search.clone();
    limits.on_progress = Some(Arc::new(move |statistics| {
        if let Ok(mut latest) = latest.try_lock() {
            *latest = *statistics;
        }
    }));
    let tick = move || {
        std::thread::sleep(PROGRESS_DELAY);
        loop {
            let search = *search.lock().unwrap_or_else(PoisonError::into_inner);
            let message = describe_progress(&watched, &search);
            let has_answered = HAS_ANSWERED.lock().unwrap_or_else(PoisonError::into_inner);
            if *has_answered {
                return;
            } else if !bar.is_hidden() {
                bar.set_message(message);
            } else if !message.is_empty() {
                note(format_args!("{}s {message}\n", bar.elapsed().as_secs()));
            }
            drop(has_answered);
            std::thread::sleep(interval);
        }
    };
    std::thread::Builder::new()
        .stack_size(PROGRESS_STACK_BYTES)
        .spawn(tick)
        .ok();
}

/// Writes to standard error, whose failure has nowhere to be reported.
pub fn note(text: impl std::fmt::Display) {
    write!(io::stderr(), "{}", escape_lines(&text.to_string())).ok();
}

/// Writes the answer, or a part of it, to standard output. A reader that has gone is no error.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    begin_answer();
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(Failure::refused(format!(
            "cannot write the output: {cause}"
        ))),
        _ => Ok(()),
    }
}

pub fn write_json(value: &impl serde::Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

/// Escapes the text that goes through it, and leaves the colours.
pub struct Escaping<W>(pub W);

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0
            .write_all(escape_lines(&String::from_utf8_lossy(bytes)).as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl<W: WriteColor> WriteColor for Escaping<W> {
    fn supports_color(&self) -> bool {
        self.0.supports_color()
    }

    fn set_color(&mut self, colour: &ColorSpec) -> io::Result<()> {
        self.0.set_color(colour)
    }

    fn reset(&mut self) -> io::Result<()> {
        self.0.reset()
    }
}

pub fn show_failure(failure: &Failure, sources: &Sources) {
    begin_answer();
    let diagnostics = match failure {
        Failure::Refused(diagnostics) => diagnostics,
        Failure::Stopped(reason) => return note(format_args!("unknown: {reason}\n")),
    };
    let colours = if io::stderr().is_terminal() {
        ColorChoice::Auto
    } else {
        ColorChoice::Never
    };
    let mut out = Escaping(BufferedStandardStream::stderr(colours));
    for diagnostic in diagnostics {
        let mut config = term::Config::default();
        if !is_quotable(diagnostic, sources) {
            config.display_style = DisplayStyle::Medium;
        }
        term::emit_to_write_style(&mut out, &config, sources, diagnostic).ok();
    }
    out.flush().ok();
}

fn is_quotable(diagnostic: &Diagnostic, sources: &Sources) -> bool {
    diagnostic.labels.iter().all(|label| {
        let line = |at| sources.line_range(label.file_id, sources.line_index(label.file_id, at)?);
        let is_short = |at| line(at).map_or(0, |range| range.len()) <= MAX_QUOTED_LINE;
        is_short(label.range.start) && is_short(label.range.end)
    })
}
