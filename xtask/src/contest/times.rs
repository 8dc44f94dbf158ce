//! Counts the formulas that are decided in a short time, each by a process of its own.

use super::{Instance, Options};
use crate::measure::{Scoopc, measure, median, table};
use anyhow::{Result, ensure};
use std::path::Path;
use std::process::Command;

const SECONDS: u32 = 2;

#[derive(Default)]
struct Tally {
    formulas: usize,
    /// The CPU time of each that scoopc decides.
    times: Vec<f64>,
    by_smpt: usize,
    only_by_smpt: usize,
}

/// The value on the first `FORMULA` line.
fn value(output: &str) -> Option<String> {
    let line = output.lines().find(|line| line.starts_with("FORMULA "))?;
    let value = line.split_whitespace().nth(2)?;
    (value != "CANNOT_COMPUTE").then(|| value.to_owned())
}

fn own(scoopc: &Scoopc, net: &Path, formula: &Path) -> Result<Option<(String, f64)>> {
    let script = format!("ulimit -c 0; ulimit -t {SECONDS}; exec \"$@\"");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, "sh"]).arg(scoopc.path());
    shell
        .arg("check")
        .arg(net)
        .args(["--jobs", "1", "--property-file"]);
    let run = measure(shell.arg(formula), "")?;
    let value = value(&run.stdout).filter(|_| run.cpu_seconds <= SECONDS.into());
    Ok(value.map(|value| (value, run.cpu_seconds)))
}

/// Its limit is by the clock, leaves out its reading, and holds for each of its processes. Its other
/// methods need Tina's programs.
fn smpt(checkout: &Path, net: &Path, formula: &Path) -> Result<Option<String>> {
    let mut command = Command::new("python3");
    command.current_dir(checkout).args(["-m", "smpt", "-n"]);
    command.arg(net).arg("--xml").arg(formula);
    command.args([
        "--methods",
        "STATE-EQUATION",
        "BMC",
        "K-INDUCTION",
        "PDR-REACH",
    ]);
    command.args(["--timeout", &SECONDS.to_string()]);
    Ok(value(&measure(&mut command, "")?.stdout))
}

pub fn compare(
    scoopc: &Scoopc,
    options: &Options,
    instances: impl Iterator<Item = Result<Instance>>,
) -> Result<()> {
    let others = options.examination.iter().map(String::as_str);
    let examinations = ["ReachabilityDeadlock"].into_iter().chain(others);
    let mut tallies = Vec::from_iter(examinations.map(|name| (name, Tally::default())));
    table(
        "Formulas without an answer",
        "Instance | Examination | Formula",
    );
    for (number, instance) in instances.enumerate() {
        let instance = instance?;
        let [net, tina, single] =
            ["model.pnml", "model.net", "single.xml"].map(|it| instance.file(it));
        if options.smpt.is_some() {
            let converted = measure(&mut scoopc.command("compile", &net, "--to tina"), "")?;
            std::fs::write(&tina, converted.stdout)?;
        }
        for (examination, tally) in &mut tallies {
            let text = std::fs::read_to_string(instance.file(&format!("{examination}.xml")))?;
            let (head, _) = text.split_once("<property>").unwrap_or_default();
            let formulas = Vec::from_iter(text.split("<property>").skip(1).enumerate());
            let stride = options.one_formula_in.get().min(formulas.len()).max(1);
            for (index, formula) in formulas.iter().skip(number % stride).step_by(stride) {
                let (formula, _) = formula.split_once("</property>").unwrap_or_default();
                std::fs::write(
                    &single,
                    format!("{head}<property>{formula}</property></property-set>"),
                )?;
                let own = own(scoopc, &net, &single)?;
                let peer = options
                    .smpt
                    .as_ref()
                    .filter(|_| !examination.ends_with("Deadlock"));
                let peer = peer
                    .map(|checkout| smpt(checkout, &tina, &single))
                    .transpose()?
                    .flatten();
                let agree = own
                    .as_ref()
                    .zip(peer.as_ref())
                    .is_none_or(|(own, peer)| own.0 == *peer);
                ensure!(
                    agree,
                    "SMPT differs on {} {examination} {index}",
                    instance.name
                );
                if own.is_none() {
                    println!("| {} | {examination} | {index} |", instance.name);
                }
                tally.formulas += 1;
                tally.by_smpt += usize::from(peer.is_some());
                tally.only_by_smpt += usize::from(peer.is_some() && own.is_none());
                tally.times.extend(own.map(|(_, seconds)| seconds));
            }
        }
    }
    let columns = "Examination | Formulas | Decided | Median s | By SMPT | Only by SMPT";
    table("The Model Checking Contest", columns);
    for (examination, tally) in tallies.into_iter().filter(|it| !it.1.times.is_empty()) {
        let (decided, median) = (tally.times.len(), median(tally.times));
        println!(
            "| {examination} | {} | {decided} | {median:.2} | {} | {} |",
            tally.formulas, tally.by_smpt, tally.only_by_smpt
        );
    }
    Ok(())
}
