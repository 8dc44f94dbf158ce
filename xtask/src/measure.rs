//! Runs whole processes, and measures them.

use anyhow::{Context, Result, ensure};
use std::ffi::OsStr;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use wait4::Wait4;

pub fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("xtask is inside the project")
}

/// A tool's command in the project's folder. `arguments` are separated by spaces.
pub fn in_folder(tool: impl AsRef<OsStr>, arguments: &str) -> Command {
    let mut command = Command::new(&tool);
    // Variables that describe xtask itself would make build scripts run again.
    for (name, _) in std::env::vars()
        .filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        command.env_remove(name);
    }
    command
        .args(arguments.split_whitespace())
        .current_dir(project());
    command
}

pub fn in_project(tool: impl AsRef<OsStr>, arguments: &str) -> Result<()> {
    let status = in_folder(&tool, arguments).status()?;
    ensure!(
        status.success(),
        "`{} {arguments}` failed",
        tool.as_ref().display()
    );
    Ok(())
}

pub struct Measured {
    pub status: Option<i32>,
    pub stdout: String,
    /// By the clock on the wall.
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub peak_mb: f64,
}

pub fn measure(command: &mut Command, input: &str) -> Result<Measured> {
    let start = Instant::now();
    let spawned = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn();
    let mut child = spawned.with_context(|| format!("cannot start {:?}", command.get_program()))?;
    child
        .stdin
        .take()
        .context("no pipe")?
        .write_all(input.as_bytes())?;
    let mut stdout = String::new();
    child
        .stdout
        .take()
        .context("no pipe")?
        .read_to_string(&mut stdout)?;
    let usage = child.wait4()?;
    let seconds = start.elapsed().as_secs_f64();
    let peak_mb = usage.rusage.maxrss as f64 / f64::from(1 << 20);
    Ok(Measured {
        status: usage.status.code(),
        stdout,
        seconds,
        cpu_seconds: (usage.rusage.utime + usage.rusage.stime).as_secs_f64(),
        peak_mb,
    })
}

/// The release binary.
pub struct Scoopc(PathBuf);

impl Scoopc {
    pub fn build() -> Result<Scoopc> {
        in_project(env!("CARGO"), "build --release --quiet --package scoopc")?;
        let own = std::env::current_exe()?;
        Ok(Scoopc(
            own.ancestors()
                .nth(2)
                .context("xtask is not in a target folder")?
                .join("release/scoopc"),
        ))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// `flags` are separated by spaces.
    pub fn command(&self, verb: &str, input: impl AsRef<OsStr>, flags: &str) -> Command {
        let mut command = Command::new(&self.0);
        command.arg(verb).arg(input).args(flags.split_whitespace());
        command
    }

    /// The median by time of five runs, or of three if they are long.
    pub fn median(&self, verb: &str, input: impl AsRef<OsStr>, flags: &str) -> Result<Measured> {
        let mut runs: Vec<Measured> = Vec::new();
        while runs.len() < 3 || runs.len() < 5 && runs.iter().all(|run| run.seconds <= 1.0) {
            runs.push(measure(&mut self.command(verb, &input, flags), "")?);
        }
        runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Ok(runs.swap_remove(runs.len() / 2))
    }
}

impl Measured {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_default()
    }

    /// From a JSON report: the verdict, or the kind of violation and its run-time model.
    pub fn verdict(&self) -> String {
        let report = self.json();
        match (report["kind"].as_str(), report["runtime"].as_str()) {
            (Some(kind), Some(runtime)) => format!("{kind} under {runtime}"),
            _ => report["verdict"].as_str().unwrap_or("error").to_owned(),
        }
    }
}

/// NaN if there are none.
pub fn median(mut numbers: Vec<f64>) -> f64 {
    numbers.sort_by(f64::total_cmp);
    numbers.get(numbers.len() / 2).copied().unwrap_or(f64::NAN)
}

pub fn geometric_mean(numbers: &[f64]) -> f64 {
    let logarithms = numbers.iter().map(|number| number.ln());
    (logarithms.sum::<f64>() / numbers.len() as f64).exp()
}

/// `-D` flags for sizes such as `seats=5 meals=1`.
pub fn defines(sizes: &str) -> String {
    sizes
        .split_whitespace()
        .map(|size| format!(" -D {size}"))
        .collect()
}

/// Starts a Markdown table whose columns are separated by ` | `.
pub fn table(title: &str, columns: &str) {
    println!(
        "\n## {title}\n\n| {columns} |\n|{}",
        "---|".repeat(columns.split(" | ").count())
    );
}
