//! Gobo's tests of SCOOP's semantics, against all outputs that `qoq` allows.
//!
//! What each rule forbids is model-labelled from the tests' descriptions.

use super::{Surprises, outputs};
use crate::measure::{Scoopc, measure, table};
use anyhow::{Result, anyhow};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Gobo's `SCHEDULER` polls until a time-out, so it rules out no order. This one has the same
/// orders, without ten thousand polls in each.
const SCHEDULER: &str = "class SCHEDULER feature
    set_value, wait_for_value (value: INTEGER) do ensure class end
    wait_for_value_with_timeout (value: INTEGER; timeout: INTEGER_64) do ensure class end
end";

/// The line after which a test's last line may come, if that is not its first.
const EARLIEST: [(&str, &str); 3] = [
    ("m9as/test_callback_asynchronous_1", "After AA.f"),
    ("m9as/test_command_asynchronous_2", "End of BB.g"),
    ("m9as/test_generic_target_1", "AA before b2.f"),
];

/// It expects an option of Gobo's that stops the program at a lost exception.
const OTHER_SEMANTICS: &str = "m9se/test_command_asynchronous_8";

pub fn listing(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = folder
        .read_dir()?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

pub fn run(scoopc: &Scoopc, semantics: &Path, surprises: &mut Surprises) -> Result<()> {
    let scheduler = tempfile::Builder::new().suffix(".e").tempfile()?;
    std::fs::write(&scheduler, SCHEDULER)?;
    table(
        "Gobo's semantics tests",
        "Test | `run` | Outputs | Expected ones possible | Rule kept | Clients never overlap",
    );
    let (mut passed, mut total) = (0, 0);
    for group in ["m9as", "m9ea", "m9sc", "m9se"] {
        for test in listing(&semantics.join(group))?
            .into_iter()
            .filter(|path| path.is_dir())
        {
            let name = test.strip_prefix(semantics)?.display().to_string();
            let files = listing(&test)?;
            let with_ending = |ending: &'static str| {
                files
                    .iter()
                    .filter(move |file| file.extension().is_some_and(|own| own == ending))
            };
            let expected = with_ending("gec")
                .map(|file| Ok(lines(&std::fs::read_to_string(file)?)))
                .collect::<Result<BTreeSet<_>>>()?;
            let inputs: Vec<PathBuf> = with_ending("e")
                .cloned()
                .chain([scheduler.path().to_owned()])
                .collect();
            let request = scoopc::Request {
                root: Some("AA.make".to_owned()),
                ..Default::default()
            };
            let problem = scoopc::load(
                &inputs,
                &request,
                &Default::default(),
                &mut scoopc::Sources::new(),
            );
            let scoopc::Input::Regions(program) = problem
                .map_err(|failure| anyhow!("{name}: {failure:?}"))?
                .input
            else {
                return Err(anyhow!("{name} is not Eiffel"));
            };
            let possible: BTreeSet<_> = outputs::possible(program)?
                .iter()
                .map(|output| lines(output))
                .collect();
            let has_expected = expected.is_subset(&possible);
            let keeps_rule = possible.iter().all(|output| {
                expected
                    .iter()
                    .any(|model| is_allowed(&name, model, output))
            });
            let ran = measure(
                &mut scoopc.command("run", test.join("system.ecf"), "--json --timeout 10"),
                "",
            )?;
            let ending = surprises.unless(matches!(ran.status, Some(0 | 1)), ran.verdict());
            let is_serial = possible
                .iter()
                .all(|output| clients(output, |_| true).len() <= 2);
            let mark = |holds: bool| if holds { "yes" } else { "no" };
            let result = surprises.unless(
                (has_expected && keeps_rule) != (name == OTHER_SEMANTICS),
                mark(keeps_rule),
            );
            println!(
                "| {name} | {ending} | {} | {} | {result} | {} |",
                possible.len(),
                mark(has_expected),
                mark(is_serial)
            );
            passed += usize::from(has_expected && keeps_rule);
            total += 1;
        }
    }
    println!("\n{passed} of {total} have the expected outputs and keep their rule.");
    Ok(())
}

/// Without an exception trace.
fn lines(output: &str) -> Vec<String> {
    let own = output
        .lines()
        .take_while(|line| !line.contains("system execution failed"));
    own.map(|line| line.trim().to_owned())
        .filter(|line| !line.is_empty())
        .collect()
}

fn is_allowed(test: &str, model: &[String], output: &[String]) -> bool {
    let tally = |lines: &[String]| {
        let mut counts = BTreeMap::<String, usize>::new();
        lines
            .iter()
            .for_each(|line| *counts.entry(line.clone()).or_default() += 1);
        counts
    };
    if model == output || tally(model) != tally(output) {
        return model == output;
    }
    if test.starts_with("m9ea") {
        // Access is exclusive and granted at once: each supplier sees whole clients, in one order.
        let [b, c] =
            ["BB.", "CC."].map(|supplier| clients(output, |call| call.starts_with(supplier)));
        return b.len() <= 2 && c.len() <= 2 && (b == c || b.len() < 2 || c.len() < 2);
    }
    // Only an asynchronous call ends after the client's last line. It may end earlier.
    let fixed = model
        .iter()
        .rposition(|line| !line.starts_with("End of"))
        .map_or(0, |last| last + 1);
    let earliest = EARLIEST
        .iter()
        .find(|&&(name, _)| name == test)
        .map_or(model[0].as_str(), |&(_, first)| first);
    let has_in_order = |chain: &[&str]| {
        let mut rest = output.iter();
        chain.iter().all(|wanted| rest.any(|line| line == wanted))
    };
    has_in_order(&Vec::from_iter(model[..fixed].iter().map(String::as_str)))
        && model[fixed..]
            .iter()
            .all(|line| has_in_order(&[&model[0], line]))
        && has_in_order(&[earliest, &model[model.len() - 1]])
}

/// Who makes the calls that `counts`, in lines such as "DD calling BB.f", without repeats.
fn clients(output: &[String], counts: impl Fn(&str) -> bool) -> Vec<&str> {
    let calls = output
        .iter()
        .filter_map(|line| line.split_once(" calling "));
    let mut clients: Vec<&str> = calls
        .filter(|&(_, callee)| counts(callee))
        .map(|(client, _)| client)
        .collect();
    clients.dedup();
    clients
}
