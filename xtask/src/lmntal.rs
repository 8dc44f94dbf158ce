//! LMNtal on the models and tests of a checkout of SLIM, and beside SLIM itself.

use crate::corpus::Surprises;
use crate::measure::{Measured, Scoopc, geometric_mean, measure, project, table};
use anyhow::{Context, Result, bail, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The metacircular interpreter is timed on models with at least so many states.
const LARGE: u64 = 20_000;

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// A checkout of lmntal/slim
    #[arg(long, value_name = "FOLDER")]
    slim_checkout: Option<PathBuf>,
    /// Its models, with the tab-separated columns path, flags, states, transitions and final_states
    #[arg(long, value_name = "FILE", requires = "slim_checkout")]
    lmntal_counts: Option<PathBuf>,
    /// Its never claims, with the tab-separated columns path, claim and verdict
    #[arg(long, value_name = "FILE", requires = "slim_checkout")]
    lmntal_claims: Option<PathBuf>,
    /// SLIM's binary
    #[arg(long, value_name = "PATH", requires_all = ["lmntal_counts", "lmntal_compiler"])]
    slim: Option<PathBuf>,
    /// The script `lmntal`, which compiles for SLIM
    #[arg(long, value_name = "PATH", requires = "slim")]
    lmntal_compiler: Option<PathBuf>,
}

struct Model {
    name: String,
    path: PathBuf,
    flags: String,
    /// States, transitions and final states.
    counts: [u64; 3],
}

/// The first columns of each line after the header.
fn rows<const N: usize>(path: Option<&Path>) -> Result<Vec<[String; N]>> {
    let text = path.map(std::fs::read_to_string).transpose()?;
    let row = |line: &str| {
        let cells: Vec<String> = line.split('\t').take(N).map(str::to_owned).collect();
        cells
            .try_into()
            .ok()
            .with_context(|| format!("too few columns in `{line}`"))
    };
    text.unwrap_or_default().lines().skip(1).map(row).collect()
}

fn counts(run: &Measured) -> [u64; 3] {
    ["states", "transitions", "final_states"].map(|key| run.json()[key].as_u64().unwrap_or(0))
}

impl Model {
    fn explore(&self, scoopc: &Scoopc) -> Result<Measured> {
        let flags = format!("--json --jobs 1 --timeout 300 {}", self.flags);
        measure(&mut scoopc.command("explore", &self.path, &flags), "")
    }

    fn interpret(&self, scoopc: &Scoopc) -> Result<Measured> {
        let interpreter = project().join("examples/lmntal/count.lmn");
        let flags = format!("--timeout 300 {} --model", self.flags);
        let mut command = scoopc.command("run", interpreter, &flags);
        let run = measure(command.arg(&self.path), "")?;
        let [states, transitions, finals] = self.counts;
        let expected = format!("counts({states},{transitions},{finals})");
        ensure!(
            run.stdout.contains(&expected),
            "{}: {}",
            self.name,
            run.stdout
        );
        Ok(run)
    }

    /// Leaves out the time of SLIM's compiler.
    fn explore_with_slim(&self, slim: &Path, compiler: &Path) -> Result<Measured> {
        let mut compile = Command::new(compiler);
        let code = measure(
            compile
                .args(["--slimcode", "-O3", "--hl-opt"])
                .arg(&self.path),
            "",
        )?;
        let file = tempfile::Builder::new().suffix(".il").tempfile()?;
        std::fs::write(&file, &code.stdout)?;
        let mut search = Command::new(slim);
        search.arg("--nd").args(self.flags.split_whitespace());
        // Without this flag SLIM misses isomorphisms through hyperlinks.
        search.args(code.stdout.contains("hlink").then_some("--hl"));
        let run = measure(search.arg(file.path()), "")?;
        let has_counted = run.stdout.contains(&format!("= {}.", self.counts[0]));
        ensure!(has_counted, "SLIM on {}: {}", self.name, run.stdout);
        Ok(run)
    }
}

impl Options {
    fn models(&self, checkout: &Path) -> Result<Vec<Model>> {
        let model = |[name, flags, states, transitions, finals]: [String; 5]| {
            Ok(Model {
                path: checkout.join(&name),
                name: name.rsplit('/').next().unwrap_or_default().to_owned(),
                flags: if flags == "-" { String::new() } else { flags },
                counts: [states.parse()?, transitions.parse()?, finals.parse()?],
            })
        };
        (rows(self.lmntal_counts.as_deref())?.into_iter().map(model)).collect()
    }

