//! Times `scoopc run` beside ThreadSanitizer, on the programs of `examples/c/run`.

use crate::bench::example;
use crate::measure::{Measured, Scoopc, measure, table};
use anyhow::{Context, Result, ensure};
use std::path::Path;
use std::process::Command;

const ROUNDS: usize = 3;

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// Time only single runs of C, beside this compiler's `-O2 -fsanitize=thread`
    #[arg(long, value_name = "COMPILER")]
    thread_sanitizer: Option<String>,
}

impl Options {
    /// False if it was not asked for.
    pub fn compare_times(&self, scoopc: &Scoopc) -> Result<bool> {
        let Some(compiler) = &self.thread_sanitizer else {
            return Ok(false);
        };
        let folder = tempfile::tempdir()?;
        let native = folder.path().join("native");
        let entries = std::fs::read_dir(example("c/run"))?;
        let mut programs: Vec<_> = entries
            .map(|entry| Ok(entry?.path()))
            .collect::<Result<_>>()?;
        programs.sort();
        table(
            "One run, in CPU time",
            "Program | ThreadSanitizer s | MB | scoopc s | MB | Ratio | Time for 10 times the work",
        );
        let mut log_ratios = 0.0;
        for program in &programs {
            let name = program.file_name().unwrap_or_default().display();
            let mut compile = Command::new(compiler);
            compile.args(["-O2", "-fsanitize=thread", "-o"]);
            let status = compile.args([&native, program]).arg("-lm").status()?;
            ensure!(status.success(), "cannot compile {name}");
            let [peer, own, longer] = medians([
                Command::new(&native),
                scoopc.command("run", program, ""),
                scoopc.command("run", program, &tenfold(program)?),
            ])?;
            ensure!(own.stdout == peer.stdout, "the outputs of {name} differ");
            let ratio = peer.cpu_seconds / own.cpu_seconds;
            log_ratios += ratio.ln();
            println!(
                "| {name} | {:.2} | {:.0} | {:.2} | {:.0} | {ratio:.1} | {:.1} |",
                peer.cpu_seconds,
                peer.peak_mb,
                own.cpu_seconds,
                own.peak_mb,
                longer.cpu_seconds / own.cpu_seconds
            );
        }
        let mean = (log_ratios / programs.len() as f64).exp();
        println!("\nThe geometric mean of the ratios is {mean:.2}.");
        Ok(true)
    }
}

/// The flags that a program names in its line `// Ten times the work: FLAGS`.
fn tenfold(program: &Path) -> Result<String> {
    let source = std::fs::read_to_string(program)?;
    let mut lines = source.lines();
    let flags = lines.find_map(|line| line.strip_prefix("// Ten times the work: "));
    let flags = flags.with_context(|| format!("{} names no larger size", program.display()))?;
    Ok(flags.to_owned())
}

/// The commands take turns, so that a change in the machine's load meets all alike.
fn medians<const N: usize>(mut commands: [Command; N]) -> Result<[Measured; N]> {
    let mut runs = [const { Vec::new() }; N];
    for _ in 0..ROUNDS {
        for (command, runs) in commands.iter_mut().zip(&mut runs) {
            let run = measure(command, "")?;
            ensure!(run.status == Some(0), "{command:?} has failed");
            runs.push(run);
        }
    }
    Ok(runs.map(|mut runs| {
        runs.sort_by(|a, b| a.cpu_seconds.total_cmp(&b.cpu_seconds));
        runs.swap_remove(ROUNDS / 2)
    }))
}
