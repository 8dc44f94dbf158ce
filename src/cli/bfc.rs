//! bfc's command line: its flags, result lines and exit codes.

use super::terminal;
use clap::Parser;
use scoopc::engine::NetInput;
use scoopc::search::{Limit, Monitor};
use scoopc::{Failure, Input, Language, Limits, Request, Sources};
use scoopc_cover::evidence::Run;
use scoopc_cover::{Options, Outcome};
use scoopc_ir::net::Net;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

const UNKNOWN: (&str, u8) = ("VERIFICATION UNKNOWN", 1);

/// Decides coverability for a thread transition system, with the interface of bfc
#[derive(Parser)]
#[command(
    name = "bfc",
    version,
    disable_version_flag = true,
    infer_long_args = true,
    after_help = "Exit status: 0 uncoverable, 10 coverable, 1 unknown or bad input, 2 out of time, \
        3 out of memory."
)]
struct Flags {
    /// The system [default: standard input]
    #[arg(value_name = "INPUT", conflicts_with = "input_file")]
    input: Option<PathBuf>,
    /// The same as INPUT
    #[arg(long, value_name = "INPUT")]
    input_file: Option<PathBuf>,
    /// The state to cover, such as "1|0,1,1", or a file that holds it
    #[arg(short = 'a', long, value_name = "STATE")]
    target: Option<String>,
    /// The initial state, such as "0|0" (single), "0/0" (unbounded) or "1|0,1/2"
    #[arg(
        short,
        long,
        alias = "init",
        value_name = "STATE",
        default_value = "unbounded"
    )]
    initial: String,
    /// CPU time in seconds, or 0 for no limit
    #[arg(short, long, value_name = "SECONDS", default_value = "0")]
    time_limit: u32,
    /// Memory in megabytes, or 0 for 3/4 of what is free
    #[arg(short, long, value_name = "MEGABYTES", default_value = "0")]
    mem_limit: u32,
    /// Print version
    #[arg(short, long, action = clap::ArgAction::Version)]
    version: (),
}

/// The words for [`main`], if the program was called as `bfc` or as `scoopc bfc`.
pub fn arguments() -> Option<Vec<OsString>> {
    let words: Vec<OsString> = std::env::args_os().collect();
    match &words[..] {
        [name, ..]
            if Path::new(name)
                .file_stem()
                .is_some_and(|stem| stem == "bfc") =>
        {
            Some(words)
        }
        [_, command, ..] if command == "bfc" => Some(words[1..].to_vec()),
        _ => None,
    }
}

struct CpuLimits {
    others: Limits,
    seconds: u32,
}

fn cpu_time() -> Duration {
    cpu_time::ProcessTime::try_now().map_or(Duration::ZERO, |now| now.as_duration())
}

impl Monitor for CpuLimits {
    fn poll(&self) -> Result<(), Limit> {
        if self.seconds > 0 && cpu_time().as_secs() >= self.seconds.into() {
            Err(Limit::Time)
        } else {
            self.others.poll()
        }
    }
}

pub fn main(words: Vec<OsString>) -> u8 {
    let flags = match Flags::try_parse_from(words) {
        Ok(flags) => flags,
        Err(message) => {
            message.print().ok();
            return if message.use_stderr() { UNKNOWN.1 } else { 0 };
        }
    };
    let mut sources = Sources::new();
    let (line, status) = decide(flags, &mut sources).unwrap_or_else(|failure| {
        terminal::show_failure(&failure, &sources);
        UNKNOWN
    });
    terminal::print(|out| writeln!(out, "{line}")).map_or(UNKNOWN.1, |()| status)
}

fn decide(flags: Flags, sources: &mut Sources) -> Result<(&'static str, u8), Failure> {
    let mut limits = CpuLimits {
        others: Limits::default(),
        seconds: flags.time_limit,
    };
    if flags.mem_limit > 0 {
        limits.others.memory = u64::from(flags.mem_limit) << 20;
    }
    let request = Request {
        language: Some(Language::Mdrp),
        initial: Some(flags.initial),
        targets: flags.target.into_iter().collect(),
        ..Request::default()
    };
    let path = flags.input.or(flags.input_file).unwrap_or("-".into());
    let (net, file) = match scoopc::load(&[path], &request, &limits.others, sources)?.input {
        Input::Net(NetInput { net, file, .. }) if !net.targets.is_empty() => (net, file),
        _ => {
            return Err(Failure::refused(
                "there is no target: give one, as in `--target '1|2,2'`",
            ));
        }
    };
    let file = scoopc::report::escape_line(&file);
    terminal::print(|out| {
        writeln!(
            out,
            "Input file {file} successfully opened\nRunning coverability engine..."
        )
    })?;
    let (outcome, _) = scoopc_cover::decide(&net, &Options::default(), &limits);
    terminal::print(|out| {
        if let Outcome::Covered(run) = &outcome {
            write_counterexample(&net, run, out)?;
        }
        writeln!(out, "total time: {:.10}", cpu_time().as_secs_f64())
    })?;
    Ok(match outcome {
        Outcome::Safe(_) => ("VERIFICATION SUCCESSFUL", 0),
        Outcome::Covered(_) => ("VERIFICATION FAILED", 10),
        Outcome::Unknown(Limit::Time) => ("TIMEOUT", 2),
        Outcome::Unknown(Limit::Memory) => ("MEMOUT", 3),
        Outcome::Unknown(limit) => return Err(Failure::Stopped(limits.others.reason(&limit))),
    })
}

fn write_counterexample(net: &Net, run: &Run, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "counterexample from {}", net.places.show(&run.initial))?;
    run.steps
        .iter()
        .try_for_each(|step| writeln!(out, "{}", net.label(step.transition)))
}
