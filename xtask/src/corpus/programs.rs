//! EiffelStudio's console examples, and concbench.

use super::Surprises;
use crate::measure::{Measured, Scoopc, defines, measure, table};
use anyhow::{Context, Result};
use std::path::Path;

/// Each example, the constants that shrink it, and the verdict that reading it gives.
const EXAMPLES: [(&str, &str, &str); 15] = [
    ("baboon_crossing", "max_baboons=6", "safe"),
    ("barbershop", "", "safe"),
    ("counter", "", "safe"),
    ("dining_philosophers", "", "safe"),
    ("dining_savages", "", "deadlock"),
    ("email_client", "", "unknown"),
    (
        "faneuil_hall",
        "max_spectators=2 max_immigrants=2",
        "unknown",
    ),
    ("observer_pattern", "", "safe"),
    ("partree", "", "deadlock"),
    ("processor_pool", "", "safe"),
    (
        "producer_consumer",
        "items_per_producer=6 items_per_consumer=4 buffer_capacity=3",
        "safe",
    ),
    ("quicksort", "", "contract"),
    ("search-insert-delete", "", "safe"),
    ("senate_bus", "passengers=4", "safe"),
    ("single_element_producer_consumer", "", "safe"),
];

/// A deadlock to plant: example, file, the text to replace and its replacement, and what it does.
const PLANTED: [[&str; 5]; 3] = [
    [
        "dining_philosophers",
        "philosopher.e",
        "eat (left_fork, right_fork)",
        "separate left_fork as held do held.pick (Current); eat (held, right_fork) end",
        "the left fork is taken first",
    ],
    [
        "barbershop",
        "customer.e",
        "get_hair_cut (barber)",
        "if id = 17 then separate shop as s do print (s.free_chairs); get_hair_cut (barber) end \
         else separate barber as b do get_hair_cut (b); separate shop as s do print (s.free_chairs) end end end",
        "one of 30 customers takes shop and barber in the other order",
    ],
    [
        "producer_consumer",
        "consumer.e",
        "not a_buffer.is_empty",
        "a_buffer.count > 1",
        "consumers wait for two items, so the last is never taken",
    ],
];

const CONCBENCH: [(&str, &str); 7] = [
    ("anneal", "2"),
    ("barrier", ""),
    ("condition", "100 2"),
    ("mutex", "100 2"),
    ("noshare", "1"),
    ("prodcons", "100 2"),
    ("share", "100 2"),
];

/// `senate_bus` never ends, so a run that is cut off after it has printed counts too.
fn run(scoopc: &Scoopc, folder: &Path, flags: &str, surprises: &mut Surprises) -> Result<String> {
    let run = measure(
        &mut scoopc.command("run", folder, &format!("--json {flags}")),
        "20\n7\n",
    )?;
    let report = run.json();
    let is_endless = report["reason"]
        .as_str()
        .is_some_and(|reason| reason.contains("time limit"))
        && report["output"] != "";
    let ending = if is_endless {
        "still running".to_owned()
    } else {
        run.verdict()
    };
    Ok(surprises.unless(
        is_endless || matches!(run.status, Some(0 | 1)),
        format!("{ending}, {:.2} s", run.seconds),
    ))
}

fn check(scoopc: &Scoopc, folder: &Path, flags: &str) -> Result<Measured> {
    measure(
        &mut scoopc.command("check", folder, &format!("--json {flags}")),
        "",
    )
}

pub fn eiffel_studio(scoopc: &Scoopc, examples: &Path, surprises: &mut Surprises) -> Result<()> {
    table(
        "EiffelStudio's examples",
        "Example | `run` | `-D` | `check` | s",
    );
    for (name, sizes, expected) in EXAMPLES {
        let ending = run(scoopc, &examples.join(name), "--timeout 1", surprises)?;
        let checked = check(
            scoopc,
            &examples.join(name),
            &format!("--timeout 10{}", defines(sizes)),
        )?;
        let verdict = surprises.unless(checked.verdict().starts_with(expected), checked.verdict());
        println!(
            "| {name} | {ending} | {sizes} | {verdict} | {:.2} |",
            checked.seconds
        );
    }
    table(
        "Deadlocks planted at full size",
        "Example | Fault | `check` | Steps | s",
    );
    for [name, file, old, new, fault] in PLANTED {
        let copy = tempfile::tempdir()?;
        for entry in examples.join(name).read_dir()? {
            let entry = entry?;
            std::fs::copy(entry.path(), copy.path().join(entry.file_name()))?;
        }
        let text = std::fs::read_to_string(copy.path().join(file))?;
        let (before, after) = text
            .split_once(old)
            .with_context(|| format!("{name}/{file} has changed"))?;
        std::fs::write(copy.path().join(file), [before, new, after].concat())?;
        let checked = check(scoopc, copy.path(), "--timeout 5")?;
        let verdict =
            surprises.unless(checked.verdict().starts_with("deadlock"), checked.verdict());
        let steps = checked.json()["trace"].as_array().map_or(0, Vec::len);
        println!(
            "| {name} | {fault} | {verdict} | {steps} | {:.2} |",
            checked.seconds
        );
    }
    Ok(())
}

pub fn concbench(scoopc: &Scoopc, programs: &Path, surprises: &mut Surprises) -> Result<()> {
    table("concbench", "Program | Arguments | `run`");
    for (name, arguments) in CONCBENCH {
        let ending = run(
            scoopc,
            &programs.join(name),
            &format!("--timeout 300 -- {arguments}"),
            surprises,
        )?;
        println!("| {name} | {arguments} | {ending} |");
    }
    Ok(())
}
