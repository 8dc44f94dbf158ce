//! Has GROOVE explore the grammars that scoopc writes, and compares verdicts and times.

use crate::bench::{TABLE_1, example};
use crate::measure::{Scoopc, defines, geometric_mean, measure, project, table};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use wait_timeout::ChildExt;

const TIME_LIMIT: Duration = Duration::from_secs(300);

/// Each kind of violation, with a formula that excludes it. A processor that has stopped at an
/// error waits for ever too, so the last formula counts only if the others hold.
const FORMULAS: [(&str, &str); 5] = [
    ("deadlock", "AG !error_deadlock"),
    ("contract", "AG !error_contract"),
    ("void-call", "AG !error_void_call"),
    ("exception", "AG !error_exception"),
    ("deadlock", "AG EF !waiting"),
];

const ANY_ERROR: &str = "formula:error_deadlock|error_contract|error_void_call|error_exception";

const SMALL_EXAMPLES: [(&str, &str); 6] = [
    ("buffer", "items=2"),
    ("ledger", "clerks=2 entries=2"),
    ("philosophers", "seats=3"),
    ("philosophers", "seats=3 one_fork_at_a_time=True"),
    ("savages", "pot_size=1 diners=2 hunger=1"),
    ("smokers", ""),
];

/// The command that starts GROOVE's `Generator`.
#[derive(Clone)]
pub struct Groove(Vec<String>);

impl std::str::FromStr for Groove {
    type Err = anyhow::Error;

    fn from_str(command: &str) -> Result<Groove> {
        ensure!(command.contains("Generator"), "it must start `Generator`");
        Ok(Groove(shell_words::split(command)?))
    }
}

/// What GROOVE printed, and its time by the clock on the wall.
struct Ran {
    output: String,
    seconds: f64,
}

impl Ran {
    fn after(&self, prefix: &str) -> Result<&str> {
        let mut lines = self.output.lines();
        let rest = lines.find_map(|line| line.trim().strip_prefix(prefix));
        rest.map(str::trim)
            .with_context(|| format!("GROOVE did not print `{prefix}`:\n{}", self.output))
    }
}

impl Groove {
    /// None if the time limit passes.
    fn run(
        &self,
        tool: &str,
        options: &[&str],
        grammar: &Path,
        starts: &[&str],
    ) -> Result<Option<Ran>> {
        let mut words = self.0.iter().map(|word| word.replace("Generator", tool));
        let mut command = Command::new(words.next().context("the command is empty")?);
        command.args(words).args(options).arg(grammar).args(starts);
        let log = tempfile::NamedTempFile::new()?;
        command.stdout(log.as_file().try_clone()?);
        command.stderr(log.as_file().try_clone()?);
        let start = Instant::now();
        let mut child = command
            .stdin(Stdio::null())
            .spawn()
            .context("cannot start GROOVE")?;
        let Some(status) = child.wait_timeout(TIME_LIMIT)? else {
            child.kill()?;
            child.wait()?;
            return Ok(None);
        };
        let seconds = start.elapsed().as_secs_f64();
        let output = std::fs::read_to_string(log)?;
        ensure!(status.success(), "GROOVE failed:\n{output}");
        Ok(Some(Ran { output, seconds }))
    }

    /// The kinds of violation in the whole state space, each with the formula that shows it.
    fn violations(
        &self,
        grammar: &Path,
        starts: &[&str],
    ) -> Result<Vec<(&'static str, &'static str)>> {
        let formulas = FORMULAS.iter().flat_map(|&(_, formula)| ["-ctl", formula]);
        let options: Vec<&str> = formulas.chain(["-g"]).collect();
        let ran = self.run("ModelChecker", &options, grammar, starts)?;
        let (ran, mut found) = (ran.context("GROOVE ran out of time")?, Vec::new());
        for (index, (kind, formula)) in FORMULAS.into_iter().enumerate() {
            let counts = index + 1 < FORMULAS.len() || found.is_empty();
            if ran.after(formula)? != ": satisfied" && counts {
                found.push((kind, formula));
            }
        }
        Ok(found)
    }
}

fn compile(scoopc: &Scoopc, input: &Path, flags: &str, scratch: &Path) -> Result<PathBuf> {
    let grammar = scratch.join("program.gps");
    let mut command = scoopc.command("compile", input, &format!("--to groove {flags}"));
    let status = measure(command.arg("-o").arg(&grammar), "")?.status;
    ensure!(status == Some(0), "{} has no grammar", input.display());
    Ok(grammar)
}