    /// Checks counts, verdicts and SLIM's own tests, if there is a checkout.
    pub fn check(&self, scoopc: &Scoopc, surprises: &mut Surprises) -> Result<()> {
        let Some(checkout) = &self.slim_checkout else {
            return Ok(());
        };
        table(
            "State spaces",
            "Model | States, transitions, final | CPU s | MB",
        );
        for model in self.models(checkout)? {
            let run = model.explore(scoopc)?;
            let found =
                surprises.unless(counts(&run) == model.counts, format!("{:?}", counts(&run)));
            println!(
                "| {} | {found} | {:.2} | {:.0} |",
                model.name, run.cpu_seconds, run.peak_mb
            );
        }
        table("Never claims", "Claim | Verdict | CPU s");
        for [path, claim, verdict] in rows(self.lmntal_claims.as_deref())? {
            let path = checkout.join(path);
            let mut command = scoopc.command("check", &path, "--json --timeout 300");
            for ending in ["nc", "psym"] {
                let file = path.with_file_name(format!("{claim}.{ending}"));
                command.arg(format!("--{ending}")).arg(file);
            }
            let run = measure(&mut command, "")?;
            let found = surprises.unless(run.verdict() == verdict, run.verdict());
            println!("| {claim} | {found} | {:.2} |", run.cpu_seconds);
        }
        system_check(
            scoopc,
            &checkout.join("test/system_check/testsuite"),
            surprises,
        )
    }

    /// Times the interpreter and SLIM, if there is a checkout, and tells whether there is.
    pub fn compare_times(&self, scoopc: &Scoopc) -> Result<bool> {
        let Some(checkout) = &self.slim_checkout else {
            return Ok(false);
        };
        let columns = "Model | States | CPU s | MB | Interpreter s | MB | SLIM s | MB";
        table("LMNtal", columns);
        let cells = |run: Option<&Measured>| {
            run.map_or(" | ".to_owned(), |run| {
                format!("{:.2} | {:.0}", run.cpu_seconds, run.peak_mb)
            })
        };
        let mut speed_ups = Vec::new();
        for model in self.models(checkout)? {
            let (own, states) = (model.explore(scoopc)?, model.counts[0]);
            let interpreted = (states >= LARGE)
                .then(|| model.interpret(scoopc))
                .transpose()?;
            let peer = self.slim.as_deref().zip(self.lmntal_compiler.as_deref());
            let peer = peer.map(|(slim, compiler)| model.explore_with_slim(slim, compiler));
            let peer = peer.transpose()?.filter(|run| run.cpu_seconds > 1.0);
            if peer.is_some() || interpreted.is_some() {
                let all = [Some(&own), interpreted.as_ref(), peer.as_ref()].map(cells);
                println!("| {} | {states} | {} |", model.name, all.join(" | "));
            }
            speed_ups.extend(peer.map(|peer| peer.cpu_seconds / own.cpu_seconds));
        }
        if let count @ 1.. = speed_ups.len() {
            let mean = geometric_mean(&speed_ups);
            println!("\nSpeed-up where SLIM takes over 1 s: {mean:.1}, on {count}");
        }
        Ok(true)
    }
}

/// A test has three lines: a program, a pattern, and whether the program's result matches it.
fn system_check(scoopc: &Scoopc, folder: &Path, surprises: &mut Surprises) -> Result<()> {
    table("SLIM's system_check", "Test | Result");
    let (mut tests, mut passed) = (Vec::new(), 0);
    for group in std::fs::read_dir(folder)? {
        tests.extend(
            std::fs::read_dir(group?.path())?
                .flatten()
                .map(|file| file.path()),
        );
    }
    tests.retain(|path| path.extension().is_some_and(|ending| ending == "lmntest"));
    tests.sort();
    for test in &tests {
        let text = String::from_utf8_lossy(&std::fs::read(test)?).into_owned();
        let [program, pattern, expected, ..] = text.lines().collect::<Vec<_>>()[..] else {
            bail!("{} has fewer than three lines", test.display());
        };
        let harness = format!("{{{program}\n}}. {{@any_rules. {pattern}\n}}/ :- has_matched.");
        let mut command = scoopc.command("run", "-", "--from lmntal --timeout 10");
        let run = measure(&mut command, &harness)?;
        let has_matched = run.stdout.starts_with("has_matched");
        if run.status == Some(0) && has_matched == expected.contains("ok") {
            passed += 1;
        } else {
            let name = test.strip_prefix(folder)?.display();
            println!("| {name} | {} |", surprises.unless(false, "fails"));
        }
    }
    println!("\n{passed} of {} pass.", tests.len());
    Ok(())
}
