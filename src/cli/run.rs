//! The commands that make a single run: `run` and `validate`.

use super::arguments::{Run, Validate};
use super::{Answer, Failure, terminal};
use scoopc::machine::{Console, Ending, Execution, Machine};
use scoopc::search::Monitor;
use scoopc::{Evidence, EvidenceFile, Keep, Limits, Program, Report, Sources, Verdict};
use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

pub struct Terminal {
    limits: Limits,
    start_time: i64,
    /// The output so far, if it is kept for the JSON report instead of being printed.
    kept: Option<String>,
    out: io::BufWriter<io::Stdout>,
    is_closed: bool,
    /// Counts the questions about interruption, since answering each would cost too much.
    polls: u32,
}

impl Terminal {
    pub fn new(limits: Limits, keeps_output: bool) -> Terminal {
        let start_time = SystemTime::UNIX_EPOCH
            .elapsed()
            .map_or(0, |since| since.as_millis() as i64);
        let (kept, out) = (
            keeps_output.then(String::new),
            io::BufWriter::new(io::stdout()),
        );
        Terminal {
            limits,
            start_time,
            kept,
            out,
            is_closed: false,
            polls: 0,
        }
    }

    fn flush(&mut self) {
        self.is_closed |= self.out.flush().is_err();
    }
}

impl Console for Terminal {
    fn write(&mut self, text: &str) {
        match &mut self.kept {
            Some(kept) => kept.push_str(text),
            None => self.is_closed |= self.out.write_all(text.as_bytes()).is_err(),
        }
    }

    fn read_line(&mut self) -> String {
        self.flush();
        let mut line = Vec::new();
        io::BufRead::read_until(&mut io::stdin().lock(), b'\n', &mut line).ok();
        String::from_utf8_lossy(&line).into_owned()
    }

    fn start_time(&self) -> i64 {
        self.start_time
    }

    fn interruption(&mut self) -> Option<String> {
        self.polls = self.polls.wrapping_add(1);
        if self.polls.is_multiple_of(4096) {
            self.flush();
        }
        if self.is_closed {
            return Some("the output was closed".to_owned());
        }
        let limit = self
            .polls
            .is_multiple_of(16)
            .then(|| self.limits.poll().err());
        limit.flatten().map(|limit| self.limits.explain(&limit))
    }
}

pub fn run(command: Run, sources: &mut Sources) -> Answer {
    let loaded = command
        .input
        .load(probes_in(command.replay.as_deref()), sources)?;
    if loaded.program.address_bytes.is_some() {
        return super::threads::run(&command, &loaded.program);
    }
    let mut console = Terminal::new(command.budget.limits(), command.json);
    let (runtime, ending, trace) = if let Some(path) = &command.replay {
        let (program, evidence) = load_evidence(loaded, path, sources)?;
        let replayed = evidence
            .replay(&program, &mut console)
            .map_err(|cause| does_not_stand(path, &cause))?;
        (
            evidence.runtime,
            replayed.kind.map_or(Ending::Finished, Ending::Violated),
            replayed.trace,
        )
    } else {
        let program = scoopc::simplify(&loaded.program, Keep::Everything);
        let machine = Machine::new(&program, command.runtime, &[]);
        let mut execution = Execution::new(&machine, &mut console, false);
        (
            command.runtime,
            execution.run(command.seed),
            execution.into_trace(),
        )
    };
    let exit_status = ending.status();
    show_run(
        &command,
        Report::of_run(runtime, ending, trace),
        exit_status,
        console,
    )
}

pub fn show_run(command: &Run, report: Report, exit_status: i64, mut console: Terminal) -> Answer {
    console.flush();
    if let Some(output) = console.kept {
        let mut object = serde_json::json!(report);
        (object["output"], object["exit_status"]) = (output.into(), exit_status.into());
        terminal::print(|out| terminal::write_json(&object, out))?;
    } else if !console.is_closed
        && (report.verdict != Verdict::Complete || command.replay.is_some())
    {
        terminal::note(&report);
    } else if exit_status != 0 {
        terminal::note(format_args!(
            "the program ended itself with status {exit_status}\n"
        ));
    }
    Ok(if exit_status == 0 {
        report.verdict
    } else {
        Verdict::Violated
    }
    .exit_code())
}

pub fn validate(command: Validate, sources: &mut Sources) -> Answer {
    let loaded = command
        .input
        .load(probes_in(Some(&command.evidence)), sources)?;
    if loaded.program.address_bytes.is_some() {
        return super::threads::validate(&command, &loaded.program);
    }
    let mut console = Terminal::new(command.budget.limits(), true);
    let (program, evidence) = load_evidence(loaded, &command.evidence, sources)?;
    let (message, verdict) = match evidence.replay(&program, &mut console) {
        Ok(replayed) => {
            let shown = replayed
                .kind
                .map_or("a run that the formula observes", |kind| kind.name());
            (
                format!("the evidence stands: {shown} under {}", evidence.runtime),
                Verdict::Complete,
            )
        }
        Err(cause) if console.limits.poll().is_err() => {
            (format!("unknown: {cause}"), Verdict::Unknown)
        }
        Err(cause) => (does_not_stand(&command.evidence, &cause), Verdict::Violated),
    };
    terminal::print(|out| writeln!(out, "{message}"))?;
    Ok(verdict.exit_code())
}

pub fn does_not_stand(path: &Path, cause: &str) -> String {
    format!("the evidence in {} does not stand: {cause}", path.display())
}

/// What the evidence needs compiled in. A file that cannot be read is reported later.
fn probes_in(evidence: Option<&Path>) -> Vec<scoopc::ir::ProbeRequest> {
    let text = evidence
        .filter(|path| path.is_file())
        .and_then(|path| scoopc::read_text(path).ok());
    text.and_then(|text| EvidenceFile::parse(&text).ok())
        .map_or(Vec::new(), |file| file.probes)
}

fn load_evidence(
    mut loaded: super::Loaded,
    path: &Path,
    sources: &Sources,
) -> Result<(Program, Evidence), Failure> {
    let name = path.display();
    let file = EvidenceFile::parse(&scoopc::read_text(path)?)
        .map_err(|cause| format!("{name} is not evidence: {cause}"))?;
    if loaded.fingerprint(sources) != file.program {
        return Err(format!("{name} was made from other sources, constants or arguments").into());
    }
    if !matches!(file.evidence.claim, scoopc::Claim::Observed { .. }) {
        loaded.program.probes.clear();
    }
    Ok((loaded.program, file.evidence))
}
