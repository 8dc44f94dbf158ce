//! Gobo's tests of syntax and validity: programs that its compiler accepts or refuses.

use super::{Surprises, gobo::listing};
use crate::measure::{Scoopc, table};
use anyhow::Result;
use std::path::Path;
use std::process::Stdio;

/// Of the invalid programs, in percent.
const LEAST_REFUSED: usize = 90;

/// How many programs there are, and how many of them are refused.
#[derive(Clone, Copy, Default)]
struct Tally {
    all: usize,
    refused: usize,
}

pub fn run(scoopc: &Scoopc, validation: &Path, surprises: &mut Surprises) -> Result<()> {
    let (mut valid, mut invalid) = (Tally::default(), Tally::default());
    let rules = [
        listing(&validation.join("syntax"))?,
        listing(&validation.join("validity"))?,
    ];
    for rule in rules.iter().flatten().filter(|path| path.is_dir()) {
        for test in listing(rule)?.iter().filter(|path| path.is_dir()) {
            let is_expected = |name: &str| name.starts_with("passed") && name.ends_with(".gec");
            let files = listing(test)?;
            let Some(expected) = files.iter().find(|it| {
                it.file_name()
                    .is_some_and(|it| is_expected(&it.to_string_lossy()))
            }) else {
                continue;
            };
            let expected = std::fs::read(expected)?;
            let is_invalid = expected.starts_with(b"[") || expected.starts_with(b"Syntax error");
            let mut command = scoopc.command("run", test.join("system.ecf"), "--timeout 5");
            let is_refused = command.stdin(Stdio::null()).output()?.status.code() == Some(2);
            let tally = if is_invalid { &mut invalid } else { &mut valid };
            tally.all += 1;
            tally.refused += usize::from(is_refused);
        }
    }
    table("Gobo's tests of validity", "Programs | All | Refused");
    let refused = surprises.unless(valid.refused == 0, valid.refused);
    println!("| Valid | {} | {refused} |", valid.all);
    let refused = surprises.unless(
        100 * invalid.refused >= LEAST_REFUSED * invalid.all,
        invalid.refused,
    );
    println!("| Invalid | {} | {refused} |", invalid.all);
    Ok(())
}
