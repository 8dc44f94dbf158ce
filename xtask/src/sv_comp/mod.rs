//! SV-COMP's concurrency tasks: verdicts against their labels, and times beside Deagle.

mod deagle;

use crate::measure::{Measured, Scoopc, measure, median, table};
use anyhow::{Context, Result};
use scoopc::Kind;
use scoopc_svcomp::Property;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// The folder `c` of a checkout of SV-COMP's benchmarks
    #[arg(long, value_name = "FOLDER")]
    sv_comp: Option<PathBuf>,
    /// Of its tasks, only those whose path holds this text
    #[arg(long, value_name = "TEXT", requires = "sv_comp")]
    tasks: Option<String>,
    /// The properties to check there
    #[arg(long, value_name = "KIND", default_values = ["assertion", "data-race"], requires = "sv_comp")]
    task_property: Vec<Kind>,
    /// Further flags of `check` for them, such as `--engine tar`
    #[arg(
        long,
        value_name = "FLAGS",
        allow_hyphen_values = true,
        requires = "sv_comp"
    )]
    task_flags: Option<String>,
    /// The seconds of CPU for each
    #[arg(
        long,
        value_name = "SECONDS",
        default_value = "10",
        requires = "sv_comp"
    )]
    task_seconds: f64,
    /// For `bench`: a folder with Deagle's script `deagle` and its `deagle_exe`
    #[arg(long, value_name = "FOLDER", requires = "sv_comp")]
    deagle: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Definition {
    input_files: PathBuf,
    properties: Vec<Label>,
}

#[derive(Deserialize)]
struct Label {
    property_file: PathBuf,
    expected_verdict: Option<bool>,
}

/// A program with one labelled property.
struct Task {
    /// From the root of the tasks.
    name: String,
    path: PathBuf,
    program: PathBuf,
    property_file: PathBuf,
    holds: bool,
}

impl Task {
    fn folder(&self) -> &str {
        self.name.split('/').next().unwrap_or_default()
    }
}

/// Whether the property holds, if the run has decided that within the limit.
fn answer(run: &Measured, seconds: f64) -> Option<bool> {
    let status = run
        .status
        .filter(|status| *status < 2 && run.cpu_seconds <= seconds)?;
    Some(status == 0)
}

impl Options {
    fn definitions(&self, root: &Path) -> Result<Vec<(PathBuf, Definition)>> {
        let mut all = Vec::new();
        for entry in walkdir::WalkDir::new(root).sort_by_file_name() {
            let path = entry?.into_path();
            let is_wanted = path
                .to_string_lossy()
                .contains(self.tasks.as_deref().unwrap_or(""));
            if is_wanted && path.extension().is_some_and(|ending| ending == "yml") {
                let definition = serde_saphyr::from_str(&std::fs::read_to_string(&path)?);
                all.extend(definition.ok().map(|definition| (path, definition)));
            }
        }
        Ok(all)
    }

    fn tasks(&self, root: &Path, kind: Kind) -> Result<Vec<Task>> {
        let task = |(path, definition): (PathBuf, Definition)| {
            let mut labels = definition.properties.into_iter();
            let label = labels.find(|property| {
                Property::named_by(&property.property_file).is_some_and(|known| known.kind == kind)
            })?;
            Some(Task {
                name: path
                    .strip_prefix(root)
                    .ok()?
                    .with_extension("")
                    .display()
                    .to_string(),
                program: path.with_file_name(definition.input_files),
                property_file: path.with_file_name(label.property_file),
                holds: label.expected_verdict?,
                path,
            })
        };
        Ok(self
            .definitions(root)?
            .into_iter()
            .filter_map(task)
            .collect())
    }

    /// With one job, the limit on the clock is one on CPU time too.
    fn run(&self, scoopc: &Scoopc, task: &Task, kind: Kind) -> Result<Measured> {
        let flags = format!(
            "--json --jobs 1 --property {kind} --timeout {} {}",
            self.task_seconds,
            self.task_flags.as_deref().unwrap_or_default()
        );
        measure(&mut scoopc.command("check", &task.path, &flags), "")
    }

    /// Gives the number of verdicts that contradict their label. Each task's line goes to stderr.
    pub fn check(&self, scoopc: &Scoopc) -> Result<usize> {
        let Some(root) = &self.sv_comp else {
            return Ok(0);
        };
        let mut contradictions = Vec::new();
        for &kind in &self.task_property {
            let (mut folders, mut engines) = (
                BTreeMap::<String, (usize, Vec<f64>)>::new(),
                BTreeMap::<String, usize>::new(),
            );
            for task in self.tasks(root, kind)? {
                let run = self.run(scoopc, &task, kind)?;
                let answer = answer(&run, self.task_seconds);
                let engine = run.json()["engine"].as_str().unwrap_or("none").to_owned();
                eprintln!(
                    "{kind}\t{}\t{}\t{engine}\t{:.3}",
                    task.name,
                    run.verdict(),
                    run.cpu_seconds
                );
                for folder in [task.folder(), "~all"] {
                    let (count, times) = folders.entry(folder.to_owned()).or_default();
                    *count += 1;
                    if answer == Some(task.holds) {
                        times.push(run.cpu_seconds);
                    }
                }
                *engines.entry(engine).or_default() += usize::from(answer == Some(task.holds));
                if answer == Some(!task.holds) {
                    contradictions.push(format!("{}: {} for {kind}", task.name, run.verdict()));
                }
            }
            table(
                &format!("SV-COMP, {kind}"),
                "Folder | Tasks | As labelled | Their median CPU ms",
            );
            for (folder, (count, times)) in folders {
                println!(
                    "| {} | {count} | {} | {:.0} |",
                    folder.trim_start_matches('~'),
                    times.len(),
                    1e3 * median(times)
                );
            }
            println!("\nBy engine: {engines:?}");
        }
        contradictions
            .iter()
            .for_each(|line| println!("Against its label (UNEXPECTED): {line}"));
        Ok(contradictions.len())
    }

    /// Tells whether it was asked for.
    pub fn time(&self, scoopc: &Scoopc) -> Result<bool> {
        let Some(root) = &self.sv_comp else {
            return Ok(false);
        };
        if let Some(folder) = &self.deagle {
            let folder = folder.canonicalize().context("no folder of Deagle's")?;
            return deagle::compare(self, &root.canonicalize()?, &folder, scoopc).map(|()| true);
        }
        let definitions = self.definitions(root)?;
        let mut lowered = 0;
        let mut times = Vec::new();
        for (path, definition) in &definitions {
            let run = measure(&mut scoopc.command("compile", path, "--to ir"), "")?;
            lowered += usize::from(run.status == Some(0));
            times.extend(
                definition
                    .input_files
                    .extension()
                    .filter(|ending| *ending == "i")
                    .map(|_| run.cpu_seconds),
            );
        }
        table(
            "SV-COMP, `compile --to ir`",
            "Programs | Lowered | Median CPU ms of an `.i` file",
        );
        println!(
            "| {} | {lowered} | {:.1} |",
            definitions.len(),
            1e3 * median(times)
        );
        Ok(true)
    }
}
