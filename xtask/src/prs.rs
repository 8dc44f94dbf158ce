//! Times the PRS engine on generated systems of growing size.

use crate::measure::{Scoopc, table};
use anyhow::Result;
use std::fmt::Write;

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// Time only generated systems of services
    #[arg(long)]
    services: bool,
}

/// A ring of procedures, every other one asynchronous. Each forks in a loop, calls, and syncs. If
/// it deadlocks, it does so in the last procedure.
pub fn ring(size: usize, deadlocks: bool) -> Result<String> {
    let mut text = "service Ring {\n  proc main() { p0(); }\n".to_owned();
    for index in 0..size {
        let prefix = if index % 2 == 1 { "async " } else { "" };
        let (forked, called) = (((index + 1) | 1) % size, (index + 2) / 2 * 2 % size);
        let syncs =
            format!("sync p{forked}; ").repeat(1 + usize::from(deadlocks && index + 1 == size));
        writeln!(
            text,
            "  {prefix}proc p{index}() {{ if (*) {{ p{forked}(); while (*) {{ p{forked}(); }} \
             p{called}(); {syncs}}} }}"
        )?;
    }
    Ok(text + "}\n")
}

impl Options {
    /// Tells whether it was asked for.
    pub fn time(&self, scoopc: &Scoopc) -> Result<bool> {
        if !self.services {
            return Ok(false);
        }
        table("Services", "Procedures | Verdict | Steps | CPU s | MB");
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("ring.svc");
        for deadlocks in [false, true] {
            for size in [2_500, 5_000, 10_000, 20_000, 40_000] {
                std::fs::write(&path, ring(size, deadlocks)?)?;
                let run = scoopc.median("check", &path, "--json")?;
                let steps = run.json()["trace"].as_array().map_or(0, Vec::len);
                let verdict = run.verdict();
                let seconds = run.cpu_seconds;
                let mb = run.peak_mb;
                println!("| {size} | {verdict} | {steps} | {seconds:.2} | {mb:.0} |");
            }
        }
        Ok(true)
    }
}
