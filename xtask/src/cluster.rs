//! Times searches that are spread over processes on this machine.

use crate::bench::example;
use crate::measure::{Measured, Scoopc, defines, measure, table};
use anyhow::Result;
use std::path::Path;

const CONTRACTS: &str = "--json --jobs 1 --engine explicit --runtime rq --property contract";
const LEDGER: &str = "clerks=6 entries=6";
/// Too little for that ledger in one process.
const MEMORY: &str = "100MiB";

const NET: &str = "pl a (80)\ntr s a -> b\ntr t b -> c\ntr u c*2 -> a d\n";
const GRAPH: &str = "n(integer.set(1, 12)). n(X) :- int(X) | m(X). m(X) :- int(X) | k(X).";

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// Time only searches over several processes
    #[arg(long)]
    cluster: bool,
}

fn print_row(name: &str, processes: &str, run: &Measured) {
    let report = run.json();
    let count = |value: &serde_json::Value| value.as_f64().unwrap_or(0.0);
    let shares = report["cluster"]["states"].as_array().into_iter().flatten();
    let share = shares
        .map(count)
        .reduce(f64::max)
        .map_or(1.0, |most| most / count(&report["states"]));
    let bytes = count(&report["cluster"]["bytes_sent"]) / count(&report["transitions"]);
    println!(
        "| {name} | {processes} | {} | {} | {} | {:.2} | {:.2} | {:.0} | {:.1}% | {bytes:.1} |",
        run.verdict(),
        report["states"],
        report["transitions"],
        run.seconds,
        run.cpu_seconds,
        run.peak_mb,
        100.0 * share
    );
}

impl Options {
    /// Tells whether it was asked for.
    pub fn time(&self, scoopc: &Scoopc) -> Result<bool> {
        if !self.cluster {
            return Ok(false);
        }
        let columns = "Input | Processes | Verdict | States | Transitions | s | CPU s | Most MB | \
            Largest share | Bytes per transition";
        table("Clusters", columns);
        let ledger = example("ledger");
        let contracts = format!("{CONTRACTS}{}", defines(LEDGER));
        for (processes, spread) in [
            ("local", ""),
            ("2", "--processes 2"),
            ("16", "--processes 16"),
        ] {
            print_row(
                "ledger",
                processes,
                &scoopc.median("check", &ledger, &format!("{contracts} {spread}"))?,
            );
        }
        let compare = |name: &str, verb, input: &Path, flags: &str| {
            for (processes, spread) in [("local", ""), ("4", "--processes 4")] {
                let mut command = scoopc.command(verb, input, &format!("{flags} {spread}"));
                print_row(name, processes, &measure(&mut command, "")?);
            }
            anyhow::Ok(())
        };
        let limited = format!("{contracts} --max-memory {MEMORY}");
        compare(&format!("ledger in {MEMORY}"), "check", &ledger, &limited)?;
        let folder = tempfile::tempdir()?;
        for (name, text) in [("ring.net", NET), ("tokens.lmn", GRAPH)] {
            std::fs::write(folder.path().join(name), text)?;
            compare(
                name,
                "explore",
                &folder.path().join(name),
                "--json --jobs 1",
            )?;
        }
        Ok(true)
    }
}
