//! Runs scoopc, bfc and MIST alike, under a limit of CPU time.

use super::Options;
use super::corpus::Row;
use crate::measure::{Measured, Scoopc, measure};
use anyhow::Result;
use std::path::Path;
use std::process::Command;

pub const OWN_SECONDS: u32 = 5;

pub struct Answer {
    /// None after a limit, an error or a crash.
    pub is_safe: Option<bool>,
    pub cpu_seconds: f64,
    pub peak_mb: f64,
}

fn limited(command: &Command, seconds: u32, read: fn(&Measured) -> Option<bool>) -> Result<Answer> {
    // bfc's threads sometimes wait for each other for ever, so the clock sets a limit too.
    let script = format!(
        "ulimit -c 0; ulimit -t {seconds}; exec timeout {} \"$@\"",
        6 * seconds
    );
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, "sh"]).arg(command.get_program());
    let run = measure(shell.args(command.get_args()), "")?;
    Ok(Answer {
        is_safe: read(&run),
        cpu_seconds: run.cpu_seconds,
        peak_mb: run.peak_mb,
    })
}

pub fn own(scoopc: &Scoopc, row: &Row, evidence: Option<&Path>) -> Result<Answer> {
    let mut command = scoopc.command("check", &row.path, "");
    command.args(row.flags());
    if let Some(path) = evidence {
        command.arg("--evidence").arg(path);
    }
    limited(&command, OWN_SECONDS, |run| {
        run.status.filter(|&s| s <= 1).map(|s| s == 0)
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Peer {
    Bfc,
    Mist,
}

impl Peer {
    /// None if its binary is not given.
    pub fn run(self, options: &Options, net: &Path, flags: &[&str]) -> Result<Option<Answer>> {
        let answer = match self {
            Peer::Bfc => options.bfc.as_ref().map(|bfc| {
                limited(
                    Command::new(bfc).args(flags).arg(net),
                    options.peer_seconds,
                    |run| {
                        run.status
                            .filter(|status| matches!(status, 0 | 10))
                            .map(|status| status == 0)
                    },
                )
            }),
            Peer::Mist => options.mist.as_ref().map(|mist| {
                limited(
                    Command::new(mist).arg("--backward").arg(net),
                    options.peer_seconds,
                    |run| {
                        let (_, conclusion) = run.stdout.rsplit_once("concludes ")?;
                        Some(conclusion.starts_with("safe"))
                    },
                )
            }),
        };
        answer.transpose()
    }
}
