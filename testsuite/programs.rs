//! Runs each Eiffel and C file under `testsuite/`, and holds it to the comments at its top. In C
//! they start with `//`.
//!
//! - `-- run: ARGUMENTS`, then a `-- out: LINE` for each line of output. A `-- in: LINE` is a
//!   line of the console's input, and `-- exit: N` a status other than 0.
//! - `-- check: ARGUMENTS => safe`, or `unknown`, `error` or the kind of violation.
//! - `// native: ARGUMENTS` is a run that prints what the program does when `cc` has compiled it.
//! - After each, `-- says: TEXT` is a part of the report or the diagnostic.

use libtest_mimic::{Arguments, Failed, Trial};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use tempfile::TempDir;

#[derive(Default)]
struct Expectation {
    command: &'static str,
    arguments: String,
    input: String,
    output: String,
    verdict: String,
    is_like_native: bool,
    status: i32,
    phrases: Vec<String>,
}

fn expectations(source: &str) -> Vec<Expectation> {
    let mut all: Vec<Expectation> = Vec::new();
    for (key, value) in source.lines().filter_map(|line| {
        line.strip_prefix("-- ")
            .or(line.strip_prefix("// "))?
            .split_once(':')
    }) {
        let value = value.strip_prefix(' ').unwrap_or(value).to_owned();
        match (key, all.last_mut()) {
            ("run", _) => all.push(Expectation {
                command: "run",
                arguments: value,
                ..Expectation::default()
            }),
            ("native", _) => all.push(Expectation {
                command: "run",
                arguments: value,
                is_like_native: true,
                ..Expectation::default()
            }),
            ("check", _) => {
                let (arguments, verdict) = value.rsplit_once("=>").expect("a check has a verdict");
                let (arguments, verdict) = (arguments.to_owned(), verdict.trim().to_owned());
                let status = ["safe", "", "error", "unknown"]
                    .iter()
                    .position(|known| *known == verdict)
                    .unwrap_or(1);
                all.push(Expectation {
                    command: "check",
                    arguments,
                    verdict,
                    status: status as i32,
                    ..Expectation::default()
                });
            }
            ("in", Some(last)) => last.input += &(value + "\n"),
            ("out", Some(last)) => last.output += &(value + "\n"),
            ("exit", Some(last)) => last.status = value.parse().expect("a status is a number"),
            ("says", Some(last)) => last.phrases.push(value),
            _ => {}
        }
    }
    all
}

/// It runs in a folder of its own, and must end with status 0.
fn native_output(path: &Path, arguments: &str) -> Result<String, Failed> {
    let (folder, words) = (TempDir::new()?, shell_words::split(arguments)?);
    let mut parts = words.splitn(2, |word| word == "--");
    let binary = folder.path().join("a.out");
    let mut cc = Command::new("cc");
    cc.args(["-w", "-pthread", "-o"])
        .args([&binary, path])
        .arg("-lm");
    cc.args(parts.next().unwrap_or_default());
    cc.status()?.success().then_some(()).ok_or("cc fails")?;
    let mut program = Command::new(binary);
    let ran = program
        .args(parts.next().unwrap_or_default())
        .current_dir(&folder)
        .output()?;
    ran.status
        .success()
        .then_some(())
        .ok_or(format!("natively: {ran:?}"))?;
    Ok(String::from_utf8(ran.stdout)?)
}

fn hold_to(path: &Path, mut expected: Expectation) -> Result<(), Failed> {
    if expected.is_like_native {
        expected.output = native_output(path, &expected.arguments)?;
    }
    let mut child = Command::new(env!("CARGO_BIN_EXE_scoopc"))
        .arg(expected.command)
        .arg(path)
        .args(if expected.arguments.contains("--timeout") {
            &[][..]
        } else {
            &["--timeout", "60"]
        })
        .args(shell_words::split(&expected.arguments)?)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    child
        .stdin
        .take()
        .ok_or("no pipe")?
        .write_all(expected.input.as_bytes())?;
    let result = child.wait_with_output()?;
    let stdout = String::from_utf8(result.stdout)?;
    let stderr = String::from_utf8(result.stderr)?;
    let is_right = result.status.code() == Some(expected.status)
        && expected
            .phrases
            .iter()
            .all(|phrase| stdout.contains(phrase) || stderr.contains(phrase))
        && match (expected.command, expected.status) {
            ("run", _) => stdout.lines().eq(expected.output.lines()),
            (_, 1) => stdout
                .split_whitespace()
                .take(2)
                .eq(["violated:", &expected.verdict]),
            _ => true,
        };
    let Expectation {
        command,
        arguments,
        verdict,
        output,
        phrases,
        ..
    } = expected;
    match is_right {
        true => Ok(()),
        false => Err(format!(
            "`{command} {arguments}` should give {verdict}{phrases:?}\n{output}but gave {}\n{stdout}{stderr}",
            result.status
        )
        .into()),
    }
}

fn test(path: &Path) -> Result<(), Failed> {
    let all = expectations(&String::from_utf8_lossy(&std::fs::read(path)?));
    all.first().ok_or("the file expects nothing")?;
    all.into_iter()
        .try_for_each(|expected| hold_to(path, expected))
}

fn entries(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("testsuite");
    let files = entries(root.clone()).flat_map(entries).filter(|path| {
        path.extension()
            .is_some_and(|ending| ending == "e" || ending == "c")
    });
    let trial = |path: PathBuf| {
        Trial::test(
            path.strip_prefix(&root)
                .unwrap_or(&path)
                .display()
                .to_string(),
            move || test(&path),
        )
    };
    libtest_mimic::run(&Arguments::from_args(), files.map(trial).collect()).exit();
}
