//! Seeded operations on each container and string, run on the embedded library and on EiffelBase.

use super::Surprises;
use crate::measure::{Scoopc, table};
use anyhow::{Context, Result};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

const DRIVER: &str = include_str!("driver.e");
const OPERATIONS: &str = include_str!("operations.txt");

#[derive(clap::Args)]
#[group(id = "eiffel_base_options")]
pub struct Options {
    /// The folder of the real EiffelBase, to compare the embedded library with
    #[arg(long, value_name = "FOLDER")]
    eiffel_base: Option<PathBuf>,
    /// How many operations to run on each of its classes
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    operations: usize,
}

#[derive(Clone, Default)]
struct Section {
    /// What stands for the driver's `$TYPE` and the like, by its name in lower case.
    words: HashMap<&'static str, &'static str>,
    state: Vec<&'static str>,
    operations: Vec<&'static str>,
}

fn sections() -> Result<Vec<(&'static str, Section)>> {
    let mut all: Vec<(&str, Section)> = Vec::new();
    for line in OPERATIONS
        .lines()
        .filter(|it| !it.is_empty() && !it.starts_with('#'))
    {
        if let Some(name) = line.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
            all.push((name, Section::default()));
            continue;
        }
        let ((_, section), earlier) = all.split_last_mut().context("a line outside a section")?;
        match (line.strip_prefix("use "), line.split_once(": ")) {
            (Some(names), _) => {
                for name in names.split(' ') {
                    let (_, used) = earlier.iter().find(|it| it.0 == name).context(name)?;
                    section.words.extend(&used.words);
                    section.state.extend(&used.state);
                    section.operations.extend(&used.operations);
                }
            }
            (_, Some(("state", code))) => section.state.push(code),
            (_, Some(("without", code))) => section.operations.retain(|it| *it != code),
            (_, Some((key, text))) => drop(section.words.insert(key, text)),
            _ => section.operations.push(line),
        }
    }
    all.retain(|(_, section)| section.words.contains_key("type"));
    Ok(all)
}

fn program(class: &Section) -> String {
    let case = |(number, line): (usize, &&str)| match line.strip_prefix('?') {
        Some(value) => format!("when {number} then show ({value})\n"),
        None => format!("when {number} then {line}\n"),
    };
    let mut text = DRIVER
        .replace(
            "$OPERATIONS",
            &String::from_iter(class.operations.iter().enumerate().map(case)),
        )
        .replace("$COUNT", &class.operations.len().to_string())
        .replace("$STATE", &class.state.join("; "));
    let defaults = [
        ("type", ""),
        ("make", ""),
        ("fields", ""),
        ("text", "STRING_8"),
        ("size", "a.count"),
    ];
    for (key, default) in defaults {
        text = text.replace(
            &format!("${}", key.to_uppercase()),
            class.words.get(key).unwrap_or(&default),
        );
    }
    text
}

/// The program's output, and then whatever scoopc has said about it.
fn output(scoopc: &Scoopc, file: &Path, operations: usize, base: Option<&Path>) -> Result<String> {
    let arguments = format!("--root DRIVER.make -D operations={operations} --timeout 3600");
    let mut command = scoopc.command("run", file, &arguments);
    if let Some(base) = base {
        command.arg("--eiffel-base").arg(base);
    }
    let ran = command.output()?;
    Ok(String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned())
}

impl Options {
    pub fn check(&self, scoopc: &Scoopc, surprises: &mut Surprises) -> Result<()> {
        let Some(base) = &self.eiffel_base else {
            return Ok(());
        };
        table(
            "The embedded library against EiffelBase",
            "Class | Kinds of operation | Alike | Of which fail in both",
        );
        let file = tempfile::Builder::new().suffix(".e").tempfile()?;
        for (name, class) in sections()? {
            std::fs::write(&file, program(&class))?;
            let ours = output(scoopc, file.path(), self.operations, None)?;
            let real = output(scoopc, file.path(), self.operations, Some(base))?;
            let pairs = || ours.lines().zip(real.lines());
            let alike = pairs().take_while(|(ours, real)| ours == real && ours.contains("-1 "));
            let failures = alike.clone().filter(|(line, _)| line.contains('!')).count();
            let alike = alike.count();
            let result = surprises.unless(alike == self.operations, alike);
            println!(
                "| {name} | {} | {result} | {failures} |",
                class.operations.len()
            );
            if let Some((ours, real)) = pairs().nth(alike).filter(|_| alike < self.operations) {
                let number = real
                    .split(' ')
                    .next()
                    .and_then(|it| it.parse::<usize>().ok());
                let operation = number
                    .and_then(|it| class.operations.get(it))
                    .unwrap_or(&"");
                eprintln!("at `{operation}`\n  embedded: {ours}\n  real:     {real}");
            }
        }
        Ok(())
    }
}
