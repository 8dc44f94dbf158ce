//! Verdicts against the table, evidence against `validate`, and exports against the peers.

use super::Options;
use super::corpus::Row;
use super::tools::{self, OWN_SECONDS, Peer};
use crate::measure::{Scoopc, measure, table};
use anyhow::{Result, ensure};
use std::collections::BTreeSet;

/// The peers decide few of the larger nets, so those are not exported.
const MAX_EXPORTED_BYTES: u64 = 6_000;

/// Gives the number of answers that are wrong, or lack valid evidence.
pub fn own(scoopc: &Scoopc, rows: &[Row]) -> Result<usize> {
    let (evidence, mut faulty) = (tempfile::NamedTempFile::new()?, Vec::new());
    table(
        &format!("Coverability, {OWN_SECONDS} s of CPU each"),
        "Set | Rows | Decided | Right | Evidence stands | Total s | Slowest s | Most MB",
    );
    for set in BTreeSet::from_iter(rows.iter().map(|row| &row.set)) {
        let mut counts = [0; 4];
        let mut total = 0.0;
        let mut slowest = 0f64;
        let mut peak = 0f64;
        for row in rows.iter().filter(|row| row.set == *set) {
            let answer = tools::own(scoopc, row, Some(evidence.path()))?;
            let mut validate = scoopc.command("validate", &row.path, "--timeout 60 --evidence");
            validate.arg(evidence.path()).args(row.flags());
            let is_decided = answer.is_safe.is_some();
            let is_right = answer.is_safe == Some(row.is_safe);
            let stands = is_decided && measure(&mut validate, "")?.status == Some(0);
            for (count, holds) in counts.iter_mut().zip([true, is_decided, is_right, stands]) {
                *count += usize::from(holds);
            }
            if is_decided && !(is_right && stands) {
                faulty.push(&row.name);
            }
            total += answer.cpu_seconds;
            slowest = slowest.max(answer.cpu_seconds);
            peak = peak.max(answer.peak_mb);
        }
        let [all, decided, right, stand] = counts;
        println!(
            "| {set} | {all} | {decided} | {right} | {stand} | {total:.2} | {slowest:.3} | {peak:.0} |"
        );
    }
    faulty
        .iter()
        .for_each(|name| println!("\nUNEXPECTED: {name}"));
    Ok(faulty.len())
}

/// Gives the number of exports on which a peer contradicts the table.
pub fn exports(scoopc: &Scoopc, options: &Options, rows: &[Row]) -> Result<usize> {
    if options.bfc.is_none() && options.mist.is_none() {
        return Ok(0);
    }
    let (export, mut faulty) = (tempfile::NamedTempFile::new()?, Vec::new());
    let is_small = |row: &&Row| {
        row.path
            .metadata()
            .is_ok_and(|file| file.len() <= MAX_EXPORTED_BYTES)
    };
    table(
        "The peers on exports of the small nets",
        "Peer | Same verdict | Other verdict | No answer",
    );
    for (peer, flags) in [(Peer::Bfc, "--to mdrp -o"), (Peer::Mist, "--to mist -o")] {
        let mut same = 0;
        let mut other = 0;
        let mut undecided = 0;
        for row in rows.iter().filter(is_small) {
            let mut compile = scoopc.command("compile", &row.path, flags);
            let status = measure(compile.arg(export.path()).args(row.flags()), "")?.status;
            ensure!(status == Some(0), "{} was not exported", row.name);
            match peer
                .run(options, export.path(), &[])?
                .map(|answer| answer.is_safe)
            {
                None => break,
                Some(None) => undecided += 1,
                Some(Some(is_safe)) if is_safe == row.is_safe => same += 1,
                Some(Some(_)) => {
                    other += 1;
                    faulty.push(format!(
                        "{peer:?} on {} {}",
                        row.name,
                        row.flags().join(" ")
                    ));
                }
            }
        }
        println!("| {peer:?} | {same} | {other} | {undecided} |");
    }
    faulty
        .iter()
        .for_each(|case| println!("\nUNEXPECTED: {case}"));
    Ok(faulty.len())
}
