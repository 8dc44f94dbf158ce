//! Compares scoopc with GenMC under RC11: times, and the verdicts on programs with one order weakened.

use crate::bench::example;
use crate::measure::{Measured, Scoopc, geometric_mean, measure, project, table};
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const SECONDS: u32 = 10;
/// GenMC's exit status for a program that has an error.
const HAS_ERROR: i32 = 42;
const STRONGER_ORDERS: [&str; 4] = ["acquire", "release", "acq_rel", "seq_cst"];

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// Time only C under RC11, beside the GenMC that has been built in this folder
    #[arg(long, value_name = "FOLDER")]
    genmc: Option<PathBuf>,
}

struct Program<'p> {
    name: &'p str,
    /// Its headers are here.
    folder: PathBuf,
    file: PathBuf,
    flags: &'p str,
}

impl<'p> Program<'p> {
    fn find(genmc: &Path, name: &'p str, flags: &'p str) -> Result<Program<'p>> {
        let folder = genmc.join("tests/correct").join(name);
        let file = match name.ends_with(".c") {
            true => example(name),
            false => files_in(&folder.join("variants"))?
                .into_iter()
                .next()
                .context("no variant")?,
        };
        Ok(Program {
            name,
            folder,
            file,
            flags,
        })
    }

    /// GenMC's, and the compiler's.
    fn flags(&self) -> (Vec<String>, Vec<String>) {
        let own = self.flags.split_whitespace().map(str::to_owned);
        own.chain([format!("-I{}", self.folder.display())])
            .partition(|flag| flag.starts_with("-disable"))
    }

    fn by_genmc(&self, genmc: &Path) -> Result<Measured> {
        let (own, for_compiler) = self.flags();
        let mut command = Command::new("prlimit");
        command
            .arg(format!("--cpu={SECONDS}"))
            .arg(genmc.join("genmc"));
        command
            .args(["-rc11", "-disable-estimation", "-disable-mm-detector"])
            .args(own);
        measure(command.arg("--").args(for_compiler).arg(&self.file), "")
    }

    /// GenMC looks for no overflow.
    fn by_scoopc(&self, scoopc: &Scoopc, more: &str) -> Result<Measured> {
        let flags = format!("--json --jobs 1 --timeout {SECONDS} --skip overflow {more}");
        let mut command = scoopc.command("check", &self.file, &flags);
        command.arg("-I").arg(project().join("xtask/src/genmc"));
        command
            .arg("--cflags")
            .arg(self.flags().1.join(" ") + " -include stdint.h");
        measure(command.arg("--"), "")
    }
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut paths = entries
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|it| it == "c" || it == "h"));
    paths.sort();
    Ok(paths)
}

fn verdict_of_genmc(run: &Measured) -> &'static str {
    match run.status {
        Some(0) => "safe",
        Some(HAS_ERROR) => "violated",
        _ => "unknown",
    }
}

/// Each text that has one of its orders relaxed, with the line of that.
fn mutants(text: &str) -> impl Iterator<Item = (usize, String)> {
    text.match_indices("memory_order_")
        .filter_map(|(start, prefix)| {
            let (before, after) = text.split_at(start + prefix.len());
            let rest = STRONGER_ORDERS
                .iter()
                .find_map(|order| after.strip_prefix(order))?;
            Some((before.lines().count(), format!("{before}relaxed{rest}")))
        })
}

/// Spinning for ever is no error for GenMC.
fn compare_mutants(genmc: &Path, scoopc: &Scoopc, program: &Program) -> Result<()> {
    let copy = tempfile::tempdir()?;
    let folder = copy.path().to_owned();
    let moved = |path: &Path| anyhow::Ok(folder.join(path.strip_prefix(&program.folder)?));
    let sources = [files_in(&program.folder)?, vec![program.file.clone()]].concat();
    fs::create_dir(folder.join("variants"))?;
    for source in &sources {
        fs::copy(source, moved(source)?)?;
    }
    let mutant = Program {
        folder: folder.clone(),
        file: moved(&program.file)?,
        ..*program
    };
    let (mut safe, mut violated, mut differences) = (0, 0, Vec::new());
    for source in &sources {
        let text = fs::read_to_string(source)?;
        for (line, weaker) in mutants(&text) {
            fs::write(moved(source)?, weaker)?;
            let theirs = verdict_of_genmc(&mutant.by_genmc(genmc)?);
            match mutant.by_scoopc(scoopc, "--skip deadlock")?.verdict() {
                own if own != theirs || own == "unknown" => {
                    let name = source.file_name().unwrap_or_default().display();
                    differences.push(format!("{name}:{line} is {own}, and for GenMC {theirs}"));
                }
                own if own == "safe" => safe += 1,
                _ => violated += 1,
            }
        }
        fs::write(moved(source)?, text)?;
    }
    println!(
        "| {} | {safe} | {violated} | {} |",
        program.name,
        differences.join("; ")
    );
    Ok(())
}

impl Options {
    /// False if it was not asked for.
    pub fn compare_times(&self, scoopc: &Scoopc) -> Result<bool> {
        let Some(genmc) = &self.genmc else {
            return Ok(false);
        };
        let (mut ratios, mut to_weaken) = (Vec::new(), Vec::new());
        table(
            "Under RC11, in CPU time",
            "Program | GenMC | s | scoopc | s | Ratio",
        );
        for line in include_str!("programs.txt")
            .lines()
            .filter(|line| !line.starts_with('#'))
        {
            let (name, flags) = line.split_once(' ').unwrap_or((line, ""));
            let (flags, for_mutants) = flags
                .split_once('+')
                .map_or((flags, None), |(own, other)| (own, Some(other)));
            to_weaken.extend(for_mutants.map(|flags| (name, flags)));
            let program = Program::find(genmc, name, flags)?;
            let (peer, own) = (program.by_genmc(genmc)?, program.by_scoopc(scoopc, "")?);
            let ratio = peer.cpu_seconds / own.cpu_seconds;
            ratios.push(ratio);
            let (theirs, ours) = (verdict_of_genmc(&peer), own.verdict());
            println!(
                "| {name} | {theirs} | {:.2} | {ours} | {:.2} | {ratio:.1} |",
                peer.cpu_seconds, own.cpu_seconds
            );
        }
        println!(
            "\nThe geometric mean of the ratios is {:.1}.",
            geometric_mean(&ratios)
        );
        table(
            "With one order relaxed",
            "Program | Both safe | Both violated | Others",
        );
        for (name, flags) in to_weaken {
            compare_mutants(genmc, scoopc, &Program::find(genmc, name, flags)?)?;
        }
        Ok(true)
    }
}