/// Programs with their flags: each `-- check:` line in `testsuite/groove/`, then the examples.
fn cases() -> Result<Vec<(PathBuf, String)>> {
    let mut tests = Vec::new();
    for entry in project().join("testsuite/groove").read_dir()? {
        let path = entry?.path();
        if path.extension().is_some_and(|ending| ending == "e") {
            let source = std::fs::read_to_string(&path)?;
            let checks = source
                .lines()
                .filter_map(|line| line.strip_prefix("-- check:")?.split_once("=>"));
            tests.extend(checks.map(|(flags, _)| (path.clone(), flags.trim().to_owned())));
        }
    }
    tests.sort();
    let examples =
        SMALL_EXAMPLES.map(|(name, sizes)| (example(name), defines(sizes).trim().to_owned()));
    Ok(tests.into_iter().chain(examples).collect())
}

/// Prints both tools' verdicts. `judge` is told whether they agree, and marks GROOVE's.
pub fn compare_verdicts(
    groove: &Groove,
    scoopc: &Scoopc,
    mut judge: impl FnMut(bool, &str) -> String,
) -> Result<()> {
    table("GROOVE", "Program | Flags | `check` | Violated in GROOVE");
    let scratch = tempfile::tempdir()?;
    for (input, flags) in cases()? {
        // The observer multiplies the states, which only the one-file tests can afford.
        let starts: &[&str] = if input.is_file() {
            &["start", "observer"]
        } else {
            &["start"]
        };
        let variants = match flags.contains("--runtime") {
            true => vec![flags],
            false => ["rq", "qoq"]
                .map(|model| format!("--runtime {model} {flags}"))
                .into(),
        };
        for flags in variants {
            let report = measure(
                &mut scoopc.command("check", &input, &format!("--json {flags}")),
                "",
            )?
            .json();
            let expected = report["kind"].as_str().or(report["verdict"].as_str());
            let expected = expected.unwrap_or("error");
            let found =
                groove.violations(&compile(scoopc, &input, &flags, scratch.path())?, starts)?;
            let (agrees, shown) = match found[..] {
                [] => (expected == "safe", "nothing".to_owned()),
                _ => (
                    found.iter().any(|(kind, _)| *kind == expected),
                    Vec::from_iter(found.iter().map(|(_, formula)| *formula)).join(", "),
                ),
            };
            let name = input.file_name().unwrap_or_default().display();
            println!(
                "| {name} | {flags} | {expected} | {} |",
                judge(agrees, &shown)
            );
        }
    }
    Ok(())
}

/// Times one search for any error by each tool, under the paper's run-time model.
pub fn compare_times(groove: &Groove, scoopc: &Scoopc) -> Result<()> {
    table(
        "Beside GROOVE, under `rq`",
        "Configuration | Verdict | GROOVE states | GROOVE s | Of that, exploring | States | ms | Ratio",
    );
    let (scratch, mut ratios) = (tempfile::tempdir()?, Vec::new());
    // A process that starts just after Java has ended waits for the system to reclaim its memory.
    let own_runs = TABLE_1.map(|(_, program, sizes)| {
        let flags = format!("--runtime rq{}", defines(sizes));
        (
            scoopc.median("check", example(program), &format!("--json {flags}")),
            flags,
        )
    });
    for ((name, program, _), (own, flags)) in TABLE_1.into_iter().zip(own_runs) {
        let own = own?;
        let grammar = compile(scoopc, &example(program), &flags, scratch.path())?;
        let Some(peer) = groove.run("Generator", &["-a", ANY_ERROR, "-r", "1"], &grammar, &[])?
        else {
            println!(
                "| {name} | {} | | > {} | | | | |",
                own.verdict(),
                TIME_LIMIT.as_secs()
            );
            continue;
        };
        ensure!(
            peer.after("No result states").is_ok() == (own.verdict() == "safe"),
            "the verdicts on {name} differ"
        );
        let ratio = peer.seconds / own.seconds;
        ratios.push(ratio);
        println!(
            "| {name} | {} | {} | {:.1} | {:.1} | {} | {:.1} | {ratio:.0} |",
            own.verdict(),
            peer.after("States:")?,
            peer.seconds,
            peer.after("Time (ms):")?.parse::<f64>()? / 1e3,
            own.json()["states"],
            own.seconds * 1e3,
        );
    }
    let mean = geometric_mean(&ratios);
    println!("\nGeometric mean of the ratios: {mean:.0}");
    Ok(())
}
