//! Samples of the reachability tasks, beside Deagle as it runs in SV-COMP.

use super::{Options, Task, answer};
use crate::measure::{Measured, Scoopc, geometric_mean, measure, table};
use anyhow::Result;
use scoopc::Kind;
use std::path::Path;
use std::process::Command;

const SAMPLE_SIZE: usize = 60;
const SEED: u64 = 1;

/// Its script wants `deagle_exe` in the working folder, and leaves files there.
fn run(folder: &Path, task: &Task, seconds: f64) -> Result<(Measured, Option<bool>)> {
    let scratch = tempfile::tempdir()?;
    std::fs::hard_link(folder.join("deagle_exe"), scratch.path().join("deagle_exe"))?;
    let mut command = Command::new("timeout");
    command
        .arg(seconds.to_string())
        .arg("python3")
        .arg(folder.join("deagle"));
    let run = measure(
        command
            .args([&task.property_file, &task.program])
            .current_dir(&scratch),
        "",
    )?;
    let has_cut_loops = run.stdout.contains("Unwindset:");
    let answer = match run.stdout.lines().last() {
        Some("SUCCESSFUL") if !has_cut_loops => Some(true),
        Some("FAILED") => Some(false),
        _ => None,
    };
    Ok((run, answer))
}

pub fn compare(options: &Options, root: &Path, folder: &Path, scoopc: &Scoopc) -> Result<()> {
    table(
        "Beside Deagle",
        "Sample | Undecided: scoopc | Deagle | Against the label: scoopc | Deagle | Both decide | Ratio of CPU times | Least ratio",
    );
    for (name, left_out) in [("All", ""), ("Outside `pthread-wmm`", "pthread-wmm")] {
        let mut tasks = options.tasks(root, Kind::Assertion)?;
        tasks.retain(|task| task.folder() != left_out);
        fastrand::Rng::with_seed(SEED).shuffle(&mut tasks);
        let mut undecided = [0; 2];
        let mut wrong = [0; 2];
        let mut ratios = Vec::new();
        for task in tasks.iter().take(SAMPLE_SIZE) {
            let own = options.run(scoopc, task, Kind::Assertion)?;
            let (peer, peers_answer) = run(folder, task, options.task_seconds)?;
            let answers = [answer(&own, options.task_seconds), peers_answer];
            eprintln!(
                "{}\t{answers:?}\t{:.3}\t{:.3}",
                task.name, own.cpu_seconds, peer.cpu_seconds
            );
            for (side, answer) in answers.into_iter().enumerate() {
                undecided[side] += usize::from(answer.is_none());
                wrong[side] += usize::from(answer == Some(!task.holds));
            }
            if answers == [Some(task.holds); 2] {
                ratios.push(peer.cpu_seconds / own.cpu_seconds);
            }
        }
        let mean = geometric_mean(&ratios);
        let least = ratios.iter().copied().fold(f64::INFINITY, f64::min);
        println!(
            "| {name} | {} | {} | {} | {} | {} | {mean:.1} | {least:.2} |",
            undecided[0],
            undecided[1],
            wrong[0],
            wrong[1],
            ratios.len()
        );
    }
    Ok(())
}
